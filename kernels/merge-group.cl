/* Sorting a tile and merging a piece with a work-group, in local memory.  Each work-item makes
 * ITEMS neighbouring results.  ITEMS is odd, which staggers the banks. */

/* `around` has, for each work-item's first place, where its segment begins and ends in the tile. */
#define SHARED_PARAMS local ITEM *items, local PAYLOAD *payloads, local ushort2 *around,
#define SHARED_ARGS items, payloads, around,
#define DECLARE_SHARED                      \
  local ITEM items[TILE];                   \
  local PAYLOAD payloads[PAIRS ? TILE : 1]; \
  local ushort2 around[GROUP];

/* Merges the lists from `begin` to `middle` and from there to `end`, as far as this work-item's
 * places are among them.  The group must have met at a barrier, and does so again at the end. */
FUNCTION void
merge_in_place (uint begin, uint middle, uint end, SHARED_PARAMS ORDER_PARAMS)
{
  uint first = LID * ITEMS, from = max (first, begin);
  uint to = begin < middle && middle < end ? min (first + ITEMS, end) : 0;
  ITEM mine[ITEMS];
  PAYLOAD my_payloads[ITEMS];

  if (from < to)
    {
      uint count = from - begin, left, right;
      ITEM next_left, next_right;

      FIND_SPLIT (left, uint, items, begin, middle, count, sub_sat (count, end - middle),
                  min (count, middle - begin))
      right = middle + count - left;
      left += begin;
      next_left = items[left];
      next_right = items[min (right, end - 1)];
      EACH_ITEM (k)
        if (first + k >= from && first + k < to)
          {
            bool from_right = right < end && (left >= middle || PRECEDES (next_right, next_left));
            uint source = from_right ? right : left;
            ITEM next = items[min (source + 1, end - 1)];

            mine[k] = from_right ? next_right : next_left;
            if (PAIRS)
              my_payloads[k] = payloads[source];
            next_left = from_right ? next_left : next;
            next_right = from_right ? next : next_right;
            left += !from_right;
            right += from_right;
          }
    }
  SYNC ();
  EACH_ITEM (k)
    if (first + k >= from && first + k < to)
      {
        items[first + k] = mine[k];
        if (PAIRS)
          payloads[first + k] = my_payloads[k];
      }
  SYNC ();
}

/* These copy a tile of `count` items.  `side` and `index` may use `at`, the place in the tile. */
#define LOAD_TILE(count, side, index)             \
  EACH_ITEM (k)                                   \
    {                                             \
      uint at = LID + k * GROUP;                  \
                                                  \
      if (at < (count))                           \
        items[at] = ITEMS_ON (side)[index];       \
      if (PAIRS && at < (count))                  \
        payloads[at] = PAYLOADS_ON (side)[index]; \
    }
#define STORE_TILE(count, side, index)            \
  EACH_ITEM (k)                                   \
    {                                             \
      uint at = LID + k * GROUP;                  \
                                                  \
      if (at < (count))                           \
        ITEMS_ON (side)[index] = items[at];       \
      if (PAIRS && at < (count))                  \
        PAYLOADS_ON (side)[index] = payloads[at]; \
    }

FUNCTION void
merge_piece (Merge merge, SHARED_PARAMS SIDE_PARAMS, ORDER_PARAMS)
{
  uint middle = merge.left_length, count = middle + merge.right_length;

  LOAD_TILE (count, merge.side, at < middle ? merge.left + at : merge.right + (at - middle))
  SYNC ();
  merge_in_place (0, middle, count, SHARED_ARGS ORDER_ARGS);
  STORE_TILE (count, !merge.side, merge.out + at)
}

/* Sorts a work-item's own `count` items by odd-even transposition, which is stable.  Bit k of
 * `barred` keeps item k from changing places with the one before. */
FUNCTION void
sort_own_items (uint count, uint barred, SHARED_PARAMS ORDER_PARAMS)
{
  ITEM mine[ITEMS];
  PAYLOAD my_payloads[ITEMS];

  barred |= ~0u << count;
  EACH_ITEM (k)
    {
      mine[k] = k < count ? items[LID * ITEMS + k] : (ITEM) 0;
      my_payloads[k] = PAIRS && k < count ? payloads[LID * ITEMS + k] : (PAYLOAD) 0;
    }
  EACH_ITEM (turn)
    EACH (pair, (ITEMS - turn % 2) / 2)
      {
        uint k = 2 * pair + turn % 2;
        ITEM a = mine[k], b = mine[k + 1];
        PAYLOAD of_a = my_payloads[k], of_b = my_payloads[k + 1];
        bool swaps = !(barred >> (k + 1) & 1) && PRECEDES (b, a);

        mine[k] = swaps ? b : a;
        mine[k + 1] = swaps ? a : b;
        my_payloads[k] = swaps ? of_b : of_a;
        my_payloads[k + 1] = swaps ? of_a : of_b;
      }
  EACH_ITEM (k)
    if (k < count)
      {
        items[LID * ITEMS + k] = mine[k];
        if (PAIRS)
          payloads[LID * ITEMS + k] = my_payloads[k];
      }
}

/* `first` and `last` are the segments at the tile's plain cuts.  No item leaves its segment, so a
 * merge of two lists concerns only the segment that reaches from one into the other. */
FUNCTION void
sort_tile (ulong begin, ulong end, ulong first, ulong last, SHARED_PARAMS SIDE_PARAMS,
           OFFSET_PARAMS, ORDER_PARAMS)
{
  Segment leading = segment_at (first, OFFSET_ARGS), trailing = segment_at (last, OFFSET_ARGS);
  uint leading_end = clamp (leading.end, begin, end) - begin;
  uint trailing_begin = clamp (trailing.begin, begin, end) - begin;
  uint leading_side = count_passes (leading) % 2, trailing_side = count_passes (trailing) % 2;
  uint count = end - begin, own = min (sub_sat (count, LID * ITEMS), (uint) ITEMS), barred = 0;
  ulong mine = begin + LID * ITEMS, segment = find_segment (mine, first, last, OFFSET_ARGS);

  LOAD_TILE (count, 0, begin + at)
  around[LID] = (ushort2) (clamp (OFFSET_AT (segment), begin, end) - begin,
                           clamp (OFFSET_AT (segment + 1), begin, end) - begin);
  for (ulong next; SEGMENTED && own > 0 && (next = OFFSET_AT (segment + 1)) < mine + own;)
    {
      barred |= 1u << (next - mine);
      if (OFFSET_AT (++segment + 1) == next)
        segment = find_segment (next, segment, last, OFFSET_ARGS);
    }
  SYNC ();
  sort_own_items (own, barred, SHARED_ARGS ORDER_ARGS);
  SYNC ();
  for (uint width = 1; width < GROUP; width *= 2)
    {
      uint middle = (LID & -(2 * width)) + width;

      merge_in_place (max ((middle - width) * ITEMS, (uint) around[middle].x), middle * ITEMS,
                      min ((middle + width) * ITEMS, (uint) around[middle].y),
                      SHARED_ARGS ORDER_ARGS);
    }
  STORE_TILE (count, (at < leading_end ? leading_side : at >= trailing_begin && trailing_side),
              begin + at)
}
