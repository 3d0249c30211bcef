/* The conditionals that are open while files are joined, and what is known of their branches. */
#pragma once

#include "source/macros.h"

/* An open conditional, and its current branch. */
typedef struct
{
  ClwrapTruth taken;  /* an earlier branch */
  gboolean dead;      /* the compiler skips this branch */
  gboolean uncertain; /* it may skip this one, even if it takes the one around it */
  gboolean is_guard;
  gboolean plain; /* nothing but include guards is around it */
  guint scope;
  /* Where include guards are remembered.  If a guarded file may have been read before, then so may
   * those that it always includes: either way their guards are defined after it.  Without that,
   * headers that all include each other would be copied an exponential number of times. */
  guint guard_scope;
  /* The depth of the innermost uncertain branch around or at this one that is no guard, or 0. */
  guint uncertain_depth;

  /* The caller keeps these. */
  guint n_spans;   /* of the joined text, when the conditional opened */
  guint n_choices; /* of the file's numbering, when the branch began */
  guint n_nested;  /* #elif that were written as #else and #if */
  gboolean has_else;
} ClwrapBranch;

typedef struct
{
  GArray *stack; /* the first stands for the top level */
  ClwrapMacros *macros;
  gboolean trusts_guards;
} ClwrapBranches;

ClwrapBranches clwrap_branches_new (ClwrapMacros *macros, gboolean trusts_guards);
void clwrap_branches_clear (ClwrapBranches *branches);

/* How many conditionals are open. */
static inline guint
clwrap_branches_depth (const ClwrapBranches *branches)
{
  return branches->stack->len - 1;
}

/* Lends the branch at a depth, until the next conditional opens. */
static inline ClwrapBranch *
clwrap_branches_at (const ClwrapBranches *branches, guint depth)
{
  return &g_array_index (branches->stack, ClwrapBranch, depth);
}

/* These follow an #if, an #elif or #else, and an #endif.  truth is that of the condition. */
void clwrap_branches_open (ClwrapBranches *branches, ClwrapTruth truth, gboolean is_guard);
void clwrap_branches_switch (ClwrapBranches *branches, ClwrapTruth truth);
void clwrap_branches_close (ClwrapBranches *branches);
