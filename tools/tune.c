/* clwrap tune */
#include <stdio.h>

#include "invocation.h"
#include "search-space.h"
#include "tuning/candidate.h"
#include "tuning/search.h"
#include "tuning/tuner.h"

#define ROWS_SHOWN 10

typedef struct
{
  Invocation invocation;
  SearchSpace space;
  char *per_item, *strategy, *file;
  int evaluations;
  double seconds;
  ClwrapCandidate *defaults;
  ClwrapKernel *kernel; /* built with those */
  ClwrapTuner *tuner;
} Job;

static void
job_clear (Job *job)
{
  g_clear_pointer (&job->tuner, clwrap_tuner_unref);
  g_clear_pointer (&job->defaults, clwrap_candidate_unref);
  g_clear_pointer (&job->kernel, clwrap_kernel_unref);
  search_space_clear (&job->space);
  invocation_clear (&job->invocation);
  g_free (job->per_item);
  g_free (job->strategy);
  g_free (job->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static gboolean
show_progress (G_GNUC_UNUSED ClwrapCandidate *latest, ClwrapCandidate *best, guint done,
               guint total, G_GNUC_UNUSED gpointer data)
{
  g_autofree char *values = best != NULL ? clwrap_candidate_format (best) : NULL;
  g_autofree char *text = best != NULL
                              ? g_strdup_printf ("[%u/%u] best %.4f ms: %s", done, total,
                                                 clwrap_candidate_get_seconds (best) * 1e3, values)
                              : g_strdup_printf ("[%u/%u]", done, total);

  command_show_progress (text);
  return TRUE;
}

/* The tuner's reference.  Outputs that have no expected values get the default candidate's. */
static gboolean
give_expected_values (G_GNUC_UNUSED ClwrapArray *const *outputs, G_GNUC_UNUSED gsize n_outputs,
                      gpointer data, GError **error)
{
  const Job *job = data;
  const Invocation *invocation = &job->invocation;

  if (!clwrap_kernel_runv (job->kernel, clwrap_candidate_apply (job->defaults, invocation->range),
                           invocation->args, invocation->n_values, error))
    return FALSE;
  for (guint i = 0; i < invocation->files->len; i++)
    {
      const NamedFile *file = &g_array_index (invocation->files, NamedFile, i);

      if (file->expected != NULL && value_is_output (file->value)
          && !clwrap_array_copy_from (file->value->array, CLWRAP_HOST, file->expected, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
build_default (Job *job, GError **error)
{
  g_auto (ClwrapTunerSettings) settings = clwrap_tuner_dup_settings (job->tuner);
  g_autoptr (ClwrapBuildOptions) options = NULL;

  if (settings.problem != NULL)
    return fail_usage (error, "%s", settings.problem->message);
  job->defaults = clwrap_candidate_new (settings.space, settings.space->default_point);
  options = clwrap_candidate_make_options (job->defaults, settings.options);
  clwrap_build_options_set_transient (options, TRUE);
  return (job->kernel = invocation_build (&job->invocation, options, error)) != NULL;
}

static int
make_tuner (Job *job)
{
  const Invocation *invocation = &job->invocation;
  ClwrapStrategy strategy = CLWRAP_STRATEGY_EVOLUTION;

  while (job->strategy != NULL
         && g_ascii_strcasecmp (job->strategy, clwrap_strategy_name (strategy)) != 0)
    if (clwrap_strategy_name (++strategy) == NULL)
      return command_usage_error ("--strategy takes evolution, exhaustive or random");
  if (job->space.parameters->len == 0 && !invocation->wants_help)
    return command_usage_error (
        "there is nothing to tune; give a list, as in --define TILE=8,16 or "
        "--local 32,64");
  if (job->evaluations < 0 || !(job->seconds >= 0))
    return command_usage_error ("--evaluations and --seconds cannot be negative");
  job->tuner = clwrap_tuner_new (invocation->settings.context, invocation->operands[0], NULL,
                                 invocation->settings.options);
  search_space_add_to_tuner (&job->space, job->tuner);
  clwrap_tuner_set_strategy (job->tuner, strategy, (guint32) invocation->seed);
  clwrap_tuner_set_budget (job->tuner, (guint) job->evaluations, job->seconds);
  clwrap_tuner_set_tolerance (job->tuner, invocation->tolerance.absolute,
                              invocation->tolerance.relative);
  clwrap_tuner_set_progress (job->tuner, show_progress, NULL);
  clwrap_tuner_set_file (job->tuner, job->file);
  if (invocation->repeats > 0)
    clwrap_tuner_set_repeats (job->tuner, 1, (guint) invocation->repeats);
  if (invocation->expectations != NULL)
    clwrap_tuner_set_reference (job->tuner, give_expected_values, job);
  return STATUS_OK;
}

static ClwrapCandidate *
tune (const Job *job, ClwrapSearchMode mode, GError **error)
{
  const Invocation *invocation = &job->invocation;

  clwrap_tuner_set_search_mode (job->tuner, mode);
  return clwrap_tuner_tunev (job->tuner, invocation->operands[1], invocation->range,
                             invocation->args, invocation->n_values, error);
}

/* A build's error goes on with the log, whose first line says the most. */
static char *
shorten_reason (const GError *error)
{
  const char *log = error->code == CLWRAP_ERROR_BUILD ? strchr (error->message, '\n') : NULL;
  const char *start = log != NULL && log[1] != '\0' ? log + 1 : error->message;

  return g_strndup (start, strcspn (start, "\n"));
}

static void
print_results (ClwrapCandidate *best)
{
  g_autoptr (GPtrArray) tried = clwrap_candidate_list_tried (best);
  g_auto (Table) timed = table_new ("rrl");
  g_auto (Table) dropped = table_new ("ll");
  guint n_timed = 0, n_dropped = 0;

  table_add_heading (&timed, (const char *const[]){ "ms", "GAIN", "VALUES" });
  table_add_heading (&dropped, (const char *const[]){ "DROPPED", "BECAUSE" });
  for (guint i = 0; i < tried->len; i++)
    {
      const GError *error = clwrap_candidate_get_error (tried->pdata[i]);
      g_autofree char *values = clwrap_candidate_format (tried->pdata[i]);
      g_autofree char *reason = error != NULL ? shorten_reason (error) : NULL;
      double gain = clwrap_candidate_get_gain (tried->pdata[i]);

      if (error == NULL && n_timed++ < ROWS_SHOWN)
        {
          table_add (&timed, "%.4f", clwrap_candidate_get_seconds (tried->pdata[i]) * 1e3);
          table_add (&timed, gain > 0 ? "%.2f" : "-", gain);
          table_add (&timed, "%s", values);
        }
      else if (error != NULL && n_dropped++ < ROWS_SHOWN)
        {
          table_add (&dropped, "%s", values);
          table_add (&dropped, "%s", reason);
        }
    }
  table_print (&timed);
  if (n_dropped > 0)
    {
      putchar ('\n');
      table_print (&dropped);
    }
  printf ("\n%u tried, %u dropped.", tried->len, n_dropped);
  if (clwrap_candidate_get_gain (best) == 1)
    printf ("  None is faster than the default by more than the noise.");
  putchar ('\n');
}

/* Looks the result up as a program would, since there are several reasons not to store one. */
static void
print_where_stored (const Job *job, ClwrapCandidate *best)
{
  g_autoptr (ClwrapCandidate) stored = tune (job, CLWRAP_SEARCH_NEVER, NULL);
  g_autofree char *found = stored != NULL ? clwrap_candidate_format (stored) : NULL;
  g_autofree char *values = clwrap_candidate_format (best);

  if (stored == NULL || !clwrap_candidate_is_from_file (stored) || !g_str_equal (found, values))
    {
      printf ("%s was not stored; CLWRAP_DEBUG=cache says why.\n", values);
      return;
    }
  printf ("Stored %s, for a program whose tuner has:\n", values);
  search_space_print_calls (&job->space);
}

static int
search_and_report (const Job *job)
{
  const Invocation *invocation = &job->invocation;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapCandidate) best = tune (job, CLWRAP_SEARCH_ALWAYS, &error);
  g_autoptr (ClwrapKernel) kernel = NULL;

  command_show_progress (NULL);
  if (best == NULL)
    return command_fail (error);
  print_results (best);
  print_where_stored (job, best);
  if (invocation->files->len == 0 && !invocation->checks)
    return STATUS_OK;
  kernel = clwrap_kernel_new (clwrap_candidate_get_program (best), invocation->operands[1], &error);
  return kernel != NULL ? invocation_run (invocation, kernel,
                                          clwrap_candidate_apply (best, invocation->range), FALSE)
                        : command_fail (error);
}

int
command_tune (int argc, char **argv)
{
  g_auto (Job)
      job = { .invocation.settings.tuned_defines = g_ptr_array_new_with_free_func (g_free) };
  Invocation *invocation = &job.invocation;
  const GOptionEntry entries[] = {
    { "local", 'l', 0, G_OPTION_ARG_FILENAME, &invocation->local_text,
      "Try work-groups such as 32,64 or 8x8,16x4, or size them by tuned macros", "LIST|X[,Y[,Z]]" },
    { "per-item", 0, 0, G_OPTION_ARG_FILENAME, &job.per_item, "Divide the range by tuned macros",
      "X[,Y[,Z]]" },
    { "repeat", 0, 0, G_OPTION_ARG_INT, &invocation->repeats,
      "Time each candidate N times; by default 5", "N" },
    { "evaluations", 0, 0, G_OPTION_ARG_INT, &job.evaluations, "Try at most N candidates", "N" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &job.seconds, "Start no candidate after this long",
      "X" },
    { "strategy", 0, 0, G_OPTION_ARG_FILENAME, &job.strategy,
      "Search by evolution, the default; exhaustive; or random", "NAME" },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &job.file,
      "Store the result here, not in the cache directory", "FILE" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;
  int status = invocation_parse (invocation, argc, argv,
                                 "Tries a kernel with each list's values, and stores the fastest "
                                 "that is right.\nThe first value of a list is its default.",
                                 entries);

  if (status != STATUS_OK)
    return status;
  if (!search_space_parse (&job.space, invocation->settings.tuned_defines, invocation->local_text,
                           job.per_item, invocation->range.dimensions, &error))
    return command_usage_error ("%s", error->message);
  if ((status = make_tuner (&job)) != STATUS_OK)
    return status;
  if (!build_default (&job, &error))
    return error->domain == G_OPTION_ERROR ? command_usage_error ("%s", error->message)
                                           : command_fail (error);
  if (invocation->wants_help)
    return invocation_list_parameters (job.kernel);
  status = invocation_bind (invocation, job.kernel);
  return status == STATUS_OK ? search_and_report (&job) : status;
}
