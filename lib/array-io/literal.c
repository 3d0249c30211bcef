/* A recursive parser for Python literals.  Each function moves *at past what it has read. */
#include "array-io/literal.h"

#include <errno.h>

static ClwrapLiteral *parse (const char **at, guint depth);

void
clwrap_literal_free (ClwrapLiteral *literal)
{
  g_free (literal->text);
  g_clear_pointer (&literal->items, g_ptr_array_unref);
  g_free (literal);
}

static void
skip_space (const char **at)
{
  while (g_ascii_isspace (**at))
    ++*at;
}

static gboolean
accept (const char **at, const char *word)
{
  skip_space (at);
  if (strncmp (*at, word, strlen (word)) != 0)
    return FALSE;
  *at += strlen (word);
  return TRUE;
}

static gboolean
parse_string (const char **at, ClwrapLiteral *literal)
{
  const char *start = *at + 1, *end = start;

  for (; *end != **at; end += *end == '\\' ? 2 : 1)
    if (*end == '\0' || (*end == '\\' && end[1] == '\0'))
      return FALSE;
  literal->kind = CLWRAP_LITERAL_STRING;
  literal->text = g_strndup (start, (gsize) (end - start));
  *at = end + 1;
  return TRUE;
}

static gboolean
parse_integer (const char **at, ClwrapLiteral *literal)
{
  errno = 0;
  literal->kind = CLWRAP_LITERAL_INTEGER;
  literal->number = g_ascii_strtoull (*at, (char **) at, 10);
  /* Python 2 wrote 3L. */
  *at += **at == 'L';
  return errno == 0;
}

static gboolean
parse_items (const char **at, ClwrapLiteral *literal, ClwrapLiteralKind kind, const char *closer,
             guint depth)
{
  literal->kind = kind;
  literal->items = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_literal_free);
  for (;;)
    {
      gboolean is_key = kind == CLWRAP_LITERAL_DICT && literal->items->len % 2 == 0;
      ClwrapLiteral *item;

      if ((is_key || kind != CLWRAP_LITERAL_DICT) && accept (at, closer))
        return TRUE;
      if ((item = parse (at, depth + 1)) == NULL)
        return FALSE;
      g_ptr_array_add (literal->items, item);
      if (!accept (at, is_key ? ":" : ","))
        return !is_key && accept (at, closer);
    }
}

static gboolean
parse_into (const char **at, ClwrapLiteral *literal, guint depth)
{
  if (accept (at, "("))
    return parse_items (at, literal, CLWRAP_LITERAL_TUPLE, ")", depth);
  if (accept (at, "["))
    return parse_items (at, literal, CLWRAP_LITERAL_LIST, "]", depth);
  if (accept (at, "{"))
    return parse_items (at, literal, CLWRAP_LITERAL_DICT, "}", depth);
  if (g_ascii_isdigit (**at))
    return parse_integer (at, literal);
  /* Python 2 wrote u'name'. */
  *at += **at == 'u';
  if (**at == '\'' || **at == '"')
    return parse_string (at, literal);
  literal->kind = CLWRAP_LITERAL_BOOL;
  literal->number = accept (at, "True") ? 1 : 0;
  return literal->number == 1 || accept (at, "False");
}

static ClwrapLiteral *
parse (const char **at, guint depth)
{
  g_autoptr (ClwrapLiteral) literal = g_new0 (ClwrapLiteral, 1);

  return depth < CLWRAP_MAX_LITERAL_DEPTH && parse_into (at, literal, depth)
             ? g_steal_pointer (&literal)
             : NULL;
}

ClwrapLiteral *
clwrap_literal_parse (const char *text)
{
  g_autoptr (ClwrapLiteral) literal = parse (&text, 0);

  skip_space (&text);
  return *text == '\0' ? g_steal_pointer (&literal) : NULL;
}

const ClwrapLiteral *
clwrap_literal_find (const ClwrapLiteral *dictionary, const char *key)
{
  for (guint i = 0; dictionary->kind == CLWRAP_LITERAL_DICT && i < dictionary->items->len; i += 2)
    if (g_strcmp0 (clwrap_literal_item (dictionary, i)->text, key) == 0)
      return clwrap_literal_item (dictionary, i + 1);
  return NULL;
}
