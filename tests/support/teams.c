#include "support/teams.h"

static ClwrapContext *members[MAX_TEST_MEMBERS];

ClwrapContext *
team_member (guint index)
{
  g_autoptr (GError) error = NULL;

  if (members[index] != NULL)
    return members[index];
  if (g_getenv ("CLWRAP_TEST_TEAM") != NULL)
    {
      g_auto (GStrv) selectors = g_strsplit (g_getenv ("CLWRAP_TEST_TEAM"), ";", -1);

      assert_ok (members[index] =
                     clwrap_context_new (selectors[index % g_strv_length (selectors)], &error));
    }
  else
    {
      g_autoptr (GPtrArray) devices = clwrap_device_list (g_getenv ("CLWRAP_DEVICE"), &error);

      assert_ok (devices != NULL && devices->len > 0);
      assert_ok (members[index] =
                     clwrap_context_new_for_device (devices->pdata[index % devices->len], &error));
    }
  clwrap_context_set_cache_mode (members[index], CLWRAP_CACHE_READ_ONLY);
  return members[index];
}

ClwrapContext *
team_new (guint n_members, gboolean zero_copy)
{
  static const double equal[MAX_TEST_MEMBERS] = { 1, 1, 1, 1 };
  g_autoptr (GError) error = NULL;
  ClwrapContext *team;

  for (guint i = 0; i < n_members; i++)
    {
      clwrap_context_set_zero_copy (team_member (i), zero_copy);
      clwrap_context_set_memory_budget (members[i], 0);
    }
  assert_ok (team = clwrap_context_new_team (members, n_members, &error));
  assert_ok (clwrap_context_set_shares (team, equal, n_members, &error));
  return team;
}

void
team_shuffle_shares (ClwrapContext *team, guint n_members, GRand *rand)
{
  g_autoptr (GError) error = NULL;
  double shares[MAX_TEST_MEMBERS];

  for (guint i = 0; i < n_members; i++)
    shares[i] = g_rand_int_range (rand, 0, 6);
  shares[g_rand_int_range (rand, 0, (int) n_members)] += 1;
  assert_ok (clwrap_context_set_shares (team, shares, n_members, &error));
}

ClwrapArray *
new_shaped (ClwrapContext *context, gsize planes, gsize rows, gsize cols, const guint32 *values)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *array = planes > 0
                           ? clwrap_array_new_3d (context, CLWRAP_UINT, planes, rows, cols, &error)
                       : rows > 0 ? clwrap_array_new_2d (context, CLWRAP_UINT, rows, cols, &error)
                                  : clwrap_array_new (context, CLWRAP_UINT, cols, &error);

  assert_ok (array);
  if (values != NULL)
    assert_ok (clwrap_array_write (array, 0, clwrap_array_get_length (array), values, &error));
  return array;
}

guint32 *
random_words (GRand *rand, gsize count)
{
  guint32 *words = g_new (guint32, count + 1);

  for (gsize i = 0; i < count; i++)
    words[i] = g_rand_int (rand);
  return words;
}

void
check_contents (ClwrapArray *array, gconstpointer expected)
{
  gsize size = CLWRAP_TYPE_SIZE (clwrap_array_get_element_type (array));
  g_autofree guchar *actual = read_all (array);

  for (gsize i = 0; i < clwrap_array_get_length (array); i++)
    if (memcmp (actual + i * size, (const guchar *) expected + i * size, size) != 0)
      g_error ("element %zu of %zu is wrong", i, clwrap_array_get_length (array));
}

int
teams_run_tests (void)
{
  int status = rig_run_tests ();

  for (guint i = 0; i < MAX_TEST_MEMBERS; i++)
    g_clear_pointer (&members[i], clwrap_context_unref);
  return status;
}
