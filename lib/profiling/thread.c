/* Each thread's open regions, note and stopwatch. */
#include "profiling/thread.h"

#include "base/process.h"
#include "profiling/profile.h"

/* Regions nested deeper are only counted. */
#define MAX_DEPTH 64

typedef struct
{
  char *note;
  ClwrapStopwatch *stopwatch;
  gsize depth;
  ClwrapActivity *regions[MAX_DEPTH]; /* NULL for one that began while nothing was recording */
} Thread;

static void
end_region (Thread *thread)
{
  g_autoptr (ClwrapActivity) region =
      --thread->depth < MAX_DEPTH ? thread->regions[thread->depth] : NULL;

  if (region != NULL)
    clwrap_activity_add_host_time (region, region->record.called);
}

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  while (thread->depth > 0 && !clwrap_forked)
    end_region (thread);
  g_free (thread->note);
  g_free (thread);
}

static Thread *
this_thread (void)
{
  static GPrivate key = G_PRIVATE_INIT (thread_free);
  Thread *thread = g_private_get (&key);

  if (thread == NULL)
    g_private_set (&key, thread = g_new0 (Thread, 1));
  return thread;
}

/* A region may begin before the first context is made.  A bad path is reported by that context. */
static gpointer
start_environment_trace (G_GNUC_UNUSED gpointer data)
{
  clwrap_profile_start_from_environment (NULL);
  return NULL;
}

void
clwrap_profile_begin_region (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  Thread *thread;

  g_return_if_fail (name != NULL);

  if (clwrap_forked)
    return;
  (void) g_once (&once, start_environment_trace, NULL);
  thread = this_thread ();
  if (thread->depth < MAX_DEPTH)
    thread->regions[thread->depth] =
        clwrap_n_observers > 0 ? clwrap_activity_begin (NULL, CLWRAP_ACTIVITY_REGION, name, NULL)
                               : NULL;
  thread->depth++;
}

void
clwrap_profile_end_region (void)
{
  if (clwrap_forked)
    return;
  g_return_if_fail (this_thread ()->depth > 0);

  end_region (this_thread ());
}

void
clwrap_profile_set_note (const char *note)
{
  Thread *thread = this_thread ();

  g_free (thread->note);
  thread->note = note != NULL ? g_strndup (note, clwrap_label_length (note)) : NULL;
}

ClwrapActivity *
clwrap_activity_begin_launch (ClwrapContext *context, const char *label)
{
  Thread *thread = this_thread ();
  ClwrapActivity *activity =
      clwrap_activity_begin (context, CLWRAP_ACTIVITY_LAUNCH, label, thread->note);

  if (thread->stopwatch != NULL)
    activity->stopwatch = g_atomic_rc_box_acquire (thread->stopwatch);
  return activity;
}

void
clwrap_stopwatch_start (ClwrapContext *context)
{
  Thread *thread = this_thread ();

  thread->stopwatch = g_atomic_rc_box_new0 (ClwrapStopwatch);
  thread->stopwatch->clock = clwrap_device_clock_of (context);
}

guint64
clwrap_stopwatch_stop (void)
{
  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  ClwrapStopwatch *stopwatch = g_steal_pointer (&this_thread ()->stopwatch);
  guint64 span = stopwatch->is_invalid ? 0 : stopwatch->end - stopwatch->start;

  g_atomic_rc_box_release (stopwatch);
  return span;
}
