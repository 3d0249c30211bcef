/* Heat spreads through an insulated block by a 7-point stencil, with no kernel. */
#include <clwrap.h>

#define SIDE 24
#define N_CELLS ((gsize) SIDE * SIDE * SIDE)
#define N_STEPS 10
#define RATE 0.1f

typedef float Block[SIDE][SIDE][SIDE];

static gboolean
diffuse (Block block, GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) even = NULL;
  g_autoptr (ClwrapArray) odd = NULL;

  if (!(context = clwrap_context_new (NULL, error))
      || !(even = clwrap_array_new_3d (context, CLWRAP_FLOAT, SIDE, SIDE, SIDE, error))
      || !(odd = clwrap_array_new_3d (context, CLWRAP_FLOAT, SIDE, SIDE, SIDE, error))
      || !clwrap_array_write (even, 0, N_CELLS, block, error))
    return FALSE;
  for (int step = 0; step < N_STEPS; step++)
    if (!clwrap_stencil (context, step % 2 ? odd : even, step % 2 ? even : odd, CLWRAP_EDGE_CLAMP,
                         0,
                         "x + a * (at (-1) + at (1) + at2 (-1, 0) + at2 (1, 0)"
                         "         + at3 (-1, 0, 0) + at3 (1, 0, 0) - 6 * x)",
                         error, RATE))
      return FALSE;
  return clwrap_array_read (N_STEPS % 2 ? odd : even, 0, N_CELLS, block, error);
}

static void
step_in_c (Block block)
{
  static Block old;

  memcpy (old, block, sizeof old);
  for (int p = 0; p < SIDE; p++)
    for (int r = 0; r < SIDE; r++)
      for (int c = 0; c < SIDE; c++)
        block[p][r][c] +=
            RATE
            * (old[p][r][MAX (c - 1, 0)] + old[p][r][MIN (c + 1, SIDE - 1)]
               + old[p][MAX (r - 1, 0)][c] + old[p][MIN (r + 1, SIDE - 1)][c]
               + old[MAX (p - 1, 0)][r][c] + old[MIN (p + 1, SIDE - 1)][r][c] - 6 * old[p][r][c]);
}

int
main (void)
{
  static Block block, expected;
  g_autoptr (GError) error = NULL;
  gsize n_wrong = 0;

  block[1][2][3] = expected[1][2][3] = 1000;
  block[SIDE - 1][SIDE - 2][SIDE / 2] = expected[SIDE - 1][SIDE - 2][SIDE / 2] = 500;
  if (!diffuse (block, &error))
    {
      g_printerr ("heat-3d: %s\n", error->message);
      return 1;
    }
  for (int step = 0; step < N_STEPS; step++)
    step_in_c (expected);
  for (int p = 0; p < SIDE; p++)
    for (int r = 0; r < SIDE; r++)
      for (int c = 0; c < SIDE; c++)
        n_wrong += !(ABS (block[p][r][c] - expected[p][r][c]) < 1e-4f);
  g_print ("%zu cells of %zu differ from plain C.\n", n_wrong, N_CELLS);
  return n_wrong > 0;
}
