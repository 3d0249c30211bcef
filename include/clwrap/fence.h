/** @file
 * Fences. */
#pragma once

#include <clwrap/context.h>

G_BEGIN_DECLS

/** @defgroup fence Fences
 * @ingroup memory
 * A fence tells when some work on a device has ended, without waiting for later work.  See
 * @ref completion.
 * @{ */

/** Some queued work, from clwrap_fence_new() or clwrap_array_start_fetch().
 * @since 1.1 */
typedef struct _ClwrapFence ClwrapFence;

/** Makes a fence that is done when every launch and transfer queued so far is.
 * @owned @threadsafe
 * @errors Only the driver's.
 * @since 1.1 */
CLWRAP_API ClwrapFence *clwrap_fence_new (ClwrapContext *context, GError **error);

/** Takes a reference.
 * @owned @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API ClwrapFence *clwrap_fence_ref (ClwrapFence *fence);

/** Gives up a reference.  It neither waits for the work nor disturbs it.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API void clwrap_fence_unref (ClwrapFence *fence);

/** Tells whether the work has ended, well or not.  It never blocks.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API gboolean clwrap_fence_is_done (ClwrapFence *fence);

/** Waits until the work has ended.  On a fence that is done, it only tells how.
 * @threadsafe
 * @errors #CLWRAP_ERROR_DRIVER if a command failed on the device, as for clwrap_context_finish().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_fence_wait (ClwrapFence *fence, GError **error);

/** Returns a file descriptor that becomes readable when the fence is done, and stays so; or -1.
 * Give it to `poll()` or `g_unix_fd_add()`.  No further call is needed to keep the work going.
 * @lent Do not close it, and stop watching it before the fence's last reference goes.
 * @threadsafe
 * @errors #CLWRAP_ERROR_FILE if the process is out of descriptors.
 * @since 1.1 */
CLWRAP_API int clwrap_fence_get_fd (ClwrapFence *fence, GError **error);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapFence, clwrap_fence_unref)

G_END_DECLS
