/* Parses and makes the headers of format versions 1 to 3.  It touches no file. */
#include "array-io/npy-header.h"

#include "base/error.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define DATA_ALIGNMENT 64

/* After the magic come two bytes of version, and the dictionary's length in two or four. */
static gsize
prefix_size (guchar version)
{
  return MAGIC_SIZE + 2 + (version == 1 ? 2 : 4);
}

gboolean
clwrap_npy_header_measure (const guchar *start, gsize size, gsize *header_size, GError **error)
{
  guint64 length = 0;
  guchar version;

  if (size >= 4 && memcmp (start, "PK\3\4", 4) == 0)
    return clwrap_fail (error, CLWRAP_ERROR_FILE,
                        "it is a ZIP archive, such as .npz; unzip it to get its .npy files");
  if (size == 0 || memcmp (start, MAGIC, MIN (size, MAGIC_SIZE)) != 0)
    return clwrap_fail (error, CLWRAP_ERROR_FILE, "it is %s", size == 0 ? "empty" : "no .npy file");
  if (size <= MAGIC_SIZE || size < prefix_size (version = start[MAGIC_SIZE]))
    return clwrap_fail (error, CLWRAP_ERROR_FILE, "it is cut short in its header");
  if (version < 1 || version > 3 || start[MAGIC_SIZE + 1] != 0)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                        "it has format version %u.%u, and only 1.0 to 3.0 are known", version,
                        start[MAGIC_SIZE + 1]);
  for (gsize i = prefix_size (version); i-- > MAGIC_SIZE + 2;)
    length = length << 8 | start[i];
  if (length > CLWRAP_MAX_NPY_HEADER)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "its header is larger than the limit of %zu KiB",
                        CLWRAP_MAX_NPY_HEADER >> 10);
  *header_size = prefix_size (version) + (gsize) length;
  return TRUE;
}

static gboolean
fail_malformed (GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_FILE, "its header is malformed");
}

static gboolean
parse_shape (const ClwrapLiteral *shape, ClwrapNpyHeader *header, GError **error)
{
  gboolean overflows = FALSE;

  if (shape->items->len > CLWRAP_MAX_NPY_AXES)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "it has %u dimensions, and an array has at most three", shape->items->len);
  header->n_axes = MAX (shape->items->len, 1);
  header->length = header->shape[0] = 1;
  for (guint i = 0; i < shape->items->len; i++)
    {
      if (clwrap_literal_item (shape, i)->kind != CLWRAP_LITERAL_INTEGER)
        return fail_malformed (error);
      header->shape[i] = clwrap_literal_item (shape, i)->number;
      overflows |= header->shape[i] > G_MAXSSIZE
                   || !g_uint64_checked_mul (&header->length, header->length, header->shape[i]);
    }
  return (!overflows
          && g_uint64_checked_mul (&header->data_size, header->length,
                                   CLWRAP_TYPE_SIZE (header->dtype.type)))
         || clwrap_fail (error, CLWRAP_ERROR_FILE, "it declares more data than a file can have");
}

/* Versions 1 and 2 are in Latin-1, and 3 is in UTF-8. */
static ClwrapLiteral *
parse_dictionary (const guchar *start, gsize header_size)
{
  guchar version = start[MAGIC_SIZE];
  const char *raw = (const char *) start + prefix_size (version);
  gsize size = header_size - prefix_size (version);
  g_autofree char *text = version == 3
                              ? g_strndup (raw, size)
                              : g_convert (raw, (gssize) size, "UTF-8", "LATIN1", NULL, NULL, NULL);

  return text != NULL ? clwrap_literal_parse (text) : NULL;
}

gboolean
clwrap_npy_header_parse (const guchar *start, gsize header_size, ClwrapNpyHeader *header,
                         GError **error)
{
  g_autoptr (ClwrapLiteral) dictionary = parse_dictionary (start, header_size);
  const ClwrapLiteral *descr, *order, *shape;

  if (dictionary == NULL || (descr = clwrap_literal_find (dictionary, "descr")) == NULL
      || (order = clwrap_literal_find (dictionary, "fortran_order")) == NULL
      || (shape = clwrap_literal_find (dictionary, "shape")) == NULL || dictionary->items->len != 6
      || order->kind != CLWRAP_LITERAL_BOOL || shape->kind != CLWRAP_LITERAL_TUPLE)
    return fail_malformed (error);
  header->is_fortran = order->number != 0;
  return clwrap_dtype_parse (descr, &header->dtype, error) && parse_shape (shape, header, error);
}

void
clwrap_npy_header_clear (ClwrapNpyHeader *header)
{
  clwrap_dtype_clear (&header->dtype);
}

GString *
clwrap_npy_header_make (ClwrapType type, const ClwrapDescription *description, const gsize *shape,
                        guint n_axes)
{
  GString *text = g_string_new ("{'descr': ");
  guchar prefix[CLWRAP_NPY_PREFIX_SIZE] = MAGIC, version;

  clwrap_dtype_append (text, type, description);
  g_string_append (text, ", 'fortran_order': False, 'shape': (");
  for (guint i = 0; i < n_axes; i++)
    g_string_append_printf (text, "%zu%s", shape[i],
                            n_axes == 1      ? ","
                            : i + 1 < n_axes ? ", "
                                             : "");
  g_string_append (text, "), }");

  prefix[MAGIC_SIZE] = version = text->len + DATA_ALIGNMENT <= G_MAXUINT16 ? 1 : 2;
  while ((prefix_size (version) + text->len + 1) % DATA_ALIGNMENT != 0)
    g_string_append_c (text, ' ');
  g_string_append_c (text, '\n');
  for (gsize i = MAGIC_SIZE + 2, rest = text->len; i < prefix_size (version); i++, rest >>= 8)
    prefix[i] = (guchar) rest;
  return g_string_prepend_len (text, (const char *) prefix, (gssize) prefix_size (version));
}
