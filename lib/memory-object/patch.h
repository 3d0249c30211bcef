/* Small writes to shared memory that the device is using.
 *
 * The host cannot write there until the device has finished.  So it writes a "patch" instead: a
 * small buffer, which becomes the only copy of those bytes.  Whoever needs them next copies them
 * into the shared memory on the device, behind the launches that still see the old values. */
#pragma once

#include "memory-object/attempt.h"

/* Writes the box of the request's array from packed data, as a patch.  Returns FALSE, with no
 * error, if a patch is not needed or not possible. */
gboolean clwrap_patch_try_write (ClwrapAttempt *attempt, const ClwrapRequest *request,
                                 const ClwrapBox *box, gconstpointer data);

/* Before the host writes in place, which keeps the device off the memory: applies the patches,
 * other than to bytes that the request overwrites. */
gboolean clwrap_patches_apply (ClwrapAttempt *attempt, const ClwrapRequest *request);

guint clwrap_patches_count (const ClwrapStorage *storage);
