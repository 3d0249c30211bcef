/* From a tuner and a workload to a candidate: a stored one, or the best that a search finds. */
#include <math.h>

#include "base/process.h"
#include "tuning/archive.h"
#include "tuning/search.h"
#include "tuning/trial.h"

typedef struct
{
  ClwrapTuner *tuner;
  const ClwrapTunerSettings *settings;
  ClwrapWorkload *workload;
  ClwrapArchive *archive;
  ClwrapTrials *trials; /* once the arrays are needed */

  guint64 start;
  guint done, total;
  ClwrapCandidate *first, *best;
  GPtrArray *tried; /* the outcome of each, in order */
  GError *failure;  /* what ended the search early */
} Session;

static gboolean
begin_trials (Session *session, GError **error)
{
  return session->trials != NULL
         || (session->trials = clwrap_trials_begin (session->settings, session->workload, error))
                != NULL;
}

/* Whether the point meets the constraint, and the context would take its work-groups. */
static gboolean
is_valid (const ClwrapTunerSettings *settings, guint32 point)
{
  g_autoptr (ClwrapCandidate) candidate = clwrap_candidate_new (settings->space, point);

  return clwrap_candidate_size_for (candidate,
                                    CLWRAP_ROLE_LOCAL_X | CLWRAP_ROLE_LOCAL_Y | CLWRAP_ROLE_LOCAL_Z)
             <= clwrap_context_get_max_group_size (settings->context)
         && (settings->constraint == NULL
             || settings->constraint (candidate, settings->constraint_data));
}

static gboolean
check_default (const ClwrapTunerSettings *settings, GError **error)
{
  g_autofree char *values =
      clwrap_space_format_point (settings->space, settings->space->default_point);

  return is_valid (settings, settings->space->default_point)
         || clwrap_fail (error, CLWRAP_ERROR_INVALID,
                         "the default candidate, %s, breaks the constraint or the limit of %zu "
                         "work-items in a group",
                         values, clwrap_context_get_max_group_size (settings->context));
}

static gboolean
ends_the_search (const GError *error)
{
  return g_error_matches (error, CLWRAP_ERROR, CLWRAP_ERROR_CANCELLED)
         || g_error_matches (error, CLWRAP_ERROR, CLWRAP_ERROR_FORKED);
}

static gboolean
cancel (GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_CANCELLED, "the search was cancelled");
}

static gboolean
evaluate (guint32 point, double *cost, gpointer data)
{
  Session *session = data;
  const ClwrapTunerSettings *settings = session->settings;
  g_autoptr (ClwrapCandidate) candidate = clwrap_candidate_new (settings->space, point);
  double to_beat = session->best != NULL ? session->best->seconds : INFINITY;
  gboolean timed = clwrap_trials_check (session->trials, candidate, &candidate->error)
                   && clwrap_trials_time (session->trials, candidate, session->best, session->total,
                                          &candidate->error);

  *cost = timed ? candidate->seconds : INFINITY;
  if (ends_the_search (candidate->error))
    {
      session->failure = g_error_copy (candidate->error);
      return FALSE;
    }
  if (session->done++ == 0)
    session->first = clwrap_candidate_ref (candidate);
  candidate->default_seconds = session->first->seconds;
  g_ptr_array_add (session->tried, clwrap_candidate_copy_outcome (candidate));
  if (*cost < to_beat)
    {
      g_clear_pointer (&session->best, clwrap_candidate_unref);
      session->best = clwrap_candidate_ref (candidate);
    }
  if (settings->progress != NULL
      && !settings->progress (candidate, session->best, session->done, session->total,
                              settings->progress_data))
    clwrap_tuner_cancel (session->tuner);
  if (clwrap_tuner_take_cancellation (session->tuner))
    return cancel (&session->failure);
  return session->done < session->total
         && (settings->max_seconds == 0
             || (double) (clwrap_now () - session->start) / 1e9 < settings->max_seconds);
}

/* A candidate with the same values and times, whose program is not transient. */
static ClwrapCandidate *
rebuild_for_cache (const ClwrapTunerSettings *settings, const ClwrapCandidate *tried,
                   GError **error)
{
  g_autoptr (ClwrapCandidate) kept = clwrap_candidate_copy_outcome (tried);

  return clwrap_trial_build (settings, kept, TRUE, error) ? g_steal_pointer (&kept) : NULL;
}

/* The sort is stable, so the winner stays ahead of later candidates that tie with it. */
static int
compare_outcomes (gconstpointer a, gconstpointer b)
{
  const ClwrapCandidate *one = *(ClwrapCandidate *const *) a,
                        *other = *(ClwrapCandidate *const *) b;
  double first = one->error == NULL ? one->seconds : INFINITY;
  double second = other->error == NULL ? other->seconds : INFINITY;

  return (first > second) - (first < second);
}

static ClwrapCandidate *
search (Session *session, GError **error)
{
  const ClwrapTunerSettings *settings = session->settings;
  g_autoptr (GArray) valid = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GPtrArray) tried =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_candidate_unref);
  ClwrapCandidate *result = NULL;
  guint n_valid;

  if (clwrap_tuner_take_cancellation (session->tuner))
    {
      cancel (error);
      return NULL;
    }
  if (!check_default (settings, error) || !clwrap_archive_prepare (session->archive, error)
      || !begin_trials (session, error))
    return NULL;
  /* This is the caller's mistake, and no result would show it, so it needs no CLWRAP_DEBUG. */
  for (guint i = 0; i < session->archive->source.remarks->len; i++)
    clwrap_log ("tuning: %s: %s", session->archive->result.fields[CLWRAP_RESULT_NAME],
                (char *) session->archive->source.remarks->pdata[i]);
  for (guint32 point = 0; point < settings->space->n_points; point++)
    if (point == settings->space->default_point || is_valid (settings, point))
      g_array_append_val (valid, point);
  n_valid = valid->len;
  session->total =
      settings->max_evaluations != 0 ? MIN (settings->max_evaluations, n_valid) : n_valid;
  session->tried = tried;
  clwrap_search (settings->space, valid, settings->strategy, settings->seed, evaluate, session);

  if (session->failure != NULL)
    g_propagate_error (error, g_steal_pointer (&session->failure));
  else if (session->best == NULL)
    clwrap_set_error (error, CLWRAP_ERROR_CHECK,
                      "all %u candidates were dropped; the default because %s", session->done,
                      session->first->error->message);
  else if (clwrap_archive_store (session->archive, session->best, session->done, n_valid, error))
    result = rebuild_for_cache (settings, session->best, error);
  g_ptr_array_sort (tried, compare_outcomes);
  if (result != NULL)
    result->tried = g_steal_pointer (&tried);
  session->tried = NULL;
  return result;
}

/* Builds the stored candidate, or leaves *result NULL if it cannot be used.  One that was right for
 * another size of the class, or another tolerance, may be wrong now, so it runs once beside the
 * reference. */
static gboolean
use_stored (Session *session, ClwrapCandidate *stored, gboolean checked, ClwrapCandidate **result,
            GError **error)
{
  g_autoptr (GError) reason = NULL;

  if (!is_valid (session->settings, stored->point))
    {
      clwrap_archive_log (session->archive, "not used",
                          "it breaks the constraint or the limit on work-groups");
      return TRUE;
    }
  if (!checked && stored->point != stored->space->default_point)
    {
      if (!begin_trials (session, error))
        return FALSE;
      clwrap_trials_check (session->trials, stored, &reason);
    }
  if (reason == NULL && (*result = rebuild_for_cache (session->settings, stored, &reason)) != NULL)
    return TRUE;
  if (ends_the_search (reason))
    {
      g_propagate_error (error, g_steal_pointer (&reason));
      return FALSE;
    }
  clwrap_archive_log (session->archive, "not used", reason->message);
  return TRUE;
}

static ClwrapCandidate *
choose (Session *session, GError **error)
{
  const ClwrapTunerSettings *settings = session->settings;
  g_autoptr (ClwrapCandidate) stored = NULL;
  g_autoptr (ClwrapCandidate) fallback = NULL;
  ClwrapCandidate *result = NULL;
  gboolean checked = FALSE;

  if (!clwrap_archive_open (session->archive, settings, session->workload, error)
      || !clwrap_archive_find (session->archive, &stored, &checked, error))
    return NULL;
  if (settings->mode == CLWRAP_SEARCH_ALWAYS)
    return search (session, error);
  if (stored == NULL)
    clwrap_archive_log (session->archive, "no result",
                        session->archive->source.unknown != NULL
                            ? session->archive->source.unknown
                            : "none is for this source, space, device, driver and size class");
  else if (!use_stored (session, stored, checked, &result, error) || result != NULL)
    return result;
  if (settings->mode != CLWRAP_SEARCH_NEVER)
    return search (session, error);
  fallback = clwrap_candidate_new (settings->space, settings->space->default_point);
  return check_default (settings, error) ? rebuild_for_cache (settings, fallback, error) : NULL;
}

static ClwrapCandidate *
tune (ClwrapTuner *tuner, ClwrapWorkload *workload, GError **error)
{
  g_auto (ClwrapTunerSettings) settings = { 0 };
  g_auto (ClwrapArchive) archive = { 0 };
  Session session = { .tuner = tuner,
                      .settings = &settings,
                      .workload = workload,
                      .archive = &archive,
                      .start = clwrap_now () };
  g_autofree char *shown = g_utf8_make_valid (workload->name, -1);
  ClwrapCandidate *result = NULL;

  if (!clwrap_process_check (error))
    return NULL;
  settings = clwrap_tuner_dup_settings (tuner);
  if (settings.problem != NULL)
    g_propagate_error (error, g_steal_pointer (&settings.problem));
  else
    result = choose (&session, error);
  if (session.trials != NULL && !clwrap_trials_end (session.trials, result != NULL ? error : NULL))
    g_clear_pointer (&result, clwrap_candidate_unref);
  g_clear_pointer (&session.first, clwrap_candidate_unref);
  g_clear_pointer (&session.best, clwrap_candidate_unref);
  if (result == NULL)
    g_prefix_error (error, "cannot tune %s: ", shown);
  return result;
}

ClwrapCandidate *
clwrap_tuner_tunev (ClwrapTuner *tuner, const char *kernel, ClwrapRange range,
                    const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapWorkload)
      workload = { .name = kernel, .range = range, .args = args, .n_args = n_args };

  g_return_val_if_fail (tuner != NULL && kernel != NULL && (args != NULL || n_args == 0), NULL);

  return tune (tuner, &workload, error);
}

ClwrapCandidate *
clwrap_tuner_tune_funcv (ClwrapTuner *tuner, const char *label, ClwrapRunFunc func,
                         gpointer user_data, const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapWorkload) workload = {
    .name = label, .func = func, .user_data = user_data, .args = args, .n_args = n_args
  };

  g_return_val_if_fail (
      tuner != NULL && label != NULL && func != NULL && (args != NULL || n_args == 0), NULL);

  return tune (tuner, &workload, error);
}
