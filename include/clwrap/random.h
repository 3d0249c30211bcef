/** @file
 * Random numbers. */
#pragma once

#include <clwrap/array.h>

G_BEGIN_DECLS

/** @defgroup random Random numbers
 * @ingroup primitives
 * A value depends on its seed and its index alone.  See @ref random-numbers, also for the same
 * generator in expressions and in kernels.
 * @{ */

/** What clwrap_random() makes of the stream's bits.
 * @since 1.1 */
typedef enum
{
  CLWRAP_RANDOM_BITS = 1,    /**< Integers of any size, with every value as likely. */
  CLWRAP_RANDOM_UNIFORM = 2, /**< `float` or `double`, from 0 to just under 1. */
  CLWRAP_RANDOM_NORMAL = 3,  /**< `float` or `double`, with mean 0 and variance 1. */
} ClwrapDistribution;

/** Fills @p out, row by row, with the elements of the seed's stream from number @p first on.  The
 * lanes of a vector and the parts of a complex number are successive numbers.  It does not wait.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID if the distribution has no such elements; #CLWRAP_ERROR_RANGE if a
 * number's index would not fit 64 bits; #CLWRAP_ERROR_UNSUPPORTED for `double` on a device without
 * fp64; those of clwrap_kernel_runv().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_random (ClwrapContext *context, ClwrapArray *out,
                                   ClwrapDistribution distribution, guint64 seed, guint64 first,
                                   GError **error);

/** @} */

G_END_DECLS
