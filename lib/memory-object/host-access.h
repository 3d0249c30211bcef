/* Operations of the host. */
#pragma once

#include "memory-object/operation.h"
#include "memory-object/ordering.h"

/* Gives each request a copy on the host that has the values it needs, or soon will.  With the form
 * CLWRAP_AS_BOX that is the whole copy; with CLWRAP_AS_SPAN it may be a packed one. */
gboolean clwrap_host_access_prepare (ClwrapAttempt *attempt);

/* Gives the host's whole copy all that its partial ones have. */
gboolean clwrap_host_access_merge_copies (ClwrapAttempt *attempt, ClwrapStorage *storage);

/* Prepares, and has the host wait until it may touch the elements.  Writes are then committed. */
gboolean clwrap_host_access_open (ClwrapAttempt *attempt, ClwrapHostUse write_use);

/* After that: calls work, which touches the elements.  Unless they are few, the storages are
 * unlocked meanwhile, and the claims keep others off. */
void clwrap_host_access_work (ClwrapAttempt *attempt, void (*work) (ClwrapOperation *operation));

/* Where the request's elements lie in the host memory of its copy. */
ClwrapBox clwrap_host_access_locate (const ClwrapRequest *request);
