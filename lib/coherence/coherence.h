/* Which copy holds which bytes, and what must move.  Pure: nothing here touches a device.
 *
 * A byte that no holder has and that is not among the zeros is lost. */
#pragma once

#include "coherence/span-set.h"

typedef struct
{
  ClwrapSpanSet current;
  /* Holders with the same site copy among themselves without the host.  The host's is NULL, unless
   * a device shares its memory. */
  gconstpointer site;
} ClwrapHolder;

typedef struct
{
  GPtrArray *holders;  /* the host is first */
  ClwrapSpanSet zeros; /* known to be zero, so any holder can make them */
} ClwrapCoherence;

typedef struct
{
  ClwrapHolder *from; /* NULL: fill with zeros */
  ClwrapHolder *to;
  ClwrapSpanSet bytes;
} ClwrapMove;

/* The moves, in order, that make wanted current in target.  *lost gets the bytes that nobody has.
 */
GArray *clwrap_coherence_plan (const ClwrapCoherence *coherence, ClwrapHolder *target,
                               const ClwrapSpanSet *wanted, gsize *lost);

/* Makes writer the only holder of bytes.  With no writer they are lost. */
void clwrap_coherence_write (ClwrapCoherence *coherence, ClwrapHolder *writer,
                             const ClwrapSpanSet *bytes);

/* Takes from bytes the zeros, and whatever a holder that passes the test has. */
void clwrap_coherence_remove_held (const ClwrapCoherence *coherence, ClwrapSpanSet *bytes,
                                   GEqualFunc test, gconstpointer data);

/* The bytes of a move, with gaps of at most max_gap joined where the source has them too. */
ClwrapSpanSet clwrap_move_bridge (const ClwrapMove *move, gsize max_gap);

/* The bytes of a fill, with gaps joined where the destination has nothing to lose. */
ClwrapSpanSet clwrap_move_widen_fill (const ClwrapMove *move);
