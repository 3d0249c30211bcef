/* Sorting a tile and merging a piece on a CPU, straight from one side to the other. */

/* The longest list that is sorted by insertion. */
#define SHORT_LIST 8

#define SHARED_PARAMS
#define SHARED_ARGS
#define DECLARE_SHARED

#define MOVE(to, from)                      \
  {                                         \
    out[to] = in[from];                     \
    if (PAIRS)                              \
      out_payloads[to] = in_payloads[from]; \
  }

BODY void
merge_lists (ulong left, ulong left_end, ulong right, ulong right_end, ulong to, uint side,
             SIDE_PARAMS, ORDER_PARAMS)
{
  global const ITEM *restrict in = ITEMS_ON (side);
  global const PAYLOAD *restrict in_payloads = PAYLOADS_ON (side);
  global ITEM *restrict out = ITEMS_ON (!side);
  global PAYLOAD *restrict out_payloads = PAYLOADS_ON (!side);

  /* No branch depends on a comparison, which could not be predicted.  Each step waits for the last,
   * so a second chain of steps works from the far end, as long as the two cannot meet. */
  for (ulong steps; (steps = min (left_end - left, right_end - right) / 2) > 0;)
    FOR_MINOR (ulong last = to + left_end - left + right_end - right; steps > 0; steps--)
      {
        ulong from_right = PRECEDES (in[right], in[left]);
        ulong from_left = PRECEDES (in[right_end - 1], in[left_end - 1]);

        last--;
        MOVE (to, left ^ ((left ^ right) & -from_right))
        MOVE (last, (right_end ^ ((left_end ^ right_end) & -from_left)) - 1)
        to++;
        right += from_right;
        left += 1 - from_right;
        left_end -= from_left;
        right_end -= 1 - from_left;
      }
  FOR_MINOR (; left < left_end && right < right_end; to++)
    {
      ulong from_right = PRECEDES (in[right], in[left]);

      MOVE (to, left ^ ((left ^ right) & -from_right))
      right += from_right;
      left += 1 - from_right;
    }
  FOR_MINOR (ulong from = left < left_end ? left : right,
             end = left < left_end ? left_end : right_end;
             from < end; from++, to++)
    MOVE (to, from)
}

FUNCTION void
merge_piece (Merge merge, SIDE_PARAMS, ORDER_PARAMS)
{
  merge_lists (merge.left, merge.left + merge.left_length, merge.right,
               merge.right + merge.right_length, merge.out, merge.side, SIDE_ARGS, ORDER_ARGS);
}

/* From side 0 into either side. */
FUNCTION void
sort_by_insertion (ulong begin, ulong end, uint side, SIDE_PARAMS, ORDER_PARAMS)
{
  global ITEM *out = ITEMS_ON (side), *in = out;
  global PAYLOAD *out_payloads = PAYLOADS_ON (side), *in_payloads = out_payloads;

  FOR_MINOR (ulong i = begin; i < end; i++)
    {
      ITEM item = ITEMS_ON (0)[i];
      PAYLOAD payload = PAIRS ? PAYLOADS_ON (0)[i] : (PAYLOAD) 0;
      ulong to = i;

      FOR_MINOR (; to > begin && PRECEDES (item, out[to - 1]); to--)
        MOVE (to, to - 1)
      out[to] = item;
      if (PAIRS)
        out_payloads[to] = payload;
    }
}

BODY void
sort_tile (ulong tile_begin, ulong tile_end, ulong first, ulong last, SIDE_PARAMS, OFFSET_PARAMS,
           ORDER_PARAMS)
{
  for (ulong k = first; k <= last; k++)
    {
      ulong begin = max (OFFSET_AT (k), tile_begin), end = min (OFFSET_AT (k + 1), tile_end);
      uint side = k == first || k == last ? count_passes (segment_at (k, OFFSET_ARGS)) % 2 : 0;

      for (ulong width = SHORT_LIST; begin + width < end; width *= 2)
        side = !side;
      for (ulong i = begin; i < end; i += SHORT_LIST)
        sort_by_insertion (i, min (i + SHORT_LIST, end), side, SIDE_ARGS, ORDER_ARGS);
      for (ulong width = SHORT_LIST; begin + width < end; width *= 2, side = !side)
        for (ulong i = begin; i < end; i += 2 * width)
          merge_lists (i, min (i + width, end), min (i + width, end), min (i + 2 * width, end), i,
                       side, SIDE_ARGS, ORDER_ARGS);
    }
}
