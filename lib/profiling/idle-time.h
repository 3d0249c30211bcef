/* How long each context's device had nothing to compute.  The caller locks. */
#pragma once

#include "profiling/costs.h"

typedef struct _ClwrapIdleTime ClwrapIdleTime;

/* Idle time that follows a wait of the host's is added to costs, which must outlive the result. */
ClwrapIdleTime *clwrap_idle_time_new (ClwrapCosts *costs);
void clwrap_idle_time_free (ClwrapIdleTime *idle);
void clwrap_idle_time_add (ClwrapIdleTime *idle, const ClwrapRecord *record);

/* Appends a line for each context, for a profile that has run for this many nanoseconds. */
void clwrap_idle_time_format (ClwrapIdleTime *idle, guint64 elapsed, GString *text);
