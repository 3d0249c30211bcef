/* The caller's text within a primitive, which becomes the value that a function returns. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *role;      /* what messages call it; NULL if the library wrote it */
  const char *signature; /* of the function that returns it */
  const char *text;
} ClwrapSnippet;

/* Refuses the mistakes that would compile, and give other numbers than were meant. */
gboolean clwrap_snippet_check (const ClwrapSnippet *snippet, GError **error);

/* As in "the predicate 'x > 0'". */
char *clwrap_snippet_describe (const ClwrapSnippet *snippet);

/* Appends lines that remove the macros in capitals which source defines, all but T.  A snippet that
 * names one by mistake then does not compile. */
void clwrap_snippet_hide_macros (GString *lines, const char *source);

/* Finds the largest numbers, up to `most`, that a stencil's text has as offsets: reach[0] down, and
 * reach[1] to the right. */
void clwrap_snippet_find_reach (const char *snippet, gsize most, gsize reach[2]);
