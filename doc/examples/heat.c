/* Heat diffusion in a plate, on two devices.
 *
 * The kernel was written for one device.  The launch only says which rows a work-item touches.  The
 * library gives each device a band of rows, and moves just the row that it needs of the other's.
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
#define N_DEVICES 2

typedef float Plate[ROWS + 2][COLS];

/* Without a selector, takes device number index, or the last one if there are too few. */
static ClwrapContext *
open_device (const char *selector, guint index, GError **error)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list (NULL, error);
  ClwrapContext *context;

  if (devices == NULL)
    return NULL;
  context =
      selector != NULL || devices->len == 0
          ? clwrap_context_new (selector, error)
          : clwrap_context_new_for_device (devices->pdata[MIN (index, devices->len - 1)], error);
  if (context != NULL)
    g_print ("Band %u: %s\n", index,
             clwrap_device_get_text (clwrap_context_get_device (context), CLWRAP_DEVICE_NAME));
  return context;
}

/* The shares are fixed here, so that each step moves the same rows. */
static ClwrapContext *
open_team (char **selectors, GError **error)
{
  g_autoptr (ClwrapContext) upper = NULL;
  g_autoptr (ClwrapContext) lower = NULL;
  g_autoptr (ClwrapContext) team = NULL;

  if (!(upper = open_device (selectors != NULL ? selectors[0] : NULL, 0, error))
      || !(lower = open_device (selectors != NULL ? selectors[1] : NULL, 1, error))
      || !(team = clwrap_context_new_team ((ClwrapContext *[]){ upper, lower }, N_DEVICES, error))
      || !clwrap_context_set_shares (team, (double[]){ 1, 1 }, N_DEVICES, error))
    return NULL;
  return g_steal_pointer (&team);
}

static gboolean
step (ClwrapKernel *diffuse, ClwrapArray *now, ClwrapArray *next, GError **error)
{
  g_autoptr (ClwrapArray) inner = clwrap_array_view_2d (next, 1, 0, ROWS, COLS, error);

  /* Work-item y reads the rows y to y + 2 of `now`, and writes row y of `inner`. */
  return inner != NULL
         && clwrap_kernel_run (diffuse, clwrap_range_for (inner), error, clwrap_halo (now, 0, 2),
                               clwrap_follows (clwrap_overwrite (inner)), RATE);
}

static guint64
bytes_moved (ClwrapContext *team)
{
  return clwrap_context_get_counter (team, CLWRAP_COUNTER_BYTES_TO_DEVICE)
         + clwrap_context_get_counter (team, CLWRAP_COUNTER_BYTES_TO_HOST);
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
  g_autoptr (ClwrapContext) team = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) diffuse = NULL;
  g_autoptr (ClwrapArray) even = NULL;
  g_autoptr (ClwrapArray) odd = NULL;
  guint64 to_start = 0;

  if (!(team = open_team (selectors, error))
      || !(program = clwrap_program_new_from_file (team, "heat.cl", NULL, error))
      || !(diffuse = clwrap_kernel_new (program, "diffuse", error))
      || !(even = new_grid (team, plate, error)) || !(odd = new_grid (team, plate, error)))
    return FALSE;
  for (int done = 0; done < STEPS; done++)
    {
      /* The first two steps also upload what each device needs of the two grids. */
      if (done == 2)
        to_start = bytes_moved (team);
      if (!step (diffuse, done % 2 == 0 ? even : odd, done % 2 == 0 ? odd : even, error))
        return FALSE;
    }
  *bytes_per_step = (bytes_moved (team) - to_start) / (STEPS - 2);
  if (!clwrap_array_read (STEPS % 2 == 0 ? even : odd, 0, (ROWS + 2) * COLS, plate, error))
    return FALSE;
  g_print ("In all, %" G_GUINT64_FORMAT " bytes moved.\n", bytes_moved (team));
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
  const guint64 halo_bytes = N_DEVICES * 2 * COLS * sizeof (float);
  static Plate plate, expected;
  g_autoptr (GError) error = NULL;
  guint64 bytes_per_step;
  int wrong = 0;

  if (argc != 1 && argc != 1 + N_DEVICES)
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
