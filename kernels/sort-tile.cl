/* Sorts up to a tile of keys in place, with one work-group, by merging in local memory.  Each
 * work-item has `each` neighbouring places, as few as will do.  That number is odd, as ITEMS is,
 * which staggers the banks.  Places past the end hold the last possible key, and since the sort is
 * stable they stay there.  Values move once, at the end; until then a key has its first index
 * beside it. */

#define PRECEDES(a, b) (rank_of (a, flip) < rank_of (b, flip))

/* Odd-even transposition. */
FUNCTION void
sort_own_keys (KEY *mine, uint *sources, uint each, KEY flip)
{
#pragma unroll 1
  for (uint round = 0; round < each; round += 2)
    EACH (step, ITEMS - 1)
      {
        uint k = step < ITEMS / 2 ? 2 * step : 2 * (step - ITEMS / 2) + 1;
        KEY a = mine[k], b = mine[k + 1];
        uint of_a = sources[k], of_b = sources[k + 1];
        bool swaps = PRECEDES (b, a);

        mine[k] = swaps ? b : a;
        mine[k + 1] = swaps ? a : b;
        sources[k] = swaps ? of_b : of_a;
        sources[k + 1] = swaps ? of_a : of_b;
      }
}

/* How many of the first `count` keys of a merge come from the left one of two adjacent runs. */
FUNCTION uint
count_from_left (local const KEY *left, uint run, uint count, KEY flip)
{
  uint low = count - min (count, run), high = min (count, run);

  while (low < high)
    {
      uint middle = (low + high) / 2;

      if (PRECEDES (left[run + count - 1 - middle], left[middle]))
        high = middle;
      else
        low = middle + 1;
    }
  return low;
}

KERNEL
sort_tile (global void *all_keys, global void *all_values, uint n, KEY flip)
{
  /* A merge reads one key past a run that it has used up. */
  local KEY tile_keys[TILE + 1];
  local ushort tile_sources[PAIRS ? TILE : 1];
  global KEY *keys = all_keys;
  uint each = (n + GROUP - 1) / GROUP | 1, first = LID * each;
  uint valid = min (each, n - min (n, first));
  KEY mine[ITEMS];
  uint sources[ITEMS];

  EACH_ITEM (k)
    {
      mine[k] = k < valid ? keys[first + k] : LAST_KEY (flip);
      sources[k] = first + k;
    }
  sort_own_keys (mine, sources, each, flip);
  for (uint width = 1; width * each < n; width *= 2)
    {
      uint run = width * each, begin = (LID & -(2 * width)) * each;

      EACH_ITEM (k)
        if (k < each)
          {
            tile_keys[first + k] = mine[k];
            if (PAIRS)
              tile_sources[first + k] = sources[k];
          }
      SYNC ();

      uint left = begin + count_from_left (tile_keys + begin, run, first - begin, flip);
      uint right = begin + run + (first - left);
      KEY next_left = tile_keys[left], next_right = tile_keys[right];

      EACH_ITEM (k)
        if (k < each)
          {
            bool from_right = right < begin + 2 * run
                              && (left == begin + run || PRECEDES (next_right, next_left));
            uint at = from_right ? right : left;
            KEY next = tile_keys[at + 1];

            mine[k] = from_right ? next_right : next_left;
            if (PAIRS)
              sources[k] = tile_sources[at];
            next_left = from_right ? next_left : next;
            next_right = from_right ? next : next_right;
            left += !from_right;
            right += from_right;
          }
      SYNC ();
    }
  EACH_ITEM (k)
    if (k < valid)
      keys[first + k] = mine[k];

#if PAIRS
  global PAYLOAD *values = all_values;
  PAYLOAD my_values[ITEMS];

  /* With a condition in place of the limit, PoCL 6's compiler aborts. */
  EACH_ITEM (k)
    my_values[k] = values[min (sources[k], n - 1)];
  barrier (CLK_GLOBAL_MEM_FENCE);
  EACH_ITEM (k)
    if (k < valid)
      values[first + k] = my_values[k];
#endif
}
