/* Writes to the joined text for a walk, and asks the compiler what the walk cannot tell.  It reads
 * no file. */
#include "source/pass.h"

#include "source/expansion.h"
#include "source/question.h"

ClwrapBranch *
clwrap_pass_branch (ClwrapPass *pass)
{
  return clwrap_branches_at (&pass->branches, clwrap_branches_depth (&pass->branches));
}

gboolean
clwrap_pass_is_uncertain (ClwrapPass *pass, const ClwrapFrame *frame)
{
  return clwrap_pass_branch (pass)->uncertain_depth > frame->outer_depth;
}

void
clwrap_pass_mark_line (ClwrapPass *pass, const ClwrapFrame *frame, guint line)
{
  clwrap_joined_text_mark (pass->splice->joined, &frame->numbering, line);
}

void
clwrap_pass_copy (ClwrapPass *pass, const ClwrapFrame *frame, gsize start, gsize end)
{
  g_string_append_len (pass->text, frame->input->file->text + start, (gssize) (end - start));
}

void
clwrap_pass_rewrite (ClwrapPass *pass, const ClwrapDirective *directive, const char *start,
                     const char *rest)
{
  /* The comment keeps a last backslash from joining two lines. */
  g_string_append_printf (pass->text, "%s%s%s", start, rest,
                          strchr (rest, '\\') != NULL ? " /**/" : "");
  for (guint line = directive->line; line < directive->next_line; line++)
    g_string_append_c (pass->text, '\n');
}

const char *
clwrap_pass_macro_for (ClwrapPass *pass, const char *prefix, const ClwrapInput *input)
{
  g_autofree char *name = g_strdup_printf ("CLWRAP_%s_%u", prefix, input->number);

  return g_string_chunk_insert_const (pass->strings, name);
}

gboolean
clwrap_pass_may_give (ClwrapPass *pass, const char *text, ClwrapWords wanted)
{
  ClwrapWords own = 0, words = clwrap_word_index_find (pass->index, text, &own);

  return ((words | own) & wanted) == wanted;
}

void
clwrap_pass_note_doubt (ClwrapPass *pass, const ClwrapFrame *frame, guint line, const char *reason,
                        gboolean asked)
{
  g_array_append_vals (pass->splice->doubts, &(ClwrapDoubt){ frame->input, line, reason, asked },
                       1);
}

const char *
clwrap_pass_take_answer (ClwrapPass *pass, const ClwrapFrame *frame, guint line, const char *reason)
{
  clwrap_pass_note_doubt (pass, frame, line, reason, TRUE);
  pass->relies_on_macros = TRUE;
  return g_hash_table_lookup (pass->splice->answers,
                              GUINT_TO_POINTER (++pass->splice->n_questions));
}

void
clwrap_pass_write_question (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                            const char *subject, gboolean condition)
{
  clwrap_question_prepare (pass->text, condition);
  clwrap_pass_mark_line (pass, frame, line);
  clwrap_question_ask (pass->text, pass->splice->n_questions, subject, condition);
}

char *
clwrap_pass_expand_or_ask (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                           const char *subject, ClwrapMacroUse use, const char *reason)
{
  char *expanded = clwrap_expand (pass->macros, subject, use, &pass->budget);

  pass->relies_on_macros = TRUE;
  if (expanded == NULL
      && (expanded = g_strdup (clwrap_pass_take_answer (pass, frame, line, reason))) == NULL)
    clwrap_pass_write_question (pass, frame, line, subject, FALSE);
  return expanded;
}
