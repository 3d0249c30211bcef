/* What the type names in a linked program's signatures stand for. */
#pragma once

#include "program/caching.h"

/* As clwrap_probe_types(), in the text of the unit that has each kernel.  cachings is an array of
 * ClwrapCaching, whose builds' locks it takes. */
gboolean clwrap_unit_types_resolve (GPtrArray *cachings, GArray *unresolved, GError **error);
