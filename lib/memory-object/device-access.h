/* Operations on a device.  A "task" is one that submits commands of its own: a launch, fill or
 * copy. */
#pragma once

#include "memory-object/operation.h"

/* The first half of an attempt: gives each request a copy that has the values it needs. */
gboolean clwrap_device_access_prepare (ClwrapAttempt *attempt, ClwrapActor actor);

/* The second: orders the next command on the context's queue, and finds each request's handle. */
gboolean clwrap_device_access_open (ClwrapAttempt *attempt);

/* The third, for a task: calls operation->submit, and commits. */
gboolean clwrap_device_access_submit (ClwrapAttempt *attempt);

/* All three, as a task's `run`. */
gboolean clwrap_device_access_run_task (ClwrapAttempt *attempt);

/* Records that a command of the context's queue has used this copy.  `written` lies within
 * `around`, and is NULL if it only read. */
ClwrapUse *clwrap_device_access_commit (ClwrapContext *context, guint64 serial, ClwrapCopy *copy,
                                        const ClwrapBox *around, const ClwrapByteSet *written);

/* Does that for all requests and the command operation->serial, and leaves each storage a memo. */
void clwrap_device_access_commit_requests (ClwrapOperation *operation, guint failures);

/* Where the request's elements lie in the memory of its handle. */
ClwrapBox clwrap_device_access_locate (const ClwrapRequest *request);

/* A request's part of the key for clwrap_queue_begin_task(). */
static inline guintptr
clwrap_request_key (const ClwrapRequest *request)
{
  return (guintptr) request->copy << (clwrap_request_writes (request) ? 1 : 0);
}
