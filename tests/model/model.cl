kernel void
set (global uint *x, uint n, uint salt)
{
  uint i = get_global_id (0);

  if (i < n)
    x[i] = salt + i;
}

kernel void
blend (global uint *x, uint n, global const uint *y, uint m, uint salt)
{
  uint i = get_global_id (0);

  if (i < n)
    x[i] = x[i] * 3 + y[i % m] + salt;
}

/* A pixel's four bytes are one uint, since a device need not have images of one channel. */
#if IMAGES
kernel void
paint (write_only image2d_t image, uint n, uint salt)
{
  uint i = get_global_id (0), width = get_image_width (image);

  if (i < n)
    write_imageui (image, (int2) (i % width, i / width), convert_uint4 (as_uchar4 (salt + i)));
}

kernel void
sample (global uint *x, uint n, read_only image2d_t image, uint m, uint salt)
{
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  uint i = get_global_id (0), width = get_image_width (image);

  if (i < n)
    x[i] = x[i] * 3
           + as_uint (convert_uchar4 (
               read_imageui (image, nearest, (int2) (i % m % width, i % m / width))))
           + salt;
}
#endif
