/* Chooses how a job is cut, and makes each piece's views and job. */
#include "primitives/cut-job.h"

#include <clwrap/placement.h>

#include "base/process.h"
#include "launch/argument.h"
#include "launch/schedule.h"
#include "memory-object/array.h"

#define MAX_ARRAYS (CLWRAP_MAX_OPERANDS + 2 + CLWRAP_MAX_RESULTS + 2)

static ClwrapArray *
array_of (const ClwrapOperand *operand)
{
  return operand->arg.tag == CLWRAP_ARG_ARRAY ? (ClwrapArray *) operand->arg.value.pointer : NULL;
}

static guint64
size_of (const ClwrapArray *array)
{
  return array != NULL ? clwrap_box_size (&array->box) : 0;
}

gboolean
clwrap_job_may_need_pieces (const ClwrapJob *job, const ClwrapPlaces *places)
{
  guint64 bytes = size_of (places->others[0]);

  for (const ClwrapOperand *each = job->operands; each < job->operands + job->spec.n_operands;
       each++)
    bytes += each->arg.tag == CLWRAP_ARG_HOST ? each->arg.count * CLWRAP_TYPE_SIZE (each->arg.type)
                                              : size_of (array_of (each));
  for (guint k = 0; k < job->spec.n_targets; k++)
    bytes += size_of (job->targets[k].array);
  return (job->team != NULL || !clwrap_work_surely_fits (job->context, bytes))
         && clwrap_extents_count (places->shape) > 0;
}

static gsize
extent (ClwrapExtents shape, ClwrapDimension along)
{
  return *clwrap_extents_along (&shape, along);
}

static gboolean
is_outermost (ClwrapExtents shape, ClwrapDimension along)
{
  for (ClwrapDimension outer = 0; outer < along; outer++)
    if (extent (shape, outer) > 1)
      return FALSE;
  return TRUE;
}

static gboolean
have_same_extents (ClwrapExtents a, ClwrapExtents b)
{
  return a.planes == b.planes && a.rows == b.rows && a.cols == b.cols;
}

static gboolean
is_column (const ClwrapArray *array)
{
  return array->shape.planes == 1 && array->shape.cols == 1;
}

void
clwrap_outline_add_input (ClwrapJob *outline, const char *label, ClwrapArray *array)
{
  guint k = outline->spec.n_operands++;

  outline->spec.operands[k] = (ClwrapBinding){ .name = label, .is_element = TRUE };
  outline->operands[k] = (ClwrapOperand){
    .label = label, .arg = clwrap_arg_array (array), .shape = array->shape, .has_elements = TRUE
  };
}

ClwrapExtents
clwrap_shape_for_sequences (const ClwrapArray *a, const ClwrapArray *b)
{
  if (clwrap_array_has_gaps (a) && !is_column (a))
    return a->shape;
  if (clwrap_array_has_gaps (b) && !is_column (b))
    return b->shape;
  return (ClwrapExtents){ 1, 1, 1, clwrap_extents_count (a->shape) };
}

gboolean
clwrap_array_can_be_cut (const ClwrapArray *array, ClwrapExtents shape, ClwrapDimension along)
{
  return have_same_extents (array->shape, shape) || !clwrap_array_has_gaps (array)
         || (is_column (array) && is_outermost (shape, along));
}

ClwrapArray *
clwrap_work_piece_cut (ClwrapWorkPiece *piece, ClwrapArray *array, ClwrapExtents shape,
                       ClwrapDimension along, ClwrapAccess access)
{
  gsize slice = clwrap_extents_count (shape) / extent (shape, along);
  g_autoptr (ClwrapArray) shaped = NULL;
  ClwrapArray *view;

  if (have_same_extents (array->shape, shape))
    view = clwrap_array_view_slices (array, along, piece->begin, piece->end);
  else if ((shaped = clwrap_array_reshape_3d (array, shape.planes, shape.rows, shape.cols, NULL)))
    view = clwrap_array_view_slices (shaped, along, piece->begin, piece->end);
  else
    view = clwrap_array_view_slices (array, CLWRAP_ALONG_ROWS, piece->begin * slice,
                                     piece->end * slice);
  clwrap_work_piece_request (piece, view, NULL, access, CLWRAP_AS_ALIGNED_BOX);
  return clwrap_work_piece_keep (piece, view);
}

ClwrapArray *
clwrap_cut_job_keep (ClwrapCutJob *cut, ClwrapArray *array)
{
  if (array != NULL)
    g_ptr_array_add (cut->arrays, array);
  return array;
}

gsize
clwrap_cut_job_slice_length (const ClwrapCutJob *cut)
{
  return clwrap_extents_count (cut->places.shape) / extent (cut->places.shape, cut->along);
}

/* The shape in which the operand's elements go with the places: theirs, or its own if it is
 * broadcast. */
static ClwrapExtents
seen_shape (const ClwrapCutJob *cut, guint k)
{
  ClwrapExtents own = cut->operands[k].shape;

  return clwrap_extents_count (own) == clwrap_extents_count (cut->places.shape) ? cut->places.shape
                                                                                : own;
}

static gboolean
is_cut (const ClwrapCutJob *cut, guint k)
{
  return cut->operands[k].has_elements && cut->job->spec.operands[k].is_element
         && extent (seen_shape (cut, k), cut->along) > 1;
}

static gboolean
is_window (const ClwrapCutJob *cut, guint k)
{
  return cut->job->spec.has_window && k == 0;
}

static gboolean
open_piece (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error)
{
  ClwrapCutJob *cut = (ClwrapCutJob *) work;
  const ClwrapProgramSpec *spec = &cut->job->spec;
  ClwrapJobPiece *own = piece->data = g_new0 (ClwrapJobPiece, 1);

  own->shape = cut->places.shape;
  *clwrap_extents_along (&own->shape, cut->along) = piece->end - piece->begin;
  for (guint k = 0; k < spec->n_operands; k++)
    {
      ClwrapOperand *operand = &own->operands[k];
      ClwrapArray *array = array_of (&cut->operands[k]);

      *operand = cut->operands[k];
      if (!is_cut (cut, k))
        {
          if (array != NULL)
            clwrap_work_piece_request (piece, array, NULL, CLWRAP_READ, CLWRAP_AS_ALIGNED_BOX);
          continue;
        }
      operand->shape = seen_shape (cut, k);
      if (array != NULL && !is_window (cut, k))
        operand->arg = clwrap_arg_array (
            clwrap_work_piece_cut (piece, array, operand->shape, cut->along, CLWRAP_READ));
      *clwrap_extents_along (&operand->shape, cut->along) = piece->end - piece->begin;
    }
  for (guint k = 0; cut->cuts_targets && k < spec->n_targets; k++)
    own->targets[k] = clwrap_work_piece_cut (piece, cut->job->targets[k].array, cut->target_shape,
                                             cut->along, CLWRAP_OVERWRITE);
  return cut->kind->open == NULL || cut->kind->open (cut, piece, error);
}

/* The types were chosen for the first member, so that each piece computes the same. */
static gboolean
check_types (ClwrapJob *job, GError **error)
{
  const ClwrapProgramSpec *spec = &job->spec;

  for (guint k = 0; k < spec->n_operands; k++)
    if (!clwrap_job_check_element (job, job->operands[k].label, spec->operands[k].element, error))
      return FALSE;
  for (guint k = 0; k < spec->n_targets; k++)
    if (!clwrap_job_check_element (job, spec->targets[k].name, spec->targets[k].element, error)
        || !clwrap_job_check_element (job, spec->targets[k].name, spec->formulas[k].value, error))
      return FALSE;
  return TRUE;
}

/* Tells the kernel where the piece lies; see kernels/operands.cl. */
static void
set_position (const ClwrapCutJob *cut, const ClwrapWorkPiece *piece, ClwrapJob *job)
{
  const ClwrapJobPiece *own = piece->data;
  ClwrapExtents whole = cut->places.shape;

  job->is_piece = TRUE;
  job->origin[cut->along] = piece->begin;
  job->origin[3] = piece->begin * clwrap_cut_job_slice_length (cut);
  job->surroundings[0] = whole.rows;
  job->surroundings[1] = whole.cols;
  job->surroundings[2] = own->window_length;
  job->surroundings[3] = own->window_lead;
  clwrap_job_define_number (job, "CUT_ALONG", cut->along);
  clwrap_job_define_number (job, "CUT_IN_ORDER", is_outermost (whole, cut->along) != FALSE);
}

/* Starts a zeroed job with the expressions of another, but none of its arrays. */
static gboolean
start_like (ClwrapJob *job, const ClwrapJob *model, ClwrapContext *context, GError **error)
{
  ClwrapProgramSpec started;

  if (!clwrap_job_start (job, context, model->primitive, model->name, error))
    return FALSE;
  job->is_cut = TRUE;
  started = job->spec;
  job->spec = model->spec;
  job->spec.path = started.path;
  job->spec.has_fp64 = started.has_fp64;
  job->spec.declares_padding = started.declares_padding;
  job->spec.defines = started.defines;
  return TRUE;
}

gboolean
clwrap_cut_job_start_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks,
                            ClwrapJob *job, GError **error)
{
  const ClwrapJobPiece *own = piece->data;

  if (!start_like (job, cut->job, piece->context, error))
    return FALSE;
  job->only_builds = only_checks;
  memcpy (job->operands, own->operands, sizeof job->operands);
  for (guint k = 0; k < job->spec.n_targets; k++)
    job->targets[k].array = own->targets[k];
  set_position (cut, piece, job);
  return check_types (job, error);
}

/* In a job of its own, which leaves the caller's fit for pieces. */
static gboolean
run_whole (ClwrapCutJob *cut, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };

  if (!start_like (&job, cut->job, cut->job->context, error))
    return FALSE;
  memcpy (job.operands, cut->job->operands, sizeof job.operands);
  memcpy (job.targets, cut->job->targets, sizeof job.targets);
  return cut->body (&job, cut->places.shape, cut->body_data, error);
}

static gboolean
run_piece (ClwrapWork *work, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  ClwrapCutJob *cut = (ClwrapCutJob *) work;
  g_auto (ClwrapJob) job = { 0 };

  if (cut->kind->run != NULL)
    return cut->kind->run (cut, piece, only_checks, error);
  return clwrap_cut_job_start_piece (cut, piece, only_checks, &job, error)
         && cut->body (&job, ((ClwrapJobPiece *) piece->data)->shape, cut->body_data, error);
}

static gboolean
collect_piece (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error)
{
  return ((ClwrapCutJob *) work)->kind->collect ((ClwrapCutJob *) work, piece, error);
}

static void
add_array (ClwrapCutJob *cut, ClwrapArray *array, const char *label, ClwrapAccess access,
           ClwrapWorkArray how)
{
  how.request = (ClwrapRequest){ .array = array, .access = access, .param = label };
  ((ClwrapWorkArray *) cut->work.arrays)[cut->work.n_arrays++] = how;
}

/* Returns why some array cannot be cut along cut->along, or NULL. */
static const char *
list_arrays (ClwrapCutJob *cut)
{
  static const char gaps[] = "a view whose rows lie apart has another shape than the places";
  const ClwrapJob *job = cut->job;
  gsize length = cut->work.length;

  cut->work.n_arrays = 0;
  for (guint k = 0; k < job->spec.n_operands; k++)
    {
      ClwrapArray *array = array_of (&cut->operands[k]);

      if (array == NULL)
        continue;
      if (is_cut (cut, k) && job->spec.operands[k].table_dimensions > 0)
        return "an array is both indexed and used as its element; pass it twice";
      if (is_cut (cut, k) && !clwrap_array_can_be_cut (array, seen_shape (cut, k), cut->along))
        return gaps;
      add_array (cut, array, cut->operands[k].label, CLWRAP_READ,
                 (ClwrapWorkArray){ .n_slices = is_cut (cut, k) ? length : 0,
                                    .halo = is_window (cut, k) ? cut->halo : 0 });
    }
  for (guint k = 0; k < job->spec.n_targets; k++)
    {
      if (cut->cuts_targets
          && !clwrap_array_can_be_cut (job->targets[k].array, cut->target_shape, cut->along))
        return gaps;
      add_array (cut, job->targets[k].array, job->spec.targets[k].name, CLWRAP_OVERWRITE,
                 (ClwrapWorkArray){ .n_slices = length, .stays_off_device = !cut->cuts_targets });
    }
  for (gsize k = 0; k < G_N_ELEMENTS (cut->places.others); k++)
    {
      ClwrapArray *other = cut->places.others[k];
      const char *label;

      if (other == NULL)
        continue;
      if ((label = clwrap_job_find_label (job, other)) == NULL)
        label = k == 0 ? "out" : "count";
      add_array (cut, other, label, CLWRAP_OVERWRITE,
                 (ClwrapWorkArray){ .stays_off_device = TRUE });
    }
  return NULL;
}

/* Cuts the work along one dimension, or returns why that cannot be done. */
static char *
try_dimension (ClwrapCutJob *cut, ClwrapDimension along)
{
  g_autoptr (GError) refusal = NULL;
  const char *obstacle;

  cut->along = along;
  cut->work.length = extent (cut->places.shape, along);
  cut->work.granule = 1;
  cut->work.scratch = cut->work.fixed_scratch = 0;
  cut->cuts_targets = cut->places.writes_places;
  cut->target_shape = cut->places.shape;
  if ((cut->kind->consider != NULL && (obstacle = cut->kind->consider (cut)) != NULL)
      || (obstacle = list_arrays (cut)) != NULL)
    return g_strdup (obstacle);
  return clwrap_work_cut (&cut->work, &refusal) ? NULL : g_strdup (refusal->message);
}

/* Whether a team would find too few slices here, and more further in. */
static gboolean
is_too_short (const ClwrapCutJob *cut, ClwrapDimension along)
{
  gsize length = extent (cut->places.shape, along);

  for (ClwrapDimension inner = along + 1; inner < CLWRAP_N_DIMENSIONS; inner++)
    if (length < 2 * cut->work.context->n_members && extent (cut->places.shape, inner) > length)
      return TRUE;
  return FALSE;
}

/* The outermost dimension that will do, since its slices lie together.  Returns the reason against
 * the first that was tried if none will. */
static char *
choose_dimension (ClwrapCutJob *cut)
{
  g_autofree char *first_obstacle = NULL;

  for (ClwrapDimension along = 0; along < CLWRAP_N_DIMENSIONS; along++)
    {
      g_autofree char *obstacle = NULL;

      if (extent (cut->places.shape, along) == 1
          || (!cut->kind->keeps_order && is_too_short (cut, along)))
        continue;
      if ((obstacle = try_dimension (cut, along)) == NULL)
        return NULL;
      if (first_obstacle == NULL)
        first_obstacle = g_steal_pointer (&obstacle);
      if (cut->kind->keeps_order)
        break;
    }
  return first_obstacle != NULL ? g_steal_pointer (&first_obstacle) : g_strdup ("it has one place");
}

/* Whether a piece could write what a later one, or another member's, has yet to read. */
static gboolean
is_overwritten (const ClwrapCutJob *cut, guint k, const ClwrapArray *written)
{
  const ClwrapArray *array = array_of (&cut->operands[k]);
  gboolean is_in_step = is_cut (cut, k) && !is_window (cut, k)
                        && have_same_extents (seen_shape (cut, k), cut->places.shape)
                        && have_same_extents (cut->target_shape, cut->places.shape);

  return written != NULL && clwrap_array_overlap (array, written) != CLWRAP_OVERLAP_NONE
         && !(is_in_step
              && (clwrap_array_is_part_of_each (array, written)
                  || clwrap_array_is_part_of_each (written, array)
                  || (clwrap_array_overlap (array, written) == CLWRAP_OVERLAP_SAME
                      && have_same_extents (array->shape, written->shape))));
}

/* The copies are made on the host, which has room for them. */
static gboolean
copy_overwritten_operands (ClwrapCutJob *cut, GError **error)
{
  const ClwrapJob *job = cut->job;
  gboolean writes_targets = cut->cuts_targets || cut->kind->appends_to_targets;

  for (guint k = 0; k < job->spec.n_operands; k++)
    {
      ClwrapArray *array = array_of (&cut->operands[k]), *copy;
      gboolean must_be_copied = array != NULL && is_overwritten (cut, k, cut->places.others[0]);

      for (guint j = 0; array != NULL && writes_targets && j < job->spec.n_targets; j++)
        must_be_copied = must_be_copied || is_overwritten (cut, k, job->targets[j].array);
      if (!must_be_copied)
        continue;
      if (!(copy = clwrap_cut_job_keep (cut, clwrap_array_new_like (job->context, array, error)))
          || !clwrap_array_copy_from (copy, CLWRAP_HOST, array, error))
        {
          g_prefix_error (error, "%s: argument '%s': ", job->name, cut->operands[k].label);
          return FALSE;
        }
      cut->operands[k].arg = clwrap_arg_array (copy);
    }
  list_arrays (cut);
  return TRUE;
}

/* FALSE for memory that a launch would refuse, and so give the better message. */
static gboolean
wrap_host_memory (ClwrapCutJob *cut)
{
  for (ClwrapOperand *each = cut->operands; each < cut->operands + cut->job->spec.n_operands;
       each++)
    {
      ClwrapArg *arg = &each->arg;
      ClwrapArray *array;

      if (arg->tag != CLWRAP_ARG_HOST)
        continue;
      if (arg->value.pointer == NULL
          || !(array = clwrap_array_wrap_argument (
                   cut->job->context, clwrap_arg_get_element_type (arg), each->shape.cols,
                   (gpointer) arg->value.pointer, CLWRAP_READ, FALSE, NULL)))
        return FALSE;
      *arg = clwrap_arg_array (clwrap_cut_job_keep (cut, array));
    }
  return TRUE;
}

static gboolean
run_in_pieces (ClwrapCutJob *cut, GError **error)
{
  g_autoptr (ClwrapPieceClaims) claims = clwrap_work_claim (&cut->work);
  const ClwrapCutKind *kind = cut->kind;

  if (!copy_overwritten_operands (cut, error))
    return FALSE;
  if (kind->begin != NULL && !kind->begin (cut, error))
    {
      g_prefix_error (error, "%s: ", cut->job->name);
      return FALSE;
    }
  if (!clwrap_work_run (&cut->work, error))
    return FALSE;
  if (kind->end == NULL || kind->end (cut, error))
    return TRUE;
  if (cut->work.has_begun)
    clwrap_work_lose_output (&cut->work);
  return FALSE;
}

gboolean
clwrap_cut_job_run (ClwrapCutJob *cut, GError **error)
{
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  ClwrapJob *job = cut->job;
  ClwrapWorkArray listed[MAX_ARRAYS];
  g_autofree char *obstacle = NULL;
  g_autoptr (GError) failure = NULL;

  cut->work = (ClwrapWork){ .context = cut->kind->is_for_teams && job->team != NULL ? job->team
                                                                                    : job->context,
                            .name = job->name,
                            .arrays = listed,
                            .may_stream = TRUE,
                            .open = open_piece,
                            .run = run_piece,
                            .collect = cut->kind->collect != NULL ? collect_piece : NULL };
  cut->arrays = arrays;
  memcpy (cut->operands, job->operands, sizeof cut->operands);
  if (!clwrap_job_check_operands (job, &cut->places, error))
    return FALSE;
  obstacle =
      wrap_host_memory (cut) ? choose_dimension (cut) : g_strdup ("its host memory is not valid");
  if (obstacle != NULL)
    {
      if (job->context->debug & CLWRAP_DEBUG_LAUNCHES)
        clwrap_log ("launch: %s is not cut into pieces: %s", job->name, obstacle);
      return run_whole (cut, error) || clwrap_work_explain_refusal (obstacle, error);
    }
  if (clwrap_work_is_whole (&cut->work) && run_whole (cut, &failure))
    return TRUE;
  if (failure == NULL || clwrap_work_cut_again (&cut->work, failure))
    return run_in_pieces (cut, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
