/* Building, checking and timing candidates on the caller's arrays. */
#pragma once

#include "tuning/candidate.h"
#include "tuning/workload.h"
#include "tuning/tuner.h"

typedef struct _ClwrapTrials ClwrapTrials;

/* Gives the candidate its program.  Only one that is kept goes to the disk cache. */
gboolean clwrap_trial_build (const ClwrapTunerSettings *settings, ClwrapCandidate *candidate,
                             gboolean kept, GError **error);

/* Saves the arrays and computes the reference.  Fails if the default candidate cannot run. */
ClwrapTrials *clwrap_trials_begin (const ClwrapTunerSettings *settings, ClwrapWorkload *workload,
                                   GError **error);

/* Builds the candidate, runs it once and compares its outputs. */
gboolean clwrap_trials_check (ClwrapTrials *trials, ClwrapCandidate *candidate, GError **error);

/* Gives a checked candidate its time, which is less than that of the best so far only if it has
 * proved faster; see comparison.h.  best may be NULL.  The search tries n_candidates at most. */
gboolean clwrap_trials_time (ClwrapTrials *trials, ClwrapCandidate *candidate,
                             ClwrapCandidate *best, guint n_candidates, GError **error);

/* Restores the arrays, and frees trials. */
gboolean clwrap_trials_end (ClwrapTrials *trials, GError **error);
