#pragma once

#include "memory-object/storage.h"

struct _ClwrapArray
{
  gatomicrefcount refs;
  ClwrapType type;
  ClwrapStorage *storage;
  ClwrapRegion region;
  gsize rows, cols;
  gsize stride; /* logical bytes from row to row */
  gsize pitch;  /* the same, in the host's memory */
  gboolean is_matrix;
  gboolean read_only;
};

/* An array over a storage in which everything is lost. */
ClwrapArray *clwrap_array_new_blank (ClwrapContext *context, ClwrapType type, gsize rows,
                                     gsize cols, GError **error);

/* Wraps memory for one launch.  With CLWRAP_OVERWRITE it reads as zeros.  The release leaves the
 * memory alone; clwrap_array_fetch() brings results.  With isolated, no device shares it. */
ClwrapArray *clwrap_array_wrap_argument (ClwrapContext *context, ClwrapType type, gsize length,
                                         gpointer data, ClwrapAccess access, gboolean isolated,
                                         GError **error);

/* What every access starts with: no fork, a known access, and no write to a read-only view. */
gboolean clwrap_array_check_access (ClwrapArray *array, ClwrapAccess access, GError **error);

static inline gboolean
clwrap_array_is_empty (const ClwrapArray *array)
{
  return array->region.width == 0;
}

static inline ClwrapOverlap
clwrap_array_overlap (const ClwrapArray *a, const ClwrapArray *b)
{
  return a->storage != b->storage ? CLWRAP_OVERLAP_NONE
                                  : clwrap_region_overlap (&a->region, &b->region);
}

/* Where the host keeps the first element.  The host's copy must have its memory. */
guchar *clwrap_array_host_data (const ClwrapArray *array);
