/* The cache directory.  Any number of processes use it at once, without locks: a file is renamed
 * into place whole, and checked each time that it is read. */
#pragma once

#include "base/settings.h"
#include "program-cache/entry.h"

typedef enum
{
  CLWRAP_STORE_PROGRAM, /* a binary and its signatures */
  CLWRAP_STORE_SEEN,    /* a note that a key was compiled and not stored */
  CLWRAP_STORE_INPUTS,  /* a note of what a program of some name was last compiled from */
  CLWRAP_STORE_TEMPORARY,
} ClwrapStoreKind;

/* Why settings allow no reading, or no writing; else NULL. */
const char *clwrap_store_why_closed (const ClwrapCacheSettings *settings, gboolean writing);

/* The directory of the files, inside the cache directory. */
char *clwrap_store_get_dir (const ClwrapCacheSettings *settings);
char *clwrap_store_get_path (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                             const char *key);

/* Fails with CLWRAP_ERROR_NOT_FOUND if there is no such entry, and with CLWRAP_ERROR_INVALID if it
 * is damaged. */
gboolean clwrap_store_read (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                            const char *key, ClwrapEntry *entry, GError **error);

/* Counts a program as just used, and tells whether it has a file. */
gboolean clwrap_store_touch (const ClwrapCacheSettings *settings, const char *key);

/* Makes the directory, and fails if nothing can be written there. */
gboolean clwrap_store_prepare (const ClwrapCacheSettings *settings, GError **error);

/* Evicts other entries if it must. */
gboolean clwrap_store_write (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                             const char *key, const ClwrapEntry *entry, GError **error);

void clwrap_store_remove (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                          const char *key);

/* The kind of the library's file that has this name, or -1. */
int clwrap_store_kind_of (const char *name);
