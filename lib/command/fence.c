/* Fences: a few commands' events, and a descriptor that their callbacks make readable. */
#include "command/fence.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/process.h"
#include "command/event-watch.h"

/* What the driver's callbacks touch.  They may come after the fence has gone, so each has a
 * reference.  A g_atomic_rc_box. */
typedef struct
{
  int fd;
  _Atomic guint n_pending;
} Signal;

/* One event's part of a signal.  A g_atomic_rc_box. */
typedef struct
{
  Signal *signal;
  _Atomic gboolean has_ended;
} Notice;

typedef struct
{
  ClwrapQueue *queue;
  guint64 first, last; /* the commands that had not ended when the fence was made */
  cl_event event;      /* at or behind the last, or NULL if they had all ended */
  _Atomic gboolean has_ended;
  Notice *notice; /* under the fence's lock; NULL until there is a descriptor */
} Part;

struct _ClwrapFence
{
  gatomicrefcount refs;
  ClwrapLock lock;
  Signal *signal; /* under the lock */
  guint n_parts;
  Part parts[];
};

static void
signal_clear (gpointer signal)
{
  close (((Signal *) signal)->fd);
}

/* The descriptor counts down by one at each read, so from here it stays readable. */
static void
count_down (Signal *signal)
{
  if (--signal->n_pending == 0)
    eventfd_write (signal->fd, G_MAXINT64);
}

static void
notice_clear (gpointer notice)
{
  g_atomic_rc_box_release_full (((Notice *) notice)->signal, signal_clear);
}

static void
give_notice (Notice *notice)
{
  if (!atomic_exchange (&notice->has_ended, TRUE))
    count_down (notice->signal);
}

/* It runs on a thread of the driver's, so it takes no lock and calls no OpenCL. */
static void CL_CALLBACK
on_event_ended (G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status, void *notice)
{
  give_notice (notice);
  g_atomic_rc_box_release_full (notice, notice_clear);
}

static gboolean
add_part (ClwrapFence *fence, ClwrapQueuePoint point, GError **error)
{
  Part *part = &fence->parts[fence->n_parts++];
  cl_int status;

  part->queue = clwrap_queue_ref (point.queue);
  part->first = point.queue->ended + 1;
  part->last = point.serial;
  status = clwrap_queue_take_event (point.queue, &point.serial, &part->event);
  part->has_ended = part->event == NULL;
  if (part->event != NULL)
    status = clFlush (point.queue->handle);
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "cannot make a fence");
}

static ClwrapFence *
fence_new (const ClwrapQueuePoint *points, guint n_points, GError **error)
{
  g_autoptr (ClwrapFence) fence = g_malloc0 (sizeof (ClwrapFence) + n_points * sizeof (Part));

  g_atomic_ref_count_init (&fence->refs);
  clwrap_lock_init (&fence->lock, CLWRAP_LOCK_FENCE);
  for (guint i = 0; i < n_points; i++)
    if (!add_part (fence, points[i], error))
      return NULL;
  return g_steal_pointer (&fence);
}

ClwrapFence *
clwrap_fence_new_for_commands (const ClwrapQueuePoint *commands, guint count, GError **error)
{
  ClwrapFence *fence = fence_new (commands, count, error);

  /* One of them may have failed since the caller looked. */
  for (guint i = 0; fence != NULL && i < count; i++)
    fence->parts[i].first = MIN (fence->parts[i].first, commands[i].serial);
  return fence;
}

ClwrapFence *
clwrap_fence_new (ClwrapContext *context, GError **error)
{
  ClwrapQueue *queues[CLWRAP_MAX_TEAM_QUEUES];
  ClwrapQueuePoint points[CLWRAP_MAX_TEAM_QUEUES];
  guint count;

  g_return_val_if_fail (context != NULL, NULL);

  if (!clwrap_process_check (error))
    return NULL;
  count = clwrap_context_list_all_queues (context, queues);
  for (guint i = 0; i < count; i++)
    points[i] = (ClwrapQueuePoint){ queues[i], clwrap_queue_get_last_serial (queues[i]) };
  return fence_new (points, count, error);
}

ClwrapFence *
clwrap_fence_ref (ClwrapFence *fence)
{
  g_return_val_if_fail (fence != NULL, NULL);

  g_atomic_ref_count_inc (&fence->refs);
  return fence;
}

void
clwrap_fence_unref (ClwrapFence *fence)
{
  g_return_if_fail (fence != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&fence->refs))
    return;
  for (Part *part = fence->parts; part < fence->parts + fence->n_parts; part++)
    {
      if (part->notice != NULL)
        g_atomic_rc_box_release_full (part->notice, notice_clear);
      g_clear_pointer (&part->event, clReleaseEvent);
      clwrap_queue_unref (part->queue);
    }
  if (fence->signal != NULL)
    g_atomic_rc_box_release_full (fence->signal, signal_clear);
  clwrap_lock_clear (&fence->lock);
  g_free (fence);
}

/* The descriptor and the answer agree, whichever of the callback and the event's status is first.
 */
static gboolean
check_part (ClwrapFence *fence, Part *part)
{
  if (!part->has_ended
      && (part->last <= part->queue->ended
          || clwrap_event_get_status (part->event, CL_RUNNING) <= CL_COMPLETE))
    part->has_ended = TRUE;

  CLWRAP_LOCK_SCOPE (&fence->lock);
  if (part->notice != NULL && part->has_ended)
    give_notice (part->notice);
  return part->has_ended || (part->notice != NULL && part->notice->has_ended);
}

gboolean
clwrap_fence_is_done (ClwrapFence *fence)
{
  gboolean done = TRUE;

  g_return_val_if_fail (fence != NULL, FALSE);

  for (guint i = 0; !clwrap_forked && i < fence->n_parts; i++)
    done = check_part (fence, &fence->parts[i]) && done;
  return done;
}

gboolean
clwrap_fence_wait (ClwrapFence *fence, GError **error)
{
  g_autoptr (GError) first = NULL;

  g_return_val_if_fail (fence != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  for (Part *part = fence->parts; part < fence->parts + fence->n_parts; part++)
    {
      g_autoptr (GError) later = NULL;
      GError **failure = first == NULL ? &first : &later;

      /* Another wait may have met the failure first. */
      if (clwrap_queue_wait (part->queue, part->last, "waiting for a fence", failure)
          && part->first <= part->last
          && clwrap_queue_has_failed (part->queue, part->first, part->last))
        clwrap_fail_on_device (part->queue, failure, CL_SUCCESS);
      check_part (fence, part);
    }
  if (first == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first));
  return FALSE;
}

static cl_int
request_callback (const Part *part, Notice *notice)
{
  return part->queue->has_faulty_callbacks
             ? clwrap_event_watch (part->event, on_event_ended, notice)
             : clSetEventCallback (part->event, CL_COMPLETE, on_event_ended, notice);
}

/* Needs the fence's lock. */
static gboolean
watch_part (Part *part, Signal *signal, GError **error)
{
  Notice *notice = g_atomic_rc_box_new0 (Notice);
  cl_int status = CL_SUCCESS;

  notice->signal = g_atomic_rc_box_acquire (signal);
  if (part->has_ended)
    give_notice (notice);
  else if ((status = request_callback (part, g_atomic_rc_box_acquire (notice))) != CL_SUCCESS)
    {
      g_atomic_rc_box_release_full (notice, notice_clear);
      g_atomic_rc_box_release_full (notice, notice_clear);
      return clwrap_fail_cl (error, status, "cannot watch the fence");
    }
  part->notice = notice;
  return TRUE;
}

/* After a refusal, the next call goes on with the parts that are left. */
static int
watch_parts (ClwrapFence *fence, GError **error)
{
  CLWRAP_LOCK_SCOPE (&fence->lock);
  if (fence->signal == NULL)
    {
      int fd =
          eventfd (fence->n_parts == 0 ? G_MAXUINT : 0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);

      if (fd < 0)
        {
          clwrap_set_error (error, CLWRAP_ERROR_FILE, "cannot make a descriptor for the fence: %s",
                            g_strerror (errno));
          return -1;
        }
      fence->signal = g_atomic_rc_box_new (Signal);
      fence->signal->fd = fd;
      atomic_init (&fence->signal->n_pending, fence->n_parts);
    }
  for (guint i = 0; i < fence->n_parts; i++)
    if (fence->parts[i].notice == NULL && !watch_part (&fence->parts[i], fence->signal, error))
      return -1;
  return fence->signal->fd;
}

int
clwrap_fence_get_fd (ClwrapFence *fence, GError **error)
{
  int fd;

  g_return_val_if_fail (fence != NULL, -1);

  if (!clwrap_process_check (error))
    return -1;
  /* Some drivers never call back for an event that has already ended, so look before and after. */
  clwrap_fence_is_done (fence);
  fd = watch_parts (fence, error);
  clwrap_fence_is_done (fence);
  return fd;
}
