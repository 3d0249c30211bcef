/* CLWRAP_DEBUG=check. */
#include <clwrap/interop.h>

#include "layer/layer.h"
#include "support/support.h"

#define N 100
#define NO_HOLE (-1)

typedef struct
{
  char tag;
  int value;
} Padded;

static GError *error;

typedef struct
{
  ClwrapContext *context;
  ClwrapProgram *program;
  ClwrapKernel *copy, *add_one;
  ClwrapArray *in, *out; /* 1, 2, 3 and so on; and zeros */
} Fixture;

static void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *path = support_data_path ("launch/check.cl");
  float values[N];

  for (int i = 0; i < N; i++)
    values[i] = (float) i + 1;
  g_setenv ("CLWRAP_DEBUG", "check", TRUE);
  fixture->context = support_context ();
  assert_ok (fixture->program =
                 clwrap_program_new_from_file (fixture->context, path, NULL, &error));
  assert_ok (fixture->copy = clwrap_kernel_new (fixture->program, "copy", &error));
  assert_ok (fixture->add_one = clwrap_kernel_new (fixture->program, "add_one", &error));
  assert_ok (fixture->in =
                 clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  assert_ok (fixture->out = clwrap_array_new (fixture->context, CLWRAP_FLOAT, N, &error));
}

static void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  clwrap_array_unref (fixture->in);
  clwrap_array_unref (fixture->out);
  clwrap_kernel_unref (fixture->copy);
  clwrap_kernel_unref (fixture->add_one);
  clwrap_program_unref (fixture->program);
  clwrap_context_unref (fixture->context);
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);
}

static float
element (ClwrapArray *array, gsize index)
{
  float value;

  assert_ok (clwrap_array_read (array, index, 1, &value, &error));
  return value;
}

/* One local size, so that each kernel is compiled once. */
static ClwrapRange
items (gsize count)
{
  return clwrap_range_with_local (clwrap_range_1d (count), 1, 1, 1);
}

#define COPY(count, ...) clwrap_kernel_run (fixture->copy, items (count), &error, __VA_ARGS__)
#define ADD_ONE(...) clwrap_kernel_run (fixture->add_one, items (1), &error, __VA_ARGS__)

static void
test_good_launches_pass (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapProfile) profile = clwrap_profile_start (NULL, &error);
  g_autoptr (ClwrapArray) view = clwrap_array_view (fixture->out, 3, 10, &error);
  float host[N] = { [7] = -1 };

  assert_ok (COPY (N, clwrap_in (fixture->in), clwrap_overwrite (fixture->out), 0, NO_HOLE));
  g_assert_cmpfloat (element (fixture->out, N - 1), ==, N);
  assert_ok (COPY (10, fixture->in, view, 0, 5));
  g_assert_cmpfloat (element (fixture->out, 3), ==, 1);
  g_assert_cmpfloat (element (fixture->out, 8), ==, 9);
  assert_ok (COPY (1, clwrap_in (fixture->in), fixture->in, 1, NO_HOLE));
  g_assert_cmpfloat (element (fixture->in, 1), ==, 1);
  assert_ok (COPY (N, fixture->in, clwrap_host_out (host, N), 0, 7));
  g_assert_true (host[7] == 0 && host[8] == 9);
  g_assert_cmpfloat (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "copy",
                                                   CLWRAP_STATISTIC_COUNT),
                     ==, 4);

  /* The kernel's arguments must not be left pointing at the copies. */
  assert_ok (COPY (N, fixture->in, fixture->out, 0, NO_HOLE));
  clwrap_context_set_debug (fixture->context, CLWRAP_DEBUG_NONE);
  assert_ok (COPY (1, fixture->in, fixture->out, 50, NO_HOLE));
  g_assert_cmpfloat (element (fixture->out, 50), ==, 1);
}

static void
test_past_the_ends (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapArray) view = clwrap_array_view (fixture->out, 0, 10, &error);
  float host[N + 1] = { 0 };

  assert_fails (COPY (N, fixture->in, fixture->out, 1, NO_HOLE), CLWRAP_ERROR_CHECK,
                "copy (check.cl): argument 1 'global float *out': the kernel wrote element 100, "
                "past the end of its 100");
  assert_fails (COPY (N, fixture->in, fixture->out, -2, 1), CLWRAP_ERROR_CHECK,
                "*argument 1 *wrote element -2, before the start");
  assert_fails (COPY (N + 1, fixture->in, fixture->out, 0, NO_HOLE), CLWRAP_ERROR_CHECK,
                "*argument 1 *element 100, past*");
  assert_fails (COPY (11, fixture->in, view, 0, NO_HOLE), CLWRAP_ERROR_CHECK,
                "*element 10, past the end of its 10");
  assert_fails (COPY (N, fixture->in, clwrap_host_inout (host, N), 1, NO_HOLE), CLWRAP_ERROR_CHECK,
                "*element 100, past*");
  assert_fails (ADD_ONE (clwrap_inout (fixture->out), N + 1000), CLWRAP_ERROR_CHECK,
                "add_one *argument 0 *element 1100, past*");
  for (gsize i = 0; i < N; i++)
    g_assert_true (element (fixture->out, i) == 0 && host[i + 1] == 0);
}

static void
test_write_to_an_input (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapArray) read_only = clwrap_array_view_read_only (fixture->out);
  const float host[N] = { 0 };

  assert_fails (COPY (N, fixture->in, clwrap_in (fixture->out), 0, 0), CLWRAP_ERROR_CHECK,
                "copy (check.cl): argument 1 'global float *out': the kernel changed element 1, "
                "though it was passed as input");
  assert_fails (COPY (N, fixture->in, read_only, 0, NO_HOLE), CLWRAP_ERROR_CHECK,
                "*changed element 0*");
  assert_fails (COPY (N, fixture->in, clwrap_host_in (host, N), 0, NO_HOLE), CLWRAP_ERROR_CHECK,
                "*changed element 0*");
  assert_fails (ADD_ONE (fixture->in, N - 1), CLWRAP_ERROR_CHECK,
                "*'global const float *x'*changed element 99*");
  g_assert_cmpfloat (element (fixture->in, N - 1), ==, N);
  g_assert_cmpfloat (element (fixture->out, 1), ==, 0);
}

static void
test_unwritten_output (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  assert_fails (COPY (N, fixture->in, clwrap_overwrite (fixture->out), 0, 42), CLWRAP_ERROR_CHECK,
                "copy (check.cl): argument 1 'global float *out': the kernel left 1 of 100 "
                "elements unwritten, the first being 42, *");
  assert_fails (COPY (N - 3, fixture->in, clwrap_overwrite (fixture->out), 0, NO_HOLE),
                CLWRAP_ERROR_CHECK, "*left 3 of 100 *being 97,*");
  g_assert_cmpfloat (element (fixture->out, 0), ==, 0);
}

static void
test_no_false_alarm (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapKernel) all = clwrap_kernel_new (fixture->program, "write_all", &error);
  g_autoptr (ClwrapKernel) lanes =
      clwrap_kernel_new (fixture->program, "write_three_lanes", &error);
  g_autoptr (ClwrapArray) bytes = clwrap_array_new (fixture->context, CLWRAP_UCHAR, 256, &error);
  g_autoptr (ClwrapArray) vectors =
      clwrap_array_new (fixture->context, CLWRAP_VECTOR (CLWRAP_FLOAT, 4), 64, &error);
  g_autoptr (ClwrapArray) structs =
      clwrap_array_new (fixture->context, CLWRAP_STRUCT (Padded), 256, &error);
  g_autoptr (ClwrapArray) triples =
      clwrap_array_new (fixture->context, CLWRAP_VECTOR (CLWRAP_FLOAT, 3), 4, &error);
  int runs[256] = { 0 };
  guchar values[256];

  assert_ok (clwrap_kernel_run (all, items (256), &error, clwrap_overwrite (bytes),
                                clwrap_overwrite (vectors), clwrap_overwrite (structs),
                                clwrap_host_inout (runs, 256), NO_HOLE));
  assert_ok (clwrap_array_read (bytes, 0, 256, values, &error));
  for (int i = 0; i < 256; i++)
    g_assert_true (values[i] == i && runs[i] == 1);
  g_assert_cmpuint (clwrap_context_get_counter (fixture->context, CLWRAP_COUNTER_LAUNCHES), ==, 1);
  assert_fails (clwrap_kernel_run (all, items (256), &error, clwrap_overwrite (bytes), vectors,
                                   structs, clwrap_host_inout (runs, 256), 200),
                CLWRAP_ERROR_CHECK, "*argument 0 *left 1 of 256 *being 200,*");

  assert_ok (clwrap_kernel_run (lanes, items (4), &error, clwrap_overwrite (triples), 3));
  assert_fails (clwrap_kernel_run (lanes, items (4), &error, clwrap_overwrite (triples), 1),
                CLWRAP_ERROR_CHECK, "*left 4 of 4 *");
}

/* Whichever call is refused, the output is new, old or lost, and the input is as it was. */
static void
test_faults (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  for (guint64 skip = 0, faults = 1; faults > 0; skip++)
    {
      float value = 0;
      gboolean ran;

      assert_ok (clwrap_array_fill (fixture->out, fixture->context, &(float){ -1 }, &error));
      assert_ok (clwrap_context_finish (fixture->context, &error));
      layer_reset ();
      layer_refuse_calls (NULL, skip, 1, CL_INVALID_VALUE);
      ran = COPY (N, clwrap_in (fixture->in), clwrap_overwrite (fixture->out), 0, NO_HOLE);
      faults = layer_count (LAYER_FAULTS);
      layer_call_off ();
      g_assert_true (ran || error->code == CLWRAP_ERROR_DRIVER);
      g_clear_error (&error);
      if (clwrap_array_read (fixture->out, N - 1, 1, &value, NULL))
        g_assert_cmpfloat (value, ==, ran ? N : -1);
      else
        g_assert_false (ran);
      g_assert_cmpfloat (element (fixture->in, 0), ==, 1);
    }
  layer_fail_command ("clEnqueueNDRangeKernel", 0);
  assert_fails (COPY (N, clwrap_in (fixture->in), fixture->out, 0, NO_HOLE), CLWRAP_ERROR_DRIVER,
                "copy (check.cl): *failed on the device*");
  assert_fails (clwrap_array_read (fixture->out, 0, 1, &(float){ 0 }, &error),
                CLWRAP_ERROR_DATA_LOST, "*");
}

#define ADD(path, test) g_test_add ("/check/" path, Fixture, NULL, set_up, test, tear_down)

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  ADD ("good-launches-pass", test_good_launches_pass);
  ADD ("write-past-the-ends", test_past_the_ends);
  ADD ("write-to-an-input", test_write_to_an_input);
  ADD ("unwritten-output", test_unwritten_output);
  ADD ("no-false-alarm", test_no_false_alarm);
  ADD ("faults", test_faults);
  return support_run ();
}
