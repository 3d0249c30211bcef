/* The list of contexts that profiles know, and the offset of each one's clock. */
#include "profiling/device-clock.h"

/* Nanoseconds between two measurements of a clock's offset. */
#define MATCH_INTERVAL 1000000

/* The clocks are taken to drift apart by less than one part in this many. */
#define DRIFT 4096

static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GQueue clocks;
static guint last_number;

static gpointer
device_clock_new (gpointer data)
{
  ClwrapDeviceClock *clock = g_atomic_rc_box_new0 (ClwrapDeviceClock);

  clock->context = data;
  clock->device = g_strdup (clock->context->device->text[CLWRAP_DEVICE_NAME]);
  clock->link.data = clock;
  clwrap_lock (&lock);
  clock->number = ++last_number;
  g_queue_push_tail_link (&clocks, &clock->link);
  clwrap_unlock (&lock);
  return clock;
}

static void
device_clock_clear (gpointer clock)
{
  g_free (((ClwrapDeviceClock *) clock)->device);
}

void
clwrap_device_clock_unref (ClwrapDeviceClock *clock)
{
  g_atomic_rc_box_release_full (clock, device_clock_clear);
}

static void
device_clock_detach (gpointer data)
{
  ClwrapDeviceClock *clock = data;

  clwrap_lock (&lock);
  g_queue_unlink (&clocks, &clock->link);
  clock->context = NULL;
  clwrap_unlock (&lock);
  clwrap_device_clock_unref (clock);
}

ClwrapDeviceClock *
clwrap_device_clock_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { .create = device_clock_new, .destroy = device_clock_detach };

  return clwrap_context_attached (context, &key);
}

gboolean
clwrap_device_clock_wants_match (ClwrapDeviceClock *clock, guint64 now)
{
  if (clock->matched != 0 && now < clock->requested + MATCH_INTERVAL)
    return FALSE;
  clock->requested = now;
  return TRUE;
}

/* Each measurement is too low by the time that queueing took, so the highest is the best, less
 * the drift that is possible since it was taken. */
void
clwrap_device_clock_match (ClwrapDeviceClock *clock, guint64 host, guint64 device)
{
  gint64 measured = (gint64) (host - device);
  guint64 age = host > clock->matched ? host - clock->matched : 0;

  clock->offset =
      clock->matched == 0 ? measured : MAX (measured, clock->offset - (gint64) (age / DRIFT));
  clock->matched = MAX (clock->matched, host);
}

/* References to the queues of all clocks, which stay valid when their contexts go.  *calls gets the
 * functions that act on them. */
static GPtrArray *
ref_queues (const ClwrapQueueCalls **calls)
{
  GPtrArray *queues = g_ptr_array_new ();

  CLWRAP_LOCK_SCOPE (&lock);
  for (GList *link = clocks.head; link != NULL; link = link->next)
    {
      const ClwrapDeviceClock *clock = link->data;

      if (clock->queue_calls != NULL)
        (*calls = clock->queue_calls)->ref_queues (clock->context, queues);
    }
  return queues;
}

void
clwrap_timed_queues_wait (void)
{
  const ClwrapQueueCalls *calls = NULL;
  g_autoptr (GPtrArray) queues = ref_queues (&calls);

  for (guint i = 0; calls != NULL && i < queues->len; i++)
    calls->wait (queues->pdata[i]);
}

void
clwrap_timed_queues_stop (void)
{
  const ClwrapQueueCalls *calls = NULL;
  g_autoptr (GPtrArray) queues = ref_queues (&calls);

  for (guint i = 0; calls != NULL && i < queues->len; i++)
    calls->stop_timing (queues->pdata[i]);
}
