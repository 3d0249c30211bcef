#include "source/source-file.h"

#include "base/error.h"
#include "source/text.h"
#include "program-cache/file.h"

void
clwrap_source_file_free (ClwrapSourceFile *file)
{
  g_free (file->name);
  g_free (file->text);
  g_array_unref (file->directives);
  g_string_chunk_free (file->strings);
  g_free (file);
}

static void
set_text (ClwrapSourceFile *file, const char *data, gsize length)
{
  const char *end = data + length;
  char *out = file->text = g_malloc (length + 3);
  char *last;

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
  if (out == file->text || out[-1] != '\n')
    *out++ = '\n';
  *out = '\0';
  if (!g_str_is_ascii (file->text))
    clwrap_text_blank_odd_spaces (file->text);

  /* A last backslash would join the file to what follows it. */
  for (last = out - 1; last > file->text && strchr (" \t\f\v", last[-1]) != NULL;)
    last--;
  if (last > file->text && last[-1] == '\\')
    *out++ = '\n';
  *out = '\0';
  file->length = (gsize) (out - file->text);
}

static gboolean
classify (const char *text, ClwrapDirective *directive)
{
  static const struct
  {
    const char *word;
    ClwrapDirectiveKind kind;
  } words[] = {
    { "define", CLWRAP_DIRECTIVE_DEFINE },
    { "if", CLWRAP_DIRECTIVE_IF },
    { "ifdef", CLWRAP_DIRECTIVE_IFDEF },
    { "ifndef", CLWRAP_DIRECTIVE_IFNDEF },
    { "elif", CLWRAP_DIRECTIVE_ELIF },
    { "elifdef", CLWRAP_DIRECTIVE_ELIFDEF },
    { "elifndef", CLWRAP_DIRECTIVE_ELIFDEF },
    { "else", CLWRAP_DIRECTIVE_ELSE },
    { "endif", CLWRAP_DIRECTIVE_ENDIF },
    { "undef", CLWRAP_DIRECTIVE_UNDEF },
    { "include", CLWRAP_DIRECTIVE_INCLUDE },
    { "include_next", CLWRAP_DIRECTIVE_OTHER_INCLUDE },
    { "import", CLWRAP_DIRECTIVE_OTHER_INCLUDE },
    { "embed", CLWRAP_DIRECTIVE_OTHER_INCLUDE },
    { "line", CLWRAP_DIRECTIVE_LINE },
  };
  const char *pragma = clwrap_skip_word (text, "pragma");

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if ((directive->operand = clwrap_skip_word (text, words[i].word)) != NULL)
      {
        directive->kind = words[i].kind;
        return TRUE;
      }
  if (g_ascii_isdigit (*text)) /* as a preprocessor writes it */
    *directive = (ClwrapDirective){ .kind = CLWRAP_DIRECTIVE_LINE, .operand = text };
  else if (pragma != NULL && (directive->operand = clwrap_skip_word (pragma, "once")) != NULL)
    directive->kind = CLWRAP_DIRECTIVE_ONCE;
  else if (pragma != NULL && (directive->operand = clwrap_skip_word (pragma, "pop_macro")) != NULL)
    directive->kind = CLWRAP_DIRECTIVE_POP_MACRO;
  return directive->operand != NULL;
}

static void
note_unknown (ClwrapSourceFile *file, const char *what, guint line)
{
  if (file->unknown != NULL)
    return;
  file->unknown = what;
  file->unknown_line = line;
}

/* Conditions are not passed here: __has_include in one of them is answered by the library. */
static void
note_special_words (ClwrapSourceFile *file, const ClwrapLines *lines)
{
  static const char *const unknown[] = { "__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include",
                                         "__has_include_next" };
  const char *p = lines->clean->str;

  if (strstr (p, "__") == NULL && strstr (p, "??") == NULL)
    return;
  for (; *(p = clwrap_skip_space (p)) != '\0'; p += clwrap_token_length (p))
    if (p[0] == '_')
      {
        if (clwrap_skip_word (p, "__FILE__") != NULL
            || clwrap_skip_word (p, "__FILE_NAME__") != NULL)
          file->uses_own_name = TRUE;
        for (gsize i = 0; i < G_N_ELEMENTS (unknown); i++)
          if (clwrap_skip_word (p, unknown[i]) != NULL)
            note_unknown (file, unknown[i], lines->number);
      }
    else if (p[0] == '?' && p[1] == '?' && (p[2] == '=' || p[2] == '/'))
      note_unknown (file, "a trigraph", lines->number);
}

/* opening is the first directive but for #pragma once, and its #endif is the last. */
static gboolean
is_guard (const ClwrapDirective *opening)
{
  const ClwrapDirective *next = opening + (opening[1].kind == CLWRAP_DIRECTIVE_ONCE ? 2 : 1);
  const char *value;

  if (opening->kind != CLWRAP_DIRECTIVE_IFNDEF || next->kind != CLWRAP_DIRECTIVE_DEFINE
      || *opening->operand == '\0')
    return FALSE;
  value = clwrap_skip_word (next->operand, opening->operand);
  return value != NULL && (*value == '\0' || g_str_equal (value, "1"));
}

/* Follows the nesting of conditionals.  One that crossed the end of a file would be accepted once
 * the files are joined, though no compiler accepts it. */
typedef struct
{
  guint depth;
  guint outer_parts; /* lines and conditionals at the top level */
  guint opening;     /* the index of the last top-level conditional */
} Nesting;

static gboolean
add_directive (ClwrapSourceFile *file, const ClwrapLines *lines, ClwrapDirective directive,
               Nesting *nesting, GError **error)
{
  if (directive.kind <= CLWRAP_DIRECTIVE_IFNDEF)
    {
      if (nesting->depth++ == 0)
        nesting->opening = file->directives->len;
    }
  else if (directive.kind <= CLWRAP_DIRECTIVE_ENDIF)
    {
      if (nesting->depth == 0)
        return clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s:%u: error: #%s without #if", file->name,
                            lines->number,
                            directive.kind == CLWRAP_DIRECTIVE_ENDIF  ? "endif"
                            : directive.kind == CLWRAP_DIRECTIVE_ELSE ? "else"
                                                                      : "elif");
      if (directive.kind == CLWRAP_DIRECTIVE_ENDIF)
        nesting->depth--;
      else if (nesting->depth == 1)
        nesting->outer_parts++;
    }
  file->once |= directive.kind == CLWRAP_DIRECTIVE_ONCE;
  directive.start = (guint) (lines->start - file->text);
  directive.end = (guint) (lines->end - file->text);
  directive.line = lines->number;
  directive.next_line = lines->next_number;
  directive.operand = g_strchomp (g_string_chunk_insert (file->strings, directive.operand));
  g_array_append_val (file->directives, directive);
  return TRUE;
}

static gboolean
scan (ClwrapSourceFile *file, GError **error)
{
  g_auto (ClwrapLines) lines = clwrap_lines_of (file->text);
  const ClwrapDirective *opening;
  Nesting nesting = { 0 };

  while (clwrap_lines_next (&lines))
    {
      const char *text = clwrap_directive_of (lines.clean->str);
      ClwrapDirective directive = { 0 };
      gboolean wanted = text != NULL && classify (text, &directive);

      if (lines.open_comment)
        return clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s:%u: error: unterminated /* comment",
                            file->name, lines.number);
      if (nesting.depth == 0 && *clwrap_skip_space (lines.clean->str) != '\0'
          && !(wanted && directive.kind == CLWRAP_DIRECTIVE_ONCE))
        nesting.outer_parts++;
      if (!wanted || directive.kind > CLWRAP_DIRECTIVE_ENDIF)
        note_special_words (file, &lines);
      if (wanted && !add_directive (file, &lines, directive, &nesting, error))
        return FALSE;
    }
  if (file->directives->len == 0)
    return TRUE;
  opening = &g_array_index (file->directives, ClwrapDirective, nesting.opening);
  if (nesting.depth > 0)
    return clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s:%u: error: #if without #endif", file->name,
                        opening->line);
  if (nesting.outer_parts == 1 && opening->kind == CLWRAP_DIRECTIVE_IFNDEF && is_guard (opening))
    file->guard = opening;
  return TRUE;
}

ClwrapSourceFile *
clwrap_source_file_new (const char *name, const char *data, gsize length, GError **error)
{
  g_autoptr (ClwrapSourceFile) file = g_new0 (ClwrapSourceFile, 1);

  file->name = g_utf8_make_valid (name, -1);
  file->directives = g_array_new (FALSE, FALSE, sizeof (ClwrapDirective));
  file->strings = g_string_chunk_new (256);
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
  else
    {
      set_text (file, data, length);
      if (scan (file, error))
        return g_steal_pointer (&file);
    }
  return NULL;
}

ClwrapSourceFile *
clwrap_source_file_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = clwrap_file_read (path, CLWRAP_MAX_SOURCE_SIZE, NULL, error);
  const char *data;
  gsize length;

  if (bytes == NULL)
    return NULL;
  data = g_bytes_get_data (bytes, &length);
  return clwrap_source_file_new (path, data != NULL ? data : "", length, error);
}
