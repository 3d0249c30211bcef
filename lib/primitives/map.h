/* Maps that other primitives are made of. */
#pragma once

#include <clwrap/primitives.h>

/* As clwrap_iota(), with another name in its messages. */
gboolean clwrap_iota_as (const char *name, ClwrapContext *context, ClwrapArray *out, gint64 start,
                         gint64 step, GError **error);

/* Sets each element of out to that of in, converted as in C.  Its messages start with name too. */
gboolean clwrap_convert_as (const char *name, ClwrapContext *context, ClwrapArray *in,
                            ClwrapArray *out, GError **error);

/* As clwrap_map_many() of the operands a and b, with such messages. */
gboolean clwrap_combine_as (const char *name, ClwrapContext *context, ClwrapArray *a,
                            ClwrapArray *b, const ClwrapOutput *results, gsize n_results,
                            GError **error);
