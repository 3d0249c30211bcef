/* The reduction of each segment of an array.  It launches kernels/segments.cl. */
#include "primitives/arguments.h"
#include "primitives/bindings.h"
#include "primitives/offsets.h"
#include "primitives/op.h"
#include "primitives/places.h"
#include "primitives/portable-job.h"
#include "primitives/runs.h"

/* Reducing a segment by itself costs a work-group about as much as reading this many elements. */
#define LONG_SEGMENT 4096

static const ClwrapKernelSet cpu_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "fold.cl", "segments.cl" },
  .kernels = { "reduce_segments", "finish_segments" },
};
static const ClwrapKernelSet portable_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "masks.cl", "segmented-scan.cl",
             "segments.cl" },
  .kernels = { "reduce_segments", "finish_segments" },
};

static gboolean
launch (ClwrapJob *job, ClwrapArray *offsets, gsize n, GError **error)
{
  gsize segments = clwrap_array_get_length (offsets) - 1;
  gsize acc_size = clwrap_bindings_acc_size (&job->spec), end_steps = 1, tile_items, groups;
  ClwrapArray *firsts = NULL, *ends = NULL;

  clwrap_job_label (job, offsets, "offsets");
  if (job->path != CLWRAP_PATH_CPU)
    {
      if ((offsets = clwrap_job_clean_offsets (job, offsets, n, error)) == NULL)
        return FALSE;
      if (n / MAX (segments, 1) >= LONG_SEGMENT)
        {
          clwrap_job_take_path (job, job->path, CLWRAP_PRIMITIVE_LONG_SEGMENTS);
          end_steps = LONG_SEGMENT;
        }
      if (end_steps == 1 || !clwrap_job_try_wide_loads (job))
        clwrap_job_fit_items (job, acc_size);
    }
  clwrap_job_define_number (job, "END_STEPS", end_steps);
  clwrap_job_define (job, "OFFSET", clwrap_type_get_name (clwrap_type_of (offsets)));
  tile_items = end_steps == 1 ? job->shape.items : 0;
  if (!(job->path == CLWRAP_PATH_CPU
            ? clwrap_job_build (job, &cpu_kernels, 0, error)
            : clwrap_job_build (job, &portable_kernels,
                                (tile_items + 6) * acc_size + tile_items + 8, error)))
    return FALSE;
  groups = clwrap_job_groups_for (job, n + segments * end_steps);
  if (groups > 1
      && !((firsts = clwrap_job_scratch (job, CLWRAP_ULONG, groups, error))
           && (ends = clwrap_job_scratch (job, CLWRAP_UCHAR, 2 * groups * acc_size, error))))
    return FALSE;

  /* Of two launches, neither writes every result. */
  return clwrap_job_run_into (job, 0, segments > 0 ? groups : 0,
                              groups > 1 ? CLWRAP_READ_WRITE : CLWRAP_OVERWRITE, error,
                              clwrap_optional (firsts, CLWRAP_READ_WRITE),
                              clwrap_optional (ends, CLWRAP_READ_WRITE), offsets, segments, n)
         && (groups == 1 || segments == 0
             || clwrap_job_run_into (job, 1, groups, CLWRAP_READ_WRITE, error, firsts, ends,
                                     offsets, segments, n));
}

gboolean
clwrap_reduce_segments (ClwrapContext *context, ClwrapArray *in, ClwrapArray *offsets,
                        ClwrapArray *out, ClwrapOp *op, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapArray *results = out;
  gsize n;

  g_return_val_if_fail (context != NULL && in != NULL && offsets != NULL, FALSE);
  g_return_val_if_fail (out != NULL && op != NULL, FALSE);

  n = clwrap_array_get_length (in);
  if (!clwrap_job_start_portably (&job, context, CLWRAP_PRIMITIVE_SEGMENTS, "reduce-segments",
                                  error)
      || !clwrap_job_check_offsets (&job, offsets, error)
      || !clwrap_job_check_length (&job, "out", out, clwrap_array_get_length (offsets) - 1, error)
      || !clwrap_job_set_values (&job, "in", in, "out", out, op, error)
      || (clwrap_op_is_arg (op) && !clwrap_job_check_integer (&job, "out", out, n, error)))
    return FALSE;

  /* An input that out overlaps stays as it is until both launches have been accepted. */
  if ((clwrap_array_overlap (in, out) != CLWRAP_OVERLAP_NONE
       || clwrap_array_overlap (offsets, out) != CLWRAP_OVERLAP_NONE)
      && (results = job.targets[0].array =
              clwrap_job_scratch (&job, out->type, clwrap_array_get_length (out), error))
             == NULL)
    return FALSE;
  if (!clwrap_job_place (&job, &(ClwrapPlaces){ .shape = in->shape, .others = { offsets } }, error)
      || !launch (&job, offsets, n, error))
    return FALSE;
  if (results == out || clwrap_array_copy_from (out, context, results, error))
    return TRUE;
  g_prefix_error (error, "%s: argument 'out': ", job.name);
  return FALSE;
}
