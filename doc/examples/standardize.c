/* Gives each column of a matrix the mean 0 and the variance 1, in two passes and with no kernel. */
#include <clwrap.h>

#define ROWS 5000
#define COLS 12

/* The sums are of each column less its first element, so that a large mean does not cancel the
 * variance's digits. */
static gboolean
standardize (ClwrapContext *context, ClwrapArray *matrix, GError **error)
{
  g_autoptr (ClwrapArray) first = NULL;
  g_autoptr (ClwrapArray) sums = NULL;
  g_autoptr (ClwrapArray) squares = NULL;

  if (!(first = clwrap_array_view_2d (matrix, 0, 0, 1, COLS, error))
      || !(sums = clwrap_array_new (context, CLWRAP_FLOAT, COLS, error))
      || !(squares = clwrap_array_new (context, CLWRAP_FLOAT, COLS, error)))
    return FALSE;

  const ClwrapOutput results[] = {
    { sums, "a - b", CLWRAP_OP_SUM },
    { squares, "(a - b) * (a - b)", CLWRAP_OP_SUM },
  };

  return clwrap_reduce_many (context, results, 2, CLWRAP_OVER_ROWS, error, matrix, first)
         && clwrap_map (context, matrix, "(a - b - c / n) / sqrt (d / n - (c / n) * (c / n))",
                        error, matrix, first, sums, squares, clwrap_named ("n", ROWS));
}

static gboolean
run (float *values, GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) matrix = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (matrix = clwrap_array_wrap_2d (context, CLWRAP_FLOAT, ROWS, COLS, 0, values, NULL,
                                            NULL, error))
         && standardize (context, matrix, error)
         && clwrap_array_fetch (matrix, NULL, CLWRAP_FETCH_DEFAULT, error);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GRand) generator = g_rand_new_with_seed (1);
  g_autofree float *values = g_new (float, (gsize) ROWS *COLS);
  int n_wrong = 0;

  for (int i = 0; i < ROWS * COLS; i++)
    values[i] = (float) (1000 * (i % COLS) + (1 + i % COLS) * g_rand_double (generator));
  if (!run (values, &error))
    {
      g_printerr ("standardize: %s\n", error->message);
      return 1;
    }
  for (int col = 0; col < COLS; col++)
    {
      double mean = 0, variance = 0;

      for (int i = col; i < ROWS * COLS; i += COLS)
        {
          mean += values[i] / (double) ROWS;
          variance += values[i] * values[i] / (double) ROWS;
        }
      n_wrong += !(ABS (mean) < 1e-5 && ABS (variance - 1) < 1e-5);
    }
  g_print ("%d columns of %d lack the mean 0 or the variance 1.\n", n_wrong, COLS);
  return n_wrong > 0;
}
