/* Keeps the stack of open conditionals, and a scope of macros for each branch that is uncertain. */
#include "source/branches.h"

ClwrapBranches
clwrap_branches_new (ClwrapMacros *macros, gboolean trusts_guards)
{
  GArray *stack = g_array_new (FALSE, FALSE, sizeof (ClwrapBranch));

  return (ClwrapBranches){ g_array_append_vals (stack, &(ClwrapBranch){ .plain = TRUE }, 1), macros,
                           trusts_guards };
}

void
clwrap_branches_clear (ClwrapBranches *branches)
{
  g_clear_pointer (&branches->stack, g_array_unref);
}

static void
begin_branch (ClwrapBranches *branches, ClwrapTruth truth, gboolean is_guard)
{
  guint depth = clwrap_branches_depth (branches);
  ClwrapBranch *branch = clwrap_branches_at (branches, depth);
  const ClwrapBranch *outer = branch - 1;

  branch->dead = outer->dead || branch->taken == CLWRAP_YES || truth == CLWRAP_NO;
  branch->uncertain = !branch->dead && (truth == CLWRAP_MAYBE || branch->taken == CLWRAP_MAYBE);
  branch->is_guard = is_guard;
  branch->plain = is_guard && outer->plain;
  branch->scope = branch->uncertain ? clwrap_macros_open_scope (branches->macros) : outer->scope;
  branch->guard_scope = is_guard && branches->trusts_guards ? outer->guard_scope : branch->scope;
  branch->uncertain_depth = branch->uncertain && !is_guard ? depth : outer->uncertain_depth;
  if (branch->taken != CLWRAP_YES && truth != CLWRAP_NO)
    branch->taken = truth;
}

static void
end_branch (ClwrapBranches *branches)
{
  const ClwrapBranch *branch = clwrap_branches_at (branches, clwrap_branches_depth (branches));

  if (branch->uncertain)
    clwrap_macros_close_scope (branches->macros, branch->scope);
}

void
clwrap_branches_open (ClwrapBranches *branches, ClwrapTruth truth, gboolean is_guard)
{
  g_array_append_vals (branches->stack, &(ClwrapBranch){ .taken = CLWRAP_NO }, 1);
  begin_branch (branches, truth, is_guard);
}

void
clwrap_branches_switch (ClwrapBranches *branches, ClwrapTruth truth)
{
  end_branch (branches);
  begin_branch (branches, truth, FALSE);
}

void
clwrap_branches_close (ClwrapBranches *branches)
{
  end_branch (branches);
  g_array_set_size (branches->stack, branches->stack->len - 1);
}
