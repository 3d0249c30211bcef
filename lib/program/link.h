/* Links units and libraries into a library or a program. */
#pragma once

#include "program/caching.h"

/* As clwrap_caching_begin(), for a source from clwrap_source_new_link().  parts has a ClwrapCaching
 * for each of its parts, and units one for each unit in those.  No lock may be held. */
ClwrapCaching *clwrap_link (ClwrapContext *context, ClwrapSource *source, GPtrArray *parts,
                            GPtrArray *units, GError **error);
