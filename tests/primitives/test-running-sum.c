/* Float sums past the budget are as accurate as others.  Each starts with a number so large that
 * all of one piece's sum would be lost in rounding beside it. */
#include <float.h>
#include <math.h>

#include "support/teams.h"

#define LENGTH 6000
#define BUDGET 8000
#define LARGE 0x1p26f
#define SMALL 0x1p-6f
#define LONG_RUN 4000
#define SHORT_RUN 150

/* Elements whose lanes are floats. */
typedef struct
{
  const char *name;
  ClwrapType type;
  gsize lanes;
  gboolean is_thorough;
} Elements;

static GError *error;

static ClwrapContext *
context_with_budget (void)
{
  g_autoptr (ClwrapContext) team = team_new (1, FALSE);

  clwrap_context_set_memory_budget (team_member (0), BUDGET);
  return team_member (0);
}

static float
value_at (gsize index, gsize lane)
{
  return (index == 0 ? LARGE : SMALL) * (lane % 2 == 0 ? 1.0f : -2.0f);
}

/* One long run, and then short ones, of which most cross a cut. */
static int
key_at (gsize index)
{
  return index < LONG_RUN ? 0 : 1 + (int) ((index - LONG_RUN) / SHORT_RUN);
}

static ClwrapArray *
new_values (ClwrapContext *context, const Elements *elements)
{
  gsize stored = CLWRAP_TYPE_SIZE (elements->type) / sizeof (float);
  g_autofree float *values = g_new (float, LENGTH *stored);

  for (gsize i = 0; i < LENGTH * stored; i++)
    values[i] = value_at (i / stored, i % stored);
  return clwrap_array_new_copy (context, elements->type, LENGTH, values, NULL);
}

static ClwrapArray *
new_keys (ClwrapContext *context)
{
  int keys[LENGTH];

  for (gsize i = 0; i < LENGTH; i++)
    keys[i] = key_at (i);
  return clwrap_array_new_copy (context, CLWRAP_INT, LENGTH, keys, NULL);
}

/* Fails unless element `at` of the sums is that of the values from begin to just before end. */
static void
check_sum (const Elements *elements, const float *sums, gsize at, gsize begin, gsize end)
{
  for (gsize lane = 0; lane < elements->lanes; lane++)
    {
      float sum = sums[at * CLWRAP_TYPE_SIZE (elements->type) / sizeof (float) + lane];
      double exact =
          end > begin ? value_at (begin, lane) + (double) (end - begin - 1) * value_at (end, lane)
                      : 0;

      g_assert_cmpfloat (fabs (sum - exact), <=, 2 * FLT_EPSILON * fabs (exact));
    }
}

static void
check_scan (const Elements *elements, ClwrapArray *out, ClwrapScanKind kind, gboolean is_by_key)
{
  g_autofree float *sums = read_all (out);

  for (gsize i = 0, begin = 0; i < LENGTH; i++)
    {
      begin = is_by_key && key_at (i) != key_at (begin) ? i : begin;
      check_sum (elements, sums, i, begin, kind == CLWRAP_SCAN_INCLUSIVE ? i + 1 : i);
    }
}

static void
check_runs (const Elements *elements, ClwrapArray *out)
{
  g_autofree float *sums = read_all (out);

  for (gsize end = 1, begin = 0; end <= LENGTH; end++)
    if (end == LENGTH || key_at (end) != key_at (begin))
      {
        check_sum (elements, sums, (gsize) key_at (begin), begin, end);
        begin = end;
      }
}

static void
test_scans (gconstpointer data)
{
  static const ClwrapScanKind kinds[] = { CLWRAP_SCAN_INCLUSIVE, CLWRAP_SCAN_EXCLUSIVE };
  ClwrapContext *context = context_with_budget ();
  g_autoptr (ClwrapArray) keys = new_keys (context);

  for (gsize k = 0; k < (g_test_thorough () ? 2 : 1); k++)
    {
      g_autoptr (ClwrapArray) values = new_values (context, data);
      g_autoptr (ClwrapArray) out = new_values (context, data);

      assert_ok (clwrap_scan (context, out, out, CLWRAP_OP_SUM, kinds[1 - k], &error));
      check_scan (data, out, kinds[1 - k], FALSE);
      assert_ok (clwrap_scan_by_key (context, keys, values, out, CLWRAP_OP_SUM, kinds[k], &error));
      check_scan (data, out, kinds[k], TRUE);
    }
}

static void
test_runs_and_bins (gconstpointer data)
{
  const Elements *elements = data;
  ClwrapContext *context = context_with_budget ();
  gsize n_runs = (gsize) key_at (LENGTH - 1) + 1;
  g_autoptr (ClwrapArray) keys = new_keys (context);
  g_autoptr (ClwrapArray) values = new_values (context, elements);
  g_autoptr (ClwrapArray) runs = new_array (context, elements->type, n_runs);
  g_autoptr (ClwrapArray) bins = new_array (context, elements->type, n_runs);
  g_autoptr (ClwrapArray) count = new_array (context, CLWRAP_INT, 1);

  assert_ok (
      clwrap_reduce_by_key (context, keys, values, NULL, runs, count, CLWRAP_OP_SUM, &error));
  g_assert_cmpint (read_int (count, 0), ==, (int) n_runs);
  check_runs (elements, runs);
  assert_ok (clwrap_scatter_reduce (context, values, keys, bins, CLWRAP_OP_SUM, &error));
  check_runs (elements, bins);
}

/* Halves as their bits.  From 2^15 on they are 32 apart, and no index names the last bin. */
static void
test_halves_are_rounded_once (void)
{
  const guint16 before[] = { 0x7800, 0xfc00, 0x8000 }, after[] = { 0x7803, 0xfc00, 0x8000 };
  ClwrapContext *context = context_with_budget ();
  g_autoptr (ClwrapArray) values = new_array (context, CLWRAP_FLOAT, LENGTH);
  g_autoptr (ClwrapArray) bins = clwrap_array_new_copy (context, CLWRAP_HALF, 3, before, NULL);
  g_autoptr (ClwrapArray) indices = NULL;
  int alternating[LENGTH];

  for (int i = 0; i < LENGTH; i++)
    alternating[i] = i % 2;
  assert_ok (indices = clwrap_array_new_copy (context, CLWRAP_INT, LENGTH, alternating, &error));
  assert_ok (clwrap_array_fill (values, CLWRAP_HOST, &(float){ 0x1p-5f }, &error));
  assert_ok (clwrap_scatter_reduce (context, values, indices, bins, CLWRAP_OP_SUM, &error));
  check_contents (bins, after);
}

int
main (int argc, char **argv)
{
  static const Elements all[] = {
    { "float", CLWRAP_FLOAT, 1, FALSE },
    { "complex", CLWRAP_COMPLEX_FLOAT, 2, TRUE },
    { "float3", CLWRAP_VECTOR (CLWRAP_FLOAT, 3), 3, TRUE },
  };

  support_init (&argc, &argv);
  for (const Elements *elements = all; elements < all + G_N_ELEMENTS (all); elements++)
    {
      g_autofree char *scans = g_strconcat ("/running-sum/scans/", elements->name, NULL);
      g_autofree char *runs = g_strconcat ("/running-sum/runs-and-bins/", elements->name, NULL);

      if (elements->is_thorough && !g_test_thorough ())
        continue;
      g_test_add_data_func (scans, elements, test_scans);
      g_test_add_data_func (runs, elements, test_runs_and_bins);
    }
  g_test_add_func ("/running-sum/halves-are-rounded-once", test_halves_are_rounded_once);
  return teams_run_tests ();
}
