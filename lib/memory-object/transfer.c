#include "memory-object/transfer.h"

#include "base/process.h"
#include "memory-object/command.h"
#include "memory-object/parallel.h"
#include "memory-object/staging.h"
#include "memory-object/transfer-log.h"
#include "profiling/counters.h"

/* Below this, the launch queue is quicker than handing over between queues. */
#define OWN_QUEUE_THRESHOLD ((gsize) 256 << 10)

/* A command costs as much as some tens of KiB, so many pieces close together go as one. */
#define BRIDGE_PIECES 64
#define BRIDGE_GAP 4096

/* Pinning costs as much as several transfers, so an array earns it by travelling. */
#define PIN_MIN_SIZE ((gsize) 64 << 10)
#define PIN_TRIPS 3
#define PIN_MIN_TRAFFIC ((gsize) 4 << 20)

gboolean
clwrap_transfer_open_device (ClwrapCopy *copy, ClwrapQueue *queue, gboolean writes, GError **error)
{
  return (!clwrap_alias_exists (copy->block)
          || clwrap_alias_close (copy->block, queue, writes, error))
         && clwrap_block_order (copy->block, queue, writes, CLWRAP_EVERYWHERE, error);
}

/* The queue for a command on copy that the host is going to wait for.  The launch queue serves,
 * unless that would mean waiting for launches that have nothing to do with it. */
static ClwrapQueue *
queue_to_wait_on (ClwrapCopy *copy, gboolean writes, gboolean large, GError **error)
{
  ClwrapQueue *launches = copy->context->queue;
  guint64 serial = clwrap_block_conflict (copy->block, launches, writes);

  if (!large
      && (launches->ended == launches->issued || !clwrap_queue_can_wait_early (launches, serial)))
    {
      if (serial > launches->ended && serial < launches->issued)
        copy->block->event_credit = CLWRAP_EVENT_CREDIT;
      return launches;
    }
  if (!clwrap_block_order (copy->block, NULL, writes, CLWRAP_EVERYWHERE, error))
    return NULL;
  return clwrap_family_get_transfer_queue (copy->context->family, CLWRAP_DOWN, error);
}

gboolean
clwrap_transfer_open_host (ClwrapStorage *storage, const ClwrapSpanSet *bytes, ClwrapAccess access,
                           GError **error)
{
  ClwrapBlock *block = storage->host.block;
  ClwrapSpan bounds = clwrap_set_bounds (bytes);
  gboolean writes = access != CLWRAP_READ;

  if (clwrap_alias_exists (block) && !clwrap_alias_is_open (block, bounds, writes))
    {
      ClwrapQueue *queue = queue_to_wait_on (&storage->host, writes, FALSE, error);

      if (writes && bytes->total < bounds.end - bounds.start)
        access = CLWRAP_READ_WRITE;
      if (queue == NULL || !clwrap_alias_open (block, queue, bounds, access, error))
        return FALSE;
    }
  return clwrap_block_order (block, NULL, writes, bounds, error);
}

/* The context on whose launch queue a copy's device does its own work. */
static ClwrapContext *
worker_for (const ClwrapTransfer *transfer, ClwrapCopy *copy)
{
  return transfer->context != NULL && transfer->context->family == copy->context->family
             ? transfer->context
             : copy->context;
}

/* What a refused run of commands left behind is stale, and stays so; but it is still in flight. */
static gboolean
conclude (const ClwrapCommands *commands, const ClwrapMove *move, const ClwrapSpanSet *touched,
          GError **error)
{
  ClwrapSpan reach = clwrap_set_bounds (touched);

  if (commands->serial != 0)
    {
      if (move->from != NULL)
        clwrap_block_note (((ClwrapCopy *) move->from)->block, commands->queue, commands->serial,
                           NULL, reach);
      clwrap_block_note (((ClwrapCopy *) move->to)->block, commands->queue, commands->serial,
                         &move->bytes, reach);
    }
  return commands->status == CL_SUCCESS
         || clwrap_fail_cl (error, commands->status, "cannot %s %zu bytes",
                            move->from != NULL ? "copy" : "clear", touched->total);
}

static gboolean
clear_on_host (ClwrapCopy *host, const ClwrapSpanSet *bytes, GError **error)
{
  g_autoptr (GArray) pieces = clwrap_layout_split (&host->layout, &host->layout, bytes);

  if (!clwrap_transfer_open_host (host->storage, bytes, CLWRAP_OVERWRITE, error))
    return FALSE;
  for (guint i = 0; i < pieces->len; i++)
    {
      const ClwrapPiece *piece = &g_array_index (pieces, ClwrapPiece, i);

      for (gsize row = 0; row < piece->rows; row++)
        clwrap_parallel_copy (host->block->host + piece->offset[1] + row * piece->pitch[1], NULL,
                              piece->width);
    }
  return TRUE;
}

static gboolean
clear_on_device (const ClwrapTransfer *transfer, const ClwrapMove *move, GError **error)
{
  ClwrapCopy *to = (ClwrapCopy *) move->to;
  ClwrapCommands commands = { .queue = worker_for (transfer, to)->queue,
                              .events = clwrap_n_contexts > 1 };
  gboolean widens = to->extent.rows == 1 && !clwrap_copy_is_callers (to);
  g_auto (ClwrapSpanSet) wide = widens ? clwrap_move_widen_fill (move) : (ClwrapSpanSet){ 0 };
  const ClwrapSpanSet *bytes = widens ? &wide : &move->bytes;
  g_autoptr (GArray) pieces = clwrap_layout_split (&to->layout, &to->layout, bytes);

  if (!clwrap_transfer_open_device (to, commands.queue, TRUE, error))
    return FALSE;
  for (guint i = 0; i < pieces->len; i++)
    clwrap_commands_zero (&commands, to, &g_array_index (pieces, ClwrapPiece, i));
  return conclude (&commands, move, bytes, error);
}

static gboolean
copy_on_device (const ClwrapTransfer *transfer, const ClwrapMove *move, GError **error)
{
  ClwrapCopy *from = (ClwrapCopy *) move->from, *to = (ClwrapCopy *) move->to;
  ClwrapContext *context = worker_for (transfer, from);
  ClwrapCommands commands = { .queue = context->queue, .events = clwrap_n_contexts > 1 };
  g_autoptr (GArray) pieces = clwrap_layout_split (&from->layout, &to->layout, &move->bytes);
  g_autoptr (ClwrapActivity) activity = NULL;

  if (!clwrap_transfer_open_device (from, commands.queue, FALSE, error)
      || !clwrap_transfer_open_device (to, commands.queue, TRUE, error))
    return FALSE;
  activity = clwrap_transfer_trace_staging (context, &commands, &transfer->why, move->bytes.total);
  for (guint i = 0; i < pieces->len; i++)
    clwrap_commands_copy (&commands, from, to, TRUE, &g_array_index (pieces, ClwrapPiece, i));
  if (activity != NULL && commands.status != CL_SUCCESS)
    clwrap_activity_drop (activity);
  if (!conclude (&commands, move, &move->bytes, error))
    return FALSE;
  clwrap_transfer_log_staged (context, &transfer->why, move->bytes.total);
  return TRUE;
}

/* Moves the host's copy into pinned memory if that has come to pay.  Failing to is no error. */
static void
consider_pinning (ClwrapStorage *storage, ClwrapContext *context, gsize bytes)
{
  ClwrapCopy *host = &storage->host;
  guint64 traffic = storage->traffic;
  ClwrapBlock *pinned;

  if (host->block->kind != CLWRAP_BLOCK_HOST || clwrap_alias_exists (host->block)
      || storage->size < PIN_MIN_SIZE)
    return;
  storage->traffic += bytes;
  if (traffic < MAX (PIN_TRIPS * (guint64) storage->size, PIN_MIN_TRAFFIC)
      || storage->holds.length > 0 || !clwrap_block_is_idle (host->block))
    return;
  storage->traffic = 0;
  if ((pinned = clwrap_block_new_pinned (context->family, storage->size)) == NULL)
    return;
  clwrap_block_settle (host->block, &host->holder.current);
  CLWRAP_FOR_SPANS (span, &host->holder.current)
    clwrap_parallel_copy (pinned->host + span.start, host->block->host + span.start,
                          span.end - span.start);
  clwrap_block_free (host->block);
  host->block = pinned;
  clwrap_copy_set_context (host, context);
}

/* A move between the host and a device. */
typedef struct
{
  const ClwrapTransfer *transfer;
  const ClwrapMove *move;
  ClwrapDirection direction;
  ClwrapCopy *host, *device;
  ClwrapContext *context;
  const ClwrapSpanSet *bytes;
  GArray *pieces;
  gboolean waits; /* the host waits for the end */
  ClwrapCommands commands;
} Crossing;

static gboolean
choose_queue (Crossing *crossing, GError **error)
{
  gboolean large = crossing->bytes->total >= OWN_QUEUE_THRESHOLD;

  if (crossing->waits)
    crossing->commands.queue = queue_to_wait_on (crossing->device, FALSE, large, error);
  else if (large || crossing->transfer->background)
    crossing->commands.queue =
        clwrap_family_get_transfer_queue (crossing->context->family, crossing->direction, error);
  else
    crossing->commands.queue = crossing->context->queue;
  return crossing->commands.queue != NULL;
}

static gboolean
should_stage (const Crossing *crossing, const ClwrapPiece *piece)
{
  ClwrapFamily *family = crossing->context->family;
  gboolean pinned = crossing->host->block->kind == CLWRAP_BLOCK_PINNED
                    && crossing->host->context->family == family;

  /* Staging makes the host wait for the buffer, which a background transfer must not. */
  return piece->rows == 1 && piece->width >= CLWRAP_STAGING_THRESHOLD && !pinned
         && !clwrap_context_shares_memory (crossing->context)
         && !clwrap_copy_is_image (crossing->device)
         && (!crossing->transfer->background || clwrap_block_is_idle (crossing->device->block))
         && clwrap_staging_is_ready (family);
}

static gboolean
stage (Crossing *crossing, const ClwrapPiece *piece, ClwrapActivity *activity, GError **error)
{
  int device_side = crossing->direction == CLWRAP_UP;
  ClwrapQueue *queue = crossing->commands.queue;
  guint64 start;

  if (!clwrap_block_order (crossing->device->block, NULL, device_side, CLWRAP_EVERYWHERE, error)
      || !clwrap_block_order (crossing->host->block, NULL, !device_side,
                              clwrap_set_bounds (crossing->bytes), error))
    return FALSE;
  start = clwrap_now ();
  if (!clwrap_staging_run (crossing->context->family, queue, crossing->direction,
                           crossing->device->block->whole.memory, piece->offset[device_side],
                           crossing->host->block->host + piece->offset[!device_side], piece->width,
                           error))
    return FALSE;
  clwrap_transfer_log_time (crossing->context, crossing->direction, clwrap_now () - start);
  if (activity != NULL)
    clwrap_activity_add_host_time (activity, start);
  return TRUE;
}

static gboolean
send_pieces (Crossing *crossing, GError **error)
{
  ClwrapCommands *commands = &crossing->commands;
  g_autoptr (ClwrapActivity) activity = clwrap_transfer_trace (
      crossing->context, commands->queue,
      crossing->direction == CLWRAP_UP ? CLWRAP_ACTIVITY_TO_DEVICE : CLWRAP_ACTIVITY_TO_HOST,
      &crossing->transfer->why, crossing->bytes->total);
  g_autoptr (ClwrapTransferClock) clock =
      commands->queue->timed
          ? clwrap_transfer_clock_new (crossing->context, crossing->direction, activity)
          : NULL;
  gboolean staged = TRUE;

  commands->events = TRUE;
  commands->no_host_pitch =
      (crossing->context->device->quirks & CLWRAP_QUIRK_BROKEN_HOST_PITCH) != 0;
  commands->done = clock != NULL ? clwrap_transfer_clock_add : NULL;
  commands->done_data = g_atomic_rc_box_acquire;
  commands->data = clock;
  for (guint i = 0; staged && commands->status == CL_SUCCESS && i < crossing->pieces->len; i++)
    {
      const ClwrapPiece *piece = &g_array_index (crossing->pieces, ClwrapPiece, i);
      guint64 start = clwrap_now ();

      if (should_stage (crossing, piece))
        staged = stage (crossing, piece, activity, error);
      else
        {
          clwrap_commands_copy (commands, (ClwrapCopy *) crossing->move->from,
                                (ClwrapCopy *) crossing->move->to, FALSE, piece);
          if (clock == NULL)
            clwrap_transfer_log_time (crossing->context, crossing->direction,
                                      clwrap_now () - start);
        }
    }
  if (commands->status == CL_SUCCESS && commands->queue != crossing->context->queue)
    commands->status = clFlush (commands->queue->handle);
  if (activity != NULL && (!staged || commands->status != CL_SUCCESS))
    clwrap_activity_drop (activity);
  return conclude (commands, crossing->move, crossing->bytes, staged ? error : NULL) && staged;
}

static gboolean
run_crossing (Crossing *crossing, GError **error)
{
  ClwrapStorage *storage = crossing->host->storage;
  gboolean up = crossing->direction == CLWRAP_UP;
  g_autofree char *before = NULL;
  ClwrapQueue *queue;

  if (clwrap_alias_exists (crossing->host->block)
      && !clwrap_transfer_open_host (storage, crossing->bytes, up ? CLWRAP_READ : CLWRAP_READ_WRITE,
                                     error))
    return FALSE;
  if (!choose_queue (crossing, error))
    return FALSE;
  queue = crossing->commands.queue;
  if (!clwrap_block_order (crossing->host->block, queue, !up, clwrap_set_bounds (crossing->bytes),
                           error)
      || !clwrap_block_order (crossing->device->block, queue, up, CLWRAP_EVERYWHERE, error))
    return FALSE;
  if (crossing->waits && storage->suspect != NULL)
    before = clwrap_transfer_log_digest (storage, crossing->bytes);
  if (!send_pieces (crossing, error))
    return FALSE;
  clwrap_transfer_log_crossing (crossing->context, crossing->direction, &crossing->transfer->why,
                                crossing->bytes->total, crossing->pieces->len);
  if (crossing->waits
      && !clwrap_block_order (crossing->host->block, NULL, FALSE,
                              clwrap_set_bounds (crossing->bytes), error))
    return FALSE;
  if (before != NULL)
    clwrap_transfer_log_bounce (storage, crossing->bytes, before);
  return TRUE;
}

static gboolean
cross (const ClwrapTransfer *transfer, const ClwrapMove *move, GError **error)
{
  ClwrapCopy *from = (ClwrapCopy *) move->from, *to = (ClwrapCopy *) move->to;
  ClwrapStorage *storage = to->storage;
  gboolean up = clwrap_copy_is_host (from);
  g_autoptr (GArray) pieces = clwrap_layout_split (&from->layout, &to->layout, &move->bytes);
  g_auto (ClwrapSpanSet) bridged = { 0 };
  Crossing crossing = {
    .transfer = transfer,
    .move = move,
    .direction = up ? CLWRAP_UP : CLWRAP_DOWN,
    .host = &storage->host,
    .device = up ? to : from,
    .bytes = &move->bytes,
    .context = up ? worker_for (transfer, to) : from->context,
    .waits = !up && (!transfer->background || transfer->context != NULL),
  };

  /* A gap may lie under a mapping, or outside a packed rectangle. */
  if (pieces->len > BRIDGE_PIECES && storage->holds.length == 0
      && crossing.device->extent.rows == 1)
    {
      bridged = clwrap_move_bridge (move, BRIDGE_GAP);
      crossing.bytes = &bridged;
      g_array_unref (pieces);
      pieces = clwrap_layout_split (&from->layout, &to->layout, &bridged);
    }
  crossing.pieces = pieces;
  if (!clwrap_context_shares_memory (crossing.context))
    consider_pinning (storage, crossing.context, crossing.bytes->total);
  return run_crossing (&crossing, error);
}

static gboolean
carry_out (const ClwrapTransfer *transfer, const ClwrapMove *move, GError **error)
{
  ClwrapCopy *from = (ClwrapCopy *) move->from, *to = (ClwrapCopy *) move->to;
  gboolean with_host = clwrap_copy_is_host (to) || (from != NULL && clwrap_copy_is_host (from));
  /* The device cannot have a shared buffer while the host may be writing to it. */
  gboolean device_may =
      !with_host
      || (to->storage->host.holder.site != NULL && !clwrap_storage_host_may_write (to->storage));

  if (from == NULL)
    return device_may && (!with_host || transfer->context != NULL)
               ? clear_on_device (transfer, move, error)
               : clear_on_host (to, &move->bytes, error);
  if (device_may && from->holder.site == to->holder.site)
    return copy_on_device (transfer, move, error);
  return cross (transfer, move, error);
}

gboolean
clwrap_transfer_update (const ClwrapTransfer *transfer, ClwrapCopy *target,
                        const ClwrapSpanSet *wanted, GError **error)
{
  ClwrapStorage *storage = target->storage;
  g_autoptr (GArray) moves = NULL;
  gsize lost;

  if (target->block == NULL && !clwrap_storage_allocate_host (storage, NULL, error))
    return FALSE;
  if (clwrap_set_covers_set (&target->holder.current, wanted))
    return TRUE;
  moves = clwrap_coherence_plan (&storage->coherence, &target->holder, wanted, &lost);
  if (lost > 0 && !transfer->skips_lost)
    return clwrap_fail (error, CLWRAP_ERROR_DATA_LOST,
                        "%zu of the array's bytes were discarded, or lost in a failure on the "
                        "device; overwrite them first",
                        lost);

  for (guint i = 0; i < moves->len; i++)
    {
      const ClwrapMove *move = &g_array_index (moves, ClwrapMove, i);

      if ((((ClwrapCopy *) move->to)->block == NULL
           && !clwrap_storage_allocate_host (storage, NULL, error))
          || !carry_out (transfer, move, error))
        return FALSE;
      clwrap_set_add_set (&move->to->current, &move->bytes);
    }
  return TRUE;
}

gboolean
clwrap_transfer_to_host (ClwrapStorage *storage, const ClwrapSpanSet *bytes, ClwrapAccess access,
                         const char *action, GError **error)
{
  ClwrapTransfer transfer = { .why.action = action };

  if (!(access == CLWRAP_OVERWRITE
            ? clwrap_storage_allocate_host (storage, NULL, error)
            : clwrap_transfer_update (&transfer, &storage->host, bytes, error))
      || !clwrap_transfer_open_host (storage, bytes, access, error))
    return FALSE;
  if (access != CLWRAP_READ)
    {
      /* What the device wrote has ended well, and must not be doubted after the host has written.
       */
      clwrap_storage_settle (storage);
      clwrap_coherence_write (&storage->coherence, &storage->host.holder, bytes);
    }
  return TRUE;
}
