/* The first phases of C's translation: lines, comments and tokens. */
#pragma once

#include <glib.h>

/* Walks the logical lines of a text whose lines end in LF. */
typedef struct
{
  GString *clean;    /* the line, spliced, with a space for each comment and no newline */
  const char *start; /* where it lies in the text */
  const char *end;   /* past its newline */
  guint number;      /* of its first physical line, from 1 */
  guint next_number;
  gboolean open_comment; /* the text ended inside a comment */
  GPtrArray
      *code; /* if set, receives the start and the end of each run outside comments and literals */
} ClwrapLines;

ClwrapLines clwrap_lines_of (const char *text);
gboolean clwrap_lines_next (ClwrapLines *lines);
void clwrap_lines_clear (ClwrapLines *lines);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapLines, clwrap_lines_clear)

/* Overwrites with plain spaces the no-break spaces and their kin outside comments and literals.
 * Some compilers refuse them, and others would see directives that the library does not. */
void clwrap_text_blank_odd_spaces (char *text);

/* These read clean lines. */
const char *clwrap_skip_space (const char *text);
gsize clwrap_identifier_length (const char *text); /* 0 if none starts here */
gsize clwrap_token_length (const char *text);      /* 0 at the end */

/* What follows the # and its spaces, or NULL if line is not a directive. */
const char *clwrap_directive_of (const char *line);

/* If text starts with this whole word, what follows it and its spaces; else NULL. */
const char *clwrap_skip_word (const char *text, const char *word);

/* text as a C string literal. */
char *clwrap_text_quote (const char *text);
