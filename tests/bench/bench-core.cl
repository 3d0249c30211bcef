kernel void
step_up (uint step, global const uint *from, global uint *to, uint n)
{
  if (get_global_id (0) < n)
    to[get_global_id (0)] = from[get_global_id (0)] + step;
}

kernel void
increment (global uint *x)
{
  x[get_global_id (0)]++;
}

kernel void
set (global uint *x, uint value)
{
  x[get_global_id (0)] = value;
}

kernel void
successor (global const uint *from, global uint *to)
{
  to[get_global_id (0)] = from[get_global_id (0)] + 1;
}
