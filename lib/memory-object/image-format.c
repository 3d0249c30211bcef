/* The formats of images, and what a device allows. */
#include "memory-object/image-format.h"

#include "base/error.h"
#include "base/type.h"

static cl_channel_type
channel_type (ClwrapType scalar, gboolean normalized)
{
  static const struct
  {
    ClwrapType scalar;
    cl_channel_type plain, normalized;
  } types[] = {
    { CLWRAP_CHAR, CL_SIGNED_INT8, CL_SNORM_INT8 },
    { CLWRAP_UCHAR, CL_UNSIGNED_INT8, CL_UNORM_INT8 },
    { CLWRAP_SHORT, CL_SIGNED_INT16, CL_SNORM_INT16 },
    { CLWRAP_USHORT, CL_UNSIGNED_INT16, CL_UNORM_INT16 },
    { CLWRAP_INT, CL_SIGNED_INT32, 0 },
    { CLWRAP_UINT, CL_UNSIGNED_INT32, 0 },
    { CLWRAP_HALF, CL_HALF_FLOAT, 0 },
    { CLWRAP_FLOAT, CL_FLOAT, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].scalar == scalar)
      return normalized ? types[i].normalized : types[i].plain;
  return 0;
}

gboolean
clwrap_image_shape_choose_format (ClwrapImageShape *shape, ClwrapImageFlags flags, GError **error)
{
  ClwrapType type = clwrap_type_as_opencl (shape->type);
  guint lanes = CLWRAP_TYPE_LANES (type);
  cl_image_format *format = &shape->format;

  if (!clwrap_type_check (shape->type, error))
    return FALSE;
  if (flags & ~(guint) (CLWRAP_IMAGE_NORMALIZED | CLWRAP_IMAGE_BGRA))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "0x%x has unknown image flags", flags);
  shape->pixel = CLWRAP_TYPE_SIZE (shape->type);
  if (lanes == 3 || (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT && shape->pixel % 3 == 0))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "three channels must be padded to four, as with clwrap_map() and "
                        "\"(uchar4) (a[3 * i], a[3 * i + 1], a[3 * i + 2], 255)\"; there is no "
                        "image format for pixels of %s",
                        clwrap_type_get_name (type));
  format->image_channel_data_type =
      channel_type (clwrap_type_scalar (type), (flags & CLWRAP_IMAGE_NORMALIZED) != 0);
  format->image_channel_order = lanes == 1 ? CL_R : lanes == 2 ? CL_RG : lanes == 4 ? CL_RGBA : 0;
  if (flags & CLWRAP_IMAGE_BGRA)
    format->image_channel_order = lanes == 4 && shape->pixel == 4 ? CL_BGRA : 0;
  return (format->image_channel_data_type != 0 && format->image_channel_order != 0)
         || clwrap_fail (
             error, CLWRAP_ERROR_INVALID, "there is no %s%simage format for pixels of %s",
             flags & CLWRAP_IMAGE_NORMALIZED ? "normalized " : "",
             flags & CLWRAP_IMAGE_BGRA ? "BGRA " : "", clwrap_type_get_name (shape->type));
}

static cl_mem_object_type
object_type (const ClwrapImageShape *shape)
{
  return shape->dimensions == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
}

static gboolean
check_format (const ClwrapImageShape *shape, ClwrapContext *context, GError **error)
{
  cl_context handle = context->family->handle;
  g_autofree cl_image_format *formats = NULL;
  cl_uint count = 0;
  cl_int status =
      clGetSupportedImageFormats (handle, CL_MEM_READ_WRITE, object_type (shape), 0, NULL, &count);

  if (status == CL_SUCCESS && count > 0)
    {
      formats = g_new (cl_image_format, count);
      status = clGetSupportedImageFormats (handle, CL_MEM_READ_WRITE, object_type (shape), count,
                                           formats, NULL);
    }
  if (status != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot list the image formats");
  for (cl_uint i = 0; i < count; i++)
    if (memcmp (&formats[i], &shape->format, sizeof shape->format) == 0)
      return TRUE;
  return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s lacks this format of %u-D images of %s",
                      context->device->text[CLWRAP_DEVICE_NAME], shape->dimensions,
                      clwrap_type_get_name (shape->type));
}

gboolean
clwrap_image_shape_check (const ClwrapImageShape *shape, ClwrapContext *context, GError **error)
{
  static const char *const names[] = { "width", "height", "depth" };
  const ClwrapDevice *device = context->device;
  const guint64 *limits = shape->dimensions == 2 ? device->max_image_2d : device->max_image_3d;

  if (!device->images)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s lacks images",
                        device->text[CLWRAP_DEVICE_NAME]);
  for (guint i = 0; i < shape->dimensions && i < G_N_ELEMENTS (names); i++)
    if (shape->size[i] > limits[i])
      return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                          "the image's %s is %zu, and %s allows %" G_GUINT64_FORMAT, names[i],
                          shape->size[i], device->text[CLWRAP_DEVICE_NAME], limits[i]);
  return check_format (shape, context, error);
}

cl_mem
clwrap_image_shape_create (const ClwrapImageShape *shape, ClwrapContext *context, cl_int *status)
{
  cl_image_desc description = { .image_type = object_type (shape),
                                .image_width = shape->size[0],
                                .image_height = shape->size[1],
                                .image_depth = shape->size[2] };

  return clCreateImage (context->family->handle, CL_MEM_READ_WRITE, &shape->format, &description,
                        NULL, status);
}
