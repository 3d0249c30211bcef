/* Setting every element of an array to one value. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/fast-path.h"
#include "memory-object/host-access.h"
#include "memory-object/host-copy.h"
#include "memory-object/transfer-log.h"
#include "memory-object/transfer.h"

/* The largest pattern that OpenCL fills a buffer with. */
#define MAX_PATTERN 128

static gboolean
is_zero (const guchar *element, gsize size)
{
  return element[0] == 0 && memcmp (element, element + 1, size - 1) == 0;
}

static gboolean
run_fill_with_zeros (ClwrapAttempt *attempt)
{
  const ClwrapArray *array = attempt->operation->requests->array;

  if (!clwrap_attempt_check_holds (attempt, array, TRUE, CLWRAP_BY_DEVICE)
      || !clwrap_transfer_gather (attempt))
    return FALSE;
  clwrap_coherence_zero (&array->storage->coherence, &array->box, &array->bytes);
  return TRUE;
}

static void
fill_host_memory (ClwrapOperation *operation)
{
  const ClwrapRequest *request = operation->requests;
  ClwrapBox box = clwrap_host_access_locate (request);

  clwrap_host_fill_box (request->copy->block->host, &box, operation->data,
                        CLWRAP_TYPE_SIZE (request->array->type));
}

static gboolean
run_fill_on_host (ClwrapAttempt *attempt)
{
  if (!clwrap_host_access_open (attempt, CLWRAP_HOST_WRITES))
    return FALSE;
  clwrap_host_access_work (attempt, fill_host_memory);
  return TRUE;
}

static void
free_element (G_GNUC_UNUSED cl_event event, gpointer element)
{
  g_free (element);
}

/* An element that is no pattern goes up once, and is doubled on the device. */
static cl_int
submit_by_doubling (ClwrapOperation *operation, ClwrapEndpoint first, gsize size, gsize bytes)
{
  ClwrapQueue *queue = operation->context->queue;
  guchar *element = g_memdup2 (operation->data, size);
  cl_int status = clwrap_queue_submit (queue, &(ClwrapCommand){ .kind = CLWRAP_COMMAND_COPY,
                                                                .from.host = element,
                                                                .to = first,
                                                                .size = { size },
                                                                .done = free_element,
                                                                .done_data = element });

  if (status != CL_SUCCESS)
    {
      g_free (element);
      return status;
    }
  clwrap_transfer_log (operation, operation->context, CLWRAP_ACTIVITY_TO_DEVICE, size, 1);
  for (gsize done = size; status == CL_SUCCESS && done < bytes; done *= 2)
    status = clwrap_queue_submit (
        queue,
        &(ClwrapCommand){ .kind = CLWRAP_COMMAND_COPY,
                          .from = first,
                          .to = { .memory = first.memory, .origin = { first.origin[0] + done } },
                          .size = { MIN (done, bytes - done) } });
  operation->has_begun |= status != CL_SUCCESS;
  return status;
}

static cl_int
submit_fill (ClwrapOperation *operation)
{
  const ClwrapRequest *request = operation->requests;
  ClwrapEndpoint first = { .memory = request->handle.memory, .origin = { request->offset } };
  gsize size = CLWRAP_TYPE_SIZE (request->array->type);
  gsize bytes = clwrap_box_size (&request->array->box);

  if (size > MAX_PATTERN || (size & (size - 1)) != 0)
    return submit_by_doubling (operation, first, size, bytes);
  return clwrap_queue_submit (operation->context->queue,
                              &(ClwrapCommand){ .kind = CLWRAP_COMMAND_FILL,
                                                .to = first,
                                                .size = { bytes },
                                                .pattern = operation->data,
                                                .pattern_size = size });
}

gboolean
clwrap_array_fill (ClwrapArray *array, ClwrapContext *place, gconstpointer element, GError **error)
{
  ClwrapRequest request = { .array = array, .access = CLWRAP_OVERWRITE, .form = CLWRAP_AS_SPAN };
  ClwrapOperation operation = {
    .action = "filling the array", .requests = &request, .n_requests = 1, .data = (gpointer) element
  };

  g_return_val_if_fail (array != NULL && element != NULL, FALSE);

  if (!clwrap_array_check_access (array, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  operation.context = place;
  if (is_zero (element, CLWRAP_TYPE_SIZE (array->type)))
    operation.run = run_fill_with_zeros;
  else if (place == NULL)
    operation.run = run_fill_on_host;
  else
    {
      operation.run = clwrap_device_access_run_task;
      operation.submit = submit_fill;
      return clwrap_task_run (&operation, submit_fill, error);
    }
  return clwrap_operation_run (&operation, error);
}
