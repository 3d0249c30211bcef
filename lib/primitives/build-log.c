/* Reduces a compiler's log to the errors in the caller's text, at the columns that the caller
 * wrote. The rest of a log quotes rewritten text, or the library's kernels. */
#include "primitives/build-log.h"

#include <clwrap/error.h>

#include "primitives/snippet.h"

#define ERROR_LINE "^([^\\s:]+):(\\d{1,9}):(\\d{1,9}): (?:fatal )?error: (.*)$"

/* What a compiler or the library adds to a name of the caller's, and a driver's warnings. */
#define NOISE \
  "\\b(_cl_|" CLWRAP_STRUCT_PREFIX "|__private )| \\(aka '[^']*'\\)|(?m:^.*\\b[Ww]arning: .*\\n)"

/* A message lists the texts that are not to blame only up to so many. */
#define MOST_LISTED 3

static const ClwrapTranslation *
find_translation (GPtrArray *translations, const char *name)
{
  for (guint k = 0; k < translations->len; k++)
    if (g_str_equal (((ClwrapTranslation *) translations->pdata[k])->name, name))
      return translations->pdata[k];
  return NULL;
}

static guint
fetch_number (const GMatchInfo *match, int group)
{
  g_autofree char *digits = g_match_info_fetch (match, group);

  return (guint) g_ascii_strtoull (digits, NULL, 10);
}

/* Appends the errors in the caller's texts to `placed`, and the others to `unplaced`.  A text that
 * ends too soon has its error in what follows it. */
static void
sort_errors (const char *log, GPtrArray *translations, GString *placed, GString *unplaced,
             GPtrArray *blamed)
{
  g_autoptr (GRegex) regex = g_regex_new (ERROR_LINE, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, log, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *name = g_match_info_fetch (match, 1);
      g_autofree char *what = g_match_info_fetch (match, 4);
      const ClwrapTranslation *translation = find_translation (translations, name);
      guint line = fetch_number (match, 2), column = fetch_number (match, 3);

      if (translation != NULL)
        {
          column = clwrap_rewritten_find_column (translation->rewritten, line, column);
          g_ptr_array_add (blamed, (gpointer) translation);
        }
      if (translation != NULL || g_str_has_prefix (name, CLWRAP_HELPERS_NAME))
        g_string_append_printf (placed, "\n%s:%u:%u: error: %s", name, line, column, what);
      else if (unplaced->len == 0)
        g_string_append_printf (unplaced, "\nerror: %s", what);
    }
}

static char *
list_subjects (GPtrArray *translations, GPtrArray *blamed, gboolean with_helpers)
{
  GString *subjects = g_string_new (NULL);

  for (guint k = 0; k < translations->len; k++)
    {
      const ClwrapTranslation *translation = translations->pdata[k];
      g_autofree char *subject =
          translation->role != NULL ? clwrap_snippet_describe (translation->role, translation->text)
                                    : NULL;

      if (subject != NULL
          && (translations->len <= MOST_LISTED || blamed->len == 0
              || g_ptr_array_find (blamed, translation, NULL)))
        g_string_append_printf (subjects, "%s%s", subjects->len > 0 ? " or " : "", subject);
    }
  if (with_helpers)
    g_string_append (subjects, " or a helper");
  return g_string_free (subjects, FALSE);
}

gboolean
clwrap_build_log_rephrase (GPtrArray *translations, gboolean has_helpers, GError **error)
{
  g_autoptr (GString) placed = g_string_new (NULL);
  g_autoptr (GString) unplaced = g_string_new (NULL);
  g_autoptr (GPtrArray) blamed = g_ptr_array_new ();
  g_autoptr (GRegex) noise = NULL;
  g_autofree char *subjects = NULL;
  g_autofree char *errors = NULL;
  const char *log;

  if (error == NULL || !g_error_matches (*error, CLWRAP_ERROR, CLWRAP_ERROR_BUILD))
    return FALSE;
  log = (*error)->message;
  sort_errors (log, translations, placed, unplaced, blamed);
  if (*(subjects = list_subjects (translations, blamed, has_helpers)) == '\0')
    return FALSE;

  /* The first line only says that a primitive's program failed.  A linker's errors have no place.
   */
  if (placed->len > 0 || unplaced->len > 0)
    log = placed->len > 0 ? placed->str : unplaced->str;
  else if (strchr (log, '\n') != NULL)
    log = strchr (log, '\n');
  noise = g_regex_new (NOISE, 0, 0, NULL);
  errors = g_regex_replace_literal (noise, log + (*log == '\n'), -1, 0, "", 0, NULL);
  g_free ((*error)->message);
  (*error)->message = g_strdup_printf ("%s does not compile: %s", subjects, errors);
  return placed->len > 0;
}
