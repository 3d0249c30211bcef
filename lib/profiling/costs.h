/* The time that a program could avoid spending, by cause.  The caller locks. */
#pragma once

#include "profiling/record.h"

typedef struct _ClwrapCosts ClwrapCosts;

ClwrapCosts *clwrap_costs_new (void);
void clwrap_costs_free (ClwrapCosts *costs);

/* Counts the record if it is a repeated transfer, the copy of a view, or a build. */
void clwrap_costs_add (ClwrapCosts *costs, const ClwrapRecord *record);

/* Counts nanoseconds for which a device had no work because the host had waited for it. */
void clwrap_costs_add_stall (ClwrapCosts *costs, const char *reason, guint64 time);

/* Appends the largest, each with its remedy; or nothing if there are none. */
void clwrap_costs_format (ClwrapCosts *costs, GString *text);
