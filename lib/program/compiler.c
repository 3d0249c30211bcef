/* The OpenCL calls that make a cl_program and fetch its binary.  It keeps no state. */
#include "program/compiler.h"

#include <CL/cl_ext.h>

#include "base/error.h"

static char *
read_log (cl_program program, cl_device_id device)
{
  g_autofree char *log = NULL;
  gsize size = 0;

  if (clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
    return g_strdup ("");
  log = g_malloc0 (size + 1);
  if (clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) != CL_SUCCESS)
    return g_strdup ("");
  return g_strstrip (g_utf8_make_valid (log, -1));
}

/* Takes a new program, and the status of the call that made it. */
static cl_program
compile (ClwrapFamily *family, cl_program made, cl_int status, const char *flags, char **log,
         GError **error)
{
  g_auto (cl_program) program = made;
  g_autofree char *build_log = NULL;

  if (status == CL_SUCCESS)
    {
      status = clBuildProgram (program, 1, &family->device->id, flags, NULL, NULL);
      build_log = read_log (program, family->device->id);
    }
  if (status == CL_SUCCESS)
    {
      if (log != NULL)
        *log = g_steal_pointer (&build_log);
      return g_steal_pointer (&program);
    }
  /* NVIDIA's assembler fails with CL_INVALID_BINARY. */
  if (build_log != NULL && (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY))
    clwrap_set_error (error, CLWRAP_ERROR_BUILD, "%s", build_log);
  else if (build_log != NULL && status == CL_INVALID_BUILD_OPTIONS)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID, "the driver refuses the flags '%s': %s%s%s",
                      flags, clwrap_cl_status_name (status), *build_log != '\0' ? "\n" : "",
                      build_log);
  else
    clwrap_set_cl_error (error, status, "cannot run the compiler");
  return NULL;
}

cl_program
clwrap_compiler_build (ClwrapFamily *family, const char *text, const char *flags, char **log,
                       GError **error)
{
  cl_int status;
  cl_program program = clCreateProgramWithSource (family->handle, 1, &text, NULL, &status);

  return compile (family, program, status, flags, log, error);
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
clwrap_compiler_build_spirv (ClwrapFamily *family, GBytes *module, const char *flags, char **log,
                             GError **error)
{
  clCreateProgramWithILKHR_fn create =
      (clCreateProgramWithILKHR_fn) clGetExtensionFunctionAddressForPlatform (
          family->device->platform, "clCreateProgramWithILKHR");
  cl_int status = CL_INVALID_OPERATION;
  cl_program program = NULL;

  if (create != NULL)
    program = create (family->handle, g_bytes_get_data (module, NULL), g_bytes_get_size (module),
                      &status);
  return compile (family, program, status, flags, log, error);
}

cl_program
clwrap_compiler_load (ClwrapFamily *family, GBytes *binary, const char *flags, GError **error)
{
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);
  cl_int status;
  g_auto (cl_program) program = clCreateProgramWithBinary (family->handle, 1, &family->device->id,
                                                           &size, &data, NULL, &status);

  if (status == CL_SUCCESS)
    status = clBuildProgram (program, 1, &family->device->id, flags, NULL, NULL);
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
