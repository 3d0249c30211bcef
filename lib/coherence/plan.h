/* The planner: from the state of an array and the bytes that an access wants somewhere, to the
 * steps that bring them there.  It changes nothing, and knows of no device and no lock.
 *
 * Whoever carries a plan out takes its steps in order.  A step reads its bytes in `from` and writes
 * them in `to`, so clwrap_use_find_conflict() on those two names the commands that it waits for.
 * clwrap_step_commit() gives the state after it.  No step changes a value, so a plan can be given
 * up after any step. */
#pragma once

#include "coherence/state.h"

typedef enum
{
  CLWRAP_STEP_ZERO,   /* fill the bytes with zeros */
  CLWRAP_STEP_COPY,   /* copy them, within a site or between the host and a device */
  CLWRAP_STEP_FORGET, /* no command: they stop being current in `to`, or with no `to`, zeros */
} ClwrapStepKind;

typedef struct
{
  ClwrapStepKind kind;
  ClwrapHolder *from, *to;
  ClwrapByteSet bytes;
} ClwrapStep;

typedef struct
{
  GArray *steps; /* of ClwrapStep; NULL if there are none, and then nothing was allocated */
  gsize lost;    /* how many of the wanted bytes exist nowhere; the steps bring the others */
} ClwrapPlan;

/* Makes wanted current in target, moving no byte that is current there.  `around` is a box that has
 * all of wanted. */
ClwrapPlan clwrap_plan_fetch (const ClwrapCoherence *coherence, ClwrapHolder *target,
                              const ClwrapBox *around, const ClwrapByteSet *wanted);

/* Keeps the state small before an access of a box whose stride clashes with earlier ones.  It
 * brings everything within the box's bounds to `whole`, a holder with room for that, and forgets it
 * in the holders that clash.  There are no steps if nothing clashes, or if some of the bytes are
 * lost. */
ClwrapPlan clwrap_plan_gather (const ClwrapCoherence *coherence, ClwrapHolder *whole,
                               const ClwrapBox *box, const ClwrapByteSet *bytes);

/* Changes the state to that after the step. */
void clwrap_step_commit (ClwrapCoherence *coherence, const ClwrapStep *step);

/* The bytes of a step with its gaps of up to max_gap, as far as writing those does no harm: a copy
 * takes along what its source has, and a fill covers what its destination does not have.  Both
 * holders must have room for the gaps. */
ClwrapByteSet clwrap_step_widen (const ClwrapStep *step, gsize max_gap);

void clwrap_plan_clear (ClwrapPlan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapPlan, clwrap_plan_clear)
