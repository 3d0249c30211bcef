/* Finds the uses of _Pragma in code, which may come from macros and may span lines. */
#pragma once

#include "source/lexer.h"

/* Reads the next lines of code before `end`, as far as a macro call in them can reach, into clean.
 * It passes over directives.  Returns FALSE if none are left. */
gboolean clwrap_pragma_read_passage (ClwrapLexer *lexer, const char *end, GString *clean);

/* The text of the first _Pragma in *text, which is clean and has its macros expanded, or NULL.
 * Moves *text past it. */
char *clwrap_pragma_find (const char **text);
