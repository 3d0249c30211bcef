/* The sort, for the primitives that are made of it. */
#pragma once

#include <clwrap/primitives.h>

/* As clwrap_sort(), with another name in the messages about its arguments. */
gboolean clwrap_sort_as (const char *name, ClwrapContext *context, ClwrapArray *keys,
                         ClwrapArray *values, ClwrapOrder order, GError **error);
