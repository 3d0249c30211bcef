/* A reduction in pieces. */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/cut-job.h"

/* As clwrap_cut_job_run().  The body's data is `over`. */
gboolean clwrap_cut_reduce_run (ClwrapJob *job, const ClwrapPlaces *places, const ClwrapOver *over,
                                ClwrapJobBody body, GError **error);
