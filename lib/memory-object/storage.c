/* A storage's list of copies, and the record of their commands. */
#include "memory-object/storage.h"

#include "command/context-life.h"

/* How many tasks get a marker before there is any sign that the array needs them. */
#define FIRST_MARKER_CREDIT 16

/* What a removed copy had.  The block may be NULL. */
typedef struct
{
  ClwrapBlock *block;
  ClwrapContext *context; /* whose pool gets the block; an internal reference */
} Released;

ClwrapStorage *
clwrap_storage_new (ClwrapContext *home, gsize size)
{
  ClwrapStorage *storage = g_new0 (ClwrapStorage, 1);
  ClwrapCopy *host = &storage->host;

  clwrap_lock_init (&storage->lock, CLWRAP_LOCK_STORAGE);
  g_cond_init (&storage->changed);
  g_atomic_ref_count_init (&storage->refs);
  storage->size = size;
  storage->home = clwrap_context_ref (home);
  storage->marker_credit = FIRST_MARKER_CREDIT;
  storage->failures_seen = clwrap_n_failures;
  host->storage = storage;
  host->holder.on_host = TRUE;
  host->holder.extent.box = clwrap_box_of_range (0, size);
  host->layout = clwrap_layout_packed (clwrap_copy_extent (host));
  storage->coherence.host = &host->holder;
  if (size > 0)
    clwrap_box_index_add (&storage->coherence.holders, &host->holder.extent);
  return storage;
}

ClwrapStorage *
clwrap_storage_ref (ClwrapStorage *storage)
{
  g_atomic_ref_count_inc (&storage->refs);
  return storage;
}

void
clwrap_storage_free (ClwrapStorage *storage)
{
  if (!storage->is_kept)
    clwrap_context_unref (storage->home);
  clwrap_set_clear (&storage->coherence.zeros);
  g_cond_clear (&storage->changed);
  clwrap_lock_clear (&storage->lock);
  g_free (storage->image);
  g_free (storage->maybe_only_read);
  if (storage->last_transfer != NULL)
    clwrap_set_clear (&storage->last_transfer->bytes);
  g_free (storage->last_transfer);
  g_free (storage);
}

/* Takes over block, and an internal reference to context. */
static void
release_later (ClwrapStorage *storage, ClwrapBlock *block, ClwrapContext *context)
{
  storage->released = g_slist_prepend (
      storage->released, g_memdup2 (&(Released){ block, context }, sizeof (Released)));
}

static void
give_back (gpointer data)
{
  g_autofree Released *released = data;

  if (released->block != NULL)
    clwrap_heap_release (clwrap_heap_of (released->context->family), released->block);
  clwrap_context_unref_internal (released->context);
}

void
clwrap_storage_give_back (GSList *released)
{
  clwrap_assert_none_locked (CLWRAP_LOCK_STORAGE);
  if (released != NULL)
    g_slist_free_full (released, give_back);
}

void
clwrap_storage_forget_memo (ClwrapStorage *storage)
{
  ClwrapQueue *owner = storage->memo_owner;

  clwrap_assert_locked (&storage->lock);
  if (owner != NULL)
    {
      CLWRAP_LOCK_SCOPE (&owner->lock);
      atomic_store_explicit (&storage->memo_owner, NULL, memory_order_relaxed);
    }
  storage->memo.queue = NULL;
}

void
clwrap_storage_wait_for_change (ClwrapStorage *storage)
{
  storage->n_waiting++;
  clwrap_lock_wait (&storage->lock, &storage->changed);
  storage->n_waiting--;
}

void
clwrap_storage_signal_change (ClwrapStorage *storage)
{
  clwrap_assert_locked (&storage->lock);
  if (storage->n_waiting > 0)
    g_cond_broadcast (&storage->changed);
}

static gboolean
remove_failed_writes (ClwrapBoxNode *node, G_GNUC_UNUSED gpointer data)
{
  ClwrapCopy *copy = (ClwrapCopy *) node;

  for (guint i = 0; copy->block != NULL && i < copy->block->uses.count; i++)
    {
      ClwrapUse *use = &copy->block->uses.items[i];

      if (clwrap_set_is_empty (&use->written)
          || !clwrap_queue_has_failed (use->queue, use->first_write, use->last_write))
        continue;
      clwrap_set_remove (&copy->holder.current, &use->written);
      clwrap_set_clear (&use->written);
    }
  return FALSE;
}

/* A write that has ended well must not share the fate of a later one on the same queue. */
static void
forget_ended_uses (ClwrapCopy *copy)
{
  ClwrapUses *uses = &copy->block->uses;

  for (guint i = uses->count; i-- > 0;)
    {
      ClwrapUse *use = &uses->items[i];
      ClwrapQueue *queue = use->queue;
      guint64 ended = queue->ended;

      /* Failed commands count as ended too, but only after this count has grown. */
      if (clwrap_n_failures != copy->storage->failures_seen)
        return;
      if (use->last_write <= ended)
        clwrap_set_clear (&use->written);
      /* A buffer's last entry stays, since the same queue is likely to come again. */
      if (use->last <= ended && (uses->count > 1 || !clwrap_set_is_empty (&use->host_bytes)))
        clwrap_block_remove_use (copy->block, i);
    }
}

void
clwrap_storage_note_failures (ClwrapStorage *storage, guint failures)
{
  clwrap_assert_locked (&storage->lock);
  if (G_LIKELY (failures == storage->failures_seen))
    return;
  storage->failures_seen = failures;
  clwrap_storage_forget_memo (storage);
  clwrap_box_index_search (&storage->coherence.holders, clwrap_copy_extent (&storage->host),
                           remove_failed_writes, NULL);
}

ClwrapUse *
clwrap_copy_add_use (ClwrapCopy *copy, ClwrapQueuePoint command, const ClwrapByteSet *written,
                     const ClwrapByteSet *host_bytes)
{
  clwrap_assert_locked (&copy->storage->lock);
  forget_ended_uses (copy);
  return clwrap_block_add_use (copy->block, command, written, host_bytes);
}

void
clwrap_copy_commit_host_write (ClwrapCopy *copy, const ClwrapBox *around,
                               const ClwrapByteSet *bytes)
{
  ClwrapUses *uses = &copy->block->uses;

  clwrap_assert_locked (&copy->storage->lock);
  /* What commands wrote there has ended well, and a later failure must not take the host's bytes.
   */
  for (guint i = 0; i < uses->count; i++)
    clwrap_set_remove (&uses->items[i].written, bytes);
  clwrap_coherence_write (&copy->storage->coherence, &copy->holder, around, bytes);
}

void
clwrap_storage_note_early_wait (ClwrapStorage *storage, ClwrapQueue *queue)
{
  guint64 ended = queue->ended;

  /* The next round is likely to have about as many tasks as are in flight now. */
  storage->marker_credit =
      FIRST_MARKER_CREDIT + 2 * (guint) MIN (queue->issued - ended, CLWRAP_MAX_IN_FLIGHT);
  storage->was_awaited_early = TRUE;
}

void
clwrap_copy_set_context (ClwrapCopy *copy, ClwrapContext *context)
{
  clwrap_assert_locked (&copy->storage->lock);
  if (copy->context == context)
    return;
  if (copy->context != NULL)
    release_later (copy->storage, NULL, copy->context);
  copy->context = clwrap_context_ref_internal (context);
}

static GQueue *
list_for (ClwrapCopy *copy)
{
  return clwrap_copy_is_whole (copy) && !clwrap_copy_has_kind (copy, CLWRAP_BLOCK_PATCH)
             ? &copy->storage->whole_copies
             : &copy->storage->partial_copies;
}

static ClwrapLayout
image_layout (const ClwrapImageShape *image)
{
  gsize row = image->size[0] * image->pixel, plane = row * image->size[1];

  return (ClwrapLayout){ { 0, row, image->size[1], image->size[2], row, plane }, row, plane, TRUE };
}

ClwrapCopy *
clwrap_storage_add_copy (ClwrapStorage *storage, ClwrapContext *context, const ClwrapBox *extent,
                         ClwrapBlock *block)
{
  ClwrapCopy *copy = g_new0 (ClwrapCopy, 1);

  clwrap_assert_locked (&storage->lock);
  copy->holder.extent.box = *extent;
  copy->holder.on_host = block->host != NULL;
  copy->holder.site = copy->holder.on_host ? NULL : context->family;
  copy->storage = storage;
  copy->layout = block->kind == CLWRAP_BLOCK_IMAGE ? image_layout (storage->image)
                                                   : clwrap_layout_packed (extent);
  copy->block = block;
  copy->context = context != NULL ? clwrap_context_ref_internal (context) : NULL;
  copy->link.data = copy;
  g_queue_push_tail_link (list_for (copy), &copy->link);
  clwrap_box_index_add (&storage->coherence.holders, &copy->holder.extent);
  if (context != NULL && clwrap_block_counts_against_budget (block))
    clwrap_heap_list (clwrap_heap_of (context->family), &copy->resident);
  return copy;
}

void
clwrap_storage_remove_copy (ClwrapCopy *copy)
{
  ClwrapStorage *storage = copy->storage;
  ClwrapContext *owner = copy->context != NULL ? g_steal_pointer (&copy->context)
                                               : clwrap_context_ref_internal (storage->home);

  clwrap_assert_locked (&storage->lock);
  clwrap_storage_forget_memo (storage);
  release_later (storage, copy->block, owner);
  clwrap_set_clear (&copy->holder.current);
  if (copy == &storage->host)
    {
      copy->block = NULL;
      copy->holder.site = NULL;
      return;
    }
  if (clwrap_block_counts_against_budget (copy->block))
    clwrap_heap_unlist (clwrap_heap_of (owner->family), &copy->resident);
  g_queue_unlink (list_for (copy), &copy->link);
  clwrap_box_index_remove (&storage->coherence.holders, &copy->holder.extent);
  g_free (copy);
}

void
clwrap_copy_add_loan (ClwrapCopy *copy)
{
  clwrap_assert_locked (&copy->storage->lock);
  copy->resident.pins++;
  if (copy->n_loans++ > 0 || !clwrap_block_counts_against_budget (copy->block))
    return;
  clwrap_heap_unlist (clwrap_heap_of (copy->context->family), &copy->resident);
  clwrap_heap_of (copy->context->family)->lent += copy->block->size;
  if (!clwrap_copy_is_whole (copy))
    g_queue_unlink (list_for (copy), &copy->link);
}

void
clwrap_copy_remove_loan (ClwrapCopy *copy)
{
  clwrap_assert_locked (&copy->storage->lock);
  copy->resident.pins--;
  if (--copy->n_loans > 0 || !clwrap_block_counts_against_budget (copy->block))
    return;
  clwrap_heap_list (clwrap_heap_of (copy->context->family), &copy->resident);
  clwrap_heap_of (copy->context->family)->lent -= copy->block->size;
  if (!clwrap_copy_is_whole (copy))
    g_queue_push_tail_link (list_for (copy), &copy->link);
}

static gboolean
is_another (const ClwrapHolder *holder, gconstpointer other)
{
  return holder != other;
}

ClwrapByteSet
clwrap_copy_get_unique_bytes (const ClwrapCopy *copy)
{
  ClwrapByteSet unique = clwrap_set_copy (&copy->holder.current);

  clwrap_assert_locked (&copy->storage->lock);
  clwrap_coherence_remove_held (&copy->storage->coherence, clwrap_copy_extent (copy), &unique,
                                is_another, copy);
  return unique;
}

/* Returns FALSE if an abandoned copy in the list is still needed. */
static gboolean
remove_abandoned (GQueue *list)
{
  gboolean all_gone = TRUE;

  CLWRAP_FOR_COPIES (copy, list)
    {
      g_auto (ClwrapByteSet) unique = { 0 };

      if (copy->holder.on_host || copy->context->family->n_in_use > 0
          || clwrap_copy_is_callers (copy))
        continue;
      unique = clwrap_copy_get_unique_bytes (copy);
      /* Until a download from it has ended well, it is the only safe copy. */
      if (clwrap_set_is_empty (&unique) && copy->resident.pins == 0
          && clwrap_block_is_idle (copy->block)
          && clwrap_n_failures == copy->storage->failures_seen)
        clwrap_storage_remove_copy (copy);
      else
        all_gone = FALSE;
    }
  return all_gone;
}

void
clwrap_storage_remove_abandoned_copies (ClwrapStorage *storage)
{
  guint abandoned = clwrap_n_abandoned_families;

  if (G_UNLIKELY (abandoned != storage->abandoned_seen)
      && (remove_abandoned (&storage->whole_copies) & remove_abandoned (&storage->partial_copies)))
    storage->abandoned_seen = abandoned;
}
