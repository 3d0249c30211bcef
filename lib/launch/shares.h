/* How much of a team's work each member gets.  A team has one set of shares for all of its calls,
 * so that they cut an array at the same places.  The functions take the shares' own lock. */
#pragma once

#include "command/queue.h"

/* What one call has shown. */
typedef struct
{
  /* For each member: the seconds that its piece took, over the fraction of the work that it was. */
  double alone[CLWRAP_MAX_MEMBERS];
  double exchange; /* the seconds that it took to bring each member what it lacked */
} ClwrapTimes;

/* Fills in a fraction for each member. */
void clwrap_shares_get (ClwrapContext *team, double *fractions);

/* Counts a call in which every member with a share has a piece, and tells whether to time it. */
gboolean clwrap_shares_want_times (ClwrapContext *team);

void clwrap_shares_add_times (ClwrapContext *team, const ClwrapTimes *times);
