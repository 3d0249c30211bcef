/* Traces as Perfetto sees them: nesting, arrows, waits, fills, copies and primitives. */
#include "profiling/profile-fixture.h"
#include "profiling/trace-importer.h"

static Timeline *
stop_and_import (ClwrapProfile *profile, Fixture *fixture)
{
  assert_ok (clwrap_profile_stop (profile, &error));
  return timeline_import (fixture->path);
}

static void
assert_called_in (const Slice *command, const char *region)
{
  g_assert_nonnull (command->source);
  g_assert_cmpstr (command->source->category, ==, "call");
  g_assert_cmpstr (command->source->name, ==, command->name);
  g_assert_cmpuint (command->source->n_arrows_out, ==, 1);
  g_assert_nonnull (command->source->parent);
  g_assert_cmpstr (command->source->parent->name, ==, region);
}

static void
test_waits_and_arrows (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const waits[] = { "reading the array", "finishing the context",
                                       "waiting for a fence", "mapping the array", "bump" };
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (ClwrapFence) fence = NULL;
  g_autoptr (Timeline) timeline = NULL;

  clwrap_profile_begin_region ("step");
  bump (fixture, 2);
  assert_bumped (fixture, 2);
  bump (fixture, 1);
  assert_ok (clwrap_context_finish (fixture->context, &error));
  assert_ok (clwrap_context_finish (fixture->context, &error));
  bump (fixture, 1);
  assert_ok (fence = clwrap_fence_new (fixture->context, &error));
  assert_ok (clwrap_fence_wait (fence, &error));
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_SYNC);
  bump (fixture, 1);
  assert_ok (mapping = clwrap_array_map (fixture->x, CLWRAP_READ, &error));
  clwrap_profile_end_region ();
  timeline = stop_and_import (profile, fixture);

  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    {
      const Slice *wait = timeline_find (timeline, "wait", waits[i]);

      assert_matches (wait->track, "thread *");
      g_assert_true (wait->parent == timeline_find (timeline, "region", "step"));
      g_assert_cmpfloat (STATISTIC (WAIT, waits[i], COUNT), ==,
                         timeline_count (timeline, "wait", waits[i]));
    }
  /* The second had nothing to wait for. */
  g_assert_cmpuint (timeline_count (timeline, "wait", "finishing the context"), ==, 1);
  /* Five launches, an upload and two downloads. */
  g_assert_cmpuint (timeline->n_arrows, ==, 8);
  for (guint i = 0; i < timeline->slices->len; i++)
    if (!g_str_has_prefix (((Slice *) timeline->slices->pdata[i])->track, "thread"))
      assert_called_in (timeline->slices->pdata[i], "step");
}

static void
test_fills_and_copies (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  ClwrapContext *context = fixture->context;
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapArray) other = clwrap_array_new (context, CLWRAP_INT, N, NULL);
  g_autoptr (ClwrapArray) triples = clwrap_array_new (context, clwrap_type_struct (12), 5, NULL);
  g_autoptr (Timeline) timeline = NULL;
  int values[5][3];

  clwrap_profile_begin_region ("step");
  assert_ok (clwrap_array_fill (other, context, &(int){ 6 }, &error));
  assert_ok (clwrap_array_fill (other, context, &(int){ 7 }, &error));
  assert_ok (clwrap_array_copy_from (fixture->x, context, other, &error));
  assert_bumped (fixture, 7);
  assert_ok (clwrap_array_fill (triples, context, (int[]){ 1, 2, 3 }, &error));
  assert_ok (clwrap_array_read (triples, 0, 5, values, &error));
  g_assert_cmpint (values[4][2], ==, 3);
  assert_ok (clwrap_array_fill (fixture->x, context, &(int){ 0 }, &error));
  bump (fixture, 1);
  layer_refuse_calls ("clEnqueueFillBuffer", 0, 1, CL_INVALID_VALUE);
  assert_fails (clwrap_array_fill (other, context, &(int){ 8 }, &error), CLWRAP_ERROR_DRIVER, "*");
  layer_refuse_calls ("clEnqueueCopyBuffer", 0, 1, CL_INVALID_VALUE);
  assert_fails (clwrap_array_copy_from (other, context, fixture->x, &error), CLWRAP_ERROR_DRIVER,
                "*");
  clwrap_profile_end_region ();
  timeline = stop_and_import (profile, fixture);

  g_assert_cmpuint (timeline_count (timeline, "fill", "filling the array"), ==, 3);
  g_assert_cmpfloat (STATISTIC (FILL, "filling the array", BYTES), ==, 2 * N * 4 + 5 * 12);
  g_assert_cmpfloat (STATISTIC (FILL, "'global int *x' of bump", BYTES), ==, N * 4);
  g_assert_cmpfloat (STATISTIC (COPY, NULL, BYTES), ==, N * 4);
  g_assert_cmpuint ((guint64) STATISTIC (TO_DEVICE, NULL, BYTES), ==,
                    clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE));
  assert_called_in (timeline_find (timeline, "fill", "filling the array"), "step");
  assert_called_in (timeline_find (timeline, "copy", "copying the array"), "step");
  g_assert_cmpstr (timeline_find (timeline, "copy", "*")->track, ==, "queue");
}

static void
test_primitives (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const labels[] = { "map: a + i",    "map: 2 * a",
                                        "reduce (max)",  "map-reduce (a ^ b): a * a",
                                        "select: x > 3", "sort" };
  ClwrapContext *context = fixture->context;
  ClwrapArray *x = fixture->x;
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapArray) y = clwrap_array_new (context, CLWRAP_INT, N, NULL);
  g_autoptr (ClwrapArray) one = clwrap_array_new (context, CLWRAP_INT, 1, NULL);
  g_autoptr (ClwrapOp) exclusive_or = clwrap_op_new ("a ^ b", "0", 0);
  g_autoptr (Timeline) timeline = NULL;
  guint n_found = 0;
  int most = 0;

  clwrap_profile_begin_region ("step");
  assert_ok (clwrap_map (context, y, "a + i", &error, x));
  assert_ok (clwrap_map (context, x, "2 * a", &error, y));
  assert_ok (clwrap_reduce_to_host (context, x, &most, CLWRAP_OP_MAX, &error));
  assert_ok (clwrap_map_reduce (context, one, exclusive_or, "a * a", &error, x));
  assert_ok (clwrap_select (context, x, y, one, "x > 3", &error));
  assert_ok (clwrap_sort (context, x, NULL, CLWRAP_DESCENDING, &error));
  clwrap_profile_end_region ();
  timeline = stop_and_import (profile, fixture);

  g_assert_cmpint (most, ==, 2 * N - 2);
  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    {
      assert_called_in (timeline_find (timeline, "launch", labels[i]), "step");
      n_found += (guint) STATISTIC (LAUNCH, labels[i], COUNT);
    }
  g_assert_cmpuint (timeline_count (timeline, "launch", "*"), ==, n_found);
  g_assert_cmpuint (timeline_count (timeline, "to device", "* of map: a + i"), ==, 1);
}

static void
test_short_launches (Fixture *fixture, gconstpointer unsteady)
{
  guint count = support_is_simulated () ? 500 : 20000;
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (Timeline) timeline = NULL;

  layer_play (unsteady != NULL ? LAYER_UNSTEADY_CLOCK : 0);
  for (guint i = 0; i < count; i++)
    assert_ok (clwrap_kernel_run (fixture->bump, clwrap_range_1d (1), &error, fixture->x));
  timeline = stop_and_import (profile, fixture);
  layer_play (0);

  g_assert_cmpuint (timeline_count (timeline, "launch", "bump"), ==, count);
  g_assert_cmpuint (timeline->n_arrows, >=, 32);
  g_assert_cmpuint (timeline->n_arrows, ==, timeline_count (timeline, "call", "*"));
  /* No launch has slipped inside another. */
  for (guint i = 0; i < timeline->slices->len; i++)
    g_assert_null (((Slice *) timeline->slices->pdata[i])->parent);
}

static gpointer
move_large_array (gpointer context)
{
  const gsize length = 1 << 20;
  g_autofree int *values = g_new0 (int, length);
  g_autoptr (ClwrapArray) array = clwrap_array_new (context, CLWRAP_INT, length, NULL);

  clwrap_profile_begin_region ("worker");
  for (int i = 0; i < 4; i++)
    {
      values[0] = i + 1;
      g_assert_true (clwrap_array_write (array, 0, length, values, NULL));
      g_assert_true (clwrap_array_fetch (array, context, CLWRAP_FETCH_MOVE, NULL));
      g_assert_true (clwrap_array_read (array, 0, length, values, NULL));
    }
  clwrap_profile_end_region ();
  return NULL;
}

static void
test_transfers_of_threads (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (Timeline) timeline = NULL;
  GThread *threads[3];

  if (support_lacks_threads ())
    return;
  for (int i = 0; i < 3; i++)
    threads[i] = g_thread_new (NULL, move_large_array, fixture->context);
  for (int i = 0; i < 3; i++)
    g_thread_join (threads[i]);
  timeline = stop_and_import (profile, fixture);
  g_assert_cmpuint (timeline_count (timeline, "to device", "*"), ==, 12);
  g_assert_cmpuint (timeline_count (timeline, "to host", "*"), ==, 12);
  g_assert_cmpuint (timeline->n_arrows, ==, 24);
  assert_called_in (timeline_find (timeline, "to host", "*"), "worker");
}

/* Nothing stops the profile of CLWRAP_TRACE, so only the file can tell. */
static void
test_full_disk (void)
{
  g_autoptr (Timeline) timeline = NULL;
  g_autofree char *dir = NULL;
  g_autofree char *path = NULL;
  const Slice *notice;

  if (g_test_subprocess ())
    {
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 200000, 200000 });
      make_regions (0, 5000);
      return;
    }
  dir = support_make_dir ();
  path = g_build_filename (dir, "run.json", NULL);
  g_setenv ("CLWRAP_TRACE", path, TRUE);
  g_test_trap_subprocess (NULL, 0, 0);
  g_unsetenv ("CLWRAP_TRACE");
  g_test_trap_assert_passed ();
  timeline = timeline_import (path);
  notice = timeline_find (timeline, "error", "the trace is cut short here: File too large");
  g_assert_cmpuint (timeline_count (timeline, "region", "*"), >, 500);
  g_assert_cmpuint (timeline_count (timeline, "region", "*"), <, 5000);
  g_assert_true (notice == timeline->slices->pdata[timeline->slices->len - 1]);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  ADD ("trace/waits-and-arrows", test_waits_and_arrows, NULL);
  ADD ("trace/fills-and-copies", test_fills_and_copies, NULL);
  ADD ("trace/primitives-go-by-their-names", test_primitives, NULL);
  ADD ("trace/short-launches/true-times", test_short_launches, NULL);
  ADD ("trace/short-launches/times-that-step-back", test_short_launches, "");
  ADD ("trace/transfers-of-threads", test_transfers_of_threads, NULL);
  g_test_add_func ("/profile/trace/full-disk", test_full_disk);
  return support_run ();
}
