/* A block is one allocation, on the host or a device, with the commands in flight that touch it.
 * Whoever owns a block guards it: a storage with its lock, or the pool with the heap's. */
#pragma once

#include "coherence/uses.h"
#include "command/queue.h"

typedef enum
{
  CLWRAP_BLOCK_HOST,    /* the library's host memory; a device may share it */
  CLWRAP_BLOCK_PINNED,  /* host memory that the driver made, and can reach at full speed */
  CLWRAP_BLOCK_WRAPPED, /* the caller's host memory; a device may share it */
  CLWRAP_BLOCK_BUFFER,
  CLWRAP_BLOCK_IMAGE,
  CLWRAP_BLOCK_ADOPTED, /* the caller's buffer */
  CLWRAP_BLOCK_PATCH,   /* a small buffer with what the host wrote; see patch.h */
} ClwrapBlockKind;

/* A driver may give a new cl_mem the address of an old one, so kernels remember the id instead. */
typedef struct
{
  cl_mem memory;
  guint64 id;
} ClwrapHandle;

typedef struct _ClwrapSharing ClwrapSharing;

typedef struct
{
  ClwrapBlockKind kind;
  gsize size;
  guchar *host;           /* NULL for a device's memory */
  ClwrapHandle whole;     /* no memory for host memory that is not shared */
  ClwrapUses uses;        /* each has a reference to its ClwrapQueue */
  ClwrapSharing *sharing; /* see sharing.h; NULL unless a buffer lies over the host memory */
  gboolean read_only;     /* the caller's memory, whose pages may refuse writes */
  gboolean is_sub_buffer; /* so it can have none of its own */

  GArray *sub_buffers;             /* the most recently used last */
  ClwrapSpan released_sub_buffers; /* around those that were released, and may still be in use */

  cl_mem pinned;          /* CLWRAP_BLOCK_PINNED: the buffer that is mapped at host */
  ClwrapQueue *mapped_on; /* and the queue on which to unmap it */
} ClwrapBlock;

/* Page-aligned zeros, or NULL. */
ClwrapBlock *clwrap_block_new_host (gsize size);

/* NULL if the driver refuses or gains nothing by it, or if too much of the host's memory is pinned
 * already.  It waits. */
ClwrapBlock *clwrap_block_new_pinned (ClwrapFamily *family, gsize size);

/* Takes over one reference to memory.  Either it or host may be NULL. */
ClwrapBlock *clwrap_block_new (ClwrapBlockKind kind, gsize size, gpointer host, cl_mem memory);

/* Waits for the commands that touch its host memory.  It must not be shared. */
void clwrap_block_free (ClwrapBlock *block);

/* Releases the block's buffer and sub-buffers, and takes over memory, which may be NULL. */
void clwrap_block_set_memory (ClwrapBlock *block, cl_mem memory);

/* Lends a sub-buffer for a span whose start is aligned.  It lasts until the next trim. */
gboolean clwrap_block_get_sub_buffer (ClwrapBlock *block, ClwrapSpan span, ClwrapHandle *handle,
                                      GError **error);
void clwrap_block_trim_sub_buffers (ClwrapBlock *block, guint keep);

/* Tells whether a sub-buffer for span would overlap another that exists or may still be in use. */
gboolean clwrap_block_has_overlapping_sub_buffer (const ClwrapBlock *block, ClwrapSpan span);

/* Releases those.  All commands on the block must have ended. */
void clwrap_block_release_overlapping_sub_buffers (ClwrapBlock *block, ClwrapSpan span);

/* Records a command, as clwrap_uses_add() does. */
ClwrapUse *clwrap_block_add_use (ClwrapBlock *block, ClwrapQueuePoint command,
                                 const ClwrapByteSet *written, const ClwrapByteSet *host_bytes);
void clwrap_block_remove_use (ClwrapBlock *block, guint index);

/* Tells, without waiting, whether all its commands are known to have ended. */
gboolean clwrap_block_is_idle (const ClwrapBlock *block);

/* Waits for all its commands.  A failure is left for the queue's next wait to report. */
void clwrap_block_wait (const ClwrapBlock *block);

/* The bytes of memory and swap that the host has. */
guint64 clwrap_host_memory_size (void);
