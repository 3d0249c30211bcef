/* Where the cache's files lie, and what they are called. */
#pragma once

#include "base/settings.h"

typedef enum
{
  CLWRAP_STORE_PROGRAM, /* a binary and its signatures */
  CLWRAP_STORE_SEEN,    /* a note that a key was compiled and not stored */
  CLWRAP_STORE_INPUTS,  /* a note of what a program of some name was last compiled from */
  CLWRAP_STORE_TYPES,   /* a note of what the type names in a unit stand for */
  CLWRAP_STORE_TEMPORARY,
} ClwrapStoreKind;

/* The directory of the files, inside the cache directory. */
char *clwrap_store_get_dir (const ClwrapCacheSettings *settings);

/* The path of key's file of this kind, which may not exist. */
char *clwrap_store_get_path (const ClwrapCacheSettings *settings, ClwrapStoreKind kind,
                             const char *key);

/* The kind of the library's file that has this name, or -1. */
int clwrap_store_kind_of (const char *name);
