/* The primitives that stream with a running result: each piece goes on from the one before.  Each
 * of these is as clwrap_cut_job_run(). */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/cut-job.h"

/* The body's data is `kind`. */
gboolean clwrap_cut_scan_run (ClwrapJob *job, const ClwrapScanKind *kind, ClwrapJobBody body,
                              GError **error);

/* The body's data is a ClwrapPlaces, whose `others` are the output and the count. */
gboolean clwrap_cut_select_run (ClwrapJob *job, const ClwrapPlaces *places, ClwrapJobBody body,
                                GError **error);

gboolean clwrap_cut_histogram_run (ClwrapJob *job, const ClwrapPlaces *places, ClwrapJobBody body,
                                   gconstpointer data, GError **error);
