/* Hashes a list of fields into a key, and compares two lists.  It touches no file. */
#include "program-cache/key.h"

#define MAX_CHANGES_SHOWN 5

/* Hashes a text.  Its length comes first, so that no two lists give the same bytes. */
static void
add_text (GChecksum *checksum, const char *text)
{
  gsize length = strlen (text);
  guint64 prefix = GUINT64_TO_LE (length);

  g_checksum_update (checksum, (const guchar *) &prefix, sizeof prefix);
  g_checksum_update (checksum, (const guchar *) text, (gssize) length);
}

char *
clwrap_cache_key_new (GVariant *fields)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  const char *name, *value;
  GVariantIter iter;

  add_text (checksum, "clwrap " G_STRINGIFY (CLWRAP_CACHE_FORMAT));
  g_variant_iter_init (&iter, fields);
  while (g_variant_iter_next (&iter, "(&s&s)", &name, &value))
    {
      add_text (checksum, name);
      add_text (checksum, value);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

static GHashTable *
index_fields (GVariant *fields)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  char *name, *value;
  GVariantIter iter;

  g_variant_iter_init (&iter, fields);
  while (g_variant_iter_next (&iter, "(ss)", &name, &value))
    g_hash_table_insert (table, name, value);
  return table;
}

char *
clwrap_cache_explain (GVariant *before, GVariant *now)
{
  g_autoptr (GHashTable) old_values = index_fields (before);
  g_autoptr (GHashTable) new_values = index_fields (now);
  g_autoptr (GPtrArray) changes = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  GVariantIter iter;
  char *name;

  g_variant_iter_init (&iter, now);
  while (g_variant_iter_loop (&iter, "(ss)", &name, NULL))
    {
      const char *old = g_hash_table_lookup (old_values, name);
      const char *new = g_hash_table_lookup (new_values, name);

      if (old == NULL)
        g_ptr_array_add (changes, g_strdup_printf ("%s is new", name));
      else if (!g_str_equal (old, new))
        g_ptr_array_add (changes, *new == '#' ? g_strdup_printf ("%s changed", name)
                                              : g_strdup_printf ("%s changed from '%s' to '%s'",
                                                                 name, old, new));
    }
  g_variant_iter_init (&iter, before);
  while (g_variant_iter_loop (&iter, "(ss)", &name, NULL))
    if (!g_hash_table_contains (new_values, name))
      g_ptr_array_add (changes, g_strdup_printf ("%s is no longer used", name));

  if (changes->len > MAX_CHANGES_SHOWN)
    {
      guint more = changes->len - MAX_CHANGES_SHOWN;

      g_ptr_array_set_size (changes, MAX_CHANGES_SHOWN);
      g_ptr_array_add (changes, g_strdup_printf ("and %u more", more));
    }
  return changes->len > 0 ? g_strjoinv ("; ", (char **) changes->pdata) : NULL;
}
