/* The sorts that compare: within segments, and by the caller's expression.  It launches
 * kernels/merge-sort.cl, on the elements if they are small and otherwise on their indices. */
#include <clwrap/keyed.h>

#include "primitives/arguments.h"
#include "primitives/expression.h"
#include "primitives/key-order.h"
#include "primitives/offsets.h"
#include "primitives/places.h"
#include "primitives/portable-job.h"
#include "primitives/radix-sort.h"
#include "primitives/rearrange.h"

#define MERGE_KERNELS(order_file, tile_file)                                                \
  {                                                                                         \
    .files = { order_file, "merge-order.cl", "merge-plan.cl", tile_file, "merge-sort.cl" }, \
    .kernels = {                                                                            \
      "sort_tiles",                                                                         \
      "merge_tiles"                                                                         \
    }                                                                                       \
  }

/* By whether the order is an expression's, and whether the path is the CPU's. */
static const ClwrapKernelSet kernel_sets[2][2] = {
  { MERGE_KERNELS ("key-order.cl", "merge-group.cl"),
    MERGE_KERNELS ("key-order.cl", "merge-cpu.cl") },
  { MERGE_KERNELS ("operands.cl", "merge-group.cl"),
    MERGE_KERNELS ("operands.cl", "merge-cpu.cl") },
};

/* Sorting an element within its tile takes about as many steps as touching this many. */
#define COST 16

typedef struct
{
  gsize n;
  gboolean descends;
  ClwrapArray *offsets;  /* the caller's, or NULL for a sort by an expression */
  ClwrapArray *elements; /* the keys if the items are their indices, and otherwise NULL */

  /* The two sides; see kernels/merge-plan.cl.  There need be no payloads. */
  ClwrapArray *items[2], *payloads[2];
} Sort;

static gsize
size_of (const ClwrapArray *array)
{
  return array != NULL ? CLWRAP_TYPE_SIZE (array->type) : 0;
}

static const char *
bits_name (const ClwrapArray *array)
{
  return clwrap_type_get_name (clwrap_unsigned_type_of_size (MAX (size_of (array), 1)));
}

static gboolean
build (ClwrapJob *job, const Sort *sort, GError **error)
{
  gsize size = size_of (sort->items[0]) + size_of (sort->payloads[0]);
  gboolean is_cpu = job->path == CLWRAP_PATH_CPU;

  clwrap_job_define (job, "ITEM", bits_name (sort->items[0]));
  clwrap_job_define (job, "PAYLOAD", bits_name (sort->payloads[0]));
  clwrap_job_define (job, "OFFSET", clwrap_type_get_name (clwrap_index_type_for (sort->n)));
  clwrap_job_define_number (job, "PAIRS", sort->payloads[0] != NULL);
  clwrap_job_define_number (job, "BY_INDEX", sort->elements != NULL);
  clwrap_job_define_number (job, "BY_EXPRESSION", sort->offsets == NULL);
  clwrap_job_define_number (job, "SEGMENTED", sort->offsets != NULL);
  clwrap_job_define_number (job, "DESCENDS", sort->descends != FALSE);
  if (is_cpu)
    return clwrap_job_build (job, &kernel_sets[sort->offsets == NULL][TRUE], 0, error);

  /* The shape's items are for 4 bytes.  The rest of the local memory is for the plans of merges. */
  job->shape.items = MAX (job->shape.items * 4 / MAX (size, 4), 3) | 1;
  return clwrap_job_build (job, &kernel_sets[sort->offsets == NULL][FALSE],
                           job->shape.items * size + 40, error);
}

static gboolean
make_other_side (ClwrapJob *job, ClwrapArray *sides[2], gsize n, GError **error)
{
  return sides[0] == NULL || (sides[1] = clwrap_job_scratch (job, sides[0]->type, n, error));
}

static gboolean
launch (ClwrapJob *job, Sort *sort, GError **error)
{
  gsize n = sort->n, tile = clwrap_job_tile (job), segments = 1;
  gsize tiles = clwrap_divide_up (n, sort->offsets != NULL ? tile - tile / 8 : tile);
  gsize work = MIN (n, G_MAXSIZE / COST) * COST;
  gsize share = clwrap_divide_up (tiles, clwrap_job_groups_for (job, work));
  gsize groups = clwrap_divide_up (tiles, share);
  ClwrapArray *offsets = NULL, *tile_segments = NULL;

  if (sort->offsets != NULL)
    {
      segments = clwrap_array_get_length (sort->offsets) - 1;
      if ((offsets = clwrap_job_clean_offsets (job, sort->offsets, n, error)) == NULL
          || (tile_segments = clwrap_job_scratch (job, CLWRAP_ULONG, tiles, error)) == NULL)
        return FALSE;
    }
  if (!make_other_side (job, sort->items, n, error)
      || !make_other_side (job, sort->payloads, n, error))
    return FALSE;

  /* The host does not know the longest segment, so it launches the passes for the longest possible.
   */
  for (guint step = 0; step == 0 || (tiles - 1) >> (step - 1) != 0; step++)
    if (!clwrap_job_run (job, step > 0, groups, error, clwrap_inout (sort->items[0]),
                         clwrap_optional (sort->payloads[0], CLWRAP_READ_WRITE),
                         clwrap_inout (sort->items[1]),
                         clwrap_optional (sort->payloads[1], CLWRAP_READ_WRITE),
                         clwrap_optional (offsets, CLWRAP_READ), segments, n,
                         clwrap_optional (tile_segments, CLWRAP_READ_WRITE), tiles, share, step,
                         clwrap_optional (sort->elements, CLWRAP_READ)))
      return FALSE;
  return TRUE;
}

/* Whether the kernels can move these keys and values themselves. */
static gboolean
is_movable (const ClwrapSorted *sorted)
{
  return sorted->keys != NULL && clwrap_radix_sort_takes_values (sorted->keys->type)
         && (sorted->values == NULL || clwrap_radix_sort_takes_values (sorted->values->type));
}

static gboolean
sort_elements (ClwrapJob *job, Sort *sort, const ClwrapSorted *sorted, GError **error)
{
  sort->items[0] = sorted->keys;
  sort->payloads[0] = sorted->values;
  clwrap_job_label (job, sorted->keys, "keys");
  clwrap_job_label (job, sorted->values, "values");
  return build (job, sort, error) && (sort->n == 0 || launch (job, sort, error));
}

static gboolean
sort_indices (ClwrapJob *job, Sort *sort, ClwrapArray *keys, const ClwrapSorted *sorted,
              GError **error)
{
  /* Otherwise each launch would make the packed copy. */
  sort->elements = clwrap_array_has_gaps (keys) ? clwrap_job_copy (job, "keys", keys, error) : keys;
  clwrap_job_label (job, keys, "keys");
  return sort->elements != NULL
         && (sort->items[0] = clwrap_job_start_rearranging (job, sorted, error)) != NULL
         && build (job, sort, error)
         && (sort->n == 0
             || (launch (job, sort, error)
                 && clwrap_job_rearrange (job, sorted, sort->items[0], error)));
}

gboolean
clwrap_sort_segments (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                      ClwrapArray *offsets, ClwrapOrder order, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  Sort sort = { .descends = order == CLWRAP_DESCENDING, .offsets = offsets };
  ClwrapSorted sorted;

  g_return_val_if_fail (context != NULL && keys != NULL && offsets != NULL, FALSE);
  g_return_val_if_fail (order == CLWRAP_ASCENDING || order == CLWRAP_DESCENDING, FALSE);

  if (!clwrap_job_start_portably (&job, context, CLWRAP_PRIMITIVE_MERGE_SORT, "sort-segments",
                                  error)
      || !clwrap_job_check_sorted (&job, keys, values, &sorted, error)
      || !clwrap_job_check_offsets (&job, offsets, error)
      || !clwrap_job_define_keys (&job, "keys", keys, error))
    return FALSE;
  if ((sort.n = sorted.length) < 2 || clwrap_array_get_length (offsets) == 1)
    return TRUE;
  return is_movable (&sorted) && clwrap_type_is_real (keys->type)
             ? sort_elements (&job, &sort, &sorted, error)
             : sort_indices (&job, &sort, keys, &sorted, error);
}

/* The keys have stood in for the first two operands, to give them their type.  The kernels put the
 * two that are compared in their place; see kernels/merge-order.cl. */
static gboolean
bind_comparison (ClwrapJob *job, ClwrapArray *keys, ClwrapArray *values, GError **error)
{
  for (guint k = 0; k < job->spec.n_operands; k++)
    {
      const ClwrapBinding *binding = &job->spec.operands[k];
      ClwrapOperand *operand = &job->operands[k];

      if (k < 2 && binding->table_dimensions > 0)
        return clwrap_job_fail (job, error, CLWRAP_ERROR_ARGUMENT,
                                "'%s' is one key, and takes no subscript", binding->name);
      if (k < 2)
        *operand = (ClwrapOperand){ "keys", clwrap_arg_pointer (NULL), { 1, 1, 1, 1 }, FALSE };
      else if (binding->is_element && clwrap_extents_count (operand->shape) != 1)
        return clwrap_job_fail (job, error, CLWRAP_ERROR_ARGUMENT,
                                "'%s' needs a subscript, since a comparison has no place",
                                binding->name);
    }
  return clwrap_job_place (
      job, &(ClwrapPlaces){ .shape = { 1, 1, 1, 1 }, .others = { keys, values } }, error);
}

gboolean
clwrap_sort_byv (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                 const char *comparison, const ClwrapArg *args, gsize n_args, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapArg operands[CLWRAP_MAX_OPERANDS + CLWRAP_MAX_HELPERS];
  ClwrapOutput result = { NULL, comparison, NULL };
  ClwrapExpressions expressions = { .results = &result,
                                    .n_results = 1,
                                    .role = "comparison",
                                    .value = CLWRAP_BOOL,
                                    .args = operands,
                                    .n_args = n_args + 2 };
  ClwrapSorted sorted;
  Sort sort = { 0 };

  g_return_val_if_fail (context != NULL && keys != NULL && comparison != NULL, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);

  if (n_args > G_N_ELEMENTS (operands) - 2)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "sort-by: %zu operands are more than the %d allowed beside a and b", n_args,
                        CLWRAP_MAX_OPERANDS - 2);
  for (gsize k = 0; k < n_args + 2; k++)
    operands[k] = k < 2 ? clwrap_arg_array (keys) : args[k - 2];
  if (!clwrap_job_start_portably (&job, context, CLWRAP_PRIMITIVE_MERGE_SORT, "sort-by", error)
      || !clwrap_job_check_sorted (&job, keys, values, &sorted, error)
      || !clwrap_job_check_element (&job, "keys", clwrap_element_of (keys), error)
      || !clwrap_job_set_expressions (&job, &expressions, error)
      || !bind_comparison (&job, keys, values, error))
    return FALSE;
  sort.n = sorted.length;
  return is_movable (&sorted) ? sort_elements (&job, &sort, &sorted, error)
                              : sort_indices (&job, &sort, keys, &sorted, error);
}
