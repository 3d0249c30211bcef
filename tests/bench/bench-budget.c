/* A map, a sum and a sort with a budget of an eighth of their data.  The first two race a pipeline
 * that is written by hand on three queues, from the same kind of host memory: plain memory, which
 * the library wraps, and pinned memory, which is the library's own once it has been used a few
 * times. */
#include <stdatomic.h>

#include "bench/measure.h"

#define SLOTS 3
#define ROUNDS 5

/* The library pins an array's memory when it has crossed three times. */
#define WARM_ROUNDS 5

#define SUM_ITEMS 65536

static const char source[] =
    "kernel void triple (global const uint *in, global uint *out)\n"
    "{ out[get_global_id (0)] = 3 * in[get_global_id (0)] + 1; }\n"
    "kernel void add_up (global const uint *in, global uint *sums, uint n, uint step)\n"
    "{\n"
    "  uint sum = 0, each = n / get_global_size (0);\n"
    "  global const uint *own = in + get_global_id (0) * (step == 1 ? each : 1);\n"
    "  for (uint k = 0; k < each; k++) sum += own[k * step];\n"
    "  sums[get_global_id (0)] += sum;\n"
    "}\n";

typedef struct
{
  Sides sides;
  gsize length, chunk;
  guint32 expected_sum;

  ClwrapArray *in, *out;

  guint32 *raw_in, *raw_out;
  cl_command_queue uploads, downloads;
  cl_kernel triple, add_up;
  cl_mem inputs[SLOTS], outputs[SLOTS], sums;
  cl_uint step; /* between the elements that one work-item adds up */
} Bench;

static guint32
value_at (gsize i)
{
  return (guint32) i * 2654435761u;
}

static void
fill (guint32 *values, gsize length)
{
  for (gsize i = 0; i < length; i++)
    values[i] = value_at (i);
}

static void
check_tripled (const guint32 *values, gsize length)
{
  for (gsize i = 0; i < length; i++)
    NEED (values[i] == 3 * value_at (i) + 1);
}

static double
map_in_library (gpointer data)
{
  Bench *bench = data;
  double start = seconds_now ();

  NEED (clwrap_map (bench->sides.context, bench->out, "3 * a + 1", &error, bench->in));
  NEED (clwrap_array_fetch (bench->out, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &error));
  return seconds_now () - start;
}

static double
sum_in_library (gpointer data)
{
  Bench *bench = data;
  double start = seconds_now ();
  guint32 sum;

  NEED (clwrap_reduce_to_host (bench->sides.context, bench->in, &sum, CLWRAP_OP_SUM, &error));
  NEED (sum == bench->expected_sum);
  return seconds_now () - start;
}

/* Uploads, launches and, for a map, downloads each chunk.  A slot waits for its last use. */
static void
run_pipeline (Bench *bench, gboolean is_map)
{
  cl_command_queue launches = bench->sides.raw_queue;
  cl_kernel kernel = is_map ? bench->triple : bench->add_up;
  gsize bytes = bench->chunk * sizeof (guint32), items = is_map ? bench->chunk : SUM_ITEMS;
  cl_event freed[SLOTS] = { NULL }, uploaded, computed;

  for (gsize at = 0, slot = 0; at < bench->length; at += bench->chunk, slot = (slot + 1) % SLOTS)
    {
      NEED_CL (clEnqueueWriteBuffer (bench->uploads, bench->inputs[slot], CL_FALSE, 0, bytes,
                                     bench->raw_in + at, freed[slot] != NULL,
                                     freed[slot] != NULL ? &freed[slot] : NULL, &uploaded));
      g_clear_pointer (&freed[slot], clReleaseEvent);
      NEED_CL (clFlush (bench->uploads));
      NEED_CL (clSetKernelArg (kernel, 0, sizeof (cl_mem), &bench->inputs[slot]));
      NEED_CL (clSetKernelArg (kernel, 1, sizeof (cl_mem),
                               is_map ? &bench->outputs[slot] : &bench->sums));
      NEED_CL (clEnqueueNDRangeKernel (launches, kernel, 1, NULL, &items, NULL, 1, &uploaded,
                                       &computed));
      NEED_CL (clFlush (launches));
      clReleaseEvent (uploaded);
      freed[slot] = computed;
      if (!is_map)
        continue;
      NEED_CL (clEnqueueReadBuffer (bench->downloads, bench->outputs[slot], CL_FALSE, 0, bytes,
                                    bench->raw_out + at, 1, &computed, &freed[slot]));
      NEED_CL (clFlush (bench->downloads));
      clReleaseEvent (computed);
    }
  NEED_CL (clFinish (is_map ? bench->downloads : launches));
  for (gsize slot = 0; slot < SLOTS; slot++)
    g_clear_pointer (&freed[slot], clReleaseEvent);
}

static double
map_by_hand (gpointer bench)
{
  double start = seconds_now ();

  run_pipeline (bench, TRUE);
  return seconds_now () - start;
}

static double
sum_by_hand (gpointer data)
{
  static guint32 sums[SUM_ITEMS];
  Bench *bench = data;
  double start = seconds_now ();
  guint32 sum = 0;

  NEED_CL (clEnqueueFillBuffer (bench->sides.raw_queue, bench->sums, &sum, sizeof sum, 0,
                                sizeof sums, 0, NULL, NULL));
  run_pipeline (bench, FALSE);
  NEED_CL (clEnqueueReadBuffer (bench->sides.raw_queue, bench->sums, CL_TRUE, 0, sizeof sums, sums,
                                0, NULL, NULL));
  for (gsize i = 0; i < SUM_ITEMS; i++)
    sum += sums[i];
  NEED (sum == bench->expected_sum);
  return seconds_now () - start;
}

static void
open_pipeline (Bench *bench)
{
  const Sides *sides = &bench->sides;
  cl_device_id id = clwrap_device_get_cl_device (clwrap_context_get_device (sides->context));
  cl_uint chunk = (cl_uint) bench->chunk;
  cl_program program;

  NEED (program = clCreateProgramWithSource (sides->raw_context, 1, (const char *[]){ source },
                                             NULL, NULL));
  NEED_CL (clBuildProgram (program, 1, &id, "", NULL, NULL));
  NEED (bench->triple = clCreateKernel (program, "triple", NULL));
  NEED (bench->add_up = clCreateKernel (program, "add_up", NULL));
  clReleaseProgram (program);
  NEED_CL (clSetKernelArg (bench->add_up, 2, sizeof chunk, &chunk));
  NEED_CL (clSetKernelArg (bench->add_up, 3, sizeof bench->step, &bench->step));
  NEED (bench->uploads = clCreateCommandQueue (sides->raw_context, id, 0, NULL));
  NEED (bench->downloads = clCreateCommandQueue (sides->raw_context, id, 0, NULL));
  for (gsize slot = 0; slot < SLOTS; slot++)
    {
      bench->inputs[slot] = raw_buffer (sides, CL_MEM_READ_ONLY, bench->chunk * sizeof (guint32));
      bench->outputs[slot] = raw_buffer (sides, CL_MEM_WRITE_ONLY, bench->chunk * sizeof (guint32));
    }
  bench->sums = raw_buffer (sides, CL_MEM_READ_WRITE, SUM_ITEMS * sizeof (guint32));
}

static void
close_pipeline (Bench *bench)
{
  for (gsize slot = 0; slot < SLOTS; slot++)
    {
      clReleaseMemObject (bench->inputs[slot]);
      clReleaseMemObject (bench->outputs[slot]);
    }
  clReleaseMemObject (bench->sums);
  clReleaseKernel (bench->triple);
  clReleaseKernel (bench->add_up);
  clReleaseCommandQueue (bench->uploads);
  clReleaseCommandQueue (bench->downloads);
}

static void
compare (Bench *bench, const char *memory)
{
  static const Contender contenders[] = { map_by_hand, map_in_library, sum_by_hand,
                                          sum_in_library };
  double times[G_N_ELEMENTS (contenders)],
      gigabytes = (double) bench->length * sizeof (guint32) * 1e-9;
  g_autoptr (ClwrapMapping) mapping = NULL;

  race (contenders, G_N_ELEMENTS (contenders), WARM_ROUNDS, bench, times);
  race (contenders, G_N_ELEMENTS (contenders), ROUNDS, bench, times);
  check_tripled (bench->raw_out, bench->length);
  NEED (mapping = clwrap_array_map (bench->out, CLWRAP_READ, &error));
  check_tripled (clwrap_mapping_get_data (mapping), bench->length);
  for (gsize k = 0; k < G_N_ELEMENTS (contenders); k += 2)
    g_print ("  %s from %s memory  %6.1f GB/s, by hand %6.1f: %.2f of its speed\n",
             k == 0 ? "map" : "sum", memory, gigabytes / times[k + 1], gigabytes / times[k],
             times[k] / times[k + 1]);
}

static void
compare_plain (Bench *bench)
{
  g_autofree guint32 *in = g_new (guint32, bench->length);
  g_autofree guint32 *out = g_new0 (guint32, bench->length);
  g_autofree guint32 *raw_out = g_new0 (guint32, bench->length);

  fill (bench->raw_in = in, bench->length);
  bench->raw_out = raw_out;
  NEED (bench->in = clwrap_array_wrap (bench->sides.context, CLWRAP_UINT, bench->length, in, NULL,
                                       NULL, &error));
  NEED (bench->out = clwrap_array_wrap (bench->sides.context, CLWRAP_UINT, bench->length, out, NULL,
                                        NULL, &error));
  compare (bench, "plain ");
  g_clear_pointer (&bench->in, clwrap_array_unref);
  g_clear_pointer (&bench->out, clwrap_array_unref);
}

static void
compare_pinned (Bench *bench)
{
  guint32 **hosts[] = { &bench->raw_in, &bench->raw_out };
  gsize bytes = bench->length * sizeof (guint32);
  cl_mem pinned[G_N_ELEMENTS (hosts)];

  for (gsize k = 0; k < G_N_ELEMENTS (hosts); k++)
    {
      pinned[k] = raw_buffer (&bench->sides, CL_MEM_ALLOC_HOST_PTR, bytes);
      NEED (*hosts[k] =
                clEnqueueMapBuffer (bench->uploads, pinned[k], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    0, bytes, 0, NULL, NULL, NULL));
    }
  fill (bench->raw_in, bench->length);
  NEED (bench->in = clwrap_array_new_copy (bench->sides.context, CLWRAP_UINT, bench->length,
                                           bench->raw_in, &error));
  NEED (bench->out = clwrap_array_new (bench->sides.context, CLWRAP_UINT, bench->length, &error));
  compare (bench, "pinned");
  for (gsize k = 0; k < G_N_ELEMENTS (hosts); k++)
    {
      NEED_CL (clEnqueueUnmapMemObject (bench->uploads, pinned[k], *hosts[k], 0, NULL, NULL));
      NEED_CL (clFinish (bench->uploads));
      clReleaseMemObject (pinned[k]);
    }
  g_clear_pointer (&bench->out, clwrap_array_unref);
}

typedef struct
{
  ClwrapContext *context;
  _Atomic gboolean is_done;
  guint64 most;
} Watch;

static gpointer
watch_memory (gpointer data)
{
  for (Watch *watch = data; !watch->is_done; g_usleep (200))
    {
      guint64 used = clwrap_context_get_memory_used (watch->context);

      watch->most = MAX (watch->most, used);
    }
  return NULL;
}

static void
sort (Bench *bench, guint64 budget)
{
  ClwrapContext *context = bench->sides.context;
  guint64 up = clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE);
  guint64 down = clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST);
  double bytes = (double) bench->length * sizeof (guint32), time = seconds_now ();
  Watch watch = { .context = context };
  GThread *watcher = g_thread_new ("watcher", watch_memory, &watch);
  g_autoptr (ClwrapMapping) mapping = NULL;
  const guint32 *keys;
  guint32 sum = 0;

  NEED (clwrap_sort (context, bench->in, NULL, CLWRAP_ASCENDING, &error));
  NEED (mapping = clwrap_array_map (bench->in, CLWRAP_READ, &error));
  time = seconds_now () - time;
  watch.is_done = TRUE;
  g_thread_join (watcher);
  keys = clwrap_mapping_get_data (mapping);
  for (gsize i = 0; i < bench->length; sum += keys[i++])
    NEED (i == 0 || keys[i - 1] < keys[i]);
  NEED (sum == bench->expected_sum);
  g_print (
      "  sort  %.2f s; each byte went up %.2f times and down %.2f; at most %.2f of the budget was "
      "in use\n",
      time,
      (double) (clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE) - up) / bytes,
      (double) (clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST) - down) / bytes,
      (double) watch.most / (double) budget);
}

int
main (void)
{
  Bench bench = { .sides = sides_open ("With a budget of an eighth of the input") };
  gboolean is_cpu = clwrap_device_get_device_type (clwrap_context_get_device (bench.sides.context))
                    == CLWRAP_DEVICE_TYPE_CPU;
  guint64 budget;

  bench.length = (gsize) 1 << (is_cpu ? 26 : 29);
  budget = bench.length * sizeof (guint32) / 8;
  /* The largest power of two of which the pipeline's six buffers fit the budget. */
  bench.chunk = bench.length / 8 / 8;
  bench.step = is_cpu ? 1 : SUM_ITEMS;
  for (gsize i = 0; i < bench.length; i++)
    bench.expected_sum += value_at (i);
  clwrap_context_set_zero_copy (bench.sides.context, FALSE);
  clwrap_context_set_memory_budget (bench.sides.context, budget);

  open_pipeline (&bench);
  compare_plain (&bench);
  compare_pinned (&bench);
  sort (&bench, budget);
  clwrap_array_unref (bench.in);
  close_pipeline (&bench);
  sides_close (&bench.sides);
  return 0;
}
