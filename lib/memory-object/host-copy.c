/* The host's own loops over rows. */
#include "memory-object/host-copy.h"

#include "memory-object/parallel.h"

static inline __attribute__ ((always_inline)) void
copy_rows (guchar *to, const guchar *from, const ClwrapPiece *piece, gsize width)
{
  gsize to_pitch = piece->pitch[CLWRAP_DESTINATION][1], from_pitch = piece->pitch[CLWRAP_SOURCE][1];

  for (gsize row = piece->count[1]; row > 0; row--, to += to_pitch, from += from_pitch)
    memmove (to, from, width);
}

/* A row of a column is a few bytes, for which a call would cost more than the copy. */
static void
copy_plane (guchar *to, const guchar *from, const ClwrapPiece *piece)
{
  gsize width = piece->count[0];

  if (from != NULL && width == 4)
    copy_rows (to, from, piece, 4);
  else if (from != NULL && width == 8)
    copy_rows (to, from, piece, 8);
  else if (from != NULL && clwrap_parallel_count (width) == 1)
    copy_rows (to, from, piece, width);
  else
    for (gsize row = 0; row < piece->count[1]; row++)
      clwrap_parallel_copy (to + row * piece->pitch[CLWRAP_DESTINATION][1],
                            from != NULL ? from + row * piece->pitch[CLWRAP_SOURCE][1] : NULL,
                            width);
}

static gsize
plane_offset (const ClwrapPiece *piece, guint side, gsize plane)
{
  return piece->offset[side] + plane * piece->pitch[side][2];
}

void
clwrap_host_copy_piece (guchar *to, const guchar *from, const ClwrapPiece *piece)
{
  for (gsize plane = 0; plane < piece->count[2]; plane++)
    copy_plane (to + plane_offset (piece, CLWRAP_DESTINATION, plane),
                from != NULL ? from + plane_offset (piece, CLWRAP_SOURCE, plane) : NULL, piece);
}

void
clwrap_host_copy_box (guchar *to, const ClwrapBox *to_box, const guchar *from,
                      const ClwrapBox *from_box)
{
  ClwrapPiece piece;

  if (clwrap_piece_between (from_box, to_box, &piece))
    {
      clwrap_host_copy_piece (to, from, &piece);
      return;
    }
  for (gsize done = 0; done < clwrap_box_size (from_box);)
    {
      ClwrapBox row[CLWRAP_MAX_RANGE_BOXES], parts[CLWRAP_MAX_RANGE_BOXES];
      guint n_parts = clwrap_box_split_range (to_box, done, from_box->width, parts);

      clwrap_box_split_range (from_box, done, from_box->width, row);
      done += from_box->width;
      for (guint i = 0; i < n_parts; i++)
        {
          row->width = clwrap_box_size (&parts[i]);
          clwrap_host_copy_box (to, &parts[i], from, row);
          row->offset += row->width;
        }
    }
}

void
clwrap_host_copy_set (guchar *to, const ClwrapLayout *to_layout, const guchar *from,
                      const ClwrapLayout *from_layout, const ClwrapByteSet *set)
{
  g_autoptr (GArray) pieces = clwrap_layout_split (from_layout, to_layout, set);

  for (guint i = 0; i < pieces->len; i++)
    clwrap_host_copy_piece (to, from, &g_array_index (pieces, ClwrapPiece, i));
}

void
clwrap_host_fill_box (guchar *to, const ClwrapBox *box, gconstpointer element, gsize size)
{
  guchar *first = to + box->offset;
  /* With pitches of 0, the first row is the source of every row. */
  ClwrapPiece piece = { .count = { box->width, box->rows, box->planes },
                        .pitch[CLWRAP_DESTINATION] = { 1, box->row_stride, box->plane_stride } };

  memmove (first, element, size);
  for (gsize done = size; done < box->width; done *= 2)
    clwrap_parallel_copy (first + done, first, MIN (done, box->width - done));
  if (!clwrap_box_is_contiguous (box))
    clwrap_host_copy_piece (first, first, &piece);
}
