#include "memory-object/storage.h"

#include "base/process.h"
#include "memory-object/transfer.h"
#include "profiling/counters.h"

ClwrapStorage *
clwrap_storage_new (ClwrapContext *home, gsize size)
{
  ClwrapStorage *storage = g_new0 (ClwrapStorage, 1);

  g_mutex_init (&storage->lock);
  g_atomic_ref_count_init (&storage->refs);
  storage->size = size;
  storage->home = clwrap_context_ref (home);
  storage->host.storage = storage;
  storage->host.extent = clwrap_region (0, size, 1, size);
  storage->host.layout = clwrap_layout_packed (&storage->host.extent);
  storage->coherence.holders = g_ptr_array_new ();
  g_ptr_array_add (storage->coherence.holders, &storage->host);
  return storage;
}

ClwrapStorage *
clwrap_storage_ref (ClwrapStorage *storage)
{
  g_atomic_ref_count_inc (&storage->refs);
  return storage;
}

/* Saves all that is not lost.  The second try covers a failure that the first one met. */
static void
write_back (ClwrapCopy *copy)
{
  ClwrapTransfer transfer = { .context = clwrap_copy_is_host (copy) ? NULL : copy->context,
                              .why = { .action = "releasing the array" },
                              .skips_lost = TRUE };
  g_auto (ClwrapSpanSet) all = clwrap_region_to_set (&copy->extent);

  for (int tries = 2; tries > 0; tries--)
    {
      clwrap_storage_settle (copy->storage);
      if (clwrap_transfer_update (&transfer, copy, &all, NULL)
          && (clwrap_copy_is_host (copy)
                  ? clwrap_transfer_open_host (copy->storage, &all, CLWRAP_READ, NULL)
                  : clwrap_block_order (copy->block, NULL, TRUE, CLWRAP_EVERYWHERE, NULL)))
        return;
    }
}

void
clwrap_storage_unref (ClwrapStorage *storage)
{
  if (clwrap_forked || !g_atomic_ref_count_dec (&storage->refs))
    return;

  /* An eviction can still find it through the heap. */
  clwrap_storage_lock (storage);
  for (guint i = 0; storage->write_back && i < clwrap_storage_n_copies (storage); i++)
    {
      ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      if (clwrap_copy_is_callers (copy))
        write_back (copy);
    }
  for (guint i = clwrap_storage_n_copies (storage); i-- > 0;)
    clwrap_storage_remove_copy (clwrap_storage_copy (storage, i));
  clwrap_storage_unlock (storage);

  if (storage->destroy != NULL)
    storage->destroy (storage->user_data);
  clwrap_context_unref (storage->home);
  g_ptr_array_unref (storage->coherence.holders);
  clwrap_set_clear (&storage->coherence.zeros);
  g_mutex_clear (&storage->lock);
  g_free (storage->image);
  g_free (storage->suspect);
  g_free (storage);
}

void
clwrap_storage_settle (ClwrapStorage *storage)
{
  storage->memo.queue = NULL;
  for (guint i = 0; i < clwrap_storage_n_copies (storage); i++)
    {
      ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      if (copy->block != NULL)
        clwrap_block_settle (copy->block, &copy->holder.current);
    }
}

void
clwrap_storage_lock (ClwrapStorage *storage)
{
  g_mutex_lock (&storage->lock);
  clwrap_storage_settle (storage);
}

void
clwrap_copy_set_context (ClwrapCopy *copy, ClwrapContext *context)
{
  ClwrapContext *old = copy->context;

  copy->context = context != NULL ? clwrap_context_ref (context) : NULL;
  if (old != NULL)
    clwrap_context_unref (old);
}

ClwrapCopy *
clwrap_storage_add_copy (ClwrapStorage *storage, ClwrapContext *context, const ClwrapRegion *extent,
                         ClwrapBlock *block)
{
  ClwrapCopy *copy = g_new0 (ClwrapCopy, 1);

  copy->holder.site = context->family;
  copy->storage = storage;
  copy->extent = *extent;
  copy->layout = clwrap_layout_packed (extent);
  copy->block = block;
  copy->context = clwrap_context_ref (context);
  if (block->kind == CLWRAP_BLOCK_IMAGE)
    {
      gsize row = storage->image->size[0] * storage->image->pixel;

      copy->layout = (ClwrapLayout){ 0, row, row, row };
    }
  g_ptr_array_add (storage->coherence.holders, copy);
  if (block->kind != CLWRAP_BLOCK_ADOPTED)
    clwrap_heap_list (clwrap_heap_of (context->family), &copy->resident);
  return copy;
}

void
clwrap_storage_remove_copy (ClwrapCopy *copy)
{
  ClwrapContext *owner = copy->context != NULL ? copy->context : copy->storage->home;
  ClwrapHeap *heap = clwrap_heap_of (owner->family);

  if (copy->resident.place != NULL)
    clwrap_heap_unlist (heap, &copy->resident);
  if (copy->block != NULL)
    clwrap_heap_release (heap, g_steal_pointer (&copy->block));
  clwrap_set_clear (&copy->holder.current);
  copy->holder.site = NULL;
  clwrap_copy_set_context (copy, NULL);
  if (clwrap_copy_is_host (copy))
    return;
  g_ptr_array_remove (copy->storage->coherence.holders, copy);
  g_free (copy);
}

gboolean
clwrap_storage_allocate_host (ClwrapStorage *storage, ClwrapContext *sharer, GError **error)
{
  ClwrapContext *context = sharer != NULL ? sharer : storage->home;
  ClwrapHeap *heap = clwrap_heap_of (context->family);
  ClwrapCopy *host = &storage->host;

  if (host->block != NULL)
    return TRUE;
  host->block = clwrap_heap_reuse (heap, sharer != NULL ? CLWRAP_WANT_ALIAS : CLWRAP_WANT_HOST,
                                   storage->size);
  if (host->block != NULL)
    {
      clwrap_count (context, CLWRAP_COUNTER_POOL_HITS, 1);
      if (clwrap_alias_exists (host->block) || host->block->kind == CLWRAP_BLOCK_PINNED)
        clwrap_copy_set_context (host, context);
      if (clwrap_alias_exists (host->block))
        host->holder.site = context->family;
      return TRUE;
    }

  host->block = clwrap_block_new_host (storage->size, NULL);
  if (host->block == NULL)
    {
      clwrap_heap_drain (heap);
      if ((host->block = clwrap_block_new_host (storage->size, error)) == NULL)
        return FALSE;
    }
  clwrap_set_add_set (&host->holder.current, &storage->coherence.zeros);
  return TRUE;
}

gboolean
clwrap_storage_check_holds (ClwrapStorage *storage, const ClwrapRegion *region, gboolean writes,
                            ClwrapActor actor, GError **error)
{
  for (GList *link = storage->holds.head; link != NULL; link = link->next)
    {
      const ClwrapHold *hold = link->data;

      if (!writes && !hold->writes)
        continue;
      /* The borrower may queue a command at any moment, so the whole buffer is out of reach. */
      if (hold->actor == CLWRAP_BY_LOAN
          && (actor != CLWRAP_BY_LOAN
              || clwrap_region_overlap (&hold->region, region) != CLWRAP_OVERLAP_NONE))
        return clwrap_fail (error, CLWRAP_ERROR_BUSY,
                            "the array is borrowed for %s; return the loan first",
                            hold->writes ? "writing" : "reading");
      if (hold->actor == CLWRAP_BY_HOST && actor != CLWRAP_BY_HOST
          && clwrap_region_overlap (&hold->region, region) != CLWRAP_OVERLAP_NONE)
        return clwrap_fail (error, CLWRAP_ERROR_BUSY,
                            "the array is mapped for %s; release the mapping first",
                            hold->writes ? "writing" : "reading");
    }
  return TRUE;
}

gboolean
clwrap_storage_host_may_write (const ClwrapStorage *storage)
{
  for (GList *link = storage->holds.head; link != NULL; link = link->next)
    {
      const ClwrapHold *hold = link->data;

      if (hold->actor == CLWRAP_BY_HOST && hold->writes)
        return TRUE;
    }
  return FALSE;
}

void
clwrap_storage_add_hold (ClwrapStorage *storage, ClwrapHold *hold, ClwrapActor actor,
                         const ClwrapRegion *region, gboolean writes)
{
  *hold = (ClwrapHold){ .link.data = hold, .actor = actor, .region = *region, .writes = writes };
  g_queue_push_tail_link (&storage->holds, &hold->link);
}
