/* Noticing a fork, and reading the clock. */
#include "base/process.h"

#include <pthread.h>
#include <time.h>

gboolean clwrap_forked;

static void
note_fork (void)
{
  clwrap_forked = TRUE;
}

static void
register_handler (void)
{
  pthread_atfork (NULL, NULL, note_fork);
}

void
clwrap_process_watch_forks (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, register_handler);
}

guint64
clwrap_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (guint64) now.tv_sec * 1000000000u + (guint64) now.tv_nsec;
}
