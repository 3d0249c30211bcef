#include "source/splice.h"

#include "base/error.h"
#include "source/macros.h"
#include "source/text.h"

#define TRIPWIRE "#error " CLWRAP_MISJUDGED

/* An open conditional, and its current branch. */
typedef struct
{
  ClwrapTruth taken; /* an earlier branch */
  gboolean dead;     /* the compiler skips this branch */
  gboolean plain;    /* nothing but include guards is around it */
  gboolean own_scope;
  guint scope;
  /* Where include guards are remembered.  If a guarded file may have been read before, then so may
   * those that it always includes: either way their guards are defined after it.  Without that,
   * headers that all include each other would be copied an exponential number of times. */
  guint guard_scope;
  guint n_spans; /* when it opened */
} Branch;

typedef struct
{
  ClwrapSource *source;
  GPtrArray *driver_dirs;
  ClwrapMacros *macros;
  GArray *branches; /* the first stands for the top level */
  GHashTable *name_indices;
  gsize counted; /* the lines of the text are counted up to this offset */
  guint line;
  guint n_includes;
  gboolean named_by_macro;
} Splicer;

/* A file that is being copied. */
typedef struct
{
  ClwrapInput *input;
  guint depth;
  guint name;
  guint line_shift; /* from the user's own #line, modulo 2^32 */
} Frame;

static gboolean splice_input (Splicer *splicer, ClwrapInput *input, guint depth, GError **error);

static Branch *
current (Splicer *splicer)
{
  return &g_array_index (splicer->branches, Branch, splicer->branches->len - 1);
}

static guint
name_index (Splicer *splicer, const char *name)
{
  GPtrArray *names = splicer->source->names;
  gpointer index;

  if (g_hash_table_lookup_extended (splicer->name_indices, name, NULL, &index))
    return GPOINTER_TO_UINT (index);
  g_ptr_array_add (names, g_strdup (name));
  g_hash_table_insert (splicer->name_indices, names->pdata[names->len - 1],
                       GUINT_TO_POINTER (names->len - 1));
  return names->len - 1;
}

/* Says where the next line comes from: to the compiler, and in the spans for those that ignore it.
 */
static void
mark_line (Splicer *splicer, const Frame *frame, guint line)
{
  GString *text = splicer->source->text;
  ClwrapSpan span = { .name = frame->name, .file_line = line + frame->line_shift };
  g_autofree char *name = splicer->source->real_names
                              ? clwrap_text_quote (splicer->source->names->pdata[frame->name])
                              : g_strdup_printf ("\"" CLWRAP_FILE_ALIAS "%u\"", frame->name);

  g_string_append_printf (text, "#line %u %s\n", span.file_line, name);
  for (const char *p = text->str + splicer->counted; (p = strchr (p, '\n')) != NULL; p++)
    splicer->line++;
  splicer->counted = text->len;
  span.text_line = splicer->line;
  g_array_append_val (splicer->source->spans, span);
}

static void
copy (Splicer *splicer, const Frame *frame, gsize start, gsize end)
{
  g_string_append_len (splicer->source->text, frame->input->file->text + start,
                       (gssize) (end - start));
}

/* Writes one line in place of a directive, and keeps the numbers of the lines that follow. */
static void
rewrite (Splicer *splicer, const ClwrapDirective *directive, const char *start, const char *rest)
{
  GString *text = splicer->source->text;

  /* The comment keeps a last backslash from joining two lines. */
  g_string_append_printf (text, "%s%s%s", start, rest, strchr (rest, '\\') != NULL ? " /**/" : "");
  for (guint line = directive->line; line < directive->next_line; line++)
    g_string_append_c (text, '\n');
}

static void
leave_to_driver (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive,
                 const char *why)
{
  if (splicer->source->unknown == NULL)
    splicer->source->unknown =
        g_strdup_printf ("%s:%u: %s", frame->input->file->name, directive->line, why);
  if (frame->input->on_disk)
    g_ptr_array_add (splicer->driver_dirs, frame->input->dir);
}

/* The "name" or <name> at the start of text, or NULL. */
static char *
read_header_name (const char *text)
{
  const char *end =
      *text == '"' || *text == '<' ? strchr (text + 1, *text == '"' ? '"' : '>') : NULL;

  return end != NULL ? g_strndup (text, (gsize) (end + 1 - text)) : NULL;
}

static void
begin_branch (Splicer *splicer, ClwrapTruth truth, gboolean guard)
{
  Branch *branch = current (splicer);
  const Branch *outer = branch - 1;

  branch->dead = outer->dead || branch->taken == CLWRAP_YES || truth == CLWRAP_NO;
  branch->own_scope = !branch->dead && (truth == CLWRAP_MAYBE || branch->taken == CLWRAP_MAYBE);
  branch->scope = branch->own_scope ? clwrap_macros_open_scope (splicer->macros) : outer->scope;
  branch->guard_scope = guard && !splicer->source->cautious ? outer->guard_scope : branch->scope;
  branch->plain = guard && outer->plain;
  if (branch->taken != CLWRAP_YES && truth != CLWRAP_NO)
    branch->taken = truth;
}

static void
end_branch (Splicer *splicer)
{
  if (current (splicer)->own_scope)
    clwrap_macros_close_scope (splicer->macros, current (splicer)->scope);
}

static void
open_conditional (Splicer *splicer, ClwrapTruth truth, gboolean guard)
{
  g_array_append_vals (splicer->branches, &(Branch){ .n_spans = splicer->source->spans->len }, 1);
  begin_branch (splicer, truth, guard);
}

static void
close_conditional (Splicer *splicer)
{
  end_branch (splicer);
  g_array_set_size (splicer->branches, splicer->branches->len - 1);
}

static ClwrapTruth
negate (ClwrapTruth truth)
{
  return truth == CLWRAP_MAYBE ? truth : truth == CLWRAP_NO ? CLWRAP_YES : CLWRAP_NO;
}

/* The driver would look in the wrong places, so each __has_include becomes 0 or 1. */
static char *
answer_has_include (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive)
{
  GString *result = g_string_new (NULL);

  for (const char *p = directive->operand; *p != '\0';)
    {
      const char *call = clwrap_skip_word (p, "__has_include");
      const char *next = clwrap_skip_word (p, "__has_include_next");
      const char *operand = call != NULL && *call == '(' ? clwrap_skip_space (call + 1) : NULL;
      g_autofree char *header = operand != NULL ? read_header_name (operand) : NULL;
      const char *end = header != NULL ? clwrap_skip_space (operand + strlen (header)) : "";
      gsize length = clwrap_token_length (p);
      g_autoptr (GError) error = NULL;

      if (*end == ')' && ++splicer->n_includes <= CLWRAP_MAX_INCLUDES)
        {
          clwrap_finder_find (splicer->source->finder, frame->input, header, &error);
          g_string_append (result, g_error_matches (error, CLWRAP_ERROR, CLWRAP_ERROR_NOT_FOUND)
                                       ? " 0 "
                                       : " 1 ");
          p = end + 1;
        }
      else if (operand != NULL || (next != NULL && *next == '('))
        {
          leave_to_driver (splicer, frame, directive,
                           "only the driver can answer this __has_include");
          g_string_append (result, p);
          break;
        }
      else
        {
          g_string_append_len (result, p, (gssize) length);
          p += length;
        }
    }
  return g_string_free (result, FALSE);
}

/* Copies a directive that starts a branch, and tells whether its condition holds. */
static ClwrapTruth
copy_condition (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive,
                gboolean matters)
{
  gboolean expression =
      directive->kind == CLWRAP_DIRECTIVE_IF || directive->kind == CLWRAP_DIRECTIVE_ELIF;
  g_autofree char *answered = NULL;
  g_autofree char *expanded = NULL;

  if (expression && strstr (directive->operand, "__has_include") != NULL)
    rewrite (splicer, directive, directive->kind == CLWRAP_DIRECTIVE_IF ? "#if " : "#elif ",
             answered = answer_has_include (splicer, frame, directive));
  else
    copy (splicer, frame, directive->start, directive->end);

  if (!matters)
    return CLWRAP_NO;
  if (directive->kind == CLWRAP_DIRECTIVE_ELSE)
    return CLWRAP_YES;
  if (directive->kind == CLWRAP_DIRECTIVE_IFDEF)
    return clwrap_macros_is_defined (splicer->macros, directive->operand, FALSE);
  if (directive->kind == CLWRAP_DIRECTIVE_IFNDEF)
    return negate (clwrap_macros_is_defined (splicer->macros, directive->operand,
                                             directive == frame->input->file->guard));
  if (expression)
    expanded = clwrap_macros_expand (splicer->macros,
                                     answered != NULL ? answered : directive->operand, TRUE);
  return expanded != NULL ? clwrap_condition_evaluate (expanded) : CLWRAP_MAYBE;
}

static void
follow_conditional (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive)
{
  const Branch *branch = current (splicer);
  /* The compiler does not see a #line in a branch that it skips. */
  gboolean lines_moved = branch->n_spans != splicer->source->spans->len;

  if (directive->kind <= CLWRAP_DIRECTIVE_IFNDEF)
    {
      open_conditional (splicer, copy_condition (splicer, frame, directive, !branch->dead),
                        directive == frame->input->file->guard);
      return;
    }
  if (directive->kind == CLWRAP_DIRECTIVE_ENDIF)
    {
      copy (splicer, frame, directive->start, directive->end);
      close_conditional (splicer);
    }
  else
    {
      end_branch (splicer);
      begin_branch (splicer,
                    copy_condition (splicer, frame, directive,
                                    !branch[-1].dead && branch->taken != CLWRAP_YES),
                    FALSE);
    }
  if (lines_moved)
    mark_line (splicer, frame, directive->next_line);
}

/* A fault in an include that may never be reached is left for the compiler to raise. */
static gboolean
refuse_include (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive,
                gboolean certain, const GError *fault, GError **error)
{
  g_autofree char *message = clwrap_text_quote (fault->message);

  if (!certain)
    rewrite (splicer, directive, "#error ", message);
  else if (fault->code == CLWRAP_ERROR_BUILD)
    g_propagate_error (error, g_error_copy (fault));
  else
    clwrap_set_error (error,
                      fault->code == CLWRAP_ERROR_NOT_FOUND ? CLWRAP_ERROR_BUILD
                                                            : (ClwrapError) fault->code,
                      "%s:%u: error: %s", (char *) splicer->source->names->pdata[frame->name],
                      directive->line + frame->line_shift, fault->message);
  return !certain;
}

/* The macro that is known to keep input from being read again, or NULL. */
static const char *
closed_guard (Splicer *splicer, const ClwrapInput *input)
{
  const ClwrapDirective *guard = input->file->guard;

  if (input->file->once
      && clwrap_macros_is_defined (splicer->macros, input->once, TRUE) == CLWRAP_YES)
    return input->once;
  if (guard != NULL
      && clwrap_macros_is_defined (splicer->macros, guard->operand, TRUE) == CLWRAP_YES)
    return guard->operand;
  return NULL;
}

static gboolean
follow_include (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive,
                GError **error)
{
  g_autofree char *header = read_header_name (directive->operand);
  g_autoptr (GError) fault = NULL;
  gboolean certain = current (splicer)->plain && header != NULL;
  ClwrapInput *input = NULL;
  const char *guard;

  if (header == NULL)
    {
      g_autofree char *expanded = clwrap_macros_expand (splicer->macros, directive->operand, FALSE);

      splicer->named_by_macro = TRUE;
      if (expanded == NULL)
        {
          leave_to_driver (splicer, frame, directive,
                           "only the compiler knows which header this macro names");
          clwrap_macros_forget_all (splicer->macros);
          copy (splicer, frame, directive->start, directive->end);
          return TRUE;
        }
      header = read_header_name (expanded);
    }
  if (++splicer->n_includes > CLWRAP_MAX_INCLUDES)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "%s has more than the limit of %u includes",
                        splicer->source->name, CLWRAP_MAX_INCLUDES);
  if (header == NULL)
    clwrap_set_error (&fault, CLWRAP_ERROR_BUILD,
                      "#include needs a file name in quotes or angle brackets");
  else if (frame->depth >= CLWRAP_MAX_INCLUDE_DEPTH)
    clwrap_set_error (
        &fault, CLWRAP_ERROR_LIMIT,
        "includes are nested deeper than the limit of %u; does a header lack its guard?",
        CLWRAP_MAX_INCLUDE_DEPTH);
  else
    input = clwrap_finder_find (splicer->source->finder, frame->input, header, &fault);
  if (input == NULL)
    return refuse_include (splicer, frame, directive, certain, fault, error);

  if ((guard = closed_guard (splicer, input)) != NULL)
    g_string_append_printf (splicer->source->text, "#ifndef %.*s\n" TRIPWIRE "\n#endif\n",
                            (int) clwrap_identifier_length (guard), guard);
  else if (!splice_input (splicer, input, frame->depth + 1, error))
    return FALSE;
  mark_line (splicer, frame, directive->next_line);
  return TRUE;
}

/* Generated sources have #line of their own, which must outlast the next include. */
static void
follow_line (Splicer *splicer, Frame *frame, const ClwrapDirective *directive)
{
  char *rest;
  guint64 number = g_ascii_strtoull (directive->operand, &rest, 10);
  const char *literal = clwrap_skip_space (rest);
  gsize length = clwrap_token_length (literal);

  if (!g_ascii_isdigit (*directive->operand) || number > G_MAXINT32
      || (length > 0 && (*literal != '"' || length < 2)))
    {
      copy (splicer, frame, directive->start, directive->end);
      return;
    }
  if (length > 0)
    {
      g_autofree char *escaped = g_strndup (literal + 1, length - 2);
      g_autofree char *name =
          g_str_has_suffix (escaped, "\\") ? g_strdup (escaped) : g_strcompress (escaped);
      g_autofree char *valid = g_utf8_make_valid (name, -1);

      frame->name = name_index (splicer, valid);
    }
  frame->line_shift = (guint) number - directive->next_line;
  mark_line (splicer, frame, directive->next_line);
}

static void
follow_definition (Splicer *splicer, const Frame *frame, const ClwrapDirective *directive)
{
  const ClwrapDirective *guard = frame->input->file->guard;
  const Branch *branch = current (splicer);

  if (directive->kind == CLWRAP_DIRECTIVE_UNDEF)
    clwrap_macros_undefine (splicer->macros, directive->operand, branch->scope);
  else if (directive->kind == CLWRAP_DIRECTIVE_POP_MACRO)
    clwrap_macros_forget (splicer->macros,
                          directive->operand + strspn (directive->operand, "(\" \t"));
  else if (guard != NULL && directive == guard + (guard[1].kind == CLWRAP_DIRECTIVE_ONCE ? 2 : 1))
    clwrap_macros_define (splicer->macros, directive->operand, branch[-1].guard_scope);
  else
    clwrap_macros_define (splicer->macros, directive->operand, branch->scope);
}

static gboolean
follow (Splicer *splicer, Frame *frame, const ClwrapDirective *directive, GError **error)
{
  const Branch *branch = current (splicer);
  gboolean includes = directive->kind == CLWRAP_DIRECTIVE_INCLUDE
                      || directive->kind == CLWRAP_DIRECTIVE_OTHER_INCLUDE;

  if (directive->kind <= CLWRAP_DIRECTIVE_ENDIF)
    follow_conditional (splicer, frame, directive);
  else if (directive->kind == CLWRAP_DIRECTIVE_ONCE)
    {
      rewrite (splicer, directive, "#define ", frame->input->once);
      if (!branch->dead)
        clwrap_macros_define (splicer->macros, frame->input->once, branch->guard_scope);
    }
  else if (branch->dead && includes)
    rewrite (splicer, directive, TRIPWIRE, "");
  else if (directive->kind == CLWRAP_DIRECTIVE_INCLUDE)
    return follow_include (splicer, frame, directive, error);
  else if (!branch->dead && directive->kind == CLWRAP_DIRECTIVE_LINE)
    follow_line (splicer, frame, directive);
  else
    {
      copy (splicer, frame, directive->start, directive->end);
      if (includes)
        {
          leave_to_driver (splicer, frame, directive, "only the driver can follow this directive");
          clwrap_macros_forget_all (splicer->macros);
        }
      else if (!branch->dead)
        follow_definition (splicer, frame, directive);
    }
  return TRUE;
}

static gboolean
check_size (Splicer *splicer, gsize more, GError **error)
{
  return splicer->source->text->len + more <= CLWRAP_MAX_SOURCE_SIZE
         || clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                         "%s, with its headers, is larger than the limit of %zu MiB",
                         splicer->source->name, CLWRAP_MAX_SOURCE_SIZE >> 20);
}

static gboolean
splice_input (Splicer *splicer, ClwrapInput *input, guint depth, GError **error)
{
  const ClwrapSourceFile *file = input->file;
  Frame frame = { input, depth, name_index (splicer, file->name), 0 };
  gsize copied = 0;

  if (!check_size (splicer, file->length, error))
    return FALSE;
  if (file->once)
    {
      g_string_append_printf (splicer->source->text, "#ifndef %s\n", input->once);
      open_conditional (
          splicer, negate (clwrap_macros_is_defined (splicer->macros, input->once, TRUE)), TRUE);
    }
  mark_line (splicer, &frame, 1);
  for (guint i = 0; i < file->directives->len; i++)
    {
      const ClwrapDirective *directive = &g_array_index (file->directives, ClwrapDirective, i);

      copy (splicer, &frame, copied, directive->start);
      copied = directive->end;
      if (!follow (splicer, &frame, directive, error) || !check_size (splicer, 0, error))
        return FALSE;
    }
  copy (splicer, &frame, copied, file->length);
  if (file->once)
    {
      g_string_append (splicer->source->text, "#endif\n");
      close_conditional (splicer);
    }
  return TRUE;
}

/* A wrong assumption could make a macro name the wrong header, and no other tripwire would tell. */
static void
prepend_assumptions (Splicer *splicer)
{
  GPtrArray *names = clwrap_macros_get_assumptions (splicer->macros);
  g_autoptr (GString) check = g_string_new ("#if 0");
  GArray *spans = splicer->source->spans;

  for (guint i = 0; i < names->len; i++)
    g_string_append_printf (check, " || defined %s", (char *) names->pdata[i]);
  g_string_append (check, "\n" TRIPWIRE "\n#endif\n");
  g_string_prepend (splicer->source->text, check->str);
  for (guint i = 0; i < spans->len; i++)
    g_array_index (spans, ClwrapSpan, i).text_line += 3;
}

gboolean
clwrap_splice (ClwrapSource *source, GPtrArray *roots, GPtrArray *driver_dirs, GError **error)
{
  g_autoptr (GArray) branches = g_array_new (FALSE, FALSE, sizeof (Branch));
  g_autoptr (GHashTable) name_indices = g_hash_table_new (g_str_hash, g_str_equal);
  Splicer splicer = { .source = source,
                      .driver_dirs = driver_dirs,
                      .macros = clwrap_macros_new (source->cautious),
                      .branches = branches,
                      .name_indices = name_indices,
                      .line = 1 };
  gboolean ok = TRUE;

  g_string_truncate (source->text, 0);
  g_ptr_array_set_size (source->names, 0);
  g_array_set_size (source->spans, 0);
  g_array_append_vals (branches, &(Branch){ .plain = TRUE }, 1);
  for (guint i = 0; ok && i < roots->len; i++)
    ok = splice_input (&splicer, roots->pdata[i], 0, error);
  if (ok && splicer.named_by_macro)
    prepend_assumptions (&splicer);
  clwrap_macros_free (splicer.macros);
  return ok;
}
