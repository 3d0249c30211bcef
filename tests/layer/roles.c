/* Playing poorer devices and other drivers.  A role changes what the device reports, and refuses
 * what such a device would refuse. */
#include <stdatomic.h>

#include "layer/internal.h"

static _Atomic guint played;

void
layer_play (LayerRoles roles)
{
  played = roles;
}

gboolean
plays (LayerRoles role)
{
  return (played & role) != 0;
}

cl_int
answer (gconstpointer data, size_t needed, size_t room, void *value, size_t *size)
{
  if (value != NULL && room < needed)
    return CL_INVALID_VALUE;
  if (value != NULL)
    memcpy (value, data, needed);
  if (size != NULL)
    *size = needed;
  return CL_SUCCESS;
}

cl_int
answer_edited (cl_device_id device, cl_device_info name, const char *without, const char *suffix,
               size_t room, void *value, size_t *size)
{
  g_autoptr (GString) text = NULL;
  g_autofree char *actual = NULL;
  size_t length = 0;

  below.clGetDeviceInfo (device, name, 0, NULL, &length);
  actual = g_malloc0 (length + 1);
  below.clGetDeviceInfo (device, name, length, actual, NULL);
  text = g_string_append (g_string_new (actual), suffix);
  if (without != NULL)
    g_string_replace (text, without, "", 0);
  return answer (text->str, text->len + 1, room, value, size);
}

static gboolean
is_old_gpu (cl_device_id device)
{
  static _Atomic cl_device_id first;
  cl_device_id none = NULL;

  return plays (LAYER_OLD_GPU)
         && (atomic_compare_exchange_strong (&first, &none, device) || first == device);
}

static cl_int
get_device_info (cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size)
{
  ENTER (clGetDeviceInfo);
  if (name == CL_DEVICE_EXTENSIONS && plays (LAYER_NO_FP64))
    return answer_edited (device, name, "cl_khr_fp64", "", room, value, size);
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG && plays (LAYER_NO_FP64))
    return ANSWER (cl_device_fp_config, 0);
  if (name == CL_DEVICE_LINKER_AVAILABLE && plays (LAYER_NO_LINKER))
    return ANSWER (cl_bool, CL_FALSE);
  if (name == CL_DEVICE_IMAGE_SUPPORT && plays (LAYER_NO_IMAGES))
    return ANSWER (cl_bool, CL_FALSE);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && plays (LAYER_GROUPS_OF_ONE))
    return ANSWER (size_t, 1);
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && plays (LAYER_GROUPS_OF_ONE))
    return ANSWER (size_t[3], 1, 1, 1);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && plays (LAYER_LITTLE_LOCAL_MEMORY))
    return ANSWER (cl_ulong, LAYER_LOCAL_MEMORY);
  if (name == CL_DRIVER_VERSION && plays (LAYER_NEW_DRIVER_VERSION))
    return answer_edited (device, name, NULL, ".1", room, value, size);
  if (name == CL_DEVICE_VERSION && plays (LAYER_REMOTE))
    return answer_edited (device, name, "HSTR: ", " HSTR: pocl-remote: device", room, value, size);
  if (name == CL_DEVICE_VERSION && plays (LAYER_FAULTY_CALLBACKS))
    return answer ("OpenCL 1.2 CUDA", sizeof "OpenCL 1.2 CUDA", room, value, size);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && plays (LAYER_OWN_MEMORY))
    return ANSWER (cl_bool, CL_FALSE);
  if (name == CL_DEVICE_PROFILE && plays (LAYER_NO_INT64))
    return ANSWER_TEXT ("EMBEDDED_PROFILE");
  if (name == CL_DEVICE_ENDIAN_LITTLE && plays (LAYER_OTHER_BYTE_ORDER))
    return ANSWER (cl_bool, G_BYTE_ORDER != G_LITTLE_ENDIAN);
  if (name == CL_DEVICE_ADDRESS_BITS && plays (LAYER_32_BIT_ADDRESSES))
    return ANSWER (cl_uint, 32);
  if (name == CL_DEVICE_SINGLE_FP_CONFIG && plays (LAYER_NO_SUBNORMALS))
    return ANSWER (cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
  if (name == CL_DEVICE_TYPE && is_old_gpu (device))
    return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_VERSION && is_old_gpu (device))
    return answer ("OpenCL 1.1 Old", sizeof "OpenCL 1.1 Old", room, value, size);
  return vendor_get_device_info (device, name, room, value, size);
}

static cl_int
get_platform_ids (cl_uint room, cl_platform_id *platforms, cl_uint *n_platforms)
{
  g_autofree cl_platform_id *all = NULL;
  cl_uint count = 0;
  cl_int status;

  ENTER (clGetPlatformIDs);
  status = below.clGetPlatformIDs (room, platforms, n_platforms);
  if (status != CL_SUCCESS || platforms == NULL || !plays (LAYER_REVERSED_PLATFORMS))
    return status;
  below.clGetPlatformIDs (0, NULL, &count);
  all = g_new0 (cl_platform_id, count);
  status = below.clGetPlatformIDs (count, all, NULL);
  for (cl_uint i = 0; i < MIN (room, count); i++)
    platforms[i] = all[count - 1 - i];
  return status;
}

static void
append_ban (GString *source, const char *type)
{
  static const char *const lanes[] = { "", "2", "3", "4", "8", "16" };

  for (gsize i = 0; i < G_N_ELEMENTS (lanes); i++)
    g_string_append_printf (source, "#define %s%s type_that_the_device_lacks\n", type, lanes[i]);
  g_string_append (source, "#line 1\n");
}

static cl_program
create_program_with_source (cl_context context, cl_uint count, const char **strings,
                            const size_t *lengths, cl_int *status)
{
  g_autoptr (GString) source = g_string_new (NULL);

  if (refuses (enter ("clCreateProgramWithSource"), status))
    return NULL;
  if (plays (LAYER_NO_FP64))
    append_ban (g_string_append (source, "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n"), "double");
  if (plays (LAYER_NO_INT64))
    {
      append_ban (source, "long");
      append_ban (source, "ulong");
    }
  for (cl_uint i = 0; i < count; i++)
    g_string_append_len (source, strings[i],
                         lengths != NULL && lengths[i] > 0 ? (gssize) lengths[i] : -1);
  return handle_add (
      below.clCreateProgramWithSource (context, 1, (const char **) &source->str, NULL, status),
      (Handle){ .kind = KIND_PROGRAM });
}

static cl_program
create_program_with_binary (cl_context context, cl_uint n_devices, const cl_device_id *devices,
                            const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                            cl_int *status)
{
  if (refuses (enter ("clCreateProgramWithBinary"), status)
      || refuses (plays (LAYER_NO_BINARIES) ? CL_INVALID_BINARY : CL_SUCCESS, status))
    return NULL;
  return handle_add (below.clCreateProgramWithBinary (context, n_devices, devices, sizes, binaries,
                                                      statuses, status),
                     (Handle){ .kind = KIND_PROGRAM, .from_binary = TRUE });
}

static cl_int
get_program_info (cl_program program, cl_program_info name, size_t room, void *value, size_t *size)
{
  ENTER (clGetProgramInfo);
  if (plays (LAYER_NO_BINARIES) && name == CL_PROGRAM_BINARIES)
    return CL_SUCCESS;
  if (plays (LAYER_NO_BINARIES) && name == CL_PROGRAM_BINARY_SIZES && value != NULL)
    {
      memset (value, 0, room);
      return CL_SUCCESS;
    }
  return below.clGetProgramInfo (program, name, room, value, size);
}

static cl_int
get_arg_info (cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void *value,
              size_t *size)
{
  gboolean from_binary;

  ENTER (clGetKernelArgInfo);
  g_mutex_lock (&state_lock);
  from_binary = handle_find (kernel) != NULL && handle_find (kernel)->from_binary;
  g_mutex_unlock (&state_lock);
  if (from_binary && plays (LAYER_NO_ARG_INFO_FROM_BINARIES))
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  return below.clGetKernelArgInfo (kernel, index, name, room, value, size);
}

static cl_int
get_group_info (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                void *value, size_t *size)
{
  ENTER (clGetKernelWorkGroupInfo);
  if (plays (LAYER_GROUPS_OF_ONE)
      && (name == CL_KERNEL_WORK_GROUP_SIZE
          || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
    return ANSWER (size_t, 1);
  return vendor_get_group_info (kernel, device, name, room, value, size);
}

cl_int
roles_check_launch (cl_kernel kernel, cl_uint dimensions, const size_t **local)
{
  static const size_t ones[] = { 1, 1, 1 };
  cl_ulong local_memory = 0;

  if (plays (LAYER_GROUPS_OF_ONE))
    {
      if (*local != NULL && memcmp (*local, ones, MIN (dimensions, 3) * sizeof *ones) != 0)
        return CL_INVALID_WORK_GROUP_SIZE;
      *local = ones;
    }
  if (plays (LAYER_LITTLE_LOCAL_MEMORY))
    below.clGetKernelWorkGroupInfo (kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                                    &local_memory, NULL);
  return local_memory > LAYER_LOCAL_MEMORY ? CL_OUT_OF_RESOURCES
                                           : vendor_check_launch (kernel, dimensions, *local);
}

static void
play_from_environment (void)
{
  /* In the order of the bits. */
  static const char *const words[] = {
    "no-fp64",
    "no-images",
    "groups-of-one",
    "little-local-memory",
    "no-arg-info-from-binaries",
    "no-binaries",
    "new-driver-version",
    "reversed-platforms",
    "own-memory",
    "cached-host-memory",
    "late-allocation",
    "remote",
    "strict-order",
    "old-gpu",
    "faulty-callbacks",
    "no-linker",
    "unsteady-clock",
    "no-int64",
    "other-byte-order",
    "no-subnormals",
    "32-bit-addresses",
    "only-four-channels",
    "intel-cpu",
    "intel-integrated",
    "intel-arc",
    "mali",
    "clvk",
    "amd",
    "idle-kernels",
    "abacus",
  };
  const char *list = g_getenv ("TEST_LAYER_PLAYS");
  g_auto (GStrv) wanted = g_strsplit (list != NULL ? list : "", ",", -1);

  for (char **word = wanted; *word != NULL; word++)
    {
      guint bit = 0;

      while (!g_str_equal (*word, words[bit]))
        if (++bit == G_N_ELEMENTS (words))
          g_error ("TEST_LAYER_PLAYS: there is no role '%s'", *word);
      played |= 1u << bit;
    }
}

void
roles_hook (cl_icd_dispatch *table)
{
  play_from_environment ();
  table->clGetPlatformIDs = get_platform_ids;
  table->clGetDeviceInfo = get_device_info;
  table->clCreateProgramWithSource = create_program_with_source;
  table->clCreateProgramWithBinary = create_program_with_binary;
  table->clGetProgramInfo = get_program_info;
  table->clGetKernelArgInfo = get_arg_info;
  table->clGetKernelWorkGroupInfo = get_group_info;
}
