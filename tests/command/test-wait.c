/* What one failure on the device does to the calls that follow it. */
#include <clwrap/interop.h>

#include "support/kernels.h"
#include "support/proof.h"

#define LENGTH 64

static void
launch_and_fail (Rig *rig, ClwrapArray *array)
{
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_context_finish (rig->context, &error));
  layer_fail_command ("clEnqueueNDRangeKernel", 0);
  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_for (array), &error, array, 0));
}

static gboolean
by_reading (ClwrapArray *array)
{
  return clwrap_array_read (array, 0, 1, &(int){ 0 }, NULL);
}

static gboolean
by_mapping (ClwrapArray *array)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (array, CLWRAP_READ, NULL);

  return mapping != NULL;
}

static gboolean
by_fetching (ClwrapArray *array)
{
  return clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, NULL);
}

static void
test_reported_once_to_a_caller_without_error (gboolean zero_copy)
{
  gboolean (*const ways[]) (ClwrapArray *) = { by_reading, by_mapping, by_fetching };
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      g_autoptr (ClwrapArray) good = new_array (rig->context, CLWRAP_INT, LENGTH);
      g_autoptr (ClwrapArray) bad = new_array (rig->context, CLWRAP_INT, LENGTH);

      assert_ok (
          clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_for (good), &error, good, 5));
      launch_and_fail (rig, bad);
      g_assert_false (ways[i](bad));
      g_assert_true (ways[i](good));
      assert_ok (clwrap_context_finish (rig->context, &error));
      check_series (good, 5, 1);
    }
}

/* The first release meets the failure and cannot report it.  The two views are misaligned, so the
 * second release has two copies to bring back. */
static void
test_release_saves_what_is_intact (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (GError) error = NULL;
  int data[1 + 2 * LENGTH] = { 0 }, other[LENGTH] = { 0 };
  ClwrapArray *wrapped, *bad;

  assert_ok (bad = clwrap_array_wrap (rig->context, CLWRAP_INT, LENGTH, other, NULL, NULL, &error));
  assert_ok (wrapped = clwrap_array_wrap (rig->context, CLWRAP_INT, G_N_ELEMENTS (data), data, NULL,
                                          NULL, &error));
  for (gsize first = 1; first < G_N_ELEMENTS (data); first += LENGTH)
    {
      g_autoptr (ClwrapArray) view = new_view (wrapped, first, LENGTH);

      assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_for (view), &error, view,
                                    first));
    }
  launch_and_fail (rig, bad);
  clwrap_array_unref (bad);
  clwrap_array_unref (wrapped);
  for (gsize i = 0; i < G_N_ELEMENTS (data); i++)
    g_assert_cmpint (data[i], ==, (int) i);
  assert_fails (clwrap_context_finish (rig->context, &error), CLWRAP_ERROR_DRIVER,
                "a command failed*");
}

static void
test_an_eviction_hides_no_failure (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) bad = new_array (rig->context, CLWRAP_INT, LENGTH);
  g_autoptr (ClwrapArray) other = new_array (rig->context, CLWRAP_INT, LENGTH);
  g_autoptr (GError) error = NULL;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  launch_and_fail (rig, bad);
  layer_refuse_calls ("clCreateBuffer", 0, 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  rig_launch (rig, "iota", other, 0);
  assert_fails (clwrap_context_finish (rig->context, &error), CLWRAP_ERROR_DRIVER, "*failed*");
}

static void
test_an_eviction_waits_for_a_fetch_that_fails (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) fetched = new_array (rig->context, CLWRAP_INT, LENGTH);
  g_autoptr (ClwrapArray) other = new_array (rig->context, CLWRAP_INT, LENGTH);
  g_autoptr (GError) error = NULL;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  clwrap_context_set_memory_budget (rig->context, LENGTH * sizeof (int));
  rig_launch (rig, "iota", fetched, 4);
  assert_ok (clwrap_context_finish (rig->context, &error));
  layer_fail_command ("clEnqueueReadBuffer", 0);
  assert_ok (clwrap_array_fetch (fetched, CLWRAP_HOST, CLWRAP_FETCH_ASYNC, &error));
  assert_fails (clwrap_array_allocate (other, rig->context, &error), CLWRAP_ERROR_DRIVER,
                "*failed*");
  check_series (fetched, 4, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  rig_add_both_ways ("/failures/reported-once-to-a-caller-without-error",
                     test_reported_once_to_a_caller_without_error);
  rig_add_both_ways ("/failures/release-saves-what-is-intact", test_release_saves_what_is_intact);
  g_test_add_func ("/failures/an-eviction-hides-none", test_an_eviction_hides_no_failure);
  g_test_add_func ("/failures/an-eviction-waits-for-a-fetch-that-fails",
                   test_an_eviction_waits_for_a_fetch_that_fails);
  return rig_run_tests ();
}
