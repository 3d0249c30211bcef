/* Whether some elements are close enough to the right ones. */
#pragma once

#include <clwrap/type.h>

typedef struct
{
  double absolute, relative;
} ClwrapTolerance;

/* For one scalar each.  Only floating-point numbers have the tolerance, and NaN agrees with NaN. */
gboolean clwrap_lanes_agree (ClwrapType scalar, const guchar *actual, const guchar *expected,
                             ClwrapTolerance tolerance);

/* Returns NULL, or where they first differ: "element 3 is 1.5, not 2". */
char *clwrap_compare (ClwrapType type, gconstpointer actual, gconstpointer expected, gsize length,
                      ClwrapTolerance tolerance);
