/* Scan and select, which both carry a running total along the array. */
#include "memory-object/array.h"
#include "primitives/expression.h"
#include "primitives/op.h"

static const ClwrapKernelSet scan_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "two-pass.cl", "stream.cl",
             "scan.cl" },
  .kernels = { "scan" },
};
static const ClwrapKernelSet scan_nvidia_kernels = {
  .files = { "operands.cl", "op.cl", "warp.cl", "look-back.cl", "scan-nvidia.cl" },
  .kernels = { "scan" },
};
static const ClwrapKernelSet select_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "two-pass.cl", "select.cl" },
  .kernels = { "select_chosen" },
};
static const ClwrapKernelSet select_nvidia_kernels = {
  .files = { "operands.cl", "op.cl", "warp.cl", "look-back.cl", "select-nvidia.cl" },
  .kernels = { "select_chosen" },
};

/* See kernels/two-pass.cl. */
typedef struct
{
  gsize groups;
  gsize lead;
  gsize chunk;
  ClwrapArray *totals; /* NULL if one launch does it all */
} TwoPassPlan;

/* Cuts n elements into parts, and makes room for their totals. */
static gboolean
plan_two_passes (ClwrapJob *job, gsize n, ClwrapType total_type, TwoPassPlan *plan, GError **error)
{
  gsize tile = clwrap_job_tile (job);
  gsize tiles = clwrap_divide_up (n, tile);
  gsize groups = clwrap_job_groups_for (job, n);
  gsize lead_tiles = tiles * job->shape.lead_percent / (100 * groups + job->shape.lead_percent);

  *plan = (TwoPassPlan){ .groups = 1, .lead = n };
  if (groups == 1)
    return TRUE;
  plan->lead = lead_tiles * tile;
  plan->chunk = clwrap_divide_up (tiles - lead_tiles, groups) * tile;
  plan->groups = clwrap_divide_up (n - plan->lead, plan->chunk);
  return (plan->totals = clwrap_job_scratch (job, total_type, plan->groups, error)) != NULL;
}

/* See kernels/look-back.cl.  One tile needs no states. */
static gboolean
plan_look_back (ClwrapJob *job, gsize n, gsize total_size, gsize *tiles, ClwrapArray **tile_states,
                GError **error)
{
  *tiles = MAX (clwrap_divide_up (n, clwrap_job_tile (job)), 1);
  *tile_states = NULL;
  return *tiles == 1
         || (*tile_states = clwrap_job_temporary (
                 job, CLWRAP_ULONG, 1 + *tiles * clwrap_divide_up (total_size, 4), error));
}

static gboolean
scan_in_one_pass (ClwrapJob *job, ClwrapArg out, ClwrapType type, gsize n, gboolean exclusive,
                  GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (type);
  ClwrapArray *tile_states;
  gsize tiles;

  job->shape.items = (job->shape.items + job->shape.local_items) / MAX (size, 4) * 4;
  clwrap_job_define_number (job, "LOCAL_ROWS", job->shape.local_items / MAX (size, 4));
  return clwrap_job_build (job, &scan_nvidia_kernels, 0, error)
         && plan_look_back (job, n, clwrap_type_is_float (type) ? 2 * size : size, &tiles,
                            &tile_states, error)
         && clwrap_job_run (job, 0, n > 0 ? tiles : 0, error, out,
                            clwrap_optional (tile_states, CLWRAP_READ_WRITE), n, exclusive);
}

static gboolean
scan_in_two_passes (ClwrapJob *job, ClwrapArray *out, ClwrapAccess access, gsize n,
                    gboolean exclusive, GError **error)
{
  ClwrapType type = clwrap_type_of (out);
  gboolean streams = clwrap_wants_streaming_stores (out, access == CLWRAP_READ_WRITE);
  TwoPassPlan plan;

  /* With a lead each launch writes only part of out, so its old values would be fetched. */
  if (access == CLWRAP_OVERWRITE && !clwrap_array_is_current (out, job->context))
    job->shape.lead_percent = 0;
  if (!clwrap_job_build (job, &scan_kernels, (job->shape.items + 3) * CLWRAP_TYPE_SIZE (type),
                         error)
      || !plan_two_passes (job, n, type, &plan, error))
    return FALSE;
  if (plan.lead > 0 && plan.lead < n)
    access = CLWRAP_READ_WRITE;
  for (guint second = 0; second <= (plan.totals != NULL); second++)
    if (!clwrap_job_run (job, 0, n > 0 ? plan.groups : 0, error,
                         clwrap_optional (second || plan.lead > 0 ? out : NULL, access),
                         clwrap_optional (plan.totals, CLWRAP_READ_WRITE), n, plan.lead, plan.chunk,
                         second, exclusive, streams))
      return FALSE;
  return TRUE;
}

gboolean
clwrap_scan (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
             ClwrapScanKind kind, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapExpression expression = { .text = "x", .x = in, .out = { out }, .in_place = TRUE };
  gboolean exclusive = kind == CLWRAP_SCAN_EXCLUSIVE;
  gboolean aliased;
  ClwrapAccess access;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && op != NULL, FALSE);
  g_return_val_if_fail (kind == CLWRAP_SCAN_INCLUSIVE || kind == CLWRAP_SCAN_EXCLUSIVE, FALSE);

  expression.length = expression.cols = clwrap_array_get_length (in);
  expression.result = clwrap_type_of (out);
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_SCAN, "scan", error)
      || !clwrap_job_check_number (&job, "out", expression.result, error)
      || !clwrap_job_check_length (&job, "out", out, expression.length, error))
    return FALSE;
  if (clwrap_op_is_arg (op))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "scan: arg-min and arg-max only reduce");
  clwrap_job_set_op (&job, op, expression.result);
  if (!clwrap_job_set_expression (&job, &expression, &aliased, error))
    return FALSE;
  access = aliased ? CLWRAP_READ_WRITE : CLWRAP_OVERWRITE;
  if (job.path == CLWRAP_PATH_NVIDIA)
    return scan_in_one_pass (&job, clwrap_optional (out, access), expression.result,
                             expression.length, exclusive, error);
  return scan_in_two_passes (&job, out, access, expression.length, exclusive, error);
}

static gboolean
select_in_one_pass (ClwrapJob *job, gsize n, ClwrapArray *out, ClwrapArray *count,
                    ClwrapType total_type, GError **error)
{
  ClwrapArray *tile_states;
  gsize tiles;

  if (CLWRAP_TYPE_SIZE (clwrap_type_of (out)) == 8)
    job->shape.items /= 2;

  return clwrap_job_build (job, &select_nvidia_kernels, 0, error)
         && plan_look_back (job, n, CLWRAP_TYPE_SIZE (total_type), &tiles, &tile_states, error)
         && clwrap_job_run (job, 0, tiles, error, clwrap_inout (out), clwrap_overwrite (count),
                            clwrap_optional (tile_states, CLWRAP_READ_WRITE), n,
                            clwrap_array_get_length (out));
}

static gboolean
select_in_two_passes (ClwrapJob *job, gsize n, ClwrapArray *out, ClwrapArray *count,
                      ClwrapType total_type, GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (clwrap_type_of (out));
  TwoPassPlan plan;

  while (job->shape.items * size > clwrap_job_local_memory (job))
    job->shape.items /= 2;
  if (!clwrap_job_build (job, &select_kernels, job->shape.items * size + 16, error)
      || !plan_two_passes (job, n, total_type, &plan, error))
    return FALSE;

  /* The first of two launches is shown count too, so that a refusal comes before out changes. */
  for (guint second = 0; second <= (plan.totals != NULL); second++)
    if (!clwrap_job_run (job, 0, plan.groups, error, clwrap_inout (out),
                         second || plan.totals == NULL
                             ? clwrap_overwrite (count)
                             : clwrap_optional (plan.lead > 0 ? count : NULL, CLWRAP_READ_WRITE),
                         clwrap_optional (plan.totals, CLWRAP_READ_WRITE), n,
                         clwrap_array_get_length (out), plan.lead, plan.chunk, second))
      return FALSE;
  return TRUE;
}

gboolean
clwrap_selectv (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapArray *count,
                const char *predicate, const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapExpression expression = { .text = predicate,
                                  .role = "predicate",
                                  .args = args,
                                  .n_args = n_args,
                                  .x = in,
                                  .out = { out, count } };
  ClwrapType total_type;
  gsize n;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && count != NULL, FALSE);
  g_return_val_if_fail (predicate != NULL && (args != NULL || n_args == 0), FALSE);

  n = expression.length = clwrap_array_get_length (in);
  expression.cols = clwrap_array_get_cols (in);
  total_type = (guint64) n >> 32 != 0 ? CLWRAP_ULONG : CLWRAP_UINT;
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_SELECT, "select", error)
      || !clwrap_job_check_same_type (&job, in, out, error)
      || !clwrap_job_check_length (&job, "count", count, 1, error)
      || !clwrap_job_check_integer (&job, "count", count, n, error))
    return FALSE;
  if (clwrap_array_overlap (out, count) != CLWRAP_OVERLAP_NONE)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "select: 'count' overlaps 'out'");
  clwrap_job_set_op (&job, CLWRAP_OP_SUM, total_type);
  clwrap_job_define_type (&job, "OUT", clwrap_type_of (count));
  if (!clwrap_job_set_expression (&job, &expression, NULL, error))
    return FALSE;
  if (job.path == CLWRAP_PATH_NVIDIA)
    return select_in_one_pass (&job, n, out, count, total_type, error);
  return select_in_two_passes (&job, n, out, count, total_type, error);
}
