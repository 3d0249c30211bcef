/* The strategies, over a recorded exhaustive search.  It needs no device.
 *
 * Usage: bench-search RECORD
 * `matmul --strategy exhaustive --evaluations 0 --record RECORD` makes a record. */
#include <stdio.h>

#include "tuning/replay.h"

#define SEEDS 1000
#define CLOSE 1.05

static void
compare (const Replay *replay, ClwrapStrategy strategy, guint percent)
{
  guint budget = MAX (replay->valid->len * percent / 100, 1), close = 0, close_in_ten = 0;
  double sum = 0;

  for (guint32 seed = 0; seed < SEEDS; seed++)
    {
      double ratio = replay_search (replay, strategy, seed, budget);

      sum += ratio;
      close += ratio <= CLOSE;
      close_in_ten += ratio <= CLOSE && seed < 10;
    }
  printf ("  %2u%% %5u  %-10s %8u %11.1f%% %10.3f\n", percent, budget,
          clwrap_strategy_name (strategy), close_in_ten, 100.0 * close / SEEDS, sum / SEEDS);
}

static void
report (const char *path)
{
  g_auto (Replay) replay = replay_load (path);

  printf ("Searches replayed over %s\n%u candidates; the best takes %g ms and the default %g.\n",
          path, replay.valid->len, replay.best, replay.times[replay.space->default_point]);
  printf ("%23s %21s\n  %9s  %-10s %8s %12s %10s\n", "", "within 5% of the best", "budget",
          "strategy", "of 10", "of " G_STRINGIFY (SEEDS), "mean/best");
  for (guint percent = 5; percent <= 15; percent += 5)
    {
      compare (&replay, CLWRAP_STRATEGY_EVOLUTION, percent);
      compare (&replay, CLWRAP_STRATEGY_RANDOM, percent);
    }
}

int
main (int argc, char **argv)
{
  const char *dir = g_getenv ("G_TEST_SRCDIR");
  g_autofree char *usual =
      g_build_filename (dir != NULL ? dir : "tests", "tuning", "matmul-h200.txt", NULL);

  if (argc > 2)
    {
      fprintf (stderr, "Usage: bench-search [RECORD]\n");
      return 2;
    }
  report (argc == 2 ? argv[1] : usual);
  return 0;
}
