/* A balanced tree whose leaves are short arrays.  With a node for each run, a pass over a large set
 * would miss the processor's cache at every run. */
#include "coherence/run-tree.h"

#include <string.h>

#define LEAF_CAPACITY 32

/* Never empty. */
typedef struct
{
  guint count;
  ClwrapRun runs[LEAF_CAPACITY];
} Leaf;

struct _ClwrapRunTree
{
  GTree *leaves; /* a leaf's runs end after the previous leaf's key, and at or before its own */
  gsize count;
};

static gint
compare_keys (gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
  gsize x = GPOINTER_TO_SIZE (a), y = GPOINTER_TO_SIZE (b);

  return (x > y) - (x < y);
}

/* Adds a leaf that has the first `count` of these runs. */
static Leaf *
add_leaf (ClwrapRunTree *tree, gsize key, const ClwrapRun *runs, guint count)
{
  Leaf *leaf = g_new (Leaf, 1);

  leaf->count = count;
  memcpy (leaf->runs, runs, count * sizeof *runs);
  g_tree_insert (tree->leaves, GSIZE_TO_POINTER (key), leaf);
  return leaf;
}

/* How many of the leaf's runs end at or before offset. */
static guint
count_up_to (const Leaf *leaf, gsize offset)
{
  guint low = 0, high = leaf->count;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (leaf->runs[middle].end <= offset)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Moves the runs from index `from` on, so that they start at index `to`. */
static void
shift_runs (Leaf *leaf, guint from, guint to)
{
  memmove (&leaf->runs[to], &leaf->runs[from], (leaf->count - from) * sizeof *leaf->runs);
  leaf->count = leaf->count - from + to;
}

static Leaf *
leaf_of (GTreeNode *node)
{
  return node != NULL ? g_tree_node_value (node) : NULL;
}

ClwrapRunTree *
clwrap_run_tree_new (void)
{
  ClwrapRunTree *tree = g_new0 (ClwrapRunTree, 1);

  tree->leaves = g_tree_new_full (compare_keys, NULL, NULL, g_free);
  return tree;
}

void
clwrap_run_tree_free (ClwrapRunTree *tree, void (*release) (ClwrapPattern *pattern))
{
  for (GTreeNode *node = g_tree_node_first (tree->leaves); node != NULL;
       node = g_tree_node_next (node))
    for (guint i = 0; i < leaf_of (node)->count; i++)
      release (leaf_of (node)->runs[i].pattern);
  g_tree_unref (tree->leaves);
  g_free (tree);
}

gsize
clwrap_run_tree_count (const ClwrapRunTree *tree)
{
  return tree->count;
}

ClwrapRun *
clwrap_run_tree_find (const ClwrapRunTree *tree, gsize offset, const ClwrapRun **before)
{
  GTreeNode *node = g_tree_upper_bound (tree->leaves, GSIZE_TO_POINTER (offset));
  Leaf *leaf = leaf_of (node);
  guint index = leaf != NULL ? count_up_to (leaf, offset) : 0;

  if (before != NULL && index > 0)
    *before = &leaf->runs[index - 1];
  else if (before != NULL)
    {
      const Leaf *previous =
          leaf_of (node != NULL ? g_tree_node_previous (node) : g_tree_node_last (tree->leaves));

      *before = previous != NULL ? &previous->runs[previous->count - 1] : NULL;
    }
  if (leaf != NULL && index == leaf->count)
    {
      leaf = leaf_of (g_tree_node_next (node));
      index = 0;
    }
  return leaf != NULL ? &leaf->runs[index] : NULL;
}

void
clwrap_run_tree_insert (ClwrapRunTree *tree, const ClwrapRun *run)
{
  Leaf *leaf = leaf_of (g_tree_lower_bound (tree->leaves, GSIZE_TO_POINTER (run->end)));
  guint index;

  tree->count++;
  if (leaf == NULL)
    {
      add_leaf (tree, G_MAXSIZE, run, 1);
      return;
    }
  if (leaf->count == LEAF_CAPACITY)
    {
      gsize middle = leaf->runs[LEAF_CAPACITY / 2 - 1].end;
      Leaf *lower = add_leaf (tree, middle, leaf->runs, LEAF_CAPACITY / 2);

      shift_runs (leaf, LEAF_CAPACITY / 2, 0);
      if (run->end <= middle)
        leaf = lower;
    }
  index = count_up_to (leaf, run->end);
  shift_runs (leaf, index, index + 1);
  leaf->runs[index] = *run;
}

void
clwrap_run_tree_remove (ClwrapRunTree *tree, gsize end)
{
  GTreeNode *node = g_tree_lower_bound (tree->leaves, GSIZE_TO_POINTER (end));
  Leaf *leaf = g_tree_node_value (node);
  guint index = count_up_to (leaf, end);

  tree->count--;
  shift_runs (leaf, index, index - 1);
  if (leaf->count == 0)
    g_tree_remove (tree->leaves, g_tree_node_key (node));
}
