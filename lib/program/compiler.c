/* The OpenCL calls that make a cl_program and fetch its binary.  It keeps no state. */
#include "program/compiler.h"

#include <CL/cl_ext.h>

#include "base/error.h"

#define NO_LINKER "the driver of %s cannot link; build the sources as one program instead"

/* From OpenCL 2.0. */
#define PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE 0x1185

char *
clwrap_compiler_read_text (ClwrapFamily *family, cl_program program, cl_program_build_info what,
                           cl_int *status)
{
  g_autofree char *text = NULL;
  gsize size = 0;

  *status = clGetProgramBuildInfo (program, family->device->id, what, 0, NULL, &size);
  text = g_malloc0 (size + 1);
  if (*status == CL_SUCCESS && size > 0)
    *status = clGetProgramBuildInfo (program, family->device->id, what, size, text, NULL);
  return *status == CL_SUCCESS ? g_steal_pointer (&text) : NULL;
}

/* Removes the lines in which Intel's compilers report their progress. */
static char *
remove_stages (const char *log)
{
  static const char *const patterns[] = {
    "Compilation started",
    "Compilation done",
    "Compilation failed",
    "Linking started",
    "Linking done",
    "Device build started",
    "Device build done",
    "Reload Program Binary Object.",
    "Options used by backend compiler:*",
    "remark: <unknown>:0:0: *",
    "Kernel ?*? was successfully vectorized (*)",
    "Kernel ?*? was not vectorized",
    "Done.",
    "?cl build *succeeded.",
  };
  g_auto (GStrv) lines = g_strsplit (log, "\n", -1);
  GString *kept = g_string_new (NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      gsize i = 0;

      while (i < G_N_ELEMENTS (patterns) && !g_pattern_match_simple (patterns[i], *line))
        i++;
      if (i == G_N_ELEMENTS (patterns))
        g_string_append_printf (kept, "%s\n", *line);
    }
  return g_string_free (kept, FALSE);
}

char *
clwrap_compiler_read_log (ClwrapFamily *family, cl_program program)
{
  g_autofree char *log =
      clwrap_compiler_read_text (family, program, CL_PROGRAM_BUILD_LOG, &(cl_int){ 0 });
  g_autofree char *text = g_utf8_make_valid (log != NULL ? log : "", -1);

  return g_strstrip (family->device->quirks & CLWRAP_QUIRK_LOGS_BUILD_STAGES
                         ? remove_stages (text)
                         : g_steal_pointer (&text));
}

gboolean
clwrap_compiler_has_variables (ClwrapFamily *family, cl_program program)
{
  gsize size = 0;
  cl_int status =
      clGetProgramBuildInfo (program, family->device->id, PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                             sizeof size, &size, NULL);

  return status == CL_SUCCESS ? size > 0 : status != CL_INVALID_VALUE;
}

static cl_program
create_from_module (ClwrapFamily *family, GBytes *module, cl_int *status)
{
  clCreateProgramWithILKHR_fn create =
      (clCreateProgramWithILKHR_fn) clGetExtensionFunctionAddressForPlatform (
          family->device->platform, "clCreateProgramWithILKHR");

  *status = CL_INVALID_OPERATION;
  return create != NULL ? create (family->handle, g_bytes_get_data (module, NULL),
                                  g_bytes_get_size (module), status)
                        : NULL;
}

static void
report_failure (ClwrapFamily *family, const ClwrapCompilerInput *input, cl_int status,
                const char *flags, const char *log, GError **error)
{
  gboolean links = input->parts != NULL;

  /* Rusticl 22 gives each unit the lowest version that it needs, and cannot join two versions. */
  if (links && strstr (log, "Conflicting SPIR-V versions") != NULL)
    clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED, NO_LINKER "\n%s",
                      family->device->text[CLWRAP_DEVICE_NAME], log);
  /* NVIDIA's assembler fails with CL_INVALID_BINARY. */
  else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE
           || status == CL_LINK_PROGRAM_FAILURE
           || (status == CL_INVALID_BINARY && (!links || *log != '\0')))
    clwrap_set_error (error, CLWRAP_ERROR_BUILD, "%s", log);
  else if (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS
           || status == CL_INVALID_LINKER_OPTIONS)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID, "the driver refuses the flags '%s': %s%s%s",
                      flags, clwrap_cl_status_name (status), *log != '\0' ? "\n" : "", log);
  else if (status == CL_LINKER_NOT_AVAILABLE)
    clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED, NO_LINKER " (%s)",
                      family->device->text[CLWRAP_DEVICE_NAME], clwrap_cl_status_name (status));
  else
    clwrap_set_cl_error (error, status, "cannot run the %s", links ? "linker" : "compiler");
}

cl_program
clwrap_compiler_run (ClwrapFamily *family, const ClwrapCompilerInput *input, char **log,
                     GError **error)
{
  g_autofree char *flags =
      g_strconcat (input->parts != NULL && input->linkable ? "-create-library " : "", input->flags,
                   input->arg_info ? CLWRAP_ARG_INFO_FLAG : "", NULL);
  const cl_device_id *device = &family->device->id;
  g_autofree char *build_log = NULL;
  g_auto (cl_program) program = NULL;
  cl_int status;

  if (input->parts != NULL)
    program = clLinkProgram (family->handle, 1, device, flags, input->parts->len,
                             (cl_program *) input->parts->pdata, NULL, NULL, &status);
  else
    {
      program = input->module != NULL
                    ? create_from_module (family, input->module, &status)
                    : clCreateProgramWithSource (family->handle, 1, (const char **) &input->text,
                                                 NULL, &status);
      if (status != CL_SUCCESS)
        {
          clwrap_set_cl_error (error, status, "cannot run the compiler");
          return NULL;
        }
      status = input->linkable
                   ? clCompileProgram (program, 1, device, flags, 0, NULL, NULL, NULL, NULL)
                   : clBuildProgram (program, 1, device, flags, NULL, NULL);
    }
  build_log = program != NULL ? clwrap_compiler_read_log (family, program) : g_strdup ("");
  if (status != CL_SUCCESS)
    {
      report_failure (family, input, status, flags, build_log, error);
      return NULL;
    }
  if (log != NULL)
    *log = g_steal_pointer (&build_log);
  return g_steal_pointer (&program);
}

cl_program
clwrap_compiler_build (ClwrapFamily *family, const char *text, const char *flags, char **log,
                       GError **error)
{
  return clwrap_compiler_run (family, &(ClwrapCompilerInput){ .text = text, .flags = flags }, log,
                              error);
}

gboolean
clwrap_compiler_check_linker (ClwrapDevice *device, GError **error)
{
  cl_bool available = CL_FALSE;
  cl_int status =
      clGetDeviceInfo (device->id, CL_DEVICE_LINKER_AVAILABLE, sizeof available, &available, NULL);

  if (status != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot ask whether the device has a linker");
  return available
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, NO_LINKER,
                         device->text[CLWRAP_DEVICE_NAME]);
}

gboolean
clwrap_compiler_check_spirv (ClwrapDevice *device, const ClwrapSpirvTarget *target, GError **error)
{
  const char *name = device->text[CLWRAP_DEVICE_NAME];
  g_autofree char *version = g_strdup_printf ("SPIR-V_%u.%u", target->major, target->minor);
  char versions[1024] = "";
  cl_int status;

  if (!clwrap_device_has (device, "spirv"))
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                        "%s takes no SPIR-V; build the OpenCL C source, or select has=spirv", name);
  status =
      clGetDeviceInfo (device->id, CL_DEVICE_IL_VERSION_KHR, sizeof versions - 1, versions, NULL);
  if (status != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot read the device's versions of SPIR-V");
  if (strstr (versions, version) == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "the module is %s, and %s takes only %s",
                        version, name, g_strstrip (versions));
  return target->address_bits == device->number[CLWRAP_DEVICE_ADDRESS_BITS]
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                         "the module has %u-bit addresses, and %s has %u", target->address_bits,
                         name, (guint) device->number[CLWRAP_DEVICE_ADDRESS_BITS]);
}

cl_program
clwrap_compiler_load (ClwrapFamily *family, GBytes *binary, const ClwrapCompilerInput *input,
                      GError **error)
{
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);
  cl_int status;
  g_auto (cl_program) program = clCreateProgramWithBinary (family->handle, 1, &family->device->id,
                                                           &size, &data, NULL, &status);

  /* A part is linked as it is, and a linker's flags are not a compiler's. */
  if (status == CL_SUCCESS && !input->linkable)
    status = clBuildProgram (program, 1, &family->device->id,
                             input->parts != NULL ? "" : input->flags, NULL, NULL);
  if (status == CL_SUCCESS)
    return g_steal_pointer (&program);
  clwrap_set_cl_error (error, status, "the driver refuses the binary");
  return NULL;
}

/* An adopted cl_context may have other devices, and the driver answers for each of them. */
static cl_int
find_device (cl_program program, cl_device_id device, cl_uint *n_devices, cl_uint *index)
{
  cl_int status =
      clGetProgramInfo (program, CL_PROGRAM_NUM_DEVICES, sizeof *n_devices, n_devices, NULL);
  g_autofree cl_device_id *devices = g_new0 (cl_device_id, *n_devices);

  if (status == CL_SUCCESS)
    status =
        clGetProgramInfo (program, CL_PROGRAM_DEVICES, *n_devices * sizeof *devices, devices, NULL);
  /* PoCL answers with the parent of a sub-device. */
  for (cl_uint i = 0; i < *n_devices; i++)
    if (devices[i] == device)
      *index = i;
  return status;
}

GBytes *
clwrap_compiler_get_binary (ClwrapFamily *family, cl_program program, GError **error)
{
  cl_uint n_devices = 0, index = 0;
  cl_int status = find_device (program, family->device->id, &n_devices, &index);
  g_autofree gsize *sizes = g_new0 (gsize, n_devices + 1);
  g_autoptr (GPtrArray) binaries = g_ptr_array_new_with_free_func (g_free);

  if (status == CL_SUCCESS)
    status =
        clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, n_devices * sizeof *sizes, sizes, NULL);
  if (status == CL_SUCCESS && sizes[index] == 0)
    {
      clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED, "the driver gives no binary");
      return NULL;
    }
  for (cl_uint i = 0; i < n_devices && status == CL_SUCCESS; i++)
    {
      g_ptr_array_add (binaries, g_try_malloc0 (sizes[i] + 1));
      if (binaries->pdata[i] == NULL)
        status = CL_OUT_OF_HOST_MEMORY;
    }
  if (status == CL_SUCCESS)
    status = clGetProgramInfo (program, CL_PROGRAM_BINARIES, n_devices * sizeof (gpointer),
                               binaries->pdata, NULL);
  if (status == CL_SUCCESS)
    return g_bytes_new_take (g_ptr_array_steal_index (binaries, index), sizes[index]);
  clwrap_set_cl_error (error, status, "the driver gives no binary");
  return NULL;
}
