/* Running a kernel.  A repeated launch allocates nothing, and sets only the arguments that changed.
 */
#include "kernel/launch.h"

#include "base/process.h"
#include "kernel/describe.h"
#include "kernel/host-memory.h"
#include "kernel/observe.h"
#include "memory-object/sampler.h"

/* A driver keeps every queued command in memory, so the host may run only this far ahead. */
#define MAX_IN_FLIGHT 16384

static cl_int
set_argument (ClwrapFunction *function, guint index, const ClwrapSlot *slot)
{
  static const cl_mem null_buffer = NULL;
  ClwrapSetting *setting = &function->settings[index], wanted = { 0, CLWRAP_ARG_POINTER };
  gconstpointer value = &null_buffer;
  gsize size = sizeof (cl_mem);
  cl_int status;

  if (slot->request != NULL)
    {
      wanted = (ClwrapSetting){ slot->request->handle.id, CLWRAP_ARG_ARRAY };
      value = &slot->request->handle.memory;
    }
  else if (slot->arg->tag <= CLWRAP_ARG_CHAR)
    {
      wanted = (ClwrapSetting){ slot->number.u64, CLWRAP_ARG_SIGNED };
      value = &slot->number;
      size = slot->size;
    }
  else if (slot->arg->tag == CLWRAP_ARG_LOCAL)
    {
      wanted = (ClwrapSetting){ slot->size, CLWRAP_ARG_LOCAL };
      value = NULL;
      size = slot->size;
    }
  else if (slot->arg->tag == CLWRAP_ARG_SAMPLER)
    {
      wanted = (ClwrapSetting){ (guintptr) slot->sampler, CLWRAP_ARG_SAMPLER };
      value = &slot->sampler;
    }
  else if (slot->arg->tag == CLWRAP_ARG_VALUE)
    {
      wanted.tag = 0;
      value = slot->arg->value.pointer;
      size = slot->size;
    }
  else if (slot->arg->tag == CLWRAP_ARG_RAW)
    {
      wanted.tag = 0;
      value = &slot->arg->value.pointer;
    }

  if (wanted.tag != 0 && wanted.tag == setting->tag && wanted.key == setting->key
      && !function->exported)
    return CL_SUCCESS;
  status = clSetKernelArg (function->handle, index, size, value);
  *setting = status == CL_SUCCESS ? wanted : (ClwrapSetting){ 0, 0 };
  return status;
}

static cl_int
enqueue_grid (const ClwrapFunction *function, const ClwrapGeometry *geometry, cl_event *event)
{
  gboolean shifted = (geometry->offset[0] | geometry->offset[1] | geometry->offset[2]) != 0;

  return clEnqueueNDRangeKernel (function->context->queue->handle, function->handle,
                                 geometry->dimensions, shifted ? geometry->offset : NULL,
                                 geometry->global, geometry->local[0] != 0 ? geometry->local : NULL,
                                 0, NULL, event);
}

static cl_int
enqueue_in_two (ClwrapLaunch *launch, cl_event *event)
{
  const ClwrapFunction *function = launch->kernel->closure->function;
  ClwrapGeometry bulk = launch->geometry, rest = launch->geometry;
  cl_int status;

  bulk.global[0] -= bulk.rest;
  rest.offset[0] += bulk.global[0];
  rest.global[0] = rest.rest;
  rest.local[0] = rest.rest_local;
  if ((status = enqueue_grid (function, &bulk, launch->bulk_event)) != CL_SUCCESS)
    return status;
  /* Half a launch cannot be taken back, so the rest gets a second chance, on an idle device. */
  if ((status = enqueue_grid (function, &rest, event)) != CL_SUCCESS
      && clFinish (function->context->queue->handle) == CL_SUCCESS)
    status = enqueue_grid (function, &rest, event);
  launch->operation.torn = status != CL_SUCCESS;
  return status;
}

static cl_int
enqueue (ClwrapOperation *operation, cl_event *event)
{
  ClwrapLaunch *launch = (ClwrapLaunch *) operation;
  ClwrapFunction *function = launch->kernel->closure->function;
  _Atomic guint64 *launches = &operation->context->queue->launches;
  cl_int status;

  for (guint i = 0; i < function->signature->n_params; i++)
    if (G_UNLIKELY ((status = set_argument (function, i, &launch->slots[i])) != CL_SUCCESS))
      {
        launch->refused = i;
        return status;
      }
  launch->refused = G_MAXUINT;
  status = G_LIKELY (launch->geometry.rest == 0) ? enqueue_grid (function, &launch->geometry, event)
                                                 : enqueue_in_two (launch, event);
  if (G_UNLIKELY (status != CL_SUCCESS))
    return status;
  atomic_store_explicit (launches, atomic_load_explicit (launches, memory_order_relaxed) + 1,
                         memory_order_relaxed);
  if (G_UNLIKELY (!function->launched))
    {
      function->launched = TRUE;
      clwrap_program_note_launch (launch->kernel->program);
    }
  return CL_SUCCESS;
}

cl_int
clwrap_launch_enqueue (ClwrapLaunch *launch, cl_event *event)
{
  return enqueue (&launch->operation, event);
}

/* Finds what each argument needs on the device. */
static gboolean
gather (ClwrapLaunch *launch, GError **error)
{
  const ClwrapClosure *closure = launch->kernel->closure;
  const ClwrapSignature *signature = closure->function->signature;
  ClwrapOperation *operation = &launch->operation;

  for (guint i = 0; i < signature->n_params; i++)
    {
      ClwrapSlot *slot = &launch->slots[i];
      const ClwrapArg *arg = slot->arg;

      if (slot->array != NULL && !clwrap_array_is_empty (slot->array))
        {
          ClwrapRequest *request = &operation->requests[operation->n_requests++];

          request->array = slot->array;
          /* What a kernel leaves unwritten of host memory is zeros, which it must first be given.
           */
          request->access = arg->tag == CLWRAP_ARG_HOST && slot->access == CLWRAP_OVERWRITE
                                ? CLWRAP_READ_WRITE
                                : slot->access;
          request->form = arg->tag == CLWRAP_ARG_IMAGE ? CLWRAP_AS_IMAGE : CLWRAP_AS_BUFFER;
          request->param = signature->params[i].declaration;
          request->index = i;
          request->guessed = arg->access == 0 && arg->tag == CLWRAP_ARG_ARRAY;
          slot->request = request;
        }
      else if (G_UNLIKELY (arg->tag == CLWRAP_ARG_IMAGE))
        {
          clwrap_call_refuse (closure, i, error, "was given an image with no pixels");
          return FALSE;
        }
      else if (G_UNLIKELY (arg->tag == CLWRAP_ARG_SAMPLER)
               && (slot->sampler =
                       clwrap_sampler_get_handle (arg->value.pointer, operation->context, error))
                      == NULL)
        {
          clwrap_call_blame (closure, i, error);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
submit (ClwrapLaunch *launch, GError **error)
{
  const ClwrapClosure *closure = launch->kernel->closure;
  ClwrapOperation *operation = &launch->operation;
  ClwrapQueue *queue = operation->context->queue;
  ClwrapDebugFlags debug = operation->context->debug;

  if (G_UNLIKELY (debug & CLWRAP_DEBUG_LAUNCHES))
    clwrap_describe_launch (closure, &launch->geometry, launch->slots);
  if (G_UNLIKELY (launch->geometry.items == 0))
    return TRUE;
  if (!gather (launch, error))
    return FALSE;
  if (G_UNLIKELY (clwrap_launch_is_observed (debug))
          ? !clwrap_launch_run_observed (launch, error)
          : G_UNLIKELY (!clwrap_operation_run (operation, error)))
    {
      clwrap_call_blame (
          closure, operation->culprit != NULL ? operation->culprit->index : launch->refused, error);
      return FALSE;
    }
  if (G_UNLIKELY (debug & (CLWRAP_DEBUG_SYNC | CLWRAP_DEBUG_CHECK))
      && !clwrap_queue_wait (queue, operation->serial, error))
    {
      clwrap_call_blame (closure, G_MAXUINT, error);
      return FALSE;
    }
  /* A caller who has the queue may be holding it up with an event of its own. */
  if (G_UNLIKELY (operation->serial > queue->ended + MAX_IN_FLIGHT) && !queue->exported)
    clwrap_queue_wait (queue, operation->serial, NULL);
  return TRUE;
}

gboolean
clwrap_kernel_runv (ClwrapKernel *kernel, ClwrapRange range, const ClwrapArg *args, gsize n_args,
                    GError **error)
{
  gboolean host_memory = FALSE;
  const ClwrapClosure *closure;
  const ClwrapArg **chosen;
  guint n_params;
  ClwrapLaunch launch;

  g_return_val_if_fail (kernel != NULL && (args != NULL || n_args == 0), FALSE);

  closure = kernel->closure;
  n_params = closure->function->signature->n_params;
  chosen = g_newa (const ClwrapArg *, n_params + 1);
  launch.operation = (ClwrapOperation){ .context = closure->function->context,
                                        .action = closure->label,
                                        .requests = g_newa (ClwrapRequest, n_params + 1),
                                        .actor = CLWRAP_BY_DEVICE,
                                        .enqueue = enqueue };
  launch.kernel = kernel;
  launch.slots = g_newa (ClwrapSlot, n_params + 1);
  launch.refused = G_MAXUINT;
  launch.bulk_event = NULL;

  if (!clwrap_process_check (error) || !clwrap_call_assign (closure, args, n_args, chosen, error))
    return FALSE;
  for (guint i = 0; i < n_params; i++)
    {
      if (!clwrap_call_fit (closure, i, chosen[i], &launch.slots[i], error))
        return FALSE;
      host_memory = host_memory || chosen[i]->tag == CLWRAP_ARG_HOST;
    }
  if (!clwrap_call_check_together (closure, launch.slots, error))
    return FALSE;
  if (G_UNLIKELY (!clwrap_geometry_plan (closure->function, &range, &launch.geometry, error)))
    {
      clwrap_call_blame (closure, G_MAXUINT, error);
      return FALSE;
    }
  if (G_LIKELY (!host_memory))
    return submit (&launch, error);
  return clwrap_host_memory_end (
      closure, launch.slots,
      clwrap_host_memory_begin (closure, launch.slots, error) && submit (&launch, error), error);
}
