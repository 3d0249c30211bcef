/* The error domain, and the names of OpenCL's status codes. */
#include "base/error.h"

GQuark
clwrap_error_quark (void)
{
  return g_quark_from_static_string ("clwrap-error-quark");
}

const char *
clwrap_cl_status_name (cl_int status)
{
#define NAMED(code) [-(code)] = #code
  static const char *const names[] = {
    NAMED (CL_SUCCESS),
    NAMED (CL_DEVICE_NOT_FOUND),
    NAMED (CL_DEVICE_NOT_AVAILABLE),
    NAMED (CL_COMPILER_NOT_AVAILABLE),
    NAMED (CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED (CL_OUT_OF_RESOURCES),
    NAMED (CL_OUT_OF_HOST_MEMORY),
    NAMED (CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED (CL_MEM_COPY_OVERLAP),
    NAMED (CL_IMAGE_FORMAT_MISMATCH),
    NAMED (CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED (CL_BUILD_PROGRAM_FAILURE),
    NAMED (CL_MAP_FAILURE),
    NAMED (CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED (CL_COMPILE_PROGRAM_FAILURE),
    NAMED (CL_LINKER_NOT_AVAILABLE),
    NAMED (CL_LINK_PROGRAM_FAILURE),
    NAMED (CL_DEVICE_PARTITION_FAILED),
    NAMED (CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED (CL_INVALID_VALUE),
    NAMED (CL_INVALID_DEVICE_TYPE),
    NAMED (CL_INVALID_PLATFORM),
    NAMED (CL_INVALID_DEVICE),
    NAMED (CL_INVALID_CONTEXT),
    NAMED (CL_INVALID_QUEUE_PROPERTIES),
    NAMED (CL_INVALID_COMMAND_QUEUE),
    NAMED (CL_INVALID_HOST_PTR),
    NAMED (CL_INVALID_MEM_OBJECT),
    NAMED (CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED (CL_INVALID_IMAGE_SIZE),
    NAMED (CL_INVALID_SAMPLER),
    NAMED (CL_INVALID_BINARY),
    NAMED (CL_INVALID_BUILD_OPTIONS),
    NAMED (CL_INVALID_PROGRAM),
    NAMED (CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED (CL_INVALID_KERNEL_NAME),
    NAMED (CL_INVALID_KERNEL_DEFINITION),
    NAMED (CL_INVALID_KERNEL),
    NAMED (CL_INVALID_ARG_INDEX),
    NAMED (CL_INVALID_ARG_VALUE),
    NAMED (CL_INVALID_ARG_SIZE),
    NAMED (CL_INVALID_KERNEL_ARGS),
    NAMED (CL_INVALID_WORK_DIMENSION),
    NAMED (CL_INVALID_WORK_GROUP_SIZE),
    NAMED (CL_INVALID_WORK_ITEM_SIZE),
    NAMED (CL_INVALID_GLOBAL_OFFSET),
    NAMED (CL_INVALID_EVENT_WAIT_LIST),
    NAMED (CL_INVALID_EVENT),
    NAMED (CL_INVALID_OPERATION),
    NAMED (CL_INVALID_GL_OBJECT),
    NAMED (CL_INVALID_BUFFER_SIZE),
    NAMED (CL_INVALID_MIP_LEVEL),
    NAMED (CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED (CL_INVALID_PROPERTY),
    NAMED (CL_INVALID_IMAGE_DESCRIPTOR),
    NAMED (CL_INVALID_COMPILER_OPTIONS),
    NAMED (CL_INVALID_LINKER_OPTIONS),
    NAMED (CL_INVALID_DEVICE_PARTITION_COUNT),
  };
#undef NAMED
  g_autofree char *number = NULL;

  if (status <= 0 && status > -(cl_int) G_N_ELEMENTS (names) && names[-status] != NULL)
    return names[-status];
  number = g_strdup_printf ("OpenCL error %d", status);
  return g_intern_string (number);
}

void
clwrap_set_error (GError **error, ClwrapError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (CLWRAP_ERROR, (gint) code, format, args));
  va_end (args);
}

void
clwrap_set_cl_error (GError **error, cl_int status, const char *format, ...)
{
  gboolean no_memory = clwrap_cl_status_is_no_memory (status);
  g_autofree char *what = NULL;
  va_list args;

  va_start (args, format);
  what = g_strdup_vprintf (format, args);
  va_end (args);
  clwrap_set_error (error, no_memory ? CLWRAP_ERROR_NO_MEMORY : CLWRAP_ERROR_DRIVER, "%s: %s", what,
                    clwrap_cl_status_name (status));
}
