/* Saving the caller's copy of a storage, and freeing the rest. */
#include "memory-object/release.h"

#include "base/process.h"
#include "memory-object/operation.h"
#include "memory-object/ordering.h"
#include "memory-object/transfer.h"

static gboolean
run_write_back (ClwrapAttempt *attempt)
{
  const ClwrapArray *all = attempt->operation->requests->array;
  ClwrapCopy *copy = attempt->operation->data;

  return clwrap_transfer_fetch (attempt, copy, &all->box, &all->bytes)
         && (copy->holder.on_host
                 ? clwrap_order_for_host (attempt, copy, &all->bytes, CLWRAP_HOST_READS)
                 : clwrap_order_after_uses (attempt, copy, NULL, TRUE, NULL));
}

static ClwrapCopy *
find_callers_copy (ClwrapStorage *storage)
{
  CLWRAP_LOCK_SCOPE (&storage->lock);
  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    if (clwrap_copy_is_callers (copy))
      return copy;
  return &storage->host;
}

/* Saves all that is not lost. */
static void
write_back (ClwrapStorage *storage)
{
  ClwrapArray all = clwrap_array_of_storage (storage);

  clwrap_operation_run_on (
      &all, CLWRAP_READ,
      (ClwrapOperation){ .action = "releasing the array",
                         .flags = CLWRAP_OPERATION_ESSENTIAL | CLWRAP_OPERATION_SALVAGES,
                         .run = run_write_back,
                         .data = find_callers_copy (storage) },
      NULL);
}

/* An eviction can find the storage through a heap for as long as it has copies there. */
static GSList *
remove_copies (ClwrapStorage *storage)
{
  CLWRAP_LOCK_SCOPE (&storage->lock);
  while (storage->reserved_by != NULL)
    clwrap_storage_wait_for_change (storage);
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    clwrap_storage_remove_copy (copy);
  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    clwrap_storage_remove_copy (copy);
  if (storage->host.block != NULL)
    clwrap_storage_remove_copy (&storage->host);
  while (storage->n_evictors > 0)
    clwrap_storage_wait_for_change (storage);
  return g_steal_pointer (&storage->released);
}

void
clwrap_storage_unref (ClwrapStorage *storage)
{
  if (clwrap_forked || !g_atomic_ref_count_dec (&storage->refs))
    return;
  if (storage->write_back)
    write_back (storage);
  clwrap_storage_give_back (remove_copies (storage));
  if (storage->destroy != NULL)
    storage->destroy (storage->user_data);
  clwrap_storage_free (storage);
}
