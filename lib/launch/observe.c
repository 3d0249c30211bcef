#include "launch/observe.h"

#include "launch/checking-mode.h"
#include "profiling/thread.h"

typedef struct
{
  ClwrapLaunch launch;
  gboolean traced;
  ClwrapCheck *check;
} Observed;

static ClwrapActivity *
begin_activity (const ClwrapLaunch *launch)
{
  ClwrapActivity *activity =
      clwrap_activity_begin_launch (launch->operation.context, launch->operation.action);
  CLWRAP_LOCK_SCOPE (&clwrap_recorder_lock);

  activity->record.dimensions = launch->geometry.dimensions;
  memcpy (activity->record.global, launch->geometry.global, sizeof activity->record.global);
  memcpy (activity->record.local, launch->geometry.local, sizeof activity->record.local);
  return activity;
}

/* On success, the activity in done_data awaits the event. */
static cl_int
enqueue_traced (ClwrapOperation *operation, cl_event *event)
{
  ClwrapLaunch *launch = (ClwrapLaunch *) operation;
  ClwrapActivity *activity = begin_activity (launch);
  cl_event bulk = NULL;
  cl_int status;

  launch->bulk_event = &bulk;
  status = clwrap_launch_enqueue (launch, event);
  launch->bulk_event = NULL;
  if (bulk != NULL)
    clwrap_queue_issue (operation->context->queue, bulk, clwrap_activity_command_done,
                        clwrap_activity_ref (activity));
  operation->done_data = activity;
  if (status != CL_SUCCESS)
    {
      clwrap_activity_drop (activity);
      clwrap_activity_unref (g_steal_pointer (&operation->done_data));
    }
  return status;
}

/* A ClwrapCheckedRun.  The kernel is a command of its own, since copies follow it. */
static cl_int
run_for_check (ClwrapLaunch *launch, gboolean again, cl_event *event)
{
  ClwrapOperation *operation = &launch->operation;
  ClwrapQueue *queue = operation->context->queue;
  gboolean traced = ((Observed *) launch)->traced && !again;
  cl_int status =
      traced ? enqueue_traced (operation, event) : clwrap_launch_enqueue (launch, event);

  if (status != CL_SUCCESS)
    return status;
  if (again)
    queue->launches--;
  clwrap_queue_issue (queue, *event, traced ? clwrap_activity_command_done : NULL,
                      g_steal_pointer (&operation->done_data));
  return CL_SUCCESS;
}

static cl_int
enqueue_checked (ClwrapOperation *operation, cl_event *event)
{
  return clwrap_check_enqueue (((Observed *) operation)->check, run_for_check, event);
}

static gboolean
run_checked (Observed *observed, GError **error)
{
  g_autoptr (GError) failure = NULL;

  observed->launch.operation.enqueue = enqueue_checked;
  if (clwrap_operation_run (&observed->launch.operation, &failure))
    return TRUE;
  if (!clwrap_check_take_finding (observed->check, error))
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
clwrap_launch_run_observed (ClwrapLaunch *launch, GError **error)
{
  ClwrapContext *context = launch->operation.context;
  Observed observed = { *launch, clwrap_n_observers > 0, NULL };
  g_autoptr (ClwrapCheck) check = clwrap_check_new (&observed.launch);
  gboolean succeeded;

  if (observed.traced)
    clwrap_lane_start_timing (context);
  if ((observed.check = check) != NULL)
    succeeded = run_checked (&observed, error);
  else
    {
      observed.launch.operation.enqueue = enqueue_traced;
      observed.launch.operation.done = clwrap_activity_command_done;
      succeeded = clwrap_operation_run (&observed.launch.operation, error);
    }
  launch->operation.serial = observed.launch.operation.serial;
  launch->operation.culprit = observed.launch.operation.culprit;
  launch->refused = observed.launch.refused;
  return succeeded;
}
