/* The offsets that cut an array into segments. */
#pragma once

#include "primitives/job.h"

/* Checks their type, and that there is at least one. */
gboolean clwrap_job_check_offsets (ClwrapJob *job, ClwrapArray *offsets, GError **error);

/* Lends a copy that never decreases and lies within 0 to `limit`.  Its type is that of
 * clwrap_index_type_for(). */
ClwrapArray *clwrap_job_clean_offsets (ClwrapJob *job, ClwrapArray *offsets, gsize limit,
                                       GError **error);
