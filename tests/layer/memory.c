/* Making buffers, images and samplers, within a limit. */
#include "layer/internal.h"

static guint64 limit;

void
layer_limit_memory (guint64 bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  limit = bytes;
}

gboolean
memory_allocate (cl_mem memory)
{
  Handle *known = handle_find (memory);

  if (known != NULL && known->parent != NULL)
    known = handle_find (known->parent);
  if (known == NULL || known->allocated || known->size == 0)
    return TRUE;
  if (limit > 0 && counts[LAYER_DEVICE_MEMORY] + known->size > limit)
    return FALSE;
  counts[LAYER_DEVICE_MEMORY] += known->size;
  known->allocated = TRUE;
  return TRUE;
}

static cl_mem
admit (cl_mem memory, cl_mem_flags flags, guint64 size, void *host, cl_int *status)
{
  cl_mem_flags host_flags = plays (LAYER_INTEL_ARC) ? CL_MEM_FORCE_HOST_MEMORY_INTEL
                                                    : CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
  gboolean on_host = (flags & host_flags) != 0, fits;

  handle_add (memory, (Handle){ .kind = KIND_MEMORY, .size = on_host ? 0 : size, .host = host });
  g_mutex_lock (&state_lock);
  fits = plays (LAYER_LATE_ALLOCATION) || memory_allocate (memory);
  g_mutex_unlock (&state_lock);
  if (fits)
    return memory;
  clReleaseMemObject (memory);
  refuses (CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
  return NULL;
}

static cl_mem
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  gboolean cached = (flags & CL_MEM_USE_HOST_PTR)
                    && (plays (LAYER_CACHED_HOST_MEMORY) || vendor_copies_host_memory (host, size));
  cl_mem_flags actual = cached ? flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) : flags;

  if (refuses (enter ("clCreateBuffer"), status))
    return NULL;
  if (plays (LAYER_INTEL_ARC))
    actual &= ~(cl_mem_flags) CL_MEM_FORCE_HOST_MEMORY_INTEL;
  return admit (below.clCreateBuffer (context, actual, size, host, status), flags, size,
                cached ? host : NULL, status);
}

static cl_mem
create_sub_buffer (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                   const void *region, cl_int *status)
{
  if (refuses (enter ("clCreateSubBuffer"), status)
      || refuses (plays (LAYER_REMOTE) ? CL_INVALID_OPERATION : CL_SUCCESS, status))
    return NULL;
  return handle_add (below.clCreateSubBuffer (parent, flags, type, region, status),
                     (Handle){ .kind = KIND_MEMORY, .parent = parent });
}

static cl_int
enter_with_images (const char *function)
{
  cl_int status = enter (function);

  return status == CL_SUCCESS && plays (LAYER_NO_IMAGES) ? CL_INVALID_OPERATION : status;
}

static cl_mem
create_image (cl_context context, cl_mem_flags flags, const cl_image_format *format,
              const cl_image_desc *shape, void *host, cl_int *status)
{
  size_t pixel = 0;
  cl_mem image;

  if (refuses (enter_with_images ("clCreateImage"), status)
      || (image = below.clCreateImage (context, flags, format, shape, host, status)) == NULL)
    return NULL;
  below.clGetImageInfo (image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
  return admit (image, flags,
                pixel * shape->image_width * MAX (shape->image_height, 1)
                    * MAX (shape->image_depth, 1),
                NULL, status);
}

static cl_sampler
create_sampler (cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                cl_filter_mode filter, cl_int *status)
{
  if (refuses (enter_with_images ("clCreateSampler"), status))
    return NULL;
  return handle_add (below.clCreateSampler (context, normalized, addressing, filter, status),
                     (Handle){ .kind = KIND_SAMPLER });
}

static cl_int
get_image_formats (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                   cl_image_format *formats, cl_uint *n_formats)
{
  cl_image_format all[512];
  cl_uint n_all = 0, count = 0;
  cl_int status = CL_SUCCESS;

  ENTER (clGetSupportedImageFormats);
  if (!plays (LAYER_NO_IMAGES))
    status =
        below.clGetSupportedImageFormats (context, flags, type, G_N_ELEMENTS (all), all, &n_all);
  for (cl_uint i = 0; i < MIN (n_all, G_N_ELEMENTS (all)); i++)
    if ((!plays (LAYER_ONLY_FOUR_CHANNELS) || all[i].image_channel_order == CL_RGBA
         || all[i].image_channel_order == CL_BGRA)
        && count++ < room)
      formats[count - 1] = all[i];
  if (n_formats != NULL)
    *n_formats = count;
  return status;
}

void
memory_hook (cl_icd_dispatch *table)
{
  table->clCreateBuffer = create_buffer;
  table->clCreateSubBuffer = create_sub_buffer;
  table->clCreateImage = create_image;
  table->clCreateSampler = create_sampler;
  table->clGetSupportedImageFormats = get_image_formats;
}
