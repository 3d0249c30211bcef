/* Giving an array new elements without a kernel: filling it, and copying another. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "memory-object/operation.h"
#include "memory-object/parallel.h"
#include "memory-object/transfer-log.h"

/* The largest pattern that clEnqueueFillBuffer() takes. */
#define MAX_PATTERN 128

typedef struct
{
  ClwrapOperation operation;
  ClwrapRequest request;
  gconstpointer element;
} Fill;

static gboolean
is_zero (const guchar *element, gsize size)
{
  return element[0] == 0 && memcmp (element, element + 1, size - 1) == 0;
}

static gboolean
is_pattern (gsize size)
{
  return size <= MAX_PATTERN && (size & (size - 1)) == 0;
}

static gboolean
fill_with_zeros (ClwrapArray *array, GError **error)
{
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);
  g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (array->storage);

  if (!clwrap_storage_check_holds (storage, &array->region, TRUE, CLWRAP_BY_DEVICE, error))
    return FALSE;
  clwrap_coherence_write (&storage->coherence, NULL, &bytes);
  clwrap_set_add_set (&storage->coherence.zeros, &bytes);
  return TRUE;
}

static gboolean
fill_on_host (ClwrapArray *array, gconstpointer element, GError **error)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (array, CLWRAP_OVERWRITE, error);
  gsize size = CLWRAP_TYPE_SIZE (array->type), width = array->cols * size;
  guchar *data;

  if (mapping == NULL)
    return FALSE;
  data = clwrap_mapping_get_data (mapping);
  memmove (data, element, size);
  for (gsize done = size; done < width; done *= 2)
    clwrap_parallel_copy (data + done, data, MIN (done, width - done));
  for (gsize row = 1; row < array->rows; row++)
    clwrap_parallel_copy (data + row * array->pitch, data, width);
  return TRUE;
}

/* An element that is no pattern goes up once, and is doubled on the device. */
static cl_int
enqueue_fill (ClwrapOperation *operation, cl_event *event)
{
  const Fill *fill = (const Fill *) operation;
  cl_command_queue queue = operation->context->queue->handle;
  cl_mem buffer = fill->request.handle.memory;
  gsize size = CLWRAP_TYPE_SIZE (fill->request.array->type), start = fill->request.offset;
  gsize bytes = clwrap_region_size (&fill->request.array->region);
  cl_int status;

  if (is_pattern (size))
    return clEnqueueFillBuffer (queue, buffer, fill->element, size, start, bytes, 0, NULL, event);
  status = clEnqueueWriteBuffer (queue, buffer, CL_FALSE, start, size, fill->element, 0, NULL,
                                 size == bytes ? event : NULL);
  if (status == CL_SUCCESS)
    clwrap_transfer_log_crossing (operation->context, CLWRAP_UP,
                                  &(ClwrapReason){ operation->action, NULL }, size, 1);
  for (gsize done = size; status == CL_SUCCESS && done < bytes; done *= 2)
    {
      status =
          clEnqueueCopyBuffer (queue, buffer, buffer, start, start + done, MIN (done, bytes - done),
                               0, NULL, done >= bytes - done ? event : NULL);
      operation->torn = status != CL_SUCCESS;
    }
  return status;
}

static gboolean
fill_on_device (ClwrapArray *array, ClwrapContext *context, gconstpointer element, GError **error)
{
  Fill fill = { .operation = { .context = context,
                               .action = "filling the array",
                               .requests = &fill.request,
                               .n_requests = 1,
                               .actor = CLWRAP_BY_DEVICE,
                               .enqueue = enqueue_fill },
                .request = { .array = array, .access = CLWRAP_OVERWRITE, .form = CLWRAP_AS_SPAN },
                .element = element };
  gboolean queued = clwrap_operation_run (&fill.operation, error);
  CLWRAP_ENSURE_ERROR (error);

  if (is_pattern (CLWRAP_TYPE_SIZE (array->type)))
    return queued;
  return clwrap_queue_wait (context->queue, fill.operation.serial, queued ? error : NULL) && queued;
}

gboolean
clwrap_array_fill (ClwrapArray *array, ClwrapContext *place, gconstpointer element, GError **error)
{
  g_return_val_if_fail (array != NULL && element != NULL, FALSE);

  if (!clwrap_array_check_access (array, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  if (is_zero (element, CLWRAP_TYPE_SIZE (array->type)))
    return fill_with_zeros (array, error);
  return place != NULL ? fill_on_device (array, place, element, error)
                       : fill_on_host (array, element, error);
}

static gboolean
copy_on_host (ClwrapArray *array, ClwrapArray *source, GError **error)
{
  g_autoptr (ClwrapMapping) from = clwrap_array_map (source, CLWRAP_READ, error);
  g_autoptr (ClwrapMapping) to =
      from != NULL ? clwrap_array_map (array, CLWRAP_OVERWRITE, error) : NULL;
  gsize size = CLWRAP_TYPE_SIZE (array->type), total = clwrap_region_size (&array->region);
  ClwrapLayout in = { 0, source->cols * size, source->cols * size, source->pitch };
  ClwrapLayout out = { 0, array->cols * size, array->cols * size, array->pitch };

  if (to == NULL)
    return FALSE;
  for (gsize offset = 0, runs[2]; offset < total; offset += MIN (runs[0], runs[1]))
    {
      const guchar *read =
          (guchar *) clwrap_mapping_get_data (from) + clwrap_layout_locate (&in, offset, &runs[0]);
      guchar *written =
          (guchar *) clwrap_mapping_get_data (to) + clwrap_layout_locate (&out, offset, &runs[1]);

      clwrap_parallel_copy (written, read, MIN (runs[0], runs[1]));
    }
  return TRUE;
}

static cl_int
enqueue_copy (ClwrapOperation *operation, cl_event *event)
{
  const ClwrapRequest *from = &operation->requests[0], *to = &operation->requests[1];

  return clEnqueueCopyBuffer (operation->context->queue->handle, from->handle.memory,
                              to->handle.memory, from->offset, to->offset,
                              clwrap_region_size (&to->array->region), 0, NULL, event);
}

gboolean
clwrap_array_copy_from (ClwrapArray *array, ClwrapContext *place, ClwrapArray *source,
                        GError **error)
{
  ClwrapRequest requests[] = {
    { .array = source, .access = CLWRAP_READ, .form = CLWRAP_AS_SPAN },
    { .array = array, .access = CLWRAP_OVERWRITE, .form = CLWRAP_AS_SPAN }
  };
  ClwrapOperation operation = { .context = place,
                                .action = "copying the array",
                                .requests = requests,
                                .n_requests = 2,
                                .actor = CLWRAP_BY_DEVICE,
                                .enqueue = enqueue_copy };
  ClwrapOverlap overlap;

  g_return_val_if_fail (array != NULL && source != NULL, FALSE);

  if (!clwrap_array_check_access (array, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (array->type != source->type
      || clwrap_array_get_length (array) != clwrap_array_get_length (source))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "cannot copy %zu elements of %s into %zu of %s",
                        clwrap_array_get_length (source), clwrap_type_get_name (source->type),
                        clwrap_array_get_length (array), clwrap_type_get_name (array->type));
  if ((overlap = clwrap_array_overlap (array, source)) == CLWRAP_OVERLAP_PARTIAL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "cannot copy between views that overlap");
  if (overlap == CLWRAP_OVERLAP_SAME || clwrap_array_is_empty (array))
    return TRUE;
  return place != NULL ? clwrap_operation_run (&operation, error)
                       : copy_on_host (array, source, error);
}
