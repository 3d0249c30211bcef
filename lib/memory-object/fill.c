/* Setting every element of an array to one value. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "command/context-life.h"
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

static cl_int
upload_element (const ClwrapOperation *operation, ClwrapEndpoint to, gsize size)
{
  ClwrapContext *context = operation->context;
  g_autoptr (ClwrapTransferRecord) record = clwrap_transfer_record_new (
      operation, context, context->queue, CLWRAP_ACTIVITY_TO_DEVICE, size);
  ClwrapBatch batch = { .context = context,
                        .queue = context->queue,
                        .done = clwrap_transfer_record_done,
                        .done_data = record };

  record->snapshot = g_memdup2 (operation->data, size);
  clwrap_batch_submit (&batch, &(ClwrapCommand){ .kind = CLWRAP_COMMAND_COPY,
                                                 .from.host = record->snapshot,
                                                 .to = to,
                                                 .size = { size } });
  if (batch.status == CL_SUCCESS)
    clwrap_transfer_log (operation, context, CLWRAP_ACTIVITY_TO_DEVICE, size, 1);
  else
    clwrap_transfer_record_drop (record);
  return batch.status;
}

/* An element that is no pattern goes up once, and is doubled on the device. */
static void
submit_by_doubling (ClwrapOperation *operation, ClwrapBatch *batch, ClwrapEndpoint first,
                    gsize size, gsize bytes)
{
  if ((batch->status = upload_element (operation, first, size)) != CL_SUCCESS)
    return;
  for (gsize done = size; done < bytes; done *= 2)
    clwrap_batch_submit (batch, &(ClwrapCommand){ .kind = CLWRAP_COMMAND_COPY,
                                                  .from = first,
                                                  .to = { .memory = first.memory,
                                                          .origin = { first.origin[0] + done } },
                                                  .size = { MIN (done, bytes - done) } });
  operation->has_begun |= batch->status != CL_SUCCESS;
}

static cl_int
submit_fill (ClwrapOperation *operation)
{
  const ClwrapRequest *request = operation->requests;
  ClwrapEndpoint first = { .memory = request->handle.memory, .origin = { request->offset } };
  gsize size = CLWRAP_TYPE_SIZE (request->array->type);
  gsize bytes = clwrap_box_size (&request->array->box);
  ClwrapBatch batch = { .context = operation->context, .queue = operation->context->queue };
  g_autoptr (ClwrapTransferRecord) record =
      clwrap_transfer_record_batch (operation, &batch, CLWRAP_ACTIVITY_FILL, bytes);

  if (size > MAX_PATTERN || (size & (size - 1)) != 0)
    submit_by_doubling (operation, &batch, first, size, bytes);
  else
    clwrap_batch_submit (&batch, &(ClwrapCommand){ .kind = CLWRAP_COMMAND_FILL,
                                                   .to = first,
                                                   .size = { bytes },
                                                   .pattern = operation->data,
                                                   .pattern_size = size });
  /* The fill of one element may be its upload alone. */
  if (batch.status != CL_SUCCESS || batch.serial == 0)
    clwrap_transfer_record_drop (record);
  return batch.status;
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
      if (G_UNLIKELY (clwrap_n_observers > 0))
        clwrap_context_start_timing (place);
      return clwrap_task_run (&operation, submit_fill, error);
    }
  return clwrap_operation_run (&operation, error);
}
