#include "coherence/byte-map.h"

gsize
below (GRand *random, gsize limit)
{
  return (gsize) g_rand_int_range (random, 0, (gint32) limit);
}

ClwrapBox
random_box (GRand *random)
{
  static const gsize usual_strides[] = { 4, 8, 12, 24 };
  ClwrapBox box = { .rows = 1, .planes = 1 };
  gsize dimensions = 1 + below (random, 3), rows_in_plane = 2 + below (random, 5);

  box.width = 1 + below (random, below (random, 4) == 0 ? SIZE : 10);
  if (dimensions > 1)
    {
      box.row_stride =
          below (random, 3) > 0 ? usual_strides[below (random, 4)] : 2 + below (random, 30);
      box.width = 1 + below (random, box.row_stride);
      box.rows = 1 + below (random, dimensions == 2 ? SIZE / box.row_stride : rows_in_plane);
    }
  if (dimensions > 2)
    {
      box.plane_stride = rows_in_plane * box.row_stride;
      box.planes = 1 + below (random, SIZE / box.plane_stride);
    }
  box.offset = below (random, SIZE - clwrap_box_bounds (&box).end + 1);
  return clwrap_box_simplify (box);
}

gsize
box_byte (const ClwrapBox *box, gsize i)
{
  return box->offset + i % box->width + i / box->width % box->rows * box->row_stride
         + i / box->width / box->rows * box->plane_stride;
}

static void
mark (ByteMap *map, const ClwrapBox *box)
{
  for (gsize i = 0; i < clwrap_box_size (box); i++)
    if (box_byte (box, i) >= SIZE || map->has[box_byte (box, i)]++ > 0)
      g_error ("byte %zu is out of bounds, or came twice", box_byte (box, i));
}

ByteMap
map_of_box (const ClwrapBox *box)
{
  ByteMap map = { 0 };

  mark (&map, box);
  return map;
}

ByteMap
map_of_set (const ClwrapByteSet *set)
{
  g_autoptr (GArray) boxes = clwrap_set_to_boxes (set);
  ClwrapSpan bounds = { 0, 0 };
  ByteMap map = { 0 };
  gsize size = 0;

  for (guint i = 0; i < boxes->len; i++)
    mark (&map, &g_array_index (boxes, ClwrapBox, i));
  for (gsize i = 0; i < SIZE; i++)
    if (map.has[i])
      bounds = (ClwrapSpan){ size++ == 0 ? i : bounds.start, i + 1 };
  g_assert_cmpuint (clwrap_set_size (set), ==, size);
  g_assert_cmpint (clwrap_set_is_empty (set), ==, size == 0);
  g_assert_cmpuint (clwrap_set_bounds (set).start, ==, bounds.start);
  g_assert_cmpuint (clwrap_set_bounds (set).end, ==, bounds.end);
  return map;
}

guint
rounds (guint usual)
{
  return g_test_thorough () ? 20 * usual : usual;
}
