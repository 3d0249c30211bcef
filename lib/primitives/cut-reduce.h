/* A reduction in pieces. */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/cut-job.h"

/* A kernel that cuts a sequence leaves at least so many elements in each chunk but the last. */
#define CLWRAP_SHORTEST_CHUNK 16

/* As clwrap_cut_job_run().  The body's data is `over`. */
gboolean clwrap_cut_reduce_run (ClwrapJob *job, const ClwrapPlaces *places, const ClwrapOver *over,
                                ClwrapJobBody body, GError **error);
