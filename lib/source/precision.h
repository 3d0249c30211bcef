/* What a build does for a precision mode and for type parameters.  No other thread may know the
 * options. */
#pragma once

#include "source/build-options.h"

/* Turns the mode into text and flags, ahead of the caller's own. */
void clwrap_precision_apply (ClwrapBuildOptions *options);

/* "float", "complex-double" and so on. */
const char *clwrap_precision_get_name (ClwrapPrecision precision);
