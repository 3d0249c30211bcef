/* From sources and headers to the driver's text.  Nothing here needs a device. */
#include <sys/stat.h>
#include <unistd.h>

#include "source/call-graph.h"
#include "source/macros.h"
#include "source/source-log.h"
#include "source/source.h"
#include "support/support.h"

static ClwrapSource *
resolve_file (const char *path, ClwrapBuildOptions *options, GError **error)
{
  return clwrap_source_new (&path, NULL, 1, options, NULL, error);
}

static ClwrapSource *
resolve_text (const char *text, ClwrapBuildOptions *options, GError **error)
{
  return clwrap_source_new (&(const char *){ "main.cl" }, &text, 1, options, NULL, error);
}

/* Writes pairs of a name and a text into a new directory, and returns the first file's path. */
static char *
write_tree (const char *const *files)
{
  g_autofree char *dir = support_make_dir ();

  for (const char *const *file = files + 2; *file != NULL; file += 2)
    g_free (support_write_file (dir, file[0], file[1], -1));
  return support_write_file (dir, files[0], files[1], -1);
}

#define TREE(...) write_tree ((const char *const[]){ __VA_ARGS__, NULL })

static char *
digest_of (const char *path, ClwrapBuildOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapSource) source = NULL;

  assert_ok (source = resolve_file (path, options, &error));
  g_assert_null (source->unknown);
  return g_strdup (source->digest);
}

/* Headers hold @ and a letter.  Returns the letters that reached the text, or "?" if unknown. */
static char *
marks_in (const ClwrapSource *source)
{
  GString *marks = g_string_new (source->unknown != NULL ? "?" : "");

  for (const char *p = source->text->str; source->unknown == NULL && (p = strchr (p, '@')) != NULL;
       p++)
    g_string_append_c (marks, p[1]);
  return g_string_free (marks, FALSE);
}

static void
test_every_form_of_include (void)
{
  static const char *const cases[][2] = {
    { "#include \"a.h\" // note", "a" },
    { " # /* why */ include<b.h>/* note\n */", "b" },
    { "#inc\\\nlude \\ \n\"a.h\"", "a" },
    { "\u00a0#\u2003include\u00a0\"a.h\"\n\ufeff#include <b.h>", "ab" },
    { "%:include \"a.h\"", "a" },
    { "// #include \"a.h\"\n/*\n#include \"a.h\"\n*/ // \\\n#include \"a.h\"", "" },
    { "char *s = \"/*\";\n#include \"a.h\"\nchar *t = \"*/\\\n#include <b.h>\";", "a" },
    { "#if 0\ndon't\n#endif\n#include \"a.h\"", "a" },
    { "#include \"a.h\"\n#include \"a.h\"", "aa" },
    { "#include \"guarded.h\"\n#include \"./guarded.h\"", "g" },
    { "#include \"guarded.h\"\n#undef _GUARDED_H_\n#include \"guarded.h\"", "gg" },
    { "#include \"once.h\"\n#include \"sub/../once.h\"", "o" },
    { "#include \"sub/outer.h\"", "ia" },
    { "#include \"ping.h\"", "pq" },
    { "#if 0\n#include \"missing.h\"\n#else\n#include \"a.h\"\n#endif", "a" },
    { "#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#include \"a.h\"\n#endif", "" },
    { "#ifdef __NV_CL_C_VERSION\n#include <cuda.h>\n#include \"a.h\"\n#else\n#include "
      "<b.h>\n#endif",
      "ab" },
    { "#define N 3\n#if N < 3\n#include \"a.h\"\n#elif N * 2 == 6 && !defined UNSET\n#include "
      "<b.h>\n#else\n#include \"a.h\"\n#endif",
      "b" },
    { "#ifdef cl_khr_fp64\n#define WIDE 1\n#endif\n#if WIDE\n#include \"a.h\"\n#else\n#include "
      "<b.h>\n#endif",
      "ab" },
    { "#if __has_include(\"missing.h\")\n#include \"a.h\"\n#elif __has_include (<b.h>)\n#include "
      "<b.h>\n#endif",
      "b" },
    { "#define H \"a.h\"\n#include H\n#undef H\n#define H <b.h>\n#include H", "ab" },
    { "#ifndef H\n#define H \"a.h\"\n#endif\n#include H", "a" },
    { "#ifdef CAF\xc9\n#include \"a.h\"\n#endif", "a" },
    { "#ifdef EXTRA\n#include EXTRA\n#endif", "" },
    { "#define S_(x) #x\n#define S(x) S_(x)\n#define DIR sub\n#include S(DIR/inner.h)", "i" },
    { "#define S_(x) #x\n#define S(x) S_(x)\n#define CAT(a, b) a##b\n#include S(CAT(on, ce).h)",
      "o" },
    { "#include \"memory.h\"", "mn" },
    { "#ifdef cl_khr_fp64\n#define H \"a.h\"\n#else\n#define H <b.h>\n#endif\n#include H", "?" },
    { "#include_next <b.h>", "b" },
    { "?\?=include \"a.h\"", "a" },
    { "constant char when[] = __TIME__;", "?" },
    { "// __TIME__\nconstant char word[] = \"__TIME__\";", "" },
  };
  g_autofree char *first =
      TREE ("a.h", "@a", "é b/b.h", "@b", "guarded.h",
            "/* c */\n#ifndef _GUARDED_H_\n#define _GUARDED_H_\n@g\n#endif\n", "once.h",
            "#pragma once\n@o", "sub/outer.h", "#include \"inner.h\"\n#include \"../a.h\"",
            "sub/inner.h", "@i", "inner.h", "@x", "ping.h", "#pragma once\n@p\n#include \"pong.h\"",
            "pong.h", "#ifndef Q\n#define Q\n@q\n#include \"ping.h\"\n#endif");
  g_autofree char *dir = g_path_get_dirname (first);
  g_autofree char *flags = g_strdup_printf ("-I '%s/é b'", dir);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (GError) error = NULL;

  clwrap_build_options_add_flags (options, flags);
  clwrap_build_options_add_header (options, "memory.h", "#include \"lib/m.h\"");
  clwrap_build_options_add_header (options, "lib/m.h", "@m\n#include \"n.h\"");
  clwrap_build_options_add_header (options, "lib/n.h", "@n");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = support_write_file (dir, "main.cl", cases[i][0], -1);
      g_autoptr (ClwrapSource) source = NULL;
      g_autofree char *marks = NULL;

      g_test_message ("case %zu", i);
      assert_ok (source = resolve_file (path, options, &error));
      g_assert_cmpstr (marks = marks_in (source), ==, cases[i][1]);
    }
}

static void
test_conditions (void)
{
  static const struct
  {
    const char *text;
    ClwrapTruth truth;
  } cases[] = {
    { "1 + 2 * 3 == 7", CLWRAP_YES },
    { "10 - 4 - 3 == 3", CLWRAP_YES },
    { "1 << 4 >= 0x10 && 010 == 8", CLWRAP_YES },
    { "(5 & 3 | 8 ^ 1) != 9", CLWRAP_NO },
    { "0 ? 1 : -7 / 2 + 7 % 4", CLWRAP_NO },
    { "!~0 || UNDEFINED", CLWRAP_NO },
    { "2UL > 1", CLWRAP_YES },
    { "-1 > 0u", CLWRAP_MAYBE },
    { "1 / 0", CLWRAP_MAYBE },
    { "1 << 64", CLWRAP_MAYBE },
    { "9223372036854775807 + 1", CLWRAP_MAYBE },
    { "'a'", CLWRAP_MAYBE },
    { "1.5", CLWRAP_MAYBE },
    { "(1", CLWRAP_MAYBE },
    { "1 2", CLWRAP_MAYBE },
    { "", CLWRAP_MAYBE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (clwrap_condition_evaluate (cases[i].text) != cases[i].truth)
      g_test_fail_printf ("wrong answer for '%s'", cases[i].text);
}

static void
test_files_as_saved_match_the_clean_one (void)
{
  static const char *const forms[][2] = {
    { "\xef\xbb\xbf#include \"h.h\"\nint x;\n", "\xef\xbb\xbf#define A \\\n 1\n" },
    { "#include \"h.h\"\r\nint x;\r\n", "#define A \\\r\n 1\r\n" },
    { "#include \"h.h\"\rint x;\r", "#define A \\\r 1\r" },
    { "#include \"h.h\"\nint x;", "#define A \\\n 1" },
  };
  g_autofree char *clean_path =
      TREE ("k.cl", "#include \"h.h\"\nint x;\n", "h.h", "#define A \\\n 1\n");
  g_autofree char *clean = digest_of (clean_path, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autofree char *path = TREE ("k.cl", forms[i][0], "h.h", forms[i][1]);
      g_autofree char *digest = digest_of (path, NULL);

      g_assert_cmpstr (digest, ==, clean);
    }
}

static void
test_place_counts_only_if_it_can_show (void)
{
  for (int shows = FALSE; shows <= TRUE; shows++)
    {
      const char *header = shows ? "constant char here[] = __FILE__;" : "int x;";
      g_autofree char *one_path = TREE ("k.cl", "#include \"h.h\"", "h.h", header);
      g_autofree char *two_path =
          TREE ("a \"b\"\n/j.cl", "#include \"h.h\"", "a \"b\"\n/h.h", header);
      g_autofree char *one = digest_of (one_path, NULL);
      g_autofree char *two = digest_of (two_path, NULL);

      g_assert_cmpint (g_str_equal (one, two), ==, !shows);
    }
}

static void
test_new_header_hides_an_old_one (void)
{
  g_autofree char *path = TREE ("k.cl", "#include \"h.h\"", "inc/h.h", "int far;");
  g_autofree char *dir = g_path_get_dirname (path);
  g_autofree char *inc = g_build_filename (dir, "inc", NULL);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  clwrap_build_options_add_include_dir (options, inc);
  before = digest_of (path, options);
  g_free (support_write_file (dir, "h.h", "int near;", -1));
  g_assert_cmpstr (after = digest_of (path, options), !=, before);
}

static void
supply (ClwrapBuildOptions *options, const char *path, const char *other_path, const char *text)
{
  g_autoptr (GBytes) contents = g_bytes_new_static (text, strlen (text));

  clwrap_build_options_add_file (options, path, contents);
  if (other_path != NULL)
    clwrap_build_options_add_file (options, other_path, contents);
}

static void
test_supplied_files_come_before_the_disk (void)
{
  g_autofree char *path = TREE ("k.cl", "@x", "h.h", "@y", "only-here.h", "@d");
  g_autofree char *dir = g_path_get_dirname (path);
  g_autofree char *odd_path = g_build_filename (dir, "sub/..//./k.cl", NULL);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *marks = NULL;

  supply (
      options, odd_path, NULL,
      "@k\n#include \"h.h\"\n#include <link.h>\n#include <../../h.h>\n#include \"only-here.h\"");
  supply (options, "inc/h.h", "inc/link.h", "#pragma once\n@h");
  supply (options, "../h.h", NULL, "@u");
  supply (options, "h.h", NULL, "@z");
  clwrap_build_options_add_include_dir (options, "inc");
  assert_ok (source = resolve_file (path, options, &error));
  g_assert_cmpstr (marks = marks_in (source), ==, "khud");
}

/* Following every branch of this would never end. */
static void
test_cycle_that_the_compiler_ends (void)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;

  clwrap_build_options_add_header (options, "h",
                                   "#if __COUNTER__ < 2\n#include <h>\n#include <h>\n#endif");
  assert_ok (source = resolve_text ("#include <h>", options, &error));
  g_assert_cmpstr (source->unknown, ==,
                   "h:2: only the compiler knows where this cycle of includes ends");
}

static void
test_bad_files_are_named (void)
{
  static const struct
  {
    const char *text;
    ClwrapError code;
    const char *pattern;
  } cases[] = {
    { "\n#include \"nope.h\"", CLWRAP_ERROR_BUILD, "main.cl:2: error: 'nope.h' file not found" },
    { "#include \"wide.h\"", CLWRAP_ERROR_FILE, "main.cl:1: *wide.h is UTF-16*must be UTF-8" },
    { "#include \"bare.h\"", CLWRAP_ERROR_FILE, "*bare.h has zero bytes*must be UTF-8" },
    { "#include \"fifo.h\"", CLWRAP_ERROR_FILE, "*fifo.h: it is not a regular file" },
    { "#include \"/dev/zero\"", CLWRAP_ERROR_FILE, "*/dev/zero: it is not a regular file" },
    { "#include \"huge.h\"", CLWRAP_ERROR_LIMIT, "*huge.h is larger than the limit of 64 MiB" },
    { "#include \"self.h\"", CLWRAP_ERROR_LIMIT, "*self.h:1: *limit of 200*" },
    { "#include \"comment.h\"\n*/", CLWRAP_ERROR_BUILD,
      "*comment.h:2: error: unterminated /* comment" },
    { "#include \"if.h\"\n", CLWRAP_ERROR_BUILD, "*if.h:1: error: #if without #endif" },
    { "#else", CLWRAP_ERROR_BUILD, "main.cl:1: error: #else without #if" },
  };
  g_autofree char *huge = TREE ("huge.h", "", "self.h", "#include \"self.h\"", "comment.h",
                                "\n/* open", "if.h", "#if 1");
  g_autofree char *dir = g_path_get_dirname (huge);
  g_autofree char *fifo = g_build_filename (dir, "fifo.h", NULL);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (GError) error = NULL;

  g_free (support_write_file (dir, "wide.h", "\xff\xfei\0n\0t\0", 8));
  g_free (support_write_file (dir, "bare.h", "i\0n\0t\0", 6));
  g_assert_no_errno (mkfifo (fifo, 0600));
  g_assert_no_errno (truncate (huge, CLWRAP_MAX_SOURCE_SIZE + 1));
  clwrap_build_options_add_include_dir (options, dir);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_fails (resolve_text (cases[i].text, options, &error), cases[i].code, cases[i].pattern);
  assert_fails (resolve_file (dir, NULL, &error), CLWRAP_ERROR_FILE, "*is a directory");
  assert_fails (resolve_file ("/no/such.cl", NULL, &error), CLWRAP_ERROR_FILE,
                "cannot read /no/such.cl: *");
}

/* Headers h0 to h39, each of which includes all those before it. */
static ClwrapBuildOptions *
dense_headers (gboolean guarded, const char *body)
{
  ClwrapBuildOptions *options = clwrap_build_options_new ();

  for (guint i = 0; i < 40; i++)
    {
      g_autofree char *name = g_strdup_printf ("h%u", i);
      g_autoptr (GString) text = g_string_new (NULL);

      if (guarded)
        g_string_printf (text,
                         i % 2 ? "#pragma once\n#ifndef H%u\n#define H%u\n"
                               : "#ifndef __H%u\n#define __H%u 1\n",
                         i, i);
      for (guint j = i; j-- > 0;)
        g_string_append_printf (text, "#include <h%u>\n", j);
      g_string_append_printf (text, "%s\n%s", body, guarded ? "#endif" : "");
      clwrap_build_options_add_header (options, name, text->str);
    }
  return options;
}

static void
test_work_is_bounded (void)
{
  g_autofree char *megabyte = g_strnfill (1 << 20, 'x');
  g_autoptr (ClwrapBuildOptions) guarded = dense_headers (TRUE, "@h");
  g_autoptr (ClwrapBuildOptions) many = dense_headers (FALSE, "");
  g_autoptr (ClwrapBuildOptions) large = dense_headers (FALSE, megabyte);
  g_autoptr (GString) bomb = g_string_new ("#define M0 1\n");
  g_autoptr (ClwrapSource) twice = NULL;
  g_autoptr (ClwrapSource) undecided = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *marks = NULL;

  assert_ok (twice = resolve_text (
                 "#ifdef __MAYBE\n#include <h39>\n#endif\n#include <h39>\n#include <h20>", guarded,
                 &error));
  g_assert_cmpuint (strlen (marks = marks_in (twice)), ==, 80);
  assert_fails (resolve_text ("#include <h39>", many, &error), CLWRAP_ERROR_LIMIT,
                "*limit of 100000 includes");
  assert_fails (resolve_text ("#include <h39>", large, &error), CLWRAP_ERROR_LIMIT,
                "*limit of 64 MiB");

  for (guint i = 1; i < 60; i++)
    g_string_append_printf (bomb, "#define M%u M%u + M%u\n", i, i - 1, i - 1);
  assert_ok (undecided =
                 resolve_text (g_string_append (bomb, "#if !(M59)\n#include <h0>\n#endif")->str,
                               guarded, &error));
  assert_matches (undecided->text->str, "*@h*");
}

static void
test_flags_become_text (void)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapBuildOptions) copy = clwrap_build_options_ref (options);
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;

  clwrap_build_options_add_flags (options, " ");
  clwrap_build_options_add_flags (
      options,
      "-DA -D B=2 -w -DV=\"unsigned int\" '-DF(x)=x==1' -DE= -UA -Inowhere\n-cl-mad-enable\r\n");
  clwrap_build_options_unref (copy);
  copy = clwrap_build_options_copy (options);
  clwrap_build_options_add_flags (options, "-DLATE -Werror");
  assert_ok (source = resolve_text ("", copy, &error));
  g_assert_cmpstr (source->flags->str, ==, "-w -cl-mad-enable ");
  assert_matches (source->text->str, "*#define A 1\n*#define B 2\n*#define V unsigned "
                                     "int\n*#define F(x) x==1\n*#define E \n#undef A\n*");
  g_assert_null (strstr (source->text->str, "LATE"));
  g_assert_null (source->unknown);

  g_clear_pointer (&source, clwrap_source_unref);
  clwrap_build_options_add_flags (options, "-include x.h");
  assert_ok (source = resolve_text ("", options, &error));
  assert_matches (source->unknown, "*-include*");
}

static void
test_bad_options_are_named (void)
{
  static const char *const cases[][2] = {
    { "-D 9x=1", "*'9x': *identifier" },
    { "-D 'a b'", "*'a b': *identifier" },
    { "-D ''", "*'': *identifier" },
    { "'-DA=1\nint x;'", "*'A': *one line*" },
    { "'-DA=1 /*'", "*'A': *comments closed" },
    { "'-DA=1 \\'", "*'A': *one line*" },
    { "-w -I", "*'-I': a value must follow" },
    { "-DA=\"open", "*not closed" },
  };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();

      clwrap_build_options_add_flags (options, cases[i][0]);
      assert_fails (resolve_text ("", options, &error), CLWRAP_ERROR_INVALID, cases[i][1]);
    }
}

static guint
line_of (const ClwrapSource *source, const char *word)
{
  const char *end = strstr (source->text->str, word);
  guint line = 1;

  g_assert_nonnull (end);
  for (const char *p = source->text->str; p < end; p++)
    line += *p == '\n';
  return line;
}

static void
test_log_of_a_driver_that_ignores_line (void)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *log = NULL;
  g_autofree char *mapped = NULL;

  clwrap_build_options_define (options, "H", "\"h.h\"");
  clwrap_build_options_add_header (options, "h.h", "#pragma once\n/*\n*/ \\\n\nfirst");
  assert_ok (source = resolve_text ("\n#include H\n#if 0\n#include \\\n<x>\n#endif\n#include "
                                    "H\nsecond\n#line 70 \"made.py\"\n#include H\nthird",
                                    options, &error));
  log = g_strdup_printf ("<kernel>:%u:1: error: one\nfirst\n^\n<kernel>:%u:3: warning: "
                         "two\ninput.cl:%u:5: note: three\nmy-input.cl:1:1: four",
                         line_of (source, "first"), line_of (source, "second"),
                         line_of (source, "third"));
  g_assert_cmpstr (mapped = clwrap_map_log (source->splice->joined, log), ==,
                   "h.h:5:1: error: one\nfirst\n^\nmain.cl:8:3: warning: two\nmade.py:71:5: note: "
                   "three\nmy-input.cl:1:1: four");
}

static void
test_log_of_pocl_takes_the_usual_form (void)
{
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *mapped = NULL;

  assert_ok (source = resolve_text ("", NULL, &error));
  mapped = clwrap_map_log (
      source->splice->joined,
      "warning: clwrap-file-1:1:2: mind\nwarning: clwrap-file-1:1:2: mind\n"
      "error: clwrap-file-1:3:4 <Spelling=clwrap-file-0:2:1>: no\nDevice cpu failed to "
      "build the program");
  g_assert_cmpstr (mapped, ==, "main.cl:1:2: warning: mind\nmain.cl:3:4: error: no");
}

static void
examine (const char *text, ClwrapSignature *signature)
{
  g_autoptr (ClwrapCallGraph) graph = clwrap_call_graph_new ();

  clwrap_call_graph_add (graph, text, CLWRAP_DIALECT_C);
  clwrap_call_graph_examine (graph, signature);
}

static void
test_which_kernels_see_the_grid (void)
{
  static const struct
  {
    gboolean sees;
    const char *text;
  } cases[] = {
    { FALSE,
      "kernel void k (global int *x) { x[get_global_id (0)] = get_work_dim (); /* barrier */ }" },
    { FALSE, "#define ID get_local_id (0)\nint f (void) { return ID; }\nkernel void j (local int "
             "*t) { f (); }\nkernel void k (void) { puts (\"f\"); }" },
    { FALSE,
      "typedef struct { int a; } S;\nconstant int t[] = { 1 };\n__attribute__ "
      "((reqd_work_group_size (8, 1, 1))) kernel void j (void) {}\nkernel void k (S s) { t[0]; }" },
    { FALSE, "#ifdef A\nint f (void) { return 1; }\n#else\nint f (void) { return 2; "
             "}\n#endif\nkernel void j (void) { barrier (0); }\nkernel void k (void) { f (); }" },
    { FALSE, "#define MAKE(n) kernel void n (void) { get_global_id (0); }\nMAKE (k)" },
    { TRUE, "kernel void k (void) { get_global_size (0); }" },
    { TRUE, "kernel void k (void) { get_global_\\\noffset (0); }" },
    { TRUE, "kernel void k (void) { __local int t[4]; }" },
    { TRUE, "kernel void k (void) { asm (\"mov %ctaid\"); }" },
    { TRUE, "kernel void k (void) { __nvvm_read_ptx_sreg_ntid_x (); }" },
    { TRUE, "kernel void k (void) { sub_group_reduce_add (1); }" },
    { TRUE, "kernel __attribute__ ((reqd_work_group_size (8, 1, 1))) void k (void);\nkernel void k "
            "(void) {}" },
    { TRUE, "int f (void);\nint g (void) { return f (); }\nkernel void k (void) { g (); }\n#define "
            "N get_num_groups\nint f (void) { return N (0); }" },
    { TRUE, "#define CAT(a, b) a##b\nkernel void k (void) { CAT (get_gro, up_id) (0); }" },
    { TRUE, "#define MAKE(n) int n (void) { return get_group_id (0); }\nMAKE (f)\nkernel void j "
            "(void) {}\nkernel void k (void) { f (); }" },
    { TRUE, "#define ALL int f (void) { return get_group_id (0); }\nALL void j (void) {}\nkernel "
            "void k (void) { f (); }" },
    { TRUE, "#define alias_of_f f\nint alias_of_f (void) { return get_group_id (0); }\nkernel void "
            "k (void) { f (); }" },
    { TRUE, "int (f) (void) { return get_group_id (0); }\nkernel void k (void) { f (); }" },
    { TRUE, "int\n#if A\nf\n#else\ng\n#endif\n(void) { return get_group_id (0); }\nkernel void k "
            "(void) { f (); }" },
    { TRUE, "kernel void k (void) {\n#if 0\n}\nvoid j (void) {\n#endif\nbarrier (0); }" },
    { TRUE, "#define OPEN {\n#define SHUT }\nkernel void k (void) { OPEN } void j (void) { barrier "
            "(0); SHUT }" },
    { TRUE, "__attribute__ ((reqd_work_group_size (8, 1, 1)))\n#if A\nkernel void j (void) "
            "{}\n#else\nkernel void k (void) {}\n#endif" },
    { TRUE, "typedef local int *shared;\nkernel void k (shared t) {}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      ClwrapSignature signature = { .name = "k", .sees_grid = !cases[i].sees };

      examine (cases[i].text, &signature);
      if (signature.sees_grid != cases[i].sees)
        g_test_fail_printf ("wrong answer for case %zu", i);
    }
}

static void
test_which_kernels_ask_only_for_x (void)
{
  static const struct
  {
    gboolean only_x;
    const char *text;
  } cases[] = {
    { TRUE, "kernel void k (global int *x) { x[get_global_id(0)] = 1; }" },
    { TRUE, "#define I get_global_id ( 0 )\nint f (void) { return I; }\n"
            "kernel void j (void) { get_global_id (1); }\nkernel void k (void) { f (); }" },
    { FALSE, "kernel void k (global int *x) { *x = 1; }" },
    { FALSE, "kernel void k (void) { get_global_id (0); get_global_id (1); }" },
    { FALSE, "kernel void k (void) { get_global_id (0); get_global_id (0 + 1); }" },
    { FALSE, "kernel void k (void) { get_global_id (0); get_global_id (01); }" },
    { FALSE, "kernel void k (void) { get_global_id (0); get_local_id (1); }" },
    { FALSE, "kernel void k (void) { get_global_id (0); get_global_linear_id (); }" },
    { FALSE, "#define ID get_global_id\nkernel void k (void) { get_global_id (0); ID (1); }" },
    { FALSE, "int f (int d) { return get_global_id (d); }\n"
             "kernel void k (void) { get_global_id (0); f (1); }" },
    { FALSE, "kernel void k (global int *x) { atomic_inc (&x[get_global_id (0)]); }" },
    { FALSE, "kernel void k (void) { printf (\"%d\", get_global_id (0)); }" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      ClwrapSignature signature = { .name = "k", .only_x = !cases[i].only_x };

      examine (cases[i].text, &signature);
      if (signature.only_x != cases[i].only_x)
        g_test_fail_printf ("wrong answer for case %zu", i);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/source/every-form-of-include", test_every_form_of_include);
  g_test_add_func ("/source/conditions", test_conditions);
  g_test_add_func ("/source/files-as-saved-match-the-clean-one",
                   test_files_as_saved_match_the_clean_one);
  g_test_add_func ("/source/place-counts-only-if-it-can-show",
                   test_place_counts_only_if_it_can_show);
  g_test_add_func ("/source/new-header-hides-an-old-one", test_new_header_hides_an_old_one);
  g_test_add_func ("/source/supplied-files-come-before-the-disk",
                   test_supplied_files_come_before_the_disk);
  g_test_add_func ("/source/cycle-that-the-compiler-ends", test_cycle_that_the_compiler_ends);
  g_test_add_func ("/source/bad-files-are-named", test_bad_files_are_named);
  g_test_add_func ("/source/work-is-bounded", test_work_is_bounded);
  g_test_add_func ("/source/log-of-a-driver-that-ignores-line",
                   test_log_of_a_driver_that_ignores_line);
  g_test_add_func ("/source/log-of-pocl-takes-the-usual-form",
                   test_log_of_pocl_takes_the_usual_form);
  g_test_add_func ("/source/which-kernels-see-the-grid", test_which_kernels_see_the_grid);
  g_test_add_func ("/source/which-kernels-ask-only-for-x", test_which_kernels_ask_only_for_x);
  g_test_add_func ("/options/flags-become-text", test_flags_become_text);
  g_test_add_func ("/options/bad-options-are-named", test_bad_options_are_named);
  return support_run ();
}
