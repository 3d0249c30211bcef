/* Zero-copy: a buffer over a block's host memory.
 *
 * The host may touch such memory only where it is mapped.  The device may read it unless it is
 * mapped for writing, and write it only when nothing is mapped.  A mapped span, a "window", stays
 * open until the device next needs the buffer, so a run of host accesses costs one map, and ending
 * one cannot fail.
 *
 * Only windows for reading may overlap, and Intel's driver refuses others that merely touch.  So a
 * block has any number of those, or one for writing, which covers all of it.
 *
 * These functions only enqueue.  ordering.c decides when, and puts other commands before them. */
#pragma once

#include "memory-object/block.h"

typedef struct
{
  guchar *address;
  ClwrapSpan span;
  ClwrapQueuePoint map; /* the host may use the window once this has ended well */
} ClwrapWindow;

struct _ClwrapSharing
{
  GArray *windows;
  ClwrapByteSet open; /* what the windows cover; empty if one of their maps has failed */
  gboolean for_writing;

  /* The unmap that gives the device what the host wrote, until it is known to have ended well. */
  ClwrapQueuePoint write_unmap;

  /* That unmap failed.  A driver that keeps a copy of the memory has missed what the host wrote,
   * and an ordinary map would bring the old bytes back. */
  gboolean write_unmap_failed;
};

static inline gboolean
clwrap_block_is_shared (const ClwrapBlock *block)
{
  return block != NULL && block->sharing != NULL;
}

/* Tells whether a device that shares memory would work in this block, and not in a copy. */
gboolean clwrap_sharing_is_possible (const ClwrapBlock *block, const ClwrapDevice *device);

/* No command may be writing the host memory, since the driver may take its own copy at once.  It
 * returns TRUE with nothing shared if another buffer lies over some of the same memory. */
gboolean clwrap_sharing_begin (ClwrapBlock *block, ClwrapFamily *family, GError **error);

/* Waits for the buffer and releases it.  Only what is mapped is sure to be in the host's memory.
 * The block may be NULL, or not shared. */
void clwrap_sharing_end (ClwrapBlock *block);

/* Takes note of maps and unmaps that have failed.  Call it before looking at the fields. */
void clwrap_sharing_check_failures (ClwrapSharing *sharing);

gboolean clwrap_sharing_is_open (const ClwrapSharing *sharing, ClwrapSpan span, gboolean writes);

/* Opens windows for the parts of span that have none or, for writing, one for the whole block. With
 * keeps_host_bytes, the driver brings back nothing of its own copy. */
cl_int clwrap_sharing_map (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, gboolean writes,
                           gboolean keeps_host_bytes);

/* Closes all windows. */
cl_int clwrap_sharing_unmap (ClwrapBlock *block, ClwrapQueue *queue);
