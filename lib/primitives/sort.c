/* Sorts any keys and values.  Where the radix sort cannot move them itself, it sorts their indices,
 * once for each number in a key, and the elements are then gathered. */
#include <clwrap/interop.h>

#include "primitives/map.h"
#include "primitives/permute.h"
#include "primitives/places.h"
#include "primitives/radix-sort.h"

#define MAX_KEY_NUMBERS 64

/* A real number within a key. */
typedef struct
{
  gsize offset;
  ClwrapType type;
} KeyNumber;

typedef struct
{
  KeyNumber each[MAX_KEY_NUMBERS]; /* the most significant first */
  gsize count;
} KeyNumbers;

static gboolean
list_numbers (ClwrapJob *job, KeyNumbers *numbers, ClwrapElement element, gsize offset,
              GError **error)
{
  const ClwrapDescription *description = element.description;
  ClwrapType lane = clwrap_type_lane (element.type);

  if (clwrap_type_is_struct (element.type) && description == NULL)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "'keys' has a %s, which has no order until it is described",
                            clwrap_element_name (element));
  for (gsize k = 0; description != NULL && k < description->n_fields; k++)
    for (gsize j = 0; j < clwrap_field_count (&description->fields[k]); j++)
      {
        const ClwrapField *field = &description->fields[k];

        if (!list_numbers (job, numbers,
                           (ClwrapElement){ clwrap_number_type (field->type), field->description },
                           offset + field->offset + j * CLWRAP_TYPE_SIZE (field->type), error))
          return FALSE;
      }
  for (guint k = 0;
       description == NULL && k < CLWRAP_TYPE_LANES (clwrap_type_as_opencl (element.type)); k++)
    {
      if (numbers->count == MAX_KEY_NUMBERS)
        return clwrap_job_fail (
            job, error, CLWRAP_ERROR_LIMIT,
            "a key has more than the %d numbers allowed; sort by a view of a field",
            MAX_KEY_NUMBERS);
      numbers->each[numbers->count++] = (KeyNumber){ offset + k * CLWRAP_TYPE_SIZE (lane), lane };
    }
  return TRUE;
}

/* Asks for the array before anything is changed, since keys and values are written one by one. */
static gboolean
check_writable (ClwrapJob *job, const char *what, ClwrapArray *array, GError **error)
{
  ClwrapLoan *loan =
      array != NULL ? clwrap_array_borrow (array, job->context, CLWRAP_READ_WRITE, error) : NULL;

  if (loan != NULL)
    clwrap_loan_return (loan, NULL);
  else if (array != NULL)
    g_prefix_error (error, "%s: argument '%s': ", job->name, what);
  return array == NULL || loan != NULL;
}

/* Lends a new array of in's elements at the indices. */
static ClwrapArray *
gather (ClwrapJob *job, ClwrapArray *in, ClwrapArray *indices, GError **error)
{
  ClwrapArray *out = clwrap_job_temporary (job, in->type, clwrap_array_get_length (indices), error);

  return out != NULL && clwrap_gather_as (job->name, job->context, in, indices, out, error) ? out
                                                                                            : NULL;
}

/* Sorts the indices, which start in order, by one number of the keys after the other. */
static gboolean
sort_indices (ClwrapJob *job, ClwrapArray *keys, const KeyNumbers *numbers, ClwrapArray *indices,
              ClwrapOrder order, GError **error)
{
  if (clwrap_array_has_gaps (keys) && (keys = clwrap_job_copy (job, "keys", keys, error)) == NULL)
    return FALSE;
  for (gsize k = numbers->count; k-- > 0;)
    {
      g_autoptr (ClwrapArray) field =
          clwrap_array_view_field (keys, numbers->each[k].offset, numbers->each[k].type, error);
      g_auto (ClwrapJob) pass = { .context = job->context, .name = job->name };
      ClwrapArray *digits = field != NULL ? gather (&pass, field, indices, error) : NULL;

      if (digits == NULL || !clwrap_radix_sort (job->context, digits, indices, order, error))
        return FALSE;
    }
  return TRUE;
}

/* `moved` has the arrays to rearrange; either may be NULL. */
static gboolean
sort_by_indices (ClwrapJob *job, ClwrapArray *keys, ClwrapArray *const moved[2], ClwrapOrder order,
                 GError **error)
{
  gsize n = clwrap_array_get_length (keys);
  KeyNumbers numbers = { .count = 0 };
  ClwrapArray *indices, *sorted[2] = { NULL, NULL };

  if (!list_numbers (job, &numbers, clwrap_element_of (keys), 0, error))
    return FALSE;
  if (n < 2)
    return TRUE;
  if (!check_writable (job, "keys", moved[0], error)
      || !check_writable (job, "values", moved[1], error)
      || (indices = clwrap_job_temporary (job, (guint64) n >> 32 != 0 ? CLWRAP_ULONG : CLWRAP_UINT,
                                          n, error))
             == NULL
      || !clwrap_iota_as (job->name, job->context, indices, 0, 1, error)
      || !sort_indices (job, keys, &numbers, indices, order, error))
    return FALSE;
  for (gsize k = 0; k < G_N_ELEMENTS (sorted); k++)
    if (moved[k] != NULL && (sorted[k] = gather (job, moved[k], indices, error)) == NULL)
      return FALSE;
  for (gsize k = 0; k < G_N_ELEMENTS (sorted); k++)
    if (moved[k] != NULL && !clwrap_array_copy_from (moved[k], job->context, sorted[k], error))
      return FALSE;
  return TRUE;
}

gboolean
clwrap_sort (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values, ClwrapOrder order,
             GError **error)
{
  g_auto (ClwrapJob) job = { .context = context, .name = "sort" };
  gboolean is_field = FALSE;

  g_return_val_if_fail (context != NULL && keys != NULL, FALSE);
  g_return_val_if_fail (order == CLWRAP_ASCENDING || order == CLWRAP_DESCENDING, FALSE);

  if (values != NULL && clwrap_array_overlap (keys, values) != CLWRAP_OVERLAP_NONE)
    {
      is_field =
          clwrap_array_overlap (keys, values) == CLWRAP_OVERLAP_PARTIAL
          && (clwrap_array_is_part_of_each (keys, values) || clwrap_array_get_length (values) == 1);
      if (!is_field)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "sort: 'values' overlaps 'keys'");
    }
  if (values != NULL
      && !clwrap_job_check_length (&job, "values", values, clwrap_array_get_length (keys), error))
    return FALSE;
  if (!is_field && clwrap_type_is_real (keys->type)
      && (values == NULL || clwrap_radix_sort_takes_values (values->type)))
    return clwrap_radix_sort (context, keys, values, order, error);
  return sort_by_indices (&job, keys, (ClwrapArray *const[]){ is_field ? NULL : keys, values },
                          order, error);
}
