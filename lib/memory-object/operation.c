#include "memory-object/operation.h"

#include "base/process.h"
#include "memory-object/residency.h"

/* Sub-buffers that a block keeps for the next launch. */
#define KEPT_PARTS 16

/* Sorted by address, so that no two threads take two locks in opposite order. */
static void
collect_storages (ClwrapOperation *operation)
{
  ClwrapStorage **storages = operation->storages;
  guint count = 0;

  for (guint i = 0; i < operation->n_requests; i++)
    {
      ClwrapStorage *storage = operation->requests[i].array->storage;
      guint at = 0;

      while (at < count && (guintptr) storages[at] < (guintptr) storage)
        at++;
      if (at < count && storages[at] == storage)
        continue;
      for (; at < count; at++)
        {
          ClwrapStorage *later = storages[at];

          storages[at] = storage;
          storage = later;
        }
      storages[count++] = storage;
    }
  operation->n_storages = count;
}

static inline void
lock_all (const ClwrapOperation *operation)
{
  for (guint i = 0; i < operation->n_storages; i++)
    g_mutex_lock (&operation->storages[i]->lock);
}

static inline void
unlock_all (const ClwrapOperation *operation)
{
  for (guint i = operation->n_storages; i-- > 0;)
    g_mutex_unlock (&operation->storages[i]->lock);
}

static inline gboolean
writes (const ClwrapRequest *request)
{
  return request->access != CLWRAP_READ;
}

/* An event lets others wait for this command without waiting for those queued after it. */
static inline gboolean
wants_event (const ClwrapOperation *operation, const ClwrapRequest *request)
{
  const ClwrapStorage *storage = request->array->storage;
  ClwrapBlock *block = request->copy->block;

  if (G_UNLIKELY (block->event_credit > 0))
    {
      block->event_credit--;
      return TRUE;
    }
  /* An array that is away from home, or written in parts, is being shared between devices. */
  return G_UNLIKELY (clwrap_n_contexts > 1) && writes (request)
         && (storage->home != operation->context || request->array->region.width < storage->size);
}

/* Returns CL_SUCCESS with no serial if a failure has come to light since the arrays were settled.
 */
static inline __attribute__ ((always_inline)) cl_int
enqueue (ClwrapOperation *operation, guint failures, gboolean with_event)
{
  ClwrapQueue *queue = operation->context->queue;
  cl_int status = CL_SUCCESS;
  cl_event event = NULL;

  g_mutex_lock (&queue->lock);
  if (G_LIKELY (failures == clwrap_n_failures))
    {
      status =
          operation->enqueue (operation, with_event || operation->done != NULL ? &event : NULL);
      if (G_LIKELY (status == CL_SUCCESS))
        operation->serial =
            clwrap_queue_issue (queue, event, operation->done, operation->done_data);
      else if (operation->torn)
        operation->serial = clwrap_queue_issue (queue, NULL, NULL, NULL);
    }
  g_mutex_unlock (&queue->lock);

  /* Some drivers start nothing until they are told to, which would leave this device idle while the
   * host waits for another.  If this fails, the next wait flushes. */
  if (G_UNLIKELY (clwrap_n_contexts > 1))
    clFlush (queue->handle);
  return status;
}

guint64
clwrap_operation_note_raw (ClwrapContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queue->lock);

  return clwrap_queue_issue (context->queue, NULL, NULL, NULL);
}

ClwrapUse *
clwrap_operation_commit (ClwrapContext *context, guint64 serial, ClwrapCopy *copy,
                         const ClwrapRegion *region, gboolean written)
{
  g_auto (ClwrapSpanSet) bytes = written ? clwrap_region_to_set (region) : (ClwrapSpanSet){ 0 };

  if (written)
    {
      clwrap_coherence_write (&copy->storage->coherence, &copy->holder, &bytes);
      if (copy->context != context)
        clwrap_copy_set_context (copy, context);
    }
  return clwrap_block_note (copy->block, context->queue, serial, written ? &bytes : NULL,
                            CLWRAP_EVERYWHERE);
}

/* For the hint in clwrap_transfer_log_bounce(). */
static void
note_suspect (const ClwrapOperation *operation, const ClwrapRequest *request)
{
  ClwrapStorage *storage = request->array->storage;
  g_auto (ClwrapSpanSet) bytes = { 0 };

  if (!request->guessed || !(operation->context->debug & CLWRAP_DEBUG_TRANSFERS))
    {
      g_clear_pointer (&storage->suspect, g_free);
      return;
    }
  bytes = clwrap_region_to_set (&request->array->region);
  if (clwrap_set_covers_set (&storage->host.holder.current, &bytes))
    {
      g_free (storage->suspect);
      storage->suspect = g_strdup_printf ("argument %u '%s' of %s", request->index, request->param,
                                          operation->action);
    }
}

/* Tells whether a write could follow this read with nothing to invalidate or to wait for, as when
 * two arrays take turns. */
static gboolean
is_exclusive (const ClwrapContext *context, const ClwrapRequest *request)
{
  const ClwrapStorage *storage = request->array->storage;
  const ClwrapRegion *region = &request->array->region;
  const ClwrapBlock *block = request->copy->block;
  ClwrapSpan span = { region->offset,
                      region->offset + (region->rows - 1) * region->stride + region->width },
             found;

  if (request->copy->context != context || storage->holds.length > 0 || block->n_uses > 1
      || (clwrap_alias_exists (block) && block->windows->len > 0)
      || clwrap_set_find (&storage->coherence.zeros, span, &found))
    return FALSE;
  for (guint i = 0; i < clwrap_storage_n_copies (storage); i++)
    if (clwrap_storage_copy (storage, i) != request->copy
        && clwrap_set_find (&clwrap_storage_copy (storage, i)->holder.current, span, &found))
      return FALSE;
  return TRUE;
}

static void
commit_all (ClwrapOperation *operation, guint failures)
{
  ClwrapContext *context = operation->context;

  for (guint i = 0; i < operation->n_requests; i++)
    {
      const ClwrapRequest *request = &operation->requests[i];
      ClwrapArray *array = request->array;
      ClwrapUse *use;

      if (writes (request))
        note_suspect (operation, request);
      use = clwrap_operation_commit (context, operation->serial, request->copy, &array->region,
                                     writes (request));
      /* A span's offset may not suit the next request, whose elements can be larger. */
      if (!operation->torn && (request->form != CLWRAP_AS_SPAN || request->offset == 0))
        array->storage->memo =
            (ClwrapMemo){ .queue = context->queue,
                          .region = array->region,
                          .form = request->form,
                          .writable = writes (request) || is_exclusive (context, request),
                          .on_record = writes (request),
                          .failures = failures,
                          .copy = request->copy,
                          .heap = clwrap_heap_of (context->family),
                          .use = use,
                          .handle = request->handle,
                          .offset = request->offset };
      else if (operation->torn && writes (request))
        {
          g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);

          clwrap_coherence_write (&array->storage->coherence, NULL, &bytes);
        }
    }
}

gboolean
clwrap_operation_open (ClwrapOperation *operation, GError **error)
{
  for (guint i = 0; i < operation->n_requests; i++)
    clwrap_block_trim_parts (operation->requests[i].copy->block, KEPT_PARTS);

  for (guint i = 0; i < operation->n_requests; i++)
    {
      ClwrapRequest *request = &operation->requests[i];
      const ClwrapRegion *region = &request->array->region;
      ClwrapCopy *copy = request->copy;

      operation->culprit = request;
      request->handle = copy->block->whole;
      request->offset = region->offset - copy->extent.offset;
      if (!clwrap_transfer_open_device (copy, operation->context->queue, writes (request), error))
        return FALSE;
      if (request->form != CLWRAP_AS_BUFFER || clwrap_region_equal (region, &copy->extent))
        continue;
      if ((operation->context->device->quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS)
          && !clwrap_block_clear_way (
              copy->block, (ClwrapSpan){ request->offset, request->offset + region->width }, error))
        return FALSE;
      if (!clwrap_block_get_part (copy->block, request->offset, region->width, &request->handle,
                                  error))
        return FALSE;
    }
  operation->culprit = NULL;
  return TRUE;
}

static gboolean
update (const ClwrapOperation *operation, const ClwrapRequest *request, GError **error)
{
  ClwrapTransfer transfer = { .context = operation->context,
                              .why = { operation->action, request->param },
                              .background = operation->background };
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&request->array->region);

  return clwrap_transfer_update (&transfer, request->copy, &bytes, error);
}

/* Each step is done for all requests before the next begins, so that a refusal comes before any
 * work, and no later request's eviction or transfer undoes an earlier one's. */
static gboolean
prepare (ClwrapOperation *operation, GError **error)
{
  ClwrapRequest *first = operation->requests, *end = first + operation->n_requests;

  for (guint i = 0; i < operation->n_storages; i++)
    clwrap_storage_settle (operation->storages[i]);
  clwrap_residency_plan (operation);
  for (ClwrapRequest *request = first; request < end && !operation->only_room; request++)
    {
      operation->culprit = request;
      if (!clwrap_storage_check_holds (request->array->storage, &request->array->region,
                                       writes (request), operation->actor, error))
        return FALSE;
    }
  for (ClwrapRequest *request = first; request < end; request++)
    {
      operation->culprit = request;
      if (!clwrap_residency_choose (operation, request, error))
        return FALSE;
    }
  for (ClwrapRequest *request = first; request < end && !operation->only_room; request++)
    {
      operation->culprit = request;
      if (request->access != CLWRAP_OVERWRITE && !update (operation, request, error))
        return FALSE;
    }
  operation->culprit = NULL;
  return TRUE;
}

static gboolean
attempt (ClwrapOperation *operation, gboolean *again, GError **error)
{
  guint failures = clwrap_n_failures;
  gboolean with_event = FALSE;
  cl_int status;

  if (!prepare (operation, error))
    return FALSE;
  if (operation->only_room)
    return TRUE;
  if (operation->prepared != NULL)
    return operation->prepared (operation, error);
  if (!clwrap_operation_open (operation, error))
    return FALSE;
  for (guint i = 0; i < operation->n_requests; i++)
    with_event |= wants_event (operation, &operation->requests[i]);
  status = enqueue (operation, failures, with_event);
  if (operation->serial != 0)
    commit_all (operation, failures);
  *again = status == CL_SUCCESS && operation->serial == 0;
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "the driver refused the command");
}

static void
unpin_all (ClwrapOperation *operation)
{
  for (guint i = 0; i < operation->n_requests; i++)
    if (operation->requests[i].copy != NULL)
      g_steal_pointer (&operation->requests[i].copy)->pins--;
}

/* Decides whether another attempt can do better than the one that found no memory. */
static gboolean
relieve (ClwrapOperation *operation, gboolean was_tight, guint64 *appetite)
{
  if (operation->hopeless || operation->torn)
    return FALSE;
  if (operation->tight && !was_tight)
    return TRUE;
  /* Doubling keeps the attempts few when very many small arrays must go. */
  *appetite = MAX (*appetite * 2, 1);
  if (clwrap_residency_make_room (operation, *appetite) || operation->blocked)
    return TRUE;
  operation->tight = TRUE;
  return !was_tight;
}

static gboolean
run_slowly (ClwrapOperation *operation, GError **error)
{
  ClwrapHeap *heap = clwrap_heap_of (operation->context->family);
  g_autoptr (GMutexLocker) pressure = NULL;
  g_autoptr (GError) failure = NULL;
  guint64 appetite = 0;
  gboolean again;

  for (guint i = 0; i < operation->n_requests; i++)
    operation->requests[i].copy = NULL;
  do
    {
      gboolean was_tight = operation->tight;

      again = operation->blocked = FALSE;
      g_clear_error (&failure);
      if (!attempt (operation, &again, &failure) && failure->code == CLWRAP_ERROR_NO_MEMORY)
        again = relieve (operation, was_tight, &appetite);
      unpin_all (operation);

      /* Two threads that each hold part of what they need would starve each other. */
      if (again && operation->blocked)
        {
          unlock_all (operation);
          if (pressure == NULL)
            pressure = g_mutex_locker_new (&heap->pressure);
          g_usleep (50);
          lock_all (operation);
        }
    }
  while (again);

  if (failure == NULL)
    return TRUE;
  if (failure->code == CLWRAP_ERROR_NO_MEMORY && operation->n_requests > 0)
    clwrap_set_error (error, CLWRAP_ERROR_NO_MEMORY,
                      "%s; the call needs %" G_GUINT64_FORMAT
                      " bytes there at once, and the budget is %" G_GUINT64_FORMAT,
                      failure->message, clwrap_residency_need (operation), (guint64) heap->budget);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static G_GNUC_NO_INLINE gboolean
run_in_order (ClwrapOperation *operation, GError **error)
{
  gboolean succeeded;

  operation->storages = g_newa (ClwrapStorage *, operation->n_requests + 1);
  collect_storages (operation);
  lock_all (operation);
  succeeded = run_slowly (operation, error);
  unlock_all (operation);
  operation->storages = NULL;
  return succeeded;
}

/* The rest of this file repeats a command on arrays that nothing else has touched since. */

static inline gboolean
is_first_with_storage (const ClwrapRequest *first, const ClwrapRequest *request)
{
  for (; first < request; first++)
    if (first->array->storage == request->array->storage)
      return FALSE;
  return TRUE;
}

/* Only tries the lock, since the requests are in no order. */
static inline gboolean
recall (const ClwrapOperation *operation, ClwrapRequest *request, guint failures)
{
  ClwrapStorage *storage = request->array->storage;
  const ClwrapMemo *memo = &storage->memo;

  request->locked = is_first_with_storage (operation->requests, request);
  if (request->locked && !(request->locked = g_mutex_trylock (&storage->lock)))
    return FALSE;
  request->copy = memo->copy;
  request->handle = memo->handle;
  request->offset = memo->offset;
  return memo->queue == operation->context->queue && memo->failures == failures
         && memo->form == request->form
         && clwrap_region_equal (&memo->region, &request->array->region)
         && (memo->writable || !writes (request));
}

/* Every command up to `ended` has ended well. */
static inline void
commit_recalled (const ClwrapRequest *request, guint64 serial, guint64 ended)
{
  ClwrapMemo *memo = &request->array->storage->memo;
  ClwrapUse *use = memo->use;

  clwrap_heap_touch (memo->heap, &memo->copy->resident);
  use->last = serial;
  if (!writes (request))
    return;
  if (G_UNLIKELY (use->last_write <= ended || !memo->on_record))
    {
      if (use->last_write <= ended)
        clwrap_set_clear (&use->written);
      if (use->written.total == 0)
        use->first_write = serial;
      clwrap_region_add_part (&memo->region, 0, clwrap_region_size (&memo->region), &use->written);
      memo->on_record = TRUE;
    }
  use->last_write = serial;
}

/* Returns FALSE if the slow way may still succeed. */
static G_GNUC_NO_INLINE gboolean
accept_refusal (ClwrapOperation *operation, cl_int status, guint failures, GError **error)
{
  if (status == CL_SUCCESS || (clwrap_cl_status_is_no_memory (status) && !operation->torn))
    return FALSE;
  for (guint i = 0; i < operation->n_requests; i++)
    clwrap_storage_settle (operation->requests[i].array->storage);
  if (operation->torn)
    commit_all (operation, failures);
  clwrap_set_cl_error (error, status, "the driver refused the command");
  return TRUE;
}

gboolean
clwrap_operation_run (ClwrapOperation *operation, GError **error)
{
  ClwrapRequest *first = operation->requests, *end = first + operation->n_requests,
                *request = first;
  gboolean recalled = operation->enqueue != NULL, with_event = FALSE, succeeded = FALSE,
           refused = FALSE;
  guint failures = clwrap_n_failures;
  guint64 ended = operation->context->queue->ended;

  for (; recalled && request < end; request++)
    if ((recalled = recall (operation, request, failures)))
      with_event |= wants_event (operation, request);
  if (recalled)
    {
      cl_int status = enqueue (operation, failures, with_event);

      succeeded = status == CL_SUCCESS && operation->serial != 0;
      refused = !succeeded && accept_refusal (operation, status, failures, error);
    }
  /* Backwards, since the first request for a storage holds its lock. */
  while (request > first)
    {
      request--;
      if (succeeded)
        commit_recalled (request, operation->serial, ended);
      if (request->locked)
        clwrap_storage_unlock (request->array->storage);
    }
  return succeeded || (!refused && run_in_order (operation, error));
}
