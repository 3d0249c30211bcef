/* The autotuner on a device.  Most tests vary a callback's arguments, since that needs no build. */
#include "tuning/tuner-fixture.h"

static guint64
counter (Fixture *fixture, ClwrapCounter which)
{
  return clwrap_context_get_counter (fixture->context, which);
}

static void
check_table (ClwrapCandidate *best, guint n_timed, guint n_dropped)
{
  g_autoptr (GPtrArray) tried = clwrap_candidate_list_tried (best);

  g_assert_cmpuint (tried->len, ==, n_timed + n_dropped);
  g_assert_cmpint (clwrap_candidate_get (tried->pdata[0], "FLAW"), ==,
                   clwrap_candidate_get (best, "FLAW"));
  for (guint i = 0; i < tried->len; i++)
    g_assert_true (i < n_timed ? clwrap_candidate_get_seconds (tried->pdata[i])
                                     >= clwrap_candidate_get_seconds (best)
                               : clwrap_candidate_get_error (tried->pdata[i]) != NULL);
}

static void
test_bad_candidates_are_dropped (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) best = NULL;

  clwrap_tuner_add_range (fixture->tuner, "FLAW", CLWRAP_ROLE_DEFINE, 0, 4, 1, 0);
  assert_ok (best = clwrap_tuner_tune (fixture->tuner, "update", items (N), &error, fixture->x,
                                       clwrap_named ("fresh", 0), clwrap_named ("y", fixture->y)));
  assert_matches (fixture->log->str,
                  "FLAW=0: ok\nFLAW=1: ok\n"
                  "FLAW=2: argument 1 'global float *y': element 0 is 1, not 3\n"
                  "FLAW=3: cannot build *does not compile*\n"
                  "FLAW=4: update (tuned.cl): argument 1 *wrote element 64, past the end*\n");
  g_assert_cmpint (clwrap_candidate_get (best, "FLAW"), <=, 1);
  g_assert_cmpfloat (clwrap_candidate_get_seconds (best), ==, fixture->least);
  g_assert_cmpfloat (clwrap_candidate_get_gain (best), >=, 1);
  g_assert_false (clwrap_candidate_is_from_file (best));
  check_table (best, 2, 3);

  /* Only the winner goes to the disk cache, at the latest when it is released. */
  clwrap_candidate_unref (clwrap_candidate_ref (best));
  g_clear_pointer (&best, clwrap_candidate_unref);
  g_assert_cmpuint (counter (fixture, CLWRAP_COUNTER_CACHE_STORES), ==, 1);
}

/* The output holds the right answer already, which a candidate that does nothing must not pass for.
 */
static void
test_stale_answer (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapArray) answer = NULL;
  g_autoptr (ClwrapCandidate) best = NULL;
  float values[N];

  for (int i = 0; i < N; i++)
    values[i] = 2 * ((float) i + 1);
  assert_ok (answer = clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  clwrap_tuner_add_list (fixture->tuner, "FLAW", CLWRAP_ROLE_DEFINE, (gint64[]){ 2, 0, 2 }, 3, 0);
  assert_fails (
      clwrap_tuner_tune (fixture->tuner, "update", items (N), &error, fixture->x, answer, 1),
      CLWRAP_ERROR_INVALID, "cannot tune update: *changes no array*clwrap_overwrite*");
  assert_ok (best = clwrap_tuner_tune (fixture->tuner, "update", items (N), &error, fixture->x,
                                       clwrap_overwrite (answer), 1));
  assert_matches (fixture->log->str, "FLAW=0: ok\nFLAW=2: *element 0 is *nan, not 2\n");
  assert_ok (clwrap_array_read (answer, N - 1, 1, values, &error));
  g_assert_cmpfloat (values[0], ==, 2 * N);
}

static gboolean
is_not_two (ClwrapCandidate *candidate, G_GNUC_UNUSED gpointer data)
{
  g_assert_null (clwrap_candidate_get_program (candidate));
  return clwrap_candidate_get (candidate, "group") != 2;
}

static void
test_local_sizes_and_host_memory (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) best = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  float y[N] = { 5 };

  if (clwrap_context_get_max_group_size (fixture->context) < 4)
    {
      g_test_skip ("the device lacks work-groups of 4");
      return;
    }
  clwrap_context_set_max_group_size (fixture->context, 4);
  clwrap_tuner_add_range (fixture->tuner, "group", CLWRAP_ROLE_LOCAL_X, 1, 8, 1, 1);
  clwrap_tuner_set_constraint (fixture->tuner, is_not_two, NULL);
  assert_ok (best = clwrap_tuner_tune (fixture->tuner, "update", clwrap_range_1d (N), &error,
                                       fixture->x, clwrap_host_inout (y, N), 0));
  assert_matches (fixture->log->str,
                  "group=1: ok\ngroup=3: update (tuned.cl): *64*\ngroup=4: ok\n");
  g_assert_cmpuint (counter (fixture, CLWRAP_COUNTER_CACHE_MISSES), ==, 1);
  g_assert_true (y[0] == 5 && y[1] == 0);

  assert_ok (kernel = clwrap_kernel_new (clwrap_candidate_get_program (best), "update", &error));
  assert_ok (clwrap_kernel_run (kernel, clwrap_candidate_apply (best, clwrap_range_1d (N)), &error,
                                fixture->x, clwrap_host_inout (y, N), 0));
  g_assert_cmpfloat (y[0], ==, 7);
}

static void
test_roles_shape_the_range (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) chosen = NULL;
  ClwrapRange range;

  clwrap_tuner_add_powers_of_two (fixture->tuner, "a",
                                  CLWRAP_ROLE_PER_ITEM_X | CLWRAP_ROLE_PER_ITEM_Z, 3, 9, 4);
  clwrap_tuner_add_range (fixture->tuner, "b", CLWRAP_ROLE_PER_ITEM_X, 1, 9, 2, 3);
  clwrap_tuner_add_range (fixture->tuner, "c", CLWRAP_ROLE_LOCAL_Y, 1, 1, 1, 1);
  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_NEVER);
  assert_ok (chosen = clwrap_tuner_tune (fixture->tuner, "add", items (N), &error, fixture->y, 1));
  g_assert_cmpuint (counter (fixture, CLWRAP_COUNTER_LAUNCHES), ==, 0);
  g_assert_cmpfloat (clwrap_candidate_get_seconds (chosen) + clwrap_candidate_get_gain (chosen), ==,
                     0);
  range = clwrap_candidate_apply (chosen,
                                  clwrap_range_with_local (clwrap_range_3d (25, 7, 8), 5, 7, 0));
  g_assert_true (range.size[0] == 3 && range.size[1] == 7 && range.size[2] == 2);
  g_assert_true (range.local[0] == 5 && range.local[1] == 1 && range.local[2] == 1);
}

static void
test_several_kernels_and_tolerance (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  add_steps (fixture, 7, 3);
  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  tune_steps (fixture);
  assert_matches (fixture->log->str,
                  "steps=3: ok\nsteps=1: ok\nsteps=2: ok\nsteps=4: ok\nsteps=5: argument 1: "
                  "element 0 is 11, not 13\nsteps=6: ok\nsteps=7: *is 8, not 13\n");
  clwrap_tuner_set_tolerance (fixture->tuner, 2, 0);
  tune_steps (fixture);
  assert_matches (fixture->log->str, "*steps=5: ok\n*steps=7: argument*");
  clwrap_tuner_set_tolerance (fixture->tuner, 0, 0.4);
  tune_steps (fixture);
  assert_matches (fixture->log->str, "*steps=7: ok\n");
}

static gboolean
add_on_host (ClwrapArray *const *outputs, gsize n_outputs, gpointer amount, GError **failure)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (outputs[0], CLWRAP_READ_WRITE, failure);

  g_assert_cmpuint (n_outputs, ==, 1);
  for (int i = 0; i < N; i++)
    ((float *) clwrap_mapping_get_data (mapping))[i] += (float) GPOINTER_TO_INT (amount);
  return amount != NULL;
}

static void
test_reference (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) best = NULL;

  add_steps (fixture, 5, 5);
  clwrap_tuner_set_reference (fixture->tuner, add_on_host, NULL);
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_INVALID, "*reference failed*");
  clwrap_tuner_set_reference (fixture->tuner, add_on_host, GINT_TO_POINTER (13));
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_CHECK,
                "*all 5 candidates were dropped*is 11, not 14");
  clwrap_tuner_set_reference (fixture->tuner, add_on_host, GINT_TO_POINTER (12));
  assert_ok (best = tune_with (fixture, add_in_steps));
  g_assert_cmpint (clwrap_candidate_get (best, "steps"), <, 5);
  g_assert_cmpfloat (clwrap_candidate_get_gain (best), ==, 0);
}

/* 1 is right only the first time, 2 fails on the device, 3 says nothing and 5 cancels. */
static gboolean
misbehave (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  Fixture *fixture = data;
  gint64 steps = clwrap_candidate_get (candidate, "steps");

  if (steps == 2)
    layer_fail_command ("clEnqueueNDRangeKernel", 1);
  if (steps == 5)
    g_set_error (failure, CLWRAP_ERROR, CLWRAP_ERROR_CANCELLED, "enough");
  return steps != 3 && steps != 5
         && ((steps == 1 && fixture->runs >= 2) || add_in_steps (candidate, data, failure));
}

static void
test_misbehaviour (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  add_steps (fixture, 6, 1);
  assert_fails (tune_with (fixture, misbehave), CLWRAP_ERROR_CANCELLED,
                "cannot tune twelve: enough");
  assert_matches (fixture->log->str, "steps=1: *is 1, not 13\nsteps=2: *failed on the "
                                     "device*\nsteps=3: *set no error\nsteps=4: ok\n");
}

static gboolean
add_and_dawdle (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  g_usleep (100000);
  return add_in_steps (candidate, data, failure);
}

static void
test_device_clock (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = clwrap_profile_start (NULL, &error);
  g_autoptr (ClwrapCandidate) best = NULL;

  add_steps (fixture, 1, 1);
  clwrap_tuner_set_repeats (fixture->tuner, 1, 2);
  assert_ok (best = tune_with (fixture, add_and_dawdle));
  g_assert_cmpuint (fixture->runs, ==, 5); /* with the reference and the check */
  if (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "add", CLWRAP_STATISTIC_MOST)
      == 0)
    g_assert_cmpfloat (clwrap_candidate_get_seconds (best), >=,
                       0.1); /* the host's clock stands in */
  else
    g_assert_cmpfloat (clwrap_candidate_get_seconds (best), <=,
                       clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "add",
                                                     CLWRAP_STATISTIC_MOST));
}

static void
test_budgets_and_cancelling (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  add_steps (fixture, 12, 1);
  fixture->cancel_at = 2;
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_CANCELLED, "*cancelled");
  g_assert_cmpuint (fixture->done, ==, 2);
  fixture->cancel_at = 0;
  clwrap_tuner_cancel (fixture->tuner);
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_CANCELLED, "*cancelled");
  g_assert_cmpuint (fixture->runs, ==, 0);

  clwrap_tuner_set_strategy (fixture->tuner, CLWRAP_STRATEGY_EVOLUTION, 7);
  clwrap_tuner_set_budget (fixture->tuner, 10, 0);
  g_assert_cmpuint (tune_steps (fixture), ==, 10);
  g_assert_cmpuint (fixture->total, ==, 10);
  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  clwrap_tuner_set_budget (fixture->tuner, 0, 1e-9);
  g_assert_cmpuint (tune_steps (fixture), ==, 1);
  g_assert_cmpuint (fixture->total, ==, 12);
}

#define REFUSED(setting, code, pattern)                                                        \
  G_STMT_START                                                                                 \
  {                                                                                            \
    renew_tuner (fixture, NULL);                                                               \
    setting;                                                                                   \
    assert_fails (clwrap_tuner_tune (fixture->tuner, "add", items (N), &error, fixture->y, 1), \
                  CLWRAP_ERROR_##code, pattern);                                               \
  }                                                                                            \
  G_STMT_END

static void
test_nonsense (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapTuner) missing = clwrap_tuner_new (fixture->context, "no such.cl", NULL, NULL);
  g_autoptr (ClwrapTuner) broken = clwrap_tuner_new (fixture->context, NULL, "nonsense", NULL);
  cl_mem raw = clCreateBuffer (clwrap_context_get_cl_context (fixture->context), 0,
                               N * sizeof (float), NULL, NULL);

  REFUSED (clwrap_tuner_add_range (fixture->tuner, "a", 0, G_MININT64, G_MAXINT64, 1, 0), LIMIT,
           "cannot tune add: tuning parameter 'a': *limit of 4096");
  REFUSED (clwrap_tuner_add_range (fixture->tuner, "a", 0, 1, 5, 0, 1), INVALID, "*no values");
  REFUSED (clwrap_tuner_add_powers_of_two (fixture->tuner, "a", 0, 1, 8, 3), INVALID,
           "*default, 3, is not among*");
  REFUSED (clwrap_tuner_set_tolerance (fixture->tuner, NAN, 0), INVALID, "*tolerances*");
  REFUSED (clwrap_tuner_set_strategy (fixture->tuner, 9, 0), INVALID, "*strategy");
  REFUSED (clwrap_tuner_set_search_mode (fixture->tuner, 9), INVALID, "*search mode");
  REFUSED (clwrap_tuner_set_budget (fixture->tuner, 0, -1), INVALID, "*budget*");
  REFUSED (clwrap_tuner_set_repeats (fixture->tuner, 0, 0), INVALID, "*one timed run");
  REFUSED (clwrap_tuner_set_repeats (fixture->tuner, G_MAXUINT, 1), LIMIT, "*10000");
  REFUSED (clwrap_tuner_set_problem_size (fixture->tuner, (gsize[9]){ 0 }, 9), LIMIT,
           "*limit of 8");
  REFUSED (clwrap_tuner_add_range (fixture->tuner, "a", CLWRAP_ROLE_LOCAL_X, 1 << 20, 1 << 20, 1,
                                   1 << 20),
           INVALID, "*default candidate, a=1048576, breaks*");

  renew_tuner (fixture, NULL);
  clwrap_tuner_unref (clwrap_tuner_ref (fixture->tuner));
  assert_fails (clwrap_tuner_tune (missing, "add", items (N), &error), CLWRAP_ERROR_FILE,
                "*no such.cl*");
  assert_fails (clwrap_tuner_tune (broken, "add", items (N), &error), CLWRAP_ERROR_BUILD,
                "*cannot build <source>*");
  assert_fails (clwrap_tuner_tune (fixture->tuner, "ad", items (N), &error), CLWRAP_ERROR_NOT_FOUND,
                "*");
  assert_fails (clwrap_tuner_tune (fixture->tuner, "add", items (N), &error, 1, fixture->y),
                CLWRAP_ERROR_ARGUMENT, "*argument 0*");
  assert_fails (clwrap_tuner_tune (fixture->tuner, "add", items (N), &error, clwrap_raw (raw), 1),
                CLWRAP_ERROR_ARGUMENT, "*raw buffer*");
  assert_fails (clwrap_tuner_tune_func (fixture->tuner, "x", add_in_steps, fixture, &error, 5),
                CLWRAP_ERROR_ARGUMENT, "*must be an array*");
  g_assert_cmpuint (fixture->done, ==, 0);
  clReleaseMemObject (raw);
}

static gboolean
tune_another (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  Fixture *fixture = data;
  g_autofree char *path = support_data_path ("tuning/tuned.cl");
  g_autoptr (ClwrapTuner) inner = clwrap_tuner_new (fixture->context, path, NULL, NULL);
  g_autoptr (ClwrapCandidate) best = NULL;

  clwrap_tuner_add_range (inner, "steps", CLWRAP_ROLE_NONE, 1, 2, 1, 1);
  clwrap_tuner_set_repeats (inner, 0, 1);
  clwrap_tuner_set_search_mode (inner, CLWRAP_SEARCH_ALWAYS);
  best =
      clwrap_tuner_tune_func (inner, "inner", fixture->nests_for_ever ? tune_another : add_in_steps,
                              fixture, failure, fixture->y);
  return best != NULL && add_in_steps (candidate, fixture, failure);
}

static void
test_nested (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) best = NULL;

  add_steps (fixture, 5, 1);
  assert_ok (best = tune_with (fixture, tune_another));
  assert_matches (fixture->log->str,
                  "steps=1: ok\nsteps=2: ok\nsteps=3: ok\nsteps=4: ok\nsteps=5: *");
  g_assert_null (strstr (fixture->log->str, "steps=5: ok"));

  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  fixture->nests_for_ever = TRUE;
  assert_fails (tune_with (fixture, tune_another), CLWRAP_ERROR_LIMIT, "*nested deeper than*");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  ADD ("bad-candidates-are-dropped", test_bad_candidates_are_dropped);
  ADD ("stale-answer-does-not-pass", test_stale_answer);
  ADD ("local-sizes-and-host-memory", test_local_sizes_and_host_memory);
  ADD ("roles-shape-the-range", test_roles_shape_the_range);
  ADD ("several-kernels-and-tolerance", test_several_kernels_and_tolerance);
  ADD ("reference", test_reference);
  ADD ("misbehaviour", test_misbehaviour);
  ADD ("times-are-the-devices", test_device_clock);
  ADD ("budgets-and-cancelling", test_budgets_and_cancelling);
  ADD ("nonsense", test_nonsense);
  ADD ("a-callback-may-run-another-tuner", test_nested);
  add_source_digest_tests ();
  add_stored_result_tests ();
  return support_run ();
}
