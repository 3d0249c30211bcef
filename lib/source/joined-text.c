/* Writes the directives that keep the compiler's line numbers and file names those of the user's
 * files. */
#include "source/joined-text.h"

#include "source/lexer.h"

/* What the lines are shifted by if the selector macro has this id. */
typedef struct
{
  guint id;
  guint shift;
} Choice;

ClwrapJoinedText *
clwrap_joined_text_new (gboolean real_names)
{
  ClwrapJoinedText *joined = g_new0 (ClwrapJoinedText, 1);

  joined->text = g_string_new (NULL);
  joined->names = g_ptr_array_new_with_free_func (g_free);
  joined->spans = g_array_new (FALSE, FALSE, sizeof (ClwrapSpan));
  joined->real_names = real_names;
  joined->name_indices = g_hash_table_new (g_str_hash, g_str_equal);
  joined->line = 1;
  return joined;
}

void
clwrap_joined_text_free (ClwrapJoinedText *joined)
{
  g_string_free (joined->text, TRUE);
  g_hash_table_unref (joined->name_indices);
  g_ptr_array_unref (joined->names);
  g_array_unref (joined->spans);
  g_free (joined);
}

guint
clwrap_joined_text_add_name (ClwrapJoinedText *joined, const char *name)
{
  GPtrArray *names = joined->names;
  gpointer index;

  if (g_hash_table_lookup_extended (joined->name_indices, name, NULL, &index))
    return GPOINTER_TO_UINT (index);
  g_ptr_array_add (names, g_strdup (name));
  g_hash_table_insert (joined->name_indices, names->pdata[names->len - 1],
                       GUINT_TO_POINTER (names->len - 1));
  return names->len - 1;
}

static char *
quote_name (const ClwrapJoinedText *joined, guint name)
{
  return joined->real_names ? clwrap_quote (joined->names->pdata[name])
                            : g_strdup_printf ("\"" CLWRAP_FILE_ALIAS "%u\"", name);
}

static void
write_chosen_line (ClwrapJoinedText *joined, const ClwrapNumbering *numbering, guint line)
{
  g_string_append (joined->text, "#undef clwrap_line\n#if 0\n");
  for (guint i = 0; i < numbering->choices->len; i++)
    {
      const Choice *choice = &g_array_index (numbering->choices, Choice, i);

      g_string_append_printf (joined->text, "#elif CLWRAP_LINE_%u == %u\n#define clwrap_line %u\n",
                              numbering->selector, choice->id, line + choice->shift);
    }
  g_string_append_printf (joined->text, "#else\n#define clwrap_line %u\n#endif\n",
                          line + numbering->shift);
}

void
clwrap_joined_text_mark (ClwrapJoinedText *joined, const ClwrapNumbering *numbering, guint line)
{
  ClwrapSpan span = { .name = numbering->name, .file_line = line + numbering->shift };
  g_autofree char *name = quote_name (joined, numbering->name);
  guint selector = numbering->selector;

  if (numbering->choices == NULL)
    g_string_append_printf (joined->text, "#line %u %s\n", span.file_line, name);
  else
    {
      write_chosen_line (joined, numbering, line);
      g_string_append_printf (joined->text,
                              "#ifndef CLWRAP_NAME_%u\n#define CLWRAP_NAME_%u %s\n#endif\n"
                              "#line clwrap_line CLWRAP_NAME_%u\n",
                              selector, selector, name, selector);
    }
  joined->line += clwrap_count_lines (joined->text->str + joined->counted,
                                      joined->text->str + joined->text->len);
  joined->counted = joined->text->len;
  span.text_line = joined->line;
  g_array_append_val (joined->spans, span);
}

void
clwrap_joined_text_mark_level (ClwrapJoinedText *joined, guint name, const char *flags)
{
  g_autofree char *quoted = quote_name (joined, name);

  g_string_append_printf (joined->text, "# 1 %s %s\n", quoted, flags);
}

void
clwrap_joined_text_prepend (ClwrapJoinedText *joined, const char *lines)
{
  guint count = clwrap_count_lines (lines, lines + strlen (lines));

  g_string_prepend (joined->text, lines);
  joined->counted += strlen (lines);
  joined->line += count;
  for (guint i = 0; i < joined->spans->len; i++)
    g_array_index (joined->spans, ClwrapSpan, i).text_line += count;
}

static void
add_choice (ClwrapJoinedText *joined, ClwrapNumbering *numbering, guint shift, guint n_kept)
{
  Choice choice = { ++numbering->n_ids, shift };

  if (numbering->choices == NULL)
    {
      numbering->choices = g_array_new (FALSE, FALSE, sizeof (Choice));
      numbering->selector = ++joined->n_selectors;
    }
  g_array_set_size (numbering->choices, MIN (numbering->choices->len, n_kept));
  g_array_append_val (numbering->choices, choice);
  g_string_append_printf (joined->text, "#undef CLWRAP_LINE_%u\n#define CLWRAP_LINE_%u %u\n",
                          numbering->selector, numbering->selector, choice.id);
}

void
clwrap_joined_text_renumber (ClwrapJoinedText *joined, ClwrapNumbering *numbering, guint line,
                             guint number, const char *name, gboolean certain, guint n_kept)
{
  guint index = name != NULL ? clwrap_joined_text_add_name (joined, name) : numbering->name;

  if (certain)
    {
      numbering->name = index;
      numbering->shift = number - line;
    }
  if (!certain || numbering->choices != NULL)
    add_choice (joined, numbering, number - line, n_kept);
  if (numbering->choices != NULL && name != NULL)
    {
      g_autofree char *quoted = quote_name (joined, index);

      g_string_append_printf (joined->text, "#undef CLWRAP_NAME_%u\n#define CLWRAP_NAME_%u %s\n",
                              numbering->selector, numbering->selector, quoted);
    }
  clwrap_joined_text_mark (joined, numbering, line);
}

void
clwrap_numbering_clear (ClwrapNumbering *numbering)
{
  g_clear_pointer (&numbering->choices, g_array_unref);
}
