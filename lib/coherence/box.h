/* Boxes: the shape of every view, and of every transfer.
 *
 * The bytes of an array are numbered row by row and plane by plane, with no gaps.  These numbers
 * are its "logical offsets", whatever the pitch of the memory that holds it.  A "stride" is a
 * distance in logical offsets, and a "pitch" is one in a copy's memory. */
#pragma once

#include <glib.h>

/* The bytes from start up to, and without, end. */
typedef struct
{
  gsize start, end;
} ClwrapSpan;

/* `planes` times `rows` runs of `width` bytes.  plane_stride is a multiple of row_stride. */
typedef struct
{
  gsize offset, width, rows, planes;
  gsize row_stride, plane_stride;
} ClwrapBox;

/* The same bytes in the fewest dimensions, so that equal boxes compare equal.  A dimension that is
 * not needed has a count of 1 and a stride of 0. */
ClwrapBox clwrap_box_simplify (ClwrapBox box);

static inline ClwrapBox
clwrap_box_of_range (gsize offset, gsize size)
{
  return (ClwrapBox){ offset, size, 1, 1, 0, 0 };
}

static inline gsize
clwrap_box_size (const ClwrapBox *box)
{
  return box->width * box->rows * box->planes;
}

/* For a simplified box. */
static inline gboolean
clwrap_box_is_contiguous (const ClwrapBox *box)
{
  return box->rows == 1;
}

static inline gboolean
clwrap_box_equal (const ClwrapBox *a, const ClwrapBox *b)
{
  return a->offset == b->offset && a->width == b->width && a->rows == b->rows
         && (a->rows == 1
             || (a->row_stride == b->row_stride && a->planes == b->planes
                 && a->plane_stride == b->plane_stride));
}

/* From the first byte of a box that is not empty to the end of its last. */
static inline ClwrapSpan
clwrap_box_bounds (const ClwrapBox *box)
{
  return (ClwrapSpan){ box->offset, box->offset + (box->planes - 1) * box->plane_stride
                                        + (box->rows - 1) * box->row_stride + box->width };
}

static inline gboolean
clwrap_spans_meet (ClwrapSpan a, ClwrapSpan b)
{
  return a.start < b.end && b.start < a.end;
}

/* A range of a box has a part of a row, whole rows, whole planes, whole rows and a part of a row.
 */
#define CLWRAP_MAX_RANGE_BOXES 5

/* Splits `count` of the box's bytes, from its byte number `skip` on, into boxes, in order.  Returns
 * how many there are. */
guint clwrap_box_split_range (const ClwrapBox *box, gsize skip, gsize count,
                              ClwrapBox parts[CLWRAP_MAX_RANGE_BOXES]);
