/* Stages of a photo pipeline, and kernels that show what a sampler does. */
constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

/* First, since Rusticl 22.3's compiler aborts on a sampler argument after a constant sampler. */
kernel void
sample (read_only image2d_t in, sampler_t sampler, float x, float y, global float4 *out)
{
  *out = read_imagef (in, sampler, (float2) (x, y));
}

kernel void
expose (read_only image2d_t in, write_only image2d_t out, int width, int height, float black,
        float gain)
{
  int2 at = (int2) (get_global_id (0), get_global_id (1));

  if (at.x < width && at.y < height)
    write_imagef (out, at, (read_imagef (in, nearest, at) - black) * gain);
}

kernel void
mix_channels (read_only image2d_t in, write_only image2d_t out, int width, int height,
              constant float4 *rows)
{
  int2 at = (int2) (get_global_id (0), get_global_id (1));
  float4 p = read_imagef (in, nearest, at);

  if (at.x < width && at.y < height)
    write_imagef (out, at, (float4) (dot (rows[0], p), dot (rows[1], p), dot (rows[2], p), p.w));
}

kernel void
sum_slices (read_only image3d_t in, global float4 *out)
{
  int x = get_global_id (0), y = get_global_id (1);

  for (int z = 0; z < get_image_depth (in); z++)
    out[y * get_image_width (in) + x] += read_imagef (in, nearest, (int4) (x, y, z, 0));
}

kernel void
negate (global float4 *pixels)
{
  pixels[get_global_id (0)] *= -1;
}
