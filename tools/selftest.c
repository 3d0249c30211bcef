/* clwrap selftest: describes a device, and runs the checks on it. */
#include "selftest.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "build-settings.h"
#include "platform/context.h"

/* Primes, so that no work-group or tile divides one. */
static const gsize lengths[] = { 3001, 20011, 262147, 4194319 };

/* A check goes on to the next length if the last took less than this, or had to compile. */
#define PATIENCE (G_USEC_PER_SEC / 4)

typedef struct
{
  ClwrapDevice *device;
  gboolean quick;
  guint n_passed, n_failed, n_skipped;
} Report;

ClwrapArray *
selftest_keep (Selftest *test, ClwrapArray *array)
{
  if (array != NULL)
    g_ptr_array_add (test->arrays, array);
  return array;
}

ClwrapArray *
selftest_new_array (Selftest *test, gsize length, GError **error)
{
  return selftest_keep (test, clwrap_array_new (test->context, CLWRAP_INT, length, error));
}

void
selftest_mismatch (Selftest *test, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  if (test->mismatch == NULL)
    test->mismatch = g_strdup_vprintf (format, args);
  va_end (args);
}

gboolean
selftest_expect (Selftest *test, ClwrapArray *array, const int *expected, GError **error)
{
  gsize length = clwrap_array_get_length (array);
  g_autofree int *actual = g_new (int, length);

  if (!clwrap_array_read (array, 0, length, actual, error))
    return FALSE;
  for (gsize i = 0; i < length && test->mismatch == NULL; i++)
    if (actual[i] != expected[i])
      selftest_mismatch (test, "element %zu is %d, not %d", i, actual[i], expected[i]);
  return TRUE;
}

/* Returns what went wrong, or NULL. */
static char *
run_at_length (const SelftestCheck *check, ClwrapContext *context, gsize n)
{
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_autofree int *values = g_new (int, n);
  g_autofree int *expected = g_new0 (int, n);
  g_autofree char *mismatch = NULL;
  g_autoptr (GError) error = NULL;
  Selftest test = { context, n, values, NULL, expected, arrays, NULL };
  gboolean ran;

  for (gsize i = 0; i < n; i++)
    values[i] = (int) (((guint32) i * 2654435761u >> 8) % SELFTEST_VALUES);
  test.input =
      selftest_keep (&test, clwrap_array_new_copy (context, CLWRAP_INT, n, values, &error));
  ran = test.input != NULL && check->run (&test, &error) && clwrap_context_finish (context, &error);
  mismatch = test.mismatch;
  if (!ran)
    return g_strdup_printf ("error with %zu elements: %s", n, error->message);
  return mismatch != NULL ? g_strdup_printf ("wrong with %zu elements: %s", n, mismatch) : NULL;
}

/* Each check has a new context, which keeps out of the user's cache.  *reached is the last length.
 */
static char *
run_check (const Report *report, const SelftestCheck *check, gboolean portable, gsize *reached)
{
  guint64 room = clwrap_device_get_number (report->device, CLWRAP_DEVICE_MAX_ALLOCATION);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = clwrap_context_new_for_device (report->device, &error);
  char *problem = NULL;

  if (context == NULL)
    return g_strdup_printf ("error: %s", error->message);
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  if (portable)
    clwrap_context_set_portable (context, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (lengths) && (i == 0 || lengths[i] * sizeof (double) <= room);
       i++)
    {
      gint64 start = g_get_monotonic_time ();
      char *found = run_at_length (check, context, *reached = lengths[i]);

      /* An error says more than a wrong result, so that does not end the check. */
      if (found != NULL && (problem == NULL || g_str_has_prefix (found, "error")))
        {
          g_free (problem);
          problem = g_steal_pointer (&found);
        }
      g_free (found);
      if (report->quick || (problem != NULL && g_str_has_prefix (problem, "error"))
          || (i > 0 && g_get_monotonic_time () - start > PATIENCE))
        break;
    }
  return problem;
}

static void
print_field (const char *name, const char *text)
{
  g_autofree char *escaped = escape_text (text, "");

  printf ("%-16s %s\n", name, escaped);
}

static void
report_check (Report *report, const SelftestCheck *check, gboolean is_primitive)
{
  const char *needs = is_primitive && !report->device->int64 ? "int64" : check->needs;
  g_autofree char *problem = NULL;
  g_autofree char *escaped = NULL;
  g_autofree char *portable_problem = NULL;
  gsize reached = 0;

  /* The name comes first, so that it is there if the driver crashes or hangs. */
  printf ("%-16s ", check->name);
  fflush (stdout);
  if (needs != NULL && !clwrap_device_has (report->device, needs))
    {
      printf ("skipped: the device lacks %s\n", needs);
      report->n_skipped++;
      return;
    }
  if ((problem = run_check (report, check, FALSE, &reached)) == NULL)
    {
      printf ("ok, up to %zu elements\n", reached);
      report->n_passed++;
      return;
    }
  escaped = escape_text (problem, "\n");
  printf ("FAILED, %s\n", escaped);
  fflush (stdout);
  report->n_failed++;
  if (!is_primitive)
    return;
  portable_problem = run_check (report, check, TRUE, &reached);
  if (portable_problem == NULL)
    print_field ("", "It passes with CLWRAP_PORTABLE=1.");
}

static void
add_word (GString *list, const char *word)
{
  g_string_append_printf (list, "%s%s", list->len > 0 ? " " : "", word);
}

static void
print_lists (ClwrapDevice *device)
{
  static const char *const features[] = { "fp64",   "fp16",  "int64",
                                          "images", "spirv", "shared-memory" };
  static const char *const variables[] = { "CLWRAP_*", "OCL_ICD_*", "OPENCL_*", "POCL_*",
                                           "RUSTICL_*" };
  g_autoptr (GString) list = g_string_new (NULL);
  g_auto (GStrv) environment = g_get_environ ();

  for (gsize i = 0; i < G_N_ELEMENTS (features); i++)
    if (clwrap_device_has (device, features[i]))
      add_word (list, features[i]);
  print_field ("Features", list->len > 0 ? list->str : "none");

  g_string_truncate (list, 0);
  for (guint bit = 1; bit != 0; bit <<= 1)
    if (device->quirks & bit)
      add_word (list, clwrap_quirk_name (bit));
  print_field ("Quirks", list->len > 0 ? list->str : "none");

  g_string_truncate (list, 0);
  for (char **item = environment; *item != NULL; item++)
    for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
      if (g_pattern_match_simple (variables[i], *item))
        add_word (list, *item);
  print_field ("Variables", list->len > 0 ? list->str : "none");
}

static void
print_setting (ClwrapDevice *device)
{
  static const char *const texts[G_N_ELEMENTS (device->text)] = {
    [CLWRAP_DEVICE_NAME] = "Device",
    [CLWRAP_DEVICE_VENDOR] = "Vendor",
    [CLWRAP_DEVICE_VERSION] = "Device version",
    [CLWRAP_DEVICE_C_VERSION] = "Language",
    [CLWRAP_DEVICE_DRIVER_VERSION] = "Driver version",
    [CLWRAP_DEVICE_PLATFORM_NAME] = "Platform",
    [CLWRAP_DEVICE_PLATFORM_VERSION] = "Platform version",
  };
  g_autofree char *system = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  g_autofree char *memory = format_size (device->number[CLWRAP_DEVICE_GLOBAL_MEMORY]);
  g_autofree char *local = format_size (device->number[CLWRAP_DEVICE_LOCAL_MEMORY]);
  struct utsname host = { 0 };

  uname (&host);
  printf ("%-16s %s, %zu-bit, with GLib %u.%u.%u\n", "clwrap", PACKAGE_VERSION, 8 * sizeof (gsize),
          glib_major_version, glib_minor_version, glib_micro_version);
  printf ("%-16s %s, %s %s, %s\n", "System", system != NULL ? system : "unknown", host.sysname,
          host.release, host.machine);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i] != NULL)
      print_field (texts[i], device->text[i]);
  printf ("%-16s %s, %u units, groups of %u, %s of memory, %s local\n", "Hardware",
          clwrap_device_type_name (device->type),
          (guint) device->number[CLWRAP_DEVICE_COMPUTE_UNITS],
          (guint) device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE], memory, local);
  print_lists (device);
}

int
command_selftest (int argc, char **argv)
{
  Report report = { 0 };
  const GOptionEntry entries[] = { { "quick", 0, 0, G_OPTION_ARG_NONE, &report.quick,
                                     "Use only short arrays", NULL },
                                   G_OPTION_ENTRY_NULL };
  g_auto (BuildSettings) settings = { 0 };
  g_auto (GStrv) operands = NULL;
  int status;

  if (!command_parse (
          argc, argv, "[SELECTOR]",
          "Checks launches, transfers, views, the cache and each primitive on a device,\n"
          "and prints a report to attach to a bug report.",
          entries, NULL, &operands))
    return STATUS_USAGE;
  if (g_strv_length (operands) > 1)
    return command_usage_error ("give one selector, with commas between its terms");
  settings.selector = g_strdup (operands[0]);
  if ((status = build_settings_open_context (&settings)) != STATUS_OK)
    return status;

  report.device = clwrap_context_get_device (settings.context);
  print_setting (report.device);
  printf ("\n");
  for (const SelftestCheck *check = selftest_basic_checks; check->name != NULL; check++)
    report_check (&report, check, FALSE);
  for (const SelftestCheck *check = selftest_primitive_checks; check->name != NULL; check++)
    report_check (&report, check, TRUE);
  for (const SelftestCheck *check = selftest_keyed_checks; check->name != NULL; check++)
    report_check (&report, check, TRUE);
  printf ("\n%u passed, %u failed, %u skipped\n", report.n_passed, report.n_failed,
          report.n_skipped);
  return report.n_failed > 0 ? STATUS_FAILED : STATUS_OK;
}
