/* Plans the parts and tiles of a scan or a selection, and makes room for their totals. */
#include "primitives/carry.h"

gboolean
clwrap_plan_two_passes (ClwrapJob *job, gsize n, ClwrapType total_type, ClwrapTwoPassPlan *plan,
                        GError **error)
{
  gsize tile = clwrap_job_tile (job);
  gsize tiles = clwrap_divide_up (n, tile);
  gsize groups = clwrap_job_groups_for (job, n);
  gsize lead_tiles = tiles * job->shape.lead_percent / (100 * groups + job->shape.lead_percent);

  *plan = (ClwrapTwoPassPlan){ .groups = 1, .lead = n };
  if (groups == 1)
    return TRUE;
  plan->lead = lead_tiles * tile;
  plan->chunk = clwrap_divide_up (tiles - lead_tiles, groups) * tile;
  plan->groups = clwrap_divide_up (n - plan->lead, plan->chunk);
  return (plan->totals = clwrap_job_scratch (job, total_type, plan->groups, error)) != NULL;
}

gboolean
clwrap_plan_look_back (ClwrapJob *job, gsize n, gsize total_size, gsize *tiles,
                       ClwrapArray **tile_states, GError **error)
{
  *tiles = MAX (clwrap_divide_up (n, clwrap_job_tile (job)), 1);
  *tile_states = NULL;
  return *tiles == 1
         || (*tile_states = clwrap_job_temporary (
                 job, CLWRAP_ULONG, 1 + *tiles * clwrap_divide_up (total_size, 4), error));
}
