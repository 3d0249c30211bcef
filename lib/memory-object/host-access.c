/* The steps of an operation of the host. */
#include "memory-object/host-access.h"

#include "memory-object/host-blocks.h"
#include "memory-object/host-copy.h"
#include "memory-object/partial-copies.h"
#include "memory-object/patch.h"
#include "memory-object/transfer.h"

/* Each row of a column is a cache miss in the whole copy: once for the transfer, and once more for
 * the caller's read or write.  So a view of many narrow rows gets a packed copy instead. */
#define MAX_NARROW_ROW 256
#define MIN_NARROW_ROWS 64

static gboolean
may_be_packed (const ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  const ClwrapStorage *storage = request->array->storage;
  const ClwrapBox *box = &request->array->box;

  /* The caller's memory, and memory behind a mapping, are expected to have what is written. */
  return request->form == CLWRAP_AS_SPAN && request->part == NULL && box->width <= MAX_NARROW_ROW
         && box->rows * box->planes >= MIN_NARROW_ROWS && !clwrap_copy_is_callers (&storage->host)
         && storage->host.holder.site == NULL && !clwrap_context_shares_memory (storage->home)
         && storage->whole_copies.length > 0 && storage->maybe_only_read == NULL
         && clwrap_attempt_is_alone (attempt, storage);
}

static gboolean
is_packed_copy_of (ClwrapBoxNode *node, gpointer box)
{
  return ((ClwrapHolder *) node)->on_host && clwrap_box_equal (&node->box, box);
}

static ClwrapCopy *
choose_copy (ClwrapAttempt *attempt, const ClwrapRequest *request)
{
  ClwrapArray *array = request->array;
  ClwrapStorage *storage = array->storage;
  ClwrapCopy *copy;

  if (!may_be_packed (attempt, request)
      || (!clwrap_request_writes (request)
          && clwrap_set_covers (&storage->host.holder.current, &array->bytes)))
    return clwrap_host_blocks_allocate (attempt, storage, NULL) ? &storage->host : NULL;
  if ((copy = (ClwrapCopy *) clwrap_box_index_search (&storage->coherence.holders, &array->box,
                                                      is_packed_copy_of, &array->box))
      != NULL)
    return copy;
  while ((copy = clwrap_partial_copies_find_excess (storage, NULL, clwrap_box_size (&array->box)))
         != NULL)
    if (!clwrap_partial_copy_merge (attempt, copy, &storage->host))
      return NULL;
  return clwrap_host_blocks_add_partial (attempt, storage, &array->box);
}

gboolean
clwrap_host_access_merge_copies (ClwrapAttempt *attempt, ClwrapStorage *storage)
{
  CLWRAP_FOR_COPIES (copy, &storage->partial_copies)
    if (copy->holder.on_host
        && !clwrap_transfer_fetch (attempt, &storage->host, clwrap_copy_extent (copy),
                                   &copy->holder.current))
      return FALSE;
  return TRUE;
}

gboolean
clwrap_host_access_prepare (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;

  clwrap_attempt_unpin (attempt);
  CLWRAP_FOR_REQUESTS (request, operation)
    if (!clwrap_attempt_check_holds (attempt, request->array, clwrap_request_writes (request),
                                     CLWRAP_BY_HOST))
      return FALSE;
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      if ((request->copy = choose_copy (attempt, request)) == NULL)
        return FALSE;
      request->copy->resident.pins++;
      clwrap_heap_touch (clwrap_heap_of (request->array->storage->home->family),
                         &request->copy->resident);
      if (clwrap_request_writes (request) && !clwrap_patches_apply (attempt, request))
        return FALSE;
    }
  return clwrap_transfer_gather (attempt) && clwrap_transfer_fetch_requests (attempt);
}

gboolean
clwrap_host_access_open (ClwrapAttempt *attempt, ClwrapHostUse write_use)
{
  const ClwrapOperation *operation = attempt->operation;
  gboolean only_reads = TRUE;

  if (attempt->only_waits_remain)
    return TRUE;
  if (!clwrap_host_access_prepare (attempt))
    return FALSE;
  /* Writes come first, since their window serves a read of the same memory too. */
  for (gint writes = TRUE; writes >= FALSE; writes--)
    CLWRAP_FOR_REQUESTS (request, operation)
      if (clwrap_request_writes (request) == writes
          && !clwrap_order_start_map (attempt, request->copy, clwrap_request_bytes (request),
                                      writes ? write_use : CLWRAP_HOST_READS))
        return FALSE;
  CLWRAP_FOR_REQUESTS (request, operation)
    {
      clwrap_order_add_host_waits (attempt, request->copy, clwrap_request_bytes (request),
                                   clwrap_request_writes (request));
      only_reads = only_reads && !clwrap_request_writes (request);
    }
  /* A reader does not look again after its wait.  Its claim keeps its bytes as they are, and
   * launches on other parts of shared memory could otherwise make it wait for ever. */
  attempt->only_waits_remain = only_reads;
  if (!clwrap_attempt_check_waits (attempt))
    return FALSE;

  CLWRAP_FOR_REQUESTS (request, operation)
    if (clwrap_request_writes (request))
      clwrap_copy_commit_host_write (request->copy, &request->array->box,
                                     clwrap_request_bytes (request));
  return TRUE;
}

void
clwrap_host_access_work (ClwrapAttempt *attempt, void (*work) (ClwrapOperation *operation))
{
  gboolean is_large =
      clwrap_set_size (clwrap_request_bytes (attempt->operation->requests)) > CLWRAP_SMALL_COPY;

  if (is_large)
    clwrap_attempt_unlock (attempt);
  work (attempt->operation);
  if (is_large)
    clwrap_attempt_lock (attempt);
}

ClwrapBox
clwrap_host_access_locate (const ClwrapRequest *request)
{
  return request->copy == &request->array->storage->host
             ? clwrap_array_host_box (request->array)
             : clwrap_box_of_range (0, clwrap_box_size (&request->array->box));
}
