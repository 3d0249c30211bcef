/* The scatter with an operator.  In general it sorts the values by their indices, and reduces each
 * run.  kernels/scatter-reduce.cl has two shorter ways, for some of the built-in operators. */
#include "primitives/arguments.h"
#include "primitives/bindings.h"
#include "primitives/cut-scatter.h"
#include "primitives/key-order.h"
#include "primitives/op.h"
#include "primitives/places.h"
#include "primitives/portable-job.h"
#include "primitives/runs.h"
#include "primitives/sort.h"

/* Clearing and merging a total costs a CPU a fraction of what sorting an element does. */
#define TOTALS_PER_ELEMENT 4
#define FEW_TOTALS 4096

#define CACHE_LINE 64
#define LOCAL_BINS 4096

static const ClwrapKernelSet cpu_kernels = {
  .files = { "operands.cl", "op.cl", "scatter-reduce.cl" },
  .kernels = { "scatter_reduce", "merge_totals" },
};
static const ClwrapKernelSet atomic_kernels = {
  .files = { "operands.cl", "op.cl", "scatter-reduce.cl" },
  .kernels = { "scatter_reduce" },
};

static gboolean
scatter_into_totals (ClwrapJob *job, gsize n, gsize bins, GError **error)
{
  /* A total is at most two accumulators. */
  gsize pitch = clwrap_divide_up (2 * clwrap_bindings_acc_size (&job->spec) * bins, 2 * CACHE_LINE)
                * 2 * CACHE_LINE;
  gsize chunk, rows, bin_chunk;
  ClwrapArray *totals;

  clwrap_job_define (job, "LOAD_OUT", clwrap_element_loader (job->spec.targets[0].element));
  if (!clwrap_job_build (job, &cpu_kernels, 0, error))
    return FALSE;
  if (n == 0 || bins == 0)
    return TRUE;
  rows = MIN (clwrap_job_groups_for (job, n), MAX (n / bins, 1));
  chunk = clwrap_divide_up (n, rows);
  rows = clwrap_divide_up (n, chunk);
  bin_chunk = clwrap_divide_up (bins, clwrap_job_groups_for (job, bins * rows));
  return (totals = clwrap_job_scratch (job, CLWRAP_UCHAR, rows * pitch, error))
         && clwrap_job_run (job, 0, rows, error, clwrap_inout (totals), pitch, n, chunk, bins)
         && clwrap_job_run_into (job, 1, clwrap_divide_up (bins, bin_chunk), CLWRAP_READ_WRITE,
                                 error, totals, pitch, rows, bin_chunk, bins);
}

static gboolean
scatter_atomically (ClwrapJob *job, gsize n, gsize bins, GError **error)
{
  gsize chunk;

  clwrap_job_define_number (job, "LOCAL_BINS",
                            MIN (LOCAL_BINS, clwrap_job_local_memory (job) / sizeof (guint32)));
  if (!clwrap_job_build (job, &atomic_kernels, 0, error))
    return FALSE;
  chunk = clwrap_job_chunk (job, n);
  return clwrap_job_run_into (job, 0, clwrap_divide_up (n, chunk), CLWRAP_READ_WRITE, error, n,
                              chunk, bins);
}

/* Every bad index becomes `bins`. */
static gboolean
narrow_indices (ClwrapJob *job, ClwrapArray *indices, guint64 bins, ClwrapArray *keys,
                GError **error)
{
  if (clwrap_map (job->context, keys, "min ((ulong) indices, (ulong) bins)", error,
                  clwrap_named ("indices", indices), clwrap_named ("bins", bins)))
    return TRUE;
  g_prefix_error (error, "%s: ", job->name);
  return FALSE;
}

/* Narrow keys take fewer passes to sort. */
static gboolean
scatter_by_sorting (ClwrapJob *job, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
                    ClwrapOp *op, GError **error)
{
  const ClwrapDescription *description = in != NULL ? clwrap_array_get_description (in) : NULL;
  guint64 bins = clwrap_array_get_length (out);
  ClwrapArray *keys, *values = NULL;
  gsize size = 1;

  while (size < sizeof bins && bins >> 8 * size != 0)
    size *= 2;
  if ((keys = clwrap_job_temporary (job, clwrap_unsigned_type_of_size (size),
                                    clwrap_array_get_length (indices), error))
          == NULL
      || (in != NULL && (values = clwrap_job_copy (job, "in", in, error)) == NULL)
      || (description != NULL && !clwrap_array_set_description (values, description, error)))
    return FALSE;
  return narrow_indices (job, indices, bins, keys, error)
         && clwrap_sort_as (job->name, job->context, keys, values, CLWRAP_ASCENDING, error)
         && clwrap_update_by_key (job->name, job->context, keys, values, out, op, error);
}

static gboolean
has_short_way (const ClwrapJob *job, gsize n, gsize bins)
{
  ClwrapType type = job->spec.targets[0].element.type;
  ClwrapBuiltinOp builtin = job->spec.operators[0].op->builtin;

  if (job->path == CLWRAP_PATH_CPU)
    return builtin != 0 && bins / TOTALS_PER_ELEMENT <= MAX (n, FEW_TOTALS);
  return (type == CLWRAP_INT || type == CLWRAP_UINT) && builtin != 0
         && builtin != CLWRAP_BUILTIN_PRODUCT;
}

static gboolean
run (ClwrapContext *context, const ClwrapScatterCall *call, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapArray *in = call->in, *indices = call->indices, *out = call->out;
  ClwrapOp *op = call->op;
  ClwrapPlaces places = { .shape = indices->shape };
  gsize n = clwrap_array_get_length (in != NULL ? in : indices);
  gsize bins = clwrap_array_get_length (out);

  if (clwrap_op_is_arg (op))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "scatter-reduce: an arg-min or arg-max cannot be combined into 'out'");
  if (!clwrap_job_start_portably (&job, context, CLWRAP_PRIMITIVE_SCATTER_REDUCE, "scatter-reduce",
                                  error)
      || !clwrap_job_check_integer (&job, "indices", indices, 0, error)
      || !clwrap_job_check_length (&job, "indices", indices, n, error)
      || !clwrap_job_set_values (&job, "in", in, "out", out, op, error))
    return FALSE;
  clwrap_job_add_sequence (&job, "indices", indices, clwrap_element_of (indices), "INDEX_OPERAND");
  if (call->may_stream && clwrap_job_may_need_pieces (&job, &places))
    return clwrap_cut_scatter_run (&job, call, run, error);
  if (!has_short_way (&job, n, bins))
    return scatter_by_sorting (&job, in, indices, out, op, error);
  if (!clwrap_job_place (&job, &places, error))
    return FALSE;
  return job.path == CLWRAP_PATH_CPU ? scatter_into_totals (&job, n, bins, error)
                                     : scatter_atomically (&job, n, bins, error);
}

gboolean
clwrap_scatter_reduce (ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices,
                       ClwrapArray *out, ClwrapOp *op, GError **error)
{
  g_return_val_if_fail (context != NULL && indices != NULL && out != NULL && op != NULL, FALSE);

  return run (context, &(ClwrapScatterCall){ in, indices, out, op, .may_stream = TRUE }, error);
}
