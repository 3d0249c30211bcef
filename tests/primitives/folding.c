/* Reductions and scans. */
#include <float.h>

#include "primitives/samples.h"

/* After the values of ClwrapBuiltinOp: an operator that does not commute. */
#define CUSTOM 7

static const char *const op_names[] = { NULL,  "sum",     "product", "min",
                                        "max", "arg-min", "arg-max", "custom" };

/* A fold in plain C. */
typedef struct
{
  ClwrapType type;
  int op;
  gsize count;
  guint64 bits;
  Number number;
  Number dropped;
  double magnitude; /* of all that was summed */
} Fold;

static gboolean
is_arg (int op)
{
  return op == CLWRAP_BUILTIN_ARG_MIN || op == CLWRAP_BUILTIN_ARG_MAX;
}

/* For integers, the composition of maps x -> mx + c, with m - 1 in the high half and c in the low.
 * For floats, the last element that is not zero. */
static ClwrapOp *
make_op (int op, ClwrapType type)
{
  if (op != CUSTOM)
    return clwrap_op_ref (clwrap_op_get_builtin ((ClwrapBuiltinOp) op));
  if (is_float (type))
    return clwrap_op_new ("b != 0 ? b : a", "0", CLWRAP_OP_ORDERED);
  return clwrap_op_new (
      "(((ulong) a >> 4 * sizeof (T)) + 1) * (((ulong) b >> 4 * sizeof (T)) + 1) - 1 << 4 * sizeof "
      "(T)\n"
      "| ((ulong) a * (((ulong) b >> 4 * sizeof (T)) + 1) + b) % (1ul << 4 * sizeof (T))",
      "0", CLWRAP_OP_ORDERED);
}

static Fold
fold_start (ClwrapType type, int op)
{
  Fold fold = { .type = type, .op = op };
  int bits = 8 * (int) CLWRAP_TYPE_SIZE (type) - (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED);

  if (op == CLWRAP_BUILTIN_PRODUCT)
    fold.number = fold.bits = 1;
  else if (op == CLWRAP_BUILTIN_MIN)
    fold.number = is_float (type) ? INFINITY : ldexpl (1, bits) - 1;
  else if (op == CLWRAP_BUILTIN_MAX && CLWRAP_TYPE_KIND (type) != CLWRAP_KIND_UNSIGNED)
    fold.number = is_float (type) ? -INFINITY : -ldexpl (1, bits);
  return fold;
}

static void
fold_add (Fold *fold, const Sample *in, gsize i)
{
  Number x = sample_at (in, i);
  guint64 bits = is_float (in->type) ? 0 : bits_at (in->type, in->data, i);
  gsize half = 4 * CLWRAP_TYPE_SIZE (in->type);
  gboolean least = fold->op == CLWRAP_BUILTIN_MIN || fold->op == CLWRAP_BUILTIN_ARG_MIN;

  if (fold->op == CLWRAP_BUILTIN_SUM)
    {
      Number step = x + fold->dropped;
      Number sum = fold->number + step;

      fold->dropped = step - (sum - fold->number);
      fold->number = sum;
      fold->bits += bits;
      fold->magnitude += fabs ((double) x);
    }
  else if (fold->op == CLWRAP_BUILTIN_PRODUCT)
    {
      fold->number *= is_float (in->type) ? x : 1;
      fold->bits *= bits;
    }
  else if (fold->op == CUSTOM)
    {
      guint64 slope = (bits >> half) + 1;

      fold->number = x != 0 ? x : fold->number;
      fold->bits = (((fold->bits >> half) + 1) * slope - 1) << half
                   | (fold->bits * slope + bits) % ((guint64) 1 << half);
    }
  else if (fold->count == 0 || (least ? x < fold->number : x > fold->number))
    {
      fold->number = x;
      fold->bits = fold->count;
    }
  fold->count++;
}

/* Returns how far a float may be from the result, which does not depend on the length. */
static double
fold_store (const Fold *fold, Sample *out, gsize i)
{
  if (is_float (out->type) || fold->op == CLWRAP_BUILTIN_MIN || fold->op == CLWRAP_BUILTIN_MAX)
    set_number (out->type, out->data, i, fold->number);
  else
    set_bits (out->type, out->data, i, fold->bits);
  if (!is_float (out->type))
    return 0;
  return 16 * (out->type == CLWRAP_FLOAT ? FLT_EPSILON : DBL_EPSILON) * fold->magnitude;
}

/* Keeps a product from reaching zero or infinity, and a composition from forgetting its start. */
static void
tame (Sample *in, int op)
{
  for (gsize i = 0; i < in->n && (op == CLWRAP_BUILTIN_PRODUCT || op == CUSTOM); i++)
    {
      guint64 bits = bits_at (in->type, in->data, i);

      if (is_float (in->type) && op == CUSTOM)
        set_number (in->type, in->data, i, bits % 64 == 0 ? sample_at (in, i) : 0);
      else if (is_float (in->type))
        set_number (in->type, in->data, i, (bits % 2 == 0 ? 1 : -1) * (i % 9973 == 2 ? 2 : 1));
      else if (op == CUSTOM)
        set_bits (in->type, in->data, i, bits & ~((guint64) 1 << 4 * CLWRAP_TYPE_SIZE (in->type)));
      else
        set_bits (in->type, in->data, i, bits | 1);
    }
  sample_upload (in);
}

/* The variant is the operator, plus 8 times the axis. */
static void
check_reduce (const Round *round)
{
  g_autoptr (GError) error = NULL;
  int which = round->variant % 8;
  ClwrapAxis axis = (ClwrapAxis) (round->variant / 8);
  g_autoptr (ClwrapOp) op = make_op (which, round->type);
  g_autoptr (Sample) in = NULL;
  g_autoptr (Sample) out = NULL;
  g_autofree double *bounds = NULL;
  gsize rows = 1, cols = round->n, length;
  gboolean done;

  if (axis != 0)
    shape_for (round, &rows, &cols);
  length = axis == CLWRAP_EACH_COLUMN ? rows : cols;
  in = sample_new (round, round->type, rows * cols, round->pattern);
  out = output_for (round, is_arg (which) ? CLWRAP_UINT : round->type,
                    axis == CLWRAP_EACH_COLUMN ? cols : rows);
  tame (in, which);
  sample_reshape (in, rows, cols);
  done = axis != 0 ? clwrap_reduce_axis (round->context, in->array, out->array, op, axis, &error)
                   : clwrap_reduce (round->context, in->array, out->array, op, &error);
  bounds = g_new0 (double, out->n + 1);
  if (length == 0 && out->n > 0 && which >= CLWRAP_BUILTIN_MIN && which != CUSTOM)
    assert_fails (done, CLWRAP_ERROR_RANGE,
                  "reduce: there is no minimum or maximum of no elements");
  else
    {
      assert_ok (done);
      for (gsize k = 0; k < out->n; k++)
        {
          Fold fold = fold_start (round->type, which);

          for (gsize j = 0; j < length; j++)
            fold_add (&fold, in, axis == CLWRAP_EACH_COLUMN ? j * cols + k : k * cols + j);
          bounds[k] = fold_store (&fold, out, k);
        }
    }
  assert_sample_near (out, bounds);
}

static void
check_dot (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) a = input_for (round);
  g_autoptr (Sample) b = output_for (round, round->type, round->n);
  g_autoptr (Sample) out = output_for (round, round->type, 1);
  Fold fold = fold_start (round->type, CLWRAP_BUILTIN_SUM);
  double bound;

  assert_ok (clwrap_dot (round->context, a->array, b->array, out->array, &error));
  for (gsize i = 0; i < round->n; i++)
    {
      if (is_float (round->type))
        set_number (a->type, a->data, i, sample_at (a, i) * sample_at (b, i));
      else
        set_bits (a->type, a->data, i,
                  bits_at (a->type, a->data, i) * bits_at (b->type, b->data, i));
      fold_add (&fold, a, i);
    }
  bound = fold_store (&fold, out, 0);
  assert_sample_near (out, &bound);
}

static void
check_map_reduce (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) a = input_for (round);
  g_autoptr (Sample) b = output_for (round, round->type, round->n);
  g_autoptr (ClwrapOp) op = clwrap_op_new ("a ^ b", "0", CLWRAP_OP_COMMUTATIVE);
  guint64 expected = 0, got = 1;

  assert_ok (clwrap_map_reduce_to_host (round->context, &got, op, "a < b ? i * c : 1", &error,
                                        a->array, b->array, 1000003));
  for (gsize i = 0; i < round->n; i++)
    expected ^= sample_at (a, i) < sample_at (b, i) ? (guint64) i * 1000003 : 1;
  g_assert_cmpuint (got, ==, expected);
}

static void
check_scan (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapOp) op = make_op (round->variant, round->type);
  g_autoptr (Sample) in = input_for (round);
  g_autoptr (Sample) out = output_for (round, round->type, round->n);
  g_autofree double *bounds = g_new0 (double, round->n + 1);
  gboolean exclusive = round->number % 2 == 0;
  Fold fold = fold_start (round->type, round->variant);

  tame (in, round->variant);
  if (round->number % 3 == 0)
    {
      clwrap_array_unref (out->array);
      out->array = clwrap_array_ref (in->array);
    }
  else if (round->number % 3 == 1)
    assert_ok (clwrap_array_fetch (out->array, round->context, CLWRAP_FETCH_DEFAULT, &error));
  assert_ok (clwrap_scan (round->context, in->array, out->array, op,
                          exclusive ? CLWRAP_SCAN_EXCLUSIVE : CLWRAP_SCAN_INCLUSIVE, &error));
  for (gsize i = 0; i < round->n; i++)
    {
      if (exclusive)
        bounds[i] = fold_store (&fold, out, i);
      fold_add (&fold, in, i);
      if (!exclusive)
        bounds[i] = fold_store (&fold, out, i);
    }
  assert_sample_near (out, bounds);
}

/* A plain loop is off by several percent here. */
static void
test_long_float_sums (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize n = samples_are_small () ? 3001 : 10000019;
  g_autoptr (ClwrapArray) tenths = array_filled (context, CLWRAP_FLOAT, n, 0.1f);
  double exact = (double) n * 0.1f;
  float sum, again;

  assert_ok (clwrap_reduce_to_host (context, tenths, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpfloat_with_epsilon (sum, exact, exact * 1e-6);
  assert_ok (clwrap_scan (context, tenths, tenths, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  g_assert_cmpfloat_with_epsilon ((double) array_at (tenths, n - 1), exact, exact * 1e-6);

  assert_ok (clwrap_reduce_to_host (context, tenths, &sum, CLWRAP_OP_SUM, &error));
  for (int k = 0; k < 3; k++)
    {
      assert_ok (clwrap_reduce_to_host (context, tenths, &again, CLWRAP_OP_SUM, &error));
      g_assert_cmpfloat (again, ==, sum);
    }
}

static void
test_infinities_and_nan (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize n = samples_are_small () ? 1500 : 200000;
  g_autoptr (ClwrapArray) in = array_filled (context, CLWRAP_FLOAT, n, INFINITY);
  const float nan = NAN;
  guint32 index;
  float result;

  assert_ok (clwrap_reduce_to_host (context, in, &result, CLWRAP_OP_SUM, &error));
  g_assert_cmpfloat (result, ==, INFINITY);
  assert_ok (clwrap_reduce_to_host (context, in, &index, CLWRAP_OP_ARG_MIN, &error));
  g_assert_cmpuint (index, ==, 0);

  assert_ok (clwrap_array_write (in, n / 3, 1, &nan, &error));
  assert_ok (clwrap_array_write (in, n - 2, 1, &nan, &error));
  assert_ok (clwrap_reduce_to_host (context, in, &result, CLWRAP_OP_MAX, &error));
  g_assert_true (isnan (result));
  assert_ok (clwrap_reduce_to_host (context, in, &index, CLWRAP_OP_ARG_MIN, &error));
  g_assert_cmpuint (index, ==, n / 3);
}

static void
test_result_type (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) in = array_filled (context, CLWRAP_CHAR, 1001, -100);
  g_autoptr (ClwrapArray) out = array_filled (context, CLWRAP_LONG, 1001, 0);
  gint32 dot;

  assert_ok (clwrap_dot_to_host (context, in, in, &dot, &error));
  g_assert_cmpint (dot, ==, 10010000);
  assert_ok (clwrap_scan (context, in, out, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  g_assert_cmpint ((gint64) array_at (out, 1000), ==, -100100);
}

/* The result goes to an element of the input, and stays on the device. */
static void
test_arg_of_expression (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) in = ARRAY (context, gint32, 9, 4, 6, 1);
  g_autoptr (ClwrapArray) first = clwrap_array_view (in, 0, 1, NULL);
  guint64 fetched = clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST);

  assert_ok (
      clwrap_map_reduce (context, first, CLWRAP_OP_ARG_MIN, "fabs (b - a) / 8", &error, 5.25, in));
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST), ==,
                    fetched);
  assert_array (in, gint32, 2, 4, 6, 1);
}

void
add_folding_tests (void)
{
  static const char *const whole[] = {
    NULL, "float int/ char*", "ushort/", "char*", "float", "float", "", "uint"
  };
  static const char *const by_row[] = { NULL, "float", "", "", "", "", "", "" };
  static const char *const by_column[] = { NULL, "float/", "", "", "", "", "short*", "" };
  static const char *const scans[] = { NULL, "float int/", "", "double/", "", NULL, NULL, "ulong" };

  for (int op = CLWRAP_BUILTIN_SUM; op <= CUSTOM; op++)
    {
      g_autofree char *reduce = g_strconcat ("reduce/", op_names[op], NULL);
      g_autofree char *rows = g_strconcat ("rows/", op_names[op], NULL);
      g_autofree char *columns = g_strconcat ("columns/", op_names[op], NULL);
      g_autofree char *scan = g_strconcat ("scan/", op_names[op], NULL);

      add_property (reduce, check_reduce, op, whole[op]);
      add_property (rows, check_reduce, op + 8 * CLWRAP_EACH_ROW, by_row[op]);
      add_property (columns, check_reduce, op + 8 * CLWRAP_EACH_COLUMN, by_column[op]);
      if (!is_arg (op))
        add_property (scan, check_scan, op, scans[op]);
    }
  add_property ("dot", check_dot, 0, "float/");
  add_property ("map-reduce", check_map_reduce, 0, "int*");
  add_for_paths ("long-float-sums-are-accurate-and-repeat", test_long_float_sums);
  add_for_paths ("infinities-and-nan-propagate", test_infinities_and_nan);
  add_once ("sums-accumulate-in-the-result-type", test_result_type);
  add_once ("arg-min-of-an-expression", test_arg_of_expression);
}
