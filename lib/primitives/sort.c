/* Sorts any keys and values.  Where the radix sort cannot move them itself, it sorts their indices,
 * once for each number in a key, and the elements are then gathered. */
#include "primitives/sort.h"

#include "base/process.h"
#include "primitives/cut-sort.h"
#include "primitives/radix-sort.h"
#include "primitives/rearrange.h"

/* Sorts the indices, which start in order, by one number of the keys after the other. */
static gboolean
sort_indices (ClwrapJob *job, ClwrapArray *keys, const ClwrapKeyNumbers *numbers,
              ClwrapArray *indices, ClwrapOrder order, GError **error)
{
  if (clwrap_array_has_gaps (keys) && (keys = clwrap_job_copy (job, "keys", keys, error)) == NULL)
    return FALSE;
  for (gsize k = numbers->count; k-- > 0;)
    {
      g_autoptr (ClwrapArray) field =
          clwrap_array_view_field (keys, numbers->each[k].offset, numbers->each[k].type, error);
      g_auto (ClwrapJob) pass = { .context = job->context, .name = job->name };
      ClwrapArray *digits = field != NULL ? clwrap_job_gather (&pass, field, indices, error) : NULL;

      if (digits == NULL || !clwrap_radix_sort (job->context, digits, indices, order, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
suits_radix_sort (const ClwrapSorted *sorted)
{
  return sorted->keys != NULL && clwrap_type_is_real (sorted->keys->type)
         && (sorted->values == NULL || clwrap_radix_sort_takes_values (sorted->values->type));
}

static gboolean
sort_whole (const ClwrapSortCall *call, GError **error)
{
  g_auto (ClwrapJob) job = { .context = call->context, .name = call->name };
  const ClwrapSorted *sorted = &call->sorted;
  ClwrapArray *indices;

  if (suits_radix_sort (sorted))
    return clwrap_radix_sort (call->context, sorted->keys, sorted->values, call->order, error);
  return sorted->length < 2
         || ((indices = clwrap_job_start_rearranging (&job, sorted, error))
             && sort_indices (&job, call->keys, call->numbers, indices, call->order, error)
             && clwrap_job_rearrange (&job, sorted, indices, error));
}

/* Either way there is a second copy of each element.  Sorting indices takes two of those, and two
 * of a key's number. */
static gsize
find_scratch (const ClwrapSorted *sorted)
{
  return (sorted->keys != NULL ? CLWRAP_TYPE_SIZE (sorted->keys->type) : 0)
         + (sorted->values != NULL ? CLWRAP_TYPE_SIZE (sorted->values->type) : 0)
         + (suits_radix_sort (sorted)
                ? 0
                : 2
                      * (CLWRAP_TYPE_SIZE (clwrap_index_type_for (sorted->length))
                         + sizeof (guint64)));
}

gboolean
clwrap_sort_as (const char *name, ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                ClwrapOrder order, GError **error)
{
  g_auto (ClwrapJob) job = { .context = clwrap_context_first_member (context), .name = name };
  ClwrapKeyNumbers numbers;
  ClwrapSortCall call = { name, job.context, keys, .numbers = &numbers, .order = order };

  if (!clwrap_process_check (error)
      || !clwrap_job_check_sorted (&job, keys, values, &call.sorted, error)
      || !clwrap_job_list_key_numbers (&job, "keys", keys, &numbers, error))
    return FALSE;
  call.scratch = find_scratch (&call.sorted);
  return clwrap_cut_sort_run (&call, sort_whole, error);
}

gboolean
clwrap_sort (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values, ClwrapOrder order,
             GError **error)
{
  g_return_val_if_fail (context != NULL && keys != NULL, FALSE);
  g_return_val_if_fail (order == CLWRAP_ASCENDING || order == CLWRAP_DESCENDING, FALSE);

  return clwrap_sort_as ("sort", context, keys, values, order, error);
}
