#include "memory-object/transfer-trace.h"

ClwrapActivity *
clwrap_transfer_trace (ClwrapContext *context, ClwrapQueue *queue, ClwrapActivityKind kind,
                       const ClwrapReason *why, gsize bytes)
{
  g_autofree char *label = NULL;
  ClwrapActivity *activity;

  if (G_LIKELY (clwrap_n_observers == 0))
    return NULL;
  if (why->param != NULL)
    label = g_strconcat ("'", why->param, "' of ", why->action, NULL);
  if (queue == context->queue)
    clwrap_lane_start_timing (context);
  activity = clwrap_activity_begin (context, kind, label != NULL ? label : why->action, NULL);
  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);
  activity->record.bytes = bytes;
  if (queue != context->queue)
    activity->record.track =
        kind == CLWRAP_ACTIVITY_TO_DEVICE ? CLWRAP_TRACK_UPLOADS : CLWRAP_TRACK_DOWNLOADS;
  return activity;
}

static gpointer
share_activity (gpointer activity)
{
  return clwrap_activity_ref (activity);
}

ClwrapActivity *
clwrap_transfer_trace_staging (ClwrapContext *context, ClwrapCommands *commands,
                               const ClwrapReason *why, gsize bytes)
{
  ClwrapActivity *activity =
      clwrap_transfer_trace (context, commands->queue, CLWRAP_ACTIVITY_STAGING, why, bytes);

  if (activity != NULL)
    {
      commands->events = TRUE;
      commands->done = clwrap_activity_command_done;
      commands->done_data = share_activity;
      commands->data = activity;
    }
  return activity;
}
