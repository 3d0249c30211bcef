#include "source/text.h"

#define SPACES " \t\f\v"

ClwrapLines
clwrap_lines_of (const char *text)
{
  return (ClwrapLines){ .clean = g_string_new (NULL), .end = text, .next_number = 1 };
}

void
clwrap_lines_clear (ClwrapLines *lines)
{
  if (lines->clean != NULL)
    g_string_free (g_steal_pointer (&lines->clean), TRUE);
}

/* Compilers allow spaces between the backslash and the newline. */
static const char *
skip_splices (const char *p, guint *number)
{
  while (*p == '\\')
    {
      const char *after = clwrap_skip_space (p + 1);

      if (*after != '\n')
        break;
      p = after + 1;
      ++*number;
    }
  return p;
}

static const char *
skip_block_comment (ClwrapLines *lines, const char *p)
{
  while (*(p += strcspn (p, "*\n")) != '\0')
    if (*p++ == '\n')
      lines->next_number++;
    else if (*(p = skip_splices (p, &lines->next_number)) == '/')
      return p + 1;
  lines->open_comment = TRUE;
  return p;
}

static const char *
skip_line_comment (ClwrapLines *lines, const char *p)
{
  while (*(p += strcspn (p, "\\\n")) == '\\')
    {
      const char *after = skip_splices (p, &lines->next_number);

      p = after != p ? after : p + 1;
    }
  return p;
}

/* A literal that is not closed, such as the apostrophe in "#error don't", ends with its line. */
static const char *
copy_literal (ClwrapLines *lines, const char *p)
{
  char quote = *p++;
  gboolean escaped = FALSE;

  g_string_append_c (lines->clean, quote);
  while (*(p = skip_splices (p, &lines->next_number)) != '\0' && *p != '\n')
    {
      char c = *p++;

      g_string_append_c (lines->clean, c);
      if (c == quote && !escaped)
        break;
      escaped = c == '\\' && !escaped;
    }
  return p;
}

gboolean
clwrap_lines_next (ClwrapLines *lines)
{
  const char *p = lines->start = lines->end;

  lines->number = lines->next_number;
  g_string_truncate (lines->clean, 0);
  while (*(p = skip_splices (p, &lines->next_number)) != '\0' && *p != '\n')
    if (*p == '"' || *p == '\'')
      p = copy_literal (lines, p);
    else if (*p == '/')
      {
        p = skip_splices (p + 1, &lines->next_number);
        g_string_append_c (lines->clean, *p == '*' || *p == '/' ? ' ' : '/');
        p = *p == '*'   ? skip_block_comment (lines, p + 1)
            : *p == '/' ? skip_line_comment (lines, p)
                        : p;
      }
    else
      {
        gsize plain = 1 + strcspn (p + 1, "\\\n\"'/");

        g_string_append_len (lines->clean, p, (gssize) plain);
        if (lines->code != NULL)
          {
            g_ptr_array_add (lines->code, (gpointer) p);
            g_ptr_array_add (lines->code, (gpointer) (p + plain));
          }
        p += plain;
      }
  lines->next_number++;
  lines->end = p + (*p == '\n');
  return lines->end != lines->start;
}

static gboolean
is_odd_space (gunichar c)
{
  return c == 0x85 || c == 0x180e || c == 0x200b || c == 0xfeff
         || (c >= 0x80 && g_unichar_validate (c) && g_unichar_isspace (c));
}

void
clwrap_text_blank_odd_spaces (char *text)
{
  g_autoptr (GPtrArray) code = g_ptr_array_new ();
  g_auto (ClwrapLines) lines = clwrap_lines_of (text);

  for (lines.code = code; clwrap_lines_next (&lines); g_ptr_array_set_size (code, 0))
    for (guint i = 0; i < code->len; i += 2)
      for (char *p = code->pdata[i], *end = code->pdata[i + 1]; p < end; p++)
        if ((guchar) *p >= 0x80 && is_odd_space (g_utf8_get_char_validated (p, end - p)))
          memset (p, ' ', (gsize) (g_utf8_next_char (p) - p));
}

const char *
clwrap_skip_space (const char *text)
{
  return text + strspn (text, SPACES);
}

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$' || (guchar) c >= 0x80;
}

gsize
clwrap_identifier_length (const char *text)
{
  gsize length = 0;

  if (!g_ascii_isdigit (*text))
    while (is_word_character (text[length]))
      length++;
  return length;
}

gsize
clwrap_token_length (const char *text)
{
  static const char pairs[] = "##<<>><=>===!=&&||++--<%%>%:";
  gsize length = clwrap_identifier_length (text);

  if (length > 0 || *text == '\0')
    return length;
  length = 1;
  if (*text == '"' || *text == '\'')
    {
      while (text[length] != '\0' && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] != '\0' ? 2 : 1;
      return length + (text[length] != '\0');
    }
  if (g_ascii_isdigit (text[*text == '.']))
    {
      while (is_word_character (text[length]) || text[length] == '.'
             || ((text[length] == '+' || text[length] == '-')
                 && strchr ("eEpP", text[length - 1]) != NULL))
        length++;
      return length;
    }
  for (const char *pair = pairs; *pair != '\0'; pair += 2)
    if (text[0] == pair[0] && text[1] == pair[1])
      return 2;
  return strncmp (text, "...", 3) == 0 ? 3 : 1;
}

const char *
clwrap_directive_of (const char *line)
{
  line = clwrap_skip_space (line);
  if (line[0] == '%' && line[1] == ':')
    return clwrap_skip_space (line + 2);
  return line[0] == '#' ? clwrap_skip_space (line + 1) : NULL;
}

const char *
clwrap_skip_word (const char *text, const char *word)
{
  gsize length = strlen (word);

  return strncmp (text, word, length) == 0 && !is_word_character (text[length])
             ? clwrap_skip_space (text + length)
             : NULL;
}

char *
clwrap_text_quote (const char *text)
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
