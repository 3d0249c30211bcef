/* A few threads each wait for one event, the oldest first.  While all are busy, one more polls the
 * other events, so that none has to wait for a slower one. */
#include "command/event-watch.h"

#include "command/serials.h"

/* A waiting thread may keep a core busy. */
#define MAX_WAITERS 4
#define POLL_MICROSECONDS 1000

typedef struct
{
  cl_event event;
  ClwrapEventCallback callback;
  void *data;
} Watch;

typedef void (*Job) (void);

static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);

/* Under the lock. */
static GQueue unattended; /* the watches that no thread waits for */
static guint n_waiters;
static gboolean has_poller;
static GThreadPool *threads;

static gboolean
has_ended (const Watch *watch)
{
  return clwrap_event_get_status (watch->event, CL_RUNNING) <= CL_COMPLETE;
}

/* The event goes first, since the callback may let the process exit. */
static void
finish (gpointer data)
{
  g_autofree Watch *watch = data;

  clReleaseEvent (watch->event);
  watch->callback (NULL, CL_COMPLETE, watch->data);
}

/* After NULL the thread no longer counts as a waiter. */
static Watch *
take_oldest (void)
{
  CLWRAP_LOCK_SCOPE (&lock);
  n_waiters -= g_queue_is_empty (&unattended) ? 1 : 0;
  return g_queue_pop_head (&unattended);
}

static void
wait_for_events (void)
{
  for (Watch *watch; (watch = take_oldest ()) != NULL; finish (watch))
    while (clWaitForEvents (1, &watch->event) != CL_SUCCESS && !has_ended (watch))
      g_usleep (POLL_MICROSECONDS);
}

/* Moves the watches that have ended to *ended, and tells whether the poller has to go on. */
static gboolean
take_ended (GSList **ended)
{
  CLWRAP_LOCK_SCOPE (&lock);
  for (GList *link = unattended.tail, *previous; link != NULL; link = previous)
    {
      previous = link->prev;
      if (has_ended (link->data))
        {
          *ended = g_slist_prepend (*ended, link->data);
          g_queue_delete_link (&unattended, link);
        }
    }
  return has_poller = !g_queue_is_empty (&unattended);
}

static void
poll_events (void)
{
  for (gboolean goes_on = TRUE; goes_on;)
    {
      GSList *ended = NULL;

      g_usleep (POLL_MICROSECONDS);
      goes_on = take_ended (&ended);
      g_slist_free_full (ended, finish);
    }
}

static void
run_job (gpointer job, G_GNUC_UNUSED gpointer unused)
{
  (*(Job *) job) ();
}

cl_int
clwrap_event_watch (cl_event event, ClwrapEventCallback callback, void *data)
{
  static Job waiter = wait_for_events, poller = poll_events;
  cl_int status = clRetainEvent (event);

  if (status != CL_SUCCESS)
    return status;

  CLWRAP_LOCK_SCOPE (&lock);
  if (threads == NULL)
    threads = g_thread_pool_new (run_job, NULL, -1, FALSE, NULL);
  g_queue_push_tail (&unattended, g_memdup2 (&(Watch){ event, callback, data }, sizeof (Watch)));
  if (n_waiters < MAX_WAITERS)
    {
      n_waiters++;
      g_thread_pool_push (threads, &waiter, NULL);
    }
  else if (!has_poller)
    {
      has_poller = TRUE;
      g_thread_pool_push (threads, &poller, NULL);
    }
  return CL_SUCCESS;
}
