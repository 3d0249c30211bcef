/* The bound on a storage's partial copies, and eviction of one copy. */
#include "memory-object/partial-copies.h"

#include "memory-object/ordering.h"
#include "memory-object/transfer.h"
#include "profiling/counters.h"

#define MAX_PARTIAL_COPIES 32

gboolean
clwrap_copy_evict (ClwrapAttempt *attempt, ClwrapCopy *copy)
{
  g_auto (ClwrapByteSet) unique = clwrap_copy_get_unique_bytes (copy);
  ClwrapCopy *host = &copy->storage->host;

  if (!clwrap_set_is_empty (&unique)
      && (!clwrap_transfer_fetch (attempt, host, clwrap_copy_extent (copy), &unique)
          || !clwrap_order_after_uses (attempt, host, NULL, FALSE, &unique)))
    return FALSE;
  /* The copy stays until every download from it has ended well, an earlier fetch's too. */
  if (host->block != NULL
      && !clwrap_order_after_downloads (attempt, host, &copy->holder.current, NULL))
    return FALSE;
  clwrap_count (copy->context, CLWRAP_COUNTER_EVICTIONS, 1);
  clwrap_storage_remove_copy (copy);
  return TRUE;
}

ClwrapCopy *
clwrap_partial_copies_find_excess (ClwrapStorage *storage, gconstpointer site, gsize incoming)
{
  ClwrapCopy *oldest = NULL;
  guint64 bytes = incoming;
  guint count = 0;

  clwrap_assert_locked (&storage->lock);
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    {
      if (copy->holder.site != site || copy->block->kind == CLWRAP_BLOCK_PATCH)
        continue;
      count++;
      bytes += copy->block->size;
      if (copy->resident.pins == 0
          && (oldest == NULL || copy->resident.used_at < oldest->resident.used_at))
        oldest = copy;
    }
  return count >= MAX_PARTIAL_COPIES || bytes > 2 * (guint64) storage->size ? oldest : NULL;
}

gboolean
clwrap_partial_copy_merge (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapCopy *whole)
{
  ClwrapOperation *operation = attempt->operation;
  const ClwrapRequest *culprit = g_steal_pointer (&operation->culprit);
  const char *action = operation->action;
  gboolean merged;

  operation->action = "merging the copies of views";
  merged =
      clwrap_set_is_empty (&copy->holder.current)
      || clwrap_transfer_fetch (attempt, whole, clwrap_copy_extent (copy), &copy->holder.current);
  operation->action = action;
  operation->culprit = culprit;
  if (merged)
    clwrap_storage_remove_copy (copy);
  return merged;
}
