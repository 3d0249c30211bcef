/* Checks a cl_program of the caller's, and learns its signatures.  It never changes that program;
 * where it needs the compiler, it builds a copy. */
#include "program/adoption.h"

#include "base/error.h"
#include "program/compile.h"
#include "program/probe.h"

/* NULL if the program was made from a binary, or by a link. */
static char *
read_source (cl_program handle, cl_int *status)
{
  g_autofree char *text = NULL;
  gsize size = 0;

  *status = clGetProgramInfo (handle, CL_PROGRAM_SOURCE, 0, NULL, &size);
  if (*status != CL_SUCCESS || size <= 1)
    return NULL;
  text = g_malloc0 (size + 1);
  *status = clGetProgramInfo (handle, CL_PROGRAM_SOURCE, size, text, NULL);
  return *status == CL_SUCCESS ? g_steal_pointer (&text) : NULL;
}

static GPtrArray *
learn_signatures (ClwrapFamily *family, cl_program handle, GError **error)
{
  g_autoptr (GArray) unresolved = clwrap_unresolved_types_new ();
  g_autoptr (GPtrArray) signatures = clwrap_signatures_read (handle, unresolved, error);
  gboolean lacks_arg_info = signatures != NULL && clwrap_signatures_lack_arg_info (signatures);
  g_autofree char *text = NULL;
  g_autofree char *options = NULL;
  g_autofree char *flags = NULL;
  cl_int status;

  if (!lacks_arg_info && (signatures == NULL || unresolved->len == 0))
    return g_steal_pointer (&signatures);
  if ((text = read_source (handle, &status)) != NULL)
    options = clwrap_compiler_read_text (family, handle, CL_PROGRAM_BUILD_OPTIONS, &status);
  /* Without its very options, a copy could have other types. */
  if (status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot read the program's source and options");
      return NULL;
    }
  if (text == NULL)
    return g_steal_pointer (&signatures);
  flags = g_strconcat (options, " ", NULL);
  if (lacks_arg_info)
    {
      g_array_set_size (unresolved, 0);
      g_ptr_array_unref (signatures);
      signatures = clwrap_compile_read_by_copy (family, text, flags, handle, unresolved, error);
    }
  return signatures != NULL && clwrap_probe_types (family, text, flags, unresolved, error)
             ? g_steal_pointer (&signatures)
             : NULL;
}

static gboolean
fill_from_handle (ClwrapBuild *build, ClwrapFamily *family, const ClwrapBuildRequest *request,
                  GError **error)
{
  cl_program handle = request->data;
  g_autoptr (GPtrArray) signatures = NULL;
  g_autofree char *log = NULL;
  cl_int status;

  if (!request->input.linkable && (signatures = learn_signatures (family, handle, error)) == NULL)
    return FALSE;
  if ((status = clRetainProgram (handle)) != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot retain the program");
  log = clwrap_compiler_read_log (family, handle);
  clwrap_build_fill (build, handle, log, signatures, request->source);
  return TRUE;
}

static gboolean
check (ClwrapFamily *family, cl_program handle, gboolean *linkable, GError **error)
{
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  cl_build_status built = CL_BUILD_NONE;
  g_autofree char *text = NULL;
  cl_context owner = NULL;
  cl_int status = clGetProgramInfo (handle, CL_PROGRAM_CONTEXT, sizeof owner, &owner, NULL);

  if (status == CL_SUCCESS && owner != family->handle)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the program belongs to another cl_context");
  if (status == CL_SUCCESS)
    status = clGetProgramBuildInfo (handle, family->device->id, CL_PROGRAM_BUILD_STATUS,
                                    sizeof built, &built, NULL);
  if (status == CL_SUCCESS)
    status = clGetProgramBuildInfo (handle, family->device->id, CL_PROGRAM_BINARY_TYPE, sizeof type,
                                    &type, NULL);
  if (status != CL_SUCCESS && status != CL_INVALID_DEVICE)
    return clwrap_fail_cl (error, status, "cannot examine the program");
  *linkable =
      type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
  /* A part that was loaded from a binary needs no build.  Oclgrind gives an unbuilt source a type.
   */
  if (*linkable && built == CL_BUILD_NONE)
    text = read_source (handle, &status);
  return built == CL_BUILD_SUCCESS
         || (*linkable && built == CL_BUILD_NONE && text == NULL && status == CL_SUCCESS)
         || clwrap_fail (error, CLWRAP_ERROR_INVALID, "the program has not been built for %s",
                         family->device->text[CLWRAP_DEVICE_NAME]);
}

ClwrapCaching *
clwrap_adopt (ClwrapContext *context, cl_program handle, GError **error)
{
  ClwrapBuildRequest request = { .fill = fill_from_handle, .data = handle };
  g_autoptr (ClwrapSource) source = NULL;

  if (!check (context->family, handle, &request.input.linkable, error))
    return NULL;
  source = clwrap_source_new_foreign ("<cl_program>", request.input.linkable);
  request.source = source;
  return clwrap_caching_begin (context, &request, error);
}
