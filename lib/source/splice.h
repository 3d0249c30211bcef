/* Puts headers in the place of their #include.
 *
 * The driver then has nothing to look for, so whatever it builds follows from the joined text.
 * Where the library leaves a header out because it believes that the compiler would, it writes an
 * #error that fires if the belief is wrong.  Where it cannot tell, it asks: see question.h. */
#pragma once

#include "source/splice-state.h"

/* In the message of such an #error. */
#define CLWRAP_MISJUDGED "clwrap_misjudged_a_macro"

/* Takes over the finder.  reading->open_macros must be there for each clwrap_splice_run(). */
ClwrapSplice *clwrap_splice_new (ClwrapFinder *finder, const ClwrapReading *reading);
void clwrap_splice_free (ClwrapSplice *splice);

/* Makes the result anew. */
gboolean clwrap_splice_run (ClwrapSplice *splice, GError **error);

/* Lends the name of the last root, by which messages call the program. */
const char *clwrap_splice_get_name (const ClwrapSplice *splice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSplice, clwrap_splice_free)
