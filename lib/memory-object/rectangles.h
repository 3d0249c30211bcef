/* The commands that move or zero one piece.  That is one command wherever OpenCL, and the driver,
 * can express the piece.  The queue must be locked. */
#pragma once

#include "memory-object/storage.h"

/* One side of a piece. */
typedef struct
{
  cl_mem memory; /* NULL for the host */
  gsize size;    /* of that memory */
  guchar *host;
  const ClwrapImageShape *image; /* NULL unless it is one */
} ClwrapMemory;

/* Some commands on one queue.  After a refusal the later ones are not tried. */
typedef struct
{
  ClwrapContext *context;
  ClwrapQueue *queue;
  gboolean wants_events;
  ClwrapCommandDone done;
  gpointer done_data; /* a g_atomic_rc_box, of which each command gets a reference */

  cl_int status;
  guint64 serial; /* of the last command, or 0 */
} ClwrapBatch;

/* The copy's buffer or image. */
ClwrapMemory clwrap_memory_on_device (const ClwrapCopy *copy);

/* Any command, as part of the batch. */
void clwrap_batch_submit (ClwrapBatch *batch, ClwrapCommand *command);

/* Uploads, downloads or copies within the device, by what the two sides are. */
void clwrap_batch_copy (ClwrapBatch *batch, const ClwrapMemory *from, const ClwrapMemory *to,
                        const ClwrapPiece *piece);

/* Zeros the destination side of the piece. */
void clwrap_batch_zero (ClwrapBatch *batch, const ClwrapMemory *to, const ClwrapPiece *piece);
