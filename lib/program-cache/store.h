/* The cache directory.  Any number of processes use it at once, without locks: a file is renamed
 * into place whole, and checked each time that it is read. */
#pragma once

#include "program-cache/directory.h"
#include "program-cache/entry.h"

/* Why settings allow no reading, or no writing; else NULL. */
const char *clwrap_store_why_unusable (const ClwrapCacheSettings *settings, gboolean writing);

/* Reads and checks an entry.  Fails with CLWRAP_ERROR_NOT_FOUND if there is no such entry, and with
 * CLWRAP_ERROR_INVALID if it is damaged. */
gboolean clwrap_store_read (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                            const char *key, ClwrapEntry *entry, GError **error);

/* Counts a program as just used, and tells whether it has a file. */
gboolean clwrap_store_touch (const ClwrapCacheSettings *settings, const char *key);

/* Makes the directory, and fails if nothing can be written there. */
gboolean clwrap_store_prepare (const ClwrapCacheSettings *settings, GError **error);

/* Writes or replaces an entry, and evicts others if it must. */
gboolean clwrap_store_write (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                             const char *key, const ClwrapEntry *entry, GError **error);

/* Removes an entry, unless the cache is off or read-only. */
void clwrap_store_remove (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                          const char *key);
