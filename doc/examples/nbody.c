/* An n-body simulation in float and in double, from one source, with a profile of each.
 *
 * Run it beside nbody.cl:  nbody [float|double]...
 * With no argument it runs in both, or says that the device has no fp64. */
#include <clwrap.h>
#include <float.h>
#include <math.h>

#define N_BODIES 128
#define STEPS 10
#define DT 0.01
#define SOFTENING 0.25

typedef double Vectors[N_BODIES][4];

typedef struct
{
  Vectors positions, velocities;
} Bodies;

/* The host keeps doubles, and converts them to and from whatever `real` is. */
static gboolean
exchange (ClwrapArray *array, Vectors vectors, ClwrapAccess access, GError **error)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (array, access, error);
  gboolean single = clwrap_array_get_element_type (array) == CLWRAP_FLOAT;

  for (gsize i = 0; mapping != NULL && i < N_BODIES * 4; i++)
    {
      float *floats = clwrap_mapping_get_data (mapping);
      double *doubles = clwrap_mapping_get_data (mapping), *own = &vectors[i / 4][i % 4];

      if (access == CLWRAP_READ)
        *own = single ? floats[i] : doubles[i];
      else if (single)
        floats[i] = (float) *own;
      else
        doubles[i] = *own;
    }
  return mapping != NULL;
}

static gboolean
simulate (ClwrapContext *context, ClwrapPrecision precision, Bodies *bodies, GError **error)
{
  const ClwrapType real = clwrap_precision_get_real_type (precision);
  const ClwrapRange all = clwrap_range_1d (N_BODIES);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kick = NULL;
  g_autoptr (ClwrapKernel) drift = NULL;
  g_autoptr (ClwrapArray) positions = NULL;
  g_autoptr (ClwrapArray) velocities = NULL;
  gboolean ok;

  clwrap_build_options_set_precision (options, precision);
  ok = (program = clwrap_program_new_from_file (context, "nbody.cl", options, error))
       && (kick = clwrap_kernel_new (program, "kick", error))
       && (drift = clwrap_kernel_new (program, "drift", error))
       && (positions = clwrap_array_new (context, real, N_BODIES * 4, error))
       && (velocities = clwrap_array_new (context, real, N_BODIES * 4, error))
       && exchange (positions, bodies->positions, CLWRAP_OVERWRITE, error)
       && exchange (velocities, bodies->velocities, CLWRAP_OVERWRITE, error);

  /* Numbers convert to the parameter's type, so these calls are the same in both modes. */
  clwrap_profile_begin_region ("all steps");
  for (int step = 0; ok && step < STEPS; step++)
    ok = clwrap_kernel_run (drift, all, error, positions, velocities, DT)
         && clwrap_kernel_run (kick, all, error, positions, velocities, SOFTENING, DT)
         && clwrap_kernel_run (drift, all, error, positions, velocities, DT);
  ok = ok && exchange (positions, bodies->positions, CLWRAP_READ, error);
  clwrap_profile_end_region ();
  return ok;
}

static void
drift_in_c (Bodies *bodies)
{
  for (int i = 0; i < N_BODIES; i++)
    for (int axis = 0; axis < 3; axis++)
      bodies->positions[i][axis] += bodies->velocities[i][axis] * DT / 2;
}

static void
kick_in_c (Bodies *bodies)
{
  for (int i = 0; i < N_BODIES; i++)
    for (int j = 0; j < N_BODIES; j++)
      {
        const double *here = bodies->positions[i], *there = bodies->positions[j];
        double distance = hypot (hypot (there[0] - here[0], there[1] - here[1]),
                                 hypot (there[2] - here[2], SOFTENING));

        for (int axis = 0; axis < 3; axis++)
          bodies->velocities[i][axis] +=
              (there[axis] - here[axis]) * there[3] / pow (distance, 3) * DT;
      }
}

/* Returns the largest distance, along an axis, from where plain C puts a body; or -1. */
static double
compare (ClwrapContext *context, ClwrapPrecision precision, GError **error)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Bodies bodies, expected;
  double worst = 0;

  for (int i = 0; i < N_BODIES; i++)
    for (int axis = 0; axis < 4; axis++)
      {
        bodies.positions[i][axis] = axis < 3 ? g_rand_double_range (random, -1, 1) : 1.0 / N_BODIES;
        bodies.velocities[i][axis] = g_rand_double_range (random, -0.5, 0.5);
      }
  expected = bodies;
  if (!simulate (context, precision, &bodies, error))
    return -1;
  for (int step = 0; step < STEPS; step++)
    {
      drift_in_c (&expected);
      kick_in_c (&expected);
      drift_in_c (&expected);
    }
  for (int i = 0; i < N_BODIES * 4; i++)
    {
      double distance = fabs (bodies.positions[i / 4][i % 4] - expected.positions[i / 4][i % 4]);

      worst = isnan (distance) ? INFINITY : MAX (worst, distance);
    }
  return worst;
}

static gboolean
report (ClwrapContext *context, ClwrapPrecision precision, gboolean *close, GError **error)
{
  g_autoptr (ClwrapProfile) profile = clwrap_profile_start (NULL, error);
  g_autofree char *summary = NULL;
  double worst;

  if (profile == NULL || (worst = compare (context, precision, error)) < 0
      || !clwrap_profile_stop (profile, error))
    return FALSE;
  summary = clwrap_profile_format_summary (profile);
  g_print ("In %s, the bodies end within %.1e of plain C.\n%s\n",
           clwrap_type_get_name (clwrap_precision_get_real_type (precision)), worst, summary);
  *close =
      *close && worst < 100 * (precision == CLWRAP_PRECISION_FLOAT ? FLT_EPSILON : DBL_EPSILON);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = clwrap_context_new (NULL, &error);
  gboolean close = TRUE;

  for (char **name = argc > 1 ? argv + 1 : (char *[]){ "float", "double", NULL };
       error == NULL && *name != NULL; name++)
    {
      ClwrapPrecision precision = clwrap_precision_from_name (*name);

      if (precision != CLWRAP_PRECISION_FLOAT && precision != CLWRAP_PRECISION_DOUBLE)
        {
          g_printerr ("Usage: nbody [float|double]...\n");
          return 2;
        }
      report (context, precision, &close, &error);
    }
  if (error == NULL)
    return !close;
  g_printerr ("nbody: %s\n", error->message);
  return !close || argc > 1 || error->code != CLWRAP_ERROR_UNSUPPORTED;
}
