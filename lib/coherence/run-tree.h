/* Runs in the order of their ends, for a set that has several.  Each call takes logarithmic time.
 */
#pragma once

#include <glib.h>

typedef struct _ClwrapPattern ClwrapPattern;

/* runs.h says what a run stands for. */
typedef struct
{
  gsize start, end;
  gsize period;           /* 0 with no pattern */
  ClwrapPattern *pattern; /* NULL if the run holds its whole range */
} ClwrapRun;

typedef struct _ClwrapRunTree ClwrapRunTree;

ClwrapRunTree *clwrap_run_tree_new (void);

/* Calls release on the pattern of each run. */
void clwrap_run_tree_free (ClwrapRunTree *tree, void (*release) (ClwrapPattern *pattern));

gsize clwrap_run_tree_count (const ClwrapRunTree *tree);

/* Lends the first run that ends after offset and, if `before` is not NULL, the one before that.
 * NULL stands for none.  Runs move when the tree changes. */
ClwrapRun *clwrap_run_tree_find (const ClwrapRunTree *tree, gsize offset, const ClwrapRun **before);

void clwrap_run_tree_insert (ClwrapRunTree *tree, const ClwrapRun *run);

/* The tree must have a run with this end. */
void clwrap_run_tree_remove (ClwrapRunTree *tree, gsize end);
