/* From --define, --local and --per-item to a tuner's parameters. */
#include "search-space.h"

#include <stdio.h>

#include "values.h"

static const char *const local_names[] = { "LOCAL_X", "LOCAL_Y", "LOCAL_Z" };

#define FOR_PARAMETERS(parameter, space)                            \
  for (Parameter *parameter = (gpointer) (space)->parameters->data, \
                 *end_ = parameter + (space)->parameters->len;      \
       parameter < end_; parameter++)

static void
parameter_clear (gpointer parameter)
{
  g_free (((Parameter *) parameter)->name);
  g_array_unref (((Parameter *) parameter)->values);
}

/* Lends the list of its values. */
static GArray *
add_parameter (SearchSpace *space, const char *name, guint roles)
{
  Parameter parameter = { g_strdup (name), (ClwrapRoleFlags) roles,
                          g_array_new (FALSE, FALSE, sizeof (gint64)) };

  g_array_append_val (space->parameters, parameter);
  return parameter.values;
}

static void
add_value (GArray *values, gint64 value)
{
  for (guint i = 0; i < values->len; i++)
    if (g_array_index (values, gint64, i) == value)
      return;
  g_array_append_val (values, value);
}

static gboolean
add_define (SearchSpace *space, const char *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, "=,", -1);
  GArray *values = add_parameter (space, words[0], CLWRAP_ROLE_DEFINE);
  gint64 value;

  for (char **word = words + 1; *word != NULL; word++)
    {
      if (!g_ascii_string_to_signed (g_strstrip (*word), 10, G_MININT64, G_MAXINT64, &value, NULL))
        return fail_usage (error,
                           "a list for %s takes decimal integers of 64 bits, not '%s'; to define a "
                           "macro with commas in it, use --options",
                           words[0], *word);
      add_value (values, value);
    }
  return TRUE;
}

/* text has, for x, y and z, the name of a tuned macro or 1.  role is the one for x. */
static gboolean
give_roles (SearchSpace *space, const char *option, const char *text, guint role, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text, ",", 3);

  for (guint axis = 0; names[axis] != NULL; axis++)
    {
      gboolean is_known = g_str_equal (g_strstrip (names[axis]), "1");

      FOR_PARAMETERS (parameter, space)
      if (g_str_equal (parameter->name, names[axis]))
        {
          parameter->roles |= role << axis;
          is_known = TRUE;
        }
      if (!is_known)
        return fail_usage (error, "%s names '%s', which no --define gives a list of values", option,
                           names[axis]);
    }
  return TRUE;
}

static gboolean
add_groups (SearchSpace *space, const char *text, guint range_dimensions, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);

  space->groups = g_array_new (FALSE, FALSE, sizeof (gsize[3]));
  for (char **word = words; *word != NULL; word++)
    {
      gsize sizes[3] = { 1, 1, 1 };
      guint dimensions = parse_sizes (*word, sizes);

      if (dimensions == 0 || sizes[0] == 0 || sizes[1] == 0 || sizes[2] == 0)
        return fail_usage (error, "--local takes a list such as 32,64 or 8x8,16x4, not '%s'", text);
      space->group_dimensions = MAX (space->group_dimensions, dimensions);
      g_array_append_vals (space->groups, sizes, 1);
    }
  /* To clwrap run, the same text is one work-group. */
  if (space->group_dimensions == 1 && space->groups->len > 1
      && space->groups->len <= range_dimensions)
    return fail_usage (
        error,
        "--local %s could be one work-group or a list; write one as 16x8, and a list as 16x1,8x1",
        text);
  for (guint axis = 0; axis < MIN (space->group_dimensions, 3); axis++)
    {
      GArray *values =
          add_parameter (space, local_names[axis], (guint) CLWRAP_ROLE_LOCAL_X << axis);

      for (guint i = 0; i < space->groups->len; i++)
        add_value (values, (gint64) g_array_index (space->groups, gsize, 3 * i + axis));
    }
  return TRUE;
}

gboolean
search_space_parse (SearchSpace *space, GPtrArray *defines, const char *local, const char *per_item,
                    guint range_dimensions, GError **error)
{
  space->parameters = g_array_new (FALSE, FALSE, sizeof (Parameter));
  g_array_set_clear_func (space->parameters, parameter_clear);
  for (guint i = 0; i < defines->len; i++)
    if (!add_define (space, defines->pdata[i], error))
      return FALSE;
  return (per_item == NULL
          || give_roles (space, "--per-item", per_item, CLWRAP_ROLE_PER_ITEM_X, error))
         && (local == NULL
             || (local[strspn (local, G_CSET_DIGITS ",xX ")] == '\0'
                     ? add_groups (space, local, range_dimensions, error)
                     : give_roles (space, "--local", local, CLWRAP_ROLE_LOCAL_X, error)));
}

static gboolean
has_listed_group (ClwrapCandidate *candidate, gpointer data)
{
  const SearchSpace *space = data;
  gsize sizes[3] = { 1, 1, 1 };

  for (guint axis = 0; axis < MIN (space->group_dimensions, 3); axis++)
    sizes[axis] = (gsize) clwrap_candidate_get (candidate, local_names[axis]);
  for (guint i = 0; i < space->groups->len; i++)
    if (memcmp (&g_array_index (space->groups, gsize, 3 * i), sizes, sizeof sizes) == 0)
      return TRUE;
  return FALSE;
}

void
search_space_add_to_tuner (SearchSpace *space, ClwrapTuner *tuner)
{
  FOR_PARAMETERS (parameter, space)
  clwrap_tuner_add_list (tuner, parameter->name, parameter->roles,
                         (gconstpointer) parameter->values->data, parameter->values->len,
                         g_array_index (parameter->values, gint64, 0));
  if (space->group_dimensions > 1)
    clwrap_tuner_set_constraint (tuner, has_listed_group, space);
}

void
search_space_print_calls (const SearchSpace *space)
{
  static const char *const roles[] = { "DEFINE",     "LOCAL_X",    "LOCAL_Y",   "LOCAL_Z",
                                       "PER_ITEM_X", "PER_ITEM_Y", "PER_ITEM_Z" };

  FOR_PARAMETERS (parameter, space)
  {
    const gint64 *values = (gconstpointer) parameter->values->data;
    const char *separator = ",";

    printf ("  clwrap_tuner_add_list (tuner, \"%s\"", parameter->name);
    for (guint bit = 0; bit < G_N_ELEMENTS (roles); bit++)
      if (parameter->roles & 1u << bit)
        {
          printf ("%s CLWRAP_ROLE_%s", separator, roles[bit]);
          separator = " |";
        }
    for (guint i = 0; i < parameter->values->len; i++)
      printf ("%s%" G_GINT64_FORMAT, i == 0 ? ", (gint64[]){ " : ", ", values[i]);
    printf (" }, %u, %" G_GINT64_FORMAT ");\n", parameter->values->len, values[0]);
  }
}

void
search_space_clear (SearchSpace *space)
{
  g_clear_pointer (&space->parameters, g_array_unref);
  g_clear_pointer (&space->groups, g_array_unref);
}
