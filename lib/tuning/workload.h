/* What a search times: one launch, or the caller's function. */
#pragma once

#include "tuning/outputs.h"
#include "tuning/space.h"

typedef struct
{
  const char *name;   /* the kernel's, or the label */
  ClwrapRunFunc func; /* NULL for one launch */
  gpointer user_data;
  ClwrapRange range;
  const ClwrapArg *args;
  gsize n_args;

  /* For one launch, from clwrap_workload_prepare() on. */
  ClwrapArg *launch_args;
  GPtrArray *host_copies; /* the arrays that take the place of host memory */
} ClwrapWorkload;

/* The range's sizes and the longest array's length.  Returns how many there are: at most 4. */
gsize clwrap_workload_measure (const ClwrapWorkload *workload, gsize *sizes);

/* Checks the arguments, against the candidate's kernel if there is one, and finds the outputs. */
gboolean clwrap_workload_prepare (ClwrapWorkload *workload, ClwrapCandidate *candidate,
                                  ClwrapOutputs *outputs, GError **error);

/* Queues the work once. */
gboolean clwrap_workload_run (const ClwrapWorkload *workload, ClwrapCandidate *candidate,
                              GError **error);

void clwrap_workload_clear (ClwrapWorkload *workload);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapWorkload, clwrap_workload_clear)
