/* The steps of an operation on a device, and the state that a task leaves. */
#include "memory-object/device-access.h"

#include "base/error.h"
#include "memory-object/ordering.h"
#include "memory-object/residency.h"
#include "memory-object/sharing.h"
#include "memory-object/transfer.h"

/* Sub-buffers that a block keeps for the next launch. */
#define KEPT_SUB_BUFFERS 16

/* Each step is done for all requests before the next begins, so that a refusal comes before any
 * work, and nothing that is done for a later request undoes an earlier one. */
gboolean
clwrap_device_access_prepare (ClwrapAttempt *attempt, ClwrapActor actor)
{
  ClwrapOperation *operation = attempt->operation;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      operation->culprit = request;
      if (!clwrap_attempt_check_request (attempt, request, actor))
        return FALSE;
    }
  return clwrap_residency_choose (attempt) && clwrap_transfer_gather (attempt)
         && clwrap_transfer_fetch_requests (attempt);
}

static gpointer
spare_byte_new (G_GNUC_UNUSED gpointer context)
{
  return g_new0 (cl_mem, 1);
}

static void
spare_byte_free (gpointer buffer)
{
  g_clear_pointer ((cl_mem *) buffer, clReleaseMemObject);
  g_free (buffer);
}

/* Makes the driver allocate a buffer on the device before its first sub-buffer is used.  Copying a
 * byte out does that and changes nothing.  Migrations have crashed threaded runs.  The context
 * keeps the buffer for that byte, since a release would wait for all of the device's work. */
static gboolean
prepare_for_sub_buffers (ClwrapAttempt *attempt, ClwrapBlock *block)
{
  static ClwrapAttachmentKey key = { .create = spare_byte_new, .destroy = spare_byte_free };
  ClwrapContext *context = attempt->operation->context;
  ClwrapCommand copy = { .kind = CLWRAP_COMMAND_COPY,
                         .from.memory = block->whole.memory,
                         .size = { 1, 1, 1 } };
  cl_int status = CL_SUCCESS;
  cl_mem *spare;

  if (block->sub_buffers != NULL || block->host != NULL
      || !(context->device->quirks & CLWRAP_QUIRK_DETACHES_EARLY_SUB_BUFFERS))
    return TRUE;
  spare = clwrap_context_attached (context, &key);
  clwrap_lock (&context->queue->lock);
  if (*spare == NULL)
    *spare = clCreateBuffer (context->family->handle, CL_MEM_READ_WRITE, 1, NULL, &status);
  copy.to.memory = *spare;
  if (status == CL_SUCCESS)
    status = clwrap_queue_submit (context->queue, &copy);
  clwrap_queue_unlock_and_start (context->queue);
  return status == CL_SUCCESS
         || clwrap_fail_cl (&attempt->error, status, "cannot allocate the array on the device");
}

static gboolean
open_sub_buffer (ClwrapAttempt *attempt, ClwrapRequest *request)
{
  ClwrapSpan span = { request->offset, request->offset + request->array->box.width };
  ClwrapBlock *block = request->copy->block;

  if ((attempt->operation->context->device->quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS)
      && clwrap_block_has_overlapping_sub_buffer (block, span))
    {
      if (!clwrap_order_after_uses (attempt, request->copy, NULL, TRUE, NULL))
        return FALSE;
      clwrap_block_release_overlapping_sub_buffers (block, span);
    }
  return prepare_for_sub_buffers (attempt, block)
         && clwrap_block_get_sub_buffer (block, span, &request->handle, &attempt->error);
}

gboolean
clwrap_device_access_open (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;

  CLWRAP_FOR_REQUESTS (request, operation)
    clwrap_block_trim_sub_buffers (request->copy->block, KEPT_SUB_BUFFERS);
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      const ClwrapBox *box = &request->array->box, *extent = clwrap_copy_extent (request->copy);

      operation->culprit = request;
      request->handle = request->copy->block->whole;
      request->offset = box->offset - extent->offset;
      if (!clwrap_order_for_device (attempt, request->copy, operation->context->queue,
                                    clwrap_request_writes (request))
          || (request->form == CLWRAP_AS_BUFFER && !clwrap_box_equal (box, extent)
              && !open_sub_buffer (attempt, request)))
        return FALSE;
    }
  operation->culprit = NULL;
  return TRUE;
}

ClwrapBox
clwrap_device_access_locate (const ClwrapRequest *request)
{
  ClwrapBox box = request->array->box;

  box.offset = request->offset;
  return clwrap_box_is_contiguous (clwrap_copy_extent (request->copy))
             ? box
             : clwrap_box_of_range (0, clwrap_box_size (&box));
}

ClwrapUse *
clwrap_device_access_commit (ClwrapContext *context, guint64 serial, ClwrapCopy *copy,
                             const ClwrapBox *around, const ClwrapByteSet *written)
{
  ClwrapStorage *storage = copy->storage;

  storage->last_task = (ClwrapQueuePoint){ context->queue, serial };
  if (written != NULL)
    {
      clwrap_coherence_write (&storage->coherence, &copy->holder, around, written);
      clwrap_copy_set_context (copy, context);
    }
  return clwrap_copy_add_use (copy, storage->last_task, written, NULL);
}

/* Notes an argument that may come back unchanged, for clwrap_transfer_log_bounce(). */
static void
note_lack_of_const (const ClwrapOperation *operation, const ClwrapRequest *request)
{
  ClwrapStorage *storage = request->array->storage;

  if (!request->lacks_const || !(operation->context->debug & CLWRAP_DEBUG_TRANSFERS))
    g_clear_pointer (&storage->maybe_only_read, g_free);
  else if (clwrap_set_covers (&storage->host.holder.current, clwrap_request_bytes (request)))
    {
      g_free (storage->maybe_only_read);
      storage->maybe_only_read = g_strdup_printf ("argument %u '%s' of %s", request->index,
                                                  request->param, operation->action);
    }
}

static gboolean
has_some_of_request (ClwrapBoxNode *node, gpointer data)
{
  const ClwrapRequest *request = data;
  const ClwrapCopy *copy = (ClwrapCopy *) node;

  return copy != request->copy
         && clwrap_set_meets_span (&copy->holder.current, clwrap_box_bounds (&request->array->box));
}

/* Tells whether a write could follow this read with nothing to invalidate or to wait for, as when
 * two arrays take turns. */
static gboolean
is_exclusive (const ClwrapOperation *operation, const ClwrapRequest *request)
{
  const ClwrapStorage *storage = request->array->storage;
  const ClwrapBox *box = &request->array->box;
  const ClwrapBlock *block = request->copy->block;
  const ClwrapByteSet *written = &block->uses.items[0].written;

  return request->copy->context == operation->context && block->uses.count == 1
         && (clwrap_set_is_empty (written)
             || (!clwrap_sets_clash (&request->array->bytes, written)
                 && clwrap_set_covers (&request->array->bytes, written)))
         && !clwrap_holds_exist (&storage->holds, operation)
         && (!clwrap_block_is_shared (block) || block->sharing->windows->len == 0)
         && !clwrap_set_meets_span (&storage->coherence.zeros, clwrap_box_bounds (box))
         && clwrap_box_index_search (&storage->coherence.holders, box, has_some_of_request,
                                     (gpointer) request)
                == NULL;
}

void
clwrap_device_access_commit_requests (ClwrapOperation *operation, guint failures)
{
  ClwrapContext *context = operation->context;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      gboolean writes = clwrap_request_writes (request);
      ClwrapStorage *storage = request->array->storage;
      ClwrapUse *use;

      if (writes)
        note_lack_of_const (operation, request);
      use = clwrap_device_access_commit (context, operation->serial, request->copy,
                                         &request->array->box,
                                         writes ? clwrap_request_bytes (request) : NULL);
      /* A span's offset may not suit the next request, whose elements can be larger. */
      storage->memo.queue = NULL;
      if (!operation->has_begun && request->part == NULL
          && !clwrap_holds_span_pieces (&storage->holds)
          && (request->form != CLWRAP_AS_SPAN || request->offset == 0))
        storage->memo = (ClwrapMemo){ .queue = context->queue,
                                      .failures = failures,
                                      .form = request->form,
                                      .writable = writes || is_exclusive (operation, request),
                                      .was_written = writes,
                                      .box = request->array->box,
                                      .copy = request->copy,
                                      .heap = clwrap_heap_of (context->family),
                                      .use = use,
                                      .handle = request->handle,
                                      .offset = request->offset };
    }
}

gboolean
clwrap_device_access_submit (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;
  ClwrapQueue *queue = operation->context->queue;
  gboolean may_be_awaited = FALSE;
  guintptr key = 0;
  cl_int status;

  if (!clwrap_attempt_lock_queue (attempt, queue))
    return FALSE;
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      may_be_awaited |= clwrap_storage_may_be_awaited (request->array->storage, queue);
      key += clwrap_request_key (request);
    }
  clwrap_queue_begin_task (queue, key, may_be_awaited);
  status = operation->submit (operation);
  operation->serial = clwrap_queue_end_task (queue);
  clwrap_queue_unlock_and_start (queue);

  if (status == CL_SUCCESS || operation->has_begun)
    clwrap_device_access_commit_requests (operation, attempt->failures);
  return status == CL_SUCCESS || clwrap_attempt_fail_refused (attempt, status);
}

gboolean
clwrap_device_access_run_task (ClwrapAttempt *attempt)
{
  return clwrap_device_access_prepare (attempt, CLWRAP_BY_DEVICE)
         && clwrap_device_access_open (attempt) && clwrap_device_access_submit (attempt);
}
