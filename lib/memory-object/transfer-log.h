/* Accounting for transfers: the counters, the profiles that are running, and
 * CLWRAP_DEBUG=transfers.
 */
#pragma once

#include "memory-object/attempt.h"
#include "memory-object/rectangles.h"
#include "profiling/recorder.h"

/* What the commands of one transfer share until they have ended.  A g_atomic_rc_box. */
typedef struct
{
  ClwrapActivityKind kind;
  struct _ClwrapCounters *counters; /* where the device's time is added, or NULL */
  ClwrapActivity *activity;         /* NULL if nothing is recording */
  guchar *snapshot;                 /* host memory that the commands read, or NULL */
  gsize snapshot_size;
} ClwrapTransferRecord;

/* Call just before the commands are submitted to queue. */
ClwrapTransferRecord *clwrap_transfer_record_new (const ClwrapOperation *operation,
                                                  ClwrapContext *context, const ClwrapQueue *queue,
                                                  ClwrapActivityKind kind, gsize bytes);
void clwrap_transfer_record_unref (ClwrapTransferRecord *record);

/* Keeps a transfer whose commands were refused out of the profiles.  record may be NULL. */
void clwrap_transfer_record_drop (ClwrapTransferRecord *record);

/* Has the profiles record the batch's commands as one fill or copy within the device.  NULL if none
 * is running. */
ClwrapTransferRecord *clwrap_transfer_record_batch (const ClwrapOperation *operation,
                                                    ClwrapBatch *batch, ClwrapActivityKind kind,
                                                    gsize bytes);

/* Tells the profiles whether a transfer of these bytes between the host and the context may be
 * avoidable.  It needs the storage's lock. */
void clwrap_transfer_record_find_repeat (ClwrapTransferRecord *record, const ClwrapContext *context,
                                         ClwrapStorage *storage, const ClwrapByteSet *bytes);

/* Memory that lasts as long as the record.  NULL if too much of it is in flight already. */
guchar *clwrap_transfer_record_add_snapshot (ClwrapTransferRecord *record, gsize size);

/* A ClwrapCommandDone that takes over a reference to the record. */
void clwrap_transfer_record_done (cl_event event, gpointer data);

/* Counts the host's time since start, for a transfer whose commands have no times. */
void clwrap_transfer_log_time (ClwrapContext *context, ClwrapActivityKind kind, guint64 start);

/* Counts a transfer that has been submitted, and says why it was needed. */
void clwrap_transfer_log (const ClwrapOperation *operation, ClwrapContext *context,
                          ClwrapActivityKind kind, gsize bytes, guint pieces);

/* A "bounce" is a download of bytes that have not changed since they were uploaded.  Before a
 * download into the host's whole copy, this notes what the memory holds, if a bounce is likely. */
void clwrap_transfer_expect_bounce (ClwrapAttempt *attempt, ClwrapStorage *storage,
                                    const ClwrapByteSet *bytes);

/* Forgets that again.  If the download has ended and changed nothing, it logs the likely cause. */
void clwrap_transfer_log_bounce (ClwrapAttempt *attempt, gboolean has_ended);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapTransferRecord, clwrap_transfer_record_unref)
