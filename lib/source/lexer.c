/* Cuts text into preprocessing tokens.  It reads only the text that it is given.
 *
 * It departs from clang in one thing: the zero-width spaces that editors leave behind count as
 * spaces, as the no-break space does. */
#include "source/lexer.h"

#define SPACES " \t\f\v"
#define MAX_RAW_DELIMITER 16

typedef enum
{
  AT_LINE_START,
  IN_CODE,
  AT_DIRECTIVE_NAME,
  AT_PRAGMA_NAME,
  AT_HEADER_NAME,
  AT_MESSAGE,
  IN_CONDITION,
  AFTER_HAS_INCLUDE,
  AT_HEADER_NAME_IN_CONDITION,
} Context;

static inline gboolean
is_space (char c)
{
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$';
}

/* The character that a trigraph at p stands for, or 0. */
static char
read_trigraph (const char *p)
{
  static const char thirds[] = "=/'()!<>-", meanings[] = "#\\^[]|{}~";
  const char *third = p[0] == '?' && p[1] == '?' && p[2] != '\0' ? strchr (thirds, p[2]) : NULL;

  return (char) (third != NULL ? meanings[third - thirds] : 0);
}

static char
read_escaped_character (const char **p, ClwrapDialect dialect)
{
  for (;;)
    {
      char c = (char) (dialect == CLWRAP_DIALECT_C ? read_trigraph (*p) : 0);
      const char *after;

      if (c != 0)
        *p += 3;
      else if ((c = **p) != '\0')
        ++*p;
      /* Compilers allow spaces between the backslash and the newline. */
      if (c != '\\' || *(after = clwrap_skip_space (*p)) != '\n')
        return c;
      *p = after + 1;
    }
}

/* Phases 1 and 2: returns the next character, and moves *p past it, but never past the end. */
static inline char
read_character (const char **p, ClwrapDialect dialect)
{
  char c = **p;

  if (G_UNLIKELY (c == '\\' || c == '?'))
    return read_escaped_character (p, dialect);
  *p += c != '\0';
  return c;
}

/* Moves *p past the next character if that is `wanted`. */
static gboolean
accept (const char **p, char wanted, ClwrapDialect dialect)
{
  const char *after = *p;

  if (read_character (&after, dialect) != wanted)
    return FALSE;
  *p = after;
  return TRUE;
}

/* Compilers disagree on a name with a splice before a character beyond ASCII.  The backslash stays
 * there, so that such a name is not taken for one that is known. */
static void
append_characters (GString *text, const ClwrapToken *token, ClwrapDialect dialect)
{
  for (const char *p = token->start; p < token->end;)
    {
      const char *before = p;
      char c = read_character (&p, dialect);

      if ((guchar) c >= 0x80 && p > before + 1 && token->kind == CLWRAP_TOKEN_IDENTIFIER)
        g_string_append_c (text, '\\');
      g_string_append_c (text, c);
    }
}

/* Reads what follows the backslash of a universal character name.  Returns 0 if it is not one. */
static gunichar
read_universal_name (const char **p, ClwrapDialect dialect)
{
  char letter = read_character (p, dialect);
  gunichar c = 0;

  if (letter != 'u' && letter != 'U')
    return 0;
  for (int digits = letter == 'u' ? 4 : 8; digits > 0; digits--)
    {
      int digit = g_ascii_xdigit_value (read_character (p, dialect));

      if (digit < 0)
        return 0;
      c = c << 4 | (gunichar) digit;
    }
  return (c >= 0xa0 || c == '$') && g_unichar_validate (c) ? c : 0;
}

/* Reads a character beyond ASCII, in UTF-8 or by its universal name.  Returns 0, and leaves *p
 * alone, if something else comes next. */
static gunichar
read_extended_character (const char **p, ClwrapDialect dialect)
{
  const char *after = *p;
  char first = read_character (&after, dialect);
  gunichar c = 0;

  if (first == '\\')
    c = read_universal_name (&after, dialect);
  else if ((guchar) first >= 0x80)
    {
      c = g_utf8_get_char_validated (after - 1, -1);
      if (!g_unichar_validate (c))
        return 0;
      after = g_utf8_next_char (after - 1);
    }
  if (c != 0)
    *p = after;
  return c;
}

static gboolean
is_odd_space (gunichar c)
{
  return c == 0x85 || c == 0x180e || c == 0x200b || c == 0xfeff
         || (c >= 0x80 && g_unichar_isspace (c));
}

/* The end of the line that p is on, before its newline. */
static const char *
find_line_end (const char *p, ClwrapDialect dialect)
{
  for (;;)
    {
      const char *after = p += strcspn (p, "\n\\?");
      char c = read_character (&after, dialect);

      if (c == '\n' || c == '\0')
        return p;
      p = after;
    }
}

static const char *
find_comment_end (ClwrapLexer *lexer, const char *p)
{
  for (const char *star; (star = strchr (p, '*')) != NULL;)
    {
      p = star + 1;
      if (accept (&p, '/', lexer->dialect))
        return p;
    }
  lexer->unterminated = TRUE;
  return p + strlen (p);
}

/* Moves past spaces and comments.  Returns the next character, and where that ends. */
static char
skip_blanks (ClwrapLexer *lexer, const char **end)
{
  for (;;)
    {
      const char *after = lexer->p, *wide = lexer->p;
      char c = read_character (&after, lexer->dialect);
      gboolean may_comment = c == '/' && lexer->dialect != CLWRAP_DIALECT_CLEAN;

      if (is_space (c))
        while (lexer->clean == NULL && *after == ' ')
          after++;
      else if (may_comment && accept (&after, '*', lexer->dialect))
        after = find_comment_end (lexer, after);
      else if (may_comment && accept (&after, '/', lexer->dialect))
        after = find_line_end (after, lexer->dialect);
      else if (((guchar) c >= 0x80 || c == '\\')
               && is_odd_space (read_extended_character (&wide, lexer->dialect)))
        {
          after = wide;
          if (lexer->odd_spaces != NULL)
            {
              g_ptr_array_add (lexer->odd_spaces, (gpointer) lexer->p);
              g_ptr_array_add (lexer->odd_spaces, (gpointer) after);
            }
        }
      else
        {
          *end = after;
          return c;
        }
      if (lexer->clean != NULL)
        g_string_append_c (lexer->clean, is_space (c) ? c : ' ');
      lexer->p = after;
    }
}

/* Extends the token by a character that an identifier may hold, if one comes next. */
static gboolean
take_word_character (ClwrapToken *token, ClwrapDialect dialect)
{
  const char *after = token->end;
  char c = read_character (&after, dialect);

  if (!is_word_character (c))
    {
      gunichar wide;

      after = token->end;
      if (((guchar) c < 0x80 && c != '\\')
          || (wide = read_extended_character (&after, dialect)) == 0 || is_odd_space (wide))
        return FALSE;
    }
  token->escaped |= *token->end == '\\' || *token->end == '?';
  token->end = after;
  return TRUE;
}

static void
take_number (ClwrapToken *token, ClwrapDialect dialect)
{
  for (char last = '0';;)
    {
      const char *after = token->end;
      char c = read_character (&after, dialect);
      const char *further = after;

      if (c == '.' || ((c == '+' || c == '-') && strchr ("eEpP", last) != NULL)
          || (c == '\'' && dialect == CLWRAP_DIALECT_CXX
              && is_word_character (read_character (&further, dialect))))
        token->end = after;
      else if (c == '$' || !take_word_character (token, dialect))
        return;
      last = c;
    }
}

/* Moves *p past `closer`, or else to the end of the line.  Tells which. */
static gboolean
skip_quoted (const char **p, char closer, ClwrapDialect dialect)
{
  for (gboolean after_backslash = FALSE;;)
    {
      const char *after = *p;
      char c = read_character (&after, dialect);

      if (c == '\n' || c == '\0')
        return FALSE;
      *p = after;
      if (c == closer && !after_backslash)
        return TRUE;
      after_backslash = c == '\\' && !after_backslash;
    }
}

/* Extends an identifier such as R to a whole raw string, if one follows. */
static gboolean
take_raw_string (ClwrapLexer *lexer, ClwrapToken *token)
{
  static const char *const prefixes[] = { "R", "LR", "uR", "UR", "u8R" };
  const char *delimiter = token->end, *end;
  char closer[MAX_RAW_DELIMITER + sizeof ")\""];
  gboolean is_prefix = FALSE;
  gsize length;

  if (!accept (&delimiter, '"', lexer->dialect))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    is_prefix |= clwrap_token_is (token, prefixes[i]);
  length = strcspn (delimiter, "()\\\n" SPACES);
  if (!is_prefix || length > MAX_RAW_DELIMITER || delimiter[length] != '(')
    return FALSE;
  g_snprintf (closer, sizeof closer, ")%.*s\"", (int) length, delimiter);
  end = strstr (delimiter + length, closer);
  lexer->unterminated |= end == NULL;
  token->end = end != NULL ? end + strlen (closer) : delimiter + strlen (delimiter);
  return TRUE;
}

/* token ends after its first character, which is c. */
static ClwrapTokenKind
take_punctuator (ClwrapToken *token, char c, ClwrapDialect dialect)
{
  /* The longest come first.  A digraph is followed by what it stands for. */
  static const char *const table[][2] = {
    { "%:%:", "##" }, { "..." },     { "<<=" },     { ">>=" },     { "->" },      { "++" },
    { "--" },         { "<<" },      { ">>" },      { "<=" },      { ">=" },      { "==" },
    { "!=" },         { "&&" },      { "||" },      { "*=" },      { "/=" },      { "%=" },
    { "+=" },         { "-=" },      { "&=" },      { "^=" },      { "|=" },      { "##" },
    { "<:", "[" },    { ":>", "]" }, { "<%", "{" }, { "%>", "}" }, { "%:", "#" },
  };
  const char *after = token->end;
  char next = read_character (&after, dialect);

  if (!g_ascii_ispunct (c) || c == '\\' || c == '@' || c == '`')
    return CLWRAP_TOKEN_OTHER;
  token->punctuator[0] = c;
  if (!g_ascii_ispunct (next) || next == '(' || next == ')' || next == ';' || next == ',')
    return CLWRAP_TOKEN_PUNCTUATOR;
  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    if (table[i][0][0] == c && table[i][0][1] == next)
      {
        const char *rest = table[i][0] + 2, *end = after;

        while (*rest != '\0' && accept (&end, *rest, dialect))
          rest++;
        if (*rest != '\0')
          continue;
        g_strlcpy (token->punctuator, table[i][table[i][1] != NULL], sizeof token->punctuator);
        token->end = end;
        break;
      }
  return CLWRAP_TOKEN_PUNCTUATOR;
}

static ClwrapTokenKind
take_token (ClwrapLexer *lexer, ClwrapToken *token)
{
  ClwrapDialect dialect = lexer->dialect;
  const char *second, *after;
  char c = skip_blanks (lexer, &second);

  token->start = token->end = lexer->p;
  if (!g_ascii_isdigit (c) && take_word_character (token, dialect))
    {
      do
        while (is_word_character (*token->end))
          token->end++;
      while (take_word_character (token, dialect));
      token->kind = CLWRAP_TOKEN_IDENTIFIER;
      return dialect == CLWRAP_DIALECT_CXX && take_raw_string (lexer, token) ? CLWRAP_TOKEN_LITERAL
                                                                             : token->kind;
    }
  token->end = after = second;
  token->escaped = second > token->start + 1;
  if (c == '\0' || c == '\n')
    return c == '\n' ? CLWRAP_TOKEN_NEWLINE : CLWRAP_TOKEN_END;
  if (g_ascii_isdigit (c) || (c == '.' && g_ascii_isdigit (read_character (&after, dialect))))
    {
      take_number (token, dialect);
      return CLWRAP_TOKEN_NUMBER;
    }
  if (c == '"' || c == '\'')
    {
      skip_quoted (&token->end, c, dialect);
      return CLWRAP_TOKEN_LITERAL;
    }
  if (c == '<'
      && (lexer->context == AT_HEADER_NAME || lexer->context == AT_HEADER_NAME_IN_CONDITION)
      && skip_quoted (&second, '>', dialect))
    {
      token->end = second;
      return CLWRAP_TOKEN_HEADER_NAME;
    }
  return take_punctuator (token, c, dialect);
}

static Context
context_after_directive_name (const ClwrapToken *name)
{
  static const struct
  {
    const char *name;
    Context context;
  } table[] = {
    { "include", AT_HEADER_NAME }, { "include_next", AT_HEADER_NAME }, { "import", AT_HEADER_NAME },
    { "embed", AT_HEADER_NAME },   { "warning", AT_MESSAGE },          { "error", AT_MESSAGE },
    { "if", IN_CONDITION },        { "elif", IN_CONDITION },           { "pragma", AT_PRAGMA_NAME },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    if (clwrap_token_is (name, table[i].name))
      return table[i].context;
  return IN_CODE;
}

static Context
context_after (const ClwrapLexer *lexer, const ClwrapToken *token)
{
  if (token->kind <= CLWRAP_TOKEN_DIRECTIVE)
    return token->kind == CLWRAP_TOKEN_DIRECTIVE && !lexer->skipping ? AT_DIRECTIVE_NAME
           : token->kind == CLWRAP_TOKEN_DIRECTIVE                   ? IN_CODE
                                                                     : AT_LINE_START;
  if (lexer->context == AT_DIRECTIVE_NAME)
    return context_after_directive_name (token);
  if (lexer->context == AT_PRAGMA_NAME)
    return clwrap_token_is (token, "mark") ? AT_MESSAGE : IN_CODE;
  if (lexer->context < IN_CONDITION)
    return IN_CODE;
  if (clwrap_token_is (token, "__has_include") || clwrap_token_is (token, "__has_include_next"))
    return AFTER_HAS_INCLUDE;
  return lexer->context == AFTER_HAS_INCLUDE && clwrap_token_is (token, "(")
             ? AT_HEADER_NAME_IN_CONDITION
             : IN_CONDITION;
}

ClwrapTokenKind
clwrap_lexer_next (ClwrapLexer *lexer, ClwrapToken *token)
{
  *token = (ClwrapToken){ .start = lexer->p };
  if (lexer->context == AT_MESSAGE)
    {
      token->end = find_line_end (lexer->p, lexer->dialect);
      token->kind = CLWRAP_TOKEN_MESSAGE;
    }
  else
    token->kind = take_token (lexer, token);
  if (lexer->context == AT_LINE_START && lexer->dialect != CLWRAP_DIALECT_CLEAN
      && strcmp (token->punctuator, "#") == 0)
    token->kind = CLWRAP_TOKEN_DIRECTIVE;
  if (lexer->clean != NULL && token->kind > CLWRAP_TOKEN_NEWLINE)
    append_characters (lexer->clean, token, lexer->dialect);
  lexer->p = token->end;
  lexer->context = (int) context_after (lexer, token);
  return token->kind;
}

void
clwrap_lexer_skip_line (ClwrapLexer *lexer)
{
  ClwrapToken token;

  while (clwrap_lexer_next_on_line (lexer, &token))
    continue;
}

/* A trigraph can be part of an identifier only in C, so these may take any text for C. */
const char *
clwrap_token_get_name (const ClwrapToken *token, GString *name)
{
  g_string_truncate (name, 0);
  if (!token->escaped)
    return g_string_append_len (name, token->start, token->end - token->start)->str;
  for (const char *p = token->start; p < token->end;)
    {
      gunichar wide = read_extended_character (&p, CLWRAP_DIALECT_C);

      if (wide != 0)
        g_string_append_unichar (name, wide);
      else
        g_string_append_c (name, read_character (&p, CLWRAP_DIALECT_C));
    }
  return name->str;
}

gboolean
clwrap_token_is (const ClwrapToken *token, const char *text)
{
  const char *p = token->start;

  if (token->kind == CLWRAP_TOKEN_PUNCTUATOR)
    return strcmp (token->punctuator, text) == 0;
  if (token->kind != CLWRAP_TOKEN_IDENTIFIER && token->kind != CLWRAP_TOKEN_NUMBER)
    return FALSE;
  while (p < token->end && *text != '\0' && accept (&p, *text, CLWRAP_DIALECT_C))
    text++;
  return p == token->end && *text == '\0';
}

const char *
clwrap_find_last_odd_space (const char *text)
{
  const char *starts = "\\?\xc2\xe1\xe2\xe3\xef"; /* of every way to write one */
  const char *last = NULL;

  for (const char *p = text; (p = strpbrk (p, starts)) != NULL; p++)
    if (is_odd_space (read_extended_character (&(const char *){ p }, CLWRAP_DIALECT_C)))
      last = p;
  return last;
}

void
clwrap_replace_trigraphs (char *text)
{
  char *out = text;

  for (const char *p = text; *p != '\0'; out++)
    {
      char meaning = read_trigraph (p);

      *out = (char) (meaning != 0 ? meaning : *p);
      p += meaning != 0 ? 3 : 1;
    }
  *out = '\0';
}

char *
clwrap_quote (const char *text)
{
  GString *literal = g_string_new ("\"");
  gboolean utf8 = g_utf8_validate (text, -1, NULL);

  /* Two question marks could start a trigraph. */
  for (const char *p = text; *p != '\0'; p++)
    if (*p == '"' || *p == '\\' || (*p == '?' && p > text && p[-1] == '?'))
      g_string_append_printf (literal, "\\%c", *p);
    else if (g_ascii_iscntrl (*p) || ((guchar) *p >= 0x80 && !utf8))
      g_string_append_printf (literal, "\\%03o", (guchar) *p);
    else
      g_string_append_c (literal, *p);
  return g_string_free (g_string_append_c (literal, '"'), FALSE);
}

const char *
clwrap_skip_space (const char *text)
{
  while (is_space (*text))
    text++;
  return text;
}

ClwrapToken
clwrap_token_at (const char *text)
{
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_CLEAN);
  ClwrapToken token;

  clwrap_lexer_next (&lexer, &token);
  return token;
}

gsize
clwrap_token_length (const char *text)
{
  return is_space (*text) ? 1 : (gsize) (clwrap_token_at (text).end - text);
}

gsize
clwrap_identifier_length (const char *text)
{
  ClwrapToken token = clwrap_token_at (text);

  return token.kind == CLWRAP_TOKEN_IDENTIFIER && token.start == text ? (gsize) (token.end - text)
                                                                      : 0;
}

gsize
clwrap_header_name_length (const char *text)
{
  const char *end = text + 1;

  return (*text == '"' || *text == '<')
                 && skip_quoted (&end, *text == '<' ? '>' : '"', CLWRAP_DIALECT_CLEAN)
             ? (gsize) (end - text)
             : 0;
}

char *
clwrap_identifier_dup (const char *text)
{
  ClwrapToken token = clwrap_token_at (text);
  GString *name = g_string_new (NULL);

  if (token.kind == CLWRAP_TOKEN_IDENTIFIER)
    clwrap_token_get_name (&token, name);
  return g_string_free (name, FALSE);
}

const char *
clwrap_skip_word (const char *text, const char *word)
{
  gsize length = strlen (word);

  return strncmp (text, word, length) == 0 && clwrap_identifier_length (text) == length
             ? clwrap_skip_space (text + length)
             : NULL;
}

guint
clwrap_count_lines (const char *text, const char *end)
{
  guint count = 0;

  for (; (text = memchr (text, '\n', (gsize) (end - text))) != NULL; text++)
    count++;
  return count;
}

char *
clwrap_header_name_dup (const char *text)
{
  gsize length = clwrap_header_name_length (text);

  return length > 0 ? g_strndup (text, length) : NULL;
}
