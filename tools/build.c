/* clwrap build */
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "source/build-options.h"

typedef struct
{
  ClwrapContext *context;
  ClwrapBuildOptions *options;
  gboolean terminal;
  guint n_files, n_kernels, n_hits, n_failures;
} Job;

static gboolean
take_option (const char *name, const char *value, gpointer data, G_GNUC_UNUSED GError **error)
{
  ClwrapBuildOptions *options = data;
  g_autofree char *quoted = g_shell_quote (value);
  g_autofree char *flag = g_strconcat ("-D ", quoted, NULL);

  if (g_str_equal (name, "--options"))
    clwrap_build_options_add_flags (options, value);
  else if (g_str_equal (name, "-I") || g_str_equal (name, "--include-dir"))
    clwrap_build_options_add_include_dir (options, value);
  else
    clwrap_build_options_add_flags (options, flag);
  return TRUE;
}

/* The cursor goes back to the start of the line, so that a driver's own output is not run on. */
static void
show_progress (const Job *job, guint index, const char *verb, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  if (job->terminal)
    fprintf (stderr, "\033[K[%u/%u] %s %.50s\r", index + 1, job->n_files, verb, name);
}

static void
clear_progress (const Job *job)
{
  if (job->terminal)
    fputs ("\033[K", stderr);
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
  clear_progress (job);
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
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *selector = NULL;
  g_auto (GStrv) files = NULL;
  const GOptionEntry entries[] = {
    { "include-dir", 'I', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_option,
      "Look for headers in DIR", "DIR" },
    { "define", 'D', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_option,
      "Define a macro; VALUE is 1 if left out", "NAME[=VALUE]" },
    { "options", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_option,
      "Pass these flags to the compiler", "FLAGS" },
    { "device", 'd', 0, G_OPTION_ARG_FILENAME, &selector, "Build for this device, not the default",
      "SELECTOR" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GPtrArray) matches = NULL;
  Job job = { .options = options,
              .terminal = isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0 };

  if (!command_parse (
          argc, argv, "FILE...",
          "Builds each file, stores it in the kernel cache and prints its kernels' signatures.",
          entries, options, &files))
    return STATUS_USAGE;
  if ((job.n_files = g_strv_length (files)) == 0)
    return command_usage_error ("a file to build is needed");
  if (options->problem != NULL)
    return command_usage_error ("%s", options->problem);
  if ((matches = clwrap_device_list (selector, &error)) == NULL
      && error->code == CLWRAP_ERROR_INVALID)
    return command_usage_error ("%s", error->message);
  if (matches == NULL || (context = clwrap_context_new (selector, &error)) == NULL)
    return command_fail (error);

  job.context = context;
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
