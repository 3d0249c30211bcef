/* The maps that keep a float sum's two parts. */
#include "primitives/running-sum.h"

#include "memory-object/array.h"
#include "primitives/map.h"
#include "primitives/op.h"

gboolean
clwrap_is_float_sum (const ClwrapOp *op, ClwrapElement value)
{
  return op->builtin == CLWRAP_BUILTIN_SUM && clwrap_type_is_float (clwrap_type_lane (value.type));
}

gboolean
clwrap_running_sum_add_base (const char *name, ClwrapContext *context, ClwrapArray *base,
                             ClwrapArray *results, ClwrapArray *out, GError **error)
{
  return clwrap_combine_as (name, context, results, base, &(ClwrapOutput){ out, "a + b", NULL }, 1,
                            error);
}

/* It works on plain numbers, so that vectors and complex numbers need no expressions of their own.
 * A base of -0 stays so if nothing is added, and an infinite one does not turn into NaN. */
gboolean
clwrap_running_sum_advance (const char *name, ClwrapContext *context, ClwrapArray *base,
                            ClwrapArray *remainder, ClwrapArray *next_base, GError **error)
{
  ClwrapType lane = clwrap_type_lane (base->type);
  g_autoptr (ClwrapArray) a = clwrap_array_reinterpret (base, lane, NULL);
  g_autoptr (ClwrapArray) b = clwrap_array_reinterpret (remainder, lane, NULL);
  g_autoptr (ClwrapArray) next = clwrap_array_reinterpret (next_base, lane, NULL);
  const ClwrapOutput results[] = { { next, "b == 0 ? a : a + b", NULL },
                                   { b, "fabs (a + b) < INFINITY ? b - ((a + b) - a) : 0", NULL } };

  return clwrap_combine_as (name, context, a, b, results, G_N_ELEMENTS (results), error);
}
