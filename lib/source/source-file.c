/* Turns the bytes of a file, however an editor saved them, into a ClwrapSourceFile.  It sees
 * only text. */
#include "source/source-file.h"

#include "base/error.h"

void
clwrap_source_file_free (ClwrapSourceFile *file)
{
  g_free (file->name);
  g_free (file->text);
  g_clear_pointer (&file->directives, clwrap_directives_free);
  g_free (file);
}

/* The result has room for one more byte. */
static char *
unify_line_ends (const char *data, gsize length)
{
  const char *end = data + length;
  char *text = g_malloc (length + 3), *out = text;

  if (length >= 3 && memcmp (data, "\xef\xbb\xbf", 3) == 0)
    data += 3;
  if (end > data && end[-1] == '\x1a') /* the end-of-file mark of DOS tools */
    end--;
  for (const char *cr; (cr = memchr (data, '\r', (gsize) (end - data))) != NULL;)
    {
      out = mempcpy (out, data, (gsize) (cr - data));
      *out++ = '\n';
      data = cr + 1 + (cr + 1 < end && cr[1] == '\n');
    }
  out = mempcpy (out, data, (gsize) (end - data));
  if (out == text || out[-1] != '\n')
    *out++ = '\n';
  *out = '\0';
  return text;
}

/* Whether a trigraph joins lines, or stands for #, a backslash or ^ outside comments.  A compiler
 * that ignored it would find other directives. */
static gboolean
has_deciding_trigraph (const char *text)
{
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  ClwrapToken token = { .end = text };

  for (const char *p = text; (p = strstr (p, "?\?")) != NULL; p++)
    {
      if (p[2] != '/' && p[2] != '=' && p[2] != '\'')
        continue;
      while (token.end <= p)
        clwrap_lexer_next (&lexer, &token);
      if (token.start <= p || (p[2] == '/' && *clwrap_skip_space (p + 3) == '\n'))
        return TRUE;
    }
  return FALSE;
}

/* Some compilers refuse such spaces, and others would see directives that the library does not. */
static void
blank_odd_spaces (char *text, ClwrapDialect dialect)
{
  g_autoptr (GPtrArray) spaces = g_ptr_array_new ();
  const char *last = clwrap_find_last_odd_space (text);
  ClwrapLexer lexer = clwrap_lexer_new (text, dialect);

  lexer.odd_spaces = spaces;
  while (last != NULL && lexer.p <= last)
    {
      const char *stop;

      clwrap_words_skip_plain_code (lexer.p, &stop);
      if (*stop == '\n')
        lexer.p = stop + 1;
      else
        clwrap_lexer_skip_line (&lexer);
    }
  for (guint i = 0; i < spaces->len; i += 2)
    for (char *p = spaces->pdata[i]; p < (char *) spaces->pdata[i + 1]; p++)
      if (*p == '\n')
        p[-1] = '\\';
      else
        *p = ' ';
}

char *
clwrap_source_normalize (const char *data, gsize length, ClwrapDialect dialect,
                         gboolean *had_trigraphs)
{
  char *text = unify_line_ends (data, length), *end, *last;
  gboolean replaces = dialect == CLWRAP_DIALECT_C && has_deciding_trigraph (text);

  if (replaces)
    clwrap_replace_trigraphs (text);
  if (had_trigraphs != NULL)
    *had_trigraphs = replaces;
  blank_odd_spaces (text, dialect);

  /* A last backslash would join the file to what follows it. */
  end = text + strlen (text);
  for (last = end - 1; last > text && strchr (" \t\f\v", last[-1]) != NULL;)
    last--;
  if (last > text && last[-1] == '\\')
    memcpy (end, "\n", sizeof "\n");
  return text;
}

/* The #define that makes an include guard of the conditional around the whole file, or NULL. */
static const ClwrapDirective *
find_guard_definition (const ClwrapDirective *wrapper)
{
  const ClwrapDirective *next = wrapper + 1;
  const char *value;

  next += next->kind == CLWRAP_DIRECTIVE_ONCE;
  while (next->kind >= CLWRAP_DIRECTIVE_ERROR)
    next++;
  if (wrapper->kind != CLWRAP_DIRECTIVE_IFNDEF || next->kind != CLWRAP_DIRECTIVE_DEFINE
      || *wrapper->operand == '\0')
    return NULL;
  value = clwrap_skip_word (next->operand, wrapper->operand);
  return value != NULL && (*value == '\0' || g_str_equal (value, "1")) ? next : NULL;
}

static gboolean
set_text (ClwrapSourceFile *file, const char *data, gsize length, ClwrapDialect dialect,
          GError **error)
{
  const ClwrapDirectives *list;
  gboolean had_trigraphs;

  file->text = clwrap_source_normalize (data, length, dialect, &had_trigraphs);
  file->length = strlen (file->text);
  list = file->directives = clwrap_directives_scan (file->text, dialect);
  if (list->fault != NULL && !list->has_ambiguous)
    return clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s:%u: error: %s", file->name, list->fault_line,
                        list->fault);
  file->words = list->words | (had_trigraphs ? CLWRAP_WORD_RARE : 0);
  for (guint i = 0; i < list->items->len; i++)
    file->once |= g_array_index (list->items, ClwrapDirective, i).kind == CLWRAP_DIRECTIVE_ONCE;
  if (list->wrapper != NULL
      && (file->guard_definition = find_guard_definition (list->wrapper)) != NULL)
    file->guard = list->wrapper;
  return TRUE;
}

ClwrapSourceFile *
clwrap_source_file_new (const char *name, const char *data, gsize length, ClwrapDialect dialect,
                        GError **error)
{
  g_autoptr (ClwrapSourceFile) file = g_new0 (ClwrapSourceFile, 1);

  file->name = g_utf8_make_valid (name, -1);
  if (length > CLWRAP_MAX_SOURCE_SIZE)
    clwrap_set_error (error, CLWRAP_ERROR_LIMIT, "%s is larger than the limit of %zu MiB",
                      file->name, CLWRAP_MAX_SOURCE_SIZE >> 20);
  else if (length >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    clwrap_set_error (error, CLWRAP_ERROR_FILE, "%s is UTF-16 or UTF-32; the file must be UTF-8",
                      file->name);
  else if (memchr (data, '\0', length) != NULL)
    clwrap_set_error (error, CLWRAP_ERROR_FILE,
                      "%s has zero bytes, as UTF-16 and binary files do; the file must be UTF-8",
                      file->name);
  else if (set_text (file, data, length, dialect, error))
    return g_steal_pointer (&file);
  return NULL;
}
