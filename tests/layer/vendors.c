/* Playing the drivers of vendors, as their sources and guides describe them.  The platform keeps
 * its name, so that the library still knows the quirks of the driver below. */
#include "layer/internal.h"

#define INTEL (LAYER_INTEL_CPU | LAYER_INTEL_INTEGRATED | LAYER_INTEL_ARC)
#define GPUS (LAYER_INTEL_INTEGRATED | LAYER_INTEL_ARC | LAYER_MALI | LAYER_CLVK | LAYER_AMD)
#define DISCRETE (LAYER_INTEL_ARC | LAYER_AMD)

/* AMD's driver reports the first, and compiles a kernel for that many unless it requires more. */
#define AMD_USUAL_GROUP 256
#define AMD_LARGEST_GROUP 1024
#define AMD_LOCAL_MEMORY 65536

#define INTEL_STAGES_BEFORE "Compilation started\n"
#define INTEL_STAGES_AFTER                                                     \
  "\nCompilation done\nLinking started\nLinking done\nDevice build started\n"  \
  "Options used by backend compiler: -cl-kernel-arg-info\nDevice build done\n" \
  "remark: <unknown>:0:0: 42 instructions in function\n"                       \
  "Kernel \"a\" was successfully vectorized (8)\nKernel <b> was not vectorized\nDone.\n"

static cl_int
get_amd_info (cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size)
{
  cl_ulong local_memory = 0;

  switch (name)
    {
    case CL_DEVICE_VENDOR:
      return ANSWER_TEXT ("Advanced Micro Devices, Inc.");
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return ANSWER (size_t, AMD_USUAL_GROUP);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return ANSWER (size_t[3], AMD_LARGEST_GROUP, AMD_LARGEST_GROUP, AMD_LARGEST_GROUP);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      below.clGetDeviceInfo (device, name, sizeof local_memory, &local_memory, NULL);
      return ANSWER (cl_ulong, MIN (local_memory, AMD_LOCAL_MEMORY));
    default:
      return below.clGetDeviceInfo (device, name, room, value, size);
    }
}

cl_int
vendor_get_device_info (cl_device_id device, cl_device_info name, size_t room, void *value,
                        size_t *size)
{
  if (name == CL_DEVICE_TYPE && plays (GPUS))
    return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && plays (GPUS))
    return ANSWER (cl_bool, !plays (DISCRETE));
  if (name == CL_DEVICE_VENDOR && plays (INTEL))
    return ANSWER_TEXT ("Intel(R) Corporation");
  if (name == CL_DEVICE_VERSION && plays (INTEL & GPUS))
    return ANSWER_TEXT ("OpenCL 1.2 NEO ");
  if (name == CL_DEVICE_EXTENSIONS && plays (INTEL & GPUS))
    return answer_edited (device, name, NULL, " cl_intel_mem_force_host_memory", room, value, size);
  if (name == CL_DEVICE_NAME && plays (LAYER_MALI))
    return ANSWER_TEXT ("Mali-G610 r0p0");
  if (name == CL_DEVICE_VERSION && plays (LAYER_CLVK))
    return ANSWER_TEXT ("OpenCL 1.2 CLVK on Vulkan v1.3.230 driver 1");
  return plays (LAYER_AMD) ? get_amd_info (device, name, room, value, size)
                           : below.clGetDeviceInfo (device, name, room, value, size);
}

static size_t
amd_group_limit (cl_kernel kernel)
{
  size_t required[3] = { 0 };
  cl_context context = NULL;
  cl_device_id device = NULL;

  below.clGetKernelInfo (kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
  below.clGetContextInfo (context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  below.clGetKernelWorkGroupInfo (kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                  sizeof required, required, NULL);
  return required[0] != 0 ? MIN (required[0] * required[1] * required[2], AMD_LARGEST_GROUP)
                          : AMD_USUAL_GROUP;
}

cl_int
vendor_get_group_info (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                       size_t room, void *value, size_t *size)
{
  if (name == CL_KERNEL_WORK_GROUP_SIZE && plays (LAYER_AMD))
    return ANSWER (size_t, amd_group_limit (kernel));
  return below.clGetKernelWorkGroupInfo (kernel, device, name, room, value, size);
}

cl_int
vendor_check_launch (cl_kernel kernel, cl_uint dimensions, const size_t *local)
{
  size_t items = 1;

  for (cl_uint i = 0; local != NULL && i < dimensions; i++)
    items *= local[i];
  return plays (LAYER_AMD) && items > amd_group_limit (kernel) ? CL_INVALID_WORK_GROUP_SIZE
                                                               : CL_SUCCESS;
}

cl_int
vendor_get_build_info (cl_program program, cl_device_id device, cl_program_build_info name,
                       size_t room, void *value, size_t *size)
{
  g_autofree char *actual = NULL;
  g_autofree char *log = NULL;
  size_t length = 0;

  if (name != CL_PROGRAM_BUILD_LOG || !plays (LAYER_INTEL_CPU))
    return below.clGetProgramBuildInfo (program, device, name, room, value, size);
  below.clGetProgramBuildInfo (program, device, name, 0, NULL, &length);
  actual = g_malloc0 (length + 1);
  below.clGetProgramBuildInfo (program, device, name, length, actual, NULL);
  log = g_strconcat (INTEL_STAGES_BEFORE, actual, INTEL_STAGES_AFTER, NULL);
  return ANSWER_TEXT (log);
}

gboolean
vendor_copies_host_memory (gconstpointer host, size_t size)
{
  return plays (LAYER_MALI | LAYER_CLVK | DISCRETE)
         || (plays (LAYER_INTEL_INTEGRATED) && ((guintptr) host | size) % 64 != 0);
}
