/* Reads the kernels' signatures from a SPIR-V module.  Drivers promise them only for sources. */
#pragma once

#include "program/signatures.h"

/* Whether these bytes start as a module does. */
gboolean clwrap_spirv_detect (GBytes *module);

typedef struct
{
  guint major, minor;
  guint address_bits;
} ClwrapSpirvTarget;

/* As clwrap_signatures_read().  Fails with CLWRAP_ERROR_INVALID if module is not SPIR-V for OpenCL,
 * or is cut short.  The code of its functions is not checked. */
GPtrArray *clwrap_spirv_read (GBytes *module, ClwrapSpirvTarget *target, GError **error);
