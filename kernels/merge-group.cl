/* Sorting a tile and merging a piece with a work-group, in local memory.  Each work-item makes
 * ITEMS neighbouring results.  ITEMS is odd, which staggers the banks. */

/* `around` has, for each work-item's first place, where its segment begins and ends in the tile.
 * A merge may read up to ITEMS places past its lists, and makes no use of what it finds there. */
#define SHARED_PARAMS \
  local ITEM *items, local PAYLOAD *payloads, local ushort2 *around, local uint *longest,
#define SHARED_ARGS items, payloads, around, longest,
#define DECLARE_SHARED                              \
  local ITEM items[TILE + ITEMS + 1];               \
  local PAYLOAD payloads[PAIRS ? TILE + ITEMS : 1]; \
  local ushort2 around[GROUP];                      \
  local uint longest[1];

/* Merges the lists from `begin` to `middle` and from there to `end`, as far as this work-item's
 * places, from `first` on, are among them.  The group must have met at a barrier, and does so again
 * at the end. */
FUNCTION void
merge_in_place (uint first, uint begin, uint middle, uint end, SHARED_PARAMS ORDER_PARAMS)
{
  uint from = max (first, begin);
  uint own = begin < middle && middle < end ? sub_sat (min (first + ITEMS, end), from) : 0;
  ITEM mine[ITEMS];
  PAYLOAD my_payloads[ITEMS];

  if (own > 0)
    {
      uint count = from - begin, left, right;
      ITEM next_left, next_right;

      FIND_SPLIT (left, uint, items, begin, middle, count, sub_sat (count, end - middle),
                  min (count, middle - begin))
      right = middle + count - left;
      left += begin;
      next_left = items[left];
      next_right = items[right];
      EACH_ITEM (k)
        {
          bool from_right = right < end && (left >= middle || PRECEDES (next_right, next_left));
          uint source = from_right ? right : left;
          ITEM next = items[source + 1];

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
    if (k < own)
      {
        (items + from)[k] = mine[k];
        if (PAIRS)
          (payloads + from)[k] = my_payloads[k];
      }
  SYNC ();
}

/* Loads a tile of `count` items from one side: the first `middle` from index `left` on, and the
 * others from `right` on. */
FUNCTION void
load_tile (uint count, uint middle, ulong left, ulong right, uint side, SHARED_PARAMS SIDE_PARAMS)
{
  global const ITEM *first = ITEMS_ON (side) + left + LID;
  global const ITEM *second = ITEMS_ON (side) + (right - middle + LID);
  global const PAYLOAD *of_first = PAYLOADS_ON (side) + left + LID;
  global const PAYLOAD *of_second = PAYLOADS_ON (side) + (right - middle + LID);
  ITEM mine[ITEMS];
  PAYLOAD my_payloads[ITEMS];

  EACH_ITEM (k)
    {
      mine[k] = IS_BELOW (k, count) ? (IS_BELOW (k, middle) ? first : second)[k * GROUP] : (ITEM) 0;
      my_payloads[k] = PAIRS && IS_BELOW (k, count)
                           ? (IS_BELOW (k, middle) ? of_first : of_second)[k * GROUP]
                           : (PAYLOAD) 0;
    }
  EACH_ITEM (k)
    {
      (items + LID)[k * GROUP] = mine[k];
      if (PAIRS)
        (payloads + LID)[k * GROUP] = my_payloads[k];
    }
}

/* Stores the tile's places from `begin` to `end` on one side.  Place 0 has the index `out`. */
FUNCTION void
store_places (uint begin, uint end, ulong out, uint side, SHARED_PARAMS SIDE_PARAMS)
{
  global ITEM *target = ITEMS_ON (side) + out + begin + LID;
  global PAYLOAD *of_target = PAYLOADS_ON (side) + out + begin + LID;

  if (begin < end)
    EACH_ITEM (k)
      if (IS_BELOW (k, end - begin))
        {
          target[k * GROUP] = (items + begin + LID)[k * GROUP];
          if (PAIRS)
            of_target[k * GROUP] = (payloads + begin + LID)[k * GROUP];
        }
}

FUNCTION void
merge_piece (Merge merge, SHARED_PARAMS SIDE_PARAMS, ORDER_PARAMS)
{
  uint middle = merge.left_length, count = middle + merge.right_length;

  load_tile (count, middle, merge.left, merge.right, merge.side, SHARED_ARGS SIDE_ARGS);
  SYNC ();
  merge_in_place (LID * ITEMS, 0, middle, count, SHARED_ARGS ORDER_ARGS);
  store_places (0, count, merge.out, !merge.side, SHARED_ARGS SIDE_ARGS);
}

/* Odd-even transposition, which is stable.  Bit k of `barred` keeps item k from changing places
 * with the one before. */
FUNCTION void
transpose_neighbours (ITEM *mine, PAYLOAD *my_payloads, uint barred, uint turns, ORDER_PARAMS)
{
#pragma unroll 1
  for (uint turn = 0; turn < turns; turn += 2)
    EACH (step, ITEMS - 1)
      {
        uint k = step < ITEMS / 2 ? 2 * step : 2 * (step - ITEMS / 2) + 1;
        ITEM a = mine[k], b = mine[k + 1];
        PAYLOAD of_a = my_payloads[k], of_b = my_payloads[k + 1];
        bool swaps = !(barred >> (k + 1) & 1) && PRECEDES (b, a);

        mine[k] = swaps ? b : a;
        mine[k + 1] = swaps ? a : b;
        my_payloads[k] = swaps ? of_b : of_a;
        my_payloads[k + 1] = swaps ? of_a : of_b;
      }
}

/* Batcher's odd-even merge sort of up to 32 items.  It is not stable, and makes as many comparisons
 * as ITEMS / 2 turns of the above. */
FUNCTION void
sort_by_network (ITEM *mine, ORDER_PARAMS)
{
  EACH (level, 5)
    EACH (step, 5)
      EACH_ITEM (k)
        {
          uint width = 1u << level, gap = width >> step, other = k + gap;

          if (step <= level && other < ITEMS && (k ^ other) < 2 * width
              && ((k & gap) != 0) == (step > 0))
            {
              ITEM a = mine[k], b = mine[other];
              bool swaps = PRECEDES (b, a);

              mine[k] = swaps ? b : a;
              mine[other] = swaps ? a : b;
            }
        }
}

/* Sorts a work-item's own `count` items, which takes as many turns as the longest segment among
 * them has items.  `barred` has a bit for each that begins a segment. */
FUNCTION void
sort_own_items (uint first, uint count, uint barred, uint turns, bool is_one_segment,
                SHARED_PARAMS ORDER_PARAMS)
{
  ITEM mine[ITEMS];
  PAYLOAD my_payloads[ITEMS];

  EACH_ITEM (k)
    {
      mine[k] = k < count ? (items + first)[k] : (ITEM) 0;
      my_payloads[k] = PAIRS && k < count ? (payloads + first)[k] : (PAYLOAD) 0;
    }
  if (!is_one_segment)
    transpose_neighbours (mine, my_payloads, barred | ~0u << count, turns, ORDER_ARGS);
  else if (count > 1)
    {
      /* Filled up with the greatest, the items need no bars.  A swap of integers is then only a
       * minimum and a maximum. */
      ITEM greatest = mine[0];

      EACH_ITEM (k)
        {
          mine[k] = k < count ? mine[k] : greatest;
          greatest = PRECEDES (greatest, mine[k]) ? mine[k] : greatest;
        }
      if (EQUALS_ARE_ALIKE && 2 * turns > ITEMS)
        sort_by_network (mine, ORDER_ARGS);
      else
        transpose_neighbours (mine, my_payloads, 0, turns, ORDER_ARGS);
    }
  EACH_ITEM (k)
    if (k < count)
      {
        (items + first)[k] = mine[k];
        if (PAIRS)
          (payloads + first)[k] = my_payloads[k];
      }
}

/* Where a segment begins and ends in the tile from `begin` to `end`. */
FUNCTION ushort2
find_in_tile (ulong segment, ulong begin, ulong end, OFFSET_PARAMS)
{
  return (ushort2) (clamp (OFFSET_AT (segment), begin, end) - begin,
                    clamp (OFFSET_AT (segment + 1), begin, end) - begin);
}

/* A tile is sorted by teams of work-items.  Usually all are one team, which takes the tile as a
 * whole.  But short segments need fewer merges if each has a team to itself. */
typedef struct
{
  uint by_segment;
  uint size;
  uint batches; /* of as many segments as there are teams */
  uint turns;   /* see sort_own_items() */
} Teams;

/* Whatever their lengths, more segments than this would take too many batches. */
#define MOST_BY_SEGMENT (8 * GROUP)
#define LEVELS(team_size) (33 - clz ((uint) (team_size) -1))

/* For a tile's segments from `first` to `last`.  The group meets at barriers. */
FUNCTION Teams
choose_teams (ulong begin, ulong end, ulong first, ulong last, local uint *longest, OFFSET_PARAMS)
{
  Teams teams = { false, GROUP, 1, ITEMS };
#if SEGMENTED
  uint count = last + 1 - first <= MOST_BY_SEGMENT ? last + 1 - first : 0, most = 1, size, batches;

  if (LID == 0)
    *longest = 0;
  for (uint k = LID; k < count; k += GROUP)
    {
      ushort2 bounds = find_in_tile (first + k, begin, end, OFFSET_ARGS);

      most = max (most, (uint) (bounds.y - bounds.x));
    }
  SYNC ();
  atomic_max (longest, most);
  SYNC ();
  size = (*longest + ITEMS - 1) / ITEMS;
  batches = (count + GROUP / size - 1) / (GROUP / size);
  if (count > 0 && batches * LEVELS (size) < LEVELS (GROUP))
    {
      teams.by_segment = true;
      teams.size = size;
      teams.batches = batches;
      teams.turns = min (*longest, (uint) ITEMS);
    }
#endif
  return teams;
}

/* Sets this work-item's part of `around`, and returns which of its items begin a segment. */
FUNCTION uint
find_own_segments (ulong begin, ulong end, ulong first, ulong last, local ushort2 *around,
                   OFFSET_PARAMS)
{
  ulong mine = begin + LID * ITEMS, stop = min (mine + ITEMS, end);
  ulong segment = find_segment (mine, first, last, OFFSET_ARGS);
  uint barred = 0;

  around[LID] = find_in_tile (segment, begin, end, OFFSET_ARGS);
  for (ulong next; mine < end && (next = OFFSET_AT (segment + 1)) < stop;)
    {
      barred |= 1u << (next - mine);
      if (OFFSET_AT (++segment + 1) == next)
        segment = find_segment (next, segment, last, OFFSET_ARGS);
    }
  return barred;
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
  uint count = end - begin, barred = 0;
  ulong first_with_items = first + (leading_end == 0);

  load_tile (count, 0, begin, begin, 0, SHARED_ARGS SIDE_ARGS);

  Teams teams = choose_teams (begin, end, first_with_items, last, longest, OFFSET_ARGS);
  uint team = LID / teams.size, member = LID % teams.size, n_teams = GROUP / teams.size;

  if (SEGMENTED && !teams.by_segment)
    barred = find_own_segments (begin, end, first, last, around, OFFSET_ARGS);

  /* The tile is stored where other work-items have loaded it. */
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (uint batch = 0; batch < teams.batches; batch++)
    {
      ulong segment = first_with_items + batch * n_teams + team;
      ushort2 part = (ushort2) (0, teams.by_segment ? 0 : count);

      if (teams.by_segment && team < n_teams && segment <= last)
        part = find_in_tile (segment, begin, end, OFFSET_ARGS);

      uint mine = part.x + member * ITEMS;

      sort_own_items (mine, min (sub_sat ((uint) part.y, mine), (uint) ITEMS), barred, teams.turns,
                      teams.by_segment, SHARED_ARGS ORDER_ARGS);
      SYNC ();
      for (uint width = 1; width < teams.size; width *= 2)
        {
          uint second = (member & -(2 * width)) + width, middle = part.x + second * ITEMS;
          ushort2 bounds = SEGMENTED && !teams.by_segment ? around[second] : part;

          merge_in_place (mine, max (middle - width * ITEMS, (uint) bounds.x), middle,
                          min (middle + width * ITEMS, (uint) bounds.y), SHARED_ARGS ORDER_ARGS);
        }
    }

  /* Only the first and the last segment can go on in other tiles. */
  uint middle_begin = leading_side ? leading_end : 0;
  uint middle_end = trailing_side ? max (trailing_begin, leading_end) : count;

#pragma unroll 1
  for (uint k = 0; k < 3; k++)
    store_places (k == 0   ? 0
                  : k == 1 ? middle_begin
                           : middle_end,
                  k == 0   ? middle_begin
                  : k == 1 ? middle_end
                           : count,
                  begin, k != 1, SHARED_ARGS SIDE_ARGS);
}
