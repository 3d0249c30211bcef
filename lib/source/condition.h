/* The value of an #if. */
#pragma once

typedef enum
{
  CLWRAP_NO,
  CLWRAP_YES,
  CLWRAP_MAYBE,
} ClwrapTruth;

/* text is clean, and has its macros expanded. */
ClwrapTruth clwrap_condition_evaluate (const char *text);

static inline ClwrapTruth
clwrap_truth_negate (ClwrapTruth truth)
{
  return truth == CLWRAP_MAYBE ? truth : truth == CLWRAP_NO ? CLWRAP_YES : CLWRAP_NO;
}
