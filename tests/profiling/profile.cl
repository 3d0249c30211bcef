kernel void
bump (global int *x)
{
  x[get_global_id (0)]++;
}

/* Only the first work-item is slow. */
kernel void
spin (global uint *x, uint turns)
{
  uint value = x[get_global_id (0)];

  for (uint i = 0; i < (get_global_id (0) == 0 ? turns : 0); i++)
    value = value * value + 12345;
  x[get_global_id (0)] = value;
}
