/* Checks and describes the caller's text in a primitive.  It sees only text. */
#include "primitives/snippet.h"

#include "base/error.h"
#include "source/text.h"

#define MAX_SHOWN 200

char *
clwrap_snippet_describe (const ClwrapSnippet *snippet)
{
  g_autofree char *text = g_utf8_make_valid (snippet->text, -1);
  g_autofree char *start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_SHOWN));

  return g_strdup_printf ("the %s '%s%s'", snippet->role, start,
                          g_str_equal (text, start) ? "" : "...");
}

/* Past the comment or the quotation that starts at p, or p itself. */
static const char *
skip_inert (const char *p)
{
  const char *end;

  if (g_str_has_prefix (p, "//"))
    return p + strcspn (p, "\r\n");
  if (g_str_has_prefix (p, "/*"))
    return (end = strstr (p + 2, "*/")) != NULL ? end + 2 : p + strlen (p);
  if (*p != '\'' && *p != '"')
    return p;
  for (end = p + 1; *end != '\0' && *end != *p; end++)
    end += end[0] == '\\' && end[1] != '\0';
  return end + (*end != '\0');
}

static const char *
find_mistake (const char *text)
{
  /* For each open bracket, ',' if it holds a list, as that of a call or a vector does. */
  g_autoptr (GString) open = g_string_new (" ");
  guint braces = 0;
  char last = ' ';

  for (const char *p = text; *p != '\0'; p = MAX (skip_inert (p), p + 1))
    {
      if (skip_inert (p) != p || g_ascii_isspace (*p))
        continue;
      braces += *p == '{';
      if (strchr ("([{", *p) != NULL)
        g_string_append_c (
            open, *p == '(' && (g_ascii_isalnum (last) || last == '_' || last == ')') ? ',' : ' ');
      else if (strchr (")]}", *p) != NULL && g_string_truncate (open, open->len - 1)->len == 0)
        return "closes a bracket that is not open";
      else if (*p == ',' && braces == 0 && open->str[open->len - 1] != ',')
        return "has a comma that separates no arguments; write a fraction with a point";
      else if (*p == '=' && braces == 0 && p[1] != '=' && strchr ("=!<>", last) == NULL)
        return "assigns; write == to compare";
      braces -= *p == '}' && braces > 0;
      last = *p;
    }
  return NULL;
}

gboolean
clwrap_snippet_check (const ClwrapSnippet *snippet, GError **error)
{
  const char *mistake = snippet->role != NULL ? find_mistake (snippet->text) : NULL;
  g_autofree char *subject = mistake != NULL ? clwrap_snippet_describe (snippet) : NULL;

  return mistake == NULL || clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s %s", subject, mistake);
}

void
clwrap_snippet_hide_macros (GString *lines, const char *source)
{
  for (const char *name = source; (name = strstr (name, "#define ")) != NULL;)
    {
      int length = (int) clwrap_identifier_length (name += strlen ("#define "));

      if (g_ascii_isupper (*name) && length > 1)
        g_string_append_printf (lines, "#undef %.*s\n", length, name);
    }
}
