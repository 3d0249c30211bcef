/* Activities from their beginning until their record goes to each running profile.  All state
 * here is under clwrap_recorder_lock. */
#include "profiling/recorder.h"

#include "base/process.h"

_Atomic guint clwrap_n_observers;

ClwrapLock clwrap_recorder_lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GQueue sinks;
static GQueue pending; /* of activities: no more than the commands in flight and the open regions */

/* Kept for reuse: commands end in batches that are too large for malloc()'s fast path. */
static ClwrapActivity *free_activities[1024];
static gsize n_free_activities;

void
clwrap_observer_add (void)
{
  clwrap_n_observers++;
}

void
clwrap_observer_remove (void)
{
  if (--clwrap_n_observers == 0)
    clwrap_timed_queues_stop ();
}

static void
add_to_sink (ClwrapSink *sink, const ClwrapRecord *record)
{
  clwrap_assert_locked (&clwrap_recorder_lock);
  clwrap_summary_add (sink->summary, record);
  if (sink->trace != NULL)
    clwrap_trace_add (sink->trace, record);
}

static void
add_to_all_sinks (const ClwrapRecord *record)
{
  for (GList *link = sinks.head; link != NULL; link = link->next)
    if (record->called >= ((ClwrapSink *) link->data)->start)
      add_to_sink (link->data, record);
}

static void
add_unfinished_to_sink (ClwrapSink *sink)
{
  guint64 now = clwrap_now ();

  for (GList *link = pending.head; link != NULL; link = link->next)
    {
      const ClwrapActivity *activity = link->data;
      ClwrapRecord record = activity->record;

      if (activity->dropped || activity->record.called < sink->start)
        continue;
      record.outcome = CLWRAP_OUTCOME_UNFINISHED;
      record.start = activity->record.called;
      record.end = activity->clock == NULL ? now : activity->record.called;
      add_to_sink (sink, &record);
    }
}

void
clwrap_recorder_attach (ClwrapSink *sink)
{
  sink->link.data = sink;
  clwrap_lock (&clwrap_recorder_lock);
  g_queue_push_tail_link (&sinks, &sink->link);
  clwrap_unlock (&clwrap_recorder_lock);
  clwrap_observer_add ();
}

void
clwrap_recorder_detach (ClwrapSink *sink)
{
  clwrap_lock (&clwrap_recorder_lock);
  add_unfinished_to_sink (sink);
  clwrap_summary_end (sink->summary, clwrap_now ());
  g_queue_unlink (&sinks, &sink->link);
  clwrap_unlock (&clwrap_recorder_lock);
  clwrap_observer_remove ();
}

/* The driver may be gone by now, so commands still in flight go without their times. */
__attribute__ ((destructor)) static void
finish_traces (void)
{
  if (clwrap_forked || clwrap_n_observers == 0)
    return;
  clwrap_lock (&clwrap_recorder_lock);
  for (GList *link = sinks.head; link != NULL; link = link->next)
    {
      ClwrapSink *sink = link->data;

      add_unfinished_to_sink (sink);
      sink->start = G_MAXUINT64;
      if (sink->trace != NULL)
        clwrap_trace_flush (sink->trace);
    }
  clwrap_unlock (&clwrap_recorder_lock);
}

static guint
thread_number (void)
{
  static _Atomic guint n_threads;
  static _Thread_local guint number;

  if (number == 0)
    number = ++n_threads;
  return number;
}

static const char *
copy_label (char *place, const char *text)
{
  *(char *) mempcpy (place, text, clwrap_label_length (text)) = '\0';
  return place;
}

ClwrapActivity *
clwrap_activity_begin (ClwrapContext *context, ClwrapActivityKind kind, const char *label,
                       const char *note)
{
  ClwrapDeviceClock *clock =
      context != NULL ? g_atomic_rc_box_acquire (clwrap_device_clock_of (context)) : NULL;
  ClwrapActivity *activity;
  ClwrapRecord *record;

  clwrap_lock (&clwrap_recorder_lock);
  activity =
      n_free_activities > 0 ? free_activities[--n_free_activities] : g_new (ClwrapActivity, 1);
  memset (activity, 0, offsetof (ClwrapActivity, label));
  activity->refs = 1;
  activity->link.data = activity;
  activity->clock = clock;
  record = &activity->record;
  record->kind = kind;
  record->label = copy_label (activity->label, label);
  record->note = note != NULL ? copy_label (activity->note, note) : NULL;
  record->context = clock != NULL ? clock->number : 0;
  record->device = clock != NULL ? clock->device : NULL;
  record->thread = thread_number ();
  record->track = clock != NULL ? CLWRAP_TRACK_QUEUE : record->thread;
  record->called = clwrap_now ();
  activity->matches_clocks =
      clock != NULL && clwrap_device_clock_wants_match (clock, activity->record.called);
  g_queue_push_tail_link (&pending, &activity->link);
  clwrap_unlock (&clwrap_recorder_lock);
  return activity;
}

ClwrapActivity *
clwrap_activity_ref (ClwrapActivity *activity)
{
  clwrap_lock (&clwrap_recorder_lock);
  activity->refs++;
  clwrap_unlock (&clwrap_recorder_lock);
  return activity;
}

static void
extend_interval (guint64 *start, guint64 *end, guint64 other_start, guint64 other_end)
{
  *start = *end == 0 ? other_start : MIN (*start, other_start);
  *end = MAX (*end, other_end);
}

static void
stop_stopwatch (const ClwrapActivity *activity)
{
  ClwrapStopwatch *stopwatch = activity->stopwatch;

  /* Rusticl 22 gives every command the times 0, 1, 2 and 3, and so is never matched. */
  if (activity->end == 0 || activity->clock != stopwatch->clock || activity->clock->matched == 0)
    stopwatch->is_invalid = TRUE;
  else
    extend_interval (&stopwatch->start, &stopwatch->end, activity->start, activity->end);
}

static void
record_finished (ClwrapActivity *activity)
{
  ClwrapRecord *record = &activity->record;

  if (activity->stopwatch != NULL)
    stop_stopwatch (activity);
  if (activity->end != 0 && activity->clock->matched != 0)
    extend_interval (&record->start, &record->end,
                     activity->start + (guint64) activity->clock->offset,
                     activity->end + (guint64) activity->clock->offset);
  if (record->end == 0)
    {
      record->start = record->end = activity->record.called;
      if (record->outcome == CLWRAP_OUTCOME_TIMED)
        record->outcome = CLWRAP_OUTCOME_UNTIMED;
    }
  add_to_all_sinks (record);
}

static void
unref_locked (ClwrapActivity *activity)
{
  clwrap_assert_locked (&clwrap_recorder_lock);
  if (--activity->refs > 0)
    return;
  g_queue_unlink (&pending, &activity->link);
  if (!activity->dropped)
    record_finished (activity);
  g_clear_pointer (&activity->stopwatch, g_atomic_rc_box_release);
  g_clear_pointer (&activity->clock, clwrap_device_clock_unref);
  if (n_free_activities < G_N_ELEMENTS (free_activities))
    free_activities[n_free_activities++] = activity;
  else
    g_free (activity);
}

void
clwrap_activity_unref (ClwrapActivity *activity)
{
  clwrap_lock (&clwrap_recorder_lock);
  unref_locked (activity);
  clwrap_unlock (&clwrap_recorder_lock);
}

/* 0 if the driver has none. */
static guint64
event_time (cl_event event, cl_profiling_info which)
{
  cl_ulong time;

  return event != NULL
                 && clGetEventProfilingInfo (event, which, sizeof time, &time, NULL) == CL_SUCCESS
             ? time
             : 0;
}

void
clwrap_activity_command_done (cl_event event, gpointer data)
{
  ClwrapActivity *activity = data;
  guint64 start = event_time (event, CL_PROFILING_COMMAND_START);
  guint64 end = event_time (event, CL_PROFILING_COMMAND_END);
  guint64 queued = activity->matches_clocks ? event_time (event, CL_PROFILING_COMMAND_QUEUED) : 0;

  clwrap_lock (&clwrap_recorder_lock);
  if (event == NULL)
    activity->record.outcome = CLWRAP_OUTCOME_FAILED;
  if (queued != 0)
    clwrap_device_clock_match (activity->clock, activity->record.called, queued);
  if (start != 0 && end >= start)
    extend_interval (&activity->start, &activity->end, start, end);
  unref_locked (activity);
  clwrap_unlock (&clwrap_recorder_lock);
}

void
clwrap_activity_add_host_time (ClwrapActivity *activity, guint64 start)
{
  clwrap_lock (&clwrap_recorder_lock);
  extend_interval (&activity->record.start, &activity->record.end, start, clwrap_now ());
  clwrap_unlock (&clwrap_recorder_lock);
}

void
clwrap_activity_set_repeat (ClwrapActivity *activity, ClwrapRepeat repeat, const char *subject)
{
  clwrap_lock (&clwrap_recorder_lock);
  activity->record.repeat = repeat;
  activity->record.note = copy_label (activity->note, subject);
  clwrap_unlock (&clwrap_recorder_lock);
}

void
clwrap_activity_drop (ClwrapActivity *activity)
{
  clwrap_lock (&clwrap_recorder_lock);
  activity->dropped = TRUE;
  clwrap_unlock (&clwrap_recorder_lock);
}

/* Completes and records something that this thread has done from record.start until now. */
static void
record_host_work (ClwrapRecord record)
{
  char label[CLWRAP_MAX_LABEL_LENGTH + 1];

  record.end = clwrap_now ();
  record.label = copy_label (label, record.label);
  record.track = record.thread = thread_number ();
  record.called = record.start;
  clwrap_lock (&clwrap_recorder_lock);
  add_to_all_sinks (&record);
  clwrap_unlock (&clwrap_recorder_lock);
}

void
clwrap_record_wait (const char *reason, guint64 start)
{
  record_host_work (
      (ClwrapRecord){ .kind = CLWRAP_ACTIVITY_WAIT, .label = reason, .start = start });
}

void
clwrap_record_program (ClwrapContext *context, ClwrapActivityKind kind, const char *name,
                       guint64 start, gboolean succeeded)
{
  if (clwrap_n_observers > 0)
    record_host_work ((ClwrapRecord){
        .kind = kind,
        .outcome = succeeded ? CLWRAP_OUTCOME_TIMED : CLWRAP_OUTCOME_FAILED,
        .label = name,
        .device = context->device->text[CLWRAP_DEVICE_NAME],
        .start = start,
    });
}
