/* Tuning files.  Nothing here needs a device. */
#include <glib/gstdio.h>
#include <locale.h>
#include <unistd.h>

#include "support/programs.h"
#include "tuning/results.h"

#define WRITERS 4
#define RESULTS_EACH 10

static GError *error;

static void
write_result (const char *path, const char *name, const char *values)
{
  g_auto (ClwrapResult) result = { 0 };

  for (int i = 0; i <= CLWRAP_RESULT_VALUES; i++)
    result.fields[i] = g_strdup (i == CLWRAP_RESULT_VALUES ? values : name);
  clwrap_result_set_seconds (&result, CLWRAP_RESULT_SECONDS, 1234.5);
  assert_ok (clwrap_results_prepare (path, &error) && clwrap_results_write (path, &result, &error));
}

static void
test_text_stays_text (void)
{
  static const char name[] = "a]\n[result 9]\r\nValues=\\n; é #";
  g_autofree char *dir = support_make_dir ();
  g_autofree char *target = support_write_file (
      dir, "real.ini", "\xef\xbb\xbf\r\n# Mine\r\n[clwrap tuning]\r\nVersion = 1 \r\nLater=kept",
      -1);
  g_autofree char *path = g_build_filename (dir, "link.ini", NULL);
  g_autoptr (GArray) results = NULL;
  g_autofree char *text = NULL;
  const ClwrapResult *result;

  g_assert_no_errno (symlink (target, path));
  support_use_decimal_comma ();
  write_result (path, name, "old");
  write_result (path, name, "new");
  assert_ok (results = clwrap_results_read (target, &error));
  g_assert_cmpuint (results->len, ==, 1);
  result = &g_array_index (results, ClwrapResult, 0);
  g_assert_cmpfloat (clwrap_result_get_seconds (result, CLWRAP_RESULT_SECONDS), ==, 1234.5);
  setlocale (LC_NUMERIC, "C");
  g_assert_cmpstr (result->fields[CLWRAP_RESULT_NAME], ==, name);
  assert_ok (g_file_get_contents (target, &text, NULL, &error));
  assert_matches (text, "# Mine\n*Later=kept\n*Values=new\nSeconds=1234.5\n");
}

static void
test_rewriting_keeps_keys_and_mode (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path =
      support_write_file (dir, "t.ini", "[clwrap tuning]\nVersion=1\nNote[old]=mine\n", -1);
  g_autofree char *text = NULL;
  mode_t mask = umask (022);
  struct stat info;

  g_assert_no_errno (chmod (path, 0664));
  write_result (path, "k", "1");
  umask (mask);
  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  assert_matches (text, "*Note[old]=mine\n*Values=1\n*");
  g_assert_no_errno (stat (path, &info));
  g_assert_cmpuint (info.st_mode & 0777, ==, 0664);
}

static void
test_files_can_be_joined (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autoptr (GString) joined = g_string_new (NULL);
  g_autoptr (GArray) results = NULL;
  g_autofree char *path = NULL;

  for (int i = 0; i < 3; i++)
    {
      g_autofree char *part = support_write_file (dir, "part.ini", "", 0);
      g_autofree char *text = NULL;

      write_result (part, i == 1 ? "second" : "first", "x=1");
      assert_ok (g_file_get_contents (part, &text, NULL, &error));
      g_string_append_printf (joined, "%s%s", i == 1 ? "\xef\xbb\xbf" : "", text);
    }
  path = support_write_file (dir, "joined.ini", joined->str, -1);
  write_result (path, "first", "x=2");
  assert_ok (results = clwrap_results_read (path, &error));
  g_assert_cmpuint (results->len, ==, 2);
  g_assert_cmpstr (g_array_index (results, ClwrapResult, 0).fields[CLWRAP_RESULT_VALUES], ==,
                   "x=2");
}

static void
test_bad_files_are_kept (void)
{
  static const struct
  {
    const char *text;
    gssize length;
    ClwrapError code;
    const char *message;
  } cases[] = {
    { "[clwrap tuning]\nVersion=2\n", -1, CLWRAP_ERROR_UNSUPPORTED,
      "the tuning file *bad.ini: it is of version 2*" },
    { "[Desktop Entry]\nName=x\n", -1, CLWRAP_ERROR_INVALID, "*no [clwrap tuning]*" },
    { "[clwrap tuning]\nVersion=1\na stray line\n", -1, CLWRAP_ERROR_INVALID, "*a stray line*" },
    { "[clwrap tuning]\nVersion=1\n[mine]\nname=x\n", -1, CLWRAP_ERROR_INVALID,
      "*[mine] has no Source" },
    { "\xff\xfe[\0c\0", 6, CLWRAP_ERROR_INVALID, "*must be UTF-8*" },
  };
  g_autofree char *dir = support_make_dir ();
  g_autofree char *huge = support_write_file (dir, "huge.ini", "", 0);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = support_write_file (dir, "bad.ini", cases[i].text, cases[i].length);
      g_autofree char *text = NULL;

      assert_fails (clwrap_results_read (path, &error), cases[i].code, cases[i].message);
      assert_fails (clwrap_results_write (path, &(ClwrapResult){ 0 }, &error), cases[i].code,
                    cases[i].message);
      assert_ok (g_file_get_contents (path, &text, NULL, &error));
      g_assert_cmpstr (text, ==, cases[i].text);
    }
  g_assert_no_errno (truncate (huge, CLWRAP_MAX_RESULTS_SIZE + 1));
  assert_fails (clwrap_results_read (huge, &error), CLWRAP_ERROR_LIMIT, "*16 MiB");
}

static gpointer
write_many (gpointer path)
{
  for (int i = 0; i < RESULTS_EACH; i++)
    {
      g_autofree char *name =
          g_strdup_printf ("%d %p %d", getpid (), (gpointer) g_thread_self (), i);

      write_result (path, name, "x=1");
    }
  return NULL;
}

static void
test_concurrent_writers (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = g_build_filename (dir, "new", "tuning.ini", NULL);
  GThread *threads[WRITERS];
  GPid children[WRITERS];
  guint count = 0;

  for (int i = 0; i < WRITERS; i++)
    children[i] = support_spawn_self ("--write", path, NULL);
  for (int i = 0; i < WRITERS; i++)
    threads[i] = g_thread_new (NULL, write_many, path);
  for (int i = 0; i < 2 * WRITERS; i++)
    {
      g_autoptr (GArray) results = NULL;

      if (i < WRITERS)
        g_assert_cmpint (support_wait (children[i]), ==, 0);
      else
        g_thread_join (threads[i - WRITERS]);
      assert_ok (results = clwrap_results_read (path, &error));
      g_assert_cmpuint (results->len, >=, count);
      count = results->len;
    }
  g_assert_cmpuint (count, ==, 2 * WRITERS * RESULTS_EACH);
}

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "--write"))
    return write_many (argv[2]) != NULL;
  support_init (&argc, &argv);
  g_test_add_func ("/results/text-stays-text", test_text_stays_text);
  g_test_add_func ("/results/rewriting-keeps-keys-and-mode", test_rewriting_keeps_keys_and_mode);
  g_test_add_func ("/results/files-can-be-joined", test_files_can_be_joined);
  g_test_add_func ("/results/bad-files-are-kept", test_bad_files_are_kept);
  g_test_add_func ("/results/concurrent-writers", test_concurrent_writers);
  return support_run ();
}
