/* What a summary says after its table: idle shares and avoidable costs.  Figures are checked on
 * made-up records, and causes on a device. */
#include "profiling/profile-fixture.h"
#include "profiling/summary.h"

#define MS G_GUINT64_CONSTANT (1000000)

static void
add (ClwrapSummary *summary, ClwrapActivityKind kind, guint context, const char *label,
     guint64 called, guint64 start, guint64 end)
{
  clwrap_summary_add (summary, &(ClwrapRecord){ .kind = kind,
                                                .outcome = end > start ? CLWRAP_OUTCOME_TIMED
                                                                       : CLWRAP_OUTCOME_UNTIMED,
                                                .label = label,
                                                .device = "GPU\x1b",
                                                .context = context,
                                                .thread = 1,
                                                .called = called * MS,
                                                .start = start * MS,
                                                .end = end * MS });
}

static void
test_idle_share (void)
{
  g_autoptr (ClwrapSummary) summary = clwrap_summary_new (100 * MS);
  g_autofree char *text = NULL;

  add (summary, CLWRAP_ACTIVITY_TO_DEVICE, 1, "x", 100, 100, 110);
  add (summary, CLWRAP_ACTIVITY_LAUNCH, 1, "k", 101, 110, 130);
  add (summary, CLWRAP_ACTIVITY_LAUNCH, 2, "k", 102, 110, 160);
  add (summary, CLWRAP_ACTIVITY_FILL, 1, "overlaps", 103, 125, 135);
  add (summary, CLWRAP_ACTIVITY_LAUNCH, 2, "k", 104, 104, 104);
  add (summary, CLWRAP_ACTIVITY_LAUNCH, 3, "k", 105, 105, 105);
  clwrap_summary_end (summary, 200 * MS);
  support_use_decimal_comma ();
  text = clwrap_summary_format (summary);
  setlocale (LC_NUMERIC, "C");
  assert_matches (text, "*\n\ncontext 1 (GPU?): idle for 75.0% of 100.0000 ms\n"
                        "context 2 (GPU?): idle for at most 50.0% of 100.0000 ms\n"
                        "context 3 (GPU?): its idle share is not known, *times\n");
  g_assert_null (strchr (text, '\x1b'));
  g_assert_null (strstr (text, "avoidable"));
}

static void
test_order_of_costs (void)
{
  g_autoptr (ClwrapSummary) summary = clwrap_summary_new (0);
  g_autofree char *text = NULL;

  /* Context 1 has no work for 3 ms in each round, and context 2 always has some. */
  for (guint64 t = 10; t <= 40; t += 10)
    {
      add (summary, CLWRAP_ACTIVITY_WAIT, 0, "after the call", t, t, t + 1);
      add (summary, CLWRAP_ACTIVITY_LAUNCH, 1, "k", t, t, t + 7);
      add (summary, CLWRAP_ACTIVITY_WAIT, 0, "reading", t + 1, t + 1, t + 8);
      add (summary, CLWRAP_ACTIVITY_LAUNCH, 2, "k", t + 8, t + 20, t + 30);
    }
  for (guint64 i = 1; i <= 5; i++)
    add (summary, CLWRAP_ACTIVITY_BUILD, 0, (char[]){ (char) ('0' + i), 0 }, 50, 50, 50 + i * i);
  text = clwrap_summary_format (summary);
  assert_matches (text, "*Largest avoidable costs:\n"
                        "   25.0000 ms  5 is compiled (1 build)\n*"
                        "   16.0000 ms  4 is compiled*"
                        "    9.0000 ms  3 is compiled*"
                        "    6.0000 ms  the device has no work after the host waits in reading "
                        "(2 waits)\n*"
                        "    4.0000 ms  2 is compiled*");
  g_assert_null (strstr (text, "1 is compiled"));
}

static char *
stop_and_format (ClwrapProfile *profile)
{
  assert_ok (clwrap_profile_stop (profile, &error));
  return clwrap_profile_format_summary (profile);
}

static void
test_round_trips (Fixture *fixture, gconstpointer access)
{
  g_autoptr (ClwrapProfile) profile = start (NULL);
  g_autofree char *text = NULL;

  for (int i = 0; i < 5; i++)
    {
      g_autoptr (ClwrapMapping) mapping = NULL;

      bump (fixture, 1);
      assert_ok (mapping = clwrap_array_map (fixture->x, *(const ClwrapAccess *) access, &error));
    }
  text = stop_and_format (profile);
  assert_matches (text, "*\ncontext * (*): *idle*");
  if (*(const ClwrapAccess *) access == CLWRAP_READ)
    g_assert_null (strstr (text, "back and forth"));
  else
    assert_matches (text, "*an array goes back and forth between 'global int *x' of bump and "
                          "mapping the array (8 transfers, 2048 bytes)\n*CLWRAP_READ*");
}

/* New input in one half and results from the other have to move. */
static void
test_other_bytes (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (NULL);
  g_autofree char *text = NULL;
  int values[N / 2];

  for (int i = 0; i < 5; i++)
    {
      bump (fixture, 1);
      assert_ok (clwrap_array_read (fixture->x, 0, N / 2, values, &error));
      assert_ok (clwrap_array_write (fixture->x, N / 2, N / 2, values, &error));
    }
  text = stop_and_format (profile);
  g_assert_cmpfloat (STATISTIC (TO_DEVICE, NULL, COUNT), >=, 5);
  g_assert_null (strstr (text, "back and forth"));
}

static void
test_host_memory_and_views (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (NULL);
  g_autoptr (ClwrapArray) odd = clwrap_array_view (fixture->x, 1, 8, NULL);
  g_autofree char *text = NULL;
  int values[8] = { 0 };

  for (int i = 0; i < 3; i++)
    assert_ok (clwrap_kernel_run (fixture->bump, clwrap_range_1d (8), &error,
                                  clwrap_host_inout (values, 8)));
  bump (fixture, 1);
  assert_ok (clwrap_kernel_run (fixture->bump, clwrap_range_1d (8), &error, odd));
  text = stop_and_format (profile);
  assert_matches (text, "*host memory is copied again for 'global int *x' of bump (4 transfers, "
                        "128 bytes)*");
  assert_matches (text, "*a view is copied within the device for 'global int *x' of bump (1 copy, "
                        "32 bytes)*");
}

int
main (int argc, char **argv)
{
  static const ClwrapAccess reading = CLWRAP_READ, changing = CLWRAP_READ_WRITE;

  support_init (&argc, &argv);
  g_test_add_func ("/profile/summary/idle-share", test_idle_share);
  g_test_add_func ("/profile/summary/largest-costs-first", test_order_of_costs);
  ADD ("summary/round-trips", test_round_trips, &changing);
  ADD ("summary/reading-is-no-round-trip", test_round_trips, &reading);
  ADD ("summary/other-bytes-are-no-round-trip", test_other_bytes, NULL);
  ADD ("summary/host-memory-and-views", test_host_memory_and_views, NULL);
  return support_run ();
}
