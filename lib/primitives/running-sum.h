/* A float sum that goes on from piece to piece.  Rounding it after each piece would lose more the
 * more pieces there are, so it is kept in two parts, as in Kahan's summation.  Each piece starts
 * from the small "remainder", and the large "base" is added to its results afterwards.
 *
 * `name` starts the messages. */
#pragma once

#include <clwrap/op.h>

#include "primitives/element.h"

/* Whether an operator that works in these elements needs the two parts. */
gboolean clwrap_is_float_sum (const ClwrapOp *op, ClwrapElement value);

/* Sets out to base + results.  base has one element, or one for each. */
gboolean clwrap_running_sum_add_base (const char *name, ClwrapContext *context, ClwrapArray *base,
                                      ClwrapArray *results, ClwrapArray *out, GError **error);

/* Sets next_base, which may be base, to base + remainder, and leaves in remainder what rounding has
 * lost of that.  The three are packed, and of one type and length. */
gboolean clwrap_running_sum_advance (const char *name, ClwrapContext *context, ClwrapArray *base,
                                     ClwrapArray *remainder, ClwrapArray *next_base,
                                     GError **error);
