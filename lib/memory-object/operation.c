/* The loop around attempts.  It waits for what an attempt has named, makes room for it, and tries
 * it again.  All three happen with no storage locked. */
#include "memory-object/operation.h"

#include "base/error.h"
#include "command/context-life.h"
#include "command/retry.h"
#include "memory-object/partial-copies.h"
#include "memory-object/residency.h"
#include "memory-object/transfer-log.h"

/* While other threads have the memory that is needed, the sleeps between attempts grow to this. */
#define FIRST_SLEEP_MICROSECONDS 50
#define LONGEST_SLEEP_MICROSECONDS 2000

typedef struct
{
  ClwrapAttempt attempt;
  ClwrapRetry retry;
  ClwrapHeap *heap;      /* of the operation's device, or NULL */
  guint64 pinned_bytes;  /* the part of the budget that the last attempt had pinned */
  guint64 bytes_to_free; /* when the driver last ran out */
  gulong sleep;          /* not 0 once this thread has the heap's eviction lock */
} Loop;

/* An eviction is an operation of its own, on the storage of the copy that was least recently used.
 */
typedef struct
{
  ClwrapArray array;
  const ClwrapCopy *copy; /* it may be gone by the time that the storage is locked */
  ClwrapBox extent;
  gsize size;
} Victim;

static void
take_victim (ClwrapResident *resident, gpointer data)
{
  ClwrapCopy *copy = (ClwrapCopy *) ((guchar *) resident - offsetof (ClwrapCopy, resident));

  copy->storage->n_evictors++;
  *(Victim *) data = (Victim){ clwrap_array_of_storage (copy->storage), copy,
                               *clwrap_copy_extent (copy), copy->block->size };
}

static gboolean
is_node (ClwrapBoxNode *node, gpointer wanted)
{
  return (gpointer) node == wanted;
}

static gboolean
run_eviction (ClwrapAttempt *attempt)
{
  const Victim *victim = attempt->operation->data;
  ClwrapCopy *copy = (ClwrapCopy *) clwrap_box_index_search (
      &victim->array.storage->coherence.holders, &victim->extent, is_node, (gpointer) victim->copy);

  return copy == NULL || copy->resident.pins > 0
         || !clwrap_block_counts_against_budget (copy->block) || clwrap_copy_evict (attempt, copy);
}

/* *freed gets 0 if there is nothing to evict.  With no error to set, a failure on the device is
 * left for the next wait to report. */
static gboolean
evict_oldest (ClwrapHeap *heap, gsize *freed, GError **error)
{
  Victim victim = { .size = 0 };
  gboolean evicted = TRUE;

  if (clwrap_heap_find_victim (heap, take_victim, &victim))
    {
      ClwrapStorage *storage = victim.array.storage;

      evicted = clwrap_operation_run_on (
          &victim.array, CLWRAP_READ,
          (ClwrapOperation){ .action = "making room",
                             .flags = CLWRAP_OPERATION_OVERTAKES
                                      | (error == NULL ? CLWRAP_OPERATION_SALVAGES : 0),
                             .run = run_eviction,
                             .data = &victim },
          error);
      CLWRAP_LOCK_SCOPE (&storage->lock);
      storage->n_evictors--;
      clwrap_storage_signal_change (storage);
    }
  *freed = victim.size;
  return evicted;
}

/* When nothing is left to evict: waits if other threads have memory that they will let go of, or
 * else falls back to copies of just the views.  FALSE if neither can help. */
static gboolean
find_other_room (Loop *loop, guint64 used)
{
  ClwrapAttempt *attempt = &loop->attempt;

  if (used > loop->heap->lent + loop->pinned_bytes)
    {
      clwrap_attempt_unpin (attempt);
      if (loop->sleep == 0)
        clwrap_lock (&loop->heap->eviction_lock);
      loop->sleep = CLAMP (2 * loop->sleep, FIRST_SLEEP_MICROSECONDS, LONGEST_SLEEP_MICROSECONDS);
      g_usleep (loop->sleep);
      return TRUE;
    }
  if (attempt->views_only)
    return FALSE;
  return attempt->views_only = TRUE;
}

static gboolean
make_room_in_budget (Loop *loop)
{
  ClwrapAttempt *attempt = &loop->attempt;
  guint64 used;
  gsize freed;

  if (clwrap_heap_shrink_pool (loop->heap, attempt->room))
    return TRUE;
  if (!evict_oldest (loop->heap, &freed, &attempt->error))
    return FALSE;
  used = clwrap_heap_get_used (loop->heap);
  return freed > 0 || used + attempt->room <= loop->heap->budget || find_other_room (loop, used)
         || clwrap_fail (&attempt->error, CLWRAP_ERROR_NO_MEMORY,
                         "no room is left for %zu bytes on the device", attempt->room);
}

/* The driver does not say how much it lacks.  Doubling keeps the attempts few when very many small
 * arrays must go. */
static gboolean
make_room_for_driver (Loop *loop)
{
  guint64 total = 0;
  gsize freed;

  if (clwrap_heap_drain (loop->heap))
    return TRUE;
  loop->bytes_to_free = CLAMP (2 * loop->bytes_to_free, 1, G_MAXINT64);
  while (total < loop->bytes_to_free && evict_oldest (loop->heap, &freed, NULL) && freed > 0)
    total += freed;
  return clwrap_heap_drain (loop->heap) || total > 0
         || find_other_room (loop, clwrap_heap_get_used (loop->heap));
}

static gboolean
wait_for_commands (ClwrapAttempt *attempt, gboolean reports_failures)
{
  g_autoptr (GArray) waits = g_steal_pointer (&attempt->waits);

  for (guint i = 0; waits != NULL && i < waits->len; i++)
    {
      ClwrapQueuePoint command = g_array_index (waits, ClwrapQueuePoint, i);

      if (!clwrap_queue_wait (command.queue, command.serial, attempt->operation->action,
                              reports_failures ? &attempt->error : NULL)
          && reports_failures)
        return FALSE;
    }
  return TRUE;
}

/* Work that has begun is retried on an idle device, which has the most to give. */
static gboolean
recover_from_error (Loop *loop)
{
  ClwrapAttempt *attempt = &loop->attempt;
  const ClwrapOperation *operation = attempt->operation;
  gint code = attempt->error->code;

  if ((code != CLWRAP_ERROR_NO_MEMORY || loop->heap == NULL || !make_room_for_driver (loop))
      && ((code != CLWRAP_ERROR_NO_MEMORY && code != CLWRAP_ERROR_DRIVER)
          || !(operation->has_begun || (operation->flags & CLWRAP_OPERATION_ESSENTIAL))
          || !clwrap_retry_after_refusal (&loop->retry)))
    return FALSE;
  g_clear_error (&attempt->error);
  return !operation->has_begun
         || clwrap_queue_wait (operation->context->queue, operation->serial, operation->action,
                               &attempt->error);
}

/* With no storage locked.  FALSE means that the operation has failed, with attempt->error. */
static gboolean
remove_obstacle (Loop *loop)
{
  ClwrapAttempt *attempt = &loop->attempt;

  switch (attempt->obstacle)
    {
    case CLWRAP_OBSTACLE_COMMANDS:
      return wait_for_commands (attempt,
                                !clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_SALVAGES));
    case CLWRAP_OBSTACLE_FULL_QUEUE:
      return wait_for_commands (attempt, FALSE);
    case CLWRAP_OBSTACLE_BUDGET:
      return make_room_in_budget (loop);
    case CLWRAP_OBSTACLE_NEW_FAILURE:
      return TRUE;
    case CLWRAP_OBSTACLE_NONE:
      return recover_from_error (loop);
    default:
      return FALSE;
    }
}

static guint64
count_pinned_bytes (const ClwrapOperation *operation)
{
  guint64 total = 0;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      const ClwrapCopy *copy = request->copy;
      gboolean counts = copy != NULL && copy->block != NULL && copy->n_loans == 0
                        && clwrap_block_counts_against_budget (copy->block);

      for (const ClwrapRequest *earlier = operation->requests; earlier < request; earlier++)
        counts = counts && earlier->copy != copy;
      total += counts ? copy->block->size : 0;
    }
  return total;
}

static void
report_failure (Loop *loop, GError **error)
{
  ClwrapAttempt *attempt = &loop->attempt;
  const ClwrapOperation *operation = attempt->operation;

  CLWRAP_FOR_REQUESTS (request, operation)
    if (operation->has_begun && clwrap_request_writes (request))
      clwrap_coherence_write (&request->array->storage->coherence, NULL, &request->array->box,
                              clwrap_request_bytes (request));
  if (attempt->error->code == CLWRAP_ERROR_NO_MEMORY && loop->heap != NULL
      && operation->n_requests > 0)
    clwrap_set_error (error, CLWRAP_ERROR_NO_MEMORY,
                      "%s; the call needs %" G_GUINT64_FORMAT
                      " bytes there at once, and the budget is %" G_GUINT64_FORMAT,
                      attempt->error->message, clwrap_residency_need (attempt),
                      (guint64) loop->heap->budget);
  else
    g_propagate_error (error, g_steal_pointer (&attempt->error));
  g_clear_error (&attempt->error);
}

/* Goes on from an attempt that has just ended, with the storages still locked. */
static gboolean
run_further_attempts (Loop *loop, gboolean succeeded, GError **error)
{
  ClwrapAttempt *attempt = &loop->attempt;

  for (gboolean goes_on = TRUE; !succeeded && goes_on;)
    {
      gboolean waited = attempt->obstacle == CLWRAP_OBSTACLE_COMMANDS;

      loop->pinned_bytes = count_pinned_bytes (attempt->operation);
      clwrap_attempt_unlock (attempt);
      goes_on = remove_obstacle (loop);
      clwrap_attempt_lock (attempt);
      clwrap_transfer_log_bounce (attempt, waited && goes_on);
      attempt->obstacle = CLWRAP_OBSTACLE_NONE;
      succeeded = goes_on && attempt->operation->run (attempt);
    }
  clwrap_transfer_log_bounce (attempt, succeeded);
  if (!succeeded)
    report_failure (loop, error);
  clwrap_attempt_unpin (attempt);
  clwrap_attempt_drop_claims (attempt);
  for (guint i = 0; i < attempt->n_storages; i++)
    clwrap_storage_remove_abandoned_copies (attempt->storages[i]);
  clwrap_attempt_unlock (attempt);
  if (loop->sleep != 0)
    clwrap_unlock (&loop->heap->eviction_lock);
  return succeeded;
}

/* With a refusal, the fast path has made the first attempt, and has reserved the storages. */
static gboolean
run (ClwrapOperation *operation, guint failures, cl_int refusal, GError **error)
{
  Loop loop = {
    .attempt = { .operation = operation,
                 .storages = g_newa (ClwrapStorage *, operation->n_requests + 1),
                 .claims = g_newa (ClwrapClaim, operation->n_requests + 1),
                 .failures = failures },
    .heap = operation->context != NULL ? clwrap_heap_of (operation->context->family) : NULL,
  };

  CLWRAP_FOR_REQUESTS (request, operation)
    request->copy = NULL;
  clwrap_attempt_init (&loop.attempt);
  if (refusal != CL_SUCCESS)
    {
      clwrap_attempt_resume (&loop.attempt);
      clwrap_attempt_claim (&loop.attempt);
      return run_further_attempts (&loop, clwrap_attempt_fail_refused (&loop.attempt, refusal),
                                   error);
    }
  if (G_UNLIKELY (clwrap_n_observers > 0) && operation->context != NULL)
    clwrap_context_start_timing (operation->context);
  clwrap_attempt_lock (&loop.attempt);
  return run_further_attempts (&loop, operation->run (&loop.attempt), error);
}

gboolean
clwrap_operation_run (ClwrapOperation *operation, GError **error)
{
  return run (operation, 0, CL_SUCCESS, error);
}

gboolean
clwrap_operation_continue (ClwrapOperation *operation, guint failures, cl_int refusal,
                           GError **error)
{
  /* Nobody may see a half-written array between the queue's lock and those of the storages. */
  CLWRAP_FOR_REQUESTS (request, operation)
    request->array->storage->reserved_by = operation;
  clwrap_queue_unlock_and_start (operation->context->queue);
  return run (operation, failures, refusal, error);
}

gboolean
clwrap_operation_run_on (ClwrapArray *array, ClwrapAccess access, ClwrapOperation operation,
                         GError **error)
{
  ClwrapRequest request = { .array = array, .access = access, .form = CLWRAP_AS_BOX };

  operation.requests = &request;
  operation.n_requests = 1;
  return clwrap_operation_run (&operation, error);
}
