/* The kernels of clwrap selftest. */

typedef int cell;

typedef struct
{
  char sign;
  short offset;
  int factor;
} Line;

kernel void
add (global cell *x, int amount)
{
  x[get_global_id (0)] += amount;
}

kernel void
apply_line (global const int *x, Line line, global int *y)
{
  size_t i = get_global_id (0);

  y[i] = line.sign * (line.factor * x[i] + line.offset);
}

/* Reverses the part of x that each work-group has. */
kernel void
reverse_groups (global int *x, local int *part)
{
  size_t place = get_local_id (0);

  part[place] = x[get_global_id (0)];
  barrier (CLK_LOCAL_MEM_FENCE);
  x[get_global_id (0)] = part[get_local_size (0) - 1 - place];
}

#if IMAGES
kernel void
read_pixels (read_only image2d_t image, sampler_t sampler, global int *x)
{
  int2 place = (int2) (get_global_id (0), get_global_id (1));

  x[place.y * get_image_width (image) + place.x] =
      as_int (convert_uchar4 (read_imageui (image, sampler, place)));
}
#endif
