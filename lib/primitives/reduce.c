/* Reductions of arrays and of expressions, over any of their dimensions.  It launches
 * kernels/reduce.cl or kernels/reduce-once.cl. */
#include "base/process.h"
#include "memory-object/read-result.h"
#include "primitives/arguments.h"
#include "primitives/bindings.h"
#include "primitives/cut-reduce.h"
#include "primitives/expression.h"
#include "primitives/fallback.h"
#include "primitives/op.h"
#include "primitives/places.h"
#include "primitives/repeat.h"

/* Columns that a CPU's work-item walks side by side: enough to vectorize and to prefetch, as far as
 * their accumulators fit its first cache. */
#define CPU_STRIP 512
#define CPU_STRIP_BYTES 16384

/* A GPU gives a row up to this long to one work-item, since most of a work-group would idle. */
#define SHORT_ROW 64

/* One launch combines the results of up to so many work-groups, if each is small.  A sequence that
 * takes little longer to read than a launch does is cut for no more of them.  Nor is one that is
 * read with wide loads, of which so many keep a GPU's memory busy. */
#define MOST_PARTS_AT_ONCE 512
#define LARGEST_ACC_AT_ONCE 16
#define SHORT_SEQUENCE (1 << 23)

static const ClwrapKernelSet once_kernels = {
  .files = { "operands.cl", "op.cl", "group.cl", "reduce-range.cl", "reduce-once.cl" },
  .kernels = { "reduce" },
  .few_builtins = TRUE,
};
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

/* The sequences that are reduced, in the terms of kernels/reduce.cl. */
typedef struct
{
  gsize outputs;
  gsize length;
  gsize spread;
  gboolean by_column;
  gsize strip; /* how many of them a work-item walks, or 0 if work-groups share them */
} Sequences;

static Sequences
find_sequences (ClwrapExtents shape, ClwrapOver over)
{
  gsize kept_planes = over & CLWRAP_OVER_PLANES ? 1 : shape.planes;
  gsize kept_rows = over & CLWRAP_OVER_ROWS ? 1 : shape.rows;
  gsize kept_cols = over & CLWRAP_OVER_COLS ? 1 : shape.cols;
  gsize outputs = kept_planes * kept_rows * kept_cols;
  gsize length = clwrap_extents_count (shape) / MAX (outputs, 1);

  if (outputs <= 1 || length == 0)
    return (Sequences){ .outputs = outputs, .length = length, .spread = 1 };
  if (over == (CLWRAP_OVER_PLANES | CLWRAP_OVER_COLS))
    return (Sequences){ .outputs = outputs, .length = shape.cols, .spread = shape.planes };
  if (over == CLWRAP_OVER_PLANES)
    return (
        Sequences){ .outputs = outputs, .length = length, .spread = outputs, .by_column = TRUE };
  return (Sequences){
    .outputs = outputs, .length = length, .spread = kept_cols, .by_column = kept_cols > 1
  };
}

/* The runs that make up one sequence. */
static gsize
count_runs (const Sequences *sequences)
{
  return sequences->by_column ? 1 : sequences->spread;
}

static gboolean
check_targets (ClwrapJob *job, const Sequences *sequences, GError **error)
{
  gsize length = sequences->length * count_runs (sequences);

  for (guint k = 0; k < job->spec.n_targets; k++)
    {
      const ClwrapOp *op = job->spec.operators[k].op;
      const char *name = job->spec.targets[k].name;
      ClwrapArray *out = job->targets[k].array;

      if (!clwrap_job_check_length (job, name, out, sequences->outputs, error))
        return FALSE;
      if (length == 0 && sequences->outputs > 0 && clwrap_op_compares (op))
        return clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE, "%s",
                                "there is no minimum or maximum of no elements");
      if (clwrap_op_is_arg (op)
          && !clwrap_job_check_integer (job, name, out, MAX (length, 1) - 1, error))
        return FALSE;
    }
  return TRUE;
}

static gsize
choose_strip (const ClwrapJob *job, const Sequences *sequences, gsize acc_size)
{
  if (job->path == CLWRAP_PATH_CPU)
    return sequences->by_column ? MIN (CPU_STRIP, CPU_STRIP_BYTES / acc_size) : 0;
  return sequences->by_column || (sequences->outputs > 1 && sequences->length <= SHORT_ROW);
}

/* How the sequences are cut, and for how many work-groups. */
typedef struct
{
  gsize groups;
  gsize chunk;
  gsize parts;
} Cut;

static Cut
cut_sequences (ClwrapJob *job, const Sequences *sequences)
{
  gsize outputs = MAX (sequences->outputs, 1), length = MAX (sequences->length, 1);
  gsize runs = count_runs (sequences), strip = sequences->strip;

  if (outputs == 1 && length <= clwrap_job_tile (job))
    return (Cut){ 1, clwrap_job_tile (job), 1 };

  gsize groups = clwrap_job_groups_for (job, length * runs * outputs);
  gsize units = sequences->by_column
                    ? outputs / sequences->spread * clwrap_divide_up (sequences->spread, strip)
                    : outputs * runs;
  gsize units_per_group = strip > 0 ? job->shape.group : 1;
  gsize step = strip > 0 ? CLWRAP_SHORTEST_CHUNK : clwrap_job_tile (job);
  gsize steps = clwrap_divide_up (length, step);

  /* Runs are cut only as far as it takes to keep the device busy. */
  gsize chunk = step * clwrap_divide_up (steps, clwrap_divide_up (groups * units_per_group, units));
  gsize parts = clwrap_divide_up (length, chunk);

  if (job->path != CLWRAP_PATH_CPU)
    groups = MIN (clwrap_divide_up (units * parts, units_per_group),
                  clwrap_job_groups_for (job, G_MAXSIZE));
  return (Cut){ groups, chunk, parts * runs };
}

/* The build may shrink the work-groups, and a sequence that was whole may then be cut. */
static gboolean
build (ClwrapJob *job, const Sequences *sequences, gsize acc_size, Cut *cut, GError **error)
{
  clwrap_job_define_number (job, "BY_COLUMN", sequences->by_column != FALSE);
  if (sequences->strip > 0)
    clwrap_job_define_number (job, "STRIP", sequences->strip);
  *cut = cut_sequences (job, sequences);
  do
    {
      if (!clwrap_job_build (job, cut->parts > 1 ? &parts_kernels : &whole_kernels, 2 * acc_size,
                             error))
        return FALSE;
      *cut = cut_sequences (job, sequences);
    }
  while (cut->parts > 1 && job->spec.kernel_set != &parts_kernels);
  return TRUE;
}

static gboolean
launch (ClwrapJob *job, const Sequences *sequences, Cut cut, gsize acc_size, GError **error)
{
  gsize outputs = sequences->outputs;
  ClwrapArray *partials = NULL;

  if (cut.parts > 1
      && (partials = clwrap_job_scratch (job, CLWRAP_UCHAR, outputs * cut.parts * acc_size, error))
             == NULL)
    return FALSE;
  if (!clwrap_job_run_into (job, 0, cut.groups, cut.parts == 1 ? CLWRAP_OVERWRITE : 0, error,
                            clwrap_optional (partials, CLWRAP_READ_WRITE), outputs,
                            sequences->length, sequences->spread, cut.parts, cut.chunk))
    return FALSE;
  return cut.parts == 1
         || clwrap_job_run_into (job, 1, MIN (outputs, cut.groups), CLWRAP_OVERWRITE, error,
                                 partials, outputs, cut.parts);
}

static gboolean
suits_one_launch (ClwrapJob *job, const Sequences *sequences, gsize acc_size, gboolean loads_wide)
{
  gsize groups = clwrap_job_groups_for (job, sequences->length);
  gboolean cuts_loops = (job->context->device->quirks & CLWRAP_QUIRK_CUTS_LOOPS_SHORT) != 0;

  return sequences->outputs == 1 && acc_size <= LARGEST_ACC_AT_ONCE && groups > 1
         && (groups <= MOST_PARTS_AT_ONCE || sequences->length <= SHORT_SEQUENCE
             || (loads_wide && !cuts_loops));
}

/* See kernels/reduce-once.cl. */
static gboolean
reduce_in_one_launch (ClwrapJob *job, gsize length, gsize acc_size, GError **error)
{
  gsize parts, chunk, first_zero;
  ClwrapArray *zeros;

  if (!clwrap_job_build (job, &once_kernels, 2 * acc_size, error))
    return FALSE;
  parts = MIN (clwrap_job_groups_for (job, length), MOST_PARTS_AT_ONCE);
  chunk = clwrap_divide_up (length, parts * clwrap_job_tile (job)) * clwrap_job_tile (job);
  parts = clwrap_divide_up (length, chunk);
  return (zeros = clwrap_job_zeros (job, CLWRAP_UINT, 1 + parts * clwrap_divide_up (acc_size, 2),
                                    &first_zero, error))
         && clwrap_job_run_into (job, 0, parts, CLWRAP_OVERWRITE, error, zeros, first_zero, length,
                                 chunk);
}

static gboolean
reduce_on_path (ClwrapJob *job, gconstpointer data, GError **error)
{
  Sequences sequences = *(const Sequences *) data;
  gsize acc_size = clwrap_bindings_acc_size (&job->spec);
  gboolean loads_wide = sequences.outputs == 1 && clwrap_job_try_wide_loads (job);
  Cut cut;

  sequences.strip = choose_strip (job, &sequences, acc_size);
  if (!loads_wide && job->path != CLWRAP_PATH_CPU)
    clwrap_job_scale_items (job, FALSE);
  if (clwrap_op_is_arg (job->spec.operators[0].op)
      && clwrap_path_for (job->context->device) == CLWRAP_PATH_NVIDIA)
    clwrap_job_define (job, "ON_NVIDIA", "1");
  clwrap_job_fit_group (job, 2 * acc_size);
  if (suits_one_launch (job, &sequences, acc_size, loads_wide))
    return reduce_in_one_launch (job, sequences.length, acc_size, error);
  return build (job, &sequences, acc_size, &cut, error)
         && (sequences.outputs == 0 || launch (job, &sequences, cut, acc_size, error));
}

static gboolean
reduce_places (ClwrapJob *job, ClwrapExtents shape, gconstpointer over, GError **error)
{
  Sequences sequences = find_sequences (shape, *(const ClwrapOver *) over);

  return clwrap_job_place (job, &(ClwrapPlaces){ .shape = shape }, error)
         && clwrap_job_run_with_fallback (job, reduce_on_path, &sequences, error);
}

static gboolean
run_job (ClwrapJob *job, ClwrapContext *context, const char *name,
         const ClwrapExpressions *expressions, ClwrapOver over, GError **error)
{
  ClwrapPlaces places = { 0 };
  Sequences sequences;

  if (!clwrap_job_start (job, context, CLWRAP_PRIMITIVE_REDUCE, name, error)
      || !clwrap_job_set_expressions (job, expressions, error)
      || !clwrap_job_find_shape (job, &places.shape, error))
    return FALSE;
  sequences = find_sequences (places.shape, over);
  if (!check_targets (job, &sequences, error))
    return FALSE;
  return clwrap_job_may_need_pieces (job, &places)
             ? clwrap_cut_reduce_run (job, &places, &over, reduce_places, error)
             : reduce_places (job, places.shape, &over, error);
}

static gboolean
reduce (ClwrapContext *context, const char *name, const ClwrapExpressions *expressions,
        ClwrapOver over, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };

  return run_job (&job, context, name, expressions, over, error);
}

static gboolean
reduce_and_note (const ClwrapRepeatable *call, const ClwrapExpressions *expressions, GError **error)
{
  ClwrapJobLaunch launch;
  g_auto (ClwrapJob) job = { .first_launch = &launch };

  if (!run_job (&job, call->context, call->name, expressions, CLWRAP_OVER_ALL, error))
    return FALSE;
  clwrap_repeat_note (call, &job);
  return TRUE;
}

static gboolean
reduce_array (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
              ClwrapOver over, GError **error)
{
  ClwrapOutput result = { out, "x", op };
  ClwrapExpressions expressions = { .results = &result, .n_results = 1, .x = in };
  ClwrapRepeatable call = { context, "reduce", 0, { in, out } };
  gboolean succeeded;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && op != NULL, FALSE);

  if ((call.variant = op->builtin) == 0 || over != CLWRAP_OVER_ALL)
    return reduce (context, call.name, &expressions, over, error);
  return clwrap_repeat_try (&call, &succeeded, error)
             ? succeeded
             : reduce_and_note (&call, &expressions, error);
}

gboolean
clwrap_reduce (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
               GError **error)
{
  return reduce_array (context, in, out, op, CLWRAP_OVER_ALL, error);
}

gboolean
clwrap_reduce_axis (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapOp *op,
                    ClwrapAxis axis, GError **error)
{
  g_return_val_if_fail (axis == CLWRAP_EACH_ROW || axis == CLWRAP_EACH_COLUMN, FALSE);

  return reduce_array (
      context, in, out, op,
      axis == CLWRAP_EACH_ROW ? CLWRAP_OVER_COLS : CLWRAP_OVER_PLANES | CLWRAP_OVER_ROWS, error);
}

gboolean
clwrap_reduce_manyv (ClwrapContext *context, const ClwrapOutput *results, gsize n_results,
                     ClwrapOver over, const ClwrapArg *args, gsize n_args, GError **error)
{
  ClwrapExpressions expressions = {
    .results = results, .n_results = n_results, .role = "expression", .args = args, .n_args = n_args
  };

  g_return_val_if_fail (context != NULL && (results != NULL || n_results == 0), FALSE);
  g_return_val_if_fail (over >= CLWRAP_OVER_COLS && over <= CLWRAP_OVER_ALL, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);
  for (gsize k = 0; k < MIN (n_results, CLWRAP_MAX_RESULTS); k++)
    g_return_val_if_fail (
        results[k].out != NULL && results[k].expression != NULL && results[k].op != NULL, FALSE);

  return n_results == 0 || reduce (context, "map-reduce", &expressions, over, error);
}

gboolean
clwrap_map_reducev (ClwrapContext *context, ClwrapArray *out, ClwrapOp *op, const char *expression,
                    const ClwrapArg *args, gsize n_args, GError **error)
{
  return clwrap_reduce_manyv (context, &(ClwrapOutput){ out, expression, op }, 1, CLWRAP_OVER_ALL,
                              args, n_args, error);
}

/* The product of a and b in the type of out, or NULL if there is none.  T is unsigned for an
 * integer sum, so the product wraps too.  Two vectors give one number by adding their lanes'
 * products. */
static char *
write_product (ClwrapElement a, ClwrapElement b, ClwrapElement out)
{
  const char *type = clwrap_type_is_complex (out.type) ? "T" : clwrap_element_value_name (out);
  guint lanes = CLWRAP_TYPE_LANES (a.type);
  gboolean adds_lanes =
      clwrap_type_is_real (out.type) && lanes > 1 && lanes == CLWRAP_TYPE_LANES (b.type);
  GString *text;

  if (!adds_lanes
      && (clwrap_type_is_struct (out.type) || !clwrap_element_converts (a, out)
          || !clwrap_element_converts (b, out)
          || (!clwrap_type_is_complex (out.type)
              && (clwrap_type_is_complex (a.type) || clwrap_type_is_complex (b.type)))))
    return NULL;
  if (!adds_lanes)
    return g_strconcat ("1u * (T) (", type, ") a * (T) (", type, ") b", NULL);
  text = g_string_new (NULL);
  for (guint k = 0; k < lanes; k++)
    g_string_append_printf (text, "%s1u * (T) (%s) a.s%x * (T) (%s) b.s%x", k > 0 ? " + " : "",
                            type, k, type, k);
  return g_string_free (text, FALSE);
}

gboolean
clwrap_dot (ClwrapContext *context, ClwrapArray *a, ClwrapArray *b, ClwrapArray *out,
            GError **error)
{
  const ClwrapArg args[] = { clwrap_arg_array (a), clwrap_arg_array (b) };
  ClwrapOutput result = { out, NULL, CLWRAP_OP_SUM };
  g_autofree char *product = NULL;

  g_return_val_if_fail (context != NULL && a != NULL && b != NULL && out != NULL, FALSE);

  if (clwrap_array_get_length (a) != clwrap_array_get_length (b))
    return clwrap_fail (error, CLWRAP_ERROR_RANGE, "dot: 'a' has length %zu, but 'b' has %zu",
                        clwrap_array_get_length (a), clwrap_array_get_length (b));
  result.expression = product =
      write_product (clwrap_element_of (a), clwrap_element_of (b), clwrap_element_of (out));
  if (product == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "dot: %s times %s does not give %s",
                        clwrap_element_name (clwrap_element_of (a)),
                        clwrap_element_name (clwrap_element_of (b)),
                        clwrap_element_name (clwrap_element_of (out)));
  return reduce (
      context, "dot",
      &(ClwrapExpressions){ .results = &result, .n_results = 1, .args = args, .n_args = 2 },
      CLWRAP_OVER_ALL, error);
}

/* An array for a result that goes straight on to the host. */
static gboolean
take_result (ClwrapContext *context, ClwrapType type, ClwrapKeptArray *out, GError **error)
{
  gboolean is_new;

  return clwrap_process_check (error)
         && clwrap_kept_array_take (context, type, 1, out, &is_new, error);
}

gboolean
clwrap_reduce_read (ClwrapContext *context, ClwrapArray *in, ClwrapType type, gpointer result,
                    ClwrapOp *op, GError **error)
{
  g_auto (ClwrapKeptArray) out = { 0 };

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return take_result (context, type, &out, error)
         && clwrap_reduce (context, in, out.array, op, error)
         && clwrap_array_read_result (out.array, result, error);
}

gboolean
clwrap_map_reduce_readv (ClwrapContext *context, ClwrapType type, gpointer result, ClwrapOp *op,
                         const char *expression, const ClwrapArg *args, gsize n_args,
                         GError **error)
{
  g_auto (ClwrapKeptArray) out = { 0 };

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return take_result (context, type, &out, error)
         && clwrap_map_reducev (context, out.array, op, expression, args, n_args, error)
         && clwrap_array_read_result (out.array, result, error);
}

gboolean
clwrap_dot_read (ClwrapContext *context, ClwrapArray *a, ClwrapArray *b, ClwrapType type,
                 gpointer result, GError **error)
{
  g_auto (ClwrapKeptArray) out = { 0 };

  g_return_val_if_fail (context != NULL && result != NULL, FALSE);

  return take_result (context, type, &out, error) && clwrap_dot (context, a, b, out.array, error)
         && clwrap_array_read_result (out.array, result, error);
}
