#include "memory-object/staging.h"

#include "base/error.h"
#include "memory-object/block.h"
#include "memory-object/parallel.h"

/* A worker fills or empties one of its two chunks while the device works on the other. */
#define CHUNK ((gsize) 2 << 20)

typedef struct
{
  GMutex lock; /* one transfer at a time: it has all the cores that help */
  ClwrapBlock *chunks[CLWRAP_MAX_WORKERS];
} Staging;

typedef struct
{
  Staging *staging;
  ClwrapQueue *queue;
  ClwrapDirection direction;
  cl_mem buffer;
  gsize offset, bytes;
  guchar *host;
  guint n_workers;
  GError *errors[CLWRAP_MAX_WORKERS];
} Job;

typedef struct
{
  guchar *memory;
  gsize start, bytes;
  guint64 serial; /* 0 when it is idle */
} Chunk;

static gpointer
staging_new (G_GNUC_UNUSED gpointer family)
{
  Staging *staging = g_new0 (Staging, 1);

  g_mutex_init (&staging->lock);
  return staging;
}

static void
staging_destroy (gpointer data)
{
  Staging *staging = data;

  for (gsize i = 0; i < G_N_ELEMENTS (staging->chunks); i++)
    g_clear_pointer (&staging->chunks[i], clwrap_block_free);
  g_mutex_clear (&staging->lock);
  g_free (staging);
}

static Staging *
staging_of (ClwrapFamily *family)
{
  static ClwrapAttachmentKey key = { staging_new, staging_destroy, 0 };

  return clwrap_family_attached (family, &key);
}

/* Returns how many of the workers have chunks. */
static guint
equip (Staging *staging, ClwrapFamily *family, guint n_workers)
{
  for (guint i = 0; i < n_workers; i++)
    if (staging->chunks[i] == NULL
        && (staging->chunks[i] = clwrap_block_new_pinned (family, 2 * CHUNK)) == NULL)
      return i;
  return n_workers;
}

gboolean
clwrap_staging_is_ready (ClwrapFamily *family)
{
  Staging *staging = staging_of (family);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&staging->lock);

  return equip (staging, family, 1) == 1;
}

static gboolean
start_chunk (Job *job, Chunk *chunk, GError **error)
{
  ClwrapQueue *queue = job->queue;
  gsize offset = job->offset + chunk->start;
  cl_event event = NULL;
  cl_int status;

  if (job->direction == CLWRAP_UP)
    memcpy (chunk->memory, job->host + chunk->start, chunk->bytes);
  g_mutex_lock (&queue->lock);
  if (job->direction == CLWRAP_UP)
    status = clEnqueueWriteBuffer (queue->handle, job->buffer, CL_FALSE, offset, chunk->bytes,
                                   chunk->memory, 0, NULL, &event);
  else
    status = clEnqueueReadBuffer (queue->handle, job->buffer, CL_FALSE, offset, chunk->bytes,
                                  chunk->memory, 0, NULL, &event);
  if (status == CL_SUCCESS)
    chunk->serial = clwrap_queue_issue (queue, event, NULL, NULL);
  g_mutex_unlock (&queue->lock);
  if (status == CL_SUCCESS)
    status = clFlush (queue->handle);
  return status == CL_SUCCESS
         || clwrap_fail_cl (error, status, "cannot copy %zu bytes", job->bytes);
}

/* Always waits, since the chunk must be idle when the job ends. */
static void
finish_chunk (Job *job, Chunk *chunk, GError **error)
{
  guint64 serial = chunk->serial;

  chunk->serial = 0;
  if (serial == 0 || !clwrap_queue_wait (job->queue, serial, *error == NULL ? error : NULL)
      || *error != NULL)
    return;
  if (clwrap_queue_has_failed (job->queue, serial, serial))
    clwrap_set_error (error, CLWRAP_ERROR_DRIVER, "a transfer failed on the device");
  else if (job->direction == CLWRAP_DOWN)
    memcpy (job->host + chunk->start, chunk->memory, chunk->bytes);
}

/* Each worker takes one stretch, so that no two fault in the same huge page. */
static void
work (guint worker, gpointer data)
{
  Job *job = data;
  GError **error = &job->errors[worker];
  guchar *memory = job->staging->chunks[worker]->host;
  Chunk chunks[2] = { { .memory = memory }, { .memory = memory + CHUNK } };
  gsize share = (job->bytes / job->n_workers | (2 * CHUNK - 1)) + 1;
  gsize end = MIN (share * (worker + 1), job->bytes);
  guint turn = 0;

  for (gsize start = share * worker; start < end && *error == NULL; start += CHUNK, turn ^= 1)
    {
      finish_chunk (job, &chunks[turn], error);
      chunks[turn].start = start;
      chunks[turn].bytes = MIN (CHUNK, end - start);
      if (*error == NULL)
        start_chunk (job, &chunks[turn], error);
    }
  finish_chunk (job, &chunks[turn], error);
  finish_chunk (job, &chunks[turn ^ 1], error);
}

gboolean
clwrap_staging_run (ClwrapFamily *family, ClwrapQueue *queue, ClwrapDirection direction,
                    cl_mem buffer, gsize offset, guchar *host, gsize bytes, GError **error)
{
  Job job = { .staging = staging_of (family),
              .queue = queue,
              .direction = direction,
              .buffer = buffer,
              .offset = offset,
              .bytes = bytes,
              .host = host };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job.staging->lock);
  gboolean succeeded = TRUE;

  job.n_workers = equip (
      job.staging, family,
      family->device->quirks & CLWRAP_QUIRK_NOT_THREAD_SAFE ? 1 : clwrap_parallel_count (bytes));
  clwrap_parallel_run (job.n_workers, work, &job);
  for (guint i = 0; i < job.n_workers; i++)
    {
      if (job.errors[i] != NULL && succeeded)
        {
          g_propagate_error (error, g_steal_pointer (&job.errors[i]));
          succeeded = FALSE;
        }
      g_clear_error (&job.errors[i]);
    }
  return succeeded;
}
