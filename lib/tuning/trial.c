/* Builds, runs, checks and times one candidate at a time, on the thread that called the tuner. */
#include "tuning/trial.h"

#include <math.h>

#include "base/process.h"
#include "launch/checking-mode.h"
#include "profiling/thread.h"
#include "tuning/comparison.h"

/* Candidates that differ only in their local sizes find their program among these. */
#define RECENT_PROGRAMS 32

/* A candidate whose first runs all take this many times the best is not timed further. */
#define SLOW_RUNS 2
#define SLOW_RATIO 2

/* One that takes less than this many times the best is run in turns with it. */
#define CLOSE_RATIO 1.05

/* How many searches a thread may have under way, each in a callback of the one before. */
#define MAX_NESTING 16

struct _ClwrapTrials
{
  const ClwrapTunerSettings *settings;
  const ClwrapWorkload *workload;
  ClwrapOutputs *outputs;
  ClwrapProgram *recent[RECENT_PROGRAMS];
  guint n_built;

  /* The checking mode's guards and the stopwatch belong to the thread, so a search that starts in a
   * callback of this one borrows them. */
  ClwrapTrials *outer;
  guint depth;
  guint64 began;
  gboolean guarded;
  gboolean timing;     /* the stopwatch runs */
  guint64 nested_time; /* nanoseconds of the current run that went to other searches */
};

static _Thread_local ClwrapTrials *innermost_trials;

gboolean
clwrap_trial_build (const ClwrapTunerSettings *settings, ClwrapCandidate *candidate, gboolean kept,
                    GError **error)
{
  g_autoptr (ClwrapBuildOptions) options =
      clwrap_candidate_make_options (candidate, settings->options);
  const char *name = settings->name, *source = settings->source;

  if (!kept)
    clwrap_build_options_set_transient (options, TRUE);
  candidate->program =
      clwrap_program_new_from_sources (settings->context, &name, &source, 1, options, error);
  return candidate->program != NULL;
}

static gboolean
build (ClwrapTrials *trials, ClwrapCandidate *candidate, GError **error)
{
  ClwrapProgram **place = &trials->recent[trials->n_built++ % RECENT_PROGRAMS];

  if (!clwrap_trial_build (trials->settings, candidate, FALSE, error))
    return FALSE;
  g_clear_pointer (place, clwrap_program_unref);
  *place = clwrap_program_ref (candidate->program);
  return TRUE;
}

/* Runs the workload.  It waits even after a refusal, so that no failure is left to be blamed on the
 * next candidate. */
static gboolean
run_and_wait (ClwrapTrials *trials, ClwrapCandidate *candidate, GError **error)
{
  g_autoptr (GError) later = NULL;
  gboolean queued = clwrap_workload_run (trials->workload, candidate, error);

  return clwrap_context_finish (trials->settings->context, queued ? error : &later) && queued;
}

/* A first run is on guarded copies, so that a near miss of an array harms nothing. */
static gboolean
run_guarded (ClwrapTrials *trials, ClwrapCandidate *candidate, GError **error)
{
  gboolean ran;

  if (!clwrap_outputs_reset (trials->outputs, error))
    return FALSE;
  clwrap_check_guard_this_thread (trials->guarded = TRUE);
  ran = run_and_wait (trials, candidate, error);
  clwrap_check_guard_this_thread (trials->guarded = FALSE);
  return ran;
}

static gboolean
run_reference (ClwrapTrials *trials, GError **error)
{
  const ClwrapTunerSettings *settings = trials->settings;
  GPtrArray *arrays = clwrap_outputs_get_arrays (trials->outputs);
  g_autoptr (GError) failure = NULL;

  if (!clwrap_outputs_reset (trials->outputs, error))
    return FALSE;
  if (settings->reference ((ClwrapArray *const *) arrays->pdata, arrays->len,
                           settings->reference_data, &failure))
    return TRUE;
  if (failure == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the reference failed, and set no error");
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static void
enter (ClwrapTrials *trials)
{
  ClwrapTrials *outer = trials->outer = innermost_trials;

  innermost_trials = trials;
  trials->began = clwrap_now ();
  if (outer == NULL)
    return;
  trials->depth = outer->depth + 1;
  clwrap_check_guard_this_thread (FALSE);
  if (outer->timing)
    clwrap_stopwatch_stop ();
  outer->timing = FALSE;
}

static void
leave (ClwrapTrials *trials)
{
  ClwrapTrials *outer = innermost_trials = trials->outer;

  if (outer == NULL)
    return;
  clwrap_check_guard_this_thread (outer->guarded);
  outer->nested_time += clwrap_now () - trials->began;
}

static gboolean
check_nesting (const ClwrapTrials *trials, GError **error)
{
  return trials->depth < MAX_NESTING
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                         "searches are nested deeper than the limit of %d; does a callback run its "
                         "own tuner?",
                         MAX_NESTING);
}

ClwrapTrials *
clwrap_trials_begin (const ClwrapTunerSettings *settings, ClwrapWorkload *workload, GError **error)
{
  g_autoptr (ClwrapCandidate) first =
      clwrap_candidate_new (settings->space, settings->space->default_point);
  ClwrapTrials *trials = g_new0 (ClwrapTrials, 1);

  trials->settings = settings;
  trials->workload = workload;
  trials->outputs = clwrap_outputs_new (settings->context, settings->tolerance);
  clwrap_observer_add ();
  enter (trials);
  if (check_nesting (trials, error) && clwrap_context_finish (settings->context, error)
      && build (trials, first, error)
      && clwrap_workload_prepare (workload, first, trials->outputs, error)
      && run_guarded (trials, first, error)
      && (settings->reference == NULL || run_reference (trials, error))
      && clwrap_outputs_take_as_reference (trials->outputs, error))
    return trials;
  clwrap_trials_end (trials, NULL);
  return NULL;
}

gboolean
clwrap_trials_check (ClwrapTrials *trials, ClwrapCandidate *candidate, GError **error)
{
  return build (trials, candidate, error) && run_guarded (trials, candidate, error)
         && clwrap_outputs_verify (trials->outputs, error);
}

static gboolean
run_timed (ClwrapTrials *trials, ClwrapCandidate *candidate, double *seconds, GError **error)
{
  ClwrapContext *context = trials->settings->context;
  guint64 start, span;
  gboolean ran;

  if (!clwrap_outputs_reset (trials->outputs, error) || !clwrap_context_finish (context, error))
    return FALSE;
  clwrap_stopwatch_start (context);
  trials->timing = TRUE;
  trials->nested_time = 0;
  start = clwrap_now ();
  ran = run_and_wait (trials, candidate, error);
  span = trials->timing ? clwrap_stopwatch_stop () : 0;
  trials->timing = FALSE;
  *seconds =
      (double) (span != 0 ? span : MAX (clwrap_now () - start - trials->nested_time, 1)) / 1e9;
  return ran;
}

/* Runs the two in turns, and each first in every other round.  *ratio gets the candidate's time
 * over the best's, which is 1 if they cannot be told apart. */
static gboolean
run_in_turns (ClwrapTrials *trials, ClwrapCandidate *candidate, ClwrapCandidate *best,
              guint n_candidates, double *ratio, GError **error)
{
  ClwrapCandidate *const pair[] = { candidate, best };
  ClwrapComparison comparison = clwrap_comparison_begin (n_candidates);
  double seconds[2];

  do
    for (guint turn = 0; turn < 2; turn++)
      {
        guint which = (comparison.n_rounds + turn) % 2;

        if (!run_timed (trials, pair[which], &seconds[which], error))
          return FALSE;
      }
  while (clwrap_comparison_add_round (&comparison, seconds[0] / seconds[1]));
  *ratio = clwrap_comparison_get_ratio (&comparison);
  return TRUE;
}

gboolean
clwrap_trials_time (ClwrapTrials *trials, ClwrapCandidate *candidate, ClwrapCandidate *best,
                    guint n_candidates, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  double to_beat = best != NULL ? best->seconds : INFINITY, seconds, least = INFINITY, median,
         ratio;

  for (guint i = 0; i < trials->settings->warm_ups; i++)
    if (!run_timed (trials, candidate, &seconds, error))
      return FALSE;
  do
    {
      if (!run_timed (trials, candidate, &seconds, error))
        return FALSE;
      g_array_append_val (times, seconds);
      least = MIN (least, seconds);
    }
  while (times->len < trials->settings->repeats
         && (times->len < SLOW_RUNS || least < SLOW_RATIO * to_beat));
  median = clwrap_median ((gpointer) times->data, times->len);

  /* A race, or state that is left behind, may show only on a later run. */
  if (median < CLOSE_RATIO * to_beat && !clwrap_outputs_verify (trials->outputs, error))
    return FALSE;
  if (best != NULL && median < CLOSE_RATIO * to_beat)
    {
      if (!run_in_turns (trials, candidate, best, n_candidates, &ratio, error))
        return FALSE;
      median = ratio * to_beat;
    }
  candidate->seconds = median;
  return TRUE;
}

gboolean
clwrap_trials_end (ClwrapTrials *trials, GError **error)
{
  gboolean restored = clwrap_outputs_restore (trials->outputs, error);

  clwrap_observer_remove ();
  for (guint i = 0; i < RECENT_PROGRAMS; i++)
    g_clear_pointer (&trials->recent[i], clwrap_program_unref);
  clwrap_outputs_free (trials->outputs);
  leave (trials);
  g_free (trials);
  return restored;
}
