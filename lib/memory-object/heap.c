/* The budget, the pool and the list of residents of one family. */
#include "memory-object/heap.h"

#include <clwrap/placement.h>

#include "base/process.h"
#include "memory-object/sharing.h"

#define MAX_POOLED_BLOCKS 256
/* Smaller blocks are reused only at their exact size, so that a `constant` argument never grows
 * past the device's limit. */
#define SLACK_THRESHOLD ((gsize) 1 << 20)

static gpointer
heap_new (gpointer family)
{
  ClwrapHeap *heap = g_new0 (ClwrapHeap, 1);
  guint64 memory = ((ClwrapFamily *) family)->device->number[CLWRAP_DEVICE_GLOBAL_MEMORY];

  clwrap_lock_init (&heap->lock, CLWRAP_LOCK_INNERMOST);
  clwrap_lock_init (&heap->eviction_lock, CLWRAP_LOCK_EVICTION);
  heap->budget = memory;
  heap->pool_limit = memory / 8;
  heap->residents = g_sequence_new (NULL);
  return heap;
}

static void
heap_destroy (gpointer data)
{
  ClwrapHeap *heap = data;

  clwrap_heap_drain (heap);
  g_sequence_free (heap->residents);
  clwrap_lock_clear (&heap->lock);
  clwrap_lock_clear (&heap->eviction_lock);
  g_free (heap);
}

ClwrapHeap *
clwrap_heap_of (ClwrapFamily *family)
{
  static ClwrapAttachmentKey key = { heap_new, heap_destroy, 0 };

  return clwrap_family_attached (family, &key);
}

void
clwrap_heap_unreserve (ClwrapHeap *heap, gsize size)
{
  clwrap_lock (&heap->lock);
  heap->used -= size;
  clwrap_unlock (&heap->lock);
}

/* Frees the block, of any kind, and returns its share of the budget. */
static void
free_block (ClwrapHeap *heap, ClwrapBlock *block)
{
  if (clwrap_block_counts_against_budget (block))
    clwrap_heap_unreserve (heap, block->size);
  clwrap_sharing_end (block);
  clwrap_block_free (block);
}

static ClwrapBlock *
unpool (ClwrapHeap *heap, GList *link)
{
  ClwrapBlock *block = link->data;

  clwrap_assert_locked (&heap->lock);
  g_queue_delete_link (&heap->pool, link);
  heap->pooled -= block->size;
  return block;
}

/* The driver gets the memory back only once the commands that use it have ended. */
static void
free_for_room (ClwrapHeap *heap, ClwrapBlock *block)
{
  clwrap_block_wait (block);
  free_block (heap, block);
}

static gboolean
serves (ClwrapBlock *block, ClwrapWant want, gsize size)
{
  if (block->size < size || block->size - size > (size < SLACK_THRESHOLD ? 0 : size / 4))
    return FALSE;
  if (want == CLWRAP_WANT_BUFFER)
    return block->kind == CLWRAP_BLOCK_BUFFER;
  if (want == CLWRAP_WANT_SHARED)
    return block->kind == CLWRAP_BLOCK_HOST;
  /* The host must not wait for another array's kernel, and to end sharing pays only for much. */
  return block->host != NULL && clwrap_block_is_idle (block)
         && (!clwrap_block_is_shared (block) || size >= SLACK_THRESHOLD);
}

ClwrapBlock *
clwrap_heap_reuse (ClwrapHeap *heap, ClwrapWant want, gsize size)
{
  ClwrapBlock *block = NULL;

  clwrap_lock (&heap->lock);
  for (GList *link = heap->pool.head;
       link != NULL && (want != CLWRAP_WANT_BUFFER || heap->used <= heap->budget);
       link = link->next)
    if (serves (link->data, want, size))
      {
        block = unpool (heap, link);
        break;
      }
  clwrap_unlock (&heap->lock);
  return block;
}

gboolean
clwrap_heap_reserve (ClwrapHeap *heap, gsize size)
{
  CLWRAP_LOCK_SCOPE (&heap->lock);
  if (heap->used + size > heap->budget)
    return FALSE;
  heap->used += size;
  return TRUE;
}

guint64
clwrap_heap_get_used (ClwrapHeap *heap)
{
  CLWRAP_LOCK_SCOPE (&heap->lock);
  return heap->used;
}

gboolean
clwrap_heap_could_fit (ClwrapHeap *heap, gsize size)
{
  guint64 pooled = 0;

  CLWRAP_LOCK_SCOPE (&heap->lock);
  for (GList *link = heap->pool.head; link != NULL; link = link->next)
    if (clwrap_block_counts_against_budget (link->data))
      pooled += ((ClwrapBlock *) link->data)->size;
  return heap->used - pooled + size <= heap->budget;
}

static ClwrapBlock *
take_oldest_buffer (ClwrapHeap *heap)
{
  CLWRAP_LOCK_SCOPE (&heap->lock);
  for (GList *link = heap->pool.tail; link != NULL; link = link->prev)
    if (clwrap_block_counts_against_budget (link->data))
      return unpool (heap, link);
  return NULL;
}

gboolean
clwrap_heap_shrink_pool (ClwrapHeap *heap, gsize size)
{
  while (clwrap_heap_get_used (heap) + size > heap->budget)
    {
      ClwrapBlock *block = take_oldest_buffer (heap);

      if (block == NULL)
        return FALSE;
      free_for_room (heap, block);
    }
  return TRUE;
}

/* The oldest block, if the pool holds too much. */
static ClwrapBlock *
take_excess (ClwrapHeap *heap, gboolean everything)
{
  ClwrapBlock *block = NULL;

  clwrap_lock (&heap->lock);
  if (heap->pool.length > (everything ? 0 : MAX_POOLED_BLOCKS) || heap->pooled > heap->pool_limit)
    block = unpool (heap, heap->pool.tail);
  clwrap_unlock (&heap->lock);
  return block;
}

static void
trim (ClwrapHeap *heap)
{
  for (ClwrapBlock *block; (block = take_excess (heap, FALSE)) != NULL;)
    free_block (heap, block);
}

gboolean
clwrap_heap_drain (ClwrapHeap *heap)
{
  gboolean freed = FALSE;

  for (ClwrapBlock *block; (block = take_excess (heap, TRUE)) != NULL; freed = TRUE)
    free_for_room (heap, block);
  return freed;
}

void
clwrap_heap_release (ClwrapHeap *heap, ClwrapBlock *block)
{
  gboolean keep = block->kind == CLWRAP_BLOCK_BUFFER || block->kind == CLWRAP_BLOCK_HOST
                  || block->kind == CLWRAP_BLOCK_PINNED;

  /* The commands still count, but their offsets were another array's. */
  for (guint i = 0; i < block->uses.count; i++)
    {
      clwrap_set_clear (&block->uses.items[i].written);
      clwrap_set_clear (&block->uses.items[i].host_bytes);
    }

  clwrap_lock (&heap->lock);
  keep = keep && block->size <= heap->pool_limit;
  if (keep)
    {
      g_queue_push_head (&heap->pool, block);
      heap->pooled += block->size;
    }
  clwrap_unlock (&heap->lock);
  if (keep)
    trim (heap);
  else
    free_block (heap, block);
}

static gint
compare_residents (gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
  guint64 x = ((const ClwrapResident *) a)->listed_at, y = ((const ClwrapResident *) b)->listed_at;

  return (x > y) - (x < y);
}

void
clwrap_heap_list (ClwrapHeap *heap, ClwrapResident *resident)
{
  clwrap_heap_touch (heap, resident);
  clwrap_lock (&heap->lock);
  resident->listed_at = resident->used_at;
  resident->place = g_sequence_insert_sorted (heap->residents, resident, compare_residents, NULL);
  clwrap_unlock (&heap->lock);
}

void
clwrap_heap_unlist (ClwrapHeap *heap, ClwrapResident *resident)
{
  clwrap_lock (&heap->lock);
  g_clear_pointer (&resident->place, g_sequence_remove);
  clwrap_unlock (&heap->lock);
}

gboolean
clwrap_heap_find_victim (ClwrapHeap *heap, void (*take) (ClwrapResident *, gpointer), gpointer data)
{
  CLWRAP_LOCK_SCOPE (&heap->lock);
  for (gint position = 0; position < g_sequence_get_length (heap->residents);)
    {
      ClwrapResident *resident =
          g_sequence_get (g_sequence_get_iter_at_pos (heap->residents, position));
      guint64 used_at = resident->used_at;

      if (used_at > resident->listed_at)
        {
          resident->listed_at = used_at;
          g_sequence_sort_changed (resident->place, compare_residents, NULL);
        }
      else if (resident->pins > 0)
        position++;
      else
        {
          take (resident, data);
          return TRUE;
        }
    }
  return FALSE;
}

void
clwrap_context_set_memory_budget (ClwrapContext *context, guint64 bytes)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_memory_budget (context->members[i], bytes);
  if (clwrap_forked)
    return;
  clwrap_heap_of (context->family)->budget =
      bytes != 0 ? bytes : context->device->number[CLWRAP_DEVICE_GLOBAL_MEMORY];
}

guint64
clwrap_context_get_memory_used (ClwrapContext *context)
{
  guint64 most = 0;

  g_return_val_if_fail (context != NULL, 0);

  for (guint i = 0; !clwrap_forked && i < MAX (context->n_members, 1); i++)
    {
      guint64 used =
          clwrap_heap_get_used (clwrap_heap_of ((i > 0 ? context->members[i] : context)->family));

      most = MAX (most, used);
    }
  return most;
}

void
clwrap_context_set_pool_limit (ClwrapContext *context, guint64 bytes)
{
  ClwrapHeap *heap;

  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_pool_limit (context->members[i], bytes);
  if (clwrap_forked)
    return;
  heap = clwrap_heap_of (context->family);
  clwrap_lock (&heap->lock);
  heap->pool_limit = bytes;
  clwrap_unlock (&heap->lock);
  trim (heap);
}
