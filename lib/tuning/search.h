/* The order in which points are tried.  Nothing here needs a device. */
#pragma once

#include "tuning/space.h"

/* Gives the point's cost, which is infinite if it is dropped.  FALSE ends the search. */
typedef gboolean (*ClwrapEvaluate) (guint32 point, double *cost, gpointer data);

/* Evaluates the default point, and then each other one of `valid` once.  valid is an ascending
 * array of guint32 that holds the default point; it is reordered. */
void clwrap_search (const ClwrapSpace *space, GArray *valid, ClwrapStrategy strategy, guint32 seed,
                    ClwrapEvaluate evaluate, gpointer data);

/* "evolution", "exhaustive" or "random"; NULL if it is unknown. */
const char *clwrap_strategy_name (ClwrapStrategy strategy);
