/* Converts a number to the type of a parameter. */
#include "launch/number.h"

#include <CL/cl_half.h>
#include <math.h>

#define TWO_TO_THE_64 0x1p64

/* A whole number, which may be anywhere from -2^63 to 2^64 - 1. */
typedef struct
{
  gboolean negative;
  guint64 magnitude;
} Whole;

static gboolean
read_whole (const ClwrapArg *arg, Whole *whole)
{
  if (arg->tag == CLWRAP_ARG_REAL)
    {
      double size = fabs (arg->value.real);

      if (!(size < TWO_TO_THE_64) || (double) (guint64) size != size)
        return FALSE;
      *whole = (Whole){ arg->value.real < 0, (guint64) size };
    }
  else if (arg->tag != CLWRAP_ARG_UNSIGNED && arg->value.i < 0)
    *whole = (Whole){ TRUE, -arg->value.u };
  else
    *whole = (Whole){ FALSE, arg->value.u };
  return TRUE;
}

static gboolean
to_integer (const ClwrapArg *arg, ClwrapType type, ClwrapNumber *number)
{
  gsize size = CLWRAP_TYPE_SIZE (type);
  guint64 largest = G_MAXUINT64 >> (64 - 8 * size), bits;
  Whole whole;

  if (!read_whole (arg, &whole))
    return FALSE;
  bits = whole.negative ? -whole.magnitude : whole.magnitude;
  if (size == 1)
    number->u8 = (guint8) bits;
  else if (size == 2)
    number->u16 = (guint16) bits;
  else if (size == 4)
    number->u32 = (guint32) bits;
  else
    number->u64 = bits;
  if (arg->tag == CLWRAP_ARG_CHAR && size == 1)
    return TRUE;
  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_UNSIGNED)
    return !whole.negative && whole.magnitude <= largest;
  return whole.magnitude <= largest / 2 + (whole.negative ? 1 : 0);
}

/* A fraction may be rounded, but not to zero or infinity.  A whole number must stay exact. */
static gboolean
to_real (const ClwrapArg *arg, ClwrapType type, ClwrapNumber *number)
{
  double value = arg->value.real, kept;
  Whole whole = { FALSE, 0 };

  if (arg->tag != CLWRAP_ARG_REAL && read_whole (arg, &whole))
    value = whole.negative ? -(double) whole.magnitude : (double) whole.magnitude;
  if (type == CLWRAP_FLOAT)
    kept = number->f32 = (float) value;
  else if (type == CLWRAP_DOUBLE)
    kept = number->f64 = value;
  else
    {
      number->u16 = cl_half_from_double (value, CL_HALF_RTE);
      kept = cl_half_to_float (number->u16);
    }
  if (arg->tag != CLWRAP_ARG_REAL)
    return fabs (kept) < TWO_TO_THE_64 && (guint64) fabs (kept) == whole.magnitude;
  return (kept != 0 || value == 0) && (!isinf (kept) || isinf (value));
}

gboolean
clwrap_number_convert (const ClwrapArg *arg, ClwrapType type, ClwrapNumber *number)
{
  number->u64 = 0;
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT ? to_real (arg, type, number)
                                                      : to_integer (arg, type, number);
}

const char *
clwrap_number_explain_cast (const ClwrapArg *arg, ClwrapType type)
{
  ClwrapNumber number;

  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT)
    {
      if (type == CLWRAP_HALF || (arg->tag == CLWRAP_ARG_REAL && fabs (arg->value.real) > 1))
        return NULL;
      return arg->tag == CLWRAP_ARG_REAL ? "round it to zero" : "round it";
    }
  if (arg->tag == CLWRAP_ARG_REAL)
    return NULL;
  type ^= CLWRAP_KIND_SIGNED ^ CLWRAP_KIND_UNSIGNED; /* the same size with the other sign */
  return to_integer (arg, type, &number) ? "keep its bits" : NULL;
}
