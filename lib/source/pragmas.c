/* Follows `once` and `pop_macro`, also where _Pragma gives them in the midst of code.  It reads no
 * file. */
#include "source/pragmas.h"

#include "source/pragma-operator.h"

void
clwrap_pass_pop_macro (ClwrapPass *pass, const char *operand)
{
  const char *literal = *operand == '(' ? clwrap_skip_space (operand + 1) : "";

  clwrap_macros_forget (pass->macros, *literal == '"' ? literal + 1 : "");
}

void
clwrap_pass_note_once (ClwrapPass *pass, const ClwrapFrame *frame)
{
  g_hash_table_add (pass->once, GUINT_TO_POINTER (frame->input->number));
  clwrap_macros_define_guard (pass->macros, clwrap_pass_macro_for (pass, "ONCE", frame->input),
                              clwrap_pass_branch (pass)->scope,
                              clwrap_pass_branch (pass)->guard_scope);
}

/* Follows the pragmas of a passage that has its macros expanded.  Tells if `once` is among them. */
static gboolean
follow_pragmas (ClwrapPass *pass, const char *expanded)
{
  gboolean once = FALSE;

  for (char *text; (text = clwrap_pragma_find (&expanded)) != NULL; g_free (text))
    {
      const char *start = clwrap_skip_space (text),
                 *operand = clwrap_skip_word (start, "pop_macro");

      once |= clwrap_skip_word (start, "once") != NULL;
      if (operand != NULL)
        clwrap_pass_pop_macro (pass, operand);
    }
  return once;
}

void
clwrap_pass_copy_code (ClwrapPass *pass, const ClwrapFrame *frame, gsize start, gsize end,
                       guint line)
{
  const ClwrapWords wanted = CLWRAP_WORD_PRAGMA_OPERATOR | CLWRAP_WORD_STATE_PRAGMA;
  const char *text = frame->input->file->text;
  ClwrapLexer lexer = clwrap_lexer_new (text + start, pass->splice->finder->dialect);
  g_autoptr (GString) clean = pass->care & CLWRAP_CARE_PRAGMAS_IN_CODE ? g_string_new (NULL) : NULL;

  lexer.skipping = TRUE;
  while (clean != NULL && clwrap_pragma_read_passage (&lexer, text + end, clean))
    {
      gsize stop = MIN ((gsize) (lexer.p - text), end);
      guint next_line = line + clwrap_count_lines (text + start, text + stop);
      gboolean matters = clwrap_pass_may_give (pass, clean->str, wanted), once = FALSE;

      pass->relies_on_macros |= matters;
      if (matters && !clwrap_pass_branch (pass)->dead)
        {
          g_autofree char *expanded =
              clwrap_pass_expand_or_ask (pass, frame, next_line - 1, clean->str, CLWRAP_IN_CODE,
                                         "only the compiler knows which _Pragma this gives");

          if ((once = expanded != NULL && follow_pragmas (pass, expanded)))
            g_string_append (pass->text,
                             "#pragma clang diagnostic ignored \"-Wpragma-once-outside-header\"\n");
          if (once || expanded == NULL)
            clwrap_pass_mark_line (pass, frame, line);
        }
      clwrap_pass_copy (pass, frame, start, stop);
      if (once)
        {
          g_string_append_printf (pass->text, "#define %s\n",
                                  clwrap_pass_macro_for (pass, "ONCE", frame->input));
          clwrap_pass_note_once (pass, frame);
          clwrap_pass_mark_line (pass, frame, next_line);
        }
      start = stop;
      line = next_line;
    }
  clwrap_pass_copy (pass, frame, start, end);
}
