/* Starting and joining the threads of one large copy. */
#include "memory-object/parallel.h"

#include <sched.h>

/* Starting a thread costs about as much as copying a tenth of this. */
#define BYTES_PER_WORKER ((gsize) 4 << 20)

typedef struct
{
  ClwrapWork work;
  gpointer data;
  guint number;
  GThread *thread;
} Worker;

typedef struct
{
  guchar *to;
  const guchar *from;
  gsize bytes, share;
} Copy;

/* Before 2.79.1, GLib also counts the cores that this thread may not run on. */
static guint
count_usable_cores (void)
{
  cpu_set_t usable;

  return sched_getaffinity (0, sizeof usable, &usable) == 0 ? (guint) CPU_COUNT (&usable)
                                                            : g_get_num_processors ();
}

guint
clwrap_parallel_count (gsize bytes)
{
  gsize wanted = MIN (bytes / BYTES_PER_WORKER, CLWRAP_MAX_WORKERS);
  gsize cores = wanted > 1 ? count_usable_cores () : 1;

  return (guint) CLAMP (wanted, 1, cores);
}

static gpointer
worker_main (gpointer data)
{
  Worker *worker = data;

  worker->work (worker->number, worker->data);
  return NULL;
}

void
clwrap_parallel_run (guint n_workers, ClwrapWork work, gpointer data)
{
  Worker workers[CLWRAP_MAX_WORKERS];

  for (guint i = 0; i < n_workers; i++)
    {
      workers[i] = (Worker){ work, data, i, NULL };
      if (i > 0)
        workers[i].thread = g_thread_try_new ("clwrap-copy", worker_main, &workers[i], NULL);
    }
  for (guint i = 0; i < n_workers; i++)
    if (workers[i].thread != NULL)
      g_thread_join (workers[i].thread);
    else
      worker_main (&workers[i]);
}

static void
copy_share (guint worker, gpointer data)
{
  const Copy *copy = data;
  gsize start = MIN (worker * copy->share, copy->bytes);
  gsize bytes = MIN (copy->share, copy->bytes - start);

  if (copy->from != NULL)
    memmove (copy->to + start, copy->from + start, bytes);
  else
    memset (copy->to + start, 0, bytes);
}

void
clwrap_parallel_copy (gpointer to, gconstpointer from, gsize bytes)
{
  guintptr a = (guintptr) to, b = (guintptr) from;
  gboolean overlaps = from != NULL && (a > b ? a - b : b - a) < bytes;
  guint n_workers = overlaps ? 1 : clwrap_parallel_count (bytes);
  Copy copy = { to, from, bytes, (bytes / n_workers | 4095) + 1 };

  clwrap_parallel_run (n_workers, copy_share, &copy);
}
