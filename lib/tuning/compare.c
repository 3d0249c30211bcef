/* Compares elements in host memory with the expected ones, lane by lane. */
#include "tuning/compare.h"

#include <math.h>

#include "array-io/scalar.h"
#include "base/type.h"

gboolean
clwrap_lanes_agree (ClwrapType scalar, const guchar *actual, const guchar *expected,
                    ClwrapTolerance tolerance)
{
  double a, b;

  if (CLWRAP_TYPE_KIND (scalar) != CLWRAP_KIND_FLOAT)
    return memcmp (actual, expected, CLWRAP_TYPE_SIZE (scalar)) == 0;
  a = clwrap_scalar_read_double (scalar, actual);
  b = clwrap_scalar_read_double (scalar, expected);
  if (!isfinite (a) || !isfinite (b))
    return a == b || (isnan (a) && isnan (b));
  return fabs (a - b) <= tolerance.absolute + tolerance.relative * fabs (b);
}

static char *
format_lane (ClwrapType scalar, const guchar *data)
{
  GString *text = g_string_new (NULL);

  clwrap_scalar_append (text, scalar, data);
  return g_string_free (text, FALSE);
}

static char *
describe (ClwrapType type, gsize index, guint lane, const guchar *actual, const guchar *expected)
{
  g_autofree char *is = NULL;
  g_autofree char *right = NULL;

  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    return g_strdup_printf ("element %zu differs", index);
  is = format_lane (clwrap_type_scalar (type), actual);
  right = format_lane (clwrap_type_scalar (type), expected);
  if (CLWRAP_TYPE_LANES (type) == 1)
    return g_strdup_printf ("element %zu is %s, not %s", index, is, right);
  return g_strdup_printf ("lane %u of element %zu is %s, not %s", lane, index, is, right);
}

char *
clwrap_compare (ClwrapType type, gconstpointer actual, gconstpointer expected, gsize length,
                ClwrapTolerance tolerance)
{
  ClwrapType scalar = clwrap_type_scalar (type);
  const guchar *a = actual, *b = expected;

  if (length == 0 || memcmp (a, b, length * CLWRAP_TYPE_SIZE (type)) == 0)
    return NULL;
  for (gsize i = 0; i < length; i++)
    for (guint lane = 0; lane < CLWRAP_TYPE_LANES (type); lane++)
      {
        gsize at = i * CLWRAP_TYPE_SIZE (type) + lane * CLWRAP_TYPE_SIZE (scalar);

        if (!clwrap_lanes_agree (scalar, a + at, b + at, tolerance))
          return describe (type, i, lane, a + at, b + at);
      }
  return NULL;
}
