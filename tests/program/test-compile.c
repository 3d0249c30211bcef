/* Sources that are easy to misread give, on a device, what they give in plain OpenCL. */
#include <unistd.h>

#include "support/programs.h"

#define MAIN "k.cl"

typedef struct
{
  const char *name;
  int value;
  gboolean cached;
  const char *files[15]; /* pairs of a path and a text; VALUE_KERNEL is added to the first */
} Case;

static const Case cases[] = {
  { "warning-that-opens-a-comment",
    2,
    TRUE,
    { MAIN, "#warning check inc/*.h\n#include \"n.h\"\n/* end */", "n.h", "#define VALUE 2" } },
  { "include-next-inside-a-guard",
    32,
    TRUE,
    { MAIN, "#include <t.h>\n#ifndef VALUE\n#define VALUE 8\n#endif", "a/t.h",
      "#ifndef T_H\n#define T_H\n#include_next <t.h>\n#endif", "b c/t.h", "#define VALUE 32" } },
  { "macro-names-a-header-beside-each-includer",
    12,
    FALSE,
    { MAIN,
      ("#ifdef CL_VERSION_1_0\n#define N \"impl.h\"\n#endif\n#include \"a/top.h\"\n"
       "#include \"b c/top.h\"\n#define VALUE A + B"),
      "a/top.h", "#include N", "b c/top.h", "#include N", "a/impl.h", "#define A 10", "b c/impl.h",
      "#define B 2", "impl.h", "#error the current directory comes last" } },
  { "pragma-operator-once",
    1,
    TRUE,
    { MAIN, "constant int n = 0\n#include \"o.h\"\n#include \"o.h\"\n;\n#define VALUE n", "o.h",
      "_Pragma(\"once\")\n+ 1" } },
  { "line-in-a-skipped-branch",
    5,
    TRUE,
    { MAIN,
      ("#ifdef cl_no_such_extension\n#line 900\n#endif\n#include \"e.h\"\n"
       "constant int n = __LINE__;\n#define VALUE n"),
      "e.h", "" } },
  { "two-slashes-in-a-name", 3, TRUE, { MAIN, "#include <a//b.h>", "a/b.h", "#define VALUE 3" } },
  { "include-level",
    1,
    TRUE,
    { MAIN, "#include \"l.h\"\n#define VALUE n", "l.h", "constant int n = __INCLUDE_LEVEL__;" } },
  { "cycle-that-the-compiler-ends",
    3,
    FALSE,
    { MAIN, "constant int n = 0\n#include \"c.h\"\n;\n#define VALUE n", "c.h",
      "+ 1\n#if __COUNTER__ < 1\n#include \"c.h\"\n#include \"c.h\"\n#endif" } },
};

static ClwrapProgram *
build (ClwrapContext *context, const char *text, const char *flags)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (GError) error = NULL;
  ClwrapProgram *program;

  clwrap_build_options_add_flags (options, flags);
  g_free (support_write_file (".", MAIN, text, -1));
  assert_ok (program = clwrap_program_new_from_file (context, MAIN, options, &error));
  return program;
}

static void
enter_new_dir (void)
{
  g_autofree char *dir = support_make_dir ();

  g_assert_no_errno (chdir (dir));
}

/* The second build finds the first in memory, unless the source must not be cached.  Before the
 * third, the last header changes. */
static void
test_case (gconstpointer data)
{
  const Case *source = data;
  g_autoptr (ClwrapContext) context = support_context ();
  g_autofree char *text = g_strconcat (source->files[1], "\n" VALUE_KERNEL, NULL);
  const char *const *file;

  enter_new_dir ();
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  for (file = source->files + 2; *file != NULL; file += 2)
    g_free (support_write_file (".", file[0], file[1], -1));
  for (int turn = 0; turn < (source->cached ? 3 : 2); turn++)
    {
      g_autofree char *changed = g_strconcat (file[-1], "\n\n/* changed */", NULL);
      g_autoptr (ClwrapProgram) program = NULL;

      if (turn == 2)
        g_free (support_write_file (".", file[-2], changed, -1));
      program = build (context, text, "-w -Ia '-Ib c'");
      g_assert_cmpint (clwrap_program_is_from_cache (program), ==, source->cached && turn == 1);
      g_assert_cmpint (support_run_value (program), ==, source->value);
    }
}

static void
test_warning_hides_no_query (void)
{
  const gsize n = 100003;
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree int *sizes = g_new (int, n);

  enter_new_dir ();
  program = build (context,
                   "#warning see a/*\nint size (void) { return get_global_size (0); }\n/* x */\n"
                   "kernel void k (global int *o) { o[get_global_id (0)] = size (); }",
                   "-w");
  assert_ok (kernel = clwrap_kernel_new (program, "k", &error));
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (n), &error, clwrap_host_out (sizes, n)));
  g_assert_cmpint (sizes[0], ==, (int) n);
  g_assert_cmpint (sizes[n - 1], ==, (int) n);
}

static void
test_programs_have_their_own_variables (void)
{
  const char *text = "global int count;\n#define VALUE ++count\n" VALUE_KERNEL;
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapProgram) one = NULL;
  g_autoptr (ClwrapProgram) two = NULL;
  g_autoptr (GError) error = NULL;

  if (support_lacks_variables (context))
    return;
  clwrap_build_options_add_flags (options, "-cl-std=CL2.0");
  assert_ok (one = clwrap_program_new_from_source (context, NULL, text, options, &error));
  assert_ok (two = clwrap_program_new_from_source (context, NULL, text, options, &error));
  g_assert_cmpint (support_run_value (one), ==, 1);
  g_assert_cmpint (support_run_value (one), ==, 2);
  g_assert_cmpint (support_run_value (two), ==, 1);
}

static void
test_supplied_files_hit_what_the_disk_built (void)
{
  const char *text = "#include <v.h>\n" VALUE_KERNEL, *header = "#define VALUE 6\r\n";
  g_autoptr (GBytes) text_bytes = g_bytes_new_static (text, strlen (text));
  g_autoptr (GBytes) header_bytes = g_bytes_new_static (header, strlen (header));
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  enter_new_dir ();
  g_free (support_write_file (".", "inc/v.h", header, -1));
  clwrap_program_unref (build (context, text, "-Iinc"));
  enter_new_dir ();
  clwrap_build_options_add_file (options, MAIN, text_bytes);
  clwrap_build_options_add_file (options, "inc/v.h", header_bytes);
  clwrap_build_options_add_include_dir (options, "inc");
  assert_ok (program = clwrap_program_new_from_file (context, MAIN, options, &error));
  g_assert_true (clwrap_program_is_from_cache (program));
  g_assert_cmpint (support_run_value (program), ==, 6);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/compile/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/compile/a-warning-hides-no-query", test_warning_hides_no_query);
  g_test_add_func ("/compile/programs-have-their-own-variables",
                   test_programs_have_their_own_variables);
  g_test_add_func ("/compile/supplied-files-hit-what-the-disk-built",
                   test_supplied_files_hit_what_the_disk_built);
  return support_run ();
}
