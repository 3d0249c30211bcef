/* The entry reader, and all that reads an entry's details. */
#include "fuzz/fuzz.h"
#include "program/build.h"
#include "program-cache/entry.h"

#define KEY "00000000000000000000000000000000000000000000000000000000000000ff"

static gboolean
read_entry (GBytes *bytes)
{
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GVariant) details = NULL;
  g_autoptr (GVariant) packed = NULL;
  g_autoptr (GVariant) fields = NULL;
  g_autoptr (GVariant) none = NULL;
  g_autoptr (GPtrArray) signatures = NULL;

  if (!clwrap_entry_decode (bytes, KEY, &entry, NULL))
    return FALSE;
  g_assert_true (g_utf8_validate (entry.label, -1, NULL));
  details = clwrap_entry_get_details (&entry, CLWRAP_BUILD_DETAILS);
  packed = g_variant_get_child_value (details, 1);
  signatures = clwrap_signatures_unpack (packed, "file");
  for (guint i = 0; i < signatures->len; i++)
    g_assert_true (g_utf8_validate (((ClwrapSignature *) signatures->pdata[i])->text, -1, NULL));
  fields = clwrap_entry_get_details (&entry, CLWRAP_CACHE_FIELDS);
  none = g_variant_ref_sink (g_variant_new (CLWRAP_CACHE_FIELDS, NULL));
  g_free (clwrap_cache_explain (fields, none));
  g_free (clwrap_cache_explain (none, fields));
  return TRUE;
}

/* The last 16 bytes become the checksum of the rest, which no fuzzer could find. */
static GBytes *
seal (GByteArray *file)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);

  g_checksum_update (checksum, file->data, file->len - 16);
  g_checksum_get_digest (checksum, file->data + file->len - 16, &(gsize){ 16 });
  return g_bytes_new (file->data, file->len);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);
  g_autoptr (GBytes) good = clwrap_entry_encode (
      &(ClwrapEntry){ .label = "label", .details = input, .binary = input }, KEY);
  g_autoptr (GByteArray) file = g_bytes_unref_to_array (g_bytes_ref (good));
  g_autoptr (GBytes) damaged = NULL;
  g_autoptr (GBytes) resealed = NULL;

  read_entry (input);
  g_assert_true (read_entry (good));

  /* The first byte says where the next few fall on a good entry. */
  for (gsize i = 1; i < MIN (size, 9); i++)
    file->data[(data[0] + i) % file->len] ^= data[i];
  damaged = g_bytes_new (file->data, file->len);
  g_assert_cmpint (read_entry (damaged), ==, g_bytes_equal (damaged, good));
  resealed = seal (file);
  read_entry (resealed);
  return 0;
}
