/* Looks things up in the description of a struct.  description-table.c makes them. */
#include "base/description.h"

#include "base/type.h"

const char *
clwrap_description_get_declaration (const ClwrapDescription *description)
{
  g_return_val_if_fail (description != NULL, NULL);

  return description->declaration;
}

const ClwrapField *
clwrap_description_find_field (const ClwrapDescription *description, const char *name, gsize length)
{
  for (gsize k = 0; k < description->n_fields; k++)
    if (strncmp (description->fields[k].name, name, length) == 0
        && description->fields[k].name[length] == '\0')
      return &description->fields[k];
  return NULL;
}

const ClwrapDescription *
clwrap_description_find_part (const ClwrapDescription *description, gsize offset, ClwrapType type)
{
  for (gsize k = 0; description != NULL && k < description->n_fields; k++)
    {
      const ClwrapField *field = &description->fields[k];
      gsize within = (offset - field->offset) % CLWRAP_TYPE_SIZE (field->type);

      if (offset >= field->offset && offset - field->offset < field->size)
        return within == 0 && field->type == type
                   ? field->description
                   : clwrap_description_find_part (field->description, within, type);
    }
  return NULL;
}

const ClwrapDescription *
clwrap_description_find_inner (const ClwrapDescription *description, ClwrapType type)
{
  const ClwrapDescription *found = NULL;

  for (gsize k = 0; description != NULL && found == NULL && k < description->n_fields; k++)
    found = description->fields[k].type == type
                ? description->fields[k].description
                : clwrap_description_find_inner (description->fields[k].description, type);
  return found;
}

/* Whether the lanes of two types hold the same kind of number.  C cannot tell a half from a ushort,
 * and a sign changes no bit. */
static gboolean
have_like_lanes (ClwrapType a, ClwrapType b)
{
  a = clwrap_type_scalar (clwrap_type_as_opencl (a));
  b = clwrap_type_scalar (clwrap_type_as_opencl (b));
  return CLWRAP_TYPE_SIZE (a) == CLWRAP_TYPE_SIZE (b)
         && (a == CLWRAP_FLOAT || a == CLWRAP_DOUBLE) == (b == CLWRAP_FLOAT || b == CLWRAP_DOUBLE);
}

/* Lends the field of numbers that has the byte, at any depth, and gives the start of its element
 * there; or returns NULL. */
static const ClwrapField *
find_numbers_at (const ClwrapDescription *description, gsize byte, gsize *start)
{
  *start = 0;
  for (gsize k = 0; description != NULL && k < description->n_fields;)
    {
      const ClwrapField *field = &description->fields[k++];
      gsize within = byte - *start - field->offset;

      if (byte - *start < field->offset || within >= field->size)
        continue;
      *start = byte - within % CLWRAP_TYPE_SIZE (field->type);
      if (!clwrap_type_is_struct (field->type))
        return field;
      description = field->description;
      k = 0;
    }
  return NULL;
}

const ClwrapField *
clwrap_description_find_conflict (const ClwrapDescription *description, gsize offset,
                                  ClwrapType type)
{
  gsize size = CLWRAP_TYPE_SIZE (type), start;
  gsize lane = CLWRAP_TYPE_SIZE (clwrap_type_scalar (clwrap_type_as_opencl (type)));

  if (description == NULL || clwrap_type_is_struct (type) || lane == 0)
    return NULL;
  for (gsize byte = offset; byte < offset + size; byte++)
    {
      const ClwrapField *field = find_numbers_at (description, byte, &start);
      gboolean is_padding = CLWRAP_TYPE_LANES (type) == 3 && byte - offset >= 3 * lane;

      if (field != NULL
          && (!have_like_lanes (field->type, type)
              || (byte - start) % lane != (byte - offset) % lane
              || (is_padding && start != offset)))
        return field;
    }
  return NULL;
}

/* A vector of three may or may not count its padding. */
static gboolean
have_like_sizes (const ClwrapField *a, const ClwrapField *b)
{
  return a->size == b->size
         || (CLWRAP_TYPE_LANES (a->type) == 3 && clwrap_field_count (a) == 1
             && 3 * a->size == 4 * b->size);
}

static gboolean
are_alike (const ClwrapField *a, const ClwrapField *b)
{
  if (a->offset != b->offset || !(have_like_sizes (a, b) || have_like_sizes (b, a)))
    return FALSE;
  if (a->description != NULL && b->description != NULL)
    return a->type == b->type
           && clwrap_description_find_difference (a->description, b->description) == NULL;
  return clwrap_type_is_struct (a->type) || clwrap_type_is_struct (b->type)
         || have_like_lanes (a->type, b->type);
}

const ClwrapField *
clwrap_description_find_difference (const ClwrapDescription *a, const ClwrapDescription *b)
{
  if (a == b || a == NULL || b == NULL)
    return NULL;
  for (const ClwrapField *field = a->fields; field < a->fields + a->n_fields; field++)
    for (const ClwrapField *other = b->fields; other < b->fields + b->n_fields; other++)
      if (strcmp (field->name, other->name) == 0
              ? !are_alike (field, other)
              : field->offset < other->offset + other->size
                    && other->offset < field->offset + field->size)
        return field;
  return NULL;
}

gboolean
clwrap_description_has (const ClwrapDescription *description, gboolean (*test) (ClwrapType type))
{
  for (gsize k = 0; description != NULL && k < description->n_fields; k++)
    if (test (description->fields[k].type)
        || clwrap_description_has (description->fields[k].description, test))
      return TRUE;
  return FALSE;
}

const char *
clwrap_element_get_name (ClwrapType type, const ClwrapDescription *description)
{
  return description != NULL ? description->name : clwrap_type_get_name (type);
}
