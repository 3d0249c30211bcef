/* Accounting for transfers: the counters, and CLWRAP_DEBUG=transfers. */
#pragma once

#include "memory-object/transfer-trace.h"

/* Adds up the device's time for commands as they end, also in an activity, which may be NULL.  A
 * g_atomic_rc_box. */
typedef struct _ClwrapTransferClock ClwrapTransferClock;

ClwrapTransferClock *clwrap_transfer_clock_new (ClwrapContext *context, ClwrapDirection direction,
                                                ClwrapActivity *activity);
void clwrap_transfer_clock_unref (ClwrapTransferClock *clock);

/* A ClwrapCommandDone that takes over a reference to the clock. */
void clwrap_transfer_clock_add (cl_event event, gpointer data);

void clwrap_transfer_log_time (ClwrapContext *context, ClwrapDirection direction,
                               guint64 nanoseconds);
void clwrap_transfer_log_crossing (ClwrapContext *context, ClwrapDirection direction,
                                   const ClwrapReason *why, gsize bytes, guint pieces);
void clwrap_transfer_log_staged (ClwrapContext *context, const ClwrapReason *why, gsize bytes);

/* A digest of what the host's memory holds now, current or not. */
char *clwrap_transfer_log_digest (ClwrapStorage *storage, const ClwrapSpanSet *bytes);

/* After a download: names the storage's suspect if the bytes came back as they were. */
void clwrap_transfer_log_bounce (ClwrapStorage *storage, const ClwrapSpanSet *bytes,
                                 const char *digest_before);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapTransferClock, clwrap_transfer_clock_unref)
