/* Arrays, views and mappings, and the bytes that they move. */
#include "support/kernels.h"

#define N 64

static Rig *
rig_for (gboolean zero_copy)
{
  return rig_get ("arrays.cl", zero_copy);
}

static void
add (Rig *rig, ClwrapArray *array, int amount)
{
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "add"),
                                clwrap_range_1d (clwrap_array_get_length (array)), &error, array,
                                amount));
}

static void
test_new_arrays_read_as_zeros (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);

  /* Later rounds get used memory from the pool. */
  for (int round = 0; round < 4; round++)
    {
      g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);

      if (round % 2 == 0)
        check_series (array, 0, 0);
      add (rig, array, 5);
      check_series (array, 5, 0);
    }
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_BYTES_TO_DEVICE), ==, 0);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_POOL_HITS), >, 0);
}

static void
test_a_copy_outlives_its_source (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  int *source = g_memdup2 ((int[]){ 1, 2, 3 }, 3 * sizeof (int)), sum = 0;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (array = clwrap_array_new_copy (rig->context, CLWRAP_INT, 3, source, &error));
  memset (source, 0, 3 * sizeof (int));
  g_free (source);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "sum"), clwrap_range_1d (1), &error, array, 3,
                                clwrap_host_out (&sum, 1)));
  g_assert_cmpint (sum, ==, 6);
}

static void
count_call (gpointer calls)
{
  ++*(int *) calls;
}

static void
test_wrapped_memory_is_current_at_release (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  _Alignas(4096) int data[] = { 1, 2 };
  g_autoptr (GError) error = NULL;
  ClwrapArray *array, *view;
  int calls = 0;

  assert_ok (array =
                 clwrap_array_wrap (rig->context, CLWRAP_INT, 2, data, count_call, &calls, &error));
  view = new_view (array, 0, 2);
  add (rig, array, 1);
  clwrap_array_unref (array);
  g_assert_cmpint (calls, ==, 0);
  clwrap_array_unref (view);
  g_assert_cmpint (calls, ==, 1);
  assert_bytes (data, ((int[]){ 2, 3 }), sizeof data);
}

static void
test_gaps_of_a_pitch_are_untouched (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  int data[3][4] = { { 1, 2, -1, -1 }, { 3, 4, -1, -1 }, { 5, 6, -1, -1 } };
  const int expected[3][4] = { { 11, 12, -1, -1 }, { 13, 14, -1, -1 }, { 15, 16, -1, -1 } };
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_array_wrap_2d (rig->context, CLWRAP_INT, 3, 2, 1, data, NULL, NULL, &error),
                CLWRAP_ERROR_INVALID, "a pitch of 1*");
  assert_ok (
      array = clwrap_array_wrap_2d (rig->context, CLWRAP_INT, 3, 2, 4, data, NULL, NULL, &error));
  add (rig, array, 10);
  g_clear_pointer (&array, clwrap_array_unref);
  assert_bytes (data, expected, sizeof expected);
}

static void
test_misaligned_memory_is_copied (void)
{
  Rig *rig = rig_for (TRUE);
  _Alignas(4096) float data[20] = { [4] = 1, [19] = 2 };
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "twice"), clwrap_range_1d (2), &error,
                                clwrap_host_inout (data + 4, 16)));
  g_assert_cmpfloat (data[4] + data[19], ==, 6);
  assert_moved (rig->context, 64, 64);
}

static void
test_shared_memory_moves_nothing (void)
{
  Rig *rig = rig_for (TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, N, 0);

  if (support_lacks (rig->context, "shared-memory"))
    return;
  add (rig, array, 1);
  check_series (array, 1, 1);
  add (rig, array, 1);
  check_series (array, 2, 1);
  assert_moved (rig->context, 0, 0);
}

static void
test_only_stale_bytes_move (void)
{
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) x = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) y = new_iota (rig->context, N, 1000);
  g_autoptr (ClwrapArray) guarded = clwrap_array_view_read_only (x);
  ClwrapKernel *loose = rig_kernel (rig, "copy_without_const");
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "copy"), clwrap_range_for (x), &error, x,
                                clwrap_overwrite (y)));
  assert_ok (clwrap_kernel_run (loose, clwrap_range_for (x), &error, clwrap_in (x), y));
  assert_ok (clwrap_kernel_run (loose, clwrap_range_for (x), &error, guarded, y));
  check_series (x, 0, 1);
  assert_moved (rig->context, N * 4, 0);
  g_assert_cmpint (read_int (y, 9), ==, 9);
  assert_moved (rig->context, 0, 4);
  check_series (y, 0, 1);
  check_series (y, 0, 1);
  assert_moved (rig->context, 0, N * 4 - 4);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_TRANSFERS_TO_DEVICE), ==, 1);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_TRANSFERS_TO_HOST), ==, 3);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_NANOSECONDS_TO_HOST), >, 0);
  assert_fails (clwrap_array_write (guarded, 0, 1, &(int){ 0 }, &error), CLWRAP_ERROR_INVALID,
                "*read-only");
  assert_fails (clwrap_kernel_run (loose, clwrap_range_for (x), &error, clwrap_inout (guarded), y),
                CLWRAP_ERROR_ARGUMENT, "*read-only");
}

static void
test_the_log_explains_a_bounce (void)
{
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) x = new_iota (rig->context, N, 0);
  g_autoptr (ClwrapArray) y = new_iota (rig->context, N, 5);
  g_autoptr (GError) error = NULL;
  g_autofree char *log = NULL;

  clwrap_context_set_debug (rig->context, CLWRAP_DEBUG_TRANSFERS);
  support_log_begin ();
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "copy_without_const"), clwrap_range_for (x),
                                &error, x, y));
  check_series (x, 0, 1);
  check_series (y, 0, 1);
  log = support_log_end ();
  clwrap_context_set_debug (rig->context, CLWRAP_DEBUG_NONE);
  assert_matches (
      log, "transfer: 256 bytes to the device *, for 'global int *from' of copy_without_const\n*"
           "came back unchanged, only because argument 0 'global int *from' of copy_without_const "
           "lacks const*"
           "for reading the array\n");
}

static void
test_a_corner_of_a_large_matrix (void)
{
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) matrix = NULL;
  g_autoptr (ClwrapArray) corner = NULL;
  g_autofree int *row = g_new0 (int, 4096);
  g_autoptr (GError) error = NULL;
  /* The launch counts as writing the whole matrix, however few items it has. */
  ClwrapRange first_row = clwrap_range_1d (4096);

  assert_ok (matrix = clwrap_array_new_2d (rig->context, CLWRAP_INT, 4096, 4096, &error));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), first_row, &error, matrix, 0));
  g_free (read_all (corner = new_rectangle (matrix, 0, 100, 16, 16)));
  g_assert_cmpint (read_int (corner, 15), ==, 115);
  assert_moved (rig->context, 0, 1024);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_TRANSFERS_TO_HOST), ==, 1);
  assert_ok (clwrap_array_write (matrix, 2000 * 4096, 4096, row, &error));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "add"), first_row, &error, matrix, 0));
  assert_moved (rig->context, 4096 * 4, 0);
}

static void
test_views_at_any_offset (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  gsize aligned = (gsize) clwrap_device_get_number (clwrap_context_get_device (rig->context),
                                                    CLWRAP_DEVICE_ALIGNMENT)
                  / sizeof (int);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, aligned + 2 * N);
  g_autoptr (ClwrapArray) outer = new_view (array, aligned, 2 * N);
  g_autoptr (ClwrapArray) in_place = new_view (outer, 0, N);
  g_autoptr (ClwrapArray) shifted = new_view (outer, 3, N);
  g_autofree int *values = NULL;

  add (rig, in_place, 1);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_BYTES_STAGED), ==, 0);
  add (rig, shifted, 10);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_BYTES_STAGED), ==, (N - 3) * 4);
  add (rig, in_place, 100);
  values = read_all (outer);
  for (int i = 0; i < 2 * N; i++)
    g_assert_cmpint (values[i], ==, (i < N ? 101 : 0) + (i >= 3 && i < N + 3 ? 10 : 0));
}

/* Each view is aligned, and so can be a sub-buffer.  The launches are not waited for. */
static void
test_overlapping_views (gboolean zero_copy)
{
  enum
  {
    STEP = 1024,
    LENGTH = 64 * STEP
  };
  Rig *rig = rig_for (zero_copy);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GError) error = NULL;

  for (int round = 0; round < (support_is_simulated () ? 1 : 5); round++)
    {
      g_autoptr (ClwrapArray) array = new_iota (rig->context, LENGTH, 0);
      g_autoptr (ClwrapArray) early = new_view (array, STEP, 2 * STEP);
      g_autoptr (ClwrapArray) late = new_view (array, 2 * STEP, 2 * STEP);
      g_autoptr (ClwrapArray) gaps = new_array (rig->context, CLWRAP_INT, 2 * STEP);
      g_autofree int *expected = read_all (array);
      g_autofree int *actual = NULL;

      assert_ok (clwrap_kernel_run (rig_kernel (rig, "subtract"), clwrap_range_for (gaps), &error,
                                    late, early, gaps));
      check_series (gaps, STEP, 0);
      for (int turn = 1; turn <= (support_is_simulated () ? 20 : 100); turn++)
        {
          gsize start = STEP * (gsize) g_rand_int_range (random, 0, 62),
                length = STEP * (gsize) g_rand_int_range (random, 1, 3);
          g_autoptr (ClwrapArray) view = new_view (array, start, length);

          add (rig, view, turn);
          for (gsize i = start; i < start + length; i++)
            expected[i] += turn;
        }
      actual = read_all (array);
      assert_bytes (actual, expected, LENGTH * sizeof (int));
    }
}

/* The context is new, so that the buffer does not come from a pool.  No command uses all of it. */
static void
test_views_are_the_first_use_of_a_buffer (void)
{
  Rig *rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (GError) error = NULL;
  ClwrapArray *array, *outer, *inner;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  array = new_array (rig->context, CLWRAP_INT, 8192);
  outer = new_view (array, 2048, 2048);
  inner = new_view (outer, 1024, 1024);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_for (outer), &error,
                                clwrap_overwrite (outer), 7));
  add (rig, inner, 0);
  check_series (outer, 7, 1);

  clwrap_array_unref (inner);
  clwrap_array_unref (outer);
  clwrap_array_unref (array);
  rig_free (rig);
}

static void
test_rectangles_are_packed_for_kernels (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapArray) flat = new_iota (rig->context, 120, 0);
  g_autoptr (ClwrapArray) matrix = NULL;
  g_autoptr (ClwrapArray) tile = NULL;
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;
  const int *data;

  assert_ok (matrix = clwrap_array_reshape (flat, 10, 12, &error));
  tile = new_rectangle (matrix, 1, 2, 8, 8);
  g_assert_cmpuint (clwrap_array_get_rows (matrix) * 100 + clwrap_array_get_cols (matrix), ==,
                    1012);
  g_assert_cmpuint (clwrap_range_for (matrix).size[0], ==, 12);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_1d (N), &error,
                                clwrap_overwrite (tile), 1000));
  check_series (tile, 1000, 1);
  g_assert_cmpint (read_int (flat, 13), ==, 13);
  g_assert_cmpint (read_int (flat, 26), ==, 1008);
  assert_ok (mapping = clwrap_array_map (tile, CLWRAP_READ, &error));
  g_assert_cmpuint (clwrap_mapping_get_pitch (mapping), ==, 12);
  data = clwrap_mapping_get_data (mapping);
  g_assert_cmpint (data[12 + 1], ==, 1009);
  assert_fails (clwrap_array_view (tile, 4, 8, &error), CLWRAP_ERROR_RANGE, "*several rows*");
  assert_fails (clwrap_array_reshape (tile, 4, 16, &error), CLWRAP_ERROR_RANGE, "*lie apart*");
}

static void
test_a_mapping_holds_off_launches (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 2 * N, 0);
  g_autoptr (ClwrapArray) head = new_view (array, 0, N);
  g_autoptr (ClwrapArray) tail = new_view (array, N, N);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapKernel *copy = rig_kernel (rig, "copy");
  int *data;

  assert_ok (mapping = clwrap_array_map (head, CLWRAP_READ, &error));
  assert_fails (clwrap_kernel_run (copy, clwrap_range_for (head), &error, tail, head),
                CLWRAP_ERROR_BUSY, "copy (arrays.cl): argument 1*mapped for reading*");
  assert_ok (clwrap_kernel_run (copy, clwrap_range_for (head), &error, head, tail));
  g_clear_pointer (&mapping, clwrap_mapping_unref);

  assert_ok (mapping = clwrap_array_map (head, CLWRAP_OVERWRITE, &error));
  clwrap_mapping_unref (clwrap_mapping_ref (mapping));
  assert_fails (clwrap_kernel_run (copy, clwrap_range_for (head), &error, head, tail),
                CLWRAP_ERROR_BUSY, "*argument 0*mapped for writing*");
  add (rig, tail, N + 7);
  data = clwrap_mapping_get_data (mapping);
  for (int i = 0; i < N; i++)
    data[i] = i + 7;
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  add (rig, array, 1);
  check_series (array, 8, 1);
}

static void
test_scattered_writes_go_in_few_transfers (void)
{
  Rig *rig = rig_for (FALSE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 1000000, 0);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree int *expected = read_all (array);
  g_autofree int *actual = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_array_fetch (array, rig->context, CLWRAP_FETCH_DEFAULT, &error));
  count_from_now (rig->context);
  for (int i = 0; i < 100000; i++)
    {
      gsize at = (gsize) g_rand_int_range (random, 0, 1000000);

      expected[at] = -i;
      assert_ok (clwrap_array_write (array, at, 1, &expected[at], &error));
    }
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "add"), clwrap_range_1d (N), &error, array, 0));
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_TRANSFERS_TO_DEVICE), <, 10);
  actual = read_all (array);
  assert_bytes (actual, expected, 4000000);
}

/* Long enough to be staged in chunks at first, and to be pinned later. */
static void
test_large_round_trips (void)
{
  Rig *rig = rig_for (FALSE);
  gsize length = ((gsize) 5 << 20) + 13;
  g_autoptr (ClwrapArray) array = new_iota (rig->context, length, 0);
  g_autoptr (GError) error = NULL;

  for (int trip = 0; trip < 4; trip++)
    {
      assert_ok (clwrap_array_fetch (array, rig->context, CLWRAP_FETCH_MOVE, &error));
      check_series (array, 0, 1);
      assert_ok (clwrap_array_mark_changed (array, CLWRAP_HOST, &error));
      assert_moved (rig->context, length * 4, length * 4);
    }
}

/* Touches only a few pages of it. */
static void
test_more_than_4_gib (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  const guint64 four_gib = G_GUINT64_CONSTANT (1) << 32;
  gsize length = (gsize) (four_gib + 8192), at = length - 5;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) end = NULL;
  g_autoptr (GError) error = NULL;
  guchar byte = 41;

  if (clwrap_device_get_number (clwrap_context_get_device (rig->context),
                                CLWRAP_DEVICE_MAX_ALLOCATION)
          < four_gib + 8192
      || sizeof (gsize) < 8)
    {
      g_test_skip ("the device or the host lacks buffers of more than 4 GiB");
      return;
    }
  end = new_view (array = new_array (rig->context, CLWRAP_UCHAR, length), length - 4096, 4096);
  assert_ok (clwrap_array_write (array, at, 1, &byte, &error));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "poke"), clwrap_range_1d (1), &error, end, 4091));
  if (g_test_thorough ())
    assert_ok (
        clwrap_kernel_run (rig_kernel (rig, "poke"), clwrap_range_1d (1), &error, array, at));
  assert_ok (clwrap_array_read (array, at, 1, &byte, &error));
  g_assert_cmpint (byte, ==, g_test_thorough () ? 43 : 42);
  assert_ok (clwrap_array_read (array, at - (gsize) four_gib, 1, &byte, &error));
  g_assert_cmpint (byte, ==, 0);
}

static void
test_sizes_are_checked (void)
{
  Rig *rig = rig_for (TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 6, 0);
  g_autoptr (ClwrapArray) empty = new_view (array, 6, 0);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;
  int out[8];

  assert_fails (clwrap_array_new (rig->context, CLWRAP_INT, G_MAXSIZE / 2, &error),
                CLWRAP_ERROR_NO_MEMORY, "*overflows");
  /* With 32 bits, the host may have room for any size that can be named. */
  if (sizeof (gsize) > 4)
    assert_fails (clwrap_array_new (rig->context, CLWRAP_INT, G_MAXSIZE / 64, &error),
                  CLWRAP_ERROR_NO_MEMORY, "*fits neither*");
  assert_fails (clwrap_array_new (rig->context, 0, 1, &error), CLWRAP_ERROR_INVALID, "*");
  assert_fails (clwrap_array_read (array, 5, 2, out, &error), CLWRAP_ERROR_RANGE,
                "cannot read 2 elements from 5 in an array of 6");
  assert_fails (clwrap_array_write (array, G_MAXSIZE, 2, out, &error), CLWRAP_ERROR_RANGE,
                "cannot write*");
  assert_fails (clwrap_array_view (array, 2, G_MAXSIZE, &error), CLWRAP_ERROR_RANGE,
                "*does not fit*");
  assert_fails (clwrap_array_view_2d (array, 0, 0, 2, 3, &error), CLWRAP_ERROR_RANGE,
                "*does not fit an array of 1 x 6");
  assert_fails (clwrap_array_reshape (array, 4, 2, &error), CLWRAP_ERROR_RANGE, "*shape 4 x 2");
  assert_fails (clwrap_array_reinterpret (array, CLWRAP_VECTOR (CLWRAP_INT, 4), &error),
                CLWRAP_ERROR_RANGE, "*whole elements of int4");
  assert_fails (clwrap_array_map (array, 0, &error), CLWRAP_ERROR_INVALID, "*ClwrapAccess");
  assert_ok (clwrap_array_read (empty, 0, 0, NULL, &error));
  assert_ok (mapping = clwrap_array_map (empty, CLWRAP_READ_WRITE, &error));
  g_assert_null (clwrap_mapping_get_data (mapping));
  add (rig, empty, 1);
  check_series (array, 0, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  rig_add_both_ways ("/array/new-arrays-read-as-zeros", test_new_arrays_read_as_zeros);
  rig_add_both_ways ("/array/a-copy-outlives-its-source", test_a_copy_outlives_its_source);
  rig_add_both_ways ("/array/wrapped-memory-is-current-at-release",
                     test_wrapped_memory_is_current_at_release);
  rig_add_both_ways ("/array/gaps-of-a-pitch-are-untouched", test_gaps_of_a_pitch_are_untouched);
  rig_add_both_ways ("/array/overlapping-views", test_overlapping_views);
  rig_add_both_ways ("/array/views-at-any-offset", test_views_at_any_offset);
  rig_add_both_ways ("/array/rectangles-are-packed-for-kernels",
                     test_rectangles_are_packed_for_kernels);
  rig_add_both_ways ("/array/a-mapping-holds-off-launches", test_a_mapping_holds_off_launches);
  rig_add_both_ways ("/array/more-than-4-gib", test_more_than_4_gib);
  g_test_add_func ("/array/views-are-the-first-use-of-a-buffer",
                   test_views_are_the_first_use_of_a_buffer);
  g_test_add_func ("/array/misaligned-memory-is-copied", test_misaligned_memory_is_copied);
  g_test_add_func ("/array/shared-memory-moves-nothing", test_shared_memory_moves_nothing);
  g_test_add_func ("/array/only-stale-bytes-move", test_only_stale_bytes_move);
  g_test_add_func ("/array/the-log-explains-a-bounce", test_the_log_explains_a_bounce);
  g_test_add_func ("/array/a-corner-of-a-large-matrix", test_a_corner_of_a_large_matrix);
  g_test_add_func ("/array/scattered-writes-go-in-few-transfers",
                   test_scattered_writes_go_in_few_transfers);
  g_test_add_func ("/array/large-round-trips", test_large_round_trips);
  g_test_add_func ("/array/sizes-are-checked", test_sizes_are_checked);
  return rig_run_tests ();
}
