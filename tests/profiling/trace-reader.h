/* Reading a Chrome trace back. */
#pragma once

#include "support/support.h"

/* All events of the trace, as an array of variants.  Asserts that the file is strict JSON. */
GVariant *trace_read_events (const char *path);

/* The slices of the trace, as GVariant dictionaries in which every number is a double.  Each also
 * has its arguments, and "process" and "thread", the names of its track.  Asserts that the file is
 * strict JSON, that each track is named, and that the slices of a track nest. */
GPtrArray *trace_read (const char *path);

/* Those that are of this category and, unless that is NULL, have this name. */
GPtrArray *trace_select (GPtrArray *slices, const char *category, const char *name);

/* Lends the one such slice. */
GVariant *trace_only (GPtrArray *slices, const char *category, const char *name);

/* 0, or NULL, if the slice has no such member. */
double slice_number (GVariant *slice, const char *key);
const char *slice_text (GVariant *slice, const char *key);

double trace_sum (GPtrArray *slices, const char *category, const char *key);
