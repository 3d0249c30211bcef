/* Which copy on a device serves a request: the host's own memory, a whole copy or a partial one. */
#include "memory-object/residency.h"

#include "base/error.h"
#include "memory-object/device-blocks.h"
#include "memory-object/image-format.h"
#include "memory-object/partial-copies.h"
#include "memory-object/sharing.h"

/* A search through the copies that meet a request. */
typedef struct
{
  const ClwrapAttempt *attempt;
  const ClwrapRequest *request;
  ClwrapCopy *exact;  /* it has just the request's box */
  ClwrapCopy *larger; /* it has more, and can serve the request in place */
} Search;

static guint64
device_number (const ClwrapContext *context, ClwrapDeviceNumber property)
{
  return context->device->number[property];
}

static gboolean
needs_sub_buffer (const ClwrapRequest *request)
{
  return request->form == CLWRAP_AS_BUFFER && clwrap_box_is_contiguous (&request->array->box)
         && request->array->box.width < request->array->storage->size;
}

/* Marks the views that need a copy because the driver cannot make their sub-buffers. */
static void
mark_impossible_sub_buffers (ClwrapOperation *operation)
{
  ClwrapQuirks quirks = operation->context->device->quirks;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      request->no_sub_buffer =
          (quirks & CLWRAP_QUIRK_BROKEN_SUB_BUFFERS) && needs_sub_buffer (request);
      if (!(quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS) || !needs_sub_buffer (request))
        continue;
      for (const ClwrapRequest *earlier = operation->requests; earlier < request; earlier++)
        request->no_sub_buffer |=
            !earlier->no_sub_buffer && needs_sub_buffer (earlier)
            && clwrap_array_overlap (earlier->array, request->array) == CLWRAP_OVERLAP_PARTIAL;
    }
}

/* Whether a contiguous buffer that starts at the logical offset `base` can serve the request. */
static gboolean
is_usable_in_place (const ClwrapContext *context, const ClwrapRequest *request, gsize base)
{
  const ClwrapBox *box = &request->array->box;

  if (request->no_sub_buffer || request->form == CLWRAP_AS_IMAGE || box->offset < base)
    return FALSE;
  if (request->form == CLWRAP_AS_ALIGNED_BOX)
    return base % sizeof (cl_long16) == 0;
  return request->form == CLWRAP_AS_BOX
         || (clwrap_box_is_contiguous (box)
             && (box->offset - base)
                        % (request->form == CLWRAP_AS_SPAN
                               ? CLWRAP_TYPE_SIZE (request->array->type)
                               : device_number (context, CLWRAP_DEVICE_ALIGNMENT))
                    == 0);
}

/* Whether it is worth making room for all of the array.  A few columns are not. */
static gboolean
wants_whole_copy (const ClwrapContext *context, const ClwrapRequest *request)
{
  return clwrap_box_is_contiguous (&request->array->box)
         && is_usable_in_place (context, request, 0);
}

gboolean
clwrap_residency_may_share (ClwrapContext *context, const ClwrapStorage *storage)
{
  const ClwrapBlock *block = storage->host.block;

  clwrap_assert_locked (&storage->lock);
  if (storage->host.holder.site != NULL)
    return storage->host.holder.site == context->family;
  if (!clwrap_context_shares_memory (context) || storage->private_devices
      || storage->size > device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION))
    return FALSE;
  /* A device that has all of the array in its own memory keeps to that. */
  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    if (copy->holder.site == context->family && copy->block->kind != CLWRAP_BLOCK_IMAGE)
      return FALSE;
  /* Shared memory must be the host's only copy. */
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    if (copy->holder.on_host)
      return FALSE;
  return block == NULL || clwrap_sharing_is_possible (block, context->device);
}

static gboolean
would_share (ClwrapContext *context, const ClwrapRequest *request)
{
  return is_usable_in_place (context, request, 0)
         && clwrap_residency_may_share (context, request->array->storage);
}

static gboolean
consider_copy (ClwrapBoxNode *node, gpointer data)
{
  Search *search = data;
  ClwrapCopy *copy = (ClwrapCopy *) node;
  const ClwrapRequest *request = search->request;
  const ClwrapContext *context = search->attempt->operation->context;
  const ClwrapBox *extent = clwrap_copy_extent (copy), *box = &request->array->box;

  if (copy->holder.on_host || copy->holder.site != context->family
      || copy->block->kind == CLWRAP_BLOCK_PATCH
      || (copy->block->kind == CLWRAP_BLOCK_IMAGE) != (request->form == CLWRAP_AS_IMAGE))
    return FALSE;
  if (clwrap_box_equal (extent, box))
    search->exact = copy;
  else if ((!search->attempt->views_only || copy->block->kind == CLWRAP_BLOCK_ADOPTED)
           && clwrap_box_is_contiguous (extent)
           && is_usable_in_place (context, request, extent->offset)
           && clwrap_box_bounds (box).end <= extent->offset + extent->width
           && (!copy->block->is_sub_buffer || request->form != CLWRAP_AS_BUFFER)
           && (search->larger == NULL
               || extent->width > clwrap_copy_extent (search->larger)->width))
    search->larger = copy;
  return FALSE;
}

static ClwrapCopy *
find_copy (const ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  const ClwrapBox *box = &request->array->box;
  Search search = { attempt, request, NULL, NULL };

  clwrap_box_index_search (&request->array->storage->coherence.holders, box, consider_copy,
                           &search);
  /* A strided view has a packed copy because launches use that, so its bytes should go there. */
  return search.larger != NULL && (search.exact == NULL || clwrap_box_is_contiguous (box))
             ? search.larger
             : search.exact;
}

/* The bytes needed if copies cover just the views, or else whole arrays where they can. */
static guint64
count_need (const ClwrapAttempt *attempt, gboolean views_only)
{
  const ClwrapOperation *operation = attempt->operation;
  guint64 total = 0;

  CLWRAP_FOR_REQUESTS (request, operation)
    {
      const ClwrapStorage *storage = request->array->storage;
      gboolean whole = !views_only && wants_whole_copy (operation->context, request);
      const ClwrapCopy *copy = find_copy (attempt, request);
      gboolean counted = would_share (operation->context, request)
                         || (copy != NULL && copy->block->kind == CLWRAP_BLOCK_ADOPTED);

      for (const ClwrapRequest *earlier = operation->requests; earlier < request && !counted;
           earlier++)
        counted = earlier->array->storage == storage
                  && (whole ? wants_whole_copy (operation->context, earlier)
                            : clwrap_box_equal (&earlier->array->box, &request->array->box));
      if (!counted)
        total += whole ? storage->size : clwrap_box_size (&request->array->box);
    }
  return total;
}

guint64
clwrap_residency_need (const ClwrapAttempt *attempt)
{
  return MIN (count_need (attempt, TRUE), count_need (attempt, FALSE));
}

/* Finds the copy on the device that can take any of the storage's bytes, or makes one if that needs
 * no eviction.  *whole is NULL if there is none. */
static gboolean
find_whole_copy (ClwrapAttempt *attempt, ClwrapStorage *storage, ClwrapCopy **whole)
{
  ClwrapContext *context = attempt->operation->context;
  ClwrapCopy *host = &storage->host;

  *whole = host->holder.site == context->family ? host : NULL;
  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    if (*whole == NULL && copy->holder.site == context->family)
      *whole = copy;
  if (*whole != NULL)
    return TRUE;
  if (clwrap_residency_may_share (context, storage))
    {
      if (!clwrap_attempt_host_may_write (attempt, storage)
          && clwrap_device_blocks_share (attempt, context, storage) && host->holder.site != NULL)
        *whole = host;
    }
  else if (!attempt->views_only
           && storage->size <= device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION)
           && clwrap_heap_could_fit (clwrap_heap_of (context->family), storage->size))
    *whole =
        clwrap_device_blocks_add_copy (attempt, context, storage, clwrap_copy_extent (host), FALSE);
  /* The caller can do without, so a refusal is no error. */
  g_clear_error (&attempt->error);
  return attempt->obstacle == CLWRAP_OBSTACLE_NONE;
}

/* The oldest copies of views are merged into the whole, so that the device loses nothing. */
static gboolean
limit_partial_copies (ClwrapAttempt *attempt, ClwrapStorage *storage, gsize incoming)
{
  ClwrapFamily *family = attempt->operation->context->family;
  ClwrapCopy *oldest, *whole;

  while ((oldest = clwrap_partial_copies_find_excess (storage, family, incoming)) != NULL)
    if (clwrap_set_is_empty (&oldest->holder.current))
      clwrap_storage_remove_copy (oldest);
    else if (!find_whole_copy (attempt, storage, &whole)
             || !(whole != NULL ? clwrap_partial_copy_merge (attempt, oldest, whole)
                                : clwrap_copy_evict (attempt, oldest)))
      return FALSE;
  return TRUE;
}

/* Fails before anything is evicted if the operation cannot fit. */
static gboolean
check_fit (ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  ClwrapContext *context = attempt->operation->context;
  guint64 budget = clwrap_heap_of (context->family)->budget;
  guint64 largest = device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION);
  gsize size = clwrap_box_size (&request->array->box);

  if (request->form == CLWRAP_AS_IMAGE
      && !clwrap_image_shape_check (request->array->storage->image, context, &attempt->error))
    return FALSE;
  if (size > largest)
    clwrap_set_error (
        &attempt->error, CLWRAP_ERROR_NO_MEMORY,
        "the array has %zu bytes, and the device's largest buffer has %" G_GUINT64_FORMAT, size,
        largest);
  else if (count_need (attempt, clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_STREAMS))
           <= budget)
    return TRUE;
  else if (count_need (attempt, TRUE) <= budget)
    return attempt->views_only = TRUE;
  else
    clwrap_set_error (&attempt->error, CLWRAP_ERROR_NO_MEMORY,
                      "no room can be made for %zu bytes on the device", size);
  return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_FINAL_ERROR);
}

static ClwrapCopy *
make_copy (ClwrapAttempt *attempt, const ClwrapRequest *request, gboolean view_only)
{
  ClwrapContext *context = attempt->operation->context;
  ClwrapStorage *storage = request->array->storage;
  const ClwrapBox *extent = &request->array->box;

  if (!check_fit (attempt, request))
    return NULL;
  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    view_only = view_only || (copy->holder.site == context->family && copy->block->is_sub_buffer);
  if (!view_only && !attempt->views_only && wants_whole_copy (context, request)
      && storage->size <= device_number (context, CLWRAP_DEVICE_MAX_ALLOCATION))
    extent = clwrap_copy_extent (&storage->host);
  else if (clwrap_box_size (extent) < storage->size
           && !limit_partial_copies (attempt, storage, clwrap_box_size (extent)))
    return NULL;
  return clwrap_device_blocks_add_copy (attempt, context, storage, extent,
                                        request->form == CLWRAP_AS_IMAGE);
}

static ClwrapCopy *
choose (ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  const ClwrapOperation *operation = attempt->operation;
  ClwrapStorage *storage = request->array->storage;
  gboolean sharing = would_share (operation->context, request);
  ClwrapCopy *copy;

  /* The same box must be the same buffer, whatever has been allocated in between. */
  for (const ClwrapRequest *earlier = operation->requests; earlier < request; earlier++)
    if (earlier->form == request->form && earlier->array->storage == storage
        && clwrap_box_equal (&earlier->array->box, &request->array->box)
        && (request->form != CLWRAP_AS_SPAN || earlier->array->type == request->array->type))
      return earlier->copy;

  /* A kernel must not run on a buffer of which any part is mapped for writing.  So while the host
   * writes to one part of an array, the device works on a copy of the other. */
  if (sharing && !clwrap_attempt_host_may_write (attempt, storage))
    {
      if (!clwrap_device_blocks_share (attempt, operation->context, storage))
        return NULL;
      if (storage->host.holder.site != NULL)
        return &storage->host;
    }
  copy = find_copy (attempt, request);
  return copy != NULL
             ? copy
             : make_copy (attempt, request,
                          sharing || clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_STREAMS));
}

gboolean
clwrap_residency_choose (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;
  ClwrapHeap *heap = clwrap_heap_of (operation->context->family);

  clwrap_attempt_unpin (attempt);
  mark_impossible_sub_buffers (operation);
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      operation->culprit = request;
      if ((request->copy = choose (attempt, request)) == NULL)
        return FALSE;
      request->copy->resident.pins++;
      clwrap_heap_touch (heap, &request->copy->resident);
    }
  operation->culprit = NULL;
  return TRUE;
}
