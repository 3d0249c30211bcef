/* Copies conditionals to the joined text, decides their conditions where it can, and answers
 * __has_include through the finder. */
#include "source/conditionals.h"

#include "base/error.h"
#include "source/expansion.h"
#include "source/question.h"

/* The driver would look in the wrong places, so each __has_include of a plain name becomes 0 or 1.
 * Sets *left if another use of the word remains. */
static char *
answer_has_include (ClwrapPass *pass, const ClwrapFrame *frame, const char *condition,
                    gboolean *left)
{
  GString *result = g_string_new (NULL);
  gboolean after_defined = FALSE;

  for (const char *p = condition; *p != '\0';)
    {
      const char *next = clwrap_skip_word (p, "__has_include_next");
      const char *call = next != NULL ? next : clwrap_skip_word (p, "__has_include");
      const char *operand = call != NULL && *call == '(' ? clwrap_skip_space (call + 1) : NULL;
      g_autofree char *header = operand != NULL ? clwrap_header_name_dup (operand) : NULL;
      const char *end = header != NULL ? clwrap_skip_space (operand + strlen (header)) : "";
      gsize length = clwrap_token_length (p);
      g_autoptr (GError) error = NULL;

      if (*end == ')' && ++pass->n_includes <= CLWRAP_MAX_INCLUDES)
        {
          clwrap_finder_find (pass->splice->finder, frame->input, header,
                              next != NULL ? frame->next_place : CLWRAP_FIRST_PLACE, &error);
          g_string_append (result, g_error_matches (error, CLWRAP_ERROR, CLWRAP_ERROR_NOT_FOUND)
                                       ? " 0 "
                                       : " 1 ");
          p = end + 1;
          continue;
        }
      *left |= call != NULL && !after_defined;
      after_defined = clwrap_skip_word (p, "defined") != NULL
                      || (after_defined && (*p == '(' || clwrap_skip_space (p) != p));
      g_string_append_len (result, p, (gssize) length);
      p += length;
    }
  return g_string_free (result, FALSE);
}

/* Writes a condition in which macros give __has_include, or give it its operand. */
static void
ask_condition (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
               const char *keyword, const char *condition)
{
  const char *answer = clwrap_pass_take_answer (
      pass, frame, directive->line, "only the compiler knows what this __has_include asks for");
  g_autofree char *restored = answer != NULL ? clwrap_question_restore_condition (answer) : NULL;
  g_autofree char *answered =
      answer != NULL ? answer_has_include (pass, frame, restored, &(gboolean){ FALSE }) : NULL;

  clwrap_pass_rewrite (pass, directive, keyword, answer != NULL ? answered : "1");
  if (answer != NULL)
    return;
  clwrap_pass_write_question (pass, frame, directive->line, condition, TRUE);
  clwrap_pass_mark_line (pass, frame, directive->next_line);
}

/* As clwrap_pass_rewrite(), but the condition goes to the line on which it first needs __LINE__. */
static void
rewrite_condition (ClwrapPass *pass, const ClwrapFrame *frame, ClwrapDirective directive,
                   const char *keyword, const char *condition)
{
  const char *start = frame->input->file->text + directive.start;
  ClwrapLexer lexer = clwrap_lexer_new (start, pass->splice->finder->dialect);
  g_autoptr (GString) name = g_string_new (NULL);
  ClwrapToken token;

  while ((pass->care & CLWRAP_CARE_LINE_IN_CONDITIONS)
         && clwrap_lexer_next_on_line (&lexer, &token))
    if (token.kind == CLWRAP_TOKEN_IDENTIFIER
        && clwrap_pass_may_give (pass, clwrap_token_get_name (&token, name), CLWRAP_WORD_LINE))
      {
        /* A token may start with a line splice, which only __LINE__ itself looks past. */
        const char *place =
            g_str_equal (name->str, "__LINE__") ? strchr (token.start, '_') : token.start;

        for (guint left = clwrap_count_lines (start, place); left > 0; left--, directive.line++)
          g_string_append_c (pass->text, '\n');
        break;
      }
  clwrap_pass_rewrite (pass, &directive, keyword, condition);
}

/* No #line can come just before an #elif, so one whose condition needs the number of its line
 * becomes an #if inside an #else.  Tells whether it has written that #else. */
static gboolean
nest_elif (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive)
{
  if (directive->kind != CLWRAP_DIRECTIVE_ELIF || !(pass->care & CLWRAP_CARE_LINE_IN_CONDITIONS)
      || clwrap_pass_branch (pass)->n_spans == pass->splice->joined->spans->len
      || !clwrap_pass_may_give (pass, directive->operand, CLWRAP_WORD_LINE))
    return FALSE;
  g_string_append (pass->text, "#else\n");
  clwrap_pass_mark_line (pass, frame, directive->line);
  clwrap_pass_branch (pass)->n_nested++;
  return TRUE;
}

void
clwrap_pass_close_conditional (ClwrapPass *pass)
{
  for (guint i = 0; i < clwrap_pass_branch (pass)->n_nested; i++)
    g_string_append (pass->text, "#endif\n");
  clwrap_branches_close (&pass->branches);
}

/* Copies an #if or an #elif, and tells whether its condition holds. */
static ClwrapTruth
copy_expression (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
                 gboolean matters)
{
  gboolean nested = nest_elif (pass, frame, directive);
  const char *keyword = directive->kind == CLWRAP_DIRECTIVE_IF || nested ? "#if " : "#elif ";
  gboolean hidden = FALSE;
  g_autofree char *answered = strstr (directive->operand, "__has_include") != NULL
                                  ? answer_has_include (pass, frame, directive->operand, &hidden)
                                  : NULL;
  const char *condition = answered != NULL ? answered : directive->operand;
  g_autofree char *expanded = NULL;

  hidden |= (pass->care & CLWRAP_CARE_HAS_INCLUDE_IN_MACROS)
            && (clwrap_word_index_find (pass->index, condition, NULL) & CLWRAP_WORD_HAS_INCLUDE);
  pass->relies_on_macros |= hidden;
  if (hidden && matters)
    {
      ask_condition (pass, frame, directive, keyword, condition);
      return CLWRAP_MAYBE;
    }
  if (answered != NULL || nested)
    rewrite_condition (pass, frame, *directive, keyword, condition);
  else
    clwrap_pass_copy (pass, frame, directive->start, directive->end);
  if (!matters)
    return CLWRAP_NO;
  expanded = clwrap_expand (pass->macros, condition, CLWRAP_IN_CONDITION, &pass->budget);
  return expanded != NULL ? clwrap_condition_evaluate (expanded) : CLWRAP_MAYBE;
}

/* Copies a directive that starts a branch, and tells whether its condition holds. */
static ClwrapTruth
copy_condition (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
                gboolean matters)
{
  if (directive->kind == CLWRAP_DIRECTIVE_IF || directive->kind == CLWRAP_DIRECTIVE_ELIF)
    return copy_expression (pass, frame, directive, matters);
  clwrap_pass_copy (pass, frame, directive->start, directive->end);
  if (!matters)
    return CLWRAP_NO;
  if (directive->kind == CLWRAP_DIRECTIVE_IFDEF)
    return clwrap_macros_is_defined (pass->macros, directive->operand, CLWRAP_IN_CONDITION);
  if (directive->kind == CLWRAP_DIRECTIVE_IFNDEF)
    return clwrap_truth_negate (clwrap_macros_is_defined (
        pass->macros, directive->operand,
        clwrap_directive_is_same (directive, frame->input->file->guard) ? CLWRAP_IN_GUARD
                                                                        : CLWRAP_IN_CONDITION));
  return directive->kind == CLWRAP_DIRECTIVE_ELSE ? CLWRAP_YES : CLWRAP_MAYBE;
}

/* The compiler refuses a branch after #else even in text that it skips, though it may never have
 * opened this file.  An #error counts only where it is reached. */
static void
refuse_branch (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive)
{
  g_string_append (pass->text, "#endif\n");
  clwrap_pass_mark_line (pass, frame, directive->line);
  g_string_append (pass->text, "#error \"no branch may follow #else\"\n#if 0\n");
  clwrap_pass_mark_line (pass, frame, directive->next_line);
  clwrap_branches_switch (&pass->branches, CLWRAP_NO);
}

void
clwrap_pass_follow_conditional (ClwrapPass *pass, const ClwrapFrame *frame,
                                const ClwrapDirective *directive)
{
  const ClwrapBranch *branch = clwrap_pass_branch (pass);
  guint n_spans = pass->splice->joined->spans->len;
  /* The compiler does not see a #line in a branch that it skips. */
  gboolean lines_moved = !clwrap_directive_opens (directive->kind) && branch->n_spans != n_spans;

  if (clwrap_directive_opens (directive->kind))
    {
      clwrap_branches_open (&pass->branches, copy_condition (pass, frame, directive, !branch->dead),
                            clwrap_directive_is_same (directive, frame->input->file->guard));
      clwrap_pass_branch (pass)->n_spans = n_spans;
    }
  else if (directive->kind == CLWRAP_DIRECTIVE_ENDIF)
    {
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      clwrap_pass_close_conditional (pass);
    }
  else if (branch->has_else)
    refuse_branch (pass, frame, directive);
  else
    {
      /* The condition does not see what the branch before it may have defined. */
      gboolean matters = !branch[-1].dead && branch->taken != CLWRAP_YES;

      clwrap_branches_switch (&pass->branches, CLWRAP_NO);
      clwrap_branches_switch (&pass->branches, copy_condition (pass, frame, directive, matters));
      clwrap_pass_branch (pass)->has_else = directive->kind == CLWRAP_DIRECTIVE_ELSE;
    }
  if (directive->kind != CLWRAP_DIRECTIVE_ENDIF)
    clwrap_pass_branch (pass)->n_choices =
        frame->numbering.choices != NULL ? frame->numbering.choices->len : 0;
  if (lines_moved)
    clwrap_pass_mark_line (pass, frame, directive->next_line);
}
