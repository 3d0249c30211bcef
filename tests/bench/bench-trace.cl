kernel void
stamp (global int *x, int value)
{
  x[get_global_id (0)] = value;
}
