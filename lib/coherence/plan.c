/* The planner.  It reads a state, and returns steps. */
#include "coherence/plan.h"

#include "coherence/set-shape.h"

/* A plan that is being made. */
typedef struct
{
  ClwrapPlan plan;
  const ClwrapCoherence *coherence;
  const ClwrapHolder *target;
  GPtrArray *holders; /* those that may have some of the wanted bytes */
} Planner;

typedef gboolean (*SourceTest) (const Planner *planner, const ClwrapHolder *holder);

static void
step_clear (gpointer step)
{
  clwrap_set_clear (&((ClwrapStep *) step)->bytes);
}

void
clwrap_plan_clear (ClwrapPlan *plan)
{
  g_clear_pointer (&plan->steps, g_array_unref);
}

/* Takes over the step's bytes. */
static void
append_step (ClwrapPlan *plan, ClwrapStep step)
{
  if (clwrap_set_is_empty (&step.bytes))
    return;
  if (plan->steps == NULL)
    {
      plan->steps = g_array_new (FALSE, FALSE, sizeof (ClwrapStep));
      g_array_set_clear_func (plan->steps, step_clear);
    }
  g_array_append_val (plan->steps, step);
}

/* Plans a step for the missing bytes that `from` has, or that are zeros if it is NULL. */
static void
take_from (Planner *planner, ClwrapHolder *from, ClwrapHolder *to, ClwrapByteSet *missing)
{
  ClwrapStep step = { from != NULL ? CLWRAP_STEP_COPY : CLWRAP_STEP_ZERO, from, to,
                      clwrap_set_intersection (
                          missing, from != NULL ? &from->current : &planner->coherence->zeros) };

  clwrap_set_remove (missing, &step.bytes);
  append_step (&planner->plan, step);
}

/* The holder that has the most of the missing bytes, or NULL if there is no choice to make. */
static ClwrapHolder *
find_best_source (const Planner *planner, SourceTest test, const ClwrapByteSet *missing)
{
  ClwrapHolder *best = NULL;
  guint n_sources = 0;
  gsize most = 0;

  for (guint i = 0; i < planner->holders->len; i++)
    n_sources += test (planner, planner->holders->pdata[i]) ? 1 : 0;
  for (guint i = 0; n_sources > 1 && i < planner->holders->len; i++)
    {
      ClwrapHolder *holder = planner->holders->pdata[i];
      g_auto (ClwrapByteSet) share = { 0 };
      gsize size;

      if (!test (planner, holder))
        continue;
      share = clwrap_set_intersection (missing, &holder->current);
      if ((size = clwrap_set_size (&share)) > most)
        {
          best = holder;
          most = size;
        }
    }
  return best;
}

/* The best source comes first, since a poorer one would cut its part into many pieces. */
static void
take_from_all (Planner *planner, SourceTest test, ClwrapHolder *to, ClwrapByteSet *missing)
{
  ClwrapHolder *best =
      clwrap_set_is_empty (missing) ? NULL : find_best_source (planner, test, missing);

  if (best != NULL)
    take_from (planner, best, to, missing);
  for (guint i = 0; !clwrap_set_is_empty (missing) && i < planner->holders->len; i++)
    if (planner->holders->pdata[i] != best && test (planner, planner->holders->pdata[i]))
      take_from (planner, planner->holders->pdata[i], to, missing);
}

static gboolean
is_at_same_site (const Planner *planner, const ClwrapHolder *holder)
{
  return holder != planner->target && holder->site == planner->target->site;
}

static gboolean
is_partial_on_host (const Planner *planner, const ClwrapHolder *holder)
{
  return holder->on_host && holder != planner->coherence->host;
}

static gboolean
is_on_other_device (const Planner *planner, const ClwrapHolder *holder)
{
  return !holder->on_host && holder->site != planner->target->site;
}

/* Bytes on another device are downloaded, and then uploaded with those that the host had. */
static void
take_through_host (Planner *planner, ClwrapHolder *target, ClwrapByteSet *missing)
{
  ClwrapHolder *host = planner->coherence->host;
  ClwrapStep upload = { .kind = CLWRAP_STEP_COPY, .from = host, .to = target };

  take_from_all (planner, is_partial_on_host, target, missing);
  upload.bytes = clwrap_set_copy (missing);
  clwrap_set_remove (missing, &host->current);
  take_from_all (planner, is_on_other_device, host, missing);
  clwrap_set_remove (&upload.bytes, missing);
  append_step (&planner->plan, upload);
}

ClwrapPlan
clwrap_plan_fetch (const ClwrapCoherence *coherence, ClwrapHolder *target, const ClwrapBox *around,
                   const ClwrapByteSet *wanted)
{
  g_auto (ClwrapByteSet) missing = clwrap_set_difference (wanted, &target->current);
  Planner planner = { .coherence = coherence, .target = target };

  if (clwrap_set_is_empty (&missing))
    return planner.plan;

  /* The cheapest source first.  Zeros must also come first, because a fill may be widened. */
  planner.holders = clwrap_coherence_list_holders (coherence, around);
  take_from (&planner, NULL, target, &missing);
  take_from_all (&planner, is_at_same_site, target, &missing);
  if (target->on_host)
    take_from_all (&planner, is_on_other_device, target, &missing);
  else if (!clwrap_set_is_empty (&missing))
    take_through_host (&planner, target, &missing);
  planner.plan.lost = clwrap_set_size (&missing);
  g_ptr_array_unref (planner.holders);
  return planner.plan;
}

static gboolean
clashes_with (ClwrapBoxNode *holder, gpointer bytes)
{
  return clwrap_sets_clash (&((ClwrapHolder *) holder)->current, bytes);
}

static void
forget_if_clashing (ClwrapPlan *plan, ClwrapHolder *holder, const ClwrapByteSet *current,
                    const ClwrapByteSet *bytes)
{
  if (clwrap_sets_clash (current, bytes))
    append_step (plan, (ClwrapStep){ CLWRAP_STEP_FORGET, NULL, holder,
                                     clwrap_set_of_span (clwrap_set_bounds (bytes)) });
}

ClwrapPlan
clwrap_plan_gather (const ClwrapCoherence *coherence, ClwrapHolder *whole, const ClwrapBox *box,
                    const ClwrapByteSet *bytes)
{
  ClwrapSpan bounds = clwrap_box_bounds (box);
  ClwrapBox range = clwrap_box_of_range (bounds.start, bounds.end - bounds.start);
  g_auto (ClwrapByteSet) everything = clwrap_set_of_span (bounds);
  g_autoptr (GPtrArray) holders = NULL;
  ClwrapPlan plan = { 0 };

  if (clwrap_box_is_contiguous (box)
      || (!clwrap_sets_clash (&coherence->zeros, bytes)
          && clwrap_box_index_search (&coherence->holders, box, clashes_with, (gpointer) bytes)
                 == NULL))
    return plan;
  plan = clwrap_plan_fetch (coherence, whole, &range, &everything);
  if (plan.lost > 0)
    {
      clwrap_plan_clear (&plan);
      return (ClwrapPlan){ 0 };
    }
  forget_if_clashing (&plan, NULL, &coherence->zeros, bytes);
  holders = clwrap_coherence_list_holders (coherence, &range);
  for (guint i = 0; i < holders->len; i++)
    if (holders->pdata[i] != whole)
      forget_if_clashing (&plan, holders->pdata[i], &((ClwrapHolder *) holders->pdata[i])->current,
                          bytes);
  return plan;
}

void
clwrap_step_commit (ClwrapCoherence *coherence, const ClwrapStep *step)
{
  if (step->kind != CLWRAP_STEP_FORGET)
    clwrap_set_add (&step->to->current, &step->bytes);
  else
    clwrap_set_remove (step->to != NULL ? &step->to->current : &coherence->zeros, &step->bytes);
}

ClwrapByteSet
clwrap_step_widen (const ClwrapStep *step, gsize max_gap)
{
  g_auto (ClwrapByteSet) closed = clwrap_set_close_gaps (&step->bytes, max_gap);

  return step->kind == CLWRAP_STEP_COPY ? clwrap_set_intersection (&closed, &step->from->current)
                                        : clwrap_set_difference (&closed, &step->to->current);
}
