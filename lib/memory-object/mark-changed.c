/* Taking note of what the caller has written directly, into wrapped memory or an adopted buffer. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/device-access.h"
#include "memory-object/host-access.h"
#include "memory-object/host-copy.h"
#include "memory-object/sharing.h"

/* What the caller has written where shared memory was not mapped for it.  A driver that keeps a
 * copy of the memory undoes that when it maps, unless it maps all of it for overwriting. */
typedef struct
{
  guchar *memory; /* the caller's */
  guchar *saved;  /* the array's elements, packed; NULL if they are safe */
} Changes;

static gboolean
has_no_copy (ClwrapAttempt *attempt)
{
  return clwrap_fail (&attempt->error, CLWRAP_ERROR_INVALID, "the %s has no copy of the array",
                      attempt->operation->context != NULL ? "device" : "host");
}

static gboolean
save_changes (ClwrapAttempt *attempt, Changes *changes, const ClwrapArray *array)
{
  const ClwrapBlock *block = array->storage->host.block;
  ClwrapBox packed = clwrap_box_of_range (0, clwrap_box_size (&array->box));

  if (changes->saved != NULL || block->kind != CLWRAP_BLOCK_WRAPPED
      || !clwrap_block_is_shared (block)
      || clwrap_sharing_is_open (block->sharing, clwrap_box_bounds (&array->box), TRUE)
      || packed.width == block->size)
    return TRUE;
  if ((changes->saved = g_try_malloc (packed.width)) == NULL)
    return clwrap_fail (&attempt->error, CLWRAP_ERROR_NO_MEMORY,
                        "cannot allocate %zu bytes on the host", packed.width);
  changes->memory = block->host;
  clwrap_host_copy_box (changes->saved, &packed, changes->memory, &array->box);
  return TRUE;
}

static void
restore_changes (ClwrapOperation *operation)
{
  const ClwrapBox *box = &operation->requests->array->box;
  ClwrapBox packed = clwrap_box_of_range (0, clwrap_box_size (box));
  Changes *changes = operation->data;

  if (changes->saved != NULL)
    clwrap_host_copy_box (changes->memory, box, changes->saved, &packed);
  g_clear_pointer (&changes->saved, g_free);
}

static gboolean
run_mark_on_host (ClwrapAttempt *attempt)
{
  const ClwrapArray *array = attempt->operation->requests->array;
  ClwrapStorage *storage = array->storage;
  gboolean has_partial_copy = FALSE;

  /* Unless it is the caller's, the host's memory may be in several copies, which must come
   * together. */
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    has_partial_copy |= copy->holder.on_host;
  if (storage->host.block == NULL && !has_partial_copy)
    return has_no_copy (attempt);
  /* Gathering would fetch old values over the changes. */
  attempt->has_gathered = TRUE;
  if (!clwrap_attempt_check_holds (attempt, array, TRUE, CLWRAP_BY_HOST)
      || !clwrap_host_access_merge_copies (attempt, storage)
      || !save_changes (attempt, attempt->operation->data, array)
      || !clwrap_host_access_open (attempt, CLWRAP_HOST_HAS_WRITTEN))
    return FALSE;
  clwrap_host_access_work (attempt, restore_changes);
  return TRUE;
}

/* The caller can have reached only a whole copy; its own comes first. */
static ClwrapCopy *
find_changed_copy (ClwrapStorage *storage, const ClwrapContext *place)
{
  ClwrapCopy *found = storage->host.holder.site == place->family ? &storage->host : NULL;

  CLWRAP_FOR_COPIES (copy, &storage->whole_copies)
    if (copy->holder.site == place->family && (found == NULL || clwrap_copy_is_callers (copy)))
      found = copy;
  return found;
}

static gboolean
run_mark_on_device (ClwrapAttempt *attempt)
{
  ClwrapContext *place = attempt->operation->context;
  const ClwrapArray *array = attempt->operation->requests->array;
  ClwrapCopy *copy = find_changed_copy (array->storage, place);

  if (copy == NULL)
    return has_no_copy (attempt);
  if (!clwrap_attempt_check_holds (attempt, array, TRUE, CLWRAP_BY_DEVICE)
      || !clwrap_order_for_device (attempt, copy, place->queue, TRUE))
    return FALSE;
  clwrap_device_access_commit (place, clwrap_queue_note_raw_commands (place->queue), copy,
                               &array->box, &array->bytes);
  return TRUE;
}

gboolean
clwrap_array_mark_changed (ClwrapArray *array, ClwrapContext *place, GError **error)
{
  Changes changes = { 0 };
  ClwrapRequest request = { .array = array, .access = CLWRAP_OVERWRITE, .form = CLWRAP_AS_BOX };
  ClwrapOperation operation = { .context = place,
                                .action = "marking the array",
                                .requests = &request,
                                .n_requests = 1,
                                .run = place != NULL ? run_mark_on_device : run_mark_on_host,
                                .data = &changes };
  gboolean marked;

  g_return_val_if_fail (array != NULL, FALSE);

  marked = clwrap_array_check_access (array, CLWRAP_OVERWRITE, error)
           && (clwrap_array_is_empty (array) || clwrap_operation_run (&operation, error));
  restore_changes (&operation);
  return marked;
}
