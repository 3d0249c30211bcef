/* Making and applying patches. */
#include "memory-object/patch.h"

#include "memory-object/host-copy.h"
#include "memory-object/sharing.h"
#include "memory-object/transfer.h"
#include "profiling/counters.h"

/* A host that writes in more places than this between two launches is better off waiting once. */
#define MAX_PATCHES 16

#define FOR_PATCHES(patch, storage)                     \
  CLWRAP_FOR_COPIES (patch, &(storage)->partial_copies) \
    if (patch->block->kind == CLWRAP_BLOCK_PATCH)

guint
clwrap_patches_count (const ClwrapStorage *storage)
{
  guint count = 0;

  FOR_PATCHES (patch, storage)
    count++;
  return count;
}

/* A patch stays until its copy into the shared memory has ended well. */
static void
remove_spent_patches (const ClwrapAttempt *attempt, ClwrapStorage *storage)
{
  FOR_PATCHES (patch, storage)
    {
      if (clwrap_set_is_empty (&patch->holder.current)
          || (clwrap_block_is_idle (patch->block) && attempt->failures == clwrap_n_failures
              && clwrap_set_covers (&storage->host.holder.current, &patch->holder.current)))
        clwrap_storage_remove_copy (patch);
    }
}

static gboolean
is_shared_and_busy (const ClwrapBlock *block)
{
  return clwrap_block_is_shared (block) && !block->sharing->for_writing
         && !clwrap_block_is_idle (block);
}

gboolean
clwrap_patch_try_write (ClwrapAttempt *attempt, const ClwrapRequest *request, const ClwrapBox *box,
                        gconstpointer data)
{
  ClwrapStorage *storage = request->array->storage;
  ClwrapContext *context = storage->host.context;
  gsize size = clwrap_box_size (box);
  ClwrapCopy *patch;
  cl_mem memory;

  if (size > CLWRAP_SMALL_COPY || !is_shared_and_busy (storage->host.block)
      || !clwrap_attempt_is_alone (attempt, storage))
    return FALSE;
  remove_spent_patches (attempt, storage);
  if (clwrap_patches_count (storage) >= MAX_PATCHES
      || (memory = clCreateBuffer (context->family->handle, CL_MEM_COPY_HOST_PTR, size,
                                   (gpointer) data, NULL))
             == NULL)
    return FALSE;
  clwrap_count (context, CLWRAP_COUNTER_ALLOCATIONS, 1);
  patch = clwrap_storage_add_copy (storage, context, box,
                                   clwrap_block_new (CLWRAP_BLOCK_PATCH, size, NULL, memory));
  clwrap_coherence_write (&storage->coherence, &patch->holder, box, clwrap_request_bytes (request));
  return TRUE;
}

gboolean
clwrap_patches_apply (ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  ClwrapStorage *storage = request->array->storage;

  FOR_PATCHES (patch, storage)
    {
      g_auto (ClwrapByteSet) kept =
          clwrap_set_difference (&patch->holder.current, clwrap_request_bytes (request));

      if (!clwrap_transfer_fetch (attempt, &storage->host, clwrap_copy_extent (patch), &kept))
        return FALSE;
    }
  return TRUE;
}
