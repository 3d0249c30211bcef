/* Where a copy keeps its bytes, and the pieces in which bytes go from one copy to another. */
#pragma once

#include "coherence/set-shape.h"

/* The memory holds the bytes of extent, and its rows and planes lie these pitches apart. */
typedef struct
{
  ClwrapBox extent; /* not simplified, if the memory has gaps that the logical offsets lack */
  gsize row_pitch, plane_pitch;
  gboolean is_image; /* a piece must keep to its rows and planes, even where they have no gaps */
} ClwrapLayout;

enum
{
  CLWRAP_SOURCE,
  CLWRAP_DESTINATION
};

/* A box as it lies in two memories.  The first index is CLWRAP_SOURCE or CLWRAP_DESTINATION.  The
 * dimensions are bytes, rows and planes, so each side's first pitch is 1. */
typedef struct
{
  gsize count[3];
  gsize offset[2], pitch[2][3];
} ClwrapPiece;

/* The layout that holds just this box, with no gaps. */
ClwrapLayout clwrap_layout_packed (const ClwrapBox *box);

/* Where the memory keeps a logical offset, which is in the extent. */
gsize clwrap_layout_locate (const ClwrapLayout *layout, gsize offset);

/* A new array of ClwrapPiece that take the set from one layout to another.  A box is one piece
 * wherever both memories hold it at regular pitches. */
GArray *clwrap_layout_split (const ClwrapLayout *from, const ClwrapLayout *to,
                             const ClwrapByteSet *set);

/* Drops the dimensions that have a count of 1 and, if may_merge, merges those that follow each
 * other without a gap on both sides.  An unused dimension gets the pitch of a packed box. */
void clwrap_piece_simplify (ClwrapPiece *piece, gboolean may_merge);

/* The piece that copies one box of memory to another of the same size.  FALSE if there is none,
 * since both have gaps and their shapes differ. */
gboolean clwrap_piece_between (const ClwrapBox *from, const ClwrapBox *to, ClwrapPiece *piece);

/* Makes one side of the piece lie packed, from this offset on. */
void clwrap_piece_pack (ClwrapPiece *piece, guint side, gsize offset);

static inline gsize
clwrap_piece_size (const ClwrapPiece *piece)
{
  return piece->count[0] * piece->count[1] * piece->count[2];
}
