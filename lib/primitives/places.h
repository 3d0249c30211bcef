/* Fitting a job's operands and outputs to the places at which its expressions are evaluated. */
#pragma once

#include "primitives/job.h"

typedef struct
{
  ClwrapExtents shape;
  gboolean writes_places; /* each target has an element for each place, so an operand may be one */
  ClwrapArray *others[2]; /* that the primitive writes, and passes by itself; or NULL */
} ClwrapPlaces;

/* The shape that the operands give.  Fails if none is an array that has an element for a place. */
gboolean clwrap_job_find_shape (ClwrapJob *job, ClwrapExtents *shape, GError **error);

/* Checks that the operands' shapes fit the places. */
gboolean clwrap_job_check_operands (ClwrapJob *job, const ClwrapPlaces *places, GError **error);

/* Does that, copies the operands that an output would overwrite too soon, and chooses
 * how each array is passed.  After this the job can be built. */
gboolean clwrap_job_place (ClwrapJob *job, const ClwrapPlaces *places, GError **error);

/* Whether each element of `part` lies within the element of `whole` that has its index. */
gboolean clwrap_array_is_part_of_each (const ClwrapArray *part, const ClwrapArray *whole);

static inline gsize
clwrap_extents_count (ClwrapExtents shape)
{
  return shape.planes * shape.rows * shape.cols;
}
