/* Saves, resets, compares and restores the arrays that candidates write, through the calls on
 * arrays. */
#include "tuning/outputs.h"

#include <clwrap/placement.h>

#include "base/error.h"
#include "base/type.h"
#include "memory-object/array.h"

/* Every byte of an element that is yet to be written.  The first makes a NaN; the second makes an
 * integer that, unlike -1, is no likely result. */
#define POISON_REAL 0xff
#define POISON_OTHER 0xa5

typedef struct
{
  char *name;
  ClwrapType type;
  gsize bytes;
  ClwrapArray *start; /* a copy that the device can keep; NULL if the array is overwritten */
  guchar *saved, *expected, *actual;
} Output;

struct _ClwrapOutputs
{
  ClwrapContext *context;
  ClwrapTolerance tolerance;
  GPtrArray *arrays;
  GArray *details; /* an Output for each */
};

static void
output_clear (Output *output)
{
  g_clear_pointer (&output->start, clwrap_array_unref);
  g_free (output->name);
  g_free (output->saved);
  g_free (output->expected);
  g_free (output->actual);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Output, output_clear)

ClwrapOutputs *
clwrap_outputs_new (ClwrapContext *context, ClwrapTolerance tolerance)
{
  ClwrapOutputs *outputs = g_new0 (ClwrapOutputs, 1);

  outputs->context = context;
  outputs->tolerance = tolerance;
  outputs->arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  outputs->details = g_array_new (FALSE, FALSE, sizeof (Output));
  g_array_set_clear_func (outputs->details, (GDestroyNotify) output_clear);
  return outputs;
}

void
clwrap_outputs_free (ClwrapOutputs *outputs)
{
  g_ptr_array_unref (outputs->arrays);
  g_array_unref (outputs->details);
  g_free (outputs);
}

GPtrArray *
clwrap_outputs_get_arrays (ClwrapOutputs *outputs)
{
  return outputs->arrays;
}

static gboolean
read_all (ClwrapArray *array, gpointer out, GError **error)
{
  return clwrap_array_read (array, 0, clwrap_array_get_length (array), out, error);
}

gboolean
clwrap_outputs_add (ClwrapOutputs *outputs, ClwrapArray *array, ClwrapAccess access,
                    ClwrapType type, const char *name, GError **error)
{
  ClwrapType own_type = clwrap_array_get_element_type (array);
  gsize length = clwrap_array_get_length (array), bytes = length * CLWRAP_TYPE_SIZE (own_type);
  g_auto (Output) output = {
    .name = g_strdup (name),
    .type =
        type != 0 && bytes % CLWRAP_TYPE_SIZE (type) == 0 ? type : clwrap_type_as_opencl (own_type),
    .bytes = bytes,
    .saved = g_try_malloc (bytes + 1),
    .expected = g_try_malloc (bytes + 1),
    .actual = g_try_malloc (bytes + 1),
  };

  if (output.saved == NULL || output.expected == NULL || output.actual == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                        "no room for three copies of %s, of %zu bytes each", name, bytes);
  if (!read_all (array, output.saved, error)
      || (access != CLWRAP_OVERWRITE
          && (output.start =
                  clwrap_array_new_copy (outputs->context, own_type, length, output.saved, error))
                 == NULL))
    {
      g_prefix_error (error, "cannot save %s: ", name);
      return FALSE;
    }
  g_ptr_array_add (outputs->arrays, clwrap_array_ref (array));
  g_array_append_val (outputs->details, output);
  output = (Output){ 0 };
  return TRUE;
}

static int
poison_for (const Output *output)
{
  return CLWRAP_TYPE_KIND (output->type) == CLWRAP_KIND_FLOAT ? POISON_REAL : POISON_OTHER;
}

static gboolean
poison (ClwrapContext *context, ClwrapArray *array, const Output *output, GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (clwrap_array_get_element_type (array));
  g_autofree guchar *element = memset (g_malloc (size), poison_for (output), size);

  return clwrap_array_fill (array, context, element, error);
}

gboolean
clwrap_outputs_reset (ClwrapOutputs *outputs, GError **error)
{
  /* An array can be passed twice, once to be read, so saved values go over any poison. */
  for (guint i = 0; i < outputs->arrays->len; i++)
    {
      const Output *output = &g_array_index (outputs->details, Output, i);

      if (output->start == NULL
          && !poison (outputs->context, outputs->arrays->pdata[i], output, error))
        return FALSE;
    }
  for (guint i = 0; i < outputs->arrays->len; i++)
    {
      ClwrapArray *start = g_array_index (outputs->details, Output, i).start;

      if (start != NULL
          && !clwrap_array_copy_from (outputs->arrays->pdata[i], outputs->context, start, error))
        return FALSE;
    }
  return TRUE;
}

static char *
find_difference (const ClwrapOutputs *outputs, const Output *output, const guchar *data)
{
  return clwrap_compare (output->type, data, output->expected,
                         output->bytes / CLWRAP_TYPE_SIZE (output->type), outputs->tolerance);
}

gboolean
clwrap_outputs_take_as_reference (ClwrapOutputs *outputs, GError **error)
{
  gboolean changed = FALSE;
  gsize bytes = 0;

  for (guint i = 0; i < outputs->arrays->len; i++)
    {
      Output *output = &g_array_index (outputs->details, Output, i);
      g_autofree char *difference = NULL;

      if (!read_all (outputs->arrays->pdata[i], output->expected, error))
        return FALSE;
      difference = find_difference (
          outputs, output,
          output->start != NULL ? output->saved
                                : memset (output->actual, poison_for (output), output->bytes));
      changed = changed || difference != NULL;
      bytes += output->bytes;
    }
  return changed || (bytes == 0 && outputs->arrays->len > 0)
         || clwrap_fail (
             error, CLWRAP_ERROR_INVALID,
             "the reference changes no array, so a candidate that does nothing would seem right; "
             "pass outputs with clwrap_overwrite(), or clear them, and use real inputs");
}

gboolean
clwrap_outputs_verify (ClwrapOutputs *outputs, GError **error)
{
  for (guint i = 0; i < outputs->arrays->len; i++)
    {
      const Output *output = &g_array_index (outputs->details, Output, i);
      g_autofree char *difference = NULL;

      if (!read_all (outputs->arrays->pdata[i], output->actual, error))
        return FALSE;
      if ((difference = find_difference (outputs, output, output->actual)) != NULL)
        return clwrap_fail (error, CLWRAP_ERROR_CHECK, "%s: %s", output->name, difference);
    }
  return TRUE;
}

gboolean
clwrap_outputs_restore (ClwrapOutputs *outputs, GError **error)
{
  gboolean restored = TRUE;

  for (guint i = 0; i < outputs->arrays->len; i++)
    {
      ClwrapArray *array = outputs->arrays->pdata[i];
      const Output *output = &g_array_index (outputs->details, Output, i);
      g_autoptr (GError) failure = NULL;

      if (clwrap_array_restore (array, output->saved, &failure))
        continue;
      if (restored)
        g_propagate_prefixed_error (error, g_steal_pointer (&failure),
                                    "cannot restore %s: ", output->name);
      restored = FALSE;
    }
  return restored;
}
