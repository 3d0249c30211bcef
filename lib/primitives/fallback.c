/* Runs a job a second time with the portable kernels, and remembers the program that failed. */
#include "primitives/fallback.h"

#include "base/process.h"

gboolean
clwrap_job_run_with_fallback (ClwrapJob *job, ClwrapJobFunc func, gconstpointer data,
                              GError **error)
{
  gsize n_defined = job->spec.defines->len;
  guint n_operators = job->spec.n_operators;
  g_autoptr (GError) failure = NULL;
  g_autoptr (GString) key = NULL;
  const char *fault;

  job->may_use_sub_groups = clwrap_program_table_has_sub_groups (job->table);
  if (func (job, data, &failure))
    return TRUE;
  if (!job->blames_kernels || (job->path == CLWRAP_PATH_PORTABLE && !job->spec.uses_sub_groups))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  key = clwrap_spec_make_key (&job->spec);
  g_string_truncate (job->spec.defines, n_defined);
  job->spec.n_operators = n_operators;
  job->may_use_sub_groups = FALSE;
  clwrap_job_take_path (job, CLWRAP_PATH_PORTABLE, job->primitive);
  if (!func (job, data, error))
    return FALSE;

  /* Every failure of a job starts with its name and a colon. */
  fault = failure->message + strlen (job->name) + strlen (": ");
  clwrap_program_table_note_fault (job->table, key, fault);
  if (job->context->debug & CLWRAP_DEBUG_LAUNCHES)
    clwrap_log ("%s: used the portable kernels, since the faster ones fail: %s", job->name, fault);
  return TRUE;
}
