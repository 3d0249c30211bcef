/** @file
 * Counters. */
#pragma once

#include <clwrap/context.h>

G_BEGIN_DECLS

/** @defgroup counter Counters
 * @ingroup profiling
 * Counters are always on, start at zero and only grow.  A copy is counted on the context whose
 * device it enters or leaves.
 * @{ */

/** What a context counts. */
typedef enum
{
  CLWRAP_COUNTER_BYTES_TO_DEVICE = 0,     /**< Bytes uploaded. */
  CLWRAP_COUNTER_BYTES_TO_HOST = 1,       /**< Bytes downloaded. */
  CLWRAP_COUNTER_LAUNCHES = 2,            /**< Kernel calls that ran at least one work-item. */
  CLWRAP_COUNTER_CACHE_HITS = 3,          /**< Programs that needed no compiler. */
  CLWRAP_COUNTER_CACHE_MISSES = 4,        /**< Programs compiled from source. */
  CLWRAP_COUNTER_CACHE_STORES = 5,        /**< Binaries written to the disk cache. */
  CLWRAP_COUNTER_TRANSFERS_TO_DEVICE = 6, /**< Uploads, each of one range or rectangle. */
  CLWRAP_COUNTER_TRANSFERS_TO_HOST = 7,   /**< Downloads, each of one range or rectangle. */
  /** Time spent uploading.  An upload under 256 KiB counts only the time to queue it. */
  CLWRAP_COUNTER_NANOSECONDS_TO_DEVICE = 8,
  /** Time spent downloading.  A download under 256 KiB counts only the time to queue it. */
  CLWRAP_COUNTER_NANOSECONDS_TO_HOST = 9,
  /** Bytes copied within the device, for views that are misaligned or not contiguous. */
  CLWRAP_COUNTER_BYTES_STAGED = 10,
  CLWRAP_COUNTER_ALLOCATIONS = 11, /**< Buffers and images asked of the driver. */
  CLWRAP_COUNTER_POOL_HITS = 12,   /**< Allocations that the pool served instead. */
  CLWRAP_COUNTER_EVICTIONS = 13,   /**< Copies sent back to the host to make room. */
} ClwrapCounter;

/** Returns a counter's value, or 0 if this release does not know @p counter.
 * @threadsafe @nofail */
CLWRAP_API guint64 clwrap_context_get_counter (ClwrapContext *context, ClwrapCounter counter);

/** @} */

G_END_DECLS
