/* Turns each of a spec's texts into a function: checks it, has it rewritten, and writes what goes
 * around it. */
#include "primitives/translation.h"

#include "base/error.h"
#include "primitives/bindings.h"
#include "primitives/conversions.h"
#include "primitives/op.h"
#include "primitives/parser.h"
#include "primitives/snippet.h"

/* The names of a place that release 1.0 did not have, and which anything of the caller's hides. */
static const char *const coordinates[][2] = {
  { "plane", "const ulong plane = clwrap_plane;" },
  { "splane", "const long splane = clwrap_plane;" },
  { "srow", "const long srow = row;" },
  { "scol", "const long scol = col;" },
  { "si", "const long si = i;" },
};

static void
translation_free (gpointer data)
{
  ClwrapTranslation *translation = data;

  g_free (translation->name);
  g_free (translation->opening);
  g_free (translation->closing);
  g_clear_pointer (&translation->rewritten, clwrap_rewritten_free);
  g_free (translation);
}

static gboolean
report_mistake (const ClwrapRewrite *rewrite, const ClwrapTranslation *translation, GError **error)
{
  const char *place = clwrap_rewrite_piece (rewrite, rewrite->mistake_piece)->token.start;
  g_autofree char *subject = clwrap_snippet_describe (
      translation->role != NULL ? translation->role : "element", translation->text);
  const char *line_start = rewrite->text;
  guint line = 1;

  for (const char *p = rewrite->text; p < place; p++)
    if (*p == '\n')
      {
        line++;
        line_start = p + 1;
      }
  return clwrap_fail (error, CLWRAP_ERROR_BUILD, "%s does not compile: %s:%u:%td: error: %s",
                      subject, translation->name, line, place - line_start + 1, rewrite->mistake);
}

/* Adds a translation that has no opening or closing yet.  `number` counts from 1 among several of
 * its role, and is 0 for the only one. */
static ClwrapTranslation *
add (GPtrArray *translations, const ClwrapScope *scope, const ClwrapLocals *locals,
     const ClwrapFormula *formula, guint number, GError **error)
{
  ClwrapTranslation *translation = g_new0 (ClwrapTranslation, 1);
  const char *role = formula->role != NULL ? formula->role : "element";
  g_autoptr (ClwrapRewrite) rewrite = clwrap_rewrite_new (scope, formula->text);
  ClwrapTerm whole;

  g_ptr_array_add (translations, translation);
  translation->role = formula->role;
  translation->text = formula->text;
  translation->name = number > 0 ? g_strdup_printf ("%s%u", role, number) : g_strdup (role);
  if (formula->role != NULL && !clwrap_snippet_check (role, formula->text, error))
    return NULL;
  whole = clwrap_parse (rewrite, locals);

  /* Among plain scalars, the compiler converts the result and is the judge of what fits. */
  if (clwrap_spec_has (scope->spec, clwrap_type_is_not_plain_scalar))
    clwrap_convert_for_assignment (rewrite, &whole, formula->value, "the result is of");
  if (rewrite->mistake != NULL && !report_mistake (rewrite, translation, error))
    return NULL;
  translation->rewritten = clwrap_rewrite_finish (rewrite);
  return translation;
}

/* It is a typedef, since a macro would also replace a field called T. */
static void
write_working_type (GString *text, ClwrapElement working)
{
  if (working.type != 0)
    g_string_append_printf (text, "typedef %s T;\n", clwrap_element_value_name (working));
}

static gboolean
add_operator (GPtrArray *translations, const ClwrapScope *scope, guint k, GError **error)
{
  const ClwrapOperator *combiner = &scope->spec->operators[k];
  const ClwrapBinding pair[] = { { .name = "a", .element = combiner->value },
                                 { .name = "b", .element = combiner->value } };
  const char *type = clwrap_element_value_name (combiner->value);

  for (guint is_identity = FALSE; is_identity <= TRUE; is_identity++)
    {
      ClwrapLocals locals = { pair, is_identity ? 0 : 2, FALSE, combiner->value };
      ClwrapFormula formula = { .text =
                                    is_identity ? combiner->op->identity : combiner->op->expression,
                                .role = is_identity ? "identity" : "operator",
                                .value = combiner->value };
      ClwrapTranslation *translation = add (translations, scope, &locals, &formula,
                                            scope->spec->n_operators > 1 ? k + 1 : 0, error);
      GString *opening;

      if (translation == NULL)
        return FALSE;
      opening = g_string_new ("#undef T\n");
      if (is_identity)
        g_string_append_printf (opening, "%s clwrap_own_identity_%u (void)", type, k);
      else
        g_string_append_printf (opening, "%s clwrap_own_combine_%u (%s a, %s b)", type, k, type,
                                type);
      g_string_append (opening, "\n{\n");
      if (!g_hash_table_contains (scope->declared, "T"))
        write_working_type (opening, combiner->value);
      translation->opening = g_string_free (g_string_append (opening, "return ("), FALSE);
      translation->closing = g_strdup ("); }");
    }
  return TRUE;
}

static ClwrapLocals
locals_of_formula (const ClwrapProgramSpec *spec, guint k)
{
  ClwrapLocals locals = { spec->operands, spec->n_operands, TRUE, { 0 } };

  if (k < spec->n_operators)
    locals.working = clwrap_operator_working_type (&spec->operators[k]);
  return locals;
}

static gboolean
is_taken (const ClwrapScope *scope, const char *name)
{
  for (guint k = 0; k < scope->spec->n_operands; k++)
    if (g_str_equal (scope->spec->operands[k].name, name))
      return TRUE;
  return g_hash_table_contains (scope->declared, name);
}

static char *
write_formula_opening (const ClwrapScope *scope, guint k, ClwrapElement working)
{
  const ClwrapProgramSpec *spec = scope->spec;
  GString *text = g_string_new ("#undef T\n");

  /* The kernels' own macros must not get in the way of the caller's names. */
  for (guint j = 0; j < spec->n_operands; j++)
    if (spec->operands[j].is_element)
      g_string_append_printf (text, "#undef %s\n", spec->operands[j].name);
  g_string_append_printf (
      text, "%s clwrap_expression_%u (ulong i, ulong row, ulong col, ulong clwrap_plane",
      clwrap_element_value_name (spec->formulas[k].value), k);
  clwrap_bindings_write_params (text, spec, TRUE);
  g_string_append (text, spec->has_window ? ", ClwrapWindow clwrap_window)\n{\n" : ")\n{\n");
  if (!is_taken (scope, "T"))
    write_working_type (text, working);
  for (gsize j = 0; j < G_N_ELEMENTS (coordinates); j++)
    if (!is_taken (scope, coordinates[j][0]))
      g_string_append_printf (text, "%s\n", coordinates[j][1]);
  return g_string_free (g_string_append (text, spec->formulas[k].key != CLWRAP_KEY_NONE
                                                   ? "return ((1 ? 1 : ("
                                                   : "return ("),
                        FALSE);
}

/* The opening has begun to divide a 1 of the text's type by 2, which shows whether that is
 * floating. A key that is a ulong stands for a value that 1.0 compared as one. */
static char *
write_key_closing (const ClwrapFormula *formula, const char *text)
{
  gboolean is_unsigned = formula->value.type == CLWRAP_ULONG;

  return g_strdup_printf (
      ")) / 2 != 0 ? %s (clwrap_key_of_float ((\n%s\n), %s)) : (%s) (\n%s\n)); }",
      is_unsigned ? "clwrap_key_as_ulong" : "", text,
      formula->key == CLWRAP_KEY_FOR_LEAST ? "LONG_MIN" : "LONG_MAX",
      clwrap_element_value_name (formula->value), text);
}

static gboolean
add_formula (GPtrArray *translations, const ClwrapScope *scope, guint k, GError **error)
{
  const ClwrapFormula *formula = &scope->spec->formulas[k];
  ClwrapLocals locals = locals_of_formula (scope->spec, k);
  ClwrapTranslation *translation =
      add (translations, scope, &locals, formula, scope->spec->n_formulas > 1 ? k + 1 : 0, error);

  if (translation == NULL)
    return FALSE;
  translation->opening = write_formula_opening (scope, k, locals.working);
  translation->closing = formula->key != CLWRAP_KEY_NONE
                             ? write_key_closing (formula, translation->rewritten->text)
                             : g_strdup ("); }");
  return TRUE;
}

GPtrArray *
clwrap_translate (const ClwrapScope *scope, GError **error)
{
  g_autoptr (GPtrArray) translations = g_ptr_array_new_with_free_func (translation_free);

  for (guint k = 0; k < scope->spec->n_operators; k++)
    if (scope->spec->operators[k].op->builtin == 0 && !add_operator (translations, scope, k, error))
      return NULL;
  for (guint k = 0; k < scope->spec->n_formulas; k++)
    if (!add_formula (translations, scope, k, error))
      return NULL;
  return g_steal_pointer (&translations);
}

ClwrapType
clwrap_formula_find_type (const ClwrapProgramSpec *spec, guint index)
{
  g_autoptr (ClwrapScope) scope = clwrap_scope_new (spec);
  g_autoptr (ClwrapRewrite) rewrite = clwrap_rewrite_new (scope, spec->formulas[index].text);
  ClwrapLocals locals = locals_of_formula (spec, index);
  ClwrapTerm whole = clwrap_parse (rewrite, &locals);

  return whole.dimensions == 0 ? whole.element.type : 0;
}
