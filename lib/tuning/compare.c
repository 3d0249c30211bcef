/* Compares elements in host memory with the expected ones, lane by lane. */
#include "tuning/compare.h"

#include <math.h>

#include "base/type.h"

typedef union
{
  gint8 i8;
  guint8 u8;
  gint16 i16;
  guint16 u16;
  gint32 i32;
  guint32 u32;
  gint64 i64;
  guint64 u64;
  float f32;
  double f64;
} Lane;

static double
from_half (guint16 bits)
{
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                : exponent == 0 ? ldexp (fraction, -24)
                                : ldexp (1024 + fraction, exponent - 25);

  return bits >> 15 ? -size : size;
}

static double
read_real (ClwrapType scalar, const guchar *data)
{
  Lane lane;

  if (scalar == CLWRAP_FLOAT)
    return ((Lane *) memcpy (&lane, data, sizeof lane.f32))->f32;
  if (scalar == CLWRAP_DOUBLE)
    return ((Lane *) memcpy (&lane, data, sizeof lane.f64))->f64;
  return from_half (((Lane *) memcpy (&lane, data, sizeof lane.u16))->u16);
}

static gboolean
lanes_agree (ClwrapType scalar, const guchar *actual, const guchar *expected,
             ClwrapTolerance tolerance)
{
  double a, b;

  if (CLWRAP_TYPE_KIND (scalar) != CLWRAP_KIND_FLOAT)
    return memcmp (actual, expected, CLWRAP_TYPE_SIZE (scalar)) == 0;
  a = read_real (scalar, actual);
  b = read_real (scalar, expected);
  if (!isfinite (a) || !isfinite (b))
    return a == b || (isnan (a) && isnan (b));
  return fabs (a - b) <= tolerance.absolute + tolerance.relative * fabs (b);
}

static char *
format_lane (ClwrapType scalar, const guchar *data)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  gsize size = CLWRAP_TYPE_SIZE (scalar);
  Lane lane = { .u64 = 0 };

  if (CLWRAP_TYPE_KIND (scalar) == CLWRAP_KIND_FLOAT)
    return g_strdup (g_ascii_formatd (digits, sizeof digits,
                                      scalar == CLWRAP_DOUBLE ? "%.17g" : "%.9g",
                                      read_real (scalar, data)));
  memcpy (&lane, data, size);
  if (CLWRAP_TYPE_KIND (scalar) == CLWRAP_KIND_UNSIGNED)
    return g_strdup_printf ("%" G_GUINT64_FORMAT, size == 1   ? lane.u8
                                                  : size == 2 ? lane.u16
                                                  : size == 4 ? lane.u32
                                                              : lane.u64);
  return g_strdup_printf ("%" G_GINT64_FORMAT, size == 1   ? lane.i8
                                               : size == 2 ? lane.i16
                                               : size == 4 ? lane.i32
                                                           : lane.i64);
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

        if (!lanes_agree (scalar, a + at, b + at, tolerance))
          return describe (type, i, lane, a + at, b + at);
      }
  return NULL;
}
