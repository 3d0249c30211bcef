/* An in-order command queue whose commands are numbered.
 *
 * Whoever must wait for a command keeps only its number, its "serial".  Most commands have no
 * event: waiting for one uses the next event behind it, or queues a marker. */
#pragma once

#include <CL/cl.h>
#include <glib.h>
#include <stdatomic.h>

/* Called once, under the queue's lock, when a command is known to have ended.  event is NULL if it
 * failed. */
typedef void (*ClwrapCommandDone) (cl_event event, gpointer data);

typedef struct
{
  gatomicrefcount refs;
  /* Held from an enqueue until clwrap_queue_issue(), and never while waiting. */
  GMutex lock;
  _Atomic cl_command_queue handle; /* changes only under the lock */
  _Atomic cl_command_queue spare;  /* the other of a plain and a timed handle, or NULL */
  cl_context context;              /* events do not cross contexts */
  _Atomic gboolean timed;          /* its events carry times */
  _Atomic gboolean exported;       /* the caller has the handle too */

  _Atomic guint64 issued;   /* the last command's serial; the first is 1 */
  _Atomic guint64 ended;    /* every command up to this one has ended */
  _Atomic guint64 launches; /* written under the lock */
  _Atomic guint n_failures;
  GArray *failures;  /* runs of serials whose results cannot be trusted */
  cl_int unreported; /* a failure that was met where no error could be returned */
  GArray *watches;   /* the events, oldest first, from first_watch on */
  guint first_watch;
} ClwrapQueue;

/* The failures of all queues together, so that one comparison shows that there is no new one. */
extern _Atomic guint clwrap_n_failures __attribute__ ((visibility ("hidden")));

ClwrapQueue *clwrap_queue_new (cl_context context, cl_device_id device, gboolean timed,
                               GError **error);

/* Takes over one reference to handle. */
ClwrapQueue *clwrap_queue_new_take (cl_context context, cl_command_queue handle, gboolean timed);
ClwrapQueue *clwrap_queue_ref (ClwrapQueue *queue);
void clwrap_queue_unref (ClwrapQueue *queue);

/* Makes the events of later commands carry times, or stops that.  A change waits for the queue.
 * Neither does anything once the caller has the handle. */
void clwrap_queue_start_timing (ClwrapQueue *queue, cl_device_id device);
void clwrap_queue_stop_timing (ClwrapQueue *queue);

void clwrap_queue_watch (ClwrapQueue *queue, cl_event event, ClwrapCommandDone done, gpointer data);

/* Numbers the command just enqueued, with the lock still held.  Takes over event, which may be
 * NULL; done needs one. */
static inline guint64
clwrap_queue_issue (ClwrapQueue *queue, cl_event event, ClwrapCommandDone done, gpointer data)
{
  guint64 serial = atomic_load_explicit (&queue->issued, memory_order_relaxed) + 1;

  atomic_store_explicit (&queue->issued, serial, memory_order_release);
  if (G_UNLIKELY (event != NULL))
    clwrap_queue_watch (queue, event, done, data);
  return serial;
}

/* Tells whether the command can be waited for without waiting for the queue's last one. */
gboolean clwrap_queue_can_wait_early (ClwrapQueue *queue, guint64 serial);

/* Makes commands enqueued on queue from now on wait for event.  The host does not wait. */
cl_int clwrap_queue_bar (ClwrapQueue *queue, cl_event event);

/* The same for a command of other, which belongs to the same cl_context. */
gboolean clwrap_queue_follow (ClwrapQueue *queue, ClwrapQueue *other, guint64 serial,
                              GError **error);

/* Waits until the command has ended.  Fails if a failure came to light meanwhile; with no error to
 * set, the next wait that has one fails too. */
gboolean clwrap_queue_wait (ClwrapQueue *queue, guint64 serial, GError **error);

/* Waits for everything, also for what the caller enqueued through the raw handle. */
gboolean clwrap_queue_finish (ClwrapQueue *queue, GError **error);

/* Takes note of commands that have ended, without waiting. */
void clwrap_queue_poll (ClwrapQueue *queue);

/* Tells whether any command from first to last is among those that failed. */
gboolean clwrap_queue_has_failed (ClwrapQueue *queue, guint64 first, guint64 last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapQueue, clwrap_queue_unref)
