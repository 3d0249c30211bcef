/* Solves Poisson's equation on a square by conjugate gradients, with a sparse matrix in CSR form
 * and no kernel.  The scalars stay on the device, and the host waits only to test for convergence.
 */
#include <clwrap.h>

#define SIDE 16
#define N (SIDE * SIDE)
#define MOST_STEPS 200
#define STEPS_PER_TEST 10

/* Row k has the entries from offsets[k] up to offsets[k + 1]. */
typedef struct
{
  int offsets[N + 1];
  int columns[5 * N];
  float entries[5 * N];
} Matrix;

/* The same on the device, with room for a product for each entry. */
typedef struct
{
  ClwrapArray *offsets, *columns, *entries, *products;
} Sparse;

static gboolean
multiply (ClwrapContext *context, const Sparse *matrix, ClwrapArray *x, ClwrapArray *y,
          GError **error)
{
  return clwrap_map (context, matrix->products, "a * c[b]", error, matrix->entries, matrix->columns,
                     x)
         && clwrap_reduce_segments (context, matrix->products, matrix->offsets, y, CLWRAP_OP_SUM,
                                    error);
}

/* Sets out to u + sign * (above / below) * v.  Once the solution is exact, both are 0. */
static gboolean
add_multiple (ClwrapContext *context, ClwrapArray *out, ClwrapArray *u, float sign,
              ClwrapArray *above, ClwrapArray *below, ClwrapArray *v, GError **error)
{
  return clwrap_map (context, out, "d != 0 ? a + b * (c / d) * e : a", error, u, sign, above, below,
                     v);
}

/* x starts as zeros, and r as the right-hand side.  r ends as the residual. */
static gboolean
solve (ClwrapContext *context, const Sparse *matrix, ClwrapArray *x, ClwrapArray *r, int *steps,
       GError **error)
{
  g_autoptr (ClwrapArray) p = NULL, ap = NULL, pap = NULL, even = NULL, odd = NULL;
  float start, residual;

  if (!(p = clwrap_array_new (context, CLWRAP_FLOAT, N, error))
      || !(ap = clwrap_array_new (context, CLWRAP_FLOAT, N, error))
      || !(pap = clwrap_array_new (context, CLWRAP_FLOAT, 1, error))
      || !(even = clwrap_array_new (context, CLWRAP_FLOAT, 1, error))
      || !(odd = clwrap_array_new (context, CLWRAP_FLOAT, 1, error))
      || !clwrap_array_copy_from (p, context, r, error) || !clwrap_dot (context, r, r, even, error)
      || !clwrap_array_read (even, 0, 1, &start, error))
    return FALSE;
  for (*steps = 0, residual = start; residual > 1e-12f * start && *steps < MOST_STEPS;)
    {
      /* The squared length of the residual, before and after this step. */
      ClwrapArray *before = *steps % 2 == 0 ? even : odd, *after = before == even ? odd : even;

      if (!multiply (context, matrix, p, ap, error) || !clwrap_dot (context, p, ap, pap, error)
          || !add_multiple (context, x, x, 1, before, pap, p, error)
          || !add_multiple (context, r, r, -1, before, pap, ap, error)
          || !clwrap_dot (context, r, r, after, error)
          || !add_multiple (context, p, r, 1, after, before, p, error)
          || (++*steps % STEPS_PER_TEST == 0 && !clwrap_array_read (after, 0, 1, &residual, error)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
run (const Matrix *matrix, const float *right_side, float *solution, int *steps, GError **error)
{
  gsize count = (gsize) matrix->offsets[N];
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) offsets = NULL, columns = NULL, entries = NULL, products = NULL;
  g_autoptr (ClwrapArray) x = NULL, r = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (offsets = clwrap_array_new_copy (context, CLWRAP_INT, N + 1, matrix->offsets, error))
         && (columns = clwrap_array_new_copy (context, CLWRAP_INT, count, matrix->columns, error))
         && (entries = clwrap_array_new_copy (context, CLWRAP_FLOAT, count, matrix->entries, error))
         && (products = clwrap_array_new (context, CLWRAP_FLOAT, count, error))
         && (x = clwrap_array_new (context, CLWRAP_FLOAT, N, error))
         && (r = clwrap_array_new_copy (context, CLWRAP_FLOAT, N, right_side, error))
         && solve (context, &(Sparse){ offsets, columns, entries, products }, x, r, steps, error)
         && clwrap_array_read (x, 0, N, solution, error);
}

/* Four times each point, less its neighbours. */
static void
make_laplacian (Matrix *matrix)
{
  int count = matrix->offsets[0] = 0;

  for (int row = 0; row < N; row++)
    {
      const int columns[] = { row - SIDE, row % SIDE > 0 ? row - 1 : -1, row,
                              row % SIDE < SIDE - 1 ? row + 1 : -1, row + SIDE };

      for (gsize k = 0; k < G_N_ELEMENTS (columns); k++)
        if (columns[k] >= 0 && columns[k] < N)
          {
            matrix->columns[count] = columns[k];
            matrix->entries[count++] = columns[k] == row ? 4 : -1;
          }
      matrix->offsets[row + 1] = count;
    }
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree Matrix *matrix = g_new (Matrix, 1);
  float expected[N], right_side[N] = { 0 }, solution[N];
  int steps = 0, n_wrong = 0;

  /* The right-hand side is made from the solution. */
  make_laplacian (matrix);
  for (int i = 0; i < N; i++)
    expected[i] = (float) (i * i % 7);
  for (int row = 0; row < N; row++)
    for (int k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++)
      right_side[row] += matrix->entries[k] * expected[matrix->columns[k]];
  if (!run (matrix, right_side, solution, &steps, &error))
    {
      g_printerr ("conjugate-gradient: %s\n", error->message);
      return 1;
    }
  for (int i = 0; i < N; i++)
    n_wrong += !(ABS (solution[i] - expected[i]) < 1e-3f);
  g_print ("%d unknowns of %d are wrong after %d steps.\n", n_wrong, N, steps);
  return n_wrong > 0;
}
