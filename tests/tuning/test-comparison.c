/* Telling a gain from noise, on made-up times.  No device is needed. */
#include <math.h>

#include "support/support.h"
#include "tuning/comparison.h"

#define N_CANDIDATES 100
#define N_TRIALS 2000

/* Mostly within `spread` above 1, and one time in twenty up to five times as long. */
static double
draw_time (GRand *random, double spread)
{
  return 1 + g_rand_double (random) * (g_rand_int_range (random, 0, 20) == 0 ? 4 : spread);
}

/* The share of comparisons that a challenger of this true ratio wins. */
static double
measure_wins (double ratio, double spread, guint n_trials)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint wins = 0;

  for (guint i = 0; i < n_trials; i++)
    {
      ClwrapComparison comparison = clwrap_comparison_begin (N_CANDIDATES);
      double own;

      do
        own = ratio * draw_time (random, spread);
      while (clwrap_comparison_add_round (&comparison, own / draw_time (random, spread)));
      wins += clwrap_comparison_get_ratio (&comparison) < 1;
    }
  return (double) wins / n_trials;
}

static void
test_noise_is_no_gain (void)
{
  static const double spreads[] = { 0.01, 0.3, 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (spreads); i++)
    g_assert_cmpfloat (N_CANDIDATES * measure_wins (1, spreads[i], N_CANDIDATES * N_TRIALS), <,
                       0.005);
}

static void
test_a_gain_beyond_the_noise_is_found (void)
{
  g_assert_cmpfloat (measure_wins (0.95, 0.02, N_TRIALS), >, 0.97);
  g_assert_cmpfloat (measure_wins (0.7, 0.3, N_TRIALS), >, 0.97);
  g_assert_cmpfloat (measure_wins (0.2, 1, N_TRIALS), >, 0.97);
}

static void
test_clear_cases_end_soon (void)
{
  static const double ratios[] = { 0.5, 1.1 };

  for (gsize i = 0; i < G_N_ELEMENTS (ratios); i++)
    {
      ClwrapComparison comparison = clwrap_comparison_begin (N_CANDIDATES);

      while (clwrap_comparison_add_round (&comparison, ratios[i]))
        ;
      g_assert_cmpuint (comparison.n_rounds, <=, 6);
      g_assert_cmpfloat (clwrap_comparison_get_ratio (&comparison), ==, ratios[i]);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/comparison/noise-is-no-gain", test_noise_is_no_gain);
  g_test_add_func ("/comparison/a-gain-beyond-the-noise-is-found",
                   test_a_gain_beyond_the_noise_is_found);
  g_test_add_func ("/comparison/clear-cases-end-soon", test_clear_cases_end_soon);
  return support_run ();
}
