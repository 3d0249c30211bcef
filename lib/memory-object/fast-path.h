/* Running a task on arrays that nothing else has touched since the last task on them.
 *
 * Each storage's memo then has all that planning would find, so this plans nothing, allocates
 * nothing and changes no state but serials.  It takes only the queue's lock, which guards the memos
 * that the queue owns.  It is inline so that `submit` is called directly. */
#pragma once

#include "memory-object/device-access.h"

/* Tells whether the storage's memo serves the request, and if so fills the request in. */
static inline gboolean
clwrap_fast_path_recall (ClwrapRequest *request, const ClwrapQueue *queue, guint failures)
{
  ClwrapStorage *storage = request->array->storage;
  const ClwrapMemo *memo = &storage->memo;

  if (atomic_load_explicit (&storage->memo_owner, memory_order_acquire) != queue
      || storage->reserved_by != NULL)
    return FALSE;
  request->copy = memo->copy;
  request->handle = memo->handle;
  request->offset = memo->offset;
  return memo->failures == failures && memo->form == request->form
         && clwrap_box_equal (&memo->box, &request->array->box)
         && (memo->writable || !clwrap_request_writes (request));
}

/* Every command up to `ended` has ended well. */
static inline void
clwrap_fast_path_commit (const ClwrapRequest *request, guint64 serial, guint64 ended)
{
  ClwrapStorage *storage = request->array->storage;
  ClwrapMemo *memo = &storage->memo;
  ClwrapUse *use = memo->use;

  clwrap_heap_touch (memo->heap, &memo->copy->resident);
  storage->last_task.serial = use->last = serial;
  if (!clwrap_request_writes (request))
    return;
  if (G_UNLIKELY (use->last_write <= ended || !memo->was_written))
    {
      if (use->last_write <= ended)
        clwrap_set_clear (&use->written);
      clwrap_use_add_write (use, serial, &request->array->bytes);
      memo->was_written = TRUE;
    }
  use->last_write = serial;
}

/* Runs a task: by the fast path if it can, and else as clwrap_operation_run() does.  submit is the
 * operation's own. */
static inline __attribute__ ((always_inline)) gboolean
clwrap_task_run (ClwrapOperation *operation, cl_int (*submit) (ClwrapOperation *), GError **error)
{
  ClwrapQueue *queue = operation->context->queue;
  gboolean may_be_awaited = FALSE;
  guintptr key = 0;
  guint64 ended;
  guint failures;
  cl_int status;

  if (clwrap_queue_is_full (queue))
    return clwrap_operation_run (operation, error);

  clwrap_lock (&queue->lock);
  failures = clwrap_n_failures;
  ended = queue->ended;
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      if (G_UNLIKELY (!clwrap_fast_path_recall (request, queue, failures)))
        {
          clwrap_unlock (&queue->lock);
          return clwrap_operation_run (operation, error);
        }
      key += clwrap_request_key (request);
    }
  CLWRAP_FOR_REQUESTS (request, operation)
    may_be_awaited |= clwrap_storage_may_be_awaited (request->array->storage, queue);
  clwrap_queue_begin_task (queue, key, may_be_awaited);
  status = submit (operation);
  operation->serial = clwrap_queue_end_task (queue);
  if (G_LIKELY (status == CL_SUCCESS) || operation->has_begun)
    CLWRAP_FOR_REQUESTS (request, operation)
      clwrap_fast_path_commit (request, operation->serial, ended);
  if (G_UNLIKELY (status != CL_SUCCESS))
    return clwrap_operation_continue (operation, failures, status, error);
  clwrap_queue_unlock_and_start (queue);
  return TRUE;
}
