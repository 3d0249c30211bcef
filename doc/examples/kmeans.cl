kernel void
label_points (global const float2 *points, global const float2 *centres, uint k,
              global uint *labels)
{
  float2 point = points[get_global_id (0)];
  float least = INFINITY;
  uint label = 0;

  for (uint i = 0; i < k; i++)
    {
      float2 gap = point - centres[i];

      if (dot (gap, gap) < least)
        {
          least = dot (gap, gap);
          label = i;
        }
    }
  labels[get_global_id (0)] = label;
}

/* Work-item (slice, cluster) adds up the cluster's points in that slice: x, y and their number. */
kernel void
sum_slices (global const float2 *points, global const uint *labels, uint n, global float4 *sums)
{
  uint slice = get_global_id (0), n_slices = get_global_size (0), cluster = get_global_id (1);
  float4 sum = 0;

  for (uint i = slice; i < n; i += n_slices)
    if (labels[i] == cluster)
      sum += (float4) (points[i], 1, 0);
  sums[cluster * n_slices + slice] = sum;
}
