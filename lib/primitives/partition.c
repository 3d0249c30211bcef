/* The primitives that move flagged elements to the front: partition and unique.  It launches
 * kernels/partition.cl. */
#include <clwrap/keyed.h>

#include "primitives/arguments.h"
#include "primitives/cut-job.h"
#include "primitives/cut-runs.h"
#include "primitives/expression.h"
#include "primitives/key-order.h"
#include "primitives/places.h"
#include "primitives/portable-job.h"

static const ClwrapKernelSet partition_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "masks.cl", "flags.cl", "partition.cl" },
  .kernels = { "count_flags", "partition" },
};
static const ClwrapKernelSet unique_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "key-order.cl", "masks.cl", "flags.cl",
             "partition.cl" },
  .kernels = { "count_flags", "partition" },
};

static gboolean
start (ClwrapJob *job, const char *name, ClwrapContext *context, ClwrapArray *in, ClwrapArray *out,
       ClwrapArray *count, GError **error)
{
  return clwrap_job_start_portably (job, context, CLWRAP_PRIMITIVE_RUNS, name, error)
         && clwrap_job_check_same_type (job, in, out, error)
         && clwrap_job_check_length (job, "count", count, 1, error)
         && clwrap_job_check_integer (job, "count", count, clwrap_array_get_length (in), error)
         && (clwrap_array_overlap (out, count) == CLWRAP_OVERLAP_NONE
             || clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID, "%s", "'count' overlaps 'out'"));
}

static gboolean
launch (ClwrapJob *job, gboolean keeps_rest, ClwrapArray *in, ClwrapArray *out, ClwrapArray *count,
        GError **error)
{
  gsize n = clwrap_array_get_length (in), chunk, groups;
  ClwrapArray *parts = NULL;

  if (!clwrap_job_place (job, &(ClwrapPlaces){ .shape = in->shape, .others = { out, count } },
                         error))
    return FALSE;
  clwrap_job_add_operator (job, CLWRAP_OP_SUM, clwrap_element_of_type (CLWRAP_UINT));
  clwrap_job_define (job, "COUNT", clwrap_type_get_name (clwrap_type_of (count)));
  clwrap_job_define_number (job, "KEEPS_REST", keeps_rest != FALSE);
  clwrap_job_label (job, out, "out");
  clwrap_job_label (job, count, "count");
  if (!clwrap_job_build (job, keeps_rest ? &partition_kernels : &unique_kernels,
                         3 * job->shape.items + 24, error))
    return FALSE;
  chunk = clwrap_job_chunk (job, n);
  groups = clwrap_groups_in (n, chunk);
  if ((groups > 1 || keeps_rest)
      && !((parts = clwrap_job_scratch (job, CLWRAP_VECTOR (CLWRAP_ULONG, 2), groups, error))
           && clwrap_job_run (job, 0, groups, error, clwrap_inout (parts), n, chunk)))
    return FALSE;
  return clwrap_job_run (job, 1, groups, error,
                         keeps_rest ? clwrap_overwrite (out) : clwrap_inout (out),
                         clwrap_overwrite (count), clwrap_optional (parts, CLWRAP_READ), n, chunk,
                         clwrap_array_get_length (out));
}

gboolean
clwrap_partitionv (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapArray *count,
                   const char *predicate, const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapOutput result = { NULL, predicate, NULL };
  ClwrapExpressions expressions = { .results = &result,
                                    .n_results = 1,
                                    .role = "predicate",
                                    .value = CLWRAP_BOOL,
                                    .x = in,
                                    .args = args,
                                    .n_args = n_args };

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && count != NULL, FALSE);
  g_return_val_if_fail (predicate != NULL && (args != NULL || n_args == 0), FALSE);

  return start (&job, "partition", context, in, out, count, error)
         && clwrap_job_check_length (&job, "out", out, clwrap_array_get_length (in), error)
         && clwrap_job_set_expressions (&job, &expressions, error)
         && launch (&job, TRUE, in, out, count, error);
}

static gboolean
unique (const char *name, ClwrapContext *context, const ClwrapRunsCall *call, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapPlaces places = { .shape = call->keys->shape, .others = { call->out_keys } };

  /* Kernels with operands have at least one expression. */
  ClwrapOutput unused = { NULL, "1", NULL };
  ClwrapExpressions expressions = { .results = &unused, .n_results = 1, .value = CLWRAP_BOOL };

  if (!start (&job, name, context, call->keys, call->out_keys, call->count, error)
      || !clwrap_job_set_expressions (&job, &expressions, error)
      || !clwrap_job_add_keys (&job, "in", call->keys, error))
    return FALSE;
  return call->may_stream && clwrap_job_may_need_pieces (&job, &places)
             ? clwrap_cut_runs_run (&job, call, unique, error)
             : launch (&job, FALSE, call->keys, call->out_keys, call->count, error);
}

gboolean
clwrap_unique (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapArray *count,
               GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && count != NULL, FALSE);

  return unique ("unique", context,
                 &(ClwrapRunsCall){ CLWRAP_RUNS_REDUCE, in, .out_keys = out, .count = count,
                                    .may_stream = TRUE },
                 error);
}
