/* Summaries of outputs, and their comparison with expected values. */
#include "outputs.h"

#include <math.h>
#include <stdio.h>

#include "array-io/format.h"
#include "array-io/load.h"
#include "array-io/scalar.h"
#include "base/description.h"
#include "base/error.h"

#define DIFFERENCES_SHOWN 5

/* A summary shows all the elements of an array that has no more than this. */
#define SHORT_LENGTH 64

/* "float[3][4]". */
static char *
format_shape (ClwrapArray *array)
{
  GString *text = g_string_new (clwrap_element_get_name (clwrap_array_get_element_type (array),
                                                         clwrap_array_get_description (array)));
  gsize shape[3];

  for (guint axis = 3 - clwrap_array_get_shape (array, &shape[0], &shape[1], &shape[2]); axis < 3;
       axis++)
    g_string_append_printf (text, "[%zu]", shape[axis]);
  return g_string_free (text, FALSE);
}

/* Over all lanes, and over both parts of complex numbers. */
static void
append_statistics (GString *text, ClwrapType type, const guchar *data, gsize length)
{
  ClwrapLanes lanes = clwrap_lanes_of (type);
  const guchar *least = NULL, *most = NULL;
  double low = INFINITY, high = -INFINITY;
  long double sum = 0;
  gsize n_nans = 0;

  for (gsize i = 0; i < length * lanes.count; i++)
    {
      const guchar *lane = data + i / lanes.count * CLWRAP_TYPE_SIZE (type)
                           + i % lanes.count * CLWRAP_TYPE_SIZE (lanes.scalar);
      double number = clwrap_scalar_read_double (lanes.scalar, lane);

      n_nans += isnan (number) ? 1 : 0;
      sum += isnan (number) ? 0 : number;
      least = number <= low ? (low = number, lane) : least;
      most = number >= high ? (high = number, lane) : most;
    }
  if (least != NULL && most != NULL)
    {
      clwrap_scalar_append (g_string_append (text, ", from "), lanes.scalar, least);
      clwrap_scalar_append (g_string_append (text, " to "), lanes.scalar, most);
      if (!isnan (sum)) /* as it is with both infinities */
        g_string_append_printf (text, ", mean %g",
                                (double) (sum / (length * lanes.count - n_nans)));
    }
  if (n_nans > 0)
    g_string_append_printf (text, ", %zu NaN", n_nans);
}

gboolean
output_print_summary (const char *name, ClwrapArray *array, GError **error)
{
  ClwrapType type = clwrap_array_get_element_type (array);
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (array, CLWRAP_READ, error);
  g_autofree char *elements =
      mapping != NULL ? clwrap_array_format_within (array, SHORT_LENGTH, error) : NULL;
  g_autofree char *shape = format_shape (array);
  g_autoptr (GString) heading = g_string_new (shape);

  if (elements == NULL)
    return FALSE;
  if (CLWRAP_TYPE_KIND (type) != CLWRAP_KIND_STRUCT)
    append_statistics (heading, type, clwrap_mapping_get_data (mapping),
                       clwrap_array_get_length (array));
  printf ("%s: %s\n%s\n", name, heading->str, elements);
  return TRUE;
}

/* A flat array may stand for any shape of its length. */
static gboolean
have_one_shape (ClwrapArray *a, ClwrapArray *b)
{
  gsize rows[2], cols[2];
  guint dimensions = MIN (clwrap_array_get_shape (a, NULL, &rows[0], &cols[0]),
                          clwrap_array_get_shape (b, NULL, &rows[1], &cols[1]));

  return clwrap_array_get_length (a) == clwrap_array_get_length (b)
         && (dimensions == 1 || (rows[0] == rows[1] && cols[0] == cols[1]));
}

ClwrapArray *
output_load_expected (const char *name, ClwrapArray *array, const char *path, GError **error)
{
  g_autoptr (ClwrapArray) expected = clwrap_npy_load (
      clwrap_array_get_context (array), path, clwrap_array_get_element_type (array),
      CLWRAP_LOAD_ROUNDS_ALL, &(gboolean){ FALSE }, error);
  g_autofree char *own = format_shape (array);
  g_autofree char *other = expected != NULL ? format_shape (expected) : NULL;
  const ClwrapDescription *description = clwrap_array_get_description (array);

  if (expected == NULL)
    return NULL;
  if (!have_one_shape (array, expected))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE, "%s is %s, but %s holds %s", name, own, path,
                      other);
  else if (description != NULL && clwrap_array_get_description (expected) != description)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID, "%s has other fields than the records of %s",
                      name, path);
  /* The launch then checks the file's fields against the kernel's. */
  else if (clwrap_array_get_description (expected) == NULL
           || clwrap_array_set_description (array, clwrap_array_get_description (expected), error))
    return g_steal_pointer (&expected);
  return NULL;
}

typedef struct
{
  const guchar *actual, *expected;
  ClwrapTolerance tolerance;
  GString *difference; /* such as ".mass is 1, not 2" */
} Comparison;

/* Finds the first scalar of an element that differs.  A described struct's padding may. */
static gboolean
find_difference (const Comparison *comparison, ClwrapType type,
                 const ClwrapDescription *description, gsize offset)
{
  ClwrapLanes lanes = clwrap_lanes_of (type);
  GString *text = comparison->difference;

  for (gsize k = 0; description != NULL && k < description->n_fields; k++)
    {
      const ClwrapField *field = &description->fields[k];

      for (gsize i = 0; i < clwrap_field_count (field); i++)
        if (find_difference (comparison, field->type, field->description,
                             offset + field->offset + i * CLWRAP_TYPE_SIZE (field->type)))
          {
            g_autofree char *step =
                g_strdup_printf (field->lengths[0] > 0 ? ".%s[%zu]" : ".%s", field->name, i);

            g_string_prepend (text, step);
            return TRUE;
          }
    }
  for (guint lane = 0; description == NULL && lane < lanes.count; lane++)
    {
      gsize at = offset + lane * CLWRAP_TYPE_SIZE (lanes.scalar);

      if (clwrap_lanes_agree (lanes.scalar, comparison->actual + at, comparison->expected + at,
                              comparison->tolerance))
        continue;
      if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
        return g_string_assign (text, " differs") != NULL;
      g_string_printf (text, lanes.count > 1 ? ".s%x is " : " is ", lane);
      clwrap_scalar_append (text, lanes.scalar, comparison->actual + at);
      clwrap_scalar_append (g_string_append (text, ", not "), lanes.scalar,
                            comparison->expected + at);
      return TRUE;
    }
  return FALSE;
}

static void
append_index (GString *text, ClwrapArray *array, gsize index)
{
  gsize rows, cols;
  guint dimensions = clwrap_array_get_shape (array, NULL, &rows, &cols);

  if (dimensions > 2)
    g_string_append_printf (text, "[%zu]", index / cols / rows);
  if (dimensions > 1)
    g_string_append_printf (text, "[%zu]", index / cols % rows);
  g_string_append_printf (text, "[%zu]", index % cols);
}

gboolean
output_compare (const char *name, ClwrapArray *array, ClwrapArray *expected,
                ClwrapTolerance tolerance, gboolean *agrees, GError **error)
{
  ClwrapType type = clwrap_array_get_element_type (array);
  g_autoptr (ClwrapMapping) ours = clwrap_array_map (array, CLWRAP_READ, error);
  g_autoptr (ClwrapMapping) theirs =
      ours != NULL ? clwrap_array_map (expected, CLWRAP_READ, error) : NULL;
  g_autoptr (GString) difference = g_string_new (NULL);
  g_autoptr (GString) shown = g_string_new (NULL);
  gsize length = clwrap_array_get_length (array), n_different = 0;
  Comparison comparison;

  if (theirs == NULL)
    return FALSE;
  comparison = (Comparison){ clwrap_mapping_get_data (ours), clwrap_mapping_get_data (theirs),
                             tolerance, difference };
  for (gsize i = 0; i < length; i++)
    {
      if (!find_difference (&comparison, type, clwrap_array_get_description (expected),
                            i * CLWRAP_TYPE_SIZE (type))
          || n_different++ >= DIFFERENCES_SHOWN)
        continue;
      g_string_append_printf (shown, "  %s", name);
      append_index (shown, array, i);
      g_string_append_printf (shown, "%s\n", difference->str);
    }
  if ((*agrees = n_different == 0))
    printf ("%s: as expected\n", name);
  else
    printf ("%s: %zu of %zu elements differ\n%s", name, n_different, length, shown->str);
  return TRUE;
}
