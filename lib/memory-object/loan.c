/* Buffers that change hands: lending an array's, and adopting the caller's. */
#include <clwrap/interop.h>

#include "base/process.h"
#include "memory-object/operation.h"

struct _ClwrapLoan
{
  ClwrapOperation operation;
  ClwrapRequest request;
  ClwrapHold hold;
  ClwrapCopy *copy; /* pinned; NULL for an empty array */
};

static gboolean
begin_loan (ClwrapOperation *operation, GError **error)
{
  ClwrapLoan *loan = (ClwrapLoan *) operation;
  ClwrapArray *array = loan->request.array;

  if (!clwrap_operation_open (operation, error))
    return FALSE;
  loan->copy = loan->request.copy;
  loan->copy->pins++;
  clwrap_storage_add_hold (array->storage, &loan->hold, CLWRAP_BY_LOAN, &array->region,
                           loan->request.access != CLWRAP_READ);
  return TRUE;
}

ClwrapLoan *
clwrap_array_borrow (ClwrapArray *array, ClwrapContext *context, ClwrapAccess access,
                     GError **error)
{
  g_autofree ClwrapLoan *loan = g_new0 (ClwrapLoan, 1);

  g_return_val_if_fail (array != NULL && context != NULL, NULL);

  loan->request = (ClwrapRequest){ .array = array, .access = access, .form = CLWRAP_AS_SPAN };
  loan->operation = (ClwrapOperation){ .context = context,
                                       .action = "borrowing the array",
                                       .requests = &loan->request,
                                       .n_requests = 1,
                                       .actor = CLWRAP_BY_LOAN,
                                       .prepared = begin_loan };
  if (!clwrap_array_check_access (array, access, error)
      || (!clwrap_array_is_empty (array) && !clwrap_operation_run (&loan->operation, error)))
    return NULL;
  clwrap_array_ref (array);
  clwrap_context_ref (context);
  return g_steal_pointer (&loan);
}

cl_mem
clwrap_loan_get_buffer (ClwrapLoan *loan)
{
  g_return_val_if_fail (loan != NULL, NULL);

  return loan->request.handle.memory;
}

gsize
clwrap_loan_get_offset (ClwrapLoan *loan)
{
  g_return_val_if_fail (loan != NULL, 0);

  return loan->request.offset / CLWRAP_TYPE_SIZE (loan->request.array->type);
}

/* Puts the context's queue behind the borrower's event.  FALSE if that has failed. */
static gboolean
follow (ClwrapContext *context, cl_event event)
{
  cl_int state = CL_COMPLETE;

  /* Some drivers never start a command that waits for an event that has already failed. */
  clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  if (state > CL_COMPLETE && clwrap_queue_bar (context->queue, event) == CL_SUCCESS)
    return TRUE;
  /* A refused wait is not a failed command, and would lose the borrower's work. */
  if ((state = clWaitForEvents (1, &event)) != CL_SUCCESS
      && state != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    state = clWaitForEvents (1, &event);
  return state == CL_SUCCESS;
}

static void
end_loan (ClwrapLoan *loan, cl_event event)
{
  ClwrapContext *context = loan->operation.context;
  gboolean succeeded = event == NULL || follow (context, event);
  g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (loan->request.array->storage);

  clwrap_operation_commit (context, clwrap_operation_note_raw (context), loan->copy,
                           &loan->hold.region, loan->hold.writes);
  if (!succeeded && loan->hold.writes)
    {
      g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&loan->hold.region);

      clwrap_coherence_write (&storage->coherence, NULL, &bytes);
    }
  g_queue_unlink (&storage->holds, &loan->hold.link);
  loan->copy->pins--;
}

void
clwrap_loan_return (ClwrapLoan *loan, cl_event event)
{
  g_return_if_fail (loan != NULL);

  if (clwrap_forked)
    return;
  if (loan->copy != NULL)
    end_loan (loan, event);
  clwrap_array_unref (loan->request.array);
  clwrap_context_unref (loan->operation.context);
  g_free (loan);
}

static gboolean
check_buffer (ClwrapContext *context, cl_mem buffer, gsize needed, cl_mem *parent, GError **error)
{
  cl_mem_object_type type;
  cl_mem_flags flags;
  cl_context owner;
  gsize size;
  cl_int status;

  if ((status = clGetMemObjectInfo (buffer, CL_MEM_TYPE, sizeof type, &type, NULL)) != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_CONTEXT, sizeof owner, &owner, NULL))
             != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL))
             != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_SIZE, sizeof size, &size, NULL)) != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof *parent, parent,
                                       NULL))
             != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot examine the buffer");
  if (type != CL_MEM_OBJECT_BUFFER)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the memory object is not a buffer");
  if (owner != context->family->handle)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the buffer belongs to another cl_context");
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "the buffer has a CL_MEM_HOST_ flag, which forbids an array's transfers");
  return size >= needed
         || clwrap_fail (error, CLWRAP_ERROR_INVALID,
                         "the buffer has %zu bytes, and the array needs %zu", size, needed);
}

/* Puts a late upload on the context's queue, where every later use of the array waits for it. */
static gboolean
send_contents (ClwrapContext *context, cl_mem buffer, GError **error)
{
  cl_int status;

  if (!(context->device->quirks & CLWRAP_QUIRK_SENDS_CONTENTS_LATE))
    return TRUE;
  g_mutex_lock (&context->queue->lock);
  status = clEnqueueMigrateMemObjects (context->queue->handle, 1, &buffer, 0, 0, NULL, NULL);
  g_mutex_unlock (&context->queue->lock);
  return status == CL_SUCCESS
         || clwrap_fail_cl (error, status, "cannot send the buffer to the device");
}

ClwrapArray *
clwrap_array_adopt (ClwrapContext *context, ClwrapType type, gsize length, cl_mem buffer,
                    GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapStorage *storage;
  ClwrapBlock *block;
  ClwrapCopy *copy;
  cl_mem parent;
  cl_int status;

  g_return_val_if_fail (buffer != NULL, NULL);

  if ((array = clwrap_array_new_blank (context, type, 1, length, error)) == NULL
      || !check_buffer (context, buffer, array->storage->size, &parent, error))
    return NULL;
  if (length == 0)
    return g_steal_pointer (&array);
  if (!send_contents (context, buffer, error))
    return NULL;
  if ((status = clRetainMemObject (buffer)) != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot retain the buffer");
      return NULL;
    }
  storage = array->storage;
  storage->write_back = TRUE;
  block = clwrap_block_new (CLWRAP_BLOCK_ADOPTED, storage->size, NULL, buffer);
  block->no_parts = parent != NULL;
  copy = clwrap_storage_add_copy (storage, context, &array->region, block);
  clwrap_operation_commit (context, clwrap_operation_note_raw (context), copy, &array->region,
                           TRUE);
  return g_steal_pointer (&array);
}
