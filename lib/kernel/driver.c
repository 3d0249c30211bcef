#include "kernel/driver.h"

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

cl_program
clwrap_driver_compile (ClwrapFamily *family, const char *text, const char *flags, char **log,
                       GError **error)
{
  cl_int status;
  g_auto (cl_program) program = clCreateProgramWithSource (family->handle, 1, &text, NULL, &status);
  g_autofree char *said = NULL;

  if (status == CL_SUCCESS)
    {
      status = clBuildProgram (program, 1, &family->device->id, flags, NULL, NULL);
      said = read_log (program, family->device->id);
    }
  if (status == CL_SUCCESS)
    {
      if (log != NULL)
        *log = g_steal_pointer (&said);
      return g_steal_pointer (&program);
    }
  /* NVIDIA's assembler fails with CL_INVALID_BINARY. */
  if (said != NULL && (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY))
    clwrap_set_error (error, CLWRAP_ERROR_BUILD, "%s", said);
  else if (said != NULL && status == CL_INVALID_BUILD_OPTIONS)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID, "the driver refuses the flags '%s': %s%s%s",
                      flags, clwrap_cl_status_name (status), *said != '\0' ? "\n" : "", said);
  else
    clwrap_set_cl_error (error, status, "cannot run the compiler");
  return NULL;
}

cl_program
clwrap_driver_load (ClwrapFamily *family, GBytes *binary, const char *flags, GError **error)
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
clwrap_driver_get_binary (ClwrapFamily *family, cl_program program, GError **error)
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
