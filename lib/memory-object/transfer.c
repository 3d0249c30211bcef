/* From the steps of a plan to commands, or to the host's own loops. */
#include "memory-object/transfer.h"

#include "base/error.h"
#include "coherence/set-shape.h"
#include "memory-object/host-blocks.h"
#include "memory-object/host-copy.h"
#include "memory-object/host-transfer.h"
#include "memory-object/ordering.h"
#include "memory-object/rectangles.h"
#include "memory-object/transfer-log.h"

/* A command costs as much as some tens of KiB.  So if an upload or download has many pieces, the
 * small gaps between them go along.  A fill moves nothing, and can take larger gaps. */
#define MANY_PIECES 64
#define MAX_TRANSFER_GAP 4096
#define MAX_FILL_GAP ((gsize) 64 << 10)

/* The limit on work in flight is checked at least this often. */
#define MAX_BOXES_AT_ONCE 2048
#define MAX_PIECES_AT_ONCE 4096

/* Who does the work of a step. */
typedef enum
{
  BY_HOST,
  BY_DEVICE,
  BY_TRANSFER, /* an upload or a download */
} Route;

/* A step, as it is carried out. */
typedef struct
{
  const ClwrapStep *step;
  ClwrapCopy *from, *to; /* a fill has no `from` */
  Route route;
  ClwrapByteSet bytes; /* the step's, perhaps with gaps */
  GArray *pieces;      /* of those */
} Move;

static void
move_clear (Move *move)
{
  clwrap_set_clear (&move->bytes);
  g_clear_pointer (&move->pieces, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Move, move_clear)

static Route
choose_route (const ClwrapAttempt *attempt, const ClwrapCopy *from, const ClwrapCopy *to)
{
  /* A device cannot have a shared buffer while the host may be writing to it. */
  gboolean device_may_share = to->storage->host.holder.site != NULL
                              && !clwrap_attempt_host_may_write (attempt, to->storage);

  if (from == NULL)
    return !to->holder.on_host || (device_may_share && attempt->operation->context != NULL)
               ? BY_DEVICE
               : BY_HOST;
  if (from->holder.on_host == to->holder.on_host)
    return to->holder.on_host ? BY_HOST : BY_DEVICE;
  return device_may_share && from->holder.site == to->holder.site ? BY_DEVICE : BY_TRANSFER;
}

/* The context on whose queue a copy's device works: the operation's own, if that is the same
 * device. */
static ClwrapContext *
context_for (const ClwrapAttempt *attempt, const ClwrapCopy *copy)
{
  ClwrapContext *own = attempt->operation->context;

  return own != NULL && own->family == copy->context->family ? own : copy->context;
}

static GArray *
split (const Move *move, const ClwrapByteSet *bytes)
{
  return clwrap_layout_split (&(move->from != NULL ? move->from : move->to)->layout,
                              &move->to->layout, bytes);
}

/* The largest gap that may be written along with the step's bytes, or 0. */
static gsize
find_max_gap (const ClwrapAttempt *attempt, const Move *move)
{
  if (!clwrap_box_is_contiguous (clwrap_copy_extent (move->to)))
    return 0;
  if (move->from == NULL)
    return move->route == BY_DEVICE && !clwrap_copy_is_callers (move->to)
                   && (move->pieces->len > 1
                       || g_array_index (move->pieces, ClwrapPiece, 0).count[1] > 1)
               ? MAX_FILL_GAP
               : 0;
  /* A gap could lie under a mapping, or be in use by another thread. */
  return move->route == BY_TRANSFER && move->pieces->len > MANY_PIECES
                 && clwrap_box_is_contiguous (clwrap_copy_extent (move->from))
                 && clwrap_attempt_is_alone (attempt, move->to->storage)
             ? MAX_TRANSFER_GAP
             : 0;
}

static void
close_gaps (const ClwrapAttempt *attempt, Move *move)
{
  gsize max_gap = find_max_gap (attempt, move);
  Move wider = *move;

  if (max_gap == 0)
    return;
  wider.bytes = clwrap_step_widen (move->step, max_gap);
  wider.pieces = split (move, &wider.bytes);
  if (wider.pieces->len > move->pieces->len)
    move_clear (&wider);
  else
    {
      move_clear (move);
      *move = wider;
    }
}

static gboolean
work_on_host (ClwrapAttempt *attempt, const Move *move)
{
  gboolean is_large = clwrap_set_size (&move->bytes) > CLWRAP_SMALL_COPY;

  if ((move->from != NULL
       && !clwrap_order_for_host (attempt, move->from, &move->bytes, CLWRAP_HOST_READS))
      || !clwrap_order_for_host (attempt, move->to, &move->bytes, CLWRAP_HOST_WRITES))
    return FALSE;
  if (is_large)
    clwrap_attempt_pause (attempt);
  for (guint i = 0; i < move->pieces->len; i++)
    clwrap_host_copy_piece (move->to->block->host,
                            move->from != NULL ? move->from->block->host : NULL,
                            &g_array_index (move->pieces, ClwrapPiece, i));
  if (is_large)
    clwrap_attempt_resume (attempt);
  return TRUE;
}

/* Commands that went in before a refusal leave their bytes stale, but they are in flight. */
static gboolean
submit_batch (ClwrapAttempt *attempt, const Move *move, const ClwrapByteSet *written,
              ClwrapBatch *batch)
{
  ClwrapMemory from = clwrap_memory_on_device (move->from != NULL ? move->from : move->to);
  ClwrapMemory to = clwrap_memory_on_device (move->to);

  if (!clwrap_attempt_lock_queue (attempt, batch->queue))
    return FALSE;
  for (guint i = 0; i < move->pieces->len; i++)
    if (move->from != NULL)
      clwrap_batch_copy (batch, &from, &to, &g_array_index (move->pieces, ClwrapPiece, i));
    else
      clwrap_batch_zero (batch, &to, &g_array_index (move->pieces, ClwrapPiece, i));
  clwrap_queue_unlock_and_start (batch->queue);

  if (batch->serial != 0 && move->from != NULL)
    clwrap_copy_add_use (move->from, (ClwrapQueuePoint){ batch->queue, batch->serial }, NULL, NULL);
  if (batch->serial != 0)
    clwrap_copy_add_use (move->to, (ClwrapQueuePoint){ batch->queue, batch->serial }, written,
                         NULL);
  return batch->status == CL_SUCCESS
         || clwrap_fail_cl (&attempt->error, batch->status, "cannot %s %zu bytes",
                            move->from != NULL ? "copy" : "clear", clwrap_set_size (&move->bytes));
}

static gboolean
work_on_device (ClwrapAttempt *attempt, const Move *move, const ClwrapByteSet *written)
{
  ClwrapContext *context = context_for (attempt, move->from != NULL ? move->from : move->to);
  ClwrapBatch batch = { .context = context, .queue = context->queue };
  g_autoptr (ClwrapTransferRecord) record = NULL;
  gsize size = clwrap_set_size (&move->bytes);

  if ((move->from != NULL && !clwrap_order_for_device (attempt, move->from, batch.queue, FALSE))
      || !clwrap_order_for_device (attempt, move->to, batch.queue, TRUE))
    return FALSE;
  record = clwrap_transfer_record_batch (
      attempt->operation, &batch,
      move->from != NULL ? CLWRAP_ACTIVITY_STAGING : CLWRAP_ACTIVITY_FILL, size);
  if (!submit_batch (attempt, move, written, &batch))
    {
      clwrap_transfer_record_drop (record);
      return FALSE;
    }
  if (move->from != NULL)
    clwrap_transfer_log (attempt->operation, context, CLWRAP_ACTIVITY_STAGING, size, 0);
  return TRUE;
}

static gboolean submit_bytes (ClwrapAttempt *attempt, ClwrapStorage *storage,
                              const ClwrapStep *step, gboolean is_part);

static gboolean
submit_in_halves (ClwrapAttempt *attempt, ClwrapStorage *storage, const ClwrapStep *step)
{
  ClwrapSpan bounds = clwrap_set_bounds (&step->bytes);
  /* The middle is aligned, so that it cuts no pixel. */
  gsize middle = (bounds.start + (bounds.end - bounds.start) / 2) & ~(gsize) 15;
  const ClwrapSpan others[] = { { middle, G_MAXSIZE }, { 0, middle } };
  gboolean submitted = TRUE;

  for (gsize i = 0; submitted && i < G_N_ELEMENTS (others); i++)
    {
      ClwrapStep half = { step->kind, step->from, step->to, clwrap_set_copy (&step->bytes) };

      clwrap_set_remove_span (&half.bytes, others[i]);
      submitted = submit_bytes (attempt, storage, &half, TRUE);
      clwrap_set_clear (&half.bytes);
    }
  return submitted;
}

/* The boxes may be columns, which all reach into both halves of the step's range. */
static gboolean
submit_in_groups (ClwrapAttempt *attempt, ClwrapStorage *storage, const ClwrapStep *step,
                  const GArray *boxes)
{
  gboolean submitted = TRUE;

  for (guint first = 0; submitted && first < boxes->len; first += MAX_BOXES_AT_ONCE)
    {
      ClwrapStep group = { .kind = step->kind, .from = step->from, .to = step->to };

      for (guint i = first; i < MIN (first + MAX_BOXES_AT_ONCE, boxes->len); i++)
        {
          g_auto (ClwrapByteSet) box = clwrap_set_of_box (&g_array_index (boxes, ClwrapBox, i));

          clwrap_set_add (&group.bytes, &box);
        }
      submitted = submit_bytes (attempt, storage, &group, TRUE);
      clwrap_set_clear (&group.bytes);
    }
  return submitted;
}

static gboolean
submit_move (ClwrapAttempt *attempt, const Move *move, const ClwrapByteSet *written)
{
  if (move->route == BY_HOST)
    return work_on_host (attempt, move);
  if (move->route == BY_DEVICE)
    return work_on_device (attempt, move, written);
  return clwrap_host_transfer_submit (
      attempt, move->to->holder.on_host ? move->from->context : context_for (attempt, move->to),
      move->from, move->to, &move->bytes, written, move->pieces);
}

/* A step of too many pieces goes in parts: first by its boxes, and then by its range. */
static gboolean
submit_bytes (ClwrapAttempt *attempt, ClwrapStorage *storage, const ClwrapStep *step,
              gboolean is_part)
{
  g_auto (Move)
      move = { .step = step, .from = (ClwrapCopy *) step->from, .to = (ClwrapCopy *) step->to };
  g_auto (ClwrapByteSet) zeros = { 0 };
  ClwrapStep done = *step;

  move.route = choose_route (attempt, move.from, move.to);
  move.bytes = clwrap_set_copy (&step->bytes);
  move.pieces = split (&move, &move.bytes);
  close_gaps (attempt, &move);
  if (move.pieces->len > MAX_PIECES_AT_ONCE && move.route != BY_HOST)
    {
      g_autoptr (GArray) boxes = is_part ? NULL : clwrap_set_to_boxes (&step->bytes);

      return boxes != NULL && boxes->len > MAX_BOXES_AT_ONCE
                 ? submit_in_groups (attempt, storage, step, boxes)
                 : submit_in_halves (attempt, storage, step);
    }

  /* Zeros that a wider fill has made need not be made again. */
  if (step->kind == CLWRAP_STEP_ZERO)
    {
      zeros = clwrap_set_intersection (&move.bytes, &storage->coherence.zeros);
      done.bytes = zeros;
    }
  if (!submit_move (attempt, &move, &done.bytes))
    return FALSE;
  clwrap_step_commit (&storage->coherence, &done);
  return TRUE;
}

static gboolean
submit_step (ClwrapAttempt *attempt, ClwrapStorage *storage, const ClwrapStep *step)
{
  if (step->kind == CLWRAP_STEP_FORGET)
    {
      clwrap_step_commit (&storage->coherence, step);
      return TRUE;
    }
  if (((ClwrapCopy *) step->to)->block == NULL
      && !clwrap_host_blocks_allocate (attempt, storage, NULL))
    return FALSE;
  return submit_bytes (attempt, storage, step, FALSE);
}

gboolean
clwrap_transfer_submit (ClwrapAttempt *attempt, ClwrapStorage *storage, const ClwrapPlan *plan)
{
  clwrap_assert_locked (&storage->lock);
  if (plan->lost > 0 && !clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_SALVAGES))
    return clwrap_fail (&attempt->error, CLWRAP_ERROR_DATA_LOST,
                        "%zu of the array's bytes were discarded, or lost in a failure on the "
                        "device; overwrite them first",
                        plan->lost);
  for (guint i = 0; plan->steps != NULL && i < plan->steps->len; i++)
    if (!submit_step (attempt, storage, &g_array_index (plan->steps, ClwrapStep, i)))
      return FALSE;
  return TRUE;
}

gboolean
clwrap_transfer_fetch (ClwrapAttempt *attempt, ClwrapCopy *target, const ClwrapBox *around,
                       const ClwrapByteSet *wanted)
{
  ClwrapStorage *storage = target->storage;
  g_auto (ClwrapPlan) plan = { 0 };

  if (target->block == NULL && !clwrap_host_blocks_allocate (attempt, storage, NULL))
    return FALSE;
  plan = clwrap_plan_fetch (&storage->coherence, &target->holder, around, wanted);
  return clwrap_transfer_submit (attempt, storage, &plan);
}

gboolean
clwrap_transfer_fetch_requests (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      operation->culprit = request;
      /* What an operation has begun to write is an old value too. */
      if ((request->access != CLWRAP_OVERWRITE || operation->has_begun)
          && !clwrap_transfer_fetch (attempt, request->copy, &request->array->box,
                                     clwrap_request_bytes (request)))
        return FALSE;
    }
  operation->culprit = NULL;
  return TRUE;
}

/* The whole copy on the operation's device, or else the host's.  The caller's own memory or buffer
 * comes first, since it may be changed directly and so must never be the one that forgets. */
static ClwrapCopy *
find_gathering_place (const ClwrapAttempt *attempt, ClwrapStorage *storage)
{
  const ClwrapContext *context = attempt->operation->context;
  ClwrapCopy *place = &storage->host;

  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    if (!clwrap_copy_is_callers (place)
        && (clwrap_copy_is_callers (copy)
            || (context != NULL && copy->holder.site == context->family)))
      place = copy;
  return place;
}

gboolean
clwrap_transfer_gather (ClwrapAttempt *attempt)
{
  CLWRAP_FOR_REQUESTS (request, attempt->operation)
    {
      const ClwrapArray *array = request->array;
      g_auto (ClwrapPlan) plan = { 0 };

      if (attempt->has_gathered || clwrap_box_is_contiguous (&array->box) || request->part != NULL
          || !clwrap_attempt_is_alone (attempt, array->storage))
        continue;
      plan = clwrap_plan_gather (&array->storage->coherence,
                                 &find_gathering_place (attempt, array->storage)->holder,
                                 &array->box, &array->bytes);
      if (!clwrap_transfer_submit (attempt, array->storage, &plan))
        return FALSE;
    }
  attempt->has_gathered = TRUE;
  return TRUE;
}
