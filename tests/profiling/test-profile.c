/* Profiles and traces.  `test-profile --describe FILE` sums a trace up for the tests of examples.
 */
#include "profiling/profile-fixture.h"

static cl_command_queue
new_timed_queue (ClwrapContext *context)
{
  return clCreateCommandQueue (clwrap_context_get_cl_context (context),
                               clwrap_device_get_cl_device (clwrap_context_get_device (context)),
                               CL_QUEUE_PROFILING_ENABLE, NULL);
}

/* Asks the driver itself. */
static gboolean
lacks_clock (ClwrapContext *context)
{
  cl_command_queue queue = new_timed_queue (context);
  cl_mem buffer = clCreateBuffer (clwrap_context_get_cl_context (context), 0, 4, NULL, NULL);
  cl_ulong queued = 0;
  cl_event event;

  g_assert_cmpint (clEnqueueWriteBuffer (queue, buffer, CL_TRUE, 0, 4, "abc", 0, NULL, &event), ==,
                   CL_SUCCESS);
  clFinish (queue);
  clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL);
  clReleaseEvent (event);
  clReleaseMemObject (buffer);
  clReleaseCommandQueue (queue);
  if (queued == 0)
    g_test_skip ("the driver lacks times for its events");
  return queued == 0;
}

static guint64
events_of_launches (Fixture *fixture)
{
  layer_reset ();
  bump (fixture, 10);
  return layer_count (LAYER_EVENTS);
}

static void
test_off_makes_no_events (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = NULL;
  cl_command_queue_properties properties;

  bump (fixture, 1);
  g_assert_cmpuint (events_of_launches (fixture), ==, 0);
  profile = start (NULL);
  bump (fixture, 1);
  g_assert_cmpuint (events_of_launches (fixture), ==, 10);
  assert_ok (clwrap_profile_stop (profile, &error));
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_cmpuint (events_of_launches (fixture), ==, 0);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "bump", COUNT), ==, 11);
  assert_bumped (fixture, 32);
  clGetCommandQueueInfo (clwrap_context_get_cl_queue (fixture->context), CL_QUEUE_PROPERTIES,
                         sizeof properties, &properties, NULL);
  g_assert_cmpuint (properties, ==, 0);
}

static void
test_statistics (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapKernel) other = clwrap_kernel_with_label (fixture->bump, "other");
  g_autoptr (GPtrArray) slices = NULL;
  g_auto (GStrv) labels = NULL;
  g_autofree char *summary = NULL;

  if (lacks_clock (fixture->context))
    return;
  bump (fixture, 5);
  assert_ok (clwrap_kernel_run (other, clwrap_range_with_local (clwrap_range_1d (N), 1, 1, 1),
                                &error, fixture->x));
  assert_bumped (fixture, 6);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "bump", COUNT), ==, 5);
  assert_ok (clwrap_profile_stop (profile, &error));

  g_assert_cmpfloat (STATISTIC (LAUNCH, NULL, COUNT), ==, 6);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "none such", COUNT), ==, 0);
  g_assert_cmpfloat (clwrap_profile_get_statistic (profile, 99, NULL, 0)
                         + clwrap_profile_get_statistic (profile, 0, NULL, 99),
                     ==, 0);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "bump", LEAST), >, 0);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "bump", LEAST), <=,
                     STATISTIC (LAUNCH, "bump", MEAN) + 1e-15);
  g_assert_cmpfloat (STATISTIC (LAUNCH, "bump", MEAN), <=,
                     STATISTIC (LAUNCH, "bump", MOST) + 1e-15);
  g_assert_cmpfloat_with_epsilon (5 * STATISTIC (LAUNCH, "bump", MEAN),
                                  STATISTIC (LAUNCH, "bump", TOTAL), 1e-12);
  g_assert_cmpfloat (STATISTIC (TO_DEVICE, "'global int *x' of bump", BYTES), ==, N * 4);
  /* A coarse clock can make so short a copy take no time. */
  g_assert_cmpfloat_with_epsilon (STATISTIC (TO_HOST, NULL, GB_PER_SECOND) * 1e9
                                      * STATISTIC (TO_HOST, NULL, TOTAL),
                                  STATISTIC (TO_HOST, NULL, TOTAL) > 0 ? N * 4 : 0, 1e-6);

  labels = clwrap_profile_list_labels (profile, CLWRAP_ACTIVITY_LAUNCH);
  g_assert_cmpuint (g_strv_length (labels), ==, 2);
  g_assert_cmpfloat (STATISTIC (LAUNCH, labels[0], TOTAL), >=,
                     STATISTIC (LAUNCH, labels[1], TOTAL));
  summary = clwrap_profile_format_summary (profile);
  assert_matches (
      summary, "KIND * GB/s  LABEL\n*launch  * 5 *  bump\n*to device * 256 *' of bump\nto host *");
  slices = trace_read (fixture->path);
  g_assert_cmpfloat_with_epsilon (trace_sum (slices, "to host", "dur"),
                                  STATISTIC (TO_HOST, NULL, TOTAL) * 1e6, 1);
}

static void
test_bytes_equal_the_counters (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  const gsize large = 3 << 20;
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autofree int *values = g_new0 (int, large);
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) odd = NULL;
  g_autoptr (GPtrArray) slices = NULL;

  assert_ok (array = clwrap_array_new_copy (fixture->context, CLWRAP_INT, large, values, &error));
  assert_ok (clwrap_array_fetch (array, fixture->context, CLWRAP_FETCH_MOVE, &error));
  assert_ok (odd = clwrap_array_view (array, 1, N, &error));
  assert_ok (clwrap_kernel_run (
      fixture->bump, clwrap_range_with_local (clwrap_range_1d (N), 1, 1, 1), &error, odd));
  assert_ok (clwrap_array_read (array, 0, large, values, &error));
  assert_ok (clwrap_array_fetch (fixture->x, fixture->context, CLWRAP_FETCH_ASYNC, &error));
  assert_ok (clwrap_profile_stop (profile, &error));

  slices = trace_read (fixture->path);
  g_assert_cmpfloat (trace_sum (slices, "to device", "bytes"), >, (double) large * 4);
  g_assert_cmpfloat (trace_sum (slices, "staging", "bytes"), >, 0);
  g_assert_cmpuint ((guint64) trace_sum (slices, "to device", "bytes"), ==,
                    clwrap_context_get_counter (fixture->context, CLWRAP_COUNTER_BYTES_TO_DEVICE));
  g_assert_cmpuint ((guint64) trace_sum (slices, "to host", "bytes"), ==,
                    clwrap_context_get_counter (fixture->context, CLWRAP_COUNTER_BYTES_TO_HOST));
  g_assert_cmpuint ((guint64) trace_sum (slices, "staging", "bytes"), ==,
                    clwrap_context_get_counter (fixture->context, CLWRAP_COUNTER_BYTES_STAGED));
}

static void
assert_sizes (GVariant *slice, const char *key, const char *expected)
{
  g_autoptr (GVariant) sizes = g_variant_lookup_value (slice, key, NULL);
  g_autofree char *text = g_variant_print (sizes, FALSE);

  g_assert_cmpstr (text, ==, expected);
}

/* Each context's launch must lie in the host region that waited for it, give or take the matching.
 */
static void
test_one_timeline (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const names[] = { "first", "second" };
  g_autoptr (ClwrapProfile) profile = NULL;
  g_autoptr (GPtrArray) slices = NULL;
  g_autoptr (GPtrArray) launches = NULL;
  Fixture second, *fixtures[] = { fixture, &second };

  if (lacks_clock (fixture->context))
    return;
  profile = start (fixture->path);
  set_up (&second, NULL);
  for (int i = 0; i < 2; i++)
    {
      g_usleep (20000);
      clwrap_profile_begin_region (names[i]);
      clwrap_profile_set_note (i == 0 ? "step 1" : NULL);
      bump (fixtures[i], 1);
      assert_bumped (fixtures[i], 1);
      clwrap_profile_end_region ();
    }
  tear_down (&second, NULL);
  assert_ok (clwrap_profile_stop (profile, &error));

  slices = trace_read (fixture->path);
  launches = trace_select (slices, "launch", "bump");
  g_assert_cmpuint (launches->len, ==, 2);
  for (guint i = 0; i < 2; i++)
    {
      GVariant *region = trace_only (slices, "region", names[i]), *launch = launches->pdata[i];

      g_assert_cmpfloat (slice_number (launch, "ts"), >, slice_number (region, "ts") - 1000);
      g_assert_cmpfloat (slice_number (launch, "ts") + slice_number (launch, "dur"), <,
                         slice_number (region, "ts") + slice_number (region, "dur") + 1000);
      g_assert_cmpstr (slice_text (launch, "note"), ==, i == 0 ? "step 1" : NULL);
      g_assert_null (slice_text (launch, "state"));
      assert_matches (slice_text (launch, "process"), "context *: *");
      assert_sizes (launch, "global", "[<64.0>]");
      assert_sizes (launch, "local", "[<1.0>]");
    }
  g_assert_cmpstr (slice_text (launches->pdata[0], "process"), !=,
                   slice_text (launches->pdata[1], "process"));
}

/* A prime size may run as two commands, and the time is in the first. */
static void
test_split_launch (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapKernel) spin = load_kernel (fixture->context, "spin");
  g_autoptr (ClwrapProfile) profile = start (NULL);
  g_autoptr (ClwrapArray) array = NULL;

  if (lacks_clock (fixture->context))
    return;
  clwrap_context_set_max_group_size (fixture->context, 64);
  assert_ok (array = clwrap_array_new (fixture->context, CLWRAP_UINT, 4099, &error));
  assert_ok (clwrap_kernel_run (spin, clwrap_range_for (array), &error, array, 200000));
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_cmpfloat (STATISTIC (LAUNCH, "spin", COUNT), ==, 1);
  /* No device does a dependent multiplication and addition in a fifth of a nanosecond. */
  g_assert_cmpfloat (STATISTIC (LAUNCH, "spin", TOTAL), >, 200000 * 0.2e-9);
}

static void
test_builds (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (GPtrArray) slices = NULL;

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (ClwrapProgram) program = NULL;

      assert_ok (program = clwrap_program_new_from_source (
                     fixture->context, "new.cl", "kernel void k (int x) {}", NULL, &error));
    }
  assert_fails (
      clwrap_program_new_from_source (fixture->context, "bad.cl", "nonsense", NULL, &error),
      CLWRAP_ERROR_BUILD, "*");
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_cmpfloat (STATISTIC (CACHE_HIT, "new.cl", COUNT), ==, 2);
  g_assert_cmpuint ((guint64) STATISTIC (CACHE_STORE, NULL, COUNT), ==, 1);
  slices = trace_read (fixture->path);
  g_assert_cmpfloat (slice_number (trace_only (slices, "build", "new.cl"), "dur"), >, 0);
  g_assert_cmpstr (slice_text (trace_only (slices, "build", "bad.cl"), "state"), ==, "failed");
}

static void
test_failures (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (GPtrArray) slices = NULL;

  layer_refuse_calls ("clEnqueueWriteBuffer", 0, 1, CL_INVALID_VALUE);
  assert_fails (clwrap_kernel_run (fixture->bump, clwrap_range_1d (N), &error, fixture->x),
                CLWRAP_ERROR_DRIVER, "*");
  layer_refuse_calls ("clEnqueueNDRangeKernel", 0, 1, CL_INVALID_VALUE);
  assert_fails (clwrap_kernel_run (fixture->bump, clwrap_range_1d (N), &error, fixture->x),
                CLWRAP_ERROR_DRIVER, "bump *");
  layer_fail_command ("clEnqueueNDRangeKernel", 0);
  bump (fixture, 1);
  assert_ok (clwrap_profile_stop (profile, &error));
  assert_fails (clwrap_context_finish (fixture->context, &error), CLWRAP_ERROR_DRIVER,
                "*failed on the device*");
  slices = trace_read (fixture->path);
  g_assert_cmpstr (slice_text (trace_only (slices, "launch", NULL), "state"), ==, "failed");
  g_assert_cmpfloat (trace_sum (slices, "to device", "bytes"), ==, N * 4);
}

static void
test_callers_queue (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  cl_command_queue lent = clwrap_context_get_cl_queue (fixture->context),
                   timed = new_timed_queue (fixture->context);
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapContext) adopted = clwrap_context_adopt (timed, &error);
  g_autoptr (ClwrapKernel) spin = load_kernel (adopted, "spin");
  g_autoptr (GPtrArray) slices = NULL;

  clReleaseCommandQueue (timed);
  bump (fixture, 1);
  assert_ok (clwrap_kernel_run (spin, clwrap_range_1d (1), &error,
                                clwrap_host_inout ((guint[]){ 2 }, 1), 1000));
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_true (clwrap_context_get_cl_queue (fixture->context) == lent);
  slices = trace_read (fixture->path);
  /* A driver may give times though it was not asked to. */
  g_assert_true (
      g_strcmp0 (slice_text (trace_only (slices, "launch", "bump"), "state"), "not timed") == 0
      || STATISTIC (LAUNCH, "bump", TOTAL) > 0);
  if (!lacks_clock (adopted))
    g_assert_cmpfloat (STATISTIC (LAUNCH, "spin", TOTAL), >, 0);
}

static void
test_any_label_in_any_locale (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char label[] = "\"},{\\ \n\t\x1b é中 %s \xff\xc3";
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_autoptr (ClwrapKernel) kernel = clwrap_kernel_with_label (fixture->bump, "a \"b\"\\");
  g_autoptr (GString) endless = g_string_new (NULL);
  g_autoptr (GPtrArray) slices = NULL;
  g_autofree char *summary = NULL;

  while (endless->len < 100000)
    g_string_append (endless, "é");
  support_use_decimal_comma ();
  clwrap_profile_begin_region (label);
  clwrap_profile_begin_region (endless->str);
  clwrap_profile_set_note (label);
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_with_local (clwrap_range_1d (N), 1, 1, 1),
                                &error, fixture->x));
  clwrap_profile_set_note (NULL);
  clwrap_profile_end_region ();
  clwrap_profile_end_region ();
  assert_ok (clwrap_profile_stop (profile, &error));
  summary = clwrap_profile_format_summary (profile);
  setlocale (LC_NUMERIC, "C");

  g_assert_cmpfloat (STATISTIC (REGION, endless->str, COUNT), ==, 1);
  assert_matches (summary, "*region  * 1 *.*  \"},{\\ ??? é中 %s ��\n*");
  g_assert_null (strchr (summary, '\x1b'));
  slices = trace_read (fixture->path);
  g_assert_cmpstr (slice_text (trace_only (slices, "launch", "a \"b\"\\"), "note"), ==,
                   "\"},{\\ \n\t\x1b é中 %s ��");
  trace_only (slices, "region", "\"},{\\ \n\t\x1b é中 %s ��");
  trace_only (slices, "region", g_string_truncate (endless, 254)->str);
}

static void
test_memory_is_bounded (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = start (fixture->path);
  g_auto (GStrv) labels = NULL;
  gsize before;

  make_regions (0, 2000);
  before = mallinfo2 ().uordblks;
  make_regions (2000, 50000);
  g_assert_cmpuint (mallinfo2 ().uordblks, <, before + 50000);
  labels = clwrap_profile_list_labels (profile, CLWRAP_ACTIVITY_REGION);
  g_assert_cmpuint (g_strv_length (labels), ==, 1025);
  g_assert_cmpfloat (STATISTIC (REGION, "(others)", COUNT), ==, 52000 - 1024);

  for (int i = 0; i < 200; i++)
    i < 100 ? clwrap_profile_begin_region ("deep") : clwrap_profile_end_region ();
  g_assert_cmpfloat (STATISTIC (REGION, NULL, COUNT), ==, 52000 + 64);

  layer_reset ();
  for (int i = 0; i < 10; i++)
    {
      bump (fixture, 30);
      assert_bumped (fixture, 30 * (i + 1));
      g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), <, 20);
    }
}

static gpointer
work (gpointer fixture)
{
  clwrap_profile_begin_region ("left open");
  bump (fixture, 50);
  return NULL;
}

/* Short profiles come and go, and so change the queue's handle under the threads. */
static void
test_threads (Fixture *fixture, gconstpointer steady)
{
  g_autoptr (ClwrapProfile) profile = steady != NULL ? start (fixture->path) : NULL;
  g_autoptr (GPtrArray) slices = NULL;
  g_autoptr (GPtrArray) launches = NULL;
  GThread *threads[4];

  if (support_lacks_threads ())
    return;
  for (int i = 0; i < 4; i++)
    threads[i] = g_thread_new (NULL, work, fixture);
  while (clwrap_context_get_counter (fixture->context, CLWRAP_COUNTER_LAUNCHES) < 200)
    {
      g_autoptr (ClwrapProfile) brief = start (NULL);

      g_usleep (50);
      clwrap_profile_unref (clwrap_profile_ref (brief));
    }
  for (int i = 0; i < 4; i++)
    g_thread_join (threads[i]);
  assert_bumped (fixture, 200);
  if (profile == NULL)
    return;
  assert_ok (clwrap_profile_stop (profile, &error));
  g_assert_cmpfloat (STATISTIC (REGION, "left open", COUNT), ==, 4);
  slices = trace_read (fixture->path);
  launches = trace_select (slices, "launch", NULL);
  g_assert_cmpuint (launches->len, ==, 200);
}

static int
describe (const char *path)
{
  g_autoptr (GPtrArray) slices = trace_read (path);

  for (guint i = 0; i < slices->len; i++)
    printf ("%s\t%s\t%.0f\n", slice_text (slices->pdata[i], "process"),
            slice_text (slices->pdata[i], "cat"), slice_number (slices->pdata[i], "bytes"));
  return 0;
}

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "--describe"))
    return describe (argv[2]);
  support_init (&argc, &argv);
  layer_install ();
  ADD ("off-makes-no-events", test_off_makes_no_events, NULL);
  ADD ("statistics", test_statistics, NULL);
  ADD ("bytes-equal-the-counters", test_bytes_equal_the_counters, NULL);
  ADD ("one-timeline-for-all-contexts", test_one_timeline, NULL);
  ADD ("split-launch-is-timed-whole", test_split_launch, NULL);
  ADD ("builds-and-cache-hits", test_builds, NULL);
  ADD ("refused-and-failed-commands", test_failures, NULL);
  ADD ("callers-queue-stays", test_callers_queue, NULL);
  ADD ("any-label-in-any-locale", test_any_label_in_any_locale, NULL);
  ADD ("memory-is-bounded", test_memory_is_bounded, NULL);
  ADD ("threads/one-steady-profile", test_threads, "");
  ADD ("threads/on-and-off", test_threads, NULL);
  add_trace_file_tests ();
  return support_run ();
}
