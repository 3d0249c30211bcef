/* One allocation, and the commands in flight that touch it.  Whoever owns a block guards it. */
#pragma once

#include "coherence/span-set.h"
#include "platform/context.h"

typedef enum
{
  CLWRAP_BLOCK_HOST,    /* ours; a buffer may alias it */
  CLWRAP_BLOCK_PINNED,  /* host memory that the driver made, and can reach at full speed */
  CLWRAP_BLOCK_WRAPPED, /* the caller's host memory; a buffer may alias it */
  CLWRAP_BLOCK_BUFFER,
  CLWRAP_BLOCK_IMAGE,
  CLWRAP_BLOCK_ADOPTED, /* the caller's buffer */
} ClwrapBlockKind;

/* What one queue does with a block. */
typedef struct
{
  ClwrapQueue *queue;
  guint64 last;          /* the last command that touches it */
  guint64 last_write;    /* the last that changes it */
  guint64 first_write;   /* the first change that is not known to have succeeded */
  ClwrapSpanSet written; /* what those changes cover, in logical offsets */
  ClwrapSpan reach;      /* the logical offsets that its transfers touch */
} ClwrapUse;

/* A driver may give a new cl_mem the address of an old one, so kernels remember the id instead. */
typedef struct
{
  cl_mem memory;
  guint64 id;
} ClwrapHandle;

/* The unmap that hands what the host wrote to the device, until it is known to have ended well. */
typedef struct
{
  ClwrapQueue *queue;
  guint64 serial;
} ClwrapHandover;

typedef struct
{
  ClwrapBlockKind kind;
  gsize size;
  guchar *host;
  ClwrapHandle whole;
  gboolean read_only; /* the caller's memory, whose pages may refuse writes */
  gboolean no_parts;  /* it is a sub-buffer itself */
  guint event_credit; /* this many more launches on it get an event */
  ClwrapUse *uses;
  guint n_uses;
  GArray *parts;       /* its sub-buffers, the most recently used last */
  ClwrapSpan released; /* around those that were released, and may still be in use */

  /* While a buffer aliases the host memory: what is mapped. */
  GPtrArray *windows;
  ClwrapSpanSet readable;
  gboolean for_writing;
  ClwrapHandover handover;

  cl_mem pinned;          /* CLWRAP_BLOCK_PINNED: the buffer that is mapped at host */
  ClwrapQueue *mapped_on; /* where to unmap when the block goes */
} ClwrapBlock;

#define CLWRAP_EVERYWHERE ((ClwrapSpan){ 0, G_MAXSIZE })

/* How many launches make an event once somebody has had to wait longer for want of one. */
#define CLWRAP_EVENT_CREDIT 16

/* Page-aligned zeros. */
ClwrapBlock *clwrap_block_new_host (gsize size, GError **error);

/* NULL if the driver refuses, or if too much of the host's memory is pinned already. */
ClwrapBlock *clwrap_block_new_pinned (ClwrapFamily *family, gsize size);

/* Takes over one reference to memory.  Either it or host may be NULL. */
ClwrapBlock *clwrap_block_new (ClwrapBlockKind kind, gsize size, gpointer host, cl_mem memory);

/* Waits for commands that touch its host memory.  It must not be aliased. */
void clwrap_block_free (ClwrapBlock *block);

void clwrap_block_set_memory (ClwrapBlock *block, cl_mem memory);

/* Lends a buffer for size bytes from offset, which is aligned.  It lasts until the next
 * clwrap_block_trim_parts(). */
gboolean clwrap_block_get_part (ClwrapBlock *block, gsize offset, gsize size, ClwrapHandle *handle,
                                GError **error);
void clwrap_block_trim_parts (ClwrapBlock *block, guint keep);

/* Sees to it that no other sub-buffer overlaps the one for span, which can mean waiting. */
gboolean clwrap_block_clear_way (ClwrapBlock *block, ClwrapSpan span, GError **error);

/* Notes a command.  written is NULL for one that only reads. */
ClwrapUse *clwrap_block_note (ClwrapBlock *block, ClwrapQueue *queue, guint64 serial,
                              const ClwrapSpanSet *written, ClwrapSpan reach);

/* Forgets commands that have ended, and takes from current what failed ones were writing. */
void clwrap_block_settle (ClwrapBlock *block, ClwrapSpanSet *current);

/* Puts the next command on queue behind those that it conflicts with.  With no queue, the host
 * waits for them.  Plain host memory conflicts only within reach; a buffer does as a whole, because
 * OpenCL leaves the concurrent use of one undefined. */
gboolean clwrap_block_order (ClwrapBlock *block, ClwrapQueue *queue, gboolean writes,
                             ClwrapSpan reach, GError **error);

/* The last command on queue that such an access conflicts with, or 0. */
guint64 clwrap_block_conflict (const ClwrapBlock *block, const ClwrapQueue *queue, gboolean writes);

/* Tells, without waiting, whether all its commands have ended. */
gboolean clwrap_block_is_idle (ClwrapBlock *block);

/* The bytes of memory and swap that the host has. */
guint64 clwrap_host_memory_size (void);
