/* Kernels for the tests of memory objects. */
kernel void
add (global int *x, int amount)
{
  x[get_global_id (0)] += amount;
}

kernel void
iota (global int *x, int first)
{
  x[get_global_id (0)] = first + get_global_id (0);
}

kernel void
copy (global const int *from, global int *to)
{
  to[get_global_id (0)] = from[get_global_id (0)];
}

kernel void
copy_without_const (global int *from, global int *to)
{
  to[get_global_id (0)] = from[get_global_id (0)];
}

kernel void
subtract (global const int *a, global const int *b, global int *out)
{
  out[get_global_id (0)] = a[get_global_id (0)] - b[get_global_id (0)];
}

kernel void
sum (global const int *x, int n, global int *total)
{
  for (int i = 0; i < n; i++)
    *total += x[i];
}

kernel void
twice (global float8 *x)
{
  x[get_global_id (0)] *= 2;
}

kernel void
poke (global uchar *bytes, ulong at)
{
  bytes[at]++;
}

kernel void
coordinates (global int *grid)
{
  size_t x = get_global_id (0), y = get_global_id (1), z = get_global_id (2);

  grid[(z * get_global_size (1) + y) * get_global_size (0) + x] = -(int) (100 * z + 10 * y + x);
}
