/* Puts headers in the place of their #include.
 *
 * The driver then has nothing to look for, so whatever it builds follows from the joined text.
 * Where the library leaves a header out because it believes that the compiler would, it writes an
 * #error that fires if the belief is wrong.  Where it cannot tell, it asks: see question.h. */
#pragma once

#include "source/finder.h"
#include "source/joined-text.h"
#include "source/macros.h"

#define CLWRAP_MAX_INCLUDE_DEPTH 200
#define CLWRAP_MAX_INCLUDES 100000

/* In the message of such an #error. */
#define CLWRAP_MISJUDGED "clwrap_misjudged_a_macro"

/* How sources are read. */
typedef struct
{
  ClwrapTrust trust;
  /* The text is to stand for the files, and not to be compiled.  It then holds no paths, and a
   * macro that names no header raises a question. */
  gboolean survey;
  /* Macros that may have any value, whatever the options say.  It may be NULL. */
  const char *const *open_macros;
} ClwrapReading;

/* A place where the library could not tell what the compiler would do. */
typedef struct
{
  ClwrapInput *input;
  guint line;
  const char *reason;
  gboolean asked; /* else a macro named a header that is missing */
} ClwrapDoubt;

/* A #define or #undef of an open macro, which the compiler is sure to reach. */
typedef struct
{
  char *macro;
  ClwrapInput *input;
  guint line;
  gsize offset; /* where it starts in the joined text */
} ClwrapOverride;

typedef struct
{
  /* The caller sets these. */
  ClwrapFinder *finder;
  GPtrArray *roots; /* ClwrapInput; the first holds the options' defines */
  ClwrapReading reading;
  GHashTable *answers; /* the compiler's, by the number of their question */

  /* These are the result. */
  ClwrapJoinedText *joined;
  GArray *doubts;
  GArray *overrides;
  guint n_questions;
  gboolean has_cycles; /* a file may include itself, unless the compiler skips that line */

  /* What earlier passes have shown to be needed.  The answers are dropped when any of it grows. */
  ClwrapWords words;  /* the caller may add CLWRAP_WORD_FILE */
  ClwrapWords pasted; /* those that pasting can spell */
  gboolean strict;
  gboolean asks_about_cycles; /* the caller sets this, if following all of them passes a limit */
  GHashTable *imported;       /* the numbers of the inputs that an #import names */
} ClwrapSplice;

/* Takes over the finder.  reading->open_macros must be there for each clwrap_splice_run(). */
ClwrapSplice *clwrap_splice_new (ClwrapFinder *finder, const ClwrapReading *reading);
void clwrap_splice_free (ClwrapSplice *splice);

/* Makes the result anew. */
gboolean clwrap_splice_run (ClwrapSplice *splice, GError **error);

/* Lends the name of the last root, by which messages call the program. */
const char *clwrap_splice_get_name (const ClwrapSplice *splice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSplice, clwrap_splice_free)
