/* Least-significant-digit radix sort in portable OpenCL, two launches to a pass.  Each work-group
 * has one chunk.  Digits are short, so that every work-item can have its own counters: that is how
 * a tile is ranked stably without warp instructions. */

#define COPIES (GROUP < 32 ? GROUP : 32)

KERNEL
sort_count (global const void *source, global uint *table, ulong n, ulong chunk, KEY flip,
            uint shift)
{
  local uint counters[RADIX * COPIES];
  global const KEY *keys = source;
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

  for (uint k = LID; k < RADIX * COPIES; k += GROUP)
    counters[k] = 0;
  SYNC ();
  for (; end - begin >= TILE; begin += TILE)
    {
      KEY mine[ITEMS];

      EACH_ITEM (k)
        mine[k] = keys[begin + LID + k * GROUP];
      EACH_ITEM (k)
        atomic_inc (counters + DIGIT (mine[k]) * COPIES + LID % COPIES);
    }
  for (ulong i = begin + LID; i < end; i += GROUP)
    atomic_inc (counters + DIGIT (keys[i]) * COPIES + LID % COPIES);
  SYNC ();
  for (uint d = LID; d < RADIX; d += GROUP)
    {
      uint sum = 0;

      for (uint k = 0; k < COPIES; k++)
        sum += counters[d * COPIES + k];
      table[get_group_id (0) * RADIX + d] = sum;
    }
}

/* Counters lie digit by digit, and within a digit work-item by work-item, so that their scan is the
 * sorted order.  A gap after every RADIX of them staggers the banks. */
#define PADDED(k) ((k) + (k) / RADIX * 2)
#define COUNTER(digit, item) counters[PADDED ((digit) *GROUP + (item))]

KERNEL
sort_move (global const void *source_keys, global const void *source_values,
           global void *target_keys, global void *target_values, global const uint *table, ulong n,
           ulong chunk, KEY flip, uint shift)
{
  local ushort counters[PADDED (RADIX * GROUP)];
  local KEY tile_keys[TILE];
  local PAYLOAD tile_values[PAIRS ? TILE : 1];
  local ulong totals[RADIX];
  local ulong next[RADIX];
  local Acc scratch[SCRATCH];
  global const KEY *keys = source_keys;
  global const PAYLOAD *values = source_values;
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

  for (uint d = LID; d < RADIX; d += GROUP)
    {
      ulong before = 0;
      ulong all = 0;

#pragma unroll 8
      for (uint group = 0; group < get_num_groups (0); group++)
        {
          uint count = table[group * RADIX + d];

          before += group < get_group_id (0) ? count : 0;
          all += count;
        }
      next[d] = before;
      totals[d] = all;
    }
  SYNC ();
  for (uint d = LID; d < RADIX; d += GROUP)
    for (uint lower = 0; lower < d; lower++)
      next[d] += totals[lower];

  for (; begin < end; begin += TILE)
    {
      uint valid = min (end - begin, (ulong) TILE);
      local ushort *segment = counters + PADDED (LID * RADIX);
      KEY mine[ITEMS];
      uint places[ITEMS];
      uint sum = 0;
      uint all;

      SYNC ();
      EACH (d, RADIX)
        COUNTER (d, LID) = 0;
      EACH_ITEM (k)
        mine[k] = LID * ITEMS + k < valid ? keys[begin + LID * ITEMS + k] : LAST_KEY (flip);
      /* Without volatile, PoCL 7 moves this load past the barriers, behind the counters' scan. */
      EACH_ITEM (k)
        places[k] = (*(volatile local ushort *) &COUNTER (DIGIT (mine[k]), LID))++;
      SYNC ();
      EACH (k, RADIX)
        sum += segment[k];
      sum = group_scan (sum, &all, scratch);
      EACH (k, RADIX)
        {
          uint count = segment[k];

          segment[k] = sum;
          sum += count;
        }
      SYNC ();
      EACH_ITEM (k)
        {
          uint place = places[k] + COUNTER (DIGIT (mine[k]), LID);

          tile_keys[place] = mine[k];
          if (PAIRS && LID * ITEMS + k < valid)
            tile_values[place] = values[begin + LID * ITEMS + k];
        }
      SYNC ();
      EACH_ITEM (k)
        {
          uint place = LID + k * GROUP;
          KEY key = tile_keys[place];
          ulong at = next[DIGIT (key)] + (place - COUNTER (DIGIT (key), 0));

          if (place < valid)
            ((global KEY *) target_keys)[at] = key;
          if (PAIRS && place < valid)
            ((global PAYLOAD *) target_values)[at] = tile_values[place];
        }
      SYNC ();
      for (uint d = LID; d < RADIX; d += GROUP)
        next[d] += (d + 1 < RADIX ? COUNTER (d + 1, 0) : TILE) - COUNTER (d, 0);
    }
}
