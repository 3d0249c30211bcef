#include "platform/queue.h"

#include "base/process.h"

/* Events are looked at, and let go, whenever this many more have gathered. */
#define REAP_INTERVAL 32

typedef struct
{
  guint64 serial;
  cl_event event;
  ClwrapCommandDone done;
  gpointer data;
} Watch;

typedef struct
{
  guint64 first, last;
} Failure;

_Atomic guint clwrap_n_failures;

ClwrapQueue *
clwrap_queue_new_take (cl_context context, cl_command_queue handle, gboolean timed)
{
  ClwrapQueue *queue = g_new0 (ClwrapQueue, 1);

  g_atomic_ref_count_init (&queue->refs);
  g_mutex_init (&queue->lock);
  queue->handle = handle;
  queue->context = context;
  queue->timed = timed;
  queue->failures = g_array_new (FALSE, FALSE, sizeof (Failure));
  queue->watches = g_array_new (FALSE, FALSE, sizeof (Watch));
  return queue;
}

ClwrapQueue *
clwrap_queue_new (cl_context context, cl_device_id device, gboolean timed, GError **error)
{
  cl_int status;
  cl_command_queue handle =
      clCreateCommandQueue (context, device, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);

  if (status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot create a command queue");
      return NULL;
    }
  return clwrap_queue_new_take (context, handle, timed);
}

ClwrapQueue *
clwrap_queue_ref (ClwrapQueue *queue)
{
  g_atomic_ref_count_inc (&queue->refs);
  return queue;
}

static Watch *
oldest_watch (ClwrapQueue *queue)
{
  return queue->first_watch < queue->watches->len
             ? &g_array_index (queue->watches, Watch, queue->first_watch)
             : NULL;
}

static void
drop_oldest_watch (ClwrapQueue *queue, gboolean succeeded)
{
  Watch *watch = oldest_watch (queue);

  if (watch->done != NULL)
    watch->done (succeeded ? watch->event : NULL, watch->data);
  clReleaseEvent (watch->event);
  if (++queue->first_watch * 2 >= queue->watches->len)
    {
      g_array_remove_range (queue->watches, 0, queue->first_watch);
      queue->first_watch = 0;
    }
}

/* CL_COMPLETE, a positive state, or the command's error.  If the driver will not say: otherwise. */
static cl_int
event_status (cl_event event, cl_int otherwise)
{
  cl_int status;

  return clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL)
                 == CL_SUCCESS
             ? status
             : otherwise;
}

/* Lets go of the events that ended well, and returns the error of the first that did not.
 * Everything up to the serial `waited` is known to have ended. */
static cl_int
reap (ClwrapQueue *queue, guint64 waited)
{
  for (Watch *watch; (watch = oldest_watch (queue)) != NULL;)
    {
      cl_int status =
          event_status (watch->event, watch->serial <= waited ? CL_COMPLETE : CL_RUNNING);

      if (status < 0)
        return status;
      if (status != CL_COMPLETE && watch->serial > waited)
        break;
      queue->ended = watch->serial;
      drop_oldest_watch (queue, TRUE);
    }
  if (waited > queue->ended)
    queue->ended = waited;
  return CL_SUCCESS;
}

/* Rusticl's clFinish() does not wait for commands that were flushed before it. */
static void
drain (ClwrapQueue *queue)
{
  clFinish (queue->handle);
  for (guint i = queue->first_watch; i < queue->watches->len; i++)
    clWaitForEvents (1, &g_array_index (queue->watches, Watch, i).event);
}

/* The driver does not say which command failed, so all since the last good one are in doubt. */
static void
record_failure (ClwrapQueue *queue, cl_int status)
{
  Failure failure = { queue->ended + 1, queue->issued };

  drain (queue);
  while (oldest_watch (queue) != NULL)
    drop_oldest_watch (queue, FALSE);
  g_array_append_val (queue->failures, failure);
  queue->n_failures++;
  clwrap_n_failures++;
  queue->ended = failure.last;
  queue->unreported = status;
}

void
clwrap_queue_unref (ClwrapQueue *queue)
{
  if (!g_atomic_ref_count_dec (&queue->refs))
    return;
  /* PoCL can crash if the process exits while it still compiles a kernel for this queue. */
  clwrap_queue_wait (queue, queue->issued, NULL);
  drain (queue);
  reap (queue, queue->issued);
  while (oldest_watch (queue) != NULL)
    drop_oldest_watch (queue, FALSE);
  clReleaseCommandQueue (queue->handle);
  if (queue->spare != NULL)
    clReleaseCommandQueue (queue->spare);
  g_array_unref (queue->failures);
  g_array_unref (queue->watches);
  g_mutex_clear (&queue->lock);
  g_free (queue);
}

void
clwrap_queue_watch (ClwrapQueue *queue, cl_event event, ClwrapCommandDone done, gpointer data)
{
  Watch watch = { queue->issued, event, done, data };

  if ((queue->watches->len - queue->first_watch) % REAP_INTERVAL == REAP_INTERVAL - 1)
    reap (queue, 0);
  g_array_append_val (queue->watches, watch);
}

/* The first watch at or behind the command, or NULL. */
static Watch *
find_watch (ClwrapQueue *queue, guint64 serial)
{
  guint low = queue->first_watch, high = queue->watches->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (queue->watches, Watch, middle).serial < serial)
        low = middle + 1;
      else
        high = middle;
    }
  return low < queue->watches->len ? &g_array_index (queue->watches, Watch, low) : NULL;
}

/* Gives a reference to an event at or behind the command, and moves *serial to it.  The event is
 * NULL if the command has ended. */
static cl_int
take_event (ClwrapQueue *queue, guint64 *serial, cl_event *event)
{
  cl_int status = CL_SUCCESS;
  Watch *watch;

  *event = NULL;
  g_mutex_lock (&queue->lock);
  if (*serial > queue->ended)
    {
      if ((watch = find_watch (queue, *serial)) == NULL)
        {
          cl_event marker = NULL;

          status = clEnqueueMarkerWithWaitList (queue->handle, 0, NULL, &marker);
          if (status == CL_SUCCESS)
            watch = find_watch (queue, clwrap_queue_issue (queue, marker, NULL, NULL));
        }
      *serial = watch != NULL ? watch->serial : queue->issued;
      if (watch != NULL && (status = clRetainEvent (watch->event)) == CL_SUCCESS)
        *event = watch->event;
    }
  g_mutex_unlock (&queue->lock);
  return status;
}

gboolean
clwrap_queue_can_wait_early (ClwrapQueue *queue, guint64 serial)
{
  gboolean early;
  Watch *watch;

  g_mutex_lock (&queue->lock);
  watch = find_watch (queue, serial);
  early = serial <= queue->ended || (watch != NULL && watch->serial < queue->issued);
  g_mutex_unlock (&queue->lock);
  return early;
}

cl_int
clwrap_queue_bar (ClwrapQueue *queue, cl_event event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  return clEnqueueBarrierWithWaitList (queue->handle, 1, &event, NULL);
}

gboolean
clwrap_queue_follow (ClwrapQueue *queue, ClwrapQueue *other, guint64 serial, GError **error)
{
  cl_event event;
  cl_int status = take_event (other, &serial, &event);

  if (event != NULL)
    {
      cl_int state = event_status (event, CL_RUNNING);

      /* Some drivers never start a command that waits for an event that has already failed. */
      if (state <= CL_COMPLETE)
        {
          clReleaseEvent (event);
          return clwrap_queue_wait (other, serial, error);
        }
      if ((status = clFlush (other->handle)) == CL_SUCCESS)
        status = clwrap_queue_bar (queue, event);
      clReleaseEvent (event);
    }
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "cannot order two queues");
}

/* Waits on an event, since clFinish() reports success after a failed command.  A refused wait is
 * not a failed command, so it is tried again, and only then left to clFinish(). */
static cl_int
await (ClwrapQueue *queue, guint64 *serial)
{
  for (int tries = 0; tries < 2; tries++)
    {
      cl_event event;
      cl_int status = take_event (queue, serial, &event);

      if (event != NULL)
        {
          status = clWaitForEvents (1, &event);
          clReleaseEvent (event);
        }
      if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return status;
    }
  return clFinish (queue->handle);
}

gboolean
clwrap_queue_wait (ClwrapQueue *queue, guint64 serial, GError **error)
{
  guint failures_before = queue->n_failures;
  cl_int status = await (queue, &serial);
  gboolean failed;

  g_mutex_lock (&queue->lock);
  if (serial > queue->ended)
    {
      cl_int cause = reap (queue, status == CL_SUCCESS ? serial : 0);

      if (serial > queue->ended)
        record_failure (queue, cause != CL_SUCCESS ? cause : status);
    }
  status = queue->unreported;
  failed = queue->n_failures != failures_before || (status != CL_SUCCESS && error != NULL);
  if (error != NULL)
    queue->unreported = CL_SUCCESS;
  g_mutex_unlock (&queue->lock);

  return !failed
         || clwrap_fail (
             error, CLWRAP_ERROR_DRIVER,
             "a command failed on the device (%s); what was written since the last wait is lost",
             clwrap_cl_status_name (
                 status != CL_SUCCESS ? status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
}

gboolean
clwrap_queue_finish (ClwrapQueue *queue, GError **error)
{
  guint64 serial;

  g_mutex_lock (&queue->lock);
  serial = queue->exported ? clwrap_queue_issue (queue, NULL, NULL, NULL) : queue->issued;
  g_mutex_unlock (&queue->lock);
  return clwrap_queue_wait (queue, serial, error);
}

void
clwrap_queue_poll (ClwrapQueue *queue)
{
  g_mutex_lock (&queue->lock);
  reap (queue, 0);
  g_mutex_unlock (&queue->lock);
}

gboolean
clwrap_queue_has_failed (ClwrapQueue *queue, guint64 first, guint64 last)
{
  gboolean failed = FALSE;

  if (queue->n_failures == 0)
    return FALSE;
  g_mutex_lock (&queue->lock);
  for (guint i = queue->failures->len; !failed && i-- > 0;)
    {
      const Failure *failure = &g_array_index (queue->failures, Failure, i);

      if (failure->last < first)
        break;
      failed = failure->first <= last;
    }
  g_mutex_unlock (&queue->lock);
  return failed;
}
