/* Builds a space of parameters, and converts its points to and from text.  It needs no device. */
#include "tuning/space.h"

#include <stdlib.h>

#include "base/error.h"
#include "source/lexer.h"

/* By bit of ClwrapRoleFlags. */
static const char *const role_names[] = { "define",     "local-x",    "local-y",   "local-z",
                                          "per-item-x", "per-item-y", "per-item-z" };

static ClwrapSpace *
space_alloc (guint n_parameters)
{
  return g_atomic_rc_box_alloc0 (sizeof (ClwrapSpace) + n_parameters * sizeof (ClwrapParameter));
}

ClwrapSpace *
clwrap_space_new (void)
{
  ClwrapSpace *space = space_alloc (0);

  space->n_points = 1;
  return space;
}

static void
space_clear (gpointer data)
{
  ClwrapSpace *space = data;

  for (guint i = 0; i < space->n_parameters; i++)
    {
      g_free (space->parameters[i].name);
      g_free (space->parameters[i].values);
    }
}

void
clwrap_space_unref (ClwrapSpace *space)
{
  g_atomic_rc_box_release_full (space, space_clear);
}

const ClwrapParameter *
clwrap_space_find (const ClwrapSpace *space, const char *name)
{
  for (guint i = 0; i < space->n_parameters; i++)
    if (g_str_equal (space->parameters[i].name, name))
      return &space->parameters[i];
  return NULL;
}

static int
compare_values (gconstpointer a, gconstpointer b)
{
  gint64 first = *(const gint64 *) a, second = *(const gint64 *) b;

  return (first > second) - (first < second);
}

static gboolean
find_value (const ClwrapParameter *parameter, gint64 value, guint *index)
{
  const gint64 *found =
      bsearch (&value, parameter->values, parameter->n_values, sizeof value, compare_values);

  if (found != NULL)
    *index = (guint) (found - parameter->values);
  return found != NULL;
}

static gboolean
check_addition (const ClwrapSpace *space, const char *name, ClwrapRoleFlags roles, gsize n_values,
                GError **error)
{
  if (*name == '\0' || clwrap_identifier_length (name) != strlen (name) || !g_str_is_ascii (name))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "its name must be a C identifier");
  if (clwrap_space_find (space, name) != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "it was added twice");
  if (roles >> G_N_ELEMENTS (role_names) != 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "it has a role that this release does not know");
  if (n_values == 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "it has no values");
  if (n_values > CLWRAP_MAX_VALUES)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "it has more values than the limit of %d",
                        CLWRAP_MAX_VALUES);
  return space->n_parameters < CLWRAP_MAX_PARAMETERS
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT, "it is past the limit of %d parameters",
                         CLWRAP_MAX_PARAMETERS);
}

static void
set_values (ClwrapParameter *parameter, const gint64 *values, gsize n_values)
{
  parameter->values = g_memdup2 (values, n_values * sizeof *values);
  qsort (parameter->values, n_values, sizeof *values, compare_values);
  parameter->n_values = 1;
  for (gsize i = 1; i < n_values; i++)
    if (parameter->values[i] != parameter->values[parameter->n_values - 1])
      parameter->values[parameter->n_values++] = parameter->values[i];
}

/* Numbers the points anew, now that the last parameter has its values. */
static gboolean
renumber_points (ClwrapSpace *space, const ClwrapSpace *before, gint64 default_value,
                 GError **error)
{
  const ClwrapParameter *last = &space->parameters[before->n_parameters];
  guint index;

  if (!find_value (last, default_value, &index))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "its default, %" G_GINT64_FORMAT ", is not among its values",
                        default_value);
  if ((last->roles & ~(guint) CLWRAP_ROLE_DEFINE) != 0 && last->values[0] < 1)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "it gives a size, which cannot be %" G_GINT64_FORMAT, last->values[0]);
  if (before->n_points > CLWRAP_MAX_POINTS / last->n_values)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "it takes the space past the limit of %u combinations", CLWRAP_MAX_POINTS);
  space->n_points = before->n_points * last->n_values;
  space->default_point = before->default_point * last->n_values + index;
  for (guint i = 0; i < before->n_parameters; i++)
    space->parameters[i].stride = before->parameters[i].stride * last->n_values;
  return TRUE;
}

static void
append_parameter (ClwrapSpace *space, const char *name, ClwrapRoleFlags roles, const gint64 *values,
                  gsize n_values)
{
  ClwrapParameter *parameter = &space->parameters[space->n_parameters++];

  *parameter = (ClwrapParameter){ .name = g_strdup (name), .roles = roles, .stride = 1 };
  set_values (parameter, values, n_values);
}

ClwrapSpace *
clwrap_space_extend (const ClwrapSpace *space, const char *name, ClwrapRoleFlags roles,
                     const gint64 *values, gsize n_values, gint64 default_value, GError **error)
{
  g_autoptr (ClwrapSpace) larger = space_alloc (space->n_parameters + 1);
  g_autofree char *shown = g_utf8_make_valid (name, -1);

  if (check_addition (space, name, roles, n_values, error))
    {
      for (const ClwrapParameter *p = space->parameters;
           p < space->parameters + space->n_parameters; p++)
        append_parameter (larger, p->name, p->roles, p->values, p->n_values);
      append_parameter (larger, name, roles, values, n_values);
      if (renumber_points (larger, space, default_value, error))
        return g_steal_pointer (&larger);
    }
  g_prefix_error (error, "tuning parameter '%s': ", shown);
  return NULL;
}

char *
clwrap_space_format (const ClwrapSpace *space)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < space->n_parameters; i++)
    {
      const ClwrapParameter *parameter = &space->parameters[i];

      g_string_append_printf (text, "%s%s%s", i > 0 ? " " : "", parameter->name,
                              parameter->roles == 0 ? ":none" : "");
      for (guint bit = 0; parameter->roles != CLWRAP_ROLE_DEFINE && bit < G_N_ELEMENTS (role_names);
           bit++)
        if (parameter->roles & 1u << bit)
          g_string_append_printf (text, ":%s", role_names[bit]);
      for (guint j = 0; j < parameter->n_values; j++)
        g_string_append_printf (text, "%c%" G_GINT64_FORMAT, j == 0 ? '=' : ',',
                                parameter->values[j]);
    }
  return g_string_free (text, FALSE);
}

char *
clwrap_space_format_point (const ClwrapSpace *space, guint32 point)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < space->n_parameters; i++)
    g_string_append_printf (text, "%s%s=%" G_GINT64_FORMAT, i > 0 ? " " : "",
                            space->parameters[i].name,
                            clwrap_parameter_value (&space->parameters[i], point));
  return g_string_free (text, FALSE);
}

gboolean
clwrap_space_parse_point (const ClwrapSpace *space, const char *text, guint32 *point,
                          GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t,;=", -1);
  const ClwrapParameter *parameter = NULL;
  gboolean given[CLWRAP_MAX_PARAMETERS] = { FALSE };

  *point = 0;
  for (char **word = words; *word != NULL; word++)
    {
      gint64 value;
      guint index;

      if (**word == '\0')
        continue;
      if (parameter == NULL)
        {
          if ((parameter = clwrap_space_find (space, *word)) == NULL)
            return clwrap_fail (error, CLWRAP_ERROR_INVALID, "there is no parameter '%s'", *word);
          if (given[parameter - space->parameters])
            return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s is given twice", *word);
          continue;
        }
      if (!g_ascii_string_to_signed (*word, 10, G_MININT64, G_MAXINT64, &value, NULL)
          || !find_value (parameter, value, &index))
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "'%s' is not a value of %s", *word,
                            parameter->name);
      given[parameter - space->parameters] = TRUE;
      *point += index * parameter->stride;
      parameter = NULL;
    }
  for (guint i = 0; i < space->n_parameters; i++)
    if (!given[i])
      return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s has no value",
                          space->parameters[i].name);
  return TRUE;
}
