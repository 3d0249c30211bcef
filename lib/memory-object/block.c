#include "memory-object/block.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "base/error.h"

#define PAGE 4096
#define HUGE_PAGE ((gsize) 2 << 20)
/* From this size on, host memory comes straight from the kernel, zeroed as it is touched. */
#define MAP_THRESHOLD ((gsize) 128 << 10)

typedef struct
{
  gsize offset, size;
  ClwrapHandle handle;
} Part;

static _Atomic guint64 pinned_bytes;

guint64
clwrap_host_memory_size (void)
{
  static _Atomic guint64 size;
  struct sysinfo info;

  if (size == 0)
    size = sysinfo (&info) == 0 ? ((guint64) info.totalram + info.totalswap) * info.mem_unit
                                : G_MAXUINT64;
  return size;
}

static ClwrapHandle
new_handle (cl_mem memory)
{
  static _Atomic guint64 last_id;

  return (ClwrapHandle){ memory, ++last_id };
}

ClwrapBlock *
clwrap_block_new (ClwrapBlockKind kind, gsize size, gpointer host, cl_mem memory)
{
  ClwrapBlock *block = g_new0 (ClwrapBlock, 1);

  block->kind = kind;
  block->size = size;
  block->host = host;
  block->whole = new_handle (memory);
  return block;
}

static gsize
mapped_size (gsize size)
{
  return size < HUGE_PAGE ? size : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Huge pages make the first touch five times cheaper, and need an aligned address. */
static gpointer
map_pages (gsize size)
{
  gsize slack = size < HUGE_PAGE ? 0 : HUGE_PAGE;
  guchar *base =
      mmap (NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gsize lead;

  if (base == MAP_FAILED)
    return NULL;
  if (slack == 0)
    return base;
  lead = -(guintptr) base % HUGE_PAGE;
  if (lead > 0)
    munmap (base, lead);
  munmap (base + lead + size, slack - lead);
  madvise (base + lead, size, MADV_HUGEPAGE);
  return base + lead;
}

ClwrapBlock *
clwrap_block_new_host (gsize size, GError **error)
{
  gpointer memory = NULL;

  if (size >= MAP_THRESHOLD)
    memory = map_pages (mapped_size (size));
  else if (posix_memalign (&memory, PAGE, size) == 0)
    memset (memory, 0, size);
  if (memory == NULL)
    {
      clwrap_set_error (error, CLWRAP_ERROR_NO_MEMORY, "cannot allocate %zu bytes on the host",
                        size);
      return NULL;
    }
  return clwrap_block_new (CLWRAP_BLOCK_HOST, size, memory, NULL);
}

ClwrapBlock *
clwrap_block_new_pinned (ClwrapFamily *family, gsize size)
{
  ClwrapQueue *queue = clwrap_family_get_transfer_queue (family, CLWRAP_DOWN, NULL);
  ClwrapBlock *block;
  cl_int status;

  if (queue == NULL || pinned_bytes + size > clwrap_host_memory_size () / 4)
    return NULL;
  block = clwrap_block_new (CLWRAP_BLOCK_PINNED, size, NULL, NULL);
  block->mapped_on = clwrap_queue_ref (queue);
  pinned_bytes += size;
  block->pinned = clCreateBuffer (family->handle, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
  if (status == CL_SUCCESS)
    block->host =
        clEnqueueMapBuffer (queue->handle, block->pinned, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                            0, size, 0, NULL, NULL, &status);
  if (status != CL_SUCCESS)
    g_clear_pointer (&block, clwrap_block_free);
  return block;
}

static void
free_pinned (ClwrapBlock *block)
{
  if (block->host != NULL)
    {
      clEnqueueUnmapMemObject (block->mapped_on->handle, block->pinned, block->host, 0, NULL, NULL);
      clFlush (block->mapped_on->handle);
    }
  g_clear_pointer (&block->pinned, clReleaseMemObject);
  clwrap_queue_unref (block->mapped_on);
  pinned_bytes -= block->size;
}

static void
drop_use (ClwrapBlock *block, guint index)
{
  clwrap_queue_unref (block->uses[index].queue);
  clwrap_set_clear (&block->uses[index].written);
  block->uses[index] = block->uses[--block->n_uses];
}

void
clwrap_block_free (ClwrapBlock *block)
{
  while (block->n_uses > 0)
    {
      if (block->host != NULL)
        clwrap_queue_wait (block->uses[0].queue, block->uses[0].last, NULL);
      drop_use (block, 0);
    }
  clwrap_block_set_memory (block, NULL);
  if (block->kind == CLWRAP_BLOCK_PINNED)
    free_pinned (block);
  else if (block->kind == CLWRAP_BLOCK_HOST && block->size >= MAP_THRESHOLD)
    munmap (block->host, mapped_size (block->size));
  else if (block->kind == CLWRAP_BLOCK_HOST)
    free (block->host);
  g_clear_pointer (&block->parts, g_array_unref);
  g_free (block->uses);
  g_free (block);
}

void
clwrap_block_set_memory (ClwrapBlock *block, cl_mem memory)
{
  clwrap_block_trim_parts (block, 0);
  if (block->whole.memory != NULL)
    clReleaseMemObject (block->whole.memory);
  block->whole = new_handle (memory);
}

gboolean
clwrap_block_get_part (ClwrapBlock *block, gsize offset, gsize size, ClwrapHandle *handle,
                       GError **error)
{
  cl_buffer_region region = { offset, size };
  Part part = { offset, size, { NULL, 0 } };
  cl_int status;

  if (block->parts == NULL)
    block->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  for (guint i = block->parts->len; part.handle.memory == NULL && i-- > 0;)
    if (g_array_index (block->parts, Part, i).offset == offset
        && g_array_index (block->parts, Part, i).size == size)
      {
        part = g_array_index (block->parts, Part, i);
        g_array_remove_index (block->parts, i);
      }
  if (part.handle.memory == NULL)
    {
      part.handle = new_handle (clCreateSubBuffer (block->whole.memory, 0,
                                                   CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
      if (status != CL_SUCCESS)
        return clwrap_fail_cl (error, status, "cannot make a buffer for a view");
    }
  g_array_append_val (block->parts, part);
  *handle = part.handle;
  return TRUE;
}

static void
release_part (ClwrapBlock *block, guint index)
{
  const Part *part = &g_array_index (block->parts, Part, index);

  block->released.start =
      block->released.end > 0 ? MIN (block->released.start, part->offset) : part->offset;
  block->released.end = MAX (block->released.end, part->offset + part->size);
  clReleaseMemObject (part->handle.memory);
  g_array_remove_index (block->parts, index);
}

void
clwrap_block_trim_parts (ClwrapBlock *block, guint keep)
{
  while (block->parts != NULL && block->parts->len > keep)
    release_part (block, 0);
}

static gboolean
spans_meet (ClwrapSpan a, ClwrapSpan b)
{
  return a.start < b.end && b.start < a.end;
}

gboolean
clwrap_block_clear_way (ClwrapBlock *block, ClwrapSpan span, GError **error)
{
  for (guint i = block->parts != NULL ? block->parts->len : 0; i-- > 0;)
    {
      const Part *part = &g_array_index (block->parts, Part, i);

      if (part->offset == span.start && part->size == span.end - span.start)
        return TRUE;
      if (!spans_meet (span, (ClwrapSpan){ part->offset, part->offset + part->size }))
        continue;
      if (!clwrap_block_order (block, NULL, TRUE, CLWRAP_EVERYWHERE, error))
        return FALSE;
      release_part (block, i);
    }
  if (!spans_meet (span, block->released))
    return TRUE;
  if (!clwrap_block_order (block, NULL, TRUE, CLWRAP_EVERYWHERE, error))
    return FALSE;
  block->released = (ClwrapSpan){ 0, 0 };
  return TRUE;
}

static ClwrapUse *
find_use (const ClwrapBlock *block, const ClwrapQueue *queue)
{
  for (guint i = 0; i < block->n_uses; i++)
    if (block->uses[i].queue == queue)
      return &block->uses[i];
  return NULL;
}

ClwrapUse *
clwrap_block_note (ClwrapBlock *block, ClwrapQueue *queue, guint64 serial,
                   const ClwrapSpanSet *written, ClwrapSpan reach)
{
  ClwrapUse *use = find_use (block, queue);

  if (use == NULL)
    {
      block->uses = g_renew (ClwrapUse, block->uses, block->n_uses + 1);
      use = &block->uses[block->n_uses++];
      *use = (ClwrapUse){ .queue = clwrap_queue_ref (queue) };
    }
  if (use->last > queue->ended)
    reach = (ClwrapSpan){ MIN (reach.start, use->reach.start), MAX (reach.end, use->reach.end) };
  use->reach = reach;
  use->last = serial;
  if (written != NULL)
    {
      if (use->written.total == 0)
        use->first_write = serial;
      use->last_write = serial;
      clwrap_set_add_set (&use->written, written);
    }
  return use;
}

static gboolean
writes_failed (const ClwrapUse *use)
{
  return use->written.total > 0
         && clwrap_queue_has_failed (use->queue, use->first_write, use->last_write);
}

void
clwrap_block_settle (ClwrapBlock *block, ClwrapSpanSet *current)
{
  for (guint i = block->n_uses; i-- > 0;)
    {
      ClwrapUse *use = &block->uses[i];
      /* Read first: a failure is on record before its commands count as ended. */
      guint64 ended = use->queue->ended;
      gboolean failed = writes_failed (use);

      if (failed)
        clwrap_set_remove_set (current, &use->written);
      if (failed || use->last_write <= ended)
        clwrap_set_clear (&use->written);
      /* The last one stays, since the same queue is likely to come again. */
      if (use->last <= ended && block->n_uses > 1)
        drop_use (block, i);
    }
}

guint64
clwrap_block_conflict (const ClwrapBlock *block, const ClwrapQueue *queue, gboolean writes)
{
  const ClwrapUse *use = find_use (block, queue);

  return use == NULL ? 0 : writes ? use->last : use->last_write;
}

gboolean
clwrap_block_order (ClwrapBlock *block, ClwrapQueue *queue, gboolean writes, ClwrapSpan reach,
                    GError **error)
{
  for (guint i = 0; i < block->n_uses; i++)
    {
      ClwrapUse *use = &block->uses[i];
      guint64 serial = writes ? use->last : use->last_write;
      gboolean apart = block->whole.memory == NULL && !spans_meet (use->reach, reach);

      if (use->queue == queue || apart)
        continue;
      if (serial > use->queue->ended)
        {
          if (serial < use->queue->issued)
            block->event_credit = CLWRAP_EVENT_CREDIT;
          if (queue != NULL && queue->context == use->queue->context
                  ? !clwrap_queue_follow (queue, use->queue, serial, error)
                  : !clwrap_queue_wait (use->queue, serial, error))
            return FALSE;
        }
      /* Another thread may have been the one to meet the failure. */
      if (writes_failed (use))
        return clwrap_fail (error, CLWRAP_ERROR_DATA_LOST,
                            "a command that was writing the array failed on the device");
    }
  return TRUE;
}

gboolean
clwrap_block_is_idle (ClwrapBlock *block)
{
  for (guint i = 0; i < block->n_uses; i++)
    if (block->uses[i].last > block->uses[i].queue->ended)
      return FALSE;
  return TRUE;
}
