/* The names of element types, and their relations. */
#include "base/type.h"

#include "base/error.h"

static const struct
{
  ClwrapType type;
  const char *name;
} scalars[] = {
  { CLWRAP_CHAR, "char" },     { CLWRAP_UCHAR, "uchar" },   { CLWRAP_SHORT, "short" },
  { CLWRAP_USHORT, "ushort" }, { CLWRAP_INT, "int" },       { CLWRAP_UINT, "uint" },
  { CLWRAP_LONG, "long" },     { CLWRAP_ULONG, "ulong" },   { CLWRAP_HALF, "half" },
  { CLWRAP_FLOAT, "float" },   { CLWRAP_DOUBLE, "double" }, { CLWRAP_PLAIN_CHAR, "char" },
};

/* Types of C that OpenCL C lacks, or cannot keep in memory.  They make no vectors. */
static const struct
{
  ClwrapType type;
  ClwrapType in_opencl;
  const char *name;
} c_types[] = {
  { CLWRAP_BOOL, CLWRAP_UCHAR, "bool" },
  { CLWRAP_ENUM, CLWRAP_UINT, "enum" },
  { CLWRAP_COMPLEX_FLOAT, CLWRAP_VECTOR (CLWRAP_FLOAT, 2), "float complex" },
  { CLWRAP_COMPLEX_DOUBLE, CLWRAP_VECTOR (CLWRAP_DOUBLE, 2), "double complex" },
};

ClwrapType
clwrap_type_as_opencl (ClwrapType type)
{
  for (gsize i = 0; CLWRAP_TYPE_KIND (type) >= CLWRAP_KIND_BOOL && i < G_N_ELEMENTS (c_types); i++)
    if (c_types[i].type == type)
      return c_types[i].in_opencl;
  return type;
}

ClwrapType
clwrap_number_type (ClwrapType type)
{
  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_PLAIN_CHAR)
    return clwrap_type_with_kind (type, CHAR_MIN < 0 ? CLWRAP_KIND_SIGNED : CLWRAP_KIND_UNSIGNED);
  return type == CLWRAP_ENUM ? CLWRAP_UINT : type;
}

gboolean
clwrap_type_stands_for (ClwrapType host, ClwrapType device)
{
  if (host == CLWRAP_PLAIN_CHAR || host == CLWRAP_BOOL || host == CLWRAP_ENUM)
    return device == clwrap_type_with_kind (host, CLWRAP_KIND_SIGNED)
           || device == clwrap_type_with_kind (host, CLWRAP_KIND_UNSIGNED);
  return host == device;
}

gboolean
clwrap_type_needs_fp64 (ClwrapType type)
{
  return clwrap_type_scalar (clwrap_type_as_opencl (type)) == CLWRAP_DOUBLE;
}

static gboolean
lanes_are_valid (guint64 lanes)
{
  return lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
}

static const char *
scalar_name (ClwrapType type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scalars); i++)
    if (scalars[i].type == type)
      return scalars[i].name;
  return NULL;
}

gboolean
clwrap_type_is_valid (ClwrapType type)
{
  guint lanes = CLWRAP_TYPE_LANES (type);
  ClwrapType scalar = clwrap_type_scalar (type);

  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    return lanes == 1 && CLWRAP_TYPE_SIZE (type) > 0;
  if (CLWRAP_TYPE_KIND (type) >= CLWRAP_KIND_BOOL)
    return clwrap_type_as_opencl (type) != type;
  return scalar_name (scalar) != NULL
         && (lanes == 1 || (lanes_are_valid (lanes) && type == CLWRAP_VECTOR (scalar, lanes)));
}

gboolean
clwrap_type_check (ClwrapType type, GError **error)
{
  return clwrap_type_is_valid (type)
         || clwrap_fail (error, CLWRAP_ERROR_INVALID,
                         "0x%x is not an element type; use CLWRAP_FLOAT and its kin, CLWRAP_VECTOR "
                         "with 2, 3, 4, 8 or 16 lanes, or CLWRAP_STRUCT under 8 MiB",
                         type);
}

ClwrapType
clwrap_type_from_name (const char *name)
{
  g_return_val_if_fail (name != NULL, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (scalars); i++)
    {
      const char *rest;
      guint64 lanes;

      if (!g_str_has_prefix (name, scalars[i].name))
        continue;
      rest = name + strlen (scalars[i].name);
      if (*rest == '\0')
        return scalars[i].type;
      if (*rest != '0' && g_ascii_string_to_unsigned (rest, 10, 2, 16, &lanes, NULL)
          && lanes_are_valid (lanes))
        return CLWRAP_VECTOR (scalars[i].type, lanes);
    }
  return 0;
}

ClwrapType
clwrap_type_struct (gsize size)
{
  return CLWRAP_TYPE (CLWRAP_KIND_STRUCT, 1, size);
}

const char *
clwrap_type_get_name (ClwrapType type)
{
  g_autofree char *name = NULL;

  if (!clwrap_type_is_valid (type))
    return "invalid type";
  for (gsize i = 0; i < G_N_ELEMENTS (c_types); i++)
    if (c_types[i].type == type)
      return c_types[i].name;
  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    name = g_strdup_printf ("%zu-byte struct", CLWRAP_TYPE_SIZE (type));
  else if (CLWRAP_TYPE_LANES (type) > 1)
    name =
        g_strdup_printf ("%s%u", scalar_name (clwrap_type_scalar (type)), CLWRAP_TYPE_LANES (type));
  else
    return scalar_name (type);
  return g_intern_string (name);
}

gsize
clwrap_type_get_size (ClwrapType type)
{
  return CLWRAP_TYPE_SIZE (type);
}
