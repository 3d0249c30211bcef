/* The types that bare numbers have in an expression; see "Numbers" in the manual. */
#pragma once

#include "primitives/job.h"

/* Gives each number among the job's operands its type.  The other operands and the formulas must
 * have theirs. */
void clwrap_numbers_choose_types (ClwrapJob *job);

/* The type in which an arg-min of an integer expression compares: double, float or ulong, the first
 * of these that an operand has, or else long. */
ClwrapType clwrap_numbers_find_compared_type (const ClwrapJob *job);
