#include "coherence/region.h"

/* Copy engines keep a pitch in 32 bits. */
#define MAX_PITCH ((gsize) 1 << 30)

ClwrapRegion
clwrap_region (gsize offset, gsize width, gsize rows, gsize stride)
{
  if (rows <= 1 || width == 0 || width == stride)
    return (ClwrapRegion){ offset, width * rows, 1, width * rows };
  return (ClwrapRegion){ offset, width, rows, stride };
}

static gboolean
meets (const ClwrapRegion *region, gsize start, gsize end)
{
  gsize first_end = region->offset + region->width;
  gsize row = start < first_end ? 0 : (start - first_end) / region->stride + 1;

  return row < region->rows && region->offset + row * region->stride < end;
}

ClwrapOverlap
clwrap_region_overlap (const ClwrapRegion *a, const ClwrapRegion *b)
{
  if (a->width == 0 || b->width == 0)
    return CLWRAP_OVERLAP_NONE;
  if (clwrap_region_equal (a, b))
    return CLWRAP_OVERLAP_SAME;
  if (a->rows > b->rows)
    return clwrap_region_overlap (b, a);
  for (gsize row = 0, start = a->offset; row < a->rows; row++, start += a->stride)
    if (meets (b, start, start + a->width))
      return CLWRAP_OVERLAP_PARTIAL;
  return CLWRAP_OVERLAP_NONE;
}

void
clwrap_region_add_part (const ClwrapRegion *region, gsize skip, gsize count, ClwrapSpanSet *set)
{
  while (count > 0)
    {
      gsize column = skip % region->width;
      gsize start = region->offset + skip / region->width * region->stride + column;
      gsize length = MIN (count, region->width - column);

      clwrap_set_add (set, (ClwrapSpan){ start, start + length });
      skip += length;
      count -= length;
    }
}

ClwrapSpanSet
clwrap_region_to_set (const ClwrapRegion *region)
{
  ClwrapSpanSet set = { 0 };

  clwrap_region_add_part (region, 0, clwrap_region_size (region), &set);
  return set;
}

ClwrapLayout
clwrap_layout_packed (const ClwrapRegion *region)
{
  return (ClwrapLayout){ region->offset, region->width, region->stride, region->width };
}

gsize
clwrap_layout_locate (const ClwrapLayout *layout, gsize offset, gsize *run)
{
  gsize column = (offset - layout->origin) % layout->stride;

  if (run != NULL)
    *run = layout->width - column;
  return (offset - layout->origin) / layout->stride * layout->pitch + column;
}

/* Makes row the next row of piece, if it lies where that would. */
static gboolean
extend (ClwrapPiece *piece, const ClwrapPiece *row)
{
  gsize pitch[2];

  if (row->width != piece->width)
    return FALSE;
  for (int side = 0; side < 2; side++)
    {
      gsize distance = row->offset[side] - piece->offset[side];

      pitch[side] = piece->rows > 1 ? piece->pitch[side] : distance;
      if (distance != piece->rows * pitch[side] || pitch[side] > MAX_PITCH)
        return FALSE;
    }
  memcpy (piece->pitch, pitch, sizeof pitch);
  piece->rows++;
  return TRUE;
}

GArray *
clwrap_layout_split (const ClwrapLayout *from, const ClwrapLayout *to, const ClwrapSpanSet *set)
{
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (ClwrapPiece));

  CLWRAP_FOR_SPANS (span, set)
    for (gsize offset = span.start; offset < span.end;)
      {
        gsize run[2];
        ClwrapPiece row = { .offset = { clwrap_layout_locate (from, offset, &run[0]),
                                        clwrap_layout_locate (to, offset, &run[1]) },
                            .rows = 1 };

        row.width = MIN (span.end - offset, MIN (run[0], run[1]));
        row.pitch[0] = row.pitch[1] = row.width;
        if (pieces->len == 0
            || !extend (&g_array_index (pieces, ClwrapPiece, pieces->len - 1), &row))
          g_array_append_val (pieces, row);
        offset += row.width;
      }
  return pieces;
}
