/* Kernels that were written for one device.  All of their arithmetic is on integers. */

#define MIX(hash, value) ((hash) *31u + (uint) (value))

/* The range is n x 1 x 1, cols x n x 1 or cols x rows x n, and `width` is all but the n. */
uint
place_in_slice (void)
{
  return get_work_dim () == 1   ? 0
         : get_work_dim () == 2 ? get_global_id (0)
                                : get_global_id (1) * 5 + get_global_id (0);
}

int
slice_id (void)
{
  return get_global_id (get_work_dim () - 1);
}

/* Mixes the slices from `before` to `after` around its own, its id and a table's entry.  Beyond the
 * ends it wraps around, or takes nothing. */
kernel void
blend (global const uint *in, global uint *out, global const uint *table, int slices, int width,
       int before, int after, int cyclic, int accumulates)
{
  int slice = slice_id (), place = place_in_slice ();
  uint hash;

  if (slice >= slices || place >= width)
    return;
  hash = MIX (accumulates ? out[slice * width + place] : 0, slice);
  for (int k = slice - before; k <= slice + after; k++)
    if (cyclic || (k >= 0 && k < slices))
      hash = MIX (hash, in[(k % slices + slices) % slices * width + place]);
  out[slice * width + place] = hash + table[hash % 7];
}

/* The same on a matrix, for pieces that look like whole arrays.  `in` may have a border of rows at
 * its end. */
kernel void
blend_rows (global const uint *in, global uint *out, global const uint *table, int before,
            int after, int border, int accumulates)
{
  int row = get_global_id (1), col = get_global_id (0), cols = get_global_size (0);
  uint hash = accumulates ? out[row * cols + col] : 0;

  for (int k = max (row - before, 0); k <= row + after && k < get_global_size (1) + border; k++)
    hash = MIX (hash, in[k * cols + col]);
  out[row * cols + col] = hash + table[hash % 7];
}

kernel void
add (global int *array, int number)
{
  array[get_global_id (0)] += number;
}

kernel void
double_into (global const int *in, global int *out)
{
  out[get_global_id (0)] = 2 * in[get_global_id (0)];
}

kernel void
set_box (global int *matrix, int cols, int number)
{
  matrix[get_global_id (1) * cols + get_global_id (0)] = number;
}

/* Reverses each work-group's elements, and notes its size. */
kernel void
reverse_groups (global int *array, global int *sizes)
{
  local int shared[256];
  size_t size = get_local_size (0);

  shared[get_local_id (0)] = array[get_global_id (0)];
  barrier (CLK_LOCAL_MEM_FENCE);
  array[get_global_id (0)] = shared[size - 1 - get_local_id (0)];
  sizes[get_global_id (0)] = size;
}

kernel void
note_width (global int *matrix)
{
  matrix[get_global_id (1) * get_global_size (0) + get_global_id (0)] = get_num_groups (0) > 0;
}

int
my_group (void)
{
  return get_group_id (0);
}

kernel void
note_group (global int *array)
{
  array[get_global_id (0)] = my_group ();
}

kernel void
note_any_size (global int *array, int axis)
{
  array[get_global_id (0)] = get_global_size (axis);
}

#define ASK(what) get_##what (0)

kernel void
note_by_pasting (global int *array)
{
  array[get_global_id (0)] = ASK (global_size);
}
