/* What fits which parameter, and what a caller is told when it does not. */
#include <CL/cl_platform.h>
#include <math.h>

#include "support/kernels.h"

#define ONE clwrap_range_1d (1)
#define refused(call, pattern) assert_fails (call, CLWRAP_ERROR_ARGUMENT, pattern)

typedef struct
{
  int id;
  float weight;
  int next;
} Node;

static Rig *
rig (void)
{
  return rig_get ("arguments.cl", TRUE);
}

static ClwrapKernel *
kernel (const char *name)
{
  return rig_kernel (rig (), name);
}

static ClwrapArray *
array (ClwrapType type, gsize length)
{
  return new_array (rig ()->context, type, length);
}

static void
test_wrong_calls_name_the_argument (void)
{
  g_autoptr (ClwrapArray) floats = array (CLWRAP_FLOAT, 4);
  g_autoptr (ClwrapArray) ints = array (CLWRAP_INT, 4);
  ClwrapKernel *saxpy = kernel ("saxpy");
  g_autoptr (GError) error = NULL;
  float plain[4] = { 0 };

  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, floats, ints),
           "saxpy (arguments.cl): argument 2 'global float *y' was given an array of int");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, 7, floats),
           "*argument 1 'global const float *x' was given the number 7");
  refused (clwrap_kernel_run (saxpy, ONE, &error, floats, floats, floats),
           "*argument 0 'float a' was given an array of float");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, floats),
           "*argument 2 'global float *y' was not given");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, floats, floats, 1),
           "*4 arguments were given, but saxpy (*) takes 3");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, plain, floats),
           "*argument 1*a bare pointer*clwrap_host_in*");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, clwrap_local (CLWRAP_FLOAT, 4), floats),
           "*argument 1*local memory of float");
  refused (clwrap_kernel_run (saxpy, ONE, &error, NULL, floats, floats), "*argument 0*NULL");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, clwrap_overwrite (floats), NULL),
           "*argument 1*cannot write*");
  refused (clwrap_kernel_run (saxpy, ONE, &error, clwrap_in (2), floats, floats),
           "*argument 0*a direction*");
  refused (clwrap_kernel_run (kernel ("lookup"), ONE, &error, ints, ints, ints),
           "*argument 1 'local int *scratch' was given an array of int; use clwrap_local()");
  g_assert_cmpuint (counted (clwrap_array_get_context (ints), CLWRAP_COUNTER_LAUNCHES), ==, 0);
}

static void
test_habits_of_plain_opencl_get_a_hint (void)
{
  ClwrapKernel *saxpy = kernel ("saxpy"), *lookup = kernel ("lookup");
  g_autoptr (GError) error = NULL;
  float matrix[2][3] = { { 0 } };

  refused (clwrap_kernel_bind (lookup, &error, NULL, NULL), "*given NULL; use clwrap_local()");
  refused (clwrap_kernel_bind (lookup, &error, NULL, 64), "*the number 64; use clwrap_local()");
  refused (clwrap_kernel_bind (lookup, &error, NULL, clwrap_local (sizeof (int), 16)),
           "*clwrap_local() takes a type*");
  refused (clwrap_kernel_bind (saxpy, &error, 2, 0), "*the number 0; *nullptr in C++");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 2, clwrap_host_in (matrix, 6), NULL),
           "*12-byte struct; point to a float, as in &matrix[0][0]*");
}

static void
test_whole_numbers_keep_their_value (void)
{
  const gint64 lowest[] = { -128, 0, G_MININT16, G_MININT32, 0, G_MININT64, 0 };
  const gint64 highest[] = { 127, 255, G_MAXINT16, G_MAXINT32, G_MAXUINT32, G_MAXINT64, -1 };
  const gint64 converted[] = { -56, 200, 1, 2, 3, -1000000000000, 5 };
  ClwrapKernel *integers = kernel ("integers");
  g_autoptr (GError) error = NULL;
  gint64 out[7];

  assert_ok (clwrap_kernel_run (integers, ONE, &error, -128, 0, G_MININT16, G_MININT32, 0,
                                G_MININT64, 0, clwrap_host_out (out, 7)));
  assert_bytes (out, lowest, sizeof lowest);
  assert_ok (clwrap_kernel_run (integers, ONE, &error, 127, 255, G_MAXINT16, G_MAXINT32,
                                G_MAXUINT32, G_MAXINT64, G_MAXUINT64, clwrap_host_out (out, 7)));
  assert_bytes (out, highest, sizeof highest);
  assert_ok (clwrap_kernel_run (integers, ONE, &error, (char) -56, (char) -56, (_Bool) 1, 2.0, 3.0f,
                                -1e12, 5, clwrap_host_out (out, 7)));
  assert_bytes (out, converted, sizeof converted);
}

static void
test_numbers_that_would_change_are_refused (void)
{
  const struct
  {
    const char *name;
    ClwrapArg arg;
    const char *pattern;
  } cases[] = {
    { "c", clwrap_arg (128), "*the number 128, which does not fit char" },
    { "c", clwrap_arg (-129), "*-129*" },
    { "uc", clwrap_arg (256), "*256*uchar" },
    { "s", clwrap_arg (32768), "*32768*short" },
    { "i", clwrap_arg (2.5), "*argument 3 'int i' was given the number 2.5,*" },
    { "i", clwrap_arg (NAN), "*nan*" },
    { "i", clwrap_arg (0x80000000u), "*2147483648*" },
    { "u", clwrap_arg (-1), "*-1, which does not fit uint" },
    { "l", clwrap_arg (G_MAXUINT64), "*18446744073709551615*long" },
    { "l", clwrap_arg (0x1p63), "*long" },
    { "ul", clwrap_arg (0x1p64), "*ulong" },
    { "ul", clwrap_arg (-1.0), "*-1,*ulong" },
  };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    refused (clwrap_kernel_bind (kernel ("integers"), &error,
                                 clwrap_named (cases[i].name, cases[i].arg)),
             cases[i].pattern);
  refused (clwrap_kernel_bind (kernel ("store"), &error, 1e300),
           "*'real value' was given the number 1e+300, which does not fit float");
  refused (clwrap_kernel_bind (kernel ("store"), &error, 1e-300), "*1e-300*");
  refused (clwrap_kernel_bind (kernel ("store"), &error, 16777217), "*16777217*");
}

static void
test_fractions_round_as_in_c (void)
{
  const double values[] = { 0.1, 5, -0.0, 16777216, INFINITY, G_MAXFLOAT };
  g_autoptr (GError) error = NULL;
  float out = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    {
      float expected = (float) values[i];

      assert_ok (
          clwrap_kernel_run (kernel ("store"), ONE, &error, values[i], clwrap_host_out (&out, 1)));
      assert_bytes (&out, &expected, sizeof expected);
    }
  assert_ok (clwrap_kernel_run (kernel ("store"), ONE, &error, 5, clwrap_host_out (&out, 1)));
  g_assert_cmpfloat (out, ==, 5);
}

static void
test_doubles_and_halves (void)
{
  const char *source = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                       "kernel void f (double d, global const half *h, global double *out) { *out "
                       "= d + vload_half (0, h); }";
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) f = NULL;
  g_autoptr (GError) error = NULL;
  const cl_half two = 0x4000;
  double out = 0;

  if (support_lacks (rig ()->context, "fp64"))
    return;
  assert_ok (program =
                 clwrap_program_new_from_source (rig ()->context, "f.cl", source, NULL, &error));
  assert_ok (f = clwrap_kernel_new (program, "f", &error));
  assert_ok (
      clwrap_kernel_run (f, ONE, &error, 0.1, clwrap_host_in (&two, 1), clwrap_host_out (&out, 1)));
  g_assert_cmpfloat (out, ==, (double) (0.1 + 2));
  refused (clwrap_kernel_bind (f, &error, G_MAXINT64), "*does not fit double");
}

static void
test_typedefs_are_seen_through (void)
{
  g_autoptr (ClwrapArray) ints = array (CLWRAP_INT, 1);
  ClwrapKernel *store = kernel ("store");
  g_autoptr (GError) error = NULL;

  refused (clwrap_kernel_run (store, ONE, &error, 1, ints),
           "*'global real *out' was given an array of int, but takes float");
  g_assert_cmpstr (clwrap_kernel_get_signature (store), ==, "store (real value, global real *out)");
  g_assert_cmpuint (clwrap_kernel_get_n_params (store), ==, 2);
  g_assert_cmpstr (clwrap_kernel_get_param_name (store, 1), ==, "out");
  g_assert_cmpuint (clwrap_kernel_get_param_type (store, 1), ==, CLWRAP_FLOAT);
  g_assert_null (clwrap_kernel_get_param_name (store, 2));
  g_assert_cmpuint (clwrap_kernel_get_param_type (store, 2), ==, 0);
}

static void
test_vectors (void)
{
  g_autoptr (ClwrapArray) eight = array (CLWRAP_FLOAT, 8);
  g_autoptr (ClwrapArray) six = array (CLWRAP_FLOAT, 6);
  g_autoptr (ClwrapArray) ints = array (CLWRAP_VECTOR (CLWRAP_INT, 4), 2);
  g_autoptr (ClwrapArray) recast = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapKernel *quads = kernel ("quads");
  cl_float4 step = { { 1, 2, 3, 4 } }, host[2] = { { { 0 } }, { { 10, 10, 10, 10 } } };
  cl_float2 pair = { { 1, 2 } };
  g_autofree float *sums = NULL;

  assert_ok (clwrap_kernel_run (quads, clwrap_range_1d (2), &error, eight, clwrap_value (step)));
  g_assert_cmpfloat ((sums = read_all (eight))[6], ==, 3);
  assert_ok (clwrap_kernel_run (quads, clwrap_range_1d (2), &error, clwrap_host_inout (host, 2),
                                clwrap_value (step)));
  g_assert_cmpfloat (host[1].s[3], ==, 14);

  refused (clwrap_kernel_run (quads, ONE, &error, six, clwrap_value (step)),
           "*an array of float whose length, 6, does not divide by 4");
  refused (clwrap_kernel_run (quads, ONE, &error, eight, clwrap_value (pair)),
           "*'float4 step' was given a value of float2");
  refused (clwrap_kernel_run (quads, ONE, &error, eight, 1),
           "*'float4 step' was given the number 1; give a whole float4 in clwrap_value()");
  refused (clwrap_kernel_run (kernel ("triples"), ONE, &error, six), "*takes the room of 4*");
  refused (clwrap_kernel_run (quads, ONE, &error, ints, clwrap_value (step)), "*an array of int4");
  assert_ok (recast = clwrap_array_reinterpret (ints, CLWRAP_FLOAT, &error));
  assert_ok (clwrap_kernel_run (quads, clwrap_range_1d (2), &error, recast, clwrap_value (step)));
}

static void
test_structs_are_checked_by_size (void)
{
  Node nodes[2] = { { 1, 0.5f, 0 }, { 2, 1.5f, 0 } }, last = { 30, 0, 12 };
  struct
  {
    int a, b;
  } small[2] = { { 0, 0 } };
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (kernel ("link"), clwrap_range_1d (2), &error,
                                clwrap_host_inout (nodes, 2), clwrap_value (last)));
  g_assert_cmpint (nodes[1].next, ==, 42);
  g_assert_cmpfloat (nodes[1].weight, ==, 1.5);
  refused (clwrap_kernel_run (kernel ("link"), ONE, &error, clwrap_host_inout (small, 2),
                              clwrap_value (last)),
           "*host memory of 8-byte struct, but takes 12-byte struct");
  refused (clwrap_kernel_run (kernel ("link"), ONE, &error, NULL, clwrap_value (small[0])),
           "*'Node last' was given a value of 8-byte struct, but takes 12-byte struct");
  refused (clwrap_kernel_run (kernel ("link"), ONE, &error, NULL, &last), "*use clwrap_value()");
}

static void
test_void_null_and_plain_char (void)
{
  g_autoptr (ClwrapArray) ints = new_iota (rig ()->context, 1, 0x05050505);
  g_autoptr (ClwrapArray) empty = array (CLWRAP_FLOAT, 0);
  ClwrapKernel *first_byte = kernel ("first_byte");
  g_autoptr (GError) error = NULL;
  char out = 0;

  assert_ok (clwrap_kernel_run (first_byte, ONE, &error, ints, clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 5);
  assert_ok (clwrap_kernel_run (first_byte, ONE, &error, NULL, clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 77);
  assert_ok (clwrap_kernel_run (first_byte, ONE, &error, clwrap_host_in ("A", 1),
                                clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 'A');
  assert_ok (clwrap_kernel_run (first_byte, ONE, &error, empty, clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 77);
  refused (clwrap_kernel_run (first_byte, ONE, &error, (ClwrapArray *) NULL, NULL),
           "*argument 0*was given NULL for an array*");
  refused (clwrap_kernel_run (first_byte, ONE, &error, clwrap_host_in ((void *) &out, 1), NULL),
           "*no known type*");
  refused (clwrap_kernel_run (first_byte, ONE, &error, clwrap_host_in ((int *) NULL, 3), NULL),
           "*NULL for 3 elements*");
  refused (clwrap_kernel_run (first_byte, ONE, &error, clwrap_host_in (&(int){ 0 }, G_MAXSIZE / 2),
                              NULL),
           "*overflows");
}

static void
test_local_and_constant_memory (void)
{
  ClwrapDevice *device = clwrap_context_get_device (rig ()->context);
  gsize constant_ints =
      (gsize) clwrap_device_get_number (device, CLWRAP_DEVICE_CONSTANT_MEMORY) / sizeof (int);
  gsize local_ints =
      (gsize) clwrap_device_get_number (device, CLWRAP_DEVICE_LOCAL_MEMORY) / sizeof (int);
  ClwrapRange range = clwrap_range_with_local (clwrap_range_1d (4), 4, 1, 1);
  g_autoptr (ClwrapArray) table = new_iota (rig ()->context, 4, 1);
  g_autoptr (ClwrapArray) huge = array (CLWRAP_INT, constant_ints + 1);
  g_autoptr (ClwrapArray) out = array (CLWRAP_INT, 4);
  ClwrapKernel *lookup = kernel ("lookup");
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (lookup, range, &error, table, clwrap_local (CLWRAP_INT, 4), out));
  check_series (out, 4, -1);
  refused (clwrap_kernel_run (lookup, range, &error, huge, clwrap_local (CLWRAP_INT, 4), out),
           "*argument 0*constant memory has*");
  refused (clwrap_kernel_run (lookup, range, &error, table,
                              clwrap_local (CLWRAP_INT, local_ints + 1), out),
           "*argument 1*local memory*the device has*");
  refused (clwrap_kernel_run (lookup, range, &error, table, clwrap_local (CLWRAP_FLOAT, 4), out),
           "*local memory of float");
}

/* Aligned, so that a device that shares memory would work in place if it were let. */
static void
test_host_memory (gboolean zero_copy)
{
  ClwrapKernel *scribble = rig_kernel (rig_get ("arguments.cl", zero_copy), "scribble");
  _Alignas(4096) int in[4] = { 1, 2, 3, 4 };
  _Alignas(4096) int out[4] = { 9, 9, 9, 9 };
  const int original[] = { 1, 2, 3, 4 }, evens[] = { 1, 0, 3, 0 }, zeros[4] = { 0 };
  ClwrapRange four = clwrap_range_1d (4);
  g_autoptr (GError) error = NULL;

  assert_ok (
      clwrap_kernel_run (scribble, four, &error, clwrap_host_in (in, 4), clwrap_host_out (out, 4)));
  assert_bytes (in, original, sizeof original);
  assert_bytes (out, evens, sizeof evens);

  refused (clwrap_kernel_run (scribble, ONE, &error, clwrap_host_in (in, 3),
                              clwrap_host_out (in + 1, 3)),
           "*argument 1*overlaps argument 0*");
  assert_fails (clwrap_kernel_run (scribble, clwrap_range_with_local (four, 3, 1, 1), &error,
                                   clwrap_host_in (in, 4), clwrap_host_out (out, 4)),
                CLWRAP_ERROR_RANGE, "*");
  assert_bytes (out, evens, sizeof evens);
  assert_ok (clwrap_kernel_run (scribble, clwrap_range_1d (0), &error, clwrap_host_in (in, 4),
                                clwrap_host_out (out, 4)));
  assert_bytes (out, zeros, sizeof zeros);

  assert_ok (
      clwrap_kernel_run (scribble, four, &error, clwrap_host_in (in, 4), clwrap_host_out (in, 4)));
  assert_bytes (in, evens, sizeof evens);
  assert_ok (clwrap_kernel_run (scribble, four, &error, clwrap_host_inout (in, 4),
                                clwrap_host_inout (in, 4)));
  g_assert_cmpint (in[0] + in[1] + in[2] + in[3], ==, -4);
}

static void
test_lost_input_leaves_host_output_alone (gboolean zero_copy)
{
  Rig *own = rig_get ("arguments.cl", zero_copy);
  g_autoptr (ClwrapArray) lost = new_iota (own->context, 4, 1);
  _Alignas(4096) int out[4] = { 9, 9, 9, 9 };
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_array_drop (lost, CLWRAP_HOST, CLWRAP_DROP_DISCARD, &error));
  assert_fails (clwrap_kernel_run (rig_kernel (own, "scribble"), clwrap_range_1d (4), &error,
                                   clwrap_host_out (out, 4), lost),
                CLWRAP_ERROR_DATA_LOST, "*argument 1*");
  g_assert_cmpint (out[0], ==, 9);
}

static void
test_overlap (void)
{
  const float values[] = { 1, 2, 3, 4 };
  g_autoptr (ClwrapArray) x = array (CLWRAP_FLOAT, 4);
  g_autoptr (ClwrapArray) head = new_view (x, 0, 2);
  g_autoptr (ClwrapArray) middle = new_view (x, 1, 2);
  g_autoptr (ClwrapArray) tail = new_view (x, 2, 2);
  g_autoptr (ClwrapArray) same_tail = new_view (x, 2, 2);
  ClwrapKernel *saxpy = kernel ("saxpy");
  g_autoptr (GError) error = NULL;
  g_autofree float *out = NULL;

  assert_ok (clwrap_array_write (x, 0, 4, values, &error));
  refused (clwrap_kernel_run (saxpy, clwrap_range_1d (2), &error, 1, head, middle),
           "*argument 2 'global float *y' overlaps argument 1 'global const float *x'*");
  assert_ok (clwrap_kernel_run (saxpy, clwrap_range_1d (2), &error, 10, head, tail));
  assert_ok (clwrap_kernel_run (saxpy, clwrap_range_1d (2), &error, 1, same_tail, tail));
  out = read_all (x);
  assert_bytes (out, ((float[]){ 1, 2, 26, 48 }), sizeof values);
}

static void
test_by_name_and_index (void)
{
  ClwrapKernel *saxpy = kernel ("saxpy");
  g_autoptr (GError) error = NULL;
  float x = 3, y = 1;

  assert_ok (clwrap_kernel_run (saxpy, ONE, &error, 2,
                                clwrap_named ("y", clwrap_host_inout (&y, 1)),
                                clwrap_at (1, clwrap_host_in (&x, 1))));
  g_assert_cmpfloat (y, ==, 7);
  refused (clwrap_kernel_run (saxpy, ONE, &error, clwrap_named ("z", 1)),
           "*no argument 'z' in saxpy (float a, *");
  refused (clwrap_kernel_run (saxpy, ONE, &error, clwrap_at (3, 1)), "*no argument 3 in*");
  refused (clwrap_kernel_run (saxpy, ONE, &error, 1, clwrap_named ("a", 1)),
           "*argument 0 'float a' was given twice");
  refused (clwrap_kernel_run (saxpy, ONE, &error, clwrap_named ("a", 1), NULL),
           "*positional argument follows*");
}

static void
test_binding_leaves_the_handle_alone (void)
{
  g_autoptr (ClwrapArray) y = array (CLWRAP_FLOAT, 4);
  g_autoptr (ClwrapKernel) bound = NULL;
  g_autoptr (ClwrapKernel) rebound = NULL;
  g_autoptr (ClwrapKernel) stepping = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree float *out = NULL;
  cl_float4 step = { { 1000, 0, 0, 0 } };
  float one = 1;

  assert_ok (bound = clwrap_kernel_bind (kernel ("saxpy"), &error, 2, clwrap_named ("y", y)));
  assert_ok (rebound = clwrap_kernel_bind (bound, &error, clwrap_named ("a", 30)));
  assert_ok (stepping = clwrap_kernel_bind (kernel ("quads"), &error, y, clwrap_value (step)));
  step.s[0] = 0;
  assert_ok (clwrap_kernel_run (bound, ONE, &error, clwrap_host_in (&one, 1)));
  assert_ok (clwrap_kernel_run (rebound, ONE, &error, clwrap_host_in (&one, 1)));
  assert_ok (
      clwrap_kernel_run (bound, ONE, &error, clwrap_host_in (&one, 1), clwrap_named ("a", 400)));
  assert_ok (clwrap_kernel_run (bound, ONE, &error, clwrap_host_in (&one, 1)));
  assert_ok (clwrap_kernel_run (stepping, ONE, &error));
  g_assert_cmpfloat ((out = read_all (y))[0], ==, 1434);
  refused (clwrap_kernel_run (bound, ONE, &error, y, y), "*takes 1 besides those that are bound");
  refused (clwrap_kernel_bind (bound, &error, clwrap_host_in (&one, 1)),
           "*cannot be bound to host memory*");
}

static void
test_labels_and_registered_names (void)
{
  g_autoptr (Rig) own = rig_new (support_context (), "arguments.cl");
  g_autoptr (ClwrapKernel) labelled =
      clwrap_kernel_with_label (rig_kernel (own, "store"), "put %s");
  g_autoptr (ClwrapKernel) bound = NULL;
  g_autoptr (GError) error = NULL;
  float out = 0;

  refused (clwrap_kernel_run (labelled, ONE, &error), "put %s (arguments.cl): argument 0*");
  assert_ok (bound = clwrap_kernel_bind (labelled, &error, 8));
  g_assert_cmpstr (clwrap_kernel_get_label (bound), ==, "put %s");
  g_assert_true (clwrap_kernel_get_program (bound) == own->program);
  assert_ok (clwrap_program_register (own->program, "store_eight", bound, &error));
  g_clear_pointer (&bound, clwrap_kernel_unref);
  g_assert_cmpstr (clwrap_kernel_get_label (rig_kernel (own, "store_eight")), ==, "store_eight");
  assert_ok (
      clwrap_kernel_run (rig_kernel (own, "store_eight"), ONE, &error, clwrap_host_out (&out, 1)));
  g_assert_cmpfloat (out, ==, 8);
  assert_fails (clwrap_program_register (own->program, "store_eight", labelled, &error),
                CLWRAP_ERROR_INVALID, "*already has*");
  assert_fails (clwrap_program_register (own->program, "saxpy", labelled, &error),
                CLWRAP_ERROR_INVALID, "*already has*");
  assert_fails (clwrap_program_register (own->program, "other", kernel ("store"), &error),
                CLWRAP_ERROR_INVALID, "*another program");
  assert_fails (clwrap_kernel_new (own->program, "stor", &error), CLWRAP_ERROR_NOT_FOUND,
                "arguments.cl has no kernel 'stor'; it has *saxpy*, store_eight");
}

static void
test_none_to_32_each_evaluated_once (void)
{
  g_autoptr (GError) error = NULL;
  int calls = 0, out = 0;

  assert_ok (clwrap_kernel_run (kernel ("nothing"), ONE, &error));
  assert_ok (clwrap_kernel_run (kernel ("sum_of_32"), ONE, &error, ++calls, 2, 3, 4, 5, 6, 7, 8, 9,
                                10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
                                27, 28, 29, 30, 31, clwrap_host_out (&out, 1)));
  g_assert_cmpint (out, ==, 31 * 32 / 2);
  g_assert_cmpint (calls, ==, 1);
}

static void
test_names_of_built_in_functions (void)
{
  g_autoptr (GError) error = NULL;
  int out = 0;

  assert_ok (clwrap_kernel_run (kernel ("smoothstep"), ONE, &error,
                                clwrap_named ("length", clwrap_host_out (&out, 1))));
  g_assert_cmpint (out, ==, 3);
}

/* What a binding for another language calls.  The macros have these four inline. */
static void
test_plain_functions_make_arguments (void)
{
  g_autoptr (ClwrapArray) out = array (CLWRAP_LONG, 7);
  const ClwrapArg args[] = { clwrap_arg_signed (-1),
                             clwrap_arg_char (2),
                             clwrap_arg_real (-3.0),
                             clwrap_arg_signed (4),
                             clwrap_arg_unsigned (5),
                             clwrap_arg_signed (G_MININT64),
                             clwrap_arg_unsigned (G_MAXUINT64),
                             clwrap_arg_array (out) };
  const gint64 expected[] = { -1, 2, -3, 4, 5, G_MININT64, -1 };
  g_autoptr (GError) error = NULL;
  g_autofree gint64 *actual = NULL;

  assert_ok (clwrap_kernel_runv (kernel ("integers"), ONE, args, G_N_ELEMENTS (args), &error));
  actual = read_all (out);
  assert_bytes (actual, expected, sizeof expected);
}

static void
test_unknown_bits_are_refused (void)
{
  g_autoptr (GError) error = NULL;
  ClwrapArg args[3] = { clwrap_arg (1), clwrap_arg (1), clwrap_arg (1) };

  args[0].tag = 99;
  args[1].reserved[2] = 1;
  args[2].access = 4;
  for (gsize i = 0; i < G_N_ELEMENTS (args); i++)
    refused (clwrap_kernel_bindv (kernel ("store"), &args[i], 1, &error),
             "*this release does not know");
}

static void
test_checks_are_the_same_from_the_cache (void)
{
  const char *source = "typedef struct { char c; long l; } S; typedef uint id; kernel void f "
                       "(global S *s, id n) { s->l = n; }";

  for (int warm = 0; warm < 2; warm++)
    {
      g_autoptr (ClwrapContext) context = support_context ();
      g_autoptr (ClwrapArray) bytes = new_array (context, clwrap_type_struct (9), 1);
      g_autoptr (ClwrapProgram) program = NULL;
      g_autoptr (ClwrapKernel) f = NULL;
      g_autoptr (GError) error = NULL;
      gint64 s[2] = { 0 };

      assert_ok (program = clwrap_program_new_from_source (context, "s.cl", source, NULL, &error));
      g_assert_cmpint (clwrap_program_is_from_cache (program), ==, warm);
      assert_ok (f = clwrap_kernel_new (program, "f", &error));
      refused (clwrap_kernel_run (f, ONE, &error, bytes, 1),
               "*9-byte struct, but takes 16-byte struct");
      refused (clwrap_kernel_run (f, ONE, &error, NULL, -1), "*does not fit uint");
      assert_ok (clwrap_kernel_run (
          f, ONE, &error, clwrap_arg_host (CLWRAP_STRUCT (s), s, 1, CLWRAP_OVERWRITE), 6));
      g_assert_cmpint (s[1], ==, 6);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/arguments/wrong-calls-name-the-argument", test_wrong_calls_name_the_argument);
  g_test_add_func ("/arguments/habits-of-plain-opencl-get-a-hint",
                   test_habits_of_plain_opencl_get_a_hint);
  g_test_add_func ("/arguments/whole-numbers-keep-their-value",
                   test_whole_numbers_keep_their_value);
  g_test_add_func ("/arguments/numbers-that-would-change-are-refused",
                   test_numbers_that_would_change_are_refused);
  g_test_add_func ("/arguments/fractions-round-as-in-c", test_fractions_round_as_in_c);
  g_test_add_func ("/arguments/doubles-and-halves", test_doubles_and_halves);
  g_test_add_func ("/arguments/typedefs-are-seen-through", test_typedefs_are_seen_through);
  g_test_add_func ("/arguments/vectors", test_vectors);
  g_test_add_func ("/arguments/structs-are-checked-by-size", test_structs_are_checked_by_size);
  g_test_add_func ("/arguments/void-null-and-plain-char", test_void_null_and_plain_char);
  g_test_add_func ("/arguments/local-and-constant-memory", test_local_and_constant_memory);
  rig_add_both_ways ("/arguments/host-memory", test_host_memory);
  rig_add_both_ways ("/arguments/lost-input-leaves-host-output-alone",
                     test_lost_input_leaves_host_output_alone);
  g_test_add_func ("/arguments/overlap", test_overlap);
  g_test_add_func ("/arguments/by-name-and-index", test_by_name_and_index);
  g_test_add_func ("/arguments/binding-leaves-the-handle-alone",
                   test_binding_leaves_the_handle_alone);
  g_test_add_func ("/arguments/labels-and-registered-names", test_labels_and_registered_names);
  g_test_add_func ("/arguments/none-to-32-each-evaluated-once",
                   test_none_to_32_each_evaluated_once);
  g_test_add_func ("/arguments/names-of-built-in-functions", test_names_of_built_in_functions);
  g_test_add_func ("/arguments/plain-functions-make-arguments",
                   test_plain_functions_make_arguments);
  g_test_add_func ("/arguments/unknown-bits-are-refused", test_unknown_bits_are_refused);
  g_test_add_func ("/arguments/checks-are-the-same-from-the-cache",
                   test_checks_are_the_same_from_the_cache);
  return rig_run_tests ();
}
