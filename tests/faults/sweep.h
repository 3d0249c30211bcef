/* Running a scenario once for each OpenCL call that it makes, with a fault at that call. */
#pragma once

#include "model/model.h"
#include "support/proof.h"

/* A scenario asserts that its results are right, unless a call has failed. */
typedef struct
{
  const char *name;
  gboolean (*run) (ClwrapContext *context, GError **error);
  guint flags;
} Scenario;

enum
{
  /* Each run gets a new context, so that what a context sets up only once meets faults too. */
  SCENARIO_FRESH = 1 << 0,
  /* Beside copies and the portable primitives, it is swept with zero-copy and the device's own. */
  SCENARIO_BOTH_MODES = 1 << 1,
  SCENARIO_IMAGES = 1 << 2,
  SCENARIO_SLOW = 1 << 3, /* only -m thorough tries every call; otherwise every few */
  SCENARIO_SLOW_TO_SIMULATE = 1 << 4,
};

/* Registers a test for each scenario, up to one with no name. */
void sweep_add (const char *unit, const Scenario *scenarios);

/* Adds to the faults injected so far, and returns their number. */
guint64 sweep_tally (guint64 more);

/* Tells whether a call has just failed because the driver refused something.  If so, it checks and
 * clears the error. */
gboolean sweep_should_retry (GError **error);

/* A refused call must have changed nothing, so it is simply made again. */
#define TRY(call)                      \
  G_STMT_START                         \
  {                                    \
    while (!(call))                    \
      if (!sweep_should_retry (error)) \
        return FALSE;                  \
  }                                    \
  G_STMT_END

/* Builds tests/support/proof.cl, out of the faults' reach, and looks up a kernel within it. */
ClwrapKernel *sweep_kernel (ClwrapContext *context, const char *name, GError **error);

/* proof_expect_counting(), with a retry. */
gboolean sweep_expect (ClwrapArray *array, int first, int step, GError **error);

extern const Scenario platform_scenarios[], program_scenarios[], launch_scenarios[],
    memory_scenarios[], primitive_scenarios[], piece_scenarios[], tuning_scenarios[];
extern const Scenario keyed_scenarios[], thorough_keyed_scenarios[];
