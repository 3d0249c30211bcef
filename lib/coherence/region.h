/* Geometry.  An array's bytes are numbered row by row with no gaps; these are its "logical"
 * offsets. A region picks a rectangle of them, and a layout says where one copy keeps them. */
#pragma once

#include "coherence/span-set.h"

/* A contiguous region has one row, and its stride is its width, so equal regions compare equal. */
typedef struct
{
  gsize offset, width, rows, stride;
} ClwrapRegion;

typedef enum
{
  CLWRAP_OVERLAP_NONE,
  CLWRAP_OVERLAP_SAME,
  CLWRAP_OVERLAP_PARTIAL
} ClwrapOverlap;

/* Rows of `width` bytes, `stride` apart from the logical offset `origin` on, lie `pitch` apart. */
typedef struct
{
  gsize origin, width, stride, pitch;
} ClwrapLayout;

/* What one copy command moves.  Index 0 is the source and 1 the destination. */
typedef struct
{
  gsize offset[2], pitch[2], width, rows;
} ClwrapPiece;

ClwrapRegion clwrap_region (gsize offset, gsize width, gsize rows, gsize stride);
ClwrapOverlap clwrap_region_overlap (const ClwrapRegion *a, const ClwrapRegion *b);

/* Adds to set the region's bytes from number `skip` on, `count` of them. */
void clwrap_region_add_part (const ClwrapRegion *region, gsize skip, gsize count,
                             ClwrapSpanSet *set);

static inline gsize
clwrap_region_size (const ClwrapRegion *region)
{
  return region->width * region->rows;
}

static inline gboolean
clwrap_region_equal (const ClwrapRegion *a, const ClwrapRegion *b)
{
  return a->offset == b->offset && a->width == b->width && a->rows == b->rows
         && a->stride == b->stride;
}

/* For g_auto (ClwrapSpanSet). */
ClwrapSpanSet clwrap_region_to_set (const ClwrapRegion *region);

/* The layout that holds just this region, with no gaps. */
ClwrapLayout clwrap_layout_packed (const ClwrapRegion *region);

/* Where the layout keeps a logical offset.  If run is given, it gets the bytes left in that row. */
gsize clwrap_layout_locate (const ClwrapLayout *layout, gsize offset, gsize *run);

/* The fewest ranges and rectangles that take set from one layout to another: an array of
 * ClwrapPiece.  No row of a piece crosses a row of either layout. */
GArray *clwrap_layout_split (const ClwrapLayout *from, const ClwrapLayout *to,
                             const ClwrapSpanSet *set);
