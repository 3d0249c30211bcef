/* Finds the files for `clwrap embed`.  The device and the defines are not known yet, so it follows
 * the includes of every branch. */
#include "base/error.h"
#include "embed.h"
#include "program-cache/file.h"
#include "program/spirv.h"
#include "source/source.h"

typedef struct
{
  ClwrapFinder *finder;
  GArray *visits;      /* ClwrapFound; each is a way in which a file can be reached */
  GHashTable *visited; /* those, as text */
  GHashTable *names;   /* the header names that macros are defined as */
  GString *warnings;
} Walk;

static void
visit (Walk *walk, ClwrapFound found)
{
  char *key = g_strdup_printf ("%p %u", (gpointer) found.input, found.next_place);

  if (g_hash_table_add (walk->visited, key) && found.input->is_file)
    g_array_append_val (walk->visits, found);
}

/* A header that is missing or unreadable fails only the builds that reach it. */
static void
follow (Walk *walk, ClwrapFound from, const char *operand, gboolean is_next)
{
  g_autofree char *header = clwrap_header_name_dup (operand);
  g_autoptr (GError) error = NULL;
  ClwrapFound found;

  if (header == NULL)
    return;
  found = clwrap_finder_find (walk->finder, from.input, header,
                              is_next ? from.next_place : CLWRAP_FIRST_PLACE, &error);
  if (found.next_place == CLWRAP_INCLUDERS_PLACE)
    found.next_place = from.next_place;
  if (found.input != NULL)
    visit (walk, found);
  else if (error->code != CLWRAP_ERROR_NOT_FOUND)
    g_string_append_printf (walk->warnings, "warning: not embedded: %s\n", error->message);
}

/* A header must be there for __has_include to find it, even if nothing includes it. */
static void
follow_questions (Walk *walk, ClwrapFound from, const char *text)
{
  for (const char *p = text; *p != '\0'; p += clwrap_token_length (p))
    {
      const char *next = clwrap_skip_word (p, "__has_include_next");
      const char *call = next != NULL ? next : clwrap_skip_word (p, "__has_include");

      if (call != NULL && *call == '(')
        follow (walk, from, clwrap_skip_space (call + 1), next != NULL);
    }
}

static void
note_name (Walk *walk, const char *definition)
{
  const char *value = clwrap_skip_space (definition + clwrap_identifier_length (definition));

  if (*value != '\0' && value[clwrap_header_name_length (value)] == '\0')
    g_hash_table_add (walk->names, (gpointer) value);
}

static void
follow_directives (Walk *walk, ClwrapFound from)
{
  const GArray *items = from.input->file->directives->items;

  for (guint i = 0; i < items->len; i++)
    {
      const ClwrapDirective *directive = &g_array_index (items, ClwrapDirective, i);
      gboolean is_next = directive->kind == CLWRAP_DIRECTIVE_INCLUDE_NEXT;
      g_autoptr (GList) names = NULL;

      if (directive->kind == CLWRAP_DIRECTIVE_DEFINE)
        note_name (walk, directive->operand);
      if (!is_next && directive->kind != CLWRAP_DIRECTIVE_INCLUDE
          && directive->kind != CLWRAP_DIRECTIVE_IMPORT)
        follow_questions (walk, from, directive->operand);
      else if (clwrap_header_name_length (directive->operand) > 0)
        follow (walk, from, directive->operand, is_next);
      else
        names = g_list_sort (g_hash_table_get_keys (walk->names), (GCompareFunc) strcmp);
      for (const GList *name = names; name != NULL; name = name->next)
        follow (walk, from, name->data, is_next);
    }
}

/* A name that turns up late may serve an include that was passed early. */
static void
follow_all (Walk *walk)
{
  gsize warned = walk->warnings->len;
  guint n_names;

  do
    {
      n_names = g_hash_table_size (walk->names);
      g_string_truncate (walk->warnings, warned);
      for (guint i = 0; i < walk->visits->len; i++)
        follow_directives (walk, g_array_index (walk->visits, ClwrapFound, i));
    }
  while (g_hash_table_size (walk->names) > n_names);
}

/* Reads a source as a build without defines would.  That finds its mistakes, and the headers whose
 * names are pasted together. */
static gboolean
start_at (Walk *walk, const char *path, GError **error)
{
  g_autoptr (ClwrapSource) source = clwrap_source_new (&path, NULL, 1, walk->finder->options,
                                                       &(ClwrapReading){ .survey = TRUE }, error);
  const ClwrapSplice *splice;

  if (source == NULL)
    return FALSE;
  splice = source->splice;
  for (guint i = 0; i < splice->doubts->len; i++)
    {
      const ClwrapDoubt *doubt = &g_array_index (splice->doubts, ClwrapDoubt, i);

      g_string_append_printf (walk->warnings,
                              "%s:%u: warning: %s; name any file that it may need as a FILE\n",
                              doubt->input->file->name, doubt->line, doubt->reason);
    }
  for (guint i = 0; i < splice->finder->inputs->len; i++)
    {
      const ClwrapInput *read = splice->finder->inputs->pdata[i];
      ClwrapInput *input;

      if (!read->is_file)
        continue;
      if ((input = clwrap_finder_add (walk->finder, read->path, NULL, error)) == NULL)
        return FALSE;
      visit (walk, (ClwrapFound){ input, CLWRAP_FIRST_PLACE });
    }
  return TRUE;
}

static gboolean
check_embeddable (const ClwrapSourceFile *file, GError **error)
{
  for (guint i = 0; i < file->directives->items->len; i++)
    {
      const ClwrapDirective *directive =
          &g_array_index (file->directives->items, ClwrapDirective, i);

      if (directive->kind == CLWRAP_DIRECTIVE_EMBED
          || directive->kind == CLWRAP_DIRECTIVE_DEPENDENCY)
        return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                            "%s:%u: the driver reads this file itself, so it cannot be embedded",
                            file->name, directive->line);
    }
  return TRUE;
}

static void
embedded_file_clear (gpointer data)
{
  EmbeddedFile *file = data;

  g_free (file->path);
  g_bytes_unref (file->contents);
}

/* by_identity and by_path hold one more than an index in files. */
typedef struct
{
  GArray *files;
  GHashTable *by_identity;
  GHashTable *by_path;
} Collection;

static gboolean
add_file (Collection *all, const char *path, GError **error)
{
  struct stat info;
  g_autoptr (GBytes) contents = clwrap_file_read (path, CLWRAP_MAX_SOURCE_SIZE, &info, error);
  g_autofree char *simple = clwrap_path_simplify (path);
  g_autofree char *identity = NULL;
  guint same_path = GPOINTER_TO_UINT (g_hash_table_lookup (all->by_path, simple)), first;

  if (contents == NULL)
    return FALSE;
  identity = g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, (guint64) info.st_dev,
                              (guint64) info.st_ino);
  if ((first = GPOINTER_TO_UINT (g_hash_table_lookup (all->by_identity, identity))) == 0)
    g_hash_table_insert (all->by_identity, g_steal_pointer (&identity),
                         GUINT_TO_POINTER (first = all->files->len + 1));
  if (same_path != 0)
    return g_array_index (all->files, EmbeddedFile, same_path - 1).first == first - 1
           || clwrap_file_fail (error, "embed", path,
                                "its .. leads out of a link, to another file than it seems to");
  g_hash_table_insert (all->by_path, simple, GUINT_TO_POINTER (all->files->len + 1));
  g_array_append_vals (
      all->files,
      &(EmbeddedFile){ g_steal_pointer (&simple), g_steal_pointer (&contents), first - 1 }, 1);
  return TRUE;
}

GArray *
embed_collect_files (const char *const *sources, ClwrapBuildOptions *options, GString *warnings,
                     GError **error)
{
  g_autoptr (ClwrapFinder) finder = clwrap_finder_new (options, CLWRAP_DIALECT_C);
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (ClwrapFound));
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (EmbeddedFile));
  g_autoptr (GHashTable) by_identity =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  Walk walk = { finder, visits, visited, names, warnings };
  Collection all = { files, by_identity, by_path };

  finder->keeps_paths = TRUE;
  g_array_set_clear_func (files, embedded_file_clear);
  for (const char *const *source = sources; *source != NULL; source++)
    {
      guint before = files->len;

      if (!add_file (&all, *source, error)
          || (files->len > before
              && !clwrap_spirv_detect (g_array_index (files, EmbeddedFile, before).contents)
              && !start_at (&walk, *source, error)))
        return NULL;
    }
  follow_all (&walk);
  for (guint i = 0; i < finder->inputs->len; i++)
    {
      const ClwrapInput *input = finder->inputs->pdata[i];

      if (input->is_file
          && (!check_embeddable (input->file, error) || !add_file (&all, input->path, error)))
        return NULL;
    }
  return g_steal_pointer (&files);
}
