/* The life of a queue, and its change between a plain and a timed handle. */
#include "command/queue.h"

#include "base/error.h"

ClwrapQueue *
clwrap_queue_new_take (cl_context context, ClwrapDevice *device, cl_command_queue handle,
                       gboolean timed)
{
  ClwrapQueue *queue = g_new0 (ClwrapQueue, 1);

  g_atomic_ref_count_init (&queue->refs);
  clwrap_lock_init (&queue->lock, CLWRAP_LOCK_QUEUE);
  queue->handle = handle;
  queue->context = context;
  queue->device_name = g_intern_string (device->text[CLWRAP_DEVICE_NAME]);
  queue->timed = timed;
  queue->needs_flush = !(device->quirks & CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH);
  queue->has_faulty_callbacks = (device->quirks & CLWRAP_QUIRK_FAULTY_CALLBACKS) != 0;
  clwrap_serials_init (queue);
  return queue;
}

ClwrapQueue *
clwrap_queue_new (cl_context context, ClwrapDevice *device, gboolean timed, GError **error)
{
  cl_int status;
  cl_command_queue handle =
      clCreateCommandQueue (context, device->id, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);

  if (status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot create a command queue");
      return NULL;
    }
  return clwrap_queue_new_take (context, device, handle, timed);
}

ClwrapQueue *
clwrap_queue_ref (ClwrapQueue *queue)
{
  g_atomic_ref_count_inc (&queue->refs);
  return queue;
}

void
clwrap_queue_unref (ClwrapQueue *queue)
{
  if (!g_atomic_ref_count_dec (&queue->refs))
    return;
  clwrap_serials_clear (queue);
  clReleaseCommandQueue (queue->handle);
  if (queue->spare != NULL)
    clReleaseCommandQueue (queue->spare);
  clwrap_lock_clear (&queue->lock);
  g_free (queue);
}

void
clwrap_queue_close (ClwrapQueue *queue)
{
  /* PoCL can crash if the process exits while it still compiles a kernel for this queue. */
  clwrap_queue_wait (queue, queue->issued, "releasing the context", NULL);
  clFinish (queue->handle);
  clwrap_queue_unref (queue);
}

/* Waits, under the lock, for what other threads have queued since the last wait.  It takes an
 * event: Rusticl's clFinish() does not wait for commands that were flushed before it. */
static gboolean
wait_for_latecomers (ClwrapQueue *queue)
{
  guint64 serial = clwrap_queue_issue (queue);
  cl_event marker;

  return clwrap_queue_mark (queue) == CL_SUCCESS
         && (marker = clwrap_queue_find_event (queue, &serial)) != NULL
         && clWaitForEvents (1, &marker) == CL_SUCCESS;
}

/* Only a cl_command_queue that was made for it has times, and it is slower.  So a queue has a
 * second handle, and changes over while it is idle. */
static void
swap_handles (ClwrapQueue *queue, gboolean timed)
{
  /* This brings a failure to light while it can still be pinned on the right commands. */
  clwrap_queue_wait (queue, queue->issued, NULL, NULL);

  CLWRAP_LOCK_SCOPE (&queue->lock);
  if (queue->timed != timed && !queue->exported && wait_for_latecomers (queue))
    {
      clwrap_queue_collect_ended (queue, 0);
      queue->spare = atomic_exchange (&queue->handle, queue->spare);
      queue->timed = timed;
    }
}

void
clwrap_queue_start_timing (ClwrapQueue *queue, ClwrapDevice *device)
{
  if (queue->timed || queue->exported)
    return;
  clwrap_lock (&queue->lock);
  if (queue->spare == NULL)
    queue->spare =
        clCreateCommandQueue (queue->context, device->id, CL_QUEUE_PROFILING_ENABLE, NULL);
  clwrap_unlock (&queue->lock);
  if (queue->spare != NULL)
    swap_handles (queue, TRUE);
}

void
clwrap_queue_stop_timing (ClwrapQueue *queue)
{
  if (queue->timed && !queue->exported && queue->spare != NULL)
    swap_handles (queue, FALSE);
}

ClwrapQueue *
clwrap_family_get_queue (ClwrapFamily *family, ClwrapTransferQueue which, GError **error)
{
  if (family->queues[which] == NULL)
    {
      CLWRAP_LOCK_SCOPE (&family->lock);
      if (family->queues[which] == NULL)
        family->queues[which] = clwrap_queue_new (family->handle, family->device, TRUE, error);
    }
  return family->queues[which];
}

guint
clwrap_context_list_queues (ClwrapContext *context, ClwrapQueue *queues[CLWRAP_MAX_CONTEXT_QUEUES])
{
  guint count = 0;

  queues[count++] = context->queue;
  for (guint i = 0; i < CLWRAP_N_TRANSFER_QUEUES; i++)
    if (context->family->queues[i] != NULL)
      queues[count++] = context->family->queues[i];
  return count;
}

guint
clwrap_context_list_all_queues (ClwrapContext *context, ClwrapQueue *queues[CLWRAP_MAX_TEAM_QUEUES])
{
  guint count = clwrap_context_list_queues (context, queues);

  for (guint i = 0; i < context->n_members; i++)
    count += clwrap_context_list_queues (context->members[i], queues + count);
  return count;
}
