/* Turning a caller's expression and operands into part of a job; kernels/operands.cl is the other
 * half. */
#pragma once

#include "primitives/job.h"

typedef struct
{
  const char *text;
  const char *role; /* as in ClwrapSnippet */
  const ClwrapArg *args;
  gsize n_args;
  ClwrapArray *x;    /* the first operand, called x, or NULL */
  gsize length;      /* of every array operand that does not have just one element */
  gsize cols;        /* for row and col */
  ClwrapType result; /* or 0 for a truth value */

  /* Operands that overlap these are copied first.  With in_place, one may be the same elements as
   * out[0], and x may be too unless the expression reads its neighbours through a window. */
  ClwrapArray *out[2];
  gboolean in_place;
  gboolean has_window;
} ClwrapExpression;

/* Checks the operands, defines RESULT and OPERANDS (and IN, the type of x), and gives the job its
 * last snippet and its operands.  Sets *aliased, if given, when an operand is out[0]. */
gboolean clwrap_job_set_expression (ClwrapJob *job, const ClwrapExpression *expression,
                                    gboolean *aliased, GError **error);

/* The type that holds the values of all the operands best: see "Reductions" in the manual. */
ClwrapType clwrap_operands_common_type (const ClwrapArg *args, gsize n_args);

/* Takes the length and the columns from the operands.  Returns FALSE if none is an array. */
gboolean clwrap_expression_measure (ClwrapExpression *expression);
