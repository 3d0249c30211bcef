#include <clwrap.h>

/* In kernels.c, which `clwrap embed` writes. */
void add_kernels (ClwrapBuildOptions *options);

static gboolean
scale (int *xs, gsize n, GError **error)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;

  add_kernels (options);
  return (context = clwrap_context_new (NULL, error))
         && (program = clwrap_program_new_from_file (context, "kernels/scale.cl", options, error))
         && (kernel = clwrap_kernel_new (program, "scale", error))
         && clwrap_kernel_run (kernel, clwrap_range_1d (n), error, clwrap_host_inout (xs, n));
}

int
main (void)
{
  int xs[] = { 1, 2, 3, 4 };
  g_autoptr (GError) error = NULL;

  if (!scale (xs, G_N_ELEMENTS (xs), &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  g_print ("%d %d %d %d\n", xs[0], xs[1], xs[2], xs[3]);
  return 0;
}
