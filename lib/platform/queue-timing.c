/* Only a cl_command_queue that was made for it has times, and it is slower.  So a queue has a
 * second handle, and changes over between two commands. */
#include "platform/queue.h"

/* Waits, under the lock, for what other threads have queued since the last wait.  It takes an
 * event: Rusticl's clFinish() does not wait for commands that were flushed before it. */
static gboolean
fall_idle (ClwrapQueue *queue)
{
  cl_event marker;

  if (clEnqueueMarkerWithWaitList (queue->handle, 0, NULL, &marker) != CL_SUCCESS)
    return FALSE;
  clwrap_queue_issue (queue, marker, NULL, NULL);
  return clWaitForEvents (1, &marker) == CL_SUCCESS;
}

static void
change_over (ClwrapQueue *queue, gboolean timed)
{
  /* This brings a failure to light while it can still be pinned on the right commands. */
  clwrap_queue_wait (queue, queue->issued, NULL);
  g_mutex_lock (&queue->lock);
  if (queue->timed != timed && !queue->exported && fall_idle (queue))
    {
      queue->spare = atomic_exchange (&queue->handle, queue->spare);
      queue->timed = timed;
    }
  g_mutex_unlock (&queue->lock);
}

void
clwrap_queue_start_timing (ClwrapQueue *queue, cl_device_id device)
{
  if (queue->timed || queue->exported)
    return;
  g_mutex_lock (&queue->lock);
  if (queue->spare == NULL)
    queue->spare = clCreateCommandQueue (queue->context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  g_mutex_unlock (&queue->lock);
  if (queue->spare != NULL)
    change_over (queue, TRUE);
}

void
clwrap_queue_stop_timing (ClwrapQueue *queue)
{
  if (queue->timed && !queue->exported && queue->spare != NULL)
    change_over (queue, FALSE);
}
