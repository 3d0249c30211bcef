/* A pixel of a grey picture.  Past the border, the nearest one. */
float
at (global const uchar *grey, int x, int y, int width, int height)
{
  return grey[clamp (y, 0, height - 1) * (size_t) width + clamp (x, 0, width - 1)];
}

/* A 5 x 5 binomial blur. */
kernel void
blur (global const uchar *grey, global float *smooth, int width, int height)
{
  const float weights[] = { 1, 4, 6, 4, 1 };
  int x = get_global_id (0), y = get_global_id (1);
  float sum = 0;

  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++)
      sum += weights[i + 2] * weights[j + 2] * at (grey, x + i, y + j, width, height);
  smooth[y * (size_t) width + x] = sum / 256;
}

/* The length of the gradient, by Sobel's operator. */
kernel void
sobel (global const float *smooth, global uchar *edges, int width, int height)
{
  int x = get_global_id (0), y = get_global_id (1);
  float2 gradient = 0;

  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      gradient +=
          (float2) (i * (2 - j * j), j * (2 - i * i))
          * smooth[clamp (y + j, 0, height - 1) * (size_t) width + clamp (x + i, 0, width - 1)];
  edges[y * (size_t) width + x] = convert_uchar_sat_rte (length (gradient));
}
