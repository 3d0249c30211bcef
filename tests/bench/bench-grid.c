/* Faces of a grid and columns of a matrix, beside OpenCL's own rectangle commands.  Zero-copy is
 * off, so that a CPU moves what a GPU would.  The launches have little work, so the transfers show.
 */
#include <malloc.h>

#include "bench/measure.h"

#define SIDE ((gsize) 256)
#define N_FACES 6
#define STEPS 10

/* In elements, with x first, as OpenCL orders them. */
typedef struct
{
  gsize origin[3], size[3];
} Box;

/* An array of 4-byte elements on both sides.  The launches add 1 to its first element. */
typedef struct
{
  Sides *sides;
  gsize shape[3];
  ClwrapKernel *increment;
  cl_kernel raw_increment;
  ClwrapArray *array;
  cl_mem buffer, raw_column;
  guint32 *mirror; /* the raw side's whole array on the host */

  Box faces[N_FACES];
  ClwrapArray *views[N_FACES];
  guint32 *packed[N_FACES];
} Grid;

static gsize
volume (const gsize size[3])
{
  return size[0] * size[1] * size[2];
}

static void
raw_launch (const Grid *grid, cl_mem buffer, gsize items)
{
  NEED_CL (clSetKernelArg (grid->raw_increment, 0, sizeof buffer, &buffer));
  NEED_CL (clEnqueueNDRangeKernel (grid->sides->raw_queue, grid->raw_increment, 1, NULL, &items,
                                   NULL, 0, NULL, NULL));
}

static void
launch (const Grid *grid)
{
  NEED (clwrap_kernel_run (grid->increment, clwrap_range_1d (1), &error, grid->array));
}

static void
grid_open (Grid *grid, gsize planes, gsize rows, gsize cols)
{
  const guint32 zero = 0;

  memcpy (grid->shape, (gsize[]){ cols, rows, planes }, sizeof grid->shape);
  grid->buffer = raw_buffer (grid->sides, 0, volume (grid->shape) * sizeof zero);
  NEED_CL (clEnqueueFillBuffer (grid->sides->raw_queue, grid->buffer, &zero, sizeof zero, 0,
                                volume (grid->shape) * sizeof zero, 0, NULL, NULL));
  NEED_CL (clFinish (grid->sides->raw_queue));
  NEED (grid->array =
            clwrap_array_new_3d (grid->sides->context, CLWRAP_UINT, planes, rows, cols, &error));
  NEED (clwrap_array_fetch (grid->array, grid->sides->context, CLWRAP_FETCH_DEFAULT, &error));
}

/* Both sides have done the same work, so they must have the same values. */
static void
grid_close (Grid *grid)
{
  gsize length = volume (grid->shape);
  g_autofree guint32 *ours = g_new (guint32, length), *theirs = g_new (guint32, length);

  NEED (clwrap_array_read (grid->array, 0, length, ours, &error));
  NEED_CL (clEnqueueReadBuffer (grid->sides->raw_queue, grid->buffer, CL_TRUE, 0,
                                length * sizeof *theirs, theirs, 0, NULL, NULL));
  NEED (memcmp (ours, theirs, length * sizeof *ours) == 0);
  clwrap_array_unref (grid->array);
  clReleaseMemObject (grid->buffer);
}

/* With no packed memory, the box goes to or from its place in the mirror. */
static void
raw_rectangle (const Grid *grid, const Box *box, guint32 *packed, gboolean up)
{
  const gsize origin[3] = { box->origin[0] * 4, box->origin[1], box->origin[2] }, corner[3] = { 0 };
  const gsize size[3] = { box->size[0] * 4, box->size[1], box->size[2] };
  gsize row = grid->shape[0] * 4, plane = row * grid->shape[1];
  gsize host_row = packed != NULL ? 0 : row, host_plane = packed != NULL ? 0 : plane;
  guint32 *host = packed != NULL ? packed : grid->mirror;

  NEED_CL (up ? clEnqueueWriteBufferRect (grid->sides->raw_queue, grid->buffer, CL_FALSE, origin,
                                          packed != NULL ? corner : origin, size, row, plane,
                                          host_row, host_plane, host, 0, NULL, NULL)
              : clEnqueueReadBufferRect (grid->sides->raw_queue, grid->buffer, CL_FALSE, origin,
                                         packed != NULL ? corner : origin, size, row, plane,
                                         host_row, host_plane, host, 0, NULL, NULL));
}

/* The faces leave out each other's edges, so both sides move exactly the same bytes. */
static void
faces_open (Grid *grid, gsize rows)
{
  grid_open (grid, SIDE, rows, SIDE);
  for (gsize i = 0; i < N_FACES; i++)
    {
      Box *face = &grid->faces[i];
      gsize axis = i / 2;

      for (gsize d = 0; d < 3; d++)
        {
          face->origin[d] = d == axis ? i % 2 * (grid->shape[d] - 1) : d > axis;
          face->size[d] = d == axis ? 1 : grid->shape[d] - (d > axis ? 2 : 0);
        }
      grid->packed[i] = g_new0 (guint32, volume (face->size));
      NEED (grid->views[i] = clwrap_array_view_3d (grid->array, face->origin[2], face->origin[1],
                                                   face->origin[0], face->size[2], face->size[1],
                                                   face->size[0], &error));
    }
}

static void
faces_close (Grid *grid)
{
  for (gsize i = 0; i < N_FACES; i++)
    {
      clwrap_array_unref (grid->views[i]);
      g_free (grid->packed[i]);
    }
}

/* In each step the host reads every face and writes it back, with 1 added to its first element. */
static double
raw_faces (Grid *grid, gboolean packs)
{
  double start = seconds_now ();

  for (int step = 0; step < STEPS; step++)
    {
      raw_launch (grid, grid->buffer, 1);
      for (gsize i = 0; i < N_FACES; i++)
        raw_rectangle (grid, &grid->faces[i], packs ? grid->packed[i] : NULL, FALSE);
      NEED_CL (clFinish (grid->sides->raw_queue));
      for (gsize i = 0; i < N_FACES; i++)
        {
          const gsize *origin = grid->faces[i].origin;

          ++*(packs ? grid->packed[i]
                    : grid->mirror + (origin[2] * SIDE + origin[1]) * SIDE + origin[0]);
          raw_rectangle (grid, &grid->faces[i], packs ? grid->packed[i] : NULL, TRUE);
        }
    }
  raw_launch (grid, grid->buffer, 1);
  NEED_CL (clFinish (grid->sides->raw_queue));
  return (seconds_now () - start) / STEPS;
}

static double
clwrap_faces (Grid *grid, gboolean packs)
{
  double start = seconds_now ();

  for (int step = 0; step < STEPS; step++)
    {
      launch (grid);
      for (gsize i = 0; i < N_FACES; i++)
        {
          gsize length = volume (grid->faces[i].size);
          g_autoptr (ClwrapMapping) mapping = NULL;

          NEED (packs ? clwrap_array_read (grid->views[i], 0, length, grid->packed[i], &error)
                      : (mapping = clwrap_array_map (grid->views[i], CLWRAP_READ_WRITE, &error))
                            != NULL);
          ++*(packs ? grid->packed[i] : (guint32 *) clwrap_mapping_get_data (mapping));
        }
      for (gsize i = 0; packs && i < N_FACES; i++)
        NEED (clwrap_array_write (grid->views[i], 0, volume (grid->faces[i].size), grid->packed[i],
                                  &error));
    }
  launch (grid);
  NEED (clwrap_context_finish (grid->sides->context, &error));
  return (seconds_now () - start) / STEPS;
}

static double
raw_packed_faces (gpointer grid)
{
  return raw_faces (grid, TRUE);
}

static double
read_and_written_faces (gpointer grid)
{
  return clwrap_faces (grid, TRUE);
}

static double
raw_mirrored_faces (gpointer grid)
{
  return raw_faces (grid, FALSE);
}

static double
mapped_faces (gpointer grid)
{
  return clwrap_faces (grid, FALSE);
}

static guint64
count_both_ways (const Grid *grid, ClwrapCounter up, ClwrapCounter down)
{
  return clwrap_context_get_counter (grid->sides->context, up)
         + clwrap_context_get_counter (grid->sides->context, down);
}

static void
measure_faces (Grid *grid, const char *way, Contender raw, Contender ours)
{
  const guint rounds = 11;
  guint64 bytes =
      count_both_ways (grid, CLWRAP_COUNTER_BYTES_TO_DEVICE, CLWRAP_COUNTER_BYTES_TO_HOST);
  guint64 transfers =
      count_both_ways (grid, CLWRAP_COUNTER_TRANSFERS_TO_DEVICE, CLWRAP_COUNTER_TRANSFERS_TO_HOST);
  gsize raw_bytes = 0;
  double times[2];

  faces_open (grid, SIDE);
  grid->mirror = g_new0 (guint32, volume (grid->shape));
  race ((Contender[]){ raw, ours }, 2, rounds, grid, times);
  bytes =
      count_both_ways (grid, CLWRAP_COUNTER_BYTES_TO_DEVICE, CLWRAP_COUNTER_BYTES_TO_HOST) - bytes;
  transfers =
      count_both_ways (grid, CLWRAP_COUNTER_TRANSFERS_TO_DEVICE, CLWRAP_COUNTER_TRANSFERS_TO_HOST)
      - transfers;
  for (gsize i = 0; i < N_FACES; i++)
    raw_bytes += 2 * volume (grid->faces[i].size) * sizeof (guint32);
  NEED (bytes == raw_bytes * rounds * STEPS);
  g_print (
      "  six faces of 256^3 down and up, %s: raw %.2f ms, clwrap %.2f ms (%.2f x); both move %zu "
      "bytes, clwrap in %" G_GUINT64_FORMAT " transfers\n",
      way, times[0] * 1e3, times[1] * 1e3, times[1] / times[0], raw_bytes,
      transfers / rounds / STEPS);
  faces_close (grid);
  grid_close (grid);
  g_free (grid->mirror);
}

/* The driver's threads free a command a little after it has ended. */
static gssize
count_allocated (const Grid *grid)
{
  NEED (clwrap_context_finish (grid->sides->context, &error));
  g_usleep (50000);
  return (gssize) mallinfo2 ().uordblks;
}

/* All that malloc() has given out, the driver's part included, while the host has the six faces and
 * the device has the rest.  The elements themselves are not from malloc().  Its cache for each
 * thread counts as given out, so `make bench` turns that off for this figure. */
static gssize
measure_state (Grid *grid, gsize rows)
{
  gssize before;

  faces_open (grid, rows);
  launch (grid);
  before = count_allocated (grid);
  for (gsize i = 0; i < N_FACES; i++)
    {
      g_autoptr (ClwrapMapping) mapping = NULL;

      NEED (mapping = clwrap_array_map (grid->views[i], CLWRAP_READ_WRITE, &error));
    }
  before = count_allocated (grid) - before;
  faces_close (grid);
  clwrap_array_unref (grid->array);
  clReleaseMemObject (grid->buffer);
  return before;
}

/* Each step takes another pair of columns: it reads one, and writes those values to the other. */
static Box
column_at (const Grid *grid, gsize step, gsize which)
{
  return (Box){ { (step * 2 + which * 7) % grid->shape[0] }, { 1, grid->shape[1], 1 } };
}

static double
raw_column_steps (gpointer data)
{
  Grid *grid = data;
  double start = seconds_now ();

  for (gsize step = 0; step < 100; step++)
    {
      Box from = column_at (grid, step, 0), to = column_at (grid, step, 1);

      raw_rectangle (grid, &from, grid->packed[0], FALSE);
      NEED_CL (clFinish (grid->sides->raw_queue));
      raw_rectangle (grid, &to, grid->packed[0], TRUE);
      raw_launch (grid, grid->buffer, 1);
    }
  NEED_CL (clFinish (grid->sides->raw_queue));
  return (seconds_now () - start) / 100;
}

static ClwrapArray *
new_column (const Grid *grid, gsize col)
{
  ClwrapArray *column;

  NEED (column = clwrap_array_view_2d (grid->array, 0, col, grid->shape[1], 1, &error));
  return column;
}

static double
clwrap_column_steps (gpointer data)
{
  Grid *grid = data;
  double start = seconds_now ();

  for (gsize step = 0; step < 100; step++)
    {
      g_autoptr (ClwrapArray) from = new_column (grid, column_at (grid, step, 0).origin[0]);
      g_autoptr (ClwrapArray) to = new_column (grid, column_at (grid, step, 1).origin[0]);

      NEED (clwrap_array_read (from, 0, grid->shape[1], grid->packed[0], &error)
            && clwrap_array_write (to, 0, grid->shape[1], grid->packed[0], &error));
      launch (grid);
    }
  NEED (clwrap_context_finish (grid->sides->context, &error));
  return (seconds_now () - start) / 100;
}

static void
measure_column_steps (Grid *grid)
{
  double times[2];

  grid_open (grid, 1, 36864, 192);
  grid->packed[0] = g_new (guint32, grid->shape[1]);
  race ((Contender[]){ raw_column_steps, clwrap_column_steps }, 2, 7, grid, times);
  g_print ("  a column of 36,864 x 192 down and another up: raw %.3f ms, clwrap %.3f ms (%.2f x)\n",
           times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
  g_free (grid->packed[0]);
  grid_close (grid);
}

/* Each column is packed, incremented and unpacked. */
static double
raw_column_launches (gpointer data)
{
  Grid *grid = data;
  const gsize corner[3] = { 0 }, size[3] = { 4, grid->shape[1], 1 }, row = grid->shape[0] * 4;
  cl_command_queue queue = grid->sides->raw_queue;
  double start = seconds_now ();

  for (gsize origin[3] = { 0 }; origin[0] < row; origin[0] += 4)
    {
      NEED_CL (clEnqueueCopyBufferRect (queue, grid->buffer, grid->raw_column, origin, corner, size,
                                        row, 0, 4, 0, 0, NULL, NULL));
      raw_launch (grid, grid->raw_column, grid->shape[1]);
      NEED_CL (clEnqueueCopyBufferRect (queue, grid->raw_column, grid->buffer, corner, origin, size,
                                        4, 0, row, 0, 0, NULL, NULL));
    }
  raw_launch (grid, grid->buffer, 1);
  NEED_CL (clFinish (queue));
  return seconds_now () - start;
}

/* The last launch has the library unpack the columns that are still apart. */
static double
clwrap_column_launches (gpointer data)
{
  Grid *grid = data;
  double start = seconds_now ();

  for (gsize col = 0; col < grid->shape[0]; col++)
    {
      g_autoptr (ClwrapArray) column = new_column (grid, col);

      NEED (clwrap_kernel_run (grid->increment, clwrap_range_1d (grid->shape[1]), &error, column));
    }
  launch (grid);
  NEED (clwrap_context_finish (grid->sides->context, &error));
  return seconds_now () - start;
}

static void
measure_column_launches (Grid *grid)
{
  double times[2];

  grid_open (grid, 1, 1024, 1024);
  grid->raw_column = raw_buffer (grid->sides, 0, grid->shape[1] * 4);
  race ((Contender[]){ raw_column_launches, clwrap_column_launches }, 2, 21, grid, times);
  g_print ("  a launch on each column of 1,024 x 1,024: raw %.1f ms, clwrap %.1f ms (%.2f x)\n",
           times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
  clReleaseMemObject (grid->raw_column);
  grid_close (grid);
}

/* malloc() rounds sizes up to whatever free chunk it has, so each figure is a range. */
static void
measure_states (Grid *grid)
{
  /* The first round makes what a context needs only once. */
  measure_state (grid, SIDE);
  for (gsize rows = SIDE; rows <= 10 * SIDE; rows *= 10)
    {
      gssize least = G_MAXSSIZE, most = 0;

      for (int round = 0; round < 5; round++)
        {
          gssize bytes = measure_state (grid, rows);

          least = MIN (least, bytes);
          most = MAX (most, bytes);
        }
      g_print ("  256 x %zu x 256 with its faces on the host: %zd to %zd bytes\n", rows, least,
               most);
    }
}

/* bench-grid [state] */
int
main (int argc, char **argv)
{
  gboolean measures_state = argc > 1 && g_str_equal (argv[1], "state");
  Sides sides = sides_open (measures_state ? "The state of a grid" : "Grids and columns");
  Grid grid = { .sides = &sides };

  clwrap_context_set_zero_copy (sides.context, FALSE);
  NEED (grid.increment = clwrap_kernel_new (sides.program, "increment", &error));
  NEED (grid.raw_increment = clCreateKernel (sides.raw_program, "increment", NULL));
  if (measures_state)
    measure_states (&grid);
  else
    {
      measure_faces (&grid, "read and written", raw_packed_faces, read_and_written_faces);
      measure_faces (&grid, "mapped", raw_mirrored_faces, mapped_faces);
      measure_column_steps (&grid);
      measure_column_launches (&grid);
    }
  clReleaseKernel (grid.raw_increment);
  clwrap_kernel_unref (grid.increment);
  sides_close (&sides);
  return 0;
}
