/* Putting an access behind the commands in flight that it conflicts with.
 *
 * A command goes behind those of its own cl_context through a barrier.  For anything else the host
 * must wait, so the attempt stops with those commands as its obstacle. */
#pragma once

#include "memory-object/attempt.h"

/* Orders the next command on queue or, with no queue, the host's own access.  bytes are those of a
 * transfer to or from host memory; NULL means a command on a buffer. */
gboolean clwrap_order_after_uses (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapQueue *queue,
                                  gboolean writes, const ClwrapByteSet *bytes);

/* Has the host wait for the downloads into these bytes of a copy on the host, except those on the
 * queue `except`, which may be NULL. */
gboolean clwrap_order_after_downloads (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                       const ClwrapByteSet *bytes, const ClwrapQueue *except);

/* Makes the copy's buffer ready for the next command on queue.  Shared memory is unmapped. */
gboolean clwrap_order_for_device (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapQueue *queue,
                                  gboolean writes);

typedef enum
{
  CLWRAP_HOST_READS,
  CLWRAP_HOST_WRITES,
  CLWRAP_HOST_HAS_WRITTEN, /* these bytes of its memory are already newer than any other */
} ClwrapHostUse;

/* Submits the map that these bytes of the host's copy need, if it is shared.  It adds nothing to
 * the attempt's waits, unless it cannot submit yet. */
gboolean clwrap_order_start_map (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                 const ClwrapByteSet *bytes, ClwrapHostUse use);

/* After that: adds to the attempt's waits all that must end before the host touches the bytes. */
void clwrap_order_add_host_waits (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                  const ClwrapByteSet *bytes, gboolean writes);

/* The two together.  TRUE if the host may touch the bytes now. */
gboolean clwrap_order_for_host (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                const ClwrapByteSet *bytes, ClwrapHostUse use);

/* Lends the queue for a command on the copy's buffer that the host is going to wait for, and orders
 * that command.  The queue of launches is quickest, unless it has unrelated work. */
ClwrapQueue *clwrap_order_awaited_command (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                           gboolean writes, gboolean is_large);
