/* Relates elements to each other, and names them in OpenCL C. */
#include "primitives/element.h"

#include "base/declaration.h"

#define WIDEST_WORD 16

ClwrapType
clwrap_unsigned_type_of_size (gsize size)
{
  return size == WIDEST_WORD ? CLWRAP_VECTOR (CLWRAP_UINT, 4)
                             : CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, size);
}

ClwrapType
clwrap_word_type_for (gsize size)
{
  return clwrap_unsigned_type_of_size (MIN (size & -size, WIDEST_WORD));
}

ClwrapElement
clwrap_element_as_value (ClwrapElement element)
{
  if (clwrap_type_is_half (element.type))
    element.type = clwrap_type_with_lanes (CLWRAP_FLOAT, CLWRAP_TYPE_LANES (element.type));
  return element;
}

gboolean
clwrap_element_has (ClwrapElement element, gboolean (*test) (ClwrapType type))
{
  return test (element.type) || clwrap_description_has (element.description, test);
}

gsize
clwrap_element_alignment (ClwrapElement element)
{
  if (clwrap_type_is_struct (element.type) && element.description == NULL)
    return CLWRAP_TYPE_SIZE (clwrap_word_type_for (CLWRAP_TYPE_SIZE (element.type)));
  return clwrap_element_get_alignment (element.type, element.description);
}

gboolean
clwrap_element_converts (ClwrapElement from, ClwrapElement to)
{
  guint from_lanes = CLWRAP_TYPE_LANES (from.type), to_lanes = CLWRAP_TYPE_LANES (to.type);

  if (clwrap_type_is_struct (from.type) || clwrap_type_is_struct (to.type))
    return from.type == to.type && from.description == to.description;
  if (clwrap_type_is_complex (from.type))
    return to_lanes <= 2;
  if (clwrap_type_is_complex (to.type))
    return from_lanes <= 2;

  /* To C, a cl_float3 is a cl_float4. */
  return from_lanes == 1 || from_lanes == to_lanes || (from_lanes == 3 && to_lanes == 4);
}

static const char *
intern_and_free (char *text)
{
  const char *interned = g_intern_string (text);

  g_free (text);
  return interned;
}

const char *
clwrap_element_stored_name (ClwrapElement element)
{
  if (element.description != NULL)
    return intern_and_free (g_strconcat (CLWRAP_STRUCT_PREFIX, element.description->name, NULL));
  if (clwrap_type_is_struct (element.type))
    return intern_and_free (
        g_strdup_printf (CLWRAP_STRUCT_PREFIX "bytes%zu", CLWRAP_TYPE_SIZE (element.type)));
  return clwrap_type_get_name (clwrap_type_as_stored (element.type));
}

const char *
clwrap_element_value_name (ClwrapElement element)
{
  return element.type == CLWRAP_BOOL
             ? "bool"
             : clwrap_element_stored_name (clwrap_element_as_value (element));
}

static const char *
converter (const char *prefix, ClwrapType type)
{
  if (type != CLWRAP_BOOL && !clwrap_type_is_half (type))
    return "";
  return intern_and_free (g_strconcat (prefix, clwrap_type_get_name (type), NULL));
}

const char *
clwrap_element_loader (ClwrapElement element)
{
  return converter ("clwrap_from_", element.type);
}

const char *
clwrap_element_storer (ClwrapElement element)
{
  return converter ("clwrap_to_", element.type);
}
