/* Operators, as kernels/op.cl wants them. */
#pragma once

#include "primitives/job.h"

/* Whether it finds an index. */
gboolean clwrap_op_is_arg (ClwrapOp *op);

/* Whether it has no answer for no elements. */
gboolean clwrap_op_needs_elements (ClwrapOp *op);

/* Defines T and the operator.  Call it before clwrap_job_set_expression(). */
void clwrap_job_set_op (ClwrapJob *job, ClwrapOp *op, ClwrapType type);
