/* Between an image's shape and the driver.  It needs no lock. */
#pragma once

#include <clwrap/image.h>

#include "memory-object/storage.h"

/* Fills in the format and the pixel's size, from the type and the flags. */
gboolean clwrap_image_shape_choose_format (ClwrapImageShape *shape, ClwrapImageFlags flags,
                                           GError **error);

/* Fails with CLWRAP_ERROR_UNSUPPORTED unless the context's device can have such an image. */
gboolean clwrap_image_shape_check (const ClwrapImageShape *shape, ClwrapContext *context,
                                   GError **error);

cl_mem clwrap_image_shape_create (const ClwrapImageShape *shape, ClwrapContext *context,
                                  cl_int *status);
