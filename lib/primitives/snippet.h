/* The caller's text within a primitive, as far as its tokens show what it is. */
#pragma once

#include "source/lexer.h"

/* The text as the lexer needs it.  A snippet is compiled as a source of its own, and so is read as
 * one. */
char *clwrap_snippet_normalize (const char *text);

/* Reads the next token but for line ends, and returns FALSE at the end of the text. */
gboolean clwrap_snippet_next_token (ClwrapLexer *lexer, ClwrapToken *token);

/* After an opening brace: reads on, and leaves the brace that closes it in token. */
void clwrap_snippet_skip_braces (ClwrapLexer *lexer, ClwrapToken *token);

/* Refuses the mistakes that would compile, and give other numbers than were meant.  role is what
 * messages call the text. */
gboolean clwrap_snippet_check (const char *role, const char *text, GError **error);

/* As in "the predicate 'x > 0'". */
char *clwrap_snippet_describe (const char *role, const char *snippet);

/* Appends lines that remove the macros which source defines for the kernels' own use.  A snippet
 * that names one by mistake then does not compile. */
void clwrap_snippet_hide_macros (GString *lines, const char *source);

/* Finds the largest numbers, up to `most`, that a stencil's text has as offsets: reach[0] in
 * planes, reach[1] in rows and reach[2] in columns. */
void clwrap_snippet_find_reach (const char *snippet, gsize most, gsize reach[3]);

/* Sets *indexed if the text has the name before a subscript, and *bare if it has it otherwise. */
void clwrap_snippet_find_uses (const char *snippet, const char *name, gboolean *indexed,
                               gboolean *bare);
