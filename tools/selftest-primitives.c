/* The checks of the primitives, each against a loop on the host. */
#include "selftest.h"

#define COLS 37

/* The first elements of an array, which may be NULL, as a matrix. */
static ClwrapArray *
as_matrix (Selftest *test, ClwrapArray *array, gsize rows, gsize cols, GError **error)
{
  g_autoptr (ClwrapArray) part =
      array != NULL ? clwrap_array_view (array, 0, rows * cols, error) : NULL;

  return part != NULL ? selftest_keep (test, clwrap_array_reshape (part, rows, cols, error)) : NULL;
}

static ClwrapArray *
new_matrix (Selftest *test, gsize rows, gsize cols, GError **error)
{
  return as_matrix (test, selftest_new_array (test, rows * cols, error), rows, cols, error);
}

/* The indices from n - 1 down to 0. */
static ClwrapArray *
new_backward_indices (Selftest *test, GError **error)
{
  g_autofree int *indices = g_new (int, test->n);

  for (gsize i = 0; i < test->n; i++)
    indices[i] = (int) (test->n - 1 - i);
  return selftest_keep (test,
                        clwrap_array_new_copy (test->context, CLWRAP_INT, test->n, indices, error));
}

static gboolean
check_map (Selftest *test, GError **error)
{
  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = (int) ((float) test->values[i] * 2.5f) + (int) i;
  return clwrap_map (test->context, test->input, "(int) (a * b) + i", error, test->input, 2.5f)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_iota (Selftest *test, GError **error)
{
  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = 5 - 3 * (int) i;
  return clwrap_iota (test->context, test->input, 5, -3, error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_reduce (Selftest *test, GError **error)
{
  ClwrapArray *sum;

  for (gsize i = 0; i < test->n; i++)
    test->expected[0] += test->values[i];
  return (sum = selftest_new_array (test, 1, error))
         && clwrap_reduce (test->context, test->input, sum, CLWRAP_OP_SUM, error)
         && selftest_expect (test, sum, test->expected, error);
}

/* The first greatest element of each column. */
static gboolean
check_reduce_axis (Selftest *test, GError **error)
{
  const gsize rows = test->n / COLS;
  ClwrapArray *matrix, *places;

  for (gsize i = 0; i < rows * COLS; i++)
    if (test->values[i] > test->values[(gsize) test->expected[i % COLS] * COLS + i % COLS])
      test->expected[i % COLS] = (int) (i / COLS);
  return (matrix = as_matrix (test, test->input, rows, COLS, error))
         && (places = selftest_new_array (test, COLS, error))
         && clwrap_reduce_axis (test->context, matrix, places, CLWRAP_OP_ARG_MAX,
                                CLWRAP_EACH_COLUMN, error)
         && selftest_expect (test, places, test->expected, error);
}

/* Every partial sum is a whole number that a double holds. */
static gboolean
check_dot (Selftest *test, GError **error)
{
  double actual = 0, expected = 0;

  for (gsize i = 0; i < test->n; i++)
    expected += test->values[i] * test->values[i];
  if (!clwrap_dot_to_host (test->context, test->input, test->input, &actual, error))
    return FALSE;
  if (actual != expected)
    selftest_mismatch (test, "the result is %.0f, not %.0f", actual, expected);
  return TRUE;
}

static gboolean
check_scan (Selftest *test, GError **error)
{
  for (gsize i = 1; i < test->n; i++)
    test->expected[i] = test->expected[i - 1] + test->values[i - 1];
  return clwrap_scan (test->context, test->input, test->input, CLWRAP_OP_SUM, CLWRAP_SCAN_EXCLUSIVE,
                      error)
         && selftest_expect (test, test->input, test->expected, error);
}

/* The values show that equal keys have kept their order. */
static gboolean
check_sort (Selftest *test, GError **error)
{
  g_autofree int *keys = g_new0 (int, test->n);
  gsize starts[SELFTEST_VALUES + 1] = { 0 };
  ClwrapArray *values;

  for (gsize i = 0; i < test->n; i++)
    starts[test->values[i] + 1]++;
  for (gsize key = 0; key < SELFTEST_VALUES; key++)
    starts[key + 1] += starts[key];
  for (gsize i = 0; i < test->n; i++)
    {
      gsize place = starts[test->values[i]]++;

      keys[place] = test->values[i];
      test->expected[place] = (int) (test->n - 1 - i);
    }
  return (values = new_backward_indices (test, error))
         && clwrap_sort (test->context, test->input, values, CLWRAP_ASCENDING, error)
         && selftest_expect (test, test->input, keys, error)
         && selftest_expect (test, values, test->expected, error);
}

static gboolean
check_select (Selftest *test, GError **error)
{
  ClwrapArray *out, *count;
  int kept = 0;

  for (gsize i = 0; i < test->n; i++)
    if (test->values[i] > 100)
      test->expected[kept++] = test->values[i];
  return (out = selftest_new_array (test, (gsize) kept, error))
         && (count = selftest_new_array (test, 1, error))
         && clwrap_select (test->context, test->input, out, count, "x > a", error, 100)
         && selftest_expect (test, count, &kept, error)
         && selftest_expect (test, out, test->expected, error);
}

static gboolean
check_histogram (Selftest *test, GError **error)
{
  ClwrapArray *counts;

  for (gsize i = 0; i < test->n; i++)
    if (test->values[i] < 240)
      test->expected[test->values[i] / 10]++;
  return (counts = selftest_new_array (test, 24, error))
         && clwrap_histogram (test->context, test->input, counts, 0, 240, error)
         && selftest_expect (test, counts, test->expected, error);
}

static gboolean
reverse_with (gboolean (*permute) (ClwrapContext *, ClwrapArray *, ClwrapArray *, ClwrapArray *,
                                   GError **),
              Selftest *test, GError **error)
{
  ClwrapArray *indices, *out;

  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = test->values[test->n - 1 - i];
  return (indices = new_backward_indices (test, error))
         && (out = selftest_new_array (test, test->n, error))
         && permute (test->context, test->input, indices, out, error)
         && selftest_expect (test, out, test->expected, error);
}

static gboolean
check_gather (Selftest *test, GError **error)
{
  return reverse_with (clwrap_gather, test, error);
}

static gboolean
check_scatter (Selftest *test, GError **error)
{
  return reverse_with (clwrap_scatter, test, error);
}

static gboolean
check_transpose (Selftest *test, GError **error)
{
  const gsize rows = test->n / COLS;
  ClwrapArray *in, *out;

  for (gsize i = 0; i < rows * COLS; i++)
    test->expected[i % COLS * rows + i / COLS] = test->values[i];
  return (in = as_matrix (test, test->input, rows, COLS, error))
         && (out = new_matrix (test, COLS, rows, error))
         && clwrap_transpose (test->context, in, out, error)
         && selftest_expect (test, out, test->expected, error);
}

static gboolean
check_stencil (Selftest *test, GError **error)
{
  const gsize rows = test->n / COLS;
  ClwrapArray *in, *out;

  for (gsize i = 0; i < rows * COLS; i++)
    test->expected[i] =
        test->values[i < COLS ? i : i - COLS] - test->values[i + (i % COLS < COLS - 1)];
  return (in = as_matrix (test, test->input, rows, COLS, error))
         && (out = new_matrix (test, rows, COLS, error))
         && clwrap_stencil (test->context, in, out, CLWRAP_EDGE_CLAMP, 0, "at2 (-1, 0) - at (1)",
                            error)
         && selftest_expect (test, out, test->expected, error);
}

const SelftestCheck selftest_primitive_checks[] = {
  { "map", check_map, NULL },
  { "iota", check_iota, NULL },
  { "reduce", check_reduce, NULL },
  { "reduce columns", check_reduce_axis, NULL },
  { "dot", check_dot, "fp64" },
  { "scan", check_scan, NULL },
  { "sort", check_sort, NULL },
  { "select", check_select, NULL },
  { "histogram", check_histogram, NULL },
  { "gather", check_gather, NULL },
  { "scatter", check_scatter, NULL },
  { "transpose", check_transpose, NULL },
  { "stencil", check_stencil, NULL },
  { NULL, NULL, NULL },
};
