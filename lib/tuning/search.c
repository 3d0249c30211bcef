/* The strategies of a search.  They see points and costs, and nothing of kernels. */
#include "tuning/search.h"

#include <math.h>

/* A search can afford some tens of evaluations, so the population is small and follows its best. */
#define POPULATION 8
#define CROSSOVER 0.7

/* A trial that is invalid or known moves this many times at each distance, up to the largest. */
#define TRIES_PER_DISTANCE 32
#define MAX_DISTANCE 16

typedef struct
{
  guint32 point;
  double cost;
} Member;

typedef struct
{
  const ClwrapSpace *space;
  GArray *valid;
  guint drawn;     /* how many of valid have been taken from its front */
  guint8 *untried; /* a bit for each point that is valid and not yet tried */
  guint n_untried;
  GRand *random;
  ClwrapEvaluate evaluate;
  gpointer data;
} Search;

const char *
clwrap_strategy_name (ClwrapStrategy strategy)
{
  static const char *const names[] = { [CLWRAP_STRATEGY_EVOLUTION] = "evolution",
                                       [CLWRAP_STRATEGY_EXHAUSTIVE] = "exhaustive",
                                       [CLWRAP_STRATEGY_RANDOM] = "random" };

  return (gsize) strategy < G_N_ELEMENTS (names) ? names[strategy] : NULL;
}

static guint
random_below (Search *search, guint bound)
{
  return (guint) g_rand_int_range (search->random, 0, (gint32) bound);
}

static gboolean
is_untried (const Search *search, guint32 point)
{
  return (search->untried[point / 8] >> point % 8 & 1) != 0;
}

/* Tells whether the search goes on. */
static gboolean
try_point (Search *search, guint32 point, Member *member)
{
  search->untried[point / 8] ^= (guint8) (1 << point % 8);
  search->n_untried--;
  member->point = point;
  return search->evaluate (point, &member->cost, search->data) && search->n_untried > 0;
}

/* The next untried point, of which there must be one. */
static guint32
draw (Search *search, gboolean shuffled)
{
  guint32 *points = &g_array_index (search->valid, guint32, 0);

  for (;;)
    {
      guint at = search->drawn
                 + (shuffled ? random_below (search, search->valid->len - search->drawn) : 0);
      guint32 point = points[at];

      points[at] = points[search->drawn++];
      if (is_untried (search, point))
        return point;
    }
}

/* Moves one parameter to a neighbouring value. */
static guint32
step (Search *search, guint32 point)
{
  const ClwrapParameter *parameter =
      &search->space->parameters[random_below (search, search->space->n_parameters)];
  guint index = clwrap_parameter_index (parameter, point);

  if (parameter->n_values == 1)
    return point;
  return index == 0 || (index + 1 < parameter->n_values && g_rand_boolean (search->random))
             ? point + parameter->stride
             : point - parameter->stride;
}

/* An untried point near this one.  No evaluation is then wasted, and a population that has
 * converged goes on to search around its best. */
static guint32
repair (Search *search, guint32 point)
{
  for (guint tries = 0; tries < MAX_DISTANCE * TRIES_PER_DISTANCE; tries++)
    {
      guint32 moved = point;

      for (guint i = 0; i < (tries + TRIES_PER_DISTANCE - 1) / TRIES_PER_DISTANCE; i++)
        moved = step (search, moved);
      if (is_untried (search, moved))
        return moved;
    }
  return draw (search, TRUE);
}

/* best/1/bin, on the indices of the values, with a weight that varies from trial to trial. */
static guint32
make_trial (Search *search, const Member *members, guint target, guint best)
{
  const ClwrapSpace *space = search->space;
  guint first = random_below (search, POPULATION);
  guint second = (first + 1 + random_below (search, POPULATION - 1)) % POPULATION;
  guint forced = random_below (search, space->n_parameters);
  double weight = g_rand_double_range (search->random, 0.5, 1);
  guint32 trial = 0;

  for (guint i = 0; i < space->n_parameters; i++)
    {
      const ClwrapParameter *parameter = &space->parameters[i];
      double index = clwrap_parameter_index (parameter, members[target].point);

      if (i == forced || g_rand_double (search->random) < CROSSOVER)
        index = clwrap_parameter_index (parameter, members[best].point)
                + weight
                      * ((double) clwrap_parameter_index (parameter, members[first].point)
                         - clwrap_parameter_index (parameter, members[second].point));
      trial +=
          (guint32) CLAMP (lround (index), 0, (long) parameter->n_values - 1) * parameter->stride;
    }
  return trial;
}

static void
evolve (Search *search, Member first)
{
  Member members[POPULATION] = { first };
  guint best = 0;

  for (guint turn = 1;; turn++)
    {
      guint target = turn % POPULATION;
      gboolean initializing = turn < POPULATION;
      Member trial;

      if (!try_point (search,
                      initializing ? draw (search, TRUE)
                                   : repair (search, make_trial (search, members, target, best)),
                      &trial))
        return;
      if (initializing || trial.cost <= members[target].cost)
        members[target] = trial;
      if (members[target].cost < members[best].cost)
        best = target;
    }
}

void
clwrap_search (const ClwrapSpace *space, GArray *valid, ClwrapStrategy strategy, guint32 seed,
               ClwrapEvaluate evaluate, gpointer data)
{
  g_autofree guint8 *untried = g_malloc0 (space->n_points / 8 + 1);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Search search = { space, valid, 0, untried, valid->len, random, evaluate, data };
  Member member;

  for (guint i = 0; i < valid->len; i++)
    untried[g_array_index (valid, guint32, i) / 8] |=
        (guint8) (1 << g_array_index (valid, guint32, i) % 8);
  if (!try_point (&search, space->default_point, &member))
    return;
  if (strategy == CLWRAP_STRATEGY_EVOLUTION)
    evolve (&search, member);
  else
    while (try_point (&search, draw (&search, strategy == CLWRAP_STRATEGY_RANDOM), &member))
      ;
}
