/* The process around the library: forks, the clock and the log. */
#pragma once

#include "base/error.h"

/* TRUE in the child of a process that had used OpenCL.  The driver's threads do not exist there and
 * any lock may be held for good, so calls fail at once and releases leak. */
extern gboolean clwrap_forked __attribute__ ((visibility ("hidden")));

/* Call before the first use of OpenCL. */
void clwrap_process_watch_forks (void);

static inline gboolean
clwrap_process_check (GError **error)
{
  return G_LIKELY (!clwrap_forked)
         || clwrap_fail (
             error, CLWRAP_ERROR_FORKED,
             "OpenCL cannot be used after fork(); fork before the first clwrap call, or exec");
}

/* The monotonic clock, in nanoseconds. */
guint64 clwrap_now (void);

/* The caller tests its CLWRAP_DEBUG flag first.  The level is one that GLib shows by default. */
#define clwrap_log(...) g_log ("clwrap", G_LOG_LEVEL_MESSAGE, __VA_ARGS__)
