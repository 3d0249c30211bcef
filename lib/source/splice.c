/* Walks the directives of a program's files as the compiler will, and copies their text into one.
 * It reads files only through the finder. */
#include "source/splice.h"

#include "base/error.h"
#include "source/branches.h"
#include "source/expansion.h"
#include "source/pragma-operator.h"
#include "source/question.h"

#define MISJUDGED_LINE "#error " CLWRAP_MISJUDGED

/* What a pass does only for the programs that need it, so that the others keep their keys. */
typedef enum
{
  REAL_NAMES = 1 << 0,
  EXACT_LINES = 1 << 1, /* follow #line also through macros and uncertain branches */
  LEVELS = 1 << 2,      /* tell the compiler where headers begin and end */
  HAS_INCLUDE_IN_MACROS = 1 << 3,
  PRAGMAS_IN_CODE = 1 << 4,
  LINE_IN_CONDITIONS = 1 << 5,
} Care;

/* One walk over the roots. */
typedef struct
{
  ClwrapSplice *splice;
  GString *text;
  Care care;
  ClwrapMacros *macros;
  ClwrapBranches branches;
  ClwrapWordIndex *index; /* NULL unless macros may hide a word that matters */
  GHashTable *once;       /* the inputs that have been seen to use _Pragma ("once") */
  GPtrArray *open;        /* the inputs that are being copied */
  GStringChunk *strings;
  GPtrArray *rescans; /* ClwrapDirectives, whose operands the macros refer to */
  gssize budget;      /* for expansions */
  gsize rescanned;    /* bytes */
  guint n_includes;
  gboolean named_by_macro;
  gboolean relies_on_macros; /* in a way that no #error in a dead branch would check */
  gboolean start_again;
} Pass;

/* A file that is being copied. */
typedef struct
{
  ClwrapInput *input;
  guint next_place;
  guint include_depth;
  guint outer_depth; /* of the conditionals around its text */
  ClwrapNumbering numbering;
  const ClwrapDirectives *directives;
  guint next; /* the index of the directive to follow next */
} Frame;

static gboolean splice_input (Pass *pass, ClwrapFound found, guint include_depth, gboolean import,
                              GError **error);

static Care
care_for (const ClwrapSplice *splice)
{
  ClwrapWords words = splice->words | splice->finder->words;
  Care care = words & CLWRAP_WORD_FILE && !splice->reading.survey ? REAL_NAMES : 0;

  if ((words & CLWRAP_WORD_LINE_DIRECTIVE) && (words & (CLWRAP_WORD_FILE | CLWRAP_WORD_LINE)))
    care |= EXACT_LINES;
  if (words & CLWRAP_WORD_LINE)
    care |= LINE_IN_CONDITIONS;
  if (words & CLWRAP_WORD_LEVEL)
    care |= LEVELS;
  if (words & CLWRAP_WORD_HAS_INCLUDE)
    care |= HAS_INCLUDE_IN_MACROS;
  if ((words & CLWRAP_WORD_PRAGMA_OPERATOR) && (words & CLWRAP_WORD_STATE_PRAGMA))
    care |= PRAGMAS_IN_CODE;
  return care;
}

static ClwrapBranch *
current (Pass *pass)
{
  return clwrap_branches_at (&pass->branches, clwrap_branches_depth (&pass->branches));
}

/* Whether the compiler may skip the current branch although it reads the rest of the file. */
static gboolean
is_uncertain_in (Pass *pass, const Frame *frame)
{
  return current (pass)->uncertain_depth > frame->outer_depth;
}

static void
mark_line (Pass *pass, const Frame *frame, guint line)
{
  clwrap_joined_text_mark (pass->splice->joined, &frame->numbering, line);
}

static void
copy (Pass *pass, const Frame *frame, gsize start, gsize end)
{
  g_string_append_len (pass->text, frame->input->file->text + start, (gssize) (end - start));
}

static guint
count_lines (const char *text, const char *end)
{
  guint count = 0;

  for (; text < end; text++)
    count += *text == '\n';
  return count;
}

/* Writes one line in place of a directive, and keeps the numbers of the lines that follow. */
static void
rewrite (Pass *pass, const ClwrapDirective *directive, const char *start, const char *rest)
{
  /* The comment keeps a last backslash from joining two lines. */
  g_string_append_printf (pass->text, "%s%s%s", start, rest,
                          strchr (rest, '\\') != NULL ? " /**/" : "");
  for (guint line = directive->line; line < directive->next_line; line++)
    g_string_append_c (pass->text, '\n');
}

/* The name of a macro that the library defines to remember something of a file. */
static const char *
macro_for (Pass *pass, const char *prefix, const ClwrapInput *input)
{
  g_autofree char *name = g_strdup_printf ("CLWRAP_%s_%u", prefix, input->number);

  return g_string_chunk_insert_const (pass->strings, name);
}

static void
define_own (Pass *pass, const char *macro)
{
  g_string_append_printf (pass->text, "#define %s\n", macro);
  clwrap_macros_define_guard (pass->macros, macro, current (pass)->scope,
                              current (pass)->guard_scope);
}

/* Questions */

static void
note_doubt (Pass *pass, const Frame *frame, guint line, const char *reason, gboolean asked)
{
  g_array_append_vals (pass->splice->doubts, &(ClwrapDoubt){ frame->input, line, reason, asked },
                       1);
}

/* Lends the compiler's answer to the next question, or returns NULL. */
static const char *
take_answer (Pass *pass, const Frame *frame, guint line, const char *reason)
{
  note_doubt (pass, frame, line, reason, TRUE);
  pass->relies_on_macros = TRUE;
  return g_hash_table_lookup (pass->splice->answers,
                              GUINT_TO_POINTER (++pass->splice->n_questions));
}

/* Writes the question that take_answer() had no answer to.  What follows is compiled only if the
 * compiler skips it. */
static void
write_question (Pass *pass, const Frame *frame, guint line, const char *subject, gboolean condition)
{
  clwrap_question_prepare (pass->text, condition);
  mark_line (pass, frame, line);
  clwrap_question_ask (pass->text, pass->splice->n_questions, subject, condition);
}

/* Returns NULL if it has written a question instead.  The caller then marks the next line. */
static char *
expand_or_ask (Pass *pass, const Frame *frame, guint line, const char *subject, ClwrapMacroUse use,
               const char *reason)
{
  char *expanded = clwrap_expand (pass->macros, subject, use, &pass->budget);

  pass->relies_on_macros = TRUE;
  if (expanded == NULL && (expanded = g_strdup (take_answer (pass, frame, line, reason))) == NULL)
    write_question (pass, frame, line, subject, FALSE);
  return expanded;
}

/* Conditionals */

static ClwrapTruth
negate (ClwrapTruth truth)
{
  return truth == CLWRAP_MAYBE ? truth : truth == CLWRAP_NO ? CLWRAP_YES : CLWRAP_NO;
}

/* The "name" or <name> at the start of text, or NULL. */
static char *
read_header_name (const char *text)
{
  gsize length = clwrap_header_name_length (text);

  return length > 0 ? g_strndup (text, length) : NULL;
}

/* The driver would look in the wrong places, so each __has_include of a plain name becomes 0 or 1.
 * Sets *left if another use of the word remains. */
static char *
answer_has_include (Pass *pass, const Frame *frame, const char *condition, gboolean *left)
{
  GString *result = g_string_new (NULL);
  gboolean after_defined = FALSE;

  for (const char *p = condition; *p != '\0';)
    {
      const char *next = clwrap_skip_word (p, "__has_include_next");
      const char *call = next != NULL ? next : clwrap_skip_word (p, "__has_include");
      const char *operand = call != NULL && *call == '(' ? clwrap_skip_space (call + 1) : NULL;
      g_autofree char *header = operand != NULL ? read_header_name (operand) : NULL;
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
ask_condition (Pass *pass, const Frame *frame, const ClwrapDirective *directive,
               const char *keyword, const char *condition)
{
  const char *answer = take_answer (pass, frame, directive->line,
                                    "only the compiler knows what this __has_include asks for");
  g_autofree char *restored = answer != NULL ? clwrap_question_restore_condition (answer) : NULL;
  g_autofree char *answered =
      answer != NULL ? answer_has_include (pass, frame, restored, &(gboolean){ FALSE }) : NULL;

  rewrite (pass, directive, keyword, answer != NULL ? answered : "1");
  if (answer != NULL)
    return;
  write_question (pass, frame, directive->line, condition, TRUE);
  mark_line (pass, frame, directive->next_line);
}

/* Whether a clean text holds all these words, or has macros that may give them. */
static gboolean
may_give (Pass *pass, const char *text, ClwrapWords wanted)
{
  ClwrapWords own = 0, words = clwrap_word_index_find (pass->index, text, &own);

  return ((words | own) & wanted) == wanted;
}

/* As rewrite(), but the condition goes to the line on which it first needs __LINE__. */
static void
rewrite_condition (Pass *pass, const Frame *frame, ClwrapDirective directive, const char *keyword,
                   const char *condition)
{
  const char *start = frame->input->file->text + directive.start;
  ClwrapLexer lexer = clwrap_lexer_new (start, pass->splice->finder->dialect);
  g_autoptr (GString) name = g_string_new (NULL);
  ClwrapToken token;

  while ((pass->care & LINE_IN_CONDITIONS) && clwrap_lexer_next_on_line (&lexer, &token))
    if (token.kind == CLWRAP_TOKEN_IDENTIFIER
        && may_give (pass, clwrap_token_get_name (&token, name), CLWRAP_WORD_LINE))
      {
        for (guint left = count_lines (start, token.start); left > 0; left--, directive.line++)
          g_string_append_c (pass->text, '\n');
        break;
      }
  rewrite (pass, &directive, keyword, condition);
}

/* No #line can come just before an #elif, so one whose condition needs the number of its line
 * becomes an #if inside an #else.  Tells whether it has written that #else. */
static gboolean
nest_elif (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  if (directive->kind != CLWRAP_DIRECTIVE_ELIF || !(pass->care & LINE_IN_CONDITIONS)
      || current (pass)->n_spans == pass->splice->joined->spans->len
      || !may_give (pass, directive->operand, CLWRAP_WORD_LINE))
    return FALSE;
  g_string_append (pass->text, "#else\n");
  mark_line (pass, frame, directive->line);
  current (pass)->n_nested++;
  return TRUE;
}

static void
close_conditional (Pass *pass)
{
  for (guint i = 0; i < current (pass)->n_nested; i++)
    g_string_append (pass->text, "#endif\n");
  clwrap_branches_close (&pass->branches);
}

/* Copies an #if or an #elif, and tells whether its condition holds. */
static ClwrapTruth
copy_expression (Pass *pass, const Frame *frame, const ClwrapDirective *directive, gboolean matters)
{
  gboolean nested = nest_elif (pass, frame, directive);
  const char *keyword = directive->kind == CLWRAP_DIRECTIVE_IF || nested ? "#if " : "#elif ";
  gboolean hidden = FALSE;
  g_autofree char *answered = strstr (directive->operand, "__has_include") != NULL
                                  ? answer_has_include (pass, frame, directive->operand, &hidden)
                                  : NULL;
  const char *condition = answered != NULL ? answered : directive->operand;
  g_autofree char *expanded = NULL;

  hidden |= (pass->care & HAS_INCLUDE_IN_MACROS)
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
    copy (pass, frame, directive->start, directive->end);
  if (!matters)
    return CLWRAP_NO;
  expanded = clwrap_expand (pass->macros, condition, CLWRAP_IN_CONDITION, &pass->budget);
  return expanded != NULL ? clwrap_condition_evaluate (expanded) : CLWRAP_MAYBE;
}

static gboolean
is_same (const ClwrapDirective *directive, const ClwrapDirective *other)
{
  return directive != NULL && other != NULL && directive->start == other->start;
}

/* Copies a directive that starts a branch, and tells whether its condition holds. */
static ClwrapTruth
copy_condition (Pass *pass, const Frame *frame, const ClwrapDirective *directive, gboolean matters)
{
  if (directive->kind == CLWRAP_DIRECTIVE_IF || directive->kind == CLWRAP_DIRECTIVE_ELIF)
    return copy_expression (pass, frame, directive, matters);
  copy (pass, frame, directive->start, directive->end);
  if (!matters)
    return CLWRAP_NO;
  if (directive->kind == CLWRAP_DIRECTIVE_IFDEF)
    return clwrap_macros_is_defined (pass->macros, directive->operand, CLWRAP_IN_CONDITION);
  if (directive->kind == CLWRAP_DIRECTIVE_IFNDEF)
    return negate (clwrap_macros_is_defined (
        pass->macros, directive->operand,
        is_same (directive, frame->input->file->guard) ? CLWRAP_IN_GUARD : CLWRAP_IN_CONDITION));
  return directive->kind == CLWRAP_DIRECTIVE_ELSE ? CLWRAP_YES : CLWRAP_MAYBE;
}

/* The compiler refuses a branch after #else even in text that it skips, though it may never have
 * opened this file.  An #error counts only where it is reached. */
static void
refuse_branch (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  g_string_append (pass->text, "#endif\n");
  mark_line (pass, frame, directive->line);
  g_string_append (pass->text, "#error \"no branch may follow #else\"\n#if 0\n");
  mark_line (pass, frame, directive->next_line);
  clwrap_branches_switch (&pass->branches, CLWRAP_NO);
}

static void
follow_conditional (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  const ClwrapBranch *branch = current (pass);
  guint n_spans = pass->splice->joined->spans->len;
  /* The compiler does not see a #line in a branch that it skips. */
  gboolean lines_moved = !clwrap_directive_opens (directive->kind) && branch->n_spans != n_spans;

  if (clwrap_directive_opens (directive->kind))
    {
      clwrap_branches_open (&pass->branches, copy_condition (pass, frame, directive, !branch->dead),
                            is_same (directive, frame->input->file->guard));
      current (pass)->n_spans = n_spans;
    }
  else if (directive->kind == CLWRAP_DIRECTIVE_ENDIF)
    {
      copy (pass, frame, directive->start, directive->end);
      close_conditional (pass);
    }
  else if (branch->has_else)
    refuse_branch (pass, frame, directive);
  else
    {
      /* The condition does not see what the branch before it may have defined. */
      gboolean matters = !branch[-1].dead && branch->taken != CLWRAP_YES;

      clwrap_branches_switch (&pass->branches, CLWRAP_NO);
      clwrap_branches_switch (&pass->branches, copy_condition (pass, frame, directive, matters));
      current (pass)->has_else = directive->kind == CLWRAP_DIRECTIVE_ELSE;
    }
  if (directive->kind != CLWRAP_DIRECTIVE_ENDIF)
    current (pass)->n_choices =
        frame->numbering.choices != NULL ? frame->numbering.choices->len : 0;
  if (lines_moved)
    mark_line (pass, frame, directive->next_line);
}

/* Includes */

/* A fault in an include that may never be reached is left for the compiler to raise. */
static gboolean
refuse_include (Pass *pass, const Frame *frame, const ClwrapDirective *directive, gboolean certain,
                const GError *fault, GError **error)
{
  g_autofree char *message = clwrap_quote (fault->message);

  if (!certain)
    rewrite (pass, directive, "#error ", message);
  else if (fault->code == CLWRAP_ERROR_BUILD)
    g_propagate_error (error, g_error_copy (fault));
  else
    clwrap_set_error (
        error,
        fault->code == CLWRAP_ERROR_NOT_FOUND ? CLWRAP_ERROR_BUILD : (ClwrapError) fault->code,
        "%s:%u: error: %s", (char *) pass->splice->joined->names->pdata[frame->numbering.name],
        directive->line + frame->numbering.shift, fault->message);
  return !certain;
}

static gboolean
is_imported (const Pass *pass, const ClwrapInput *input)
{
  return g_hash_table_contains (pass->splice->imported, GUINT_TO_POINTER (input->number));
}

/* The macro of the library's that keeps input from being read again, or NULL if it needs none.  An
 * #import passes over a file that has been read at all. */
static const char *
own_guard (Pass *pass, const ClwrapInput *input, gboolean import)
{
  if (import)
    return macro_for (pass, "SEEN", input);
  return input->file->once || is_imported (pass, input)
                 || g_hash_table_contains (pass->once, GUINT_TO_POINTER (input->number))
             ? macro_for (pass, "ONCE", input)
             : NULL;
}

/* The macro that is known to keep input from being read again, or NULL. */
static const char *
closed_guard (Pass *pass, const ClwrapInput *input, gboolean import)
{
  const ClwrapDirective *guard = input->file->guard;
  const char *own = own_guard (pass, input, import);

  if (own != NULL && clwrap_macros_is_defined (pass->macros, own, CLWRAP_IN_GUARD) == CLWRAP_YES)
    return own;
  if (guard != NULL
      && clwrap_macros_is_defined (pass->macros, guard->operand, CLWRAP_IN_GUARD) == CLWRAP_YES)
    return guard->operand;
  return NULL;
}

/* Tells whether it has written a question in place of an include, to learn if that is reached. */
static gboolean
ask_about_cycle (Pass *pass, const Frame *frame, const ClwrapDirective *directive,
                 const ClwrapInput *input)
{
  if (current (pass)->scope == 0 || !g_ptr_array_find (pass->open, input, NULL))
    return FALSE;
  pass->splice->has_cycles = TRUE;
  if (!pass->splice->asks_about_cycles
      || take_answer (pass, frame, directive->line,
                      "only the compiler knows where this cycle of includes ends")
             != NULL)
    return FALSE;
  write_question (pass, frame, directive->line, "", FALSE);
  return TRUE;
}

static gboolean
include_found (Pass *pass, const Frame *frame, const ClwrapDirective *directive, ClwrapFound found,
               GError **error)
{
  gboolean import = directive->kind == CLWRAP_DIRECTIVE_IMPORT;
  const char *guard;

  pass->start_again =
      care_for (pass->splice) != pass->care
      || (import
          && g_hash_table_add (pass->splice->imported, GUINT_TO_POINTER (found.input->number)));
  if (pass->start_again)
    return FALSE;
  if ((guard = closed_guard (pass, found.input, import)) != NULL)
    g_string_append_printf (pass->text, "#ifndef %.*s\n" MISJUDGED_LINE "\n#endif\n",
                            (int) clwrap_identifier_length (guard), guard);
  else if (!ask_about_cycle (pass, frame, directive, found.input))
    {
      if (pass->care & LEVELS)
        clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name, "1");
      if (!splice_input (pass, found, frame->include_depth + 1, import, error))
        return FALSE;
      if (pass->care & LEVELS)
        clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name, "2");
    }
  if (import)
    define_own (pass, macro_for (pass, "ONCE", found.input));
  mark_line (pass, frame, directive->next_line);
  return TRUE;
}

static gboolean
follow_include (Pass *pass, const Frame *frame, const ClwrapDirective *directive, GError **error)
{
  static const char reason[] = "only the compiler knows which header this macro names";
  g_autofree char *header = read_header_name (directive->operand);
  gboolean by_macro = header == NULL;
  g_autoptr (GError) fault = NULL;
  ClwrapFound found = { 0 };

  if (by_macro)
    {
      g_autofree char *expanded =
          expand_or_ask (pass, frame, directive->line, directive->operand, CLWRAP_IN_PATH, reason);

      pass->named_by_macro = TRUE;
      if (expanded == NULL)
        {
          mark_line (pass, frame, directive->next_line);
          return TRUE;
        }
      header = read_header_name (expanded);
    }
  if (++pass->n_includes > CLWRAP_MAX_INCLUDES)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "%s has more than the limit of %u includes",
                        clwrap_splice_get_name (pass->splice), CLWRAP_MAX_INCLUDES);
  if (header == NULL)
    clwrap_set_error (&fault, CLWRAP_ERROR_BUILD,
                      "#include needs a file name in quotes or angle brackets");
  else if (frame->include_depth >= CLWRAP_MAX_INCLUDE_DEPTH)
    clwrap_set_error (
        &fault, CLWRAP_ERROR_LIMIT,
        "includes are nested deeper than the limit of %u; does a header lack its guard?",
        CLWRAP_MAX_INCLUDE_DEPTH);
  else
    found = clwrap_finder_find (
        pass->splice->finder, frame->input, header,
        directive->kind == CLWRAP_DIRECTIVE_INCLUDE_NEXT ? frame->next_place : CLWRAP_FIRST_PLACE,
        &fault);
  if (found.next_place == CLWRAP_INCLUDERS_PLACE)
    found.next_place = frame->next_place;
  if (found.input != NULL)
    return include_found (pass, frame, directive, found, error);
  if (by_macro && pass->splice->reading.survey)
    note_doubt (pass, frame, directive->line, reason, header == NULL);
  return refuse_include (pass, frame, directive, current (pass)->plain && !by_macro, fault, error);
}

/* The driver reads the file of an #embed or a dependency itself, so it is told where that lies. */
static void
follow_resource (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  g_autofree char *header = read_header_name (directive->operand);
  g_autofree char *path =
      header != NULL ? clwrap_finder_locate (pass->splice->finder, frame->input, header) : NULL;
  g_autofree char *operand = NULL;

  note_doubt (pass, frame, directive->line, "the compiler reads this file itself", TRUE);
  if (path == NULL || strpbrk (path, "\"\n\\") != NULL)
    {
      copy (pass, frame, directive->start, directive->end);
      return;
    }
  operand = g_strconcat ("\"", path, "\"", directive->operand + strlen (header), NULL);
  rewrite (pass, directive,
           directive->kind == CLWRAP_DIRECTIVE_EMBED ? "#embed " : "#pragma GCC dependency ",
           operand);
}

/* Other directives */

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
count_lines_after_number (const Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  const char *text = frame->input->file->text;
  ClwrapLexer lexer = clwrap_lexer_new (text + directive->start, pass->splice->finder->dialect);
  ClwrapToken token;

  do
    clwrap_lexer_next (&lexer, &token);
  while (token.kind == CLWRAP_TOKEN_DIRECTIVE || clwrap_token_is (&token, "line"));
  return count_lines (token.start, text + directive->end) - 1;
}

/* Generated sources have #line of their own, which must outlast the next include. */
static void
follow_line (Pass *pass, Frame *frame, const ClwrapDirective *directive)
{
  gboolean exact = (pass->care & EXACT_LINES) != 0;
  const ClwrapBranch *branch = current (pass);
  gboolean in_conditional =
      clwrap_branches_depth (&pass->branches) > frame->outer_depth && !branch->is_guard;
  g_autofree char *expanded = NULL;
  g_autofree char *name = NULL;
  guint number = 0;
  const char *flags = branch->dead ? NULL : parse_line (directive->operand, &number, &name);

  pass->relies_on_macros |= exact && in_conditional;
  if (flags == NULL && exact && !branch->dead)
    {
      expanded = expand_or_ask (pass, frame, directive->line, directive->operand, CLWRAP_IN_PATH,
                                "only the compiler knows the operands of this #line");
      if (expanded == NULL)
        {
          mark_line (pass, frame, directive->next_line);
          return;
        }
      flags = parse_line (expanded, &number, &name);
    }
  if (flags == NULL)
    {
      copy (pass, frame, directive->start, directive->end);
      return;
    }
  if (exact)
    number += count_lines_after_number (pass, frame, directive);
  if ((pass->care & LEVELS) && (*flags == '1' || *flags == '2'))
    clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name,
                                   *flags == '1' ? "1" : "2");
  clwrap_joined_text_renumber (pass->splice->joined, &frame->numbering, directive->next_line,
                               number, name, !exact || !is_uncertain_in (pass, frame),
                               in_conditional ? branch->n_choices : 0);
}

/* operand is what follows pop_macro. */
static void
pop_macro (Pass *pass, const char *operand)
{
  const char *literal = *operand == '(' ? clwrap_skip_space (operand + 1) : "";

  clwrap_macros_forget (pass->macros, *literal == '"' ? literal + 1 : "");
}

static void
note_once (Pass *pass, const Frame *frame)
{
  g_hash_table_add (pass->once, GUINT_TO_POINTER (frame->input->number));
  clwrap_macros_define_guard (pass->macros, macro_for (pass, "ONCE", frame->input),
                              current (pass)->scope, current (pass)->guard_scope);
}

static void
note_override (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  const char *const *open = pass->splice->reading.open_macros;
  ClwrapOverride override = { NULL, frame->input, directive->line, pass->text->len };

  if (open == NULL || current (pass)->scope != 0 || frame->input == pass->splice->roots->pdata[0])
    return;
  override.macro = clwrap_identifier_dup (directive->operand);
  if (g_strv_contains (open, override.macro))
    g_array_append_val (pass->splice->overrides, override);
  else
    g_free (override.macro);
}

static void
follow_definition (Pass *pass, const Frame *frame, const ClwrapDirective *directive)
{
  const ClwrapBranch *branch = current (pass);

  if (directive->kind == CLWRAP_DIRECTIVE_DEFINE && pass->index != NULL)
    clwrap_word_index_add (pass->index, directive->operand);
  if (branch->dead)
    return;
  note_override (pass, frame, directive);
  if (directive->kind == CLWRAP_DIRECTIVE_UNDEF)
    clwrap_macros_undefine (pass->macros, directive->operand, branch->scope);
  else if (is_same (directive, frame->input->file->guard_definition))
    clwrap_macros_define_guard (pass->macros, directive->operand, branch->scope,
                                branch[-1].guard_scope);
  else
    clwrap_macros_define (pass->macros, directive->operand, branch->scope);
}

static gboolean
follow (Pass *pass, Frame *frame, const ClwrapDirective *directive, GError **error)
{
  gboolean dead = current (pass)->dead;

  switch (directive->kind)
    {
    case CLWRAP_DIRECTIVE_INCLUDE:
    case CLWRAP_DIRECTIVE_INCLUDE_NEXT:
    case CLWRAP_DIRECTIVE_IMPORT:
    case CLWRAP_DIRECTIVE_EMBED:
    case CLWRAP_DIRECTIVE_DEPENDENCY:
      if (dead)
        rewrite (pass, directive, MISJUDGED_LINE, "");
      else if (directive->kind >= CLWRAP_DIRECTIVE_EMBED)
        follow_resource (pass, frame, directive);
      else
        return follow_include (pass, frame, directive, error);
      break;
    case CLWRAP_DIRECTIVE_DEFINE:
    case CLWRAP_DIRECTIVE_UNDEF:
      follow_definition (pass, frame, directive);
      copy (pass, frame, directive->start, directive->end);
      break;
    case CLWRAP_DIRECTIVE_LINE:
      follow_line (pass, frame, directive);
      break;
    case CLWRAP_DIRECTIVE_ONCE:
      rewrite (pass, directive, "#define ", macro_for (pass, "ONCE", frame->input));
      if (!dead)
        note_once (pass, frame);
      break;
    case CLWRAP_DIRECTIVE_POP_MACRO:
      copy (pass, frame, directive->start, directive->end);
      if (!dead)
        pop_macro (pass, directive->operand);
      break;
    case CLWRAP_DIRECTIVE_ERROR:
    case CLWRAP_DIRECTIVE_WARNING:
      /* This ends the comment that the message opens if the compiler skips it. */
      copy (pass, frame, directive->start, directive->end);
      g_string_append (pass->text, "/**/\n");
      mark_line (pass, frame, directive->next_line);
      break;
    default:
      follow_conditional (pass, frame, directive);
    }
  return TRUE;
}

/* Decides how to read the ambiguous directive that comes next in frame.  If the compiler skips it,
 * it starts a comment, and frame gets the directives that are left beyond that.  A text that would
 * not compile if it were read in that way is read in the other, as its author meant it. */
static gboolean
switch_to_skipping (Pass *pass, Frame *frame, const ClwrapDirective *directive)
{
  const ClwrapSourceFile *file = frame->input->file;
  guint depth = clwrap_branches_depth (&pass->branches) - frame->outer_depth;
  gboolean is_error = directive->kind == CLWRAP_DIRECTIVE_ERROR, dead = current (pass)->dead;
  gboolean others = FALSE;
  g_autoptr (ClwrapDirectives) skipping = NULL;

  pass->relies_on_macros |= depth > 0 && !is_error;
  /* The compiler does not read a file again that is all one skipped branch. */
  if (depth == 0 || !(is_error || dead || is_uncertain_in (pass, frame))
      || (file->directives->wrapper != NULL && (dead || depth == 1)
          && (!dead || clwrap_branches_at (&pass->branches, frame->outer_depth + 1)->dead)))
    return FALSE;
  pass->rescanned += file->length - directive->start;
  skipping =
      clwrap_directives_scan_skipping (file->text, pass->splice->finder->dialect, directive, depth);
  if (skipping->fault != NULL && !skipping->has_ambiguous)
    return FALSE;
  if (!is_error && !dead)
    {
      if (is_same (clwrap_directives_find_branch_end (frame->directives, frame->next, &others),
                   clwrap_directives_find_branch_end (skipping, 0, &others))
          && !others)
        return FALSE;
      if (take_answer (pass, frame, directive->line,
                       "a comment starts in this line only if the compiler skips it")
          != NULL)
        return FALSE;
      write_question (pass, frame, directive->line, "", FALSE);
      mark_line (pass, frame, directive->line);
    }
  current (pass)->dead |= !is_error;
  pass->splice->finder->words |= skipping->words;
  frame->directives = skipping;
  frame->next = 0;
  g_ptr_array_add (pass->rescans, g_steal_pointer (&skipping));
  return TRUE;
}

/* Code */

/* Follows the pragmas of a passage that has its macros expanded.  Tells if `once` is among them. */
static gboolean
follow_pragmas (Pass *pass, const char *expanded)
{
  gboolean once = FALSE;

  for (char *text; (text = clwrap_pragma_find (&expanded)) != NULL; g_free (text))
    {
      const char *start = clwrap_skip_space (text),
                 *operand = clwrap_skip_word (start, "pop_macro");

      once |= clwrap_skip_word (start, "once") != NULL;
      if (operand != NULL)
        pop_macro (pass, operand);
    }
  return once;
}

/* Copies the text between two directives, which starts on `line`. */
static void
copy_code (Pass *pass, const Frame *frame, gsize start, gsize end, guint line)
{
  const ClwrapWords wanted = CLWRAP_WORD_PRAGMA_OPERATOR | CLWRAP_WORD_STATE_PRAGMA;
  const char *text = frame->input->file->text;
  ClwrapLexer lexer = clwrap_lexer_new (text + start, pass->splice->finder->dialect);
  g_autoptr (GString) clean = pass->care & PRAGMAS_IN_CODE ? g_string_new (NULL) : NULL;

  lexer.skipping = TRUE;
  while (clean != NULL && clwrap_pragma_read_passage (&lexer, text + end, clean))
    {
      gsize stop = MIN ((gsize) (lexer.p - text), end);
      guint next_line = line + count_lines (text + start, text + stop);
      gboolean matters = may_give (pass, clean->str, wanted), once = FALSE;

      pass->relies_on_macros |= matters;
      if (matters && !current (pass)->dead)
        {
          g_autofree char *expanded =
              expand_or_ask (pass, frame, next_line - 1, clean->str, CLWRAP_IN_CODE,
                             "only the compiler knows which _Pragma this gives");

          if ((once = expanded != NULL && follow_pragmas (pass, expanded)))
            g_string_append (pass->text,
                             "#pragma clang diagnostic ignored \"-Wpragma-once-outside-header\"\n");
          if (once || expanded == NULL)
            mark_line (pass, frame, line);
        }
      copy (pass, frame, start, stop);
      if (once)
        {
          g_string_append_printf (pass->text, "#define %s\n",
                                  macro_for (pass, "ONCE", frame->input));
          note_once (pass, frame);
          mark_line (pass, frame, next_line);
        }
      start = stop;
      line = next_line;
    }
  copy (pass, frame, start, end);
}

/* Files */

static gboolean
check_size (Pass *pass, gsize more, GError **error)
{
  return MAX (pass->text->len + more, pass->rescanned / 4) <= CLWRAP_MAX_SOURCE_SIZE
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                         "%s, with its headers, is larger than the limit of %zu MiB",
                         clwrap_splice_get_name (pass->splice), CLWRAP_MAX_SOURCE_SIZE >> 20);
}

/* Ends a file whose comments or conditionals do not close as it has turned out to be read. */
static void
write_fault (Pass *pass, const Frame *frame)
{
  while (clwrap_branches_depth (&pass->branches) > frame->outer_depth)
    {
      g_string_append (pass->text, "#endif\n");
      close_conditional (pass);
    }
  mark_line (pass, frame, frame->directives->fault_line);
  g_string_append_printf (pass->text, "#error \"%s\"\n", frame->directives->fault);
}

static gboolean
copy_file (Pass *pass, Frame *frame, GError **error)
{
  guint copied = 0, line = 1;

  mark_line (pass, frame, line);
  while (frame->next < frame->directives->items->len)
    {
      const ClwrapDirective *directive =
          &g_array_index (frame->directives->items, ClwrapDirective, frame->next);

      copy_code (pass, frame, copied, directive->start, line);
      copied = directive->start;
      line = directive->line;
      if (!directive->ambiguous || !switch_to_skipping (pass, frame, directive))
        {
          frame->next++;
          copied = directive->end;
          line = directive->next_line;
          if (!follow (pass, frame, directive, error))
            return FALSE;
        }
      if (!check_size (pass, 0, error))
        return FALSE;
    }
  copy_code (pass, frame, copied, frame->directives->end, line);
  if (frame->directives->fault != NULL)
    write_fault (pass, frame);
  return TRUE;
}

static gboolean
splice_input (Pass *pass, ClwrapFound found, guint include_depth, gboolean import, GError **error)
{
  const ClwrapSourceFile *file = found.input->file;
  const char *guard = own_guard (pass, found.input, import);
  Frame frame = { .input = found.input,
                  .next_place = found.next_place,
                  .include_depth = include_depth,
                  .numbering.name = clwrap_joined_text_add_name (pass->splice->joined, file->name),
                  .directives = file->directives };
  gboolean ok;

  if (!check_size (pass, file->length, error))
    return FALSE;
  if (guard != NULL)
    {
      g_string_append_printf (pass->text, "#ifndef %s\n", guard);
      clwrap_branches_open (
          &pass->branches, negate (clwrap_macros_is_defined (pass->macros, guard, CLWRAP_IN_GUARD)),
          TRUE);
    }
  if (is_imported (pass, found.input) && !current (pass)->dead)
    define_own (pass, macro_for (pass, "SEEN", found.input));
  if (import && !current (pass)->dead)
    define_own (pass, macro_for (pass, "ONCE", found.input));
  frame.outer_depth = clwrap_branches_depth (&pass->branches);
  g_ptr_array_add (pass->open, found.input);
  ok = copy_file (pass, &frame, error);
  g_ptr_array_set_size (pass->open, (int) pass->open->len - 1);
  clwrap_numbering_clear (&frame.numbering);
  if (ok && guard != NULL)
    {
      g_string_append (pass->text, "#endif\n");
      clwrap_branches_close (&pass->branches);
    }
  return ok;
}

/* A wrong assumption could make a macro name the wrong header, and no other #error would tell. */
static void
prepend_assumptions (Pass *pass)
{
  GPtrArray *names = clwrap_macros_get_assumptions (pass->macros);
  g_autoptr (GString) check = g_string_new ("#if 0");

  if (!pass->named_by_macro && !(pass->relies_on_macros && names->len > 0))
    return;
  for (guint i = 0; i < names->len; i++)
    g_string_append_printf (check, " || defined %s", (char *) names->pdata[i]);
  g_string_append (check, "\n" MISJUDGED_LINE "\n#endif\n");
  clwrap_joined_text_prepend (pass->splice->joined, check->str);
  for (guint i = 0; i < pass->splice->overrides->len; i++)
    g_array_index (pass->splice->overrides, ClwrapOverride, i).offset += check->len;
}

/* Notes the words that pasting can spell.  Tells whether it has found a new one. */
static gboolean
find_pasted_words (ClwrapSplice *splice)
{
  const ClwrapFinder *finder = splice->finder;
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  ClwrapWords before = splice->pasted;

  if (!(finder->words & CLWRAP_WORD_PASTE) || !(finder->words & CLWRAP_WORD_PREFIX))
    return FALSE;
  for (guint i = 0; i < finder->inputs->len; i++)
    g_ptr_array_add (texts, ((ClwrapInput *) finder->inputs->pdata[i])->file->text);
  splice->pasted |= clwrap_words_by_pasting (texts, finder->dialect);
  splice->words |= splice->pasted;
  return splice->pasted != before;
}

static gboolean
walk_roots (Pass *pass, GError **error)
{
  ClwrapSplice *splice = pass->splice;

  for (guint i = 0; i < splice->roots->len; i++)
    {
      if (!splice_input (pass, (ClwrapFound){ splice->roots->pdata[i], CLWRAP_FIRST_PLACE }, 0,
                         FALSE, error))
        return FALSE;
      for (const char *const *name = splice->reading.open_macros;
           i == 0 && name != NULL && *name != NULL; name++)
        clwrap_macros_forget (pass->macros, *name);
    }
  pass->start_again = find_pasted_words (splice) || care_for (splice) != pass->care;
  if (pass->relies_on_macros && clwrap_macros_has_presumed (pass->macros))
    pass->start_again = splice->strict = TRUE;
  prepend_assumptions (pass);
  return !pass->start_again;
}

/* Returns FALSE without an error if the pass has found that another is needed. */
static gboolean
run_pass (ClwrapSplice *splice, gboolean *start_again, GError **error)
{
  g_autoptr (GHashTable) once = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_autoptr (GStringChunk) strings = g_string_chunk_new (256);
  g_autoptr (GPtrArray) rescans =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_directives_free);
  Pass pass = { .splice = splice,
                .care = care_for (splice),
                .macros = clwrap_macros_new (splice->reading.trust, splice->strict),
                .once = once,
                .open = open,
                .strings = strings,
                .rescans = rescans,
                .budget = CLWRAP_EXPANSION_BUDGET };
  gboolean ok;

  g_clear_pointer (&splice->joined, clwrap_joined_text_free);
  splice->joined = clwrap_joined_text_new ((pass.care & REAL_NAMES) != 0);
  splice->n_questions = 0;
  g_array_set_size (splice->doubts, 0);
  g_array_set_size (splice->overrides, 0);
  pass.text = splice->joined->text;
  pass.branches = clwrap_branches_new (pass.macros, splice->reading.trust != CLWRAP_TRUST_NOTHING);
  if (pass.care & (HAS_INCLUDE_IN_MACROS | PRAGMAS_IN_CODE | LINE_IN_CONDITIONS))
    pass.index = clwrap_word_index_new (splice->pasted);

  ok = walk_roots (&pass, error);
  *start_again = pass.start_again;
  g_clear_pointer (&pass.index, clwrap_word_index_free);
  clwrap_branches_clear (&pass.branches);
  clwrap_macros_free (pass.macros);
  return ok;
}

gboolean
clwrap_splice_run (ClwrapSplice *splice, GError **error)
{
  gboolean start_again;

  /* Each new start is for something that is then known for good, so there are few. */
  while (!run_pass (splice, &start_again, error))
    {
      if (!start_again)
        return FALSE;
      g_hash_table_remove_all (splice->answers);
    }
  return TRUE;
}

const char *
clwrap_splice_get_name (const ClwrapSplice *splice)
{
  return ((ClwrapInput *) splice->roots->pdata[splice->roots->len - 1])->file->name;
}

static void
override_clear (gpointer data)
{
  g_free (((ClwrapOverride *) data)->macro);
}

ClwrapSplice *
clwrap_splice_new (ClwrapFinder *finder, const ClwrapReading *reading)
{
  ClwrapSplice *splice = g_new0 (ClwrapSplice, 1);

  splice->finder = finder;
  splice->roots = g_ptr_array_new ();
  splice->reading = *reading;
  splice->answers = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  splice->doubts = g_array_new (FALSE, FALSE, sizeof (ClwrapDoubt));
  splice->overrides = g_array_new (FALSE, FALSE, sizeof (ClwrapOverride));
  g_array_set_clear_func (splice->overrides, override_clear);
  splice->strict = reading->trust == CLWRAP_TRUST_GUARDS
                   || (reading->survey && reading->trust == CLWRAP_TRUST_NAMES);
  splice->imported = g_hash_table_new (NULL, NULL);
  return splice;
}

void
clwrap_splice_free (ClwrapSplice *splice)
{
  clwrap_finder_free (splice->finder);
  g_ptr_array_unref (splice->roots);
  g_hash_table_unref (splice->answers);
  g_clear_pointer (&splice->joined, clwrap_joined_text_free);
  g_array_unref (splice->doubts);
  g_array_unref (splice->overrides);
  g_hash_table_unref (splice->imported);
  g_free (splice);
}
