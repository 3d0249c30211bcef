/* A caller's shared virtual memory as an argument. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 200
#include <clwrap/interop.h>

#include "support/kernels.h"
#include "support/proof.h"

#define LENGTH 64

/* Returns whether the device has such memory. */
static gboolean
pass_pointers (void)
{
  Rig *rig = rig_get ("teams.cl", TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, LENGTH, 0);
  g_autoptr (GError) error = NULL;
  cl_context context = clwrap_context_get_cl_context (rig->context);
  cl_command_queue queue = clwrap_context_get_cl_queue (rig->context);
  ClwrapKernel *double_into = rig_kernel (rig, "double_into");
  cl_device_svm_capabilities kinds = 0;
  int *shared;

  clGetDeviceInfo (clwrap_device_get_cl_device (clwrap_context_get_device (rig->context)),
                   CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL);
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_1d (1), &error, array,
                                   clwrap_svm (&kinds)),
                CLWRAP_ERROR_ARGUMENT, "*'int number' was given shared virtual memory");
  if (kinds == 0)
    {
      assert_fails (
          clwrap_kernel_run (double_into, clwrap_range_1d (1), &error, array, clwrap_svm (&kinds)),
          CLWRAP_ERROR_UNSUPPORTED, "*argument 1*has no shared virtual memory");
      return FALSE;
    }

  layer_reset ();
  g_assert_nonnull (shared = clSVMAlloc (context, CL_MEM_READ_WRITE, 2 * LENGTH * sizeof (int), 0));
  assert_ok (clwrap_kernel_run (double_into, clwrap_range_for (array), &error, array,
                                clwrap_svm (shared)));
  assert_ok (clwrap_kernel_run (double_into, clwrap_range_for (array), &error, clwrap_svm (shared),
                                clwrap_svm (shared + LENGTH)));
  /* The array was this parameter's argument before, and must be set again. */
  assert_ok (clwrap_kernel_run (double_into, clwrap_range_for (array), &error, array, array));
  check_series (array, 0, 2);
  g_assert_cmpint (clEnqueueSVMMap (queue, CL_TRUE, CL_MAP_READ, shared, 2 * LENGTH * sizeof (int),
                                    0, NULL, NULL),
                   ==, CL_SUCCESS);
  for (int i = 0; i < LENGTH; i++)
    g_assert_cmpint (shared[LENGTH + i], ==, 4 * i);
  g_assert_cmpint (clEnqueueSVMUnmap (queue, shared, 0, NULL, NULL), ==, CL_SUCCESS);
  assert_ok (clwrap_context_finish (rig->context, &error));
  clSVMFree (context, shared);
  return TRUE;
}

static void
test_pointer_is_passed (void)
{
  pass_pointers ();
}

/* NVIDIA's devices need a new cl_kernel for that. */
static void
test_pointer_is_replaced (void)
{
  if (proof_play (LAYER_FAULTY_CALLBACKS) && pass_pointers ())
    g_assert_cmpuint (layer_count_calls ("clCreateKernel"), ==, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/svm/pointer-is-replaced-by-an-array", test_pointer_is_replaced);
  g_test_add_func ("/svm/pointer-is-passed", test_pointer_is_passed);
  return rig_run_tests ();
}
