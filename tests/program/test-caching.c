/* The kernel cache on a device. */
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/program.h"
#include "layer/layer.h"
#include "program/cache-fixture.h"

#define HIT "*: hit: loaded * from the disk\n"

static guint
count_entries (const Fixture *fixture)
{
  return support_count_files (fixture->cache, CLWRAP_STORE_PROGRAM);
}

static gboolean
lacks_costly_binaries (void)
{
  g_autoptr (ClwrapContext) context = support_context ();

  if (context->device->quirks & CLWRAP_QUIRK_COSTLY_BINARY)
    return FALSE;
  g_test_skip ("the driver lacks late compilation, so its binaries are stored at once");
  return TRUE;
}

static void
test_changed_header_is_named (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  run (fixture, 1, "cache: */k.cl: miss: it has not been built*: stored *");
  run (fixture, 1, HIT);
  set_value (fixture, 2);
  run (fixture, 2, "*: miss: */a b/value.h changed\n*");
  set_value (fixture, 1);
  run (fixture, 1, HIT);
}

/* Release 1.0 took the text after a #warning for a comment, and stored that this could be split. */
static void
test_old_conclusions_are_drawn_again (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  ClwrapCacheSettings settings = { CLWRAP_CACHE_ON, fixture->cache, 1 << 30 };
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) details = NULL;
  g_autofree char *path = NULL;
  g_autofree char *key = NULL;

  set_source (fixture,
              "#warning see a/*\n#define VALUE get_global_size (0)\n/* x */\n" VALUE_KERNEL);
  clwrap_build_options_add_flags (fixture->options, "-w");
  run (fixture, 1, "*: stored *");
  path = support_only_entry (fixture->cache);
  key = g_strndup (strrchr (path, '/') + 1, 64);
  assert_ok (clwrap_store_read (&settings, CLWRAP_STORE_PROGRAM, key, &entry, &error));
  details = g_variant_ref_sink (g_variant_new_parsed (
      "('', [('value', byte 0, [(%u, %u, false, true, true, 'out', 'global int *out')])])",
      CLWRAP_PARAM_GLOBAL, CLWRAP_INT));
  g_bytes_unref (entry.details);
  entry.details = g_variant_get_data_as_bytes (details);
  assert_ok (clwrap_store_write (&settings, CLWRAP_STORE_PROGRAM, key, &entry, &error));

  /* The second run reads what the first has put right. */
  for (int turn = 0; turn < 2; turn++)
    {
      g_autoptr (ClwrapContext) context = new_context (fixture);
      g_autoptr (ClwrapProgram) program = build (fixture, context);

      g_assert_true (clwrap_program_is_from_cache (program));
      g_assert_cmpint (clwrap_program_find_signature (program, "value")->grid_reason, ==,
                       CLWRAP_GRID_QUERY);
      g_assert_true (clwrap_program_find_signature (program, "value")->sees_grid);
    }
}

static void
test_damaged_entry_is_rebuilt (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const reasons[] = { "it is empty", "it is cut short",
                                         "its checksum is wrong" };
  g_autoptr (GError) error = NULL;

  run (fixture, 1, "*miss*");
  layer_reset ();
  for (gsize damage = 0; damage < G_N_ELEMENTS (reasons); damage++)
    {
      g_autofree char *path = support_only_entry (fixture->cache);
      g_autofree char *pattern =
          g_strdup_printf ("*: miss: bad entry *: %s\n*: stored *", reasons[damage]);
      g_autofree char *bytes = NULL;
      gsize size;

      assert_ok (g_file_get_contents (path, &bytes, &size, &error));
      bytes[size * 3 / 4] ^= 1;
      assert_ok (g_file_set_contents (path, bytes, (gssize) (size * damage / 2), &error));
      run (fixture, 1, pattern);
    }
  g_assert_cmpuint (layer_count_calls ("clCreateProgramWithBinary"), ==, 0);
  run (fixture, 1, HIT);
  g_assert_cmpuint (layer_count_calls ("clCreateProgramWithBinary"), ==, 1);
}

static void
test_poor_binaries_do_not_fail_a_build (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  layer_play (LAYER_NO_BINARIES);
  run (fixture, 1, "*miss*not stored: the driver gives no binary*");
  layer_play (LAYER_NO_ARG_INFO_FROM_BINARIES);
  run (fixture, 1, "*miss*: stored *");
  run (fixture, 1, HIT);
  layer_play (0);
  layer_refuse_calls ("clCreateProgramWithBinary", 0, 1, CL_INVALID_BINARY);
  run (fixture, 1, "*: miss: bad entry *CL_INVALID_BINARY*: stored *");
}

static void
test_header_named_by_a_macro (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  set_source (fixture, "#define HEADER \"value.h\"\n#include HEADER\n" VALUE_KERNEL);
  run (fixture, 1, "*miss*");
  run (fixture, 1, HIT);
  set_value (fixture, 3);
  run (fixture, 3, "*: miss: */value.h changed\n*");
}

static void
test_unknown_inputs_are_not_cached (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = new_context (fixture);
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  set_source (fixture, "#ifdef CL_VERSION_1_0\n#define H \"value.h\"\n#else\n#define H "
                       "\"old.h\"\n#endif\n#include H\n" VALUE_KERNEL);
  run_on (fixture, context, 1, "*: miss: */k.cl:6: only the compiler knows which header*");
  set_value (fixture, 4);
  program = build (fixture, context);
  g_assert_cmpint (support_run_value (program), ==, 4);
  g_assert_true (clwrap_program_find_signature (program, "value")->sees_grid);
  assert_fails (clwrap_program_store (program, &error), CLWRAP_ERROR_UNSUPPORTED,
                "cannot store *only the compiler knows*");
  g_assert_cmpuint (count_entries (fixture), ==, 0);
}

static void
test_options_and_variables_are_in_the_key (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  run (fixture, NO_LAUNCH, "*miss*");
  clwrap_build_options_add_flags (fixture->options, "-DUNUSED -cl-mad-enable");
  g_setenv ("CLOVER_EXTRA_LINK_OPTIONS", "-w", TRUE);
  run (fixture, NO_LAUNCH,
       "*: miss: the defines changed; the flags changed from '' to '-cl-mad-enable'; "
       "CLOVER_EXTRA_LINK_OPTIONS is new\n*");
  g_unsetenv ("CLOVER_EXTRA_LINK_OPTIONS");
  run (fixture, NO_LAUNCH, "*: miss: CLOVER_EXTRA_LINK_OPTIONS is no longer used\n*");
}

static gboolean
driver_has_warned (ClwrapProgram *program)
{
  char log[4096] = "";

  g_assert_cmpint (clGetProgramBuildInfo (clwrap_program_get_handle (program),
                                          clwrap_program_get_context (program)->device->id,
                                          CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL),
                   ==, CL_SUCCESS);
  return strstr (log, "warning") != NULL;
}

static void
test_moved_tree_hits_with_its_own_log (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  for (int moved = FALSE; moved <= TRUE; moved++)
    {
      g_autoptr (ClwrapContext) context = new_context (fixture);
      g_autoptr (ClwrapProgram) program = NULL;
      g_autofree char *path =
          support_write_file (fixture->tree, moved ? "new/j.cl" : "old/k.cl",
                              "\nkernel void k (global int *x) { *x = 1.5f; }", -1);

      assert_ok (program = clwrap_program_new_from_file (context, path, NULL, &error));
      g_assert_cmpint (clwrap_program_is_from_cache (program), ==, moved);
      if (!moved && !driver_has_warned (program))
        {
          g_test_skip ("the driver lacks warnings for programs that build");
          return;
        }
      assert_matches (clwrap_program_get_log (program),
                      moved ? "*/new/j.cl:2:38: warning: *" : "*/old/k.cl:2:38: warning: *");
    }
}

static void
test_two_devices_with_one_name (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapDevice) chosen = clwrap_device_select (NULL, NULL);
  g_autoptr (GPtrArray) devices = clwrap_device_list (NULL, NULL);
  g_autoptr (GError) error = NULL;
  guint count = 0;

  for (guint i = 0; i < devices->len; i++)
    if (((ClwrapDevice *) devices->pdata[i])->platform == chosen->platform
        && g_str_equal (clwrap_device_get_text (devices->pdata[i], CLWRAP_DEVICE_NAME),
                        clwrap_device_get_text (chosen, CLWRAP_DEVICE_NAME)))
      {
        g_autoptr (ClwrapContext) context = NULL;

        assert_ok (context = clwrap_context_new_for_device (devices->pdata[i], &error));
        clwrap_context_set_cache_dir (context, fixture->cache);
        run_on (fixture, context, 1, count++ == 0 ? "*miss*" : HIT);
      }
  if (count < 2)
    g_test_skip ("the device lacks a twin");
}

static void
test_useless_directory_does_not_fail_a_build (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = new_context (fixture);
  g_autofree char *below_a_file = g_build_filename (fixture->path, "cache", NULL);
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  /* Not even root can write there. */
  clwrap_context_set_cache_dir (context, below_a_file);
  run_on (fixture, context, 1, "*miss*not stored: cannot make *");
  program = build (fixture, context);
  assert_fails (clwrap_program_store (program, &error), CLWRAP_ERROR_FILE,
                "cannot store */k.cl: cannot make *");

  clwrap_context_set_cache_dir (context, fixture->cache);
  clwrap_context_set_cache_max_size (context, 100);
  run_on (fixture, context, 1, "*not stored: *does not fit*");
  g_assert_cmpuint (count_entries (fixture), ==, 0);

  /* As for a user with no home. */
  g_clear_pointer (&context->cache.dir, g_free);
  set_value (fixture, 2);
  run_on (fixture, context, 2, "*miss: there is no cache directory*");
}

static void
test_modes (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  fixture->mode = CLWRAP_CACHE_READ_ONLY;
  run (fixture, 1, "*miss*");
  g_assert_false (g_file_test (fixture->cache, G_FILE_TEST_EXISTS));
  fixture->mode = CLWRAP_CACHE_ON;
  run (fixture, NO_LAUNCH, "*stored*");
  fixture->mode = CLWRAP_CACHE_READ_ONLY;
  run (fixture, 1, HIT);
  fixture->mode = CLWRAP_CACHE_OFF;
  run (fixture, 1, "*: miss: the cache is off\n");
}

static gboolean privileged;

/* The linker sends the library's calls here. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
unsigned long __real_getauxval (unsigned long type);
unsigned long __wrap_getauxval (unsigned long type);

unsigned long
__wrap_getauxval (unsigned long type)
{
  return type == AT_SECURE && privileged ? 1 : __real_getauxval (type);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void
test_setuid_process_has_no_cache (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  run (fixture, 1, "*stored*");
  privileged = TRUE;
  run (fixture, 1, "*: miss: the cache is off\n");
  privileged = FALSE;
}

static void
test_transient_program_leaves_nothing (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = new_context (fixture);
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  clwrap_build_options_set_transient (fixture->options, TRUE);
  run_on (fixture, context, 1, "*miss*");
  g_assert_false (g_file_test (fixture->cache, G_FILE_TEST_EXISTS));
  program = build (fixture, context);
  g_assert_false (clwrap_program_is_from_cache (program));
  assert_ok (clwrap_program_store (program, &error));
  assert_ok (clwrap_program_store (program, &error));
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_STORES), ==, 1);
}

typedef struct
{
  const Fixture *fixture;
  ClwrapContext *context;
} Builder;

static gpointer
build_in_thread (gpointer data)
{
  const Builder *builder = data;

  return build (builder->fixture, builder->context);
}

static void
test_threads_and_siblings_build_once (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapContext) sibling = NULL;
  g_autoptr (GError) error = NULL;
  GThread *threads[8];
  Builder builders[2];

  fixture->mode = CLWRAP_CACHE_OFF;
  builders[0] = (Builder){ fixture, context = new_context (fixture) };
  assert_ok (sibling = clwrap_context_new_sibling (context, &error));
  builders[1] = (Builder){ fixture, sibling };
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, build_in_thread, &builders[i % 2]);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    clwrap_program_unref (g_thread_join (threads[i]));
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES)
                        + clwrap_context_get_counter (sibling, CLWRAP_COUNTER_CACHE_MISSES),
                    ==, 1);
  run_on (fixture, sibling, 1, "*: hit: the context has built it already\n");
  set_value (fixture, 2);
  run_on (fixture, sibling, 2, "*miss*");
}

static GPid
spawn_run (const Fixture *fixture, const char *ending)
{
  return support_spawn_self ("--run", ending, fixture->cache, fixture->path, NULL);
}

/* Another process, whose kernel must give 1. */
static int
child_main (const char *ending, char *cache, char *path)
{
  Fixture fixture = { .cache = cache, .path = path };
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;

  if (g_str_equal (ending, "new-driver"))
    {
      layer_install ();
      layer_play (LAYER_NEW_DRIVER_VERSION);
      run (&fixture, 1, "*: miss: the driver's version changed from '*' to '*'\n*: stored *");
      g_free (fixture.log);
      return 0;
    }
  context = new_context (&fixture);
  program = build (&fixture, context);
  g_assert_cmpint (support_run_value (program), ==, 1);
  if (g_str_equal (ending, "abandon"))
    _exit (0);
  return 0;
}

static void
test_new_driver_is_named (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  set_source (fixture, "#define VALUE 1\n" VALUE_KERNEL);
  run (fixture, 1, "*miss*");
  g_assert_cmpint (support_wait (spawn_run (fixture, "new-driver")), ==, 0);
  run (fixture, 1, HIT);
}

static void
test_eight_processes_leave_one_entry (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  GPid pids[8];

  set_source (fixture, "#define VALUE 1\n" VALUE_KERNEL);
  for (gsize i = 0; i < G_N_ELEMENTS (pids); i++)
    pids[i] = spawn_run (fixture, "release");
  for (gsize i = 0; i < G_N_ELEMENTS (pids); i++)
    g_assert_cmpint (support_wait (pids[i]), ==, 0);
  g_assert_cmpuint (count_entries (fixture), ==, 1);
  g_assert_cmpuint (support_count_files (fixture->cache, CLWRAP_STORE_TEMPORARY), ==, 0);
  run (fixture, 1, "*: hit: *");
}

static void
test_unreleased_program_is_stored_by_the_next_run (Fixture *fixture,
                                                   G_GNUC_UNUSED gconstpointer data)
{
  if (lacks_costly_binaries ())
    return;
  set_source (fixture, "#define VALUE 1\n" VALUE_KERNEL);
  for (guint run_number = 0; run_number < 2; run_number++)
    {
      g_assert_cmpint (support_wait (spawn_run (fixture, "abandon")), ==, 0);
      g_assert_cmpuint (count_entries (fixture), ==, run_number);
    }
  g_assert_cmpuint (support_count_files (fixture->cache, CLWRAP_STORE_SEEN), ==, 0);
}

static void
test_large_program_waits_for_a_second_time (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *text = g_strdup_printf ("%s%200000s", HEADER_KERNEL, "");

  if (lacks_costly_binaries ())
    return;
  set_source (fixture, text);
  run (fixture, 1, "*miss*not stored yet: it is large*");
  g_assert_cmpuint (count_entries (fixture), ==, 0);
  run (fixture, 1, "*miss: it was compiled before, but not stored\n*: stored *");
  run (fixture, 1, HIT);
}

static goffset
size_of_entry (const Fixture *fixture)
{
  g_autofree char *path = support_only_entry (fixture->cache);
  struct stat info;

  g_assert_no_errno (stat (path, &info));
  return info.st_size;
}

static void
test_early_binary_is_replaced_once (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  goffset early_size;

  if (lacks_costly_binaries ())
    return;
  /* New to the driver's own cache, which may outlive this test. */
  set_value (fixture, (int) getpid ());
  run (fixture, NO_LAUNCH, "*: stored *, before any launch\n");
  early_size = size_of_entry (fixture);
  run (fixture, NO_LAUNCH, HIT);
  run (fixture, (int) getpid (), "*: hit: *: stored *, in place of an earlier binary\n");
  g_assert_cmpint (size_of_entry (fixture), >, early_size);
  run (fixture, (int) getpid (), HIT);
}

int
main (int argc, char **argv)
{
  if (argc == 5 && g_str_equal (argv[1], "--run"))
    return child_main (argv[2], argv[3], argv[4]);
  support_init (&argc, &argv);
  layer_install ();
#define ADD(path, function) g_test_add ("/cache/" path, Fixture, NULL, set_up, function, tear_down)
  ADD ("changed-header-is-named", test_changed_header_is_named);
  ADD ("new-driver-is-named", test_new_driver_is_named);
  ADD ("old-conclusions-are-drawn-again", test_old_conclusions_are_drawn_again);
  ADD ("damaged-entry-is-rebuilt", test_damaged_entry_is_rebuilt);
  ADD ("poor-binaries-do-not-fail-a-build", test_poor_binaries_do_not_fail_a_build);
  ADD ("header-named-by-a-macro", test_header_named_by_a_macro);
  ADD ("unknown-inputs-are-not-cached", test_unknown_inputs_are_not_cached);
  ADD ("options-and-variables-are-in-the-key", test_options_and_variables_are_in_the_key);
  ADD ("moved-tree-hits-with-its-own-log", test_moved_tree_hits_with_its_own_log);
  ADD ("two-devices-with-one-name", test_two_devices_with_one_name);
  ADD ("useless-directory-does-not-fail-a-build", test_useless_directory_does_not_fail_a_build);
  ADD ("modes", test_modes);
  ADD ("setuid-process-has-no-cache", test_setuid_process_has_no_cache);
  ADD ("transient-program-leaves-nothing", test_transient_program_leaves_nothing);
  ADD ("threads-and-siblings-build-once", test_threads_and_siblings_build_once);
  ADD ("eight-processes-leave-one-entry", test_eight_processes_leave_one_entry);
  ADD ("unreleased-program-is-stored-by-the-next-run",
       test_unreleased_program_is_stored_by_the_next_run);
  ADD ("large-program-waits-for-a-second-time", test_large_program_waits_for_a_second_time);
  ADD ("early-binary-is-replaced-once", test_early_binary_is_replaced_once);
  return support_run ();
}
