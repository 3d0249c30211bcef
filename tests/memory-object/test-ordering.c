/* What each call waits for.  The layer holds a launch back, and ends the process if a call that
 * should return waits for it. */
#include "support/kernels.h"
#include "support/proof.h"

#define N ((gsize) 1024)
#define LAUNCH "clEnqueueNDRangeKernel"

static void
finish (Rig *rig)
{
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_context_finish (rig->context, &error));
}

static gpointer
check_counting (gpointer array)
{
  check_series (array, 0, 1);
  return NULL;
}

static void
test_a_waiting_reader_holds_nobody_up (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 2 * N, 7);
  g_autoptr (ClwrapArray) written = new_view (array, 0, N);
  g_autoptr (ClwrapArray) other = new_view (array, N, N);
  GThread *reader;

  if (proof_lacks_holding ())
    return;
  layer_hold_command (LAUNCH);
  rig_launch (rig, "iota", written, 0);
  layer_reset ();
  reader = g_thread_new ("reader", check_counting, written);
  while (layer_count_calls ("clWaitForEvents") == 0)
    g_usleep (1000);
  g_assert_true (clwrap_array_is_current (other, CLWRAP_HOST));
  g_assert_true (clwrap_array_is_current (written, rig->context));
  /* OpenCL lets the host map no part of a buffer that a launch is writing. */
  if (!zero_copy)
    check_series (other, 7 + (int) N, 1);
  layer_release_command ();
  g_thread_join (reader);
}

static void
queue_long_work (Rig *rig, ClwrapArray *array)
{
  layer_hold_command (LAUNCH);
  for (int i = 0; i < 3; i++)
    rig_launch (rig, "add", array, 1);
}

static void
test_a_read_waits_only_for_its_fetch (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) result = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (ClwrapArray) other = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (GError) error = NULL;

  if (proof_lacks_holding ())
    return;
  layer_hold_command (LAUNCH);
  rig_launch (rig, "iota", result, 3);
  assert_ok (clwrap_array_fetch (result, CLWRAP_HOST, CLWRAP_FETCH_ASYNC, &error));
  queue_long_work (rig, other);
  layer_release_command ();
  check_series (result, 3, 1);
  layer_release_command ();
  check_series (other, 3, 0);
}

static void
test_a_read_waits_only_for_its_writer (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) result = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (ClwrapArray) other = new_array (rig->context, CLWRAP_INT, N);

  if (proof_lacks_holding ())
    return;
  /* More rounds than an array gets markers for at first. */
  for (int round = 0; round < 40; round++)
    {
      rig_launch (rig, "iota", result, round);
      rig_launch (rig, "add", result, 1);
      queue_long_work (rig, other);
      check_series (result, round + 1, 1);
      layer_release_command ();
    }
  check_series (other, 120, 0);
}

static void
test_a_small_write_does_not_wait (gboolean zero_copy)
{
  enum
  {
    LENGTH = 16,
    ROUNDS = 12
  };
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) parameters = new_iota (rig->context, LENGTH, 0);
  g_autoptr (GPtrArray) seen = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_autoptr (GError) error = NULL;
  int values[LENGTH];

  if (proof_lacks_holding ())
    return;
  layer_hold_command (LAUNCH);
  for (int round = 0; round < ROUNDS; round++)
    {
      g_ptr_array_add (seen, new_array (rig->context, CLWRAP_INT, LENGTH));
      assert_ok (clwrap_kernel_run (rig_kernel (rig, "copy"), clwrap_range_1d (LENGTH), &error,
                                    parameters, (ClwrapArray *) seen->pdata[round]));
      for (int i = 0; i < LENGTH; i++)
        values[i] = 100 * (round + 1) + i;
      assert_ok (clwrap_array_write (parameters, 0, LENGTH, values, &error));
    }
  layer_release_command ();
  for (int round = 0; round < ROUNDS; round++)
    check_series (seen->pdata[round], 100 * round, 1);
  check_series (parameters, 100 * ROUNDS, 1);
  finish (rig);
}

typedef struct
{
  Rig *rig;
  ClwrapArray *array;
  gint has_returned;
} Launcher;

static gpointer
add_one (gpointer data)
{
  Launcher *launcher = data;

  rig_launch (launcher->rig, "add", launcher->array, 1);
  g_atomic_int_set (&launcher->has_returned, TRUE);
  return NULL;
}

/* Starts add_one(), and returns once that has returned or is waiting for the device. */
static GThread *
start_launcher (Launcher *launcher)
{
  GThread *thread = (layer_reset (), g_thread_new ("launcher", add_one, launcher));

  while (!g_atomic_int_get (&launcher->has_returned) && layer_count_calls ("clWaitForEvents") == 0)
    g_usleep (1000);
  return thread;
}

static void
test_a_launch_follows_a_fetch_that_has_not_run (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (GError) error = NULL;
  Launcher launcher = { rig, array, FALSE };
  GThread *thread;

  if (proof_lacks_holding ())
    return;
  layer_hold_command (LAUNCH);
  rig_launch (rig, "iota", array, 0);
  assert_ok (clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_ASYNC, &error));
  thread = start_launcher (&launcher);
  layer_release_command ();
  g_thread_join (thread);
  check_series (array, 1, 1);
}

/* A driver may read an upload's memory as soon as the upload is queued. */
static void
test_an_upload_is_not_queued_behind_its_download (void)
{
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) array = new_array (rig->context, CLWRAP_INT, N);
  g_autoptr (GError) error = NULL;
  Launcher launcher = { rig, array, FALSE };
  GThread *thread;

  if (proof_lacks_holding ())
    return;
  rig_launch (rig, "iota", array, 0);
  layer_hold_command ("clEnqueueReadBuffer");
  assert_ok (clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_ASYNC, &error));
  assert_ok (clwrap_array_drop (array, rig->context, CLWRAP_DROP_DEFAULT, &error));
  thread = start_launcher (&launcher);
  g_assert_cmpuint (layer_count_calls ("clEnqueueWriteBuffer"), ==, 0);
  layer_release_command ();
  g_thread_join (thread);
  check_series (array, 1, 1);
}

typedef struct
{
  ClwrapArray *array;
  gint stops;
} Filler;

static gpointer
fill_in_turn (gpointer data)
{
  Filler *filler = data;
  g_autoptr (GError) error = NULL;

  for (int i = 0; !g_atomic_int_get (&filler->stops); i++)
    {
      assert_ok (clwrap_array_fill (filler->array, CLWRAP_HOST, &(int){ 1 + i % 2 }, &error));
      g_thread_yield ();
    }
  return NULL;
}

static void
test_a_fill_is_seen_whole (gboolean zero_copy)
{
  const gsize length = 1 << 18;
  g_autoptr (ClwrapArray) array =
      new_array (rig_get ("arrays.cl", zero_copy)->context, CLWRAP_INT, length);
  Filler filler = { array, FALSE };
  GThread *thread = g_thread_new ("filler", fill_in_turn, &filler);

  for (int changes = 0, last = 0; changes < 30;)
    {
      g_autofree int *values = read_all (array);

      assert_bytes (values, values + 1, (length - 1) * sizeof *values);
      changes += values[0] != last;
      last = values[0];
    }
  g_atomic_int_set (&filler.stops, TRUE);
  g_thread_join (thread);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  rig_add_both_ways ("/ordering/a-waiting-reader-holds-nobody-up",
                     test_a_waiting_reader_holds_nobody_up);
  rig_add_both_ways ("/ordering/a-read-waits-only-for-its-fetch",
                     test_a_read_waits_only_for_its_fetch);
  rig_add_both_ways ("/ordering/a-read-waits-only-for-its-writer",
                     test_a_read_waits_only_for_its_writer);
  rig_add_both_ways ("/ordering/a-small-write-does-not-wait", test_a_small_write_does_not_wait);
  rig_add_both_ways ("/ordering/a-launch-follows-a-fetch-that-has-not-run",
                     test_a_launch_follows_a_fetch_that_has_not_run);
  g_test_add_func ("/ordering/an-upload-is-not-queued-behind-its-download",
                   test_an_upload_is_not_queued_behind_its_download);
  rig_add_both_ways ("/ordering/a-fill-is-seen-whole", test_a_fill_is_seen_whole);
  return rig_run_tests ();
}
