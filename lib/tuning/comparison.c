/* The test that comparison.h describes.  It needs no device. */
#include "tuning/comparison.h"

#include <math.h>
#include <stdlib.h>

/* The most searches, as a share, in which some candidate that is no faster may be taken. */
#define FALSE_GAIN_RISK 0.002

/* Two builds of the same code can differ by this much, through where they lie in memory. */
#define WIN_RATIO 0.98
#define WIN_CHANCE 0.9

/* As much as two losses and no win. */
#define REJECTING_EVIDENCE (-3.0)

/* A challenger that starts with this many wins of this size needs no more rounds. */
#define CLEAR_WINS 6
#define CLEAR_WIN_RATIO 0.6

ClwrapComparison
clwrap_comparison_begin (guint n_candidates)
{
  return (ClwrapComparison){ .needed = log (n_candidates / FALSE_GAIN_RISK) };
}

static gboolean
has_won (const ClwrapComparison *comparison)
{
  return comparison->evidence >= comparison->needed
         || (comparison->n_rounds == CLEAR_WINS && comparison->n_clear_wins == CLEAR_WINS);
}

gboolean
clwrap_comparison_add_round (ClwrapComparison *comparison, double ratio)
{
  comparison->ratios[comparison->n_rounds++] = ratio;
  comparison->n_clear_wins += ratio < CLEAR_WIN_RATIO;
  comparison->evidence += log ((ratio < WIN_RATIO ? WIN_CHANCE : 1 - WIN_CHANCE) / 0.5);
  return !has_won (comparison) && comparison->evidence > REJECTING_EVIDENCE
         && comparison->n_rounds < CLWRAP_MAX_ROUNDS;
}

double
clwrap_comparison_get_ratio (ClwrapComparison *comparison)
{
  double median = clwrap_median (comparison->ratios, comparison->n_rounds);

  return has_won (comparison) ? median : MAX (median, 1);
}

static int
compare_doubles (const void *a, const void *b)
{
  double first = *(const double *) a, second = *(const double *) b;

  return (first > second) - (first < second);
}

double
clwrap_median (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[(count - 1) / 2];
}
