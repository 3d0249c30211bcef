/* The role of a device that is the same on every machine.  Kept cache entries and tuning files are
 * for these names, so they never change. */
#include "layer/internal.h"

static cl_icd_dispatch others; /* the wrappers for the other roles */

static cl_int
get_platform_info (cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                   size_t *size)
{
  if (plays (LAYER_ABACUS) && name == CL_PLATFORM_NAME)
    return ANSWER_TEXT ("Beads");
  if (plays (LAYER_ABACUS) && name == CL_PLATFORM_VERSION)
    return ANSWER_TEXT ("OpenCL 1.2 Beads");
  return others.clGetPlatformInfo (platform, name, room, value, size);
}

static cl_int
get_device_info (cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size)
{
  switch (plays (LAYER_ABACUS) ? name : 0)
    {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
      return ANSWER_TEXT ("Abacus");
    case CL_DEVICE_VERSION:
      return ANSWER_TEXT ("OpenCL 1.2 Abacus");
    case CL_DEVICE_OPENCL_C_VERSION:
      return ANSWER_TEXT ("OpenCL C 1.2");
    case CL_DRIVER_VERSION:
      return ANSWER_TEXT ("1");
    case CL_DEVICE_EXTENSIONS:
      return ANSWER_TEXT ("cl_khr_byte_addressable_store");
    case CL_DEVICE_ADDRESS_BITS:
      return ANSWER (cl_uint, 64);
    default:
      return others.clGetDeviceInfo (device, name, room, value, size);
    }
}

static cl_int
get_program_info (cl_program program, cl_program_info name, size_t room, void *value, size_t *size)
{
  size_t length = 0;

  if (!plays (LAYER_ABACUS) || (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES))
    return others.clGetProgramInfo (program, name, room, value, size);
  below.clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &length);
  return name == CL_PROGRAM_BINARY_SIZES
             ? ANSWER (size_t, length)
             : below.clGetProgramInfo (program, CL_PROGRAM_SOURCE, length, *(char **) value, NULL);
}

static cl_program
create_program_with_binary (cl_context context, cl_uint n_devices, const cl_device_id *devices,
                            const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                            cl_int *status)
{
  if (!plays (LAYER_ABACUS))
    return others.clCreateProgramWithBinary (context, n_devices, devices, sizes, binaries, statuses,
                                             status);
  if (statuses != NULL)
    *statuses = CL_SUCCESS;
  return handle_add (
      below.clCreateProgramWithSource (context, 1, (const char **) binaries, NULL, status),
      (Handle){ .kind = KIND_PROGRAM, .from_binary = TRUE });
}

void
abacus_hook (cl_icd_dispatch *table)
{
  others = *table;
  table->clGetPlatformInfo = get_platform_info;
  table->clGetDeviceInfo = get_device_info;
  table->clGetProgramInfo = get_program_info;
  table->clCreateProgramWithBinary = create_program_with_binary;
}
