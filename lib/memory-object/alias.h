/* Zero-copy: a buffer over a block's host memory.
 *
 * The host may touch such memory only where it is mapped, and the device only when it is not.  A
 * mapped span, a "window", stays open until the device next needs the buffer, so a run of host
 * accesses costs one map, and ending one cannot fail. */
#pragma once

#include <clwrap/array.h>

#include "memory-object/block.h"

static inline gboolean
clwrap_alias_exists (const ClwrapBlock *block)
{
  return block != NULL && block->windows != NULL;
}

/* Returns TRUE with no alias made if another buffer lies over some of the same memory. */
gboolean clwrap_alias_create (ClwrapBlock *block, ClwrapContext *context, GError **error);

/* The part of span that is not yet mapped for this access is mapped on queue.  Waits. */
gboolean clwrap_alias_open (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span,
                            ClwrapAccess access, GError **error);

static inline gboolean
clwrap_alias_is_open (const ClwrapBlock *block, ClwrapSpan span, gboolean writes)
{
  return clwrap_set_covers (writes ? &block->writable : &block->readable, span);
}

/* Unmaps what stands in the way of the next command on queue.  Does not wait. */
gboolean clwrap_alias_close (ClwrapBlock *block, ClwrapQueue *queue, gboolean writes,
                             GError **error);

/* Waits for the buffer and releases it.  Only what is mapped is sure to be in the host's memory. */
void clwrap_alias_destroy (ClwrapBlock *block);
