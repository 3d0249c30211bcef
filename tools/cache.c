/* clwrap cache.  It needs no device. */
#include <stdio.h>

#include "command.h"
#include "tuning/results.h"
#include "program-cache/eviction.h"
#include "program-cache/store.h"

static const char *
plural (guint count)
{
  return count == 1 ? "y" : "ies";
}

static gboolean
read_file (const ClwrapCacheSettings *settings, const ClwrapStoreFile *file, ClwrapEntry *entry,
           GError **error)
{
  g_autofree char *key = g_strndup (file->name, CLWRAP_CACHE_KEY_LENGTH);

  return clwrap_store_read (settings, file->kind, key, entry, error);
}

static int
show_stats (const ClwrapCacheSettings *settings, GArray *files)
{
  static const char *const modes[] = {
    [CLWRAP_CACHE_ON] = "on", [CLWRAP_CACHE_READ_ONLY] = "read-only", [CLWRAP_CACHE_OFF] = "off"
  };
  guint counts[CLWRAP_STORE_TEMPORARY + 1] = { 0 };
  g_autofree char *used = NULL;
  g_autofree char *cap = format_size (settings->max_size);
  guint64 total = 0;

  for (guint i = 0; i < files->len; i++)
    {
      counts[g_array_index (files, ClwrapStoreFile, i).kind]++;
      total += clwrap_store_rounded_size (g_array_index (files, ClwrapStoreFile, i).size);
    }
  used = format_size (total);
  printf ("Directory:  %s\nMode:       %s\nEntries:    %u\nNotes:      %u\nTemporary:  %u\nSize:   "
          "    %s of %s\n",
          settings->dir, modes[settings->mode], counts[CLWRAP_STORE_PROGRAM],
          counts[CLWRAP_STORE_SEEN] + counts[CLWRAP_STORE_INPUTS] + counts[CLWRAP_STORE_TYPES],
          counts[CLWRAP_STORE_TEMPORARY], used, cap);
  return STATUS_OK;
}

static void
add_row (Table *table, const ClwrapCacheSettings *settings, const ClwrapStoreFile *file)
{
  g_autoptr (GDateTime) used = g_date_time_new_from_unix_local (file->used / 1000000000);
  g_autofree char *when = g_date_time_format (used, "%F %R");
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) label =
      g_strsplit (read_file (settings, file, &entry, &error) ? entry.label : "", "\n", 2);
  gboolean labelled = g_strv_length (label) == 2;

  table_add (table, "%.12s", file->name);
  table_add_size (table, file->size);
  table_add (table, "%s", when);
  table_add (table, "%s",
             labelled                                  ? label[0]
             : error == NULL                           ? "-"
             : error->code == CLWRAP_ERROR_UNSUPPORTED ? "(later release)"
                                                       : "(bad entry)");
  table_add (table, "%s", labelled ? label[1] : "-");
}

static int
list (const ClwrapCacheSettings *settings, GArray *files)
{
  static const char *const titles[] = { "KEY", "SIZE", "LAST USED", "PROGRAM", "DEVICE" };
  g_auto (Table) table = table_new ("lrlll");

  table_add_heading (&table, titles);
  for (guint i = files->len; i-- > 0;)
    if (g_array_index (files, ClwrapStoreFile, i).kind == CLWRAP_STORE_PROGRAM)
      add_row (&table, settings, &g_array_index (files, ClwrapStoreFile, i));
  table_print (&table);
  return STATUS_OK;
}

/* Prints the entries that the library would refuse, or removes the damaged ones, and counts them.
 * One that a later release made is neither good nor bad. */
static guint
find_bad (const ClwrapCacheSettings *settings, GArray *files, guint *n_good, gboolean remove)
{
  guint n_bad = 0;

  for (guint i = 0; i < files->len; i++)
    {
      const ClwrapStoreFile *file = &g_array_index (files, ClwrapStoreFile, i);
      g_autofree char *key = g_strndup (file->name, CLWRAP_CACHE_KEY_LENGTH);
      g_auto (ClwrapEntry) entry = { 0 };
      g_autoptr (GError) error = NULL;

      if (file->kind != CLWRAP_STORE_PROGRAM)
        continue;
      if (read_file (settings, file, &entry, &error))
        ++*n_good;
      else if (error->code == CLWRAP_ERROR_INVALID
               || (!remove && error->code != CLWRAP_ERROR_NOT_FOUND
                   && error->code != CLWRAP_ERROR_UNSUPPORTED))
        {
          printf ("%s: %s\n", file->name, error->message);
          if (remove)
            clwrap_store_remove (settings, file->kind, key);
          n_bad++;
        }
    }
  return n_bad;
}

static int
verify (const ClwrapCacheSettings *settings, GArray *files)
{
  guint n_good = 0, n_bad = find_bad (settings, files, &n_good, FALSE);

  printf ("%u good entr%s, %u bad\n", n_good, plural (n_good), n_bad);
  return n_bad > 0 ? STATUS_FAILED : STATUS_OK;
}

static int
prune_to (const ClwrapCacheSettings *settings, guint64 target, guint n_bad)
{
  g_autoptr (GError) error = NULL;
  ClwrapPruned pruned;
  gboolean ok = clwrap_store_prune (settings, target, NULL, &pruned, &error);
  g_autofree char *freed = format_size (pruned.bytes);

  if (n_bad > 0)
    printf ("Removed %u bad entr%s\n", n_bad, plural (n_bad));
  printf ("Removed %u entr%s, and freed %s\n", pruned.programs, plural (pruned.programs), freed);
  return ok ? STATUS_OK : command_fail (error);
}

static int
prune (const ClwrapCacheSettings *settings, GArray *files)
{
  g_autofree char *results = clwrap_results_default_path (settings);
  g_autoptr (GError) error = NULL;
  guint n_good = 0, n_leftovers;
  int status = prune_to (settings, settings->max_size, find_bad (settings, files, &n_good, TRUE));

  if (!clwrap_results_remove_leftovers (results, &n_leftovers, &error))
    return command_fail (error);
  if (n_leftovers > 0)
    printf ("Removed %u temporary file%s of the tuner's\n", n_leftovers,
            n_leftovers == 1 ? "" : "s");
  return status;
}

static int
clear (const ClwrapCacheSettings *settings, G_GNUC_UNUSED GArray *files)
{
  return prune_to (settings, 0, 0);
}

static const struct
{
  const char *name;
  int (*run) (const ClwrapCacheSettings *settings, GArray *files);
  gboolean writes;
} actions[] = {
  { "stats", show_stats, FALSE }, { "list", list, FALSE },  { "verify", verify, FALSE },
  { "prune", prune, TRUE },       { "clear", clear, TRUE },
};

static int
run_action (gsize index)
{
  g_auto (ClwrapCacheSettings) cache = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) files = NULL;
  ClwrapSettings settings;

  if (!clwrap_settings_read (&settings, &error))
    return command_fail (error);
  cache = settings.cache;
  /* A cache that builds do not use can still be emptied. */
  if (actions[index].writes && cache.mode == CLWRAP_CACHE_OFF)
    cache.mode = CLWRAP_CACHE_ON;
  if (cache.dir == NULL || (actions[index].writes && cache.mode != CLWRAP_CACHE_ON))
    {
      fprintf (stderr, "clwrap: %s\n", clwrap_store_why_unusable (&cache, TRUE));
      return STATUS_FAILED;
    }
  files = clwrap_store_list (&cache, &error);
  return files != NULL ? actions[index].run (&cache, files) : command_fail (error);
}

int
command_cache (int argc, char **argv)
{
  g_auto (GStrv) operands = NULL;

  if (!command_parse (
          argc, argv, "stats|list|verify|prune|clear",
          "  stats   Show where the cache is, and how full\n"
          "  list    List the entries, the most recently used first\n"
          "  verify  Check every entry, and fail if one is bad\n"
          "  prune   Remove bad entries, leftovers, and what exceeds CLWRAP_CACHE_MAX_SIZE\n"
          "  clear   Remove every entry",
          NULL, NULL, &operands))
    return STATUS_USAGE;
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_strv_length (operands) == 1 && g_str_equal (operands[0], actions[i].name))
      return run_action (i);
  return command_usage_error ("give one of stats, list, verify, prune and clear");
}
