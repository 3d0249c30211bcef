/* The elements that primitives work on, and their types in OpenCL C.
 *
 * An element is "stored" in a type that any device can keep in memory, and computed as its "value":
 * a half is stored as ushort and its value is a float, and a bool is stored as uchar. */
#pragma once

#include <clwrap/array.h>

#include "base/description.h"
#include "base/type.h"

/* What a struct's name starts with in a program, until the caller's own text begins. */
#define CLWRAP_STRUCT_PREFIX "clwrap_struct_"

/* Plain char and enums have been given their sign. */
typedef struct
{
  ClwrapType type;
  const ClwrapDescription *description; /* or NULL */
} ClwrapElement;

static inline ClwrapElement
clwrap_element_of_type (ClwrapType type)
{
  return (ClwrapElement){ clwrap_number_type (type), NULL };
}

static inline ClwrapElement
clwrap_element_of (ClwrapArray *array)
{
  return (ClwrapElement){ clwrap_number_type (clwrap_array_get_element_type (array)),
                          clwrap_array_get_description (array) };
}

static inline const char *
clwrap_element_name (ClwrapElement element)
{
  return clwrap_element_get_name (element.type, element.description);
}

static inline gboolean
clwrap_type_is_float (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT;
}

static inline gboolean
clwrap_type_is_signed (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED;
}

/* A scalar or a vector. */
static inline gboolean
clwrap_type_is_integer (ClwrapType type)
{
  return clwrap_type_is_signed (type) || CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_UNSIGNED;
}

static inline gboolean
clwrap_type_is_complex (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_COMPLEX;
}

static inline gboolean
clwrap_type_is_vector (ClwrapType type)
{
  return CLWRAP_TYPE_LANES (type) > 1;
}

static inline gboolean
clwrap_type_is_half (ClwrapType type)
{
  return clwrap_type_scalar (type) == CLWRAP_HALF;
}

/* One real number, which includes a bool. */
static inline gboolean
clwrap_type_is_real (ClwrapType type)
{
  return CLWRAP_TYPE_LANES (type) == 1 && !clwrap_type_is_struct (type)
         && !clwrap_type_is_complex (type);
}

/* A scalar or a vector that is stored as itself. */
static inline gboolean
clwrap_type_is_plain (ClwrapType type)
{
  return clwrap_type_is_integer (type)
         || (clwrap_type_is_float (type) && !clwrap_type_is_half (type));
}

/* Anything that release 1.0 did not compute with. */
static inline gboolean
clwrap_type_is_not_plain_scalar (ClwrapType type)
{
  return !clwrap_type_is_plain (type) || clwrap_type_is_vector (type);
}

/* The vector, or for one lane the scalar. */
static inline ClwrapType
clwrap_type_with_lanes (ClwrapType scalar, guint lanes)
{
  return lanes > 1 ? CLWRAP_VECTOR (scalar, lanes) : scalar;
}

/* The type of a vector's lanes, or of a complex number's parts. */
static inline ClwrapType
clwrap_type_lane (ClwrapType type)
{
  return clwrap_type_scalar (clwrap_type_is_complex (type) ? clwrap_type_as_opencl (type) : type);
}

/* The unsigned type, or for 16 bytes the vector, of a size that is a power of two. */
ClwrapType clwrap_unsigned_type_of_size (gsize size);

/* The largest such type that an element of this size is a whole number of. */
ClwrapType clwrap_word_type_for (gsize size);

ClwrapElement clwrap_element_as_value (ClwrapElement element);

/* Whether test holds for the element's type, or for that of any field. */
gboolean clwrap_element_has (ClwrapElement element, gboolean (*test) (ClwrapType type));

/* What an element's address must be a multiple of. */
gsize clwrap_element_alignment (ClwrapElement element);

/* Whether a value of one can be assigned to the other. */
gboolean clwrap_element_converts (ClwrapElement from, ClwrapElement to);

/* These give OpenCL C that lasts as long as the process.  The last two name the function from the
 * stored element to its value and back, and are empty if none is needed. */
const char *clwrap_element_stored_name (ClwrapElement element);
const char *clwrap_element_value_name (ClwrapElement element);
const char *clwrap_element_loader (ClwrapElement element);
const char *clwrap_element_storer (ClwrapElement element);
