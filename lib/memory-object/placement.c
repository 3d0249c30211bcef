/* Saying where an array's copies should be. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "memory-object/residency.h"

/* Host and device are one place where they share memory. */
static gboolean
is_in (gconstpointer holder, gconstpointer place)
{
  const ClwrapCopy *copy = holder;
  const ClwrapContext *context = place;

  return copy->holder.site == (context != NULL ? context->family : copy->storage->host.holder.site);
}

static gboolean
is_outside (gconstpointer holder, gconstpointer place)
{
  return !is_in (holder, place);
}

static void
forget (ClwrapArray *array, GEqualFunc test, ClwrapContext *place)
{
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);

  for (guint i = clwrap_storage_n_copies (array->storage); i-- > 0;)
    {
      ClwrapCopy *copy = clwrap_storage_copy (array->storage, i);

      if (!test (copy, place))
        continue;
      clwrap_set_remove_set (&copy->holder.current, &bytes);
      if (copy->holder.current.total == 0 && copy->pins == 0 && !clwrap_copy_is_callers (copy))
        clwrap_storage_remove_copy (copy);
    }
}

/* The form that a later launch most likely needs. */
static ClwrapRequest
request_for (ClwrapArray *array)
{
  gboolean is_image = array->storage->image != NULL && array->region.width == array->storage->size;

  return (ClwrapRequest){ .array = array,
                          .access = CLWRAP_READ,
                          .form = is_image ? CLWRAP_AS_IMAGE : CLWRAP_AS_SPAN };
}

gboolean
clwrap_array_allocate (ClwrapArray *array, ClwrapContext *place, GError **error)
{
  ClwrapRequest request;
  ClwrapOperation operation = { .context = place,
                                .action = "allocating the array",
                                .requests = &request,
                                .n_requests = 1,
                                .only_room = TRUE };
  g_autoptr (ClwrapLocked) storage = NULL;

  g_return_val_if_fail (array != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  request = request_for (array);
  if (place != NULL)
    return clwrap_operation_run (&operation, error);
  storage = clwrap_storage_locked (array->storage);
  return clwrap_storage_allocate_host (storage, NULL, error);
}

/* Other copies can go only if nobody is looking at them. */
static gboolean
check_move (ClwrapArray *array, ClwrapFetchFlags flags, GError **error)
{
  return !(flags & CLWRAP_FETCH_MOVE)
         || clwrap_storage_check_holds (array->storage, &array->region, TRUE, CLWRAP_BY_DEVICE,
                                        error);
}

static gboolean
fetch_to_host (ClwrapArray *array, ClwrapFetchFlags flags, GError **error)
{
  ClwrapTransfer transfer = { .why.action = "fetching the array",
                              .background = (flags & CLWRAP_FETCH_ASYNC) != 0 };
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);
  g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (array->storage);
  /* The caller may go on to change memory of its own, and say so only afterwards. */
  gboolean may_write = storage->write_back && clwrap_copy_is_callers (&storage->host)
                       && !array->read_only && storage->holds.length == 0;

  if (!clwrap_storage_check_holds (storage, &array->region, FALSE, CLWRAP_BY_HOST, error)
      || !clwrap_transfer_update (&transfer, &storage->host, &bytes, error)
      || (!transfer.background
          && !clwrap_transfer_open_host (storage, &bytes,
                                         may_write ? CLWRAP_READ_WRITE : CLWRAP_READ, error)))
    return FALSE;
  if (flags & CLWRAP_FETCH_MOVE)
    {
      if (!clwrap_storage_check_holds (storage, &array->region, TRUE, CLWRAP_BY_HOST, error))
        return FALSE;
      forget (array, is_outside, NULL);
    }
  return TRUE;
}

typedef struct
{
  ClwrapOperation operation;
  ClwrapRequest request;
  ClwrapFetchFlags flags;
} Fetch;

static gboolean
end_fetch (ClwrapOperation *operation, GError **error)
{
  Fetch *fetch = (Fetch *) operation;

  if (!check_move (fetch->request.array, fetch->flags, error))
    return FALSE;
  if (!operation->background
      && !clwrap_block_order (fetch->request.copy->block, NULL, FALSE, CLWRAP_EVERYWHERE, error))
    return FALSE;
  if (fetch->flags & CLWRAP_FETCH_MOVE)
    forget (fetch->request.array, is_outside, operation->context);
  return TRUE;
}

gboolean
clwrap_array_fetch (ClwrapArray *array, ClwrapContext *place, ClwrapFetchFlags flags,
                    GError **error)
{
  Fetch fetch = { .operation = { .context = place,
                                 .action = "fetching the array",
                                 .requests = &fetch.request,
                                 .n_requests = 1,
                                 .actor = CLWRAP_BY_DEVICE,
                                 .background = (flags & CLWRAP_FETCH_ASYNC) != 0,
                                 .prepared = end_fetch },
                  .flags = flags };
  CLWRAP_ENSURE_ERROR (error);

  g_return_val_if_fail (array != NULL, FALSE);

  if (flags & ~(guint) (CLWRAP_FETCH_ASYNC | CLWRAP_FETCH_MOVE))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "0x%x has unknown fetch flags", flags);
  if (!clwrap_process_check (error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  fetch.request = request_for (array);
  return place != NULL ? clwrap_operation_run (&fetch.operation, error)
                       : fetch_to_host (array, flags, error);
}

/* The bytes of the array that exist, but nowhere else than in place. */
static gsize
count_unique (ClwrapArray *array, ClwrapContext *place)
{
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);
  gsize not_elsewhere;

  clwrap_coherence_remove_held (&array->storage->coherence, &bytes, is_outside, place);
  not_elsewhere = bytes.total;
  clwrap_coherence_remove_held (&array->storage->coherence, &bytes, is_in, place);
  return not_elsewhere - bytes.total;
}

gboolean
clwrap_array_drop (ClwrapArray *array, ClwrapContext *place, ClwrapDropFlags flags, GError **error)
{
  g_autoptr (ClwrapLocked) storage = NULL;
  gsize unique;

  g_return_val_if_fail (array != NULL, FALSE);

  if (flags & ~(guint) CLWRAP_DROP_DISCARD)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "0x%x has unknown drop flags", flags);
  if (!clwrap_array_check_access (
          array, flags & CLWRAP_DROP_DISCARD ? CLWRAP_OVERWRITE : CLWRAP_READ, error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  storage = clwrap_storage_locked (array->storage);
  if (!clwrap_storage_check_holds (storage, &array->region, TRUE, CLWRAP_BY_DEVICE, error))
    return FALSE;
  if (storage->host.holder.site != NULL && is_in (&storage->host, place))
    return TRUE;
  if (!(flags & CLWRAP_DROP_DISCARD) && (unique = count_unique (array, place)) > 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "the %s has the only current copy of %zu bytes; fetch them elsewhere, or "
                        "pass CLWRAP_DROP_DISCARD",
                        place != NULL ? "device" : "host", unique);
  forget (array, is_in, place);
  return TRUE;
}

/* The caller can have reached only a copy that covers the whole array; its own comes first. */
static ClwrapCopy *
changed_copy (const ClwrapStorage *storage, const ClwrapContext *place)
{
  ClwrapCopy *found = NULL;

  for (guint i = 0; i < clwrap_storage_n_copies (storage); i++)
    {
      ClwrapCopy *copy = clwrap_storage_copy (storage, i);

      if (copy->holder.site == place->family && copy->extent.width == storage->size
          && (found == NULL || clwrap_copy_is_callers (copy)))
        found = copy;
    }
  return found;
}

/* The caller has written where the buffer is not mapped for it.  A driver that keeps a copy of the
 * memory undoes that when it maps, unless it maps the whole for overwriting. */
static gboolean
open_around_changes (ClwrapStorage *storage, const ClwrapSpanSet *bytes, GError **error)
{
  ClwrapBlock *block = storage->host.block;
  ClwrapSpan bounds = clwrap_set_bounds (bytes);
  g_autofree guchar *saved = NULL;
  gboolean opened;

  if (!clwrap_alias_exists (block) || clwrap_alias_is_open (block, bounds, TRUE)
      || bytes->total == block->size)
    return TRUE;
  if ((saved = g_try_malloc (bounds.end - bounds.start)) == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY, "cannot allocate %zu bytes on the host",
                        bounds.end - bounds.start);
  CLWRAP_FOR_SPANS (span, bytes)
    memcpy (saved + (span.start - bounds.start), block->host + span.start, span.end - span.start);
  opened = clwrap_transfer_open_host (storage, bytes, CLWRAP_READ_WRITE, error);
  CLWRAP_FOR_SPANS (span, bytes)
    memcpy (block->host + span.start, saved + (span.start - bounds.start), span.end - span.start);
  return opened;
}

gboolean
clwrap_array_mark_changed (ClwrapArray *array, ClwrapContext *place, GError **error)
{
  g_autoptr (ClwrapLocked) storage = NULL;
  g_auto (ClwrapSpanSet) bytes = { 0 };
  ClwrapCopy *copy;
  CLWRAP_ENSURE_ERROR (error);

  g_return_val_if_fail (array != NULL, FALSE);

  if (!clwrap_array_check_access (array, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (clwrap_array_is_empty (array))
    return TRUE;
  storage = clwrap_storage_locked (array->storage);
  copy = place != NULL ? changed_copy (storage, place) : &storage->host;
  if (copy == NULL || copy->block == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the %s has no copy of the array",
                        place != NULL ? "device" : "host");
  if (!clwrap_storage_check_holds (storage, &array->region, TRUE,
                                   place != NULL ? CLWRAP_BY_DEVICE : CLWRAP_BY_HOST, error))
    return FALSE;
  bytes = clwrap_region_to_set (&array->region);
  if (place == NULL)
    return open_around_changes (storage, &bytes, error)
           && clwrap_transfer_to_host (storage, &bytes, CLWRAP_OVERWRITE, "marking the array",
                                       error);
  if (!clwrap_transfer_open_device (copy, place->queue, TRUE, error))
    return FALSE;
  clwrap_operation_commit (place, clwrap_operation_note_raw (place), copy, &array->region, TRUE);
  return TRUE;
}

gboolean
clwrap_array_is_current (ClwrapArray *array, ClwrapContext *place)
{
  g_autoptr (ClwrapLocked) storage = NULL;
  g_auto (ClwrapSpanSet) bytes = { 0 };

  g_return_val_if_fail (array != NULL, FALSE);

  if (clwrap_forked)
    return FALSE;
  bytes = clwrap_region_to_set (&array->region);
  storage = clwrap_storage_locked (array->storage);
  clwrap_coherence_remove_held (&storage->coherence, &bytes, is_in, place);
  if (place != NULL && clwrap_residency_may_share (place, storage))
    clwrap_set_remove_set (&bytes, &storage->host.holder.current);
  return bytes.total == 0;
}
