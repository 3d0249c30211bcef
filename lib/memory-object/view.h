/* What a ClwrapArray is: a shape, and a box of a storage.  None of it changes, so it needs no lock.
 */
#pragma once

#include "memory-object/storage.h"

/* A shape, in elements.  The dimensions that it lacks count 1. */
typedef struct
{
  guint dimensions; /* 1, 2 or 3 */
  gsize planes, rows, cols;
} ClwrapExtents;

struct _ClwrapArray
{
  gatomicrefcount refs;
  ClwrapType type;
  const ClwrapDescription *description; /* NULL until it is set, once and atomically */
  ClwrapStorage *storage;
  gboolean read_only;
  ClwrapBox box;       /* simplified */
  ClwrapByteSet bytes; /* of the box */

  ClwrapExtents shape;
  gsize row_stride, plane_stride; /* logical bytes to the next row and plane */
  gsize row_pitch, plane_pitch;   /* the same in the host's whole copy */
  gboolean is_field;              /* of a struct, so its pitch need not be whole elements */
};

typedef enum
{
  CLWRAP_OVERLAP_NONE,
  CLWRAP_OVERLAP_SAME,
  CLWRAP_OVERLAP_PARTIAL
} ClwrapOverlap;

/* "4 x 6", or "2 x 4 x 6". */
char *clwrap_extents_format (ClwrapExtents shape);

/* For an array that is being made: gives it a shape with no gaps between its rows. */
void clwrap_array_set_dense_shape (ClwrapArray *array, ClwrapExtents shape);

/* Tells whether its rows or planes lie apart in the host's memory. */
gboolean clwrap_array_has_gaps (const ClwrapArray *array);

/* The simplified box that it takes in the memory of the host's whole copy. */
ClwrapBox clwrap_array_host_box (const ClwrapArray *array);

static inline gboolean
clwrap_array_is_empty (const ClwrapArray *array)
{
  return array->box.width == 0;
}

static inline ClwrapOverlap
clwrap_array_overlap (const ClwrapArray *a, const ClwrapArray *b)
{
  if (a->storage != b->storage || !clwrap_set_meets (&a->bytes, &b->bytes))
    return CLWRAP_OVERLAP_NONE;
  return clwrap_box_equal (&a->box, &b->box) ? CLWRAP_OVERLAP_SAME : CLWRAP_OVERLAP_PARTIAL;
}

/* All of a storage's bytes, for the library's own accesses.  It has no reference and needs no
 * freeing. */
static inline ClwrapArray
clwrap_array_of_storage (ClwrapStorage *storage)
{
  return (ClwrapArray){ .type = CLWRAP_UCHAR,
                        .storage = storage,
                        .box = clwrap_box_of_range (0, storage->size),
                        .bytes = clwrap_set_of_span ((ClwrapSpan){ 0, storage->size }) };
}
