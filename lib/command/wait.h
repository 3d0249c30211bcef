/* Waiting for commands, on the host or on another queue.  The host never waits with a storage
 * locked.  Each function takes the queue's lock by itself. */
#pragma once

#include "command/submit.h"

/* A command, and with it all that are before it on its queue. */
typedef struct
{
  ClwrapQueue *queue;
  guint64 serial;
} ClwrapQueuePoint;

/* Gives a reference to an event at or behind the command, and moves *serial to it.  The event is
 * NULL if the command has ended. */
cl_int clwrap_queue_take_event (ClwrapQueue *queue, guint64 *serial, cl_event *event);

/* Makes commands that are enqueued on queue from now on wait for a command of another queue of the
 * same cl_context.  The host does not wait.  If that command is found to have failed, nothing is
 * enqueued and *has_failed is set: only a wait on the host can take note of that. */
cl_int clwrap_queue_follow (ClwrapQueue *queue, ClwrapQueuePoint other, gboolean *has_failed);

/* The same for an event of the caller's, for which the host waits if it must.  FALSE if it failed.
 */
gboolean clwrap_queue_follow_event (ClwrapQueue *queue, cl_event event);

/* Waits until the command has ended.  Fails if a failure came to light meanwhile; with no error to
 * set, the next wait that has one fails too.  Profiles record the wait under `reason`, such as
 * "reading the array", unless that is NULL. */
gboolean clwrap_queue_wait (ClwrapQueue *queue, guint64 serial, const char *reason, GError **error);

/* The serial that ends after everything queued so far, also by the caller through the raw handle.
 */
guint64 clwrap_queue_get_last_serial (ClwrapQueue *queue);

static inline gboolean
clwrap_queue_finish (ClwrapQueue *queue, const char *reason, GError **error)
{
  return clwrap_queue_wait (queue, clwrap_queue_get_last_serial (queue), reason, error);
}

/* Raises the error for a command that failed on the device, and returns FALSE. */
gboolean clwrap_fail_on_device (const ClwrapQueue *queue, GError **error, cl_int status);
