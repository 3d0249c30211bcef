/* The commands in flight on one allocation, and which of them a new access must wait for.
 *
 * A command is known by its queue, which is opaque here, and by its serial number on that queue.
 * Queues are in order, so one entry can stand for many commands. */
#pragma once

#include "coherence/byte-set.h"

typedef struct
{
  gpointer queue;
  guint64 last;       /* the last command that touches the allocation */
  guint64 last_write; /* the last that changes it, or 0 */

  /* If any command from first_write to last_write fails, these bytes are no longer current. */
  guint64 first_write;
  ClwrapByteSet written;

  /* The bytes of host memory that transfers touch.  It is empty for commands on a buffer, which
   * conflict whatever their bytes: OpenCL leaves the concurrent use of one buffer undefined. */
  ClwrapByteSet host_bytes;
} ClwrapUse;

/* A zeroed struct has no uses. */
typedef struct
{
  ClwrapUse *items;
  guint count;
} ClwrapUses;

/* Records a command.  written is NULL if it only reads, and host_bytes is NULL if it uses a buffer.
 * last_event is the serial of the queue's last command with an event.  *is_new tells whether the
 * entry that is returned was made for it.  Entries may move. */
ClwrapUse *clwrap_uses_add (ClwrapUses *uses, gpointer queue, guint64 serial,
                            const ClwrapByteSet *written, const ClwrapByteSet *host_bytes,
                            guint64 last_event, gboolean *is_new);

/* Makes a command that has been added to use a write of these bytes. */
void clwrap_use_add_write (ClwrapUse *use, guint64 serial, const ClwrapByteSet *written);

/* Puts the last entry in the place of this one. */
void clwrap_uses_remove (ClwrapUses *uses, guint index);

/* The last command of use that must end before an access of these bytes, or 0.  NULL bytes mean the
 * whole allocation. */
guint64 clwrap_use_find_conflict (const ClwrapUse *use, gboolean writes,
                                  const ClwrapByteSet *bytes);
