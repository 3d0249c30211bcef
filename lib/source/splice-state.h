/* What a splice is given, what it yields, and what it keeps from one pass to the next. */
#pragma once

#include "source/finder.h"
#include "source/joined-text.h"
#include "source/macros.h"

#define CLWRAP_MAX_INCLUDE_DEPTH 200
#define CLWRAP_MAX_INCLUDES 100000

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
