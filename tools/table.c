/* Tables and other text for a terminal. */
#include <stdio.h>

#include "command.h"

Table
table_new (const char *alignment)
{
  return (Table){ alignment, g_ptr_array_new_with_free_func (g_free) };
}

void
table_clear (Table *table)
{
  g_clear_pointer (&table->cells, g_ptr_array_unref);
}

char *
escape_text (const char *text, const char *kept)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *escaped = g_string_new (NULL);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    if (g_unichar_iscntrl (g_utf8_get_char (p)) && strchr (kept, *p) == NULL)
      g_string_append_printf (escaped, "\\x%02x", g_utf8_get_char (p));
    else
      g_string_append_unichar (escaped, g_utf8_get_char (p));
  return g_string_free (escaped, FALSE);
}

void
table_add (Table *table, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  g_ptr_array_add (table->cells, escape_text (text, ""));
}

void
table_add_heading (Table *table, const char *const *titles)
{
  for (gsize i = 0; table->alignment[i] != '\0'; i++)
    table_add (table, "%s", titles[i]);
}

char *
format_size (guint64 bytes)
{
  g_autofree char *text = g_format_size_full (bytes, G_FORMAT_SIZE_IEC_UNITS);

  return g_str_to_ascii (text, "C");
}

void
table_add_size (Table *table, guint64 bytes)
{
  g_ptr_array_add (table->cells, format_size (bytes));
}

static int
width_of (const char *text)
{
  int width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      width += g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

void
table_print (const Table *table)
{
  gsize n_columns = strlen (table->alignment);
  g_autofree int *widths = g_new0 (int, n_columns);

  for (guint i = 0; i < table->cells->len; i++)
    widths[i % n_columns] = MAX (widths[i % n_columns], width_of (table->cells->pdata[i]));
  for (guint i = 0; i < table->cells->len; i++)
    {
      const char *text = table->cells->pdata[i];
      gsize column = i % n_columns;
      int padding = widths[column] - width_of (text);
      gboolean right = table->alignment[column] == 'r', last = column + 1 == n_columns;

      printf ("%*s%s%*s%s", right ? padding : 0, "", text, right || last ? 0 : padding, "",
              last ? "\n" : "  ");
    }
}
