/* Finds, on the host, which elements of several sorted runs come next in the order of the sort. */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/key-order.h"

/* Runs that follow each other in memory.  Equal keys are ordered by their runs. */
typedef struct
{
  const guchar *keys;
  gsize key_stride; /* in bytes */
  const ClwrapKeyNumbers *numbers;
  ClwrapOrder order;
  gsize length, run_length; /* the last run may be shorter */
  gsize n_runs;
} ClwrapSortedRuns;

/* from[r] is the index of the first element of run r that has not been taken.  Sets to[r] so that
 * the elements up to there are the next `count`. */
void clwrap_sorted_runs_split (const ClwrapSortedRuns *runs, const gsize *from, gsize count,
                               gsize *to);
