/* The index is a treap, sorted by strides and then by offset, in which each node has the outline of
 * its subtree.  A search skips the subtrees whose outline misses the box. */
#include "coherence/box-index.h"

static ClwrapPhase
phase_of (gsize offset, gsize length, gsize period)
{
  if (period == 0 || offset % period + length > period)
    return (ClwrapPhase){ 0 };
  return (ClwrapPhase){ period, { offset % period, offset % period + length } };
}

static ClwrapOutline
outline_of (const ClwrapBox *box)
{
  return (ClwrapOutline){
    clwrap_box_bounds (box),
    { phase_of (box->offset, box->width, box->row_stride),
      phase_of (box->offset, (box->rows - 1) * box->row_stride + box->width, box->plane_stride) },
  };
}

static void
widen (ClwrapSpan *span, ClwrapSpan other)
{
  *span = (ClwrapSpan){ MIN (span->start, other.start), MAX (span->end, other.end) };
}

static ClwrapBoxNode *
update_outline (ClwrapBoxNode *node)
{
  node->subtree = node->own;
  for (guint side = 0; side < 2; side++)
    {
      const ClwrapBoxNode *child = node->children[side];

      if (child == NULL)
        continue;
      widen (&node->subtree.bounds, child->subtree.bounds);
      for (guint i = 0; i < 2; i++)
        if (node->subtree.phases[i].period == child->subtree.phases[i].period)
          widen (&node->subtree.phases[i].span, child->subtree.phases[i].span);
        else
          node->subtree.phases[i].period = 0;
    }
  return node;
}

/* A search.  Most nodes have the same periods, so it keeps its box's phases for the last ones. */
typedef struct
{
  const ClwrapBox *box;
  ClwrapSpan bounds;
  ClwrapPhase phases[2]; /* their spans may pass the end of the period */
  ClwrapBoxVisit visit;
  gpointer data;
} Search;

static ClwrapPhase
phase_for_period (const ClwrapBox *box, gsize period)
{
  gsize start = box->offset % period;

  /* A stride that is a multiple of the period does not change the remainder. */
  return (ClwrapPhase){
    period,
    { start, start + box->width
                 + (box->row_stride % period != 0 ? (box->rows - 1) * box->row_stride : 0)
                 + (box->plane_stride % period != 0 ? (box->planes - 1) * box->plane_stride : 0) }
  };
}

static inline gboolean
may_meet_phase (const ClwrapBox *box, ClwrapPhase *own, const ClwrapPhase *other)
{
  if (other->period == 0)
    return TRUE;
  if (own->period != other->period)
    *own = phase_for_period (box, other->period);
  return clwrap_spans_meet (own->span, other->span)
         || own->span.end > other->period + other->span.start;
}

static inline gboolean
may_meet (Search *search, const ClwrapOutline *outline)
{
  return clwrap_spans_meet (search->bounds, outline->bounds)
         && may_meet_phase (search->box, &search->phases[0], &outline->phases[0])
         && may_meet_phase (search->box, &search->phases[1], &outline->phases[1]);
}

/* 1 if node belongs after other, and 0 if before. */
static guint
side_of (const ClwrapBoxNode *node, const ClwrapBoxNode *other)
{
  if (node->box.row_stride != other->box.row_stride)
    return node->box.row_stride > other->box.row_stride;
  if (node->box.plane_stride != other->box.plane_stride)
    return node->box.plane_stride > other->box.plane_stride;
  if (node->box.offset != other->box.offset)
    return node->box.offset > other->box.offset;
  return node->number > other->number;
}

/* A hash, so that the tree is balanced whatever the order of the boxes, and the same in each run.
 */
static guint64
priority_of (const ClwrapBoxNode *node)
{
  guint64 hash = node->number * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return (hash ^ hash >> 32) * G_GUINT64_CONSTANT (0xd1342543de82ef95);
}

static ClwrapBoxNode *
add_below (ClwrapBoxNode *top, ClwrapBoxNode *node)
{
  ClwrapBoxNode *child;
  guint side;

  if (top == NULL)
    return update_outline (node);
  side = side_of (node, top);
  child = top->children[side] = add_below (top->children[side], node);
  if (priority_of (child) <= priority_of (top))
    return update_outline (top);
  top->children[side] = child->children[!side];
  child->children[!side] = update_outline (top);
  return update_outline (child);
}

void
clwrap_box_index_add (ClwrapBoxIndex *index, ClwrapBoxNode *node)
{
  node->children[0] = node->children[1] = NULL;
  node->number = ++index->n_added;
  node->own = outline_of (&node->box);
  index->root = add_below (index->root, node);
}

static ClwrapBoxNode *
join (ClwrapBoxNode *before, ClwrapBoxNode *after)
{
  if (before == NULL || after == NULL)
    return before != NULL ? before : after;
  if (priority_of (before) > priority_of (after))
    {
      before->children[1] = join (before->children[1], after);
      return update_outline (before);
    }
  after->children[0] = join (before, after->children[0]);
  return update_outline (after);
}

static ClwrapBoxNode *
remove_below (ClwrapBoxNode *top, ClwrapBoxNode *node)
{
  guint side;

  if (top == node)
    return join (node->children[0], node->children[1]);
  side = side_of (node, top);
  top->children[side] = remove_below (top->children[side], node);
  return update_outline (top);
}

void
clwrap_box_index_remove (ClwrapBoxIndex *index, ClwrapBoxNode *node)
{
  index->root = remove_below (index->root, node);
}

static ClwrapBoxNode *
search_below (ClwrapBoxNode *top, Search *search)
{
  for (; top != NULL && may_meet (search, &top->subtree); top = top->children[1])
    {
      ClwrapBoxNode *found = search_below (top->children[0], search);

      if (found != NULL)
        return found;
      if (may_meet (search, &top->own) && search->visit (top, search->data))
        return top;
    }
  return NULL;
}

ClwrapBoxNode *
clwrap_box_index_search (const ClwrapBoxIndex *index, const ClwrapBox *box, ClwrapBoxVisit visit,
                         gpointer data)
{
  if (box->width == 0 || index->root == NULL)
    return NULL;
  return search_below (
      index->root,
      &(Search){ .box = box, .bounds = clwrap_box_bounds (box), .visit = visit, .data = data });
}
