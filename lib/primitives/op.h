/* The inside of an operator.  It never changes, so it has no lock. */
#pragma once

#include <clwrap/op.h>

struct _ClwrapOp
{
  ClwrapBuiltinOp builtin; /* 0 for the caller's own, which is a GAtomicRcBox */
  gboolean commutes;
  char *expression; /* these two are NULL for a built-in one */
  char *identity;
};

/* Whether it finds an index. */
static inline gboolean
clwrap_op_is_arg (const ClwrapOp *op)
{
  return op->builtin == CLWRAP_BUILTIN_ARG_MIN || op->builtin == CLWRAP_BUILTIN_ARG_MAX;
}

/* Whether it compares, and so has no answer for no elements. */
static inline gboolean
clwrap_op_compares (const ClwrapOp *op)
{
  return clwrap_op_is_arg (op) || op->builtin == CLWRAP_BUILTIN_MIN
         || op->builtin == CLWRAP_BUILTIN_MAX;
}
