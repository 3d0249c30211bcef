#include "coherence/span-set.h"

static gint
compare_offsets (gconstpointer a, gconstpointer b)
{
  return (GPOINTER_TO_SIZE (a) > GPOINTER_TO_SIZE (b))
         - (GPOINTER_TO_SIZE (a) < GPOINTER_TO_SIZE (b));
}

static ClwrapSpan
span_of (GTreeNode *node)
{
  return (ClwrapSpan){ GPOINTER_TO_SIZE (g_tree_node_value (node)),
                       GPOINTER_TO_SIZE (g_tree_node_key (node)) };
}

/* The first whole span that ends after offset. */
static gboolean
first_after (const ClwrapSpanSet *set, gsize offset, ClwrapSpan *span)
{
  GTreeNode *node;

  if (set->tree == NULL)
    {
      *span = set->only;
      return set->total > 0 && span->end > offset;
    }
  if ((node = g_tree_upper_bound (set->tree, GSIZE_TO_POINTER (offset))) == NULL)
    return FALSE;
  *span = span_of (node);
  return TRUE;
}

static void
put (ClwrapSpanSet *set, ClwrapSpan span)
{
  if (set->tree == NULL && set->total > 0)
    {
      set->tree = g_tree_new (compare_offsets);
      g_tree_insert (set->tree, GSIZE_TO_POINTER (set->only.end),
                     GSIZE_TO_POINTER (set->only.start));
    }
  if (set->tree != NULL)
    g_tree_insert (set->tree, GSIZE_TO_POINTER (span.end), GSIZE_TO_POINTER (span.start));
  else
    set->only = span;
  set->total += span.end - span.start;
}

static void
take (ClwrapSpanSet *set, ClwrapSpan span)
{
  set->total -= span.end - span.start;
  if (set->total == 0)
    clwrap_set_clear (set);
  else
    g_tree_remove (set->tree, GSIZE_TO_POINTER (span.end));
}

void
clwrap_set_clear (ClwrapSpanSet *set)
{
  g_clear_pointer (&set->tree, g_tree_unref);
  set->total = 0;
}

void
clwrap_set_add (ClwrapSpanSet *set, ClwrapSpan span)
{
  ClwrapSpan other;

  if (span.start >= span.end)
    return;
  while (first_after (set, span.start > 0 ? span.start - 1 : 0, &other) && other.start <= span.end)
    {
      if (other.start <= span.start && other.end >= span.end)
        return;
      take (set, other);
      span = (ClwrapSpan){ MIN (span.start, other.start), MAX (span.end, other.end) };
    }
  put (set, span);
}

void
clwrap_set_remove (ClwrapSpanSet *set, ClwrapSpan span)
{
  ClwrapSpan other;

  while (span.start < span.end && first_after (set, span.start, &other) && other.start < span.end)
    {
      take (set, other);
      if (other.start < span.start)
        put (set, (ClwrapSpan){ other.start, span.start });
      if (other.end > span.end)
        put (set, (ClwrapSpan){ span.end, other.end });
      span.start = other.end;
    }
}

gboolean
clwrap_set_find (const ClwrapSpanSet *set, ClwrapSpan within, ClwrapSpan *found)
{
  ClwrapSpan span;

  if (within.start >= within.end || !first_after (set, within.start, &span)
      || span.start >= within.end)
    return FALSE;
  *found = (ClwrapSpan){ MAX (span.start, within.start), MIN (span.end, within.end) };
  return TRUE;
}

gboolean
clwrap_set_covers (const ClwrapSpanSet *set, ClwrapSpan span)
{
  ClwrapSpan other;

  return span.start >= span.end
         || (first_after (set, span.start, &other) && other.start <= span.start
             && other.end >= span.end);
}

ClwrapSpan
clwrap_set_bounds (const ClwrapSpanSet *set)
{
  if (set->tree == NULL)
    return set->total > 0 ? set->only : (ClwrapSpan){ 0, 0 };
  return (ClwrapSpan){ span_of (g_tree_node_first (set->tree)).start,
                       span_of (g_tree_node_last (set->tree)).end };
}

void
clwrap_set_add_set (ClwrapSpanSet *set, const ClwrapSpanSet *other)
{
  CLWRAP_FOR_SPANS (span, other)
    clwrap_set_add (set, span);
}

/* Skips the parts of other that miss set, so that the smaller of the two bounds the time. */
void
clwrap_set_remove_set (ClwrapSpanSet *set, const ClwrapSpanSet *other)
{
  ClwrapSpan own, cut = { 0, 0 };

  while (clwrap_set_find (set, (ClwrapSpan){ cut.end, G_MAXSIZE }, &own)
         && clwrap_set_find (other, (ClwrapSpan){ own.start, G_MAXSIZE }, &cut))
    clwrap_set_remove (set, cut);
}

void
clwrap_set_add_common (ClwrapSpanSet *set, const ClwrapSpanSet *a, const ClwrapSpanSet *b)
{
  ClwrapSpan bounds = clwrap_set_bounds (b);

  CLWRAP_FOR_SPANS_IN (outer, a, bounds.start, bounds.end)
    CLWRAP_FOR_SPANS_IN (inner, b, outer.start, outer.end)
      clwrap_set_add (set, inner);
}

gboolean
clwrap_set_covers_set (const ClwrapSpanSet *set, const ClwrapSpanSet *other)
{
  if (clwrap_set_covers (set, clwrap_set_bounds (other)))
    return TRUE;
  CLWRAP_FOR_SPANS (span, other)
    if (!clwrap_set_covers (set, span))
      return FALSE;
  return TRUE;
}
