/* Reductions of arrays, of rows or columns, and of expressions.  It launches kernels/reduce.cl. */
#include "primitives/expression.h"
#include "primitives/op.h"

/* Columns that a CPU's work-item walks side by side: enough to vectorize and to prefetch. */
#define CPU_STRIP 512

/* A GPU gives a row up to this long to one work-item, since most of a work-group would idle. */
#define SHORT_ROW 64

/* The size of an Acc that holds an index. */
#define ARG_SIZE 16

static const ClwrapKernelSet whole_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "reduce.cl" },
  .kernels = { "reduce" },
  .few_builtins = TRUE,
};
static const ClwrapKernelSet parts_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "reduce.cl",
             "reduce-parts.cl" },
  .kernels = { "reduce", "reduce_parts" },
  .few_builtins = TRUE,
};

typedef struct
{
  const char *name;
  ClwrapExpression expression;
  ClwrapType compared; /* the type in which an arg-min compares */
  ClwrapOp *op;
  ClwrapAxis axis; /* 0 for everything at once */
  gsize outputs;
  gsize length; /* of each sequence */
} Reduction;

static gboolean
check (ClwrapJob *job, const Reduction *reduction, ClwrapArray *out, GError **error)
{
  if (!clwrap_job_check_length (job, "out", out, reduction->outputs, error))
    return FALSE;
  if (reduction->length == 0 && reduction->outputs > 0 && clwrap_op_needs_elements (reduction->op))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE, "%s",
                            "there is no minimum or maximum of no elements");
  if (clwrap_op_is_arg (reduction->op))
    return clwrap_job_check_integer (job, "out", out, MAX (reduction->length, 1) - 1, error);
  return clwrap_job_check_number (job, "out", clwrap_type_of (out), error);
}

/* How many sequences a work-item walks, or 0 if work-groups share them. */
static gsize
choose_strip (const ClwrapJob *job, const Reduction *reduction)
{
  if (job->path == CLWRAP_PATH_CPU)
    return reduction->axis == CLWRAP_EACH_COLUMN ? CPU_STRIP : 0;
  return reduction->axis == CLWRAP_EACH_COLUMN
         || (reduction->axis == CLWRAP_EACH_ROW && reduction->length <= SHORT_ROW);
}

/* How the sequences are cut, and for how many work-groups. */
typedef struct
{
  gsize groups;
  gsize chunk;
  gsize parts;
} Cut;

static Cut
cut_sequences (ClwrapJob *job, const Reduction *reduction, gsize strip)
{
  gsize outputs = MAX (reduction->outputs, 1);
  gsize length = MAX (reduction->length, 1);
  gsize groups = clwrap_job_groups_for (job, length * outputs);
  gsize units = strip > 0 ? clwrap_divide_up (outputs, strip) : outputs;
  gsize units_per_group = strip > 0 ? job->shape.group : 1;
  gsize step = strip > 0 ? 16 : clwrap_job_tile (job);
  gsize steps = clwrap_divide_up (length, step);

  /* Sequences are cut only as far as it takes to keep the device busy. */
  gsize chunk = step * clwrap_divide_up (steps, clwrap_divide_up (groups * units_per_group, units));
  gsize parts = clwrap_divide_up (length, chunk);

  if (job->path != CLWRAP_PATH_CPU)
    groups = MIN (clwrap_divide_up (units * parts, units_per_group),
                  clwrap_job_groups_for (job, G_MAXSIZE));
  return (Cut){ groups, chunk, parts };
}

/* The build may shrink the work-groups, and a sequence that was whole may then be cut. */
static gboolean
build (ClwrapJob *job, const Reduction *reduction, gsize strip, gsize acc_size, Cut *cut,
       GError **error)
{
  *cut = cut_sequences (job, reduction, strip);
  do
    {
      if (!clwrap_job_build (job, cut->parts > 1 ? &parts_kernels : &whole_kernels, 2 * acc_size,
                             error))
        return FALSE;
      *cut = cut_sequences (job, reduction, strip);
    }
  while (cut->parts > 1 && job->spec.kernel_set != &parts_kernels);
  return TRUE;
}

static gboolean
launch (ClwrapJob *job, const Reduction *reduction, Cut cut, gsize acc_size, ClwrapArray *out,
        GError **error)
{
  gsize outputs = reduction->outputs;
  ClwrapArray *partials = NULL;

  if (cut.parts > 1
      && (partials = clwrap_job_scratch (job, CLWRAP_UCHAR, outputs * cut.parts * acc_size, error))
             == NULL)
    return FALSE;
  if (!clwrap_job_run (job, 0, cut.groups, error,
                       clwrap_optional (cut.parts == 1 ? out : NULL, CLWRAP_OVERWRITE),
                       clwrap_optional (partials, CLWRAP_READ_WRITE), outputs, reduction->length,
                       cut.parts, cut.chunk))
    return FALSE;
  return cut.parts == 1
         || clwrap_job_run (job, 1, MIN (outputs, cut.groups), error, clwrap_overwrite (out),
                            partials, outputs, cut.parts);
}

static gboolean
reduce (ClwrapContext *context, Reduction *reduction, ClwrapArray *out, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  gboolean is_arg = clwrap_op_is_arg (reduction->op);
  ClwrapType type = is_arg ? reduction->compared : clwrap_type_of (out);
  gsize acc_size = is_arg ? ARG_SIZE : CLWRAP_TYPE_SIZE (type);
  gsize strip;
  Cut cut;

  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_REDUCE, reduction->name, error)
      || !check (&job, reduction, out, error))
    return FALSE;
  reduction->expression.result = type;
  reduction->expression.out[0] = out;
  clwrap_job_set_op (&job, reduction->op, type);
  clwrap_job_define_type (&job, "OUT", clwrap_type_of (out));
  if ((strip = choose_strip (&job, reduction)) > 0)
    {
      clwrap_job_define_number (&job, "STRIP", strip);
      clwrap_job_define_number (&job, "BY_COLUMN", reduction->axis == CLWRAP_EACH_COLUMN);
    }
  return clwrap_job_set_expression (&job, &reduction->expression, NULL, error)
         && build (&job, reduction, strip, acc_size, &cut, error)
         && (reduction->outputs == 0 || launch (&job, reduction, cut, acc_size, out, error));
}

static Reduction
reduction_of (ClwrapArray *in, ClwrapOp *op)
{
  gsize n = clwrap_array_get_length (in);

  return (Reduction){ .name = "reduce",
                      .expression = { .text = "x", .x = in, .length = n, .cols = n },
                      .compared = clwrap_type_of (in),
                      .op = op,
                      .outputs = 1,
                      .length = n };
}

gboolean
clwrap_reduce (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
               GError **error)
{
  Reduction reduction;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && op != NULL, FALSE);

  reduction = reduction_of (in, op);
  return reduce (context, &reduction, out, error);
}

gboolean
clwrap_reduce_axis (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
                    ClwrapAxis axis, GError **error)
{
  Reduction reduction;
  gsize rows, cols;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && op != NULL, FALSE);
  g_return_val_if_fail (axis == CLWRAP_EACH_ROW || axis == CLWRAP_EACH_COLUMN, FALSE);

  rows = clwrap_array_get_rows (in);
  cols = clwrap_array_get_cols (in);
  reduction = reduction_of (in, op);
  reduction.outputs = axis == CLWRAP_EACH_ROW ? rows : cols;
  reduction.length = axis == CLWRAP_EACH_ROW ? cols : rows;
  reduction.axis = reduction.outputs == 1 ? 0 : axis;
  return reduce (context, &reduction, out, error);
}

gboolean
clwrap_map_reducev (ClwrapContext *context, ClwrapArray *out, ClwrapOp *op, const char *expression,
                    const ClwrapArg *args, gsize n_args, GError **error)
{
  Reduction reduction = {
    .name = "map-reduce",
    .expression = { .text = expression, .role = "expression", .args = args, .n_args = n_args },
    .op = op,
    .outputs = 1
  };

  g_return_val_if_fail (context != NULL && out != NULL && op != NULL && expression != NULL, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);

  if (!clwrap_expression_measure (&reduction.expression))
    return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT,
                        "map-reduce: no operand is an array, so nothing gives the length");
  reduction.compared = clwrap_operands_common_type (args, n_args);
  reduction.length = reduction.expression.length;
  return reduce (context, &reduction, out, error);
}

gboolean
clwrap_dot (ClwrapContext *context, ClwrapArray *a, ClwrapArray *b, ClwrapArray *out,
            GError **error)
{
  const ClwrapArg args[] = { clwrap_arg_array (a), clwrap_arg_array (b) };

  /* T is unsigned for an integer sum, so the product wraps too. */
  Reduction reduction = {
    .name = "dot",
    .expression = { .text = "1u * (T) (RESULT) a * (T) (RESULT) b", .args = args, .n_args = 2 },
    .op = CLWRAP_OP_SUM,
    .outputs = 1
  };

  g_return_val_if_fail (context != NULL && a != NULL && b != NULL && out != NULL, FALSE);

  reduction.length = clwrap_array_get_length (a);
  reduction.expression.length = reduction.expression.cols = reduction.length;
  if (clwrap_array_get_length (b) != reduction.length)
    return clwrap_fail (error, CLWRAP_ERROR_RANGE, "dot: 'a' has length %zu, but 'b' has %zu",
                        reduction.length, clwrap_array_get_length (b));
  return reduce (context, &reduction, out, error);
}

gboolean
clwrap_reduce_read (ClwrapContext *context, ClwrapArray *in, ClwrapType type, gpointer result,
                    ClwrapOp *op, GError **error)
{
  g_autoptr (ClwrapArray) out = NULL;

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return (out = clwrap_array_new (context, type, 1, error))
         && clwrap_reduce (context, in, out, op, error)
         && clwrap_array_read (out, 0, 1, result, error);
}

gboolean
clwrap_map_reduce_readv (ClwrapContext *context, ClwrapType type, gpointer result, ClwrapOp *op,
                         const char *expression, const ClwrapArg *args, gsize n_args,
                         GError **error)
{
  g_autoptr (ClwrapArray) out = NULL;

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return (out = clwrap_array_new (context, type, 1, error))
         && clwrap_map_reducev (context, out, op, expression, args, n_args, error)
         && clwrap_array_read (out, 0, 1, result, error);
}

gboolean
clwrap_dot_read (ClwrapContext *context, ClwrapArray *a, ClwrapArray *b, ClwrapType type,
                 gpointer result, GError **error)
{
  g_autoptr (ClwrapArray) out = NULL;

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return (out = clwrap_array_new (context, type, 1, error))
         && clwrap_dot (context, a, b, out, error) && clwrap_array_read (out, 0, 1, result, error);
}
