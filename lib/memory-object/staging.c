/* The pinned chunks of a family, and the threads that fill and empty them. */
#include "memory-object/staging.h"

#include "base/error.h"
#include "memory-object/block.h"
#include "memory-object/parallel.h"

/* A worker fills or empties one of its two chunks while the device works on the other. */
#define CHUNK ((gsize) 2 << 20)

typedef struct
{
  ClwrapLock lock; /* one transfer at a time: it has all the cores that help */
  ClwrapBlock *chunks[CLWRAP_MAX_WORKERS];
} Staging;

typedef struct
{
  Staging *staging;
  ClwrapQueue *queue;
  gboolean is_upload;
  cl_mem buffer;
  gsize offset, bytes;
  guchar *host;
  guint n_workers;
  GError *errors[CLWRAP_MAX_WORKERS];
} Transfer;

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

  clwrap_lock_init (&staging->lock, CLWRAP_LOCK_STAGING);
  return staging;
}

static void
staging_destroy (gpointer data)
{
  Staging *staging = data;

  for (gsize i = 0; i < G_N_ELEMENTS (staging->chunks); i++)
    g_clear_pointer (&staging->chunks[i], clwrap_block_free);
  clwrap_lock_clear (&staging->lock);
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
allocate_chunks (Staging *staging, ClwrapFamily *family, guint n_workers)
{
  clwrap_assert_locked (&staging->lock);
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

  CLWRAP_LOCK_SCOPE (&staging->lock);
  return allocate_chunks (staging, family, 1) == 1;
}

static gboolean
start_chunk (Transfer *transfer, Chunk *chunk, GError **error)
{
  ClwrapEndpoint host = { .host = chunk->memory };
  ClwrapEndpoint device = { .memory = transfer->buffer,
                            .origin = { transfer->offset + chunk->start } };
  ClwrapCommand copy = { .kind = CLWRAP_COMMAND_COPY,
                         .from = transfer->is_upload ? host : device,
                         .to = transfer->is_upload ? device : host,
                         .size = { chunk->bytes },
                         .wants_event = TRUE };
  cl_int status;

  if (transfer->is_upload)
    memcpy (chunk->memory, transfer->host + chunk->start, chunk->bytes);
  status = clwrap_queue_submit_one (transfer->queue, &copy, &chunk->serial);
  return status == CL_SUCCESS
         || clwrap_fail_cl (error, status, "cannot copy %zu bytes", transfer->bytes);
}

/* Always waits, since the chunk must be idle when the transfer ends. */
static void
finish_chunk (Transfer *transfer, Chunk *chunk, GError **error)
{
  guint64 serial = chunk->serial;

  chunk->serial = 0;
  if (serial == 0
      || !clwrap_queue_wait (transfer->queue, serial, NULL, *error == NULL ? error : NULL)
      || *error != NULL)
    return;
  if (clwrap_queue_has_failed (transfer->queue, serial, serial))
    clwrap_set_error (error, CLWRAP_ERROR_DRIVER, "a transfer failed on the device");
  else if (!transfer->is_upload)
    memcpy (transfer->host + chunk->start, chunk->memory, chunk->bytes);
}

/* Each worker takes one stretch, so that no two fault in the same huge page. */
static void
work (guint worker, gpointer data)
{
  Transfer *transfer = data;
  GError **error = &transfer->errors[worker];
  guchar *memory = transfer->staging->chunks[worker]->host;
  Chunk chunks[2] = { { .memory = memory }, { .memory = memory + CHUNK } };
  gsize share = (transfer->bytes / transfer->n_workers | (2 * CHUNK - 1)) + 1;
  gsize end = MIN (share * (worker + 1), transfer->bytes);
  guint turn = 0;

  for (gsize start = share * worker; start < end && *error == NULL; start += CHUNK, turn ^= 1)
    {
      finish_chunk (transfer, &chunks[turn], error);
      chunks[turn].start = start;
      chunks[turn].bytes = MIN (CHUNK, end - start);
      if (*error == NULL)
        start_chunk (transfer, &chunks[turn], error);
    }
  finish_chunk (transfer, &chunks[turn], error);
  finish_chunk (transfer, &chunks[turn ^ 1], error);
}

gboolean
clwrap_staging_run (ClwrapFamily *family, ClwrapQueue *queue, gboolean is_upload, cl_mem buffer,
                    gsize offset, guchar *host, gsize bytes, GError **error)
{
  Transfer transfer = { .staging = staging_of (family),
                        .queue = queue,
                        .is_upload = is_upload,
                        .buffer = buffer,
                        .offset = offset,
                        .bytes = bytes,
                        .host = host };
  gboolean succeeded = TRUE;

  CLWRAP_LOCK_SCOPE (&transfer.staging->lock);
  transfer.n_workers = allocate_chunks (
      transfer.staging, family,
      family->device->quirks & CLWRAP_QUIRK_NOT_THREAD_SAFE ? 1 : clwrap_parallel_count (bytes));
  clwrap_parallel_run (transfer.n_workers, work, &transfer);
  for (guint i = 0; i < transfer.n_workers; i++)
    {
      if (transfer.errors[i] != NULL && succeeded)
        {
          g_propagate_error (error, g_steal_pointer (&transfer.errors[i]));
          succeeded = FALSE;
        }
      g_clear_error (&transfer.errors[i]);
    }
  return succeeded;
}
