/* What the tests of the cache directory share.  An entry is known by a number. */
#pragma once

#include "support/programs.h"

#define BLOCK 4096

ClwrapCacheSettings fresh_cache (guint64 max_size);
char *key_of (guint number);
char *path_of (const ClwrapCacheSettings *cache, guint number);
gboolean put_entry (const ClwrapCacheSettings *cache, guint number, gsize size, guint8 fill,
                    GError **error);

/* Also asserts that the entry is as put_entry() wrote it. */
gboolean get_entry (const ClwrapCacheSettings *cache, guint number, GError **error);
