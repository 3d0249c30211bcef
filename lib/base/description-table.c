/* Checks descriptions of structs, and keeps one of each for the life of the process. */
#include "base/declaration.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/type.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GHashTable *descriptions; /* by make_key() */

static gboolean
is_identifier (const char *name)
{
  return *name != '\0' && !g_ascii_isdigit (*name) && name[strspn (name, WORD_CHARACTERS)] == '\0';
}

/* "Node" for "struct Node" or "tree::Node". */
static const char *
last_word (const char *name)
{
  const char *word = name + strlen (name);

  while (word > name && word[-1] != ' ' && word[-1] != ':')
    word--;
  return word;
}

static int
compare_offsets (const void *a, const void *b)
{
  const ClwrapField *one = a, *other = b;

  return (one->offset > other->offset) - (one->offset < other->offset);
}

static gboolean
has_its_size (const ClwrapField *field)
{
  gsize size;

  return (field->lengths[0] > 0 || field->lengths[1] == 0)
         && g_size_checked_mul (&size, MAX (field->lengths[0], 1), MAX (field->lengths[1], 1))
         && g_size_checked_mul (&size, size, CLWRAP_TYPE_SIZE (field->type)) && size == field->size;
}

/* Returns what is wrong with a field of a struct of `size` bytes, or NULL. */
static const char *
find_fault (const ClwrapField *field, gsize size)
{
  if (!is_identifier (field->name))
    return "is not named by an identifier";
  if (!clwrap_type_is_valid (field->type))
    return "has no valid type";
  if (!has_its_size (field))
    return "has another size than its type and lengths give";
  if (field->description != NULL && field->description->type != field->type)
    return "is not a struct of the size that its description has";
  if (field->offset > size || field->size > size - field->offset)
    return "does not lie within the struct";
  return NULL;
}

/* fields are sorted by offset. */
static gboolean
check_fields (const char *name, gsize size, const ClwrapField *fields, gsize n_fields,
              GError **error)
{
  for (gsize k = 0; k < n_fields; k++)
    {
      g_autofree char *shown = g_utf8_make_valid (fields[k].name, -1);
      const char *fault = find_fault (&fields[k], size);

      for (gsize earlier = 0; earlier < k; earlier++)
        if (g_str_equal (fields[earlier].name, fields[k].name))
          fault = "is described twice";
      if (fault != NULL)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s.%s %s", name, shown, fault);
      if (k > 0 && fields[k].offset < fields[k - 1].offset + fields[k - 1].size)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                            "%s.%s overlaps %s.%s; describe only one member of a union", name,
                            shown, name, fields[k - 1].name);
    }
  return TRUE;
}

static gsize
count_all_fields (const ClwrapField *fields, gsize n_fields)
{
  gsize count = n_fields;

  for (gsize k = 0; k < n_fields && count <= CLWRAP_MAX_FIELDS; k++)
    count += fields[k].description != NULL ? fields[k].description->n_all_fields : 0;
  return count;
}

static char *
make_key (const char *name, gsize size, const ClwrapField *fields, gsize n_fields)
{
  GString *key = g_string_new (NULL);

  g_string_printf (key, "%s %zu", name, size);
  for (const ClwrapField *field = fields; field < fields + n_fields; field++)
    g_string_append_printf (key, ";%s %zu %zu %zu %x %p", field->name, field->offset,
                            field->lengths[0], field->lengths[1], field->type,
                            (gconstpointer) field->description);
  return g_string_free (key, FALSE);
}

static ClwrapDescription *
description_new (const char *name, gsize size, const ClwrapField *fields, gsize n_fields)
{
  ClwrapDescription *description = g_new0 (ClwrapDescription, 1);

  description->name = g_strdup (name);
  description->type = clwrap_type_struct (size);
  description->fields = g_memdup2 (fields, n_fields * sizeof *fields);
  description->n_fields = n_fields;
  description->n_all_fields = count_all_fields (fields, n_fields);
  for (gsize k = 0; k < n_fields; k++)
    description->fields[k].name = g_strdup (fields[k].name);
  clwrap_declaration_prepare (description);
  return description;
}

static const ClwrapDescription *
intern (const char *name, gsize size, const ClwrapField *fields, gsize n_fields)
{
  g_autofree char *key = make_key (name, size, fields, n_fields);
  ClwrapDescription *description;
  CLWRAP_LOCK_SCOPE (&lock);

  if (descriptions == NULL)
    descriptions = g_hash_table_new (g_str_hash, g_str_equal);
  if ((description = g_hash_table_lookup (descriptions, key)) == NULL)
    g_hash_table_insert (descriptions, g_steal_pointer (&key),
                         description = description_new (name, size, fields, n_fields));
  return description;
}

static gboolean
check_struct (const char *name, gsize size, const ClwrapField *fields, gsize n_fields,
              GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (name, -1);

  if (!is_identifier (last_word (name)))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "the struct's name '%s' does not end in an identifier; use a typedef",
                        shown);
  if (size == 0 || size > CLWRAP_TYPE_MAX_SIZE)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "%s has %zu bytes, but an element has from 1 to %u", shown, size,
                        CLWRAP_TYPE_MAX_SIZE);
  if (n_fields == 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "no field of %s is described", shown);
  return count_all_fields (fields, n_fields) <= CLWRAP_MAX_FIELDS
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                         "%s and the structs in it have more than the %d fields allowed", shown,
                         CLWRAP_MAX_FIELDS);
}

const ClwrapDescription *
clwrap_describev (const char *name, gsize size, const ClwrapField *fields, gsize n_fields,
                  GError **error)
{
  g_autofree ClwrapField *sorted = NULL;

  g_return_val_if_fail (name != NULL && (fields != NULL || n_fields == 0), NULL);

  if (!check_struct (name, size, fields, n_fields, error))
    return NULL;
  for (gsize k = 0; k < n_fields; k++)
    g_return_val_if_fail (fields[k].name != NULL, NULL);
  name = last_word (name);
  sorted = g_memdup2 (fields, n_fields * sizeof *fields);
  qsort (sorted, n_fields, sizeof *sorted, compare_offsets);
  return check_fields (name, size, sorted, n_fields, error) ? intern (name, size, sorted, n_fields)
                                                            : NULL;
}
