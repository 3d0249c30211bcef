#include "source/source.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "source/precision.h"
#include "source/splice.h"

void
clwrap_source_free (ClwrapSource *source)
{
  for (guint i = 0; i < source->open_dirs->len; i++)
    close (g_array_index (source->open_dirs, int, i));
  g_array_unref (source->open_dirs);
  g_array_unref (source->spans);
  g_ptr_array_unref (source->names);
  clwrap_finder_free (source->finder);
  g_string_free (source->text, TRUE);
  g_string_free (source->flags, TRUE);
  g_bytes_unref (source->module);
  g_free (source->digest);
  g_free (source->unknown);
  g_free (source->name);
  g_free (source);
}

/* The first of the driver's flags that matches one of the patterns, or NULL. */
static char *
find_flag (const ClwrapSource *source, const char *const *patterns)
{
  g_autofree char *valid = g_utf8_make_valid (source->flags->str, -1);
  g_auto (GStrv) flags = g_strsplit_set (valid, " \"", -1);

  for (char **flag = flags; *flag != NULL; flag++)
    for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
      if (g_pattern_match_simple (*pattern, *flag))
        return g_strdup (*flag);
  return NULL;
}

static void
note_unknown_inputs (ClwrapSource *source, GPtrArray *driver_dirs)
{
  static const char *const reading[] = { "-include*", "--include*", "-imacros*", "@*", NULL };
  g_autofree char *flag = find_flag (source, reading);

  if (source->unknown == NULL && flag != NULL)
    source->unknown = g_strdup_printf ("the flag %s makes the driver read files", flag);
  for (guint i = 0; i < source->finder->inputs->len; i++)
    {
      const ClwrapInput *input = source->finder->inputs->pdata[i];

      if (input->file->unknown != NULL && input->on_disk)
        g_ptr_array_add (driver_dirs, input->dir);
      if (input->file->unknown != NULL && source->unknown == NULL)
        source->unknown =
            g_strdup_printf ("%s:%u: with %s, the same text can give another result",
                             input->file->name, input->file->unknown_line, input->file->unknown);
    }
}

/* Lets the driver find the headers that the library could not. */
static void
hand_over (ClwrapSource *source, GPtrArray *dirs)
{
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *nonce = g_uuid_string_random ();

  g_ptr_array_extend (dirs, source->finder->options->include_dirs, NULL, NULL);
  for (guint i = 0; i < dirs->len; i++)
    {
      const char *dir = dirs->pdata[i];
      int fd;

      if (!g_hash_table_add (done, dirs->pdata[i]))
        continue;
      /* No way of quoting a space works in every driver. */
      if (strpbrk (dir, " \t\n\"'\\") == NULL)
        g_string_append_printf (source->flags, "-I%s ", dir);
      else if ((fd = open (dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
        {
          g_array_append_val (source->open_dirs, fd);
          g_string_append_printf (source->flags, "-I/proc/self/fd/%d ", fd);
        }
    }
  /* NVIDIA's own cache goes by the text alone, and would be stale. */
  g_string_append_printf (source->text, "/* %s */\n", nonce);
}

static gboolean
names_matter (const ClwrapSource *source)
{
  static const char *const debugging[] = { "-g", "-gline*", "-nv-line-info", NULL };
  g_autofree char *flag = find_flag (source, debugging);

  for (guint i = 0; i < source->finder->inputs->len; i++)
    if (((ClwrapInput *) source->finder->inputs->pdata[i])->file->uses_own_name)
      return TRUE;
  return flag != NULL;
}

static gboolean
add_root (ClwrapSource *source, GPtrArray *roots, const char *name, const char *text,
          GError **error)
{
  ClwrapInput *input = clwrap_finder_add (source->finder, name, text, error);

  g_ptr_array_add (roots, input);
  return input != NULL;
}

static gboolean
resolve (ClwrapSource *source, const char *const *names, const char *const *texts, gsize count,
         GError **error)
{
  const ClwrapBuildOptions *options = source->finder->options;
  g_autoptr (GPtrArray) roots = g_ptr_array_new ();
  g_autoptr (GPtrArray) driver_dirs = g_ptr_array_new ();

  if (!add_root (source, roots, "<options>", options->prelude->str, error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    if (!add_root (source, roots, names[i], texts != NULL ? texts[i] : NULL, error))
      return FALSE;

  /* Whether names matter is known only once every header has been read. */
  if (!clwrap_splice (source, roots, driver_dirs, error))
    return FALSE;
  source->real_names = names_matter (source);
  if (source->real_names && !clwrap_splice (source, roots, driver_dirs, error))
    return FALSE;
  note_unknown_inputs (source, driver_dirs);
  if (source->unknown != NULL)
    hand_over (source, driver_dirs);
  return TRUE;
}

static ClwrapSource *
source_new_empty (const char *name, ClwrapBuildOptions *options, GError **error)
{
  g_autoptr (ClwrapBuildOptions) snapshot = clwrap_build_options_copy (options);
  ClwrapSource *source;

  if (snapshot->problem != NULL)
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID, "%s", snapshot->problem);
      return NULL;
    }
  source = g_new0 (ClwrapSource, 1);
  clwrap_precision_apply (snapshot);
  source->name = g_utf8_make_valid (name, -1);
  source->text = g_string_new (NULL);
  source->flags = g_string_new (snapshot->flags->str);
  source->finder = clwrap_finder_new (snapshot);
  source->names = g_ptr_array_new_with_free_func (g_free);
  source->spans = g_array_new (FALSE, FALSE, sizeof (ClwrapSpan));
  source->open_dirs = g_array_new (FALSE, FALSE, sizeof (int));
  return source;
}

static void
set_digest (ClwrapSource *source, gconstpointer code, gsize size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) source->flags->str,
                     (gssize) source->flags->len + 1);
  g_checksum_update (checksum, code, (gssize) size);
  source->digest = g_strdup (g_checksum_get_string (checksum));
}

ClwrapSource *
clwrap_source_new (const char *const *names, const char *const *texts, gsize count,
                   ClwrapBuildOptions *options, gboolean cautious, GError **error)
{
  g_autoptr (ClwrapSource) source =
      source_new_empty (count > 0 ? names[count - 1] : "<source>", options, error);

  if (source == NULL)
    return NULL;
  source->cautious = cautious;
  if (!resolve (source, names, texts, count, error))
    return NULL;
  set_digest (source, source->text->str, source->text->len);
  return g_steal_pointer (&source);
}

ClwrapSource *
clwrap_source_new_module (const char *name, GBytes *module, ClwrapBuildOptions *options,
                          GError **error)
{
  g_autoptr (ClwrapSource) source = source_new_empty (name, options, error);

  if (source == NULL)
    return NULL;
  if (source->finder->options->prelude->len > 0)
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                        "%s is SPIR-V, which is compiled already; defines cannot change it",
                        source->name);
      return NULL;
    }
  source->module = g_bytes_ref (module);
  set_digest (source, g_bytes_get_data (module, NULL), g_bytes_get_size (module));
  return g_steal_pointer (&source);
}
