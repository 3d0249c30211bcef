/* Moving elements, for the primitives that are made of that. */
#pragma once

#include <clwrap/primitives.h>

/* As clwrap_gather(), with another name in its messages. */
gboolean clwrap_gather_as (const char *name, ClwrapContext *context, ClwrapArray *in,
                           ClwrapArray *indices, ClwrapArray *out, GError **error);
