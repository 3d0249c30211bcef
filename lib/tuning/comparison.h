/* Whether a challenger is faster than the best candidate so far, or only seems so through noise.
 *
 * The two run in turns, so that a change in the machine's load hits both.  Each round is a win or a
 * loss, and a sequential probability ratio test weighs "it wins nine rounds in ten" against "it
 * wins half at most".  That assumes nothing about how the times are distributed. */
#pragma once

#include <glib.h>

#define CLWRAP_MAX_ROUNDS 60

typedef struct
{
  guint n_rounds;
  guint n_clear_wins;
  double evidence, needed; /* logarithms of likelihood ratios */
  double ratios[CLWRAP_MAX_ROUNDS];
} ClwrapComparison;

/* The more candidates a search has, the more evidence each needs. */
ClwrapComparison clwrap_comparison_begin (guint n_candidates);

/* Takes the challenger's time over the best's.  Returns TRUE while another round is needed. */
gboolean clwrap_comparison_add_round (ClwrapComparison *comparison, double ratio);

/* The median ratio, but 1 in place of a gain that has not been proved. */
double clwrap_comparison_get_ratio (ClwrapComparison *comparison);

/* The lower median.  It sorts the values. */
double clwrap_median (double *values, gsize count);
