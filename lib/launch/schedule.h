/* Running the pieces of a call.  No storage may be locked. */
#pragma once

#include "launch/work.h"
#include "memory-object/piecework.h"

/* Claims the work's arrays.  Keep them from before the call reads any until it has written all. */
ClwrapPieceClaims *clwrap_work_claim (const ClwrapWork *work);

/* For work that has been cut.  Pieces that are streamed have ended when it returns, and the others
 * have been queued.  If it fails once the work has begun, all of the output is lost. */
gboolean clwrap_work_run (ClwrapWork *work, GError **error);

/* Makes all of the work's output lost. */
void clwrap_work_lose_output (const ClwrapWork *work);
