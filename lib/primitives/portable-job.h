/* For the primitives that have no kernels of their own for NVIDIA's GPUs. */
#pragma once

#include "primitives/job.h"

/* As clwrap_job_start(), on the CPU's path or the portable one. */
static inline gboolean
clwrap_job_start_portably (ClwrapJob *job, ClwrapContext *context, ClwrapPrimitive primitive,
                           const char *name, GError **error)
{
  if (!clwrap_job_start (job, context, primitive, name, error))
    return FALSE;
  clwrap_job_leave_nvidia_path (job, primitive);
  return TRUE;
}

/* Fits the shape's items, which are for elements of 4 bytes, to those that a work-item keeps.  A
 * CPU has room for larger ones. */
static inline void
clwrap_job_fit_items (ClwrapJob *job, gsize size)
{
  gsize room = job->shape.items * (job->path == CLWRAP_PATH_CPU ? 64 : 4);

  while (job->shape.items > 1 && job->shape.items * size > room)
    job->shape.items /= 2;
}

/* The work-groups for n elements in such chunks: at least one. */
static inline gsize
clwrap_groups_in (gsize n, gsize chunk)
{
  return MAX (clwrap_divide_up (n, chunk), 1);
}
