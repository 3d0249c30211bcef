/* Between sets of bytes and the boxes that views and transfers have. */
#pragma once

#include "coherence/byte-set.h"

/* A new set with the bytes of a simplified box. */
ClwrapByteSet clwrap_set_of_box (const ClwrapBox *box);

/* A new array of simplified ClwrapBox that have each byte of the set once. */
GArray *clwrap_set_to_boxes (const ClwrapByteSet *set);

/* A new set that also has the gaps of at most max_gap bytes between two bytes of the set. */
ClwrapByteSet clwrap_set_close_gaps (const ClwrapByteSet *set, gsize max_gap);
