/* For the tests of clwrap tune.  Only FLAW=0 is right. */
#if FLAW == 2
#error on purpose
#endif

kernel void
twice (global const float *x, global float *y)
{
  y[get_global_id (0)] = 2 * x[get_global_id (0)] + FLAW;
}
