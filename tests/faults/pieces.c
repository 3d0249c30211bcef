/* Scenarios for calls that are done in pieces.  A fault can come when some pieces have run. */
#include "faults/sweep.h"

#define N 400

/* Less than one array, and so several pieces. */
#define BUDGET 1500

static gboolean
counting (ClwrapContext *context, int first, int step, ClwrapArray **array, GError **error)
{
  int values[N];

  for (int i = 0; i < N; i++)
    values[i] = first + i * step;
  TRY (*array = clwrap_array_new_copy (context, CLWRAP_INT, N, values, error));
  return TRUE;
}

/* The second member is made out of the faults' reach. */
static gboolean
make_team (ClwrapContext *first, ClwrapContext **team, GError **error)
{
  g_autoptr (ClwrapContext) second = NULL;

  layer_suspend_faults (TRUE);
  second = clwrap_context_new_sibling (first, error);
  layer_suspend_faults (FALSE);
  TRY (*team = clwrap_context_new_team ((ClwrapContext *[]){ first, second }, 2, error));
  return TRUE;
}

static gboolean
launch_on_a_team (ClwrapContext *context, GError **error)
{
  static const char source[] =
      "kernel void pairs (global const int *in, global int *sums, int n) {\n"
      "  int i = get_global_id (0);\n"
      "  sums[i] += in[i] + (i + 1 < n ? in[i + 1] : n);\n"
      "}\n";
  g_autoptr (ClwrapContext) second = NULL;
  g_autoptr (ClwrapContext) team = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) pairs = NULL;
  g_autoptr (ClwrapArray) in = NULL;
  g_autoptr (ClwrapArray) sums = NULL;

  layer_suspend_faults (TRUE);
  second = clwrap_context_new_for_device (clwrap_context_get_device (context), error);
  clwrap_context_set_cache_mode (second, CLWRAP_CACHE_READ_ONLY);
  team = clwrap_context_new_team ((ClwrapContext *[]){ context, second }, 2, error);
  program = clwrap_program_new_from_source (team, "pairs.cl", source, NULL, error);
  layer_suspend_faults (FALSE);
  TRY (pairs = clwrap_kernel_new (program, "pairs", error));
  if (!counting (team, 0, 1, &in, error) || !counting (team, 5, 1, &sums, error))
    return FALSE;
  for (int step = 0; step < 2; step++)
    TRY (clwrap_kernel_run (pairs, clwrap_range_1d (N), error, clwrap_halo (in, 0, 1),
                            clwrap_follows (sums), N));
  return sweep_expect (sums, 7, 5, error);
}

static gboolean
map_and_sum_on_a_team (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapContext) team = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  int sum;

  if (!make_team (context, &team, error) || !counting (team, 0, 1, &array, error))
    return FALSE;
  TRY (clwrap_map (team, array, "a * 2 + b", error, array, 1));
  TRY (clwrap_reduce_to_host (team, array, &sum, CLWRAP_OP_SUM, error));
  g_assert_cmpint (sum, ==, N * N);
  return sweep_expect (array, 1, 2, error);
}

static gboolean
stream_a_map (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;

  clwrap_context_set_memory_budget (context, BUDGET);
  if (!counting (context, 0, 1, &array, error))
    return FALSE;
  TRY (clwrap_map (context, array, "a * 2 + b", error, array, 1));
  return sweep_expect (array, 1, 2, error);
}

static gboolean
stream_a_scan (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;

  clwrap_context_set_memory_budget (context, BUDGET);
  if (!counting (context, 2, 0, &array, error))
    return FALSE;
  TRY (clwrap_scan (context, array, array, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, error));
  return sweep_expect (array, 2, 2, error);
}

/* A float sum hands two parts on to the next piece. */
static gboolean
stream_a_float_scan (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) floats = NULL;

  clwrap_context_set_memory_budget (context, BUDGET);
  if (!counting (context, 2, 0, &array, error))
    return FALSE;
  TRY (floats = clwrap_array_reinterpret (array, CLWRAP_FLOAT, error));
  TRY (clwrap_map (context, floats, "a", error, array));
  TRY (clwrap_scan (context, floats, floats, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, error));
  TRY (clwrap_map (context, array, "a", error, floats));
  return sweep_expect (array, 2, 2, error);
}

static gboolean
stream_a_selection (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) count = NULL;
  g_autoptr (ClwrapArray) kept = NULL;

  clwrap_context_set_memory_budget (context, 2 * BUDGET);
  if (!counting (context, 0, 1, &array, error))
    return FALSE;
  TRY (count = clwrap_array_new (context, CLWRAP_INT, 1, error));
  TRY (clwrap_select (context, array, array, count, "x % 4 == 0", error));
  TRY (kept = clwrap_array_view (array, 0, N / 4, error));
  return sweep_expect (count, N / 4, 0, error) && sweep_expect (kept, 0, 4, error);
}

/* There is one run, so each piece goes on from the one before. */
static gboolean
stream_a_reduction_by_key (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) keys = NULL;
  g_autoptr (ClwrapArray) length = NULL;
  g_autoptr (ClwrapArray) count = NULL;

  clwrap_context_set_memory_budget (context, BUDGET);
  if (!counting (context, 7, 0, &keys, error))
    return FALSE;
  TRY (length = clwrap_array_new (context, CLWRAP_INT, 1, error));
  TRY (count = clwrap_array_new (context, CLWRAP_INT, 1, error));
  TRY (clwrap_reduce_by_key (context, keys, NULL, NULL, length, count, CLWRAP_OP_SUM, error));
  return sweep_expect (count, 1, 0, error) && sweep_expect (length, N, 0, error);
}

static gboolean
stream_a_scatter (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) indices = NULL;
  g_autoptr (ClwrapArray) count = NULL;

  clwrap_context_set_memory_budget (context, BUDGET);
  if (!counting (context, 0, 0, &indices, error))
    return FALSE;
  TRY (count = clwrap_array_new (context, CLWRAP_INT, 1, error));
  TRY (clwrap_scatter_reduce (context, NULL, indices, count, CLWRAP_OP_SUM, error));
  return sweep_expect (count, N, 0, error);
}

static gboolean
stream_a_sort (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) keys = NULL;

  clwrap_context_set_memory_budget (context, 2 * BUDGET);
  if (!counting (context, N - 1, -1, &keys, error))
    return FALSE;
  TRY (clwrap_sort (context, keys, NULL, CLWRAP_ASCENDING, error));
  return sweep_expect (keys, 0, 1, error);
}

const Scenario piece_scenarios[] = {
  { "launch-on-a-team", launch_on_a_team, SCENARIO_SLOW | SCENARIO_BOTH_MODES },
  { "map-and-sum-on-a-team", map_and_sum_on_a_team, SCENARIO_SLOW },
  { "map", stream_a_map, 0 },
  { "scan", stream_a_scan, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { "float-scan", stream_a_float_scan, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { "select", stream_a_selection, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { "reduce-by-key", stream_a_reduction_by_key, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { "scatter", stream_a_scatter, SCENARIO_SLOW },
  { "sort", stream_a_sort, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { 0 },
};
