/* Macro expansion, as far as the macros are known. */
#pragma once

#include "source/macros.h"

/* The bytes of macro text that one program's expansions may read. */
#define CLWRAP_EXPANSION_BUDGET (1 << 24)

/* Expands clean text, and takes what that cost from *budget.  Returns NULL if the result cannot be
 * known, or would cost too much.  In a condition, `defined` is answered too. */
char *clwrap_expand (ClwrapMacros *macros, const char *text, ClwrapMacroUse use, gssize *budget);
