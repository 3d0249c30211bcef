/* Streaming the primitives that work on runs of equal keys. */
#pragma once

#include <clwrap/keyed.h>

#include "primitives/job.h"

/* The values of KIND in kernels/runs.cl. */
typedef enum
{
  CLWRAP_RUNS_REDUCE,
  CLWRAP_RUNS_SCAN,
  CLWRAP_RUNS_UPDATE
} ClwrapRunsKind;

/* A call's arguments.  clwrap_unique() is a reduction with no `values`, `out` or `op`. */
typedef struct
{
  ClwrapRunsKind kind;
  ClwrapArray *keys, *values, *out;
  ClwrapOp *op;
  ClwrapArray *out_keys, *count; /* of a reduction */
  gboolean exclusive;            /* of a scan */
  gboolean may_stream;
} ClwrapRunsCall;

typedef gboolean (*ClwrapRunsFunc) (const char *name, ClwrapContext *context,
                                    const ClwrapRunsCall *call, GError **error);

/* Makes a reduction or a scan in pieces, or whole if it fits.  `job` has checked the call, and has
 * its expressions.  `run` gets each piece, or the whole, as a call that may not stream. */
gboolean clwrap_cut_runs_run (const ClwrapJob *job, const ClwrapRunsCall *call, ClwrapRunsFunc run,
                              GError **error);
