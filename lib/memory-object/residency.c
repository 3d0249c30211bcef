#include "memory-object/residency.h"

#include "base/error.h"
#include "memory-object/image.h"
#include "profiling/counters.h"

/* Copies for views are kept for the next launch, but not without bound. */
#define MAX_PARTIAL_COPIES 32

static guint64
device_number (const ClwrapContext *context, ClwrapDeviceNumber property)
{
  return context->device->number[property];
}

static gboolean
is_whole (const ClwrapCopy *copy)
{
  return clwrap_region_size (&copy->extent) == copy->storage->size;
}

static gboolean
needs_sub_buffer (const ClwrapRequest *request)
{
  return request->form == CLWRAP_AS_BUFFER
         && request->array->region.width < request->array->storage->size;
}

void
clwrap_residency_plan (ClwrapOperation *operation)
{
  ClwrapQuirks quirks = operation->context->device->quirks;
  ClwrapRequest *first = operation->requests, *end = first + operation->n_requests;

  for (ClwrapRequest *request = first; request < end; request++)
    {
      request->apart = (quirks & CLWRAP_QUIRK_BROKEN_SUB_BUFFERS) && needs_sub_buffer (request);
      if (!(quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS) || !needs_sub_buffer (request))
        continue;
      for (const ClwrapRequest *earlier = first; earlier < request; earlier++)
        request->apart |=
            !earlier->apart && needs_sub_buffer (earlier)
            && clwrap_array_overlap (earlier->array, request->array) == CLWRAP_OVERLAP_PARTIAL;
    }
}

/* Whether a buffer that starts at the logical offset `base` can serve the request in place. */
static gboolean
lies_well (const ClwrapContext *context, const ClwrapRequest *request, gsize base)
{
  const ClwrapRegion *region = &request->array->region;

  return !request->apart && region->rows == 1 && request->form != CLWRAP_AS_IMAGE
         && region->offset >= base
         && (request->form == CLWRAP_AS_SPAN
                 ? (region->offset - base) % CLWRAP_TYPE_SIZE (request->array->type) == 0
                 : (region->offset - base) % device_number (context, CLWRAP_DEVICE_ALIGNMENT) == 0);
}

gboolean
clwrap_residency_may_share (ClwrapContext *context, const ClwrapStorage *storage)
{
  const ClwrapBlock *block = storage->host.block;

  if (storage->host.holder.site != NULL)
    return storage->host.holder.site == context->family;
  if (!clwrap_context_shares_memory (context) || storage->private_devices
      || storage->size > device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION))
    return FALSE;
  /* A device that has all of the array in its own memory keeps to that. */
  for (guint i = 1; i < clwrap_storage_n_copies (storage); i++)
    {
      const ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      if (copy->holder.site == context->family && is_whole (copy) && !clwrap_copy_is_image (copy))
        return FALSE;
    }
  return block == NULL
         || (block->kind != CLWRAP_BLOCK_PINNED
             && (guintptr) block->host % device_number (context, CLWRAP_DEVICE_ALIGNMENT) == 0);
}

static gboolean
would_share (ClwrapContext *context, const ClwrapRequest *request)
{
  return lies_well (context, request, 0)
         && clwrap_residency_may_share (context, request->array->storage);
}

/* May succeed and leave the memory unshared. */
static gboolean
share (ClwrapContext *context, ClwrapStorage *storage, GError **error)
{
  ClwrapCopy *host = &storage->host;

  if (!clwrap_storage_allocate_host (storage, context, error))
    return FALSE;
  if (clwrap_alias_exists (host->block))
    return TRUE;
  if (!clwrap_alias_create (host->block, context, error))
    return FALSE;
  if (clwrap_alias_exists (host->block))
    {
      clwrap_count (context, CLWRAP_COUNTER_ALLOCATIONS, 1);
      clwrap_copy_set_context (host, context);
      host->holder.site = context->family;
    }
  return TRUE;
}

static ClwrapCopy *
find_copy (const ClwrapOperation *operation, const ClwrapRequest *request)
{
  const ClwrapStorage *storage = request->array->storage;
  const ClwrapRegion *region = &request->array->region;
  ClwrapCopy *exact = NULL;

  for (guint i = 1; i < clwrap_storage_n_copies (storage); i++)
    {
      ClwrapCopy *copy = clwrap_storage_copy (storage, i);
      const ClwrapRegion *extent = &copy->extent;

      if (copy->holder.site != operation->context->family
          || clwrap_copy_is_image (copy) != (request->form == CLWRAP_AS_IMAGE))
        continue;
      if (clwrap_region_equal (extent, region))
        exact = copy;
      else if ((!operation->tight || copy->block->kind == CLWRAP_BLOCK_ADOPTED) && extent->rows == 1
               && lies_well (operation->context, request, extent->offset)
               && region->offset + region->width <= extent->offset + extent->width
               && (!copy->block->no_parts || request->form == CLWRAP_AS_SPAN))
        return copy;
    }
  return exact;
}

static gboolean
is_another (gconstpointer holder, gconstpointer other)
{
  return holder != other;
}

/* Removes a device's copy.  What nobody else has goes to the host first. */
static gboolean
evict (ClwrapCopy *copy, GError **error)
{
  ClwrapStorage *storage = copy->storage;
  ClwrapTransfer transfer = { .why.action = "making room" };
  g_auto (ClwrapSpanSet) unique = { 0 };

  clwrap_set_add_set (&unique, &copy->holder.current);
  clwrap_coherence_remove_held (&storage->coherence, &unique, is_another, copy);
  if (unique.total > 0 && !clwrap_transfer_update (&transfer, &storage->host, &unique, error))
    return FALSE;
  clwrap_count (copy->context, CLWRAP_COUNTER_EVICTIONS, 1);
  clwrap_storage_remove_copy (copy);
  return TRUE;
}

static gboolean
holds_lock (const ClwrapOperation *operation, const ClwrapStorage *storage)
{
  for (guint i = 0; i < operation->n_storages; i++)
    if (operation->storages[i] == storage)
      return TRUE;
  return FALSE;
}

static ClwrapCopy *
copy_of (ClwrapResident *resident)
{
  return (ClwrapCopy *) ((guchar *) resident - offsetof (ClwrapCopy, resident));
}

/* Only tries other arrays' locks, since it cannot take them in order. */
static gboolean
claim (ClwrapResident *resident, gpointer data)
{
  ClwrapOperation *operation = data;
  ClwrapCopy *copy = copy_of (resident);

  if (holds_lock (operation, copy->storage))
    return copy->pins == 0;
  if (!g_mutex_trylock (&copy->storage->lock))
    {
      operation->blocked = TRUE;
      return FALSE;
    }
  if (copy->pins == 0)
    return TRUE;
  clwrap_storage_unlock (copy->storage);
  return FALSE;
}

/* *freed gets 0 if there is nothing to evict. */
static gboolean
evict_oldest (ClwrapOperation *operation, gsize *freed, GError **error)
{
  ClwrapResident *victim =
      clwrap_heap_find_victim (clwrap_heap_of (operation->context->family), claim, operation);
  ClwrapStorage *storage;
  gboolean succeeded;

  *freed = 0;
  if (victim == NULL)
    return TRUE;
  storage = copy_of (victim)->storage;
  *freed = copy_of (victim)->block->size;
  clwrap_storage_settle (storage);
  succeeded = evict (copy_of (victim), error);
  if (!holds_lock (operation, storage))
    clwrap_storage_unlock (storage);
  return succeeded;
}

gboolean
clwrap_residency_make_room (ClwrapOperation *operation, guint64 bytes)
{
  ClwrapHeap *heap = clwrap_heap_of (operation->context->family);
  guint64 total = 0;
  gsize freed;

  if (clwrap_heap_drain (heap))
    return TRUE;
  while (total < bytes && evict_oldest (operation, &freed, NULL) && freed > 0)
    total += freed;
  clwrap_heap_drain (heap);
  return total > 0;
}

/* The bytes needed if copies cover just the views, or else whole arrays where they can. */
static guint64
need (const ClwrapOperation *operation, gboolean tight)
{
  guint64 total = 0;

  for (guint i = 0; i < operation->n_requests; i++)
    {
      const ClwrapRequest *request = &operation->requests[i];
      const ClwrapStorage *storage = request->array->storage;
      gboolean whole = !tight && lies_well (operation->context, request, 0);
      const ClwrapCopy *copy = find_copy (operation, request);
      gboolean counted = would_share (operation->context, request)
                         || (copy != NULL && copy->block->kind == CLWRAP_BLOCK_ADOPTED);

      for (guint j = 0; j < i && !counted; j++)
        {
          const ClwrapRequest *earlier = &operation->requests[j];

          counted =
              earlier->array->storage == storage
              && (whole ? lies_well (operation->context, earlier, 0)
                        : clwrap_region_equal (&earlier->array->region, &request->array->region));
        }
      if (!counted)
        total += whole ? storage->size : clwrap_region_size (&request->array->region);
    }
  return total;
}

guint64
clwrap_residency_need (const ClwrapOperation *operation)
{
  return MIN (need (operation, TRUE), need (operation, FALSE));
}

static ClwrapBlock *
create_block (ClwrapContext *context, const ClwrapImageShape *image, gsize size, GError **error)
{
  cl_int status;
  cl_mem memory = image != NULL ? clwrap_image_shape_create (image, context, &status)
                                : clCreateBuffer (context->family->handle, CL_MEM_READ_WRITE, size,
                                                  NULL, &status);

  if (status != CL_SUCCESS)
    {
      clwrap_heap_unreserve (clwrap_heap_of (context->family), size);
      clwrap_set_cl_error (error, status, "cannot allocate %zu bytes on the device", size);
      return NULL;
    }
  clwrap_count (context, CLWRAP_COUNTER_ALLOCATIONS, 1);
  return clwrap_block_new (image != NULL ? CLWRAP_BLOCK_IMAGE : CLWRAP_BLOCK_BUFFER, size, NULL,
                           memory);
}

static ClwrapBlock *
allocate (ClwrapOperation *operation, const ClwrapImageShape *image, gsize size, GError **error)
{
  ClwrapContext *context = operation->context;
  ClwrapHeap *heap = clwrap_heap_of (context->family);

  for (gsize freed = 1; freed > 0;)
    {
      /* A pooled block may be larger than asked, for which a tight fit has no room. */
      ClwrapBlock *block = image == NULL && !operation->tight
                               ? clwrap_heap_reuse (heap, CLWRAP_WANT_BUFFER, size)
                               : NULL;

      if (block != NULL)
        {
          clwrap_count (context, CLWRAP_COUNTER_POOL_HITS, 1);
          return block;
        }
      if (clwrap_heap_reserve (heap, size))
        return create_block (context, image, size, error);
      if (!evict_oldest (operation, &freed, error))
        return NULL;
    }
  clwrap_set_error (error, CLWRAP_ERROR_NO_MEMORY, "no room is left for %zu bytes on the device",
                    size);
  return NULL;
}

/* The copy on this device that can take any of the storage's bytes, if there is or can cheaply be
 * one. */
static ClwrapCopy *
whole_copy (ClwrapContext *context, ClwrapStorage *storage)
{
  ClwrapBlock *block;

  for (guint i = 0; i < clwrap_storage_n_copies (storage); i++)
    {
      ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      if (copy->holder.site == context->family && is_whole (copy))
        return copy;
    }
  if (clwrap_residency_may_share (context, storage))
    return !clwrap_storage_host_may_write (storage) && share (context, storage, NULL)
                   && storage->host.holder.site != NULL
               ? &storage->host
               : NULL;
  if (storage->size > device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION)
      || !clwrap_heap_reserve (clwrap_heap_of (context->family), storage->size))
    return NULL;
  block = create_block (context, NULL, storage->size, NULL);
  return block != NULL ? clwrap_storage_add_copy (storage, context, &storage->host.extent, block)
                       : NULL;
}

/* Folds the oldest copies of views back into the whole, so that the device loses nothing. */
static gboolean
limit_partial_copies (ClwrapContext *context, ClwrapStorage *storage, gsize incoming,
                      GError **error)
{
  for (;;)
    {
      ClwrapTransfer transfer = { .context = context, .why.action = "merging the copies of views" };
      ClwrapCopy *oldest = NULL, *whole;
      guint64 bytes = incoming;
      guint count = 0;

      for (guint i = 1; i < clwrap_storage_n_copies (storage); i++)
        {
          ClwrapCopy *copy = clwrap_storage_copy (storage, i);

          if (copy->holder.site != context->family || is_whole (copy))
            continue;
          count++;
          bytes += copy->block->size;
          if (copy->pins == 0
              && (oldest == NULL || copy->resident.used_at < oldest->resident.used_at))
            oldest = copy;
        }
      if (oldest == NULL || (count < MAX_PARTIAL_COPIES && bytes <= 2 * (guint64) storage->size))
        return TRUE;
      whole = oldest->holder.current.total > 0 ? whole_copy (context, storage) : NULL;
      if (oldest->holder.current.total > 0 && whole == NULL)
        {
          if (!evict (oldest, error))
            return FALSE;
        }
      else if (whole == NULL
               || clwrap_transfer_update (&transfer, whole, &oldest->holder.current, error))
        clwrap_storage_remove_copy (oldest);
      else
        return FALSE;
    }
}

/* Fails before anything is evicted if the operation cannot fit. */
static gboolean
check_fit (ClwrapOperation *operation, const ClwrapRequest *request, GError **error)
{
  ClwrapContext *context = operation->context;
  guint64 budget = clwrap_heap_of (context->family)->budget;
  guint64 largest = device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION);
  gsize size = clwrap_region_size (&request->array->region);

  if (request->form == CLWRAP_AS_IMAGE
      && !clwrap_image_shape_check (request->array->storage->image, context, error))
    return FALSE;
  operation->hopeless = size > largest || clwrap_residency_need (operation) > budget;
  if (size > largest)
    return clwrap_fail (
        error, CLWRAP_ERROR_NO_MEMORY,
        "the array has %zu bytes, and the device's largest buffer has %" G_GUINT64_FORMAT, size,
        largest);
  if (operation->hopeless)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                        "no room can be made for %zu bytes on the device", size);
  operation->tight = operation->tight || need (operation, FALSE) > budget;
  return TRUE;
}

static ClwrapCopy *
make_copy (ClwrapOperation *operation, const ClwrapRequest *request, gboolean view_only,
           GError **error)
{
  ClwrapContext *context = operation->context;
  ClwrapStorage *storage = request->array->storage;
  const ClwrapRegion *extent = &request->array->region;
  ClwrapBlock *block;

  if (!check_fit (operation, request, error))
    return NULL;
  for (guint i = 1; i < clwrap_storage_n_copies (storage); i++)
    {
      const ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      view_only = view_only || (copy->holder.site == context->family && copy->block->no_parts);
    }
  if (!view_only && !operation->tight && lies_well (context, request, 0)
      && storage->size <= device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION))
    extent = &storage->host.extent;
  else if (clwrap_region_size (extent) < storage->size
           && !limit_partial_copies (context, storage, clwrap_region_size (extent), error))
    return NULL;
  block = allocate (operation, request->form == CLWRAP_AS_IMAGE ? storage->image : NULL,
                    clwrap_region_size (extent), error);
  return block != NULL ? clwrap_storage_add_copy (storage, context, extent, block) : NULL;
}

static ClwrapCopy *
choose (ClwrapOperation *operation, const ClwrapRequest *request, GError **error)
{
  ClwrapStorage *storage = request->array->storage;
  gboolean sharing = would_share (operation->context, request);
  ClwrapCopy *copy;

  /* The same region must be the same buffer, whatever has been allocated in between. */
  for (const ClwrapRequest *earlier = operation->requests; earlier < request; earlier++)
    if (earlier->form == request->form
        && clwrap_array_overlap (earlier->array, request->array) == CLWRAP_OVERLAP_SAME
        && (request->form != CLWRAP_AS_SPAN || earlier->array->type == request->array->type))
      return earlier->copy;

  /* A kernel must not run on a buffer of which any part is mapped for writing.  So while the host
   * writes to one part of an array, the device works on a copy of the other. */
  if (sharing && !clwrap_storage_host_may_write (storage))
    {
      if (!share (operation->context, storage, error))
        return NULL;
      if (storage->host.holder.site != NULL)
        return &storage->host;
    }
  copy = find_copy (operation, request);
  return copy != NULL ? copy : make_copy (operation, request, sharing, error);
}

gboolean
clwrap_residency_choose (ClwrapOperation *operation, ClwrapRequest *request, GError **error)
{
  if ((request->copy = choose (operation, request, error)) == NULL)
    return FALSE;
  request->copy->pins++;
  clwrap_heap_touch (clwrap_heap_of (operation->context->family), &request->copy->resident);
  return TRUE;
}
