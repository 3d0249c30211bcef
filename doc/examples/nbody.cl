/* Leapfrog steps for bodies that attract each other.  A position's w is the body's mass.  The
 * precision mode decides what `real` is. */

kernel void
kick (global const real4 *positions, global real4 *velocities, real softening, real dt)
{
  const real3 here = positions[get_global_id (0)].xyz;
  real3 pull = 0.0;

  for (size_t j = 0; j < get_global_size (0); j++)
    {
      real3 apart = positions[j].xyz - here;
      real squared = dot (apart, apart) + softening * softening;

      pull += apart * (positions[j].w / (squared * sqrt (squared)));
    }
  velocities[get_global_id (0)].xyz += pull * dt;
}

kernel void
drift (global real4 *positions, global const real4 *velocities, real dt)
{
  positions[get_global_id (0)].xyz += velocities[get_global_id (0)].xyz * (dt / 2);
}
