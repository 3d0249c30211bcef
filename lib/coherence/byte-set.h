/* Sets of logical offsets, and their union, difference and intersection.
 *
 * Time and memory grow with the number of boxes that went into a set, and not with their rows.  The
 * exception is two boxes whose strides "clash", in that neither divides the other: where they
 * overlap, the one with the longer stride is taken row by row.  The result is always exact. */
#pragma once

#include "coherence/runs.h"

/* These four return a new set, for g_auto (ClwrapByteSet). */
ClwrapByteSet clwrap_set_of_span (ClwrapSpan span);
ClwrapByteSet clwrap_set_copy (const ClwrapByteSet *set);
ClwrapByteSet clwrap_set_difference (const ClwrapByteSet *set, const ClwrapByteSet *other);

/* Fastest when set is the simpler of the two. */
ClwrapByteSet clwrap_set_intersection (const ClwrapByteSet *set, const ClwrapByteSet *other);

/* Returns what set holds, and leaves it empty. */
static inline ClwrapByteSet
clwrap_set_steal (ClwrapByteSet *set)
{
  ClwrapByteSet stolen = *set;

  *set = (ClwrapByteSet){ 0 };
  return stolen;
}

/* other must be another object than set. */
void clwrap_set_add (ClwrapByteSet *set, const ClwrapByteSet *other);
void clwrap_set_remove (ClwrapByteSet *set, const ClwrapByteSet *other);

void clwrap_set_add_span (ClwrapByteSet *set, ClwrapSpan span);
void clwrap_set_remove_span (ClwrapByteSet *set, ClwrapSpan span);

/* Adds the bytes of a run, and leaves the run to the caller. */
void clwrap_set_add_run (ClwrapByteSet *set, const ClwrapRun *run);

/* Tells whether set has every byte of other. */
gboolean clwrap_set_covers (const ClwrapByteSet *set, const ClwrapByteSet *other);
gboolean clwrap_set_meets (const ClwrapByteSet *set, const ClwrapByteSet *other);
gboolean clwrap_set_meets_span (const ClwrapByteSet *set, ClwrapSpan span);

/* The number of bytes.  It takes a pass over the set. */
gsize clwrap_set_size (const ClwrapByteSet *set);

/* Tells whether combining the two would take more than about a thousand rows one by one. */
gboolean clwrap_sets_clash (const ClwrapByteSet *set, const ClwrapByteSet *other);
