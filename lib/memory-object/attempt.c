/* Locking, claiming and reserving the storages of an operation. */
#include "memory-object/attempt.h"

#include "base/error.h"

_Thread_local guint clwrap_depth_of_pieces;

static void
add_storage (ClwrapAttempt *attempt, ClwrapStorage *storage)
{
  ClwrapStorage **storages = attempt->storages;
  guint at = 0;

  while (at < attempt->n_storages && (guintptr) storages[at] < (guintptr) storage)
    at++;
  if (at < attempt->n_storages && storages[at] == storage)
    return;
  for (guint i = attempt->n_storages++; i > at; i--)
    storages[i] = storages[i - 1];
  storages[at] = storage;
}

void
clwrap_attempt_init (ClwrapAttempt *attempt)
{
  const ClwrapOperation *operation = attempt->operation;
  gboolean spans_pieces = (operation->flags & CLWRAP_OPERATION_SPANS_PIECES) != 0;
  ClwrapClaim *claim = attempt->claims;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      add_storage (attempt, request->array->storage);
      *claim = (ClwrapClaim){
        .link.data = claim,
        .owner = operation,
        .bytes = clwrap_request_bytes (request),
        .writes =
            clwrap_request_writes (request) || (operation->flags & CLWRAP_OPERATION_EXCLUSIVE),
        .by_host = operation->context == NULL && !spans_pieces,
        .spans_pieces = spans_pieces,
        .is_within_pieces = clwrap_depth_of_pieces > 0,
        .shares_memory =
            operation->context != NULL && clwrap_context_shares_memory (operation->context),
      };
      claim++;
    }
}

static void
lock_storages (const ClwrapAttempt *attempt)
{
  for (guint i = 0; i < attempt->n_storages; i++)
    {
      clwrap_lock (&attempt->storages[i]->lock);
      clwrap_storage_forget_memo (attempt->storages[i]);
    }
}

/* A storage on which another call is in the way, or NULL. */
static ClwrapStorage *
find_busy_storage (const ClwrapAttempt *attempt)
{
  for (guint i = 0; i < attempt->operation->n_requests; i++)
    {
      ClwrapStorage *storage = attempt->operation->requests[i].array->storage;

      if (storage->reserved_by != NULL
          || (!attempt->has_claims && !clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_OVERTAKES)
              && clwrap_holds_block_claim (&storage->holds, &attempt->claims[i])))
        return storage;
    }
  return NULL;
}

void
clwrap_attempt_claim (ClwrapAttempt *attempt)
{
  for (guint i = 0; i < attempt->operation->n_requests; i++)
    {
      ClwrapStorage *storage = attempt->operation->requests[i].array->storage;

      clwrap_assert_locked (&storage->lock);
      g_queue_push_tail_link (&storage->holds.claims, &attempt->claims[i].link);
    }
  attempt->has_claims = TRUE;
}

void
clwrap_attempt_drop_claims (ClwrapAttempt *attempt)
{
  for (guint i = 0; attempt->has_claims && i < attempt->operation->n_requests; i++)
    {
      ClwrapStorage *storage = attempt->operation->requests[i].array->storage;

      g_queue_unlink (&storage->holds.claims, &attempt->claims[i].link);
      clwrap_storage_signal_change (storage);
    }
  attempt->has_claims = FALSE;
}

void
clwrap_attempt_lock (ClwrapAttempt *attempt)
{
  ClwrapStorage *busy;

  for (lock_storages (attempt); (busy = find_busy_storage (attempt)) != NULL;
       lock_storages (attempt))
    {
      for (guint i = 0; i < attempt->n_storages; i++)
        if (attempt->storages[i] != busy)
          clwrap_unlock (&attempt->storages[i]->lock);
      clwrap_storage_wait_for_change (busy);
      clwrap_unlock (&busy->lock);
    }
  if (!attempt->has_claims)
    clwrap_attempt_claim (attempt);
  if (attempt->failures != clwrap_n_failures)
    attempt->only_waits_remain = FALSE;
  attempt->failures = clwrap_n_failures;
  for (guint i = 0; i < attempt->n_storages; i++)
    clwrap_storage_note_failures (attempt->storages[i], attempt->failures);
}

void
clwrap_attempt_unlock (ClwrapAttempt *attempt)
{
  GSList *released = NULL;

  for (guint i = attempt->n_storages; i-- > 0;)
    {
      ClwrapStorage *storage = attempt->storages[i];

      if (storage->released != NULL)
        released = g_slist_concat (g_steal_pointer (&storage->released), released);
      if (storage->reserved_by == NULL)
        atomic_store_explicit (&storage->memo_owner, storage->memo.queue, memory_order_release);
      clwrap_unlock (&storage->lock);
    }
  clwrap_storage_give_back (released);
}

void
clwrap_attempt_pause (ClwrapAttempt *attempt)
{
  for (guint i = 0; i < attempt->n_storages; i++)
    attempt->storages[i]->reserved_by = attempt;
  clwrap_attempt_unlock (attempt);
}

void
clwrap_attempt_resume (ClwrapAttempt *attempt)
{
  lock_storages (attempt);
  for (guint i = 0; i < attempt->n_storages; i++)
    {
      attempt->storages[i]->reserved_by = NULL;
      clwrap_storage_signal_change (attempt->storages[i]);
    }
}

void
clwrap_attempt_unpin (ClwrapAttempt *attempt)
{
  CLWRAP_FOR_REQUESTS (request, attempt->operation)
    if (request->copy != NULL)
      g_steal_pointer (&request->copy)->resident.pins--;
}

gboolean
clwrap_attempt_fail_refused (ClwrapAttempt *attempt, cl_int status)
{
  return clwrap_fail_cl (&attempt->error, status, "the driver refused the command");
}

static void
point_clear (gpointer point)
{
  clwrap_queue_unref (((ClwrapQueuePoint *) point)->queue);
}

void
clwrap_attempt_add_wait (ClwrapAttempt *attempt, ClwrapQueuePoint command)
{
  if (command.serial <= command.queue->ended)
    return;
  if (attempt->waits == NULL)
    {
      attempt->waits = g_array_new (FALSE, FALSE, sizeof (ClwrapQueuePoint));
      g_array_set_clear_func (attempt->waits, point_clear);
    }
  clwrap_queue_ref (command.queue);
  g_array_append_val (attempt->waits, command);
}

gboolean
clwrap_attempt_check_waits (ClwrapAttempt *attempt)
{
  if (attempt->waits != NULL)
    return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_COMMANDS);
  /* A command that was found to have ended may have done so by failing. */
  return attempt->failures == clwrap_n_failures
         || clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_NEW_FAILURE);
}

gboolean
clwrap_attempt_check_queue (ClwrapAttempt *attempt, ClwrapQueue *queue)
{
  const ClwrapContext *context = attempt->operation->context;

  /* A transfer may be waiting for a queue that the caller holds up. */
  if (!clwrap_queue_is_full (queue) || (context != NULL && context->queue->exported))
    return TRUE;
  clwrap_attempt_add_wait (attempt, (ClwrapQueuePoint){ queue, queue->issued });
  return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_FULL_QUEUE);
}

gboolean
clwrap_attempt_lock_queue (ClwrapAttempt *attempt, ClwrapQueue *queue)
{
  if (!clwrap_attempt_check_queue (attempt, queue))
    return FALSE;
  clwrap_lock (&queue->lock);
  if (attempt->failures == clwrap_n_failures)
    return TRUE;
  clwrap_unlock (&queue->lock);
  return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_NEW_FAILURE);
}

static gboolean
check_holds (ClwrapAttempt *attempt, const ClwrapArray *array, const ClwrapByteSet *bytes,
             gboolean writes, ClwrapActor actor)
{
  clwrap_assert_locked (&array->storage->lock);
  return array->storage->holds.count == 0
         || clwrap_holds_check (
             &array->storage->holds,
             &(ClwrapHold){
                 .node.box = array->box, .bytes = bytes, .actor = actor, .writes = writes },
             &attempt->error);
}

gboolean
clwrap_attempt_check_holds (ClwrapAttempt *attempt, const ClwrapArray *array, gboolean writes,
                            ClwrapActor actor)
{
  return check_holds (attempt, array, &array->bytes, writes, actor);
}

gboolean
clwrap_attempt_check_request (ClwrapAttempt *attempt, const ClwrapRequest *request,
                              ClwrapActor actor)
{
  return check_holds (attempt, request->array, clwrap_request_bytes (request),
                      clwrap_request_writes (request), actor);
}
