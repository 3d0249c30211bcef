/* Walks the directives of a program's files as the compiler will, and copies their text into one.
 * It reads files only through the finder. */
#include "source/splice.h"

#include "base/error.h"
#include "source/conditionals.h"
#include "source/expansion.h"
#include "source/line-directive.h"
#include "source/pragmas.h"

#define MISJUDGED_LINE "#error " CLWRAP_MISJUDGED

static gboolean splice_input (ClwrapPass *pass, ClwrapFound found, guint include_depth,
                              gboolean import, GError **error);

static ClwrapCare
care_for (const ClwrapSplice *splice)
{
  ClwrapWords words = splice->words | splice->finder->words;
  ClwrapCare care =
      words & CLWRAP_WORD_FILE && !splice->reading.survey ? CLWRAP_CARE_REAL_NAMES : 0;

  if ((words & CLWRAP_WORD_LINE_DIRECTIVE) && (words & (CLWRAP_WORD_FILE | CLWRAP_WORD_LINE)))
    care |= CLWRAP_CARE_EXACT_LINES;
  if (words & CLWRAP_WORD_LINE)
    care |= CLWRAP_CARE_LINE_IN_CONDITIONS;
  if (words & CLWRAP_WORD_LEVEL)
    care |= CLWRAP_CARE_LEVELS;
  if (words & CLWRAP_WORD_HAS_INCLUDE)
    care |= CLWRAP_CARE_HAS_INCLUDE_IN_MACROS;
  if ((words & CLWRAP_WORD_PRAGMA_OPERATOR) && (words & CLWRAP_WORD_STATE_PRAGMA))
    care |= CLWRAP_CARE_PRAGMAS_IN_CODE;
  return care;
}

static void
define_own (ClwrapPass *pass, const char *macro)
{
  g_string_append_printf (pass->text, "#define %s\n", macro);
  clwrap_macros_define_guard (pass->macros, macro, clwrap_pass_branch (pass)->scope,
                              clwrap_pass_branch (pass)->guard_scope);
}

/* Includes */

/* A fault in an include that may never be reached is left for the compiler to raise. */
static gboolean
refuse_include (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
                gboolean certain, const GError *fault, GError **error)
{
  g_autofree char *message = clwrap_quote (fault->message);

  if (!certain)
    clwrap_pass_rewrite (pass, directive, "#error ", message);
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
is_imported (const ClwrapPass *pass, const ClwrapInput *input)
{
  return g_hash_table_contains (pass->splice->imported, GUINT_TO_POINTER (input->number));
}

/* The macro of the library's that keeps input from being read again, or NULL if it needs none.  An
 * #import passes over a file that has been read at all. */
static const char *
own_guard (ClwrapPass *pass, const ClwrapInput *input, gboolean import)
{
  if (import)
    return clwrap_pass_macro_for (pass, "SEEN", input);
  return input->file->once || is_imported (pass, input)
                 || g_hash_table_contains (pass->once, GUINT_TO_POINTER (input->number))
             ? clwrap_pass_macro_for (pass, "ONCE", input)
             : NULL;
}

/* The macro that is known to keep input from being read again, or NULL. */
static const char *
closed_guard (ClwrapPass *pass, const ClwrapInput *input, gboolean import)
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
ask_about_cycle (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
                 const ClwrapInput *input)
{
  if (clwrap_pass_branch (pass)->scope == 0 || !g_ptr_array_find (pass->open, input, NULL))
    return FALSE;
  pass->splice->has_cycles = TRUE;
  if (!pass->splice->asks_about_cycles
      || clwrap_pass_take_answer (pass, frame, directive->line,
                                  "only the compiler knows where this cycle of includes ends")
             != NULL)
    return FALSE;
  clwrap_pass_write_question (pass, frame, directive->line, "", FALSE);
  return TRUE;
}

static gboolean
include_found (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
               ClwrapFound found, GError **error)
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
      if (pass->care & CLWRAP_CARE_LEVELS)
        clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name, "1");
      if (!splice_input (pass, found, frame->include_depth + 1, import, error))
        return FALSE;
      if (pass->care & CLWRAP_CARE_LEVELS)
        clwrap_joined_text_mark_level (pass->splice->joined, frame->numbering.name, "2");
    }
  if (import)
    define_own (pass, clwrap_pass_macro_for (pass, "ONCE", found.input));
  clwrap_pass_mark_line (pass, frame, directive->next_line);
  return TRUE;
}

static gboolean
follow_include (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive,
                GError **error)
{
  static const char reason[] = "only the compiler knows which header this macro names";
  g_autofree char *header = clwrap_header_name_dup (directive->operand);
  gboolean by_macro = header == NULL;
  g_autoptr (GError) fault = NULL;
  ClwrapFound found = { 0 };

  if (by_macro)
    {
      g_autofree char *expanded = clwrap_pass_expand_or_ask (
          pass, frame, directive->line, directive->operand, CLWRAP_IN_PATH, reason);

      pass->named_by_macro = TRUE;
      if (expanded == NULL)
        {
          clwrap_pass_mark_line (pass, frame, directive->next_line);
          return TRUE;
        }
      header = clwrap_header_name_dup (expanded);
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
    clwrap_pass_note_doubt (pass, frame, directive->line, reason, header == NULL);
  return refuse_include (pass, frame, directive, clwrap_pass_branch (pass)->plain && !by_macro,
                         fault, error);
}

/* The driver reads the file of an #embed or a dependency itself, so it is told where that lies. */
static void
follow_resource (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive)
{
  g_autofree char *header = clwrap_header_name_dup (directive->operand);
  g_autofree char *path =
      header != NULL ? clwrap_finder_locate (pass->splice->finder, frame->input, header) : NULL;
  g_autofree char *operand = NULL;

  clwrap_pass_note_doubt (pass, frame, directive->line, "the compiler reads this file itself",
                          TRUE);
  if (path == NULL || strpbrk (path, "\"\n\\") != NULL)
    {
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      return;
    }
  operand = g_strconcat ("\"", path, "\"", directive->operand + strlen (header), NULL);
  clwrap_pass_rewrite (
      pass, directive,
      directive->kind == CLWRAP_DIRECTIVE_EMBED ? "#embed " : "#pragma GCC dependency ", operand);
}

/* Other directives */

static void
note_override (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive)
{
  const char *const *open = pass->splice->reading.open_macros;
  ClwrapOverride override = { NULL, frame->input, directive->line, pass->text->len };

  if (open == NULL || clwrap_pass_branch (pass)->scope != 0
      || frame->input == pass->splice->roots->pdata[0])
    return;
  override.macro = clwrap_identifier_dup (directive->operand);
  if (g_strv_contains (open, override.macro))
    g_array_append_val (pass->splice->overrides, override);
  else
    g_free (override.macro);
}

static void
follow_definition (ClwrapPass *pass, const ClwrapFrame *frame, const ClwrapDirective *directive)
{
  const ClwrapBranch *branch = clwrap_pass_branch (pass);

  if (directive->kind == CLWRAP_DIRECTIVE_DEFINE && pass->index != NULL)
    clwrap_word_index_add (pass->index, directive->operand);
  if (branch->dead)
    return;
  note_override (pass, frame, directive);
  if (directive->kind == CLWRAP_DIRECTIVE_UNDEF)
    clwrap_macros_undefine (pass->macros, directive->operand, branch->scope);
  else if (clwrap_directive_is_same (directive, frame->input->file->guard_definition))
    clwrap_macros_define_guard (pass->macros, directive->operand, branch->scope,
                                branch[-1].guard_scope);
  else
    clwrap_macros_define (pass->macros, directive->operand, branch->scope);
}

static gboolean
follow (ClwrapPass *pass, ClwrapFrame *frame, const ClwrapDirective *directive, GError **error)
{
  gboolean dead = clwrap_pass_branch (pass)->dead;

  switch (directive->kind)
    {
    case CLWRAP_DIRECTIVE_INCLUDE:
    case CLWRAP_DIRECTIVE_INCLUDE_NEXT:
    case CLWRAP_DIRECTIVE_IMPORT:
    case CLWRAP_DIRECTIVE_EMBED:
    case CLWRAP_DIRECTIVE_DEPENDENCY:
      if (dead)
        clwrap_pass_rewrite (pass, directive, MISJUDGED_LINE, "");
      else if (directive->kind >= CLWRAP_DIRECTIVE_EMBED)
        follow_resource (pass, frame, directive);
      else
        return follow_include (pass, frame, directive, error);
      break;
    case CLWRAP_DIRECTIVE_DEFINE:
    case CLWRAP_DIRECTIVE_UNDEF:
      follow_definition (pass, frame, directive);
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      break;
    case CLWRAP_DIRECTIVE_LINE:
      clwrap_pass_follow_line (pass, frame, directive);
      break;
    case CLWRAP_DIRECTIVE_ONCE:
      clwrap_pass_rewrite (pass, directive, "#define ",
                           clwrap_pass_macro_for (pass, "ONCE", frame->input));
      if (!dead)
        clwrap_pass_note_once (pass, frame);
      break;
    case CLWRAP_DIRECTIVE_POP_MACRO:
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      if (!dead)
        clwrap_pass_pop_macro (pass, directive->operand);
      break;
    case CLWRAP_DIRECTIVE_ERROR:
    case CLWRAP_DIRECTIVE_WARNING:
      /* This ends the comment that the message opens if the compiler skips it. */
      clwrap_pass_copy (pass, frame, directive->start, directive->end);
      g_string_append (pass->text, "/**/\n");
      clwrap_pass_mark_line (pass, frame, directive->next_line);
      break;
    default:
      clwrap_pass_follow_conditional (pass, frame, directive);
    }
  return TRUE;
}

/* Decides how to read the ambiguous directive that comes next in frame.  If the compiler skips it,
 * it starts a comment, and frame gets the directives that are left beyond that.  A text that would
 * not compile if it were read in that way is read in the other, as its author meant it. */
static gboolean
switch_to_skipping (ClwrapPass *pass, ClwrapFrame *frame, const ClwrapDirective *directive)
{
  const ClwrapSourceFile *file = frame->input->file;
  guint depth = clwrap_branches_depth (&pass->branches) - frame->outer_depth;
  gboolean is_error = directive->kind == CLWRAP_DIRECTIVE_ERROR,
           dead = clwrap_pass_branch (pass)->dead;
  gboolean others = FALSE;
  g_autoptr (ClwrapDirectives) skipping = NULL;

  pass->relies_on_macros |= depth > 0 && !is_error;
  /* The compiler does not read a file again that is all one skipped branch. */
  if (depth == 0 || !(is_error || dead || clwrap_pass_is_uncertain (pass, frame))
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
      if (clwrap_directive_is_same (
              clwrap_directives_find_branch_end (frame->directives, frame->next, &others),
              clwrap_directives_find_branch_end (skipping, 0, &others))
          && !others)
        return FALSE;
      if (clwrap_pass_take_answer (pass, frame, directive->line,
                                   "a comment starts in this line only if the compiler skips it")
          != NULL)
        return FALSE;
      clwrap_pass_write_question (pass, frame, directive->line, "", FALSE);
      clwrap_pass_mark_line (pass, frame, directive->line);
    }
  clwrap_pass_branch (pass)->dead |= !is_error;
  pass->splice->finder->words |= skipping->words;
  frame->directives = skipping;
  frame->next = 0;
  g_ptr_array_add (pass->rescans, g_steal_pointer (&skipping));
  return TRUE;
}

/* Files */

static gboolean
check_size (ClwrapPass *pass, gsize more, GError **error)
{
  return MAX (pass->text->len + more, pass->rescanned / 4) <= CLWRAP_MAX_SOURCE_SIZE
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                         "%s, with its headers, is larger than the limit of %zu MiB",
                         clwrap_splice_get_name (pass->splice), CLWRAP_MAX_SOURCE_SIZE >> 20);
}

/* Ends a file whose comments or conditionals do not close as it has turned out to be read. */
static void
write_fault (ClwrapPass *pass, const ClwrapFrame *frame)
{
  while (clwrap_branches_depth (&pass->branches) > frame->outer_depth)
    {
      g_string_append (pass->text, "#endif\n");
      clwrap_pass_close_conditional (pass);
    }
  clwrap_pass_mark_line (pass, frame, frame->directives->fault_line);
  g_string_append_printf (pass->text, "#error \"%s\"\n", frame->directives->fault);
}

static gboolean
copy_file (ClwrapPass *pass, ClwrapFrame *frame, GError **error)
{
  guint copied = 0, line = 1;

  clwrap_pass_mark_line (pass, frame, line);
  while (frame->next < frame->directives->items->len)
    {
      const ClwrapDirective *directive =
          &g_array_index (frame->directives->items, ClwrapDirective, frame->next);

      clwrap_pass_copy_code (pass, frame, copied, directive->start, line);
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
  clwrap_pass_copy_code (pass, frame, copied, frame->directives->end, line);
  if (frame->directives->fault != NULL)
    write_fault (pass, frame);
  return TRUE;
}

static gboolean
splice_input (ClwrapPass *pass, ClwrapFound found, guint include_depth, gboolean import,
              GError **error)
{
  const ClwrapSourceFile *file = found.input->file;
  const char *guard = own_guard (pass, found.input, import);
  ClwrapFrame frame = { .input = found.input,
                        .next_place = found.next_place,
                        .include_depth = include_depth,
                        .numbering.name =
                            clwrap_joined_text_add_name (pass->splice->joined, file->name),
                        .directives = file->directives };
  gboolean ok;

  if (!check_size (pass, file->length, error))
    return FALSE;
  if (guard != NULL)
    {
      g_string_append_printf (pass->text, "#ifndef %s\n", guard);
      clwrap_branches_open (
          &pass->branches,
          clwrap_truth_negate (clwrap_macros_is_defined (pass->macros, guard, CLWRAP_IN_GUARD)),
          TRUE);
    }
  if (is_imported (pass, found.input) && !clwrap_pass_branch (pass)->dead)
    define_own (pass, clwrap_pass_macro_for (pass, "SEEN", found.input));
  if (import && !clwrap_pass_branch (pass)->dead)
    define_own (pass, clwrap_pass_macro_for (pass, "ONCE", found.input));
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
prepend_assumptions (ClwrapPass *pass)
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
walk_roots (ClwrapPass *pass, GError **error)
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
  ClwrapPass pass = { .splice = splice,
                      .care = care_for (splice),
                      .macros = clwrap_macros_new (splice->reading.trust, splice->strict),
                      .once = once,
                      .open = open,
                      .strings = strings,
                      .rescans = rescans,
                      .budget = CLWRAP_EXPANSION_BUDGET };
  gboolean ok;

  g_clear_pointer (&splice->joined, clwrap_joined_text_free);
  splice->joined = clwrap_joined_text_new ((pass.care & CLWRAP_CARE_REAL_NAMES) != 0);
  splice->n_questions = 0;
  g_array_set_size (splice->doubts, 0);
  g_array_set_size (splice->overrides, 0);
  pass.text = splice->joined->text;
  pass.branches = clwrap_branches_new (pass.macros, splice->reading.trust != CLWRAP_TRUST_NOTHING);
  if (pass.care
      & (CLWRAP_CARE_HAS_INCLUDE_IN_MACROS | CLWRAP_CARE_PRAGMAS_IN_CODE
         | CLWRAP_CARE_LINE_IN_CONDITIONS))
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
