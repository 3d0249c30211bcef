/* The buffer over shared host memory, and the commands that map and unmap it. */
#include "memory-object/sharing.h"

#include "base/error.h"
#include "command/retry.h"

/* Past this many windows the host is evidently working all over the block, and gets all of it. */
#define MAX_WINDOWS 16

/* The addresses that have a buffer over them.  Two buffers over one byte are undefined. */
static ClwrapLock addresses_lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static ClwrapByteSet shared_addresses;

static ClwrapSpan
addresses_of (const ClwrapBlock *block)
{
  return (ClwrapSpan){ (gsize) block->host, (gsize) block->host + block->size };
}

static gboolean
register_addresses (const ClwrapBlock *block)
{
  CLWRAP_LOCK_SCOPE (&addresses_lock);
  if (clwrap_set_meets_span (&shared_addresses, addresses_of (block)))
    return FALSE;
  clwrap_set_add_span (&shared_addresses, addresses_of (block));
  return TRUE;
}

static void
unregister_addresses (const ClwrapBlock *block)
{
  CLWRAP_LOCK_SCOPE (&addresses_lock);
  clwrap_set_remove_span (&shared_addresses, addresses_of (block));
}

static void
window_clear (gpointer window)
{
  clwrap_queue_unref (((ClwrapWindow *) window)->map.queue);
}

static gsize
size_unit (const ClwrapDevice *device)
{
  return device->quirks & CLWRAP_QUIRK_SHARES_WHOLE_CACHE_LINES ? CLWRAP_CACHE_LINE : 1;
}

gboolean
clwrap_sharing_is_possible (const ClwrapBlock *block, const ClwrapDevice *device)
{
  /* The library's own memory has room for the buffer to be rounded up. */
  return block->kind != CLWRAP_BLOCK_PINNED
         && (guintptr) block->host % device->number[CLWRAP_DEVICE_ALIGNMENT] == 0
         && (block->kind == CLWRAP_BLOCK_HOST || block->size % size_unit (device) == 0);
}

gboolean
clwrap_sharing_begin (ClwrapBlock *block, ClwrapFamily *family, GError **error)
{
  cl_mem_flags restrictions = block->read_only ? CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY : 0;
  gsize size = block->size + -block->size % size_unit (family->device);
  cl_mem memory;
  cl_int status;

  if (!register_addresses (block))
    return TRUE;
  memory = clCreateBuffer (family->handle, CL_MEM_USE_HOST_PTR | restrictions, size, block->host,
                           &status);
  if (status != CL_SUCCESS)
    {
      unregister_addresses (block);
      return clwrap_fail_cl (error, status, "cannot share %zu bytes with the device", block->size);
    }
  clwrap_block_set_memory (block, memory);
  block->sharing = g_new0 (ClwrapSharing, 1);
  block->sharing->windows = g_array_new (FALSE, FALSE, sizeof (ClwrapWindow));
  g_array_set_clear_func (block->sharing->windows, window_clear);
  return TRUE;
}

static gboolean
has_failed (ClwrapQueuePoint command)
{
  return clwrap_queue_has_failed (command.queue, command.serial, command.serial);
}

void
clwrap_sharing_check_failures (ClwrapSharing *sharing)
{
  for (guint i = 0; i < sharing->windows->len; i++)
    if (has_failed (g_array_index (sharing->windows, ClwrapWindow, i).map))
      clwrap_set_clear (&sharing->open);
  if (sharing->write_unmap.queue != NULL && has_failed (sharing->write_unmap))
    {
      sharing->write_unmap_failed = TRUE;
      g_clear_pointer (&sharing->write_unmap.queue, clwrap_queue_unref);
    }
}

gboolean
clwrap_sharing_is_open (const ClwrapSharing *sharing, ClwrapSpan span, gboolean writes)
{
  ClwrapByteSet wanted = clwrap_set_of_span (span);

  return (!writes || sharing->for_writing) && clwrap_set_covers (&sharing->open, &wanted);
}

static cl_int
map_window (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, cl_map_flags flags)
{
  ClwrapCommand map = { .kind = CLWRAP_COMMAND_MAP,
                        .to = { .memory = block->whole.memory, .origin = { span.start } },
                        .size = { span.end - span.start },
                        .map_flags = flags,
                        .wants_event = TRUE };
  ClwrapWindow window = { .span = span };
  cl_int status = clwrap_queue_submit_one (queue, &map, &window.map.serial);

  if (status != CL_SUCCESS)
    return status;
  window.address = map.to.host;
  window.map.queue = clwrap_queue_ref (queue);
  g_array_append_val (block->sharing->windows, window);
  clwrap_block_add_use (block, window.map, NULL, NULL);
  clwrap_set_add_span (&block->sharing->open, span);
  block->sharing->for_writing = flags != CL_MAP_READ;
  return CL_SUCCESS;
}

cl_int
clwrap_sharing_map (ClwrapBlock *block, ClwrapQueue *queue, ClwrapSpan span, gboolean writes,
                    gboolean keeps_host_bytes)
{
  const ClwrapSpan all = { 0, block->size };
  g_auto (ClwrapByteSet) missing =
      clwrap_set_of_span (block->sharing->windows->len < MAX_WINDOWS ? span : all);
  cl_int status = CL_SUCCESS;

  if (writes)
    return map_window (block, queue, all,
                       keeps_host_bytes ? CL_MAP_WRITE_INVALIDATE_REGION
                                        : CL_MAP_READ | CL_MAP_WRITE);
  clwrap_set_remove (&missing, &block->sharing->open);
  CLWRAP_FOR_RUNS (run, &missing, 0, G_MAXSIZE)
    if (status == CL_SUCCESS)
      status = map_window (block, queue, (ClwrapSpan){ run.start, run.end }, CL_MAP_READ);
  return status;
}

cl_int
clwrap_sharing_unmap (ClwrapBlock *block, ClwrapQueue *queue)
{
  static const ClwrapByteSet nothing;
  ClwrapSharing *sharing = block->sharing;

  for (guint i = sharing->windows->len; i-- > 0;)
    {
      ClwrapCommand unmap = {
        .kind = CLWRAP_COMMAND_UNMAP,
        .to = { .memory = block->whole.memory,
                .host = g_array_index (sharing->windows, ClwrapWindow, i).address },
      };
      ClwrapQueuePoint command = { .queue = queue };
      cl_int status = clwrap_queue_submit_one (queue, &unmap, &command.serial);

      if (status != CL_SUCCESS)
        return status;
      /* To other queues it is a write, though its failure loses no byte. */
      clwrap_block_add_use (block, command, &nothing, NULL);
      g_array_remove_index (sharing->windows, i);
      if (sharing->for_writing && !clwrap_set_is_empty (&sharing->open))
        {
          g_clear_pointer (&sharing->write_unmap.queue, clwrap_queue_unref);
          sharing->write_unmap = (ClwrapQueuePoint){ clwrap_queue_ref (queue), command.serial };
          sharing->write_unmap_failed = FALSE;
        }
      sharing->for_writing = FALSE;
      clwrap_set_clear (&sharing->open);
    }
  return CL_SUCCESS;
}

void
clwrap_sharing_end (ClwrapBlock *block)
{
  ClwrapRetry retry = { 0 };
  ClwrapSharing *sharing;

  if (!clwrap_block_is_shared (block))
    return;
  sharing = block->sharing;
  clwrap_block_wait (block);
  while (
      sharing->windows->len > 0
      && clwrap_sharing_unmap (block, g_array_index (sharing->windows, ClwrapWindow, 0).map.queue)
             != CL_SUCCESS
      && clwrap_retry_after_refusal (&retry))
    ;
  clwrap_block_wait (block);
  g_array_unref (sharing->windows);
  clwrap_set_clear (&sharing->open);
  g_clear_pointer (&sharing->write_unmap.queue, clwrap_queue_unref);
  g_clear_pointer (&block->sharing, g_free);
  clwrap_block_set_memory (block, NULL);
  unregister_addresses (block);
}
