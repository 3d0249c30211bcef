/* The driver's sampler behind a ClwrapSampler. */
#pragma once

#include <clwrap/image.h>

#include "platform/context.h"

/* Lends the driver's sampler, which lasts as long as the context's family. */
cl_sampler clwrap_sampler_get_handle (const ClwrapSampler *sampler, ClwrapContext *context,
                                      GError **error);
