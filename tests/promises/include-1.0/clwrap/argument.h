/** @file
 * Kernel arguments. */
#pragma once

#include <clwrap/image.h>

G_BEGIN_DECLS

/** @defgroup argument Arguments
 * @ingroup kernel
 * An argument is a value that borrows what it points to until the call that takes it returns.
 * Making one never fails; the launch checks it.  See @ref arguments.
 * @{ */

/** What a #ClwrapArg holds. */
typedef enum
{
  CLWRAP_ARG_SIGNED = 1,   /**< `value.i`. */
  CLWRAP_ARG_UNSIGNED = 2, /**< `value.u`. */
  CLWRAP_ARG_REAL = 3,     /**< `value.real`. */
  CLWRAP_ARG_CHAR = 4,     /**< A plain C `char`, in `value.i`. */
  CLWRAP_ARG_VALUE = 5,    /**< One element of `type` at `value.pointer`. */
  CLWRAP_ARG_ARRAY = 6,    /**< A #ClwrapArray in `value.pointer`. */
  CLWRAP_ARG_HOST = 7,     /**< `count` elements of `type` at `value.pointer`. */
  CLWRAP_ARG_LOCAL = 8,    /**< Local memory for `count` elements of `type`. */
  CLWRAP_ARG_POINTER = 9,  /**< A bare pointer.  Only NULL, the null buffer, can be launched. */
  CLWRAP_ARG_IMAGE = 10,   /**< A #ClwrapImage in `value.pointer`. */
  CLWRAP_ARG_SAMPLER = 11, /**< A #ClwrapSampler in `value.pointer`. */
  CLWRAP_ARG_RAW = 12,     /**< An OpenCL memory object in `value.pointer`. */
} ClwrapArgTag;

/** One argument.  Always 64 bytes.  Make it with the functions and macros here. */
typedef struct
{
  guint32 tag;      /**< A #ClwrapArgTag. */
  ClwrapType type;  /**< The element type, for the tags that need one. */
  guint32 access;   /**< A #ClwrapAccess, or 0 to follow the signature. */
  guint32 position; /**< One more than the parameter's index, or 0. */
  /** The parameter's name, or NULL. */
  union
  {
    guint64 bits;     /**< Fixes the size. */
    const char *text; /**< The name. */
  } name;
  /** What the tag says. */
  union
  {
    guint64 u;             /**< An unsigned integer. */
    gint64 i;              /**< A signed integer. */
    double real;           /**< A floating-point number. */
    gconstpointer pointer; /**< An object, or memory. */
  } value;
  guint64 count;       /**< The number of elements, for the tags that need one. */
  guint64 reserved[3]; /**< Zeros. */
} ClwrapArg;

/** @cond */
G_STATIC_ASSERT (sizeof (ClwrapArg) == 64);
/** @endcond */

/** A signed integer.  A number converts to the parameter's type if its value survives.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_signed (gint64 number);

/** An unsigned integer.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_unsigned (guint64 number);

/** A floating-point number.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_real (double number);

/** A plain `char`, whose bits fit both `char` and `uchar`.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_char (char character);

/** One element by value: the function under #clwrap_value.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_value (ClwrapType type, gconstpointer element);

/** An array or a view.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_array (ClwrapArray *array);

/** An image.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_image (ClwrapImage *image);

/** A sampler.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_sampler (ClwrapSampler *sampler);

/** The null buffer, for NULL.  A launch refuses any other pointer, and says what to use instead.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_pointer (gconstpointer pointer);

/** Plain C memory of an explicit type: the function under #clwrap_host_in (#CLWRAP_READ),
 * #clwrap_host_out (#CLWRAP_OVERWRITE) and #clwrap_host_inout (#CLWRAP_READ_WRITE).
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_host (ClwrapType type, gconstpointer data, gsize length,
                                      ClwrapAccess access) CLWRAP_UNREAD_ (2);

/** Local memory for @p count elements in each work-group.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_local (ClwrapType type, gsize count);

/** Overrides an array's or image's direction: the function under #clwrap_in and its kin.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_with_access (ClwrapArg arg, ClwrapAccess access);

/** Aims an argument at a parameter by name: the function under #clwrap_named.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_with_name (ClwrapArg arg, const char *name);

/** Aims an argument at a parameter by index, from 0: the function under #clwrap_at.
 * @threadsafe @nofail */
CLWRAP_API ClwrapArg clwrap_arg_with_index (ClwrapArg arg, guint index);

/** An array that the kernel only reads, though the parameter lacks `const`. */
#define clwrap_in(array) clwrap_arg_with_access (clwrap_arg (array), CLWRAP_READ)

/** An array that the kernel reads and writes, whatever its signature says. */
#define clwrap_inout(array) clwrap_arg_with_access (clwrap_arg (array), CLWRAP_READ_WRITE)

/** An array or image of which the kernel writes every element, so that nothing is uploaded. */
#define clwrap_overwrite(array) clwrap_arg_with_access (clwrap_arg (array), CLWRAP_OVERWRITE)

/** @p length elements of C memory that the kernel reads.  They are never changed.  A launch with
 * host memory returns when that memory is the caller's again. */
#define clwrap_host_in(data, length) \
  clwrap_arg_host (CLWRAP_TYPE_AT (data), (data), (length), CLWRAP_READ)

/** C memory that starts as zeros, and holds what the kernel wrote when the launch returns. */
#define clwrap_host_out(data, length) \
  clwrap_arg_host (CLWRAP_TYPE_AT (data), clwrap_writable_ (data), (length), CLWRAP_OVERWRITE)

/** C memory that the kernel reads, and that holds what it wrote when the launch returns. */
#define clwrap_host_inout(data, length) \
  clwrap_arg_host (CLWRAP_TYPE_AT (data), clwrap_writable_ (data), (length), CLWRAP_READ_WRITE)

/** A vector or struct by value.  It is checked by size. */
#define clwrap_value(...) clwrap_arg_value (CLWRAP_TYPE_AT (&(__VA_ARGS__)), &(__VA_ARGS__))

/** An argument for the parameter called @p name.  These follow the positional ones, in any order.
 */
#define clwrap_named(name, argument) clwrap_arg_with_name (clwrap_arg (argument), (name))

/** An argument for parameter @p index, from 0.  These follow the positional ones, in any order. */
#define clwrap_at(index, argument) clwrap_arg_with_index (clwrap_arg (argument), (index))

/** @def clwrap_arg
 * Makes a #ClwrapArg from a number, an array, an image, a sampler, NULL or another #ClwrapArg.
 * Evaluates it once. */

/** @def CLWRAP_TYPE_AT
 * The #ClwrapType of what a C pointer points to.  Anything but a number is a struct of its size.
 * The pointer is not evaluated. */

/** @} */

G_END_DECLS

#include <clwrap/generic.h>
