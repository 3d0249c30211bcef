/* Copying and filling boxes of host memory.  Here a box's offset and strides are those in memory.
 */
#pragma once

#include "coherence/layout.h"

/* Up to this many bytes are copied with a storage locked, since unlocking would cost more. */
#define CLWRAP_SMALL_COPY ((gsize) 64 << 10)

/* With no source, it writes zeros. */
void clwrap_host_copy_piece (guchar *to, const guchar *from, const ClwrapPiece *piece);

/* Copies between two simplified boxes of one size and any shapes, in the order of their rows. */
void clwrap_host_copy_box (guchar *to, const ClwrapBox *to_box, const guchar *from,
                           const ClwrapBox *from_box);

/* Copies a set of logical offsets from one layout to another.  With no source, it writes zeros. */
void clwrap_host_copy_set (guchar *to, const ClwrapLayout *to_layout, const guchar *from,
                           const ClwrapLayout *from_layout, const ClwrapByteSet *set);

/* Repeats an element all over a box, whose width is a multiple of the element's size. */
void clwrap_host_fill_box (guchar *to, const ClwrapBox *box, gconstpointer element, gsize size);
