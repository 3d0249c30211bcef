/* A context as profiles see it: a number, and its device's clock matched to the host's. */
#pragma once

#include "platform/context.h"

/* What profiles need done to queues, which belong to a higher unit. */
typedef struct
{
  /* Adds references to the context's queues, and makes the list release them. */
  void (*ref_queues) (ClwrapContext *context, GPtrArray *list);
  void (*wait) (ClwrapQueue *queue);
  void (*stop_timing) (ClwrapQueue *queue);
} ClwrapQueueCalls;

/* A g_atomic_rc_box, so that a command in flight can keep it without keeping the context. */
typedef struct
{
  guint number;
  char *device;
  ClwrapContext *context; /* not counted; under the lock of the list of clocks */
  GList link;
  const ClwrapQueueCalls *_Atomic queue_calls; /* set by whoever times its queue */

  /* The recorder's lock guards these. */
  gint64 offset;     /* the host's clock less the device's */
  guint64 matched;   /* when offset was last measured, or 0 */
  guint64 requested; /* when a measurement was last asked for */
} ClwrapDeviceClock;

ClwrapDeviceClock *clwrap_device_clock_of (ClwrapContext *context);
void clwrap_device_clock_unref (ClwrapDeviceClock *clock);

/* Tells whether a command that is queued now should be used to match the clocks. */
gboolean clwrap_device_clock_wants_match (ClwrapDeviceClock *clock, guint64 now);

/* A command was queued at this time of the device's, shortly after that time of the host's. */
void clwrap_device_clock_match (ClwrapDeviceClock *clock, guint64 host, guint64 device);

/* Waits for the queues of every context that has a clock.  A failure is left for the context's next
 * wait. */
void clwrap_timed_queues_wait (void);

/* Turns event timing off in the queues of all those contexts. */
void clwrap_timed_queues_stop (void);
