/* Lending an array's buffer for the caller's own commands. */
#include <clwrap/interop.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/device-access.h"

struct _ClwrapLoan
{
  ClwrapContext *context;
  ClwrapArray *array;
  ClwrapHold hold;
  ClwrapCopy *copy; /* NULL for an empty array */
  cl_mem buffer;
  gsize offset;
  guint64 first_serial; /* that a command of the borrower can have */
  gboolean has_failed;  /* the event that it came back with */
};

static void
commit (const ClwrapLoan *loan)
{
  clwrap_device_access_commit (loan->context, clwrap_queue_note_raw_commands (loan->context->queue),
                               loan->copy, &loan->array->box,
                               loan->hold.writes ? &loan->array->bytes : NULL);
}

static gboolean
run_borrow (ClwrapAttempt *attempt)
{
  const ClwrapRequest *request = attempt->operation->requests;
  ClwrapLoan *loan = attempt->operation->data;

  if (!clwrap_attempt_check_queue (attempt, loan->context->queue)
      || !clwrap_device_access_prepare (attempt, CLWRAP_BY_LOAN)
      || !clwrap_device_access_open (attempt))
    return FALSE;
  loan->copy = request->copy;
  loan->buffer = request->handle.memory;
  loan->offset = request->offset;
  clwrap_copy_add_loan (loan->copy);
  clwrap_holds_add (&loan->array->storage->holds, &loan->hold);
  /* The borrower may write from now on, so no older value may be copied over these bytes. */
  if (loan->hold.writes)
    commit (loan);
  loan->first_serial = loan->context->queue->issued + 1;
  return TRUE;
}

ClwrapLoan *
clwrap_array_borrow (ClwrapArray *array, ClwrapContext *context, ClwrapAccess access,
                     GError **error)
{
  g_autofree ClwrapLoan *loan = g_new0 (ClwrapLoan, 1);
  ClwrapRequest request = { .array = array, .access = access, .form = CLWRAP_AS_SPAN };
  ClwrapOperation operation = { .context = context,
                                .action = "borrowing the array",
                                .requests = &request,
                                .n_requests = 1,
                                .run = run_borrow,
                                .data = loan };

  g_return_val_if_fail (array != NULL && context != NULL, NULL);

  loan->context = context;
  loan->array = array;
  loan->hold = (ClwrapHold){ .node.box = array->box,
                             .bytes = &array->bytes,
                             .actor = CLWRAP_BY_LOAN,
                             .writes = access != CLWRAP_READ };
  if (!clwrap_array_check_access (array, access, error)
      || (!clwrap_array_is_empty (array) && !clwrap_operation_run (&operation, error)))
    return NULL;
  clwrap_array_ref (array);
  clwrap_context_ref (context);
  return g_steal_pointer (&loan);
}

cl_mem
clwrap_loan_get_buffer (ClwrapLoan *loan)
{
  g_return_val_if_fail (loan != NULL, NULL);

  return loan->buffer;
}

gsize
clwrap_loan_get_offset (ClwrapLoan *loan)
{
  g_return_val_if_fail (loan != NULL, 0);

  return loan->offset / CLWRAP_TYPE_SIZE (loan->array->type);
}

/* Any of the borrower's commands may be among those that have failed on the queue meanwhile. */
static gboolean
run_return (ClwrapAttempt *attempt)
{
  ClwrapLoan *loan = attempt->operation->data;
  ClwrapArray *array = loan->array;
  ClwrapQueue *queue = loan->context->queue;
  gboolean is_intact =
      !loan->has_failed && clwrap_set_covers (&loan->copy->holder.current, &array->bytes);

  commit (loan);
  if (loan->hold.writes
      && (!is_intact || clwrap_queue_has_failed (queue, loan->first_serial, queue->issued)))
    clwrap_coherence_write (&array->storage->coherence, NULL, &array->box, &array->bytes);
  clwrap_holds_remove (&array->storage->holds, &loan->hold);
  clwrap_copy_remove_loan (loan->copy);
  return TRUE;
}

void
clwrap_loan_return (ClwrapLoan *loan, cl_event event)
{
  g_return_if_fail (loan != NULL);

  if (clwrap_forked)
    return;
  if (loan->copy != NULL)
    {
      loan->has_failed = event != NULL && !clwrap_queue_follow_event (loan->context->queue, event);
      clwrap_operation_run_on (loan->array, CLWRAP_READ,
                               (ClwrapOperation){ .context = loan->context,
                                                  .action = "returning the loan",
                                                  .flags = CLWRAP_OPERATION_OVERTAKES,
                                                  .run = run_return,
                                                  .data = loan },
                               NULL);
    }
  clwrap_array_unref (loan->array);
  clwrap_context_unref (loan->context);
  g_free (loan);
}
