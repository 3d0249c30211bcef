/* The step of doc/examples/heat.cl, followed by `ticks` small steps of radiative cooling.  The
 * work-items stride over the band, so that the host decides how much of a device they take. */
kernel void
diffuse (global const float *now, global float *next, int rows, int cols, int ticks)
{
  for (int i = get_global_id (0); i < rows * cols; i += get_global_size (0))
    {
      int x = i % cols;
      global const float *row = now + cols + i - x;
      float around =
          row[x - cols] + row[x + cols] + row[max (x - 1, 0)] + row[min (x + 1, cols - 1)];
      float heat = row[x] + 0.2f * (around - 4 * row[x]);

      for (int tick = 0; tick < ticks; tick++)
        heat -= 1e-5f * heat * heat * heat * heat;
      next[i] = heat;
    }
}
