/* Holding commands back, to show without a clock which calls wait for them. */
#include "layer/internal.h"

#define PATIENCE_MICROSECONDS (60 * G_TIME_SPAN_SECOND)

typedef struct
{
  cl_event gate; /* a user event, or NULL until the command comes */
  const char *function;
  GAsyncQueue *released;
  GThread *watchdog;
} Hold;

static GQueue holds; /* under state_lock, oldest first */

static gpointer
watch (gpointer data)
{
  const Hold *hold = data;

  if (g_async_queue_timeout_pop (hold->released, PATIENCE_MICROSECONDS) == NULL)
    g_error ("a call waits for the held command of %s", hold->function);
  return NULL;
}

void
layer_hold_command (const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  Hold *hold = g_new0 (Hold, 1);

  hold->function = g_intern_string (function);
  hold->released = g_async_queue_new ();
  hold->watchdog = g_thread_new ("watchdog", watch, hold);
  g_queue_push_tail (&holds, hold);
}

static Hold *
find_hold (const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  Hold *last = g_queue_peek_tail (&holds);

  return last != NULL && last->gate == NULL && g_str_equal (last->function, function) ? last : NULL;
}

void
hold_if_wanted (const Command *command)
{
  Hold *hold = find_hold (command->function);
  cl_context context;

  if (hold == NULL)
    return;
  below.clGetCommandQueueInfo (command->queue, CL_QUEUE_CONTEXT, sizeof (cl_context), &context,
                               NULL);
  hold->gate = below.clCreateUserEvent (context, NULL);
  g_assert_cmpint (below.clEnqueueBarrierWithWaitList (command->queue, 1, &hold->gate, NULL), ==,
                   CL_SUCCESS);
}

void
layer_release_command (void)
{
  g_autofree Hold *hold = NULL;

  g_mutex_lock (&state_lock);
  hold = g_queue_pop_head (&holds);
  g_mutex_unlock (&state_lock);
  if (hold == NULL || hold->gate == NULL)
    g_error ("no command is held");
  g_async_queue_push (hold->released, hold);
  g_thread_join (hold->watchdog);
  g_async_queue_unref (hold->released);
  below.clSetUserEventStatus (hold->gate, CL_COMPLETE);
  below.clReleaseEvent (hold->gate);
}
