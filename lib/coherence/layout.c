/* Splitting boxes into pieces that two memories both hold at regular pitches. */
#include "coherence/layout.h"

/* A place in a layout's extent, or a step through it. */
typedef struct
{
  gsize x, y, z;
} Position;

/* A box with its dimensions in arrays: bytes, rows and planes. */
typedef struct
{
  gsize offset, count[3], stride[3];
} Shape;

/* Where a shape leaves a layout's row or plane. */
typedef struct
{
  guint dimension;
  gsize count;  /* that many steps along the dimension stay inside */
  gsize stride; /* of the layout's rows or planes */
} Crossing;

ClwrapLayout
clwrap_layout_packed (const ClwrapBox *box)
{
  return (ClwrapLayout){ *box, box->width, box->width * box->rows, FALSE };
}

static Position
position_of (const ClwrapBox *extent, gsize distance)
{
  Position position = { distance, 0, 0 };

  if (extent->planes > 1)
    {
      position.z = position.x / extent->plane_stride;
      position.x %= extent->plane_stride;
    }
  if (extent->rows > 1)
    {
      position.y = position.x / extent->row_stride;
      position.x %= extent->row_stride;
    }
  return position;
}

static gsize
distance_in_memory (const ClwrapLayout *layout, gsize distance)
{
  Position position = position_of (&layout->extent, distance);

  return position.z * layout->plane_pitch + position.y * layout->row_pitch + position.x;
}

gsize
clwrap_layout_locate (const ClwrapLayout *layout, gsize offset)
{
  return distance_in_memory (layout, offset - layout->extent.offset);
}

/* FALSE if every step of the shape is the same distance in the layout's memory. */
static gboolean
find_crossing (const ClwrapLayout *layout, const Shape *shape, Crossing *crossing)
{
  const ClwrapBox *extent = &layout->extent;
  Position last = position_of (extent, shape->offset - extent->offset);

  for (guint d = 0; d < 3; d++)
    {
      Position step = d == 0 ? (Position){ 1, 0, 0 } : position_of (extent, shape->stride[d]);
      gsize in_row = step.x > 0 ? (extent->width - 1 - last.x) / step.x + 1 : G_MAXSIZE;
      gsize in_plane = step.y > 0 ? (extent->rows - 1 - last.y) / step.y + 1 : G_MAXSIZE;

      if (shape->count[d] > MIN (in_row, in_plane))
        {
          gboolean leaves_row = in_row <= in_plane && extent->rows > 1;

          *crossing = (Crossing){ d, MIN (in_row, in_plane),
                                  leaves_row ? extent->row_stride : extent->plane_stride };
          return TRUE;
        }
      last.x += (shape->count[d] - 1) * step.x;
      last.y += (shape->count[d] - 1) * step.y;
    }
  return FALSE;
}

void
clwrap_piece_simplify (ClwrapPiece *piece, gboolean may_merge)
{
  guint used = 1;

  for (guint d = 1; d < 3; d++)
    {
      gsize count = piece->count[d], inner = piece->count[used - 1];

      if (count == 1
          || (may_merge && piece->pitch[0][d] == inner * piece->pitch[0][used - 1]
              && piece->pitch[1][d] == inner * piece->pitch[1][used - 1]))
        piece->count[used - 1] *= count;
      else
        {
          piece->count[used] = count;
          piece->pitch[0][used] = piece->pitch[0][d];
          piece->pitch[1][used++] = piece->pitch[1][d];
        }
    }
  for (; used < 3; used++)
    {
      piece->count[used] = 1;
      for (guint side = 0; side < 2; side++)
        piece->pitch[side][used] = piece->count[used - 1] * piece->pitch[side][used - 1];
    }
}

void
clwrap_piece_pack (ClwrapPiece *piece, guint side, gsize offset)
{
  piece->offset[side] = offset;
  piece->pitch[side][0] = 1;
  piece->pitch[side][1] = piece->count[0];
  piece->pitch[side][2] = piece->count[0] * piece->count[1];
}

gboolean
clwrap_piece_between (const ClwrapBox *from, const ClwrapBox *to, ClwrapPiece *piece)
{
  const ClwrapBox *const boxes[2] = { from, to };
  const ClwrapBox *shape = clwrap_box_is_contiguous (from) ? to : from;

  *piece = (ClwrapPiece){ .count = { shape->width, shape->rows, shape->planes } };
  for (guint side = 0; side < 2; side++)
    {
      const ClwrapBox *box = boxes[side];

      clwrap_piece_pack (piece, side, box->offset);
      if (clwrap_box_is_contiguous (box))
        continue;
      if (box->width != shape->width || box->rows != shape->rows)
        return FALSE;
      piece->pitch[side][1] = box->row_stride;
      piece->pitch[side][2] = box->planes > 1 ? box->plane_stride : box->rows * box->row_stride;
    }
  return TRUE;
}

/* Makes row the next row of piece, if it lies where that would.  Elements that were written one by
 * one down a column then still go in one command. */
static gboolean
extend (ClwrapPiece *piece, const ClwrapPiece *row)
{
  ClwrapPiece longer = *piece;

  if (piece->count[2] > 1 || row->count[1] > 1 || row->count[0] != piece->count[0])
    return FALSE;
  for (guint side = 0; side < 2; side++)
    {
      gsize distance = row->offset[side] - piece->offset[side];

      if (piece->count[1] == 1)
        longer.pitch[side][1] = distance;
      if (row->offset[side] < piece->offset[side]
          || distance != piece->count[1] * longer.pitch[side][1])
        return FALSE;
      longer.pitch[side][2] = distance + longer.pitch[side][1];
    }
  longer.count[1]++;
  *piece = longer;
  return TRUE;
}

static void
append_piece (GArray *pieces, const ClwrapLayout *const layouts[2], const Shape *shape)
{
  ClwrapPiece piece = { .count = { shape->count[0], shape->count[1], shape->count[2] } };

  for (guint side = 0; side < 2; side++)
    {
      piece.offset[side] = clwrap_layout_locate (layouts[side], shape->offset);
      piece.pitch[side][0] = 1;
      for (guint d = 1; d < 3; d++)
        piece.pitch[side][d] = distance_in_memory (layouts[side], shape->stride[d]);
    }
  clwrap_piece_simplify (&piece, !layouts[0]->is_image && !layouts[1]->is_image);
  if (pieces->len == 0 || !extend (&g_array_index (pieces, ClwrapPiece, pieces->len - 1), &piece))
    g_array_append_val (pieces, piece);
}

/* The start of the shape, up to a crossing.  If the crossings come at regular steps from there on,
 * they become a dimension of their own.  *steps gets how much of the old dimension is taken. */
static Shape
take_head (const Shape *shape, const Crossing *crossing, gsize *steps)
{
  guint d = crossing->dimension;
  gsize repeats = shape->count[d] / crossing->count;
  Shape head = *shape;

  head.count[d] = *steps = crossing->count;
  if (repeats > 1 && shape->count[2] == 1 && crossing->count * shape->stride[d] == crossing->stride)
    {
      head.count[2] = head.count[1];
      head.stride[2] = head.stride[1];
      head.count[d + 1] = repeats;
      head.stride[d + 1] = crossing->stride;
      *steps *= repeats;
    }
  return head;
}

static void
append_shape (GArray *pieces, const ClwrapLayout *const layouts[2], Shape shape)
{
  Crossing crossing;

  while (find_crossing (layouts[0], &shape, &crossing)
         || find_crossing (layouts[1], &shape, &crossing))
    {
      gsize steps;

      append_shape (pieces, layouts, take_head (&shape, &crossing, &steps));
      shape.offset += steps * shape.stride[crossing.dimension];
      if ((shape.count[crossing.dimension] -= steps) == 0)
        return;
    }
  append_piece (pieces, layouts, &shape);
}

GArray *
clwrap_layout_split (const ClwrapLayout *from, const ClwrapLayout *to, const ClwrapByteSet *set)
{
  const ClwrapLayout *const layouts[2] = { from, to };
  g_autoptr (GArray) boxes = clwrap_set_to_boxes (set);
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (ClwrapPiece));

  for (guint i = 0; i < boxes->len; i++)
    {
      const ClwrapBox *box = &g_array_index (boxes, ClwrapBox, i);

      append_shape (pieces, layouts,
                    (Shape){ box->offset,
                             { box->width, box->rows, box->planes },
                             { 1, box->row_stride, box->plane_stride } });
    }
  return pieces;
}
