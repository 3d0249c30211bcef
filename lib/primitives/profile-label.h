/* What profiles call a primitive's launches. */
#pragma once

#include "primitives/job.h"

/* A reference to one of the job's kernels.  While a profile runs, its label is the primitive's name
 * with the caller's expressions and operators, as in "map-reduce (sum): a * b". */
ClwrapKernel *clwrap_job_ref_kernel (const ClwrapJob *job, guint kernel);
