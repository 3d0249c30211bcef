/* An in-order queue's record of its commands: their numbers, their events and their failures.
 *
 * Each command gets the next "serial", and whoever must wait for it keeps only that.  Most commands
 * have no event; waiting for one uses the next event behind it.  Nothing here waits or enqueues. */
#pragma once

#include <CL/cl.h>

#include "platform/context.h"

/* Called once, under the queue's lock, when a command is known to have ended.  event is NULL if it
 * failed. */
typedef void (*ClwrapCommandDone) (cl_event event, gpointer data);

struct _ClwrapQueue
{
  /* Held from an enqueue until the command has its serial.  It is held while waiting for work only
   * after a failure, or to change the handle. */
  ClwrapLock lock;
  _Atomic cl_command_queue handle; /* changes only under the lock */
  _Atomic guint64 issued;          /* the last command's serial; the first is 1 */
  _Atomic guint64 ended;           /* every command up to this one has ended */
  _Atomic gboolean exported;       /* the caller has the handle too */
  gboolean needs_flush;            /* the driver may start nothing before clFlush() */
  gboolean has_faulty_callbacks;

  /* The last launch, fill or copy that the caller asked for; see clwrap_queue_begin_task(). */
  _Atomic guint64 task_serial;
  guintptr task_key;
  gboolean task_may_be_awaited;

  gatomicrefcount refs;
  cl_context context;             /* events do not cross contexts */
  const char *device_name;        /* for messages */
  _Atomic gboolean timed;         /* its events carry times */
  _Atomic cl_command_queue spare; /* the other of a plain and a timed handle, or NULL */

  /* Under the lock. */
  GArray *events; /* of commands that are not known to have ended, oldest first, from first_event */
  guint first_event;
  _Atomic guint64 last_with_event; /* it may be read without the lock */
  guint64 last_good_wait;          /* a command whose event a wait has found to have ended well */
  GArray *failures;                /* ranges of serials whose results cannot be trusted */
  cl_int unreported;               /* a failure that was met where no error could be returned */
  _Atomic guint n_failures;
};

/* The failures of all queues together, so that one comparison shows that there is no new one.  It
 * grows before the failed commands count as ended. */
extern _Atomic guint clwrap_n_failures __attribute__ ((visibility ("hidden")));

void clwrap_serials_init (ClwrapQueue *queue);

/* Releases the events that are left, as failed ones. */
void clwrap_serials_clear (ClwrapQueue *queue);

/* CL_COMPLETE, a positive state, or the command's error.  If the driver will not say: otherwise. */
cl_int clwrap_event_get_status (cl_event event, cl_int otherwise);

/* Tells whether any command from first to last is among those that failed.  It takes the lock. */
gboolean clwrap_queue_has_failed (ClwrapQueue *queue, guint64 first, guint64 last);

/* Takes note of commands that have ended.  It takes the lock. */
void clwrap_queue_poll (ClwrapQueue *queue);

/* The rest needs the queue's lock. */

/* Takes over the event of the last command. */
void clwrap_queue_keep_event (ClwrapQueue *queue, cl_event event, ClwrapCommandDone done,
                              gpointer data);

/* Gives the next serial to a command that was just enqueued. */
static inline guint64
clwrap_queue_issue (ClwrapQueue *queue)
{
  guint64 serial = atomic_load_explicit (&queue->issued, memory_order_relaxed) + 1;

  clwrap_assert_locked (&queue->lock);
  atomic_store_explicit (&queue->issued, serial, memory_order_release);
  return serial;
}

/* Lends the first event at or behind the command, and moves *serial to it; or returns NULL. */
cl_event clwrap_queue_find_event (ClwrapQueue *queue, guint64 *serial);

/* Releases the events that have ended well, and returns the error of the first that has not.  The
 * commands up to the serial `waited` are known to have ended. */
cl_int clwrap_queue_collect_ended (ClwrapQueue *queue, guint64 waited);

/* Records that the commands since the last good one have failed: drivers do not say which did.  All
 * of them must have ended. */
void clwrap_queue_record_failure (ClwrapQueue *queue, cl_int status);
