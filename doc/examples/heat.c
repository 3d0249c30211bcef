/* Heat diffusion in a plate, split over two devices.
 *
 * Each device steps one band of rows, and reads one row of the other's.  The program only says so,
 * with views.  The library sees that those two rows are all that is stale, and moves them.
 *
 * Run it beside heat.cl:  heat [SELECTOR SELECTOR]
 * With PoCL alone, POCL_DEVICES="pthread pthread" gives two devices. */
#include <clwrap.h>
#include <math.h>
#include <stdlib.h>

#define ROWS 128 /* with one more above and below, which keep their temperatures */
#define COLS 128
#define STEPS 20
#define RATE 0.2f
#define N_BANDS 2

typedef float Plate[ROWS + 2][COLS];

typedef struct
{
  ClwrapContext *context;
  ClwrapKernel *diffuse;
  ClwrapArray *with_halo[2], *own_rows[2]; /* views of each of the two grids */
} Band;

static void
band_clear (Band *band)
{
  for (int i = 0; i < 2; i++)
    {
      g_clear_pointer (&band->with_halo[i], clwrap_array_unref);
      g_clear_pointer (&band->own_rows[i], clwrap_array_unref);
    }
  g_clear_pointer (&band->diffuse, clwrap_kernel_unref);
  g_clear_pointer (&band->context, clwrap_context_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Band, band_clear)

/* Without a selector, takes device number index, or the last one if there are too few. */
static gboolean
band_open (Band *band, const char *selector, guint index, GError **error)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list (NULL, error);
  g_autoptr (ClwrapProgram) program = NULL;

  if (devices == NULL)
    return FALSE;
  band->context =
      selector != NULL || devices->len == 0
          ? clwrap_context_new (selector, error)
          : clwrap_context_new_for_device (devices->pdata[MIN (index, devices->len - 1)], error);
  return band->context != NULL
         && (program = clwrap_program_new_from_file (band->context, "heat.cl", NULL, error))
         && (band->diffuse = clwrap_kernel_new (program, "diffuse", error));
}

static gboolean
band_assign (Band *band, ClwrapArray *const *grids, gsize first, gsize rows, GError **error)
{
  for (int i = 0; i < 2; i++)
    if (!(band->with_halo[i] = clwrap_array_view_2d (grids[i], first - 1, 0, rows + 2, COLS, error))
        || !(band->own_rows[i] = clwrap_array_view_2d (grids[i], first, 0, rows, COLS, error)))
      return FALSE;
  return TRUE;
}

static gboolean
run_steps (Band *const *bands, int first, int end, GError **error)
{
  for (int step = first; step < end; step++)
    for (int i = 0; i < N_BANDS; i++)
      {
        ClwrapArray *now = bands[i]->with_halo[step % 2], *next = bands[i]->own_rows[1 - step % 2];

        if (!clwrap_kernel_run (bands[i]->diffuse, clwrap_range_for (next), error, now,
                                clwrap_overwrite (next), RATE))
          return FALSE;
      }
  return TRUE;
}

static guint64
bytes_moved (Band *const *bands)
{
  guint64 total = 0;

  for (int i = 0; i < N_BANDS; i++)
    total += clwrap_context_get_counter (bands[i]->context, CLWRAP_COUNTER_BYTES_TO_DEVICE)
             + clwrap_context_get_counter (bands[i]->context, CLWRAP_COUNTER_BYTES_TO_HOST);
  return total;
}

static ClwrapArray *
new_grid (ClwrapContext *context, Plate plate, GError **error)
{
  g_autoptr (ClwrapArray) grid = clwrap_array_new_2d (context, CLWRAP_FLOAT, ROWS + 2, COLS, error);

  return grid != NULL && clwrap_array_write (grid, 0, (ROWS + 2) * COLS, plate, error)
             ? g_steal_pointer (&grid)
             : NULL;
}

static gboolean
simulate (char **selectors, Plate plate, guint64 *bytes_per_step, GError **error)
{
  g_auto (Band) upper = { 0 };
  g_auto (Band) lower = { 0 };
  g_autoptr (ClwrapArray) even = NULL;
  g_autoptr (ClwrapArray) odd = NULL;
  Band *const bands[N_BANDS] = { &upper, &lower };
  guint64 to_start;

  for (guint i = 0; i < N_BANDS; i++)
    if (!band_open (bands[i], selectors != NULL ? selectors[i] : NULL, i, error))
      return FALSE;
  if (!(even = new_grid (upper.context, plate, error))
      || !(odd = new_grid (upper.context, plate, error)))
    return FALSE;
  for (gsize i = 0; i < N_BANDS; i++)
    {
      g_print ("Band %zu: %s\n", i,
               clwrap_device_get_text (clwrap_context_get_device (bands[i]->context),
                                       CLWRAP_DEVICE_NAME));
      if (!band_assign (bands[i], (ClwrapArray *[]){ even, odd }, 1 + i * ROWS / N_BANDS,
                        ROWS / N_BANDS, error))
        return FALSE;
    }

  /* The first two steps also upload what each device needs of the two grids. */
  if (!run_steps (bands, 0, 2, error))
    return FALSE;
  to_start = bytes_moved (bands);
  if (!run_steps (bands, 2, STEPS, error))
    return FALSE;
  *bytes_per_step = (bytes_moved (bands) - to_start) / (STEPS - 2);
  if (!clwrap_array_read (STEPS % 2 == 0 ? even : odd, 0, (ROWS + 2) * COLS, plate, error))
    return FALSE;
  g_print ("In all, %" G_GUINT64_FORMAT " bytes moved.\n", bytes_moved (bands));
  return TRUE;
}

static void
simulate_in_c (Plate plate)
{
  static Plate now;

  for (int step = 0; step < STEPS; step++)
    {
      memcpy (now, plate, sizeof now);
      for (int y = 1; y <= ROWS; y++)
        for (int x = 0; x < COLS; x++)
          plate[y][x] += RATE
                         * (now[y - 1][x] + now[y + 1][x] + now[y][MAX (x - 1, 0)]
                            + now[y][MIN (x + 1, COLS - 1)] - 4 * now[y][x]);
    }
}

int
main (int argc, char **argv)
{
  /* Each halo row leaves one device and enters the other. */
  const guint64 halo_bytes = N_BANDS * 2 * COLS * sizeof (float);
  static Plate plate, expected;
  g_autoptr (GError) error = NULL;
  guint64 bytes_per_step;
  int wrong = 0;

  if (argc != 1 && argc != 1 + N_BANDS)
    {
      g_printerr ("Usage: heat [SELECTOR SELECTOR]\n");
      return 2;
    }
  /* A hot spot lies just above the border between the bands. */
  for (int y = 0; y < ROWS + 2; y++)
    for (int x = 0; x < COLS; x++)
      plate[y][x] = expected[y][x] =
          abs (y - ROWS / 2 + 6) < 6 && abs (x - COLS / 3) < 20 ? 100 : (float) y / 8;

  if (!simulate (argc > 1 ? argv + 1 : NULL, plate, &bytes_per_step, &error))
    {
      g_printerr ("heat: %s\n", error->message);
      return 1;
    }
  simulate_in_c (expected);
  for (int y = 0; y < ROWS + 2; y++)
    for (int x = 0; x < COLS; x++)
      wrong += !(fabsf (plate[y][x] - expected[y][x]) < 1e-3f);
  g_print ("%d of %d cells differ from plain C after %d steps.\n", wrong, ROWS * COLS, STEPS);
  g_print ("Each step moved %" G_GUINT64_FORMAT
           " bytes; the halo rows account for %" G_GUINT64_FORMAT ".\n",
           bytes_per_step, halo_bytes);
  return wrong > 0 || bytes_per_step > halo_bytes;
}
