/* NumPy's element types, its "dtypes", and the library's. */
#pragma once

#include <clwrap/description.h>

#include "array-io/literal.h"

/* The type of a file's elements, or of a field of them.  A zeroed struct is cleared. */
typedef struct
{
  ClwrapType type;
  const ClwrapDescription *description; /* of a record */
  gboolean is_swapped;                  /* it has numbers in the other byte order than the host's */
  gsize offset, count;                  /* of a field */
  GArray *swapped_fields;               /* of a record: of ClwrapDtype */
} ClwrapDtype;

/* Reads a header's `descr`.  A message goes on from "cannot read FILE: ".  Clear dtype also after a
 * failure. */
gboolean clwrap_dtype_parse (const ClwrapLiteral *descr, ClwrapDtype *dtype, GError **error);
void clwrap_dtype_clear (ClwrapDtype *dtype);

/* Puts elements from a file into the host's byte order. */
void clwrap_dtype_swap (const ClwrapDtype *dtype, guchar *elements, gsize count);

/* Appends the `descr` of an element or, for a vector, of one lane.  description may be NULL. */
void clwrap_dtype_append (GString *text, ClwrapType type, const ClwrapDescription *description);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapDtype, clwrap_dtype_clear)
