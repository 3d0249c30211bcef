/* Pieces that are cut along a dimension which the reduction keeps each write their own part of the
 * outputs.  Otherwise each writes one slice of partial results, which are then reduced in turn. For
 * an arg-min or arg-max a piece also finds the value, by which the pieces' indices are compared. */
#include "primitives/cut-reduce.h"

#include "memory-object/array.h"
#include "primitives/bindings.h"
#include "primitives/op.h"

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its reduction */
  ClwrapOver over;
  ClwrapArray *partials[CLWRAP_MAX_RESULTS]; /* for each result, and then for each arg's values */
  guint n_partials;
  guint64 *first_indices; /* of each piece, within a sequence */
} CutReduction;

static ClwrapOver
over_of (ClwrapDimension dimension)
{
  return (ClwrapOver) (CLWRAP_OVER_PLANES >> dimension);
}

static guint
count_args (const ClwrapProgramSpec *spec)
{
  guint count = 0;

  for (guint k = 0; k < spec->n_operators; k++)
    count += (guint) clwrap_op_is_arg (spec->operators[k].op);
  return count;
}

/* A key is made from the widest float that the device has. */
static gboolean
has_unlike_keys (const ClwrapCutJob *cut)
{
  const ClwrapContext *team = cut->work.context;

  for (guint k = 0; k < cut->job->spec.n_formulas; k++)
    for (guint i = 0; cut->job->spec.formulas[k].key != CLWRAP_KEY_NONE && i < team->n_members; i++)
      if (team->members[i]->device->fp64 != team->device->fp64)
        return TRUE;
  return FALSE;
}

/* A piece with several outputs may keep an accumulator for each chunk of a sequence, and keeps one
 * for each row if it reduces planes and columns. */
static void
add_room_for_accumulators (ClwrapCutJob *cut, ClwrapOver over)
{
  const ClwrapProgramSpec *spec = &cut->job->spec;
  ClwrapExtents shape = cut->places.shape;
  gsize size = clwrap_bindings_acc_size (spec) * (count_args (spec) > 0 ? 2 : 1);
  gsize slice = clwrap_cut_job_slice_length (cut);

  if (clwrap_extents_count (cut->target_shape) <= 1)
    return;
  cut->work.scratch += clwrap_divide_up (2 * slice * size, CLWRAP_SHORTEST_CHUNK);
  if (over != (CLWRAP_OVER_PLANES | CLWRAP_OVER_COLS))
    return;
  if (over_of (cut->along) == CLWRAP_OVER_COLS)
    cut->work.fixed_scratch += slice * size;
  else
    cut->work.scratch += slice / shape.cols * size;
}

static const char *
consider (ClwrapCutJob *cut)
{
  const ClwrapProgramSpec *spec = &cut->job->spec;
  ClwrapOver over = ((CutReduction *) cut)->over;
  gboolean is_in_order = TRUE;

  for (ClwrapDimension each = 0; each < CLWRAP_N_DIMENSIONS; each++)
    if (over & over_of (each))
      {
        is_in_order =
            is_in_order
            && (each >= cut->along || *clwrap_extents_along (&cut->target_shape, each) == 1);
        *clwrap_extents_along (&cut->target_shape, each) = 1;
      }
  add_room_for_accumulators (cut, over);
  cut->cuts_targets = (over & over_of (cut->along)) == 0;
  if (cut->cuts_targets)
    return NULL;
  /* Pieces of one slice would leave as many partial results as there were elements. */
  cut->work.granule = 2;
  for (guint k = 0; k < spec->n_operators; k++)
    {
      const ClwrapOp *op = spec->operators[k].op;

      if (!is_in_order && (!op->commutes || clwrap_op_is_arg (op)))
        return "its operator needs the elements in order; reshape the array into shorter rows";
      cut->work.fixed_scratch += clwrap_extents_count (cut->target_shape)
                                 * (CLWRAP_TYPE_SIZE (spec->formulas[k].value.type)
                                    + (clwrap_op_is_arg (op) ? sizeof (guint64) : 0));
    }
  if (spec->n_targets + count_args (spec) > CLWRAP_MAX_RESULTS)
    return "with each arg-min and arg-max counted twice, it has more than 16 results";
  return has_unlike_keys (cut)
             ? "only some members have fp64, and the expression's type is not known"
             : NULL;
}

/* Lends a new array in the outputs' shape, but with so many slices along the cut. */
static ClwrapArray *
new_results (ClwrapCutJob *cut, ClwrapElement element, gsize slices, GError **error)
{
  ClwrapExtents shape = cut->target_shape;
  ClwrapArray *array;

  *clwrap_extents_along (&shape, cut->along) = slices;
  array = clwrap_array_new_3d (cut->job->context, element.type, shape.planes, shape.rows,
                               shape.cols, error);
  if (array != NULL)
    array->description = element.description;
  return clwrap_cut_job_keep (cut, array);
}

static gboolean
add_partials (CutReduction *reduction, ClwrapElement element, GError **error)
{
  ClwrapCutJob *cut = &reduction->cut;

  return (reduction->partials[reduction->n_partials++] =
              new_results (cut, element, cut->work.n_pieces, error))
         != NULL;
}

static gboolean
begin (ClwrapCutJob *cut, GError **error)
{
  CutReduction *reduction = (CutReduction *) cut;
  const ClwrapProgramSpec *spec = &cut->job->spec;

  if (cut->cuts_targets)
    return TRUE;
  reduction->first_indices = g_new (guint64, cut->work.n_pieces);
  for (guint k = 0; k < spec->n_operators; k++)
    if (!add_partials (reduction,
                       clwrap_op_is_arg (spec->operators[k].op)
                           ? clwrap_element_of_type (CLWRAP_ULONG)
                           : spec->formulas[k].value,
                       error))
      return FALSE;
  for (guint k = 0; k < spec->n_operators; k++)
    if (clwrap_op_is_arg (spec->operators[k].op)
        && !add_partials (reduction, spec->formulas[k].value, error))
      return FALSE;
  return TRUE;
}

static gboolean
open_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED GError **error)
{
  CutReduction *reduction = (CutReduction *) cut;
  ClwrapJobPiece *own = piece->data;

  if (cut->cuts_targets)
    return TRUE;
  reduction->first_indices[piece->index] =
      piece->begin * (clwrap_cut_job_slice_length (cut) / clwrap_extents_count (cut->target_shape));
  for (guint k = 0; k < reduction->n_partials; k++)
    {
      own->targets[k] = clwrap_work_piece_keep (
          piece, clwrap_array_view_slices (reduction->partials[k], cut->along, piece->index,
                                           piece->index + 1));
      clwrap_work_piece_request (piece, own->targets[k], NULL, CLWRAP_OVERWRITE,
                                 CLWRAP_AS_ALIGNED_BOX);
    }
  return TRUE;
}

/* The minimum for an arg-min, and the maximum for an arg-max. */
static ClwrapOp *
extreme_for (const ClwrapOp *op)
{
  return op->builtin == CLWRAP_BUILTIN_ARG_MIN ? CLWRAP_OP_MIN : CLWRAP_OP_MAX;
}

static gboolean
run_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  const ClwrapJobPiece *own = piece->data;
  g_auto (ClwrapJob) job = { 0 };
  ClwrapProgramSpec *spec = &job.spec;

  if (!clwrap_cut_job_start_piece (cut, piece, only_checks, &job, error))
    return FALSE;
  for (guint k = 0; !cut->cuts_targets && k < cut->job->spec.n_targets; k++)
    if (clwrap_op_is_arg (spec->operators[k].op))
      {
        spec->formulas[spec->n_formulas++] = spec->formulas[k];
        spec->targets[spec->n_targets++] = spec->targets[k];
        clwrap_job_add_operator (&job, extreme_for (spec->operators[k].op),
                                 spec->formulas[k].value);
      }
  for (guint k = 0; !cut->cuts_targets && k < spec->n_targets; k++)
    {
      job.targets[k].array = own->targets[k];
      spec->targets[k].element = clwrap_element_of (own->targets[k]);
    }
  return cut->body (&job, own->shape, cut->body_data, error);
}

/* Lends a new array with the reduction of an expression over the pieces. */
static ClwrapArray *
combine (ClwrapCutJob *cut, ClwrapElement element, ClwrapOp *op, const char *expression,
         const ClwrapArg *args, gsize n_args, GError **error)
{
  const ClwrapJob *job = cut->job;
  ClwrapOutput result = { new_results (cut, element, 1, error), expression, op };
  ClwrapArg all[CLWRAP_MAX_HELPERS + 4];

  memcpy (all, args, n_args * sizeof *args);
  for (guint k = 0; op->builtin == 0 && k < job->spec.n_helpers; k++)
    all[n_args++] = clwrap_helpers (job->spec.helpers[k]);
  return result.out != NULL
                 && clwrap_reduce_manyv (job->context, &result, 1, over_of (cut->along), all,
                                         n_args, error)
             ? result.out
             : NULL;
}

/* The least index among those of the pieces that have the extreme value, or a NaN. */
static ClwrapArray *
combine_indices (CutReduction *reduction, const ClwrapOp *op, ClwrapArray *indices,
                 ClwrapArray *values, GError **error)
{
  ClwrapCutJob *cut = &reduction->cut;
  ClwrapExtents line = { 3, 1, 1, 1 };
  g_autoptr (ClwrapArray) firsts = NULL;
  ClwrapArg args[4] = { clwrap_arg_array (values) };
  ClwrapArray *best =
      combine (cut, clwrap_element_of (values), extreme_for (op), "a", args, 1, error);

  *clwrap_extents_along (&line, cut->along) = cut->work.n_pieces;
  if (best == NULL
      || !(firsts = clwrap_array_new_3d (cut->job->context, CLWRAP_ULONG, line.planes, line.rows,
                                         line.cols, error))
      || !clwrap_array_write (firsts, 0, cut->work.n_pieces, reduction->first_indices, error))
    return NULL;
  args[1] = clwrap_arg_array (best);
  args[2] = clwrap_arg_array (indices);
  args[3] = clwrap_arg_array (firsts);
  return combine (cut, clwrap_element_of (indices), CLWRAP_OP_MIN,
                  "a == b || a != a ? c + d : ~0ul", args, G_N_ELEMENTS (args), error);
}

/* One map writes all of the outputs, so that a failure before it changes none. */
static gboolean
end (ClwrapCutJob *cut, GError **error)
{
  CutReduction *reduction = (CutReduction *) cut;
  const ClwrapJob *job = cut->job;
  ClwrapArray **values = reduction->partials + job->spec.n_targets;
  ClwrapOutput outputs[CLWRAP_MAX_RESULTS];
  ClwrapArg results[CLWRAP_MAX_RESULTS];
  char names[CLWRAP_MAX_RESULTS][16];

  if (cut->cuts_targets)
    return TRUE;
  for (guint k = 0; k < job->spec.n_targets; k++)
    {
      ClwrapOp *op = job->spec.operators[k].op;
      ClwrapArray *partials = reduction->partials[k];
      ClwrapArg each = clwrap_arg_array (partials);
      ClwrapArray *result =
          clwrap_op_is_arg (op)
              ? combine_indices (reduction, op, partials, *values++, error)
              : combine (cut, clwrap_element_of (partials), op, "a", &each, 1, error);

      if (result == NULL)
        return FALSE;
      g_snprintf (names[k], sizeof names[k], "result%u", k);
      results[k] = clwrap_named (names[k], result);
      outputs[k] = (ClwrapOutput){ job->targets[k].array, names[k], NULL };
    }
  return clwrap_map_manyv (job->context, outputs, job->spec.n_targets, results, job->spec.n_targets,
                           error);
}

gboolean
clwrap_cut_reduce_run (ClwrapJob *job, const ClwrapPlaces *places, const ClwrapOver *over,
                       ClwrapJobBody body, GError **error)
{
  static const ClwrapCutKind kind = { .is_for_teams = TRUE,
                                      .consider = consider,
                                      .begin = begin,
                                      .open = open_piece,
                                      .run = run_piece,
                                      .end = end };
  CutReduction reduction = {
    .cut = { .kind = &kind, .job = job, .places = *places, .body = body, .body_data = over },
    .over = *over,
  };
  gboolean succeeded = clwrap_cut_job_run (&reduction.cut, error);

  g_free (reduction.first_indices);
  return succeeded;
}
