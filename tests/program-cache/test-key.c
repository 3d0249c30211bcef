/* The cache's keys.  Nothing here needs a device. */
#include "program-cache/key.h"
#include "support/support.h"

static GVariant *
fields (const char *text)
{
  return g_variant_parse (G_VARIANT_TYPE (CLWRAP_CACHE_FIELDS), text, NULL, NULL, NULL);
}

static void
test_fields_cannot_run_together (void)
{
  static const char *const lists[] = {
    "[]", "[('', '')]", "[('ab', 'c')]", "[('a', 'bc')]", "[('abc', '')]", "[('a', 'b'), ('c', '')]"
  };
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (lists); i++)
    {
      g_autoptr (GVariant) list = fields (lists[i / 2]);

      g_assert_cmpint (g_hash_table_add (keys, clwrap_cache_key_new (list)), ==, i % 2 == 0);
    }
}

static void
test_changes_are_named (void)
{
  g_autoptr (GVariant) before =
      fields ("[('a.h', '#1'), ('b.h', '#2'), ('c.h', '#3'), ('driver', '1.0')]");
  g_autoptr (GVariant) now =
      fields ("[('a.h', '#1'), ('b.h', '#9'), ('d.h', '#4'), ('driver', '1.1')]");
  g_autofree char *changes = clwrap_cache_explain (before, now);

  g_assert_cmpstr (
      changes, ==,
      "b.h changed; d.h is new; driver changed from '1.0' to '1.1'; c.h is no longer used");
  g_assert_null (clwrap_cache_explain (now, now));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/key/fields-cannot-run-together", test_fields_cannot_run_together);
  g_test_add_func ("/key/changes-are-named", test_changes_are_named);
  return support_run ();
}
