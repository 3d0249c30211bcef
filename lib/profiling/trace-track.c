#include "profiling/trace-track.h"

#define MATCH_INTERVAL 1000000

/* The clocks are taken to drift apart by less than one part in this many. */
#define DRIFT 4096

static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GQueue lanes;
static guint n_numbers;

static gpointer
lane_new (gpointer data)
{
  ClwrapLane *lane = g_atomic_rc_box_new0 (ClwrapLane);

  lane->context = data;
  lane->device = g_strdup (lane->context->device->text[CLWRAP_DEVICE_NAME]);
  lane->link.data = lane;
  clwrap_lock (&lock);
  lane->number = ++n_numbers;
  g_queue_push_tail_link (&lanes, &lane->link);
  clwrap_unlock (&lock);
  return lane;
}

static void
lane_clear (gpointer lane)
{
  g_free (((ClwrapLane *) lane)->device);
}

void
clwrap_lane_unref (ClwrapLane *lane)
{
  g_atomic_rc_box_release_full (lane, lane_clear);
}

static void
lane_detach (gpointer data)
{
  ClwrapLane *lane = data;

  clwrap_lock (&lock);
  g_queue_unlink (&lanes, &lane->link);
  lane->context = NULL;
  clwrap_unlock (&lock);
  clwrap_lane_unref (lane);
}

ClwrapLane *
clwrap_lane_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { .create = lane_new, .destroy = lane_detach };

  return clwrap_context_attached (context, &key);
}

void
clwrap_lane_start_timing (ClwrapContext *context)
{
  clwrap_lane_of (context);
  clwrap_queue_start_timing (context->queue, context->device->id);
}

gboolean
clwrap_lane_wants_match (ClwrapLane *lane, guint64 now)
{
  if (lane->matched != 0 && now < lane->requested + MATCH_INTERVAL)
    return FALSE;
  lane->requested = now;
  return TRUE;
}

/* Each measurement is too low by the time that queueing took, so the highest is the best, until
 * drift has had time to spoil it. */
void
clwrap_lane_match (ClwrapLane *lane, guint64 host, guint64 device)
{
  gint64 measured = (gint64) (host - device);
  guint64 age = host > lane->matched ? host - lane->matched : 0;

  lane->offset =
      lane->matched == 0 ? measured : MAX (measured, lane->offset - (gint64) (age / DRIFT));
  lane->matched = MAX (lane->matched, host);
}

/* A context's queues outlive its place in the list. */
static GPtrArray *
ref_queues (gboolean with_transfers)
{
  GPtrArray *queues = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_queue_unref);

  clwrap_lock (&lock);
  for (GList *link = lanes.head; link != NULL; link = link->next)
    {
      ClwrapContext *context = ((ClwrapLane *) link->data)->context;
      ClwrapFamily *family = context->family;

      g_ptr_array_add (queues, clwrap_queue_ref (context->queue));
      for (gsize i = 0; with_transfers && i < G_N_ELEMENTS (family->transfer_queues); i++)
        if (family->transfer_queues[i] != NULL)
          g_ptr_array_add (queues, clwrap_queue_ref (family->transfer_queues[i]));
    }
  clwrap_unlock (&lock);
  return queues;
}

void
clwrap_lanes_wait (void)
{
  g_autoptr (GPtrArray) queues = ref_queues (TRUE);

  for (guint i = 0; i < queues->len; i++)
    {
      ClwrapQueue *queue = queues->pdata[i];

      clwrap_queue_wait (queue, queue->issued, NULL);
    }
}

void
clwrap_lanes_stop_timing (void)
{
  g_autoptr (GPtrArray) queues = ref_queues (FALSE);

  for (guint i = 0; i < queues->len; i++)
    clwrap_queue_stop_timing (queues->pdata[i]);
}
