/* How a set of bytes is stored: as a sorted list of runs.  Only byte-set.c and set-shape.c use the
 * functions here.
 *
 * A run covers a range of offsets.  It holds all of them, or those whose remainder by its period is
 * in its pattern.  A pattern is itself a set, so a matrix's column is one run whose pattern is one
 * range, and a 3-D box is nested once more.  The periods within a pattern divide the period of its
 * run.  The ranges of a set's runs do not overlap, and each run holds at least one byte. */
#pragma once

#include <stdatomic.h>

#include "coherence/box.h"
#include "coherence/run-tree.h"

/* A zeroed struct is the empty set. */
typedef struct
{
  ClwrapRun only; /* while there is no tree, so that a set of one run allocates nothing */
  ClwrapRunTree *tree;
} ClwrapByteSet;

/* Runs share patterns, and copy one before they change it. */
struct _ClwrapPattern
{
  _Atomic guint refs;
  ClwrapByteSet set;
};

/* Takes over the runs of set, and leaves it empty. */
ClwrapPattern *clwrap_pattern_new_take (ClwrapByteSet *set);
void clwrap_pattern_unref (ClwrapPattern *pattern);

/* The part of run from start to end, with a reference of its own to the pattern. */
ClwrapRun clwrap_run_slice (const ClwrapRun *run, gsize start, gsize end);

/* From the run's first byte within the span to the end of its last.  Empty if it has none there. */
ClwrapSpan clwrap_run_bounds (const ClwrapRun *run, ClwrapSpan within);
gboolean clwrap_run_has_bytes (const ClwrapRun *run, gsize start, gsize end);

static inline gboolean
clwrap_set_is_empty (const ClwrapByteSet *set)
{
  return set->tree == NULL && set->only.end == 0;
}

void clwrap_set_clear (ClwrapByteSet *set);

/* From the first byte to the end of the last; empty for the empty set. */
ClwrapSpan clwrap_set_bounds (const ClwrapByteSet *set);

/* Lends the first run that ends after offset.  FALSE if there is none. */
gboolean clwrap_runs_find (const ClwrapByteSet *set, gsize offset, ClwrapRun *run);

#define CLWRAP_FOR_RUNS(run, set, from, to) \
  for (ClwrapRun run = { .end = (from) };   \
       clwrap_runs_find ((set), run.end, &run) && run.start < (to);)

/* Takes over run, whose range no other has.  It is dropped if it holds no byte. */
void clwrap_runs_put (ClwrapByteSet *set, ClwrapRun run);

/* Takes out a run that was found.  The caller gets its reference to the pattern. */
void clwrap_runs_take (ClwrapByteSet *set, const ClwrapRun *run);

/* Makes a run that was found start at offset.  It must keep a byte, and meet no other run. */
void clwrap_runs_move_start (ClwrapByteSet *set, const ClwrapRun *run, gsize offset);

/* Joins the runs on both sides of offset, if one run can stand for the two. */
void clwrap_runs_join_at (ClwrapByteSet *set, gsize offset);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapByteSet, clwrap_set_clear)
