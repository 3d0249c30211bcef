/* Single numbers in the host's memory, which need not be aligned.  A "scalar" here is an integer, a
 * floating-point number or a bool; vectors and complex numbers are several. */
#pragma once

#include <clwrap/argument.h>

/* How an element that is no struct divides into scalars. */
typedef struct
{
  ClwrapType scalar;
  guint count;
} ClwrapLanes;

ClwrapLanes clwrap_lanes_of (ClwrapType type);

/* The value, as a signed, an unsigned or a real argument. */
ClwrapArg clwrap_scalar_read (ClwrapType scalar, gconstpointer data);
double clwrap_scalar_read_double (ClwrapType scalar, gconstpointer data);

typedef enum
{
  CLWRAP_SCALAR_EXACT,
  CLWRAP_SCALAR_ROUNDED, /* to a neighbouring floating-point number */
  CLWRAP_SCALAR_UNFIT,   /* what was written is meaningless */
} ClwrapScalarFit;

ClwrapScalarFit clwrap_scalar_write (ClwrapType scalar, const ClwrapArg *number, gpointer data);

/* Appends the shortest text that reads back as the same value, in any locale. */
void clwrap_scalar_append (GString *text, ClwrapType scalar, gconstpointer data);
