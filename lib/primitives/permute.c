/* The primitives that only move elements: gather, scatter and transpose. */
#include "primitives/job.h"

static const ClwrapKernelSet permute_kernels = {
  .files = { "permute.cl" },
  .kernels = { "permute" },
  .few_builtins = TRUE,
};
static const ClwrapKernelSet transpose_kernels = {
  .files = { "transpose.cl" },
  .kernels = { "transpose" },
  .few_builtins = TRUE,
};

static gboolean
set_element (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  if (!clwrap_job_check_movable (job, "in", in, error)
      || !clwrap_job_check_same_type (job, in, out, error))
    return FALSE;
  clwrap_job_define_type (job, "ELEMENT", clwrap_unsigned_type_of_size (clwrap_type_of (in)));
  return TRUE;
}

static gboolean
permute (ClwrapContext *context, gboolean scatter, ClwrapArray *in, ClwrapArray *indices,
         ClwrapArray *out, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  gsize n = clwrap_array_get_length (scatter ? in : out);
  gsize limit = clwrap_array_get_length (scatter ? out : in);
  gsize chunk;

  if (!clwrap_job_start (&job, context,
                         scatter ? CLWRAP_PRIMITIVE_SCATTER : CLWRAP_PRIMITIVE_GATHER,
                         scatter ? "scatter" : "gather", error)
      || !set_element (&job, in, out, error)
      || !clwrap_job_check_integer (&job, "indices", indices, 0, error)
      || !clwrap_job_check_length (&job, "indices", indices, n, error))
    return FALSE;
  if (n == 0)
    return TRUE;
  clwrap_job_define_type (&job, "INDEX", clwrap_type_of (indices));
  clwrap_job_define (&job, "SCATTER", scatter ? "1" : "0");
  if (!clwrap_job_build (&job, &permute_kernels, 0, error)
      || (in = clwrap_job_input (&job, in, out, FALSE, error)) == NULL
      || (indices = clwrap_job_input (&job, indices, out, FALSE, error)) == NULL)
    return FALSE;
  chunk = clwrap_job_chunk (&job, n);
  return clwrap_job_run (&job, 0, clwrap_divide_up (n, chunk), error, in, indices,
                         scatter ? clwrap_inout (out) : clwrap_overwrite (out), n, chunk, limit);
}

gboolean
clwrap_gather (ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
               GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && indices != NULL && out != NULL, FALSE);

  return permute (context, FALSE, in, indices, out, error);
}

gboolean
clwrap_scatter (ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
                GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && indices != NULL && out != NULL, FALSE);

  return permute (context, TRUE, in, indices, out, error);
}

/* The side of a tile that fits the device.  It may lower the shape's group. */
static gsize
choose_side (ClwrapJob *job, gsize element_size)
{
  gsize side = job->shape.tile_side;
  gsize group = MIN (job->shape.group, clwrap_context_get_max_group_size (job->context));

  /* Off a CPU, a work-item's cells are unrolled, so there must not be many. */
  while (side * (side + 1) * element_size > clwrap_job_local_memory (job)
         || (job->path != CLWRAP_PATH_CPU && side * side > 32 * group))
    side /= 2;
  job->shape.group = MIN (job->shape.group, side * side);
  return side;
}

gboolean
clwrap_transpose (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  gsize rows, cols, side, tiles;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL, FALSE);

  rows = clwrap_array_get_rows (in);
  cols = clwrap_array_get_cols (in);
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_TRANSPOSE, "transpose", error)
      || !set_element (&job, in, out, error)
      || !clwrap_job_check_shape (&job, out, cols, rows, error))
    return FALSE;
  if (rows == 0 || cols == 0)
    return TRUE;
  side = choose_side (&job, CLWRAP_TYPE_SIZE (clwrap_type_of (in)));
  tiles = clwrap_divide_up (rows, side) * clwrap_divide_up (cols, side);
  clwrap_job_define_number (&job, "SIDE", side);
  return clwrap_job_build (&job, &transpose_kernels, 0, error)
         && (in = clwrap_job_input (&job, in, out, FALSE, error))
         && clwrap_job_run (&job, 0, MIN (tiles, clwrap_job_groups_for (&job, rows * cols)), error,
                            in, clwrap_overwrite (out), rows, cols);
}
