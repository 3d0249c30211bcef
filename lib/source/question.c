/* The text of questions to the compiler, and of its answers.  It calls no driver. */
#include "source/question.h"

#include "source/lexer.h"

#define BEGIN "(clwrap_question "
#define END " clwrap_end)"

/* With a macro's name after it, this stands for `defined`, whose operand must not be expanded. */
#define DEFINED "clwrap_defined_"

void
clwrap_question_prepare (GString *text, gboolean condition)
{
  if (condition)
    g_string_append (text, "#undef __has_include\n#undef __has_include_next\n");
  /* A log may quote the question's own line, so the answer's first word comes from a macro. */
  g_string_append (text, "#define clwrap_begin clwrap_question\n"
                         "#define clwrap_quote(clwrap_text) #clwrap_text\n"
                         "#define clwrap_ask(clwrap_text) clwrap_quote (clwrap_text)\n");
}

/* If `defined NAME` or `defined (NAME)` starts at p, appends it as one word and returns its end. */
static const char *
protect_defined (GString *text, const char *p)
{
  const char *operand = clwrap_skip_word (p, "defined"), *name, *end;
  gsize length;

  if (operand == NULL)
    return NULL;
  name = *operand == '(' ? clwrap_skip_space (operand + 1) : operand;
  length = clwrap_identifier_length (name);
  end = clwrap_skip_space (name + length);
  if (length == 0 || (*operand == '(' && *end++ != ')'))
    return NULL;
  g_string_append_printf (text, DEFINED "%.*s ", (int) length, name);
  return end;
}

void
clwrap_question_ask (GString *text, guint number, const char *subject, gboolean condition)
{
  g_string_append_printf (text, "#include clwrap_ask ((clwrap_begin %u ", number);
  for (const char *p = subject, *end; *p != '\0'; p = end)
    if (!condition || (end = protect_defined (text, p)) == NULL)
      {
        end = p + clwrap_token_length (p);
        g_string_append_len (text, p, end - p);
      }
  g_string_append (text, END ")\n");
}

char *
clwrap_question_read_answer (const char *log, guint *number)
{
  const char *begin = strstr (log, BEGIN), *end = begin != NULL ? strstr (begin, END) : NULL;
  GString *answer;
  char *p;

  if (end == NULL || !g_ascii_isdigit (begin[strlen (BEGIN)]))
    return NULL;
  *number = (guint) g_ascii_strtoull (begin + strlen (BEGIN), &p, 10);
  answer = g_string_new (NULL);
  for (p += p < end; p < end; p++)
    {
      p += p[0] == '\\' && (p[1] == '\\' || p[1] == '"');
      g_string_append_c (answer, *p);
    }
  return g_string_free (answer, FALSE);
}

char *
clwrap_question_restore_condition (const char *answer)
{
  static const char *const kept[] = { "true", "and", "or", "not", "not_eq", NULL };
  GString *condition = g_string_new (NULL);

  for (gsize length; *answer != '\0'; answer += length)
    {
      g_autofree char *word = g_strndup (answer, length = clwrap_token_length (answer));

      if (g_str_has_prefix (word, DEFINED))
        g_string_append_printf (condition, "defined %s", word + strlen (DEFINED));
      else if (g_str_has_prefix (word, "__has_include") || g_str_equal (word, "defined"))
        {
          const char *operand = clwrap_skip_space (answer + length);

          operand = *operand == '(' ? clwrap_skip_space (operand + 1) : operand;
          length = (gsize) (operand - answer)
                   + MAX (clwrap_header_name_length (operand), clwrap_identifier_length (operand));
          g_string_append_len (condition, answer, (gssize) length);
        }
      else
        g_string_append (
            condition,
            clwrap_identifier_length (word) > 0 && !g_strv_contains (kept, word) ? "0" : word);
    }
  return g_string_free (condition, FALSE);
}
