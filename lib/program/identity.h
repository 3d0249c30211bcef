/* What, besides the source, decides a binary.  Values are lists for program-cache/key.h. */
#pragma once

#include "source/source.h"
#include "platform/device.h"

/* The cache key, or NULL with the reason in *unknown.  variant is as in ClwrapBuildRequest. */
char *clwrap_identity_get_key (ClwrapDevice *device, const ClwrapSource *source,
                               const char *variant, char **unknown);

/* Tells whether the environment gives the driver macros that the source does not show. */
gboolean clwrap_identity_has_hidden_macros (void);

/* What the key is made from, file by file, so that a change can be named. */
GVariant *clwrap_identity_list_inputs (ClwrapDevice *device, const ClwrapSource *source);

/* Where that list is kept: a key that stays the same while the program is edited. */
char *clwrap_identity_get_inputs_key (ClwrapDevice *device, const ClwrapSource *source);
