/* The one text that the driver is given, and where each of its lines came from.
 *
 * Its bytes make the cache's key, so what these functions write for a source that format 1 cached
 * rightly must never change. */
#pragma once

#include <glib.h>

/* In #line, a file goes by this and its index in names, so that the text is the same wherever the
 * files lie. */
#define CLWRAP_FILE_ALIAS "clwrap-file-"

/* From this line of the text on, lines come from one file. */
typedef struct
{
  guint text_line;
  guint name; /* an index in names */
  guint file_line;
} ClwrapSpan;

typedef struct
{
  GString *text;
  GPtrArray *names;
  GArray *spans;       /* in the order of the text */
  gboolean real_names; /* #line gives paths after all, because they can change the result */

  /* private */
  GHashTable *name_indices;
  gsize counted; /* the lines are counted up to this offset */
  guint line;
  guint n_selectors;
} ClwrapJoinedText;

/* How the lines of one inclusion of a file are named and numbered, after its own #line. */
typedef struct
{
  guint name;
  guint shift; /* modulo 2^32 */

  /* After a #line that the compiler may have skipped, it chooses among these by a macro. */
  GArray *choices;
  guint selector, n_ids;
} ClwrapNumbering;

ClwrapJoinedText *clwrap_joined_text_new (gboolean real_names);
void clwrap_joined_text_free (ClwrapJoinedText *joined);

/* The index of a name in joined->names, which gets it if need be. */
guint clwrap_joined_text_add_name (ClwrapJoinedText *joined, const char *name);

/* Says that the next line is this line of the file: to the compiler, and in the spans for those
 * whose logs ignore #line. */
void clwrap_joined_text_mark (ClwrapJoinedText *joined, const ClwrapNumbering *numbering,
                              guint line);

/* Writes a line marker with these flags, by which the compiler counts the depth of includes. */
void clwrap_joined_text_mark_level (ClwrapJoinedText *joined, guint name, const char *flags);

/* Puts whole lines before the text. */
void clwrap_joined_text_prepend (ClwrapJoinedText *joined, const char *lines);

/* Carries out a #line that gives the file's `line` a number, and the file a name unless that is
 * NULL.  Unless it is certain to be reached, the first n_kept choices stay possible. */
void clwrap_joined_text_renumber (ClwrapJoinedText *joined, ClwrapNumbering *numbering, guint line,
                                  guint number, const char *name, gboolean certain, guint n_kept);

void clwrap_numbering_clear (ClwrapNumbering *numbering);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapJoinedText, clwrap_joined_text_free)
