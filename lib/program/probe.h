/* Drivers name a parameter's type as the source does, so the compiler is asked what the name means.
 */
#pragma once

#include "program/signatures.h"

/* Sets the type of each ClwrapUnresolvedType's parameter.  One that the compiler cannot measure,
 * such as an incomplete struct, stays 0.  Fails only if the driver does. */
gboolean clwrap_probe_types (ClwrapFamily *family, const char *text, const char *flags,
                             GArray *unresolved, GError **error);
