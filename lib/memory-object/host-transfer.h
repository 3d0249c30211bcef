/* Uploads and downloads: the choice of their queue, and of the way that their bytes take. */
#pragma once

#include "memory-object/attempt.h"

/* Submits the pieces, which move these bytes from one copy to the other.  One of the two is on the
 * host.  context is the one whose device does the work.  It leaves the state to the caller. */
gboolean clwrap_host_transfer_submit (ClwrapAttempt *attempt, ClwrapContext *context,
                                      ClwrapCopy *from, ClwrapCopy *to, const ClwrapByteSet *bytes,
                                      const ClwrapByteSet *written, GArray *pieces);
