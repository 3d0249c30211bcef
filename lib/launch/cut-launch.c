/* Cuts a launch along the last dimension of its range.
 *
 * Normally a piece gets the whole arrays, each with a part, and its own ids through an offset. With
 * CLWRAP_RANGE_IN_PIECES it gets views instead, and the same offset as the whole launch.  The
 * kernel then takes a view's ends for the array's, so a piece with a halo also runs the work-items
 * of a "margin", whose results are thrown away. */
#include "launch/cut-launch.h"

#include <clwrap/placement.h>

#include "base/error.h"
#include "base/type.h"
#include "launch/argument.h"
#include "launch/closure.h"
#include "launch/cut-rules.h"
#include "launch/host-memory.h"
#include "launch/schedule.h"
#include "memory-object/array.h"

/* For a kernel that needs one local size, and was given none. */
#define GOOD_GROUP 256

typedef struct
{
  ClwrapWork work; /* first, so that work is its launch */
  const ClwrapClosure *closure;
  const ClwrapSlot *slots;
  guint n_params;
  ClwrapKernel **kernels; /* for each member */
  ClwrapRange range;      /* in work-items, with no flags */
  ClwrapCutAxis along;
  gboolean shows_views;
  gsize margin_before, margin_after;
} CutLaunch;

/* What a piece does with one parameter. */
typedef struct
{
  ClwrapArg arg;
  /* With a margin, the kernel writes a temporary array.  These are the piece's own slices in that,
   * and in the caller's. */
  ClwrapArray *own_in_temporary, *own;
  gboolean is_copied_in;
} PieceParam;

typedef struct
{
  ClwrapRange range;
  gboolean has_run;
  PieceParam params[];
} PieceLaunch;

gboolean
clwrap_cut_launch_applies (const ClwrapFunction *function, const ClwrapRange *range,
                           const ClwrapSlot *slots)
{
  for (guint i = 0; i < function->n_params; i++)
    if (clwrap_arg_follows (slots[i].arg))
      return TRUE;
  return function->context->n_members > 0 || (range->flags & CLWRAP_RANGE_IN_PIECES);
}

static ClwrapArray *
view_slices (ClwrapArray *array, gsize begin, gsize end)
{
  return clwrap_array_view_slices (array, clwrap_array_outermost (array), begin, end);
}

static void
add_slices (ClwrapArray *part, ClwrapArray *array, gsize begin, gsize end)
{
  g_autoptr (ClwrapArray) more = view_slices (array, begin, end);

  clwrap_set_add (&part->bytes, &more->bytes);
}

/* What the work-items with the ids from begin up to end touch.  With a cyclic halo it has more
 * bytes than its box, so it is of use only as a part. */
static ClwrapArray *
new_part (ClwrapArray *array, const ClwrapArg *arg, gsize begin, gsize end)
{
  ClwrapHalo halo = clwrap_arg_get_halo (arg);
  gsize slices = clwrap_array_count_slices (array);
  ClwrapArray *part = view_slices (array, begin - MIN (halo.before, begin), end + halo.after);

  if (halo.is_cyclic && halo.before > begin)
    add_slices (part, array, slices - MIN (halo.before - begin, slices), slices);
  if (halo.is_cyclic && MIN (end, slices) + halo.after > slices)
    add_slices (part, array, 0, MIN (end, slices) + halo.after - slices);
  return part;
}

/* Host memory for output starts as zeros. */
static ClwrapAccess
access_of (const ClwrapSlot *slot)
{
  return slot->arg->tag == CLWRAP_ARG_HOST && slot->access == CLWRAP_OVERWRITE ? CLWRAP_READ_WRITE
                                                                               : slot->access;
}

static ClwrapForm
form_of (const ClwrapSlot *slot)
{
  return slot->arg->tag == CLWRAP_ARG_IMAGE ? CLWRAP_AS_IMAGE : CLWRAP_AS_BUFFER;
}

/* The caller's argument for an ordinary launch, on this array and part.  Either may be NULL. */
static ClwrapArg
make_arg (const ClwrapSlot *slot, ClwrapArray *array, ClwrapArray *part)
{
  ClwrapArg arg = *slot->arg;

  if (array != NULL && arg.tag != CLWRAP_ARG_IMAGE)
    {
      arg = clwrap_arg_with_access (clwrap_arg_array (array), access_of (slot));
      arg.reserved[CLWRAP_WORD_DESCRIPTION] = slot->arg->reserved[CLWRAP_WORD_DESCRIPTION];
    }
  arg.position = 0;
  arg.name.bits = 0;
  return part != NULL ? clwrap_arg_with_part (arg, part) : arg;
}

/* The written argument that has this one's elements, which may be itself; or NULL. */
static const ClwrapSlot *
find_writer (const CutLaunch *launch, const ClwrapSlot *slot)
{
  for (const ClwrapSlot *other = launch->slots; other < launch->slots + launch->n_params; other++)
    if (other->array != NULL && slot->array != NULL && other->access != CLWRAP_READ
        && clwrap_array_overlap (other->array, slot->array) == CLWRAP_OVERLAP_SAME)
      return other;
  return NULL;
}

/* Gives the kernel a temporary array in place of a view.  Arguments that have the same elements get
 * the same one.  `own` is the first of the piece's own slices in the view. */
static gboolean
open_temporary (const CutLaunch *launch, ClwrapWorkPiece *piece, guint index, ClwrapArray *view,
                gsize own, GError **error)
{
  const ClwrapSlot *slot = &launch->slots[index];
  PieceParam *params = ((PieceLaunch *) piece->data)->params, *param = &params[index];
  gsize end = own + piece->end - piece->begin;
  ClwrapArray *temporary;
  guint first = 0;

  while (launch->slots[first].array == NULL
         || clwrap_array_overlap (launch->slots[first].array, slot->array) != CLWRAP_OVERLAP_SAME)
    first++;
  if (first == index)
    {
      if ((temporary = clwrap_array_new_like (piece->context, view, error)) == NULL)
        return FALSE;
      param->own = clwrap_work_piece_keep (piece, view_slices (view, own, end));
      param->own_in_temporary = clwrap_work_piece_keep (piece, view_slices (temporary, own, end));
    }
  else if ((temporary = clwrap_array_reinterpret ((ClwrapArray *) params[first].arg.value.pointer,
                                                  view->type, error))
           == NULL)
    return FALSE;
  params[first].is_copied_in |= access_of (slot) != CLWRAP_OVERWRITE;
  param->arg = make_arg (slot, clwrap_work_piece_keep (piece, temporary), NULL);
  /* The checking mode must not expect the margin and the border to be written. */
  if (slot->access == CLWRAP_OVERWRITE)
    param->arg.access = CLWRAP_READ_WRITE;
  clwrap_work_piece_request (piece, params[first].own, NULL, access_of (slot), CLWRAP_AS_BOX);
  return TRUE;
}

static gboolean
open_piece (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error)
{
  const CutLaunch *launch = (CutLaunch *) work;
  const ClwrapCutAxis *along = &launch->along;
  gsize begin = piece->begin - MIN (launch->margin_before, piece->begin);
  gsize end = MIN (piece->end + launch->margin_after, work->length);
  gsize first_id = along->offset + (launch->shows_views ? 0 : begin);
  gsize end_id = first_id + MIN (end, along->size) - MIN (begin, along->size);
  PieceLaunch *own = piece->data =
      g_malloc0 (sizeof (PieceLaunch) + launch->n_params * sizeof (PieceParam));

  own->range = launch->range;
  own->range.offset[along->axis] = first_id;
  own->range.size[along->axis] = end - begin;
  for (guint i = 0; i < launch->n_params; i++)
    {
      const ClwrapSlot *slot = &launch->slots[i];
      ClwrapArray *array = slot->array, *part = clwrap_arg_get_part (slot->arg);
      gboolean follows = clwrap_arg_follows (slot->arg);

      if (follows && launch->shows_views)
        array = clwrap_work_piece_keep (
            piece,
            view_slices (array, begin, end + clwrap_array_count_slices (array) - along->size));
      if (follows && end - begin > piece->end - piece->begin && find_writer (launch, slot) != NULL)
        {
          if (!open_temporary (launch, piece, i, array, first_id + piece->begin - begin, error))
            return FALSE;
          continue;
        }
      if (follows)
        part = clwrap_work_piece_keep (piece, new_part (array, slot->arg, first_id, end_id));
      own->params[i].arg = make_arg (slot, array, part);
      if (array != NULL)
        clwrap_work_piece_request (piece, array, part, access_of (slot), form_of (slot));
    }
  return TRUE;
}

/* Copies the piece's own slices into its temporary arrays, or out of them. */
static gboolean
copy_temporaries (CutLaunch *launch, ClwrapWorkPiece *piece, gboolean inward, GError **error)
{
  const PieceParam *params = ((PieceLaunch *) piece->data)->params;

  for (guint i = 0; i < launch->n_params; i++)
    {
      ClwrapArray *to = inward ? params[i].own_in_temporary : params[i].own;
      ClwrapArray *from = inward ? params[i].own : params[i].own_in_temporary;

      if (to != NULL && (!inward || params[i].is_copied_in)
          && !clwrap_array_copy_from (to, piece->context, from, error))
        {
          clwrap_call_blame (launch->closure, i, error);
          return FALSE;
        }
      launch->work.has_begun |= to != NULL && !inward;
    }
  return TRUE;
}

static gboolean
run_piece (ClwrapWork *work, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  CutLaunch *launch = (CutLaunch *) work;
  PieceLaunch *own = piece->data;
  ClwrapKernel *kernel = launch->kernels[piece->member];
  ClwrapArg *args = g_newa (ClwrapArg, launch->n_params + 1);
  ClwrapRange range = own->range;

  for (guint i = 0; i < launch->n_params; i++)
    args[i] = own->params[i].arg;
  if (only_checks)
    {
      range.size[launch->along.axis] = 0;
      return clwrap_kernel_runv (kernel, range, args, launch->n_params, error);
    }
  own->has_run = own->has_run
                 || (copy_temporaries (launch, piece, TRUE, error)
                     && clwrap_kernel_runv (kernel, range, args, launch->n_params, error));
  return own->has_run && copy_temporaries (launch, piece, FALSE, error);
}

/* A handle to the kernel on one member, or on its own context, with no bound arguments. */
static ClwrapKernel *
find_kernel (ClwrapKernel *kernel, guint member, GError **error)
{
  const ClwrapFunction *function = kernel->closure->function;
  ClwrapProgram *program = function->context->n_members > 0
                               ? clwrap_program_get_member (kernel->program, member)
                               : kernel->program;
  g_autoptr (ClwrapKernel) found = clwrap_kernel_new (program, function->signature->name, error);

  if (found != NULL && g_str_equal (clwrap_kernel_get_signature (found), function->signature->text))
    return g_str_equal (found->closure->label, kernel->closure->label)
               ? g_steal_pointer (&found)
               : clwrap_kernel_with_label (found, kernel->closure->label);
  if (found != NULL)
    clwrap_set_error (error, CLWRAP_ERROR_ARGUMENT, "the kernel is %s there, and %s on member 0",
                      clwrap_kernel_get_signature (found), function->signature->text);
  clwrap_context_blame_member (function->context, member, error);
  return NULL;
}

/* The function of the member that allows the smallest work-groups. */
static ClwrapFunction *
find_narrowest (const GPtrArray *kernels)
{
  ClwrapFunction *narrowest = NULL;

  for (guint i = 0; i < kernels->len; i++)
    {
      ClwrapFunction *function = ((ClwrapKernel *) kernels->pdata[i])->closure->function;

      if (narrowest == NULL
          || clwrap_geometry_group_limit (function) < clwrap_geometry_group_limit (narrowest))
        narrowest = function;
    }
  return narrowest;
}

/* Checks the range, and gives it in work-items.  *along has the local size only if the caller or
 * the kernel has fixed it, but launch->range also has one that was chosen for rounding up. */
static gboolean
read_range (CutLaunch *launch, ClwrapFunction *function, ClwrapRange range, GError **error)
{
  gboolean is_fixed = range.local[0] != 0 || function->required[0] != 0;
  ClwrapGeometry geometry;
  guint axis;

  if (!clwrap_geometry_plan (function, &range, &geometry, error))
    {
      clwrap_call_blame (launch->closure, G_MAXUINT, error);
      return FALSE;
    }
  axis = geometry.dimensions - 1;
  launch->along = (ClwrapCutAxis){
    .axis = axis,
    .offset = geometry.offset[axis],
    .size = range.flags & CLWRAP_RANGE_IN_GROUPS ? geometry.global[axis] : (gsize) range.size[axis],
    .rounded = geometry.items > 0 ? geometry.global[axis] : 0,
    .local = is_fixed ? geometry.local[axis] : 0,
  };
  launch->range = (ClwrapRange){ .dimensions = geometry.dimensions };
  for (guint i = 0; i <= axis; i++)
    {
      launch->range.size[i] = geometry.global[i];
      launch->range.offset[i] = geometry.offset[i];
      if (is_fixed || (range.flags & CLWRAP_RANGE_ROUND_UP))
        launch->range.local[i] = geometry.local[i];
    }
  return TRUE;
}

/* Lines along x, so that the last axis can be cut almost anywhere. */
static void
choose_common_group (ClwrapRange *range, const ClwrapFunction *function)
{
  guint64 width = MIN (MIN (clwrap_geometry_group_limit (function), GOOD_GROUP),
                       function->context->device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE_X]);

  while (width > 1 && range->size[0] % width != 0)
    width--;
  for (guint i = 0; i < range->dimensions; i++)
    range->local[i] = i == 0 ? width : 1;
}

static gsize
round_up (gsize count, gsize granule)
{
  return (count + granule - 1) / granule * granule;
}

/* An array's own border makes up for some of its halo. */
static void
plan_views (CutLaunch *launch, const ClwrapRange *range)
{
  const ClwrapCutAxis *along = &launch->along;
  gsize granule = MAX (along->local, 1);

  launch->shows_views = launch->work.may_stream = TRUE;
  launch->work.length = along->size;
  launch->work.granule = granule;
  if (along->local == 0)
    launch->range = (ClwrapRange){ .dimensions = range->dimensions };
  for (guint i = 0; along->local == 0 && i < range->dimensions; i++)
    {
      launch->range.size[i] = range->size[i];
      launch->range.offset[i] = range->offset[i];
    }
  for (const ClwrapSlot *slot = launch->slots; slot < launch->slots + launch->n_params; slot++)
    {
      ClwrapHalo halo = clwrap_arg_get_halo (slot->arg);
      gsize border;

      if (!clwrap_arg_follows (slot->arg))
        continue;
      border = clwrap_array_count_slices (slot->array) - along->offset - along->size;
      if (halo.before > along->offset)
        launch->margin_before = MAX (launch->margin_before, round_up (halo.before, granule));
      if (halo.after > border)
        launch->margin_after = MAX (launch->margin_after, round_up (halo.after, granule));
    }
}

static gboolean
plan_parts (CutLaunch *launch, const ClwrapFunction *narrowest, GError **error)
{
  gboolean sees_groups = FALSE;

  if (launch->work.context->n_members > 1
      && !clwrap_cut_check_queries (launch->closure, launch->along.axis, &sees_groups, error))
    return FALSE;
  if (sees_groups && launch->range.local[0] == 0)
    choose_common_group (&launch->range, narrowest);
  launch->work.length = launch->along.rounded;
  launch->work.granule = (gsize) MAX (launch->range.local[launch->along.axis], 1);
  return TRUE;
}

/* Adds to `parts` the references that `arrays` needs. */
static void
list_arrays (CutLaunch *launch, ClwrapWorkArray *arrays, GPtrArray *parts)
{
  const ClwrapCutAxis *along = &launch->along;
  gsize margins = launch->margin_before + launch->margin_after;

  launch->work.arrays = arrays;
  for (guint i = 0; i < launch->n_params; i++)
    {
      const ClwrapSlot *slot = &launch->slots[i];
      ClwrapWorkArray *array = &arrays[launch->work.n_arrays];
      ClwrapArray *part = clwrap_arg_get_part (slot->arg);

      if (slot->array == NULL)
        continue;
      launch->work.n_arrays++;
      *array = (ClwrapWorkArray){ .request = {
                                      .array = slot->array,
                                      .access = access_of (slot),
                                      .param = launch->closure->function->params[i].declaration } };
      if (clwrap_arg_follows (slot->arg))
        {
          g_ptr_array_add (parts, part = new_part (slot->array, slot->arg, along->offset,
                                                   along->offset + along->size));
          array->n_slices = clwrap_array_count_slices (slot->array);
          array->halo = margins + array->n_slices - MIN (along->size, array->n_slices);
        }
      array->request.part = part != NULL ? &part->bytes : NULL;
      if (margins > 0 && slot->access != CLWRAP_READ)
        launch->work.scratch += clwrap_box_size (&slot->array->box) / MAX (array->n_slices, 1);
    }
}

/* One ordinary launch, on the parts that the arguments have declared. */
static gboolean
run_whole (CutLaunch *launch, const ClwrapRange *range, GError **error)
{
  g_autoptr (GPtrArray) parts =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  const ClwrapCutAxis *along = &launch->along;
  ClwrapArg *args = g_newa (ClwrapArg, launch->n_params + 1);

  for (guint i = 0; i < launch->n_params; i++)
    {
      const ClwrapSlot *slot = &launch->slots[i];
      ClwrapArray *part = clwrap_arg_get_part (slot->arg);

      if (clwrap_arg_follows (slot->arg))
        g_ptr_array_add (parts, part = new_part (slot->array, slot->arg, along->offset,
                                                 along->offset + along->size));
      args[i] = make_arg (slot, slot->array, part);
    }
  return clwrap_kernel_runv (launch->kernels[0], *range, args, launch->n_params, error);
}

static gboolean
run_in_pieces (ClwrapWork *work, GError **error)
{
  g_autoptr (ClwrapPieceClaims) claims = clwrap_work_claim (work);

  return clwrap_work_run (work, error);
}

static gboolean
cut_and_run (CutLaunch *launch, ClwrapRange range, ClwrapFunction *narrowest, GError **error)
{
  g_autoptr (GPtrArray) parts =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  const ClwrapClosure *closure = launch->closure;
  gboolean in_pieces = (range.flags & CLWRAP_RANGE_IN_PIECES) != 0;
  gboolean is_team = launch->work.context->n_members > 0;
  g_autoptr (GError) failure = NULL;
  const char *obstacle = "its range is not clwrap_range_in_pieces(), which is for kernels that "
                         "take the arrays' ends from get_global_size() and not from arguments";

  range.flags &= ~(guint32) CLWRAP_RANGE_IN_PIECES;
  if (!read_range (launch, narrowest, range, error)
      || !clwrap_cut_check_followers (closure, launch->slots, &launch->along, error)
      || ((is_team || in_pieces) && !clwrap_cut_check_independence (closure, launch->slots, error)))
    return FALSE;
  if (in_pieces && !clwrap_cut_check_whole_inputs (closure, launch->slots, &launch->along, error))
    return FALSE;
  if (in_pieces)
    obstacle = clwrap_cut_find_obstacle_to_views (closure, launch->slots, &launch->along);
  if (launch->along.rounded == 0 || (obstacle != NULL && !is_team))
    return run_whole (launch, &range, error) || clwrap_work_explain_refusal (obstacle, error);

  if (obstacle == NULL)
    plan_views (launch, &range);
  else if (!plan_parts (launch, narrowest, error))
    return FALSE;
  list_arrays (launch, g_newa (ClwrapWorkArray, launch->n_params + 1), parts);
  if (!clwrap_work_cut (&launch->work, error))
    {
      clwrap_call_blame (closure, G_MAXUINT, error);
      return FALSE;
    }
  if (clwrap_work_is_whole (&launch->work) && run_whole (launch, &range, &failure))
    return TRUE;
  if (failure != NULL && !clwrap_work_cut_again (&launch->work, failure))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  return run_in_pieces (&launch->work, error) || clwrap_work_explain_refusal (obstacle, error);
}

/* C spells a half as a ushort, which only host memory may do. */
static void
name_halves (const ClwrapFunction *function, const ClwrapSlot *slots)
{
  for (guint i = 0; i < function->n_params; i++)
    if (slots[i].arg->tag == CLWRAP_ARG_HOST
        && clwrap_type_scalar (function->params[i].type) == CLWRAP_HALF
        && clwrap_type_scalar (slots[i].array->type) == CLWRAP_USHORT)
      slots[i].array->type = clwrap_type_with_kind (slots[i].array->type, CLWRAP_KIND_FLOAT);
}

gboolean
clwrap_cut_launch_run (ClwrapKernel *kernel, const ClwrapRange *range, ClwrapSlot *slots,
                       GError **error)
{
  const ClwrapClosure *closure = kernel->closure;
  ClwrapContext *context = closure->function->context;
  g_autoptr (GPtrArray) kernels =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_kernel_unref);
  CutLaunch launch = {
    .work = { .context = context, .name = closure->label, .open = open_piece, .run = run_piece },
    .closure = closure,
    .slots = slots,
    .n_params = closure->function->n_params
  };
  gboolean launched;

  for (guint i = 0; i < MAX (context->n_members, 1); i++)
    {
      ClwrapKernel *own = find_kernel (kernel, i, error);

      if (own == NULL)
        return FALSE;
      g_ptr_array_add (kernels, own);
    }
  launch.kernels = (ClwrapKernel **) kernels->pdata;
  if ((launched = clwrap_host_memory_begin (closure, slots, error)))
    {
      name_halves (closure->function, slots);
      launched = cut_and_run (&launch, *range, find_narrowest (kernels), error);
    }
  return clwrap_host_memory_end (closure, slots, launched, error);
}
