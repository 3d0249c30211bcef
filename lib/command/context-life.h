/* The life of a context, which begins and ends with its queue. */
#pragma once

#include "command/queue.h"

/* Grows whenever the caller has released the last context of a family that arrays still have copies
 * on. */
extern _Atomic guint clwrap_n_abandoned_families __attribute__ ((visibility ("hidden")));

/* Takes over one reference to handle, and the queue, even on failure.  NULL makes a queue. */
ClwrapContext *clwrap_context_new_take (ClwrapDevice *device, cl_context handle, ClwrapQueue *queue,
                                        GError **error);

/* Keeps the context alive for a copy on its device.  Unlike a reference, this does not say that
 * anybody will launch there again. */
ClwrapContext *clwrap_context_ref_internal (ClwrapContext *context);

/* It may wait for the queue. */
void clwrap_context_unref_internal (ClwrapContext *context);

/* Gives the context its number in traces, and lets a profile that stops wait for its queues. */
void clwrap_context_join_profiles (ClwrapContext *context);

/* Does that, and makes the events of its launches carry times.  It may wait. */
void clwrap_context_start_timing (ClwrapContext *context);
