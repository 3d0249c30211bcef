/* Turning a caller's expressions, operands and outputs into part of a job. */
#pragma once

#include "primitives/job.h"

typedef struct
{
  /* The expressions.  Each `out` that is not NULL becomes a target, and each `op` an operator. */
  const ClwrapOutput *results;
  gsize n_results;
  const char *role;     /* as in ClwrapFormula */
  ClwrapType value;     /* what the expressions give, or 0 if that follows from the outputs */
  const char *out_name; /* for messages; NULL means "out" */

  ClwrapArray *x;     /* the first operand, called x, or NULL */
  const char *x_name; /* for messages; NULL means "in" */
  const ClwrapArg *args;
  gsize n_args;
} ClwrapExpressions;

/* Checks all of that but the arrays' shapes, and adds it to the spec.  Call clwrap_job_place()
 * next.
 */
gboolean clwrap_job_set_expressions (ClwrapJob *job, const ClwrapExpressions *expressions,
                                     GError **error);

/* Adds an operand that no expression sees: one element, which must outlast the job. */
gboolean clwrap_job_add_value (ClwrapJob *job, const char *name, ClwrapElement element,
                               gconstpointer data, GError **error);
