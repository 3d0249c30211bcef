/* Kernels that show which work-items ran. */
kernel void
mark (global int *visits, ulong width, ulong height)
{
  atomic_inc (
      &visits[(get_global_id (2) * height + get_global_id (1)) * width + get_global_id (0)]);
}

/* Each work-item checks the size of the grid, and the first one reports its group. */
kernel void
survey (global int *out, ulong expected)
{
  if (get_global_size (0) * get_global_size (1) * get_global_size (2) == expected)
    atomic_inc (&out[0]);
  if (get_global_id (0) + get_global_id (1) + get_global_id (2) == 0)
    {
      out[1] = get_local_size (0) * get_local_size (1) * get_local_size (2);
      out[2] = get_work_dim ();
    }
}

kernel __attribute__ ((reqd_work_group_size (4, 2, 1))) void
fixed (global int *out)
{
  if (get_global_id (0) + get_global_id (1) == 0)
    *out = get_local_size (0) * 10 + get_local_size (1);
}

kernel void
total (global const int *x, global int *sum)
{
  atomic_add (sum, x[get_global_id (0)]);
}

kernel void
fill (global int *x, int value)
{
  x[get_global_id (0)] = value;
}
