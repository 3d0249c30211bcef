/* The checks on a launch whose arguments follow its range. */
#include "launch/cut-rules.h"

#include "base/error.h"
#include "launch/argument.h"

#define AXES "xyz"

static gboolean
is_written (const ClwrapSlot *slot)
{
  return slot->access != 0 && slot->access != CLWRAP_READ;
}

static gboolean
has_halo (const ClwrapSlot *slot)
{
  ClwrapHalo halo = clwrap_arg_get_halo (slot->arg);

  return halo.before > 0 || halo.after > 0;
}

/* An array of another length is most likely a matrix that was passed flat, or the reverse, and its
 * slices would not be what the kernel touches. */
static gboolean
check_follower (const ClwrapClosure *closure, const ClwrapSlot *slot, guint index,
                const ClwrapCutAxis *along, GError **error)
{
  static const char *const units[] = { "planes", "rows", "elements" };
  gsize slices = clwrap_array_count_slices (slot->array), end = along->offset + along->size;
  gsize border = MAX (clwrap_arg_get_halo (slot->arg).after, along->offset);

  if (is_written (slot) && has_halo (slot))
    clwrap_call_refuse (
        closure, index, error,
        "has a halo, which is only for reading; declare it const, or use clwrap_in()");
  else if (slot->array->shape.dimensions == 3 && along->axis == 1)
    clwrap_call_refuse (closure, index, error,
                        "is 3-D, so it is not clear whether y counts its rows or its planes; for "
                        "planes, reshape it to a row for each");
  else if (slices + MAX (along->local, 1) <= end || slices - MIN (border, slices) > end)
    clwrap_call_refuse (closure, index, error,
                        "has %zu %s, which cannot follow a range that ends at %zu along %c; "
                        "reshape it, or pass a view",
                        slices, units[clwrap_array_outermost (slot->array)], end,
                        AXES[along->axis]);
  else
    return TRUE;
  return FALSE;
}

gboolean
clwrap_cut_check_followers (const ClwrapClosure *closure, const ClwrapSlot *slots,
                            const ClwrapCutAxis *along, GError **error)
{
  for (guint i = 0; i < closure->function->n_params; i++)
    if (clwrap_arg_follows (slots[i].arg) && !check_follower (closure, &slots[i], i, along, error))
      return FALSE;
  return TRUE;
}

/* Whether a piece could touch, through `other`, what another piece writes through `written`. */
static gboolean
crosses_pieces (const ClwrapSlot *written, const ClwrapSlot *other)
{
  return other->array != NULL
         && clwrap_array_overlap (written->array, other->array) != CLWRAP_OVERLAP_NONE
         && (!clwrap_arg_follows (other->arg) || has_halo (other)
             || clwrap_array_count_slices (other->array)
                    != clwrap_array_count_slices (written->array));
}

static gboolean
check_written (const ClwrapClosure *closure, const ClwrapSlot *slots, guint index, GError **error)
{
  const ClwrapFunction *function = closure->function;

  if (!clwrap_arg_follows (slots[index].arg))
    {
      clwrap_call_refuse (closure, index, error,
                          "is written, so it must say how it follows the range with "
                          "clwrap_follows(); if it is only read, use clwrap_in(); for a total, "
                          "write one value for each work-item and reduce those");
      return FALSE;
    }
  for (guint j = 0; j < function->n_params; j++)
    if (crosses_pieces (&slots[index], &slots[j]))
      {
        clwrap_call_refuse (closure, index, error,
                            "is written by one piece where another may read it as argument %u '%s'",
                            j, function->params[j].declaration);
        return FALSE;
      }
  return TRUE;
}

gboolean
clwrap_cut_check_independence (const ClwrapClosure *closure, const ClwrapSlot *slots,
                               GError **error)
{
  const ClwrapFunction *function = closure->function;
  gboolean is_team = function->context->n_members > 0;

  for (guint i = 0; i < function->n_params; i++)
    {
      if (is_team && clwrap_arg_is_foreign (slots[i].arg) && slots[i].arg->value.pointer != NULL)
        {
          clwrap_call_refuse (closure, i, error,
                              "belongs to one context, so a team cannot share it; use an array");
          return FALSE;
        }
      if (is_written (&slots[i]) && !check_written (closure, slots, i, error))
        return FALSE;
    }
  if (!is_team || !clwrap_program_is_stateful (function->program))
    return TRUE;
  clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED,
                    "a team cannot share it, since each member would have its own copy of the "
                    "program's variables");
  clwrap_call_blame (closure, G_MAXUINT, error);
  return FALSE;
}

gboolean
clwrap_cut_check_queries (const ClwrapClosure *closure, guint axis, gboolean *sees_groups,
                          GError **error)
{
  ClwrapFunction *function = closure->function;
  const ClwrapRangeQuery *query = function->range_queries[axis], *earlier = NULL;

  *sees_groups = FALSE;
  if (!function->signature->sees_grid)
    return TRUE;
  if (query == NULL)
    {
      ClwrapRangeQuery *found =
          clwrap_program_find_range_query (function->program, function->signature->name, axis);

      if (!atomic_compare_exchange_strong (&function->range_queries[axis], &earlier, found))
        g_free (found);
      query = function->range_queries[axis];
    }
  *sees_groups = query->sees_groups;
  if (query->obstacle[0] == '\0')
    return TRUE;
  clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED,
                    "a team cannot cut it along %c, since %s; use get_global_id(), and pass sizes "
                    "as arguments; or keep the query, and see clwrap_range_in_pieces()",
                    AXES[axis], query->obstacle);
  clwrap_call_blame (closure, G_MAXUINT, error);
  return FALSE;
}

gboolean
clwrap_cut_check_whole_inputs (const ClwrapClosure *closure, const ClwrapSlot *slots,
                               const ClwrapCutAxis *along, GError **error)
{
  for (guint i = 0; i < closure->function->n_params; i++)
    if (slots[i].array != NULL && slots[i].arg->tag != CLWRAP_ARG_IMAGE
        && slots[i].arg->reserved[CLWRAP_WORD_FOOTPRINT] == 0 && along->size > 1
        && clwrap_array_count_slices (slots[i].array) == along->offset + along->size)
      {
        clwrap_call_refuse (
            closure, i, error,
            "is as long as the range, whose ids start again in each piece; use "
            "clwrap_follows(), or clwrap_part (array, array) if all pieces read all of it");
        return FALSE;
      }
  return TRUE;
}

const char *
clwrap_cut_find_obstacle_to_views (const ClwrapClosure *closure, const ClwrapSlot *slots,
                                   const ClwrapCutAxis *along)
{
  gboolean has_extra_items = along->local > 0 && along->size % along->local != 0;

  for (guint i = 0; i < closure->function->n_params; i++)
    {
      if (!clwrap_arg_follows (slots[i].arg))
        continue;
      if (clwrap_arg_get_halo (slots[i].arg).is_cyclic && has_halo (&slots[i]))
        return "a piece cannot have a cyclic halo; give the array a border instead";
      has_extra_items |= clwrap_array_count_slices (slots[i].array) < along->offset + along->size;
    }
  return has_extra_items
             ? "the last piece would have work-items past its end; leave the local size "
               "open, or make it divide the range"
             : NULL;
}
