/* Making ranges.  geometry.c checks them. */
#include <clwrap/range.h>

#include "memory-object/image.h"

/* Member by member: GCC clears a whole struct with an instruction that is slow to start. */
static inline ClwrapRange
range_of (guint32 dimensions, gsize x, gsize y, gsize z)
{
  ClwrapRange range;

  range.dimensions = dimensions;
  range.flags = 0;
  range.size[0] = x;
  range.size[1] = y;
  range.size[2] = z;
  range.local[0] = range.local[1] = range.local[2] = 0;
  range.offset[0] = range.offset[1] = range.offset[2] = 0;
  range.reserved[0] = range.reserved[1] = 0;
  return range;
}

ClwrapRange
clwrap_range_1d (gsize x)
{
  return range_of (1, x, 1, 1);
}

ClwrapRange
clwrap_range_2d (gsize x, gsize y)
{
  return range_of (2, x, y, 1);
}

ClwrapRange
clwrap_range_3d (gsize x, gsize y, gsize z)
{
  return range_of (3, x, y, z);
}

ClwrapRange
clwrap_range_for (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, (ClwrapRange){ 0 });

  return range_of (array->shape.dimensions, array->shape.cols, array->shape.rows,
                   array->shape.planes);
}

ClwrapRange
clwrap_range_for_image (ClwrapImage *image)
{
  const ClwrapImageShape *shape;

  g_return_val_if_fail (image != NULL, (ClwrapRange){ 0 });

  shape = image->pixels->storage->image;
  return range_of (shape->dimensions, shape->size[0], shape->size[1], shape->size[2]);
}

ClwrapRange
clwrap_range_with_local (ClwrapRange range, gsize x, gsize y, gsize z)
{
  range.local[0] = x;
  range.local[1] = y;
  range.local[2] = z;
  return range;
}

ClwrapRange
clwrap_range_with_offset (ClwrapRange range, gsize x, gsize y, gsize z)
{
  range.offset[0] = x;
  range.offset[1] = y;
  range.offset[2] = z;
  return range;
}

ClwrapRange
clwrap_range_rounded_up (ClwrapRange range)
{
  range.flags |= CLWRAP_RANGE_ROUND_UP;
  return range;
}

ClwrapRange
clwrap_range_in_groups (ClwrapRange range)
{
  range.flags |= CLWRAP_RANGE_IN_GROUPS;
  return range;
}

ClwrapRange
clwrap_range_in_pieces (ClwrapRange range)
{
  range.flags |= CLWRAP_RANGE_IN_PIECES;
  return range;
}
