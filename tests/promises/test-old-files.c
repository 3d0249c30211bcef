/* Uses the cache and the tuning file in cache-1.0, which never change.  Release 1.0 wrote them, on
 * the layer's role `abacus`, when this program ran with its library and `--write DIR`. */
#include "layer/layer.h"
#include "support/support.h"

#if CLWRAP_VERSION != 1000000 && !defined __clang_analyzer__
#error "this needs the headers in include-1.0"
#endif

static const char source[] =
    "#include \"cell.h\"\n"
    "kernel void fill (global cell *x, real half_step)\n"
    "{ x[get_global_id (0)] = FIRST + 2 * half_step * get_global_id (0); }\n";

static const char tuned_source[] =
    "kernel void count (global int *x)\n"
    "{ for (int k = 0; k < STEPS; k++) atomic_add (x, 1000 / STEPS); }\n";

static GError *error;

static ClwrapContext *
open_with_cache (const char *dir)
{
  ClwrapContext *context = support_context ();

  clwrap_context_set_cache_dir (context, dir);
  return context;
}

static ClwrapProgram *
build_and_run (ClwrapContext *context)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapKernel) kernel = NULL;
  ClwrapProgram *program;
  float wrong[3];
  int out[3];

  clwrap_build_options_add_header (options, "cell.h", "#pragma once\ntypedef int cell;\n");
  clwrap_build_options_define_int (options, "FIRST", 40);
  clwrap_build_options_set_precision (options, CLWRAP_PRECISION_FLOAT);
  clwrap_build_options_add_flags (options, "-cl-mad-enable");
  assert_ok (program =
                 clwrap_program_new_from_source (context, "fill.cl", source, options, &error));
  assert_ok (kernel = clwrap_kernel_new (program, "fill", &error));
  assert_ok (
      clwrap_kernel_run (kernel, clwrap_range_1d (3), &error, clwrap_host_out (out, 3), 1.5));
  assert_bytes (out, ((int[]){ 40, 43, 46 }), sizeof out);
  assert_fails (
      clwrap_kernel_run (kernel, clwrap_range_1d (3), &error, clwrap_host_out (wrong, 3), 1.5),
      CLWRAP_ERROR_ARGUMENT, "*");
  return program;
}

static ClwrapCandidate *
tune (ClwrapContext *context, ClwrapSearchMode mode)
{
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, "count.cl", tuned_source, NULL);
  g_autoptr (ClwrapArray) x = NULL;
  ClwrapCandidate *best;

  clwrap_tuner_add_list (tuner, "STEPS", CLWRAP_ROLE_DEFINE, (gint64[]){ 1000, 1 }, 2, 1000);
  clwrap_tuner_set_search_mode (tuner, mode);
  assert_ok (x = clwrap_array_new (context, CLWRAP_INT, 64, &error));
  assert_ok (best = clwrap_tuner_tune (tuner, "count", clwrap_range_for (x), &error, x));
  return best;
}

static int
write_files (const char *dir)
{
  g_autoptr (ClwrapContext) context = open_with_cache (dir);
  g_autoptr (ClwrapProgram) program = build_and_run (context);

  assert_ok (clwrap_program_store (program, &error));
  clwrap_candidate_unref (tune (context, CLWRAP_SEARCH_ALWAYS));
  return 0;
}

/* A checkout's files may be writable by others, and would not be trusted where they lie. */
static void
copy_files (const char *from, const char *to, const char *folder)
{
  g_autofree char *path = g_build_filename (from, folder, NULL);
  g_autoptr (GDir) dir = NULL;

  assert_ok (dir = g_dir_open (path, 0, &error));
  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *relative = g_build_filename (folder, name, NULL);
      g_autofree char *file = g_build_filename (from, relative, NULL);
      g_autofree char *bytes = NULL;
      gsize size;

      if (g_file_get_contents (file, &bytes, &size, NULL))
        g_free (support_write_file (to, relative, bytes, (gssize) size));
    }
}

static ClwrapContext *
open_with_old_files (void)
{
  g_autofree char *kept = support_data_path ("promises/cache-1.0");
  g_autofree char *dir = support_make_dir ();

  copy_files (kept, dir, ".");
  copy_files (kept, dir, "programs");
  return open_with_cache (dir);
}

static void
test_cache_is_hit (void)
{
  g_autoptr (ClwrapContext) context = open_with_old_files ();
  g_autoptr (ClwrapProgram) program = NULL;

  layer_reset ();
  program = build_and_run (context);
  g_assert_true (clwrap_program_is_from_cache (program));
  g_assert_cmpuint (layer_count_calls ("clCreateProgramWithSource"), ==, 0);
}

static void
test_tuning_file_is_used (void)
{
  g_autoptr (ClwrapContext) context = open_with_old_files ();
  g_autoptr (ClwrapCandidate) best = tune (context, CLWRAP_SEARCH_IF_NEEDED);

  g_assert_true (clwrap_candidate_is_from_file (best));
  g_assert_cmpint (clwrap_candidate_get (best, "STEPS"), ==, 1);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_LAUNCHES), ==, 0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  layer_play (LAYER_ABACUS);
  g_unsetenv ("CLWRAP_DEVICE"); /* no device keeps its name */
  if (argc == 3 && g_str_equal (argv[1], "--write"))
    return write_files (argv[2]);
  g_test_add_func ("/1.0/cache-is-hit", test_cache_is_hit);
  g_test_add_func ("/1.0/tuning-file-is-used", test_tuning_file_is_used);
  return support_run ();
}
