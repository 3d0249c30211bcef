/* Looks things up in the description of a struct.  description-table.c makes them. */
#include "base/description.h"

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
