#include "source/finder.h"

#include <sys/stat.h>

#include "base/error.h"

static void
input_free (gpointer data)
{
  ClwrapInput *input = data;

  clwrap_source_file_free (input->file);
  g_hash_table_unref (input->found);
  g_free (input->dir);
  g_free (input->once);
  g_free (input);
}

ClwrapFinder *
clwrap_finder_new (ClwrapBuildOptions *options)
{
  ClwrapFinder *finder = g_new0 (ClwrapFinder, 1);

  finder->options = clwrap_build_options_ref (options);
  finder->inputs = g_ptr_array_new_with_free_func (input_free);
  finder->by_place = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  finder->once_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return finder;
}

void
clwrap_finder_free (ClwrapFinder *finder)
{
  clwrap_build_options_unref (finder->options);
  g_ptr_array_unref (finder->inputs);
  g_hash_table_unref (finder->by_place);
  g_hash_table_unref (finder->once_numbers);
  g_free (finder);
}

/* Inputs of one identity are one file to #pragma once.  NULL is unlike any other. */
static ClwrapInput *
add_input (ClwrapFinder *finder, ClwrapSourceFile *file, const char *path, const char *identity)
{
  gpointer number = identity != NULL ? g_hash_table_lookup (finder->once_numbers, identity) : NULL;
  ClwrapInput *input;

  if (file == NULL)
    return NULL;
  input = g_new0 (ClwrapInput, 1);
  g_ptr_array_add (finder->inputs, input);
  if (number == NULL)
    number = GUINT_TO_POINTER (finder->inputs->len);
  if (identity != NULL)
    g_hash_table_insert (finder->once_numbers, g_strdup (identity), number);
  input->file = file;
  input->dir = g_path_get_dirname (path);
  input->on_disk = identity != NULL;
  input->once = g_strdup_printf ("CLWRAP_ONCE_%u", GPOINTER_TO_UINT (number));
  input->found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return input;
}

static char *
identify (const char *path)
{
  struct stat info = { 0 };

  /* Reading the file reports the failure. */
  if (stat (path, &info) != 0)
    return g_strdup (path);
  return g_strdup_printf ("%" G_GINT64_MODIFIER "x:%" G_GINT64_MODIFIER "x", (guint64) info.st_dev,
                          (guint64) info.st_ino);
}

/* Through a link in another directory, the same file can include other headers. */
static ClwrapInput *
open_file (ClwrapFinder *finder, const char *path, GError **error)
{
  g_autofree char *dir = g_path_get_dirname (path);
  g_autofree char *identity = identify (path);
  g_autofree char *dir_identity = identify (dir);
  g_autofree char *place = g_strconcat ("file ", identity, " in ", dir_identity, NULL);
  ClwrapInput *input = g_hash_table_lookup (finder->by_place, place);

  if (input == NULL
      && (input = add_input (finder, clwrap_source_file_read (path, error), path, identity))
             != NULL)
    g_hash_table_insert (finder->by_place, g_steal_pointer (&place), input);
  return input;
}

ClwrapInput *
clwrap_finder_add (ClwrapFinder *finder, const char *name, const char *text, GError **error)
{
  if (text == NULL)
    return open_file (finder, name, error);
  return add_input (
      finder,
      clwrap_source_file_new (name, text, strnlen (text, CLWRAP_MAX_SOURCE_SIZE + 1), error), name,
      NULL);
}

static ClwrapInput *
open_header (ClwrapFinder *finder, const char *name, GError **error)
{
  g_autofree char *place = g_canonicalize_filename (name, "/");
  ClwrapInput *input = g_hash_table_lookup (finder->by_place, place);

  if (input == NULL
      && (input = clwrap_finder_add (
              finder, name, clwrap_build_options_find_header (finder->options, name), error))
             != NULL)
    g_hash_table_insert (finder->by_place, g_steal_pointer (&place), input);
  return input;
}

static char *
join (const char *dir, const char *name)
{
  return g_str_equal (dir, ".") || g_path_is_absolute (name) ? g_strdup (name)
                                                             : g_build_filename (dir, name, NULL);
}

static ClwrapInput *
search (ClwrapFinder *finder, ClwrapInput *from, const char *name, gboolean quoted, GError **error)
{
  g_autoptr (GPtrArray) dirs = g_ptr_array_new ();
  g_autofree char *beside = join (from->dir, name);
  g_autofree char *shown = NULL;

  if (quoted && !from->on_disk
      && clwrap_build_options_find_header (finder->options, beside) != NULL)
    return open_header (finder, beside, error);
  if (clwrap_build_options_find_header (finder->options, name) != NULL)
    return open_header (finder, name, error);

  /* Drivers look in the current directory, and kernels have come to rely on it. */
  if (quoted && from->on_disk)
    g_ptr_array_add (dirs, from->dir);
  g_ptr_array_extend (dirs, finder->options->include_dirs, NULL, NULL);
  g_ptr_array_add (dirs, ".");
  for (guint i = 0; i < dirs->len; i++)
    {
      g_autofree char *path = join (dirs->pdata[i], name);
      struct stat info;

      if (stat (path, &info) == 0 && !S_ISDIR (info.st_mode))
        return open_file (finder, path, error);
    }
  shown = g_utf8_make_valid (name, -1);
  clwrap_set_error (error, CLWRAP_ERROR_NOT_FOUND, "'%s' file not found%s", shown,
                    strchr (name, '\\') != NULL ? "; separate directories with /" : "");
  return NULL;
}

ClwrapInput *
clwrap_finder_find (ClwrapFinder *finder, ClwrapInput *from, const char *header, GError **error)
{
  ClwrapInput *input = g_hash_table_lookup (from->found, header);
  g_autofree char *name = g_strndup (header + 1, strlen (header) - 2);

  if (input == NULL && (input = search (finder, from, name, header[0] == '"', error)) != NULL)
    g_hash_table_insert (from->found, g_strdup (header), input);
  return input;
}
