/* Reading, converting and printing single numbers. */
#include "array-io/scalar.h"

#include <CL/cl_half.h>
#include <math.h>

#include "base/type.h"
#include "launch/number.h"

ClwrapLanes
clwrap_lanes_of (ClwrapType type)
{
  if (type != CLWRAP_BOOL)
    type = clwrap_type_as_opencl (clwrap_number_type (type));
  return (ClwrapLanes){ clwrap_type_scalar (type), CLWRAP_TYPE_LANES (type) };
}

ClwrapArg
clwrap_scalar_read (ClwrapType scalar, gconstpointer data)
{
  gsize size = CLWRAP_TYPE_SIZE (scalar);
  ClwrapNumber number = { .u64 = 0 };
  guint64 bits, sign;

  memcpy (&number, data, size);
  if (CLWRAP_TYPE_KIND (scalar) == CLWRAP_KIND_FLOAT)
    return clwrap_arg (size == 8   ? number.f64
                       : size == 4 ? number.f32
                                   : cl_half_to_float (number.u16));
  bits = size == 1 ? number.u8 : size == 2 ? number.u16 : size == 4 ? number.u32 : number.u64;
  if (CLWRAP_TYPE_KIND (scalar) != CLWRAP_KIND_SIGNED)
    return clwrap_arg (scalar == CLWRAP_BOOL ? bits != 0 : bits);
  sign = (guint64) 1 << (8 * size - 1);
  return clwrap_arg ((gint64) ((bits ^ sign) - sign));
}

double
clwrap_scalar_read_double (ClwrapType scalar, gconstpointer data)
{
  ClwrapArg number = clwrap_scalar_read (scalar, data);

  return number.tag == CLWRAP_ARG_REAL     ? number.value.real
         : number.tag == CLWRAP_ARG_SIGNED ? (double) number.value.i
                                           : (double) number.value.u;
}

ClwrapScalarFit
clwrap_scalar_write (ClwrapType scalar, const ClwrapArg *number, gpointer data)
{
  ClwrapNumber converted;
  gboolean fits =
      clwrap_number_convert (number, scalar == CLWRAP_BOOL ? CLWRAP_UCHAR : scalar, &converted);
  double kept;

  memcpy (data, &converted, CLWRAP_TYPE_SIZE (scalar));
  if (CLWRAP_TYPE_KIND (scalar) != CLWRAP_KIND_FLOAT || number->tag != CLWRAP_ARG_REAL)
    return fits && (scalar != CLWRAP_BOOL || converted.u8 <= 1) ? CLWRAP_SCALAR_EXACT
                                                                : CLWRAP_SCALAR_UNFIT;
  kept = clwrap_scalar_read_double (scalar, data);
  if (kept == number->value.real || isnan (kept))
    return CLWRAP_SCALAR_EXACT;
  return isinf (kept) ? CLWRAP_SCALAR_UNFIT : CLWRAP_SCALAR_ROUNDED;
}

static void
append_real (GString *text, ClwrapType scalar, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE], format[sizeof "%.17g"];

  /* Fewer digits than the whole part has would turn 100 into 1e+02. */
  for (int precision = fabs (value) >= 1 && fabs (value) < 1e9 ? (int) log10 (fabs (value)) + 1 : 1;
       precision <= 17; precision++)
    {
      ClwrapArg parsed;
      ClwrapNumber kept;

      g_snprintf (format, sizeof format, "%%.%dg", precision);
      g_ascii_formatd (digits, sizeof digits, format, value);
      parsed = clwrap_arg (g_ascii_strtod (digits, NULL));
      clwrap_scalar_write (scalar, &parsed, &kept);
      if (clwrap_scalar_read_double (scalar, &kept) == value)
        break;
    }
  g_string_append (text, digits);
}

void
clwrap_scalar_append (GString *text, ClwrapType scalar, gconstpointer data)
{
  ClwrapArg number = clwrap_scalar_read (scalar, data);

  if (scalar == CLWRAP_BOOL)
    g_string_append (text, number.value.u != 0 ? "true" : "false");
  else if (number.tag == CLWRAP_ARG_SIGNED)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, number.value.i);
  else if (number.tag == CLWRAP_ARG_UNSIGNED)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, number.value.u);
  else if (isnan (number.value.real))
    g_string_append (text, "nan");
  else
    append_real (text, scalar, number.value.real);
}
