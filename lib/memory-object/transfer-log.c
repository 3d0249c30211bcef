/* Counters, trace slices and log lines for transfers. */
#include "memory-object/transfer-log.h"

#include "base/process.h"
#include "command/context-life.h"
#include "profiling/counters.h"

#define MAX_SNAPSHOT_BYTES ((gsize) 32 << 20)

typedef struct _ClwrapBounce
{
  ClwrapStorage *storage;
  ClwrapByteSet bytes;
  char *digest;
} Bounce;

static _Atomic gsize snapshot_bytes;

static ClwrapCounter
time_counter (ClwrapActivityKind kind)
{
  return kind == CLWRAP_ACTIVITY_TO_DEVICE ? CLWRAP_COUNTER_NANOSECONDS_TO_DEVICE
                                           : CLWRAP_COUNTER_NANOSECONDS_TO_HOST;
}

/* "'global float *x' of saxpy", or "reading the array". */
static char *
describe_reason (const ClwrapOperation *operation)
{
  const char *param = operation->culprit != NULL ? operation->culprit->param : NULL;

  return param != NULL ? g_strconcat ("'", param, "' of ", operation->action, NULL)
                       : g_strdup (operation->action);
}

static ClwrapActivity *
begin_activity (const ClwrapOperation *operation, ClwrapContext *context, const ClwrapQueue *queue,
                ClwrapActivityKind kind, gsize bytes)
{
  g_autofree char *label = describe_reason (operation);
  ClwrapActivity *activity = clwrap_activity_begin (context, kind, label, NULL);

  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  activity->record.bytes = bytes;
  if (queue != context->queue)
    activity->record.track =
        kind == CLWRAP_ACTIVITY_TO_DEVICE ? CLWRAP_TRACK_UPLOADS : CLWRAP_TRACK_DOWNLOADS;
  return activity;
}

ClwrapTransferRecord *
clwrap_transfer_record_new (const ClwrapOperation *operation, ClwrapContext *context,
                            const ClwrapQueue *queue, ClwrapActivityKind kind, gsize bytes)
{
  ClwrapTransferRecord *record = g_atomic_rc_box_new0 (ClwrapTransferRecord);

  record->kind = kind;
  if (queue->timed && (kind == CLWRAP_ACTIVITY_TO_DEVICE || kind == CLWRAP_ACTIVITY_TO_HOST))
    record->counters = g_atomic_rc_box_acquire (clwrap_counters_of (context));
  if (clwrap_n_observers > 0)
    {
      clwrap_context_join_profiles (context);
      record->activity = begin_activity (operation, context, queue, kind, bytes);
    }
  return record;
}

void
clwrap_transfer_record_drop (ClwrapTransferRecord *record)
{
  if (record != NULL && record->activity != NULL)
    clwrap_activity_drop (record->activity);
}

ClwrapTransferRecord *
clwrap_transfer_record_batch (const ClwrapOperation *operation, ClwrapBatch *batch,
                              ClwrapActivityKind kind, gsize bytes)
{
  if (G_LIKELY (clwrap_n_observers == 0))
    return NULL;
  batch->done = clwrap_transfer_record_done;
  batch->done_data =
      clwrap_transfer_record_new (operation, batch->context, batch->queue, kind, bytes);
  return batch->done_data;
}

static gboolean
are_same_bytes (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  return clwrap_set_size (set) == clwrap_set_size (other) && !clwrap_sets_clash (set, other)
         && clwrap_set_covers (set, other);
}

/* One upload and one download are needed.  A round trip begins when the bytes go up again. */
void
clwrap_transfer_record_find_repeat (ClwrapTransferRecord *record, const ClwrapContext *context,
                                    ClwrapStorage *storage, const ClwrapByteSet *bytes)
{
  gboolean up = record->kind == CLWRAP_ACTIVITY_TO_DEVICE, reverses;
  g_autofree ClwrapLastTransfer *last = NULL;
  ClwrapLastTransfer *now;
  const char *reason;

  if (record->activity == NULL)
    return;
  reason = record->activity->label;
  last = storage->last_transfer;
  reverses = last != NULL && last->context == context && last->is_upload != up
             && are_same_bytes (&last->bytes, bytes);
  storage->last_transfer = now = g_malloc (sizeof *now + strlen (reason) + 1);
  *now = (ClwrapLastTransfer){ context, up, reverses && (up || last->is_round_trip),
                               clwrap_set_copy (bytes) };
  memcpy (now->reason, reason, strlen (reason) + 1);
  if (storage->is_argument)
    clwrap_activity_set_repeat (record->activity, CLWRAP_REPEAT_HOST_ARGUMENT,
                                reverses ? last->reason : reason);
  else if (reverses && now->is_round_trip)
    {
      g_autofree char *both =
          g_strconcat (up ? reason : last->reason, " and ", up ? last->reason : reason, NULL);

      clwrap_activity_set_repeat (record->activity, CLWRAP_REPEAT_ROUND_TRIP, both);
    }
  if (last != NULL)
    clwrap_set_clear (&last->bytes);
}

guchar *
clwrap_transfer_record_add_snapshot (ClwrapTransferRecord *record, gsize size)
{
  if (snapshot_bytes + size > MAX_SNAPSHOT_BYTES)
    return NULL;
  snapshot_bytes += record->snapshot_size = size;
  return record->snapshot = g_malloc (size);
}

static void
record_clear (gpointer data)
{
  ClwrapTransferRecord *record = data;

  g_clear_pointer (&record->counters, g_atomic_rc_box_release);
  g_clear_pointer (&record->activity, clwrap_activity_unref);
  snapshot_bytes -= record->snapshot_size;
  g_free (record->snapshot);
}

void
clwrap_transfer_record_unref (ClwrapTransferRecord *record)
{
  g_atomic_rc_box_release_full (record, record_clear);
}

void
clwrap_transfer_record_done (cl_event event, gpointer data)
{
  g_autoptr (ClwrapTransferRecord) record = data;
  cl_ulong start, end;

  if (event != NULL && record->counters != NULL
      && clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL)
             == CL_SUCCESS
      && clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)
             == CL_SUCCESS
      && end > start)
    record->counters->values[time_counter (record->kind)] += end - start;
  if (record->activity != NULL)
    clwrap_activity_command_done (event, clwrap_activity_ref (record->activity));
}

void
clwrap_transfer_log_time (ClwrapContext *context, ClwrapActivityKind kind, guint64 start)
{
  clwrap_count (context, time_counter (kind), clwrap_now () - start);
}

void
clwrap_transfer_log (const ClwrapOperation *operation, ClwrapContext *context,
                     ClwrapActivityKind kind, gsize bytes, guint pieces)
{
  gboolean up = kind == CLWRAP_ACTIVITY_TO_DEVICE, within = kind == CLWRAP_ACTIVITY_STAGING;
  g_autofree char *reason = NULL;

  if (within)
    clwrap_count (context, CLWRAP_COUNTER_BYTES_STAGED, bytes);
  else
    {
      clwrap_count (context, up ? CLWRAP_COUNTER_BYTES_TO_DEVICE : CLWRAP_COUNTER_BYTES_TO_HOST,
                    bytes);
      clwrap_count (context,
                    up ? CLWRAP_COUNTER_TRANSFERS_TO_DEVICE : CLWRAP_COUNTER_TRANSFERS_TO_HOST,
                    pieces);
    }
  if (!(context->debug & CLWRAP_DEBUG_TRANSFERS))
    return;
  reason = describe_reason (operation);
  clwrap_log ("transfer: %zu bytes %s %s, for %s", bytes,
              within ? "staged within"
              : up   ? "to the device"
                     : "to the host from",
              context->device->text[CLWRAP_DEVICE_NAME], reason);
}

/* A digest of what the host's memory holds now, current or not. */
static char *
digest_of (const ClwrapCopy *host, const ClwrapByteSet *bytes)
{
  g_autoptr (GArray) pieces = clwrap_layout_split (&host->layout, &host->layout, bytes);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i < pieces->len; i++)
    {
      const ClwrapPiece *piece = &g_array_index (pieces, ClwrapPiece, i);

      for (gsize plane = 0; plane < piece->count[2]; plane++)
        for (gsize row = 0; row < piece->count[1]; row++)
          g_checksum_update (checksum,
                             host->block->host + piece->offset[0] + plane * piece->pitch[0][2]
                                 + row * piece->pitch[0][1],
                             (gssize) piece->count[0]);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

void
clwrap_transfer_expect_bounce (ClwrapAttempt *attempt, ClwrapStorage *storage,
                               const ClwrapByteSet *bytes)
{
  if (storage->maybe_only_read == NULL || attempt->bounce != NULL
      || !clwrap_attempt_is_alone (attempt, storage) || !clwrap_block_is_idle (storage->host.block))
    return;
  attempt->bounce = g_new (Bounce, 1);
  *attempt->bounce =
      (Bounce){ storage, clwrap_set_copy (bytes), digest_of (&storage->host, bytes) };
}

void
clwrap_transfer_log_bounce (ClwrapAttempt *attempt, gboolean has_ended)
{
  g_autofree Bounce *bounce = g_steal_pointer (&attempt->bounce);
  g_autofree char *digest = NULL;

  if (bounce == NULL)
    return;
  if (has_ended && bounce->storage->maybe_only_read != NULL && bounce->storage->host.block != NULL)
    digest = digest_of (&bounce->storage->host, &bounce->bytes);
  if (g_strcmp0 (digest, bounce->digest) == 0)
    clwrap_log ("transfer: those %zu bytes came back unchanged, only because %s lacks const; add "
                "it, or pass clwrap_in()",
                clwrap_set_size (&bounce->bytes), bounce->storage->maybe_only_read);
  clwrap_set_clear (&bounce->bytes);
  g_free (bounce->digest);
}
