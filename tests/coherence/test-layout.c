/* The pieces between two layouts, against a copy that goes byte by byte.  No device is needed. */
#include "coherence/byte-map.h"
#include "coherence/layout.h"

#define MEMORY (8 * SIZE)

/* A packed box, or all the bytes with gaps after their rows and planes. */
static ClwrapLayout
random_layout (GRand *random)
{
  static const gsize widths[] = { 4, 6, 12, 24 }, heights[] = { 2, 3, 5 };
  gsize width = widths[below (random, 4)], rows = heights[below (random, 3)];
  ClwrapBox box = below (random, 3) == 0 ? clwrap_box_of_range (0, SIZE) : random_box (random);
  ClwrapLayout layout = { .extent = { 0, width, rows, SIZE / width / rows, width, width * rows },
                          .is_image = below (random, 4) == 0 };

  layout.row_pitch = width + below (random, 3);
  layout.plane_pitch = layout.row_pitch * rows + below (random, 3);
  return below (random, 3) == 0 ? layout : clwrap_layout_packed (&box);
}

/* Where the memory has each logical offset, or -1. */
static void
list_places (const ClwrapLayout *layout, gssize places[SIZE])
{
  ClwrapBox memory = layout->extent;

  memory.offset = 0;
  memory.row_stride = layout->row_pitch;
  memory.plane_stride = layout->plane_pitch;
  memset (places, -1, SIZE * sizeof *places);
  for (gsize i = 0; i < clwrap_box_size (&memory); i++)
    places[box_byte (&layout->extent, i)] = (gssize) box_byte (&memory, i);
}

static gsize
piece_byte (const ClwrapPiece *piece, guint side, gsize i)
{
  return box_byte (&(ClwrapBox){ piece->offset[side], piece->count[0], piece->count[1],
                                 piece->count[2], piece->pitch[side][1], piece->pitch[side][2] },
                   i);
}

static void
check_pieces (const ClwrapLayout layouts[2], const ClwrapByteSet *set)
{
  g_autoptr (GArray) pieces = clwrap_layout_split (&layouts[0], &layouts[1], set);
  gsize expected[MEMORY] = { 0 }, actual[MEMORY] = { 0 }, total = 0;
  ByteMap map = map_of_set (set);
  gssize places[2][SIZE];

  list_places (&layouts[0], places[0]);
  list_places (&layouts[1], places[1]);
  for (gsize i = 0; i < SIZE; i++)
    if (map.has[i])
      expected[places[1][i]] = (gsize) places[0][i] + 1;
  for (guint k = 0; k < pieces->len; k++)
    {
      const ClwrapPiece *piece = &g_array_index (pieces, ClwrapPiece, k);

      for (gsize i = 0; i < clwrap_piece_size (piece); i++, total++)
        actual[piece_byte (piece, 1, i)] = piece_byte (piece, 0, i) + 1;
    }
  assert_bytes (actual, expected, sizeof expected);
  g_assert_cmpuint (total, ==, clwrap_set_size (set));
}

static void
test_pieces_move_just_the_set (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < rounds (10000); round++)
    {
      ClwrapLayout layouts[2] = { random_layout (random), random_layout (random) };
      g_auto (ClwrapByteSet) set = clwrap_set_of_span ((ClwrapSpan){ 0, SIZE });

      for (guint i = 0; i < 4; i++)
        {
          ClwrapBox box = i < 2 ? clwrap_box_simplify (layouts[i].extent) : random_box (random);
          g_auto (ClwrapByteSet) bytes = clwrap_set_of_box (&box);
          g_auto (ClwrapByteSet) outside = clwrap_set_difference (&set, &bytes);

          if (i < 2 || below (random, 3) == 0)
            clwrap_set_remove (&set, i < 3 ? &outside : &bytes);
        }
      check_pieces (layouts, &set);
    }
}

static guint
count_pieces (const ClwrapLayout *from, const ClwrapLayout *to, ClwrapBox box)
{
  g_auto (ClwrapByteSet) set = (box = clwrap_box_simplify (box), clwrap_set_of_box (&box));
  g_autoptr (GArray) pieces = clwrap_layout_split (from, to, &set);

  return pieces->len;
}

static void
test_a_box_is_one_piece (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  const ClwrapBox grid = { 0, 100, 200, 300, 100, 20000 }, range = clwrap_box_simplify (grid);
  const ClwrapLayout whole = clwrap_layout_packed (&range), padded = { grid, 128, 32768, FALSE };

  for (guint round = 0; round < rounds (2000); round++)
    {
      gsize x = below (random, 2) * 50, y = below (random, 2) * 50, z = below (random, 2) * 50;
      gsize widths[] = { 1, 30, 100 - x }, rows[] = { 1, 30, 200 - y }, planes[] = { 1, 300 - z };
      ClwrapBox box = clwrap_box_simplify (
          (ClwrapBox){ z * 20000 + y * 100 + x, widths[below (random, 3)], rows[below (random, 3)],
                       planes[below (random, 2)], 100, 20000 });
      ClwrapLayout packed = clwrap_layout_packed (&box);

      g_assert_cmpuint (count_pieces (&whole, &whole, box), ==, 1);
      g_assert_cmpuint (count_pieces (&whole, &packed, box), ==, 1);
      g_assert_cmpuint (count_pieces (&padded, &whole, box), ==, 1);
      g_assert_cmpuint (count_pieces (&packed, &padded, box), ==, 1);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/layout/pieces-move-just-the-set", test_pieces_move_just_the_set);
  g_test_add_func ("/layout/a-box-is-one-piece", test_a_box_is_one_piece);
  return support_run ();
}
