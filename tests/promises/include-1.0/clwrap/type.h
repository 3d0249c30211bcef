/** @file
 * Element types. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup type Element types
 * @ingroup base
 * Scalars carry OpenCL C's names and sizes, so #CLWRAP_LONG has 64 bits on every host.
 * @{ */

/** The type of an element: its kind in bits 0 to 3, its lanes in bits 4 to 8 and its size in
 * bytes above them.  Zero is no type. */
typedef guint32 ClwrapType;

/** What the bits of an element mean. */
typedef enum
{
  CLWRAP_KIND_SIGNED = 1,     /**< Signed integers. */
  CLWRAP_KIND_UNSIGNED = 2,   /**< Unsigned integers. */
  CLWRAP_KIND_FLOAT = 3,      /**< IEEE 754 numbers. */
  CLWRAP_KIND_STRUCT = 4,     /**< Anything else; only the size is known. */
  CLWRAP_KIND_PLAIN_CHAR = 5, /**< C's `char`, which fits either sign. */
} ClwrapKind;

/** The size of the largest struct that can be an element, in bytes. */
#define CLWRAP_TYPE_MAX_SIZE 0x7fffffu

/** Packs a type from its parts.  A size past #CLWRAP_TYPE_MAX_SIZE gives no type. */
#define CLWRAP_TYPE(kind, lanes, size)            \
  ((ClwrapType) (((size) <= CLWRAP_TYPE_MAX_SIZE) \
                 * ((ClwrapType) (kind) | (ClwrapType) (lanes) << 4 | (ClwrapType) (size) << 9)))
#define CLWRAP_TYPE_KIND(type) ((ClwrapKind) (15u & (type))) /**< A type's #ClwrapKind. */
#define CLWRAP_TYPE_LANES(type) (31u & (type) >> 4)    /**< A type's lanes; 1 unless a vector. */
#define CLWRAP_TYPE_SIZE(type) ((gsize) ((type) >> 9)) /**< A type's size in bytes. */

#define CLWRAP_CHAR CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, 1)     /**< 8 bits, signed. */
#define CLWRAP_UCHAR CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, 1)  /**< 8 bits, unsigned. */
#define CLWRAP_SHORT CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, 2)    /**< 16 bits, signed. */
#define CLWRAP_USHORT CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, 2) /**< 16 bits, unsigned. */
#define CLWRAP_INT CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, 4)      /**< 32 bits, signed. */
#define CLWRAP_UINT CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, 4)   /**< 32 bits, unsigned. */
#define CLWRAP_LONG CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, 8)     /**< 64 bits, signed. */
#define CLWRAP_ULONG CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, 8)  /**< 64 bits, unsigned. */
#define CLWRAP_HALF CLWRAP_TYPE (CLWRAP_KIND_FLOAT, 1, 2)      /**< 16-bit floating point. */
#define CLWRAP_FLOAT CLWRAP_TYPE (CLWRAP_KIND_FLOAT, 1, 4)     /**< 32-bit floating point. */
#define CLWRAP_DOUBLE CLWRAP_TYPE (CLWRAP_KIND_FLOAT, 1, 8)    /**< 64-bit floating point. */

/** C's plain `char`, which fits both `char` and `uchar` parameters. */
#define CLWRAP_PLAIN_CHAR CLWRAP_TYPE (CLWRAP_KIND_PLAIN_CHAR, 1, 1)

/** A vector of 2, 3, 4, 8 or 16 scalars.  As in OpenCL C, 3 lanes take the room of 4. */
#define CLWRAP_VECTOR(scalar, lanes)             \
  CLWRAP_TYPE (CLWRAP_TYPE_KIND (scalar), lanes, \
               CLWRAP_TYPE_SIZE (scalar) * (gsize) ((lanes) + ((lanes) == 3)))

/** The element type for the C struct @p c_type. */
#define CLWRAP_STRUCT(c_type) CLWRAP_TYPE (CLWRAP_KIND_STRUCT, 1, sizeof (c_type))

/** Returns the type that OpenCL C calls @p name, such as "float4", or 0 if there is none.
 * @threadsafe @nofail */
CLWRAP_API ClwrapType clwrap_type_from_name (const char *name);

/** Returns the type of a struct of @p size bytes: the function under #CLWRAP_STRUCT.
 * @threadsafe @nofail */
CLWRAP_API ClwrapType clwrap_type_struct (gsize size);

/** Returns OpenCL C's name for a type, or a phrase such as "12-byte struct".
 * @lent The text lasts as long as the process.
 * @threadsafe @nofail */
CLWRAP_API const char *clwrap_type_get_name (ClwrapType type);

/** Returns a type's size in bytes: the function under #CLWRAP_TYPE_SIZE.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_type_get_size (ClwrapType type);

/** @} */

G_END_DECLS
