/* Making images, whose pixels are an array. */
#include "memory-object/image.h"

#include "base/process.h"
#include "memory-object/image-format.h"

static ClwrapImage *
image_new (ClwrapContext *context, ClwrapImageShape shape, ClwrapImageFlags flags, GError **error)
{
  ClwrapArray *pixels;
  ClwrapImage *image;

  g_return_val_if_fail (context != NULL, NULL);

  if (!clwrap_process_check (error) || !clwrap_image_shape_choose_format (&shape, flags, error)
      || !clwrap_image_shape_check (&shape, context, error)
      || (pixels = clwrap_array_new_2d (context, shape.type, shape.size[1] * shape.size[2],
                                        shape.size[0], error))
             == NULL)
    return NULL;
  pixels->storage->image = g_memdup2 (&shape, sizeof shape);
  image = g_new (ClwrapImage, 1);
  g_atomic_ref_count_init (&image->refs);
  image->pixels = pixels;
  return image;
}

ClwrapImage *
clwrap_image_new_2d (ClwrapContext *context, ClwrapType pixel, gsize width, gsize height,
                     ClwrapImageFlags flags, GError **error)
{
  return image_new (
      context, (ClwrapImageShape){ .type = pixel, .dimensions = 2, .size = { width, height, 1 } },
      flags, error);
}

ClwrapImage *
clwrap_image_new_3d (ClwrapContext *context, ClwrapType pixel, gsize width, gsize height,
                     gsize depth, ClwrapImageFlags flags, GError **error)
{
  return image_new (
      context,
      (ClwrapImageShape){ .type = pixel, .dimensions = 3, .size = { width, height, depth } }, flags,
      error);
}

ClwrapArray *
clwrap_image_get_pixels (ClwrapImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);

  return image->pixels;
}

gsize
clwrap_image_get_size (ClwrapImage *image, guint dimension)
{
  g_return_val_if_fail (image != NULL && dimension < 3, 0);

  return image->pixels->storage->image->size[dimension];
}

ClwrapImage *
clwrap_image_ref (ClwrapImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);

  g_atomic_ref_count_inc (&image->refs);
  return image;
}

void
clwrap_image_unref (ClwrapImage *image)
{
  g_return_if_fail (image != NULL);

  if (!g_atomic_ref_count_dec (&image->refs))
    return;
  clwrap_array_unref (image->pixels);
  g_free (image);
}
