/* Which work-items run, and from how many threads. */
#include "support/kernels.h"

#define out_of_range(call, pattern) assert_fails (call, CLWRAP_ERROR_RANGE, pattern)

static Rig *
rig (void)
{
  return rig_get ("launches.cl", TRUE);
}

/* Runs range in a box with a margin all round.  Just the items from `from` to `to` must run. */
static void
check_visits (Rig *own, ClwrapRange range, const gsize from[3], const gsize to[3])
{
  gsize width = to[0] + 300, height = to[1] + 1, length = width * height * (to[2] + 1);
  g_autoptr (ClwrapArray) visits = new_array (own->context, CLWRAP_INT, length);
  g_autoptr (GError) error = NULL;
  g_autofree int *counts = NULL;

  assert_ok (clwrap_kernel_run (rig_kernel (own, "mark"), range, &error, visits, width, height));
  counts = read_all (visits);
  for (gsize i = 0; i < length; i++)
    {
      gsize at[3] = { i % width, i / width % height, i / width / height };
      int expected = 1;

      for (int axis = 0; axis < 3; axis++)
        expected = expected && at[axis] >= from[axis] && at[axis] < to[axis];
      g_assert_cmpint (counts[i], ==, expected);
    }
}

static void
check_line (Rig *own, ClwrapRange range, gsize length)
{
  check_visits (own, range, (gsize[3]){ 0 }, (gsize[3]){ length, 1, 1 });
}

/* Returns the items in a group. */
static int
survey (Rig *own, ClwrapRange range, gsize items)
{
  g_autoptr (GError) error = NULL;
  int out[3] = { 0 };

  assert_ok (clwrap_kernel_run (rig_kernel (own, "survey"), range, &error, clwrap_host_out (out, 3),
                                items));
  g_assert_cmpuint ((gsize) out[0], ==, items);
  g_assert_cmpuint ((guint) out[2], ==, range.dimensions);
  return out[1];
}

static void
test_exactly_the_items_asked_for (void)
{
  static const gsize lengths[] = { 65537, 0, 1, 2, 500, 1024, 1031, 4104, 70001 };

  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    check_line (rig (), clwrap_range_1d (lengths[i]), lengths[i]);
  check_visits (rig (), clwrap_range_2d (1031, 67), (gsize[3]){ 0 }, (gsize[3]){ 1031, 67, 1 });
  check_visits (rig (), clwrap_range_with_offset (clwrap_range_3d (5, 4, 3), 7, 2, 1),
                (gsize[3]){ 7, 2, 1 }, (gsize[3]){ 12, 6, 4 });
  check_visits (rig (), clwrap_range_with_offset (clwrap_range_1d (65537), 9, 0, 0),
                (gsize[3]){ 9, 0, 0 }, (gsize[3]){ 65546, 1, 1 });
}

static void
test_only_blind_kernels_are_split (void)
{
  g_autofree char *log = NULL;

  clwrap_context_set_debug (rig ()->context, CLWRAP_DEBUG_LAUNCHES);
  support_log_begin ();
  survey (rig (), clwrap_range_1d (65537), 65537);
  check_line (rig (), clwrap_range_1d (65537), 65537);
  log = support_log_end ();
  clwrap_context_set_debug (rig ()->context, CLWRAP_DEBUG_NONE);
  assert_matches (log,
                  "launch: survey (out = host int[3] overwrite, expected = 65537), 65537 items\n"
                  "launch: mark (visits = int[*] inout, width = 65837, height = 2), 65537 items in "
                  "groups of *, the last 1 apart\n");
}

static void
test_rounding_is_asked_for (void)
{
  ClwrapRange range = clwrap_range_with_local (clwrap_range_1d (500), 64, 1, 1);
  g_autoptr (GError) error = NULL;
  int out[3];

  out_of_range (clwrap_kernel_run (rig_kernel (rig (), "survey"), range, &error, NULL, 0),
                "survey (launches.cl): 500 work-items along x * local size 64;*");
  g_assert_cmpint (survey (rig (), clwrap_range_rounded_up (range), 512), ==, 64);
  g_assert_cmpint (
      survey (rig (),
              clwrap_range_in_groups (clwrap_range_with_local (clwrap_range_2d (3, 2), 8, 2, 0)),
              96),
      ==, 16);
  assert_ok (clwrap_kernel_run (rig_kernel (rig (), "survey"),
                                clwrap_range_rounded_up (clwrap_range_1d (500)), &error,
                                clwrap_host_out (out, 3), 512));
  g_assert_cmpint (out[0], ==, 512);
}

static void
test_required_group_is_the_default (void)
{
  ClwrapKernel *fixed = rig_kernel (rig (), "fixed");
  g_autoptr (GError) error = NULL;
  int out = 0;

  assert_ok (clwrap_kernel_run (fixed, clwrap_range_2d (8, 8), &error, clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 42);
  out_of_range (clwrap_kernel_run (fixed, clwrap_range_with_local (clwrap_range_2d (8, 8), 2, 4, 1),
                                   &error, NULL),
                "*requires work-groups of 4 x 2 x 1, and was given 2 x 4");
  out_of_range (clwrap_kernel_run (fixed, clwrap_range_1d (8), &error, NULL),
                "*requires*a 1-D range");
  out_of_range (clwrap_kernel_run (fixed, clwrap_range_2d (8, 7), &error, NULL),
                "*7 work-items along y*");
}

static void
test_bad_ranges (void)
{
  gsize limit = clwrap_context_get_max_group_size (rig ()->context);
  ClwrapRange line = clwrap_range_1d (8), reserved = line, flagged = line;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;

  reserved.reserved[1] = 1;
  flagged.flags = 1 << 9;
  assert_ok (kernel = clwrap_kernel_bind (rig_kernel (rig (), "survey"), &error, NULL, 0));
  out_of_range (clwrap_kernel_run (kernel, (ClwrapRange){ 0 }, &error), "*1, 2 or 3 dimensions*");
  out_of_range (clwrap_kernel_run (kernel, reserved, &error), "*does not know");
  out_of_range (clwrap_kernel_run (kernel, flagged, &error), "*does not know");
  out_of_range (clwrap_kernel_run (kernel, clwrap_range_with_local (line, 2, 2, 1), &error),
                "*a 1-D range cannot*along y");
  out_of_range (
      clwrap_kernel_run (kernel, clwrap_range_with_local (clwrap_range_2d (8, 8), 2, 0, 0), &error),
      "*0 along others");
  out_of_range (clwrap_kernel_run (kernel, clwrap_range_in_groups (line), &error),
                "*needs a local size");
  out_of_range (clwrap_kernel_run (kernel, clwrap_range_with_local (line, limit * 2, 1, 1), &error),
                "*past the device's limit*");
  out_of_range (
      clwrap_kernel_run (kernel, clwrap_range_with_local (clwrap_range_2d (limit, 2), limit, 2, 1),
                         &error),
      "*past the*limit*");
  out_of_range (clwrap_kernel_run (kernel, clwrap_range_1d ((gsize) -1), &error),
                "*more than the device can number");
  out_of_range (clwrap_kernel_run (kernel, clwrap_range_3d (1 << 30, 1 << 30, 1 << 30), &error),
                "*more than the device can number");
  out_of_range (
      clwrap_kernel_run (kernel, clwrap_range_with_offset (line, G_MAXSIZE - 2, 0, 0), &error),
      "*more than the device can number");
}

static void
test_caps (void)
{
  g_autoptr (Rig) own = rig_new (support_context (), "launches.cl");
  g_autoptr (ClwrapArray) numbers = new_iota (own->context, 100, 1);
  ClwrapKernel *total = rig_kernel (own, "total");
  ClwrapRange hundred = clwrap_range_for (numbers);
  g_autoptr (GError) error = NULL;
  int sum = 0;

  clwrap_context_set_max_group_size (own->context, 1);
  g_assert_cmpuint (clwrap_kernel_get_max_group_size (total), ==, 1);
  assert_ok (clwrap_kernel_run (total, hundred, &error, numbers, clwrap_host_out (&sum, 1)));
  g_assert_cmpint (sum, ==, 5050);
  clwrap_context_set_max_group_size (own->context, 24);
  g_assert_cmpint (survey (own, hundred, 100), <=, 24);
  out_of_range (
      clwrap_kernel_run (total, clwrap_range_with_local (hundred, 25, 1, 1), &error, NULL, NULL),
      "*25 items is past the context's cap of 24");
  clwrap_context_set_max_group_count (own->context, 5);
  g_assert_cmpint (survey (own, hundred, 100), ==, 20);
  out_of_range (
      clwrap_kernel_run (total, clwrap_range_with_local (hundred, 10, 1, 1), &error, NULL, NULL),
      "*10 work-groups are past the context's cap of 5");
}

/* Each fits only with groups of another shape than the first choice. */
static void
test_groups_are_shaped_to_fit_the_cap (void)
{
  g_autoptr (Rig) own = rig_new (support_context (), "launches.cl");

  if (clwrap_kernel_get_max_group_size (rig_kernel (own, "mark")) < 64)
    {
      g_test_skip ("the device lacks work-groups of 64");
      return;
    }
  clwrap_context_set_max_group_size (own->context, 64);
  clwrap_context_set_max_group_count (own->context, 9);
  check_visits (own, clwrap_range_rounded_up (clwrap_range_2d (64, 9)), (gsize[3]){ 0 },
                (gsize[3]){ 64, 9, 1 });
  clwrap_context_set_max_group_count (own->context, 3);
  check_visits (own, clwrap_range_2d (3, 64), (gsize[3]){ 0 }, (gsize[3]){ 3, 64, 1 });
}

static void
test_a_kernel_for_a_line_refuses_a_matrix (void)
{
  g_autoptr (ClwrapArray) line = new_array (rig ()->context, CLWRAP_INT, 12);
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (line, 3, 4, NULL);
  ClwrapKernel *fill = rig_kernel (rig (), "fill");
  g_autoptr (GError) error = NULL;
  int sum = 0;

  out_of_range (clwrap_kernel_run (fill, clwrap_range_for (matrix), &error, matrix, 7),
                "fill (launches.cl): the range is 4 x 3, but*clwrap_range_1d (12)*");
  out_of_range (clwrap_kernel_run (fill, clwrap_range_3d (4, 1, 2), &error, matrix, 7),
                "*4 x 1 x 2*");
  check_series (line, 0, 0);
  assert_ok (clwrap_kernel_run (fill, clwrap_range_2d (12, 1), &error, matrix, 7));
  check_series (line, 7, 0);

  /* With an atomic, each row has an effect of its own. */
  assert_ok (clwrap_kernel_run (rig_kernel (rig (), "total"), clwrap_range_for (matrix), &error,
                                matrix, clwrap_host_out (&sum, 1)));
  g_assert_cmpint (sum, ==, 12 * 7);
}

static void
test_largest_group_runs (void)
{
  gsize size = MIN (clwrap_context_get_max_group_size (rig ()->context), 1024);

  g_assert_cmpint (
      survey (rig (), clwrap_range_with_local (clwrap_range_1d (size), size, 1, 1), size), ==,
      (int) size);
}

static gpointer
fill_own_array (gpointer kernel)
{
  static int last_id;
  int id = g_atomic_int_add (&last_id, 1) + 1;
  g_autoptr (ClwrapArray) array =
      new_array (clwrap_program_get_context (clwrap_kernel_get_program (kernel)), CLWRAP_INT, 64);
  g_autoptr (GError) error = NULL;

  for (int round = 0; round < 50; round++)
    {
      assert_ok (
          clwrap_kernel_run (kernel, clwrap_range_for (array), &error, array, id * 100 + round));
      if (round % 7 == 0)
        check_series (array, id * 100 + round, 0);
    }
  return NULL;
}

static void
test_threads_share_a_kernel (gboolean zero_copy)
{
  Rig *own = rig_get ("launches.cl", zero_copy);
  ClwrapKernel *fill = rig_kernel (own, "fill");
  GThread *threads[8];

  if (support_lacks_threads ())
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("filler", fill_own_array, fill);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  g_assert_cmpuint (counted (own->context, CLWRAP_COUNTER_LAUNCHES), ==, 400);
}

/* A new buffer may get the address of a released one, and must still be set. */
static void
test_a_new_buffer_is_always_set (gboolean zero_copy)
{
  g_autoptr (Rig) own = rig_new (support_context (), "launches.cl");
  g_autoptr (GError) error = NULL;

  clwrap_context_set_zero_copy (own->context, zero_copy);
  clwrap_context_set_pool_limit (own->context, 0);
  for (int round = 0; round < 20; round++)
    {
      g_autoptr (ClwrapArray) array = new_array (own->context, CLWRAP_INT, 64);

      assert_ok (
          clwrap_kernel_run (rig_kernel (own, "fill"), clwrap_range_for (array), &error, array, 7));
      check_series (array, 7, 0);
    }
}

static void
test_release_order_does_not_matter (void)
{
  Rig *own = rig_new (support_context (), "launches.cl");
  g_autoptr (ClwrapKernel) fill = clwrap_kernel_ref (rig_kernel (own, "fill"));
  g_autoptr (ClwrapArray) whole = new_array (own->context, CLWRAP_INT, 128);
  g_autoptr (ClwrapArray) half = new_view (whole, 64, 64);
  g_autoptr (GError) error = NULL;

  rig_free (own);
  g_clear_pointer (&whole, clwrap_array_unref);
  assert_ok (clwrap_kernel_run (fill, clwrap_range_for (half), &error, half, 3));
  g_clear_pointer (&fill, clwrap_kernel_unref);
  check_series (half, 3, 0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/launch/exactly-the-items-asked-for", test_exactly_the_items_asked_for);
  g_test_add_func ("/launch/only-blind-kernels-are-split", test_only_blind_kernels_are_split);
  g_test_add_func ("/launch/rounding-is-asked-for", test_rounding_is_asked_for);
  g_test_add_func ("/launch/required-group-is-the-default", test_required_group_is_the_default);
  g_test_add_func ("/launch/bad-ranges", test_bad_ranges);
  g_test_add_func ("/launch/caps", test_caps);
  g_test_add_func ("/launch/groups-are-shaped-to-fit-the-cap",
                   test_groups_are_shaped_to_fit_the_cap);
  g_test_add_func ("/launch/a-kernel-for-a-line-refuses-a-matrix",
                   test_a_kernel_for_a_line_refuses_a_matrix);
  g_test_add_func ("/launch/largest-group-runs", test_largest_group_runs);
  rig_add_both_ways ("/launch/threads-share-a-kernel", test_threads_share_a_kernel);
  rig_add_both_ways ("/launch/a-new-buffer-is-always-set", test_a_new_buffer_is_always_set);
  g_test_add_func ("/launch/release-order-does-not-matter", test_release_order_does_not_matter);
  return rig_run_tests ();
}
