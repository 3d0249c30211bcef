/* Keeps the numbers and names that a file gives its own lines.  It reads no file. */
#include "source/line-directive.h"

/* Reads the number and the name, which may be left NULL, of a #line.  Returns what follows them, or
 * NULL if operand is something else. */
static const char *
parse_line (const char *operand, guint *number, char **name)
{
  char *rest;
  guint64 value = g_ascii_strtoull (operand, &rest, 10);
  const char *literal = clwrap_skip_space (rest);
  gsize length = clwrap_token_length (literal);

  if (!g_ascii_isdigit (*operand) || value > G_MAXINT32
      || (length > 0 && (*literal != '"' || clwrap_header_name_length (literal) == 0)))
    return NULL;
  *number = (guint) value;
  if (length > 0)
    {
      g_autofree char *escaped = g_strndup (literal + 1, length - 2);
      g_autofree char *plain = g_strcompress (escaped);

      *name = g_utf8_make_valid (plain, -1);
    }
  return clwrap_skip_space (literal + length);
}

/* The compiler counts from the line of a #line's number, though the directive may go on beyond
 * that. This tells by how many lines it does. */
static guint
count_lines_after_number (const ClwrapPass *pass, const ClwrapFrame *frame,
                          const ClwrapDirective *directive)
{
  const char *text = frame->input->file->text;
  ClwrapLexer lexer = clwrap_lexer_new (text + directive->start, pass->splice->finder->dialect);
  ClwrapToken token;

  do
    clwrap_lexer_next (&lexer, &token);
  while (token.kind == CLWRAP_TOKEN_DIRECTIVE || clwrap_token_is (&token, "line"));
  return clwrap_count_lines (token.start, text + directive->end) - 1;
}

void
clwrap_pass_follow_line (ClwrapPass *pass, ClwrapFrame *frame, const ClwrapDirective *directive)
{
  gboolean exact = (pass->care & CLWRAP_CARE_EXACT_LINES) != 0;
  const ClwrapBranch *branch = clwrap_pass_branch (pass);
  gboolean in_conditional =
      clwrap_branches_depth (&pass->branches) > frame->outer_depth && !branch->is_guard;
  g_autofree char *expanded = NULL;
  g_autofree char *name = NULL;
  guint number = 0;
  const char *flags = branch->dead ? NULL : parse_line (directive->operand, &number, &name);

  pass->relies_on_macros |= exact && in_conditional;
  if (flags == NULL && exact && !branch->dead)
    {
      expanded = clwrap_pass_expand_or_ask (pass, frame, directive->line, directive->operand,
                                            CLWRAP_IN_PATH,
                                            "only the compiler knows the operands of this #line");
      if (expanded == NULL)
        {
          clwrap_pass_mark_line (pass, frame, directive->next_line);
          return;
        }
      flags = parse_line (expanded, &number, &name);
    }
  if (flags == NULL)
    {
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      return;
    }
  if (exact)
    number += count_lines_after_number (pass, frame, directive);
  if ((pass->care & CLWRAP_CARE_LEVELS) && (*flags == '1' || *flags == '2'))
    clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name,
                                   *flags == '1' ? "1" : "2");
  clwrap_joined_text_renumber (pass->splice->joined, &frame->numbering, directive->next_line,
                               number, name, !exact || !clwrap_pass_is_uncertain (pass, frame),
                               in_conditional ? branch->n_choices : 0);
}
