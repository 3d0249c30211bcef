/* Compiles a text or a module that the caches do not have, and learns its signatures.  It runs
 * under the lock of the build that it fills. */
#include "program/compile.h"

#include "base/error.h"
#include "program/precision-types.h"
#include "program/probe.h"

char *
clwrap_compile_get_padding (GPtrArray *plain)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < plain->len; i++)
    {
      const ClwrapSignature *signature = plain->pdata[i];

      if (signature->n_params == 0)
        g_string_append_printf (text, "#define %s(clwrap_void) %s (int clwrap_unused)\n",
                                signature->name, signature->name);
    }
  return g_string_free (text, FALSE);
}

/* Both are sorted by name. */
static gboolean
have_same_kernels (GPtrArray *plain, GPtrArray *full)
{
  for (guint i = 0; i < plain->len && plain->len == full->len; i++)
    {
      const ClwrapSignature *one = plain->pdata[i], *other = full->pdata[i];

      if (!g_str_equal (one->name, other->name)
          || (one->n_params != other->n_params && one->n_params != 0))
        return FALSE;
    }
  return plain->len == full->len;
}

GPtrArray *
clwrap_compile_read_padded (cl_program padded, GPtrArray *plain, GArray *unresolved, GError **error)
{
  g_autoptr (GPtrArray) full = NULL;

  g_array_set_size (unresolved, 0);
  if ((full = clwrap_signatures_read (padded, unresolved, error)) == NULL)
    return NULL;
  if (!have_same_kernels (plain, full))
    {
      g_array_set_size (unresolved, 0);
      return g_ptr_array_ref (plain);
    }
  for (guint i = 0; i < plain->len; i++)
    if (((ClwrapSignature *) plain->pdata[i])->n_params == 0)
      {
        gpointer with_padding = full->pdata[i];

        full->pdata[i] = plain->pdata[i];
        plain->pdata[i] = with_padding;
      }
  return g_steal_pointer (&full);
}

GPtrArray *
clwrap_compile_read_by_copy (ClwrapFamily *family, const char *text, const char *flags,
                             cl_program program, GArray *unresolved, GError **error)
{
  g_autoptr (GPtrArray) plain = clwrap_signatures_read (program, unresolved, error);
  g_autofree char *padding = plain != NULL ? clwrap_compile_get_padding (plain) : NULL;
  g_autofree char *copy = g_strconcat (padding, text, NULL);
  g_autoptr (GError) failure = NULL;
  g_auto (cl_program) padded = NULL;

  if (plain == NULL)
    return NULL;
  padded = clwrap_compiler_run (
      family, &(ClwrapCompilerInput){ .text = copy, .flags = flags, .arg_info = TRUE }, NULL,
      &failure);
  if (padded != NULL)
    return clwrap_compile_read_padded (padded, plain, unresolved, error);
  if (failure->code == CLWRAP_ERROR_BUILD || failure->code == CLWRAP_ERROR_INVALID)
    return g_steal_pointer (&plain);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static gboolean
fill_from_module (ClwrapBuild *build, ClwrapFamily *family, const ClwrapBuildRequest *request,
                  GError **error)
{
  ClwrapSpirvTarget target;
  g_autoptr (GPtrArray) signatures = clwrap_spirv_read (request->input.module, &target, error);
  g_autofree char *log = NULL;
  cl_program program;

  if (signatures == NULL || !clwrap_compiler_check_spirv (family->device, &target, error)
      || (program = clwrap_compiler_run (family, &request->input, &log, error)) == NULL)
    return FALSE;
  clwrap_build_fill (build, program, log, signatures, request->source);
  return TRUE;
}

/* Clears *arg_info if the driver takes the text only without. */
static cl_program
compile (ClwrapFamily *family, ClwrapCompilerInput input, gboolean *arg_info, char **log,
         GError **error)
{
  g_autoptr (GError) failure = NULL;
  cl_program program = clwrap_compiler_run (family, &input, log, &failure);

  if (program != NULL)
    return program;
  if (failure->code != CLWRAP_ERROR_BUILD || !input.arg_info
      || !(family->device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  *arg_info = input.arg_info = FALSE;
  return clwrap_compiler_run (family, &input, log, error);
}

static gboolean
fill_from_text (ClwrapBuild *build, ClwrapFamily *family, const ClwrapBuildRequest *request,
                GError **error)
{
  const ClwrapCompilerInput *input = &request->input;
  g_autoptr (GArray) unresolved = clwrap_unresolved_types_new ();
  g_autoptr (GPtrArray) signatures = NULL;
  g_autofree char *log = NULL;
  gboolean arg_info = TRUE;
  g_auto (cl_program) program = NULL;

  if ((input->linkable && !clwrap_compiler_check_linker (family->device, error))
      || (program = compile (family, *input, &arg_info, &log, error)) == NULL)
    return FALSE;
  if (!input->linkable)
    {
      signatures = arg_info ? clwrap_signatures_read (program, unresolved, error)
                            : clwrap_compile_read_by_copy (family, input->text, input->flags,
                                                           program, unresolved, error);
      if (signatures == NULL)
        return FALSE;
      clwrap_precision_resolve (request->source->options, unresolved);
      if (!clwrap_probe_types (family, input->text, input->flags, unresolved, error))
        return FALSE;
    }
  clwrap_build_fill (build, g_steal_pointer (&program), log, signatures, request->source);
  return TRUE;
}

ClwrapBuildRequest
clwrap_compile_request (ClwrapSource *source)
{
  gboolean is_text = source->module == NULL;

  return (ClwrapBuildRequest){ .source = source,
                               .input = { .text = is_text ? source->text->str : NULL,
                                          .module = source->module,
                                          .flags = source->flags->str,
                                          .arg_info = is_text,
                                          .linkable = source->options->linkable },
                               .fill = is_text ? fill_from_text : fill_from_module };
}
