/** @file
 * Images and samplers. */
#pragma once

#include <clwrap/array.h>

G_BEGIN_DECLS

/** @defgroup image Images and samplers
 * @ingroup memory
 * An image's pixels are an array, so they are read, written, mapped and placed like any other.
 * @{ */

/** An argument for an `image2d_t` or `image3d_t` parameter. */
typedef struct _ClwrapImage ClwrapImage;

/** An argument for a `sampler_t` parameter of any context. */
typedef struct _ClwrapSampler ClwrapSampler;

/** How a kernel sees an image's channels. */
typedef enum
{
  CLWRAP_IMAGE_DEFAULT = 0,         /**< As they are stored: R, RG or RGBA. */
  CLWRAP_IMAGE_NORMALIZED = 1 << 0, /**< 8- or 16-bit integers as floats from 0, or -1, to 1. */
  CLWRAP_IMAGE_BGRA = 1 << 1,       /**< Four 8-bit channels are stored blue first. */
} ClwrapImageFlags;

/** What a sampler gives outside the image. */
typedef enum
{
  CLWRAP_ADDRESS_CLAMP_TO_EDGE = 0, /**< The nearest pixel. */
  CLWRAP_ADDRESS_BORDER = 1,        /**< Zeros. */
  CLWRAP_ADDRESS_REPEAT = 2,        /**< The image, tiled.  Needs #CLWRAP_SAMPLER_NORMALIZED. */
  CLWRAP_ADDRESS_MIRROR = 3,        /**< The image, mirrored.  Needs #CLWRAP_SAMPLER_NORMALIZED. */
  CLWRAP_ADDRESS_NONE = 4,          /**< The kernel promises to stay inside. */
} ClwrapAddressMode;

/** How a sampler reads. */
typedef enum
{
  CLWRAP_SAMPLER_DEFAULT = 0,         /**< The nearest pixel, at coordinates in pixels. */
  CLWRAP_SAMPLER_LINEAR = 1 << 0,     /**< Interpolate between pixels. */
  CLWRAP_SAMPLER_NORMALIZED = 1 << 1, /**< Coordinates run from 0 to 1. */
} ClwrapSamplerFlags;

/** Makes a 2-D image that reads as zeros.  @p pixel is a scalar, or a vector of 2 or 4, of
 * #CLWRAP_HALF, #CLWRAP_FLOAT or an integer of at most 32 bits.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a type or flags that make no format; #CLWRAP_ERROR_UNSUPPORTED
 * if the device lacks images, this format or this size. */
CLWRAP_API ClwrapImage *clwrap_image_new_2d (ClwrapContext *context, ClwrapType pixel, gsize width,
                                             gsize height, ClwrapImageFlags flags, GError **error);

/** Makes a 3-D image that reads as zeros.
 * @owned @threadsafe
 * @errors As clwrap_image_new_2d(). */
CLWRAP_API ClwrapImage *clwrap_image_new_3d (ClwrapContext *context, ClwrapType pixel, gsize width,
                                             gsize height, gsize depth, ClwrapImageFlags flags,
                                             GError **error);

/** Returns the pixels as a matrix of `width` columns and `height * depth` rows.  Kernels can take
 * it as a buffer too.
 * @lent @threadsafe @nofail */
CLWRAP_API ClwrapArray *clwrap_image_get_pixels (ClwrapImage *image);

/** Returns the width, height or depth, for a @p dimension of 0, 1 or 2.  A 2-D image is 1 deep.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_image_get_size (ClwrapImage *image, guint dimension);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapImage *clwrap_image_ref (ClwrapImage *image);

/** Gives up a reference.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_image_unref (ClwrapImage *image);

/** Makes a sampler.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a mode or flag that is unknown or does not fit the other. */
CLWRAP_API ClwrapSampler *clwrap_sampler_new (ClwrapAddressMode mode, ClwrapSamplerFlags flags,
                                              GError **error);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapSampler *clwrap_sampler_ref (ClwrapSampler *sampler);

/** Gives up a reference.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_sampler_unref (ClwrapSampler *sampler);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapImage, clwrap_image_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSampler, clwrap_sampler_unref)

CLWRAP_FLAGS_ (ClwrapImageFlags)
CLWRAP_FLAGS_ (ClwrapSamplerFlags)

G_END_DECLS
