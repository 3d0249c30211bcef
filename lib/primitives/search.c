/* The search of a sorted array for many keys.  It launches kernels/search.cl. */
#include <clwrap/keyed.h>

#include "primitives/arguments.h"
#include "primitives/expression.h"
#include "primitives/key-order.h"
#include "primitives/places.h"
#include "primitives/portable-job.h"
#include "primitives/rearrange.h"

static const ClwrapKernelSet kernel_set = {
  .files = { "operands.cl", "key-order.cl", "search.cl" },
  .kernels = { "search_sorted" },
};

gboolean
clwrap_search_sorted (ClwrapContext *context, ClwrapArray *sorted, ClwrapArray *wanted,
                      ClwrapArray *out, ClwrapSide side, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapOutput result = { out, "0", NULL }; /* the kernel does not use the expression */
  gsize length, n, chunk;

  g_return_val_if_fail (context != NULL && sorted != NULL && wanted != NULL && out != NULL, FALSE);
  g_return_val_if_fail (side == CLWRAP_SIDE_LEFT || side == CLWRAP_SIDE_RIGHT, FALSE);

  length = clwrap_array_get_length (sorted);
  n = clwrap_array_get_length (wanted);
  if (!clwrap_job_start_portably (&job, context, CLWRAP_PRIMITIVE_SEARCH, "search-sorted", error)
      || !clwrap_job_check_same_keys (&job, "sorted", sorted, "wanted", wanted, error)
      || !clwrap_job_check_length (&job, "out", out, n, error)
      || !clwrap_job_check_integer (&job, "out", out, length, error)
      || !clwrap_job_set_expressions (
          &job, &(ClwrapExpressions){ .results = &result, .n_results = 1 }, error)
      || !clwrap_job_add_keys (&job, "wanted", wanted, error)
      || (sorted = clwrap_job_input (&job, "sorted", sorted, out, error)) == NULL
      || !clwrap_job_place (
          &job,
          &(ClwrapPlaces){ .shape = wanted->shape, .writes_places = TRUE, .others = { sorted } },
          error))
    return FALSE;
  clwrap_job_define (&job, "INDEX", clwrap_type_get_name (clwrap_index_type_for (length)));
  clwrap_job_fit_items (&job, CLWRAP_TYPE_SIZE (wanted->type));
  if (!clwrap_job_build (&job, &kernel_set, 0, error))
    return FALSE;

  /* A search is worth as much as touching an element for each of its steps. */
  chunk = clwrap_job_chunk (&job, n);
  if (job.path == CLWRAP_PATH_CPU && n > 0)
    chunk = clwrap_divide_up (
        n, clwrap_job_groups_for (&job, MIN (n, G_MAXSIZE / 64) * g_bit_storage (length)));
  return clwrap_job_run_into (&job, 0, clwrap_divide_up (n, chunk), CLWRAP_OVERWRITE, error, sorted,
                              length, n, chunk, side == CLWRAP_SIDE_RIGHT);
}
