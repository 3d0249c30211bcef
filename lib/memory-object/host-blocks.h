/* Giving the host's copies their memory: from the pool or the system, and pinned once that pays. */
#pragma once

#include "memory-object/attempt.h"

/* Gives the host's whole copy its memory, if it has none.  sharer is the context whose device is
 * about to share it, or NULL. */
gboolean clwrap_host_blocks_allocate (ClwrapAttempt *attempt, ClwrapStorage *storage,
                                      ClwrapContext *sharer);

/* Adds a copy on the host that has just this box, packed. */
ClwrapCopy *clwrap_host_blocks_add_partial (ClwrapAttempt *attempt, ClwrapStorage *storage,
                                            const ClwrapBox *box);

/* Before a transfer between a copy on the host and the context's device: moves the copy into pinned
 * memory if that has come to pay.  Failing to is no error. */
void clwrap_host_blocks_consider_pinning (ClwrapAttempt *attempt, ClwrapCopy *copy,
                                          ClwrapContext *context);
