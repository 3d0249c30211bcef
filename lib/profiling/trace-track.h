/* A context as profiles see it: a number, and its device's clock matched to the host's. */
#pragma once

#include "platform/context.h"

/* A g_atomic_rc_box, so that a command in flight can keep it without keeping the context. */
typedef struct
{
  guint number;
  char *device;
  ClwrapContext *context; /* not counted; under the lock of the list of lanes */
  GList link;

  /* The recorder's lock guards these. */
  gint64 offset;     /* the host's clock less the device's */
  guint64 matched;   /* when offset was last measured, or 0 */
  guint64 requested; /* when a measurement was last asked for */
} ClwrapLane;

ClwrapLane *clwrap_lane_of (ClwrapContext *context);
void clwrap_lane_unref (ClwrapLane *lane);

/* Gives the context a lane, and a queue with times.  This may wait, so hold no queue's lock. */
void clwrap_lane_start_timing (ClwrapContext *context);

/* Tells whether a command that is queued now should be used to match the clocks. */
gboolean clwrap_lane_wants_match (ClwrapLane *lane, guint64 now);

/* A command was queued at this time of the device's, shortly after that time of the host's. */
void clwrap_lane_match (ClwrapLane *lane, guint64 host, guint64 device);

/* Waits for what is queued in every lane.  A failure is left for the context's next wait. */
void clwrap_lanes_wait (void);

/* Gives every context its plain queue back. */
void clwrap_lanes_stop_timing (void);
