/* The heat example's loop on two devices, against raw OpenCL with its halos exchanged by hand.
 *
 * Usage: bench-heat [SELECTOR SELECTOR]
 * By default it takes the first two devices that are alike.  PoCL's devices share their threads, so
 * a launch on a CPU gets half of them: otherwise taking turns would be as fast as working at once.
 */
#include <clwrap/interop.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define ROWS 256
#define COLS 512
#define BAND (ROWS / 2)
#define ROW_BYTES (COLS * sizeof (float))
#define STEPS 20
#define ROUNDS 5

typedef float Plate[ROWS + 2][COLS];

typedef struct
{
  ClwrapContext *context;
  ClwrapKernel *kernel;
  gsize items, group;
  int ticks;

  /* The raw version shares only the cl_context and the program. */
  cl_command_queue queue;
  cl_kernel raw_kernel;
} Side;

static GError *error;
static Plate start;

static void
need (gboolean succeeded)
{
  if (succeeded)
    return;
  g_printerr ("bench-heat: %s\n", error != NULL ? error->message : "an OpenCL call failed");
  exit (1);
}

#define NEED(call) need ((call) ? TRUE : FALSE)
#define NEED_CL(call) need ((call) == CL_SUCCESS)

static void
open_side (Side *side, ClwrapDevice *device)
{
  g_autofree char *path =
      g_build_filename (g_getenv ("G_TEST_SRCDIR") != NULL ? g_getenv ("G_TEST_SRCDIR") : "tests",
                        "bench", "bench-heat.cl", NULL);
  gboolean cpu = clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU;
  gsize units = clwrap_device_get_number (device, CLWRAP_DEVICE_COMPUTE_UNITS);
  g_autoptr (ClwrapProgram) program = NULL;

  NEED (side->context = clwrap_context_new_for_device (device, &error));
  NEED (program = clwrap_program_new_from_file (side->context, path, NULL, &error));
  NEED (side->kernel = clwrap_kernel_new (program, "diffuse", &error));
  NEED (side->raw_kernel =
            clCreateKernel (clwrap_program_get_cl_program (program), "diffuse", NULL));
  NEED (side->queue = clCreateCommandQueue (clwrap_context_get_cl_context (side->context),
                                            clwrap_device_get_cl_device (device), 0, NULL));
  side->group = cpu ? 1 : 128;
  side->items = cpu ? MAX (MIN (units, g_get_num_processors ()) / 2, 1) : BAND * COLS;
  side->ticks = cpu ? 64 * (int) side->items : 20000;
  g_print ("%s, %zu work-items\n", clwrap_device_get_text (device, CLWRAP_DEVICE_NAME),
           side->items);
}

static void
close_side (Side *side)
{
  clReleaseKernel (side->raw_kernel);
  clReleaseCommandQueue (side->queue);
  clwrap_kernel_unref (side->kernel);
  clwrap_context_unref (side->context);
}

static void
run_clwrap (Side *sides, Plate result, gboolean zero_copy)
{
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  ClwrapArray *grids[2], *with_halo[2][2], *own_rows[2][2];

  for (gsize g = 0; g < 2; g++)
    {
      clwrap_context_set_zero_copy (sides[g].context, zero_copy);
      NEED (grids[g] =
                clwrap_array_new_2d (sides[0].context, CLWRAP_FLOAT, ROWS + 2, COLS, &error));
      NEED (clwrap_array_write (grids[g], 0, (ROWS + 2) * COLS, start, &error));
      g_ptr_array_add (arrays, grids[g]);
      for (gsize i = 0; i < 2; i++)
        {
          NEED (with_halo[i][g] =
                    clwrap_array_view_2d (grids[g], i * BAND, 0, BAND + 2, COLS, &error));
          NEED (own_rows[i][g] =
                    clwrap_array_view_2d (grids[g], i * BAND + 1, 0, BAND, COLS, &error));
          g_ptr_array_add (arrays, with_halo[i][g]);
          g_ptr_array_add (arrays, own_rows[i][g]);
        }
    }
  for (int step = 0; step < STEPS; step++)
    for (int i = 0; i < 2; i++)
      NEED (clwrap_kernel_run (
          sides[i].kernel,
          clwrap_range_with_local (clwrap_range_1d (sides[i].items), sides[i].group, 1, 1), &error,
          with_halo[i][step % 2], clwrap_overwrite (own_rows[i][1 - step % 2]), BAND, COLS,
          sides[0].ticks));
  NEED (clwrap_array_read (grids[STEPS % 2], 0, (ROWS + 2) * COLS, result, &error));
}

/* One device's rows of one grid, with a halo row on either side. */
typedef struct
{
  cl_mem with_halo, own_rows;
} RawBand;

static RawBand
raw_band_new (const Side *side, const float *rows)
{
  cl_buffer_region inner = { ROW_BYTES, BAND * ROW_BYTES };
  RawBand band;

  NEED (band.with_halo =
            clCreateBuffer (clwrap_context_get_cl_context (side->context), CL_MEM_COPY_HOST_PTR,
                            (BAND + 2) * ROW_BYTES, (gpointer) rows, NULL));
  NEED (band.own_rows =
            clCreateSubBuffer (band.with_halo, 0, CL_BUFFER_CREATE_TYPE_REGION, &inner, NULL));
  return band;
}

static void
raw_launch (const Side *side, cl_mem now, cl_mem next, int ticks)
{
  const int numbers[] = { BAND, COLS, ticks };

  NEED_CL (clSetKernelArg (side->raw_kernel, 0, sizeof now, &now));
  NEED_CL (clSetKernelArg (side->raw_kernel, 1, sizeof next, &next));
  for (cl_uint i = 0; i < G_N_ELEMENTS (numbers); i++)
    NEED_CL (clSetKernelArg (side->raw_kernel, 2 + i, sizeof numbers[i], &numbers[i]));
  NEED_CL (clEnqueueNDRangeKernel (side->queue, side->raw_kernel, 1, NULL, &side->items,
                                   &side->group, 0, NULL, NULL));
}

static void
run_raw (Side *sides, Plate result, gboolean in_turns)
{
  /* The row that each side sends, and the one that it receives. */
  static const gsize sent[2] = { BAND, 1 }, received[2] = { BAND + 1, 0 };
  static float halos[2][2][COLS];
  RawBand bands[2][2];

  for (gsize i = 0; i < 4; i++)
    bands[i / 2][i % 2] = raw_band_new (&sides[i / 2], start[i / 2 * BAND]);
  for (int step = 0; step < STEPS; step++)
    {
      int now = step % 2, next = 1 - now;

      for (int i = 0; i < 2; i++)
        {
          raw_launch (&sides[i], bands[i][now].with_halo, bands[i][next].own_rows, sides[0].ticks);
          NEED_CL (clEnqueueReadBuffer (sides[i].queue, bands[i][next].with_halo,
                                        (cl_bool) in_turns, sent[i] * ROW_BYTES, ROW_BYTES,
                                        halos[now][i], 0, NULL, NULL));
          NEED_CL (clFlush (sides[i].queue));
        }
      for (int i = 0; i < 2; i++)
        NEED_CL (clFinish (sides[i].queue));
      for (int i = 0; i < 2; i++)
        NEED_CL (clEnqueueWriteBuffer (sides[i].queue, bands[i][next].with_halo, CL_FALSE,
                                       received[i] * ROW_BYTES, ROW_BYTES, halos[now][1 - i], 0,
                                       NULL, NULL));
    }
  for (gsize i = 0; i < 2; i++)
    NEED_CL (clEnqueueReadBuffer (sides[i].queue, bands[i][STEPS % 2].with_halo, CL_TRUE, 0,
                                  (BAND + 2) * ROW_BYTES, result[i * BAND], 0, NULL, NULL));
  for (gsize i = 0; i < 4; i++)
    {
      clReleaseMemObject (bands[i / 2][i % 2].own_rows);
      clReleaseMemObject (bands[i / 2][i % 2].with_halo);
    }
}

/* Without two that are alike, the first two, or the only one twice. */
static void
open_default_sides (Side *sides)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list (NULL, &error);
  g_autoptr (ClwrapDevice) any = NULL;
  guint first = 0;

  NEED (devices != NULL && (any = clwrap_device_select ("index=0", &error)));
  for (guint i = devices->len - 1; i-- > 0;)
    if (g_str_equal (clwrap_device_get_text (devices->pdata[i], CLWRAP_DEVICE_NAME),
                     clwrap_device_get_text (devices->pdata[i + 1], CLWRAP_DEVICE_NAME)))
      first = i;
  for (guint i = 0; i < 2; i++)
    open_side (&sides[i], devices->pdata[MIN (first + i, devices->len - 1)]);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (Side *, Plate, gboolean);
    gboolean option;
  } variants[] = {
    { "raw OpenCL, both at once", run_raw, FALSE },
    { "raw OpenCL, in turns", run_raw, TRUE },
    { "clwrap", run_clwrap, TRUE },
    { "clwrap without zero-copy", run_clwrap, FALSE },
  };
  static Plate results[G_N_ELEMENTS (variants)];
  double times[G_N_ELEMENTS (variants)][ROUNDS];
  double cores[G_N_ELEMENTS (variants)][ROUNDS];
  Side sides[2];

  g_setenv ("POCL_DEVICES", "pthread pthread", FALSE);
  if (argc != 3)
    open_default_sides (sides);
  for (int i = 0; argc == 3 && i < 2; i++)
    {
      g_autoptr (ClwrapDevice) device = clwrap_device_select (argv[1 + i], &error);

      NEED (device);
      open_side (&sides[i], device);
    }
  for (int y = 0; y < ROWS + 2; y++)
    for (int x = 0; x < COLS; x++)
      start[y][x] = 1 + sinf ((float) (x * y));

  /* The first round warms up. */
  for (int round = -1; round < ROUNDS; round++)
    for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
      {
        gint64 before = g_get_monotonic_time ();
        clock_t busy = clock ();

        variants[i].run (sides, results[i], variants[i].option);
        times[i][MAX (round, 0)] = (double) (g_get_monotonic_time () - before) / 1000 / STEPS;
        cores[i][MAX (round, 0)] =
            (double) (clock () - busy) * 1000 / CLOCKS_PER_SEC / STEPS / times[i][MAX (round, 0)];
        for (int cell = 0; cell < (ROWS + 2) * COLS; cell++)
          if (results[i][cell / COLS][cell % COLS] != results[0][cell / COLS][cell % COLS])
            g_error ("%s gives another result", variants[i].name);
      }
  g_print ("Heat on %d x %d cells, the median of %d runs of %d steps:\n", ROWS, COLS, ROUNDS,
           STEPS);
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      qsort (times[i], ROUNDS, sizeof (double), compare_times);
      qsort (cores[i], ROUNDS, sizeof (double), compare_times);
      g_print ("  %-26s %7.2f ms a step  %5.2f x  %4.1f cores busy\n", variants[i].name,
               times[i][ROUNDS / 2], times[i][ROUNDS / 2] / times[0][ROUNDS / 2],
               cores[i][ROUNDS / 2]);
    }
  close_side (&sides[0]);
  close_side (&sides[1]);
  return 0;
}
