/* How often the tuner finds a gain among candidates that are all the same kernel. */
#include "bench/measure.h"

#define N_SEARCHES 20
#define N_CANDIDATES 16

static guint
count_gains (ClwrapContext *context, gsize length)
{
  const char *source = "kernel void add_one (global uint *x) { x[get_global_id (0)]++; }";
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, "same.cl", source, NULL);
  g_autoptr (ClwrapArray) array = NULL;
  guint gains = 0;

  NEED (array = clwrap_array_new (context, CLWRAP_UINT, length, &error));
  clwrap_tuner_add_range (tuner, "UNUSED", CLWRAP_ROLE_NONE, 1, N_CANDIDATES, 1, 1);
  clwrap_tuner_set_search_mode (tuner, CLWRAP_SEARCH_ALWAYS);
  for (guint i = 0; i < N_SEARCHES; i++)
    {
      g_autoptr (ClwrapCandidate) best = NULL;

      NEED (best = clwrap_tuner_tune (tuner, "add_one", clwrap_range_1d (length), &error, array));
      gains += clwrap_candidate_get (best, "UNUSED") != 1;
    }
  return gains;
}

int
main (void)
{
  Sides sides = sides_open ("Tuning among equal candidates");

  clwrap_context_set_cache_mode (sides.context, CLWRAP_CACHE_READ_ONLY);
  for (gsize length = 1 << 10; length <= 1 << 20; length <<= 10)
    g_print ("  %zu work-items: %u of %d searches over %d candidates found a gain\n", length,
             count_gains (sides.context, length), N_SEARCHES, N_CANDIDATES);
  sides_close (&sides);
  return 0;
}
