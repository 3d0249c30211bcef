/* The algebra of sets of bytes.  runs.h describes how they are stored. */
#include "coherence/byte-set.h"

#define MAX_CLASHING_ROWS 1024

typedef enum
{
  ADD,
  REMOVE
} Change;

static void change_by_run (ClwrapByteSet *set, ClwrapRun other, Change change);
static void change_by_set (ClwrapByteSet *set, const ClwrapByteSet *other, Change change);

/* Takes over run, whose range is free in set. */
static void
insert (ClwrapByteSet *set, ClwrapRun run)
{
  clwrap_runs_put (set, run);
  clwrap_runs_join_at (set, run.start);
  clwrap_runs_join_at (set, run.end);
}

/* Takes the part from start to end out of one of the set's runs, and gives it to the caller. */
static ClwrapRun
cut_out (ClwrapByteSet *set, ClwrapRun run, gsize start, gsize end)
{
  ClwrapRun part = clwrap_run_slice (&run, start, end);

  if (clwrap_run_has_bytes (&run, end, run.end))
    clwrap_runs_move_start (set, &run, end);
  else
    {
      clwrap_runs_take (set, &run);
      clwrap_pattern_unref (run.pattern);
    }
  clwrap_runs_put (set, clwrap_run_slice (&part, run.start, start));
  return part;
}

/* Changes set by a run with a pattern, one period at a time. */
static void
change_by_periods (ClwrapByteSet *set, const ClwrapRun *other, Change change)
{
  for (gsize base = other->start - other->start % other->period; base < other->end;
       base += other->period)
    CLWRAP_FOR_RUNS (inner, &other->pattern->set, MAX (other->start, base) - base,
                     other->end - base)
      change_by_run (set,
                     (ClwrapRun){ MAX (base + inner.start, other->start),
                                  MIN (base + inner.end, other->end), inner.period, inner.pattern },
                     change);
}

/* The run's bytes in one period of this length, which is a multiple of the run's own.  The set is
 * lent, and may be *scratch. */
static const ClwrapByteSet *
pattern_over (const ClwrapRun *run, gsize period, ClwrapByteSet *scratch)
{
  if (run->period == period)
    return &run->pattern->set;
  *scratch = (ClwrapByteSet){ .only = { 0, period, run->period, run->pattern } };
  return scratch;
}

/* Gives run a pattern over this period that no other run shares. */
static void
own_pattern (ClwrapRun *run, gsize period)
{
  ClwrapByteSet scratch, copy;

  if (run->period == period && run->pattern->refs == 1)
    return;
  copy = clwrap_set_copy (pattern_over (run, period, &scratch));
  clwrap_pattern_unref (run->pattern);
  run->pattern = clwrap_pattern_new_take (&copy);
  run->period = period;
}

static gboolean
periods_clash (const ClwrapRun *a, const ClwrapRun *b)
{
  return a->pattern != NULL && b->pattern != NULL
         && MAX (a->period, b->period) % MIN (a->period, b->period) != 0;
}

/* own is a run of set, and its range includes that of other. */
static void
change_within_run (ClwrapByteSet *set, ClwrapRun own, const ClwrapRun *other, Change change)
{
  gboolean has_bytes = clwrap_run_has_bytes (&own, other->start, other->end);
  gboolean same = own.pattern == other->pattern;
  ClwrapByteSet scratch;
  ClwrapRun part;

  if (change == ADD ? own.pattern == NULL || same : !has_bytes)
    return;
  if (other->pattern == NULL || same || !has_bytes)
    {
      clwrap_pattern_unref (cut_out (set, own, other->start, other->end).pattern);
      if (change == ADD)
        insert (set, clwrap_run_slice (other, other->start, other->end));
      return;
    }
  if (other->period > own.period
      && (other->end - other->start <= other->period || periods_clash (&own, other)))
    {
      change_by_periods (set, other, change);
      return;
    }

  part = cut_out (set, own, other->start, other->end);
  if (periods_clash (&part, other))
    {
      change_by_periods (set, &part, ADD);
      clwrap_pattern_unref (part.pattern);
      change_by_run (set, *other, change);
      return;
    }
  own_pattern (&part, MAX (part.period, other->period));
  change_by_set (&part.pattern->set, pattern_over (other, part.period, &scratch), change);
  insert (set, part);
}

/* Goes along other's range, through the runs of set and the gaps between them. */
static void
change_by_run (ClwrapByteSet *set, ClwrapRun other, Change change)
{
  for (gsize end = other.end; other.start < end; other.start = other.end)
    {
      ClwrapRun own;
      gboolean found = clwrap_runs_find (set, other.start, &own);

      if (found && own.start <= other.start)
        {
          other.end = MIN (own.end, end);
          change_within_run (set, own, &other, change);
        }
      else
        {
          other.end = found ? MIN (own.start, end) : end;
          if (change == ADD)
            insert (set, clwrap_run_slice (&other, other.start, other.end));
        }
    }
}

/* A removal skips the runs of other that miss set, so the smaller of the two bounds its time. */
static void
change_by_set (ClwrapByteSet *set, const ClwrapByteSet *other, Change change)
{
  ClwrapRun run, own;

  for (gsize offset = 0; clwrap_runs_find (other, offset, &run);)
    {
      if (change == REMOVE && !clwrap_runs_find (set, run.start, &own))
        return;
      if (change == REMOVE && own.start >= run.end)
        offset = own.start;
      else
        {
          change_by_run (set, run, change);
          offset = run.end;
        }
    }
}

void
clwrap_set_add (ClwrapByteSet *set, const ClwrapByteSet *other)
{
  change_by_set (set, other, ADD);
}

void
clwrap_set_remove (ClwrapByteSet *set, const ClwrapByteSet *other)
{
  change_by_set (set, other, REMOVE);
}

void
clwrap_set_add_run (ClwrapByteSet *set, const ClwrapRun *run)
{
  change_by_run (set, *run, ADD);
}

void
clwrap_set_add_span (ClwrapByteSet *set, ClwrapSpan span)
{
  change_by_run (set, (ClwrapRun){ .start = span.start, .end = span.end }, ADD);
}

void
clwrap_set_remove_span (ClwrapByteSet *set, ClwrapSpan span)
{
  change_by_run (set, (ClwrapRun){ .start = span.start, .end = span.end }, REMOVE);
}

ClwrapByteSet
clwrap_set_of_span (ClwrapSpan span)
{
  if (span.start >= span.end)
    return (ClwrapByteSet){ 0 };
  return (ClwrapByteSet){ .only = { .start = span.start, .end = span.end } };
}

ClwrapByteSet
clwrap_set_copy (const ClwrapByteSet *set)
{
  ClwrapByteSet copy = { 0 };

  CLWRAP_FOR_RUNS (run, set, 0, G_MAXSIZE)
    clwrap_runs_put (&copy, clwrap_run_slice (&run, run.start, run.end));
  return copy;
}

ClwrapByteSet
clwrap_set_difference (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  ClwrapByteSet difference = clwrap_set_copy (set);

  clwrap_set_remove (&difference, other);
  return difference;
}

/* Tells whether one run of set without a pattern has the whole span. */
static gboolean
has_range (const ClwrapByteSet *set, ClwrapSpan span)
{
  ClwrapRun run;

  return clwrap_runs_find (set, span.start, &run) && run.pattern == NULL && run.start <= span.start
         && run.end >= span.end;
}

ClwrapByteSet
clwrap_set_intersection (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  ClwrapSpan bounds = clwrap_set_bounds (set);
  g_auto (ClwrapByteSet) outside = { 0 };

  if (!clwrap_set_meets_span (other, bounds))
    return (ClwrapByteSet){ 0 };
  if (!has_range (other, bounds))
    outside = clwrap_set_difference (set, other);
  return clwrap_set_difference (set, &outside);
}

gboolean
clwrap_set_covers (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  g_auto (ClwrapByteSet) missing = { 0 };

  if (!has_range (set, clwrap_set_bounds (other)))
    missing = clwrap_set_difference (other, set);
  return clwrap_set_is_empty (&missing);
}

gboolean
clwrap_set_meets_span (const ClwrapByteSet *set, ClwrapSpan span)
{
  CLWRAP_FOR_RUNS (run, set, span.start, span.end)
    if (clwrap_run_has_bytes (&run, MAX (run.start, span.start), MIN (run.end, span.end)))
      return TRUE;
  return FALSE;
}

gboolean
clwrap_set_meets (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  g_auto (ClwrapByteSet) common = { 0 };

  /* An intersection takes the time to copy its first set. */
  if (set->tree != NULL && other->tree == NULL)
    return clwrap_set_meets (other, set);
  if (set->tree == NULL && set->only.pattern == NULL)
    return clwrap_set_meets_span (other, (ClwrapSpan){ set->only.start, set->only.end });
  common = clwrap_set_intersection (set, other);
  return !clwrap_set_is_empty (&common);
}

static gsize
count_below (const ClwrapByteSet *set, gsize limit)
{
  gsize count = 0;

  CLWRAP_FOR_RUNS (run, set, 0, limit)
    {
      gsize end = MIN (run.end, limit);

      if (run.pattern == NULL)
        count += end - run.start;
      else
        count += (end / run.period - run.start / run.period)
                     * count_below (&run.pattern->set, run.period)
                 + count_below (&run.pattern->set, end % run.period)
                 - count_below (&run.pattern->set, run.start % run.period);
    }
  return count;
}

gsize
clwrap_set_size (const ClwrapByteSet *set)
{
  return count_below (set, G_MAXSIZE);
}

static gsize
count_clashing_rows (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  gsize rows = 0;

  CLWRAP_FOR_RUNS (run, other, 0, G_MAXSIZE)
    CLWRAP_FOR_RUNS (own, set, run.start, run.pattern != NULL ? run.end : 0)
      {
        gsize period = MAX (own.period, run.period);
        ClwrapByteSet scratch[2];

        if (periods_clash (&own, &run))
          rows += (MIN (own.end, run.end) - MAX (own.start, run.start)) / period;
        else if (own.pattern != NULL)
          rows += count_clashing_rows (pattern_over (&own, period, &scratch[0]),
                                       pattern_over (&run, period, &scratch[1]));
      }
  return rows;
}

gboolean
clwrap_sets_clash (const ClwrapByteSet *set, const ClwrapByteSet *other)
{
  return count_clashing_rows (set, other) > MAX_CLASHING_ROWS;
}
