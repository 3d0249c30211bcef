/* Sorts any keys and values.  Where the radix sort cannot move them itself, it sorts their indices,
 * once for each number in a key, and the elements are then gathered. */
#include "primitives/sort.h"

#include "primitives/key-order.h"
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

gboolean
clwrap_sort_as (const char *name, ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                ClwrapOrder order, GError **error)
{
  g_auto (ClwrapJob) job = { .context = context, .name = name };
  ClwrapKeyNumbers numbers;
  ClwrapSorted sorted;
  ClwrapArray *indices;

  if (!clwrap_job_check_sorted (&job, keys, values, &sorted, error)
      || !clwrap_job_list_key_numbers (&job, "keys", keys, &numbers, error))
    return FALSE;
  if (sorted.keys != NULL && clwrap_type_is_real (keys->type)
      && (values == NULL || clwrap_radix_sort_takes_values (values->type)))
    return clwrap_radix_sort (context, keys, values, order, error);
  return sorted.length < 2
         || ((indices = clwrap_job_start_rearranging (&job, &sorted, error))
             && sort_indices (&job, keys, &numbers, indices, order, error)
             && clwrap_job_rearrange (&job, &sorted, indices, error));
}

gboolean
clwrap_sort (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values, ClwrapOrder order,
             GError **error)
{
  g_return_val_if_fail (context != NULL && keys != NULL, FALSE);
  g_return_val_if_fail (order == CLWRAP_ASCENDING || order == CLWRAP_DESCENDING, FALSE);

  return clwrap_sort_as ("sort", context, keys, values, order, error);
}
