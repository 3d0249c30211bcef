/* Walks a file's tokens once, to list its directives, check their nesting and note its words.  It
 * evaluates nothing. */
#include "source/directives.h"

typedef struct
{
  ClwrapDirectives *list;
  const char *text;
  ClwrapLexer lexer;
  GString *clean;

  const char *counted; /* the lines are counted up to here */
  guint line;

  guint depth;       /* of conditionals */
  guint skip_depth;  /* that of the branch which is being skipped */
  guint outer_parts; /* lines and branches outside all conditionals */
  guint outer_index; /* of the last conditional there */
  guint outer_line;
} Scan;

/* What the tokens of one line hold. */
typedef struct
{
  ClwrapWords words;
  const char *changing;
  gboolean has_raw_text; /* a message or a header name */
} Line;

static guint
line_at (Scan *scan, const char *p)
{
  while ((scan->counted = memchr (scan->counted, '\n', (gsize) (p - scan->counted))) != NULL)
    {
      scan->counted++;
      scan->line++;
    }
  scan->counted = p;
  return scan->line;
}

/* Reads to the end of the line, of which token has been read. */
static Line
read_line (ClwrapLexer *lexer, ClwrapToken token)
{
  const char *stop = token.kind == CLWRAP_TOKEN_DIRECTIVE ? NULL : token.start;
  Line line = { 0 };

  for (; token.kind > CLWRAP_TOKEN_NEWLINE; clwrap_lexer_next (lexer, &token))
    {
      const char *name = NULL;
      ClwrapWords words = clwrap_words_of_token (&token, &name);

      line.words |= words;
      if ((words & (CLWRAP_WORD_TIME | CLWRAP_WORD_READS)) && line.changing == NULL)
        line.changing = name;
      line.has_raw_text |=
          token.kind == CLWRAP_TOKEN_MESSAGE || token.kind == CLWRAP_TOKEN_HEADER_NAME;
      if (stop != NULL && lexer->p > stop)
        lexer->p = clwrap_words_skip_plain_code (lexer->p, &stop);
    }
  return line;
}

static void
note_words (Scan *scan, const Line *line, const char *start)
{
  ClwrapDirectives *list = scan->list;

  list->words |= line->words | (line->words & CLWRAP_WORD_HAS_INCLUDE ? CLWRAP_WORD_RARE : 0);
  if ((line->words & (CLWRAP_WORD_TIME | CLWRAP_WORD_READS)) && list->changing == NULL)
    {
      list->changing = line->changing;
      list->changing_line = line_at (scan, start);
    }
}

/* Sets the kind and the operand from the clean text after the #.  FALSE is for other directives. */
static gboolean
classify (const char *text, ClwrapDirective *directive)
{
  static const struct
  {
    ClwrapDirectiveKind kind;
    const char *words[4];
  } table[] = {
    { CLWRAP_DIRECTIVE_DEFINE, { "define" } },
    { CLWRAP_DIRECTIVE_IF, { "if" } },
    { CLWRAP_DIRECTIVE_IFDEF, { "ifdef" } },
    { CLWRAP_DIRECTIVE_IFNDEF, { "ifndef" } },
    { CLWRAP_DIRECTIVE_ELIF, { "elif" } },
    { CLWRAP_DIRECTIVE_ELIFDEF, { "elifdef" } },
    { CLWRAP_DIRECTIVE_ELIFDEF, { "elifndef" } },
    { CLWRAP_DIRECTIVE_ELSE, { "else" } },
    { CLWRAP_DIRECTIVE_ENDIF, { "endif" } },
    { CLWRAP_DIRECTIVE_UNDEF, { "undef" } },
    { CLWRAP_DIRECTIVE_INCLUDE, { "include" } },
    { CLWRAP_DIRECTIVE_INCLUDE_NEXT, { "include_next" } },
    { CLWRAP_DIRECTIVE_IMPORT, { "import" } },
    { CLWRAP_DIRECTIVE_EMBED, { "embed" } },
    { CLWRAP_DIRECTIVE_LINE, { "line" } },
    { CLWRAP_DIRECTIVE_ERROR, { "error" } },
    { CLWRAP_DIRECTIVE_WARNING, { "warning" } },
    { CLWRAP_DIRECTIVE_WARNING, { "pragma", "mark" } },
    { CLWRAP_DIRECTIVE_ONCE, { "pragma", "once" } },
    { CLWRAP_DIRECTIVE_POP_MACRO, { "pragma", "pop_macro" } },
    { CLWRAP_DIRECTIVE_DEPENDENCY, { "pragma", "GCC", "dependency" } },
    { CLWRAP_DIRECTIVE_DEPENDENCY, { "pragma", "clang", "dependency" } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      const char *rest = text;

      for (const char *const *word = table[i].words; *word != NULL && rest != NULL; word++)
        rest = clwrap_skip_word (rest, *word);
      if (rest != NULL)
        {
          *directive = (ClwrapDirective){ .kind = table[i].kind, .operand = rest };
          return TRUE;
        }
    }
  /* A line marker, as a preprocessor writes it. */
  *directive = (ClwrapDirective){ .kind = CLWRAP_DIRECTIVE_LINE, .operand = text };
  return g_ascii_isdigit (*text);
}

static void
set_fault (Scan *scan, const char *fault, guint line, const char *end)
{
  scan->list->fault = fault;
  scan->list->fault_line = line;
  scan->list->end = (guint) (end - scan->text);
}

/* A conditional that crossed the end of a file would be accepted once the files are joined, though
 * no compiler accepts it. */
static void
follow_nesting (Scan *scan, const ClwrapDirective *directive)
{
  if (clwrap_directive_opens (directive->kind))
    {
      if (scan->depth++ > 0)
        return;
      scan->outer_index = scan->list->items->len;
      scan->outer_line = directive->line;
    }
  else if (scan->depth == 0)
    set_fault (scan,
               directive->kind == CLWRAP_DIRECTIVE_ENDIF  ? "#endif without #if"
               : directive->kind == CLWRAP_DIRECTIVE_ELSE ? "#else without #if"
                                                          : "#elif without #if",
               directive->line, scan->text + directive->start);
  else
    {
      scan->lexer.skipping &= scan->depth != scan->skip_depth;
      if (directive->kind == CLWRAP_DIRECTIVE_ENDIF)
        scan->depth--;
      else if (scan->depth == 1)
        scan->outer_parts++;
    }
}

/* Tells whether the directive at start, which has just been read, would end elsewhere if it were
 * skipped. */
static gboolean
is_ambiguous (const Scan *scan, const char *start, Line *line)
{
  ClwrapLexer lexer = clwrap_lexer_new (start, scan->lexer.dialect);
  ClwrapToken token;

  lexer.skipping = TRUE;
  clwrap_lexer_next (&lexer, &token);
  /* In a message it does nothing, but it counts there for the keys of format 1. */
  line->words |= read_line (&lexer, token).words & CLWRAP_WORD_FILE;
  return lexer.p != scan->lexer.p || lexer.unterminated;
}

/* Whether the directive whose # has just been read is an #elif that ends the skipping. */
static gboolean
resumes_with_condition (const Scan *scan)
{
  ClwrapLexer lexer = scan->lexer;
  ClwrapToken name;

  return lexer.skipping && scan->depth == scan->skip_depth
         && clwrap_lexer_next_on_line (&lexer, &name) && clwrap_token_is (&name, "elif");
}

static void
read_directive (Scan *scan, const char *start, ClwrapToken hash)
{
  ClwrapDirective directive;
  gboolean listed;
  Line line;

  if (resumes_with_condition (scan))
    {
      scan->lexer = clwrap_lexer_new (start, scan->lexer.dialect);
      clwrap_lexer_next (&scan->lexer, &hash);
    }
  scan->lexer.clean = g_string_truncate (scan->clean, 0);
  line = read_line (&scan->lexer, hash);
  scan->lexer.clean = NULL;
  listed = classify (clwrap_skip_space (scan->clean->str), &directive);
  if (scan->depth == 0 && !(listed && directive.kind == CLWRAP_DIRECTIVE_ONCE))
    scan->outer_parts++;

  if (!listed)
    {
      note_words (scan, &line, start);
      return;
    }
  if (clwrap_directive_is_conditional (directive.kind))
    line.words &= CLWRAP_WORD_LINE | CLWRAP_WORD_LEVEL | CLWRAP_WORD_READS | CLWRAP_WORD_PREFIX;
  else if (directive.kind == CLWRAP_DIRECTIVE_ONCE || directive.kind == CLWRAP_DIRECTIVE_POP_MACRO)
    line.words &= ~(guint) CLWRAP_WORD_STATE_PRAGMA;
  else if (line.has_raw_text)
    directive.ambiguous = is_ambiguous (scan, start, &line);
  if (directive.kind == CLWRAP_DIRECTIVE_LINE)
    line.words |= CLWRAP_WORD_LINE_DIRECTIVE;
  if (directive.kind == CLWRAP_DIRECTIVE_INCLUDE_NEXT || directive.kind == CLWRAP_DIRECTIVE_IMPORT)
    line.words |= CLWRAP_WORD_RARE;
  note_words (scan, &line, start);
  if (scan->lexer.unterminated
      || (directive.kind >= CLWRAP_DIRECTIVE_ERROR && !directive.ambiguous))
    return;

  directive.start = (guint) (start - scan->text);
  directive.end = (guint) (scan->lexer.p - scan->text);
  directive.line = line_at (scan, start);
  directive.next_line = line_at (scan, scan->lexer.p);
  directive.operand = g_strchomp (g_string_chunk_insert (scan->list->strings, directive.operand));
  if (clwrap_directive_is_conditional (directive.kind))
    follow_nesting (scan, &directive);
  scan->list->has_ambiguous |= directive.ambiguous;
  if (scan->list->fault == NULL)
    g_array_append_val (scan->list->items, directive);
}

/* Passes over the next line if it holds nothing of interest, as most do. */
static gboolean
skip_plain_line (Scan *scan)
{
  const char *first = clwrap_skip_space (scan->lexer.p), *stop;

  clwrap_words_skip_plain_code (first, &stop);
  if (*stop != '\n')
    return FALSE;
  scan->outer_parts += scan->depth == 0 && stop > first;
  scan->lexer.p = stop + 1;
  return TRUE;
}

static ClwrapDirectives *
scan_lines (Scan *scan)
{
  g_autoptr (GString) clean = g_string_new (NULL);
  ClwrapDirectives *list = scan->list = g_new0 (ClwrapDirectives, 1);

  list->items = g_array_new (FALSE, FALSE, sizeof (ClwrapDirective));
  list->strings = g_string_chunk_new (256);
  scan->clean = clean;
  scan->counted = scan->lexer.p;
  while (list->fault == NULL && *scan->lexer.p != '\0')
    {
      const char *start = scan->lexer.p;
      ClwrapToken token;

      if (skip_plain_line (scan))
        continue;
      if (clwrap_lexer_next (&scan->lexer, &token) == CLWRAP_TOKEN_DIRECTIVE)
        read_directive (scan, start, token);
      else if (token.kind > CLWRAP_TOKEN_NEWLINE)
        {
          Line line = read_line (&scan->lexer, token);

          note_words (scan, &line, start);
          scan->outer_parts += scan->depth == 0;
        }
      if (scan->lexer.unterminated)
        set_fault (scan,
                   scan->lexer.dialect == CLWRAP_DIALECT_CXX ? "unterminated comment or raw string"
                                                             : "unterminated /* comment",
                   line_at (scan, start), start);
    }
  if (list->fault == NULL)
    set_fault (scan, scan->depth > 0 ? "#if without #endif" : NULL, scan->outer_line,
               scan->lexer.p);
  return list;
}

ClwrapDirectives *
clwrap_directives_scan (const char *text, ClwrapDialect dialect)
{
  Scan scan = { .text = text, .lexer = clwrap_lexer_new (text, dialect), .line = 1 };
  ClwrapDirectives *list = scan_lines (&scan);

  if (list->fault == NULL && scan.outer_parts == 1 && scan.outer_line != 0)
    list->wrapper = &g_array_index (list->items, ClwrapDirective, scan.outer_index);
  return list;
}

ClwrapDirectives *
clwrap_directives_scan_skipping (const char *text, ClwrapDialect dialect,
                                 const ClwrapDirective *from, guint depth)
{
  Scan scan = { .text = text,
                .lexer = clwrap_lexer_new (text + from->start, dialect),
                .line = from->line,
                .depth = depth,
                .skip_depth = depth,
                .outer_line = from->line };

  scan.lexer.skipping = TRUE;
  return scan_lines (&scan);
}

const ClwrapDirective *
clwrap_directives_find_branch_end (const ClwrapDirectives *list, guint index, gboolean *ambiguous)
{
  for (guint i = index, depth = 0; i < list->items->len; i++)
    {
      const ClwrapDirective *directive = &g_array_index (list->items, ClwrapDirective, i);

      *ambiguous |= i > index && directive->ambiguous;
      if (clwrap_directive_opens (directive->kind))
        depth++;
      else if (clwrap_directive_is_conditional (directive->kind) && depth == 0)
        return directive;
      else if (directive->kind == CLWRAP_DIRECTIVE_ENDIF)
        depth--;
    }
  return NULL;
}

void
clwrap_directives_free (ClwrapDirectives *list)
{
  g_array_unref (list->items);
  g_string_chunk_free (list->strings);
  g_free (list);
}
