/* Saying where an array's copies should be: allocating, fetching, dropping and asking. */
#include <clwrap/placement.h>

#include "base/process.h"
#include "command/fence.h"
#include "memory-object/array.h"
#include "memory-object/device-access.h"
#include "memory-object/host-access.h"
#include "memory-object/host-blocks.h"
#include "memory-object/patch.h"
#include "memory-object/residency.h"

typedef struct
{
  gboolean moves;
  gboolean wants_commands;
  GArray *commands; /* of ClwrapQueuePoint: those that a background fetch has not waited for */
} Fetch;

/* Host and device are one place where they share memory. */
static gboolean
is_in (const ClwrapHolder *holder, gconstpointer place)
{
  const ClwrapContext *context = place;

  return holder->site
         == (context != NULL ? context->family
                             : ((const ClwrapCopy *) holder)->storage->host.holder.site);
}

static gboolean
is_outside (const ClwrapHolder *holder, gconstpointer place)
{
  return !is_in (holder, place);
}

static gboolean
is_removable (const ClwrapCopy *copy)
{
  return copy->block != NULL && clwrap_set_is_empty (&copy->holder.current)
         && copy->resident.pins == 0 && !clwrap_copy_is_callers (copy);
}

/* Makes the array stale in the copies that pass the test, and frees those that have nothing left.
 */
static void
forget (const ClwrapArray *array, ClwrapHolderTest test, const ClwrapContext *place)
{
  ClwrapStorage *storage = array->storage;
  g_autoptr (GPtrArray) holders = clwrap_coherence_list_holders (&storage->coherence, &array->box);

  for (guint i = 0; i < holders->len; i++)
    {
      ClwrapCopy *copy = holders->pdata[i];

      if (!test (&copy->holder, place))
        continue;
      clwrap_set_remove (&copy->holder.current, &array->bytes);
      if (copy != &storage->host && is_removable (copy))
        clwrap_storage_remove_copy (copy);
    }
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    if (test (&copy->holder, place) && is_removable (copy))
      clwrap_storage_remove_copy (copy);
  /* Last, since whether it is shared decides the others' place.  Patches need it to stay shared. */
  if (test (&storage->host.holder, place) && is_removable (&storage->host)
      && clwrap_patches_count (storage) == 0)
    clwrap_storage_remove_copy (&storage->host);
}

/* In the form that a later launch most likely needs. */
static ClwrapRequest
request_for (ClwrapArray *array, ClwrapForm otherwise)
{
  gboolean is_image = array->storage->image != NULL && array->box.width == array->storage->size;

  return (ClwrapRequest){ .array = array,
                          .access = CLWRAP_READ,
                          .form = is_image ? CLWRAP_AS_IMAGE : otherwise };
}

static gboolean
run_allocate_on_host (ClwrapAttempt *attempt)
{
  return clwrap_host_blocks_allocate (attempt, attempt->storages[0], NULL);
}

gboolean
clwrap_array_allocate (ClwrapArray *array, ClwrapContext *place, GError **error)
{
  ClwrapRequest request;
  ClwrapOperation operation = { .context = place,
                                .action = "allocating the array",
                                .requests = &request,
                                .n_requests = 1,
                                .run = place != NULL ? clwrap_residency_choose
                                                     : run_allocate_on_host };

  g_return_val_if_fail (array != NULL, FALSE);

  request = request_for (array, CLWRAP_AS_SPAN);
  return clwrap_process_check (error)
         && (clwrap_array_is_empty (array) || clwrap_operation_run (&operation, error));
}

/* The caller may go on to change wrapped memory directly, and say so only afterwards. */
static gboolean
may_be_changed_directly (const ClwrapArray *array)
{
  return array->storage->write_back && clwrap_copy_is_callers (&array->storage->host)
         && !array->read_only && array->storage->holds.count == 0;
}

static gboolean
arrive_on_host (ClwrapAttempt *attempt)
{
  const ClwrapRequest *request = attempt->operation->requests;
  const ClwrapArray *array = request->array;

  if (clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_BACKGROUND))
    return clwrap_host_access_prepare (attempt)
           && clwrap_order_start_map (attempt, request->copy, &array->bytes, CLWRAP_HOST_READS);
  if (!may_be_changed_directly (array))
    return clwrap_host_access_open (attempt, CLWRAP_HOST_WRITES);
  return clwrap_host_access_prepare (attempt)
         && clwrap_order_for_host (attempt, request->copy, &array->bytes, CLWRAP_HOST_WRITES);
}

static gboolean
arrive_on_device (ClwrapAttempt *attempt)
{
  return clwrap_device_access_prepare (attempt, CLWRAP_BY_DEVICE)
         && (clwrap_attempt_has_flag (attempt, CLWRAP_OPERATION_BACKGROUND)
             || clwrap_order_after_uses (attempt, attempt->operation->requests->copy, NULL, FALSE,
                                         NULL));
}

static gboolean
run_fetch (ClwrapAttempt *attempt)
{
  ClwrapContext *place = attempt->operation->context;
  const ClwrapRequest *request = attempt->operation->requests;
  Fetch *fetch = attempt->operation->data;

  /* Other copies can go only if nobody is looking at them. */
  if ((fetch->moves
       && !clwrap_attempt_check_holds (attempt, request->array, TRUE,
                                       place != NULL ? CLWRAP_BY_DEVICE : CLWRAP_BY_HOST))
      || !(place != NULL ? arrive_on_device (attempt) : arrive_on_host (attempt)))
    return FALSE;
  if (fetch->moves)
    forget (request->array, is_outside, place);
  if (!fetch->wants_commands)
    return TRUE;
  clwrap_order_add_host_waits (attempt, request->copy, &request->array->bytes, FALSE);
  g_clear_pointer (&fetch->commands, g_array_unref);
  fetch->commands = g_steal_pointer (&attempt->waits);
  return clwrap_attempt_check_waits (attempt);
}

static gboolean
fetch_array (ClwrapArray *array, ClwrapContext *place, ClwrapOperationFlags flags, Fetch *fetch,
             GError **error)
{
  ClwrapRequest request = request_for (array, CLWRAP_AS_BOX);
  ClwrapOperation operation = { .context = place,
                                .action = "fetching the array",
                                .requests = &request,
                                .n_requests = 1,
                                .flags = flags,
                                .run = run_fetch,
                                .data = fetch };

  if (fetch->moves
      || (place == NULL && array->storage->write_back && !(flags & CLWRAP_OPERATION_BACKGROUND)))
    operation.flags |= CLWRAP_OPERATION_EXCLUSIVE;
  return clwrap_process_check (error)
         && (clwrap_array_is_empty (array) || clwrap_operation_run (&operation, error));
}

gboolean
clwrap_array_fetch (ClwrapArray *array, ClwrapContext *place, ClwrapFetchFlags flags,
                    GError **error)
{
  g_return_val_if_fail (array != NULL, FALSE);

  if (flags & ~(guint) (CLWRAP_FETCH_ASYNC | CLWRAP_FETCH_MOVE))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "0x%x has unknown fetch flags", flags);
  return fetch_array (array, place, flags & CLWRAP_FETCH_ASYNC ? CLWRAP_OPERATION_BACKGROUND : 0,
                      &(Fetch){ .moves = (flags & CLWRAP_FETCH_MOVE) != 0 }, error);
}

gboolean
clwrap_array_fetch_result (ClwrapArray *array, GError **error)
{
  return fetch_array (array, CLWRAP_HOST, CLWRAP_OPERATION_ESSENTIAL, &(Fetch){ 0 }, error);
}

ClwrapFence *
clwrap_array_start_fetch (ClwrapArray *array, ClwrapContext *place, GError **error)
{
  Fetch fetch = { .wants_commands = TRUE };
  g_autoptr (GArray) commands = NULL;
  gboolean started;

  g_return_val_if_fail (array != NULL, NULL);

  started = fetch_array (array, place, CLWRAP_OPERATION_BACKGROUND, &fetch, error);
  commands = fetch.commands;
  if (!started)
    return NULL;
  return commands != NULL
             ? clwrap_fence_new_for_commands ((gpointer) commands->data, commands->len, error)
             : clwrap_fence_new_for_commands (NULL, 0, error);
}

/* The bytes of the array that exist, but nowhere else than in place. */
static gsize
count_unique (const ClwrapArray *array, const ClwrapContext *place)
{
  const ClwrapCoherence *coherence = &array->storage->coherence;
  g_auto (ClwrapByteSet) bytes = clwrap_set_copy (&array->bytes);
  gsize not_elsewhere;

  clwrap_coherence_remove_held (coherence, &array->box, &bytes, is_outside, place);
  not_elsewhere = clwrap_set_size (&bytes);
  clwrap_coherence_remove_held (coherence, &array->box, &bytes, is_in, place);
  return not_elsewhere - clwrap_set_size (&bytes);
}

static gboolean
run_drop (ClwrapAttempt *attempt)
{
  const ClwrapContext *place = attempt->operation->context;
  const ClwrapRequest *request = attempt->operation->requests;
  const ClwrapHolder *host = &request->array->storage->host.holder;
  gboolean may_discard = clwrap_request_writes (request);
  gsize unique;

  if (!clwrap_attempt_check_holds (attempt, request->array, TRUE, CLWRAP_BY_DEVICE))
    return FALSE;
  if (host->site != NULL && is_in (host, place))
    return TRUE;
  if (!may_discard && (unique = count_unique (request->array, place)) > 0)
    return clwrap_fail (&attempt->error, CLWRAP_ERROR_INVALID,
                        "the %s has the only current copy of %zu bytes; fetch them elsewhere, or "
                        "pass CLWRAP_DROP_DISCARD",
                        place != NULL ? "device" : "host", unique);
  forget (request->array, is_in, place);
  return TRUE;
}

gboolean
clwrap_array_drop (ClwrapArray *array, ClwrapContext *place, ClwrapDropFlags flags, GError **error)
{
  ClwrapAccess access = flags & CLWRAP_DROP_DISCARD ? CLWRAP_OVERWRITE : CLWRAP_READ;
  ClwrapOperation operation = { .context = place,
                                .action = "dropping the array",
                                .flags = CLWRAP_OPERATION_EXCLUSIVE,
                                .run = run_drop };

  g_return_val_if_fail (array != NULL, FALSE);

  if (flags & ~(guint) CLWRAP_DROP_DISCARD)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "0x%x has unknown drop flags", flags);
  return clwrap_array_check_access (array, access, error)
         && (clwrap_array_is_empty (array)
             || clwrap_operation_run_on (array, access, operation, error));
}

static gboolean
is_in_or_shareable (const ClwrapHolder *holder, gconstpointer place)
{
  return holder->on_host || is_in (holder, place);
}

/* It is no operation, since it must not wait for a claim or a reservation. */
gboolean
clwrap_array_is_current (ClwrapArray *array, ClwrapContext *place)
{
  g_auto (ClwrapByteSet) missing = { 0 };
  ClwrapStorage *storage;

  g_return_val_if_fail (array != NULL, FALSE);

  if (clwrap_forked)
    return FALSE;
  storage = array->storage;
  missing = clwrap_set_copy (&array->bytes);

  CLWRAP_LOCK_SCOPE (&storage->lock);
  if (storage->reserved_by == NULL)
    clwrap_storage_note_failures (storage, clwrap_n_failures);
  clwrap_coherence_remove_held (
      &storage->coherence, &array->box, &missing,
      place != NULL && clwrap_residency_may_share (place, storage) ? is_in_or_shareable : is_in,
      place);
  return clwrap_set_is_empty (&missing);
}
