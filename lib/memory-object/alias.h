/* Zero-copy: a buffer over a block's host memory.
 *
 * The host may touch such memory only where it is mapped, and the device only when it is not.  A
 * mapped span, a "window", stays open until the device next needs the buffer, so a run of host
 * accesses costs one map, and ending one cannot fail.
 *
 * Only windows for reading may overlap, and Intel's driver refuses others that merely touch.  So a
 * block has any number of those, or one for writing, which covers all of it. */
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

/* Maps span on queue, unless it is open for this access already.  Waits. */
gboolean clwrap_alias_open (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span,
                            ClwrapAccess access, GError **error);

static inline gboolean
clwrap_alias_is_open (const ClwrapBlock *block, ClwrapSpan span, gboolean writes)
{
  return (!writes || block->for_writing) && clwrap_set_covers (&block->readable, span);
}

/* Unmaps what stands in the way of the next command on queue.  Does not wait. */
gboolean clwrap_alias_close (ClwrapBlock *block, ClwrapQueue *queue, gboolean writes,
                             GError **error);

/* Waits for the buffer and releases it.  Only what is mapped is sure to be in the host's memory. */
void clwrap_alias_destroy (ClwrapBlock *block);
