/* What a binary was made from: a list of named values, as a GVariant of type a(ss). */
#pragma once

#include <glib.h>

/* Part of every key and of every entry.  Raise it when an entry's layout or meaning changes. */
#define CLWRAP_CACHE_FORMAT 1

#define CLWRAP_CACHE_KEY_LENGTH 64
#define CLWRAP_CACHE_FIELDS "a(ss)"

/* SHA-256 of the format and the fields, in hexadecimal. */
char *clwrap_cache_key_new (GVariant *fields);

/* Says how now differs from before, or returns NULL if it does not.  A value that starts with # is
 * a digest, and is not shown. */
char *clwrap_cache_explain (GVariant *before, GVariant *now);
