/* Kernels for the tests of clwrap run. */
kernel void
keep (global void *a, global void *b, global void *c, global void *d, global void *e,
      global void *f, global void *g, global void *h)
{
}

kernel void
saxpy (float a, global const float *x, global float *y)
{
  y[get_global_id (0)] += a * x[get_global_id (0)];
}

kernel void
sum (global const int *x, local int *scratch, global int *total)
{
  scratch[get_local_id (0)] = x[get_global_id (0)];
  barrier (CLK_LOCAL_MEM_FENCE);
  for (size_t i = 0; get_local_id (0) == 0 && i < get_local_size (0); i++)
    *total += scratch[i];
}

kernel void
shift (global float3 *points, float3 by)
{
  points[get_global_id (0)] += by;
}

typedef struct
{
  float x, speed;
  int id;
} Particle;

kernel void
move (global Particle *particles, Particle push)
{
  particles[get_global_id (0)].x += particles[get_global_id (0)].speed + push.speed;
}

#if ELEMENT_IS_COMPLEX
kernel void
square (global const element *z, global element *out)
{
  out[get_global_id (0)] = element_mul (z[get_global_id (0)], z[get_global_id (0)]);
}

kernel void
scale (element factor, global element *z)
{
  z[get_global_id (0)] = element_mul (factor, z[get_global_id (0)]);
}
#endif
