/* The search order for headers.  This is the only place that looks for files; the driver never
 * does. */
#include "source/finder.h"

#include <sys/stat.h>

#include "base/error.h"
#include "program-cache/file.h"
#include "source/own-headers.h"

static void
input_free (gpointer data)
{
  ClwrapInput *input = data;

  clwrap_source_file_free (input->file);
  g_hash_table_unref (input->found);
  g_free (input->dir);
  g_free (input->path);
  g_free (input);
}

ClwrapFinder *
clwrap_finder_new (ClwrapBuildOptions *options, ClwrapDialect dialect)
{
  ClwrapFinder *finder = g_new0 (ClwrapFinder, 1);

  finder->options = clwrap_build_options_ref (options);
  finder->dialect = dialect;
  finder->inputs = g_ptr_array_new_with_free_func (input_free);
  finder->by_place = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  finder->numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return finder;
}

void
clwrap_finder_free (ClwrapFinder *finder)
{
  clwrap_build_options_unref (finder->options);
  g_ptr_array_unref (finder->inputs);
  g_hash_table_unref (finder->by_place);
  g_hash_table_unref (finder->numbers);
  g_free (finder);
}

/* Inputs of one identity are one file to #pragma once.  NULL is unlike any other. */
static ClwrapInput *
add_input (ClwrapFinder *finder, ClwrapSourceFile *file, const char *path, const char *identity)
{
  gpointer number = identity != NULL ? g_hash_table_lookup (finder->numbers, identity) : NULL;
  ClwrapInput *input;

  if (file == NULL)
    return NULL;
  input = g_new0 (ClwrapInput, 1);
  g_ptr_array_add (finder->inputs, input);
  if (number == NULL)
    number = GUINT_TO_POINTER (finder->inputs->len);
  if (identity != NULL)
    g_hash_table_insert (finder->numbers, g_strdup (identity), number);
  input->file = file;
  input->dir = g_path_get_dirname (path);
  input->is_file = identity != NULL;
  input->path = g_strdup (path);
  input->number = GPOINTER_TO_UINT (number);
  input->found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  finder->words |= file->words;
  return input;
}

/* A text that is the same for all the paths of one file or directory. */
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

static ClwrapSourceFile *
read_file (const ClwrapFinder *finder, const char *path, GBytes *supplied, GError **error)
{
  g_autoptr (GBytes) bytes = supplied != NULL
                                 ? g_bytes_ref (supplied)
                                 : clwrap_file_read (path, CLWRAP_MAX_SOURCE_SIZE, NULL, error);
  const char *data;
  gsize length;

  if (bytes == NULL)
    return NULL;
  data = g_bytes_get_data (bytes, &length);
  return clwrap_source_file_new (path, data != NULL ? data : "", length, finder->dialect, error);
}

/* A file is one input for each directory that it is reached in: through a link in another one, it
 * can include other headers. */
static ClwrapInput *
open_file (ClwrapFinder *finder, const char *path, GError **error)
{
  g_autoptr (GBytes) supplied = clwrap_build_options_dup_file (finder->options, path);
  g_autofree char *dir = g_path_get_dirname (path);
  g_autofree char *identity =
      supplied != NULL ? g_strdup_printf ("%p", (gpointer) supplied) : identify (path);
  g_autofree char *where = finder->keeps_paths ? clwrap_path_simplify (path)
                           : supplied != NULL  ? clwrap_path_simplify (dir)
                                               : identify (dir);
  g_autofree char *place = g_strconcat ("file ", identity, " in ", where, NULL);
  ClwrapInput *input = g_hash_table_lookup (finder->by_place, place);

  if (input == NULL
      && (input = add_input (finder, read_file (finder, path, supplied, error), path, identity))
             != NULL)
    g_hash_table_insert (finder->by_place, g_steal_pointer (&place), input);
  return input;
}

ClwrapInput *
clwrap_finder_add (ClwrapFinder *finder, const char *name, const char *text, GError **error)
{
  if (text == NULL)
    return open_file (finder, name, error);
  return add_input (finder,
                    clwrap_source_file_new (name, text, strnlen (text, CLWRAP_MAX_SOURCE_SIZE + 1),
                                            finder->dialect, error),
                    name, NULL);
}

static ClwrapInput *
open_header (ClwrapFinder *finder, const char *name, GError **error)
{
  g_autofree char *place = g_canonicalize_filename (name, "/");
  ClwrapInput *input = g_hash_table_lookup (finder->by_place, place);
  const char *text = clwrap_build_options_find_header (finder->options, name);

  if (text == NULL)
    text = clwrap_own_header_find (name);
  if (input == NULL && (input = clwrap_finder_add (finder, name, text, error)) != NULL)
    g_hash_table_insert (finder->by_place, g_steal_pointer (&place), input);
  return input;
}

static char *
join (const char *dir, const char *name)
{
  return g_str_equal (dir, ".") || g_path_is_absolute (name) ? g_strdup (name)
                                                             : g_build_filename (dir, name, NULL);
}

/* Where a header lies. */
typedef struct
{
  char *path; /* NULL if it was not found */
  gboolean is_file;
  guint next_place;
} Location;

static gboolean
look_in_memory (const ClwrapFinder *finder, const char *dir, const char *name, Location *location)
{
  g_autofree char *path =
      g_hash_table_size (finder->options->headers) > 0 ? join (dir, name) : NULL;

  if (path != NULL && clwrap_build_options_find_header (finder->options, path) != NULL)
    location->path = g_steal_pointer (&path);
  return location->path != NULL;
}

/* Which files a search considers. */
typedef enum
{
  SUPPLIED_FILES,
  FILES_ON_DISK,
} Files;

static gboolean
look_for_file (const ClwrapFinder *finder, Files files, const char *dir, const char *name,
               Location *location)
{
  g_autofree char *path = join (dir, name);
  g_autoptr (GBytes) supplied =
      files == SUPPLIED_FILES ? clwrap_build_options_dup_file (finder->options, path) : NULL;
  struct stat info;

  location->is_file = files == SUPPLIED_FILES ? supplied != NULL
                                              : stat (path, &info) == 0 && !S_ISDIR (info.st_mode);
  if (location->is_file)
    location->path = g_steal_pointer (&path);
  return location->is_file;
}

/* Drivers look in the current directory, and kernels have come to rely on it. */
static const char *
dir_of_place (const ClwrapFinder *finder, guint place)
{
  const GPtrArray *dirs = finder->options->include_dirs;

  return place <= dirs->len ? dirs->pdata[place - 1] : ".";
}

/* A directory that is given twice counts only where it first stands. */
static gboolean
repeats_a_place (const ClwrapFinder *finder, guint place)
{
  g_autofree char *identity = identify (dir_of_place (finder, place));

  for (guint earlier = 1; earlier < place; earlier++)
    {
      g_autofree char *other = identify (dir_of_place (finder, earlier));

      if (g_str_equal (identity, other))
        return TRUE;
    }
  return FALSE;
}

static Location
search_among (const ClwrapFinder *finder, Files files, const ClwrapInput *from, const char *header,
              guint first)
{
  g_autofree char *name = g_strndup (header + 1, strlen (header) - 2);
  gboolean beside = header[0] == '"';
  Location location = { .next_place = CLWRAP_FIRST_PLACE };

  if (first == CLWRAP_FIRST_PLACE)
    {
      if ((beside && !from->is_file && look_in_memory (finder, from->dir, name, &location))
          || look_in_memory (finder, ".", name, &location))
        return (Location){ location.path, FALSE, 1 };
      if (clwrap_own_header_find (name) != NULL)
        return (Location){ g_steal_pointer (&name), FALSE, 1 };
      if (beside && from->is_file && look_for_file (finder, files, from->dir, name, &location))
        return (Location){ location.path, TRUE,
                           g_path_is_absolute (name) ? CLWRAP_FIRST_PLACE
                                                     : CLWRAP_INCLUDERS_PLACE };
    }
  for (guint place = MAX (first, 1); place <= finder->options->include_dirs->len + 1; place++)
    {
      const char *dir = dir_of_place (finder, place);

      if (!look_for_file (finder, files, dir, name, &location)
          && (g_str_equal (dir, ".") || !look_in_memory (finder, dir, name, &location)))
        continue;
      if (g_path_is_absolute (name))
        break;
      location.next_place = place + 1;
      if (first == CLWRAP_FIRST_PLACE || !repeats_a_place (finder, place))
        break;
      g_clear_pointer (&location.path, g_free);
    }
  return location;
}

/* A stray file in the user's directory must not replace one that a program carries with it. */
static Location
search (const ClwrapFinder *finder, const ClwrapInput *from, const char *header, guint first)
{
  Location location = { 0 };

  if (g_hash_table_size (finder->options->files) > 0)
    location = search_among (finder, SUPPLIED_FILES, from, header, first);
  return location.path != NULL ? location
                               : search_among (finder, FILES_ON_DISK, from, header, first);
}

ClwrapFound
clwrap_finder_find (ClwrapFinder *finder, ClwrapInput *from, const char *header, guint place,
                    GError **error)
{
  g_autofree char *key = g_strdup_printf ("%u%s", place, header);
  const ClwrapFound *known = g_hash_table_lookup (from->found, key);
  ClwrapFound found = { 0 };
  Location location;

  if (known != NULL)
    return *known;
  location = search (finder, from, header, place);
  if (location.path == NULL)
    {
      g_autofree char *shown = g_utf8_make_valid (header + 1, (gssize) strlen (header) - 2);

      clwrap_set_error (error, CLWRAP_ERROR_NOT_FOUND, "'%s' file not found%s", shown,
                        strchr (header, '\\') != NULL ? "; separate directories with /" : "");
      return found;
    }
  found.input = (location.is_file ? open_file : open_header) (finder, location.path, error);
  found.next_place = location.next_place;
  if (found.input != NULL)
    g_hash_table_insert (from->found, g_steal_pointer (&key), g_memdup2 (&found, sizeof found));
  g_free (location.path);
  return found;
}

char *
clwrap_finder_locate (ClwrapFinder *finder, ClwrapInput *from, const char *header)
{
  Location location = search (finder, from, header, CLWRAP_FIRST_PLACE);
  g_autofree char *path = location.path;
  g_autofree char *here = g_get_current_dir ();

  return path != NULL && location.is_file ? join (here, path) : NULL;
}
