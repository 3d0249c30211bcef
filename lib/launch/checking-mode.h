/* CLWRAP_DEBUG=check.  The kernel runs on copies of its arrays that lie between guards, and the
 * copies go back only if it has written nowhere but where it said. */
#pragma once

#include "launch/dispatch.h"

/* For the tuner: checks this thread's launches for stray writes through pointers without const,
 * whatever the context's flags.  The caller is an observer; see clwrap_observer_add(). */
void clwrap_check_guard_this_thread (gboolean guarded);

/* Tells whether this thread's launches on the context are to be checked. */
gboolean clwrap_checking_mode_applies (const ClwrapContext *context);

/* Runs the launch's operation, and waits for the kernel.  A finding is a CLWRAP_ERROR_CHECK. */
gboolean clwrap_checking_mode_run (ClwrapLaunch *launch, gboolean traced, GError **error);
