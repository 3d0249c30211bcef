/* The sorted list of runs under a set of bytes. */
#include "coherence/runs.h"

#define NO_BYTE G_MAXSIZE

ClwrapPattern *
clwrap_pattern_new_take (ClwrapByteSet *set)
{
  ClwrapPattern *pattern = g_new (ClwrapPattern, 1);

  atomic_init (&pattern->refs, 1);
  pattern->set = *set;
  *set = (ClwrapByteSet){ 0 };
  return pattern;
}

void
clwrap_pattern_unref (ClwrapPattern *pattern)
{
  if (pattern == NULL || --pattern->refs > 0)
    return;
  clwrap_set_clear (&pattern->set);
  g_free (pattern);
}

ClwrapRun
clwrap_run_slice (const ClwrapRun *run, gsize start, gsize end)
{
  if (run->pattern != NULL)
    run->pattern->refs++;
  return (ClwrapRun){ start, end, run->period, run->pattern };
}

void
clwrap_set_clear (ClwrapByteSet *set)
{
  if (set->tree != NULL)
    clwrap_run_tree_free (set->tree, clwrap_pattern_unref);
  clwrap_pattern_unref (set->only.pattern);
  *set = (ClwrapByteSet){ 0 };
}

/* The first run that ends after offset and, if it is wanted, the one before.  NULL for none. */
static const ClwrapRun *
look_around (const ClwrapByteSet *set, gsize offset, const ClwrapRun **before)
{
  if (set->tree != NULL)
    return clwrap_run_tree_find (set->tree, offset, before);
  if (before != NULL)
    *before = set->only.end > 0 && set->only.end <= offset ? &set->only : NULL;
  return set->only.end > offset ? &set->only : NULL;
}

gboolean
clwrap_runs_find (const ClwrapByteSet *set, gsize offset, ClwrapRun *run)
{
  const ClwrapRun *found = look_around (set, offset, NULL);

  if (found != NULL)
    *run = *found;
  return found != NULL;
}

static gsize set_next_byte (const ClwrapByteSet *set, gsize from);
static gsize set_previous_end (const ClwrapByteSet *set, gsize to);

/* The first byte from this offset on, as if the run had no bounds. */
static gsize
run_next_byte (const ClwrapRun *run, gsize from)
{
  gsize phase, found;

  if (run->pattern == NULL)
    return from;
  phase = from % run->period;
  found = set_next_byte (&run->pattern->set, phase);
  return from - phase
         + (found != NO_BYTE ? found : run->period + set_next_byte (&run->pattern->set, 0));
}

/* The end of the last byte before this offset, as if the run had no bounds; or 0. */
static gsize
run_previous_end (const ClwrapRun *run, gsize to)
{
  gsize base, found;

  if (run->pattern == NULL)
    return to;
  base = to - to % run->period;
  if ((found = set_previous_end (&run->pattern->set, to - base)) > 0)
    return base + found;
  return base > 0 ? base - run->period + set_previous_end (&run->pattern->set, run->period) : 0;
}

static gsize
set_next_byte (const ClwrapByteSet *set, gsize from)
{
  CLWRAP_FOR_RUNS (run, set, from, G_MAXSIZE)
    {
      gsize found = run_next_byte (&run, MAX (from, run.start));

      if (found < run.end)
        return found;
    }
  return NO_BYTE;
}

static gsize
set_previous_end (const ClwrapByteSet *set, gsize to)
{
  const ClwrapRun *before, *run = look_around (set, to, &before);
  gsize found = run != NULL && run->start < to ? run_previous_end (run, to) : 0;

  if (run != NULL && found > run->start)
    return found;
  return before != NULL ? run_previous_end (before, before->end) : 0;
}

gboolean
clwrap_run_has_bytes (const ClwrapRun *run, gsize start, gsize end)
{
  return start < end && run_next_byte (run, start) < end;
}

ClwrapSpan
clwrap_run_bounds (const ClwrapRun *run, ClwrapSpan within)
{
  gsize start = MAX (run->start, within.start), end = MIN (run->end, within.end);

  if (!clwrap_run_has_bytes (run, start, end))
    return (ClwrapSpan){ 0, 0 };
  return (ClwrapSpan){ run_next_byte (run, start), run_previous_end (run, end) };
}

ClwrapSpan
clwrap_set_bounds (const ClwrapByteSet *set)
{
  if (clwrap_set_is_empty (set))
    return (ClwrapSpan){ 0, 0 };
  return (ClwrapSpan){ set_next_byte (set, 0), set_previous_end (set, G_MAXSIZE) };
}

/* A pattern that is one run over the whole period says no more than that run does. */
static ClwrapRun
shorten_period (ClwrapRun run)
{
  ClwrapRun inner, shorter;

  if (!clwrap_runs_find (&run.pattern->set, 0, &inner) || inner.start > 0 || inner.end < run.period)
    return run;
  shorter = clwrap_run_slice (&inner, run.start, run.end);
  clwrap_pattern_unref (run.pattern);
  return shorter;
}

void
clwrap_runs_put (ClwrapByteSet *set, ClwrapRun run)
{
  if ((run.pattern != NULL && clwrap_set_is_empty (&run.pattern->set))
      || !clwrap_run_has_bytes (&run, run.start, run.end))
    {
      clwrap_pattern_unref (run.pattern);
      return;
    }
  if (run.pattern != NULL)
    run = shorten_period (run);
  if (clwrap_set_is_empty (set))
    {
      set->only = run;
      return;
    }
  if (set->tree == NULL)
    {
      set->tree = clwrap_run_tree_new ();
      clwrap_run_tree_insert (set->tree, &set->only);
      set->only = (ClwrapRun){ 0 };
    }
  clwrap_run_tree_insert (set->tree, &run);
}

void
clwrap_runs_take (ClwrapByteSet *set, const ClwrapRun *run)
{
  set->only = (ClwrapRun){ 0 };
  if (set->tree == NULL)
    return;
  clwrap_run_tree_remove (set->tree, run->end);
  if (clwrap_run_tree_count (set->tree) == 0)
    clwrap_set_clear (set);
}

void
clwrap_runs_move_start (ClwrapByteSet *set, const ClwrapRun *run, gsize offset)
{
  (set->tree != NULL ? clwrap_run_tree_find (set->tree, run->start, NULL) : &set->only)->start =
      offset;
}

static gsize
count_runs (const ClwrapByteSet *set)
{
  return set->tree != NULL ? clwrap_run_tree_count (set->tree) : set->only.end > 0;
}

/* Compares how the patterns are stored, so it can miss two that hold the same bytes. */
static gboolean
have_same_pattern (const ClwrapRun *a, const ClwrapRun *b)
{
  if (a->period != b->period || a->pattern == b->pattern)
    return a->period == b->period;
  if (count_runs (&a->pattern->set) != count_runs (&b->pattern->set))
    return FALSE;
  CLWRAP_FOR_RUNS (run, &a->pattern->set, 0, G_MAXSIZE)
    {
      const ClwrapRun *other = look_around (&b->pattern->set, run.start, NULL);

      if (other == NULL || other->start != run.start || other->end != run.end
          || !have_same_pattern (&run, other))
        return FALSE;
    }
  return TRUE;
}

void
clwrap_runs_join_at (ClwrapByteSet *set, gsize offset)
{
  const ClwrapRun *before, *after = look_around (set, offset, &before);
  ClwrapRun first, second;

  if (before == NULL || after == NULL || after->start < offset
      || clwrap_run_has_bytes (before, before->end, after->start)
      || !have_same_pattern (before, after))
    return;
  first = *before;
  second = *after;
  clwrap_runs_take (set, &first);
  clwrap_pattern_unref (first.pattern);
  clwrap_runs_move_start (set, &second, first.start);
}
