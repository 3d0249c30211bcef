/* Refusals, caps, settings, and the largest arrays. */
#include "primitives/samples.h"

static void
test_bad_expressions (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) a = ARRAY (context, gint32, 1, 2);
  g_autoptr (ClwrapArray) one = ARRAY (context, gint32, 7);
  g_autoptr (ClwrapOp) op = clwrap_op_new ("a + b", "nought", CLWRAP_OP_ORDERED);

  assert_fails (clwrap_map (context, a, "a +\n  oops", &error, a), CLWRAP_ERROR_BUILD,
                "map: the expression 'a +\n  oops' does not compile: *expression:2:*oops*");
  assert_fails (clwrap_select (context, a, a, one, "x >", &error), CLWRAP_ERROR_BUILD,
                "select: the predicate 'x >' does not compile: *");
  assert_fails (
      clwrap_reduce (context, a, one, op, &error), CLWRAP_ERROR_BUILD,
      "reduce: the operator 'a + b' or the identity 'nought' does not compile: *identity:1:*");
  assert_array (a, gint32, 1, 2);
  assert_array (one, gint32, 7);
}

static void
test_mistakes_that_would_compile (ClwrapContext *context)
{
  static const char *const cases[][2] = {
    { "a * 0,5", "map: the expression 'a * 0,5' has a comma*with a point" },
    { "max (a, (0,5))", "*has a comma*" },
    { "a = 3", "*assigns; write == to compare" },
    { "a + 1) * (2", "*closes a bracket that is not open" },
    { "a * ITEMS", "*does not compile*ITEMS*" },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) two = ARRAY (context, gint32, 1, 2);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_fails (clwrap_map (context, two, cases[i][0], &error, two), CLWRAP_ERROR_BUILD,
                  cases[i][1]);
  assert_fails (clwrap_stencil (context, two, two, CLWRAP_EDGE_CONSTANT, 0.5, "at (1)", &error),
                CLWRAP_ERROR_ARGUMENT, "stencil: *outside' was given the number 0.5*");
  assert_ok (clwrap_map (
      context, two, "max (a, ((int2) (0,2)).y) /* ), = */ + (a == ',') + (a <= 1) // ,=", &error,
      two));
  assert_array (two, gint32, 3, 2);
}

static void
test_bad_operands (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) two = ARRAY (context, gint32, 1, 2);
  g_autoptr (ClwrapArray) three = ARRAY (context, gint32, 1, 2, 3);
  const ClwrapArg many[25] = { 0 };
  gint32 result;

  assert_fails (clwrap_map (context, two, "a", &error, three), CLWRAP_ERROR_RANGE,
                "map: 'a' has length 3, but needs 2, or 1");
  assert_fails (clwrap_map (context, two, "a", &error, clwrap_local (CLWRAP_INT, 1)),
                CLWRAP_ERROR_ARGUMENT, "map: 'a' is neither a number nor an array to be read");
  assert_fails (clwrap_map (context, two, "a", &error, clwrap_overwrite (two)),
                CLWRAP_ERROR_ARGUMENT, "map: 'a' is neither*");
  assert_fails (clwrap_map (context, two, "a", &error, 1, clwrap_named ("a", 2)),
                CLWRAP_ERROR_ARGUMENT, "map: the operand name 'a' is used twice");
  assert_fails (clwrap_map (context, two, "i", &error, clwrap_named ("i", 2)),
                CLWRAP_ERROR_ARGUMENT, "*'i' is reserved");
  assert_fails (clwrap_map (context, two, "i", &error, clwrap_named ("a b", 2)),
                CLWRAP_ERROR_ARGUMENT, "*'a b' is not an identifier");
  assert_fails (clwrap_map (context, two, "i", &error, 1, 2, 3, 4, 5, 6, 7, 8, 9),
                CLWRAP_ERROR_ARGUMENT, "map: operand 8 needs a name*");
  assert_fails (clwrap_mapv (context, two, "i", many, G_N_ELEMENTS (many), &error),
                CLWRAP_ERROR_LIMIT, "map: 25 operands are more than the 24 allowed");
  assert_fails (clwrap_map_reduce_to_host (context, &result, CLWRAP_OP_SUM, "a", &error, 1),
                CLWRAP_ERROR_ARGUMENT, "*nothing gives the length");
}

static void
test_bad_arrays (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) ints = array_filled (context, CLWRAP_INT, 300, 0);
  g_autoptr (ClwrapArray) first = clwrap_array_view (ints, 0, 1, NULL);
  g_autoptr (ClwrapArray) floats = array_filled (context, CLWRAP_FLOAT, 300, 0);
  g_autoptr (ClwrapArray) byte = array_filled (context, CLWRAP_UCHAR, 1, 0);
  g_autoptr (ClwrapArray) odd = array_filled (context, clwrap_type_struct (12), 300, 0);

  assert_fails (clwrap_iota (context, odd, 0, 1, &error), CLWRAP_ERROR_INVALID,
                "iota: 'out' is of 12-byte struct, not of numbers");
  assert_fails (clwrap_reduce (context, ints, floats, CLWRAP_OP_SUM, &error), CLWRAP_ERROR_RANGE,
                "reduce: 'out' has length 300, but needs 1");
  assert_fails (clwrap_reduce (context, ints, byte, CLWRAP_OP_ARG_MAX, &error), CLWRAP_ERROR_RANGE,
                "reduce: 'out' is of uchar, which cannot hold 299");
  assert_fails (clwrap_dot (context, ints, first, first, &error), CLWRAP_ERROR_RANGE,
                "dot: 'a' has length 300, but 'b' has 1");
  assert_fails (clwrap_scan (context, ints, ints, CLWRAP_OP_ARG_MIN, CLWRAP_SCAN_INCLUSIVE, &error),
                CLWRAP_ERROR_INVALID, "scan: arg-min and arg-max only reduce");
  assert_fails (clwrap_sort (context, ints, ints, CLWRAP_ASCENDING, &error), CLWRAP_ERROR_INVALID,
                "sort: 'values' overlaps 'keys'; to sort structs by a field, pass that as 'keys'");
  assert_fails (clwrap_select (context, ints, floats, first, "x", &error), CLWRAP_ERROR_INVALID,
                "select: 'in' is of int, but 'out' is of float");
  assert_fails (clwrap_select (context, ints, ints, first, "x", &error), CLWRAP_ERROR_INVALID,
                "select: 'count' overlaps 'out'");
  assert_fails (clwrap_gather (context, ints, floats, ints, &error), CLWRAP_ERROR_INVALID,
                "gather: 'indices' is of float, not of an integer type");
  assert_fails (clwrap_transpose (context, ints, ints, &error), CLWRAP_ERROR_RANGE,
                "transpose: 'out' is 1 by 300, but needs to be 300 by 1");
  assert_fails (clwrap_histogram (context, ints, first, 1, NAN, &error), CLWRAP_ERROR_INVALID,
                "histogram: the bounds must be finite*");
  assert_fails (clwrap_histogram (context, ints, first, 0.5, 2, &error), CLWRAP_ERROR_INVALID,
                "histogram: the bounds for int must be whole numbers");
  assert_fails (clwrap_histogram (context, floats, first, -3e38, 3e38, &error),
                CLWRAP_ERROR_INVALID, "histogram: the bounds are too far apart*");
  g_assert_null (clwrap_op_get_builtin ((ClwrapBuiltinOp) 0));
}

static void
test_refused_sort (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) keys = ARRAY (context, float, 3, 1, 2);
  g_autoptr (ClwrapArray) values = ARRAY (context, guint32, 4, 5, 6);
  g_autoptr (ClwrapArray) frozen = clwrap_array_view_read_only (values);

  g_assert_false (clwrap_sort (context, keys, frozen, CLWRAP_ASCENDING, &error));
  assert_matches (error->message, "sort: argument*read-only*");
  assert_array (keys, float, 3, 1, 2);
}

static void
test_empty (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) none = array_filled (context, CLWRAP_FLOAT, 0, 0);
  g_autoptr (ClwrapArray) some = ARRAY (context, float, 2, 1);
  g_autoptr (ClwrapArray) view = clwrap_array_view (some, 1, 0, NULL);
  ClwrapArray *empties[] = { none, view };

  for (gsize k = 0; k < G_N_ELEMENTS (empties); k++)
    {
      float sum = 1;

      assert_ok (clwrap_reduce_to_host (context, empties[k], &sum, CLWRAP_OP_SUM, &error));
      g_assert_cmpfloat (sum, ==, 0);
      assert_ok (clwrap_sort (context, empties[k], NULL, CLWRAP_ASCENDING, &error));
    }
  assert_array (some, float, 2, 1);
}

/* Sorts n, ..., 1, and then runs the others over 1, ..., n. */
static void
check_whole_numbers (ClwrapContext *context, gsize n, gboolean everything)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) numbers = array_filled (context, CLWRAP_INT, n, 0);
  g_autoptr (ClwrapArray) count = array_filled (context, CLWRAP_INT, 1, 0);
  gint32 sum;

  assert_ok (clwrap_iota (context, numbers, (gint64) n, -1, &error));
  assert_ok (clwrap_reduce_to_host (context, numbers, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpuint ((guint32) sum, ==, (guint32) (n * (n + 1) / 2));
  if (!everything)
    return;
  assert_ok (clwrap_sort (context, numbers, NULL, CLWRAP_ASCENDING, &error));
  assert_ok (clwrap_histogram (context, numbers, count, 1, 51, &error));
  assert_array (count, gint32, 50);
  assert_ok (clwrap_select (context, numbers, numbers, count, "x % 2", &error));
  assert_array (count, gint32, (gint32) n / 2);
  assert_ok (clwrap_scan (context, numbers, numbers, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  g_assert_cmpuint ((guint32) (gint32) array_at (numbers, n / 2 - 1), ==,
                    (guint32) (n / 2 * (n / 2)));
}

/* A CPU stores an output of 32 MiB or more by other instructions. */
static void
test_past_the_caches (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize side = samples_are_small () ? 31 : 3001;
  g_autoptr (ClwrapArray) in = clwrap_array_new_2d (context, CLWRAP_INT, side, side, NULL);
  g_autoptr (ClwrapArray) out = clwrap_array_new_2d (context, CLWRAP_INT, side, side, NULL);
  guint32 right;

  assert_ok (clwrap_iota (context, in, 0, 1, &error));
  assert_ok (clwrap_stencil (context, in, out, CLWRAP_EDGE_CLAMP, 0, "at (-1)", &error));
  assert_ok (clwrap_map_reduce_to_host (context, &right, CLWRAP_OP_SUM, "a == i - (col > 0)",
                                        &error, out));
  g_assert_cmpuint (right, ==, side * side);
  assert_ok (clwrap_scan (context, in, out, CLWRAP_OP_SUM, CLWRAP_SCAN_EXCLUSIVE, &error));
  assert_ok (clwrap_map_reduce_to_host (context, &right, CLWRAP_OP_SUM,
                                        "a == (int) (i * (i - 1) / 2)", &error, out));
  g_assert_cmpuint (right, ==, side * side);
}

static void
test_groups_of_one (void)
{
  g_autoptr (ClwrapContext) context = fresh_context (TRUE);

  clwrap_context_set_max_group_size (context, 1);
  check_whole_numbers (context, 100, TRUE);
}

static void
test_group_count_cap (ClwrapContext *context)
{
  clwrap_context_set_max_group_count (context, 3);
  check_whole_numbers (context, samples_are_small () ? 2000 : 300000, g_test_thorough ());
  clwrap_context_set_max_group_count (context, 0);
}

static void
test_one_compute_unit (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) ones = NULL;
  g_autoptr (ClwrapContext) context = NULL;
  gsize n = samples_are_small () ? 6000 : 6000000;

  if (!g_test_subprocess ())
    {
      g_setenv ("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
      g_test_trap_subprocess (NULL, 0, 0);
      g_unsetenv ("POCL_MAX_PTHREAD_COUNT");
      g_test_trap_assert_passed ();
      return;
    }
  context = fresh_context (FALSE);
  for (int portable = FALSE; portable <= TRUE; portable++)
    {
      clwrap_context_set_portable (context, portable);
      ones = array_filled (context, CLWRAP_FLOAT, n, 1);
      assert_ok (clwrap_scan (context, ones, ones, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
      g_assert_cmpfloat (array_at (ones, n - 1), ==, n);
      g_clear_pointer (&ones, clwrap_array_unref);
    }
}

/* The portable sort takes 16 launches for more than a tile of 32 bits, and the others far fewer. */
static void
test_portable_variable (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = support_context ();
  gsize n = samples_are_small () ? 600 : 5000;
  g_autoptr (ClwrapArray) keys = array_filled (context, CLWRAP_FLOAT, n, 0);
  g_autoptr (ClwrapArray) values = array_filled (context, CLWRAP_UINT, n, 0);
  g_autofree char *old = g_strdup (g_getenv ("CLWRAP_PORTABLE"));

  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  if (samples_are_small ())
    clwrap_context_set_max_group_size (context, 32);
  assert_ok (clwrap_array_write (keys, 0, 1, &(float){ 2 }, &error));
  assert_ok (clwrap_array_write (values, 0, 1, &(guint32){ 3 }, &error));
  g_setenv ("CLWRAP_PORTABLE", "perhaps", TRUE);
  assert_fails (clwrap_sort (context, keys, values, CLWRAP_ASCENDING, &error), CLWRAP_ERROR_INVALID,
                "CLWRAP_PORTABLE: 'perhaps' is not 0 or 1");
  g_setenv ("CLWRAP_PORTABLE", "On", TRUE);
  assert_ok (clwrap_sort (context, keys, values, CLWRAP_ASCENDING, &error));
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_LAUNCHES), ==, 16);
  g_assert_cmpfloat (array_at (values, n - 1), ==, 3);
  g_setenv ("CLWRAP_PORTABLE", old != NULL ? old : "", TRUE);
}

/* A device whose kernels allow only small work-groups needs a second build. */
static void
test_cached (void)
{
  guint64 builds = 0;

  for (guint64 warm = FALSE; warm <= TRUE; warm++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (ClwrapContext) context = support_context ();
      g_autoptr (ClwrapArray) out = array_filled (context, CLWRAP_INT, 2, 0);

      for (int start = 1; start <= 3; start++)
        assert_ok (clwrap_iota (context, out, start, 1, &error));
      assert_array (out, gint32, 3, 4);
      if (!warm)
        builds = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES);
      g_assert_true (builds == 1 || builds == 2);
      g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS), ==,
                        warm * builds);
      g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES), ==,
                        !warm * builds);
    }
}

static gpointer
sum_in_thread (gpointer context)
{
  for (gsize n = 100; n < 120; n++)
    check_whole_numbers (context, n, FALSE);
  return NULL;
}

static void
test_threads (void)
{
  g_autoptr (ClwrapContext) context = fresh_context (FALSE);
  GThread *threads[4];

  if (support_lacks_threads ())
    return;
  for (gsize k = 0; k < G_N_ELEMENTS (threads); k++)
    threads[k] = g_thread_new (NULL, sum_in_thread, context);
  for (gsize k = 0; k < G_N_ELEMENTS (threads); k++)
    g_thread_join (threads[k]);
}

static guint64
largest_buffer (ClwrapContext *context)
{
  ClwrapDevice *device = clwrap_context_get_device (context);

  return MIN (clwrap_device_get_number (device, CLWRAP_DEVICE_MAX_ALLOCATION),
              clwrap_device_get_number (device, CLWRAP_DEVICE_GLOBAL_MEMORY) / 8);
}

static gboolean
lacks_room (ClwrapContext *context, guint64 bytes)
{
  if (bytes <= MIN (largest_buffer (context), G_MAXSIZE / 8))
    return FALSE;
  g_test_skip_printf ("the device lacks room for several buffers of %u GiB", (guint) (bytes >> 30));
  return TRUE;
}

static void
test_huge (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) bytes = NULL;
  g_autoptr (ClwrapArray) other = NULL;
  g_autoptr (ClwrapArray) count = array_filled (context, CLWRAP_ULONG, 1, 0);
  g_autoptr (ClwrapArray) counts = array_filled (context, CLWRAP_ULONG, 4, 0);
  gsize n = (gsize) (largest_buffer (context) >> 31 > 2 ? 2 : 1) * ((gsize) 1 << 31) + 1001;
  guint64 result;

  if (lacks_room (context, n))
    return;
  bytes = array_filled (context, CLWRAP_UCHAR, n, 0);
  other = array_filled (context, CLWRAP_UCHAR, n, 0);
  assert_ok (clwrap_map (context, bytes, "i == a ? 3 : i == a + 1 ? 0 : 1", &error, n - 3));
  assert_ok (clwrap_reduce_to_host (context, bytes, &result, CLWRAP_OP_SUM, &error));
  g_assert_cmpuint (result, ==, n + 1);
  assert_ok (clwrap_reduce_to_host (context, bytes, &result, CLWRAP_OP_ARG_MAX, &error));
  g_assert_cmpuint (result, ==, n - 3);
  assert_ok (clwrap_histogram (context, bytes, counts, 0, 4, &error));
  assert_array (counts, guint64, 1, n - 2, 0, 1);
  assert_ok (clwrap_scan (context, bytes, other, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  g_assert_cmpfloat (array_at (other, n - 1), ==, (n + 1) % 256);
  assert_ok (clwrap_stencil (context, bytes, other, CLWRAP_EDGE_CLAMP, 0, "at (-2)", &error));
  g_assert_cmpfloat (array_at (other, n - 1), ==, 3);
  assert_ok (clwrap_select (context, bytes, other, count, "x", &error));
  assert_array (count, guint64, n - 1);
  g_assert_cmpfloat (array_at (other, n - 3), ==, 3);
  assert_ok (clwrap_sort (context, bytes, NULL, CLWRAP_ASCENDING, &error));
  g_assert_cmpfloat (array_at (bytes, 0), ==, 0);
  g_assert_cmpfloat (array_at (bytes, n - 2), ==, 1);
  g_assert_cmpfloat (array_at (bytes, n - 1), ==, 3);
}

/* From 2^30 keys on, the one-sweep sort counts in 64 bits. */
static void
test_huge_sort (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) keys = NULL;
  g_autoptr (ClwrapArray) values = NULL;
  gsize n = ((gsize) 1 << 30) + 1001;
  guint64 wrong;

  if (lacks_room (context, (guint64) n * 4))
    return;
  keys = array_filled (context, CLWRAP_UINT, n, 0);
  values = array_filled (context, CLWRAP_UINT, n, 0);
  assert_ok (clwrap_map (context, keys, "i * 1000003 % a", &error, n));
  assert_ok (clwrap_iota (context, values, 0, 1, &error));
  assert_ok (clwrap_sort (context, keys, values, CLWRAP_ASCENDING, &error));
  assert_ok (clwrap_map_reduce_to_host (
      context, &wrong, CLWRAP_OP_SUM, "a != i || b * 1000003ul % c != i", &error, keys, values, n));
  g_assert_cmpuint (wrong, ==, 0);
}

void
add_limit_tests (void)
{
  add_once ("mistakes-are-reported-against-the-expression", test_bad_expressions);
  add_once ("bad-operands-are-refused", test_bad_operands);
  add_once ("mistakes-that-would-compile", test_mistakes_that_would_compile);
  add_once ("bad-arrays-are-refused", test_bad_arrays);
  add_for_paths ("a-refused-sort-changes-nothing", test_refused_sort);
  add_for_paths ("empty-arrays-and-views", test_empty);
  add_once ("an-output-larger-than-the-caches", test_past_the_caches);
  add_once ("the-cap-on-work-groups-is-kept", test_group_count_cap);
  g_test_add_func ("/primitives/work-groups-of-one", test_groups_of_one);
  g_test_add_func ("/primitives/scan-on-one-compute-unit", test_one_compute_unit);
  g_test_add_func ("/primitives/the-variable-forces-the-portable-path", test_portable_variable);
  g_test_add_func ("/primitives/kernels-are-built-once-and-cached", test_cached);
  g_test_add_func ("/primitives/threads-share-a-context", test_threads);
  if (!g_test_thorough ())
    return;
  add_for_paths ("lengths-above-2-to-the-31", test_huge);
  add_once ("a-sort-of-2-to-the-30-pairs", test_huge_sort);
}
