/* The types of a precision mode, as the device and the kernels' signatures see them.  No other
 * thread may know the options. */
#pragma once

#include "source/build-options.h"
#include "platform/device.h"

/* Fails with CLWRAP_ERROR_UNSUPPORTED if the options ask for doubles and the device has none. */
gboolean clwrap_precision_check (const ClwrapBuildOptions *options, const ClwrapDevice *device,
                                 GError **error);

/* Settles, and removes, each ClwrapUnresolvedType that the mode itself defines.  That saves a
 * probe. */
void clwrap_precision_resolve (const ClwrapBuildOptions *options, GArray *unresolved);
