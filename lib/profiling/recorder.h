/* Takes what happens, from all threads and contexts, to the profiles that are running.
 *
 * The recorder's lock comes after every other: it is taken under a queue's. */
#pragma once

#include "profiling/device-clock.h"
#include "profiling/summary.h"
#include "profiling/trace.h"

/* How many profiles are running, and tuners are timing launches.  While it is 0, call nothing here.
 */
extern _Atomic guint clwrap_n_observers __attribute__ ((visibility ("hidden")));

void clwrap_observer_add (void);
void clwrap_observer_remove (void);

/* The part of a profile that receives records.  Read it with the recorder locked. */
typedef struct
{
  ClwrapSummary *summary;
  ClwrapTrace *trace; /* or NULL */
  guint64 start;      /* it takes what begins from then on */
  GList link;
} ClwrapSink;

extern ClwrapLock clwrap_recorder_lock __attribute__ ((visibility ("hidden")));

void clwrap_recorder_attach (ClwrapSink *sink);

/* What has begun and not ended goes to the sink as unfinished. */
void clwrap_recorder_detach (ClwrapSink *sink);

/* The span of some launches, on the clock of their device.  A g_atomic_rc_box. */
typedef struct
{
  const ClwrapDeviceClock *clock;
  guint64 start, end;
  gboolean is_invalid; /* a launch had no times, or ran on another context */
} ClwrapStopwatch;

/* Something that has begun.  It is recorded when its last reference goes. */
typedef struct
{
  ClwrapRecord record; /* whoever began it fills in the details, before any command is queued */
  ClwrapStopwatch *stopwatch;

  /* Private, and under the recorder's lock. */
  guint refs;
  GList link;
  ClwrapDeviceClock *clock;
  gboolean dropped;
  gboolean matches_clocks;
  guint64 queued, start, end; /* on the device's clock */
  char label[CLWRAP_MAX_LABEL_LENGTH + 1], note[CLWRAP_MAX_LABEL_LENGTH + 1];
} ClwrapActivity;

/* An activity of a context's device, or with a NULL context, of this thread.  Other threads see it
 * at once, so its record may be changed only under clwrap_recorder_lock. */
ClwrapActivity *clwrap_activity_begin (ClwrapContext *context, ClwrapActivityKind kind,
                                       const char *label, const char *note);
ClwrapActivity *clwrap_activity_ref (ClwrapActivity *activity);
void clwrap_activity_unref (ClwrapActivity *activity);

/* A ClwrapCommandDone that adds the command's time, and takes over a reference. */
void clwrap_activity_command_done (cl_event event, gpointer data);

/* Adds the host's time from start until now. */
void clwrap_activity_add_host_time (ClwrapActivity *activity, guint64 start);

/* Marks a transfer as one that may be avoidable.  subject names its data. */
void clwrap_activity_set_repeat (ClwrapActivity *activity, ClwrapRepeat repeat,
                                 const char *subject);

/* Marks an activity whose command was refused, so that it is not recorded. */
void clwrap_activity_drop (ClwrapActivity *activity);

/* Records that this thread has waited for a device from start until now. */
void clwrap_record_wait (const char *reason, guint64 start);

/* Records this thread's work on a program, from start until now, if anything is recording. */
void clwrap_record_program (ClwrapContext *context, ClwrapActivityKind kind, const char *name,
                            guint64 start, gboolean succeeded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapActivity, clwrap_activity_unref)
