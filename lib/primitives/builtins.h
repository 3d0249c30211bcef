/* The built-in functions and constants that an expression can use. */
#pragma once

#include "primitives/rewrite.h"

/* Converts the arguments of a call as C would, and returns the type of its result, or 0.  `call` is
 * the whole term, which starts with the function's name. */
ClwrapType clwrap_builtin_call (ClwrapRewrite *rewrite, const char *name, const ClwrapTerm *call,
                                ClwrapTerm *args, guint n_args);

/* Whether a function does to each lane of a vector what it does to a scalar.  If so, sets
 * *depends_on_width if the same values in a wider type can give another result. */
gboolean clwrap_builtin_is_by_lane (const char *name, gboolean *depends_on_width);

/* The type of a constant such as M_PI, or 0. */
ClwrapType clwrap_builtin_constant (const ClwrapScope *scope, const char *name);
