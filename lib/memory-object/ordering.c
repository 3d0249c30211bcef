/* Barriers, waits, maps and unmaps between one access to a copy and the next. */
#include "memory-object/ordering.h"

#include "base/error.h"
#include "memory-object/sharing.h"

static ClwrapQueuePoint
find_conflict (ClwrapCopy *copy, guint index, gboolean writes, const ClwrapByteSet *bytes)
{
  const ClwrapUse *use = &copy->block->uses.items[index];

  clwrap_assert_locked (&copy->storage->lock);
  return (ClwrapQueuePoint){ use->queue, clwrap_use_find_conflict (use, writes, bytes) };
}

/* Adds the waits for conflicting commands that queue, which may be NULL, cannot follow. */
static void
add_waits (ClwrapAttempt *attempt, ClwrapCopy *copy, const ClwrapQueue *queue, gboolean writes,
           const ClwrapByteSet *bytes)
{
  for (guint i = 0; i < copy->block->uses.count; i++)
    {
      ClwrapQueuePoint conflict = find_conflict (copy, i, writes, bytes);

      if (conflict.queue == queue || conflict.serial == 0)
        continue;
      g_assert (conflict.queue != NULL);
      if (clwrap_queue_has_later_task (conflict.queue, conflict.serial))
        clwrap_storage_note_early_wait (copy->storage, conflict.queue);
      if (queue == NULL || queue->context != conflict.queue->context)
        clwrap_attempt_add_wait (attempt, conflict);
    }
}

gboolean
clwrap_order_after_uses (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapQueue *queue,
                         gboolean writes, const ClwrapByteSet *bytes)
{
  add_waits (attempt, copy, queue, writes, bytes);
  for (guint i = 0; queue != NULL && attempt->waits == NULL && i < copy->block->uses.count; i++)
    {
      ClwrapQueuePoint conflict = find_conflict (copy, i, writes, bytes);
      gboolean has_failed;
      cl_int status;

      if (conflict.queue == queue || conflict.serial <= conflict.queue->ended)
        continue;
      if ((status = clwrap_queue_follow (queue, conflict, &has_failed)) != CL_SUCCESS)
        return clwrap_fail_cl (&attempt->error, status, "cannot order two queues");
      if (has_failed)
        clwrap_attempt_add_wait (attempt, conflict);
    }
  return clwrap_attempt_check_waits (attempt);
}

gboolean
clwrap_order_after_downloads (ClwrapAttempt *attempt, ClwrapCopy *copy, const ClwrapByteSet *bytes,
                              const ClwrapQueue *except)
{
  for (guint i = 0; i < copy->block->uses.count; i++)
    {
      ClwrapQueuePoint download = find_conflict (copy, i, FALSE, bytes);

      if (download.queue != except && !clwrap_set_is_empty (&copy->block->uses.items[i].host_bytes))
        clwrap_attempt_add_wait (attempt, download);
    }
  return clwrap_attempt_check_waits (attempt);
}

static gboolean
has_unrelated_work (const ClwrapCopy *copy, ClwrapQueue *launches, gboolean writes)
{
  guint64 needed = 0;

  for (guint i = 0; i < copy->block->uses.count; i++)
    if (copy->block->uses.items[i].queue == launches)
      needed = MAX (needed, clwrap_use_find_conflict (&copy->block->uses.items[i], writes, NULL));
  return clwrap_queue_has_later_task (launches, needed);
}

ClwrapQueue *
clwrap_order_awaited_command (ClwrapAttempt *attempt, ClwrapCopy *copy, gboolean writes,
                              gboolean is_large)
{
  ClwrapQueue *launches = copy->context->queue;

  if (!is_large && !has_unrelated_work (copy, launches, writes))
    return clwrap_order_after_uses (attempt, copy, launches, writes, NULL) ? launches : NULL;
  if (!clwrap_order_after_uses (attempt, copy, NULL, writes, NULL))
    return NULL;
  return clwrap_family_get_queue (copy->context->family, CLWRAP_QUEUE_IMMEDIATE, &attempt->error);
}

static void
add_window_waits (ClwrapAttempt *attempt, const ClwrapSharing *sharing, ClwrapSpan span)
{
  for (guint i = 0; i < sharing->windows->len; i++)
    {
      const ClwrapWindow *window = &g_array_index (sharing->windows, ClwrapWindow, i);

      if (clwrap_spans_meet (window->span, span))
        clwrap_attempt_add_wait (attempt, window->map);
    }
}

/* The commands that the unmap conflicts with must have been ordered before it. */
static gboolean
unmap (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapQueue *queue)
{
  ClwrapBlock *block = copy->block;
  cl_int status;

  /* Whether the host's memory is to be trusted depends on how the map for writing has ended. */
  if (block->sharing->for_writing
      || (copy->context->device->quirks & CLWRAP_QUIRK_UNMAPS_ONLY_ENDED_MAPS))
    add_window_waits (attempt, block->sharing, (ClwrapSpan){ 0, block->size });
  if (!clwrap_attempt_check_waits (attempt))
    return FALSE;
  return (status = clwrap_sharing_unmap (block, queue)) == CL_SUCCESS
         || clwrap_fail_cl (&attempt->error, status, "cannot unmap the array");
}

static gboolean
has_failed_window (const ClwrapSharing *sharing)
{
  return sharing->windows->len > 0 && clwrap_set_is_empty (&sharing->open);
}

static ClwrapQueue *
order_map (ClwrapAttempt *attempt, ClwrapCopy *copy, gboolean writes)
{
  ClwrapQueue *queue;

  if (!clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_BACKGROUND))
    return clwrap_order_awaited_command (attempt, copy, writes, FALSE);
  queue = clwrap_family_get_queue (copy->context->family, CLWRAP_QUEUE_DOWNLOADS, &attempt->error);
  return queue != NULL && clwrap_order_after_uses (attempt, copy, queue, writes, NULL) ? queue
                                                                                       : NULL;
}

gboolean
clwrap_order_start_map (ClwrapAttempt *attempt, ClwrapCopy *copy, const ClwrapByteSet *bytes,
                        ClwrapHostUse use)
{
  ClwrapBlock *block = copy->block;
  ClwrapSharing *sharing = block->sharing;
  gboolean writes, unmaps, keeps_host_bytes;
  ClwrapQueue *queue;
  cl_int status;

  if (sharing == NULL)
    return TRUE;
  clwrap_sharing_check_failures (sharing);
  if (clwrap_sharing_is_open (sharing, clwrap_set_bounds (bytes), use != CLWRAP_HOST_READS))
    return TRUE;

  keeps_host_bytes = sharing->write_unmap_failed
                     || (use == CLWRAP_HOST_HAS_WRITTEN && clwrap_set_size (bytes) == block->size);
  writes = use != CLWRAP_HOST_READS || keeps_host_bytes;
  unmaps = writes || has_failed_window (sharing);
  if ((queue = order_map (attempt, copy, unmaps)) == NULL
      || !clwrap_attempt_check_queue (attempt, queue) || (unmaps && !unmap (attempt, copy, queue)))
    return FALSE;
  status = clwrap_sharing_map (block, queue, clwrap_set_bounds (bytes), writes, keeps_host_bytes);
  return status == CL_SUCCESS || clwrap_fail_cl (&attempt->error, status, "cannot map the array");
}

void
clwrap_order_add_host_waits (ClwrapAttempt *attempt, ClwrapCopy *copy, const ClwrapByteSet *bytes,
                             gboolean writes)
{
  /* The map is the last to end, so waiting for it first needs no marker for the others. */
  if (clwrap_block_is_shared (copy->block))
    add_window_waits (attempt, copy->block->sharing, clwrap_set_bounds (bytes));
  add_waits (attempt, copy, NULL, writes, bytes);
}

gboolean
clwrap_order_for_host (ClwrapAttempt *attempt, ClwrapCopy *copy, const ClwrapByteSet *bytes,
                       ClwrapHostUse use)
{
  if (!clwrap_order_start_map (attempt, copy, bytes, use))
    return FALSE;
  clwrap_order_add_host_waits (attempt, copy, bytes, use != CLWRAP_HOST_READS);
  return clwrap_attempt_check_waits (attempt);
}

gboolean
clwrap_order_for_device (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapQueue *queue,
                         gboolean writes)
{
  ClwrapBlock *block = copy->block;
  ClwrapSharing *sharing = block->sharing;

  if (sharing != NULL)
    {
      ClwrapByteSet all = clwrap_set_of_span ((ClwrapSpan){ 0, copy->storage->size });

      /* After a failed unmap, another window for writing gives the device the host's bytes again.
       */
      clwrap_sharing_check_failures (sharing);
      if (sharing->write_unmap_failed
          && !clwrap_order_for_host (attempt, copy, &all, CLWRAP_HOST_WRITES))
        return FALSE;
      if (sharing->windows->len > 0 && (writes || sharing->for_writing))
        return clwrap_order_after_uses (attempt, copy, queue, TRUE, NULL)
               && unmap (attempt, copy, queue);
    }
  return clwrap_order_after_uses (attempt, copy, queue, writes, NULL);
}
