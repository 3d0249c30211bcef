/* One step of heat diffusion in a band of rows.  `now` has one more row above the band and one
 * below it.  The left and right edges are insulated. */
kernel void
diffuse (global const float *now, global float *next, float rate)
{
  int x = get_global_id (0), y = get_global_id (1), cols = get_global_size (0);
  global const float *row = now + (y + 1) * cols;
  float around = row[x - cols] + row[x + cols] + row[max (x - 1, 0)] + row[min (x + 1, cols - 1)];

  next[y * cols + x] = row[x] + rate * (around - 4 * row[x]);
}
