/* The radix sort that every sort is made of. */
#pragma once

#include <clwrap/primitives.h>

/* Whether it can move such values with the keys. */
static inline gboolean
clwrap_radix_sort_takes_values (ClwrapType type)
{
  gsize size = CLWRAP_TYPE_SIZE (type);

  return size <= 16 && (size & (size - 1)) == 0;
}

/* As clwrap_sort(), for keys that are real numbers.  values may be NULL, and otherwise has the
 * keys' length and does not overlap them. */
gboolean clwrap_radix_sort (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                            ClwrapOrder order, GError **error);
