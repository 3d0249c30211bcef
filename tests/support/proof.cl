typedef int number;

typedef struct
{
  int first, step, unused;
} Line;

kernel void
count (global number *x, Line line)
{
  x[get_global_id (0)] = line.first + line.step * (int) get_global_id (0);
}

kernel void
add (global int *x, global const int *y, int amount, local int *scratch)
{
  scratch[get_local_id (0)] = y[get_global_id (0)];
  x[get_global_id (0)] += scratch[get_local_id (0)] + amount;
}

kernel void
increment (global int *x)
{
  x[get_global_id (0)]++;
}

#ifdef __IMAGE_SUPPORT__
kernel void
look (read_only image2d_t image, sampler_t sampler, global int *x)
{
  int i = get_global_id (0), width = get_image_width (image);

  x[i] = as_int (convert_uchar4 (read_imageui (image, sampler, (int2) (i % width, i / width))));
}
#endif
