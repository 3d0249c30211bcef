/* Runs the strategies over the times that `matmul --record` took of every candidate. */
#pragma once

#include "tuning/search.h"

typedef struct
{
  ClwrapSpace *space;
  GArray *valid;
  double *times; /* by point */
  double best;
} Replay;

/* Aborts unless the file is such a record. */
Replay replay_load (const char *path);
void replay_clear (Replay *replay);

/* The best time that a search finds, as a multiple of the best there is. */
double replay_search (const Replay *replay, ClwrapStrategy strategy, guint32 seed, guint budget);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Replay, replay_clear)
