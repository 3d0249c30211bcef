/* The bounding box and the kinetic energy of an array of structs, in one pass and with no kernel.
 */
#include <clwrap.h>
#include <math.h>

#define N_PARTICLES 100000

typedef struct
{
  float x, y, z;
} Vector;

typedef struct
{
  Vector pos, vel;
  float mass;
} Particle;

typedef struct
{
  float low[4], high[4];
  float energy;
} Summary;

static gboolean
summarize (Particle *particles, Summary *summary, GError **error)
{
  const ClwrapDescription *vector = clwrap_describe (Vector, NULL, x, y, z);
  const ClwrapDescription *particle =
      clwrap_describe (Particle, NULL, (pos, vector), (vel, vector), mass);
  const ClwrapType float4 = CLWRAP_VECTOR (CLWRAP_FLOAT, 4);
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) all = NULL;
  g_autoptr (ClwrapArray) low = NULL;
  g_autoptr (ClwrapArray) high = NULL;
  g_autoptr (ClwrapArray) energy = NULL;

  if (!(context = clwrap_context_new (NULL, error))
      || !(all = clwrap_array_new_copy (context, CLWRAP_STRUCT (Particle), N_PARTICLES, particles,
                                        error))
      || !clwrap_array_set_description (all, particle, error)
      || !(low = clwrap_array_new (context, float4, 1, error))
      || !(high = clwrap_array_new (context, float4, 1, error))
      || !(energy = clwrap_array_new (context, CLWRAP_FLOAT, 1, error)))
    return FALSE;

  const ClwrapOutput results[] = {
    { low, "xyz (a.pos)", CLWRAP_OP_MIN },
    { high, "xyz (a.pos)", CLWRAP_OP_MAX },
    { energy, "a.mass * dot (xyz (a.vel), xyz (a.vel)) / 2", CLWRAP_OP_SUM },
  };

  return clwrap_reduce_many (
             context, results, G_N_ELEMENTS (results), CLWRAP_OVER_ALL, error, all,
             clwrap_helpers ("float4 xyz (Vector v) { return (float4) (v.x, v.y, v.z, 0); }"))
         && clwrap_array_read (low, 0, 1, summary->low, error)
         && clwrap_array_read (high, 0, 1, summary->high, error)
         && clwrap_array_read (energy, 0, 1, &summary->energy, error);
}

static gboolean
agrees_with_c (const Particle *particles, const Summary *summary)
{
  float low[3] = { INFINITY, INFINITY, INFINITY }, high[3] = { -INFINITY, -INFINITY, -INFINITY };
  gboolean agrees = TRUE;
  double energy = 0;

  for (const Particle *p = particles; p < particles + N_PARTICLES; p++)
    {
      const float pos[3] = { p->pos.x, p->pos.y, p->pos.z };

      for (int k = 0; k < 3; k++)
        {
          low[k] = MIN (low[k], pos[k]);
          high[k] = MAX (high[k], pos[k]);
        }
      energy += p->mass * (p->vel.x * p->vel.x + p->vel.y * p->vel.y + p->vel.z * p->vel.z) / 2;
    }
  for (int k = 0; k < 3; k++)
    agrees = agrees && low[k] == summary->low[k] && high[k] == summary->high[k];
  return agrees && ABS (summary->energy - energy) < 1e-5 * energy;
}

static float
draw (GRand *generator, double low, double high)
{
  return (float) g_rand_double_range (generator, low, high);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GRand) generator = g_rand_new_with_seed (1);
  g_autofree Particle *particles = g_new (Particle, N_PARTICLES);
  Summary summary;
  gboolean agrees;

  for (Particle *p = particles; p < particles + N_PARTICLES; p++)
    {
      p->pos =
          (Vector){ draw (generator, -1, 1), draw (generator, 0, 5), draw (generator, -9, -7) };
      p->vel =
          (Vector){ draw (generator, -1, 1), draw (generator, -1, 1), draw (generator, -1, 1) };
      p->mass = draw (generator, 1, 3);
    }
  if (!summarize (particles, &summary, &error))
    {
      g_printerr ("particles: %s\n", error->message);
      return 1;
    }
  agrees = agrees_with_c (particles, &summary);
  g_print (
      "The box reaches from (%.3f, %.3f, %.3f) to (%.3f, %.3f, %.3f), and the energy is %.1f.\n",
      summary.low[0], summary.low[1], summary.low[2], summary.high[0], summary.high[1],
      summary.high[2], summary.energy);
  g_print ("Plain C %s.\n", agrees ? "agrees" : "differs");
  return !agrees;
}
