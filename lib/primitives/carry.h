/* How scan and select carry a running total along the array: in two launches, or in one. */
#pragma once

#include "primitives/job.h"

/* See kernels/two-pass.cl. */
typedef struct
{
  gsize groups;
  gsize lead;
  gsize chunk;
  ClwrapArray *totals; /* NULL if one launch does it all */
  gboolean recounts;
} ClwrapTwoPassPlan;

/* Cuts n elements into parts, and makes room for their totals. */
gboolean clwrap_plan_two_passes (ClwrapJob *job, gsize n, ClwrapType total_type,
                                 ClwrapTwoPassPlan *plan, GError **error);

/* Whether n elements are so few that one launch is faster, in which each work-group totals all the
 * elements before its own.  No output may be an operand then. */
gboolean clwrap_plan_recount (ClwrapJob *job, gsize n, ClwrapTwoPassPlan *plan);

/* See kernels/look-back.cl. */
typedef struct
{
  gsize tiles;
  ClwrapArray *states; /* NULL for one tile */
  gsize first_state;
} ClwrapLookBackPlan;

gboolean clwrap_plan_look_back (ClwrapJob *job, gsize n, gsize total_size, ClwrapLookBackPlan *plan,
                                GError **error);
