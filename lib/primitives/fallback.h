/* Going back to the portable kernels where a device's own cannot be built or launched. */
#pragma once

#include "primitives/job.h"

/* Builds and launches the kernels of job->path.  It may be called twice for one job, so it changes
 * no more of the job than its shape, macros and operators, and none of the caller's elements before
 * the first launch of its last kernel. */
typedef gboolean (*ClwrapJobFunc) (ClwrapJob *job, gconstpointer data, GError **error);

/* Calls func, whose portable kernels may then use sub-groups.  If its kernels are to blame for a
 * failure, calls it again on the portable path, without them.  If that works, later calls do not
 * try the first program again, and CLWRAP_DEBUG=launches says why. */
gboolean clwrap_job_run_with_fallback (ClwrapJob *job, ClwrapJobFunc func, gconstpointer data,
                                       GError **error);
