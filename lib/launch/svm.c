/* The library links only to OpenCL 1.2, so it looks this one call up in the loader. */
#include "launch/svm.h"

#include <dlfcn.h>

#include "base/error.h"

#define DEVICE_SVM_CAPABILITIES 0x1053

typedef cl_int (CL_API_CALL *SetPointer) (cl_kernel kernel, cl_uint index, const void *pointer);

static SetPointer
find_call (void)
{
  static _Atomic SetPointer found;

  if (found == NULL)
    found = (SetPointer) dlsym (RTLD_DEFAULT, "clSetKernelArgSVMPointer");
  return found;
}

gboolean
clwrap_svm_check (ClwrapContext *context, GError **error)
{
  cl_bitfield kinds = 0;
  cl_int status =
      clGetDeviceInfo (context->device->id, DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL);

  /* A driver from before 2.0 does not know the question. */
  if (status != CL_SUCCESS && status != CL_INVALID_VALUE)
    return clwrap_fail_cl (error, status, "cannot ask the device about shared virtual memory");
  return (kinds != 0 && find_call () != NULL)
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s has no shared virtual memory",
                         kinds == 0 ? context->device->text[CLWRAP_DEVICE_NAME]
                                    : "the OpenCL loader");
}

cl_int
clwrap_svm_set_argument (cl_kernel kernel, guint index, gconstpointer pointer)
{
  return find_call () (kernel, index, pointer);
}
