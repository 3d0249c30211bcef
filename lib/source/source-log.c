/* Rewrites the places in a compiler's log, and evens out the forms that drivers give it. */
#include "source/source-log.h"

/* An alias; a line of the whole text, from a driver that ignores #line (NVIDIA, Oclgrind); or a
 * directory that was given by its descriptor. */
#define PLACE                                                                               \
  CLWRAP_FILE_ALIAS "(?<alias>\\d{1,9})"                                                    \
                    "|(?<![^\\s=])(?<text><kernel>|input\\.cl|/\\S*/tempfile[-_]\\w+\\.cl)" \
                    ":(?<line>\\d{1,9})"                                                    \
                    "|(?<dir>/proc/self/fd/\\d+)"

/* PoCL puts the kind before the place, where editors do not look for it. */
#define KIND_FIRST "^(error|warning|note): (.+?:\\d+:\\d+)( <Spelling=.*?>)?: "

/* It also gives the preprocessor's warnings twice, and ends with a line that repeats the failure.
 */
#define NOISE "^(warning: .*)\\n(?=\\1$)|^Device .* failed to build the program(, log: .*)?$"

static const ClwrapSpan *
find_span (const ClwrapJoinedText *joined, guint line)
{
  const ClwrapSpan *spans = (gconstpointer) joined->spans->data;
  guint low = 0, high = joined->spans->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (spans[middle].text_line <= line)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? &spans[low - 1] : NULL;
}

/* The number that a group of PLACE matched, or G_MAXUINT. */
static guint
fetch_number (const GMatchInfo *match, const char *group)
{
  g_autofree char *digits = g_match_info_fetch_named (match, group);

  return digits != NULL && *digits != '\0' ? (guint) g_ascii_strtoull (digits, NULL, 10)
                                           : G_MAXUINT;
}

static gboolean
replace_place (const GMatchInfo *match, GString *result, gpointer data)
{
  const ClwrapJoinedText *joined = data;
  g_autofree char *whole = g_match_info_fetch (match, 0);
  g_autofree char *text = g_match_info_fetch_named (match, "text");
  guint alias = fetch_number (match, "alias"), line = fetch_number (match, "line");
  const ClwrapSpan *span = line != G_MAXUINT ? find_span (joined, line) : NULL;
  g_autofree char *dir = g_str_has_prefix (whole, "/proc/") ? g_file_read_link (whole, NULL) : NULL;
  g_autofree char *valid_dir = dir != NULL ? g_utf8_make_valid (dir, -1) : NULL;

  /* With real names in #line, the user's own input.cl is already right. */
  if (span != NULL && joined->real_names
      && g_ptr_array_find_with_equal_func (joined->names, text, g_str_equal, NULL))
    span = NULL;
  if (alias < joined->names->len)
    g_string_append (result, joined->names->pdata[alias]);
  else if (span != NULL)
    g_string_append_printf (result, "%s:%u", (char *) joined->names->pdata[span->name],
                            span->file_line + (line - span->text_line));
  else
    g_string_append (result, valid_dir != NULL ? valid_dir : whole);
  return FALSE;
}

static char *
replace_all (const char *text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  char *result = g_regex_replace (regex, text, -1, 0, replacement, 0, NULL);

  return result != NULL ? result : g_strdup (text);
}

char *
clwrap_map_log (const ClwrapJoinedText *joined, const char *log)
{
  g_autoptr (GRegex) place = NULL;
  g_autofree char *short_log = NULL;
  g_autofree char *ordered = NULL;
  char *mapped;

  if (*log == '\0')
    return g_strdup (log);
  short_log = replace_all (log, NOISE, "");
  ordered =
      replace_all (*g_strstrip (short_log) != '\0' ? short_log : log, KIND_FIRST, "\\2: \\1: ");
  place = g_regex_new (PLACE, 0, 0, NULL);
  mapped = g_regex_replace_eval (place, ordered, -1, 0, 0, replace_place, (gpointer) joined, NULL);
  return mapped != NULL ? mapped : g_steal_pointer (&ordered);
}
