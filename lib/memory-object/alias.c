#include "memory-object/alias.h"

#include "base/error.h"

/* Past this many windows the host is evidently working all over the block, and gets all of it. */
#define MAX_WINDOWS 16

/* The addresses that have a buffer over them.  Two buffers over one byte are undefined. */
static GMutex claims_lock;
static ClwrapSpanSet claims;

static ClwrapSpan
addresses_of (const ClwrapBlock *block)
{
  return (ClwrapSpan){ (gsize) block->host, (gsize) block->host + block->size };
}

static gboolean
claim (const ClwrapBlock *block)
{
  ClwrapSpan taken;
  gboolean available;

  g_mutex_lock (&claims_lock);
  available = !clwrap_set_find (&claims, addresses_of (block), &taken);
  if (available)
    clwrap_set_add (&claims, addresses_of (block));
  g_mutex_unlock (&claims_lock);
  return available;
}

static void
unclaim (const ClwrapBlock *block)
{
  g_mutex_lock (&claims_lock);
  clwrap_set_remove (&claims, addresses_of (block));
  g_mutex_unlock (&claims_lock);
}

gboolean
clwrap_alias_create (ClwrapBlock *block, ClwrapContext *context, GError **error)
{
  cl_mem_flags restrictions = block->read_only ? CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY : 0;
  cl_mem memory;
  cl_int status;

  /* The driver may take its own copy at once, so the memory must be final. */
  if (!clwrap_block_order (block, NULL, FALSE, CLWRAP_EVERYWHERE, error))
    return FALSE;
  if (!claim (block))
    return TRUE;
  memory = clCreateBuffer (context->family->handle, CL_MEM_USE_HOST_PTR | restrictions, block->size,
                           block->host, &status);
  if (status != CL_SUCCESS)
    {
      unclaim (block);
      return clwrap_fail_cl (error, status, "cannot share %zu bytes with the device", block->size);
    }
  clwrap_block_set_memory (block, memory);
  block->windows = g_ptr_array_new ();
  return TRUE;
}

static cl_int
map_span (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, ClwrapAccess access,
          guint64 *serial)
{
  cl_map_flags flags = access == CLWRAP_READ        ? CL_MAP_READ
                       : access == CLWRAP_OVERWRITE ? CL_MAP_WRITE_INVALIDATE_REGION
                                                    : CL_MAP_READ | CL_MAP_WRITE;
  cl_event event = NULL;
  gpointer window;
  cl_int status;

  g_mutex_lock (&queue->lock);
  window = clEnqueueMapBuffer (queue->handle, block->whole.memory, CL_FALSE, flags, span.start,
                               span.end - span.start, 0, NULL, &event, &status);
  if (status == CL_SUCCESS)
    *serial = clwrap_queue_issue (queue, event, NULL, NULL);
  g_mutex_unlock (&queue->lock);
  if (status != CL_SUCCESS)
    return status;
  g_ptr_array_add (block->windows, window);
  if (block->mapped_on == NULL)
    block->mapped_on = clwrap_queue_ref (queue);
  clwrap_block_note (block, queue, *serial, NULL, CLWRAP_EVERYWHERE);
  clwrap_set_add (&block->readable, span);
  block->for_writing = access != CLWRAP_READ;
  return CL_SUCCESS;
}

static cl_int
unmap_last (ClwrapBlock *block, ClwrapQueue *queue)
{
  static const ClwrapSpanSet nothing;
  cl_event event = NULL;
  guint64 serial = 0;
  cl_int status;

  g_mutex_lock (&queue->lock);
  status = clEnqueueUnmapMemObject (
      queue->handle, block->whole.memory, block->windows->pdata[block->windows->len - 1], 0, NULL,
      block->event_credit > 0 || clwrap_n_contexts > 1 ? &event : NULL);
  if (status == CL_SUCCESS)
    serial = clwrap_queue_issue (queue, event, NULL, NULL);
  g_mutex_unlock (&queue->lock);
  if (status != CL_SUCCESS)
    return status;
  clwrap_block_note (block, queue, serial, &nothing, CLWRAP_EVERYWHERE);
  g_ptr_array_remove_index (block->windows, block->windows->len - 1);
  if (block->for_writing && block->readable.total > 0)
    {
      g_clear_pointer (&block->handover.queue, clwrap_queue_unref);
      block->handover = (ClwrapHandover){ clwrap_queue_ref (queue), serial };
    }
  block->for_writing = FALSE;
  clwrap_set_clear (&block->readable);
  return CL_SUCCESS;
}

static gboolean
unmap_all (ClwrapBlock *block, ClwrapQueue *queue, GError **error)
{
  cl_int status = CL_SUCCESS;

  /* Another device may still be copying out of a window. */
  if (block->windows->len > 0 && !clwrap_block_order (block, queue, TRUE, CLWRAP_EVERYWHERE, error))
    return FALSE;
  while (status == CL_SUCCESS && block->windows->len > 0)
    status = unmap_last (block, queue);
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "cannot unmap the array");
}

/* Maps the part of span that is not readable yet, or for writing the whole block. */
static gboolean
map (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, ClwrapAccess access, GError **error)
{
  g_auto (ClwrapSpanSet) missing = { 0 };
  gboolean writes = access != CLWRAP_READ;
  cl_int status = CL_SUCCESS;
  guint64 serial = 0;

  if (((writes || block->for_writing) && !unmap_all (block, queue, error))
      || !clwrap_block_order (block, queue, writes, CLWRAP_EVERYWHERE, error))
    return FALSE;
  if (writes && span.end - span.start < block->size)
    access = CLWRAP_READ_WRITE;
  if (writes || block->windows->len >= MAX_WINDOWS)
    span = (ClwrapSpan){ 0, block->size };
  clwrap_set_add (&missing, span);
  clwrap_set_remove_set (&missing, &block->readable);
  CLWRAP_FOR_SPANS (part, &missing)
    if (status == CL_SUCCESS)
      status = map_span (block, queue, part, access, &serial);

  if (!clwrap_queue_wait (queue, serial, error))
    {
      /* The new windows may show anything. */
      clwrap_set_clear (&block->readable);
      unmap_all (block, queue, NULL);
      return FALSE;
    }
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "cannot map the array");
}

/* Makes good an unmap that failed.  A driver that keeps a copy of the memory has then missed what
 * the host wrote, and the next map would bring back the old bytes.  Mapping them for overwriting
 * brings back nothing, and the next unmap hands them over again. */
static gboolean
mend (ClwrapBlock *block, ClwrapQueue *queue, GError **error)
{
  ClwrapHandover *handover = &block->handover;
  ClwrapSpan all = { 0, block->size };
  gboolean ended, failed;

  if (handover->queue == NULL)
    return TRUE;
  /* Read first: a failure is on record before its commands count as ended. */
  ended = handover->serial <= handover->queue->ended;
  failed = clwrap_queue_has_failed (handover->queue, handover->serial, handover->serial);
  if (failed && !clwrap_alias_is_open (block, all, TRUE)
      && !map (block, queue, all, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (ended || failed)
    g_clear_pointer (&handover->queue, clwrap_queue_unref);
  return TRUE;
}

gboolean
clwrap_alias_open (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, ClwrapAccess access,
                   GError **error)
{
  return mend (block, queue, error)
         && (clwrap_alias_is_open (block, span, access != CLWRAP_READ)
             || map (block, queue, span, access, error));
}

gboolean
clwrap_alias_close (ClwrapBlock *block, ClwrapQueue *queue, gboolean writes, GError **error)
{
  return mend (block, queue, error)
         && ((!writes && !block->for_writing) || unmap_all (block, queue, error));
}

void
clwrap_alias_destroy (ClwrapBlock *block)
{
  if (!clwrap_alias_exists (block))
    return;
  for (guint i = 0; i < block->n_uses; i++)
    clwrap_queue_wait (block->uses[i].queue, block->uses[i].last, NULL);
  if (block->windows->len > 0)
    {
      /* The buffer is about to go, so a refusal gets its second chance now. */
      if (!unmap_all (block, block->mapped_on, NULL))
        unmap_all (block, block->mapped_on, NULL);
      clwrap_queue_wait (block->mapped_on, clwrap_block_conflict (block, block->mapped_on, TRUE),
                         NULL);
    }
  block->for_writing = FALSE;
  clwrap_set_clear (&block->readable);
  g_clear_pointer (&block->handover.queue, clwrap_queue_unref);
  g_clear_pointer (&block->windows, g_ptr_array_unref);
  g_clear_pointer (&block->mapped_on, clwrap_queue_unref);
  clwrap_block_set_memory (block, NULL);
  unclaim (block);
}
