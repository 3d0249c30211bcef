/* The built-in and the caller's operators, and the macros that stand for them.  They never change,
 * so they have no lock. */
#include "primitives/op.h"

struct _ClwrapOp
{
  ClwrapBuiltinOp builtin; /* 0 for the caller's own, which is a GAtomicRcBox */
  gboolean commutes;
  const char *macro;
  char *expression;
  char *identity;
};

static const ClwrapOp builtins[] = {
  { CLWRAP_BUILTIN_SUM, TRUE, "OP_SUM", NULL, NULL },
  { CLWRAP_BUILTIN_PRODUCT, TRUE, "OP_PRODUCT", NULL, NULL },
  { CLWRAP_BUILTIN_MIN, TRUE, "OP_MIN", NULL, NULL },
  { CLWRAP_BUILTIN_MAX, TRUE, "OP_MAX", NULL, NULL },
  { CLWRAP_BUILTIN_ARG_MIN, TRUE, "OP_ARG_MIN", NULL, NULL },
  { CLWRAP_BUILTIN_ARG_MAX, TRUE, "OP_ARG_MAX", NULL, NULL },
};

static const struct
{
  ClwrapType type;
  const char *least;
  const char *most;
} extremes[] = {
  { CLWRAP_CHAR, "SCHAR_MIN", "SCHAR_MAX" }, { CLWRAP_UCHAR, "0", "UCHAR_MAX" },
  { CLWRAP_SHORT, "SHRT_MIN", "SHRT_MAX" },  { CLWRAP_USHORT, "0", "USHRT_MAX" },
  { CLWRAP_INT, "INT_MIN", "INT_MAX" },      { CLWRAP_UINT, "0", "UINT_MAX" },
  { CLWRAP_LONG, "LONG_MIN", "LONG_MAX" },   { CLWRAP_ULONG, "0", "ULONG_MAX" },
  { CLWRAP_FLOAT, "-INFINITY", "INFINITY" }, { CLWRAP_DOUBLE, "-INFINITY", "INFINITY" },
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
  op->macro = "OP_CUSTOM";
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

gboolean
clwrap_op_is_arg (ClwrapOp *op)
{
  return op->builtin == CLWRAP_BUILTIN_ARG_MIN || op->builtin == CLWRAP_BUILTIN_ARG_MAX;
}

gboolean
clwrap_op_needs_elements (ClwrapOp *op)
{
  return clwrap_op_is_arg (op) || op->builtin == CLWRAP_BUILTIN_MIN
         || op->builtin == CLWRAP_BUILTIN_MAX;
}

void
clwrap_job_set_op (ClwrapJob *job, ClwrapOp *op, ClwrapType type)
{
  ClwrapProgramSpec *spec = &job->spec;
  gboolean wraps = !clwrap_type_is_float (type)
                   && (op->builtin == CLWRAP_BUILTIN_SUM || op->builtin == CLWRAP_BUILTIN_PRODUCT);

  clwrap_job_define (job, op->macro, "1");
  clwrap_job_define (job, "COMMUTES", op->commutes ? "1" : "0");
  clwrap_job_define_type (job, "T", wraps ? clwrap_unsigned_type_of_size (type) : type);
  for (gsize k = 0; clwrap_op_needs_elements (op) && k < G_N_ELEMENTS (extremes); k++)
    if (extremes[k].type == type)
      {
        clwrap_job_define (job, "T_LEAST", extremes[k].least);
        clwrap_job_define (job, "T_MOST", extremes[k].most);
      }
  if (op->builtin != 0)
    return;
  spec->snippets[spec->n_snippets++] =
      (ClwrapSnippet){ "operator", "T combine (T a, T b)", op->expression };
  spec->snippets[spec->n_snippets++] =
      (ClwrapSnippet){ "identity", "T identity (void)", op->identity };
}
