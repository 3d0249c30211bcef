/* Recognises the words that need care, in tokens, across pasting and through macros.  It sees only
 * text, and errs on the side of finding a word. */
#include "source/words.h"

static const struct
{
  const char *text;
  ClwrapWords words;
} reserved[] = {
  { "__FILE__", CLWRAP_WORD_FILE },
  { "__FILE_NAME__", CLWRAP_WORD_FILE },
  { "__builtin_FILE", CLWRAP_WORD_FILE },
  { "__builtin_FILE_NAME", CLWRAP_WORD_FILE },
  { "__BASE_FILE__", CLWRAP_WORD_FILE | CLWRAP_WORD_LEVEL },
  { "__LINE__", CLWRAP_WORD_LINE },
  { "__builtin_LINE", CLWRAP_WORD_LINE },
  { "__INCLUDE_LEVEL__", CLWRAP_WORD_LEVEL },
  { "__DATE__", CLWRAP_WORD_TIME },
  { "__TIME__", CLWRAP_WORD_TIME },
  { "__TIMESTAMP__", CLWRAP_WORD_TIME },
  { "__has_embed", CLWRAP_WORD_READS },
  { "__has_include", CLWRAP_WORD_HAS_INCLUDE },
  { "__has_include_next", CLWRAP_WORD_HAS_INCLUDE },
  { "_Pragma", CLWRAP_WORD_PRAGMA_OPERATOR },
};

static ClwrapWords
words_of_name (const char *text, gsize length, const char **name)
{
  ClwrapWords words = 0;

  if (*text != '_')
    return (length == 4 && memcmp (text, "once", length) == 0)
                   || (length == 9 && memcmp (text, "pop_macro", length) == 0)
               ? CLWRAP_WORD_STATE_PRAGMA
               : 0;
  for (gsize i = 0; i < G_N_ELEMENTS (reserved); i++)
    if (strncmp (reserved[i].text, text, length) == 0)
      {
        if (reserved[i].text[length] != '\0')
          words |= CLWRAP_WORD_PREFIX;
        else
          {
            *name = reserved[i].text;
            return reserved[i].words;
          }
      }
  return words;
}

/* The assembler of a CPU's driver reads the files that these directives name. */
static ClwrapWords
words_of_literal (const char *text, const char **name)
{
  *name = "an assembler's .incbin or .include";
  return (strstr (text, ".incbin") != NULL || strstr (text, ".include") != NULL ? CLWRAP_WORD_READS
                                                                                : 0)
         | (strstr (text, "once") != NULL || strstr (text, "pop_macro") != NULL
                ? CLWRAP_WORD_STATE_PRAGMA
                : 0);
}

ClwrapWords
clwrap_words_of_token (const ClwrapToken *token, const char **name)
{
  const char *unread;

  name = name != NULL ? name : &unread;
  if (token->kind == CLWRAP_TOKEN_IDENTIFIER && !token->escaped)
    return words_of_name (token->start, (gsize) (token->end - token->start), name);
  if (token->kind == CLWRAP_TOKEN_PUNCTUATOR)
    return token->punctuator[1] == '#' ? CLWRAP_WORD_PASTE : 0;
  if (token->kind == CLWRAP_TOKEN_IDENTIFIER || token->kind == CLWRAP_TOKEN_LITERAL)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      ClwrapToken spliced = *token;

      spliced.escaped = TRUE;
      clwrap_token_get_name (&spliced, text);
      return token->kind == CLWRAP_TOKEN_LITERAL ? words_of_literal (text->str, name)
                                                 : words_of_name (text->str, text->len, name);
    }
  /* Such a name, as in \N{NO-BREAK SPACE}, may be a space that hides a directive. */
  *name = "a character's name in braces";
  return token->kind == CLWRAP_TOKEN_OTHER
                 && (g_str_has_prefix (token->start, "\\N{")
                     || g_str_has_prefix (token->start, "\\u{"))
             ? CLWRAP_WORD_READS
             : 0;
}

const char *
clwrap_words_skip_plain_code (const char *p, const char **stop)
{
  enum
  {
    OTHER,
    SEPARATOR,
    OPERATOR,
    NEEDS_SPACE
  };
  static const guint8 kinds[256] = {
    [' '] = SEPARATOR, ['\t'] = SEPARATOR,  ['('] = SEPARATOR,   [')'] = SEPARATOR,
    ['{'] = SEPARATOR, ['}'] = SEPARATOR,   [','] = SEPARATOR,   [';'] = SEPARATOR,
    ['!'] = OPERATOR,  ['&'] = OPERATOR,    ['*'] = OPERATOR,    ['+'] = OPERATOR,
    ['-'] = OPERATOR,  ['.'] = OPERATOR,    [':'] = OPERATOR,    ['<'] = OPERATOR,
    ['='] = OPERATOR,  ['>'] = OPERATOR,    ['['] = OPERATOR,    [']'] = OPERATOR,
    ['|'] = OPERATOR,  ['/'] = NEEDS_SPACE, ['%'] = NEEDS_SPACE, ['?'] = NEEDS_SPACE,
  };
  const char *boundary = p, *word;

  for (;;)
    {
      guint8 kind = kinds[(guchar) *p];

      word = p;
      if (kind == SEPARATOR)
        boundary = ++p;
      else if (kind == OPERATOR || (kind == NEEDS_SPACE && p[1] == ' '))
        p++;
      else if (!g_ascii_isalnum (*p) && *p != '_')
        break;
      else
        {
          while (g_ascii_isalnum (*p) || *p == '_')
            p++;
          if (words_of_name (word, (gsize) (p - word), &(const char *){ NULL }) != 0)
            break;
        }
    }
  *stop = word;
  return boundary;
}

/* Whether word can be cut into two or more of the pieces. */
static gboolean
can_be_cut (const char *word, GHashTable *pieces)
{
  gsize length = strlen (word);
  g_autofree gboolean *reached = g_new0 (gboolean, length + 1);

  reached[0] = TRUE;
  for (gsize end = 1; end <= length; end++)
    for (gsize start = end == length; start < end && !reached[end]; start++)
      {
        g_autofree char *piece = reached[start] ? g_strndup (word + start, end - start) : NULL;

        reached[end] = piece != NULL && g_hash_table_contains (pieces, piece);
      }
  return reached[length];
}

/* The identifiers and numbers of some texts. */
static GHashTable *
collect_pieces (GPtrArray *texts, ClwrapDialect dialect)
{
  GHashTable *pieces = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint i = 0; i < texts->len; i++)
    {
      ClwrapLexer lexer = clwrap_lexer_new (texts->pdata[i], dialect);
      ClwrapToken token;

      while (clwrap_lexer_next (&lexer, &token) != CLWRAP_TOKEN_END)
        if ((token.kind == CLWRAP_TOKEN_IDENTIFIER || token.kind == CLWRAP_TOKEN_NUMBER)
            && !g_hash_table_contains (pieces, clwrap_token_get_name (&token, name)))
          g_hash_table_add (pieces, g_strdup (name->str));
    }
  return pieces;
}

gboolean
clwrap_can_be_pasted (const char *word, GPtrArray *texts, ClwrapDialect dialect)
{
  g_autoptr (GHashTable) pieces = collect_pieces (texts, dialect);

  return can_be_cut (word, pieces);
}

ClwrapWords
clwrap_words_by_pasting (GPtrArray *texts, ClwrapDialect dialect)
{
  g_autoptr (GHashTable) pieces = collect_pieces (texts, dialect);
  ClwrapWords words = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (reserved); i++)
    if (can_be_cut (reserved[i].text, pieces))
      words |= reserved[i].words;
  return words;
}

typedef struct
{
  ClwrapWords words;
  GPtrArray *users; /* the macros whose definitions mention this name */
} Name;

struct _ClwrapWordIndex
{
  GHashTable *names;
  GString *scratch;
  ClwrapWords pasted;
};

static void
name_free (gpointer data)
{
  g_ptr_array_unref (((Name *) data)->users);
  g_free (data);
}

ClwrapWordIndex *
clwrap_word_index_new (ClwrapWords pasted)
{
  ClwrapWordIndex *index = g_new (ClwrapWordIndex, 1);

  index->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, name_free);
  index->scratch = g_string_new (NULL);
  index->pasted = pasted;
  return index;
}

void
clwrap_word_index_free (ClwrapWordIndex *index)
{
  g_hash_table_unref (index->names);
  g_string_free (index->scratch, TRUE);
  g_free (index);
}

static Name *
name_of (ClwrapWordIndex *index, const ClwrapToken *token)
{
  Name *name = g_hash_table_lookup (index->names, clwrap_token_get_name (token, index->scratch));

  if (name == NULL)
    {
      name = g_new0 (Name, 1);
      name->users = g_ptr_array_new ();
      g_hash_table_insert (index->names, g_strdup (index->scratch->str), name);
    }
  return name;
}

/* Gives words to a macro and to all that use it. */
static void
propagate (Name *macro, ClwrapWords words)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  for (g_ptr_array_add (pending, macro); pending->len > 0;)
    {
      Name *name = g_ptr_array_steal_index (pending, pending->len - 1);

      if ((words & ~name->words) != 0)
        g_ptr_array_extend (pending, name->users, NULL, NULL);
      name->words |= words;
    }
}

void
clwrap_word_index_add (ClwrapWordIndex *index, const char *definition)
{
  ClwrapLexer lexer = clwrap_lexer_new (definition, CLWRAP_DIALECT_CLEAN);
  ClwrapWords words = 0;
  ClwrapToken token;
  Name *macro;

  if (clwrap_lexer_next (&lexer, &token) != CLWRAP_TOKEN_IDENTIFIER)
    return;
  macro = name_of (index, &token);
  while (clwrap_lexer_next_on_line (&lexer, &token))
    {
      Name *used = token.kind == CLWRAP_TOKEN_IDENTIFIER ? name_of (index, &token) : NULL;

      words |= clwrap_words_of_token (&token, NULL) | (used != NULL ? used->words : 0);
      if (used != NULL)
        g_ptr_array_add (used->users, macro);
    }
  propagate (macro, words & CLWRAP_WORD_PASTE ? words | index->pasted : words);
}

ClwrapWords
clwrap_word_index_find (ClwrapWordIndex *index, const char *text, ClwrapWords *own)
{
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_CLEAN);
  ClwrapWords words = 0;
  ClwrapToken token;

  while (clwrap_lexer_next_on_line (&lexer, &token))
    {
      if (own != NULL)
        *own |= clwrap_words_of_token (&token, NULL);
      if (token.kind == CLWRAP_TOKEN_IDENTIFIER)
        words |= name_of (index, &token)->words;
    }
  return words;
}
