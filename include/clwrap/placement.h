/** @file
 * Saying where an array's copies should be. */
#pragma once

#include <clwrap/array.h>
#include <clwrap/fence.h>

G_BEGIN_DECLS

/** @defgroup placement Placement
 * @ingroup memory
 * None of this is needed for right results.  A *place* is a context, for its device, or
 * #CLWRAP_HOST.  To act on part of an array, pass a view.
 * @{ */

/** The host, as a place. */
#define CLWRAP_HOST ((ClwrapContext *) NULL)

/** How clwrap_array_fetch() works. */
typedef enum
{
  CLWRAP_FETCH_DEFAULT = 0, /**< Copy, and wait. */
  /** Start the copy and return, so that it overlaps with running kernels.  Data that another device
   * holds is first brought to the host, and that part waits. */
  CLWRAP_FETCH_ASYNC = 1 << 0,
  CLWRAP_FETCH_MOVE = 1 << 1, /**< Drop the copies in all other places. */
} ClwrapFetchFlags;

/** How clwrap_array_drop() works. */
typedef enum
{
  CLWRAP_DROP_DEFAULT = 0,      /**< Refuse to drop the only current copy. */
  CLWRAP_DROP_DISCARD = 1 << 0, /**< Drop it anyway; the elements are lost until overwritten. */
} ClwrapDropFlags;

/** Takes the memory for a copy now, and moves nothing.
 * @threadsafe
 * @errors #CLWRAP_ERROR_NO_MEMORY. */
CLWRAP_API gboolean clwrap_array_allocate (ClwrapArray *array, ClwrapContext *place,
                                           GError **error);

/** Makes the copy in @p place current.  Only stale elements move.
 * @threadsafe
 * @errors #CLWRAP_ERROR_BUSY; #CLWRAP_ERROR_DATA_LOST; #CLWRAP_ERROR_INVALID for an unknown flag.
 */
CLWRAP_API gboolean clwrap_array_fetch (ClwrapArray *array, ClwrapContext *place,
                                        ClwrapFetchFlags flags, GError **error);

/** Starts a fetch, as #CLWRAP_FETCH_ASYNC does, and returns a fence that is done once the elements
 * have arrived.  Until they are written again, reading or mapping them waits for nothing else.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_BUSY; #CLWRAP_ERROR_DATA_LOST.
 * @since 1.1 */
CLWRAP_API ClwrapFence *clwrap_array_start_fetch (ClwrapArray *array, ClwrapContext *place,
                                                  GError **error);

/** Forgets the copy in @p place, and frees its memory once no element is current there.  Where host
 * and device share one copy, it is kept for the other and nothing happens.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID if that is the only current copy; #CLWRAP_ERROR_BUSY. */
CLWRAP_API gboolean clwrap_array_drop (ClwrapArray *array, ClwrapContext *place,
                                       ClwrapDropFlags flags, GError **error);

/** Declares that the caller has changed wrapped memory, or an adopted buffer, directly.  The copy
 * in @p place becomes the only current one.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID if there is no copy in @p place, or the view is read-only;
 * #CLWRAP_ERROR_BUSY. */
CLWRAP_API gboolean clwrap_array_mark_changed (ClwrapArray *array, ClwrapContext *place,
                                               GError **error);

/** Tells whether every element could be used in @p place without a transfer.  It never waits for
 * the device, so the launch or fetch that brings them may still be running.
 * @threadsafe @nofail */
CLWRAP_API gboolean clwrap_array_is_current (ClwrapArray *array, ClwrapContext *place);

/** Sets every element to the one that @p element points to, working in @p place.  Zeros cost
 * nothing until they are used.  No old value is transferred.
 * @threadsafe
 * @errors #CLWRAP_ERROR_BUSY; #CLWRAP_ERROR_INVALID for a read-only view. */
CLWRAP_API gboolean clwrap_array_fill (ClwrapArray *array, ClwrapContext *place,
                                       gconstpointer element, GError **error);

/** Copies the elements of @p source into @p array, row by row, working in @p place.  On a device it
 * does not wait.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID if the types, lengths or described fields differ, the two overlap
 * in part or @p array is read-only; #CLWRAP_ERROR_BUSY; #CLWRAP_ERROR_DATA_LOST. */
CLWRAP_API gboolean clwrap_array_copy_from (ClwrapArray *array, ClwrapContext *place,
                                            ClwrapArray *source, GError **error);

/** Limits the device memory that a context and its siblings hold, in bytes; 0 means all of the
 * device's.  To stay within it, the next allocation drains the pool and sends the least recently
 * used arrays back to the host.  Memory shared with the host, and adopted buffers, do not count.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_context_set_memory_budget (ClwrapContext *context, guint64 bytes);

/** Returns the bytes that count against the budget now, the pool's included.  For a team, those of
 * the member that has the most.
 * @threadsafe @nofail */
CLWRAP_API guint64 clwrap_context_get_memory_used (ClwrapContext *context);

/** Limits the memory of released arrays that is kept for new ones, and frees what is over.  The
 * default is an eighth of the device's memory; 0 turns the pool off.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_context_set_pool_limit (ClwrapContext *context, guint64 bytes);

/** @} */

CLWRAP_FLAGS_ (ClwrapFetchFlags)
CLWRAP_FLAGS_ (ClwrapDropFlags)

G_END_DECLS
