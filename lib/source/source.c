/* Makes a ClwrapSource from the caller's arguments, and decides whether it can be cached.  It reads
 * files through the splice. */
#include "source/source.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "source/call-graph.h"
#include "source/precision.h"
#include "source/question.h"

static void
close_dirs (ClwrapSource *source)
{
  for (guint i = 0; i < source->open_dirs->len; i++)
    close (g_array_index (source->open_dirs, int, i));
  g_array_set_size (source->open_dirs, 0);
}

static void
source_clear (gpointer data)
{
  ClwrapSource *source = data;

  close_dirs (source);
  g_array_unref (source->open_dirs);
  g_clear_pointer (&source->splice, clwrap_splice_free);
  g_clear_pointer (&source->parts, g_ptr_array_unref);
  g_bytes_unref (source->module);
  clwrap_build_options_unref (source->options);
  g_string_free (source->flags, TRUE);
  g_free (source->digest);
  g_free (source->unknown);
  g_free (source->name);
}

ClwrapSource *
clwrap_source_ref (ClwrapSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

void
clwrap_source_unref (ClwrapSource *source)
{
  g_atomic_rc_box_release_full (source, source_clear);
}

/* The first of the driver's flags that matches one of the patterns, or NULL. */
static char *
find_flag (const ClwrapSource *source, const char *const *patterns)
{
  g_autofree char *valid = g_utf8_make_valid (source->options->flags->str, -1);
  g_auto (GStrv) flags = g_strsplit_set (valid, " \",", -1);

  for (char **flag = flags; *flag != NULL; flag++)
    for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
      if (g_pattern_match_simple (*pattern, *flag))
        return g_strdup (*flag);
  return NULL;
}

static gboolean
has_flag (const ClwrapSource *source, const char *const *patterns)
{
  g_autofree char *flag = find_flag (source, patterns);

  return flag != NULL;
}

/* Lets the driver find what a flag makes it read. */
static void
pass_include_dirs (ClwrapSource *source)
{
  const GPtrArray *dirs = source->options->include_dirs;

  for (guint i = 0; i < dirs->len; i++)
    {
      const char *dir = dirs->pdata[i];
      int fd;

      /* No way of quoting a space works in every driver. */
      if (strpbrk (dir, " \t\n\"'\\") == NULL)
        g_string_append_printf (source->flags, "-I%s ", dir);
      else if ((fd = open (dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
        {
          g_array_append_val (source->open_dirs, fd);
          g_string_append_printf (source->flags, "-I/proc/self/fd/%d ", fd);
        }
    }
}

/* Why the result may change though the digest does not, or NULL. */
static char *
find_unknown (ClwrapSource *source)
{
  static const char *const reading[] = { "-include*", "--include*", "-imacros*", "--imacros*",
                                         "@*",        "-mlink-*",   NULL };
  const ClwrapSplice *splice = source->splice;
  g_autofree char *flag = find_flag (source, reading);

  source->incomplete = flag != NULL || (splice->finder->words & CLWRAP_WORD_READS);
  if (source->incomplete)
    pass_include_dirs (source);
  for (guint i = 0; i < splice->doubts->len; i++)
    {
      const ClwrapDoubt *doubt = &g_array_index (splice->doubts, ClwrapDoubt, i);

      source->incomplete |= doubt->asked;
      if (doubt->asked)
        return g_strdup_printf ("%s:%u: %s", doubt->input->file->name, doubt->line, doubt->reason);
    }
  if (flag != NULL)
    return g_strdup_printf ("the flag %s makes the driver read files", flag);
  for (guint i = 0; i < splice->finder->inputs->len; i++)
    {
      const ClwrapSourceFile *file = ((ClwrapInput *) splice->finder->inputs->pdata[i])->file;

      if (file->directives->changing != NULL)
        return g_strdup_printf ("%s:%u: with %s, the same text can give another result", file->name,
                                file->directives->changing_line, file->directives->changing);
    }
  return (splice->words | splice->finder->words) & (CLWRAP_WORD_TIME | CLWRAP_WORD_READS)
             ? g_strdup ("its macros may spell a word such as __TIME__")
             : NULL;
}

static void
set_digest (ClwrapSource *source, gconstpointer code, gsize size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  const GString *flags = source->options->flags;

  g_checksum_update (checksum, (const guchar *) flags->str, (gssize) flags->len + 1);
  g_checksum_update (checksum, code, (gssize) size);
  g_free (source->digest);
  source->digest = g_strdup (g_checksum_get_string (checksum));
}

/* NVIDIA's own cache goes by the text alone, and would be stale. */
static void
make_text_unique (ClwrapSource *source)
{
  g_autoptr (GRand) random = g_rand_new ();

  g_string_append (source->text, "/* ");
  for (guint i = 0; i < 4; i++)
    g_string_append_printf (source->text, "%08x", g_rand_int (random));
  g_string_append (source->text, " */\n");
}

/* A cycle of includes that only the compiler's macros end has no end for the library.  With
 * CLWRAP_TRUST_NOTHING, the caller has a cheaper way to try first. */
static gboolean
run_splice (ClwrapSplice *splice, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (clwrap_splice_run (splice, &failure))
    return TRUE;
  if (failure->code != CLWRAP_ERROR_LIMIT || !splice->has_cycles || splice->asks_about_cycles
      || splice->reading.trust == CLWRAP_TRUST_NOTHING)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  splice->asks_about_cycles = TRUE;
  g_hash_table_remove_all (splice->answers);
  return clwrap_splice_run (splice, error);
}

static gboolean
join (ClwrapSource *source, GError **error)
{
  source->text = NULL;
  if (!run_splice (source->splice, error))
    return FALSE;
  source->text = source->splice->joined->text;
  set_digest (source, source->text->str, source->text->len);
  close_dirs (source);
  g_string_assign (source->flags, source->options->flags->str);
  g_free (source->unknown);
  if ((source->unknown = find_unknown (source)) != NULL)
    make_text_unique (source);
  return TRUE;
}

static ClwrapSplice *
new_splice (const ClwrapSource *source, const ClwrapReading *reading)
{
  static const char *const debugging[] = { "-g", "-gline*", "-nv-line-info", NULL };
  ClwrapSplice *splice =
      clwrap_splice_new (clwrap_finder_new (source->options, source->dialect), reading);

  if (has_flag (source, debugging))
    splice->words = CLWRAP_WORD_FILE;
  return splice;
}

static gboolean
add_root (ClwrapSplice *splice, const char *name, const char *text, GError **error)
{
  ClwrapInput *input = clwrap_finder_add (splice->finder, name, text, error);

  g_ptr_array_add (splice->roots, input);
  return input != NULL;
}

/* Reads the files afresh, since the order of their first use shows in the text. */
static gboolean
join_again (ClwrapSource *source, ClwrapTrust trust, gboolean asks_about_cycles, GError **error)
{
  g_autoptr (ClwrapSplice) old = source->splice;

  source->splice = new_splice (source, &(ClwrapReading){ .trust = trust });
  source->splice->asks_about_cycles = asks_about_cycles;
  source->text = NULL;
  for (guint i = 0; i < old->roots->len; i++)
    {
      const ClwrapInput *root = old->roots->pdata[i];

      if (!add_root (source->splice, root->path, root->is_file ? NULL : root->file->text, error))
        return FALSE;
    }
  return join (source, error);
}

gboolean
clwrap_source_revise (ClwrapSource *source, const char *log, GError **error)
{
  ClwrapSplice *splice = source->splice;
  g_autoptr (GError) failure = NULL;
  g_autofree char *answer = NULL;
  guint number = 0;

  if (splice == NULL)
    return FALSE;
  if (strstr (log, CLWRAP_MISJUDGED) != NULL && splice->reading.trust == CLWRAP_TRUST_NAMES)
    {
      if (join_again (source, CLWRAP_TRUST_NOTHING, FALSE, &failure))
        return TRUE;
      /* Guarded headers that include each other grow without bound if no guard is trusted. */
      if (failure->code == CLWRAP_ERROR_LIMIT && source->splice->joined != NULL)
        return join_again (source, CLWRAP_TRUST_GUARDS, FALSE, error);
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (strstr (log, CLWRAP_MISJUDGED) != NULL && splice->reading.trust == CLWRAP_TRUST_GUARDS)
    return join_again (source, CLWRAP_TRUST_NOTHING, TRUE, error);
  if ((answer = clwrap_question_read_answer (log, &number)) == NULL || number == 0
      || number > splice->n_questions
      || g_hash_table_contains (splice->answers, GUINT_TO_POINTER (number)))
    return FALSE;
  if (g_hash_table_size (splice->answers) >= CLWRAP_MAX_QUESTIONS)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "%s has more than the limit of %u places that only the compiler can "
                        "expand; the first is %s",
                        source->name, CLWRAP_MAX_QUESTIONS, source->unknown);
  g_hash_table_insert (splice->answers, GUINT_TO_POINTER (number), g_steal_pointer (&answer));
  return join (source, error);
}

static ClwrapSource *
source_new_empty (const char *name, ClwrapBuildOptions *options, gboolean with_precision,
                  GError **error)
{
  static const char *const cxx[] = { "-cl-std=CLC++*", "-cl-std=clc++*", NULL };
  g_autoptr (ClwrapBuildOptions) snapshot = clwrap_build_options_copy (options);
  ClwrapSource *source;

  if (snapshot->problem != NULL)
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID, "%s", snapshot->problem);
      return NULL;
    }
  if (with_precision)
    clwrap_precision_apply (snapshot);
  source = g_atomic_rc_box_new0 (ClwrapSource);
  source->name = g_utf8_make_valid (name, -1);
  source->flags = g_string_new (snapshot->flags->str);
  source->options = g_steal_pointer (&snapshot);
  source->dialect = has_flag (source, cxx) ? CLWRAP_DIALECT_CXX : CLWRAP_DIALECT_C;
  source->open_dirs = g_array_new (FALSE, FALSE, sizeof (int));
  return source;
}

ClwrapSource *
clwrap_source_new (const char *const *names, const char *const *texts, gsize count,
                   ClwrapBuildOptions *options, const ClwrapReading *reading, GError **error)
{
  g_autoptr (ClwrapSource) source =
      source_new_empty (count > 0 ? names[count - 1] : "<source>", options, TRUE, error);

  if (source == NULL)
    return NULL;
  source->splice =
      new_splice (source, reading != NULL ? reading : &(ClwrapReading){ CLWRAP_TRUST_NAMES, 0, 0 });
  if (!add_root (source->splice, "<options>", source->options->prelude->str, error))
    return NULL;
  for (gsize i = 0; i < count; i++)
    if (!add_root (source->splice, names[i], texts != NULL ? texts[i] : NULL, error))
      return NULL;
  return join (source, error) ? g_steal_pointer (&source) : NULL;
}

ClwrapSource *
clwrap_source_new_module (const char *name, GBytes *module, ClwrapBuildOptions *options,
                          GError **error)
{
  g_autoptr (ClwrapSource) source = source_new_empty (name, options, TRUE, error);

  if (source == NULL)
    return NULL;
  if (source->options->prelude->len > 0)
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                        "%s is SPIR-V, which is compiled already; defines cannot change it",
                        source->name);
      return NULL;
    }
  if (source->options->linkable)
    {
      clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED,
                        "%s is SPIR-V, which cannot be a part; join modules with spirv-link",
                        source->name);
      return NULL;
    }
  source->module = g_bytes_ref (module);
  set_digest (source, g_bytes_get_data (module, NULL), g_bytes_get_size (module));
  return g_steal_pointer (&source);
}

ClwrapSource *
clwrap_source_new_link (const char *name, GPtrArray *parts, ClwrapBuildOptions *options,
                        GError **error)
{
  ClwrapSource *source = source_new_empty (name, options, FALSE, error);
  g_autoptr (GString) digests = g_string_new (NULL);

  if (source == NULL)
    return NULL;
  source->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_source_unref);
  for (guint i = 0; i < parts->len; i++)
    {
      ClwrapSource *part = parts->pdata[i];

      g_ptr_array_add (source->parts, clwrap_source_ref (part));
      g_string_append_printf (digests, "%c%s", part->parts != NULL ? 'L' : 'U', part->digest);
      if (source->unknown == NULL && part->unknown != NULL)
        source->unknown = g_strdup_printf ("%s is not cached: %s", part->name, part->unknown);
    }
  set_digest (source, digests->str, digests->len);
  return source;
}

ClwrapSource *
clwrap_source_new_foreign (const char *name, gboolean linkable)
{
  ClwrapSource *source = source_new_empty (name, NULL, FALSE, NULL);

  source->options->linkable = linkable;
  source->digest = g_strdup ("");
  source->unknown = g_strdup ("it was built outside the library");
  return source;
}

static void
add_units (const ClwrapSource *source, GPtrArray *units)
{
  if (source->parts == NULL)
    g_ptr_array_add (units, (gpointer) source);
  for (guint i = 0; source->parts != NULL && i < source->parts->len; i++)
    add_units (source->parts->pdata[i], units);
}

GPtrArray *
clwrap_source_list_units (const ClwrapSource *source)
{
  GPtrArray *units = g_ptr_array_new ();

  add_units (source, units);
  return units;
}

gsize
clwrap_source_get_size (const ClwrapSource *source)
{
  gsize size = source->text != NULL     ? source->text->len
               : source->module != NULL ? g_bytes_get_size (source->module)
                                        : 0;

  for (guint i = 0; source->parts != NULL && i < source->parts->len; i++)
    size += clwrap_source_get_size (source->parts->pdata[i]);
  return size;
}

gboolean
clwrap_source_asks_for_c_2 (const ClwrapSource *source)
{
  static const char *const any[] = { "-cl-std=*", NULL }, *const first[] = { "-cl-std=??1.*",
                                                                             NULL };
  gboolean asks = has_flag (source, any) && !has_flag (source, first);

  for (guint i = 0; source->parts != NULL && i < source->parts->len; i++)
    asks |= clwrap_source_asks_for_c_2 (source->parts->pdata[i]);
  return asks;
}

/* NULL if the text does not tell all.  Sets *rare if some unit has a CLWRAP_WORD_RARE. */
static ClwrapCallGraph *
read_call_graph (const ClwrapSource *source, gboolean *rare)
{
  static const char *const defining[] = { "-D*", "--define*", NULL };
  g_autoptr (GPtrArray) units = clwrap_source_list_units (source);
  g_autoptr (ClwrapCallGraph) graph = clwrap_call_graph_new ();

  for (guint i = 0; i < units->len; i++)
    {
      const ClwrapSource *unit = units->pdata[i];

      if (unit->text == NULL || unit->unknown != NULL || has_flag (unit, defining))
        return NULL;
      clwrap_call_graph_add (graph, unit->text->str, unit->dialect);
      *rare |= (unit->splice->finder->words & CLWRAP_WORD_RARE) != 0;
    }
  return g_steal_pointer (&graph);
}

void
clwrap_source_examine_kernels (const ClwrapSource *source, GPtrArray *signatures)
{
  gboolean rare = FALSE;
  g_autoptr (ClwrapCallGraph) graph = read_call_graph (source, &rare);

  for (guint i = 0; graph != NULL && i < signatures->len; i++)
    {
      ClwrapSignature *signature = signatures->pdata[i];

      clwrap_call_graph_examine (graph, signature);
      /* only_x refuses launches, and release 1.0 ran them for such a source. */
      signature->only_x &= !rare;
    }
}

ClwrapRangeQuery *
clwrap_source_find_range_query (const ClwrapSource *source, const char *kernel, guint axis)
{
  gboolean rare = FALSE;
  g_autoptr (ClwrapCallGraph) graph = read_call_graph (source, &rare);

  return clwrap_call_graph_find_range_query (graph, kernel, axis);
}
