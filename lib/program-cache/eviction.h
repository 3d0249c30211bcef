/* Keeps the cache directory under its cap. */
#pragma once

#include "program-cache/directory.h"

/* One of the library's files.  Nothing else in the directory is listed, counted or removed. */
typedef struct
{
  char *name;
  ClwrapStoreKind kind;
  guint64 size;
  gint64 used; /* nanoseconds since 1970 */
} ClwrapStoreFile;

/* What a file counts against the cap: whole blocks of 4 KiB. */
guint64 clwrap_store_rounded_size (guint64 size);

/* An array of ClwrapStoreFile, the least recently used first.  A missing directory is empty. */
GArray *clwrap_store_list (const ClwrapCacheSettings *settings, GError **error);

typedef struct
{
  guint programs; /* removed */
  guint64 bytes;  /* freed, by files of every kind */
} ClwrapPruned;

/* Removes abandoned temporary files, then the least recently used files until the rest take at most
 * target.  A target of 0 removes every file.  keep names one to leave alone, or is NULL. */
gboolean clwrap_store_prune (const ClwrapCacheSettings *settings, guint64 target, const char *keep,
                             ClwrapPruned *pruned, GError **error);

/* Takes note of a file just written, and prunes if that is due. */
void clwrap_store_account (const ClwrapCacheSettings *settings, guint64 size, const char *name);
