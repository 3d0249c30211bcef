/* A set of bytes, kept as disjoint spans that do not touch.  A zeroed struct is the empty set. */
#pragma once

#include <glib.h>

typedef struct
{
  gsize start, end;
} ClwrapSpan;

typedef struct
{
  ClwrapSpan only; /* a set of one span, the usual case, allocates nothing */
  GTree *tree;     /* otherwise: from each span's end to its start */
  gsize total;     /* bytes in the set */
} ClwrapSpanSet;

void clwrap_set_clear (ClwrapSpanSet *set);
void clwrap_set_add (ClwrapSpanSet *set, ClwrapSpan span);
void clwrap_set_remove (ClwrapSpanSet *set, ClwrapSpan span);

/* Finds the first span of the set that meets within, cut to it. */
gboolean clwrap_set_find (const ClwrapSpanSet *set, ClwrapSpan within, ClwrapSpan *found);
gboolean clwrap_set_covers (const ClwrapSpanSet *set, ClwrapSpan span);

/* From the first byte to the last; empty for the empty set. */
ClwrapSpan clwrap_set_bounds (const ClwrapSpanSet *set);

void clwrap_set_add_set (ClwrapSpanSet *set, const ClwrapSpanSet *other);
void clwrap_set_remove_set (ClwrapSpanSet *set, const ClwrapSpanSet *other);

/* Adds to set the bytes that are in both a and b.  Fastest when a has the fewer spans. */
void clwrap_set_add_common (ClwrapSpanSet *set, const ClwrapSpanSet *a, const ClwrapSpanSet *b);
gboolean clwrap_set_covers_set (const ClwrapSpanSet *set, const ClwrapSpanSet *other);

static inline gsize
clwrap_set_count (const ClwrapSpanSet *set)
{
  return set->tree != NULL ? (gsize) g_tree_nnodes (set->tree) : set->total > 0;
}

#define CLWRAP_FOR_SPANS_IN(span, set, from, to) \
  for (ClwrapSpan span = { 0, (from) };          \
       clwrap_set_find ((set), (ClwrapSpan){ span.end, (to) }, &span);)
#define CLWRAP_FOR_SPANS(span, set) CLWRAP_FOR_SPANS_IN (span, set, 0, G_MAXSIZE)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapSpanSet, clwrap_set_clear)
