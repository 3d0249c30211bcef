/* y = 2 x + y, or with `fresh` y = 2 x.  Only FLAW 0 and 1 are right, and 0 wastes time. */

#ifndef FLAW
#define FLAW 1
#endif
#if FLAW == 3
#error this candidate does not compile
#endif

kernel void
update (global const float *x, global float *y, int fresh)
{
  size_t i = get_global_id (0);
  uint waste = i;

  for (int turn = 0; turn < (FLAW == 0 ? 100 : 0); turn++)
    waste = waste * waste * 2 + 1;
  if (FLAW != 2)
    y[i] = 2 * x[i] + (fresh ? 0 : y[i]) + (waste == 0x80000000);
  if (FLAW == 4 && i == 0)
    y[get_global_size (0)] = 0;
}

kernel void
add (global float *y, float amount)
{
  y[get_global_id (0)] += amount;
}
