/* Scenarios for the profiler and the tuner. */
#include "faults/sweep.h"

#define N 256

static gboolean
increment (ClwrapKernel *kernel, ClwrapArray *array, GError **error)
{
  TRY (clwrap_kernel_run (kernel, clwrap_range_1d (N), error, array));
  return TRUE;
}

/* The profile starts with a launch in flight.  A fault may cost it a time, but never a result. */
static gboolean
profile (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapProfile) profile = NULL;

  TRY (kernel = sweep_kernel (context, "increment", error));
  TRY (array = clwrap_array_new_copy (context, CLWRAP_INT, N, (int[N]){ 0 }, error));
  if (!increment (kernel, array, error))
    return FALSE;
  TRY (profile = clwrap_profile_start (NULL, error));
  if (!increment (kernel, array, error) || !sweep_expect (array, 2, 0, error)
      || !increment (kernel, array, error))
    return FALSE;
  TRY (clwrap_profile_stop (profile, error));
  if (layer_count (LAYER_FAULTS) == 0)
    g_assert_cmpfloat (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, NULL,
                                                     CLWRAP_STATISTIC_COUNT),
                       ==, 2);
  return sweep_expect (array, 3, 0, error);
}

/* Whether the search ends well or not, the argument holds what it held before. */
static gboolean
search (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapTuner) tuner = proof_tuner (context);
  g_autoptr (ClwrapCandidate) best = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) loss = NULL;
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = g_build_filename (dir, "tuning.ini", NULL);
  const int five = 5;

  clwrap_tuner_set_file (tuner, path);
  TRY (array = clwrap_array_new (context, CLWRAP_INT, N, error));
  TRY (clwrap_array_fill (array, CLWRAP_HOST, &five, error));
  while ((best = clwrap_tuner_tune (tuner, "increment", clwrap_range_1d (N), error, array)) == NULL
         && sweep_should_retry (error))
    ;
  if (best == NULL)
    {
      sweep_expect (array, 5, 0, &loss);
      return FALSE;
    }
  g_assert_null (clwrap_candidate_get_error (best));
  g_assert_nonnull (clwrap_candidate_get_program (best));
  return sweep_expect (array, 5, 0, error);
}

const Scenario tuning_scenarios[] = {
  { "profile", profile, SCENARIO_FRESH },
  { "search", search, SCENARIO_BOTH_MODES | SCENARIO_SLOW },
  { 0 },
};
