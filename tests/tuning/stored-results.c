/* How a tuner finds and keeps its results. */
#include <fcntl.h>
#include <sys/file.h>

#include "tuning/tuner-fixture.h"

static void
test_stored_results (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autofree char *path = g_build_filename (fixture->dir, "tuning.ini", NULL);
  g_autofree char *log = NULL;

  add_steps (fixture, 2, 1);
  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_READ_ONLY);
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_CACHE);
  support_log_begin ();
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  assert_matches (log = support_log_end (),
                  "tuning: twelve: no result*tuning: twelve: not stored: *read-only*");
  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_ON);
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_CHECK);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_NONE);

  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  renew_tuner (fixture, NULL);
  add_steps (fixture, 2, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 0);

  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ N - 1 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ N + 1 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  clwrap_tuner_set_problem_size (fixture->tuner, NULL, 0);
  clwrap_tuner_add_boolean (fixture->tuner, "idle", CLWRAP_ROLE_NONE, TRUE);
  g_assert_cmpuint (tune_steps (fixture), ==, 4);
  clwrap_build_options_define_int (options, "FLAW", 1);
  renew_tuner (fixture, options);
  add_steps (fixture, 2, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);

  clwrap_context_set_cache_mode (fixture->context, CLWRAP_CACHE_OFF);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
}

static char *
read_text (const char *path)
{
  char *text;

  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  return text;
}

/* The committed file, for this device, with one more change. */
static char *
install_version_1 (Fixture *fixture, const char *old, const char *new)
{
  g_autofree char *committed = support_data_path ("tuning/version-1.ini");
  g_autofree char *original = read_text (committed);
  g_autoptr (GString) text = g_string_new (original);
  char *path;

  g_string_replace (
      text, "A Device",
      clwrap_device_get_text (clwrap_context_get_device (fixture->context), CLWRAP_DEVICE_NAME), 0);
  g_assert_cmpuint (g_string_replace (text, old, new, 0), >, 0);
  path = support_write_file (fixture->dir, "shipped é/results.ini", text->str, -1);
  clwrap_tuner_set_file (fixture->tuner, path);
  return path;
}

/* Version 1 is permanent: that file must never be changed to make this pass. */
static void
test_version_1 (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapCandidate) stored = NULL;
  g_autoptr (ClwrapCandidate) launch = NULL;
  g_autofree char *path = install_version_1 (fixture, "\n", "\r\n");
  g_autofree char *text = NULL;

  add_steps (fixture, 5, 1);
  assert_ok (stored = tune_with (fixture, add_in_steps));
  g_assert_cmpuint (fixture->runs, ==, 0);
  g_assert_cmpint (clwrap_candidate_get (stored, "steps"), ==, 4);
  g_assert_cmpfloat (clwrap_candidate_get_seconds (stored), ==, (double) 0.0005);
  g_assert_cmpfloat (clwrap_candidate_get_gain (stored), ==, 2);

  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  tune_steps (fixture);
  assert_matches (
      text = read_text (path),
      "*[result 1]*# A result without a Driver*[result ????????????]*Search=exhaustive, 5 of 5\n");

  renew_tuner (fixture, NULL);
  clwrap_tuner_set_file (fixture->tuner, path);
  clwrap_tuner_add_boolean (fixture->tuner, "FLAW", CLWRAP_ROLE_DEFINE, FALSE);
  clwrap_tuner_add_powers_of_two (fixture->tuner, "group", CLWRAP_ROLE_LOCAL_X, 1, 4, 1);
  assert_ok (launch = clwrap_tuner_tune (fixture->tuner, "update", clwrap_range_1d (N), &error,
                                         fixture->x, fixture->y, 0));
  g_assert_true (clwrap_candidate_is_from_file (launch)
                 && clwrap_candidate_get (launch, "FLAW") == 1);
}

/* The text that the options turn into is in the digest, so it is as permanent as the file. */
static void
test_version_1_with_options (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();

  clwrap_build_options_set_precision (options, CLWRAP_PRECISION_FLOAT);
  clwrap_build_options_add_flags (options, "-cl-mad-enable -DA -DB=2 -UC");
  clwrap_build_options_define_int (options, "D", -1);
  clwrap_build_options_define_int (options, "E", G_MININT64);
  clwrap_build_options_define_uint (options, "F", 7);
  clwrap_build_options_define_float (options, "G", 0.1f);
  clwrap_build_options_define_double (options, "H", 0.1);
  clwrap_build_options_define_double (options, "I", -INFINITY);
  clwrap_build_options_define_string (options, "J", "é \"\n");
  clwrap_build_options_define_type (options, "K", CLWRAP_VECTOR (CLWRAP_UINT, 4));
  renew_tuner (fixture, options);
  add_steps (fixture, 5, 1);
  g_free (install_version_1 (fixture, "\n", "\n"));
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 0);

  /* With another tolerance, the winner runs once beside the reference. */
  clwrap_tuner_set_tolerance (fixture->tuner, 0, 0);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 2);
}

static void
test_a_later_file_in_the_cache (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char later[] = "[clwrap tuning]\nVersion=2\n";
  g_autofree char *path = support_write_file (fixture->dir, "tuning.ini", later, -1);
  g_autofree char *text = NULL;

  add_steps (fixture, 2, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_cmpstr (text = read_text (path), ==, later);
}

static gboolean
add_and_edit (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  g_free (support_write_file (((Fixture *) data)->dir, "edited.h", "#define EDITED", -1));
  return add_in_steps (candidate, data, failure);
}

static void
test_source_saved_meanwhile (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *path = support_write_file (
      fixture->dir, "add.cl",
      "#include \"edited.h\"\n"
      "kernel void add (global float *y, float amount) { y[get_global_id (0)] += amount; }",
      -1);

  g_free (support_write_file (fixture->dir, "edited.h", "", -1));
  clwrap_tuner_unref (fixture->tuner);
  fixture->tuner = clwrap_tuner_new (fixture->context, path, NULL, NULL);
  add_steps (fixture, 2, 1);
  assert_fails (tune_with (fixture, add_and_edit), CLWRAP_ERROR_FILE, "*changed during the search");
}

static gboolean
is_not_four (ClwrapCandidate *candidate, G_GNUC_UNUSED gpointer data)
{
  return clwrap_candidate_get (candidate, "steps") != 4;
}

static void
test_stored_result_that_does_not_serve (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  add_steps (fixture, 5, 1);
  g_free (install_version_1 (fixture, "steps=4\nSize=64", "steps=4\nSize=60"));
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpuint (fixture->runs, ==, 2);
  g_free (install_version_1 (fixture, "steps=4\nSize=64", "steps=5\nSize=60"));
  g_assert_cmpuint (tune_steps (fixture), ==, 5);
  g_free (install_version_1 (fixture, "steps=4", "steps = 4"));
  clwrap_tuner_set_constraint (fixture->tuner, is_not_four, NULL);
  g_assert_cmpuint (tune_steps (fixture), ==, 4);

  g_free (install_version_1 (fixture, "steps=4", "steps=9"));
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_INVALID,
                "*results.ini: the Values of twelve: '9' is not a value of steps");
  clwrap_tuner_set_search_mode (fixture->tuner, CLWRAP_SEARCH_ALWAYS);
  g_assert_cmpuint (tune_steps (fixture), ==, 4);
  clwrap_tuner_set_file (fixture->tuner, fixture->dir);
  assert_fails (tune_with (fixture, add_in_steps), CLWRAP_ERROR_FILE, "*is a directory");
  g_assert_cmpuint (fixture->runs, ==, 0);
}

static void
test_shipped_file (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *path = install_version_1 (fixture, "\n", "\n");
  g_autofree char *before = read_text (path);
  g_autofree char *after = NULL;

  g_assert_no_errno (g_chmod (path, 0444));
  add_steps (fixture, 5, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  clwrap_tuner_set_problem_size (fixture->tuner, (gsize[]){ 1000 }, 1);
  g_assert_cmpuint (tune_steps (fixture), ==, 5);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  g_assert_cmpstr (after = read_text (path), ==, before);
}

/* Locks belong to an open file, so this process can stand for another. */
static void
test_lock_that_is_never_released (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *path = support_write_file (fixture->dir, "tuning.ini", "", -1);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  g_autofree char *log = NULL;

  g_assert_no_errno (flock (fd, LOCK_EX));
  add_steps (fixture, 2, 1);
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_CACHE);
  support_log_begin ();
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  assert_matches (log = support_log_end (), "*not stored: *another process keeps it locked*");
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_NONE);
  close (fd);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
}

void
add_stored_result_tests (void)
{
  ADD ("stored-results", test_stored_results);
  ADD ("version-1", test_version_1);
  ADD ("version-1-with-options", test_version_1_with_options);
  ADD ("a-later-file-in-the-cache", test_a_later_file_in_the_cache);
  ADD ("source-saved-meanwhile", test_source_saved_meanwhile);
  ADD ("stored-result-that-does-not-serve", test_stored_result_that_does_not_serve);
  ADD ("a-lock-that-is-never-released", test_lock_that_is_never_released);
  ADD ("shipped-file", test_shipped_file);
}
