/* The autotuner on a device.  Most tests vary a callback's arguments, since that needs no build. */
#include <clwrap/interop.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "layer/layer.h"
#include "support/support.h"

#define N 64

static GError *error;

typedef struct
{
  ClwrapContext *context;
  char *dir; /* the cache's */
  ClwrapTuner *tuner;
  ClwrapArray *x, *y; /* both 1, 2, 3 and so on */

  GString *log; /* a line for each candidate that was tried */
  double least;
  guint done, total, cancel_at;
  guint runs;
} Fixture;

static gboolean
note_progress (ClwrapCandidate *latest, ClwrapCandidate *best, guint done, guint total,
               gpointer data)
{
  Fixture *fixture = data;
  g_autofree char *values = clwrap_candidate_format (latest);
  const GError *reason = clwrap_candidate_get_error (latest);

  if (done == 1)
    {
      g_string_truncate (fixture->log, 0);
      fixture->least = INFINITY;
    }
  g_assert_cmpuint (done, ==, done == 1 ? 1 : fixture->done + 1);
  fixture->done = done;
  fixture->total = total;
  g_string_append_printf (fixture->log, "%s: %s\n", values,
                          reason != NULL ? reason->message : "ok");
  g_assert_true ((reason == NULL) == (clwrap_candidate_get_seconds (latest) > 0));
  if (reason == NULL)
    fixture->least = MIN (fixture->least, clwrap_candidate_get_seconds (latest));
  g_assert_cmpfloat (best != NULL ? clwrap_candidate_get_seconds (best) : INFINITY, ==,
                     fixture->least);
  return done != fixture->cancel_at;
}

static void
renew_tuner (Fixture *fixture, ClwrapBuildOptions *options)
{
  g_autofree char *path = support_data_path ("tuning/tuned.cl");

  g_clear_pointer (&fixture->tuner, clwrap_tuner_unref);
  fixture->tuner = clwrap_tuner_new (fixture->context, path, NULL, options);
  clwrap_tuner_set_progress (fixture->tuner, note_progress, fixture);
  clwrap_tuner_set_strategy (fixture->tuner, CLWRAP_STRATEGY_EXHAUSTIVE, 0);
  clwrap_tuner_set_repeats (fixture->tuner, 1, 3);
  fixture->done = 0;
}

static void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  float values[N];

  for (int i = 0; i < N; i++)
    values[i] = (float) i + 1;
  *fixture = (Fixture){ .context = support_context (),
                        .dir = support_make_dir (),
                        .log = g_string_new (NULL) };
  clwrap_context_set_cache_dir (fixture->context, fixture->dir);
  assert_ok (fixture->x =
                 clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  assert_ok (fixture->y =
                 clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  renew_tuner (fixture, NULL);
}

static void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  float x[N], y[N];

  assert_ok (clwrap_array_read (fixture->x, 0, N, x, &error)
             && clwrap_array_read (fixture->y, 0, N, y, &error));
  for (int i = 0; i < N; i++)
    g_assert_true (x[i] == (float) i + 1 && y[i] == x[i]);
  clwrap_array_unref (fixture->x);
  clwrap_array_unref (fixture->y);
  clwrap_tuner_unref (fixture->tuner);
  clwrap_context_unref (fixture->context);
  g_string_free (fixture->log, TRUE);
  g_free (fixture->dir);
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);
}

static ClwrapRange
items (gsize count)
{
  return clwrap_range_with_local (clwrap_range_1d (count), 1, 1, 1);
}

static guint64
counter (Fixture *fixture, ClwrapCounter which)
{
  return clwrap_context_get_counter (fixture->context, which);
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

/* Adds 12 to y in `steps` launches.  With 5 or more, rounding makes that too little. */
static gboolean
add_in_steps (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  Fixture *fixture = data;
  g_autoptr (ClwrapKernel) kernel =
      clwrap_kernel_new (clwrap_candidate_get_program (candidate), "add", failure);
  gint64 steps = clwrap_candidate_get (candidate, "steps");

  fixture->runs++;
  for (gint64 i = 0; i < steps; i++)
    if (!clwrap_kernel_run (kernel, items (N), failure, fixture->y, 12 / steps))
      return FALSE;
  return TRUE;
}

static void
add_steps (Fixture *fixture, gint64 last, gint64 default_value)
{
  clwrap_tuner_add_range (fixture->tuner, "steps", CLWRAP_ROLE_NONE, 1, last, 1, default_value);
}

static ClwrapCandidate *
tune_with (Fixture *fixture, ClwrapRunFunc func)
{
  fixture->done = fixture->runs = 0;
  return clwrap_tuner_tune_func (fixture->tuner, "twelve", func, fixture, &error,
                                 clwrap_in (fixture->x), fixture->y);
}

/* Returns how many candidates were tried. */
static guint
tune_steps (Fixture *fixture)
{
  g_autoptr (ClwrapCandidate) best = NULL;

  assert_ok (best = tune_with (fixture, add_in_steps));
  g_assert_true (clwrap_candidate_is_from_file (best) == (fixture->done == 0));
  g_assert_nonnull (clwrap_candidate_get_program (best));
  return fixture->done;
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

static void
test_stored_results (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autofree char *path = g_build_filename (fixture->dir, "tuning.ini", NULL);
  g_autofree char *log = NULL;

  add_steps (fixture, 2, 1);
  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_READ_ONLY);
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_CACHE);
  support_log_begin ();
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  assert_matches (log = support_log_end (),
                  "tuning: twelve: no result*tuning: twelve: not stored: *read-only*");
  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_ON);
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_CHECK);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_NONE);

  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  renew_tuner (fixture, NULL);
  add_steps (fixture, 2, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 0);

  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ N - 1 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ N + 1 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  clwrap_tuner_set_problem_size (fixture->tuner, NULL, 0);
  clwrap_tuner_add_boolean (fixture->tuner, "idle", CLWRAP_ROLE_NONE, TRUE);
  g_assert_cmpuint (tune_steps (fixture), ==, 4);
  clwrap_build_options_define_int (options, "FLAW", 1);
  renew_tuner (fixture, options);
  add_steps (fixture, 2, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);

  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_OFF);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
}

static char *
read_text (const char *path)
{
  char *text;

  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  return text;
}

/* The committed file, for this device, with one more change. */
static char *
install_version_1 (Fixture *fixture, const char *old, const char *new)
{
  g_autofree char *committed = support_data_path ("tuning/version-1.ini");
  g_autofree char *original = read_text (committed);
  g_autoptr (GString) text = g_string_new (original);
  char *path;

  g_string_replace (
      text, "A Device",
      clwrap_device_get_text (clwrap_context_get_device (fixture->context), CLWRAP_DEVICE_NAME), 0);
  g_assert_cmpuint (g_string_replace (text, old, new, 0), >, 0);
  path = support_write_file (fixture->dir, "shipped é/results.ini", text->str, -1);
  clwrap_tuner_set_file (fixture->tuner, path);
  return path;
}

/* Version 1 is permanent: that file must never be changed to make this pass. */
static void
test_version_1 (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) stored = NULL;
  g_autoptr (ClwrapCandidate) launch = NULL;
  g_autofree char *path = install_version_1 (fixture, "\n", "\r\n");
  g_autofree char *text = NULL;

  add_steps (fixture, 5, 1);
  assert_ok (stored = tune_with (fixture, add_in_steps));
  g_assert_cmpuint (fixture->runs, ==, 0);
  g_assert_cmpint (clwrap_candidate_get (stored, "steps"), ==, 4);
  g_assert_cmpfloat (clwrap_candidate_get_seconds (stored), ==, 0.0005);
  g_assert_cmpfloat (clwrap_candidate_get_gain (stored), ==, 2);

  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  tune_steps (fixture);
  assert_matches (text = read_text (path),
                  "*[result 1]*# A result without a Driver*[result 4]*Search=exhaustive, 5 of 5\n");

  renew_tuner (fixture, NULL);
  clwrap_tuner_set_file (fixture->tuner, path);
  clwrap_tuner_add_boolean (fixture->tuner, "FLAW", CLWRAP_ROLE_DEFINE, FALSE);
  clwrap_tuner_add_powers_of_two (fixture->tuner, "group", CLWRAP_ROLE_LOCAL_X, 1, 4, 1);
  assert_ok (launch = clwrap_tuner_tune (fixture->tuner, "update", clwrap_range_1d (N), &error,
                                         fixture->x, fixture->y, 0));
  g_assert_true (clwrap_candidate_is_from_file (launch)
                 && clwrap_candidate_get (launch, "FLAW") == 1);
}

static gboolean
is_not_four (ClwrapCandidate *candidate, G_GNUC_UNUSED gpointer data)
{
  return clwrap_candidate_get (candidate, "steps") != 4;
}

static void
test_stored_result_that_does_not_serve (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  add_steps (fixture, 5, 1);
  g_free (install_version_1 (fixture, "steps=4\nSize=64", "steps=4\nSize=60"));
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 2);
  g_free (install_version_1 (fixture, "steps=4\nSize=64", "steps=5\nSize=60"));
  g_assert_cmpuint (tune_steps (fixture), ==, 5);
  g_free (install_version_1 (fixture, "steps=4", "steps = 4"));
  clwrap_tuner_set_constraint (fixture->tuner, is_not_four, NULL);
  g_assert_cmpuint (tune_steps (fixture), ==, 4);

  g_free (install_version_1 (fixture, "steps=4", "steps=9"));
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_INVALID,
                "*results.ini: the Values of twelve: '9' is not a value of steps");
  clwrap_tuner_set_file (fixture->tuner, fixture->dir);
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_FILE, "*is a directory");
  g_assert_cmpuint (fixture->runs, ==, 0);
}

static void
test_shipped_file (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *path = install_version_1 (fixture, "\n", "\n");
  g_autofree char *before = read_text (path);
  g_autofree char *after = NULL;

  g_assert_no_errno (g_chmod (path, 0444));
  if (g_access (path, W_OK) == 0)
    {
      g_test_skip ("this user can write to any file");
      return;
    }
  add_steps (fixture, 5, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ 1000 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 5);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpstr (after = read_text (path), ==, before);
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

#define ADD(path, test) g_test_add ("/tuner/" path, Fixture, NULL, set_up, test, tear_down)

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
  ADD ("stored-results", test_stored_results);
  ADD ("version-1", test_version_1);
  ADD ("stored-result-that-does-not-serve", test_stored_result_that_does_not_serve);
  ADD ("shipped-file", test_shipped_file);
  ADD ("nonsense", test_nonsense);
  return support_run ();
}
