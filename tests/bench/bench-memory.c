/* Transfers, zero-copy and the pool, beside plain OpenCL calls. */
#include "bench/measure.h"

#define MIB ((gsize) 1 << 20)

typedef struct
{
  Sides *sides;
  ClwrapKernel *increment, *set;
  cl_kernel raw_increment, raw_set;
  gsize bytes;
  guint32 *memory;    /* from malloc, and touched */
  cl_mem buffer;      /* the raw side's, on the device */
  guint32 *pinned;    /* the raw side's */
  ClwrapArray *array; /* that goes back and forth */
  guint32 trips;
} Job;

static gsize
length_of (const Job *job)
{
  return job->bytes / sizeof (guint32);
}

static void
number (guint32 *memory, gsize length)
{
  for (gsize i = 0; i < length; i++)
    memory[i] = (guint32) i;
}

static void
check_numbers (const guint32 *memory, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (memory[i] != i)
      NEED (memory[i] == i);
}

static double
raw_transfer (Job *job, gpointer memory, gboolean up)
{
  double start = seconds_now ();

  NEED_CL (up ? clEnqueueWriteBuffer (job->sides->raw_queue, job->buffer, CL_TRUE, 0, job->bytes,
                                      memory, 0, NULL, NULL)
              : clEnqueueReadBuffer (job->sides->raw_queue, job->buffer, CL_TRUE, 0, job->bytes,
                                     memory, 0, NULL, NULL));
  NEED_CL (clFinish (job->sides->raw_queue));
  return seconds_now () - start;
}

static double
raw_upload (gpointer job)
{
  return raw_transfer (job, ((Job *) job)->memory, TRUE);
}

static double
raw_download (gpointer job)
{
  return raw_transfer (job, ((Job *) job)->memory, FALSE);
}

/* Each round has a new array, so that nothing about it is pinned. */
static double
one_off (Job *job, gboolean up, gboolean wraps)
{
  ClwrapContext *context = job->sides->context;
  g_autoptr (ClwrapArray) array = NULL;
  double start = seconds_now (), middle, end;

  NEED (array = wraps ? clwrap_array_wrap (context, CLWRAP_UINT, length_of (job), job->memory, NULL,
                                           NULL, &error)
                      : clwrap_array_new_copy (context, CLWRAP_UINT, length_of (job), job->memory,
                                               &error));
  NEED (clwrap_array_fetch (array, context, CLWRAP_FETCH_DEFAULT, &error));
  middle = seconds_now ();
  NEED (clwrap_array_mark_changed (array, context, &error));
  memset (job->memory, 0, job->bytes);
  end = seconds_now ();
  NEED (wraps ? clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &error)
              : clwrap_array_read (array, 0, length_of (job), job->memory, &error));
  end = seconds_now () - end;
  check_numbers (job->memory, length_of (job));
  return up ? middle - start : end;
}

static double
wrapped_upload (gpointer job)
{
  return one_off (job, TRUE, TRUE);
}

static double
wrapped_download (gpointer job)
{
  return one_off (job, FALSE, TRUE);
}

static double
copied_upload (gpointer job)
{
  return one_off (job, TRUE, FALSE);
}

static double
copied_download (gpointer job)
{
  return one_off (job, FALSE, FALSE);
}

static double
raw_pinned_trip (gpointer job)
{
  return raw_transfer (job, ((Job *) job)->pinned, TRUE)
         + raw_transfer (job, ((Job *) job)->pinned, FALSE);
}

/* The kernel and the host each add 1 to the first element, and each counts as changing all. */
static double
array_trip (gpointer data)
{
  Job *job = data;
  g_autoptr (ClwrapMapping) mapping = NULL;
  double start = seconds_now ();

  NEED (clwrap_kernel_run (job->increment, clwrap_range_1d (1), &error, job->array));
  NEED (mapping = clwrap_array_map (job->array, CLWRAP_READ_WRITE, &error));
  NEED (++*(guint32 *) clwrap_mapping_get_data (mapping) == 2 * ++job->trips);
  return seconds_now () - start;
}

static double
raw_trip (gpointer data)
{
  Job *job = data;
  double start = seconds_now ();
  gsize one = 1;

  raw_upload (job);
  NEED_CL (clSetKernelArg (job->raw_increment, 0, sizeof job->buffer, &job->buffer));
  NEED_CL (clEnqueueNDRangeKernel (job->sides->raw_queue, job->raw_increment, 1, NULL, &one, NULL,
                                   0, NULL, NULL));
  raw_download (job);
  return seconds_now () - start;
}

static void
begin (Job *job, gsize bytes)
{
  job->bytes = bytes;
  number (job->memory = g_malloc (bytes), length_of (job));
  job->buffer = raw_buffer (job->sides, 0, bytes);
  raw_upload (job);
  NEED (job->array = clwrap_array_new_copy (job->sides->context, CLWRAP_UINT, length_of (job),
                                            job->memory, &error));
}

static void
end (Job *job)
{
  NEED (clwrap_array_read (job->array, 0, length_of (job), job->memory, &error));
  job->memory[0] -= 2 * job->trips;
  check_numbers (job->memory, length_of (job));
  clwrap_array_unref (job->array);
  clReleaseMemObject (job->buffer);
  g_free (job->memory);
}

static void
measure_transfers (Job *job)
{
  const Contender contenders[2][3] = { { raw_upload, wrapped_upload, copied_upload },
                                       { raw_download, wrapped_download, copied_download } };
  cl_mem pinned;
  double gigabytes, times[3];

  begin (job, 1024 * MIB);
  gigabytes = (double) job->bytes / 1e9;
  for (int down = 0; down < 2; down++)
    {
      race (contenders[down], 3, 3, job, times);
      g_print ("  1 GiB %s malloc memory, once: raw %.1f GB/s, wrapped %.1f GB/s (%.2f x faster), "
               "%s %.1f GB/s (%.2f x)\n",
               down ? "down to" : "up from", gigabytes / times[0], gigabytes / times[1],
               times[0] / times[1], down ? "read" : "new_copy", gigabytes / times[2],
               times[0] / times[2]);
    }

  pinned = raw_buffer (job->sides, CL_MEM_ALLOC_HOST_PTR, job->bytes);
  NEED (job->pinned =
            clEnqueueMapBuffer (job->sides->raw_queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                0, job->bytes, 0, NULL, NULL, NULL));
  race ((Contender[]){ raw_pinned_trip, array_trip }, 2, 9, job, times);
  g_print ("  1 GiB back and forth: raw and pinned %.1f GB/s, an array %.1f GB/s (%.0f%%)\n",
           2 * gigabytes / times[0], 2 * gigabytes / times[1], 100 * times[0] / times[1]);
  NEED_CL (clEnqueueUnmapMemObject (job->sides->raw_queue, pinned, job->pinned, 0, NULL, NULL));
  NEED_CL (clFinish (job->sides->raw_queue));
  clReleaseMemObject (pinned);
  end (job);
}

static void
measure_zero_copy (Job *job)
{
  ClwrapContext *context = job->sides->context;
  double times[2];

  begin (job, 256 * MIB);
  race ((Contender[]){ raw_trip, array_trip }, 2, 7, job, times);
  g_print ("  256 MiB to a kernel and back: raw write and read %.2f ms, an array %.3f ms, with "
           "%" G_GUINT64_FORMAT " bytes copied\n",
           times[0] * 1e3, times[1] * 1e3,
           clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE)
               + clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST)
               + clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_STAGED));
  end (job);
}

/* A temporary is made, written whole by a kernel, looked at and released. */
static double
raw_temporary (gpointer data)
{
  Job *job = data;
  double start = seconds_now ();
  cl_mem buffer = raw_buffer (job->sides, 0, job->bytes);
  gsize length = length_of (job);
  guint32 value = ++job->trips, last;

  NEED_CL (clSetKernelArg (job->raw_set, 0, sizeof buffer, &buffer)
           | clSetKernelArg (job->raw_set, 1, sizeof value, &value));
  NEED_CL (clEnqueueNDRangeKernel (job->sides->raw_queue, job->raw_set, 1, NULL, &length, NULL, 0,
                                   NULL, NULL));
  NEED_CL (clEnqueueReadBuffer (job->sides->raw_queue, buffer, CL_TRUE, job->bytes - sizeof last,
                                sizeof last, &last, 0, NULL, NULL));
  NEED (last == value);
  clReleaseMemObject (buffer);
  return seconds_now () - start;
}

static double
pooled_temporary (gpointer data)
{
  Job *job = data;
  double start = seconds_now ();
  guint32 value = ++job->trips, last;
  ClwrapArray *array;

  NEED (array = clwrap_array_new (job->sides->context, CLWRAP_UINT, length_of (job), &error));
  NEED (clwrap_kernel_run (job->set, clwrap_range_for (array), &error, clwrap_overwrite (array),
                           value));
  NEED (clwrap_array_read (array, length_of (job) - 1, 1, &last, &error) && last == value);
  clwrap_array_unref (array);
  return seconds_now () - start;
}

static void
measure_pool (Job *job)
{
  double times[2];

  job->bytes = 64 * MIB;
  race ((Contender[]){ raw_temporary, pooled_temporary }, 2, 21, job, times);
  g_print ("  a 64 MiB temporary: a fresh raw buffer %.2f ms, pooled %.2f ms (%.1f x faster)\n",
           times[0] * 1e3, times[1] * 1e3, times[0] / times[1]);
}

/* Into an array of 1,000 times as many elements that the device has, and then a launch. */
static double
scatter (Job *job, gsize writes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (ClwrapArray) array = NULL;
  guint32 seven = 7;
  gsize at = 0;
  double time;

  NEED (array = clwrap_array_new (job->sides->context, CLWRAP_UINT, 1000 * writes, &error));
  NEED (clwrap_kernel_run (job->set, clwrap_range_for (array), &error, clwrap_overwrite (array), 1)
        && clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &error));
  time = seconds_now ();
  for (gsize i = 0; i < writes; i++)
    NEED (clwrap_array_write (array,
                              at = (gsize) g_rand_int_range (random, 1, (gint32) (1000 * writes)),
                              1, &seven, &error));
  NEED (clwrap_kernel_run (job->increment, clwrap_range_1d (1), &error, array)
        && clwrap_context_finish (job->sides->context, &error));
  time = seconds_now () - time;
  NEED (clwrap_array_read (array, at, 1, &seven, &error) && seven == 7);
  return time;
}

static double
scatter_few (gpointer job)
{
  return scatter (job, 10000);
}

static double
scatter_many (gpointer job)
{
  return scatter (job, 100000);
}

static void
measure_scatter (Job *job)
{
  double times[2];

  clwrap_context_set_zero_copy (job->sides->context, FALSE);
  race ((Contender[]){ scatter_few, scatter_many }, 2, 3, job, times);
  g_print ("  scattered one-element writes and a launch: 10,000 in %.0f ms, 100,000 in %.0f ms "
           "(%.1f x)\n",
           times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
}

int
main (void)
{
  Sides sides = sides_open ("Memory");
  Job job = { .sides = &sides };

  NEED (job.increment = clwrap_kernel_new (sides.program, "increment", &error));
  NEED (job.set = clwrap_kernel_new (sides.program, "set", &error));
  NEED (job.raw_increment = clCreateKernel (sides.raw_program, "increment", NULL));
  NEED (job.raw_set = clCreateKernel (sides.raw_program, "set", NULL));
  if (clwrap_device_has (clwrap_context_get_device (sides.context), "shared-memory"))
    measure_zero_copy (&job);
  else
    measure_transfers (&job);
  measure_pool (&job);
  measure_scatter (&job);
  clReleaseKernel (job.raw_increment);
  clReleaseKernel (job.raw_set);
  clwrap_kernel_unref (job.increment);
  clwrap_kernel_unref (job.set);
  sides_close (&sides);
  return 0;
}
