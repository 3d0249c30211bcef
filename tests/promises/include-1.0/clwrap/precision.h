/** @file
 * One source for several element types. */
#pragma once

#include <clwrap/build-options.h>
#include <clwrap/type.h>

G_BEGIN_DECLS

/** @defgroup precision Precision modes and type parameters
 * @ingroup kernel
 * Each mode and each type gives a program of its own, which is cached on its own.  See
 * @ref precision-modes for what the kernel sees.
 * @{ */

/** What `real` and `element` stand for. */
typedef enum
{
  CLWRAP_PRECISION_NONE = 0,           /**< Neither is defined. */
  CLWRAP_PRECISION_FLOAT = 1,          /**< Both are `float`. */
  CLWRAP_PRECISION_DOUBLE = 2,         /**< Both are `double`. */
  CLWRAP_PRECISION_COMPLEX_FLOAT = 3,  /**< `float`, and C's `float complex` as a `float2`. */
  CLWRAP_PRECISION_COMPLEX_DOUBLE = 4, /**< `double`, and C's `double complex` as a `double2`. */
} ClwrapPrecision;

/** Reads `float`, `double`, `complex-float` or `complex-double`, in any letter case.  The two words
 * may be in either order, with a space, hyphen or underscore between them.
 * @return #CLWRAP_PRECISION_NONE for any other text.
 * @threadsafe @nofail */
CLWRAP_API ClwrapPrecision clwrap_precision_from_name (const char *name);

/** Returns the type of `real`, or 0 if there is none.
 * @threadsafe @nofail */
CLWRAP_API ClwrapType clwrap_precision_get_real_type (ClwrapPrecision precision);

/** Returns the type of `element`, or 0 if there is none.  #CLWRAP_TYPE_SIZE gives its size.
 * @threadsafe @nofail */
CLWRAP_API ClwrapType clwrap_precision_get_element_type (ClwrapPrecision precision);

/** Chooses the mode, in place of any chosen before.  On a device without fp64, the build refuses a
 * double mode with #CLWRAP_ERROR_UNSUPPORTED.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_set_precision (ClwrapBuildOptions *options,
                                                    ClwrapPrecision precision);

/** Defines a macro as the name of a scalar or vector type, which makes the source a template.  On a
 * device without fp64, the build refuses a type of doubles with #CLWRAP_ERROR_UNSUPPORTED.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_type (ClwrapBuildOptions *options, const char *name,
                                                  ClwrapType type);

/** @} */

G_END_DECLS
