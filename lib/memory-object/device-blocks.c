/* The memory of devices' copies.  It stays within the budget, and leaves evicting to its caller. */
#include "memory-object/device-blocks.h"

#include "base/error.h"
#include "memory-object/host-blocks.h"
#include "memory-object/image-format.h"
#include "memory-object/ordering.h"
#include "memory-object/sharing.h"
#include "profiling/counters.h"

gboolean
clwrap_device_blocks_share (ClwrapAttempt *attempt, ClwrapContext *context, ClwrapStorage *storage)
{
  ClwrapCopy *host = &storage->host;

  if (!clwrap_host_blocks_allocate (attempt, storage, context))
    return FALSE;
  if (clwrap_block_is_shared (host->block))
    return TRUE;
  if (!clwrap_order_after_uses (attempt, host, NULL, FALSE, NULL)
      || !clwrap_sharing_begin (host->block, context->family, &attempt->error))
    return FALSE;
  if (clwrap_block_is_shared (host->block))
    {
      clwrap_count (context, CLWRAP_COUNTER_ALLOCATIONS, 1);
      clwrap_copy_set_context (host, context);
      host->holder.site = context->family;
    }
  return TRUE;
}

static ClwrapBlock *
create_block (ClwrapAttempt *attempt, ClwrapContext *context, const ClwrapImageShape *image,
              gsize size)
{
  ClwrapHeap *heap = clwrap_heap_of (context->family);
  cl_mem memory;
  cl_int status;

  if (!clwrap_heap_reserve (heap, size))
    {
      attempt->room = size;
      clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_BUDGET);
      return NULL;
    }
  memory = image != NULL
               ? clwrap_image_shape_create (image, context, &status)
               : clCreateBuffer (context->family->handle, CL_MEM_READ_WRITE, size, NULL, &status);
  if (status != CL_SUCCESS)
    {
      clwrap_heap_unreserve (heap, size);
      clwrap_set_cl_error (&attempt->error, status, "cannot allocate %zu bytes on the device",
                           size);
      return NULL;
    }
  clwrap_count (context, CLWRAP_COUNTER_ALLOCATIONS, 1);
  return clwrap_block_new (image != NULL ? CLWRAP_BLOCK_IMAGE : CLWRAP_BLOCK_BUFFER, size, NULL,
                           memory);
}

ClwrapCopy *
clwrap_device_blocks_add_copy (ClwrapAttempt *attempt, ClwrapContext *context,
                               ClwrapStorage *storage, const ClwrapBox *extent, gboolean as_image)
{
  gsize size = clwrap_box_size (extent);
  /* A pooled block may be larger than asked, for which there is no room when memory is short. */
  ClwrapBlock *block =
      !as_image && !attempt->views_only
          ? clwrap_heap_reuse (clwrap_heap_of (context->family), CLWRAP_WANT_BUFFER, size)
          : NULL;

  if (block != NULL)
    clwrap_count (context, CLWRAP_COUNTER_POOL_HITS, 1);
  else
    block = create_block (attempt, context, as_image ? storage->image : NULL, size);
  return block != NULL ? clwrap_storage_add_copy (storage, context, extent, block) : NULL;
}
