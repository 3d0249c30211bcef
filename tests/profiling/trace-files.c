/* Trace files that cannot be written, and those that CLWRAP_TRACE asks for. */
#include "profiling/profile-fixture.h"

static void
test_bad_files (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = support_write_file (
      dir, "trace.json", "a longer file that was here before, and must not show through", -1);
  g_autofree char *lost = g_build_filename (dir, "no", "trace.json", NULL);
  g_autoptr (ClwrapProfile) profile = start (path);
  g_autoptr (GPtrArray) slices = NULL;
  struct rlimit before;

  assert_fails (clwrap_profile_start (path, &error), CLWRAP_ERROR_BUSY,
                "*trace.json: another profile*");
  assert_fails (clwrap_profile_start (dir, &error), CLWRAP_ERROR_FILE, "*not a regular file");
  assert_fails (clwrap_profile_start (lost, &error), CLWRAP_ERROR_FILE,
                "*no/trace.json: No such file*");
  g_setenv ("CLWRAP_TRACE", lost, TRUE);
  assert_fails (clwrap_context_new (NULL, &error), CLWRAP_ERROR_FILE,
                "CLWRAP_TRACE: *No such file*");
  g_unsetenv ("CLWRAP_TRACE");

  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100000, before.rlim_max });
  make_regions (0, 5000);
  setrlimit (RLIMIT_FSIZE, &before);
  assert_fails (clwrap_profile_stop (profile, &error), CLWRAP_ERROR_FILE, "*File too large");
  g_assert_cmpfloat (STATISTIC (REGION, NULL, COUNT), ==, 5000);
  slices = trace_read (path);
  g_assert_cmpuint (slices->len, >, 0);
}

/* The program knows nothing of the trace, and releases nothing. */
static void
run_unawares (gboolean abruptly)
{
  static Fixture fixture;

  clwrap_profile_begin_region ("whole run");
  set_up (&fixture, NULL);
  bump (&fixture, 1000);
  assert_bumped (&fixture, 1000);
  if (abruptly)
    _exit (0);
  bump (&fixture, 1);
  clFinish (clwrap_context_get_cl_queue (fixture.context));
  exit (0);
}

static void
test_environment (gconstpointer abruptly)
{
  g_autofree char *dir = NULL;
  g_autofree char *path = NULL;
  g_autoptr (GPtrArray) slices = NULL;
  g_autoptr (GPtrArray) launches = NULL;

  if (g_test_subprocess ())
    run_unawares (abruptly != NULL);
  dir = support_make_dir ();
  path = g_build_filename (dir, "%s trace.json", NULL);
  g_setenv ("CLWRAP_TRACE", path, TRUE);
  g_test_trap_subprocess (NULL, 0, 0);
  g_unsetenv ("CLWRAP_TRACE");
  g_test_trap_assert_passed ();
  slices = trace_read (path);
  launches = trace_select (slices, "launch", "bump");
  g_assert_cmpuint (launches->len, >, 400);
  if (abruptly != NULL)
    return;
  g_assert_cmpuint (launches->len, ==, 1001);
  g_assert_cmpstr (slice_text (launches->pdata[1000], "state"), ==, "unfinished");
  g_assert_cmpfloat (slice_number (trace_only (slices, "region", "whole run"), "dur"), >, 0);
}

static void
test_each_process_has_its_file (void)
{
  g_autoptr (ClwrapProfile) profile = NULL;
  g_autoptr (GPtrArray) slices = NULL;
  g_autoptr (GDir) listing = NULL;
  g_autofree char *dir = NULL;
  g_autofree char *path = NULL;
  guint found = 0;

  if (g_test_subprocess ())
    {
      make_regions (7, 1);
      return;
    }
  dir = support_make_dir ();
  path = g_build_filename (dir, "run.json", NULL);
  profile = start (path);
  g_setenv ("CLWRAP_TRACE", path, TRUE);
  g_test_trap_subprocess (NULL, 0, 0);
  g_unsetenv ("CLWRAP_TRACE");
  g_test_trap_assert_passed ();
  assert_ok (clwrap_profile_stop (profile, &error));
  listing = g_dir_open (dir, 0, NULL);
  for (const char *name; (name = g_dir_read_name (listing)) != NULL; found++)
    {
      g_autofree char *each = g_build_filename (dir, name, NULL);

      slices = trace_read (each);
      g_assert_cmpuint (slices->len, ==, g_pattern_match_simple ("run.*.json", name) ? 1 : 0);
      g_clear_pointer (&slices, g_ptr_array_unref);
    }
  g_assert_cmpuint (found, ==, 2);
}

void
add_trace_file_tests (void)
{
  g_test_add_func ("/profile/bad-files", test_bad_files);
  g_test_add_data_func ("/profile/environment/exit", NULL, test_environment);
  g_test_add_data_func ("/profile/environment/abrupt-end", "", test_environment);
  g_test_add_func ("/profile/environment/each-process-has-its-file",
                   test_each_process_has_its_file);
}
