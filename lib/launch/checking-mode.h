/* CLWRAP_DEBUG=check.  The kernel runs on copies of its arrays that lie between guards, and the
 * copies go back only if it kept its promises. */
#pragma once

#include "launch/launch.h"

typedef struct _ClwrapCheck ClwrapCheck;

/* Queues the kernel and issues it.  The event is lent until the queue's lock is released or another
 * command is issued.  `again` is set for a repetition, which is not to be counted. */
typedef cl_int (*ClwrapCheckedRun) (ClwrapLaunch *launch, gboolean again, cl_event *event);

/* For the tuner: checks this thread's launches for stray writes through pointers without const,
 * whatever the context's flags. */
void clwrap_check_guard_this_thread (gboolean guarded);

/* NULL if the launch is not to be checked. */
ClwrapCheck *clwrap_check_new (ClwrapLaunch *launch);
void clwrap_check_free (ClwrapCheck *check);

/* As an operation's enqueue, but it waits for the kernel, and fails if it finds something. */
cl_int clwrap_check_enqueue (ClwrapCheck *check, ClwrapCheckedRun run, cl_event *event);

/* If that is why it failed, raises CLWRAP_ERROR_CHECK and returns TRUE. */
gboolean clwrap_check_take_finding (ClwrapCheck *check, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapCheck, clwrap_check_free)
