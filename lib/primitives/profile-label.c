/* Labelling a primitive's kernels, whose own names mean nothing to the caller. */
#include "primitives/profile-label.h"

#include "primitives/op.h"
#include "profiling/recorder.h"

static void
append_operators (GString *label, const ClwrapProgramSpec *spec)
{
  static const char *const names[] = {
    [CLWRAP_BUILTIN_SUM] = "sum",         [CLWRAP_BUILTIN_PRODUCT] = "product",
    [CLWRAP_BUILTIN_MIN] = "min",         [CLWRAP_BUILTIN_MAX] = "max",
    [CLWRAP_BUILTIN_ARG_MIN] = "arg-min", [CLWRAP_BUILTIN_ARG_MAX] = "arg-max",
  };

  for (guint k = 0; k < spec->n_operators; k++)
    {
      const ClwrapOp *op = spec->operators[k].op;

      g_string_append_printf (label, "%s%s%s", k == 0 ? " (" : "; ",
                              op->builtin != 0 ? names[op->builtin] : op->expression,
                              k + 1 == spec->n_operators ? ")" : "");
    }
}

ClwrapKernel *
clwrap_job_ref_kernel (const ClwrapJob *job, guint kernel)
{
  g_autoptr (GString) label = NULL;

  if (G_LIKELY (clwrap_n_observers == 0))
    return clwrap_kernel_ref (job->kernels[kernel]);
  label = g_string_new (job->name);
  /* Other primitives have operators too, which the caller did not choose. */
  if (strstr (job->name, "reduce") != NULL || strstr (job->name, "scan") != NULL)
    append_operators (label, &job->spec);
  for (guint k = 0; k < job->spec.n_formulas && job->spec.formulas[k].role != NULL; k++)
    g_string_append_printf (label, "%s%s", k == 0 ? ": " : "; ", job->spec.formulas[k].text);
  return clwrap_kernel_with_label (job->kernels[kernel], label->str);
}
