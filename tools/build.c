/* clwrap build */
#include <stdio.h>

#include "build-settings.h"

typedef struct
{
  ClwrapContext *context;
  ClwrapBuildOptions *options;
  guint n_files, n_kernels, n_hits, n_failures;
} Job;

static void
show_progress (const Job *job, guint index, const char *verb, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *text = g_strdup_printf ("[%u/%u] %s %s", index + 1, job->n_files, verb, name);

  command_show_progress (text);
}

static void
report_failure (Job *job, const char *path, const GError *error)
{
  /* After the library's own first line comes the compiler's log. */
  const char *log = error->code == CLWRAP_ERROR_BUILD ? strchr (error->message, '\n') : NULL;

  if (error->code == CLWRAP_ERROR_BUILD && (log == NULL || log[1] != '\0'))
    fprintf (stderr, "%s\n", log != NULL ? log + 1 : error->message);
  else
    command_fail (error);
  printf ("%s: failed\n", path);
  job->n_failures++;
}

static void
build_file (Job *job, guint index, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  const char *const *names;
  gboolean hit, stored = FALSE;
  guint count;

  show_progress (job, index, "building", path);
  program = clwrap_program_new_from_file (job->context, path, job->options, &error);
  hit = program != NULL && clwrap_program_is_from_cache (program);
  if (program != NULL && !hit)
    {
      show_progress (job, index, "storing", path);
      stored = clwrap_program_store (program, &error);
    }
  command_show_progress (NULL);
  if (program == NULL)
    {
      report_failure (job, path, error);
      return;
    }

  if (*clwrap_program_get_log (program) != '\0')
    fprintf (stderr, "%s\n", clwrap_program_get_log (program));
  /* A cache that is off, or a program that cannot be cached, is no failure; a full disk is. */
  if (error != NULL)
    command_fail (error);
  job->n_failures += error != NULL && error->code != CLWRAP_ERROR_UNSUPPORTED;
  names = clwrap_program_get_kernel_names (program);
  count = g_strv_length ((char **) names);
  printf ("%s: %u kernel%s, %s\n", path, count, count == 1 ? "" : "s",
          hit      ? "cache hit"
          : stored ? "built and stored"
                   : "built, not stored");
  for (guint i = 0; i < count; i++)
    printf ("  %s\n", clwrap_program_get_signature (program, names[i]));
  job->n_kernels += count;
  job->n_hits += hit != FALSE;
}

int
command_build (int argc, char **argv)
{
  g_auto (BuildSettings) settings = { 0 };
  g_auto (GStrv) files = NULL;
  Job job = { 0 };
  int status;

  if (!build_settings_parse (
          &settings, argc, argv, "FILE...",
          "Builds each file, stores it in the kernel cache and prints its kernels' signatures.",
          NULL, &files))
    return STATUS_USAGE;
  if ((job.n_files = g_strv_length (files)) == 0)
    return command_usage_error ("a file to build is needed");
  if ((status = build_settings_open_context (&settings)) != STATUS_OK)
    return status;

  job.context = settings.context;
  job.options = settings.options;
  for (guint i = 0; i < job.n_files; i++)
    {
      build_file (&job, i, files[i]);
      fflush (stdout);
    }
  if (job.n_files > 1)
    printf ("%u files, %u kernel%s, %u from the cache, %u failed\n", job.n_files, job.n_kernels,
            job.n_kernels == 1 ? "" : "s", job.n_hits, job.n_failures);
  return job.n_failures > 0 ? STATUS_FAILED : STATUS_OK;
}
