/* A scatter with an operator, in pieces. */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/cut-job.h"

/* The arguments of clwrap_scatter_reduce(). */
typedef struct
{
  ClwrapArray *in, *indices, *out;
  ClwrapOp *op;
  gboolean may_stream;
} ClwrapScatterCall;

typedef gboolean (*ClwrapScatterFunc) (ClwrapContext *context, const ClwrapScatterCall *call,
                                       GError **error);

/* As clwrap_cut_job_run(), for a job that has checked the call.  `run` does a piece, or all. */
gboolean clwrap_cut_scatter_run (const ClwrapJob *job, const ClwrapScatterCall *call,
                                 ClwrapScatterFunc run, GError **error);
