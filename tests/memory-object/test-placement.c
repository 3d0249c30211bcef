/* Explicit control of copies, several contexts, the budget and the pool. */
#include "support/kernels.h"

#define N 1024
#define BYTES (N * sizeof (int))
#define MIB ((gsize) 1 << 20)

static Rig *
rig_for (gboolean zero_copy)
{
  return rig_get ("arrays.cl", zero_copy);
}

static Rig *
rig_with_budget (guint64 bytes)
{
  Rig *rig = rig_new (support_context (), "arrays.cl");

  clwrap_context_set_zero_copy (rig->context, FALSE);
  clwrap_context_set_memory_budget (rig->context, bytes);
  return rig;
}

/* To the first N elements. */
static void
add (Rig *rig, ClwrapArray *array, int amount)
{
  g_autoptr (GError) error = NULL;

  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_1d (N), &error, array, amount));
}

static void
test_fetch_in_part_and_move (void)
{
  Rig *rig = rig_for (FALSE);
  ClwrapContext *device = rig->context;
  g_autoptr (ClwrapArray) array = new_iota (device, N, 0);
  g_autoptr (ClwrapArray) part = new_view (array, 3, 10);
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_array_allocate (array, device, &error));
  assert_ok (clwrap_array_allocate (array, CLWRAP_HOST, &error));
  g_assert_cmpuint (clwrap_context_get_memory_used (device), >=, BYTES);
  assert_ok (clwrap_array_fetch (part, device, CLWRAP_FETCH_DEFAULT, &error));
  assert_moved (device, 40, 0);
  g_assert_true (clwrap_array_is_current (part, device));
  g_assert_false (clwrap_array_is_current (array, device));

  assert_ok (clwrap_array_fetch (array, device, CLWRAP_FETCH_ASYNC | CLWRAP_FETCH_MOVE, &error));
  assert_moved (device, BYTES - 40, 0);
  g_assert_false (clwrap_array_is_current (part, CLWRAP_HOST));
  add (rig, array, 1);
  assert_ok (
      clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_ASYNC | CLWRAP_FETCH_MOVE, &error));
  g_assert_false (clwrap_array_is_current (part, device));
  check_series (array, 1, 1);
  assert_moved (device, 0, BYTES);
  assert_fails (clwrap_array_fetch (array, device, 64, &error), CLWRAP_ERROR_INVALID, "*unknown*");
}

static void
test_the_only_copy_is_not_dropped_unasked (void)
{
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) head = new_view (array, 0, 8);
  g_autoptr (GError) error = NULL;
  int value = 5;

  assert_fails (clwrap_array_drop (array, CLWRAP_HOST, CLWRAP_DROP_DEFAULT, &error),
                CLWRAP_ERROR_INVALID, "the host has the only current copy of 4096 bytes*");
  add (rig, array, 1);
  assert_ok (clwrap_array_drop (array, CLWRAP_HOST, CLWRAP_DROP_DEFAULT, &error));
  assert_fails (clwrap_array_drop (head, rig->context, CLWRAP_DROP_DEFAULT, &error),
                CLWRAP_ERROR_INVALID, "the device has the only*32 bytes*");
  assert_ok (clwrap_array_drop (head, rig->context, CLWRAP_DROP_DISCARD, &error));
  g_assert_cmpint (read_int (array, 8), ==, 9);
  assert_fails (clwrap_array_read (array, 7, 1, &value, &error), CLWRAP_ERROR_DATA_LOST,
                "4 of the array's bytes*");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_1d (N), &error, array, 1),
                CLWRAP_ERROR_DATA_LOST, "add (arrays.cl): argument 0*");
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_for (head), &error,
                                clwrap_overwrite (head), 1));
  check_series (array, 1, 1);
}

static void
test_the_caller_changes_wrapped_memory (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  _Alignas(4096) int data[N] = { 0 };
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) one = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (array = clwrap_array_wrap (rig->context, CLWRAP_INT, N, data, NULL, NULL, &error));
  add (rig, array, 1);
  assert_ok (clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &error));
  data[9] += 40;
  assert_ok (clwrap_array_mark_changed (one = new_view (array, 9, 1), CLWRAP_HOST, &error));
  add (rig, array, 1);
  g_assert_cmpint (read_int (array, 9), ==, 42);
  g_assert_cmpint (read_int (array, 10), ==, 2);
}

static void
test_fill (gboolean zero_copy)
{
  static const gsize sizes[] = { 1, 4, 12, 16, 200 };
  Rig *rig = rig_for (zero_copy);
  g_autoptr (GError) error = NULL;
  guchar element[200], zeros[200] = { 0 };

  for (gsize i = 0; i < sizeof element; i++)
    element[i] = (guchar) (i + 1);
  for (gsize turn = 0; turn < 2 * G_N_ELEMENTS (sizes); turn++)
    {
      ClwrapContext *place = turn % 2 == 0 ? rig->context : CLWRAP_HOST;
      gsize size = sizes[turn / 2];
      g_autoptr (ClwrapArray) matrix = NULL;
      g_autoptr (ClwrapArray) rows = NULL;
      g_autoptr (ClwrapArray) tile = NULL;
      g_autoptr (ClwrapArray) hole = NULL;
      g_autofree guchar *bytes = NULL;

      assert_ok (matrix =
                     clwrap_array_new_2d (rig->context, clwrap_type_struct (size), 6, 7, &error));
      assert_ok (
          clwrap_array_fill (rows = new_rectangle (matrix, 5, 0, 1, 7), place, element, &error));
      assert_ok (
          clwrap_array_fill (tile = new_rectangle (matrix, 1, 2, 3, 4), place, element, &error));
      assert_ok (clwrap_array_fill (hole = new_rectangle (tile, 1, 1, 1, 1), place, zeros, &error));
      bytes = read_all (matrix);
      for (gsize at = 0; at < 42; at++)
        {
          gboolean filled =
              at >= 35 || (at / 7 >= 1 && at / 7 < 4 && at % 7 >= 2 && at % 7 < 6 && at != 17);

          assert_bytes (bytes + at * size, filled ? element : zeros, size);
        }
    }
}

static void
test_copy_between_arrays (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapArray) source = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) floats = new_array (rig->context, CLWRAP_FLOAT, N);
  g_autoptr (ClwrapArray) head = new_view (source, 0, 10);
  g_autoptr (ClwrapArray) overlapping = new_view (source, 5, 10);
  g_autoptr (ClwrapArray) apart = new_view (source, 11, 10);
  g_autoptr (GError) error = NULL;

  add (rig, source, 3);
  for (int on_device = 1; on_device >= 0; on_device--)
    {
      g_autoptr (ClwrapArray) matrix = NULL;
      g_autoptr (ClwrapArray) tile = NULL;

      assert_ok (matrix = clwrap_array_new_2d (rig->context, CLWRAP_INT, 40, 40, &error));
      count_from_now (rig->context);
      assert_ok (clwrap_array_copy_from (tile = new_rectangle (matrix, 1, 1, 32, 32),
                                         on_device ? rig->context : CLWRAP_HOST, source, &error));
      if (on_device)
        assert_moved (rig->context, 0, 0);
      check_series (tile, 3, 1);
      g_assert_cmpint (read_int (matrix, 40), ==, 0);
    }
  assert_ok (clwrap_array_copy_from (apart, rig->context, head, &error));
  check_series (apart, 3, 1);
  assert_fails (clwrap_array_copy_from (floats, rig->context, source, &error), CLWRAP_ERROR_INVALID,
                "cannot copy 1024 elements of int into 1024 of float");
  assert_fails (clwrap_array_copy_from (head, rig->context, overlapping, &error),
                CLWRAP_ERROR_INVALID, "*overlap");
}

static void
test_other_contexts_and_siblings (gboolean zero_copy)
{
  Rig *home = rig_for (zero_copy);
  g_autoptr (ClwrapArray) array = new_iota (home->context, N, 0);
  g_autoptr (GError) error = NULL;
  g_autoptr (Rig) other = rig_new (support_context (), "arrays.cl");
  g_autoptr (Rig) sibling =
      rig_new (clwrap_context_new_sibling (home->context, &error), "arrays.cl");

  clwrap_context_set_zero_copy (other->context, zero_copy);
  for (int round = 0; round < 10; round++)
    {
      add (home, array, 1);
      add (sibling, array, 10);
    }
  assert_moved (sibling->context, 0, 0);
  add (other, array, 1000);
  g_assert_cmpuint (clwrap_context_get_counter (other->context, CLWRAP_COUNTER_BYTES_TO_DEVICE), ==,
                    BYTES);
  g_clear_pointer (&other, rig_free);
  add (home, array, 1);
  check_series (array, 1111, 1);
}

static void
test_four_times_the_budget (void)
{
  g_autoptr (Rig) rig = rig_with_budget (4 * BYTES);
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_autoptr (ClwrapArray) large = new_iota (rig->context, 16 * N, 0);

  for (int i = 0; i < 16; i++)
    g_ptr_array_add (arrays, new_iota (rig->context, N, i));
  for (guint turn = 0; turn < 48; turn++)
    {
      g_autoptr (ClwrapArray) tile = new_view (large, turn % 16 * N, N);

      add (rig, arrays->pdata[turn % 16], 100);
      add (rig, tile, 1);
      g_assert_cmpuint (clwrap_context_get_memory_used (rig->context), <=, 4 * BYTES);
    }
  for (guint i = 0; i < 16; i++)
    check_series (arrays->pdata[i], 300 + (int) i, 1);
  check_series (large, 3, 1);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_EVICTIONS), >, 0);
}

static void
test_the_least_recently_used_goes (void)
{
  g_autoptr (Rig) rig = rig_with_budget (2 * BYTES);
  g_autoptr (ClwrapArray) a = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) b = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) c = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) large = new_iota (rig->context, 2 * N, 0);
  g_autoptr (GError) error = NULL;

  add (rig, a, 1);
  add (rig, b, 1);
  add (rig, a, 1);
  add (rig, c, 1);
  g_assert_true (clwrap_array_is_current (a, rig->context));
  g_assert_false (clwrap_array_is_current (b, rig->context));
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "copy"), clwrap_range_1d (N), &error, large, b),
                CLWRAP_ERROR_NO_MEMORY, "copy (arrays.cl):*needs 12288 bytes*budget is 8192");
  g_assert_true (clwrap_array_is_current (a, rig->context));
  check_series (b, 1, 1);
}

static void
test_the_pool_gives_way (void)
{
  g_autoptr (Rig) rig = rig_with_budget (64 * MIB);
  g_autoptr (GError) error = NULL;
  static const gsize sizes[] = { 40, 40, 50 };

  clwrap_context_set_pool_limit (rig->context, 64 * MIB);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_UCHAR, sizes[i] * MIB);

      assert_ok (clwrap_array_allocate (array, rig->context, &error));
      g_assert_cmpuint (clwrap_context_get_memory_used (rig->context), ==, sizes[i] * MIB);
    }
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_ALLOCATIONS), ==, 2);
  clwrap_context_set_pool_limit (rig->context, 0);
  g_assert_cmpuint (clwrap_context_get_memory_used (rig->context), ==, 0);
}

static void
test_fill_one_view_as_two_types (gboolean zero_copy)
{
  ClwrapContext *context = rig_get ("arrays.cl", zero_copy)->context;
  g_autoptr (ClwrapArray) whole = new_array (context, CLWRAP_INT, 16);
  g_autoptr (ClwrapArray) ints = new_view (whole, 1, 4);
  g_autoptr (ClwrapArray) quad =
      clwrap_array_reinterpret (ints, CLWRAP_VECTOR (CLWRAP_INT, 4), NULL);
  g_autoptr (GError) error = NULL;
  const int lanes[] = { 5, 6, 7, 8 };

  assert_ok (clwrap_array_fill (ints, context, lanes, &error));
  assert_ok (clwrap_array_fill (quad, context, lanes, &error));
  check_series (ints, 5, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/placement/fetch-in-part-and-move", test_fetch_in_part_and_move);
  g_test_add_func ("/placement/the-only-copy-is-not-dropped-unasked",
                   test_the_only_copy_is_not_dropped_unasked);
  g_test_add_func ("/placement/four-times-the-budget", test_four_times_the_budget);
  g_test_add_func ("/placement/the-least-recently-used-goes", test_the_least_recently_used_goes);
  g_test_add_func ("/placement/the-pool-gives-way", test_the_pool_gives_way);
  rig_add_both_ways ("/placement/the-caller-changes-wrapped-memory",
                     test_the_caller_changes_wrapped_memory);
  rig_add_both_ways ("/placement/fill", test_fill);
  rig_add_both_ways ("/placement/fill-one-view-as-two-types", test_fill_one_view_as_two_types);
  rig_add_both_ways ("/placement/copy-between-arrays", test_copy_between_arrays);
  rig_add_both_ways ("/placement/other-contexts-and-siblings", test_other_contexts_and_siblings);
  return rig_run_tests ();
}
