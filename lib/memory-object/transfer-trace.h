/* Transfers, for the profiles that are running. */
#pragma once

#include "memory-object/command.h"
#include "memory-object/transfer.h"
#include "profiling/recorder.h"

/* Call just before the commands are queued on queue.  NULL if nothing is recording. */
ClwrapActivity *clwrap_transfer_trace (ClwrapContext *context, ClwrapQueue *queue,
                                       ClwrapActivityKind kind, const ClwrapReason *why,
                                       gsize bytes);

/* The same for a copy within the device, whose commands it makes report to the activity. */
ClwrapActivity *clwrap_transfer_trace_staging (ClwrapContext *context, ClwrapCommands *commands,
                                               const ClwrapReason *why, gsize bytes);
