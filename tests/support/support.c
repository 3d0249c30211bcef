#include "support/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <unistd.h>

static char *scratch;
static char **seeded; /* the arguments that GTest gets */
static GString *log_text;
static guint log_handler;
static GMutex log_lock;

static void
point_at_scratch (const char *variable, const char *name, gboolean overwrite)
{
  g_autofree char *path = g_build_filename (scratch, name, NULL);

  g_setenv (variable, path, overwrite);
}

/* PoCL-Remote hangs if standard input is at end of file, and GLib 2.74 gives a subprocess /dev/null
 * even with G_TEST_SUBPROCESS_INHERIT_STDIN. */
static void
idle_standard_input (void)
{
  int ends[2];

  g_assert_no_errno (pipe2 (ends, O_CLOEXEC));
  g_assert_no_errno (dup2 (ends[0], STDIN_FILENO));
  close (ends[0]);
}

/* So that every run draws the same cases, unless it is thorough.  A caller's own --seed comes
 * later, and so wins. */
static void
add_seed (int *argc, char ***argv)
{
  for (int i = 1; i < *argc; i++)
    if (g_str_has_suffix ((*argv)[i], "thorough"))
      return;
  seeded = g_new (char *, (gsize) *argc + 2);
  seeded[0] = (*argv)[0];
  seeded[1] = (char *) "--seed=R02S00000001000000020000000300000004";
  memcpy (seeded + 2, *argv + 1, (gsize) *argc * sizeof *seeded);
  *argv = seeded;
  ++*argc;
}

static GLogFunc log_for_test;

/* g_error() ends in a breakpoint and an endless loop.  Once PoCL has compiled anything, LLVM's
 * handler swallows the breakpoint's signal, and with a newer GLib the test would hang. */
static void
abort_after_error (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  log_for_test (domain, level, message, data);
  if (level & G_LOG_LEVEL_ERROR)
    g_abort ();
}

void
support_init (int *argc, char ***argv)
{
  g_autoptr (GError) error = NULL;

  add_seed (argc, argv);
  g_test_init (argc, argv, NULL);
  if (!g_test_subprocess ())
    log_for_test = g_log_set_default_handler (abort_after_error, NULL);
  g_setenv ("POCL_DEVICES", "pthread pthread", FALSE);

  /* A subprocess works inside its parent's directory, and keeps the variables that it was given. */
  if (g_test_subprocess ())
    {
      idle_standard_input ();
      scratch = g_strdup (g_getenv ("CLWRAP_TEST_SCRATCH"));
      return;
    }
  scratch = g_dir_make_tmp ("clwrap-test-XXXXXX", &error);
  g_assert_no_error (error);
  g_setenv ("CLWRAP_TEST_SCRATCH", scratch, TRUE);
  point_at_scratch ("CLWRAP_CACHE_DIR", "clwrap", TRUE);
  point_at_scratch ("POCL_CACHE_DIR", "pocl", FALSE);
  point_at_scratch ("CUDA_CACHE_PATH", "cuda", FALSE);
  g_unsetenv ("CLWRAP_CACHE");
  g_unsetenv ("CLWRAP_CACHE_MAX_SIZE");
  g_unsetenv ("CLWRAP_DEBUG");
  g_unsetenv ("CLWRAP_TRACE");
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int type,
              G_GNUC_UNUSED struct FTW *walk)
{
  g_remove (path);
  return 0;
}

int
support_run (void)
{
  int status = g_test_run ();

  if (!g_test_subprocess ())
    nftw (scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer (&scratch, g_free);
  g_clear_pointer (&seeded, g_free);
  return status;
}

char *
support_make_dir (void)
{
  char *dir = g_build_filename (scratch, "dir-XXXXXX", NULL);

  g_assert_nonnull (g_mkdtemp (dir));
  return dir;
}

char *
support_write_file (const char *dir, const char *name, const char *contents, gssize length)
{
  char *path = g_build_filename (dir, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
  /* GLib 2.74 does not truncate a file that it writes in place. */
  g_remove (path);
  assert_ok (
      g_file_set_contents_full (path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, &error));
  return path;
}

char *
support_data_path (const char *name)
{
  /* Without the variable GTest looks beside the program, which lies one folder down. */
  return g_test_build_filename (G_TEST_DIST, g_getenv ("G_TEST_SRCDIR") != NULL ? "." : "..", name,
                                NULL);
}

ClwrapContext *
support_context (void)
{
  g_autoptr (GError) error = NULL;
  ClwrapContext *context;

  assert_ok (context = clwrap_context_new (NULL, &error));
  return context;
}

gboolean
support_lacks (ClwrapContext *context, const char *feature)
{
  if (clwrap_device_has (clwrap_context_get_device (context), feature))
    return FALSE;
  g_test_skip_printf ("the device lacks %s", feature);
  return TRUE;
}

/* Makes the locale, since a machine may have none but C. */
void
support_use_decimal_comma (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *half = NULL;
  g_autoptr (GError) error = NULL;

  g_free (support_write_file (
      dir, "numeric",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n", -1));
  g_free (support_write_file (
      dir, "ascii", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n", -1));
  assert_ok (g_spawn_sync (
      dir, (char *[]){ "localedef", "-c", "-i", "./numeric", "-f", "./ascii", "./comma", NULL },
      NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL, NULL,
      &error));
  g_setenv ("LOCPATH", dir, TRUE);
  g_assert_nonnull (setlocale (LC_NUMERIC, "comma"));
  g_unsetenv ("LOCPATH");
  g_assert_cmpstr (half = g_strdup_printf ("%.1f", 0.5), ==, "0,5");
}

gboolean
support_is_simulated (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapDevice) device = NULL;

  assert_ok (device = clwrap_device_select (NULL, &error));
  return g_str_equal (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME), "Oclgrind");
}

gboolean
support_lacks_threads (void)
{
  if (!support_is_simulated ())
    return FALSE;
  g_test_skip ("the driver lacks thread safety");
  return TRUE;
}

static void
collect (G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level, const char *message,
         G_GNUC_UNUSED gpointer data)
{
  g_mutex_lock (&log_lock);
  g_string_append_printf (log_text, "%s\n", message);
  g_mutex_unlock (&log_lock);
}

void
support_log_begin (void)
{
  log_text = g_string_new (NULL);
  log_handler = g_log_set_handler ("clwrap", G_LOG_LEVEL_MESSAGE, collect, NULL);
}

char *
support_log_end (void)
{
  g_log_remove_handler ("clwrap", log_handler);
  return g_string_free (g_steal_pointer (&log_text), FALSE);
}

void
support_check_match (const char *file, int line, const char *text, const char *pattern)
{
  if (text == NULL || !g_pattern_match_simple (pattern, text))
    g_error ("%s:%d: \"%s\" does not match \"%s\"", file, line, text != NULL ? text : "(null)",
             pattern);
}

void
support_check_error (const char *file, int line, gboolean succeeded, GError **error,
                     ClwrapError code, const char *pattern)
{
  if (succeeded || *error == NULL)
    g_error ("%s:%d: expected a failure like \"%s\"", file, line, pattern);
  if (!g_error_matches (*error, CLWRAP_ERROR, (gint) code))
    g_error ("%s:%d: expected code %d, got %d: %s", file, line, code, (*error)->code,
             (*error)->message);
  support_check_match (file, line, (*error)->message, pattern);
  g_clear_error (error);
}
