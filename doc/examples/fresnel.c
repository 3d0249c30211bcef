/* Complex arithmetic on the device, in both precisions, against C99's.  The kernel gives the light
 * that a thin film reflects, for many materials at once.
 *
 * Run it beside fresnel.cl. */
#include <clwrap.h>
#include <complex.h>
#include <float.h>
#include <math.h>

#define N 1024
#define THICKNESS 0.125 /* in wavelengths */

static double complex
reflect_in_c (double complex permittivity)
{
  double complex index = csqrt (permittivity), at_surface = (1 - index) / (1 + index);
  double complex round_trip = cexp (4 * G_PI * THICKNESS * I * index);

  return at_surface * (1 - round_trip) / (1 - at_surface * at_surface * round_trip);
}

/* C's complex numbers have the layout of the mode's element. */
static gboolean
reflect (ClwrapContext *context, ClwrapPrecision precision, gconstpointer permittivities,
         gpointer amplitudes, GError **error)
{
  const ClwrapType element = clwrap_precision_get_element_type (precision);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;

  clwrap_build_options_set_precision (options, precision);
  return (program = clwrap_program_new_from_file (context, "fresnel.cl", options, error))
         && (kernel = clwrap_kernel_new (program, "reflect", error))
         && clwrap_kernel_run (kernel, clwrap_range_1d (N), error,
                               clwrap_arg_host (element, permittivities, N, CLWRAP_READ), THICKNESS,
                               clwrap_arg_host (element, amplitudes, N, CLWRAP_OVERWRITE));
}

static int
count_wrong (const char *name, const double complex *permittivities,
             const double complex *amplitudes, double epsilon)
{
  double worst = 0;
  int wrong = 0;

  for (int i = 0; i < N; i++)
    {
      double distance = cabs (amplitudes[i] - reflect_in_c (permittivities[i]));

      wrong += !(distance < 32 * epsilon);
      worst = MAX (worst, distance);
    }
  g_print ("%d of %d amplitudes in %s differ from C99; the largest error is %.1e.\n", wrong, N,
           name, worst);
  return wrong;
}

static gboolean
compare (int *wrong, GError **error)
{
  static float complex small_in[N], small_out[N];
  static double complex in[N], out[N];
  g_autoptr (ClwrapContext) context = clwrap_context_new (NULL, error);

  /* From metals, whose real part is negative, to glass. */
  for (int i = 0; i < N; i++)
    in[i] = small_in[i] = (float) (i % 32 - 20) / 2 + (float) (i - i % 32 + 32) / 256 * I;
  if (context == NULL
      || !reflect (context, CLWRAP_PRECISION_COMPLEX_FLOAT, small_in, small_out, error))
    return FALSE;
  for (int i = 0; i < N; i++)
    out[i] = small_out[i];
  *wrong = count_wrong ("float complex", in, out, FLT_EPSILON);

  if (!clwrap_device_has (clwrap_context_get_device (context), "fp64"))
    g_print ("The device has no fp64.\n");
  else if (reflect (context, CLWRAP_PRECISION_COMPLEX_DOUBLE, in, out, error))
    *wrong += count_wrong ("double complex", in, out, DBL_EPSILON);
  else
    return FALSE;
  return TRUE;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  int wrong;

  if (compare (&wrong, &error))
    return wrong > 0;
  g_printerr ("fresnel: %s\n", error->message);
  return 1;
}
