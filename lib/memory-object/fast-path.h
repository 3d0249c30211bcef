/* Running a task on arrays that nothing else has touched since the last task on them.
 *
 * Each storage's memo then has all that planning would find, so this plans nothing, allocates
 * nothing and changes no state but serials.  It is inline so that `submit` is called directly. */
#pragma once

#include "memory-object/device-access.h"

static inline gboolean
clwrap_is_first_with_storage (const ClwrapRequest *first, const ClwrapRequest *request)
{
  for (; first < request; first++)
    if (first->array->storage == request->array->storage)
      return FALSE;
  return TRUE;
}

/* Locks the request's storage, and tells whether its memo serves the request.  It only tries the
 * lock, since the requests are in no order. */
static inline gboolean
clwrap_fast_path_recall (const ClwrapOperation *operation, ClwrapRequest *request,
                         const ClwrapQueue *queue, guint failures)
{
  ClwrapStorage *storage = request->array->storage;
  const ClwrapMemo *memo = &storage->memo;

  request->holds_lock = clwrap_is_first_with_storage (operation->requests, request);
  if (request->holds_lock && G_UNLIKELY (!(request->holds_lock = clwrap_trylock (&storage->lock))))
    return FALSE;
  request->copy = memo->copy;
  request->handle = memo->handle;
  request->offset = memo->offset;
  return memo->queue == queue && memo->failures == failures && memo->form == request->form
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
  ClwrapRequest *first = operation->requests, *end = first + operation->n_requests,
                *request = first;
  ClwrapQueue *queue = operation->context->queue;
  guint failures = clwrap_n_failures;
  guint64 ended = queue->ended;
  gboolean is_fast = !clwrap_queue_is_full (queue), may_be_awaited = FALSE;
  guintptr key = 0;

  for (; is_fast && request < end; request++)
    {
      is_fast = clwrap_fast_path_recall (operation, request, queue, failures);
      key += clwrap_request_key (request);
    }
  if (G_LIKELY (is_fast))
    {
      cl_int status = CL_SUCCESS;

      for (const ClwrapRequest *each = first; each < end; each++)
        may_be_awaited |= clwrap_storage_may_be_awaited (each->array->storage, queue);
      clwrap_lock (&queue->lock);
      is_fast = failures == clwrap_n_failures;
      if (G_LIKELY (is_fast))
        {
          clwrap_queue_begin_task (queue, key, may_be_awaited);
          status = submit (operation);
          operation->serial = clwrap_queue_end_task (queue);
        }
      clwrap_queue_unlock_and_start (queue);
      if (G_UNLIKELY (status != CL_SUCCESS))
        {
          if (operation->has_begun)
            clwrap_device_access_commit_requests (operation, failures);
          return clwrap_operation_continue (operation, failures, status, error);
        }
    }

  /* Backwards, since the first request for a storage holds its lock. */
  while (request > first)
    {
      request--;
      if (G_LIKELY (is_fast))
        clwrap_fast_path_commit (request, operation->serial, ended);
      if (request->holds_lock)
        clwrap_unlock (&request->array->storage->lock);
    }
  return G_LIKELY (is_fast) || clwrap_operation_run (operation, error);
}
