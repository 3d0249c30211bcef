/* The format of the cache's entries.  Nothing here needs a device. */
#include "program/build.h"
#include "program-cache/entries.h"

static void
assert_refused (const guint8 *data, gsize size, const char *key, const char *pattern)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autoptr (GError) error = NULL;
  ClwrapEntry entry = { 0 };

  assert_fails (clwrap_entry_decode (bytes, key, &entry, &error), CLWRAP_ERROR_INVALID, pattern);
}

static void
test_any_damage_is_noticed (void)
{
  g_auto (ClwrapEntry) entry = { CLWRAP_ENTRY_EARLY, g_strdup ("é.cl"), g_bytes_new ("details", 7),
                                 g_bytes_new ("bin\0ary", 7) };
  g_auto (ClwrapEntry) copy = { 0 };
  g_autofree char *key = key_of (1);
  g_autofree char *other_key = key_of (2);
  g_autoptr (GBytes) bytes = clwrap_entry_encode (&entry, key);
  g_autoptr (GError) error = NULL;
  gsize size = g_bytes_get_size (bytes);
  g_autofree guint8 *data = memcpy (g_malloc0 (size + 1), g_bytes_get_data (bytes, NULL), size);

  assert_ok (clwrap_entry_decode (bytes, key, &copy, &error));
  g_assert_cmpuint (copy.flags, ==, CLWRAP_ENTRY_EARLY);
  g_assert_cmpstr (copy.label, ==, "é.cl");
  g_assert_true (g_bytes_equal (copy.details, entry.details)
                 && g_bytes_equal (copy.binary, entry.binary));

  assert_refused (data, size, other_key, "*another key");
  assert_refused (data, size + 1, key, "*too long");
  for (gsize length = 0; length < size; length++)
    assert_refused (data, length, key, length == 0 ? "*empty" : "*cut short");
  for (gsize bit = 0; bit < 8 * size; bit++)
    {
      data[bit / 8] ^= (guint8) (1 << bit % 8);
      assert_refused (data, size, key, bit / 32 == 2 ? "*another format" : "*");
      data[bit / 8] ^= (guint8) (1 << bit % 8);
    }
}

static void
test_a_later_format_is_no_damage (void)
{
  g_autofree char *key = g_strnfill (CLWRAP_CACHE_KEY_LENGTH, 'a');
  g_autoptr (GBytes) bytes = clwrap_entry_encode (&(ClwrapEntry){ .flags = 1 << 30 }, key);
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_entry_decode (bytes, key, &entry, &error), CLWRAP_ERROR_UNSUPPORTED,
                "a later release made it");
}

/* Every release must read this file, and write it the same.  Its binary is a word, not code. */
static void
test_format_1_is_read (void)
{
  static const char key[] = "0c173be6a3af713d1b476c0e700dd806d2de708825a92e89e3d56b6c27ad8aa0";
  g_auto (ClwrapCacheSettings) cache = fresh_cache (1 << 20);
  g_autofree char *path = support_data_path ("program/format-1.program");
  g_autofree char *name = g_strdup_printf ("programs/%s.program", key);
  g_autoptr (GVariant) list = g_variant_ref_sink (
      g_variant_new_parsed ("[('the source', '#1'), ('the device', 'Abacus')]"));
  g_autofree char *made_key = clwrap_cache_key_new (list);
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GVariant) details = NULL;
  g_autoptr (GVariant) packed = NULL;
  g_autoptr (GPtrArray) signatures = NULL;
  g_autoptr (GBytes) binary = g_bytes_new_static ("binary", 6);
  g_autoptr (GBytes) again = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *bytes = NULL;
  const ClwrapSignature *saxpy;
  const char *log;
  gsize size;

  g_assert_cmpstr (made_key, ==, key);
  assert_ok (g_file_get_contents (path, &bytes, &size, &error));
  g_free (support_write_file (cache.dir, name, bytes, (gssize) size));
  assert_ok (clwrap_store_read (&cache, CLWRAP_STORE_PROGRAM, key, &entry, &error));
  g_assert_cmpuint (entry.flags, ==, CLWRAP_ENTRY_EARLY);
  g_assert_cmpstr (entry.label, ==, "saxpy.cl\nAbacus");
  g_assert_true (g_bytes_equal (entry.binary, binary));
  again = clwrap_entry_encode (&entry, key);
  g_assert_cmpuint (g_bytes_get_size (again), ==, size);
  g_assert_cmpint (memcmp (g_bytes_get_data (again, NULL), bytes, size), ==, 0);

  details = clwrap_entry_get_details (&entry, CLWRAP_BUILD_DETAILS);
  g_variant_get (details, "(&s@*)", &log, &packed);
  g_assert_cmpstr (log, ==, "a warning");
  signatures = clwrap_signatures_unpack (packed, "saxpy.cl");
  g_assert_cmpuint (signatures->len, ==, 1);
  saxpy = signatures->pdata[0];
  g_assert_cmpstr (saxpy->text, ==, "saxpy (float a, global const float *x, global float *y)");
  /* The entry says that the launch can be split, but with no version, so that is not trusted. */
  g_assert_cmpuint (clwrap_signatures_get_version (packed), ==, 0);
  g_assert_true (saxpy->sees_grid);
  for (guint i = 0; i < 3; i++)
    {
      g_assert_cmpint (saxpy->params[i].kind, ==,
                       i == 0 ? CLWRAP_PARAM_VALUE : CLWRAP_PARAM_GLOBAL);
      g_assert_cmphex (saxpy->params[i].type, ==, CLWRAP_FLOAT);
      g_assert_true (saxpy->params[i].reads && !saxpy->params[i].either_sign);
      g_assert_cmpint (saxpy->params[i].writes, ==, i == 2);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/entry/any-damage-is-noticed", test_any_damage_is_noticed);
  g_test_add_func ("/entry/a-later-format-is-no-damage", test_a_later_format_is_no_damage);
  g_test_add_func ("/entry/format-1-is-read", test_format_1_is_read);
  return support_run ();
}
