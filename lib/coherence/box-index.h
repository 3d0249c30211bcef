/* An index of boxes that finds those near a given box in logarithmic time, for rows, columns, tiles
 * and faces alike.  The nodes are members of the caller's own structs, so it allocates nothing. */
#pragma once

#include "coherence/box.h"

/* The bytes of some boxes are in `span`, when taken modulo `period`.  A period of 0 says nothing.
 */
typedef struct
{
  gsize period;
  ClwrapSpan span;
} ClwrapPhase;

/* Where some boxes can have bytes. */
typedef struct
{
  ClwrapSpan bounds;
  ClwrapPhase phases[2]; /* within a row, and within a plane */
} ClwrapOutline;

typedef struct _ClwrapBoxNode ClwrapBoxNode;

struct _ClwrapBoxNode
{
  ClwrapBox box; /* simplified and not empty; set it before the node is added */

  /* Private. */
  ClwrapBoxNode *children[2];
  guint64 number; /* orders equal boxes, and gives the node its priority */
  ClwrapOutline own, subtree;
};

/* A zeroed struct is an empty index. */
typedef struct
{
  ClwrapBoxNode *root;
  guint64 n_added;
} ClwrapBoxIndex;

void clwrap_box_index_add (ClwrapBoxIndex *index, ClwrapBoxNode *node);
void clwrap_box_index_remove (ClwrapBoxIndex *index, ClwrapBoxNode *node);

static inline gboolean
clwrap_box_index_is_empty (const ClwrapBoxIndex *index)
{
  return index->root == NULL;
}

/* Returns TRUE to end the search.  It must not change the index. */
typedef gboolean (*ClwrapBoxVisit) (ClwrapBoxNode *node, gpointer data);

/* Visits each node whose box overlaps this one, and perhaps a few others.  Returns the node that
 * ended the search, or NULL. */
ClwrapBoxNode *clwrap_box_index_search (const ClwrapBoxIndex *index, const ClwrapBox *box,
                                        ClwrapBoxVisit visit, gpointer data);
