/* Keeps the edits to an expression's tokens, and writes the new text. */
#include "primitives/rewrite.h"

#include "primitives/snippet.h"

static void
piece_clear (gpointer data)
{
  ClwrapRewritePiece *piece = data;

  if (piece->before != NULL)
    g_string_free (g_steal_pointer (&piece->before), TRUE);
  if (piece->after != NULL)
    g_string_free (g_steal_pointer (&piece->after), TRUE);
  g_clear_pointer (&piece->replacement, g_free);
}

ClwrapRewrite *
clwrap_rewrite_new (const ClwrapScope *scope, const char *text)
{
  ClwrapRewrite *rewrite = g_new0 (ClwrapRewrite, 1);
  ClwrapRewritePiece piece = { 0 };
  ClwrapLexer lexer;

  rewrite->scope = scope;
  rewrite->text = clwrap_snippet_normalize (text);
  rewrite->pieces = g_array_new (FALSE, FALSE, sizeof (ClwrapRewritePiece));
  g_array_set_clear_func (rewrite->pieces, piece_clear);
  lexer = clwrap_lexer_new (rewrite->text, CLWRAP_DIALECT_C);
  while (clwrap_snippet_next_token (&lexer, &piece.token))
    g_array_append_val (rewrite->pieces, piece);
  piece.token.start = piece.token.end = rewrite->pieces->len > 0
                                            ? clwrap_rewrite_piece (rewrite, G_MAXUINT)->token.end
                                            : rewrite->text;
  g_array_append_val (rewrite->pieces, piece);
  return rewrite;
}

void
clwrap_rewrite_free (ClwrapRewrite *rewrite)
{
  g_array_unref (rewrite->pieces);
  g_free (rewrite->text);
  g_free (rewrite->mistake);
  g_free (rewrite);
}

void
clwrap_rewrite_wrap (ClwrapRewrite *rewrite, const ClwrapTerm *term, const char *after,
                     const char *before, ...)
{
  ClwrapRewritePiece *first = clwrap_rewrite_piece (rewrite, term->first);
  ClwrapRewritePiece *last = clwrap_rewrite_piece (rewrite, term->last);
  g_autofree char *opening = NULL;
  va_list args;

  va_start (args, before);
  opening = g_strdup_vprintf (before, args);
  va_end (args);
  first->before =
      g_string_prepend (first->before != NULL ? first->before : g_string_new (NULL), opening);
  last->after = g_string_append (last->after != NULL ? last->after : g_string_new (NULL), after);
}

void
clwrap_rewrite_replace (ClwrapRewrite *rewrite, guint piece, const char *format, ...)
{
  char **replacement = &clwrap_rewrite_piece (rewrite, piece)->replacement;
  va_list args;

  g_free (*replacement);
  va_start (args, format);
  *replacement = g_strdup_vprintf (format, args);
  va_end (args);
}

void
clwrap_rewrite_refuse (ClwrapRewrite *rewrite, guint piece, const char *format, ...)
{
  va_list args;

  if (rewrite->mistake != NULL)
    return;
  va_start (args, format);
  rewrite->mistake = g_strdup_vprintf (format, args);
  va_end (args);
  rewrite->mistake_piece = piece;
}

void
clwrap_rewrite_undo (ClwrapRewrite *rewrite)
{
  for (guint k = 0; k < rewrite->pieces->len; k++)
    piece_clear (clwrap_rewrite_piece (rewrite, k));
  g_clear_pointer (&rewrite->mistake, g_free);
}

ClwrapRewritten *
clwrap_rewrite_finish (const ClwrapRewrite *rewrite)
{
  ClwrapRewritten *rewritten = g_new (ClwrapRewritten, 1);
  GString *text = g_string_new (NULL);
  const char *copied = rewrite->text;

  rewritten->original = g_strdup (rewrite->text);
  rewritten->moves = g_array_new (FALSE, FALSE, sizeof (gsize));
  for (guint k = 0; k < rewrite->pieces->len; k++)
    {
      const ClwrapRewritePiece *piece = clwrap_rewrite_piece (rewrite, k);
      const char *start = piece->token.start;
      gsize move[2];

      g_string_append_len (text, copied, start - copied);
      copied = piece->token.end;
      move[0] = text->len;
      move[1] = (gsize) (start - rewrite->text);
      g_array_append_vals (rewritten->moves, move, 2);
      g_string_append (text, piece->before != NULL ? piece->before->str : "");
      g_string_append_len (text, piece->replacement != NULL ? piece->replacement : start,
                           piece->replacement != NULL ? -1 : copied - start);
      g_string_append (text, piece->after != NULL ? piece->after->str : "");
    }
  rewritten->text = g_string_free (g_string_append (text, copied), FALSE);
  return rewritten;
}

void
clwrap_rewritten_free (ClwrapRewritten *rewritten)
{
  g_free (rewritten->original);
  g_free (rewritten->text);
  g_array_unref (rewritten->moves);
  g_free (rewritten);
}

guint
clwrap_rewritten_find_column (const ClwrapRewritten *rewritten, guint line, guint column)
{
  const gsize *moves = (gconstpointer) rewritten->moves->data;
  const char *start = rewritten->text;
  gsize original = 0, line_start;

  for (const char *next; line > 1 && (next = strchr (start, '\n')) != NULL; line--)
    start = next + 1;
  for (guint k = 0;
       k < rewritten->moves->len && moves[k] < (gsize) (start - rewritten->text) + column; k += 2)
    original = moves[k + 1];
  for (line_start = original; line_start > 0 && rewritten->original[line_start - 1] != '\n';)
    line_start--;
  return (guint) (original - line_start + 1);
}
