/* How a merge sort is cut up.  It sorts the whole array as one segment, or if SEGMENTED the
 * segments of offsets from offsets.cl.
 *
 * The array is cut into tiles at multiples of STRIDE, but a cut that is at most SLACK before the
 * end of a segment moves there.  So the first launch, which sorts within tiles, finishes all short
 * segments.  It leaves a longer one as a sorted piece in each of its tiles, and each further launch
 * merges twice as many of those.  Passes alternate between the caller's arrays, side 0, and
 * temporary ones.  Each segment starts on the side from which its own passes end on side 0. */

#define SLACK (SEGMENTED ? TILE / 8 : 0)
#define STRIDE (TILE - SLACK)

#define SIDE_PARAMS \
  global void *items0, global void *payloads0, global void *items1, global void *payloads1
#define SIDE_ARGS items0, payloads0, items1, payloads1
#define ITEMS_ON(side) ((global ITEM *) ((side) ? items1 : items0))
#define PAYLOADS_ON(side) ((global PAYLOAD *) ((side) ? payloads1 : payloads0))

#define OFFSET_PARAMS global const OFFSET *offsets, ulong segments, ulong n
#define OFFSET_ARGS offsets, segments, n
#define OFFSET_AT(k) (SEGMENTED ? (ulong) offsets[k] : (k) *n)

/* The last segment from `low` to `high` that begins at or before an element. */
FUNCTION ulong
find_segment (ulong element, ulong low, ulong high, OFFSET_PARAMS)
{
  while (SEGMENTED && low < high)
    {
      ulong middle = high - (high - low) / 2;

      if (OFFSET_AT (middle) <= element)
        low = middle;
      else
        high = middle - 1;
    }
  return low;
}

/* Where a tile would begin if no cut moved. */
FUNCTION ulong
plain_cut (ulong tile, OFFSET_PARAMS)
{
  return clamp (tile * STRIDE, OFFSET_AT (0), OFFSET_AT (segments));
}

/* Where a tile begins.  `segment` is the one at its plain cut. */
FUNCTION ulong
find_cut (ulong tile, ulong segment, OFFSET_PARAMS)
{
  ulong cut = plain_cut (tile, OFFSET_ARGS), end = OFFSET_AT (segment + 1);

  return cut > OFFSET_AT (segment) && end - cut <= SLACK ? end : cut;
}

typedef struct
{
  ulong begin, end;
  ulong first_tile, last_tile;
} Segment;

FUNCTION Segment
segment_at (ulong k, OFFSET_PARAMS)
{
  ulong begin = OFFSET_AT (k), end = OFFSET_AT (k + 1);
  Segment segment = { begin, end, begin / STRIDE,
                      (max (end, begin + SLACK + 1) - SLACK - 1) / STRIDE };

  return segment;
}

FUNCTION uint
count_passes (Segment segment)
{
  return 64 - clz (segment.last_tile - segment.first_tile);
}

/* Where the segment's piece with this number begins. */
FUNCTION ulong
piece_begin (Segment segment, ulong piece)
{
  ulong tile = segment.first_tile + piece;

  return piece == 0 ? segment.begin : tile > segment.last_tile ? segment.end : tile * STRIDE;
}

/* What one pass does for one piece: it merges two lists into the other side, from `out` on. */
typedef struct
{
  ulong left, right, out;
  ulong left_length, right_length;
  ulong side;
} Merge;

/* Whatever the comparison says, the lists stay within the segment. */
FUNCTION Merge
plan_merge (Segment segment, ulong piece, uint pass, SIDE_PARAMS, ORDER_PARAMS)
{
  uint side = (count_passes (segment) - pass) % 2;
  global const ITEM *items = ITEMS_ON (side);
  ulong width = 1ul << pass, first = piece & -(2 * width);
  ulong left = piece_begin (segment, first), right = piece_begin (segment, first + width);
  ulong right_length = piece_begin (segment, first + 2 * width) - right;
  ulong out = piece_begin (segment, piece);
  ulong before = out - left, through = piece_begin (segment, piece + 1) - left;
  ulong begin, end;

  FIND_SPLIT (begin, ulong, items, left, right, before, sub_sat (before, right_length),
              min (before, right - left))
  FIND_SPLIT (end, ulong, items, left, right, through, max (begin, sub_sat (through, right_length)),
              min (begin + through - before, right - left))

  Merge merge = { left + begin, right + before - begin,           out,
                  end - begin,  through - before - (end - begin), side };

  return merge;
}
