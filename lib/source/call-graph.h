/* Which kernels can tell one launch from two. */
#pragma once

#include "source/signature.h"

/* Sets sees_grid and only_x in an array of ClwrapSignature.  text must include nothing. */
void clwrap_grid_analyse (const char *text, GPtrArray *signatures);
