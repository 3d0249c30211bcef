/* A family's memory: the budget, the pool of released blocks, and the order of eviction.  Each
 * function takes the heap's lock by itself.  Those that say so may wait, and so must be called with
 * no storage locked. */
#pragma once

#include "memory-object/block.h"

/* A device's copy, as a candidate for eviction. */
typedef struct
{
  _Atomic guint64 used_at; /* stamped without the heap's lock */
  _Atomic guint pins;      /* operations, mappings and loans that forbid its eviction */
  guint64 listed_at;       /* its place in the list, which catches up when it comes first */
  GSequenceIter *place;
} ClwrapResident;

typedef struct
{
  _Atomic guint64 clock;
  _Atomic guint64 budget;
  _Atomic guint64 lent; /* the part of `used` that loans keep from being evicted */
  /* Held by the one thread that may wait for others to let go of memory.  Two that each kept part
   * of what they need would starve each other. */
  ClwrapLock eviction_lock;

  ClwrapLock lock; /* guards the rest */
  guint64 used;
  guint64 pool_limit, pooled;
  GQueue pool; /* of ClwrapBlock, the newest first */
  GSequence *residents;
} ClwrapHeap;

typedef enum
{
  CLWRAP_WANT_BUFFER,
  CLWRAP_WANT_HOST,   /* for the host to use now; the caller must end its sharing, if it has any */
  CLWRAP_WANT_SHARED, /* host memory for the family's device to use now */
} ClwrapWant;

ClwrapHeap *clwrap_heap_of (ClwrapFamily *family);

static inline gboolean
clwrap_block_counts_against_budget (const ClwrapBlock *block)
{
  return block->kind == CLWRAP_BLOCK_BUFFER || block->kind == CLWRAP_BLOCK_IMAGE;
}

/* A block from the pool, of at least size bytes and of any content, or NULL. */
ClwrapBlock *clwrap_heap_reuse (ClwrapHeap *heap, ClwrapWant want, gsize size);

/* Counts size bytes against the budget.  FALSE if they do not fit. */
gboolean clwrap_heap_reserve (ClwrapHeap *heap, gsize size);
void clwrap_heap_unreserve (ClwrapHeap *heap, gsize size);

guint64 clwrap_heap_get_used (ClwrapHeap *heap);

/* Tells whether size more bytes would fit once the pool has given up its buffers. */
gboolean clwrap_heap_could_fit (ClwrapHeap *heap, gsize size);

/* Frees the pool's oldest buffers until size more bytes fit.  FALSE if they still do not.  It may
 * wait. */
gboolean clwrap_heap_shrink_pool (ClwrapHeap *heap, gsize size);

/* Empties the pool.  FALSE if it was empty.  It may wait. */
gboolean clwrap_heap_drain (ClwrapHeap *heap);

/* Pools the block or frees it.  It may wait. */
void clwrap_heap_release (ClwrapHeap *heap, ClwrapBlock *block);

void clwrap_heap_list (ClwrapHeap *heap, ClwrapResident *resident);
void clwrap_heap_unlist (ClwrapHeap *heap, ClwrapResident *resident);

/* Calls take, under the heap's lock, on the least recently used resident that has no pin.  FALSE if
 * there is none. */
gboolean clwrap_heap_find_victim (ClwrapHeap *heap, void (*take) (ClwrapResident *, gpointer),
                                  gpointer data);

/* Threads may now and then draw the same stamp, which is cheaper than an atomic increment. */
static inline void
clwrap_heap_touch (ClwrapHeap *heap, ClwrapResident *resident)
{
  guint64 now = atomic_load_explicit (&heap->clock, memory_order_relaxed) + 1;

  atomic_store_explicit (&heap->clock, now, memory_order_relaxed);
  atomic_store_explicit (&resident->used_at, now, memory_order_relaxed);
}
