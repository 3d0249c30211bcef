/* Primitives on teams and past the budget.  Each call is made twice, on equal random arrays: once
 * by one device with room for everything, and once in pieces.  The bits must be the same. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

#include "support/teams.h"

#define UINT4 CLWRAP_VECTOR (CLWRAP_UINT, 4)

/* The arrays and choices of one call.  Two trials with one seed get the same. */
typedef struct
{
  ClwrapContext *context;
  GRand *rand;
  gsize planes, rows, cols; /* 0 for a dimension that it lacks */
  gsize length;
  GPtrArray *arrays; /* all that were made, with the elements around their views */
  GPtrArray *views;
} Trial;

typedef gboolean (*Call) (Trial *trial, GError **error);

typedef struct
{
  const char *name;
  Call call;
  guint dimensions; /* the most that it takes */
  gboolean is_for_teams;
  gboolean is_thorough; /* it costs programs that show little more */
} Kind;

static gsize
pick (GRand *rand, int least, int most)
{
  return (gsize) g_rand_int_range (rand, least, most + 1);
}

static ClwrapArray *
keep (GPtrArray *list, ClwrapArray *array)
{
  g_assert_nonnull (array);
  g_ptr_array_add (list, array);
  return array;
}

/* Random words, with only these bits. */
static ClwrapArray *
make (Trial *trial, gsize planes, gsize rows, gsize cols, guint32 mask)
{
  gsize length = MAX (planes, 1) * MAX (rows, 1) * cols;
  g_autofree guint32 *words = random_words (trial->rand, length);

  for (gsize i = 0; i < length; i++)
    words[i] &= mask;
  return keep (trial->arrays, new_shaped (trial->context, planes, rows, cols, words));
}

static ClwrapArray *
make_places (Trial *trial, guint32 mask)
{
  return make (trial, trial->planes, trial->rows, trial->cols, mask);
}

/* The same shape, within a wider array. */
static ClwrapArray *
make_view (Trial *trial, guint32 mask)
{
  ClwrapArray *wider = make (trial, trial->planes, trial->rows, trial->cols + 3, mask);

  return keep (trial->views,
               trial->planes > 0 ? new_box (wider, 0, 0, 1, trial->planes, trial->rows, trial->cols)
               : trial->rows > 0 ? new_rectangle (wider, 0, 1, trial->rows, trial->cols)
                                 : new_view (wider, 1, trial->cols));
}

static ClwrapArray *
as_type (Trial *trial, ClwrapArray *array, ClwrapType type)
{
  return keep (trial->views, clwrap_array_reinterpret (array, type, NULL));
}

static ClwrapArray *
make_flat (Trial *trial, ClwrapType type, gsize length)
{
  return as_type (trial, make (trial, 0, 0, length * CLWRAP_TYPE_SIZE (type) / 4, G_MAXUINT32),
                  type);
}

static gboolean
map_with_coordinates (Trial *trial, GError **error)
{
  ClwrapArray *out = make_places (trial, G_MAXUINT32),
              *flat = make_flat (trial, CLWRAP_UINT, trial->length);
  ClwrapArray *row = make_flat (trial, CLWRAP_UINT, trial->cols),
              *table = make_flat (trial, CLWRAP_UINT, 5);

  return clwrap_map (trial->context, out,
                     "a + b * 3 + c + d[a % 5] + i * 5 + plane * 7 + row * 11 + col * e", error,
                     out, flat, row, table, 13);
}

static gboolean
map_views_and_host_memory (Trial *trial, GError **error)
{
  g_autofree guint32 *words = random_words (trial->rand, trial->length);
  ClwrapArray *first = make_view (trial, G_MAXUINT32), *second = make_places (trial, G_MAXUINT32);
  const ClwrapOutput outputs[] = { { first, "a + b", NULL }, { second, "a ^ c ^ i", NULL } };

  return clwrap_map_many (trial->context, outputs, 2, error, clwrap_host_in (words, trial->length),
                          second, first);
}

static gboolean
map_shifted_in_place (Trial *trial, GError **error)
{
  ClwrapArray *all = make_flat (trial, CLWRAP_UINT, trial->length + 32);

  return clwrap_map (trial->context, keep (trial->views, new_view (all, 32, trial->length)),
                     "a + 1", error, keep (trial->views, new_view (all, 0, trial->length)));
}

static gboolean
stencil (Trial *trial, ClwrapEdge edge, gboolean in_place, GError **error)
{
  ClwrapArray *in = make_places (trial, G_MAXUINT32),
              *out = in_place ? in : make_places (trial, G_MAXUINT32);

  return clwrap_stencil (
      trial->context, in, out, edge, 9,
      "x + at (-1) * 3 + at (+2) * 5 + at2 (-2, 1) * 7 + DOWN + at3 (1, 0, 0) * 11 "
      "+ at3 (-1, 1, 0) * 13 + i",
      error, clwrap_helpers ("#define DOWN at2 (1, 0)"));
}

static gboolean
stencil_clamped (Trial *trial, GError **error)
{
  return stencil (trial, CLWRAP_EDGE_CLAMP, g_rand_boolean (trial->rand), error);
}

static gboolean
stencil_cyclic (Trial *trial, GError **error)
{
  return stencil (trial, CLWRAP_EDGE_CYCLIC, FALSE, error);
}

static gboolean
stencil_constant_on_views (Trial *trial, GError **error)
{
  ClwrapArray *in = make_view (trial, G_MAXUINT32), *out = make_view (trial, G_MAXUINT32);

  return clwrap_stencil (trial->context, in, out, CLWRAP_EDGE_CONSTANT, 9,
                         "at (1) + at2 (-1, 0) * 3 + at3 (2, 0, 0) * 5", error);
}

/* The last operator does not commute: it keeps the last value that is not 0. */
static gboolean
reduce_over (Trial *trial, ClwrapOver over, GError **error)
{
  g_autoptr (ClwrapOp) last = clwrap_op_new ("b != 0 ? b : a", "0", CLWRAP_OP_ORDERED);
  gsize n = (over & CLWRAP_OVER_PLANES ? 1 : MAX (trial->planes, 1))
            * (over & CLWRAP_OVER_ROWS ? 1 : MAX (trial->rows, 1))
            * (over & CLWRAP_OVER_COLS ? 1 : trial->cols);
  ClwrapArray *in = make_places (trial, 0xff), *sums = make_flat (trial, CLWRAP_UINT, n);
  ClwrapArray *indices = make_flat (trial, CLWRAP_INT, n),
              *lasts = make_flat (trial, CLWRAP_UINT, n);
  const ClwrapOutput outputs[] = { { sums, "a * (i + row)", CLWRAP_OP_SUM },
                                   { indices, "a", CLWRAP_OP_ARG_MAX },
                                   { lasts, "a < 9 ? i : 0", last } };

  return clwrap_reduce_many (trial->context, outputs, G_N_ELEMENTS (outputs), over, error, in);
}

static gboolean
reduce_all (Trial *trial, GError **error)
{
  return reduce_over (trial, CLWRAP_OVER_ALL, error);
}

static gboolean
reduce_some_dimensions (Trial *trial, GError **error)
{
  ClwrapOver over = (ClwrapOver) pick (trial->rand, 1, 6);

  g_test_message ("%zu x %zu x %zu, over %d", trial->planes, trial->rows, trial->cols, over);
  return reduce_over (trial, over, error);
}

/* Random bits have NaNs among them. */
static gboolean
find_least_float (Trial *trial, GError **error)
{
  ClwrapArray *in =
      as_type (trial, make_places (trial, g_rand_boolean (trial->rand) ? 0xff800001 : 0xbf000000),
               CLWRAP_FLOAT);

  return clwrap_reduce (trial->context, in, make_flat (trial, CLWRAP_INT, 1), CLWRAP_OP_ARG_MIN,
                        error);
}

static gboolean
sum_at_places (Trial *trial, GError **error)
{
  return clwrap_map_reduce (trial->context, make_flat (trial, CLWRAP_ULONG, 1), CLWRAP_OP_SUM,
                            "i * i", error, clwrap_places (trial->length));
}

static gboolean
scan (Trial *trial, GError **error)
{
  ClwrapArray *in = make_places (trial, G_MAXUINT32);
  ClwrapArray *out =
      g_rand_boolean (trial->rand) ? in : make_flat (trial, CLWRAP_UINT, trial->length);

  return clwrap_scan (trial->context, in, out, CLWRAP_OP_SUM,
                      (ClwrapScanKind) pick (trial->rand, 1, 2), error);
}

static gboolean
scan_a_view (Trial *trial, GError **error)
{
  ClwrapArray *in = make_view (trial, G_MAXUINT32),
              *out = make_flat (trial, CLWRAP_LONG, trial->length);

  return clwrap_scan (trial->context, in, out, CLWRAP_OP_MIN, CLWRAP_SCAN_EXCLUSIVE, error);
}

static gboolean
select_some (Trial *trial, GError **error)
{
  ClwrapArray *in = make_places (trial, G_MAXUINT32);
  gsize way = pick (trial->rand, 0, 2);
  ClwrapArray *out = way == 0 ? in : make_flat (trial, CLWRAP_UINT, trial->length / (way * way));

  return clwrap_select (trial->context, in, out, make_flat (trial, CLWRAP_INT, 1),
                        "(x + i + row) % 3 == 0", error);
}

static gboolean
histogram (Trial *trial, GError **error)
{
  ClwrapArray *in = make_places (trial, 0xff);

  return clwrap_histogram (trial->context, in, make_flat (trial, CLWRAP_INT, 10), 5, 205, error);
}

static gboolean
histogram_of_a_view_of_vectors (Trial *trial, GError **error)
{
  ClwrapArray *in =
      as_type (trial, make_view (trial, G_MAXUINT32), CLWRAP_VECTOR (CLWRAP_UCHAR, 4));

  return clwrap_histogram (trial->context, in, make_flat (trial, UINT4, 10), 5, 205, error);
}

/* Few keys, so that the values show whether equal ones keep their order. */
static gboolean
sort_pairs (Trial *trial, GError **error)
{
  ClwrapArray *keys = as_type (trial, make_places (trial, 0x80000103), CLWRAP_INT);

  return clwrap_sort (trial->context, keys, make_flat (trial, CLWRAP_UINT, trial->length),
                      (ClwrapOrder) pick (trial->rand, 1, 2), error);
}

/* Both zeros, both infinities and several NaNs. */
static gboolean
sort_floats (Trial *trial, GError **error)
{
  ClwrapArray *keys = as_type (trial, make_view (trial, 0xff800001), CLWRAP_FLOAT);

  return clwrap_sort (trial->context, keys, NULL, (ClwrapOrder) pick (trial->rand, 1, 2), error);
}

static gboolean
sort_by_a_field (Trial *trial, GError **error)
{
  ClwrapArray *records =
      as_type (trial, make (trial, 0, 0, trial->length / 4 * 4, 0x80030001), UINT4);
  ClwrapArray *keys = keep (
      trial->views, clwrap_array_view_field (records, 4, CLWRAP_VECTOR (CLWRAP_SHORT, 2), NULL));

  return clwrap_sort (trial->context, keys, records, CLWRAP_DESCENDING, error);
}

/* Runs of one key, of a few, or longer than a piece.  Equal keys differ in their bits: they are
 * floats, with both zeros and several NaNs. */
static ClwrapArray *
fill_with_runs (Trial *trial, ClwrapArray *words)
{
  static const guint32 twins[][2] = { { 0, 0x80000000 },
                                      { 0x7fc00000, 0xffc00001 },
                                      { 0x3f800000, 0x3f800000 } };
  static const int mean_lengths[] = { 1, 5, 700 };
  g_autofree guint32 *keys = g_new (guint32, trial->length);
  int mean_length = mean_lengths[pick (trial->rand, 0, 2)];
  gsize run = 0;

  for (gsize i = 0; i < trial->length; i++)
    {
      run += pick (trial->rand, 1, mean_length) == 1;
      keys[i] = twins[run % 3][pick (trial->rand, 0, 1)];
    }
  g_assert_true (clwrap_array_write (words, 0, trial->length, keys, NULL));
  return as_type (trial, words, CLWRAP_FLOAT);
}

/* The input itself, or an array that may be too short. */
static ClwrapArray *
choose_output (Trial *trial, ClwrapArray *in)
{
  gsize way = pick (trial->rand, 0, 2);

  return way == 0 ? in
                  : make_flat (trial, clwrap_array_get_element_type (in),
                               trial->length / (way * way * way));
}

/* The operator does not commute, and a quarter of the indices are outside the output. */
static gboolean
scatter_in_order (Trial *trial, GError **error)
{
  g_autoptr (ClwrapOp) last = clwrap_op_new ("b != 0 ? b : a", "0", CLWRAP_OP_ORDERED);
  ClwrapArray *in = make_view (trial, 0x3), *indices = make_places (trial, 0x3f);

  return clwrap_scatter_reduce (trial->context, in, indices, make_flat (trial, CLWRAP_UINT, 48),
                                last, error);
}

static gboolean
scatter_into_enums (Trial *trial, GError **error)
{
  ClwrapArray *indices = make_places (trial, 0x1f);

  return clwrap_scatter_reduce (trial->context, NULL, indices, make_flat (trial, CLWRAP_ENUM, 30),
                                CLWRAP_OP_SUM, error);
}

static gboolean
scatter_counts (Trial *trial, GError **error)
{
  ClwrapArray *indices = make_places (trial, 0x1f);

  return clwrap_scatter_reduce (trial->context, NULL, indices, make_flat (trial, CLWRAP_UINT, 30),
                                CLWRAP_OP_SUM, error);
}

/* The operator does not commute: it composes the functions x * p + q, as halves of a word. */
static gboolean
reduce_runs (Trial *trial, GError **error)
{
  g_autoptr (ClwrapOp) compose = clwrap_op_new (
      "(a >> 16) * (b >> 16) << 16 | (a * (b >> 16) + b & 0xffff)", "0x10000", CLWRAP_OP_ORDERED);
  ClwrapArray *keys = fill_with_runs (trial, make_places (trial, 0));
  ClwrapArray *values = make_places (trial, G_MAXUINT32), *out_keys = choose_output (trial, keys);
  ClwrapArray *out = choose_output (trial, values);

  return clwrap_reduce_by_key (trial->context, keys, values, out_keys, out,
                               make_flat (trial, CLWRAP_INT, 1), compose, error);
}

static gboolean
count_runs_of_views (Trial *trial, GError **error)
{
  ClwrapArray *keys = fill_with_runs (trial, make_view (trial, 0)), *out = make_view (trial, 0xff);

  return clwrap_reduce_by_key (trial->context, keys, NULL, NULL, out,
                               make_flat (trial, CLWRAP_ULONG, 1), CLWRAP_OP_SUM, error);
}

static gboolean
reduce_runs_further_on (Trial *trial, GError **error)
{
  ClwrapArray *keys = fill_with_runs (trial, make_places (trial, 0));
  ClwrapArray *all = make_flat (trial, CLWRAP_UINT, trial->length + 1024);
  ClwrapArray *values = keep (trial->views, new_view (all, 0, trial->length));
  ClwrapArray *out = keep (trial->views, new_view (all, 1024, trial->length));

  return clwrap_reduce_by_key (trial->context, keys, values, NULL, out,
                               make_flat (trial, CLWRAP_INT, 1), CLWRAP_OP_MAX, error);
}

static gboolean
scan_runs (Trial *trial, GError **error)
{
  ClwrapArray *keys = fill_with_runs (trial, make_places (trial, 0));
  ClwrapArray *values = make_places (trial, G_MAXUINT32);
  ClwrapArray *out = g_rand_boolean (trial->rand) ? values : make_places (trial, G_MAXUINT32);

  return clwrap_scan_by_key (trial->context, keys, values, out, CLWRAP_OP_SUM,
                             (ClwrapScanKind) pick (trial->rand, 1, 2), error);
}

static gboolean
keep_first_of_runs (Trial *trial, GError **error)
{
  ClwrapArray *keys = fill_with_runs (trial, make_places (trial, 0));
  ClwrapArray *out = choose_output (trial, keys);

  return clwrap_unique (trial->context, keys, out, make_flat (trial, CLWRAP_INT, 1), error);
}

static Trial
trial_new (ClwrapContext *context, const Kind *kind, guint32 seed)
{
  Trial trial = { .context = context,
                  .rand = g_rand_new_with_seed (seed),
                  .arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref),
                  .views = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref) };
  /* Each number of dimensions takes other programs. */
  gsize dimensions = g_test_thorough () ? pick (trial.rand, 1, 3) : kind->dimensions;

  trial.planes = dimensions == 3 ? pick (trial.rand, 40, 70) : 0;
  trial.rows = dimensions == 3   ? pick (trial.rand, 4, 6)
               : dimensions == 2 ? pick (trial.rand, 150, 250)
                                 : 0;
  trial.cols = dimensions > 1 ? pick (trial.rand, 12, 18) : pick (trial.rand, 2500, 4000);
  trial.length = MAX (trial.planes, 1) * MAX (trial.rows, 1) * trial.cols;
  return trial;
}

static void
trial_clear (Trial *trial)
{
  g_ptr_array_unref (trial->views);
  g_ptr_array_unref (trial->arrays);
  g_rand_free (trial->rand);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

/* It also empties the pools, so that the budget holds from the start. */
static void
set_budgets (guint n_members, gsize bytes)
{
  for (guint i = 0; i < n_members; i++)
    {
      clwrap_context_set_pool_limit (team_member (i), 0);
      clwrap_context_set_pool_limit (team_member (i), G_MAXUINT32);
      clwrap_context_set_memory_budget (team_member (i), bytes);
    }
}

static void
compare (const Kind *kind, ClwrapContext *whole, GRand *rand, guint number)
{
  guint32 seed = g_rand_int (rand);
  /* Otherwise the pieces come from the shares alone. */
  gboolean streams = !kind->is_for_teams || number % 2 == 0;
  guint n_members = (guint) pick (rand, streams ? 1 : 2, kind->is_for_teams ? MAX_TEST_MEMBERS : 2);
  g_autoptr (ClwrapContext) team = team_new (n_members, !streams && g_rand_boolean (rand));
  g_auto (Trial) expected = trial_new (whole, kind, seed);
  g_auto (Trial) actual = trial_new (n_members > 1 ? team : team_member (0), kind, seed);
  gsize budget = streams ? pick (rand, 7000, 9000) : 0;
  guint64 allowed[MAX_TEST_MEMBERS];
  g_autoptr (GError) error = NULL;

  g_test_message ("seed %u, %u members, budget %zu", seed, n_members, budget);
  team_shuffle_shares (team, n_members, rand);
  set_budgets (n_members, budget);
  /* A member that allocates nothing keeps what earlier calls left it. */
  for (guint i = 0; i < n_members; i++)
    allowed[i] = MAX (budget, clwrap_context_get_memory_used (team_member (i)));
  assert_ok (kind->call (&expected, &error));
  assert_ok (kind->call (&actual, &error));
  for (guint i = 0; streams && i < n_members; i++)
    g_assert_cmpuint (clwrap_context_get_memory_used (team_member (i)), <=, allowed[i]);
  for (guint i = 0; i < expected.arrays->len; i++)
    {
      g_autofree guchar *bytes = read_all (expected.arrays->pdata[i]);

      check_contents (actual.arrays->pdata[i], bytes);
    }
}

static void
test_like_one_device (gconstpointer data)
{
  g_autoptr (GRand) rand =
      g_rand_new_with_seed (g_test_thorough () ? (guint32) g_test_rand_int () : 1);
  g_autoptr (ClwrapContext) whole =
      clwrap_context_new_for_device (clwrap_context_get_device (team_member (0)), NULL);
  guint count = g_test_thorough () ? 60 : support_is_simulated () ? 1 : 8;

  clwrap_context_set_cache_mode (whole, CLWRAP_CACHE_READ_ONLY);
  for (guint i = 0; i < count; i++)
    compare (data, whole, rand, i);
}

static void
test_bytes_moved (void)
{
  g_autoptr (ClwrapContext) team = team_new (2, FALSE);
  ClwrapContext *context = team_member (0);
  g_autoptr (ClwrapArray) a = new_shaped (team, 0, 64, 16, NULL);
  g_autoptr (ClwrapArray) b = new_shaped (team, 0, 64, 16, NULL);
  g_autoptr (ClwrapArray) keys = new_iota (context, 4096, 0);
  g_autoptr (GError) error = NULL;

  for (int step = 0; step < 4; step++)
    {
      count_from_now (team);
      assert_ok (clwrap_stencil (team, step % 2 ? a : b, step % 2 ? b : a, CLWRAP_EDGE_CLAMP, 0,
                                 "at2 (-1, 0) + at2 (2, 0) + 1", &error));
      g_assert_cmpuint (counted (team, CLWRAP_COUNTER_LAUNCHES), ==, 2);
      if (step > 0)
        assert_moved (team, 3 * 16 * sizeof (guint32), 3 * 16 * sizeof (guint32));
    }
  g_assert_cmpint (read_int (b, 32 * 16), ==, 15);
  g_clear_pointer (&a, clwrap_array_unref);
  g_clear_pointer (&b, clwrap_array_unref);

  set_budgets (1, 8192);
  count_from_now (context);
  assert_ok (clwrap_map (context, keys, "-a", &error, keys));
  assert_moved (context, 16384, 16384);
  assert_ok (clwrap_sort (context, keys, NULL, CLWRAP_ASCENDING, &error));
  assert_moved (context, 2 * 16384, 2 * 16384);
  check_series (keys, -4095, 1);
}

static void
test_refusals_give_the_remedy (void)
{
  g_autoptr (ClwrapContext) team = team_new (2, FALSE);
  ClwrapContext *context = team_member (0);
  g_autoptr (ClwrapArray) in = new_iota (context, 4096, 0);
  g_autoptr (ClwrapArray) out = new_iota (context, 4096, 7);
  g_autoptr (ClwrapArray) end = new_view (out, 4095, 1);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;

  set_budgets (1, 8192);
  assert_fails (clwrap_map (context, out, "a[4095 - i]", &error, in), CLWRAP_ERROR_NO_MEMORY,
                "map: *not streamed*16384 for arrays that cannot be cut; the budget is 8192*");
  assert_fails (clwrap_stencil (context, in, out, CLWRAP_EDGE_CLAMP, 0, "at (a)", &error, 3),
                CLWRAP_ERROR_NO_MEMORY, "stencil: *not streamed*not all plain numbers");
  assert_ok (mapping = clwrap_array_map (end, CLWRAP_READ, &error));
  assert_fails (clwrap_map (context, out, "-a", &error, in), CLWRAP_ERROR_BUSY,
                "map: argument 'out': *");
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  check_series (out, 7, 1);

  /* A team gives each member all of an input whose reach is not known. */
  set_budgets (1, 0);
  assert_ok (clwrap_stencil (team, in, out, CLWRAP_EDGE_CLAMP, 0, "at (a)", &error, 4000));
  g_assert_cmpint (read_int (out, 90), ==, 4090);
  g_assert_cmpint (read_int (out, 3000), ==, 4095);
}

/* With zero-copy, the keys seem to take no room, but each piece of their column is copied.  The
 * budget holds a row of keys or of values, and not both. */
static void
test_refused_sort_loses_nothing (void)
{
  enum
  {
    ROWS = 4,
    COLS = 1000,
    LENGTH = ROWS * COLS,
    PITCH = COLS + 8
  };
  g_autoptr (ClwrapContext) team = team_new (1, TRUE);
  ClwrapContext *context = team_member (0);
  g_autofree int *memory = g_new0 (int, ROWS *PITCH);
  g_autoptr (ClwrapArray) pairs = new_shaped (context, 0, LENGTH, 2, NULL);
  g_autoptr (ClwrapArray) keys = new_rectangle (pairs, 0, 1, LENGTH, 1);
  g_autoptr (ClwrapArray) values = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (values = clwrap_array_wrap_2d (context, CLWRAP_INT, ROWS, COLS, PITCH, memory, NULL,
                                            NULL, &error));
  assert_ok (clwrap_iota (context, keys, LENGTH, -1, &error));
  set_budgets (1, COLS * sizeof (int) * 3 / 2);
  assert_fails (clwrap_sort (context, keys, values, CLWRAP_ASCENDING, &error),
                CLWRAP_ERROR_NO_MEMORY, "sort: *not streamed*the smallest piece*");
  set_budgets (1, 0);
  check_series (keys, LENGTH, -1);
  check_series (values, 0, 0);
}

/* A sparse file of 1 TiB, of which a few pages are touched. */
static void
test_file_larger_than_memory (void)
{
  const gsize size = sizeof (gsize) > 4 ? (gsize) (G_GUINT64_CONSTANT (1) << 40) : 1 << 30;
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = support_write_file (dir, "large", "", 0);
  g_autoptr (ClwrapContext) team = team_new (2, TRUE);
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) end = NULL;
  g_autoptr (GError) error = NULL;
  int fd = g_open (path, O_RDWR, 0), *data;
  gsize length = size / sizeof *data;
  struct stat status;

  g_assert_no_errno (ftruncate (fd, (off_t) size));
  data = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  g_assert_true (data != MAP_FAILED);
  data[length - 1] = 21;
  assert_ok (array = clwrap_array_wrap (team, CLWRAP_INT, length, data, NULL, NULL, &error));
  end = new_view (array, length - 4096, 4096);
  assert_ok (clwrap_map (team, end, "-a", &error, end));
  g_clear_pointer (&end, clwrap_array_unref);
  g_clear_pointer (&array, clwrap_array_unref);
  g_assert_cmpint (data[length - 1], ==, -21);
  g_assert_no_errno (munmap (data, size));
  g_assert_no_errno (fstat (fd, &status));
  g_assert_cmpint (status.st_blocks, <, (16 << 20) / 512);
  g_close (fd, NULL);
}

int
main (int argc, char **argv)
{
  static const Kind kinds[] = {
    { "map/coordinates", map_with_coordinates, 3, TRUE, FALSE },
    { "map/views-and-host-memory", map_views_and_host_memory, 2, TRUE, FALSE },
    { "map/shifted-in-place", map_shifted_in_place, 1, TRUE, FALSE },
    { "stencil/clamped", stencil_clamped, 2, TRUE, FALSE },
    { "stencil/cyclic", stencil_cyclic, 3, TRUE, FALSE },
    { "stencil/constant-on-views", stencil_constant_on_views, 1, TRUE, TRUE },
    { "reduce/all", reduce_all, 2, TRUE, FALSE },
    { "reduce/some-dimensions", reduce_some_dimensions, 3, TRUE, TRUE },
    { "reduce/least-float", find_least_float, 1, TRUE, TRUE },
    { "reduce/places", sum_at_places, 1, TRUE, TRUE },
    { "scan/packed", scan, 2, FALSE, FALSE },
    { "scan/view", scan_a_view, 2, FALSE, TRUE },
    { "select", select_some, 2, FALSE, FALSE },
    { "histogram/packed", histogram, 2, FALSE, FALSE },
    { "histogram/view-of-vectors", histogram_of_a_view_of_vectors, 2, FALSE, FALSE },
    { "sort/pairs", sort_pairs, 1, FALSE, FALSE },
    { "sort/floats", sort_floats, 2, FALSE, FALSE },
    { "sort/by-a-field", sort_by_a_field, 1, FALSE, TRUE },
    { "scatter/counts", scatter_counts, 1, FALSE, FALSE },
    { "scatter/enums", scatter_into_enums, 1, FALSE, FALSE },
    { "scatter/in-order", scatter_in_order, 2, FALSE, TRUE },
    { "runs/reduce", reduce_runs, 1, FALSE, FALSE },
    { "runs/count-views", count_runs_of_views, 2, FALSE, TRUE },
    { "runs/reduce-further-on", reduce_runs_further_on, 1, FALSE, TRUE },
    { "runs/scan", scan_runs, 1, FALSE, FALSE },
    { "runs/unique", keep_first_of_runs, 1, FALSE, FALSE },
  };

  support_init (&argc, &argv);
  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS (kinds); kind++)
    {
      g_autofree char *path = g_strconcat ("/cut-job/like-one-device/", kind->name, NULL);

      if (!kind->is_thorough || g_test_thorough ())
        g_test_add_data_func (path, kind, test_like_one_device);
    }
  g_test_add_func ("/cut-job/bytes-moved", test_bytes_moved);
  g_test_add_func ("/cut-job/refusals-give-the-remedy", test_refusals_give_the_remedy);
  g_test_add_func ("/cut-job/refused-sort-loses-nothing", test_refused_sort_loses_nothing);
  g_test_add_func ("/cut-job/file-larger-than-memory", test_file_larger_than_memory);
  return teams_run_tests ();
}
