/* Numbers as they are written in C. */
#pragma once

#include "primitives/spec.h"

/* The type of such a number, or 0 if it is not known. */
ClwrapType clwrap_literal_type (const ClwrapProgramSpec *spec, const char *literal);

/* C's `long long` has 64 bits, and that of OpenCL C's compilers 128.  Turns the suffix ll into l,
 * and tells whether there was one. */
gboolean clwrap_literal_shorten_suffix (char *literal);

/* What a floating literal with no suffix is, and what C's mathematical functions take. */
static inline ClwrapType
clwrap_widest_float (const ClwrapProgramSpec *spec)
{
  return spec->has_fp64 ? CLWRAP_DOUBLE : CLWRAP_FLOAT;
}
