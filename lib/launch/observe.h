/* Launches that are traced, timed or checked. */
#pragma once

#include "launch/launch.h"
#include "profiling/recorder.h"

static inline gboolean
clwrap_launch_is_observed (ClwrapDebugFlags debug)
{
  return ((debug & CLWRAP_DEBUG_CHECK) | clwrap_n_observers) != 0;
}

/* In place of clwrap_operation_run(). */
gboolean clwrap_launch_run_observed (ClwrapLaunch *launch, GError **error);
