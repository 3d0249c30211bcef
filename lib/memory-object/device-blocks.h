/* Giving a storage memory on a device: a share of the host's, or a block from the pool or the
 * driver.
 */
#pragma once

#include "memory-object/attempt.h"

/* Lets the context's device share the host's whole copy.  It may succeed and leave that unshared.
 */
gboolean clwrap_device_blocks_share (ClwrapAttempt *attempt, ClwrapContext *context,
                                     ClwrapStorage *storage);

/* Adds a copy of the extent on the context's device, as an image or as a buffer. */
ClwrapCopy *clwrap_device_blocks_add_copy (ClwrapAttempt *attempt, ClwrapContext *context,
                                           ClwrapStorage *storage, const ClwrapBox *extent,
                                           gboolean as_image);
