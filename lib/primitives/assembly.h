/* Building a primitive's program from its spec. */
#pragma once

#include <clwrap/kernel.h>

#include "primitives/spec.h"

/* What messages call the program of any primitive. */
#define CLWRAP_PRIMITIVE_NAME "a primitive"

/* Builds the program, and sets a reference to each of the spec's kernels, also on failure to those
 * that it has made.  They do not keep the context alive.  Sets *blames_kernels if the compiler
 * refuses the program, and names no place in the caller's text. */
gboolean clwrap_assemble (ClwrapContext *context, const ClwrapProgramSpec *spec,
                          ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS], gboolean *blames_kernels,
                          GError **error);
