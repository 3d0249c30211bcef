/* Numbers as the parameter's type.  A conversion is made only if the value survives it. */
#pragma once

#include <clwrap/argument.h>

/* A number in the bytes that a kernel takes.  What it does not fill is zero. */
typedef union
{
  guint64 u64;
  guint32 u32;
  guint16 u16;
  guint8 u8;
  float f32;
  double f64;
} ClwrapNumber;

/* arg is one of the four kinds of number, and type a scalar. */
gboolean clwrap_number_convert (const ClwrapArg *arg, ClwrapType type, ClwrapNumber *number);

/* For a number that does not convert: what a cast to the type in C would do, such as "keep its
 * bits".  NULL if no cast gives what a caller could have meant. */
const char *clwrap_number_explain_cast (const ClwrapArg *arg, ClwrapType type);
