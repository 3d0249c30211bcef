/* A context's counters.  They are atomic, so any thread may add to one under any lock. */
#pragma once

#include <clwrap/counter.h>

#include "platform/context.h"

/* A g_atomic_rc_box, so that a command still in flight can keep it without keeping the context. */
typedef struct _ClwrapCounters
{
  _Atomic guint64 values[CLWRAP_COUNTER_EVICTIONS + 1];
} ClwrapCounters;

ClwrapCounters *clwrap_counters_of (ClwrapContext *context);

static inline void
clwrap_count (ClwrapContext *context, ClwrapCounter counter, guint64 amount)
{
  clwrap_counters_of (context)->values[counter] += amount;
}
