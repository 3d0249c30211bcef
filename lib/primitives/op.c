/* The built-in and the caller's operators. */
#include "primitives/op.h"

static const ClwrapOp builtins[] = {
  { .builtin = CLWRAP_BUILTIN_SUM, .commutes = TRUE },
  { .builtin = CLWRAP_BUILTIN_PRODUCT, .commutes = TRUE },
  { .builtin = CLWRAP_BUILTIN_MIN, .commutes = TRUE },
  { .builtin = CLWRAP_BUILTIN_MAX, .commutes = TRUE },
  { .builtin = CLWRAP_BUILTIN_ARG_MIN, .commutes = TRUE },
  { .builtin = CLWRAP_BUILTIN_ARG_MAX, .commutes = TRUE },
};

ClwrapOp *
clwrap_op_get_builtin (ClwrapBuiltinOp which)
{
  for (gsize k = 0; k < G_N_ELEMENTS (builtins); k++)
    if (builtins[k].builtin == which)
      return (ClwrapOp *) &builtins[k];
  return NULL;
}

ClwrapOp *
clwrap_op_new (const char *expression, const char *identity, ClwrapOpFlags flags)
{
  ClwrapOp *op;

  g_return_val_if_fail (expression != NULL && identity != NULL, NULL);
  g_return_val_if_fail (flags == CLWRAP_OP_ORDERED || flags == CLWRAP_OP_COMMUTATIVE, NULL);

  op = g_atomic_rc_box_new0 (ClwrapOp);
  op->commutes = flags == CLWRAP_OP_COMMUTATIVE;
  op->expression = g_strdup (expression);
  op->identity = g_strdup (identity);
  return op;
}

ClwrapOp *
clwrap_op_ref (ClwrapOp *op)
{
  g_return_val_if_fail (op != NULL, NULL);

  return op->builtin != 0 ? op : g_atomic_rc_box_acquire (op);
}

static void
op_clear (gpointer data)
{
  ClwrapOp *op = data;

  g_free (op->expression);
  g_free (op->identity);
}

void
clwrap_op_unref (ClwrapOp *op)
{
  g_return_if_fail (op != NULL);

  if (op->builtin == 0)
    g_atomic_rc_box_release_full (op, op_clear);
}
