/* Selectors: narrowing the list of devices by what the user typed. */
#include "base/error.h"
#include "base/settings.h"
#include "platform/device.h"

typedef gboolean (*Test) (ClwrapDevice *device, const char *value);

/* The term index=, which counts among the matches of all the other terms. */
typedef struct
{
  gint64 number;  /* -1 without the term */
  gboolean wraps; /* after the last match comes the first again */
} Index;

static char *
fold_case (const char *text)
{
  g_autofree char *normal = g_utf8_normalize (text, -1, G_NORMALIZE_ALL);

  return g_utf8_casefold (normal, -1);
}

static gboolean
contains (ClwrapDevice *device, ClwrapDeviceText property, const char *part)
{
  g_autofree char *text = fold_case (device->text[property]);

  return strstr (text, part) != NULL;
}

static gboolean
test_name (ClwrapDevice *device, const char *value)
{
  return contains (device, CLWRAP_DEVICE_NAME, value);
}

static gboolean
test_platform (ClwrapDevice *device, const char *value)
{
  return contains (device, CLWRAP_DEVICE_PLATFORM_NAME, value)
         || contains (device, CLWRAP_DEVICE_PLATFORM_VERSION, value);
}

static gboolean
test_word (ClwrapDevice *device, const char *word)
{
  for (ClwrapDeviceType type = CLWRAP_DEVICE_TYPE_CPU; type <= CLWRAP_DEVICE_TYPE_ACCELERATOR;
       type++)
    if (g_str_equal (word, clwrap_device_type_name (type)))
      return device->type == type;
  return test_name (device, word) || contains (device, CLWRAP_DEVICE_PLATFORM_NAME, word);
}

static void
keep_matches (GPtrArray *devices, Test test, const char *value)
{
  for (guint i = devices->len; i-- > 0;)
    if (!test (devices->pdata[i], value))
      g_ptr_array_remove_index (devices, i);
}

/* Reads this process's number among those that a launcher started on this node. */
static gboolean
read_local_rank (gint64 *rank, GError **error)
{
  /* The schedulers' are last: under mpirun in a job, every rank inherits one value of those. */
  static const char *const names[] = { "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                       "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const char *value = clwrap_settings_getenv (names[i]);
      g_autofree char *text = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

      if (text != NULL)
        return g_ascii_string_to_signed (g_strstrip (text), 10, 0, G_MAXINT, rank, NULL)
               || clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s must be a number from 0, not '%s'",
                               names[i], text);
    }
  *rank = 0;
  return TRUE;
}

static gboolean
parse_index (const char *value, Index *index, GError **error)
{
  if (index->number >= 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "index is given twice");
  index->wraps = g_str_equal (value, "local-rank");
  if (index->wraps)
    return read_local_rank (&index->number, error);
  return g_ascii_string_to_signed (value, 10, 0, G_MAXINT, &index->number, NULL)
         || clwrap_fail (error, CLWRAP_ERROR_INVALID,
                         "index takes a number from 0 or local-rank, not '%s'", value);
}

/* An index is only noted, to be applied after the other terms. */
static gboolean
apply_term (GPtrArray *devices, char *term, Index *index, GError **error)
{
  static const struct
  {
    const char *key;
    Test test;
  } keys[] = {
    { "has", clwrap_device_has },
    { "name", test_name },
    { "platform", test_platform },
  };
  char *value = strchr (term, '=');

  if (value == NULL)
    {
      keep_matches (devices, test_word, g_strstrip (term));
      return TRUE;
    }
  *value++ = '\0';
  g_strstrip (term);
  if (*g_strstrip (value) == '\0')
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "'%s=' needs a value", term);
  if (g_str_equal (term, "index"))
    return parse_index (value, index, error);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (g_str_equal (term, keys[i].key))
      {
        keep_matches (devices, keys[i].test, value);
        return TRUE;
      }
  return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                      "unknown key '%s'; the keys are has, index, name and platform", term);
}

/* origin is what a message calls the selector. */
static GPtrArray *
list_matches (const char *selector, const char *origin, GError **error)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list_all (error);
  g_autofree char *folded = fold_case (selector);
  g_auto (GStrv) terms = g_strsplit (folded, ",", -1);
  Index index = { -1, FALSE };

  if (devices == NULL)
    return NULL;
  for (char **term = terms; *term != NULL; term++)
    if (!apply_term (devices, *term, &index, error))
      {
        g_prefix_error (error, "%s '%s': ", origin, selector);
        return NULL;
      }
  if (index.wraps && devices->len > 0)
    index.number %= devices->len;
  for (guint i = devices->len; index.number >= 0 && i-- > 0;)
    if (i != index.number)
      g_ptr_array_remove_index (devices, i);
  return g_steal_pointer (&devices);
}

static void
explain_no_match (const char *selector, const char *origin, GError **error)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list_all (error);
  g_autoptr (GString) list = g_string_new (NULL);

  if (devices == NULL)
    return;
  for (guint i = 0; i < devices->len; i++)
    {
      ClwrapDevice *device = devices->pdata[i];

      g_string_append_printf (list, "\n  %u: %s (%s, %s)", i, device->text[CLWRAP_DEVICE_NAME],
                              clwrap_device_type_name (device->type),
                              device->text[CLWRAP_DEVICE_PLATFORM_NAME]);
    }
  if (devices->len > 0)
    clwrap_set_error (error, CLWRAP_ERROR_NO_DEVICE,
                      "%s '%s' matches no device; the devices are:%s", origin, selector, list->str);
  else
    clwrap_set_error (
        error, CLWRAP_ERROR_NO_DEVICE,
        "no OpenCL device was found; install your GPU's OpenCL driver, or the package "
        "pocl-opencl-icd to run on the CPU (PoCL also needs a writable HOME or POCL_CACHE_DIR)");
}

GPtrArray *
clwrap_device_list (const char *selector, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (selector != NULL ? selector : "", -1);

  return list_matches (text, "selector", error);
}

ClwrapDevice *
clwrap_device_select (const char *selector, GError **error)
{
  const char *origin = selector != NULL ? "selector" : "CLWRAP_DEVICE";
  const char *chosen = selector != NULL ? selector : clwrap_settings_getenv ("CLWRAP_DEVICE");
  g_autofree char *text = g_utf8_make_valid (chosen != NULL ? chosen : "", -1);
  g_autoptr (GPtrArray) devices = list_matches (text, origin, error);

  if (devices == NULL)
    return NULL;
  if (devices->len == 0)
    {
      explain_no_match (text, origin, error);
      return NULL;
    }
  return clwrap_device_ref (devices->pdata[0]);
}
