/* Making and ending queues, and the queues that a context and its family have. */
#pragma once

#include "command/wait.h"

ClwrapQueue *clwrap_queue_new (cl_context context, ClwrapDevice *device, gboolean timed,
                               GError **error);

/* Takes over one reference to handle. */
ClwrapQueue *clwrap_queue_new_take (cl_context context, ClwrapDevice *device,
                                    cl_command_queue handle, gboolean timed);

ClwrapQueue *clwrap_queue_ref (ClwrapQueue *queue);

/* It never waits, so it may be called with a storage locked. */
void clwrap_queue_unref (ClwrapQueue *queue);

/* For the queue's owner: waits for all of its commands, and gives up a reference. */
void clwrap_queue_close (ClwrapQueue *queue);

/* Makes the events of later commands carry times, or stops that.  A change waits for the queue.
 * Neither does anything once the caller has the handle. */
void clwrap_queue_start_timing (ClwrapQueue *queue, ClwrapDevice *device);
void clwrap_queue_stop_timing (ClwrapQueue *queue);

/* Lends one of the queues on which transfers overlap with launches, and makes it on first use. */
ClwrapQueue *clwrap_family_get_queue (ClwrapFamily *family, ClwrapTransferQueue which,
                                      GError **error);

#define CLWRAP_MAX_CONTEXT_QUEUES (1 + CLWRAP_N_TRANSFER_QUEUES)

/* Lends the context's queue of launches, and those of its family's queues that exist.  Returns how
 * many that is. */
guint clwrap_context_list_queues (ClwrapContext *context,
                                  ClwrapQueue *queues[CLWRAP_MAX_CONTEXT_QUEUES]);

#define CLWRAP_MAX_MEMBERS 64
#define CLWRAP_MAX_TEAM_QUEUES ((1 + CLWRAP_MAX_MEMBERS) * CLWRAP_MAX_CONTEXT_QUEUES)

/* The same, with the queues of a team's members too.  Siblings have some in common. */
guint clwrap_context_list_all_queues (ClwrapContext *context,
                                      ClwrapQueue *queues[CLWRAP_MAX_TEAM_QUEUES]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapQueue, clwrap_queue_close)
