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
} ClwrapTwoPassPlan;

/* Cuts n elements into parts, and makes room for their totals. */
gboolean clwrap_plan_two_passes (ClwrapJob *job, gsize n, ClwrapType total_type,
                                 ClwrapTwoPassPlan *plan, GError **error);

/* See kernels/look-back.cl.  One tile needs no states. */
gboolean clwrap_plan_look_back (ClwrapJob *job, gsize n, gsize total_size, gsize *tiles,
                                ClwrapArray **tile_states, GError **error);
