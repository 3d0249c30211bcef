/* Checks and describes the caller's text in a primitive.  It sees only text. */
#include "primitives/snippet.h"

#include "base/error.h"
#include "source/source-file.h"

#define MAX_SHOWN 200

char *
clwrap_snippet_describe (const char *role, const char *snippet)
{
  g_autofree char *text = g_utf8_make_valid (snippet, -1);
  g_autofree char *start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_SHOWN));

  return g_strdup_printf ("the %s '%s%s'", role, start, g_str_equal (text, start) ? "" : "...");
}

char *
clwrap_snippet_normalize (const char *text)
{
  return clwrap_source_normalize (text, strlen (text), CLWRAP_DIALECT_C, NULL);
}

gboolean
clwrap_snippet_next_token (ClwrapLexer *lexer, ClwrapToken *token)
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
  g_autofree char *text = clwrap_snippet_normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  /* For each open bracket, ',' if it holds a list, as that of a call or a vector does. */
  g_autoptr (GString) open = g_string_new (" ");
  gboolean may_call = FALSE;
  guint braces = 0;

  for (ClwrapToken token; clwrap_snippet_next_token (&lexer, &token);)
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
clwrap_snippet_check (const char *role, const char *text, GError **error)
{
  const char *mistake = find_mistake (text);
  g_autofree char *subject = mistake != NULL ? clwrap_snippet_describe (role, text) : NULL;

  return mistake == NULL || clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s %s", subject, mistake);
}

static gboolean
is_for_snippets (const ClwrapToken *macro)
{
  return g_str_has_prefix (macro->start, "clwrap_") || clwrap_token_is (macro, "at")
         || clwrap_token_is (macro, "at2") || clwrap_token_is (macro, "at3");
}

void
clwrap_snippet_hide_macros (GString *lines, const char *source)
{
  ClwrapLexer lexer = clwrap_lexer_new (source, CLWRAP_DIALECT_C);

  for (ClwrapToken token; clwrap_snippet_next_token (&lexer, &token);)
    if (token.kind == CLWRAP_TOKEN_DIRECTIVE && clwrap_snippet_next_token (&lexer, &token)
        && clwrap_token_is (&token, "define") && clwrap_snippet_next_token (&lexer, &token)
        && !is_for_snippets (&token))
      g_string_append_printf (lines, "#undef %.*s\n", (int) (token.end - token.start), token.start);
}

void
clwrap_snippet_find_reach (const char *snippet, gsize most, gsize reach[3])
{
  static const char *const calls[] = { "at3", "at2", "at" };
  g_autofree char *text = clwrap_snippet_normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  gsize axis =
      G_N_ELEMENTS (calls); /* of the offset that is being read, while it is a plain number */

  reach[0] = reach[1] = reach[2] = 0;
  for (ClwrapToken token; clwrap_snippet_next_token (&lexer, &token);)
    if (token.kind == CLWRAP_TOKEN_IDENTIFIER)
      for (axis = 0; axis < G_N_ELEMENTS (calls) && !clwrap_token_is (&token, calls[axis]);)
        axis++;
    else if (axis < G_N_ELEMENTS (calls) && token.kind == CLWRAP_TOKEN_NUMBER)
      {
        guint64 offset = g_ascii_strtoull (token.start, NULL, 0);

        reach[axis] = MAX (reach[axis], offset <= most ? (gsize) offset : 0);
      }
    else if (clwrap_token_is (&token, ","))
      axis++;
    else if (!clwrap_token_is (&token, "(") && !clwrap_token_is (&token, "+")
             && !clwrap_token_is (&token, "-"))
      axis = G_N_ELEMENTS (calls);
}

void
clwrap_snippet_skip_braces (ClwrapLexer *lexer, ClwrapToken *token)
{
  for (guint depth = 1; depth > 0 && clwrap_snippet_next_token (lexer, token);)
    depth += (guint) (clwrap_token_is (token, "{") - clwrap_token_is (token, "}"));
}

void
clwrap_snippet_find_uses (const char *snippet, const char *name, gboolean *indexed, gboolean *bare)
{
  g_autofree char *text = clwrap_snippet_normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  ClwrapToken before = { 0 };

  for (ClwrapToken token, after, index; clwrap_snippet_next_token (&lexer, &token); before = token)
    {
      ClwrapLexer ahead = lexer;

      /* Statements are plain OpenCL C, and may use any operand's element. */
      if (before.punctuator[0] == '(' && token.punctuator[0] == '{')
        {
          clwrap_snippet_skip_braces (&lexer, &token);
          *bare = TRUE;
        }
      else if (clwrap_token_is (&token, name) && before.punctuator[0] != '.')
        {
          gboolean has_subscript =
              clwrap_snippet_next_token (&ahead, &after) && after.punctuator[0] == '['
              && clwrap_snippet_next_token (&ahead, &index) && *index.start != '"';

          *(has_subscript ? indexed : bare) = TRUE;
        }
    }
}
