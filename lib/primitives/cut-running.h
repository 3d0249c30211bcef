/* The primitives that stream with a running result: each piece goes on from the one before.  Each
 * function that ends in _run is as clwrap_cut_job_run(). */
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

/* As clwrap_array_new_temporary(), with the element's description. */
ClwrapArray *clwrap_new_temporary_elements (ClwrapContext *context, ClwrapElement element,
                                            gsize length, GError **error);

/* Likewise with the model's own type, even a plain char or an enum, so that it can be copied. */
ClwrapArray *clwrap_new_temporary_like (ClwrapContext *context, ClwrapArray *model, gsize length,
                                        GError **error);

/* Writes `count` elements of a piece's array, from `first` on, to the caller's `out` at `at`, as
 * far as that has room. */
gboolean clwrap_cut_job_append (ClwrapCutJob *cut, ClwrapArray *out, gsize at, ClwrapArray *source,
                                gsize first, gsize count, GError **error);

/* Sets the one element of `count`, which is of any integer type that holds the value. */
gboolean clwrap_store_count (ClwrapArray *count, gsize value, GError **error);
