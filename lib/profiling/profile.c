/* The public profile object, and the one that CLWRAP_TRACE starts. */
#include "profiling/profile.h"

#include <unistd.h>

#include "base/process.h"

struct _ClwrapProfile
{
  gatomicrefcount refs;
  ClwrapLock lock; /* held while it stops */
  gboolean running;
  ClwrapSink sink;
};

ClwrapProfile *
clwrap_profile_start (const char *trace_path, GError **error)
{
  guint64 now = clwrap_now ();
  ClwrapTrace *trace = NULL;
  ClwrapProfile *profile;

  if (!clwrap_process_check (error)
      || (trace_path != NULL && (trace = clwrap_trace_open (trace_path, now, error)) == NULL))
    return NULL;
  profile = g_new0 (ClwrapProfile, 1);
  g_atomic_ref_count_init (&profile->refs);
  clwrap_lock_init (&profile->lock, CLWRAP_LOCK_PROFILE);
  profile->running = TRUE;
  profile->sink = (ClwrapSink){ .summary = clwrap_summary_new (now), .trace = trace, .start = now };
  clwrap_recorder_attach (&profile->sink);
  return profile;
}

gboolean
clwrap_profile_stop (ClwrapProfile *profile, GError **error)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  CLWRAP_LOCK_SCOPE (&profile->lock);
  if (!profile->running)
    return TRUE;
  profile->running = FALSE;
  clwrap_timed_queues_wait ();
  clwrap_recorder_detach (&profile->sink);
  return profile->sink.trace == NULL
         || clwrap_trace_close (g_steal_pointer (&profile->sink.trace), error);
}

ClwrapProfile *
clwrap_profile_ref (ClwrapProfile *profile)
{
  g_return_val_if_fail (profile != NULL, NULL);

  g_atomic_ref_count_inc (&profile->refs);
  return profile;
}

void
clwrap_profile_unref (ClwrapProfile *profile)
{
  g_return_if_fail (profile != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&profile->refs))
    return;
  clwrap_profile_stop (profile, NULL);
  clwrap_summary_free (profile->sink.summary);
  clwrap_lock_clear (&profile->lock);
  g_free (profile);
}

char **
clwrap_profile_list_labels (ClwrapProfile *profile, ClwrapActivityKind kind)
{
  g_return_val_if_fail (profile != NULL, NULL);

  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  return clwrap_summary_list (profile->sink.summary, kind);
}

double
clwrap_profile_get_statistic (ClwrapProfile *profile, ClwrapActivityKind kind, const char *label,
                              ClwrapStatistic statistic)
{
  g_return_val_if_fail (profile != NULL, 0);

  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  return clwrap_summary_get (profile->sink.summary, kind, label, statistic);
}

char *
clwrap_profile_format_summary (ClwrapProfile *profile)
{
  g_return_val_if_fail (profile != NULL, NULL);

  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  return clwrap_summary_format (profile->sink.summary);
}

/* "run.json" becomes "run.1234.json". */
static char *
with_process_id (const char *path)
{
  int stem = (int) (strlen (path) - (g_str_has_suffix (path, ".json") ? strlen (".json") : 0));

  return g_strdup_printf ("%.*s.%ld%s", stem, path, (long) getpid (), path + stem);
}

/* Child processes and MPI ranks inherit the variable, and each needs a file of its own. */
static ClwrapProfile *
start_named (const char *path, GError **error)
{
  g_autofree char *own_path = with_process_id (path);
  g_autoptr (GError) failure = NULL;
  ClwrapProfile *profile = clwrap_profile_start (path, &failure);

  if (g_error_matches (failure, CLWRAP_ERROR, CLWRAP_ERROR_BUSY))
    {
      g_clear_error (&failure);
      profile = clwrap_profile_start (own_path, &failure);
    }
  if (profile == NULL)
    g_propagate_prefixed_error (error, g_steal_pointer (&failure), "CLWRAP_TRACE: ");
  return profile;
}

gboolean
clwrap_profile_start_from_environment (GError **error)
{
  static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_ENVIRONMENT_TRACE);
  static ClwrapProfile *profile; /* runs until the process ends */
  g_autofree char *path = NULL;
  gboolean started;

  if (!clwrap_settings_read_path ("CLWRAP_TRACE", &path, error))
    return FALSE;
  if (path == NULL)
    return TRUE;
  clwrap_lock (&lock);
  started = profile != NULL || (profile = start_named (path, error)) != NULL;
  clwrap_unlock (&lock);
  return started;
}
