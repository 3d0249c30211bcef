/* Precision modes and type parameters. */
#include <complex.h>
#include <float.h>
#include <math.h>

#include "layer/layer.h"
#include "support/support.h"

#define N_FUNCTIONS 10
#define TEMPLATE "kernel void twice (global T *x) { x[get_global_id (0)] *= (T) 2; }"

static GError *error;

static ClwrapProgram *
build (ClwrapContext *context, ClwrapPrecision precision)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autofree char *path = support_data_path ("source/precision.cl");

  clwrap_build_options_set_precision (options, CLWRAP_PRECISION_COMPLEX_DOUBLE);
  clwrap_build_options_set_precision (options, precision);
  clwrap_build_options_set_transient (options, TRUE);
  /* The mode's own names must be safe from these. */
  clwrap_build_options_add_flags (options, "-Dratio=1 -Dre=2 -Dsize=3");
  return clwrap_program_new_from_file (context, path, options, &error);
}

static gboolean
is_single (ClwrapPrecision precision)
{
  return clwrap_precision_get_real_type (precision) == CLWRAP_FLOAT;
}

/* Both take and give reals as doubles. */
static ClwrapArray *
make_array (ClwrapContext *context, ClwrapPrecision precision, const double *values, gsize count)
{
  g_autofree float *floats = g_new (float, count);
  ClwrapArray *array;

  for (gsize i = 0; i < count; i++)
    floats[i] = (float) values[i];
  assert_ok (array = clwrap_array_new_copy (
                 context, clwrap_precision_get_real_type (precision), count,
                 is_single (precision) ? (gconstpointer) floats : values, &error));
  return array;
}

static double
read_real (ClwrapArray *array, gsize index)
{
  gboolean single = clwrap_array_get_element_type (array) == CLWRAP_FLOAT;
  double wide = 0;
  float narrow = 0;

  assert_ok (clwrap_array_read (array, index, 1, single ? (gpointer) &narrow : &wide, &error));
  return single ? narrow : wide;
}

static void
check_facts (ClwrapProgram *program, ClwrapPrecision precision)
{
  gboolean single = is_single (precision);
  gsize real = single ? 4 : 8,
        element = CLWRAP_TYPE_SIZE (clwrap_precision_get_element_type (precision));
  const double expected[] = { (double) real,
                              (double) element,
                              4.0 * (double) real,
                              !single + 2 * (element > real),
                              single ? FLT_EPSILON : DBL_EPSILON,
                              single ? (float) G_PI : G_PI,
                              single ? FLT_MIN : DBL_MIN,
                              single ? FLT_MAX : DBL_MAX,
                              3 };
  g_autoptr (ClwrapArray) out =
      make_array (clwrap_program_get_context (program), precision, (double[10]){ 0 }, 10);
  g_autoptr (ClwrapKernel) kernel = clwrap_kernel_new (program, "facts", &error);

  g_assert_cmpuint (element, ==, precision >= CLWRAP_PRECISION_COMPLEX_FLOAT ? 2 * real : real);
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, out));
  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpfloat (read_real (out, i), ==, expected[i]);
  if (!clwrap_device_has (clwrap_context_get_device (clwrap_program_get_context (program)), "fp64")
      || read_real (out, 9) == (double) real)
    return;
  g_assert_cmpstr (
      clwrap_device_get_text (clwrap_context_get_device (clwrap_program_get_context (program)),
                              CLWRAP_DEVICE_PLATFORM_NAME),
      ==, "Oclgrind");
  g_test_message ("Oclgrind ignores -cl-single-precision-constant");
}

static void
check_functions (ClwrapProgram *program, ClwrapPrecision precision)
{
  /* Every quadrant, both sides of the cut, and a divisor whose square is past a float's range. */
  const double complex as[] = { 3 + 4 * I,       -3 + 0.5 * I,     -0.25 - 7 * I,    2 - I,
                                CMPLX (-4, 0.0), CMPLX (-4, -0.0), -9 + 0x1p-20 * I, 0.5 * I };
  const double complex bs[] = { 1 - 2 * I,           0.125 + 8 * I,         -5,     3 * I,
                                0x1p80 + 0x1p79 * I, 0x1p-80 - 0x1p-79 * I, -1 - I, 7 + I };
  const double real_as[] = { 3, 0.25, 17 }, real_bs[] = { -2, 0x1p80, 3 };
  gboolean is_complex = precision >= CLWRAP_PRECISION_COMPLEX_FLOAT;
  gsize parts = is_complex ? 2 : 1, count = is_complex ? G_N_ELEMENTS (as) : G_N_ELEMENTS (real_as);
  ClwrapContext *context = clwrap_program_get_context (program);
  g_autoptr (ClwrapArray) a =
      make_array (context, precision, is_complex ? (const double *) as : real_as, count * parts);
  g_autoptr (ClwrapArray) b =
      make_array (context, precision, is_complex ? (const double *) bs : real_bs, count * parts);
  g_autoptr (ClwrapArray) out = clwrap_array_new (
      context, clwrap_precision_get_real_type (precision), count * parts * N_FUNCTIONS, &error);
  g_autoptr (ClwrapKernel) kernel = clwrap_kernel_new (program, "functions", &error);

  g_assert_cmphex (clwrap_kernel_get_param_type (kernel, 0), ==,
                   clwrap_precision_get_element_type (precision));
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (count), &error, a, b, out));
  for (gsize i = 0; i < count; i++)
    {
      double complex x = is_complex ? as[i] : real_as[i], y = is_complex ? bs[i] : real_bs[i];
      const double complex expected[N_FUNCTIONS] = { x + y - 1, x * y,       x / y,    conj (x),
                                                     csqrt (x), clog (x),    cexp (x), cabs (x),
                                                     carg (x),  x * conj (x) };

      for (gsize f = 0, at = i * N_FUNCTIONS * parts; f < N_FUNCTIONS; f++, at += parts)
        {
          double complex actual =
              read_real (out, at) + (is_complex ? read_real (out, at + 1) : 0) * I;

          if (!(cabs (actual - expected[f])
                <= 16 * (is_single (precision) ? FLT_EPSILON : DBL_EPSILON) * cabs (expected[f])))
            g_error ("function %zu of pair %zu gives %g%+gi, not %g%+gi", f, i, creal (actual),
                     cimag (actual), creal (expected[f]), cimag (expected[f]));
        }
    }
}

static void
test_mode (gconstpointer name)
{
  ClwrapPrecision precision = clwrap_precision_from_name (name);
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapProgram) program = NULL;

  if (!is_single (precision) && support_lacks (context, "fp64"))
    return;
  layer_reset ();
  assert_ok (program = build (context, precision));
  g_assert_cmpuint (layer_count_calls ("clBuildProgram"), ==, 1);
  /* NVIDIA's compiler remarks on every kernel, but a warning about the source names a line. */
  g_assert_false (g_regex_match_simple (":[0-9]+:", clwrap_program_get_log (program), 0, 0));
  check_facts (program, precision);
  check_functions (program, precision);
}

static void
test_names (void)
{
  g_assert_cmpint (clwrap_precision_from_name (" Double\r\n"), ==, CLWRAP_PRECISION_DOUBLE);
  g_assert_cmpint (clwrap_precision_from_name ("float complex"), ==,
                   CLWRAP_PRECISION_COMPLEX_FLOAT);
  g_assert_cmpint (clwrap_precision_from_name ("COMPLEX_DOUBLE"), ==,
                   CLWRAP_PRECISION_COMPLEX_DOUBLE);
  g_assert_cmpint (clwrap_precision_from_name ("half"), ==, CLWRAP_PRECISION_NONE);
  g_assert_cmpuint (clwrap_precision_get_real_type (99), ==, 0);
  g_assert_cmpuint (clwrap_precision_get_element_type (CLWRAP_PRECISION_NONE), ==, 0);
}

static ClwrapProgram *
instantiate (ClwrapContext *context, ClwrapType type)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();

  clwrap_build_options_define_type (options, "T", CLWRAP_DOUBLE);
  clwrap_build_options_define_type (options, "T", type);
  return clwrap_program_new_from_source (context, "twice.cl", TEMPLATE, options, &error);
}

/* The second context finds each variant on disk. */
static void
test_templates (void)
{
  const ClwrapType types[] = { CLWRAP_INT, CLWRAP_VECTOR (CLWRAP_FLOAT, 4) };

  for (guint64 warm = 0; warm < 2; warm++)
    {
      g_autoptr (ClwrapContext) context = support_context ();
      float floats[4] = { 1, 2, 3, 4.5f };
      int number = 21;

      for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
        {
          g_autoptr (ClwrapProgram) program = instantiate (context, types[i]);
          g_autoptr (ClwrapKernel) kernel = clwrap_kernel_new (program, "twice", &error);

          g_assert_cmphex (clwrap_kernel_get_param_type (kernel, 0), ==, types[i]);
          assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (1), &error,
                                        i == 0 ? clwrap_host_inout (&number, 1)
                                               : clwrap_host_inout (floats, 4)));
        }
      g_assert_cmpint (number, ==, 42);
      g_assert_cmpfloat (floats[3], ==, 9);
      g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS), ==,
                        2 * warm);
    }
}

static void
test_nonsense (void)
{
  g_autoptr (ClwrapContext) context = support_context ();

  assert_fails (build (context, 99), CLWRAP_ERROR_INVALID, "*precision*");
  assert_fails (instantiate (context, CLWRAP_STRUCT (GError)), CLWRAP_ERROR_INVALID,
                "*'T'*scalar or a vector*");
  assert_fails (instantiate (context, 0), CLWRAP_ERROR_INVALID, "*'T'*");
}

static void
test_without_fp64 (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) mode = NULL;
  g_autoptr (ClwrapProgram) instance = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_passed ();
      return;
    }
  layer_play (LAYER_NO_FP64);
  context = support_context ();
  assert_fails (build (context, CLWRAP_PRECISION_DOUBLE), CLWRAP_ERROR_UNSUPPORTED,
                "cannot build *precision.cl: the precision double needs fp64, which * lacks");
  assert_fails (build (context, CLWRAP_PRECISION_COMPLEX_DOUBLE), CLWRAP_ERROR_UNSUPPORTED,
                "*complex-double needs fp64*");
  assert_fails (instantiate (context, CLWRAP_VECTOR (CLWRAP_DOUBLE, 2)), CLWRAP_ERROR_UNSUPPORTED,
                "*double as the type T needs fp64*");
  assert_ok (mode = build (context, CLWRAP_PRECISION_COMPLEX_FLOAT));
  assert_ok (instance = instantiate (context, CLWRAP_INT));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_data_func ("/precision/float", "float", test_mode);
  g_test_add_data_func ("/precision/double", "double", test_mode);
  g_test_add_data_func ("/precision/complex-float", "complex-float", test_mode);
  g_test_add_data_func ("/precision/complex-double", "complex-double", test_mode);
  g_test_add_func ("/precision/names", test_names);
  g_test_add_func ("/precision/each-type-is-cached-on-its-own", test_templates);
  g_test_add_func ("/precision/nonsense", test_nonsense);
  g_test_add_func ("/precision/without-fp64", test_without_fp64);
  return support_run ();
}
