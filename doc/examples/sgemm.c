/* CLBlast's matrix product on clwrap arrays.
 *
 * A loan makes an array current on the device and gives its cl_mem and offset, which is what BLAS
 * libraries take.  Once the loan is returned, the array knows that the device has changed it.
 *
 * Build it with the pkg-config modules clwrap and clblast. */
#include <clwrap/interop.h>

#include <clblast_c.h>
#include <math.h>

#define M 24
#define N 40
#define K 32

/* c = a b + c */
static gboolean
multiply_add (ClwrapContext *context, ClwrapArray *a, ClwrapArray *b, ClwrapArray *c,
              GError **error)
{
  cl_command_queue queue = clwrap_context_get_cl_queue (context);
  gsize m = clwrap_array_get_rows (c), n = clwrap_array_get_cols (c), k = clwrap_array_get_cols (a);
  g_autoptr (ClwrapLoan) left = NULL;
  g_autoptr (ClwrapLoan) right = NULL;
  g_autoptr (ClwrapLoan) sum = NULL;
  CLBlastStatusCode status;

  if (!(left = clwrap_array_borrow (a, context, CLWRAP_READ, error))
      || !(right = clwrap_array_borrow (b, context, CLWRAP_READ, error))
      || !(sum = clwrap_array_borrow (c, context, CLWRAP_READ_WRITE, error)))
    return FALSE;
  /* A borrowed view lies packed, so the leading dimension is its number of columns. */
  status =
      CLBlastSgemm (CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1,
                    clwrap_loan_get_buffer (left), clwrap_loan_get_offset (left), k,
                    clwrap_loan_get_buffer (right), clwrap_loan_get_offset (right), n, 1,
                    clwrap_loan_get_buffer (sum), clwrap_loan_get_offset (sum), n, &queue, NULL);
  if (status != CLBlastSuccess)
    g_set_error (error, CLWRAP_ERROR, CLWRAP_ERROR_DRIVER, "CLBlast gave status %d", status);
  return status == CLBlastSuccess;
}

/* Adds to all but the first row of c, from all but the first row of a and the left half of b. */
static gboolean
compute (float a[M][K], float b[K][2 * N], float c[M][N], GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) all_a = NULL;
  g_autoptr (ClwrapArray) all_c = NULL;
  g_autoptr (ClwrapArray) part_a = NULL;
  g_autoptr (ClwrapArray) part_b = NULL;
  g_autoptr (ClwrapArray) part_c = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (all_a = clwrap_array_wrap_2d (context, CLWRAP_FLOAT, M, K, 0, a, NULL, NULL, error))
         && (all_c = clwrap_array_wrap_2d (context, CLWRAP_FLOAT, M, N, 0, c, NULL, NULL, error))
         && (part_a = clwrap_array_view_2d (all_a, 1, 0, M - 1, K, error))
         && (part_b =
                 clwrap_array_wrap_2d (context, CLWRAP_FLOAT, K, N, 2 * N, b, NULL, NULL, error))
         && (part_c = clwrap_array_view_2d (all_c, 1, 0, M - 1, N, error))
         && multiply_add (context, part_a, part_b, part_c, error)
         && clwrap_array_fetch (all_c, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, error);
}

static void
fill (float *matrix, gsize length)
{
  for (gsize i = 0; i < length; i++)
    matrix[i] = sinf ((float) (i * length % 1009));
}

int
main (void)
{
  static float a[M][K], b[K][2 * N], c[M][N], expected[M][N];
  g_autoptr (GError) error = NULL;
  int wrong = 0;

  fill ((float *) a, M * K);
  fill ((float *) b, K * 2 * N);
  fill ((float *) c, M * N);
  memcpy (expected, c, sizeof c);
  for (int row = 1; row < M; row++)
    for (int col = 0; col < N; col++)
      for (int i = 0; i < K; i++)
        expected[row][col] += a[row][i] * b[i][col];

  if (!compute (a, b, c, &error))
    {
      g_printerr ("sgemm: %s\n", error->message);
      return 1;
    }
  for (int row = 0; row < M; row++)
    for (int col = 0; col < N; col++)
      wrong += !(fabsf (c[row][col] - expected[row][col]) < 1e-4f);
  g_print ("%d of %d elements differ from plain C.\n", wrong, M * N);
  return wrong > 0;
}
