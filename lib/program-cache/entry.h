/* The layout of every file in the cache.  doc/cache.md describes it. */
#pragma once

#include "program-cache/key.h"

#define CLWRAP_CACHE_MAX_ENTRY_SIZE ((gsize) 1 << 30)

typedef enum
{
  CLWRAP_ENTRY_EARLY = 1 << 0,    /* a binary taken before any launch; a later one may replace it */
  CLWRAP_ENTRY_RELEASED = 1 << 1, /* in a note: the program was released without being stored */
} ClwrapEntryFlags;

typedef struct
{
  guint32 flags;
  char *label; /* for people: UTF-8 */
  GBytes *details;
  GBytes *binary;
} ClwrapEntry;

/* The bytes of the entry's file.  The label, details and binary may be NULL. */
GBytes *clwrap_entry_encode (const ClwrapEntry *entry, const char *key);

/* Accepts only what clwrap_entry_encode() made for key.  Fails with CLWRAP_ERROR_UNSUPPORTED for
 * a sound entry of a later release, and with CLWRAP_ERROR_INVALID for the rest. */
gboolean clwrap_entry_decode (GBytes *bytes, const char *key, ClwrapEntry *entry, GError **error);

/* The details as a value of this type.  Any bytes give one. */
GVariant *clwrap_entry_get_details (const ClwrapEntry *entry, const char *type);

void clwrap_entry_clear (ClwrapEntry *entry);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapEntry, clwrap_entry_clear)
