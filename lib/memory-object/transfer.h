/* Carrying plans out.  This is the one way in which bytes become current in another copy. */
#pragma once

#include "coherence/plan.h"
#include "memory-object/attempt.h"

/* Submits the plan's steps in order, and commits each to the state once its commands are accepted.
 * They may still be in flight on return.  After a FALSE the array has the value that it had. */
gboolean clwrap_transfer_submit (ClwrapAttempt *attempt, ClwrapStorage *storage,
                                 const ClwrapPlan *plan);

/* Plans and submits what makes the wanted bytes current in target.  `around` is a box that has them
 * all. */
gboolean clwrap_transfer_fetch (ClwrapAttempt *attempt, ClwrapCopy *target, const ClwrapBox *around,
                                const ClwrapByteSet *wanted);

/* Does that for each request that needs the old values, into its copy. */
gboolean clwrap_transfer_fetch_requests (ClwrapAttempt *attempt);

/* Keeps the state small, if the requests' strides clash with earlier ones; see
 * clwrap_plan_gather(). It acts once in an operation. */
gboolean clwrap_transfer_gather (ClwrapAttempt *attempt);
