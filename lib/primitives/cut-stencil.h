/* A stencil in pieces, each of which sees its input with a halo. */
#pragma once

#include "primitives/cut-job.h"

/* As clwrap_cut_job_run(). */
gboolean clwrap_cut_stencil_run (ClwrapJob *job, const ClwrapPlaces *places, gboolean is_cyclic,
                                 ClwrapJobBody body, gconstpointer data, GError **error);
