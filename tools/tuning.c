/* clwrap tuning.  It needs no device. */
#include <stdio.h>

#include "command.h"
#include "program-cache/store.h"
#include "tuning/results.h"

static void
add_text (Table *table, const ClwrapResult *result, ClwrapResultField field)
{
  table_add (table, "%s", result->fields[field] != NULL ? result->fields[field] : "-");
}

static void
add_row (Table *table, const ClwrapResult *result)
{
  double seconds = clwrap_result_get_seconds (result, CLWRAP_RESULT_SECONDS);
  double before = clwrap_result_get_seconds (result, CLWRAP_RESULT_DEFAULT_SECONDS);

  add_text (table, result, CLWRAP_RESULT_NAME);
  add_text (table, result, CLWRAP_RESULT_PROGRAM);
  add_text (table, result, CLWRAP_RESULT_SIZE_CLASS);
  if (seconds > 0)
    table_add (table, "%.4f", seconds * 1e3);
  else
    table_add (table, "-");
  if (seconds > 0 && before > 0)
    table_add (table, "%.2f", before / seconds);
  else
    table_add (table, "-");
  add_text (table, result, CLWRAP_RESULT_VALUES);
  add_text (table, result, CLWRAP_RESULT_DEVICE);
  add_text (table, result, CLWRAP_RESULT_DRIVER);
}

static int
list (const char *path)
{
  static const char *const titles[] = { "NAME", "PROGRAM", "SIZE CLASS", "ms",
                                        "GAIN", "VALUES",  "DEVICE",     "DRIVER" };
  g_auto (Table) table = table_new ("lllrrlll");
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) results = clwrap_results_read (path, &error);

  if (results == NULL)
    return command_fail (error);
  table_add_heading (&table, titles);
  for (guint i = 0; i < results->len; i++)
    add_row (&table, &g_array_index (results, ClwrapResult, i));
  table_print (&table);
  return STATUS_OK;
}

/* The cache directory's file goes even if it is damaged.  One that the user names might be
 * anything. */
static int
clear (const char *path, gboolean named)
{
  g_autoptr (GError) unreadable = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) results = clwrap_results_read (path, &unreadable);

  if (results == NULL && named)
    return command_fail (unreadable);
  if (!clwrap_results_remove (path, &error))
    return command_fail (error);
  if (results == NULL)
    printf ("Removed a file that could not be read\n");
  else
    printf ("Removed %u result%s\n", results->len, results->len == 1 ? "" : "s");
  return STATUS_OK;
}

static int
run_in_cache (gboolean clearing)
{
  g_auto (ClwrapCacheSettings) cache = { 0 };
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  ClwrapSettings settings;

  if (!clwrap_settings_read (&settings, &error))
    return command_fail (error);
  cache = settings.cache;
  path = clwrap_results_default_path (&cache);
  if (path == NULL || (clearing && cache.mode == CLWRAP_CACHE_READ_ONLY))
    {
      fprintf (stderr, "clwrap: %s\n", clwrap_store_why_unusable (&cache, TRUE));
      return STATUS_FAILED;
    }
  return clearing ? clear (path, FALSE) : list (path);
}

int
command_tuning (int argc, char **argv)
{
  g_auto (GStrv) operands = NULL;
  gboolean clearing;
  guint count;

  if (!command_parse (argc, argv, "list|clear [FILE]",
                      "  list   List the autotuner's stored results\n"
                      "  clear  Remove them\n\n"
                      "FILE is tuning.ini in the cache directory unless it is given.",
                      NULL, NULL, &operands))
    return STATUS_USAGE;
  count = g_strv_length (operands);
  clearing = g_strcmp0 (operands[0], "clear") == 0;
  if (count > 2 || (!clearing && g_strcmp0 (operands[0], "list") != 0))
    return command_usage_error ("give list or clear, and at most one file");
  if (count == 1)
    return run_in_cache (clearing);
  if (!g_file_test (operands[1], G_FILE_TEST_EXISTS))
    {
      fprintf (stderr, "clwrap: there is no file %s\n", operands[1]);
      return STATUS_FAILED;
    }
  return clearing ? clear (operands[1], TRUE) : list (operands[1]);
}
