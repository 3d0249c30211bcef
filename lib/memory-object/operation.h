/* Running an operation: attempt after attempt, with the waiting, evicting and retrying in between.
 */
#pragma once

#include "memory-object/attempt.h"

/* Calls operation->run until it succeeds or cannot.  No storage may be locked.  After a failure,
 * every array has the value that it had, unless the operation has begun: then its output is lost.
 */
gboolean clwrap_operation_run (ClwrapOperation *operation, GError **error);

/* Takes over from the fast path, whose command the driver has refused.  The context's queue is
 * locked on entry, and unlocked on return.  The requests have no pins. */
gboolean clwrap_operation_continue (ClwrapOperation *operation, guint failures, cl_int refusal,
                                    GError **error);

/* Runs an operation whose only request is for this array, in the form CLWRAP_AS_BOX. */
gboolean clwrap_operation_run_on (ClwrapArray *array, ClwrapAccess access,
                                  ClwrapOperation operation, GError **error);
