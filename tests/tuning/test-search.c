/* The parts of the autotuner that need no device. */
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <unistd.h>

#include "support/programs.h"
#include "tuning/compare.h"
#include "tuning/replay.h"
#include "tuning/results.h"

#define WRITERS 4
#define RESULTS_EACH 10

static GError *error;

static gboolean
extend (ClwrapSpace **space, const char *name, ClwrapRoleFlags roles, gint64 first, gsize count)
{
  g_autofree gint64 *values = g_new (gint64, count);
  ClwrapSpace *larger;

  for (gsize i = 0; i < count; i++)
    values[i] = first + (gint64) (count - 1 - i);
  if ((larger = clwrap_space_extend (*space, name, roles, values, count, first + (gint64) count / 2,
                                     &error))
      == NULL)
    return FALSE;
  clwrap_space_unref (*space);
  *space = larger;
  return TRUE;
}

static void
test_space (void)
{
  g_autoptr (ClwrapSpace) space = clwrap_space_new ();
  g_autofree char *whole = NULL;
  g_autofree char *first = NULL;
  guint32 point;

  assert_ok (extend (&space, "A", CLWRAP_ROLE_DEFINE, -1, 3)
             && extend (&space, "b", CLWRAP_ROLE_LOCAL_Y, 1, 2));
  g_assert_cmpstr (whole = clwrap_space_format (space), ==, "A=-1,0,1 b:local-y=1,2");
  g_assert_cmpstr (first = clwrap_space_format_point (space, space->default_point), ==, "A=0 b=2");
  assert_ok (clwrap_space_parse_point (space, " b = 1,\tA=1;", &point, &error));
  g_assert_cmpuint (point, ==, 4);
  assert_fails (clwrap_space_parse_point (space, "A=1 b=", &point, &error), CLWRAP_ERROR_INVALID,
                "b has no value");
  assert_fails (clwrap_space_parse_point (space, "A=1 A=1", &point, &error), CLWRAP_ERROR_INVALID,
                "A is given twice");
  assert_fails (clwrap_space_parse_point (space, "a=1 b=1", &point, &error), CLWRAP_ERROR_INVALID,
                "*no parameter 'a'");

  assert_fails (extend (&space, "A", 0, 0, 2), CLWRAP_ERROR_INVALID, "*'A': it was added twice");
  assert_fails (extend (&space, "x\nValues=1", 0, 0, 2), CLWRAP_ERROR_INVALID, "*C identifier");
  assert_fails (extend (&space, "c", CLWRAP_ROLE_PER_ITEM_X, 0, 2), CLWRAP_ERROR_INVALID,
                "*size, which cannot be 0");
  assert_fails (extend (&space, "c", 1 << 7, 1, 2), CLWRAP_ERROR_INVALID, "*role*");
  assert_ok (extend (&space, "c", 0, 0, CLWRAP_MAX_VALUES));
  assert_fails (extend (&space, "d", 0, 0, CLWRAP_MAX_VALUES), CLWRAP_ERROR_LIMIT,
                "*16777216 combinations");
}

/* A bowl, with every seventh point dropped. */
static gboolean
note_point (guint32 point, double *cost, gpointer order)
{
  g_array_append_val (order, point);
  *cost = point % 7 == 0 ? INFINITY : fabs (point - 100.0);
  return TRUE;
}

static GArray *
order_of (const ClwrapSpace *space, ClwrapStrategy strategy, guint32 seed)
{
  g_autoptr (GArray) valid = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 point = 0; point < space->n_points; point++)
    if (point % 3 == space->default_point % 3)
      g_array_append_val (valid, point);
  clwrap_search (space, valid, strategy, seed, note_point, order);
  g_assert_cmpuint (order->len, ==, valid->len);
  g_assert_cmpuint (g_array_index (order, guint32, 0), ==, space->default_point);
  for (guint i = 0; i < order->len; i++)
    {
      g_assert_cmpuint (g_array_index (order, guint32, i) % 3, ==, space->default_point % 3);
      g_assert_true (g_hash_table_add (seen, GUINT_TO_POINTER (g_array_index (order, guint32, i))));
    }
  return order;
}

static void
test_each_valid_point_once (void)
{
  g_autoptr (ClwrapSpace) space = clwrap_space_new ();
  g_autoptr (ClwrapSpace) empty = clwrap_space_new ();

  assert_ok (extend (&space, "a", 0, 0, 20) && extend (&space, "b", 0, 0, 1)
             && extend (&space, "c", 0, 0, 11));
  for (ClwrapStrategy strategy = 0; clwrap_strategy_name (strategy) != NULL; strategy++)
    {
      g_autoptr (GArray) first = order_of (space, strategy, 1);
      g_autoptr (GArray) same = order_of (space, strategy, 1);
      g_autoptr (GArray) other = order_of (space, strategy, 2);

      g_assert_true (memcmp (first->data, same->data, first->len * 4) == 0);
      g_assert_true ((memcmp (first->data, other->data, first->len * 4) == 0)
                     == (strategy == CLWRAP_STRATEGY_EXHAUSTIVE));
      g_array_unref (order_of (empty, strategy, 0));
    }
}

static void
assert_evolution_pays (const char *record)
{
  g_auto (Replay) replay = replay_load (record);
  guint budget = replay.valid->len * 15 / 100, close = 0;
  double evolution = 0, random = 0;

  g_assert_cmpuint (replay.valid->len, >=, 500);
  for (guint32 seed = 0; seed < 10; seed++)
    {
      double ratio = replay_search (&replay, CLWRAP_STRATEGY_EVOLUTION, seed, budget);

      close += ratio <= 1.05;
      evolution += ratio;
      random += replay_search (&replay, CLWRAP_STRATEGY_RANDOM, seed, budget);
    }
  g_assert_cmpuint (close, >=, 8);
  g_assert_cmpfloat (evolution, <, random);
}

/* Every candidate of doc/examples/matmul --size 2048, as timed on an NVIDIA H200. */
static void
test_evolution_on_a_gpu_record (void)
{
  g_autofree char *path = support_data_path ("tuning/matmul-h200.txt");

  assert_evolution_pays (path);
}

/* A made-up landscape: a slanting valley with holes in it, a cliff beside it, and noise. */
static void
test_evolution_on_a_model (void)
{
  g_autoptr (GRand) noise = g_rand_new_with_seed (1);
  g_autoptr (GString) record = g_string_new (NULL);
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = NULL;

  for (int i = 0; i < 1024; i++)
    {
      int a = i % 4, b = i / 4 % 4, c = i / 16 % 4, d = i / 64 % 4, e = i / 256;
      int time = 100 + 30 * ABS (a + b - 4) + 12 * ABS (a - 3) + 25 * ABS (c - d + 1)
                 + 10 * ABS (d - 2) + 15 * ABS (e - 1) + (a + b + c > 6 ? 300 : 0);

      if (i % 7 != 3)
        g_string_append_printf (record, "a=%d b=%d c=%d d=%d e=%d\t%d\n", a, b, c, d, e,
                                time + g_rand_int_range (noise, 0, 4));
    }
  path = support_write_file (dir, "record.txt", record->str, -1);
  assert_evolution_pays (path);
}

static void
expect_difference (ClwrapType type, gconstpointer actual, gconstpointer expected, gsize length,
                   const char *difference)
{
  g_autofree char *found =
      clwrap_compare (type, actual, expected, length, (ClwrapTolerance){ 0.25, 0.01 });

  g_assert_cmpstr (found, ==, difference);
}

static void
test_comparison (void)
{
  expect_difference (CLWRAP_FLOAT, (float[]){ 101.25f, NAN, INFINITY, -0.0f },
                     (float[]){ 100, -NAN, INFINITY, 0 }, 4, NULL);
  expect_difference (CLWRAP_FLOAT, (float[]){ 0, 101.5f }, (float[]){ 0, 100 }, 2,
                     "element 1 is 101.5, not 100");
  expect_difference (CLWRAP_DOUBLE, (double[]){ NAN }, (double[]){ 1 }, 1,
                     "element 0 is nan, not 1");
  expect_difference (CLWRAP_DOUBLE, (double[]){ 1 }, (double[]){ INFINITY }, 1,
                     "element 0 is 1, not inf");
  expect_difference (CLWRAP_HALF, (guint16[]){ 0x3c01, 0x0001, 0xc000 },
                     (guint16[]){ 0x3c00, 0, 0x3800 }, 3, "element 2 is -2, not 0.5");
  expect_difference (CLWRAP_SHORT, (gint16[]){ -1000 }, (gint16[]){ -1001 }, 1,
                     "element 0 is -1000, not -1001");
  expect_difference (
      CLWRAP_VECTOR (CLWRAP_UINT, 3), (guint32[]){ 1, 2, 3, 4, 5, G_MAXUINT32, 7, 8 },
      (guint32[]){ 1, 2, 3, 0, 5, 6, 7, 8 }, 2, "lane 1 of element 1 is 4294967295, not 6");
  expect_difference (clwrap_type_struct (3), "abcdef", "abcdeg", 2, "element 1 differs");
}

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
      g_string_append (joined, text);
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
  g_test_add_func ("/search/space", test_space);
  g_test_add_func ("/search/each-valid-point-once", test_each_valid_point_once);
  g_test_add_func ("/search/evolution-on-a-gpu-record", test_evolution_on_a_gpu_record);
  g_test_add_func ("/search/evolution-on-a-model", test_evolution_on_a_model);
  g_test_add_func ("/search/comparison", test_comparison);
  g_test_add_func ("/results/text-stays-text", test_text_stays_text);
  g_test_add_func ("/results/files-can-be-joined", test_files_can_be_joined);
  g_test_add_func ("/results/bad-files-are-kept", test_bad_files_are_kept);
  g_test_add_func ("/results/concurrent-writers", test_concurrent_writers);
  return support_run ();
}
