/* What a launch costs while a trace is written, against raw OpenCL that takes an event of each
 * launch, reads its start and end, and releases it.  Each figure is the median of rounds that take
 * turns. */
#include <clwrap/interop.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS 64
#define LAUNCHES 1000 /* in a round */
#define ROUNDS 151

/* The raw version reads an event this many launches later, if it has ended, and so never stalls. */
#define LAG 32

typedef struct
{
  ClwrapContext *context;
  ClwrapKernel *kernel;
  ClwrapArray *array;
  char *path;

  cl_command_queue queue;
  cl_kernel raw_kernel;
  cl_mem buffer;
} Bench;

static GError *error;

static void
need (gboolean succeeded)
{
  if (succeeded)
    return;
  g_printerr ("bench-trace: %s\n", error != NULL ? error->message : "an OpenCL call failed");
  exit (1);
}

#define NEED(call) need ((call) ? TRUE : FALSE)
#define NEED_CL(call) need ((call) == CL_SUCCESS)

static double
since (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / LAUNCHES;
}

static gboolean
take_times (cl_event event)
{
  cl_ulong start, end;
  cl_int state;

  NEED_CL (clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  if (state != CL_COMPLETE)
    return FALSE;
  NEED_CL (clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  NEED_CL (clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  NEED_CL (clReleaseEvent (event));
  return TRUE;
}

static double
run_raw (Bench *bench)
{
  static cl_event events[LAUNCHES];
  const gsize items = ITEMS;
  gint64 start = g_get_monotonic_time ();
  int taken = 0;

  for (int i = 0; i < LAUNCHES; i++)
    {
      NEED_CL (clSetKernelArg (bench->raw_kernel, 0, sizeof (cl_mem), &bench->buffer));
      NEED_CL (clSetKernelArg (bench->raw_kernel, 1, sizeof i, &i));
      NEED_CL (clEnqueueNDRangeKernel (bench->queue, bench->raw_kernel, 1, NULL, &items, NULL, 0,
                                       NULL, &events[i]));
      while (i % LAG == LAG - 1 && taken < i && take_times (events[taken]))
        taken++;
    }
  NEED_CL (clFinish (bench->queue));
  while (taken < LAUNCHES)
    NEED (take_times (events[taken++]));
  return since (start);
}

static double
run_plain (Bench *bench)
{
  gint64 start = g_get_monotonic_time ();

  for (int i = 0; i < LAUNCHES; i++)
    NEED (clwrap_kernel_run (bench->kernel, clwrap_range_1d (ITEMS), &error, bench->array, i));
  NEED (clwrap_context_finish (bench->context, &error));
  return since (start);
}

static double
run_profiled (Bench *bench, const char *path)
{
  g_autoptr (ClwrapProfile) profile = clwrap_profile_start (path, &error);
  double time;

  NEED (profile);
  time = run_plain (bench);
  NEED (clwrap_profile_stop (profile, &error));
  NEED (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, NULL, CLWRAP_STATISTIC_COUNT)
        == LAUNCHES);
  return time;
}

static double
run_summarized (Bench *bench)
{
  return run_profiled (bench, NULL);
}

static double
run_traced (Bench *bench)
{
  double time = run_profiled (bench, bench->path);

  g_remove (bench->path);
  return time;
}

static void
bench_open (Bench *bench, const char *dir)
{
  g_autofree char *source =
      g_build_filename (g_getenv ("G_TEST_SRCDIR") != NULL ? g_getenv ("G_TEST_SRCDIR") : "tests",
                        "bench", "bench-trace.cl", NULL);
  g_autoptr (ClwrapProgram) program = NULL;
  cl_context handle;

  bench->path = g_build_filename (dir, "trace.json", NULL);
  NEED (bench->context = clwrap_context_new (NULL, &error));
  NEED (program = clwrap_program_new_from_file (bench->context, source, NULL, &error));
  NEED (bench->kernel = clwrap_kernel_new (program, "stamp", &error));
  NEED (bench->array = clwrap_array_new (bench->context, CLWRAP_INT, ITEMS, &error));
  handle = clwrap_context_get_cl_context (bench->context);
  NEED (bench->queue = clCreateCommandQueue (
            handle, clwrap_device_get_cl_device (clwrap_context_get_device (bench->context)),
            CL_QUEUE_PROFILING_ENABLE, NULL));
  NEED (bench->raw_kernel =
            clCreateKernel (clwrap_program_get_cl_program (program), "stamp", NULL));
  NEED (bench->buffer =
            clCreateBuffer (handle, CL_MEM_READ_WRITE, ITEMS * sizeof (int), NULL, NULL));
}

static void
bench_close (Bench *bench)
{
  clReleaseMemObject (bench->buffer);
  clReleaseKernel (bench->raw_kernel);
  clReleaseCommandQueue (bench->queue);
  clwrap_array_unref (bench->array);
  clwrap_kernel_unref (bench->kernel);
  clwrap_context_unref (bench->context);
  g_free (bench->path);
}

static int
compare (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

int
main (void)
{
  static const struct
  {
    const char *name;
    double (*run) (Bench *bench);
  } ways[] = {
    { "raw, with a profiling event", run_raw },
    { "clwrap, writing a trace", run_traced },
    { "clwrap, summary only", run_summarized },
    { "clwrap, profiling off", run_plain },
  };
  static double times[G_N_ELEMENTS (ways)][ROUNDS], ratios[G_N_ELEMENTS (ways)][ROUNDS];
  g_autofree char *dir = g_dir_make_tmp ("clwrap-bench-XXXXXX", &error);
  Bench bench;

  NEED (dir);
  bench_open (&bench, dir);
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    ways[i].run (&bench);
  /* Each leaves the driver's threads and heap in a state that sways the next, so the order varies.
   */
  for (gsize round = 0; round < ROUNDS; round++)
    {
      for (gsize turn = 0; turn < G_N_ELEMENTS (ways); turn++)
        {
          gsize i = (round / 2 + (round % 2 == 0 ? turn : G_N_ELEMENTS (ways) - turn))
                    % G_N_ELEMENTS (ways);

          times[i][round] = ways[i].run (&bench);
        }
      for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
        ratios[i][round] = times[i][round] / times[0][round];
    }

  printf ("Tracing on %s: microseconds a launch, and the ratio to raw with its quartiles\n",
          clwrap_device_get_text (clwrap_context_get_device (bench.context), CLWRAP_DEVICE_NAME));
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      qsort (times[i], ROUNDS, sizeof (double), compare);
      qsort (ratios[i], ROUNDS, sizeof (double), compare);
      printf ("  %-28s %7.2f  %.2f (%.2f to %.2f)\n", ways[i].name, times[i][ROUNDS / 2],
              ratios[i][ROUNDS / 2], ratios[i][ROUNDS / 4], ratios[i][3 * ROUNDS / 4]);
    }
  bench_close (&bench);
  g_rmdir (dir);
  return 0;
}
