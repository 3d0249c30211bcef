#include "coherence/coherence.h"

static void
move_clear (gpointer move)
{
  clwrap_set_clear (&((ClwrapMove *) move)->bytes);
}

/* Plans a move for the part of stale that source has, and strikes that part off. */
static void
draw_from (GArray *moves, ClwrapHolder *from, const ClwrapSpanSet *source, ClwrapHolder *to,
           ClwrapSpanSet *stale)
{
  ClwrapMove move = { .from = from, .to = to };

  clwrap_set_add_common (&move.bytes, stale, source);
  if (move.bytes.total == 0)
    return;
  clwrap_set_remove_set (stale, &move.bytes);
  g_array_append_val (moves, move);
}

/* The device's copy that has the most of wanted, or NULL if none has any. */
static ClwrapHolder *
find_richest (const ClwrapCoherence *coherence, const ClwrapSpanSet *wanted)
{
  ClwrapHolder *richest = NULL;
  gsize most = 0;

  for (guint i = 1; most < wanted->total && i < coherence->holders->len; i++)
    {
      ClwrapHolder *holder = coherence->holders->pdata[i];
      g_auto (ClwrapSpanSet) share = { 0 };

      clwrap_set_add_common (&share, wanted, &holder->current);
      if (share.total > most)
        {
          richest = holder;
          most = share.total;
        }
    }
  return richest;
}

GArray *
clwrap_coherence_plan (const ClwrapCoherence *coherence, ClwrapHolder *target,
                       const ClwrapSpanSet *wanted, gsize *lost)
{
  ClwrapHolder **holders = (ClwrapHolder **) coherence->holders->pdata;
  ClwrapHolder *host = holders[0], *richest;
  GArray *moves = g_array_new (FALSE, FALSE, sizeof (ClwrapMove));
  g_auto (ClwrapSpanSet) stale = { 0 };
  g_auto (ClwrapSpanSet) remote = { 0 };

  g_array_set_clear_func (moves, move_clear);
  clwrap_set_add_set (&stale, wanted);
  clwrap_set_remove_set (&stale, &target->current);

  /* The cheapest first.  Zeros must also come first, because a fill may be widened. */
  draw_from (moves, NULL, &coherence->zeros, target, &stale);
  for (guint i = 0; i < coherence->holders->len; i++)
    if (holders[i] != target && holders[i]->site == target->site)
      draw_from (moves, holders[i], &holders[i]->current, target, &stale);

  /* The rest comes from the host, or through it. */
  clwrap_set_add_set (&remote, &stale);
  clwrap_set_remove_set (&remote, &host->current);
  /* A poorer copy first would cut the richest one's part into pieces, whose gaps get bridged. */
  if ((richest = find_richest (coherence, &remote)) != NULL)
    draw_from (moves, richest, &richest->current, host, &remote);
  for (guint i = 1; i < coherence->holders->len; i++)
    draw_from (moves, holders[i], &holders[i]->current, host, &remote);
  clwrap_set_remove_set (&stale, &remote);
  if (target != host && stale.total > 0)
    {
      ClwrapMove move = { .from = host, .to = target, .bytes = stale };

      stale = (ClwrapSpanSet){ 0 };
      g_array_append_val (moves, move);
    }
  *lost = remote.total;
  return moves;
}

void
clwrap_coherence_write (ClwrapCoherence *coherence, ClwrapHolder *writer,
                        const ClwrapSpanSet *bytes)
{
  for (guint i = 0; i < coherence->holders->len; i++)
    {
      ClwrapHolder *holder = coherence->holders->pdata[i];

      if (holder == writer)
        clwrap_set_add_set (&holder->current, bytes);
      else
        clwrap_set_remove_set (&holder->current, bytes);
    }
  clwrap_set_remove_set (&coherence->zeros, bytes);
}

void
clwrap_coherence_remove_held (const ClwrapCoherence *coherence, ClwrapSpanSet *bytes,
                              GEqualFunc test, gconstpointer data)
{
  clwrap_set_remove_set (bytes, &coherence->zeros);
  for (guint i = 0; i < coherence->holders->len; i++)
    {
      ClwrapHolder *holder = coherence->holders->pdata[i];

      if (test (holder, data))
        clwrap_set_remove_set (bytes, &holder->current);
    }
}

static ClwrapSpanSet
join (const ClwrapMove *move, gsize max_gap)
{
  ClwrapSpanSet joined = { 0 };
  gsize end = 0;

  CLWRAP_FOR_SPANS (span, &move->bytes)
    {
      ClwrapSpan gap = { end, span.start }, kept;
      gboolean joins = end > 0 && gap.end - gap.start <= max_gap
                       && (move->from != NULL ? clwrap_set_covers (&move->from->current, gap)
                                              : !clwrap_set_find (&move->to->current, gap, &kept));

      clwrap_set_add (&joined, (ClwrapSpan){ joins ? end : span.start, span.end });
      end = span.end;
    }
  return joined;
}

ClwrapSpanSet
clwrap_move_bridge (const ClwrapMove *move, gsize max_gap)
{
  return join (move, max_gap);
}

ClwrapSpanSet
clwrap_move_widen_fill (const ClwrapMove *move)
{
  return join (move, 64 * 1024);
}
