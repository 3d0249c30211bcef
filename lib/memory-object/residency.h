/* Choosing the copy on a device that serves each request, and making one where there is none. */
#pragma once

#include "memory-object/attempt.h"

/* Finds or makes each request's copy, and pins it. */
gboolean clwrap_residency_choose (ClwrapAttempt *attempt);

/* Tells whether the context's device uses, or would use, the host's copy in place. */
gboolean clwrap_residency_may_share (ClwrapContext *context, const ClwrapStorage *storage);

/* The bytes of device memory that the operation needs at least. */
guint64 clwrap_residency_need (const ClwrapAttempt *attempt);
