/* Handles to kernels. */
#include "base/process.h"
#include "launch/call.h"
#include "launch/closure.h"
#include "launch/geometry.h"

/* Takes over the reference to closure. */
static ClwrapKernel *
kernel_new (ClwrapProgram *program, ClwrapClosure *closure)
{
  ClwrapKernel *kernel = g_new (ClwrapKernel, 1);

  g_atomic_ref_count_init (&kernel->refs);
  kernel->program = clwrap_program_ref (program);
  kernel->closure = closure;
  return kernel;
}

static const ClwrapSignature *
signature_of (const ClwrapKernel *kernel)
{
  return kernel->closure->function->signature;
}

ClwrapKernel *
clwrap_kernel_new (ClwrapProgram *program, const char *name, GError **error)
{
  ClwrapClosure *closure;

  g_return_val_if_fail (program != NULL && name != NULL, NULL);

  if (!clwrap_process_check (error)
      || (closure = clwrap_closure_find (program, name, error)) == NULL)
    return NULL;
  return kernel_new (program, closure);
}

ClwrapKernel *
clwrap_kernel_ref (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, NULL);

  g_atomic_ref_count_inc (&kernel->refs);
  return kernel;
}

void
clwrap_kernel_unref (ClwrapKernel *kernel)
{
  g_return_if_fail (kernel != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&kernel->refs))
    return;
  clwrap_closure_unref (kernel->closure);
  clwrap_program_unref (kernel->program);
  g_free (kernel);
}

ClwrapKernel *
clwrap_kernel_bindv (ClwrapKernel *kernel, const ClwrapArg *args, gsize n_args, GError **error)
{
  g_autofree const ClwrapArg **chosen = NULL;
  const ClwrapClosure *closure;

  g_return_val_if_fail (kernel != NULL && (args != NULL || n_args == 0), NULL);

  closure = kernel->closure;
  chosen = g_new (const ClwrapArg *, signature_of (kernel)->n_params + 1);
  if (!clwrap_process_check (error) || !clwrap_call_assign (closure, args, n_args, chosen, error))
    return NULL;
  for (guint i = 0; i < signature_of (kernel)->n_params; i++)
    {
      ClwrapSlot slot;

      if (chosen[i] != NULL && !clwrap_call_fit (closure, i, chosen[i], &slot, error))
        return NULL;
      if (chosen[i] != NULL && chosen[i]->tag == CLWRAP_ARG_HOST)
        {
          clwrap_call_refuse (closure, i, error,
                              "cannot be bound to host memory; use clwrap_array_wrap()");
          return NULL;
        }
    }
  return kernel_new (kernel->program,
                     clwrap_closure_new (closure->function, closure->label, chosen));
}

static ClwrapClosure *
relabel (const ClwrapKernel *kernel, const char *label)
{
  g_autofree const ClwrapArg **bound =
      g_new (const ClwrapArg *, signature_of (kernel)->n_params + 1);

  clwrap_call_assign (kernel->closure, NULL, 0, bound, NULL);
  return clwrap_closure_new (kernel->closure->function, label, bound);
}

ClwrapKernel *
clwrap_kernel_with_label (ClwrapKernel *kernel, const char *label)
{
  g_return_val_if_fail (kernel != NULL && label != NULL, NULL);

  return kernel_new (kernel->program, relabel (kernel, label));
}

gboolean
clwrap_program_register (ClwrapProgram *program, const char *name, ClwrapKernel *kernel,
                         GError **error)
{
  g_autoptr (ClwrapClosure) closure = NULL;

  g_return_val_if_fail (program != NULL && name != NULL && kernel != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  if (!g_utf8_validate (name, -1, NULL))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "a kernel's name must be UTF-8");
  if (kernel->program != program)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s is a kernel of another program",
                        kernel->closure->label);
  closure = relabel (kernel, name);
  return clwrap_closure_register (program, closure)
         || clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s already has a kernel '%s'",
                         signature_of (kernel)->file, name);
}

ClwrapProgram *
clwrap_kernel_get_program (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, NULL);

  return kernel->program;
}

const char *
clwrap_kernel_get_label (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, NULL);

  return kernel->closure->label;
}

const char *
clwrap_kernel_get_signature (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, NULL);

  return signature_of (kernel)->text;
}

guint
clwrap_kernel_get_n_params (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, 0);

  return signature_of (kernel)->n_params;
}

const char *
clwrap_kernel_get_param_name (ClwrapKernel *kernel, guint index)
{
  return index < clwrap_kernel_get_n_params (kernel) ? signature_of (kernel)->params[index].name
                                                     : NULL;
}

ClwrapType
clwrap_kernel_get_param_type (ClwrapKernel *kernel, guint index)
{
  return index < clwrap_kernel_get_n_params (kernel) ? signature_of (kernel)->params[index].type
                                                     : 0;
}

gsize
clwrap_kernel_get_max_group_size (ClwrapKernel *kernel)
{
  g_return_val_if_fail (kernel != NULL, 0);

  return clwrap_geometry_group_limit (kernel->closure->function);
}
