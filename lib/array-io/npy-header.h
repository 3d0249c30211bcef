/* The header of a .npy file: a prefix with its version and length, and then a Python dictionary. */
#pragma once

#include "array-io/dtype.h"

/* The longest prefix. */
#define CLWRAP_NPY_PREFIX_SIZE 12
#define CLWRAP_MAX_NPY_HEADER ((gsize) 256 << 10)

/* Three for an array, and one for the lanes of its vectors. */
#define CLWRAP_MAX_NPY_AXES 4

/* A zeroed struct is cleared. */
typedef struct
{
  ClwrapDtype dtype;
  gboolean is_fortran; /* the first axis changes fastest */
  guint n_axes;        /* at least 1: a lone number is an axis of one */
  guint64 shape[CLWRAP_MAX_NPY_AXES];
  guint64 length;
  guint64 data_size;
} ClwrapNpyHeader;

/* The messages of these two go on from "cannot read FILE: ". */

/* Finds, from a file's first bytes, where its data start. */
gboolean clwrap_npy_header_measure (const guchar *start, gsize size, gsize *header_size,
                                    GError **error);

/* Parses that many bytes.  Clear the header also after a failure. */
gboolean clwrap_npy_header_parse (const guchar *start, gsize header_size, ClwrapNpyHeader *header,
                                  GError **error);

void clwrap_npy_header_clear (ClwrapNpyHeader *header);

/* The header for elements in C's order.  A vector's lanes must be the last axis of shape. */
GString *clwrap_npy_header_make (ClwrapType type, const ClwrapDescription *description,
                                 const gsize *shape, guint n_axes);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapNpyHeader, clwrap_npy_header_clear)
