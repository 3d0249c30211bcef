/* Raising errors. */
#pragma once

#include <CL/cl.h>
#include <clwrap/error.h>

void clwrap_set_error (GError **error, ClwrapError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4) __attribute__ ((cold));

/* The message ends with the name of status.  Allocation failures become CLWRAP_ERROR_NO_MEMORY. */
void clwrap_set_cl_error (GError **error, cl_int status, const char *format, ...)
    G_GNUC_PRINTF (3, 4) __attribute__ ((cold));

static inline gboolean
clwrap_cl_status_is_no_memory (cl_int status)
{
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES
         || status == CL_OUT_OF_HOST_MEMORY;
}

/* Macros, so that the compiler and the analyser see the FALSE. */
#define clwrap_fail(...) (clwrap_set_error (__VA_ARGS__), FALSE)
#define clwrap_fail_cl(...) (clwrap_set_cl_error (__VA_ARGS__), FALSE)

/* For a public function that waits.  A wait that is given no GError leaves a failure to be
 * reported again, so this gives it one even if the caller has not. */
#define CLWRAP_ENSURE_ERROR(error)  \
  g_autoptr (GError) unread = NULL; \
  (error) = (error) != NULL ? (error) : &unread

/* "CL_OUT_OF_RESOURCES", or "OpenCL error -9999".  The text lasts as long as the process. */
const char *clwrap_cl_status_name (cl_int status);
