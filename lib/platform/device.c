/* One device's properties. */
#include "platform/device.h"

#include "base/process.h"

/* Keeps the first failure, so that a run of queries needs one check. */
typedef struct
{
  ClwrapDevice *device;
  cl_int status;
} Reader;

static void
read_value (Reader *reader, cl_device_info name, gsize size, gpointer value)
{
  if (reader->status == CL_SUCCESS)
    reader->status = clGetDeviceInfo (reader->device->id, name, size, value, NULL);
}

static guint64
read_uint (Reader *reader, cl_device_info name)
{
  cl_uint value = 0;

  read_value (reader, name, sizeof value, &value);
  return value;
}

static guint64
read_ulong (Reader *reader, cl_device_info name)
{
  cl_ulong value = 0;

  read_value (reader, name, sizeof value, &value);
  return value;
}

static guint64
read_size (Reader *reader, cl_device_info name)
{
  size_t value = 0;

  read_value (reader, name, sizeof value, &value);
  return value;
}

static cl_int
query_text (const ClwrapDevice *device, cl_uint name, gsize size, char *text, gsize *needed)
{
  if (name == CL_PLATFORM_NAME || name == CL_PLATFORM_VERSION)
    return clGetPlatformInfo (device->platform, name, size, text, needed);
  return clGetDeviceInfo (device->id, name, size, text, needed);
}

static char *
read_text (Reader *reader, cl_uint name)
{
  g_autofree char *text = NULL;
  gsize size = 0;

  if (reader->status == CL_SUCCESS)
    reader->status = query_text (reader->device, name, 0, NULL, &size);
  text = g_malloc0 (size + 1);
  if (reader->status == CL_SUCCESS && size > 0)
    reader->status = query_text (reader->device, name, size, text, NULL);
  return g_strstrip (g_utf8_make_valid (text, -1));
}

static void
read_texts (Reader *reader)
{
  static const cl_uint names[] = {
    [CLWRAP_DEVICE_NAME] = CL_DEVICE_NAME,
    [CLWRAP_DEVICE_VENDOR] = CL_DEVICE_VENDOR,
    [CLWRAP_DEVICE_VERSION] = CL_DEVICE_VERSION,
    [CLWRAP_DEVICE_C_VERSION] = CL_DEVICE_OPENCL_C_VERSION,
    [CLWRAP_DEVICE_DRIVER_VERSION] = CL_DRIVER_VERSION,
    [CLWRAP_DEVICE_EXTENSIONS] = CL_DEVICE_EXTENSIONS,
    [CLWRAP_DEVICE_PLATFORM_NAME] = CL_PLATFORM_NAME,
    [CLWRAP_DEVICE_PLATFORM_VERSION] = CL_PLATFORM_VERSION,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    reader->device->text[i] = read_text (reader, names[i]);
}

static void
read_numbers (Reader *reader)
{
  guint64 *number = reader->device->number;
  gsize dimensions = (gsize) read_uint (reader, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
  g_autofree size_t *item_sizes = g_new0 (size_t, MAX (dimensions, 3));
  guint64 alignment_bits = read_uint (reader, CL_DEVICE_MEM_BASE_ADDR_ALIGN);

  read_value (reader, CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions * sizeof (size_t), item_sizes);
  for (gsize i = 0; i < 3; i++)
    number[CLWRAP_DEVICE_MAX_GROUP_SIZE_X + i] = MAX (item_sizes[i], 1);
  number[CLWRAP_DEVICE_COMPUTE_UNITS] = read_uint (reader, CL_DEVICE_MAX_COMPUTE_UNITS);
  number[CLWRAP_DEVICE_CLOCK_MHZ] = read_uint (reader, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  number[CLWRAP_DEVICE_MAX_GROUP_SIZE] = read_size (reader, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  number[CLWRAP_DEVICE_MAX_GROUP_SIZE] = MAX (number[CLWRAP_DEVICE_MAX_GROUP_SIZE], 1);
  number[CLWRAP_DEVICE_GLOBAL_MEMORY] = read_ulong (reader, CL_DEVICE_GLOBAL_MEM_SIZE);
  number[CLWRAP_DEVICE_LOCAL_MEMORY] = read_ulong (reader, CL_DEVICE_LOCAL_MEM_SIZE);
  number[CLWRAP_DEVICE_CONSTANT_MEMORY] = read_ulong (reader, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  number[CLWRAP_DEVICE_MAX_ALLOCATION] = read_ulong (reader, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  number[CLWRAP_DEVICE_ADDRESS_BITS] = read_uint (reader, CL_DEVICE_ADDRESS_BITS);
  /* Never below the alignment of long16, which a kernel may assume of any buffer. */
  number[CLWRAP_DEVICE_ALIGNMENT] = MAX (alignment_bits / 8, 128);
}

static void
read_features (Reader *reader)
{
  ClwrapDevice *device = reader->device;
  guint64 type = read_ulong (reader, CL_DEVICE_TYPE);
  const char *version = device->text[CLWRAP_DEVICE_VERSION];
  g_autofree char *profile = read_text (reader, CL_DEVICE_PROFILE);

  /* Simulators claim every type at once. */
  device->type = type & CL_DEVICE_TYPE_CPU   ? CLWRAP_DEVICE_TYPE_CPU
                 : type & CL_DEVICE_TYPE_GPU ? CLWRAP_DEVICE_TYPE_GPU
                                             : CLWRAP_DEVICE_TYPE_ACCELERATOR;
  device->available = read_uint (reader, CL_DEVICE_AVAILABLE) != 0;
  device->too_old =
      g_str_has_prefix (version, "OpenCL 1.0") || g_str_has_prefix (version, "OpenCL 1.1");
  device->other_byte_order =
      (read_uint (reader, CL_DEVICE_ENDIAN_LITTLE) != 0) != (G_BYTE_ORDER == G_LITTLE_ENDIAN);
  device->integrated = read_uint (reader, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  device->int64 =
      !g_str_equal (profile, "EMBEDDED_PROFILE") || clwrap_device_has (device, "cles_khr_int64");
  device->fp64 = clwrap_device_has (device, "cl_khr_fp64");
  device->images = read_uint (reader, CL_DEVICE_IMAGE_SUPPORT) != 0;
  if (!device->images)
    return;
  device->max_image_2d[0] = read_size (reader, CL_DEVICE_IMAGE2D_MAX_WIDTH);
  device->max_image_2d[1] = read_size (reader, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  device->max_image_3d[0] = read_size (reader, CL_DEVICE_IMAGE3D_MAX_WIDTH);
  device->max_image_3d[1] = read_size (reader, CL_DEVICE_IMAGE3D_MAX_HEIGHT);
  device->max_image_3d[2] = read_size (reader, CL_DEVICE_IMAGE3D_MAX_DEPTH);
}

ClwrapDevice *
clwrap_device_new (cl_device_id id, GError **error)
{
  g_autoptr (ClwrapDevice) device = g_new0 (ClwrapDevice, 1);
  Reader reader = { device, CL_SUCCESS };

  g_atomic_ref_count_init (&device->refs);
  device->id = id;
  read_value (&reader, CL_DEVICE_PLATFORM, sizeof device->platform, &device->platform);
  read_texts (&reader);
  read_numbers (&reader);
  read_features (&reader);
  if (reader.status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, reader.status, "cannot read a device's properties");
      return NULL;
    }
  device->quirks = clwrap_quirks_for (device);
  if (device->quirks & CLWRAP_QUIRK_OVERSTATES_SHARING)
    device->integrated = FALSE;
  device->shares_memory =
      device->integrated && !(device->quirks & CLWRAP_QUIRK_COPIES_HOST_POINTERS);
  return g_steal_pointer (&device);
}

gboolean
clwrap_device_check_usable (const ClwrapDevice *device, GError **error)
{
  const char *name = device->text[CLWRAP_DEVICE_NAME];

  if (device->too_old)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s has %s, and clwrap needs OpenCL 1.2",
                        name, device->text[CLWRAP_DEVICE_VERSION]);
  return !device->other_byte_order
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                         "%s has another byte order than the host, and would misread its numbers",
                         name);
}

ClwrapDevice *
clwrap_device_ref (ClwrapDevice *device)
{
  g_return_val_if_fail (device != NULL, NULL);

  g_atomic_ref_count_inc (&device->refs);
  return device;
}

void
clwrap_device_unref (ClwrapDevice *device)
{
  g_return_if_fail (device != NULL);

  if (!g_atomic_ref_count_dec (&device->refs))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (device->text); i++)
    g_free (device->text[i]);
  g_free (device);
}

ClwrapDeviceType
clwrap_device_get_device_type (ClwrapDevice *device)
{
  g_return_val_if_fail (device != NULL, CLWRAP_DEVICE_TYPE_CPU);

  return device->type;
}

const char *
clwrap_device_type_name (ClwrapDeviceType type)
{
  return type == CLWRAP_DEVICE_TYPE_CPU   ? "cpu"
         : type == CLWRAP_DEVICE_TYPE_GPU ? "gpu"
                                          : "accelerator";
}

const char *
clwrap_device_get_text (ClwrapDevice *device, ClwrapDeviceText property)
{
  g_return_val_if_fail (device != NULL, NULL);

  return (gsize) property < G_N_ELEMENTS (device->text) ? device->text[property] : NULL;
}

guint64
clwrap_device_get_number (ClwrapDevice *device, ClwrapDeviceNumber property)
{
  g_return_val_if_fail (device != NULL, 0);

  return (gsize) property < G_N_ELEMENTS (device->number) ? device->number[property] : 0;
}

gboolean
clwrap_device_has (ClwrapDevice *device, const char *feature)
{
  gsize length;

  g_return_val_if_fail (device != NULL && feature != NULL, FALSE);

  if (g_ascii_strcasecmp (feature, "fp64") == 0)
    return device->fp64;
  if (g_ascii_strcasecmp (feature, "int64") == 0)
    return device->int64;
  if (g_ascii_strcasecmp (feature, "images") == 0)
    return device->images;
  if (g_ascii_strcasecmp (feature, "shared-memory") == 0)
    return device->shares_memory;
  if (g_ascii_strcasecmp (feature, "fp16") == 0)
    feature = "cl_khr_fp16";
  if (g_ascii_strcasecmp (feature, "spirv") == 0)
    feature = "cl_khr_il_program";

  for (const char *word = device->text[CLWRAP_DEVICE_EXTENSIONS]; *word != '\0';
       word += length + strspn (word + length, " "))
    {
      length = strcspn (word, " ");
      if (length == strlen (feature) && g_ascii_strncasecmp (word, feature, length) == 0)
        return TRUE;
    }
  return FALSE;
}
