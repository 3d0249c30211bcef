/* The primitives that evaluate expressions for each element: map and iota. */
#include "primitives/map.h"

#include "primitives/arguments.h"
#include "primitives/cut-job.h"
#include "primitives/expression.h"
#include "primitives/lanes.h"

/* For fewer vectors, reading the expression takes longer than is saved by taking their lanes. */
#define FEWEST_BY_LANE 16384

static const ClwrapKernelSet kernel_set = {
  .files = { "operands.cl", "stream.cl", "map.cl" },
  .kernels = { "map" },
};

static gboolean
map_places (ClwrapJob *job, ClwrapExtents shape, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  g_autoptr (GPtrArray) texts = NULL;
  gsize n = clwrap_extents_count (shape), chunk;

  if (!clwrap_job_place (job, &(ClwrapPlaces){ .shape = shape, .writes_places = TRUE }, error))
    return FALSE;
  if (job->path == CLWRAP_PATH_CPU && n >= FEWEST_BY_LANE)
    {
      texts = g_ptr_array_new_with_free_func (g_free);
      n *= clwrap_job_separate_lanes (job, texts);
    }

  /* More items share the division that finds their row. */
  if (job->spec.walks_rows && job->path != CLWRAP_PATH_CPU)
    job->shape.items *= 2;
  clwrap_job_scale_items (job, TRUE);
  if (!clwrap_job_build (job, &kernel_set, 0, error))
    return FALSE;
  chunk = clwrap_job_chunk (job, n);
  return clwrap_job_run_into (job, 0, clwrap_divide_up (n, chunk), CLWRAP_OVERWRITE, error, n,
                              chunk, clwrap_job_wants_streaming_stores (job));
}

static gboolean
map (ClwrapContext *context, const char *name, const ClwrapExpressions *expressions, GError **error)
{
  static const ClwrapCutKind kind = { .is_for_teams = TRUE };
  g_auto (ClwrapJob) job = { 0 };
  ClwrapPlaces places = { .shape = expressions->results[0].out->shape, .writes_places = TRUE };

  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_MAP, name, error)
      || !clwrap_job_set_expressions (&job, expressions, error))
    return FALSE;
  for (guint k = 1; k < job.spec.n_targets; k++)
    if (!clwrap_job_check_length (&job, job.spec.targets[k].name, job.targets[k].array,
                                  clwrap_extents_count (places.shape), error))
      return FALSE;
  if (!clwrap_job_may_need_pieces (&job, &places))
    return map_places (&job, places.shape, NULL, error);
  return clwrap_cut_job_run (
      &(ClwrapCutJob){ .kind = &kind, .job = &job, .places = places, .body = map_places }, error);
}

gboolean
clwrap_convert_as (const char *name, ClwrapContext *context, ClwrapArray *in, ClwrapArray *out,
                   GError **error)
{
  return map (
      context, name,
      &(ClwrapExpressions){ .results = &(ClwrapOutput){ out, "x", NULL }, .n_results = 1, .x = in },
      error);
}

gboolean
clwrap_combine_as (const char *name, ClwrapContext *context, ClwrapArray *a, ClwrapArray *b,
                   const ClwrapOutput *results, gsize n_results, GError **error)
{
  const ClwrapArg args[] = { clwrap_arg_array (a), clwrap_arg_array (b) };
  ClwrapExpressions expressions = { .results = results,
                                    .n_results = n_results,
                                    .role = "expression",
                                    .args = args,
                                    .n_args = G_N_ELEMENTS (args) };

  return map (context, name, &expressions, error);
}

gboolean
clwrap_map_manyv (ClwrapContext *context, const ClwrapOutput *results, gsize n_results,
                  const ClwrapArg *args, gsize n_args, GError **error)
{
  ClwrapExpressions expressions = {
    .results = results, .n_results = n_results, .role = "expression", .args = args, .n_args = n_args
  };

  g_return_val_if_fail (context != NULL && (results != NULL || n_results == 0), FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);
  for (gsize k = 0; k < MIN (n_results, CLWRAP_MAX_RESULTS); k++)
    g_return_val_if_fail (
        results[k].out != NULL && results[k].expression != NULL && results[k].op == NULL, FALSE);

  return n_results == 0 || map (context, "map", &expressions, error);
}

gboolean
clwrap_mapv (ClwrapContext *context, ClwrapArray *out, const char *expression,
             const ClwrapArg *args, gsize n_args, GError **error)
{
  return clwrap_map_manyv (context, &(ClwrapOutput){ out, expression, NULL }, 1, args, n_args,
                           error);
}

gboolean
clwrap_iota_as (const char *name, ClwrapContext *context, ClwrapArray *out, gint64 start,
                gint64 step, GError **error)
{
  const ClwrapArg args[] = { clwrap_arg (start), clwrap_arg (step) };
  ClwrapOutput result = { out, "(long) (a + i * b)", NULL };

  if (clwrap_type_is_struct (clwrap_type_of (out)))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s: 'out' is of %s, not of numbers", name,
                        clwrap_element_name (clwrap_element_of (out)));
  return map (context, name,
              &(ClwrapExpressions){
                  .results = &result, .n_results = 1, .args = args, .n_args = G_N_ELEMENTS (args) },
              error);
}

gboolean
clwrap_iota (ClwrapContext *context, ClwrapArray *out, gint64 start, gint64 step, GError **error)
{
  g_return_val_if_fail (context != NULL && out != NULL, FALSE);

  return clwrap_iota_as ("iota", context, out, start, step, error);
}
