/* Which files a stored result stands for. */
#include "tuning/tuner-fixture.h"

#define ADD_KERNEL \
  "kernel void add (global float *y, float amount) { y[get_global_id (0)] += amount; }"

static void
write_file (const Fixture *fixture, const char *name, const char *text)
{
  g_free (support_write_file (fixture->dir, name, text, -1));
}

/* Gives the fixture a tuner for this text, whose one parameter is the macro `steps`. */
static void
use_source (Fixture *fixture, const char *text)
{
  g_autofree char *whole = g_strconcat (text, "\n" ADD_KERNEL, NULL);
  g_autofree char *path = support_write_file (fixture->dir, "k.cl", whole, -1);

  clwrap_tuner_unref (fixture->tuner);
  fixture->tuner = clwrap_tuner_new (fixture->context, path, NULL, NULL);
  clwrap_tuner_set_progress (fixture->tuner, note_progress, fixture);
  clwrap_tuner_set_repeats (fixture->tuner, 0, 1);
  clwrap_tuner_add_range (fixture->tuner, "steps", CLWRAP_ROLE_DEFINE, 1, 2, 1, 1);
}

/* The result is stored, and is searched for again once the header has changed. */
static void
assert_result_covers (Fixture *fixture, const char *header)
{
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_cmpuint (tune_steps (fixture), ==, 0);
  write_file (fixture, header, "/* changed */");
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
}

static void
test_dense_headers (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  write_file (fixture, "h0.h", "");
  write_file (fixture, "h1.h", "");
  for (guint i = 2; i < 26; i++)
    {
      g_autofree char *name = g_strdup_printf ("h%u.h", i);
      g_autofree char *text = g_strdup_printf (
          "#ifndef H%u\n#define H%u\n#include \"h%u.h\"\n#include \"h%u.h\"\n#endif", i, i, i - 1,
          i - 2);

      write_file (fixture, name, text);
    }
  use_source (fixture, "#if steps\n#include \"h25.h\"\n#endif");
  assert_result_covers (fixture, "h0.h");
}

static void
test_header_named_by_a_macro (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  write_file (fixture, "impl.h", "");
  use_source (
      fixture,
      "#ifndef IMPL\n#define IMPL \"impl.h\"\n#endif\n#include IMPL\nconstant int n = steps;");
  assert_result_covers (fixture, "impl.h");
}

static void
test_header_named_by_a_parameter (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  write_file (fixture, "by/1", "");
  write_file (fixture, "by/2", "");
  use_source (fixture, "#define S_(x) #x\n#define S(x) S_(x)\n#include S (by/steps)");
  assert_result_covers (fixture, "by/2");
}

static void
test_header_named_by_the_compiler (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  write_file (fixture, "new.h", "constant int n = steps;");
  use_source (
      fixture,
      "#ifdef CL_VERSION_1_0\n#define H \"new.h\"\n#else\n#define H \"old.h\"\n#endif\n#include H");
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
  g_assert_cmpuint (tune_steps (fixture), ==, 2);
}

static void
test_macro_without_effect (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const cases[][2] = {
    { "#undef steps\n#define steps 8\nconstant int n = steps;",
      "tuning: twelve: the macro steps has no effect, since */k.cl:1 replaces it; *\n" },
    { "", "tuning: twelve: the macro steps has no effect, since */k.cl never uses it\n" },
    { "#ifndef steps\n#define steps 8\n#endif\nconstant int n = steps;", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *log = NULL;

      use_source (fixture, cases[i][0]);
      support_log_begin ();
      g_assert_cmpuint (tune_steps (fixture), ==, 2);
      assert_matches (log = support_log_end (), cases[i][1]);
    }
}

void
add_source_digest_tests (void)
{
  ADD ("guarded-headers-that-include-each-other", test_dense_headers);
  ADD ("a-header-named-by-a-macro", test_header_named_by_a_macro);
  ADD ("a-header-named-by-a-parameter", test_header_named_by_a_parameter);
  ADD ("a-header-named-by-the-compiler-is-not-stored", test_header_named_by_the_compiler);
  ADD ("a-macro-without-effect-is-named", test_macro_without_effect);
}
