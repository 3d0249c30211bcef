/* Working beside raw OpenCL. */
#include <clwrap/interop.h>

#include "support/kernels.h"

#define N 64
#define assert_cl(call) g_assert_cmpint (call, ==, CL_SUCCESS)

static Rig *
rig_for (gboolean zero_copy)
{
  return rig_get ("arrays.cl", zero_copy);
}

static cl_command_queue
new_queue (ClwrapContext *context)
{
  cl_int status;
  cl_command_queue queue = clCreateCommandQueue (
      clwrap_context_get_cl_context (context),
      clwrap_device_get_cl_device (clwrap_context_get_device (context)), 0, &status);

  assert_cl (status);
  return queue;
}

static cl_mem
new_buffer (ClwrapContext *context, int value)
{
  int values[N];
  cl_int status;
  cl_mem buffer;

  for (int i = 0; i < N; i++)
    values[i] = value;
  buffer = clCreateBuffer (clwrap_context_get_cl_context (context), CL_MEM_COPY_HOST_PTR,
                           sizeof values, values, &status);
  assert_cl (status);
  return buffer;
}

static int
read_raw (ClwrapContext *context, cl_mem buffer, gsize index)
{
  int value = 0;

  assert_cl (clEnqueueReadBuffer (clwrap_context_get_cl_queue (context), buffer, CL_TRUE,
                                  index * sizeof value, sizeof value, &value, 0, NULL, NULL));
  return value;
}

static void
fill_loan (cl_command_queue queue, ClwrapLoan *loan, int value, gsize length, cl_event *event)
{
  assert_cl (clEnqueueFillBuffer (queue, clwrap_loan_get_buffer (loan), &value, sizeof value,
                                  clwrap_loan_get_offset (loan) * sizeof value,
                                  length * sizeof value, 0, NULL, event));
}

static void
test_a_loan (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) part = new_view (array, 5, 10);
  g_autoptr (ClwrapLoan) loan = NULL;
  g_autoptr (GError) error = NULL;
  int value = 0;

  assert_ok (loan = clwrap_array_borrow (part, rig->context, CLWRAP_READ, &error));
  g_assert_cmpint (
      read_raw (rig->context, clwrap_loan_get_buffer (loan), clwrap_loan_get_offset (loan)), ==, 5);
  check_series (array, 0, 1);
  assert_fails (clwrap_array_write (part, 0, 1, &value, &error), CLWRAP_ERROR_BUSY,
                "*borrowed for reading*");
  clwrap_loan_return (g_steal_pointer (&loan), NULL);

  assert_ok (loan = clwrap_array_borrow (part, rig->context, CLWRAP_OVERWRITE, &error));
  fill_loan (clwrap_context_get_cl_queue (rig->context), loan, -7, 10, NULL);
  assert_fails (clwrap_array_read (array, 0, 1, &value, &error), CLWRAP_ERROR_BUSY,
                "*borrowed for writing*");
  assert_fails (clwrap_array_borrow (array, rig->context, CLWRAP_READ, &error), CLWRAP_ERROR_BUSY,
                "*");
  clwrap_loan_return (g_steal_pointer (&loan), NULL);
  check_series (part, -7, 0);
  g_assert_cmpint (read_int (array, 15), ==, 15);
}

static void
test_a_loan_comes_back_with_an_event (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);
  cl_command_queue queue = new_queue (rig->context);
  g_autoptr (GError) error = NULL;
  ClwrapLoan *loan;
  cl_event event;

  assert_ok (loan = clwrap_array_borrow (array, rig->context, CLWRAP_OVERWRITE, &error));
  assert_ok (clwrap_context_finish (rig->context, &error));
  fill_loan (queue, loan, 20, N, &event);
  assert_cl (clFlush (queue));
  clwrap_loan_return (loan, event);
  assert_cl (clReleaseEvent (event));
  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_for (array), &error, array, 1));
  check_series (array, 21, 0);
  assert_cl (clReleaseCommandQueue (queue));
}

static void
test_an_adopted_buffer (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapContext) stranger = support_context ();
  cl_mem buffer = new_buffer (rig->context, 3);
  cl_mem hidden = clCreateBuffer (clwrap_context_get_cl_context (rig->context),
                                  CL_MEM_HOST_NO_ACCESS, 4, NULL, NULL);
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;
  const int nine = 9, five = 5;

  assert_fails (clwrap_array_adopt (rig->context, CLWRAP_INT, 1, hidden, &error),
                CLWRAP_ERROR_INVALID, "*CL_MEM_HOST_ flag*");
  clReleaseMemObject (hidden);
  assert_fails (clwrap_array_adopt (stranger, CLWRAP_INT, N, buffer, &error), CLWRAP_ERROR_INVALID,
                "*another cl_context");
  assert_fails (clwrap_array_adopt (rig->context, CLWRAP_INT, N + 1, buffer, &error),
                CLWRAP_ERROR_INVALID, "*has 256 bytes*needs 260");
  assert_ok (array = clwrap_array_adopt (rig->context, CLWRAP_INT, N, buffer, &error));
  check_series (array, 3, 0);
  assert_cl (clEnqueueFillBuffer (clwrap_context_get_cl_queue (rig->context), buffer, &five,
                                  sizeof five, 0, N * sizeof five, 0, NULL, NULL));
  assert_ok (clwrap_array_mark_changed (array, rig->context, &error));
  check_series (array, 5, 0);
  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_for (array), &error, array, 1));
  assert_ok (clwrap_array_write (array, 1, 1, &nine, &error));
  g_clear_pointer (&array, clwrap_array_unref);
  g_assert_cmpint (read_raw (rig->context, buffer, 0), ==, 6);
  g_assert_cmpint (read_raw (rig->context, buffer, 1), ==, 9);
  assert_cl (clReleaseMemObject (buffer));
}

static void
test_an_adopted_queue_and_raw_handles (void)
{
  ClwrapContext *owner = rig_for (TRUE)->context;
  cl_command_queue queue = new_queue (owner);
  g_autoptr (GError) error = NULL;
  g_autoptr (Rig) rig = rig_new (clwrap_context_adopt (queue, &error), "arrays.cl");
  ClwrapKernel *add = rig_kernel (rig, "add");
  cl_mem buffer = new_buffer (owner, 1);
  cl_program program;

  g_assert_true (clwrap_context_get_cl_queue (rig->context) == queue);
  g_assert_true (clwrap_context_get_cl_context (rig->context)
                 == clwrap_context_get_cl_context (owner));
  assert_cl (clReleaseCommandQueue (queue));
  assert_ok (clwrap_kernel_run (add, clwrap_range_1d (N), &error, clwrap_raw (buffer), 10));
  assert_cl (clGetKernelInfo (clwrap_kernel_get_cl_kernel (add), CL_KERNEL_PROGRAM, sizeof program,
                              &program, NULL));
  g_assert_true (program == clwrap_program_get_cl_program (rig->program));
  assert_cl (clSetKernelArg (clwrap_kernel_get_cl_kernel (add), 1, sizeof (int), &(int){ 500 }));
  assert_ok (clwrap_kernel_run (add, clwrap_range_1d (N), &error, clwrap_raw (buffer), 10));
  g_assert_cmpint (read_raw (rig->context, buffer, N - 1), ==, 21);
  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (N), &error, NULL, clwrap_raw (buffer)),
                CLWRAP_ERROR_ARGUMENT, "*'int amount' was given a cl_mem");
  assert_cl (clReleaseMemObject (buffer));
}

/* The view is misaligned and the budget is small, so the parent's older values have a copy of their
 * own on the device, which the eviction saves. */
static void
test_an_overwriting_loan_survives_an_eviction (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) old = NULL;
  g_autoptr (ClwrapArray) lent = NULL;
  g_autoptr (ClwrapArray) other = NULL;
  g_autoptr (GError) error = NULL;
  const gsize length = 1024;
  ClwrapLoan *loan;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  clwrap_context_set_memory_budget (rig->context, 2 * length * sizeof (int));
  array = new_iota (rig->context, 16 * length, 0);
  old = new_view (array, 1, length);
  lent = new_view (array, length / 2, length);
  other = new_array (rig->context, CLWRAP_INT, length);
  rig_launch (rig, "iota", old, 1);
  assert_ok (loan = clwrap_array_borrow (lent, rig->context, CLWRAP_OVERWRITE, &error));
  fill_loan (clwrap_context_get_cl_queue (rig->context), loan, -7, length, NULL);
  rig_launch (rig, "iota", other, 0);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_EVICTIONS), >, 0);
  clwrap_loan_return (loan, NULL);
  check_series (lent, -7, 0);
  g_assert_cmpint (read_int (array, length / 2 - 1), ==, (int) length / 2 - 1);
}

/* Each loan and mapping is checked against all that are out. */
static void
test_many_at_once (void)
{
  const gsize count = support_is_simulated () ? 500 : 20000;
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, count, 0);
  g_autoptr (GPtrArray) mappings =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_mapping_unref);
  g_autoptr (GPtrArray) loans = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (ClwrapArray) element = new_view (array, i, 1);

      g_ptr_array_add (mappings, clwrap_array_map (element, CLWRAP_READ_WRITE, &error));
      g_assert_no_error (error);
      ++*(int *) clwrap_mapping_get_data (mappings->pdata[i]);
    }
  assert_fails (clwrap_array_borrow (array, rig->context, CLWRAP_READ, &error), CLWRAP_ERROR_BUSY,
                "*mapp*");
  g_ptr_array_set_size (mappings, 0);
  assert_ok (clwrap_array_fetch (array, rig->context, CLWRAP_FETCH_DEFAULT, &error));
  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (ClwrapArray) element = new_view (array, i, 1);

      g_ptr_array_add (loans,
                       clwrap_array_borrow (element, rig->context, CLWRAP_READ_WRITE, &error));
      g_assert_no_error (error);
    }
  assert_fails (clwrap_array_borrow (array, rig->context, CLWRAP_READ, &error), CLWRAP_ERROR_BUSY,
                "*");
  for (gsize i = 0; i < count; i++)
    clwrap_loan_return (loans->pdata[i], NULL);
  check_series (array, 1, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  rig_add_both_ways ("/interop/a-loan", test_a_loan);
  rig_add_both_ways ("/interop/a-loan-comes-back-with-an-event",
                     test_a_loan_comes_back_with_an_event);
  rig_add_both_ways ("/interop/an-adopted-buffer", test_an_adopted_buffer);
  g_test_add_func ("/interop/an-adopted-queue-and-raw-handles",
                   test_an_adopted_queue_and_raw_handles);
  g_test_add_func ("/interop/an-overwriting-loan-survives-an-eviction",
                   test_an_overwriting_loan_survives_an_eviction);
  g_test_add_func ("/interop/many-at-once", test_many_at_once);
  return rig_run_tests ();
}
