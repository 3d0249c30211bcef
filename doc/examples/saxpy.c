#include <clwrap.h>

static gboolean
saxpy (float a, const float *xs, float *ys, gsize n, GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) y = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (program = clwrap_program_new_from_file (context, "saxpy.cl", NULL, error))
         && (kernel = clwrap_kernel_new (program, "saxpy", error))
         && (y = clwrap_array_new_copy (context, CLWRAP_FLOAT, n, ys, error))
         && clwrap_kernel_run (kernel, clwrap_range_1d (n), error, a, clwrap_host_in (xs, n), y)
         && clwrap_array_read (y, 0, n, ys, error);
}

int
main (void)
{
  const float xs[] = { 1, 2, 3, 4 };
  float ys[] = { 10, 20, 30, 40 };
  g_autoptr (GError) error = NULL;

  if (!saxpy (2, xs, ys, G_N_ELEMENTS (ys), &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  g_print ("%g %g %g %g\n", ys[0], ys[1], ys[2], ys[3]);
  return 0;
}
