/* Moving bytes between the host and a device. */
#include "memory-object/host-transfer.h"

#include "base/process.h"
#include "memory-object/host-blocks.h"
#include "memory-object/host-copy.h"
#include "memory-object/ordering.h"
#include "memory-object/rectangles.h"
#include "memory-object/sharing.h"
#include "memory-object/staging.h"
#include "memory-object/transfer-log.h"

/* Below this, the queue of launches is quicker than handing over between queues. */
#define OWN_QUEUE_THRESHOLD ((gsize) 256 << 10)

typedef struct
{
  ClwrapAttempt *attempt;
  ClwrapContext *context;
  gboolean is_upload;
  gboolean is_awaited; /* the host needs its end before the operation can go on */
  ClwrapCopy *host, *device;
  const ClwrapByteSet *bytes;
  gsize size;
  GArray *pieces;
  gboolean is_staged; /* some of the pieces go through pinned chunks */
  ClwrapQueue *queue;
  ClwrapTransferRecord *record;
} Transfer;

static gboolean
is_large_range (const ClwrapPiece *piece)
{
  return piece->count[1] == 1 && piece->count[0] >= CLWRAP_STAGING_THRESHOLD;
}

static gboolean
should_stage (const Transfer *transfer)
{
  ClwrapFamily *family = transfer->context->family;
  gboolean any_large = FALSE, is_ready;

  for (guint i = 0; transfer->size >= CLWRAP_STAGING_THRESHOLD && i < transfer->pieces->len; i++)
    any_large |= is_large_range (&g_array_index (transfer->pieces, ClwrapPiece, i));
  /* Staging makes the host wait for the buffer, which a background transfer must not. */
  if (!any_large || clwrap_context_shares_memory (transfer->context)
      || transfer->device->block->kind == CLWRAP_BLOCK_IMAGE
      || (transfer->host->block->kind == CLWRAP_BLOCK_PINNED
          && transfer->host->context->family == family)
      || (clwrap_attempt_has_flag (transfer->attempt, CLWRAP_OPERATION_BACKGROUND)
          && !clwrap_block_is_idle (transfer->device->block)))
    return FALSE;
  clwrap_attempt_pause (transfer->attempt);
  is_ready = clwrap_staging_is_ready (family);
  clwrap_attempt_resume (transfer->attempt);
  return is_ready;
}

/* Chooses the queue, and orders the transfer after the other uses of the device's copy. */
static ClwrapQueue *
order_on_device (const Transfer *transfer)
{
  ClwrapAttempt *attempt = transfer->attempt;
  ClwrapQueue *queue = transfer->context->queue;
  /* A profile needs times, which the other queues always have. */
  gboolean is_large = transfer->size >= OWN_QUEUE_THRESHOLD
                      || (clwrap_n_observers > 0 && !queue->timed && !queue->exported);

  if (transfer->is_awaited || transfer->is_staged)
    return clwrap_order_awaited_command (attempt, transfer->device, transfer->is_upload, is_large);
  if (is_large || clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_BACKGROUND))
    queue = clwrap_family_get_queue (
        transfer->context->family,
        transfer->is_upload ? CLWRAP_QUEUE_UPLOADS : CLWRAP_QUEUE_DOWNLOADS, &attempt->error);
  return queue != NULL
                 && clwrap_order_after_uses (attempt, transfer->device, queue, transfer->is_upload,
                                             NULL)
             ? queue
             : NULL;
}

static gboolean
order (Transfer *transfer)
{
  ClwrapAttempt *attempt = transfer->attempt;
  ClwrapFamily *family = transfer->context->family;
  /* The host itself touches staged memory, and has to map shared memory. */
  gboolean host_first = transfer->is_staged || clwrap_block_is_shared (transfer->host->block);

  if ((host_first
       && !clwrap_order_for_host (attempt, transfer->host, transfer->bytes,
                                  transfer->is_upload ? CLWRAP_HOST_READS : CLWRAP_HOST_WRITES))
      || (transfer->queue = order_on_device (transfer)) == NULL)
    return FALSE;
  if (host_first)
    return TRUE;
  /* NVIDIA's driver reads a small upload's memory at once, whatever the upload is queued behind. So
   * only the host can put one behind a download.  The immediate queue never waits for another. */
  return clwrap_order_after_downloads (attempt, transfer->host, transfer->bytes,
                                       transfer->is_upload ? NULL : transfer->queue)
         && clwrap_order_after_uses (
             attempt, transfer->host,
             transfer->queue != family->queues[CLWRAP_QUEUE_IMMEDIATE] ? transfer->queue : NULL,
             !transfer->is_upload, transfer->bytes);
}

static gboolean
stage_large_pieces (const Transfer *transfer)
{
  guint device_side = transfer->is_upload ? CLWRAP_DESTINATION : CLWRAP_SOURCE;
  guint64 start = clwrap_now ();
  gboolean staged = TRUE;

  clwrap_attempt_pause (transfer->attempt);
  for (guint i = 0; staged && i < transfer->pieces->len; i++)
    {
      const ClwrapPiece *piece = &g_array_index (transfer->pieces, ClwrapPiece, i);

      if (is_large_range (piece))
        staged =
            clwrap_staging_run (transfer->context->family, transfer->queue, transfer->is_upload,
                                transfer->device->block->whole.memory, piece->offset[device_side],
                                transfer->host->block->host + piece->offset[!device_side],
                                piece->count[0], &transfer->attempt->error);
    }
  clwrap_attempt_resume (transfer->attempt);
  clwrap_transfer_log_time (transfer->context, transfer->record->kind, start);
  if (transfer->record->activity != NULL)
    {
      clwrap_activity_add_host_time (transfer->record->activity, start);
      clwrap_record_wait (transfer->attempt->operation->action, start);
    }
  return staged;
}

/* A small upload reads from a snapshot, so that the host may write again while the upload is still
 * behind a launch.  This takes one and changes the pieces to match, or returns NULL. */
static guchar *
take_snapshot (const Transfer *transfer)
{
  guchar *snapshot;
  gsize used = 0;

  if (!transfer->is_upload || transfer->size > CLWRAP_SMALL_COPY
      || (snapshot = clwrap_transfer_record_add_snapshot (transfer->record, transfer->size))
             == NULL)
    return NULL;
  for (guint i = 0; i < transfer->pieces->len; i++)
    {
      ClwrapPiece *piece = &g_array_index (transfer->pieces, ClwrapPiece, i), aside = *piece;

      clwrap_piece_pack (&aside, CLWRAP_DESTINATION, used);
      clwrap_host_copy_piece (snapshot, transfer->host->block->host, &aside);
      clwrap_piece_pack (piece, CLWRAP_SOURCE, used);
      used += clwrap_piece_size (piece);
    }
  return snapshot;
}

/* Commands that went in before a refusal leave their bytes stale, but they are in flight. */
static gboolean
submit_other_pieces (const Transfer *transfer, const ClwrapByteSet *written)
{
  guchar *snapshot = take_snapshot (transfer);
  ClwrapMemory host = { .host = snapshot != NULL ? snapshot : transfer->host->block->host };
  ClwrapMemory device = clwrap_memory_on_device (transfer->device);
  ClwrapBatch batch = { .context = transfer->context,
                        .queue = transfer->queue,
                        .done = clwrap_transfer_record_done,
                        .done_data = transfer->record };
  gboolean up = transfer->is_upload;
  guint64 start = clwrap_now ();

  if (!clwrap_attempt_lock_queue (transfer->attempt, batch.queue))
    return FALSE;
  for (guint i = 0; i < transfer->pieces->len; i++)
    {
      const ClwrapPiece *piece = &g_array_index (transfer->pieces, ClwrapPiece, i);

      if (!transfer->is_staged || !is_large_range (piece))
        clwrap_batch_copy (&batch, up ? &host : &device, up ? &device : &host, piece);
    }
  clwrap_queue_unlock_and_start (batch.queue);
  if (transfer->record->counters == NULL)
    clwrap_transfer_log_time (transfer->context, transfer->record->kind, start);

  if (batch.serial != 0)
    {
      ClwrapQueuePoint last = { batch.queue, batch.serial };

      clwrap_copy_add_use (transfer->device, last, up ? written : NULL, NULL);
      if (snapshot == NULL)
        clwrap_copy_add_use (transfer->host, last, up ? NULL : written, transfer->bytes);
    }
  return batch.status == CL_SUCCESS
         || clwrap_fail_cl (&transfer->attempt->error, batch.status, "cannot copy %zu bytes",
                            transfer->size);
}

gboolean
clwrap_host_transfer_submit (ClwrapAttempt *attempt, ClwrapContext *context, ClwrapCopy *from,
                             ClwrapCopy *to, const ClwrapByteSet *bytes,
                             const ClwrapByteSet *written, GArray *pieces)
{
  gboolean up = from->holder.on_host;
  ClwrapActivityKind kind = up ? CLWRAP_ACTIVITY_TO_DEVICE : CLWRAP_ACTIVITY_TO_HOST;
  g_autoptr (ClwrapTransferRecord) record = NULL;
  Transfer transfer = {
    .attempt = attempt,
    .context = context,
    .is_upload = up,
    .is_awaited = !up
                  && (!clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_BACKGROUND)
                      || attempt->operation->context != NULL),
    .host = up ? from : to,
    .device = up ? to : from,
    .bytes = bytes,
    .size = clwrap_set_size (bytes),
    .pieces = pieces,
  };

  clwrap_host_blocks_consider_pinning (attempt, transfer.host, context);
  transfer.is_staged = should_stage (&transfer);
  if (!order (&transfer))
    return FALSE;
  if (transfer.is_awaited && to == &to->storage->host)
    clwrap_transfer_expect_bounce (attempt, to->storage, bytes);
  transfer.record = record =
      clwrap_transfer_record_new (attempt->operation, context, transfer.queue, kind, transfer.size);
  clwrap_transfer_record_find_repeat (record, context, to->storage, bytes);
  if ((transfer.is_staged && !stage_large_pieces (&transfer))
      || !submit_other_pieces (&transfer, written))
    {
      clwrap_transfer_record_drop (record);
      clwrap_transfer_log_bounce (attempt, FALSE);
      return FALSE;
    }
  transfer.host->traffic += transfer.size;
  clwrap_transfer_log (attempt->operation, context, kind, transfer.size, pieces->len);
  return TRUE;
}
