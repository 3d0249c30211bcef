/* Finds the outputs among a workload's arguments, and queues the workload for a candidate. */
#include "tuning/workload.h"

#include "base/error.h"
#include "launch/argument.h"
#include "launch/call.h"
#include "tuning/candidate.h"

void
clwrap_workload_clear (ClwrapWorkload *workload)
{
  g_clear_pointer (&workload->launch_args, g_free);
  g_clear_pointer (&workload->host_copies, g_ptr_array_unref);
}

/* NULL unless the argument is an array or an image. */
static ClwrapArray *
array_of (const ClwrapArg *arg)
{
  if (arg->tag == CLWRAP_ARG_IMAGE && arg->value.pointer != NULL)
    return clwrap_image_get_pixels ((ClwrapImage *) arg->value.pointer);
  return arg->tag == CLWRAP_ARG_ARRAY ? (ClwrapArray *) arg->value.pointer : NULL;
}

gsize
clwrap_workload_measure (const ClwrapWorkload *workload, gsize *sizes)
{
  gsize count = workload->func == NULL ? MIN (workload->range.dimensions, 3) : 0, longest = 0;

  for (gsize i = 0; i < count; i++)
    sizes[i] = (gsize) workload->range.size[i];
  for (const ClwrapArg *arg = workload->args; arg < workload->args + workload->n_args; arg++)
    if (array_of (arg) != NULL)
      longest = MAX (longest, clwrap_array_get_length (array_of (arg)));
    else if (arg->tag == CLWRAP_ARG_HOST)
      longest = MAX (longest, (gsize) arg->count);
  sizes[count] = longest;
  return count + 1;
}

/* An array that is also passed to be read must start from its own values, not from poison.  So
 * must one that is written only in part. */
static ClwrapAccess
combined_access (const ClwrapArg *arg, const ClwrapArg *args, gsize n_args)
{
  if (arg->reserved[CLWRAP_WORD_FOOTPRINT] != 0)
    return CLWRAP_READ_WRITE;
  for (const ClwrapArg *other = args; other < args + n_args; other++)
    if (other->access != CLWRAP_OVERWRITE && array_of (other) != NULL
        && clwrap_array_overlap (array_of (arg), array_of (other)) != CLWRAP_OVERLAP_NONE)
      return CLWRAP_READ_WRITE;
  return CLWRAP_OVERWRITE;
}

static gboolean
prepare_func (const ClwrapWorkload *workload, ClwrapOutputs *outputs, GError **error)
{
  for (gsize i = 0; i < workload->n_args; i++)
    {
      const ClwrapArg *arg = &workload->args[i];
      g_autofree char *name = g_strdup_printf ("argument %zu", i);

      if (array_of (arg) == NULL || arg->access > CLWRAP_READ_WRITE
          || (arg->reserved[0] | arg->reserved[2]) != 0)
        return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT,
                            "%s must be an array or an image that the function uses", name);
      if (arg->access != CLWRAP_READ && !array_of (arg)->read_only
          && !clwrap_outputs_add (outputs, array_of (arg),
                                  combined_access (arg, workload->args, workload->n_args), 0, name,
                                  error))
        return FALSE;
    }
  return TRUE;
}

/* Passes a copy in an array instead.  Candidates then never touch the caller's memory, and no copy
 * of it is timed. */
static gboolean
replace_host_memory (ClwrapWorkload *workload, ClwrapContext *context, const ClwrapParam *param,
                     ClwrapArg *arg, GError **error)
{
  ClwrapType type = clwrap_arg_get_element_type (arg);
  ClwrapArray *array;

  if (param->type != 0 && CLWRAP_TYPE_SIZE (param->type) == CLWRAP_TYPE_SIZE (type))
    type = param->type;
  array =
      arg->access == CLWRAP_OVERWRITE
          ? clwrap_array_new (context, type, (gsize) arg->count, error)
          : clwrap_array_new_copy (context, type, (gsize) arg->count, arg->value.pointer, error);
  if (array == NULL)
    return FALSE;
  g_ptr_array_add (workload->host_copies, array);
  *arg = clwrap_arg_with_access (clwrap_arg_array (array),
                                 arg->access == CLWRAP_READ ? CLWRAP_READ : CLWRAP_READ_WRITE);
  return TRUE;
}

/* Puts the arguments in the order of the parameters, with their directions spelt out. */
static gboolean
order_arguments (ClwrapWorkload *workload, const ClwrapClosure *closure, GError **error)
{
  const ClwrapSignature *signature = closure->function->signature;
  g_autofree const ClwrapArg **chosen = g_new0 (const ClwrapArg *, signature->n_params + 1);

  workload->launch_args = g_new0 (ClwrapArg, signature->n_params + 1);
  workload->host_copies = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  if (!clwrap_call_assign (closure, workload->args, workload->n_args, chosen, error))
    return FALSE;
  for (guint i = 0; i < signature->n_params; i++)
    {
      ClwrapArg *arg = &workload->launch_args[i];
      ClwrapSlot slot;

      if (!clwrap_call_fit (closure, i, chosen[i], &slot, error))
        return FALSE;
      *arg = *chosen[i];
      arg->position = 0;
      arg->name.bits = 0;
      if (slot.access != 0)
        arg->access = slot.access;
      if (arg->tag == CLWRAP_ARG_HOST
          && !replace_host_memory (workload, closure->function->context, &signature->params[i], arg,
                                   error))
        return FALSE;
      if (clwrap_arg_is_foreign (arg) && arg->access != CLWRAP_READ && signature->params[i].writes)
        {
          clwrap_call_refuse (closure, i, error,
                              "is a raw buffer, which a tuner cannot check or restore; use "
                              "clwrap_array_adopt(), or clwrap_in()");
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
prepare_launch (ClwrapWorkload *workload, ClwrapProgram *program, ClwrapOutputs *outputs,
                GError **error)
{
  g_autoptr (ClwrapKernel) kernel = clwrap_kernel_new (program, workload->name, error);
  const ClwrapSignature *signature;

  if (kernel == NULL || !order_arguments (workload, kernel->closure, error))
    return FALSE;
  signature = kernel->closure->function->signature;
  for (guint i = 0; i < signature->n_params; i++)
    {
      const ClwrapArg *arg = &workload->launch_args[i];
      g_autofree char *name =
          g_strdup_printf ("argument %u '%s'", i, signature->params[i].declaration);

      if (array_of (arg) != NULL && arg->access != CLWRAP_READ
          && !clwrap_outputs_add (outputs, array_of (arg),
                                  combined_access (arg, workload->launch_args, signature->n_params),
                                  signature->params[i].type, name, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
clwrap_workload_prepare (ClwrapWorkload *workload, ClwrapCandidate *candidate,
                         ClwrapOutputs *outputs, GError **error)
{
  return workload->func != NULL ? prepare_func (workload, outputs, error)
                                : prepare_launch (workload, candidate->program, outputs, error);
}

static gboolean
call_func (const ClwrapWorkload *workload, ClwrapCandidate *candidate, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (workload->func (candidate, workload->user_data, &failure))
    return TRUE;
  if (failure == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the function failed, and set no error");
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
clwrap_workload_run (const ClwrapWorkload *workload, ClwrapCandidate *candidate, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;

  if (workload->func != NULL)
    return call_func (workload, candidate, error);
  return (kernel = clwrap_kernel_new (candidate->program, workload->name, error)) != NULL
         && clwrap_kernel_runv (kernel, clwrap_candidate_apply (candidate, workload->range),
                                workload->launch_args, workload->n_args, error);
}
