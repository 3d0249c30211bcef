/** @file
 * The work-items of a launch. */
#pragma once

#include <clwrap/image.h>

G_BEGIN_DECLS

/** @defgroup range Ranges
 * @ingroup kernel
 * A range is a value.  Making one never fails; the launch checks it.
 * @{ */

/** Changes to the meaning of a range's sizes. */
typedef enum
{
  CLWRAP_RANGE_ROUND_UP = 1 << 0,  /**< See clwrap_range_rounded_up(). */
  CLWRAP_RANGE_IN_GROUPS = 1 << 1, /**< See clwrap_range_in_groups(). */
  CLWRAP_RANGE_IN_PIECES = 1 << 2, /**< See clwrap_range_in_pieces().  @since 1.1 */
} ClwrapRangeFlags;

/** Which work-items run, and in what work-groups.  Always 96 bytes. */
typedef struct
{
  guint32 dimensions;  /**< 1, 2 or 3. */
  guint32 flags;       /**< #ClwrapRangeFlags. */
  guint64 size[3];     /**< Work-items, or work-groups, along x, y and z. */
  guint64 local[3];    /**< The size of a work-group, or zeros to leave it open. */
  guint64 offset[3];   /**< The first global id. */
  guint64 reserved[2]; /**< Zeros. */
} ClwrapRange;

/** @cond */
G_STATIC_ASSERT (sizeof (ClwrapRange) == 96);
/** @endcond */

/** Exactly @p x work-items.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_1d (gsize x);

/** Exactly @p x by @p y work-items.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_2d (gsize x, gsize y);

/** Exactly @p x by @p y by @p z work-items.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_3d (gsize x, gsize y, gsize z);

/** One work-item for each element.  x is the column, y the row and z the plane, as far as the
 * array has those.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_for (ClwrapArray *array);

/** One work-item for each pixel.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_for_image (ClwrapImage *image);

/** Fixes the size of a work-group.  Pass 1, or 0, for dimensions that the range does not have.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_with_local (ClwrapRange range, gsize x, gsize y, gsize z);

/** Starts the global ids here instead of at 0.  Pass 0 for dimensions that the range does not have.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_with_offset (ClwrapRange range, gsize x, gsize y, gsize z);

/** Allows extra work-items, up to the next whole work-group.  The kernel must check its bounds.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_rounded_up (ClwrapRange range);

/** Makes the sizes count work-groups, as CUDA's grid does.  The local size must be given, or be
 * required by the kernel.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_range_in_groups (ClwrapRange range);

/** Lets the kernel see a piece of each array that follows the range as if it were the whole array,
 * with ids that start again.  The arrays may then be larger than the device.  The kernel must take
 * their ends from `get_global_size`, never from an argument.  See @ref several-devices.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API ClwrapRange clwrap_range_in_pieces (ClwrapRange range);

/** @} */

G_END_DECLS
