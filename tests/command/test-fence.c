/* Fences.  The layer holds launches back, so that each test knows what has ended. */
#include <clwrap/interop.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/kernels.h"
#include "support/proof.h"

#define N 64
#define LAUNCH "clEnqueueNDRangeKernel"

static ClwrapFence *
new_fence (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  ClwrapFence *fence;

  assert_ok (fence = clwrap_fence_new (context, &error));
  return fence;
}

static int
get_fd (ClwrapFence *fence)
{
  g_autoptr (GError) error = NULL;
  int fd;

  assert_ok ((fd = clwrap_fence_get_fd (fence, &error)) >= 0);
  return fd;
}

static gboolean
is_readable (int fd, int milliseconds)
{
  return g_poll (&(GPollFD){ .fd = fd, .events = G_IO_IN }, 1, milliseconds) == 1;
}

#define assert_becomes_readable(fd) g_assert_true (is_readable (fd, 120000))

static void
test_a_reference_keeps_it (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = support_context ();
  ClwrapFence *first = new_fence (context);
  g_autoptr (ClwrapFence) second = clwrap_fence_ref (first);

  g_assert_true (second == first);
  clwrap_fence_unref (first);
  assert_ok (clwrap_fence_wait (second, &error));
  assert_becomes_readable (get_fd (second));
}

static void
test_with_nothing_queued (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapArray) empty = new_array (context, CLWRAP_INT, 0);
  g_autoptr (ClwrapFence) idle = new_fence (context);
  g_autoptr (ClwrapFence) fetched = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (fetched = clwrap_array_start_fetch (empty, context, &error));
  g_assert_true (clwrap_fence_is_done (idle) && clwrap_fence_is_done (fetched));
  g_assert_true (is_readable (get_fd (idle), 0) && is_readable (get_fd (fetched), 0));
  assert_ok (clwrap_fence_wait (idle, &error) && clwrap_fence_wait (fetched, &error));
}

static void
test_covers_earlier_work_only (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (ClwrapFence) first = NULL;
  g_autoptr (ClwrapFence) second = NULL;
  g_autoptr (GError) error = NULL;
  guint64 count;
  int fd;

  if (proof_lacks_holding ())
    return;
  layer_hold_command (LAUNCH);
  rig_launch (rig, "iota", array, 0);
  first = new_fence (rig->context);
  layer_hold_command (LAUNCH);
  rig_launch (rig, "add", array, 1);
  second = new_fence (rig->context);
  fd = get_fd (first);
  g_assert_cmpint (get_fd (first), ==, fd);
  g_assert_false (clwrap_fence_is_done (first) || is_readable (fd, 20));

  layer_release_command ();
  assert_becomes_readable (fd);
  g_assert_true (clwrap_fence_is_done (first));
  assert_ok (clwrap_fence_wait (first, &error));
  g_assert_cmpint (read (fd, &count, sizeof count), ==, sizeof count);
  g_assert_true (is_readable (fd, 0));
  g_assert_false (clwrap_fence_is_done (second));

  layer_release_command ();
  assert_ok (clwrap_fence_wait (second, &error));
  g_assert_true (is_readable (get_fd (second), 0));
  check_series (array, 1, 1);
}

static void
test_a_fetch_arrives_by_itself (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  _Alignas(4096) int data[N] = { 0 };
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapFence) fence = NULL;
  g_autoptr (GError) error = NULL;
  int fd;

  if (proof_lacks_holding ())
    return;
  assert_ok (array = clwrap_array_wrap (rig->context, CLWRAP_INT, N, data, NULL, NULL, &error));
  layer_hold_command (LAUNCH);
  rig_launch (rig, "iota", array, 5);
  assert_ok (fence = clwrap_array_start_fetch (array, CLWRAP_HOST, &error));
  fd = get_fd (fence);
  g_assert_false (clwrap_fence_is_done (fence));
  layer_release_command ();
  assert_becomes_readable (fd);
  g_assert_true (clwrap_fence_is_done (fence));
  for (int i = 0; i < N; i++)
    g_assert_cmpint (data[i], ==, 5 + i);
}

static void
test_covers_the_callers_own_commands (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapFence) fence = NULL;
  g_autoptr (GError) error = NULL;

  if (proof_lacks_holding ())
    return;
  layer_hold_command ("clEnqueueMarkerWithWaitList");
  clEnqueueMarkerWithWaitList (clwrap_context_get_cl_queue (context), 0, NULL, NULL);
  fence = new_fence (context);
  g_assert_false (clwrap_fence_is_done (fence));
  layer_release_command ();
  assert_ok (clwrap_fence_wait (fence, &error));
}

static void
test_reports_a_failure (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (ClwrapFence) queued = NULL;
  g_autoptr (ClwrapFence) fetched = NULL;
  g_autoptr (ClwrapFence) later = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_context_finish (rig->context, &error));
  layer_fail_command (LAUNCH, 0);
  rig_launch (rig, "iota", array, 0);
  queued = new_fence (rig->context);
  assert_becomes_readable (get_fd (queued));
  for (int i = 0; i < 2; i++)
    assert_fails (clwrap_fence_wait (queued, &error), CLWRAP_ERROR_DRIVER, "a command failed*");
  assert_fails (fetched = clwrap_array_start_fetch (array, CLWRAP_HOST, &error),
                CLWRAP_ERROR_DATA_LOST, "*");
  later = new_fence (rig->context);
  assert_ok (clwrap_fence_wait (later, &error));
}

static void
test_what_it_has_confirmed_stays (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, 2048);
  g_autoptr (ClwrapArray) good = new_view (array, 0, 1024);
  g_autoptr (ClwrapArray) bad = new_view (array, 1024, 1024);
  g_autoptr (ClwrapFence) fence = NULL;
  g_autoptr (GError) error = NULL;

  rig_launch (rig, "iota", good, 3);
  fence = new_fence (rig->context);
  layer_fail_command (LAUNCH, 0);
  rig_launch (rig, "iota", bad, 0);
  assert_ok (clwrap_fence_wait (fence, &error));
  assert_fails (clwrap_context_finish (rig->context, &error), CLWRAP_ERROR_DRIVER, "*failed*");
  check_series (good, 3, 1);
  assert_fails (clwrap_array_read (bad, 0, 1, &(int){ 0 }, &error), CLWRAP_ERROR_DATA_LOST, "*");
}

/* There are more slow fences than the library has threads to wait for them. */
static void
check_a_quick_fence_passes_slow_ones (void)
{
  Rig *slow = rig_new (support_context (), "arrays.cl");
  Rig *quick = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) slow_array = new_array (slow->context, CLWRAP_INT, N);
  g_autoptr (ClwrapArray) quick_array = new_array (quick->context, CLWRAP_INT, N);
  g_autoptr (ClwrapFence) passing = NULL;
  ClwrapFence *held[12];
  int fd;

  layer_hold_command (LAUNCH);
  rig_launch (quick, "iota", quick_array, 0);
  passing = new_fence (quick->context);
  layer_hold_command (LAUNCH);
  rig_launch (slow, "iota", slow_array, 0);
  for (gsize k = 0; k < G_N_ELEMENTS (held); k++)
    get_fd (held[k] = new_fence (slow->context));
  fd = get_fd (passing);
  g_assert_false (is_readable (fd, 20));

  layer_release_command ();
  assert_becomes_readable (fd);
  g_assert_false (is_readable (get_fd (held[0]), 0));
  fd = get_fd (held[G_N_ELEMENTS (held) - 1]);
  layer_release_command ();
  assert_becomes_readable (fd);
  for (gsize k = 0; k < G_N_ELEMENTS (held); k++)
    clwrap_fence_unref (held[k]);
  rig_free (quick);
  rig_free (slow);
}

static void
test_without_callbacks (void)
{
  if ((!g_test_subprocess () && proof_lacks_holding ()) || !proof_play (LAYER_FAULTY_CALLBACKS))
    return;
  test_covers_earlier_work_only (FALSE);
  test_reports_a_failure (FALSE);
  check_a_quick_fence_passes_slow_ones ();

  layer_refuse_calls ("clWaitForEvents", 0, 3, CL_OUT_OF_HOST_MEMORY);
  test_a_fetch_arrives_by_itself (FALSE);
}

static int
lowest_free_fd (void)
{
  int fd = dup (STDERR_FILENO);

  close (fd);
  return fd;
}

static void
test_release_order_is_free (void)
{
  Rig *rig = rig_new (support_context (), "arrays.cl");
  ClwrapArray *array = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (ClwrapFence) kept = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapFence *dropped;

  if (!proof_lacks_holding ())
    {
      layer_hold_command (LAUNCH);
      rig_launch (rig, "iota", array, 0);
      kept = new_fence (rig->context);
      get_fd (dropped = new_fence (rig->context));
      clwrap_fence_unref (dropped);
      layer_release_command ();
    }
  clwrap_array_unref (array);
  rig_free (rig);
  if (kept != NULL)
    assert_ok (clwrap_fence_wait (kept, &error));
}

static void
test_descriptors_run_out_and_come_back (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  ClwrapFence *fence = new_fence (context);
  g_autoptr (GError) error = NULL;
  struct rlimit usual;
  int fd = lowest_free_fd ();

  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &usual));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max }));
  assert_fails (clwrap_fence_get_fd (fence, &error) >= 0, CLWRAP_ERROR_FILE, "*descriptor*");
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &usual));
  g_assert_cmpint (get_fd (fence), ==, fd);
  clwrap_fence_unref (fence);
  g_assert_cmpint (lowest_free_fd (), ==, fd);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/fence/a-reference-keeps-it", test_a_reference_keeps_it);
  g_test_add_func ("/fence/with-nothing-queued", test_with_nothing_queued);
  g_test_add_func ("/fence/descriptors-run-out-and-come-back",
                   test_descriptors_run_out_and_come_back);
  rig_add_both_ways ("/fence/covers-earlier-work-only", test_covers_earlier_work_only);
  rig_add_both_ways ("/fence/a-fetch-arrives-by-itself", test_a_fetch_arrives_by_itself);
  rig_add_both_ways ("/fence/reports-a-failure", test_reports_a_failure);
  rig_add_both_ways ("/fence/what-it-has-confirmed-stays", test_what_it_has_confirmed_stays);
  g_test_add_func ("/fence/without-callbacks", test_without_callbacks);
  g_test_add_func ("/fence/covers-the-callers-own-commands", test_covers_the_callers_own_commands);
  g_test_add_func ("/fence/release-order-is-free", test_release_order_is_free);
  return rig_run_tests ();
}
