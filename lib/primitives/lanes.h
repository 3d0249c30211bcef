/* Running a map over vectors as one over their lanes. */
#pragma once

#include "primitives/job.h"

/* For a job that has been placed.  If each lane of every result provably depends only on the same
 * lane of the operands, makes the elements scalars, and returns how many there are in a vector.
 * Otherwise returns 1.  The new texts are added to `texts`, which must outlast the job. */
gsize clwrap_job_separate_lanes (ClwrapJob *job, GPtrArray *texts);
