/* Random numbers in arrays, expressions and kernels, against a generator in plain C. */
#include <CL/cl_platform.h>
#include <float.h>

#include "primitives/samples.h"

#define SEED G_GUINT64_CONSTANT (0x9abcdef012345678)

/* The known answers that Philox's authors publish: a counter, a key and their block. */
static const guint32 published[][10] = {
  { 0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 },
  { ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd },
  { 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb,
    0x5001e420, 0x24126ea1 },
};

static void
philox (guint32 words[4], guint32 key0, guint32 key1)
{
  for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85)
    {
      guint64 p = (guint64) 0xd2511f53 * words[0], q = (guint64) 0xcd9e8d57 * words[2];
      const guint32 next[] = { (guint32) (q >> 32) ^ words[1] ^ key0, (guint32) q,
                               (guint32) (p >> 32) ^ words[3] ^ key1, (guint32) p };

      memcpy (words, next, sizeof next);
    }
}

/* Piece k of `size` bytes. */
static guint64
piece (guint64 seed, guint64 k, gsize size)
{
  guint64 block = k / (16 / size), bits = 0;
  guint32 words[] = { (guint32) block, (guint32) (block >> 32), 0, 0 };
  gsize start = (gsize) (k % (16 / size)) * size;

  philox (words, (guint32) seed, (guint32) (seed >> 32));
  for (gsize byte = start + size; byte-- > start;)
    bits = bits << 8 | (guint8) (words[byte / 4] >> byte % 4 * 8);
  return bits;
}

static Number
uniform (guint64 seed, guint64 k, gsize size)
{
  return size == 4 ? (Number) (piece (seed, k, 4) >> 8) * 0x1p-24L
                   : (Number) (piece (seed, k, 8) >> 11) * 0x1p-53L;
}

static Number
radius_of (Number u)
{
  return sqrt (-2 * log ((double) (1 - u)));
}

static Number
normal_from (Number u, Number v, gboolean is_second)
{
  return -radius_of (u) * (is_second ? sin : cos) (2 * G_PI * (double) (v - 0.5L));
}

/* Asserts that the sample's array has the stream's numbers from `first` on. */
static void
assert_stream (Sample *out, ClwrapDistribution distribution, guint64 seed, guint64 first)
{
  gsize size = CLWRAP_TYPE_SIZE (out->type);
  g_autofree double *bounds = g_new0 (double, out->n + 1);

  for (gsize i = 0; i < out->n; i++)
    {
      guint64 k = first + i;

      if (distribution == CLWRAP_RANDOM_BITS)
        set_bits (out->type, out->data, i, piece (seed, k, size));
      else if (distribution == CLWRAP_RANDOM_UNIFORM)
        set_number (out->type, out->data, i, uniform (seed, k, size));
      else
        {
          Number u = uniform (seed, k - k % 2, size);

          set_number (out->type, out->data, i,
                      normal_from (u, uniform (seed, k | 1, size), k % 2 != 0));
          bounds[i] = 8 * (size == 4 ? FLT_EPSILON : DBL_EPSILON) * (double) radius_of (u);
        }
    }
  assert_sample_near (out, distribution == CLWRAP_RANDOM_NORMAL ? bounds : NULL);
}

/* Every start within a block, also where the counter carries, and at the stream's end. */
static void
check_stream (const Round *round)
{
  ClwrapDistribution distribution = !is_float (round->type) ? CLWRAP_RANDOM_BITS
                                    : round->variant        ? CLWRAP_RANDOM_NORMAL
                                                            : CLWRAP_RANDOM_UNIFORM;
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) out = output_for (round, round->type, round->n);
  const guint64 starts[] = { 0, round->number,
                             ((guint64) 16 << 32) / CLWRAP_TYPE_SIZE (round->type) - round->n / 2,
                             -(guint64) round->n };
  guint64 first = starts[g_test_rand_int_range (0, G_N_ELEMENTS (starts))];
  guint64 seed = SEED * round->number;

  assert_ok (clwrap_random (round->context, out->array, distribution, seed, first, &error));
  assert_stream (out, distribution, seed, first);
}

static void
test_cut_anywhere (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) whole = array_filled (context, CLWRAP_FLOAT, 1500, 0);
  g_autoptr (ClwrapArray) pieces = array_filled (context, CLWRAP_FLOAT, 1500, 0);
  float expected[1500];

  assert_ok (clwrap_random (context, whole, CLWRAP_RANDOM_NORMAL, SEED, 5, &error));
  assert_ok (clwrap_array_read (whole, 0, G_N_ELEMENTS (expected), expected, &error));
  for (gsize end = G_N_ELEMENTS (expected), length = 0; end > 0; end -= length)
    {
      g_autoptr (ClwrapArray) view = NULL;

      length = MIN (end, length * 3 / 2 + 1);
      assert_ok (view = clwrap_array_view (pieces, end - length, length, &error));
      assert_ok (
          clwrap_random (context, view, CLWRAP_RANDOM_NORMAL, SEED, 5 + end - length, &error));
    }
  assert_array_bytes (pieces, expected, sizeof expected);
}

static void
test_vectors_and_views (ClwrapContext *context)
{
  const ClwrapType types[] = { CLWRAP_VECTOR (CLWRAP_FLOAT, 3), CLWRAP_VECTOR (CLWRAP_FLOAT, 16),
                               CLWRAP_COMPLEX_FLOAT };
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) out = output_for (&(Round){ .context = context }, CLWRAP_FLOAT, 48);
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (out->array, 6, 8, NULL);
  g_autoptr (ClwrapArray) box = clwrap_array_view_2d (matrix, 1, 2, 4, 3, NULL);

  for (gsize k = 0; k < G_N_ELEMENTS (types); k++)
    {
      g_autoptr (ClwrapArray) wide = clwrap_array_reinterpret (out->array, types[k], NULL);

      assert_ok (clwrap_random (context, wide, CLWRAP_RANDOM_UNIFORM, SEED, 7, &error));
      assert_stream (out, CLWRAP_RANDOM_UNIFORM, SEED, 7 * CLWRAP_TYPE_SIZE (types[k]) / 4);
    }
  assert_ok (clwrap_random (context, box, CLWRAP_RANDOM_UNIFORM, 1, 0, &error));
  for (gsize i = 0; i < 12; i++)
    set_number (CLWRAP_FLOAT, out->data, (1 + i / 3) * 8 + 2 + i % 3, uniform (1, i, 4));
  assert_sample (out);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Each moment lies within five standard errors, and the Kolmogorov-Smirnov statistic below its
 * critical value for 0.1%. */
static void
check_statistics (ClwrapContext *context, ClwrapType type, ClwrapDistribution distribution)
{
  static const double normal_moments[] = { 1, 0, 1, 0, 3, 0, 15, 0, 105 };
  gboolean is_normal = distribution == CLWRAP_RANDOM_NORMAL;
  gsize n = samples_are_small () ? 4000 : 500000;
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) out = output_for (&(Round){ .context = context }, type, n);
  g_autofree double *values = g_new (double, n);
  double distance = 0;

  assert_ok (clwrap_random (context, out->array, distribution, 1, 0, &error));
  assert_ok (clwrap_array_read (out->array, 0, n, out->data, &error));
  for (gsize i = 0; i < n; i++)
    values[i] = (double) sample_at (out, i);
  for (gsize power = 1; power <= 4; power++)
    {
      double mean = is_normal ? normal_moments[power] : 1 / ((double) power + 1);
      double square = is_normal ? normal_moments[2 * power] : 1 / (2 * (double) power + 1), sum = 0;

      for (gsize i = 0; i < n; i++)
        sum += pow (values[i], (double) power);
      g_assert_cmpfloat_with_epsilon (sum / (double) n, mean,
                                      5 * sqrt ((square - mean * mean) / (double) n));
    }
  qsort (values, n, sizeof *values, compare_doubles);
  for (gsize i = 0; i < n; i++)
    {
      double below = (is_normal ? erfc (-values[i] / G_SQRT2) / 2 : values[i]) * (double) n;

      distance = fmax (distance, fmax (below - (double) i, (double) i + 1 - below));
    }
  g_assert_cmpfloat (distance / sqrt ((double) n), <, 1.95);
}

static void
test_statistics (ClwrapContext *context)
{
  check_statistics (context, CLWRAP_FLOAT, CLWRAP_RANDOM_UNIFORM);
  check_statistics (context, CLWRAP_FLOAT, CLWRAP_RANDOM_NORMAL);
  if (support_lacks (context, "fp64"))
    return;
  check_statistics (context, CLWRAP_DOUBLE, CLWRAP_RANDOM_UNIFORM);
  check_statistics (context, CLWRAP_DOUBLE, CLWRAP_RANDOM_NORMAL);
}

static void
test_refusals (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) floats = ARRAY (context, float, 1, 2, 3, 4);
  g_autoptr (ClwrapArray) ints = clwrap_array_reinterpret (floats, CLWRAP_INT, NULL);
  g_autoptr (ClwrapArray) halves = clwrap_array_reinterpret (floats, CLWRAP_HALF, NULL);
  g_autoptr (ClwrapArray) pairs = clwrap_array_reinterpret (floats, CLWRAP_COMPLEX_FLOAT, NULL);
  g_autoptr (ClwrapArray) odd = clwrap_array_reinterpret (floats, clwrap_type_struct (8), NULL);
  g_autoptr (ClwrapArray) frozen = clwrap_array_view_read_only (floats);
  float sum;

  assert_fails (clwrap_random (context, floats, CLWRAP_RANDOM_BITS, 0, 0, &error),
                CLWRAP_ERROR_INVALID, "random: 'out' is of float, but random bits are integers");
  assert_fails (clwrap_random (context, odd, CLWRAP_RANDOM_BITS, 0, 0, &error),
                CLWRAP_ERROR_INVALID, "random: 'out' is of 8-byte struct, but*");
  assert_fails (clwrap_random (context, ints, CLWRAP_RANDOM_NORMAL, 0, 0, &error),
                CLWRAP_ERROR_INVALID, "random: 'out' is of int, but normal values are float or*");
  assert_fails (clwrap_random (context, halves, CLWRAP_RANDOM_UNIFORM, 0, 0, &error),
                CLWRAP_ERROR_INVALID, "random: 'out' is of half, but uniform values*");
  assert_fails (clwrap_random (context, floats, CLWRAP_RANDOM_UNIFORM, 0, G_MAXUINT64 - 2, &error),
                CLWRAP_ERROR_RANGE, "random: 4 elements from element * on pass the 2^64 numbers*");
  assert_fails (clwrap_random (context, pairs, CLWRAP_RANDOM_UNIFORM, 0, G_MAXINT64, &error),
                CLWRAP_ERROR_RANGE, "random: 2 elements from*");
  assert_fails (clwrap_random (context, frozen, CLWRAP_RANDOM_UNIFORM, 0, 0, &error),
                CLWRAP_ERROR_ARGUMENT, "random: argument 'out'*read-only*");
  assert_fails (clwrap_map (context, floats, "random_normal (i)", &error), CLWRAP_ERROR_BUILD,
                "*random_normal() takes two integers, a seed and an index");
  assert_fails (clwrap_map (context, floats, "random_normal (a, i)", &error, 0.5),
                CLWRAP_ERROR_BUILD, "*random_normal() takes two integers*");
  assert_fails (clwrap_map (context, floats, "i", &error, clwrap_places (3)), CLWRAP_ERROR_RANGE,
                "map: 'clwrap_places' has length 3, but needs 4, or 1");
  assert_fails (clwrap_map (context, floats, "i", &error, clwrap_places (4), clwrap_places (4)),
                CLWRAP_ERROR_ARGUMENT, "map: clwrap_places() is given twice");
  assert_fails (
      clwrap_map_reduce_to_host (context, &sum, CLWRAP_OP_SUM, "i", &error, clwrap_places (-1ul)),
      CLWRAP_ERROR_RANGE, "*places are too many; was the number negative?");
  assert_array (floats, float, 1, 2, 3, 4);
}

static void
test_expressions (ClwrapContext *context)
{
  static const struct
  {
    ClwrapType type;
    ClwrapDistribution distribution;
    const char *text;
  } cases[] = {
    { CLWRAP_UCHAR, CLWRAP_RANDOM_BITS, "random_uchar (a, b + i)" },
    { CLWRAP_USHORT, CLWRAP_RANDOM_BITS, "random_ushort (a, b + i)" },
    { CLWRAP_UINT, CLWRAP_RANDOM_BITS, "random_uint (a, b + i)" },
    { CLWRAP_ULONG, CLWRAP_RANDOM_BITS, "random_ulong (a, b + i)" },
    { CLWRAP_FLOAT, CLWRAP_RANDOM_UNIFORM, "max (random_uniform (a, b + i), 0)" },
    { CLWRAP_FLOAT, CLWRAP_RANDOM_NORMAL, "random_normal (a, b + i)" },
    { CLWRAP_UINT, CLWRAP_RANDOM_BITS, "through_a_helper (a, b + i)" },
    { CLWRAP_DOUBLE, CLWRAP_RANDOM_UNIFORM, "random_uniform_double (a, b + i)" },
    { CLWRAP_DOUBLE, CLWRAP_RANDOM_NORMAL, "random_normal_double (a, b + i)" },
  };
  gsize count = G_N_ELEMENTS (cases) - (support_lacks (context, "fp64") ? 2 : 0);
  g_autoptr (GPtrArray) outs = g_ptr_array_new_with_free_func ((GDestroyNotify) sample_free);
  g_autoptr (GError) error = NULL;
  ClwrapOutput results[G_N_ELEMENTS (cases)];
  guint64 first = G_MAXUINT64 - 200;

  for (gsize k = 0; k < count; k++)
    {
      Sample *out = output_for (&(Round){ .context = context }, cases[k].type, 101);

      g_ptr_array_add (outs, out);
      results[k] = (ClwrapOutput){ out->array, cases[k].text, NULL };
    }
  assert_ok (clwrap_map_many (context, results, count, &error, SEED, first,
                              clwrap_helpers ("#include <clwrap/random.cl>\n"
                                              "uint through_a_helper (ulong seed, ulong k)\n"
                                              "{ return clwrap_random_uint (seed, k); }")));
  for (gsize k = 0; k < count; k++)
    assert_stream (outs->pdata[k], cases[k].distribution, SEED, first);
}

static void
test_callers_names (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) out = ARRAY (context, gint32, 0, 0);

  assert_ok (clwrap_map (context, out, "random_uint (i) + random_normal", &error,
                         clwrap_named ("random_normal", 10),
                         clwrap_helpers ("int random_uint (int k) { return k + 4; }")));
  assert_array (out, gint32, 14, 15);
}

static void
test_monte_carlo (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  gsize n = samples_are_small () ? 3000 : 300000;
  guint64 hits, expected = 0;

  for (guint64 i = 0; i < n; i++)
    expected += uniform (42, 2 * i, 4) < uniform (42, 2 * i + 1, 4) / 2;
  assert_ok (
      clwrap_map_reduce_to_host (context, &hits, CLWRAP_OP_SUM,
                                 "random_uniform (a, 2 * i) < random_uniform (a, 2 * i + 1) / 2",
                                 &error, clwrap_places (n), 42));
  g_assert_cmpuint (hits, ==, expected);
  g_assert_cmpfloat_with_epsilon ((double) hits / (double) n, 0.25, 2 / sqrt ((double) n));
}

static void
test_places_broadcast (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) flat = ARRAY (context, gint32, 1, 10, 100);
  g_autoptr (ClwrapArray) column = clwrap_array_reshape (flat, 3, 1, NULL);
  g_autoptr (ClwrapArray) out = ARRAY (context, gint32, 7, 7, 7);
  const ClwrapOutput result = { out, "a * col", CLWRAP_OP_SUM };

  assert_ok (clwrap_reduce_many (context, &result, 1, CLWRAP_OVER_COLS, &error, column,
                                 clwrap_places (5)));
  assert_array (out, gint32, 10, 100, 1000);
}

static const char kernels[] =
    "#include <clwrap/random.cl>\n"
    "#include \"clwrap/random.cl\"\n"
    "kernel void blocks (global const uint *rows, global uint4 *out) {\n"
    "  size_t i = get_global_id (0);\n"
    "  out[i] = clwrap_philox (vload4 (0, rows + 10 * i), vload2 (2, rows + 10 * i));\n"
    "}\n"
    "kernel void normals (global const uint *bits, uint n, global float2 *out) {\n"
    "  size_t i = get_global_id (0);\n"
    "  out[i] = clwrap_normals_from_bits (bits[i / n], bits[i % n]);\n"
    "}\n";

static ClwrapKernel *
kernel_named (ClwrapContext *context, const char *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  ClwrapKernel *kernel;

  assert_ok (program = clwrap_program_new_from_source (context, "own.cl", kernels, NULL, &error));
  assert_ok (kernel = clwrap_kernel_new (program, name, &error));
  return kernel;
}

/* The second context finds the program in the cache. */
static void
test_published_vectors (void)
{
  g_autofree char *dir = support_make_dir ();

  for (guint64 warm = FALSE; warm <= TRUE; warm++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (ClwrapContext) context = support_context ();
      g_autoptr (ClwrapKernel) kernel = NULL;
      cl_uint4 blocks[G_N_ELEMENTS (published)];

      clwrap_context_set_cache_dir (context, dir);
      kernel = kernel_named (context, "blocks");
      g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS), ==, warm);
      assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (3), &error,
                                    clwrap_host_in (&published[0][0], 30),
                                    clwrap_host_out (blocks, 3)));
      for (gsize k = 0; k < G_N_ELEMENTS (published); k++)
        {
          guint32 words[4];

          assert_bytes (&blocks[k], published[k] + 6, sizeof words);
          philox (memcpy (words, published[k], sizeof words), published[k][4], published[k][5]);
          assert_bytes (words, published[k] + 6, sizeof words);
        }
    }
}

/* Where the series change from one range to the next, which a stream reaches too seldom. */
static void
test_extreme_normals (ClwrapContext *context)
{
  enum
  {
    N = 34
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) kernel = kernel_named (context, "normals");
  guint32 bits[N] = { 0x4afb0c00, 0x4afb0d00 };
  cl_float2 pairs[N * N];

  for (guint32 k = 0; k < N - 2; k++)
    bits[2 + k] = (k / 4 << 29) + (k % 4 << 8) - 0x101;
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (G_N_ELEMENTS (pairs)), &error,
                                clwrap_host_in (bits, N), (int) N,
                                clwrap_host_out (pairs, G_N_ELEMENTS (pairs))));
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (pairs); i++)
    {
      Number u = (bits[i / 2 / N] >> 8) * 0x1p-24L, v = (bits[i / 2 % N] >> 8) * 0x1p-24L;

      g_assert_cmpfloat (fabsl (pairs[i / 2].s[i % 2] - normal_from (u, v, i % 2 != 0)), <=,
                         4 * FLT_EPSILON * radius_of (u));
    }
}

int
main (int argc, char **argv)
{
  int status;

  support_init (&argc, &argv);
  samples_start ();
  g_test_add_func ("/random/a-kernel-gives-the-published-vectors-and-is-cached",
                   test_published_vectors);
  add_property ("stream", check_stream, FALSE, "uchar short/ ulong* float double/");
  add_property ("normal-stream", check_stream, TRUE, "float double/");
  add_for_paths ("a-range-may-be-cut-anywhere", test_cut_anywhere);
  add_for_paths ("vectors-and-views", test_vectors_and_views);
  add_once ("moments-and-kolmogorov-smirnov", test_statistics);
  add_once ("normal-values-at-the-extremes", test_extreme_normals);
  add_once ("refusals", test_refusals);
  add_once ("expressions-give-the-same-streams", test_expressions);
  add_once ("the-callers-names-come-first", test_callers_names);
  add_once ("monte-carlo-needs-no-array", test_monte_carlo);
  add_once ("places-broadcast-against-a-column", test_places_broadcast);
  status = support_run ();
  samples_end ();
  return status;
}
