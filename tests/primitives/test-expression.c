/* Numbers, tables, helpers and struct operands in expressions, and what their errors say. */
#include <CL/cl_platform.h>
#include <complex.h>
#include <stdbool.h>

#include "primitives/samples.h"

typedef struct
{
  float x, y, z;
} Vector;

/* The kernels have a type of this name too. */
typedef struct
{
  Vector pos;
  cl_half level;
  gint16 tags[2];
  float complex phase;
} Place;

typedef struct
{
  float least, most;
} Range;

static const ClwrapDescription *
describe_place (void)
{
  return clwrap_describe (Place, NULL, (pos, clwrap_describe (Vector, NULL, x, y, z)),
                          (level, CLWRAP_HALF), tags, phase);
}

/* Runs a map with an output of its own for each text.  Its elements are in row k of the result. */
static ClwrapArray *
map_each (ClwrapContext *context, ClwrapType type, gsize length, const char *const *texts,
          const ClwrapArg *args, gsize n_args)
{
  g_autoptr (GError) error = NULL;
  guint count = g_strv_length ((char **) texts);
  ClwrapArray *all = array_filled (context, type, count * length, 0);
  ClwrapOutput results[16];

  for (guint k = 0; k < count; k++)
    results[k] =
        (ClwrapOutput){ clwrap_array_view (all, k * length, length, NULL), texts[k], NULL };
  assert_ok (clwrap_map_manyv (context, results, count, args, n_args, &error));
  for (guint k = 0; k < count; k++)
    clwrap_array_unref (results[k].out);
  return all;
}

#define MAP_EACH(context, type, length, args, ...)                                   \
  map_each (context, type, length, (const char *const[]){ __VA_ARGS__, NULL }, args, \
            G_N_ELEMENTS (args))

static void
test_numbers_keep_their_types (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) ints = ARRAY (context, gint32, 16777217, -6);
  g_autoptr (ClwrapArray) out = NULL;
  const ClwrapArg args[] = { clwrap_arg (ints),        clwrap_arg (1.0),
                             clwrap_arg ((guint64) 2), clwrap_arg (2u),
                             clwrap_arg_unsigned (2),  clwrap_arg_real (1),
                             clwrap_arg ((guint8) 2),  clwrap_named ("plane", 7) };

  if (support_lacks (context, "fp64"))
    return;
  out = MAP_EACH (context, CLWRAP_INT, 2, args, "a * b", "a / c", "a / d", "a / e", "a * f",
                  "a / g", "sqrt (max (a, 0.0))", "abs (a) - 7 < 0", "(si - 3) / 2 + plane");
  assert_array (out, gint32, 16777217, -6, 8388608, -3, 8388608, 2147483645, 8388608, 2147483645,
                16777216, -6, 8388608, -3, 4096, 0, 0, 1, 6, 6);
}

static void
test_integers_are_as_in_c (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) ints = ARRAY (context, gint32, 1, 4);
  g_autoptr (ClwrapArray) out = NULL;
  const ClwrapArg args[] = {
    clwrap_arg (ints), clwrap_helpers ("#define OFFSET (-3)\n"
                                       "typedef enum { none, THREE = 1 + 2, plane } Shape;")
  };

  out = MAP_EACH (context, CLWRAP_LONG, 2, args, "a * 0x9E3779B97F4A7C15ULL >> 60",
                  "(unsigned long long) -a >> 60", "abs (i - 2)", "-abs (a - 3u)", "abs (~0u) + 0l",
                  "-abs (a + OFFSET)", "-abs (a - THREE)", "-abs (a - 0b11)", "a == plane");
  assert_array (out, gint64, 9, 7, 15, 15, 2, 1, -2, -1, G_MAXUINT32, G_MAXUINT32, -2, -1, -2, -1,
                -2, -1, 0, 1);
}

static void
test_select_takes_any_condition (ClwrapContext *context)
{
  const cl_uchar4 mask = { { 255, 0, 128, 0 } };
  g_autoptr (ClwrapArray) out = NULL;
  const ClwrapArg args[] = { clwrap_value (mask), clwrap_arg (5) };

  out = MAP_EACH (context, CLWRAP_VECTOR (CLWRAP_INT, 4), 1, args, "select ((int4) (1), 2, a)",
                  "select ((int4) (1), 2, b > 0)", "select ((int4) (1), 2, b < 0)");
  assert_array (out, gint32, 2, 1, 2, 1, 2, 2, 2, 2, 1, 1, 1, 1);
}

static void
test_a_helper_takes_a_real_for_a_complex_number (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) out = NULL;
  const ClwrapArg args[] = {
    clwrap_arg (3.0f),
    clwrap_helpers ("typedef element Wave;\nelement mixed (float k, const element z, Wave w)\n"
                    "{ return k * element_mul (z, w); }")
  };

  out = MAP_EACH (context, CLWRAP_COMPLEX_FLOAT, 1, args, "mixed (2, a, I)", "mixed (a, I, 5)");
  assert_array (out, float, 0, 6, 0, 15);
}

/* In a reduction, T is also the type that the operator works in. */
static void
test_a_field_may_be_called_t (ClwrapContext *context)
{
  typedef struct
  {
    float T;
  } Cell;
  const Cell cells[] = { { 300 }, { 20 } };
  g_autoptr (GError) error = NULL;
  float sum;

  assert_ok (clwrap_map_reduce_to_host (
      context, &sum, CLWRAP_OP_SUM, "a.T / (T) 2", &error,
      clwrap_described (clwrap_describe (Cell, NULL, T), clwrap_host_in (cells, 2))));
  g_assert_cmpfloat (sum, ==, 160);
}

/* The parser cannot see through the macro, or into the statements. */
static void
test_arg_max_compares_in_the_expressions_type (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) ints = ARRAY (context, gint32, 1, 9, 5);
  g_autoptr (ClwrapArray) all = array_filled (context, CLWRAP_INT, 6, 0);
  ClwrapOutput results[] = {
    { NULL, "a / 10.0f", CLWRAP_OP_ARG_MAX },
    { NULL, "TENTH (a)", CLWRAP_OP_ARG_MAX },
    { NULL, "({ float t = TENTH (a) - 0.5f; t * t; })", CLWRAP_OP_ARG_MIN },
    { NULL, "SAME (a + (1l << 60))", CLWRAP_OP_ARG_MAX },
    { NULL, "SAME (a == 5 ? NAN : -a)", CLWRAP_OP_ARG_MIN },
    { NULL, "i - a", CLWRAP_OP_ARG_MIN },
  };

  for (gsize k = 0; k < G_N_ELEMENTS (results); k++)
    results[k].out = clwrap_array_view (all, k, 1, NULL);
  assert_ok (
      clwrap_reduce_many (context, results, G_N_ELEMENTS (results), CLWRAP_OVER_ALL, &error, ints,
                          clwrap_helpers ("#define TENTH(n) ((n) / 10.0f)\n#define SAME(n) (n)")));
  assert_array (all, gint32, 1, 1, 2, 1, 2, 1);
  for (gsize k = 0; k < G_N_ELEMENTS (results); k++)
    clwrap_array_unref (results[k].out);
}

/* Each edge and its two neighbours, as NumPy's linspace() gives the edges. */
static void
test_an_edge_belongs_to_the_bin_it_starts (ClwrapContext *context)
{
  static const double cases[][3] = {
    { 0, 410, 10 }, { 0, 3, 48 }, { 0.1, 0.5, 4 }, { -7.3, 1e4, 997 }, { 1e6, 1e6 + 1, 300 }
  };

  for (gsize c = 0; c < G_N_ELEMENTS (cases); c++)
    {
      g_autoptr (GError) error = NULL;
      double lower = cases[c][0], upper = cases[c][1];
      gsize bins = (gsize) cases[c][2], n = 3 * (bins + 1);
      g_autofree float *values = g_new (float, n);
      g_autofree guint32 *expected = g_new0 (guint32, bins);
      g_autoptr (ClwrapArray) counts = array_filled (context, CLWRAP_UINT, bins, 0);
      g_autoptr (ClwrapArray) in = NULL;

      for (gsize k = 0; k <= bins; k++)
        {
          volatile double product = (double) k * ((upper - lower) / (double) bins);

          values[3 * k] = (float) (k < bins ? lower + product : upper);
          values[3 * k + 1] = nextafterf (values[3 * k], k == 0 ? values[0] : -INFINITY);
          values[3 * k + 2] = nextafterf (values[3 * k], k == 0 ? values[0] : INFINITY);
        }
      for (gsize i = 0; i < n; i++)
        for (gsize k = 0; k < bins; k++)
          expected[k] += values[i] >= values[3 * k] && values[i] < values[3 * k + 3];
      in = array_of (context, CLWRAP_FLOAT, n, values);
      assert_ok (clwrap_histogram (context, in, counts, lower, upper, &error));
      assert_array_bytes (counts, expected, bins * sizeof *expected);
    }
}

/* Release 1.0 ran these, which the parser must not spoil. */
static void
test_plain_opencl_c_keeps_its_meaning (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) ints = ARRAY (context, gint32, -3, G_MININT32);
  g_autoptr (ClwrapArray) out = NULL;
  const ClwrapArg args[] = { clwrap_arg (ints), clwrap_arg_signed (200), clwrap_named ("at3", 2) };

  out = MAP_EACH (context, CLWRAP_LONG, 2, args, "abs (a)", "mul24 (a % 5, b)",
                  "((uchar2) ((uchar) b) + (uchar2) (100)).x / at3",
                  "((int2) (a, 1) < (int2) (0)).x", "({ int c[2] = { 5, 6 }; c[i]; })",
                  "i[(constant char *) \"AB\"]", "\n#define TWICE(n) n + n\nTWICE (b)");
  assert_array (out, gint64, 3, 2147483648, -600, -600, 22, 22, -1, -1, 5, 6, 'A', 'B', 400, 400);
}

static void
test_tables_are_checked_against_their_bounds (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) indices = ARRAY (context, gint32, 1, -1, 6, 5);
  g_autoptr (ClwrapArray) flat = ARRAY (context, float, 10, 11, 12, 13, 14, 15);
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (flat, 2, 3, NULL);
  g_autoptr (ClwrapArray) corner = clwrap_array_view_2d (matrix, 0, 1, 2, 2, NULL);
  g_autoptr (ClwrapArray) none = array_filled (context, CLWRAP_FLOAT, 0, 0);
  g_autoptr (ClwrapArray) out = NULL;
  const cl_float2 pairs[] = { { { 1, 2 } }, { { 3, 4 } } };
  const ClwrapArg args[] = { clwrap_arg (indices), clwrap_arg (matrix), clwrap_arg (corner),
                             clwrap_host_in (pairs, 2), clwrap_arg (none) };

  out = MAP_EACH (context, CLWRAP_FLOAT, 4, args, "b[a]", "b[a][i + 2]", "c[i]", "c[i][1]",
                  "d[a].y + e[0]", "a - a[si - 1]", "b[a[a[0] + 2]]");
  assert_array (out, float, 11, 0, 0, 15, 15, 0, 0, 0, 11, 12, 14, 15, 12, 15, 0, 0, 4, 0, 0, 0, 1,
                -2, 7, -1, 15, 15, 15, 15);
}

static void
test_a_table_is_read_before_it_is_written (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) numbers = array_filled (context, CLWRAP_INT, 1000, 0);

  assert_ok (clwrap_iota (context, numbers, 0, 1, &error));
  assert_ok (clwrap_map (context, numbers, "a[999 - i]", &error, numbers));
  for (gsize i = 0; i < 1000; i += 111)
    g_assert_cmpfloat (array_at (numbers, i), ==, 999 - i);
}

/* The helpers take names that the kernels use for a function, a macro and a kernel. */
static void
test_structs_values_and_helpers (ClwrapContext *context)
{
  static const char helpers[] = "typedef float Values;\nconstant int GROUP = 3;\n"
                                "Values evaluate (Vector v) { return v.x + v.y + v.z; }\n"
                                "element map (element z) { return element_mul (z, z); }";
  g_autoptr (GError) error = NULL;
  Place places[2] = { { { 1, 2, 3 }, 0x3e00, { 4, 5 }, 1 + 2 * I },
                      { { 6, 7, 8 }, 0xc000, { 9, 10 }, 3 * I } },
        got[2];
  g_autoptr (ClwrapArray) out = array_filled (context, CLWRAP_STRUCT (Place), 2, 0);
  const Vector shift = { 10, 20, 30 };
  float complex unit = I;
  bool yes = true;

  assert_ok (
      clwrap_map (context, out,
                  "(Place) { { max (evaluate (a.pos), 7), b.y, GROUP }, a.level * 2, { a.tags[1], "
                  "d }, map (a.phase) * c + 1 }",
                  &error, clwrap_described (describe_place (), clwrap_host_in (places, 2)),
                  clwrap_helpers (helpers),
                  clwrap_described (clwrap_describe (Vector, NULL, x, y, z), clwrap_value (shift)),
                  clwrap_value (unit), clwrap_value (yes)));
  assert_ok (clwrap_array_read (out, 0, 2, got, &error));
  g_assert_true (got[0].pos.x == 7 && got[1].pos.x == 21 && got[1].pos.y == 20
                 && got[1].pos.z == 3);
  g_assert_true (got[0].level == 0x4200 && got[1].level == 0xc400 && got[1].tags[0] == 10
                 && got[1].tags[1] == 1);
  g_assert_true (got[0].phase == -3 - 3 * I && got[1].phase == 1 - 9 * I);
}

static void
test_a_result_is_described_as_an_inner_struct (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapOp) add = clwrap_op_new ("(Vector) { a.x + b.x, a.y + b.y, a.z + b.z }",
                                            "(Vector) { 0, 0, 0 }", CLWRAP_OP_COMMUTATIVE);
  const Place places[2] = { { .pos = { 1, 2, 3 } }, { .pos = { 6, 7, 8 } } };
  Vector sum;

  assert_ok (
      clwrap_map_reduce_to_host (context, &sum, add, "a.pos", &error,
                                 clwrap_described (describe_place (), clwrap_host_in (places, 2))));
  g_assert_true (sum.x == 7 && sum.y == 9 && sum.z == 11);
}

static void
test_results_come_to_the_host_in_their_types (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapOp) join =
      clwrap_op_new ("(Range) { min (a.least, b.least), max (a.most, b.most) }",
                     "(Range) { INFINITY, -INFINITY }", CLWRAP_OP_COMMUTATIVE);
  g_autoptr (ClwrapArray) ranges = ARRAY (context, Range, { 1, 2 }, { -3, 4 });
  g_autoptr (ClwrapArray) phases = clwrap_array_reinterpret (ranges, CLWRAP_COMPLEX_FLOAT, NULL);
  g_autoptr (ClwrapArray) pairs =
      clwrap_array_reinterpret (ranges, CLWRAP_VECTOR (CLWRAP_FLOAT, 2), NULL);
  float complex product;
  float lanes;
  Range all;

  assert_ok (
      clwrap_array_set_description (ranges, clwrap_describe (Range, NULL, least, most), &error));
  assert_ok (clwrap_reduce_to_host (context, ranges, &all, join, &error));
  g_assert_true (all.least == -3 && all.most == 4);
  assert_ok (clwrap_dot_to_host (context, phases, phases, &product, &error));
  g_assert_true (product == -10 - 20 * I);
  assert_ok (clwrap_reduce_to_host (context, phases, &product, CLWRAP_OP_PRODUCT, &error));
  g_assert_true (product == -11 - 2 * I);
  assert_ok (clwrap_dot_to_host (context, pairs, pairs, &lanes, &error));
  g_assert_cmpfloat (lanes, ==, 30);
}

/* A CPU runs a long map lane by lane if it can tell that the lanes do not mix.  A short one never
 * is.
 */
static void
test_long_maps_over_vectors_give_the_same (ClwrapContext *context)
{
  static const char *const texts[] = {
    "(a + b) / c ^ ~a >> 1",     "add_sat (a, convert_uchar4_sat (b * 1.5f - (float4) (99)))",
    "add_sat (a & b, a)",        "a.wzyx",
    "a + (uchar4) (1, 2, 3, 4)", "(a > b) / 2",
  };
  g_autoptr (GError) error = NULL;
  const ClwrapType type = CLWRAP_VECTOR (CLWRAP_UCHAR, 4);
  guint32 bits[2][100], expected[100];
  g_autoptr (ClwrapArray) a = array_filled (context, type, 20000, 0);
  g_autoptr (ClwrapArray) b = array_filled (context, type, 20000, 0);
  g_autoptr (ClwrapArray) out = array_filled (context, type, 20000, 0);
  g_autoptr (ClwrapArray) last = clwrap_array_view (out, 19900, 100, NULL);
  g_autoptr (ClwrapArray) few = array_filled (context, type, 100, 0);

  for (gsize k = 0; k < 200; k++)
    bits[k % 2][k / 2] = (guint32) g_test_rand_int ();
  assert_ok (clwrap_array_write (a, 19900, 100, bits[0], &error)
             && clwrap_array_write (b, 19900, 100, bits[1], &error));
  for (gsize k = 0; k < (g_test_thorough () ? G_N_ELEMENTS (texts) : 3); k++)
    {
      assert_ok (clwrap_map (context, few, texts[k], &error,
                             clwrap_arg_host (type, bits[0], 100, CLWRAP_READ),
                             clwrap_arg_host (type, bits[1], 100, CLWRAP_READ), 3));
      assert_ok (clwrap_array_read (few, 0, 100, expected, &error));
      assert_ok (clwrap_map (context, out, texts[k], &error, a, b, 3));
      assert_array_bytes (last, expected, sizeof expected);
    }
}

static void
test_errors_are_about_the_callers_text (ClwrapContext *context)
{
  static const char *const cases[][2] = {
    { "max (a, 0) + oops", "map: the expression 'max (a, 0) + oops' does not compile: "
                           "expression:1:14: error: use of undeclared identifier 'oops'*" },
    { "p.speed", "*: expression:1:3: error: no field 'speed' of Place is described" },
    { "p.pos", "*: it gives Vector, but the result is of float" },
    { "r.least", "*: the 8-byte struct has no fields until it is described*" },
    { "a +\n a[0.5f]", "*: expression:2:4: error: an index into 'a' is float, not an integer" },
    { "abs (a)", "*abs() is for integers; write fabs()" },
    { "p.phase < 1", "*:1:9: error: complex numbers have no operator <" },
    { "sqrt (p.phase)", "*sqrt() takes no complex number*" },
    { "p.phase * unknown (a)", "*whether this is real or complex*" },
    { "({ p.phase * p.phase; }).x", "*write a helper function" },
    { "p.phase * (a", "*:1:13: error: this is not how an expression goes on*" },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) out = ARRAY (context, float, 1, 2);
  const char *square = "#define SQUARE(v) ((v) * (v))";
  g_autoptr (GString) deep = g_string_new ("p.phase");
  const Place place = { 0 };
  const Range range = { 0 };
  const ClwrapArg args[] = { clwrap_arg (out),
                             clwrap_named (
                                 "p", clwrap_described (describe_place (), clwrap_value (place))),
                             clwrap_named ("r", clwrap_value (range)) };

  for (gsize k = 0; k < G_N_ELEMENTS (cases); k++)
    assert_fails (clwrap_mapv (context, out, cases[k][0], args, G_N_ELEMENTS (args), &error),
                  CLWRAP_ERROR_BUILD, cases[k][1]);
  for (int k = 0; k < 20000; k++)
    g_string_append_c (g_string_prepend (deep, "-("), ')');
  assert_fails (clwrap_mapv (context, out, deep->str, args, G_N_ELEMENTS (args), &error),
                CLWRAP_ERROR_BUILD, "*nested too deeply");
  assert_fails (clwrap_map (context, out, "twice (a)", &error, out,
                            clwrap_helpers ("float twice (float v)\n{ return v * too; }")),
                CLWRAP_ERROR_BUILD,
                "map: the expression 'twice (a)' or a helper does not compile: helpers:2:14: "
                "error: use of undeclared identifier 'too'*");
  assert_fails (
      clwrap_map (context, out, "-abs (SQUARE (2)) + a", &error, out, clwrap_helpers (square)),
      CLWRAP_ERROR_BUILD, "*:1:7: error: abs() needs to know this type*");
  assert_fails (
      clwrap_map (context, out, "SQUARE (p.phase).x", &error, args[1], clwrap_helpers (square)),
      CLWRAP_ERROR_BUILD, "*:1:9: error: a macro cannot take a complex number*");
  assert_array (out, float, 1, 2);
}

static void
test_errors_are_about_the_callers_arguments (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) out = ARRAY (context, float, 1, 2, 3, 4);
  g_autoptr (ClwrapArray) frozen = clwrap_array_view_read_only (out);
  g_autoptr (ClwrapArray) square = clwrap_array_reshape (out, 2, 2, NULL);
  g_autoptr (ClwrapArray) three = ARRAY (context, float, 1, 2, 3);
  g_autoptr (ClwrapArray) one = ARRAY (context, float, 1);
  g_autoptr (ClwrapArray) vectors =
      clwrap_array_reinterpret (out, CLWRAP_VECTOR (CLWRAP_FLOAT, 4), NULL);
  g_autoptr (ClwrapArray) phase = array_filled (context, CLWRAP_COMPLEX_FLOAT, 1, 0);
  g_autoptr (ClwrapArray) huge = array_filled (context, clwrap_type_struct (2000), 1, 0);
  g_autoptr (ClwrapOp) first = clwrap_op_new ("a", "(T) { 0 }", CLWRAP_OP_ORDERED);
  g_autoptr (ClwrapMapping) mapping = NULL;
  ClwrapOutput results[17] = { { out, "1", NULL }, { square, "2", NULL } };

  assert_fails (
      clwrap_map (context, frozen, "a * b", &error, one, 2.0), CLWRAP_ERROR_ARGUMENT,
      "map: argument 'out' was given an array of float to write, but the view is read-only");
  assert_fails (clwrap_map (context, out, "a * b", &error, one, 1e300), CLWRAP_ERROR_ARGUMENT,
                "map: argument 'b' was given the number 1e+300, which does not fit float");
  assert_ok (mapping = clwrap_array_map (one, CLWRAP_READ_WRITE, &error));
  assert_fails (clwrap_map (context, out, "a * b", &error, one, 2.0), CLWRAP_ERROR_BUSY,
                "map: argument 'a': *");
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  assert_fails (
      clwrap_map (context, square, "a", &error, three), CLWRAP_ERROR_RANGE,
      "map: 'a' has length 3, but needs 4, or 1; nor does its shape, 1 x 3, broadcast to 2 x 2");
  assert_fails (clwrap_map_many (context, results, 2, &error), CLWRAP_ERROR_INVALID,
                "map: 'out 2' overlaps 'out 1'");
  results[1].out = three;
  assert_fails (clwrap_map_many (context, results, 2, &error), CLWRAP_ERROR_RANGE,
                "map: 'out 2' has length 3, but needs 4");
  for (gsize k = 0; k < G_N_ELEMENTS (results); k++)
    results[k] = results[0];
  assert_fails (clwrap_map_many (context, results, 17, &error), CLWRAP_ERROR_LIMIT,
                "map: 17 results are more than the 16 allowed");
  assert_fails (clwrap_map_reduce (context, one, CLWRAP_OP_SUM, "a[0]", &error, out),
                CLWRAP_ERROR_ARGUMENT, "*nothing gives the length");
  assert_fails (clwrap_reduce (context, vectors, one, CLWRAP_OP_SUM, &error), CLWRAP_ERROR_INVALID,
                "reduce: 'in' is of float4, but 'out' is of float");
  assert_fails (clwrap_reduce (context, phase, phase, CLWRAP_OP_MAX, &error), CLWRAP_ERROR_INVALID,
                "reduce: elements of float complex have no order*");
  assert_fails (clwrap_reduce (context, huge, huge, CLWRAP_OP_SUM, &error), CLWRAP_ERROR_INVALID,
                "reduce: a built-in operator does not take 2000-byte struct*");
  assert_fails (clwrap_reduce (context, huge, huge, first, &error), CLWRAP_ERROR_LIMIT,
                "reduce: the results take 2000 bytes together, and 1024 are allowed");
  assert_fails (clwrap_dot (context, phase, phase, one, &error), CLWRAP_ERROR_INVALID,
                "dot: float complex times float complex does not give float");
  assert_fails (clwrap_sort (context, huge, NULL, CLWRAP_ASCENDING, &error), CLWRAP_ERROR_INVALID,
                "sort: 'keys' has a 2000-byte struct, which has no order until it is described");
  assert_array (out, float, 1, 2, 3, 4);
}

int
main (int argc, char **argv)
{
  int status;

  support_init (&argc, &argv);
  samples_start ();
  add_once ("numbers-keep-their-types", test_numbers_keep_their_types);
  add_once ("integers-are-as-in-c", test_integers_are_as_in_c);
  add_once ("select-takes-any-condition", test_select_takes_any_condition);
  add_once ("a-helper-takes-a-real-for-a-complex-number",
            test_a_helper_takes_a_real_for_a_complex_number);
  add_once ("a-field-may-be-called-t", test_a_field_may_be_called_t);
  add_once ("arg-max-compares-in-the-expressions-type",
            test_arg_max_compares_in_the_expressions_type);
  add_for_paths ("an-edge-belongs-to-the-bin-it-starts", test_an_edge_belongs_to_the_bin_it_starts);
  add_once ("plain-opencl-c-keeps-its-meaning", test_plain_opencl_c_keeps_its_meaning);
  add_once ("tables-are-checked-against-their-bounds",
            test_tables_are_checked_against_their_bounds);
  add_once ("a-table-is-read-before-it-is-written", test_a_table_is_read_before_it_is_written);
  add_once ("structs-values-and-helpers", test_structs_values_and_helpers);
  add_once ("a-result-is-described-as-an-inner-struct",
            test_a_result_is_described_as_an_inner_struct);
  add_once ("results-come-to-the-host-in-their-types",
            test_results_come_to_the_host_in_their_types);
  add_once ("long-maps-over-vectors-give-the-same", test_long_maps_over_vectors_give_the_same);
  add_once ("errors-are-about-the-callers-text", test_errors_are_about_the_callers_text);
  add_once ("errors-are-about-the-callers-arguments", test_errors_are_about_the_callers_arguments);
  status = support_run ();
  samples_end ();
  return status;
}
