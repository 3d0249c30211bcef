/* A program of release 1.0.  It is compiled against that release's headers, and passes with its
 * library, so it must never be changed to pass with a later one. */
#include <clwrap/interop.h>

#include "support/support.h"

#if CLWRAP_VERSION != 1000000 && !defined __clang_analyzer__
#error "this needs the headers in include-1.0"
#endif

#define N 12

typedef struct
{
  short tag;
  int count;
  float weight;
} Item;

static const char source[] =
    "typedef struct { short tag; int count; float weight; } Item;\n"
    "kernel void numbers (char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,\n"
    "                     float x, int truth, global long *out)\n"
    "{ vstore8 ((long8) (a, b, c, d, e, f, g, h), 0, out); out[8] = x * 4; out[9] = truth; }\n"
    "kernel void items (Item extra, int4 lanes, global Item *all, global const int *none)\n"
    "{ size_t i = get_global_id (0); all[i].count += extra.count + lanes.w + (none != 0);\n"
    "  all[i].weight *= extra.weight; all[i].tag = extra.tag; }\n"
    "kernel void scale (int factor, global const int *x, global int *y, local int *spare)\n"
    "{ spare[get_local_id (0)] = x[get_global_id (0)];\n"
    "  y[get_global_id (0)] = factor * spare[get_local_id (0)]; }\n"
    "kernel void places (global int *x, int width, int height)\n"
    "{ int i = get_global_id (0), j = get_global_id (1);\n"
    "  if (i < width && j < height) x[j * width + i] = 100 * get_local_size (0) + 10 * j + i; }\n";

static const int counting[N] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 };
static ClwrapContext *context;
static ClwrapProgram *program;
static GError *error;

static ClwrapKernel *
get_kernel (const char *name)
{
  ClwrapKernel *kernel;

  if (program == NULL)
    assert_ok (program = clwrap_program_new_from_source (context, "old.cl", source, NULL, &error));
  assert_ok (kernel = clwrap_kernel_new (program, name, &error));
  return kernel;
}

static ClwrapArray *
new_ints (const int *values, gsize length)
{
  ClwrapArray *array;

  assert_ok (array =
                 clwrap_array_new_copy (context, CLWRAP_TYPE_AT (values), length, values, &error));
  return array;
}

static void
expect_ints (ClwrapArray *array, const int *expected, gsize length)
{
  int actual[N];

  assert_ok (clwrap_array_read (array, 0, length, actual, &error));
  for (gsize i = 0; i < length; i++)
    g_assert_cmpint (actual[i], ==, expected[i]);
}

#define EXPECT(array, ...) \
  expect_ints (array, (int[]){ __VA_ARGS__ }, sizeof (int[]){ __VA_ARGS__ } / sizeof (int))

/* The macros have worked these out in the program, and the library must agree. */
static void
test_types (void)
{
  static const struct
  {
    ClwrapType type;
    const char *name;
  } types[] = {
    { CLWRAP_CHAR, "char" },
    { CLWRAP_UCHAR, "uchar" },
    { CLWRAP_SHORT, "short" },
    { CLWRAP_USHORT, "ushort" },
    { CLWRAP_INT, "int" },
    { CLWRAP_UINT, "uint" },
    { CLWRAP_LONG, "long" },
    { CLWRAP_ULONG, "ulong" },
    { CLWRAP_HALF, "half" },
    { CLWRAP_FLOAT, "float" },
    { CLWRAP_DOUBLE, "double" },
    { CLWRAP_VECTOR (CLWRAP_FLOAT, 3), "float3" },
    { CLWRAP_VECTOR (CLWRAP_ULONG, 16), "ulong16" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_assert_cmpuint (clwrap_type_from_name (types[i].name), ==, types[i].type);
      g_assert_cmpuint (clwrap_type_get_size (types[i].type), ==, CLWRAP_TYPE_SIZE (types[i].type));
    }
  g_assert_cmpuint (clwrap_type_struct (sizeof (Item)), ==, CLWRAP_STRUCT (Item));
  g_assert_cmpuint (clwrap_precision_get_real_type (CLWRAP_PRECISION_COMPLEX_FLOAT), ==,
                    CLWRAP_FLOAT);
  g_assert_cmpuint (clwrap_get_version (), >=, CLWRAP_VERSION);
}

static void
test_numbers (void)
{
  const gint64 expected[] = { 'a', 200, -3, 60000, -5, 4000000000, G_MININT64, 8, 10, 1 };
  g_autoptr (ClwrapKernel) kernel = get_kernel ("numbers");
  gint64 out[G_N_ELEMENTS (expected)];

  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, (char) 'a', (guint8) 200,
                                (short) -3, 60000, (gint8) -5, 4000000000u, G_MININT64, (gsize) 8,
                                2.5, (_Bool) 1, clwrap_host_out (out, G_N_ELEMENTS (out))));
  assert_bytes (out, expected, sizeof out);
  assert_fails (clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, 0, 256, 0, 0, 0, 0, 0, 0, 0,
                                   0, clwrap_host_out (out, G_N_ELEMENTS (out))),
                CLWRAP_ERROR_ARGUMENT, "*");
}

/* To 1.0's macros a cl_int4 is a struct of 16 bytes. */
static void
test_structs_and_vectors (void)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel ("items");
  Item all[] = { { 0, 1, 2 }, { 0, 3, 4 } }, extra = { 7, 10, 0.5f };
  cl_int4 lanes = { { 0, 0, 0, 100 } };

  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (2), &error, clwrap_value (extra),
                                clwrap_value (lanes), clwrap_host_inout (all, 2), NULL));
  g_assert_cmpint (all[1].count, ==, 113);
  g_assert_cmpfloat (all[1].weight, ==, 2);
  g_assert_cmpint (all[1].tag, ==, 7);
}

static void
test_names_places_and_access (void)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel ("scale");
  g_autoptr (ClwrapArray) x = new_ints (counting, 4);
  g_autoptr (ClwrapArray) y = new_ints (counting, 4);
  g_autoptr (ClwrapKernel) bound = NULL;
  ClwrapRange range = clwrap_range_with_local (clwrap_range_for (x), 2, 1, 1);
  const ClwrapArg by_hand[] = {
    { .tag = CLWRAP_ARG_ARRAY, .access = CLWRAP_READ, .name.text = "x", .value.pointer = y },
    clwrap_named ("y", clwrap_inout (x)),
  };

  assert_ok (bound = clwrap_kernel_bind (kernel, &error, clwrap_named ("factor", 3),
                                         clwrap_at (3, clwrap_local (CLWRAP_INT, 2))));
  assert_ok (clwrap_kernel_run (bound, range, &error, clwrap_in (x), clwrap_overwrite (y)));
  EXPECT (y, 0, 3, 6, 9);
  assert_ok (clwrap_kernel_runv (bound, range, by_hand, 2, &error));
  EXPECT (x, 0, 9, 18, 27);
  assert_ok (clwrap_kernel_run (bound, range, &error, clwrap_host_in (counting + 1, 4), y));
  EXPECT (y, 3, 6, 9, 12);
}

static void
test_ranges (void)
{
  const ClwrapRange by_hand = { 2,           CLWRAP_RANGE_ROUND_UP, { 3, 1, 1 },
                                { 2, 1, 1 }, { 0, 1, 0 },           { 0 } };
  const ClwrapRange made = clwrap_range_in_groups (clwrap_range_with_offset (
      clwrap_range_with_local (clwrap_range_2d (2, 1), 1, 1, 1), 1, 0, 0));
  g_autoptr (ClwrapKernel) kernel = get_kernel ("places");
  g_autoptr (ClwrapArray) x = new_ints (counting, 6);

  g_assert_true (made.dimensions == 2 && made.flags == CLWRAP_RANGE_IN_GROUPS && made.size[0] == 2
                 && made.local[1] == 1 && made.offset[0] == 1);
  assert_ok (clwrap_kernel_run (kernel, by_hand, &error, x, 3, 2));
  assert_ok (clwrap_kernel_run (kernel, made, &error, x, 3, 2));
  EXPECT (x, 0, 101, 102, 210, 211, 212);
  assert_fails (clwrap_kernel_run (kernel,
                                   clwrap_range_with_local (clwrap_range_2d (3, 2), 2, 1, 1),
                                   &error, x, 3, 2),
                CLWRAP_ERROR_RANGE, "*");
}

static void
test_views_mappings_and_loans (void)
{
  g_autoptr (ClwrapArray) array = new_ints (counting, N);
  g_autoptr (ClwrapArray) matrix = NULL;
  g_autoptr (ClwrapArray) column = NULL;
  ClwrapMapping *mapping;
  ClwrapLoan *loan;
  int value = -1;

  assert_ok (matrix = clwrap_array_reshape (array, 3, 4, &error));
  assert_ok (column = clwrap_array_view_2d (matrix, 0, 1, 3, 1, &error));
  assert_ok (clwrap_array_fill (column, context, &value, &error));
  assert_ok (clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_MOVE, &error));
  assert_ok (mapping = clwrap_array_map (column, CLWRAP_READ_WRITE, &error));
  ((int *) clwrap_mapping_get_data (mapping))[clwrap_mapping_get_pitch (mapping)] = 50;
  assert_fails (clwrap_array_fill (array, context, &value, &error), CLWRAP_ERROR_BUSY, "*");
  clwrap_mapping_unref (mapping);
  EXPECT (array, 0, -1, 2, 3, 4, 50, 6, 7, 8, -1);

  assert_ok (loan = clwrap_array_borrow (array, context, CLWRAP_READ, &error));
  g_assert_cmpint (clEnqueueReadBuffer (clwrap_context_get_cl_queue (context),
                                        clwrap_loan_get_buffer (loan), CL_TRUE, 5 * sizeof value,
                                        sizeof value, &value, 0, NULL, NULL),
                   ==, CL_SUCCESS);
  clwrap_loan_return (loan, NULL);
  g_assert_cmpint (value, ==, 50);
}

/* 1.0's numbers carry no type, and keep that release's rules. */
static void
test_expressions (void)
{
  g_autoptr (ClwrapArray) x = new_ints (counting, 6);
  g_autoptr (ClwrapArray) y = new_ints (counting, 6);
  g_autoptr (ClwrapArray) count = new_ints (counting, 1);
  g_autoptr (ClwrapOp) either = clwrap_op_new ("a | b", "0", CLWRAP_OP_COMMUTATIVE);
  gint64 total = 0;
  int bits = 0;

  assert_ok (clwrap_map (context, y, "(int) (a * half_of) - b + i", &error, x,
                         clwrap_named ("half_of", 0.5), 2));
  EXPECT (y, -2, -1, 1, 2, 4, 5);
  assert_ok (
      clwrap_map_reduce_to_host (context, &total, CLWRAP_OP_SUM, "a * b", &error, x, 2000000000));
  g_assert_cmpint (total, ==, 30000000000);
  assert_ok (clwrap_reduce_to_host (context, x, &bits, either, &error));
  g_assert_cmpint (bits, ==, 7);
  assert_ok (clwrap_stencil (context, x, y, CLWRAP_EDGE_CONSTANT, -9, "at (1) + a", &error, 1u));
  EXPECT (y, 2, 3, 4, 5, 6, -8);
  assert_ok (clwrap_select (context, x, y, count, "x % a == 1", &error, 2));
  EXPECT (count, 3);
  EXPECT (y, 1, 3, 5, 5);
}

static void
test_profile (void)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel ("places");
  g_autoptr (ClwrapArray) x = new_ints (counting, 1);
  g_autoptr (ClwrapProfile) profile = NULL;
  guint64 before = clwrap_context_get_counter (context, CLWRAP_COUNTER_LAUNCHES);

  assert_ok (profile = clwrap_profile_start (NULL, &error));
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_with_local (clwrap_range_2d (1, 1), 1, 1, 1),
                                &error, x, 1, 1));
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_cmpfloat (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "places",
                                                   CLWRAP_STATISTIC_COUNT),
                     ==, 1);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_LAUNCHES), ==, before + 1);
}

int
main (int argc, char **argv)
{
  int status;

  support_init (&argc, &argv);
  context = support_context ();
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  g_test_add_func ("/1.0/types", test_types);
  g_test_add_func ("/1.0/numbers", test_numbers);
  g_test_add_func ("/1.0/structs-and-vectors", test_structs_and_vectors);
  g_test_add_func ("/1.0/names-places-and-access", test_names_places_and_access);
  g_test_add_func ("/1.0/ranges", test_ranges);
  g_test_add_func ("/1.0/views-mappings-and-loans", test_views_mappings_and_loans);
  g_test_add_func ("/1.0/expressions", test_expressions);
  g_test_add_func ("/1.0/profile", test_profile);
  status = support_run ();
  g_clear_pointer (&program, clwrap_program_unref);
  clwrap_context_unref (context);
  return status;
}
