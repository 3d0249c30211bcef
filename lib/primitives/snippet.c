/* Checks and describes the caller's text in a primitive.  It sees only text. */
#include "primitives/snippet.h"

#include "base/error.h"
#include "source/source-file.h"

#define MAX_SHOWN 200

char *
clwrap_snippet_describe (const ClwrapSnippet *snippet)
{
  g_autofree char *text = g_utf8_make_valid (snippet->text, -1);
  g_autofree char *start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_SHOWN));

  return g_strdup_printf ("the %s '%s%s'", snippet->role, start,
                          g_str_equal (text, start) ? "" : "...");
}

/* A snippet is compiled as a source of its own, and so is read as one. */
static char *
normalize (const char *text)
{
  return clwrap_source_normalize (text, strlen (text), CLWRAP_DIALECT_C, NULL);
}

static gboolean
next_token (ClwrapLexer *lexer, ClwrapToken *token)
{
  while (clwrap_lexer_next (lexer, token) == CLWRAP_TOKEN_NEWLINE)
    continue;
  return token->kind != CLWRAP_TOKEN_END;
}

/* Whether token is an assignment that a comparison may have been meant for. */
static gboolean
assigns (const ClwrapToken *token)
{
  const char *text = token->punctuator;

  return g_str_equal (text, "=")
         || (g_str_has_suffix (text, "=") && strchr ("=!<>", *text) == NULL);
}

static const char *
find_mistake (const char *snippet)
{
  g_autofree char *text = normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  /* For each open bracket, ',' if it holds a list, as that of a call or a vector does. */
  g_autoptr (GString) open = g_string_new (" ");
  gboolean may_call = FALSE;
  guint braces = 0;

  for (ClwrapToken token; next_token (&lexer, &token);)
    {
      char c = token.punctuator[0];

      braces += c == '{';
      if (c == '(' || c == '[' || c == '{')
        g_string_append_c (open, c == '(' && may_call ? ',' : ' ');
      else if ((c == ')' || c == ']' || c == '}')
               && g_string_truncate (open, open->len - 1)->len == 0)
        return "closes a bracket that is not open";
      else if (c == ',' && braces == 0 && open->str[open->len - 1] != ',')
        return "has a comma that separates no arguments; write a fraction with a point";
      else if (assigns (&token) && braces == 0)
        return "assigns; write == to compare";
      braces -= c == '}' && braces > 0;
      may_call = token.kind == CLWRAP_TOKEN_IDENTIFIER || c == ')';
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
  ClwrapLexer lexer = clwrap_lexer_new (source, CLWRAP_DIALECT_C);

  for (ClwrapToken token; next_token (&lexer, &token);)
    if (token.kind == CLWRAP_TOKEN_DIRECTIVE && next_token (&lexer, &token)
        && clwrap_token_is (&token, "define") && next_token (&lexer, &token)
        && g_ascii_isupper (*token.start) && token.end - token.start > 1)
      g_string_append_printf (lines, "#undef %.*s\n", (int) (token.end - token.start), token.start);
}

void
clwrap_snippet_find_reach (const char *snippet, gsize most, gsize reach[2])
{
  g_autofree char *text = normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  int axis = -1; /* of the offset that is being read, if it is a plain number so far */

  reach[0] = reach[1] = 0;
  for (ClwrapToken token; next_token (&lexer, &token);)
    if (clwrap_token_is (&token, "at") || clwrap_token_is (&token, "at2"))
      axis = clwrap_token_is (&token, "at");
    else if (axis >= 0 && token.kind == CLWRAP_TOKEN_NUMBER)
      {
        guint64 offset = g_ascii_strtoull (token.start, NULL, 0);

        reach[axis] = MAX (reach[axis], offset <= most ? (gsize) offset : 0);
      }
    else if (axis >= 0 && clwrap_token_is (&token, ","))
      axis = 1;
    else if (!clwrap_token_is (&token, "(") && !clwrap_token_is (&token, "+")
             && !clwrap_token_is (&token, "-"))
      axis = -1;
}
