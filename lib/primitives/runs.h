/* Runs of equal keys, for the primitives that are made of them. */
#pragma once

#include <clwrap/keyed.h>

#include "primitives/job.h"

/* Gives the job a formula for each element of `values`, or 1 if that is NULL, as well as `out` for
 * a target, and op.  The names are the parameters' in the public header. */
gboolean clwrap_job_set_values (ClwrapJob *job, const char *values_name, ClwrapArray *values,
                                const char *out_name, ClwrapArray *out, ClwrapOp *op,
                                GError **error);

/* Combines each run's values into the element of `out` that its key indexes, if there is one.  The
 * keys are unsigned and in order, and nothing overlaps. */
gboolean clwrap_update_by_key (const char *name, ClwrapContext *context, ClwrapArray *keys,
                               ClwrapArray *values, ClwrapArray *out, ClwrapOp *op, GError **error);
