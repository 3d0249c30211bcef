/* Has the driver link a program that the caches do not have, and reads its signatures.  It runs
 * under the lock of the link's build, and may compile or probe units under theirs. */
#include "program/link.h"

#include "base/error.h"
#include "program/compile.h"
#include "program/unit-types.h"
#include "source/call-graph.h"

/* Ways to compile the units again. */
typedef enum
{
  WITHOUT_ARG_INFO,
  WITH_PADDING, /* see clwrap_compile_get_padding() */
  FROM_TEXT,    /* in place of a binary from the cache */
} Variant;

typedef struct
{
  ClwrapContext *context;
  GPtrArray *units;
} Link;

static void
release_handle (gpointer handle)
{
  clReleaseProgram (handle);
}

static gboolean
add_handle (GPtrArray *handles, cl_program handle, GError **error)
{
  cl_int status = clRetainProgram (handle);

  if (status != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot retain a part");
  g_ptr_array_add (handles, handle);
  return TRUE;
}

static gboolean
add_variant (const Link *link, const ClwrapCaching *unit, Variant variant, const char *padding,
             GPtrArray *handles, GError **error)
{
  g_autoptr (ClwrapCaching) caching = NULL;
  g_autofree char *text = NULL;
  ClwrapBuildRequest request;
  cl_program handle;

  if (unit->source->text == NULL)
    return add_handle (handles, unit->build->handle, error);
  request = clwrap_compile_request (unit->source);
  if (variant == FROM_TEXT)
    {
      if ((handle = clwrap_compiler_run (link->context->family, &request.input, NULL, error))
          != NULL)
        g_ptr_array_add (handles, handle);
      return handle != NULL;
    }
  request.input.arg_info = variant == WITH_PADDING;
  request.variant = variant == WITH_PADDING ? padding : "no argument info";
  text = g_strconcat (padding, request.input.text, NULL);
  request.input.text = text;
  return (caching = clwrap_caching_begin (link->context, &request, error)) != NULL
         && add_handle (handles, caching->build->handle, error);
}

static cl_program
link_variants (const Link *link, ClwrapCompilerInput input, Variant variant, const char *padding,
               char **log, GError **error)
{
  g_autoptr (GPtrArray) handles = g_ptr_array_new_with_free_func (release_handle);

  for (guint i = 0; i < link->units->len; i++)
    if (!add_variant (link, link->units->pdata[i], variant, padding, handles, error))
      return NULL;
  input.parts = handles;
  return clwrap_compiler_run (link->context->family, &input, log, error);
}

static gboolean
has_cached_unit (const Link *link)
{
  for (guint i = 0; i < link->units->len; i++)
    if (((ClwrapCaching *) link->units->pdata[i])->hit)
      return TRUE;
  return FALSE;
}

/* Some drivers do not say why a link failed. */
static void
explain_silent_failure (const Link *link, GError *failure)
{
  g_autoptr (ClwrapCallGraph) graph = clwrap_call_graph_new ();
  g_autofree char *undefined = NULL;

  for (guint i = 0; i < link->units->len; i++)
    {
      const ClwrapSource *unit = ((ClwrapCaching *) link->units->pdata[i])->source;

      if (unit->text != NULL)
        clwrap_call_graph_add (graph, unit->text->str, unit->dialect);
    }
  undefined = clwrap_call_graph_list_undefined (graph);
  g_free (failure->message);
  failure->message = undefined != NULL
                         ? g_strconcat ("no part seems to define ", undefined, NULL)
                         : g_strdup ("the driver gives no reason; is a function or a variable "
                                     "defined by two parts, or by none?");
}

static cl_program
link_parts (const Link *link, const ClwrapCompilerInput *input, char **log, GError **error)
{
  ClwrapFamily *family = link->context->family;
  g_autoptr (GError) failure = NULL;
  cl_program program = clwrap_compiler_run (family, input, log, &failure);

  if (program != NULL)
    return program;
  if (failure->code == CLWRAP_ERROR_BUILD
      && (family->device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS))
    return link_variants (link, *input, WITHOUT_ARG_INFO, "", log, error);
  /* A driver may take a unit's binary, and yet not link it. */
  if ((failure->code == CLWRAP_ERROR_DRIVER || failure->code == CLWRAP_ERROR_UNSUPPORTED)
      && has_cached_unit (link))
    return link_variants (link, *input, FROM_TEXT, NULL, log, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

/* Whether the flag for argument info would break a build of these kernels as they are. */
static gboolean
fails_with_arg_info (const ClwrapDevice *device, GPtrArray *signatures)
{
  g_autofree char *padding = clwrap_compile_get_padding (signatures);

  return *padding != '\0' && (device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS);
}

/* Reads the signatures from another link of the same code if the first tells nothing.  PoCL needs
 * the flag for argument info in the link too, where the specification allows none. */
static GPtrArray *
read_signatures (const Link *link, ClwrapCompilerInput input, cl_program program,
                 GArray *unresolved, GError **error)
{
  ClwrapFamily *family = link->context->family;
  g_autoptr (GPtrArray) plain = clwrap_signatures_read (program, unresolved, error);
  g_autofree char *padding = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (cl_program) other = NULL;

  if (plain == NULL || !clwrap_signatures_lack_arg_info (plain))
    return g_steal_pointer (&plain);
  padding = clwrap_compile_get_padding (plain);
  input.arg_info = !fails_with_arg_info (family->device, plain);
  other = input.arg_info ? clwrap_compiler_run (family, &input, NULL, &failure)
                         : link_variants (link, input, WITH_PADDING, padding, NULL, &failure);
  if (other != NULL)
    return clwrap_compile_read_padded (other, plain, unresolved, error);
  if (failure->code == CLWRAP_ERROR_BUILD || failure->code == CLWRAP_ERROR_INVALID)
    return g_steal_pointer (&plain);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static gboolean
may_define_a_kernel (const ClwrapSource *unit, GPtrArray *signatures)
{
  g_autoptr (ClwrapCallGraph) graph = clwrap_call_graph_new ();

  if (unit->text == NULL)
    return FALSE;
  clwrap_call_graph_add (graph, unit->text->str, unit->dialect);
  for (guint i = 0; i < signatures->len; i++)
    if (clwrap_call_graph_defines (graph, ((ClwrapSignature *) signatures->pdata[i])->name)
        != CLWRAP_NO)
      return TRUE;
  return FALSE;
}

/* Argument info is promised only for what was compiled from text, and Intel's CPU runtime keeps to
 * that.  So this reads it from a link for which the cached units with kernels are compiled again.
 */
static GPtrArray *
read_signatures_from_text (const Link *link, ClwrapCompilerInput input, GPtrArray *plain,
                           GArray *unresolved, GError **error)
{
  g_autoptr (GPtrArray) handles = g_ptr_array_new_with_free_func (release_handle);
  g_auto (cl_program) program = NULL;

  for (guint i = 0; i < link->units->len; i++)
    {
      const ClwrapCaching *unit = link->units->pdata[i];

      if (!(unit->hit && may_define_a_kernel (unit->source, plain)
                ? add_variant (link, unit, FROM_TEXT, NULL, handles, error)
                : add_handle (handles, unit->build->handle, error)))
        return NULL;
    }
  input.parts = handles;
  g_array_set_size (unresolved, 0);
  program = clwrap_compiler_run (link->context->family, &input, NULL, error);
  return program != NULL ? read_signatures (link, input, program, unresolved, error) : NULL;
}

static gboolean
fill_by_linking (ClwrapBuild *build, ClwrapFamily *family, const ClwrapBuildRequest *request,
                 GError **error)
{
  const Link *link = request->data;
  g_autoptr (GArray) unresolved = clwrap_unresolved_types_new ();
  g_autoptr (GPtrArray) signatures = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *log = NULL;
  g_auto (cl_program) program = NULL;

  if (!clwrap_compiler_check_linker (family->device, error))
    return FALSE;
  program = link_parts (link, &request->input, &log, &failure);
  if (program != NULL && !request->input.linkable)
    signatures = read_signatures (link, request->input, program, unresolved, &failure);
  if (signatures != NULL && clwrap_signatures_lack_arg_info (signatures) && has_cached_unit (link)
      && !fails_with_arg_info (family->device, signatures))
    {
      g_autoptr (GPtrArray) plain = g_steal_pointer (&signatures);

      signatures = read_signatures_from_text (link, request->input, plain, unresolved, &failure);
    }
  if (failure != NULL)
    {
      if (failure->code == CLWRAP_ERROR_BUILD && *failure->message == '\0')
        explain_silent_failure (link, failure);
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (signatures != NULL && !clwrap_unit_types_resolve (link->units, unresolved, error))
    return FALSE;
  clwrap_build_fill (build, g_steal_pointer (&program), log, signatures, request->source);
  return TRUE;
}

ClwrapCaching *
clwrap_link (ClwrapContext *context, ClwrapSource *source, GPtrArray *parts, GPtrArray *units,
             GError **error)
{
  g_autoptr (GPtrArray) handles = g_ptr_array_new_with_free_func (release_handle);
  Link link = { context, units };
  ClwrapBuildRequest request = { .source = source,
                                 .input = { .parts = handles,
                                            .flags = source->flags->str,
                                            .linkable = source->options->linkable },
                                 .fill = fill_by_linking,
                                 .data = &link };

  for (guint i = 0; i < parts->len; i++)
    if (!add_handle (handles, ((ClwrapCaching *) parts->pdata[i])->build->handle, error))
      return NULL;
  return clwrap_caching_begin (context, &request, error);
}
