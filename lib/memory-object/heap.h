/* A family's memory: the budget, the pool of released blocks, and the order of eviction. */
#pragma once

#include "memory-object/block.h"

/* A device copy that can be evicted. */
typedef struct
{
  _Atomic guint64 used_at; /* stamped without the heap's lock */
  guint64 listed_at;       /* its place in the list, which catches up when it comes first */
  GSequenceIter *place;
} ClwrapResident;

typedef struct
{
  GMutex lock;
  /* Held, with no array locked, by the one thread that may wait for others to free memory. */
  GMutex pressure;
  _Atomic guint64 clock;
  _Atomic guint64 budget;
  guint64 used;
  guint64 pool_limit, pooled;
  GQueue pool; /* of ClwrapBlock, the newest first */
  GSequence *residents;
} ClwrapHeap;

typedef enum
{
  CLWRAP_WANT_BUFFER,
  CLWRAP_WANT_HOST,  /* for the host to use now */
  CLWRAP_WANT_ALIAS, /* host memory for the family's device to use now */
} ClwrapWant;

ClwrapHeap *clwrap_heap_of (ClwrapFamily *family);

/* A block from the pool, of at least size bytes and of any content, or NULL. */
ClwrapBlock *clwrap_heap_reuse (ClwrapHeap *heap, ClwrapWant want, gsize size);

/* Counts size bytes against the budget, draining the pool as needed.  FALSE if they do not fit. */
gboolean clwrap_heap_reserve (ClwrapHeap *heap, gsize size);
void clwrap_heap_unreserve (ClwrapHeap *heap, gsize size);

/* Pools the block or frees it. */
void clwrap_heap_release (ClwrapHeap *heap, ClwrapBlock *block);

/* Frees the block, of any kind, and returns its share of the budget. */
void clwrap_heap_free (ClwrapHeap *heap, ClwrapBlock *block);

/* Empties the pool.  FALSE if it was empty. */
gboolean clwrap_heap_drain (ClwrapHeap *heap);

void clwrap_heap_list (ClwrapHeap *heap, ClwrapResident *resident);
void clwrap_heap_unlist (ClwrapHeap *heap, ClwrapResident *resident);

/* The least recently used resident for which claim, called under the heap's lock, says TRUE. */
ClwrapResident *clwrap_heap_find_victim (ClwrapHeap *heap,
                                         gboolean (*claim) (ClwrapResident *, gpointer),
                                         gpointer data);

/* Threads may now and then draw the same stamp, which is cheaper than an atomic increment. */
static inline void
clwrap_heap_touch (ClwrapHeap *heap, ClwrapResident *resident)
{
  guint64 now = atomic_load_explicit (&heap->clock, memory_order_relaxed) + 1;

  atomic_store_explicit (&heap->clock, now, memory_order_relaxed);
  atomic_store_explicit (&resident->used_at, now, memory_order_relaxed);
}
