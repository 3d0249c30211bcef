/* Running a kernel.  A repeated launch allocates nothing, and sets only the arguments that changed.
 */
#include "launch/launch.h"

#include "base/process.h"
#include "launch/describe.h"
#include "launch/host-memory.h"
#include "launch/observe.h"
#include "memory-object/sampler.h"

/* A driver keeps every queued command in memory, so the host may run only this far ahead. */
#define MAX_IN_FLIGHT 16384

static inline cl_int
set_if_changed (ClwrapFunction *function, guint index, ClwrapSetting wanted, gsize size,
                gconstpointer value)
{
  ClwrapSetting *setting = &function->settings[index];
  cl_int status;

  if (wanted.key == setting->key && wanted.tag == setting->tag && wanted.tag != 0
      && !function->exported)
    return CL_SUCCESS;
  *setting = wanted;
  if (G_UNLIKELY ((status = clSetKernelArg (function->handle, index, size, value)) != CL_SUCCESS))
    setting->tag = 0;
  return status;
}

static G_GNUC_NO_INLINE cl_int
set_rare_argument (ClwrapFunction *function, guint index, const ClwrapSlot *slot)
{
  static const ClwrapSetting always;
  static const cl_mem null_buffer = NULL;

  switch (slot->arg->tag)
    {
    case CLWRAP_ARG_LOCAL:
      return set_if_changed (function, index, (ClwrapSetting){ slot->size, CLWRAP_ARG_LOCAL },
                             slot->size, NULL);
    case CLWRAP_ARG_SAMPLER:
      return set_if_changed (function, index,
                             (ClwrapSetting){ (guintptr) slot->sampler, CLWRAP_ARG_SAMPLER },
                             sizeof (cl_sampler), &slot->sampler);
    case CLWRAP_ARG_VALUE:
      return set_if_changed (function, index, always, slot->size, slot->arg->value.pointer);
    case CLWRAP_ARG_RAW:
      return set_if_changed (function, index, always, sizeof (cl_mem), &slot->arg->value.pointer);
    default:
      return set_if_changed (function, index, (ClwrapSetting){ 0, CLWRAP_ARG_POINTER },
                             sizeof (cl_mem), &null_buffer);
    }
}

static inline cl_int
set_argument (ClwrapFunction *function, guint index, const ClwrapSlot *slot)
{
  if (slot->request != NULL)
    return set_if_changed (function, index,
                           (ClwrapSetting){ slot->request->handle.id, CLWRAP_ARG_ARRAY },
                           sizeof (cl_mem), &slot->request->handle.memory);
  if (slot->arg->tag <= CLWRAP_ARG_CHAR)
    return set_if_changed (function, index, (ClwrapSetting){ slot->number.u64, CLWRAP_ARG_SIGNED },
                           slot->size, &slot->number);
  return set_rare_argument (function, index, slot);
}

static inline cl_int
enqueue_grid (const ClwrapFunction *function, const ClwrapGeometry *geometry, cl_event *event)
{
  gboolean shifted = (geometry->offset[0] | geometry->offset[1] | geometry->offset[2]) != 0;

  return clEnqueueNDRangeKernel (function->context->queue->handle, function->handle,
                                 geometry->dimensions, shifted ? geometry->offset : NULL,
                                 geometry->global, geometry->local[0] != 0 ? geometry->local : NULL,
                                 0, NULL, event);
}

static G_GNUC_NO_INLINE cl_int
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
  const ClwrapSlot *slot = launch->slots;
  cl_int status;

  for (guint i = 0, n_params = function->n_params; i < n_params; i++)
    if (G_UNLIKELY ((status = set_argument (function, i, slot++)) != CL_SUCCESS))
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

static inline gboolean
is_host_output (const ClwrapSlot *slot)
{
  return slot->arg->tag == CLWRAP_ARG_HOST && slot->access == CLWRAP_OVERWRITE;
}

static inline void
make_request (ClwrapRequest *request, ClwrapSlot *slot, const ClwrapParam *param, guint index)
{
  const ClwrapArg *arg = slot->arg;

  request->array = slot->array;
  /* Host memory for output starts as zeros, which the device must be given. */
  request->access = is_host_output (slot) ? CLWRAP_READ_WRITE : slot->access;
  request->form = arg->tag == CLWRAP_ARG_IMAGE ? CLWRAP_AS_IMAGE : CLWRAP_AS_BUFFER;
  request->param = param->declaration;
  request->index = index;
  request->guessed = arg->access == 0 && arg->tag == CLWRAP_ARG_ARRAY;
  slot->request = request;
}

/* Finds what each argument needs on the device. */
static gboolean
gather (ClwrapLaunch *launch, GError **error)
{
  const ClwrapClosure *closure = launch->kernel->closure;
  const ClwrapFunction *function = closure->function;
  ClwrapOperation *operation = &launch->operation;

  for (guint i = 0; i < function->n_params; i++)
    {
      ClwrapSlot *slot = &launch->slots[i];
      const ClwrapArg *arg = slot->arg;

      if (is_host_output (slot))
        continue;
      if (slot->array != NULL && !clwrap_array_is_empty (slot->array))
        make_request (&operation->requests[operation->n_requests++], slot, &function->params[i], i);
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
  /* These are cleared in place where memory is shared, so all that can be refused comes first. */
  for (guint i = 0; i < function->n_params; i++)
    if (is_host_output (&launch->slots[i]) && !clwrap_array_is_empty (launch->slots[i].array))
      make_request (&operation->requests[operation->n_requests++], &launch->slots[i],
                    &function->params[i], i);
  return TRUE;
}

static G_GNUC_NO_INLINE gboolean
wait_for (const ClwrapLaunch *launch, GError **error)
{
  CLWRAP_ENSURE_ERROR (error);

  if (clwrap_queue_wait (launch->operation.context->queue, launch->operation.serial, error))
    return TRUE;
  clwrap_call_blame (launch->kernel->closure, G_MAXUINT, error);
  return FALSE;
}

static inline __attribute__ ((always_inline)) gboolean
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
  if (G_UNLIKELY (clwrap_launch_is_observed (debug))
          ? !clwrap_launch_run_observed (launch, error)
          : G_UNLIKELY (!clwrap_operation_run (operation, error)))
    {
      clwrap_call_blame (
          closure, operation->culprit != NULL ? operation->culprit->index : launch->refused, error);
      return FALSE;
    }
  if (G_UNLIKELY (debug & (CLWRAP_DEBUG_SYNC | CLWRAP_DEBUG_CHECK)))
    return wait_for (launch, error);
  /* A caller who has the queue may be holding it up with an event of its own. */
  if (G_UNLIKELY (operation->serial > queue->ended + MAX_IN_FLIGHT) && !queue->exported)
    clwrap_queue_wait (queue, operation->serial, NULL);
  return TRUE;
}

static inline gboolean
take_plain_number (const ClwrapParam *param, const ClwrapArg *arg, ClwrapSlot *slot)
{
  ClwrapType type = param->type;

  if (arg->tag - CLWRAP_ARG_SIGNED > CLWRAP_ARG_REAL - CLWRAP_ARG_SIGNED || arg->access != 0
      || param->kind != CLWRAP_PARAM_VALUE)
    return FALSE;
  slot->size = CLWRAP_TYPE_SIZE (type);
  if ((type == CLWRAP_INT || type == CLWRAP_UINT) && arg->tag != CLWRAP_ARG_REAL
      && arg->value.u <= G_MAXINT32)
    {
      slot->number = (ClwrapNumber){ .u64 = G_BYTE_ORDER == G_LITTLE_ENDIAN ? arg->value.u
                                                                            : arg->value.u << 32 };
      return TRUE;
    }
  return CLWRAP_TYPE_LANES (type) == 1 && CLWRAP_TYPE_KIND (type) != CLWRAP_KIND_STRUCT
         && clwrap_number_convert (arg, type, &slot->number);
}

static inline gboolean
take_plain_array (const ClwrapParam *param, const ClwrapArg *arg, ClwrapSlot *slot)
{
  ClwrapArray *array = (ClwrapArray *) arg->value.pointer;
  ClwrapAccess most;

  if (array == NULL || array->type != param->type || param->kind != CLWRAP_PARAM_GLOBAL
      || clwrap_array_is_empty (array))
    return FALSE;
  most = param->writes && !array->read_only ? CLWRAP_READ_WRITE : CLWRAP_READ;
  slot->array = array;
  slot->access = arg->access != 0 ? arg->access : most;
  return arg->access <= most;
}

/* A short cut through the checks for most calls: numbers and unrelated arrays of just
 * the right type, in order.  FALSE only means that it cannot tell. */
static inline gboolean
take_plain_call (ClwrapLaunch *launch, const ClwrapArg *args, gsize n_args)
{
  const ClwrapClosure *closure = launch->kernel->closure;
  const ClwrapParam *param = closure->function->params;
  ClwrapRequest *requests = launch->operation.requests, *request = requests;
  ClwrapSlot *slot = launch->slots;

  if (n_args != closure->function->n_params || closure->bound != NULL
      || !closure->function->fits_locally)
    return FALSE;
  for (guint i = 0; i < n_args; i++, args++, param++, slot++)
    {
      *slot = (ClwrapSlot){ .arg = args };
      if ((args->position | args->name.bits | args->reserved[0] | args->reserved[1]
           | args->reserved[2])
              != 0
          || !(args->tag == CLWRAP_ARG_ARRAY ? take_plain_array (param, args, slot)
                                             : take_plain_number (param, args, slot)))
        return FALSE;
      if (args->tag != CLWRAP_ARG_ARRAY)
        continue;
      for (const ClwrapRequest *earlier = requests; earlier < request; earlier++)
        if (earlier->array->storage == slot->array->storage)
          return FALSE;
      make_request (request++, slot, param, i);
    }
  launch->operation.n_requests = (guint) (request - requests);
  return TRUE;
}

static inline gboolean
plan (ClwrapLaunch *launch, const ClwrapRange *range, GError **error)
{
  const ClwrapClosure *closure = launch->kernel->closure;

  if (G_LIKELY (clwrap_geometry_plan (closure->function, range, &launch->geometry, error)))
    return TRUE;
  clwrap_call_blame (closure, G_MAXUINT, error);
  return FALSE;
}

static G_GNUC_NO_INLINE gboolean
run_any_call (ClwrapLaunch *launch, const ClwrapRange *range, const ClwrapArg *args, gsize n_args,
              GError **error)
{
  const ClwrapClosure *closure = launch->kernel->closure;
  const ClwrapArg **chosen = g_newa (const ClwrapArg *, closure->function->n_params + 1);
  ClwrapSlot *slots = launch->slots;
  gboolean launched;

  if (!clwrap_call_assign (closure, args, n_args, chosen, error))
    return FALSE;
  for (guint i = 0; i < closure->function->n_params; i++)
    if (!clwrap_call_fit (closure, i, chosen[i], &slots[i], error))
      return FALSE;
  if (!clwrap_call_check_together (closure, slots, error) || !plan (launch, range, error))
    return FALSE;
  launched = clwrap_host_memory_begin (closure, slots, error)
             && (launch->geometry.items == 0 || gather (launch, error)) && submit (launch, error);
  return clwrap_host_memory_end (closure, slots, launched, error);
}

gboolean
clwrap_kernel_runv (ClwrapKernel *kernel, ClwrapRange range, const ClwrapArg *args, gsize n_args,
                    GError **error)
{
  const ClwrapClosure *closure;
  ClwrapFunction *function;
  ClwrapLaunch launch;

  g_return_val_if_fail (kernel != NULL && (args != NULL || n_args == 0), FALSE);

  closure = kernel->closure;
  function = closure->function;
  launch.operation = function->blank;
  launch.operation.action = closure->label;
  launch.operation.requests = g_newa (ClwrapRequest, function->n_params + 1);
  launch.operation.enqueue = enqueue;
  launch.kernel = kernel;
  launch.slots = g_newa (ClwrapSlot, function->n_params + 1);
  launch.refused = G_MAXUINT;
  launch.bulk_event = NULL;

  if (!clwrap_process_check (error))
    return FALSE;
  if (take_plain_call (&launch, args, n_args))
    return plan (&launch, &range, error) && submit (&launch, error);
  return run_any_call (&launch, &range, args, n_args, error);
}
