/* What a thread adds to its launches: a note, and a stopwatch. */
#pragma once

#include "profiling/recorder.h"

/* Begins the activity of a launch.  The context's queue has been given the chance to time it. */
ClwrapActivity *clwrap_activity_begin_launch (ClwrapContext *context, const char *label);

/* Times this thread's launches on the context from now on.  The caller is an observer. */
void clwrap_stopwatch_start (ClwrapContext *context);

/* Ends that, once the launches have been waited for.  Returns the nanoseconds from the start of the
 * first to the end of the last, or 0 if the device's clock cannot tell. */
guint64 clwrap_stopwatch_stop (void);
