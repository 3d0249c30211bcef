/* Cuts code into passages that can be expanded on their own, and reads the _Pragma in them. */
#include "source/pragma-operator.h"

static gboolean
parenthesis_follows (ClwrapLexer lexer)
{
  ClwrapToken token;

  lexer.clean = NULL;
  while (clwrap_lexer_next (&lexer, &token) == CLWRAP_TOKEN_NEWLINE)
    continue;
  return clwrap_token_is (&token, "(");
}

gboolean
clwrap_pragma_read_passage (ClwrapLexer *lexer, const char *end, GString *clean)
{
  gboolean has_code = FALSE, is_open = FALSE;
  guint depth = 0;

  lexer->clean = g_string_truncate (clean, 0);
  while (lexer->p < end && (!has_code || is_open))
    {
      gsize length = clean->len;
      ClwrapToken token;

      if (clwrap_lexer_next (lexer, &token) == CLWRAP_TOKEN_DIRECTIVE)
        {
          clwrap_lexer_skip_line (lexer);
          g_string_truncate (clean, length);
        }
      else if (token.kind > CLWRAP_TOKEN_NEWLINE)
        {
          do
            {
              depth += clwrap_token_is (&token, "(") != FALSE;
              depth -= depth > 0 && clwrap_token_is (&token, ")");
            }
          while (clwrap_lexer_next_on_line (lexer, &token));
          g_string_append_c (clean, ' ');
          has_code = TRUE;
          is_open = depth > 0 || parenthesis_follows (*lexer);
        }
    }
  lexer->clean = NULL;
  return has_code;
}

char *
clwrap_pragma_find (const char **text)
{
  for (; **text != '\0'; *text += clwrap_token_length (*text))
    {
      const char *call = clwrap_skip_word (*text, "_Pragma");
      const char *literal = call != NULL && *call == '(' ? clwrap_skip_space (call + 1) : "";
      GString *pragma;
      const char *end;

      literal = clwrap_skip_space (literal + clwrap_identifier_length (literal)); /* as in L"" */
      if (*literal != '"')
        continue;
      *text = end = literal + clwrap_token_length (literal);
      pragma = g_string_new (NULL);
      for (const char *p = literal + 1; p < end - 1; p++)
        {
          p += p[0] == '\\' && (p[1] == '\\' || p[1] == '"');
          g_string_append_c (pragma, *p);
        }
      return g_string_free (pragma, FALSE);
    }
  return NULL;
}
