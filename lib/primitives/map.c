/* The primitives that evaluate an expression for each element: map, iota and stencil. */
#include "primitives/expression.h"

/* An offset past this is rare, and would leave few places far enough from the edges. */
#define MAX_REACH 64

static const ClwrapKernelSet map_kernels = {
  .files = { "operands.cl", "stream.cl", "map.cl" },
  .kernels = { "map" },
};
static const ClwrapKernelSet stencil_kernels = {
  .files = { "window.cl", "operands.cl", "stream.cl", "stencil.cl" },
  .kernels = { "stencil" },
};

static ClwrapExpression
expression_into (ClwrapArray *out, const char *text, const ClwrapArg *args, gsize n_args)
{
  return (ClwrapExpression){ .text = text,
                             .role = "expression",
                             .args = args,
                             .n_args = n_args,
                             .length = clwrap_array_get_length (out),
                             .cols = clwrap_array_get_cols (out),
                             .result = clwrap_type_of (out),
                             .out = { out },
                             .in_place = TRUE };
}

static gboolean
map (ClwrapContext *context, const char *name, ClwrapArray *out, const char *text,
     const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapExpression expression = expression_into (out, text, args, n_args);
  gsize n = expression.length;
  gboolean aliased;
  gsize chunk;

  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_MAP, name, error)
      || !clwrap_job_check_number (&job, "out", expression.result, error)
      || !clwrap_job_set_expression (&job, &expression, &aliased, error)
      || !clwrap_job_build (&job, &map_kernels, 0, error))
    return FALSE;
  chunk = clwrap_job_chunk (&job, n);
  return clwrap_job_run (&job, 0, clwrap_divide_up (n, chunk), error,
                         aliased ? clwrap_inout (out) : clwrap_overwrite (out), n, chunk,
                         clwrap_wants_streaming_stores (out, aliased));
}

gboolean
clwrap_mapv (ClwrapContext *context, ClwrapArray *out, const char *expression,
             const ClwrapArg *args, gsize n_args, GError **error)
{
  g_return_val_if_fail (context != NULL && out != NULL && expression != NULL, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);

  return map (context, "map", out, expression, args, n_args, error);
}

gboolean
clwrap_iota (ClwrapContext *context, ClwrapArray *out, gint64 start, gint64 step, GError **error)
{
  const ClwrapArg args[] = { clwrap_value (start), clwrap_value (step) };

  g_return_val_if_fail (context != NULL && out != NULL, FALSE);

  return map (context, "iota", out, "(long) (a + i * b)", args, G_N_ELEMENTS (args), error);
}

gboolean
clwrap_stencilv (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapEdge edge,
                 ClwrapArg outside, const char *expression, const ClwrapArg *args, gsize n_args,
                 GError **error)
{
  static const char *const edges[] = { [CLWRAP_EDGE_CLAMP] = "EDGE_CLAMP",
                                       [CLWRAP_EDGE_CYCLIC] = "EDGE_CYCLIC",
                                       [CLWRAP_EDGE_CONSTANT] = "EDGE_CONSTANT" };
  g_auto (ClwrapJob) job = { 0 };
  ClwrapExpression source;
  gsize rows, cols, work, groups, reach[2];
  gboolean aliased, tall;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && expression != NULL, FALSE);
  g_return_val_if_fail (edge >= CLWRAP_EDGE_CLAMP && edge <= CLWRAP_EDGE_CONSTANT, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);

  rows = clwrap_array_get_rows (in);
  cols = clwrap_array_get_cols (in);
  source = expression_into (out, expression, args, n_args);
  source.x = in;
  source.has_window = TRUE;
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_STENCIL, "stencil", error)
      || !clwrap_job_check_number (&job, "out", source.result, error)
      || !clwrap_job_check_shape (&job, out, rows, cols, error)
      || !clwrap_job_set_expression (&job, &source, &aliased, error))
    return FALSE;

  clwrap_snippet_find_reach (expression, MAX_REACH, reach);
  tall = job.path != CLWRAP_PATH_CPU && rows >= job.shape.items;
  clwrap_job_define (&job, edges[edge], "1");
  clwrap_job_define_number (&job, "REACH_ROWS", reach[0]);
  clwrap_job_define_number (&job, "REACH_COLS", reach[1]);
  clwrap_job_define_number (&job, "TALL", tall != FALSE);
  if (!clwrap_job_build (&job, &stencil_kernels, 0, error))
    return FALSE;

  /* A CPU's kernel is told the length of a chunk, and the others the number of tiles. */
  if (job.path == CLWRAP_PATH_CPU)
    {
      work = clwrap_job_chunk (&job, source.length);
      groups = clwrap_divide_up (source.length, work);
    }
  else
    {
      work =
          tall ? clwrap_divide_up (rows, job.shape.items) * clwrap_divide_up (cols, job.shape.group)
               : rows * clwrap_divide_up (cols, clwrap_job_tile (&job));
      groups = MIN (work, clwrap_job_groups_for (&job, G_MAXSIZE));
    }
  return clwrap_job_run (&job, 0, groups, error,
                         aliased ? clwrap_inout (out) : clwrap_overwrite (out), rows, work,
                         clwrap_wants_streaming_stores (out, aliased),
                         edge == CLWRAP_EDGE_CONSTANT ? outside : clwrap_arg_signed (0));
}
