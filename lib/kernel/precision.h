/* What a build does for a precision mode and for type parameters.  No other thread may know the
 * options. */
#pragma once

#include "kernel/build-options.h"
#include "platform/device.h"

/* Turns the mode into text and flags, ahead of the caller's own. */
void clwrap_precision_apply (ClwrapBuildOptions *options);

/* Fails with CLWRAP_ERROR_UNSUPPORTED if the options ask for doubles and the device has none. */
gboolean clwrap_precision_check (const ClwrapBuildOptions *options, const ClwrapDevice *device,
                                 GError **error);

/* Settles, and removes, each ClwrapOpenType that the mode itself defines.  That saves a probe. */
void clwrap_precision_resolve (const ClwrapBuildOptions *options, GArray *open_types);
