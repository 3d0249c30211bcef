/* The step of doc/examples/heat.cl, followed by `ticks` small steps of radiative cooling. */
kernel void
diffuse (global const float *now, global float *next, int ticks)
{
  int x = get_global_id (0), y = get_global_id (1), cols = get_global_size (0);
  global const float *row = now + (y + 1) * cols;
  float around = row[x - cols] + row[x + cols] + row[max (x - 1, 0)] + row[min (x + 1, cols - 1)];
  float heat = row[x] + 0.2f * (around - 4 * row[x]);

  for (int tick = 0; tick < ticks; tick++)
    heat -= 1e-5f * heat * heat * heat * heat;
  next[y * cols + x] = heat;
}
