/* Known answers, accuracy, arrays that overlap, bad comparisons and refusals.  Most of these use
 * programs that the property tests have built. */
#include "primitives/keyed.h"

typedef struct
{
  int key;
  float value;
} Pair;

static ClwrapArray *
view_of (ClwrapArray *array, gsize offset, gsize length)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *view;

  assert_ok (view = clwrap_array_view (array, offset, length, &error));
  return view;
}

static ClwrapArray *
field_of (ClwrapArray *array, gsize offset, ClwrapType type)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *field;

  assert_ok (field = clwrap_array_view_field (array, offset, type, &error));
  return field;
}

static void
test_floats_compare_as_in_the_sort (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) keys = ARRAY (context, float, -1, -0.0f, 0, 2, NAN, -NAN);
  g_autoptr (ClwrapArray) values = ARRAY (context, float, 1, 2, 4, 8, 16, 32);
  g_autoptr (ClwrapArray) wanted = ARRAY (context, float, 0, INFINITY, NAN);
  g_autoptr (ClwrapArray) places = ARRAY (context, int, 9, 9, 9);
  g_autoptr (ClwrapArray) count = ARRAY (context, int, 9);

  assert_ok (clwrap_search_sorted (context, keys, wanted, places, CLWRAP_SIDE_LEFT, &error));
  assert_array (places, int, 1, 4, 4);
  assert_ok (clwrap_search_sorted (context, keys, wanted, places, CLWRAP_SIDE_RIGHT, &error));
  assert_array (places, int, 3, 4, 6);
  assert_ok (clwrap_top_k (context, keys, wanted, places, CLWRAP_DESCENDING, &error));
  assert_array (places, int, 3, 1, 2);
  assert_ok (
      clwrap_reduce_by_key (context, keys, values, keys, values, count, CLWRAP_OP_SUM, &error));
  assert_array (keys, float, -1, -0.0f, 2, NAN, NAN, -NAN);
  assert_array (values, float, 1, 6, 8, 48, 16, 32);
  assert_array (count, int, 4);
}

static void
test_bad_offsets (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) in = ARRAY (context, float, 1, 2, 4, 8, 16, 32);
  g_autoptr (ClwrapArray) offsets = ARRAY (context, int, G_MININT32, 3, 1, 4, G_MAXINT32, 5);
  g_autoptr (ClwrapArray) out = view_of (in, 0, 5);

  assert_ok (clwrap_reduce_segments (context, in, offsets, out, CLWRAP_OP_SUM, &error));
  assert_array (in, float, 7, 0, 8, 48, 0, 32);
}

static void
test_scatter_leaves_other_bins (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) values = ARRAY (context, float, 2);
  g_autoptr (ClwrapArray) indices = ARRAY (context, int, 1);
  g_autoptr (ClwrapArray) out = ARRAY (context, float, -0.0f, 5);

  assert_ok (clwrap_scatter_reduce (context, values, indices, out, CLWRAP_OP_SUM, &error));
  assert_array (out, float, -0.0f, 7);
}

/* A plain sum of so many tenths is wrong in the third digit. */
static void
test_sums_keep_their_accuracy (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  int n = samples_are_small () ? 5000 : 1000000;
  double exact = n * (double) 0.1f;
  gboolean is_portable = context == shared_context (TRUE);
  g_autoptr (ClwrapArray) keys = array_filled (context, CLWRAP_FLOAT, (gsize) n, 0);
  g_autoptr (ClwrapArray) indices = array_filled (context, CLWRAP_INT, (gsize) n, 0);
  g_autoptr (ClwrapArray) values = array_filled (context, CLWRAP_FLOAT, (gsize) n, 0.1f);
  g_autoptr (ClwrapArray) offsets = ARRAY (context, int, 0, n);
  g_autoptr (ClwrapArray) out = ARRAY (context, float, 0);
  g_autoptr (ClwrapArray) count = ARRAY (context, int, 0);

  if (!is_portable || g_test_thorough ())
    {
      assert_ok (clwrap_scatter_reduce (context, values, indices, out, CLWRAP_OP_SUM, &error));
      g_assert_cmpfloat_with_epsilon ((double) array_at (out, 0), exact, exact * 1e-6);
      assert_ok (clwrap_reduce_segments (context, values, offsets, out, CLWRAP_OP_SUM, &error));
      g_assert_cmpfloat_with_epsilon ((double) array_at (out, 0), exact, exact * 1e-6);
      assert_ok (
          clwrap_reduce_by_key (context, keys, values, NULL, out, count, CLWRAP_OP_SUM, &error));
      g_assert_cmpfloat_with_epsilon ((double) array_at (out, 0), exact, exact * 1e-6);
    }
  if (is_portable || g_test_thorough ())
    {
      /* The keys are overwritten, so they are read from a copy. */
      assert_ok (clwrap_scan_by_key (context, keys, values, keys, CLWRAP_OP_SUM,
                                     CLWRAP_SCAN_INCLUSIVE, &error));
      g_assert_cmpfloat_with_epsilon ((double) array_at (keys, (gsize) n - 1), exact, exact * 1e-6);
    }
}

/* The fields of one array are the inputs, and those of another the outputs. */
static void
test_group_by (ClwrapContext *context)
{
  static const Pair rows[] = { { 7, 1 }, { 3, 2 }, { 7, 4 }, { 5, 8 }, { 3, 16 } };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) table = array_of (context, CLWRAP_STRUCT (Pair), 5, rows);
  g_autoptr (ClwrapArray) groups = array_of (context, CLWRAP_STRUCT (Pair), 4, rows);
  g_autoptr (ClwrapArray) keys = field_of (table, offsetof (Pair, key), CLWRAP_INT);
  g_autoptr (ClwrapArray) values = field_of (table, offsetof (Pair, value), CLWRAP_FLOAT);
  g_autoptr (ClwrapArray) out_keys = field_of (groups, offsetof (Pair, key), CLWRAP_INT);
  g_autoptr (ClwrapArray) sums = field_of (groups, offsetof (Pair, value), CLWRAP_FLOAT);
  g_autoptr (ClwrapArray) ranks = ARRAY (context, int, 0, 0, 0, 2, 0, 3, 0, 1);
  g_autoptr (ClwrapArray) count = ARRAY (context, int, 0);

  assert_ok (clwrap_sort_by (context, keys, table, "precedes (c[b], c[a])", &error, ranks,
                             clwrap_helpers ("bool precedes (int x, int y) { return x > y; }")));
  assert_array (table, Pair, { 7, 1 }, { 7, 4 }, { 3, 2 }, { 3, 16 }, { 5, 8 });
  assert_ok (
      clwrap_reduce_by_key (context, keys, values, out_keys, sums, count, CLWRAP_OP_SUM, &error));
  assert_array (groups, Pair, { 7, 5 }, { 3, 18 }, { 5, 8 }, { 5, 8 });
  assert_array (count, int, 3);
}

/* Oclgrind would report a stray access, and elsewhere one would bring in what was not a key. */
static void
test_inconsistent_comparison (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize n = samples_are_small () ? 900 : 20000;
  g_autofree int *numbers = g_new (int, n);
  g_autoptr (ClwrapArray) keys = NULL;

  for (gsize i = 0; i < n; i++)
    numbers[i] = 1000 + (int) i;
  keys = array_of (context, CLWRAP_INT, n, numbers);
  assert_ok (
      clwrap_sort_by (context, keys, NULL, "(a * 2654435761u ^ b * 40503u) >> 9 & 1", &error));
  assert_ok (clwrap_array_read (keys, 0, n, numbers, &error));
  for (gsize i = 0; i < n; i++)
    g_assert_true (numbers[i] >= 1000 && numbers[i] < 1000 + (int) n);
}

static void
test_refusals (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) ints = ARRAY (context, int, 3, 1, 2);
  g_autoptr (ClwrapArray) other = ARRAY (context, int, 0, 0, 0);
  g_autoptr (ClwrapArray) floats = ARRAY (context, float, 1, 2, 3);
  g_autoptr (ClwrapArray) pairs = array_filled (context, CLWRAP_STRUCT (Pair), 3, 0);
  g_autoptr (ClwrapArray) many = array_filled (context, CLWRAP_INT, 300, 0);
  g_autoptr (ClwrapArray) bytes = array_filled (context, CLWRAP_UCHAR, 3, 0);
  g_autoptr (ClwrapArray) none = view_of (ints, 0, 0), one = view_of (other, 0, 1);
  g_autoptr (ClwrapArray) two = view_of (other, 1, 2), byte = view_of (bytes, 0, 1);
  g_autoptr (ClwrapArray) fixed = clwrap_array_view_read_only (other);
  ClwrapOp *sum = CLWRAP_OP_SUM, *arg_min = CLWRAP_OP_ARG_MIN;

  assert_fails (clwrap_reduce_by_key (context, ints, one, NULL, floats, byte, sum, &error),
                CLWRAP_ERROR_RANGE, "reduce-by-key: 'values' has length 1, but needs 3");
  assert_fails (clwrap_reduce_by_key (context, ints, NULL, floats, two, one, sum, &error),
                CLWRAP_ERROR_INVALID, "*'keys' is of int, but 'out_keys' is of float");
  assert_fails (clwrap_reduce_by_key (context, ints, pairs, NULL, two, one, sum, &error),
                CLWRAP_ERROR_INVALID, "*'values' is of *, but 'out_values' is of int");
  assert_fails (clwrap_reduce_by_key (context, many, NULL, NULL, two, byte, sum, &error),
                CLWRAP_ERROR_RANGE, "*'count' is of uchar, which cannot hold 300");
  assert_fails (clwrap_reduce_by_key (context, ints, NULL, NULL, other, one, sum, &error),
                CLWRAP_ERROR_INVALID, "*'count' overlaps 'out_values'");
  assert_fails (clwrap_reduce_by_key (context, ints, NULL, other, two, byte, sum, &error),
                CLWRAP_ERROR_INVALID, "*'out_values' overlaps 'out_keys'");
  assert_fails (clwrap_reduce_by_key (context, ints, NULL, NULL, two, one, arg_min, &error),
                CLWRAP_ERROR_INVALID, "*needs 'values'*");
  assert_fails (clwrap_reduce_by_key (context, pairs, NULL, NULL, two, one, sum, &error),
                CLWRAP_ERROR_INVALID, "*'keys' has a *no order until it is described");
  assert_fails (clwrap_scan_by_key (context, ints, NULL, pairs, sum, CLWRAP_SCAN_INCLUSIVE, &error),
                CLWRAP_ERROR_INVALID, "scan-by-key: without 'values' *");
  assert_fails (
      clwrap_scan_by_key (context, ints, ints, other, arg_min, CLWRAP_SCAN_INCLUSIVE, &error),
      CLWRAP_ERROR_INVALID, "*only reduce");
  assert_fails (clwrap_unique (context, ints, other, one, &error), CLWRAP_ERROR_INVALID,
                "unique: 'count' overlaps 'out'");
  assert_fails (clwrap_partition (context, ints, two, one, "x > 1", &error), CLWRAP_ERROR_RANGE,
                "partition: 'out' has length 2, but needs 3");
  assert_fails (clwrap_reduce_segments (context, ints, none, two, sum, &error), CLWRAP_ERROR_RANGE,
                "reduce-segments: 'offsets' is empty*");
  assert_fails (clwrap_reduce_segments (context, ints, ints, other, sum, &error),
                CLWRAP_ERROR_RANGE, "*'out' has length 3, but needs 2");
  assert_fails (clwrap_reduce_segments (context, many, two, byte, arg_min, &error),
                CLWRAP_ERROR_RANGE, "*'out' is of uchar, which cannot hold 300");
  assert_fails (clwrap_sort_segments (context, ints, NULL, floats, CLWRAP_ASCENDING, &error),
                CLWRAP_ERROR_INVALID, "sort-segments: 'offsets' is of float, not of an integer*");
  assert_fails (
      clwrap_sort_by (context, ints, ints, "a < b", &error), CLWRAP_ERROR_INVALID,
      "sort-by: 'values' overlaps 'keys'; to sort structs by a field, pass that as 'keys'");
  assert_fails (clwrap_sort_by (context, ints, NULL, "a * c < b", &error, floats),
                CLWRAP_ERROR_ARGUMENT, "sort-by: 'c' needs a subscript*");
  assert_fails (clwrap_sort_by (context, ints, NULL, "a[0] < b", &error), CLWRAP_ERROR_ARGUMENT,
                "sort-by: 'a' is one key*");
  assert_fails (clwrap_sort_by (context, ints, NULL, "a = b", &error), CLWRAP_ERROR_BUILD,
                "sort-by: the comparison 'a = b' assigns*");
  assert_fails (clwrap_top_k (context, two, ints, NULL, CLWRAP_ASCENDING, &error),
                CLWRAP_ERROR_RANGE, "top-k: 'out' has length 3, but 'in' has only 2");
  assert_fails (clwrap_top_k (context, many, NULL, bytes, CLWRAP_ASCENDING, &error),
                CLWRAP_ERROR_RANGE, "*'indices' is of uchar, which cannot hold 299");
  assert_fails (clwrap_top_k (context, many, fixed, ints, CLWRAP_ASCENDING, &error),
                CLWRAP_ERROR_INVALID, "top-k: argument 'out'*");
  assert_fails (clwrap_search_sorted (context, ints, floats, other, CLWRAP_SIDE_LEFT, &error),
                CLWRAP_ERROR_INVALID,
                "search-sorted: 'sorted' is of int, but 'wanted' is of float");
  assert_fails (clwrap_search_sorted (context, many, ints, bytes, CLWRAP_SIDE_LEFT, &error),
                CLWRAP_ERROR_RANGE, "*'out' is of uchar, which cannot hold 300");
  assert_fails (clwrap_scatter_reduce (context, floats, two, floats, sum, &error),
                CLWRAP_ERROR_RANGE, "scatter-reduce: 'indices' has length 2, but needs 3");
  assert_fails (clwrap_scatter_reduce (context, floats, ints, other, arg_min, &error),
                CLWRAP_ERROR_INVALID, "scatter-reduce: an arg-min*");
  assert_array (ints, int, 3, 1, 2);
  assert_array (other, int, 0, 0, 0);
}

/* The NVIDIA path takes another way for a run of more than 128 tiles. */
static void
test_long_runs_repeat (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize run = samples_are_small () ? 1000 : 2000003, n = 3 * run;
  g_autoptr (ClwrapArray) keys = array_filled (context, CLWRAP_FLOAT, n, 0);
  g_autoptr (ClwrapArray) values = array_filled (context, CLWRAP_FLOAT, n, 0);
  g_autoptr (ClwrapArray) out = ARRAY (context, float, 0, 0, 0);
  g_autoptr (ClwrapArray) count = ARRAY (context, int, 0);
  g_autofree float *numbers = g_new (float, n);
  double exact[3] = { 0 };
  float first[3], later[3];

  for (gsize i = 0; i < n; i++)
    numbers[i] = i < run ? 0.0f : i < 2 * run ? 1.0f : 2.0f;
  assert_ok (clwrap_array_write (keys, 0, n, numbers, &error));
  random_start ();
  for (gsize i = 0; i < n; i++)
    exact[i / run] += numbers[i] = (float) random_below (1000) / 7;
  assert_ok (clwrap_array_write (values, 0, n, numbers, &error));
  for (int turn = 0; turn < (samples_are_small () ? 2 : 20); turn++)
    {
      assert_ok (
          clwrap_reduce_by_key (context, keys, values, NULL, out, count, CLWRAP_OP_SUM, &error));
      assert_ok (clwrap_array_read (out, 0, 3, turn == 0 ? first : later, &error));
      if (turn > 0)
        assert_bytes (later, first, sizeof first);
    }
  g_assert_cmpint ((int) array_at (count, 0), ==, 3);
  for (gsize k = 0; k < 3; k++)
    g_assert_cmpfloat_with_epsilon (first[k], exact[k], exact[k] * 1e-6);
}

static void
test_top_overwrites_lost_outputs (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) in = ARRAY (context, int, 5, 8, 1, 7);
  g_autoptr (ClwrapArray) out = ARRAY (context, int, 9, 9);
  g_autoptr (ClwrapArray) indices = ARRAY (context, int, 9, 9);

  assert_ok (clwrap_array_drop (out, CLWRAP_HOST, CLWRAP_DROP_DISCARD, &error));
  assert_ok (clwrap_array_drop (indices, CLWRAP_HOST, CLWRAP_DROP_DISCARD, &error));
  assert_fails (clwrap_array_fetch (out, CLWRAP_HOST, 0, &error), CLWRAP_ERROR_DATA_LOST, "*");
  assert_ok (clwrap_top_k (context, in, out, indices, CLWRAP_DESCENDING, &error));
  assert_array (out, int, 8, 7);
  assert_array (indices, int, 1, 3);
}

void
add_keyed_limit_tests (void)
{
  add_once ("keyed/top-overwrites-lost-outputs", test_top_overwrites_lost_outputs);
  add_once ("keyed/floats-compare-as-in-the-sort", test_floats_compare_as_in_the_sort);
  add_once ("keyed/bad-offsets", test_bad_offsets);
  add_for_paths ("keyed/sums-keep-their-accuracy", test_sums_keep_their_accuracy);
  add_once ("keyed/scatter-leaves-other-bins", test_scatter_leaves_other_bins);
  add_once ("keyed/long-runs-repeat-bit-for-bit", test_long_runs_repeat);
  add_once ("keyed/refusals", test_refusals);
  add_once ("keyed/group-by", test_group_by);
  if (g_test_thorough () || samples_are_small ())
    add_for_paths ("keyed/inconsistent-comparison", test_inconsistent_comparison);
}
