/* C = A B, for square row-major matrices of any size.
 *
 * A work-group of GROUP_X by GROUP_Y work-items computes one tile of C, and each work-item PER_X by
 * PER_Y of its elements: next to each other if ADJACENT, else a work-group apart.  A and B pass
 * through local memory, DEPTH columns and rows at a time. */

#define TILE_X (GROUP_X * PER_X)
#define TILE_Y (GROUP_Y * PER_Y)

#if ADJACENT
#define COLUMN(i) (x * PER_X + (i))
#define ROW(j) (y * PER_Y + (j))
#else
#define COLUMN(i) (x + GROUP_X * (i))
#define ROW(j) (y + GROUP_Y * (j))
#endif

kernel __attribute__ ((reqd_work_group_size (GROUP_X, GROUP_Y, 1))) void
matmul (int n, global const float *restrict a, global const float *restrict b,
        global float *restrict c)
{
  local float a_tile[TILE_Y][DEPTH], b_tile[DEPTH][TILE_X];
  const int x = get_local_id (0), y = get_local_id (1);
  const int left = get_group_id (0) * TILE_X, top = get_group_id (1) * TILE_Y;
  float sums[PER_Y][PER_X] = { { 0 } };

  for (int start = 0; start < n; start += DEPTH)
    {
      for (int i = y * GROUP_X + x; i < TILE_Y * DEPTH; i += GROUP_X * GROUP_Y)
        {
          int row = top + i / DEPTH, column = start + i % DEPTH;

          a_tile[i / DEPTH][i % DEPTH] = row < n && column < n ? a[row * n + column] : 0;
        }
      for (int i = y * GROUP_X + x; i < DEPTH * TILE_X; i += GROUP_X * GROUP_Y)
        {
          int row = start + i / TILE_X, column = left + i % TILE_X;

          b_tile[i / TILE_X][i % TILE_X] = row < n && column < n ? b[row * n + column] : 0;
        }
      barrier (CLK_LOCAL_MEM_FENCE);

      for (int k = 0; k < DEPTH; k++)
#pragma unroll
        for (int j = 0; j < PER_Y; j++)
#pragma unroll
          for (int i = 0; i < PER_X; i++)
            sums[j][i] += a_tile[ROW (j)][k] * b_tile[k][COLUMN (i)];
      barrier (CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
  for (int j = 0; j < PER_Y; j++)
#pragma unroll
    for (int i = 0; i < PER_X; i++)
      if (top + ROW (j) < n && left + COLUMN (i) < n)
        c[(top + ROW (j)) * n + left + COLUMN (i)] = sums[j][i];
}
