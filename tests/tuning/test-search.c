/* Spaces of parameters, and the order in which their points are tried.  Nothing needs a device. */
#include <math.h>

#include "support/support.h"
#include "tuning/replay.h"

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

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/search/space", test_space);
  g_test_add_func ("/search/each-valid-point-once", test_each_valid_point_once);
  g_test_add_func ("/search/evolution-on-a-gpu-record", test_evolution_on_a_gpu_record);
  g_test_add_func ("/search/evolution-on-a-model", test_evolution_on_a_model);
  return support_run ();
}
