/* Heat diffusion in a plate, split over MPI ranks.
 *
 * Each rank steps one band of rows on a device of its node.  MPI sends from and receives into
 * mappings of one-row views, so only those rows leave or enter a device.  At the end, rank 0 steps
 * the whole plate on its own device, and compares.
 *
 * Run it beside heat.cl:  mpirun -n 4 heat-mpi [SELECTOR]
 * The selector is index=local-rank by default.  On nodes with GPUs, give gpu,index=local-rank. */
#include <clwrap.h>
#include <math.h>
#include <mpi.h>

#define ROWS 250 /* with one more above and below, which keep their temperatures */
#define COLS 256
#define STEPS 20
#define RATE 0.2f

enum
{
  ABOVE,
  BELOW,
};

/* Views of a band that has a halo row on each side. */
typedef struct
{
  ClwrapArray *whole, *own_rows, *edge[2], *halo[2];
} Grid;

/* What each rank tells rank 0. */
typedef struct
{
  char node[MPI_MAX_PROCESSOR_NAME];
  guint device;
  guint64 bytes_per_step, hits, misses, stores;
} Report;

static void
grid_clear (Grid *grid)
{
  for (int side = ABOVE; side <= BELOW; side++)
    {
      g_clear_pointer (&grid->edge[side], clwrap_array_unref);
      g_clear_pointer (&grid->halo[side], clwrap_array_unref);
    }
  g_clear_pointer (&grid->own_rows, clwrap_array_unref);
  g_clear_pointer (&grid->whole, clwrap_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grid, grid_clear)

/* The plate starts rough all over, so that a wrong halo shows wherever the borders fall. */
static gboolean
grid_fill (Grid *grid, gsize first, GError **error)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (grid->whole, CLWRAP_OVERWRITE, error);
  float *cells;

  if (mapping == NULL)
    return FALSE;
  cells = clwrap_mapping_get_data (mapping);
  for (gsize y = 0; y < clwrap_array_get_rows (grid->whole); y++)
    for (gsize x = 0; x < COLS; x++)
      cells[y * clwrap_mapping_get_pitch (mapping) + x] = (float) ((first + y) * (x + 7) % 101);
  return TRUE;
}

static gboolean
grid_init (Grid *grid, ClwrapContext *context, gsize first, gsize rows, GError **error)
{
  return (grid->whole = clwrap_array_new_2d (context, CLWRAP_FLOAT, rows + 2, COLS, error))
         && (grid->own_rows = clwrap_array_view_2d (grid->whole, 1, 0, rows, COLS, error))
         && (grid->halo[ABOVE] = clwrap_array_view_2d (grid->whole, 0, 0, 1, COLS, error))
         && (grid->edge[ABOVE] = clwrap_array_view_2d (grid->whole, 1, 0, 1, COLS, error))
         && (grid->edge[BELOW] = clwrap_array_view_2d (grid->whole, rows, 0, 1, COLS, error))
         && (grid->halo[BELOW] = clwrap_array_view_2d (grid->whole, rows + 1, 0, 1, COLS, error))
         && grid_fill (grid, first, error);
}

static gboolean
swap_rows (ClwrapArray *edge, ClwrapArray *halo, int neighbour, MPI_Comm comm, GError **error)
{
  g_autoptr (ClwrapMapping) out = NULL;
  g_autoptr (ClwrapMapping) in = NULL;

  if (!(out = clwrap_array_map (edge, CLWRAP_READ, error))
      || !(in = clwrap_array_map (halo, CLWRAP_OVERWRITE, error)))
    return FALSE;
  MPI_Sendrecv (clwrap_mapping_get_data (out), COLS, MPI_FLOAT, neighbour, 0,
                clwrap_mapping_get_data (in), COLS, MPI_FLOAT, neighbour, 0, comm,
                MPI_STATUS_IGNORE);
  return TRUE;
}

/* Even ranks look down first and odd ranks up, so all pairs meet in two rounds. */
static gboolean
exchange_halos (Grid *grid, MPI_Comm comm, GError **error)
{
  int rank, n_ranks;

  MPI_Comm_rank (comm, &rank);
  MPI_Comm_size (comm, &n_ranks);
  for (int round = 0; round < 2; round++)
    {
      int side = (rank + round) % 2 == 0 ? BELOW : ABOVE;
      int neighbour = side == BELOW ? rank + 1 : rank - 1;

      if (neighbour >= 0 && neighbour < n_ranks
          && !swap_rows (grid->edge[side], grid->halo[side], neighbour, comm, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
run_steps (ClwrapKernel *diffuse, Grid *const *grids, int first, int end, MPI_Comm comm,
           GError **error)
{
  for (int step = first; step < end; step++)
    {
      Grid *now = grids[step % 2], *next = grids[1 - step % 2];

      if (!exchange_halos (now, comm, error)
          || !clwrap_kernel_run (diffuse, clwrap_range_for (next->own_rows), error, now->whole,
                                 clwrap_overwrite (next->own_rows), RATE))
        return FALSE;
    }
  return TRUE;
}

static guint64
bytes_moved (ClwrapContext *context)
{
  return clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE)
         + clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST);
}

/* Steps this rank's band, and writes it to its place in plate. */
static gboolean
simulate (ClwrapContext *context, ClwrapKernel *diffuse, MPI_Comm comm, float *plate,
          guint64 *bytes_per_step, GError **error)
{
  g_auto (Grid) even = { 0 };
  g_auto (Grid) odd = { 0 };
  Grid *const grids[] = { &even, &odd };
  int rank, n_ranks;
  gsize first, rows;
  guint64 to_start;

  MPI_Comm_rank (comm, &rank);
  MPI_Comm_size (comm, &n_ranks);
  first = (gsize) (rank * ROWS / n_ranks);
  rows = (gsize) ((rank + 1) * ROWS / n_ranks) - first;

  /* The first two steps also upload the two grids. */
  if (!grid_init (&even, context, first, rows, error)
      || !grid_init (&odd, context, first, rows, error)
      || !run_steps (diffuse, grids, 0, 2, comm, error))
    return FALSE;
  to_start = bytes_moved (context);
  if (!run_steps (diffuse, grids, 2, STEPS, comm, error))
    return FALSE;
  *bytes_per_step = (bytes_moved (context) - to_start) / (STEPS - 2);
  return clwrap_array_read (grids[STEPS % 2]->own_rows, 0, rows * COLS, plate + first * COLS,
                            error);
}

/* Fills this rank's rows of split, and all of alone unless that is NULL. */
static gboolean
run_rank (const char *selector, float *split, float *alone, Report *report, GError **error)
{
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) diffuse = NULL;
  guint64 unused;
  int length;

  if (!(context = clwrap_context_new (selector, error))
      || !(devices = clwrap_device_list (NULL, error))
      || !(program = clwrap_program_new_from_file (context, "heat.cl", NULL, error))
      || !(diffuse = clwrap_kernel_new (program, "diffuse", error))
      || !simulate (context, diffuse, MPI_COMM_WORLD, split, &report->bytes_per_step, error)
      || (alone != NULL && !simulate (context, diffuse, MPI_COMM_SELF, alone, &unused, error)))
    return FALSE;

  /* Some drivers' binaries are stored only when the program is released. */
  g_clear_pointer (&diffuse, clwrap_kernel_unref);
  g_clear_pointer (&program, clwrap_program_unref);
  report->hits = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS);
  report->misses = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES);
  report->stores = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_STORES);
  g_ptr_array_find (devices, clwrap_context_get_device (context), &report->device);
  MPI_Get_processor_name (report->node, &length);
  return TRUE;
}

static gboolean
judge (const float *split, const float *alone, const Report *reports, int n_ranks)
{
  /* Two rows cross each border.  Each leaves one device and enters another. */
  const guint64 halo_bytes = (guint64) (n_ranks - 1) * 2 * 2 * COLS * sizeof (float);
  Report total = { 0 };
  int different = 0, wrong = 0;

  for (int i = 0; i < n_ranks; i++)
    {
      g_print ("Rank %d: device %u of %s\n", i, reports[i].device, reports[i].node);
      total.bytes_per_step += reports[i].bytes_per_step;
      total.hits += reports[i].hits;
      total.misses += reports[i].misses;
      total.stores += reports[i].stores;
    }
  /* Devices of different kinds may round differently. */
  for (int i = 0; i < ROWS * COLS; i++)
    {
      different += split[i] != alone[i];
      wrong += !(fabsf (split[i] - alone[i]) < 1e-3f);
    }
  g_print ("%d of %d cells differ from one device's after %d steps, %d by more than rounding.\n",
           different, ROWS * COLS, STEPS, wrong);
  g_print ("Each step moved %" G_GUINT64_FORMAT
           " bytes; the halo rows account for %" G_GUINT64_FORMAT ".\n",
           total.bytes_per_step, halo_bytes);
  g_print ("Kernel cache: hits %" G_GUINT64_FORMAT ", misses %" G_GUINT64_FORMAT
           ", stores %" G_GUINT64_FORMAT ".\n",
           total.hits, total.misses, total.stores);
  return wrong == 0 && total.bytes_per_step <= halo_bytes;
}

int
main (int argc, char **argv)
{
  static float own[ROWS * COLS], split[ROWS * COLS], alone[ROWS * COLS];
  g_autofree Report *reports = NULL;
  g_autoptr (GError) error = NULL;
  Report report = { 0 };
  int rank, n_ranks, provided;

  /* Drivers start threads, but only this one calls MPI. */
  MPI_Init_thread (&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  if (argc > 2 || n_ranks > ROWS)
    {
      if (rank == 0)
        g_printerr ("Usage: mpirun -n RANKS heat-mpi [SELECTOR], with up to %d ranks\n", ROWS);
      MPI_Finalize ();
      return 2;
    }
  if (!run_rank (argc > 1 ? argv[1] : "index=local-rank", own, rank == 0 ? alone : NULL, &report,
                 &error))
    {
      /* The neighbours would wait for this rank for ever. */
      g_printerr ("heat-mpi: rank %d: %s\n", rank, error->message);
      return MPI_Abort (MPI_COMM_WORLD, 1);
    }

  /* A rank's plate is zero outside its band, so the sum of them all is the whole. */
  MPI_Reduce (own, split, ROWS * COLS, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
  reports = g_new0 (Report, (gsize) n_ranks);
  MPI_Gather (&report, sizeof report, MPI_BYTE, reports, sizeof report, MPI_BYTE, 0,
              MPI_COMM_WORLD);
  MPI_Finalize ();
  return rank == 0 && !judge (split, alone, reports, n_ranks);
}
