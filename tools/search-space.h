/* The parameters that the options of clwrap tune describe. */
#pragma once

#include "command.h"

typedef struct
{
  char *name;
  ClwrapRoleFlags roles;
  GArray *values; /* of gint64; the first is the default */
} Parameter;

/* A zeroed struct is cleared. */
typedef struct
{
  GArray *parameters;
  /* The work-groups that --local lists, as three gsize each.  Each axis is a parameter of its own,
   * so a constraint leaves out the combinations that are not listed. */
  GArray *groups;
  guint group_dimensions;
} SearchSpace;

/* defines are each NAME=N,N,...; local and per_item are those options' texts, or NULL. */
gboolean search_space_parse (SearchSpace *space, GPtrArray *defines, const char *local,
                             const char *per_item, guint range_dimensions, GError **error);

/* The space must outlive the tuner's searches. */
void search_space_add_to_tuner (SearchSpace *space, ClwrapTuner *tuner);

/* Prints the C calls that give a program's tuner the same space. */
void search_space_print_calls (const SearchSpace *space);

void search_space_clear (SearchSpace *space);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SearchSpace, search_space_clear)
