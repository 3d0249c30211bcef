/* The setters of build options, which its lock guards.
 *
 * Defines become source text, and include directories stay with the library: drivers disagree on
 * how to quote both. */
#include "source/build-options.h"

#include <math.h>

#include "source/lexer.h"

ClwrapBuildOptions *
clwrap_build_options_new (void)
{
  ClwrapBuildOptions *options = g_atomic_rc_box_new0 (ClwrapBuildOptions);

  clwrap_lock_init (&options->lock, CLWRAP_LOCK_INNERMOST);
  options->prelude = g_string_new (NULL);
  options->flags = g_string_new (NULL);
  options->include_dirs = g_ptr_array_new_with_free_func (g_free);
  options->headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                            (GDestroyNotify) g_ref_string_release);
  options->files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  options->doubles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return options;
}

ClwrapBuildOptions *
clwrap_build_options_copy (ClwrapBuildOptions *options)
{
  ClwrapBuildOptions *copy = clwrap_build_options_new ();
  GHashTableIter iter;
  gpointer name, source;

  if (options == NULL)
    return copy;
  clwrap_lock (&options->lock);
  g_string_assign (copy->prelude, options->prelude->str);
  g_string_assign (copy->flags, options->flags->str);
  for (guint i = 0; i < options->include_dirs->len; i++)
    g_ptr_array_add (copy->include_dirs, g_strdup (options->include_dirs->pdata[i]));
  g_hash_table_iter_init (&iter, options->headers);
  while (g_hash_table_iter_next (&iter, &name, &source))
    g_hash_table_insert (copy->headers, g_strdup (name), g_ref_string_acquire (source));
  g_hash_table_iter_init (&iter, options->files);
  while (g_hash_table_iter_next (&iter, &name, &source))
    g_hash_table_insert (copy->files, g_strdup (name), g_bytes_ref (source));
  g_hash_table_iter_init (&iter, options->doubles);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    g_hash_table_add (copy->doubles, g_strdup (name));
  copy->precision = options->precision;
  copy->problem = g_strdup (options->problem);
  copy->transient = options->transient;
  copy->linkable = options->linkable;
  copy->store_at_once = options->store_at_once;
  clwrap_unlock (&options->lock);
  return copy;
}

ClwrapBuildOptions *
clwrap_build_options_ref (ClwrapBuildOptions *options)
{
  g_return_val_if_fail (options != NULL, NULL);

  return g_atomic_rc_box_acquire (options);
}

static void
options_clear (gpointer data)
{
  ClwrapBuildOptions *options = data;

  g_string_free (options->prelude, TRUE);
  g_string_free (options->flags, TRUE);
  g_ptr_array_unref (options->include_dirs);
  g_hash_table_unref (options->headers);
  g_hash_table_unref (options->files);
  g_hash_table_unref (options->doubles);
  g_free (options->problem);
  clwrap_lock_clear (&options->lock);
}

void
clwrap_build_options_unref (ClwrapBuildOptions *options)
{
  g_return_if_fail (options != NULL);

  g_atomic_rc_box_release_full (options, options_clear);
}

void
clwrap_build_options_note_problem (ClwrapBuildOptions *options, const char *subject,
                                   const char *problem)
{
  g_autofree char *text = g_utf8_make_valid (subject, -1);

  clwrap_lock (&options->lock);
  if (options->problem == NULL)
    options->problem = g_strdup_printf ("build option '%s': %s", text, problem);
  clwrap_unlock (&options->lock);
}

void
clwrap_build_options_add_prelude (ClwrapBuildOptions *options, const char *code)
{
  clwrap_lock (&options->lock);
  g_string_append_printf (options->prelude, "%s\n", code);
  clwrap_unlock (&options->lock);
}

void
clwrap_build_options_add_include_dir (ClwrapBuildOptions *options, const char *dir)
{
  g_return_if_fail (options != NULL && dir != NULL);

  clwrap_lock (&options->lock);
  g_ptr_array_add (options->include_dirs, g_strdup (*dir != '\0' ? dir : "."));
  clwrap_unlock (&options->lock);
}

void
clwrap_build_options_add_header (ClwrapBuildOptions *options, const char *name, const char *source)
{
  g_return_if_fail (options != NULL && name != NULL && source != NULL);

  clwrap_lock (&options->lock);
  g_hash_table_insert (options->headers, g_canonicalize_filename (name, "/"),
                       g_ref_string_new (source));
  clwrap_unlock (&options->lock);
}

const char *
clwrap_build_options_find_header (ClwrapBuildOptions *options, const char *name)
{
  g_autofree char *canonical = g_canonicalize_filename (name, "/");

  return g_hash_table_lookup (options->headers, canonical);
}

char *
clwrap_path_simplify (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autofree char *joined = NULL;

  for (char **part = parts; *part != NULL; part++)
    if (g_str_equal (*part, "..") && kept->len > 0
        && !g_str_equal (kept->pdata[kept->len - 1], ".."))
      g_ptr_array_remove_index (kept, kept->len - 1);
    else if (**part != '\0' && !g_str_equal (*part, "."))
      g_ptr_array_add (kept, *part);
  g_ptr_array_add (kept, NULL);
  joined = g_strjoinv ("/", (char **) kept->pdata);
  return g_strconcat (*path == '/' ? "/" : *joined == '\0' ? "." : "", joined, NULL);
}

void
clwrap_build_options_add_file (ClwrapBuildOptions *options, const char *path, GBytes *contents)
{
  g_return_if_fail (options != NULL && path != NULL && contents != NULL);

  clwrap_lock (&options->lock);
  g_hash_table_insert (options->files, clwrap_path_simplify (path), g_bytes_ref (contents));
  clwrap_unlock (&options->lock);
}

GBytes *
clwrap_build_options_dup_file (ClwrapBuildOptions *options, const char *path)
{
  g_autofree char *simple = clwrap_path_simplify (path);
  GBytes *contents;

  if (options == NULL)
    return NULL;
  clwrap_lock (&options->lock);
  if ((contents = g_hash_table_lookup (options->files, simple)) != NULL)
    g_bytes_ref (contents);
  clwrap_unlock (&options->lock);
  return contents;
}

/* Whether code is one line that cannot swallow the next. */
static gboolean
stays_on_its_line (const char *code)
{
  g_autofree char *text = g_strconcat (code, "\n\n", NULL);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);

  clwrap_lexer_skip_line (&lexer);
  return strpbrk (code, "\r\n") == NULL && lexer.p == text + strlen (code) + 1;
}

/* With NULL code, only removes the definition. */
static void
set_macro (ClwrapBuildOptions *options, const char *name, const char *code)
{
  int length = (int) clwrap_identifier_length (name);
  g_autofree char *lines = NULL;

  if (length == 0 || !stays_on_its_line (name)
      || (name[length] != '\0' && (name[length] != '(' || !g_str_has_suffix (name, ")"))))
    clwrap_build_options_note_problem (options, name, "a macro's name must be a C identifier");
  else if (code != NULL && !stays_on_its_line (code))
    clwrap_build_options_note_problem (
        options, name, "a macro's value must be one line, with its comments closed");
  else
    {
      lines = code != NULL
                  ? g_strdup_printf ("#undef %.*s\n#define %s %s", length, name, name, code)
                  : g_strdup_printf ("#undef %.*s", length, name);
      clwrap_build_options_add_prelude (options, lines);
      clwrap_lock (&options->lock);
      g_hash_table_remove (options->doubles, name);
      clwrap_unlock (&options->lock);
    }
}

void
clwrap_build_options_define (ClwrapBuildOptions *options, const char *name, const char *code)
{
  g_return_if_fail (options != NULL && name != NULL);

  set_macro (options, name, code != NULL ? code : "1");
}

void
clwrap_build_options_define_int (ClwrapBuildOptions *options, const char *name, gint64 value)
{
  const char *suffix = value < G_MININT32 || value > G_MAXINT32 ? "L" : "";
  g_autofree char *code = NULL;

  /* The lowest value of a type has no literal.  A bare number can be pasted, as in float##N. */
  if (value == G_MININT32 || value == G_MININT64)
    code = g_strdup_printf ("(%" G_GINT64_FORMAT "%s - 1)", value + 1, suffix);
  else if (value < 0)
    code = g_strdup_printf ("(%" G_GINT64_FORMAT "%s)", value, suffix);
  else
    code = g_strdup_printf ("%" G_GINT64_FORMAT "%s", value, suffix);
  clwrap_build_options_define (options, name, code);
}

void
clwrap_build_options_define_uint (ClwrapBuildOptions *options, const char *name, guint64 value)
{
  g_autofree char *code =
      g_strdup_printf ("%" G_GUINT64_FORMAT "%s", value, value > G_MAXUINT32 ? "UL" : "U");

  clwrap_build_options_define (options, name, code);
}

/* 9 digits single out a float, and 17 a double. */
static void
define_real (ClwrapBuildOptions *options, const char *name, double value, gboolean single)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *code = NULL;

  if (isfinite (value))
    code = g_strdup_printf (
        "(%s%s)", g_ascii_formatd (digits, sizeof digits, single ? "%.8e" : "%.16e", value),
        single ? "f" : "");
  else
    code = g_strdup_printf ("((%s) %s)", single ? "float" : "double",
                            isnan (value) ? "NAN"
                            : value < 0   ? "-INFINITY"
                                          : "INFINITY");
  clwrap_build_options_define (options, name, code);
}

void
clwrap_build_options_define_float (ClwrapBuildOptions *options, const char *name, float value)
{
  define_real (options, name, value, TRUE);
}

void
clwrap_build_options_define_double (ClwrapBuildOptions *options, const char *name, double value)
{
  define_real (options, name, value, FALSE);
}

void
clwrap_build_options_define_string (ClwrapBuildOptions *options, const char *name, const char *text)
{
  g_autofree char *code = NULL;

  g_return_if_fail (text != NULL);

  code = clwrap_quote (text);
  clwrap_build_options_define (options, name, code);
}

static void
add_preprocessor_flag (ClwrapBuildOptions *options, char letter, const char *value)
{
  g_auto (GStrv) parts = g_strsplit (value, "=", 2);

  if (letter == 'I')
    clwrap_build_options_add_include_dir (options, value);
  else if (letter == 'U' || parts[0] == NULL)
    set_macro (options, value, NULL);
  else
    clwrap_build_options_define (options, parts[0], parts[1]);
}

void
clwrap_build_options_add_flags (ClwrapBuildOptions *options, const char *flags)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = NULL;

  g_return_if_fail (options != NULL && flags != NULL);

  if (!g_shell_parse_argv (flags, NULL, &words, &error))
    {
      if (error->code != G_SHELL_ERROR_EMPTY_STRING)
        clwrap_build_options_note_problem (options, flags, "a quotation is not closed");
      return;
    }
  for (char **next = words; *next != NULL;)
    {
      /* A file of flags may have come from Windows. */
      const char *word = g_strchomp (*next++);

      if (word[0] != '-' || word[1] == '\0' || strchr ("IDU", word[1]) == NULL)
        {
          const char *quote = strchr (word, ' ') != NULL ? "\"" : "";

          clwrap_lock (&options->lock);
          g_string_append_printf (options->flags, "%s%s%s ", quote, word, quote);
          clwrap_unlock (&options->lock);
        }
      else if (word[2] != '\0')
        add_preprocessor_flag (options, word[1], word + 2);
      else if (*next != NULL)
        add_preprocessor_flag (options, word[1], g_strchomp (*next++));
      else
        clwrap_build_options_note_problem (options, word, "a value must follow");
    }
}

void
clwrap_build_options_set_transient (ClwrapBuildOptions *options, gboolean transient)
{
  g_return_if_fail (options != NULL);

  clwrap_lock (&options->lock);
  options->transient = transient != FALSE;
  clwrap_unlock (&options->lock);
}

void
clwrap_build_options_set_linkable (ClwrapBuildOptions *options, gboolean linkable)
{
  g_return_if_fail (options != NULL);

  clwrap_lock (&options->lock);
  options->linkable = linkable != FALSE;
  clwrap_unlock (&options->lock);
}
