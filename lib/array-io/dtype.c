/* Translates between a .npy header's `descr` and element types with their descriptions. */
#include "array-io/dtype.h"

#include "array-io/scalar.h"
#include "base/description.h"
#include "base/error.h"

#define HOST_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')
#define OTHER_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<')

static const struct
{
  const char *code;
  ClwrapType type;
} numbers[] = {
  { "i1", CLWRAP_CHAR },          { "u1", CLWRAP_UCHAR },
  { "i2", CLWRAP_SHORT },         { "u2", CLWRAP_USHORT },
  { "i4", CLWRAP_INT },           { "u4", CLWRAP_UINT },
  { "i8", CLWRAP_LONG },          { "u8", CLWRAP_ULONG },
  { "f2", CLWRAP_HALF },          { "f4", CLWRAP_FLOAT },
  { "f8", CLWRAP_DOUBLE },        { "b1", CLWRAP_BOOL },
  { "c8", CLWRAP_COMPLEX_FLOAT }, { "c16", CLWRAP_COMPLEX_DOUBLE },
};

/* A record whose fields are being read. */
typedef struct
{
  const char *name;
  ClwrapDtype *dtype;
  GArray *fields;   /* of ClwrapField */
  GPtrArray *names; /* owns the fields' names */
  gsize size;
} Record;

static gboolean parse (const ClwrapLiteral *descr, const char *name, gboolean is_field,
                       ClwrapDtype *dtype, GError **error);

void
clwrap_dtype_clear (ClwrapDtype *dtype)
{
  g_clear_pointer (&dtype->swapped_fields, g_array_unref);
}

static gboolean
fail_malformed (GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_FILE, "the element type in its header is malformed");
}

static gboolean
fail_too_large (GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "an element is larger than the limit of %u bytes",
                      CLWRAP_TYPE_MAX_SIZE);
}

static gboolean
refuse_code (const char *code, GError **error)
{
  g_autofree char *start = g_strndup (code, 20);
  g_autofree char *shown = g_strescape (start, NULL);
  const char *what = *code == 'O'                   ? "Python objects"
                     : *code == 'S' || *code == 'U' ? "text"
                     : *code == 'M' || *code == 'm' ? "dates or durations"
                     : *code == 'f' || *code == 'c' ? "numbers of extended precision"
                                                    : "an unknown type";

  return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "it holds %s ('%s'), which no kernel takes",
                      what, shown);
}

/* Such as "<f4".  A field of bytes as text becomes an array of char. */
static gboolean
parse_code (const char *code, gboolean is_field, ClwrapDtype *dtype, GError **error)
{
  gboolean is_other_order = *code == OTHER_ORDER;
  guint64 size;

  code += *code != '\0' && strchr ("<>|=", *code) != NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (g_str_equal (code, numbers[i].code))
      {
        dtype->type = numbers[i].type;
        dtype->is_swapped = is_other_order && CLWRAP_TYPE_SIZE (dtype->type) > 1;
        return TRUE;
      }
  if (*code != 'V' && (*code != 'S' || !is_field))
    return refuse_code (code, error);
  if (!g_ascii_string_to_unsigned (code + 1, 10, 1, G_MAXUINT64, &size, NULL))
    return fail_malformed (error);
  if (size > CLWRAP_TYPE_MAX_SIZE)
    return fail_too_large (error);
  dtype->type = *code == 'V' ? clwrap_type_struct ((gsize) size) : CLWRAP_PLAIN_CHAR;
  dtype->count = *code == 'V' ? 1 : (gsize) size;
  return TRUE;
}

static gboolean
is_taken (const Record *record, const char *name)
{
  return g_ptr_array_find_with_equal_func (record->names, name, g_str_equal, NULL);
}

/* NumPy allows any text as a name, and C does not. */
static char *
make_identifier (const Record *record, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *ascii = g_str_to_ascii (valid, "C");
  GString *name = g_string_new (g_ascii_isdigit (*ascii) || *ascii == '\0' ? "_" : "");

  g_string_append (name, g_strcanon (ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
  while (is_taken (record, name->str))
    g_string_append_printf (name, "_%u", record->names->len);
  return g_string_free (name, FALSE);
}

/* Gives a field its lengths and size.  Of more than two axes, the first ones become one. */
static gboolean
set_lengths (ClwrapField *field, const ClwrapLiteral *shape, gsize characters, GError **error)
{
  guint n_axes = shape != NULL ? shape->items->len : 0;
  guint64 count = 1, last = 1;

  for (guint i = 0; i < n_axes + (characters > 1); i++)
    {
      if (i < n_axes && clwrap_literal_item (shape, i)->kind != CLWRAP_LITERAL_INTEGER)
        return fail_malformed (error);
      last = i < n_axes ? clwrap_literal_item (shape, i)->number : characters;
      if (!g_uint64_checked_mul (&count, count, last)
          || count > CLWRAP_TYPE_MAX_SIZE / CLWRAP_TYPE_SIZE (field->type))
        return fail_too_large (error);
    }
  n_axes += characters > 1;
  field->size = (gsize) count * CLWRAP_TYPE_SIZE (field->type);
  field->lengths[0] = (gsize) (n_axes == 0 ? 0 : n_axes == 1 ? count : count / MAX (last, 1));
  field->lengths[1] = (gsize) (n_axes > 1 ? last : 0);
  return TRUE;
}

static gboolean
is_tuple (const ClwrapLiteral *literal, guint fewest, guint most)
{
  return literal->kind == CLWRAP_LITERAL_TUPLE && literal->items->len >= fewest
         && literal->items->len <= most;
}

/* An entry is (name, type) or (name, type, shape).  A name may be (title, name), and padding has an
 * empty one. */
static gboolean
add_field (Record *record, const ClwrapLiteral *entry, GError **error)
{
  g_auto (ClwrapDtype) dtype = { .count = 1 };
  g_autofree char *name = NULL;
  g_autofree char *struct_name = NULL;
  const ClwrapLiteral *label, *shape;
  ClwrapField field = { .offset = record->size };

  if (!is_tuple (entry, 2, 3))
    return fail_malformed (error);
  label = clwrap_literal_item (entry, 0);
  label = is_tuple (label, 2, 2) ? clwrap_literal_item (label, 1) : label;
  shape = entry->items->len > 2 ? clwrap_literal_item (entry, 2) : NULL;
  if (label->text == NULL || (shape != NULL && !is_tuple (shape, 0, G_MAXUINT)))
    return fail_malformed (error);
  if (record->fields->len == CLWRAP_MAX_FIELDS)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "a record has more than the %d fields allowed",
                        CLWRAP_MAX_FIELDS);
  field.name = name = make_identifier (record, label->text);
  struct_name = g_strconcat (record->name, "_", name, NULL);
  if (!parse (clwrap_literal_item (entry, 1), struct_name, TRUE, &dtype, error))
    return FALSE;
  field.type = dtype.type;
  field.description = dtype.description;
  if (!set_lengths (&field, shape, dtype.count, error))
    return FALSE;
  if ((record->size += field.size) > CLWRAP_TYPE_MAX_SIZE)
    return fail_too_large (error);
  if (*label->text == '\0' || field.size == 0)
    return TRUE;
  g_array_append_val (record->fields, field);
  g_ptr_array_add (record->names, g_steal_pointer (&name));
  if (dtype.is_swapped)
    {
      dtype.offset = field.offset;
      dtype.count = clwrap_field_count (&field);
      g_array_append_val (record->dtype->swapped_fields, dtype);
      dtype.swapped_fields = NULL;
    }
  return TRUE;
}

static gboolean
parse_record (const ClwrapLiteral *list, const char *name, ClwrapDtype *dtype, GError **error)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (ClwrapField));
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  Record record = { name, dtype, fields, names, 0 };

  dtype->swapped_fields = g_array_new (FALSE, FALSE, sizeof (ClwrapDtype));
  g_array_set_clear_func (dtype->swapped_fields, (GDestroyNotify) clwrap_dtype_clear);
  for (guint i = 0; i < list->items->len; i++)
    if (!add_field (&record, clwrap_literal_item (list, i), error))
      return FALSE;
  if (fields->len == 0)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "it holds records with no fields");
  dtype->is_swapped = dtype->swapped_fields->len > 0;
  dtype->type = clwrap_type_struct (record.size);
  dtype->description =
      clwrap_describev (name, record.size, (gconstpointer) fields->data, fields->len, error);
  return dtype->description != NULL;
}

static gboolean
parse (const ClwrapLiteral *descr, const char *name, gboolean is_field, ClwrapDtype *dtype,
       GError **error)
{
  if (descr->kind == CLWRAP_LITERAL_STRING)
    return parse_code (descr->text, is_field, dtype, error);
  return descr->kind == CLWRAP_LITERAL_LIST ? parse_record (descr, name, dtype, error)
                                            : fail_malformed (error);
}

gboolean
clwrap_dtype_parse (const ClwrapLiteral *descr, ClwrapDtype *dtype, GError **error)
{
  return parse (descr, "Record", FALSE, dtype, error);
}

static void
reverse_each (guchar *data, gsize size, gsize count)
{
  for (; count > 0; count--, data += size)
    for (gsize i = 0; i < size / 2; i++)
      {
        guchar byte = data[i];

        data[i] = data[size - 1 - i];
        data[size - 1 - i] = byte;
      }
}

void
clwrap_dtype_swap (const ClwrapDtype *dtype, guchar *elements, gsize count)
{
  ClwrapLanes lanes = clwrap_lanes_of (dtype->type);

  if (!dtype->is_swapped)
    return;
  if (dtype->description == NULL)
    reverse_each (elements, CLWRAP_TYPE_SIZE (lanes.scalar), count * lanes.count);
  for (gsize i = 0; dtype->description != NULL && i < count; i++)
    for (guint k = 0; k < dtype->swapped_fields->len; k++)
      {
        const ClwrapDtype *field = &g_array_index (dtype->swapped_fields, ClwrapDtype, k);

        clwrap_dtype_swap (field, elements + i * CLWRAP_TYPE_SIZE (dtype->type) + field->offset,
                           field->count);
      }
}

static void
append_padding (GString *text, gsize size)
{
  if (size > 0)
    g_string_append_printf (text, "('', '|V%zu'), ", size);
}

/* Returns the bytes that NumPy's field has.  A lone vector of 3 leaves its padding out. */
static gsize
append_field (GString *text, const ClwrapField *field)
{
  gsize lanes = CLWRAP_TYPE_LANES (field->type);
  gboolean is_short = lanes == 3 && field->lengths[0] == 0;
  const gsize axes[] = { field->lengths[0], field->lengths[1],
                         lanes == 1 ? 0 : lanes + (lanes == 3 && !is_short) };

  g_string_append_printf (text, "('%s', ", field->name);
  clwrap_dtype_append (text, field->type, field->description);
  g_string_append (text, ", (");
  for (gsize i = 0; i < G_N_ELEMENTS (axes); i++)
    if (axes[i] > 0)
      g_string_append_printf (text, "%zu,", axes[i]);
  g_string_append (text, ")), ");
  return is_short ? field->size / 4 * 3 : field->size;
}

static void
append_record (GString *text, const ClwrapDescription *description)
{
  gsize end = 0;

  g_string_append_c (text, '[');
  for (gsize i = 0; i < description->n_fields; i++)
    {
      append_padding (text, description->fields[i].offset - end);
      end = description->fields[i].offset + append_field (text, &description->fields[i]);
    }
  append_padding (text, CLWRAP_TYPE_SIZE (description->type) - end);
  g_string_append_c (text, ']');
}

void
clwrap_dtype_append (GString *text, ClwrapType type, const ClwrapDescription *description)
{
  if (description != NULL)
    append_record (text, description);
  else if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    g_string_append_printf (text, "'|V%zu'", CLWRAP_TYPE_SIZE (type));
  else if (CLWRAP_TYPE_KIND (type) != CLWRAP_KIND_COMPLEX)
    type = clwrap_lanes_of (type).scalar;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (numbers[i].type == type)
      g_string_append_printf (text, "'%c%s'", CLWRAP_TYPE_SIZE (type) > 1 ? HOST_ORDER : '|',
                              numbers[i].code);
}
