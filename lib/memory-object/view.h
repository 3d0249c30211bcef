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

/* The dimensions of an array, from the outermost.  A "slice" is all that has one index along one of
 * them: a plane, a row or an element. */
typedef enum
{
  CLWRAP_ALONG_PLANES,
  CLWRAP_ALONG_ROWS,
  CLWRAP_ALONG_COLS,
  CLWRAP_N_DIMENSIONS
} ClwrapDimension;

static inline gsize *
clwrap_extents_along (ClwrapExtents *shape, ClwrapDimension dimension)
{
  return dimension == CLWRAP_ALONG_PLANES ? &shape->planes
         : dimension == CLWRAP_ALONG_ROWS ? &shape->rows
                                          : &shape->cols;
}

/* The outermost dimension that the array has. */
static inline ClwrapDimension
clwrap_array_outermost (const ClwrapArray *array)
{
  return (ClwrapDimension) (CLWRAP_N_DIMENSIONS - array->shape.dimensions);
}

/* How many slices it has along that. */
static inline gsize
clwrap_array_count_slices (const ClwrapArray *array)
{
  ClwrapExtents shape = array->shape;

  return *clwrap_extents_along (&shape, clwrap_array_outermost (array));
}

/* A view of a box that fits the array.  It has as many dimensions as the array. */
ClwrapArray *clwrap_array_view_box (ClwrapArray *array, const gsize origin[CLWRAP_N_DIMENSIONS],
                                    ClwrapExtents shape);

/* A view of the slices from begin up to end, as far as the array has them. */
ClwrapArray *clwrap_array_view_slices (ClwrapArray *array, ClwrapDimension dimension, gsize begin,
                                       gsize end);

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
