/* Makes and reads numbered entries for the tests of the cache directory. */
#include "program-cache/entries.h"

ClwrapCacheSettings
fresh_cache (guint64 max_size)
{
  return (ClwrapCacheSettings){ CLWRAP_CACHE_ON, support_make_dir (), max_size };
}

char *
key_of (guint number)
{
  return g_strdup_printf ("%064x", number);
}

char *
path_of (const ClwrapCacheSettings *cache, guint number)
{
  g_autofree char *key = key_of (number);

  return clwrap_store_get_path (cache, CLWRAP_STORE_PROGRAM, key);
}

/* Every byte of the binary is fill, and so is the one byte of the details. */
gboolean
put_entry (const ClwrapCacheSettings *cache, guint number, gsize size, guint8 fill, GError **error)
{
  g_autofree char *key = key_of (number);
  g_auto (ClwrapEntry) entry = { 0, NULL, g_bytes_new (&fill, 1),
                                 g_bytes_new_take (memset (g_malloc (size), fill, size), size) };

  return clwrap_store_write (cache, CLWRAP_STORE_PROGRAM, key, &entry, error);
}

gboolean
get_entry (const ClwrapCacheSettings *cache, guint number, GError **error)
{
  g_autofree char *key = key_of (number);
  g_auto (ClwrapEntry) entry = { 0 };
  const guint8 *binary;
  gsize size;

  if (!clwrap_store_read (cache, CLWRAP_STORE_PROGRAM, key, &entry, error))
    return FALSE;
  binary = g_bytes_get_data (entry.binary, &size);
  g_assert_cmpuint (*(const guint8 *) g_bytes_get_data (entry.details, NULL), ==, binary[0]);
  g_assert_cmpint (memcmp (binary, binary + 1, size - 1), ==, 0);
  return TRUE;
}
