/* A stable merge sort; see merge-plan.cl.  Each work-group has `share` neighbouring tiles.  The
 * binary searches for a batch of them are made side by side, since each is a long chain of loads.
 * `step` counts the launches. */

#define BATCH ((GROUP + 3) / 4)

/* If SEGMENTED, it leaves the segment at each tile's plain cut in `tile_segments`. */
KERNEL
sort_tiles (SIDE_PARAMS, OFFSET_PARAMS, global ulong *tile_segments, ulong tiles, ulong share,
            uint step, ORDER_PARAMS)
{
  DECLARE_SHARED
  local ulong found[BATCH + 1];
  ulong batch = get_group_id (0) * share, end = min (tiles, batch + share);

  for (; batch < end; batch += BATCH)
    {
      uint count = min (end - batch, (ulong) BATCH);

      for (uint k = LID; k <= count; k += GROUP)
        {
          found[k] =
              find_segment (plain_cut (batch + k, OFFSET_ARGS), 0, segments - 1, OFFSET_ARGS);
          if (SEGMENTED && k < count)
            tile_segments[batch + k] = found[k];
        }
      SYNC ();
      for (uint k = 0; k < count; k++)
        {
          sort_tile (find_cut (batch + k, found[k], OFFSET_ARGS),
                     find_cut (batch + k + 1, found[k + 1], OFFSET_ARGS), found[k], found[k + 1],
                     SHARED_ARGS SIDE_ARGS, OFFSET_ARGS, ORDER_ARGS);
          SYNC ();
        }
    }
}

/* A cut within a segment stands for the piece after it, and the first also for the piece before. */
KERNEL
merge_tiles (SIDE_PARAMS, OFFSET_PARAMS, global const ulong *tile_segments, ulong tiles,
             ulong share, uint step, ORDER_PARAMS)
{
  DECLARE_SHARED
  local Merge merges[2 * BATCH];
  local uint planned;
  uint pass = step - 1;
  ulong batch = get_group_id (0) * share, end = min (tiles, batch + share);

  for (; batch < end; batch += BATCH)
    {
      if (LID == 0)
        planned = 0;
      SYNC ();
      for (uint k = LID; k < 2 * min (end - batch, (ulong) BATCH); k += GROUP)
        {
          ulong tile = batch + k / 2, is_before = k % 2;
          Segment segment = segment_at (SEGMENTED ? tile_segments[tile] : 0, OFFSET_ARGS);

          if (tile > segment.first_tile && tile <= segment.last_tile
              && pass < count_passes (segment) && (!is_before || tile == segment.first_tile + 1))
            merges[atomic_inc (&planned)] = plan_merge (
                segment, tile - segment.first_tile - is_before, pass, SIDE_ARGS, ORDER_ARGS);
        }
      SYNC ();
      for (uint k = 0; k < planned; k++)
        {
          merge_piece (merges[k], SHARED_ARGS SIDE_ARGS, ORDER_ARGS);
          SYNC ();
        }
      SYNC ();
    }
}
