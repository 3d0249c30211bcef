#pragma once

#include <clwrap/image.h>

#include "memory-object/array.h"

struct _ClwrapImage
{
  gatomicrefcount refs;
  ClwrapArray *pixels;
};

/* Fails with CLWRAP_ERROR_UNSUPPORTED unless the context's device can have such an image. */
gboolean clwrap_image_shape_check (const ClwrapImageShape *shape, ClwrapContext *context,
                                   GError **error);

cl_mem clwrap_image_shape_create (const ClwrapImageShape *shape, ClwrapContext *context,
                                  cl_int *status);
