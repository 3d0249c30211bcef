/* Comparing a described struct with the kernel's own. */
#pragma once

#include "launch/function.h"

/* Fails with CLWRAP_ERROR_ARGUMENT, and a message that names the field, unless the struct that
 * parameter `index` takes has the described fields.  A parameter whose type the compiler cannot be
 * asked about passes.  It may compile, so no lock may be held. */
gboolean clwrap_struct_check (const ClwrapFunction *function, guint index,
                              const ClwrapDescription *description, GError **error);
