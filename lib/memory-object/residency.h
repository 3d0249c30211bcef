/* Choosing the copy that serves a request, and making room for it. */
#pragma once

#include "memory-object/operation.h"

/* Comes before the others. */
void clwrap_residency_plan (ClwrapOperation *operation);

/* Finds or makes request->copy, and pins it. */
gboolean clwrap_residency_choose (ClwrapOperation *operation, ClwrapRequest *request,
                                  GError **error);

/* Tells whether the context's device uses, or would use, the host's copy in place. */
gboolean clwrap_residency_may_share (ClwrapContext *context, const ClwrapStorage *storage);

/* After the driver ran out: frees at least `bytes`, or all it can.  FALSE if it freed nothing. */
gboolean clwrap_residency_make_room (ClwrapOperation *operation, guint64 bytes);

/* The bytes of device memory that the operation needs at least. */
guint64 clwrap_residency_need (const ClwrapOperation *operation);
