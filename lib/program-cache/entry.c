/* Turns an entry into the bytes of its file, and checks and parses those.  It touches no file. */
#include "program-cache/entry.h"

#include "base/error.h"

#define MAGIC "clwrap\r\n"
#define KNOWN_FLAGS (CLWRAP_ENTRY_EARLY | CLWRAP_ENTRY_RELEASED)

/* The checksum is against accidents: whoever can write the file can write its checksum too.  Every
 * warm start waits for it, and MD5 is the fastest that GLib has. */
#define CHECKSUM_TYPE G_CHECKSUM_MD5
#define CHECKSUM_SIZE 16

enum
{
  DETAILS,
  BINARY,
  LABEL,
  N_SECTIONS
};

/* Numbers are little-endian. */
typedef struct
{
  char magic[8];
  guint32 format;
  guint32 flags;
  char key[CLWRAP_CACHE_KEY_LENGTH];
  guint64 sizes[N_SECTIONS];
} Header;

G_STATIC_ASSERT (sizeof (Header) == 104);

static void
compute_checksum (const guint8 *data, gsize size, guint8 digest[CHECKSUM_SIZE])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (CHECKSUM_TYPE);

  g_checksum_update (checksum, data, (gssize) size);
  g_checksum_get_digest (checksum, digest, &(gsize){ CHECKSUM_SIZE });
}

GBytes *
clwrap_entry_encode (const ClwrapEntry *entry, const char *key)
{
  gsize sizes[N_SECTIONS] = { [LABEL] = entry->label != NULL ? strlen (entry->label) : 0 };
  gconstpointer sections[N_SECTIONS] = {
    [DETAILS] = entry->details != NULL ? g_bytes_get_data (entry->details, &sizes[DETAILS]) : NULL,
    [BINARY] = entry->binary != NULL ? g_bytes_get_data (entry->binary, &sizes[BINARY]) : NULL,
    [LABEL] = entry->label,
  };
  Header header = { .format = GUINT32_TO_LE (CLWRAP_CACHE_FORMAT),
                    .flags = GUINT32_TO_LE (entry->flags) };
  gsize size = sizeof header + sizes[DETAILS] + sizes[BINARY] + sizes[LABEL];
  guint8 *data = g_malloc (size + CHECKSUM_SIZE), *end = data + sizeof header;

  memcpy (header.magic, MAGIC, sizeof header.magic);
  memcpy (header.key, key, sizeof header.key);
  for (gsize i = 0; i < N_SECTIONS; i++)
    {
      header.sizes[i] = GUINT64_TO_LE (sizes[i]);
      if (sections[i] != NULL)
        end = mempcpy (end, sections[i], sizes[i]);
    }
  memcpy (data, &header, sizeof header);
  compute_checksum (data, size, end);
  return g_bytes_new_take (data, size + CHECKSUM_SIZE);
}

static gboolean
checksum_matches (const guint8 *data, gsize size)
{
  guint8 digest[CHECKSUM_SIZE];

  compute_checksum (data, size - CHECKSUM_SIZE, digest);
  return memcmp (digest, data + size - CHECKSUM_SIZE, CHECKSUM_SIZE) == 0;
}

/* Every format keeps the magic, the version and the checksum where they are. */
static gboolean
is_of_a_later_release (const guint8 *data, gsize size)
{
  Header header;

  if (size < sizeof header + CHECKSUM_SIZE)
    return FALSE;
  memcpy (&header, data, sizeof header);
  return memcmp (header.magic, MAGIC, sizeof header.magic) == 0
         && (GUINT32_FROM_LE (header.format) > CLWRAP_CACHE_FORMAT
             || (GUINT32_FROM_LE (header.flags) & ~(guint32) KNOWN_FLAGS) != 0)
         && checksum_matches (data, size);
}

/* Returns what is wrong, or NULL. */
static const char *
check (const guint8 *data, gsize size, const char *key, Header *header)
{
  guint64 left;

  if (size < sizeof *header + CHECKSUM_SIZE)
    return size == 0 ? "it is empty" : "it is cut short";
  memcpy (header, data, sizeof *header);
  header->flags = GUINT32_FROM_LE (header->flags);
  if (memcmp (header->magic, MAGIC, sizeof header->magic) != 0)
    return "it is not a cache entry";
  if (GUINT32_FROM_LE (header->format) != CLWRAP_CACHE_FORMAT
      || (header->flags & ~(guint32) KNOWN_FLAGS) != 0)
    return "it has another format";

  left = size - sizeof *header - CHECKSUM_SIZE;
  for (gsize i = 0; i < N_SECTIONS; i++)
    {
      header->sizes[i] = GUINT64_FROM_LE (header->sizes[i]);
      if (header->sizes[i] > left)
        return "it is cut short";
      left -= header->sizes[i];
    }
  if (left != 0)
    return "it is too long";
  if (!checksum_matches (data, size))
    return "its checksum is wrong";
  return memcmp (header->key, key, sizeof header->key) != 0 ? "it belongs to another key" : NULL;
}

gboolean
clwrap_entry_decode (GBytes *bytes, const char *key, ClwrapEntry *entry, GError **error)
{
  gsize size, offset = sizeof (Header);
  const guint8 *data = g_bytes_get_data (bytes, &size);
  Header header;
  const char *damage = check (data, size, key, &header);

  if (damage != NULL && is_of_a_later_release (data, size))
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "a later release made it");
  if (damage != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s", damage);
  entry->flags = header.flags;
  entry->details = g_bytes_new (data + offset, (gsize) header.sizes[DETAILS]);
  offset += (gsize) header.sizes[DETAILS];
  entry->binary = g_bytes_new_from_bytes (bytes, offset, (gsize) header.sizes[BINARY]);
  offset += (gsize) header.sizes[BINARY];
  entry->label = g_utf8_make_valid ((const char *) data + offset, (gssize) header.sizes[LABEL]);
  return TRUE;
}

GVariant *
clwrap_entry_get_details (const ClwrapEntry *entry, const char *type)
{
  return g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (type), entry->details, FALSE));
}

void
clwrap_entry_clear (ClwrapEntry *entry)
{
  g_clear_pointer (&entry->label, g_free);
  g_clear_pointer (&entry->details, g_bytes_unref);
  g_clear_pointer (&entry->binary, g_bytes_unref);
}
