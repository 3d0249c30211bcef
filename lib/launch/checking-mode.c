/* Running a launch on guarded buffers.  The storages are reserved, and not locked, while it runs.
 */
#include "launch/checking-mode.h"

#include "base/error.h"
#include "launch/argument.h"
#include "launch/guarded-buffer.h"
#include "memory-object/device-access.h"

/* What an output holds before the kernel runs.  A kernel may write any one of these on purpose, so
 * it runs again with the next for as long as some element has never changed. */
static const guchar poisons[] = { 0xa5, 0x5b, 0xc3, 0x3d };

typedef struct
{
  ClwrapLaunch *launch;
  gboolean traced;
  gboolean thorough; /* else it only looks for stray writes */
  GArray *buffers;   /* of ClwrapGuardedBuffer */
  gboolean has_run;  /* the kernel, or part of it, has been submitted */
  gboolean has_passed;
} Check;

#define FOR_BUFFERS(buffer, check)                                                              \
  for (ClwrapGuardedBuffer *buffer = (ClwrapGuardedBuffer *) (gpointer) (check)->buffers->data, \
                           *last_ = buffer + (check)->buffers->len;                             \
       buffer < last_; buffer++)

static _Thread_local gboolean thread_is_guarded;

void
clwrap_check_guard_this_thread (gboolean guarded)
{
  thread_is_guarded = guarded;
}

gboolean
clwrap_checking_mode_applies (const ClwrapContext *context)
{
  return (context->debug & CLWRAP_DEBUG_CHECK) || thread_is_guarded;
}

static const ClwrapSignature *
signature_of (const Check *check)
{
  return check->launch->kernel->closure->function->signature;
}

static ClwrapGuardedBuffer *
find_buffer (const Check *check, cl_mem memory)
{
  FOR_BUFFERS (buffer, check)
    if (buffer->original == memory || buffer->inner == memory)
      return buffer;
  return NULL;
}

static void
list_buffers (Check *check)
{
  CLWRAP_FOR_REQUESTS (request, &check->launch->operation)
    {
      const ClwrapParam *param = &signature_of (check)->params[request->index];
      ClwrapGuardedBuffer *known = find_buffer (check, request->handle.memory);
      ClwrapGuardedBuffer buffer = { .request = request,
                                     .index = request->index,
                                     .access = request->access,
                                     .may_write = param->writes,
                                     .type = param->type != 0 ? param->type : request->array->type,
                                     .original = request->handle.memory,
                                     .size = clwrap_box_size (&request->array->box) };

      if (known != NULL)
        {
          if (known->access == CLWRAP_READ && buffer.access != CLWRAP_READ)
            known->index = buffer.index;
          known->access |= buffer.access;
          known->may_write = known->may_write || buffer.may_write;
        }
      else if (request->form == CLWRAP_AS_BUFFER)
        g_array_append_val (check->buffers, buffer);
    }
  for (guint i = check->buffers->len; !check->thorough && i-- > 0;)
    if (!g_array_index (check->buffers, ClwrapGuardedBuffer, i).may_write)
      g_array_remove_index (check->buffers, i);
}

/* Marks the bytes that the kernel may write, in a buffer whose arguments have all said which. */
static gboolean
mark_parts (const Check *check, ClwrapGuardedBuffer *buffer)
{
  g_auto (ClwrapByteSet) parts = { 0 };

  CLWRAP_FOR_REQUESTS (request, &check->launch->operation)
    if (request->handle.memory == buffer->original && clwrap_request_writes (request))
      clwrap_set_add (&parts, clwrap_request_bytes (request));
  return buffer->access == CLWRAP_READ || clwrap_set_covers (&parts, &buffer->request->array->bytes)
         || clwrap_guarded_buffer_limit_writes (buffer, &parts);
}

/* Points the arguments at the guarded buffers, or back.  It needs the queue's lock. */
static void
redirect (const Check *check, gboolean inward)
{
  CLWRAP_FOR_REQUESTS (request, &check->launch->operation)
    {
      const ClwrapGuardedBuffer *buffer = find_buffer (check, request->handle.memory);

      if (buffer != NULL)
        request->handle.memory = inward ? buffer->inner : buffer->original;
      check->launch->kernel->closure->function->settings[request->index].tag = 0;
    }
}

/* Whether the kernel can write to memory that has no guards: with `own`, to the library's. */
static gboolean
writes_elsewhere (const Check *check, gboolean own)
{
  for (guint i = 0; i < signature_of (check)->n_params; i++)
    {
      const ClwrapParam *param = &signature_of (check)->params[i];
      const ClwrapArg *arg = check->launch->slots[i].arg;
      gboolean is_image = arg->tag == CLWRAP_ARG_IMAGE;

      if (param->writes
          && (own ? is_image : param->reads && (is_image || clwrap_arg_is_foreign (arg))))
        return TRUE;
    }
  return FALSE;
}

/* Sets the error to what it finds, and tells whether that is certain. */
static gboolean
inspect (const Check *check, guchar poison, GError **finding)
{
  gboolean repeatable = !writes_elsewhere (check, FALSE);

  FOR_BUFFERS (buffer, check)
    if (!clwrap_guarded_buffer_check_bounds (buffer, finding))
      {
        check->launch->refused = buffer->index;
        return TRUE;
      }
  FOR_BUFFERS (buffer, check)
    if (!clwrap_guarded_buffer_check_written (buffer, poison, repeatable ? 1 : sizeof (guint32),
                                              *finding == NULL ? finding : NULL)
        && check->launch->refused == G_MAXUINT)
      check->launch->refused = buffer->index;
  return *finding == NULL || !repeatable;
}

/* Only the first run is counted and traced. */
static cl_int
submit_kernel (Check *check, guint round)
{
  ClwrapLaunch *launch = check->launch;
  ClwrapQueue *queue = launch->operation.context->queue;
  gboolean has_first_part = FALSE;
  cl_int status;

  clwrap_lock (&queue->lock);
  redirect (check, TRUE);
  status = clwrap_launch_dispatch (launch, check->traced && round == 0, &has_first_part);
  redirect (check, FALSE);
  if (status == CL_SUCCESS && round == 0)
    clwrap_launch_count (launch, launch->kernel->closure->function);
  clwrap_queue_unlock_and_start (queue);
  check->has_run = check->has_run || status == CL_SUCCESS || has_first_part;
  return status;
}

static cl_int
submit_round (Check *check, guint round)
{
  ClwrapQueue *queue = check->launch->operation.context->queue;
  cl_int status;

  FOR_BUFFERS (buffer, check)
    if ((status = clwrap_guarded_buffer_load (buffer, queue, poisons[round])) != CL_SUCCESS)
      return status;
  if ((status = submit_kernel (check, round)) != CL_SUCCESS)
    return status;
  FOR_BUFFERS (buffer, check)
    if ((status = clwrap_guarded_buffer_read (buffer, queue)) != CL_SUCCESS)
      return status;
  return CL_SUCCESS;
}

/* With the attempt paused.  No command is in flight on return. */
static gboolean
run_rounds (Check *check, ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = &check->launch->operation;
  ClwrapQueue *queue = operation->context->queue;
  cl_int status = CL_SUCCESS;

  list_buffers (check);
  FOR_BUFFERS (buffer, check)
    if ((status = mark_parts (check, buffer)
                      ? clwrap_guarded_buffer_allocate (buffer, operation->context, check->thorough)
                      : CL_OUT_OF_HOST_MEMORY)
        != CL_SUCCESS)
      return clwrap_attempt_fail_refused (attempt, status);
  for (guint round = 0; round < G_N_ELEMENTS (poisons); round++)
    {
      guint64 first = queue->issued + 1, last;

      g_clear_error (&attempt->error);
      status = submit_round (check, round);
      /* As without the check, a kernel that fails on the device loses its output. */
      if (!clwrap_queue_wait (queue, last = queue->issued, operation->action, &attempt->error)
          || (clwrap_queue_has_failed (queue, first, last)
              && !clwrap_fail_on_device (queue, &attempt->error, CL_SUCCESS)))
        {
          operation->has_begun = check->has_run;
          return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_FINAL_ERROR);
        }
      if (status != CL_SUCCESS)
        return clwrap_attempt_fail_refused (attempt, status);
      if (inspect (check, poisons[round], &attempt->error))
        break;
    }
  return attempt->error == NULL;
}

/* The launch's `submit`, once the kernel has passed. */
static cl_int
submit_copies_back (ClwrapOperation *operation)
{
  const Check *check = operation->data;
  cl_int status = CL_SUCCESS;

  FOR_BUFFERS (buffer, check)
    if (status == CL_SUCCESS && buffer->access != CLWRAP_READ)
      status = clwrap_queue_submit (
          operation->context->queue,
          &(ClwrapCommand){ .kind = CLWRAP_COMMAND_COPY,
                            .from = { .memory = buffer->with_guards, .origin = { buffer->guard } },
                            .to.memory = buffer->request->handle.memory,
                            .size = { buffer->size } });
  operation->has_begun |= status != CL_SUCCESS;
  return status;
}

static gboolean
run_checked (ClwrapAttempt *attempt)
{
  ClwrapOperation *operation = attempt->operation;
  Check *check = operation->data;

  if (!clwrap_device_access_prepare (attempt, CLWRAP_BY_DEVICE)
      || !clwrap_device_access_open (attempt))
    return FALSE;
  if (check->has_passed)
    return clwrap_device_access_submit (attempt);

  clwrap_attempt_pause (attempt);
  g_array_set_size (check->buffers, 0);
  check->has_passed = run_rounds (check, attempt);
  clwrap_attempt_resume (attempt);

  /* What the kernel has written without guards cannot be taken back, nor may it be written twice.
   */
  if (check->has_run
      && (writes_elsewhere (check, TRUE)
          || (writes_elsewhere (check, FALSE)
              && !g_error_matches (attempt->error, CLWRAP_ERROR, CLWRAP_ERROR_CHECK))))
    {
      operation->has_begun = TRUE;
      if (!check->has_passed)
        return clwrap_attempt_stop (attempt, CLWRAP_OBSTACLE_FINAL_ERROR);
      operation->serial = operation->context->queue->issued;
      clwrap_device_access_commit_requests (operation, attempt->failures);
    }
  return check->has_passed && clwrap_device_access_submit (attempt);
}

gboolean
clwrap_checking_mode_run (ClwrapLaunch *launch, gboolean traced, GError **error)
{
  ClwrapOperation *operation = &launch->operation;
  ClwrapQueue *queue = operation->context->queue;
  g_autoptr (GArray) buffers = g_array_new (FALSE, FALSE, sizeof (ClwrapGuardedBuffer));
  Check check = { .launch = launch,
                  .traced = traced,
                  .thorough = (operation->context->debug & CLWRAP_DEBUG_CHECK) != 0,
                  .buffers = buffers };
  gboolean succeeded;

  g_array_set_clear_func (buffers, (GDestroyNotify) clwrap_guarded_buffer_clear);
  operation->run = run_checked;
  operation->submit = submit_copies_back;
  operation->data = &check;
  succeeded = clwrap_operation_run (operation, error);
  /* PoCL 7 corrupts its heap if a sub-buffer is released while a command on its parent is pending.
   */
  if (operation->context->device->quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS)
    clwrap_queue_wait (queue, queue->issued, operation->action, NULL);
  return succeeded;
}
