/* Answers questions about a whole program spec. */
#include "primitives/spec.h"

#include "base/declaration.h"
#include "primitives/op.h"
#include "primitives/text.h"

static void
add_word (GString *key, guintptr word)
{
  clwrap_text_append (key, &word, sizeof word);
}

static void
add_text (GString *key, const char *text)
{
  clwrap_text_append (key, text != NULL ? text : "", text != NULL ? strlen (text) + 1 : 1);
}

static void
add_element (GString *key, ClwrapElement element)
{
  add_word (key, element.type);
  add_word (key, (guintptr) element.description);
}

static void
add_bindings (GString *key, const ClwrapBinding *bindings, guint count, gboolean with_names)
{
  add_word (key, count);
  for (const ClwrapBinding *each = bindings; each < bindings + count; each++)
    {
      add_text (key, with_names ? each->name : NULL);
      add_element (key, each->element);
      add_word (key, each->passing | each->walk << 2 | each->table_dimensions << 8
                         | (each->is_element ? 1u << 10 : 0));
    }
}

GString *
clwrap_spec_make_key (const ClwrapProgramSpec *spec)
{
  GString *key = g_string_sized_new (500);

  add_word (key, (guintptr) spec->kernel_set);
  add_word (key, spec->path << 4 | (spec->uses_sub_groups ? 8 : 0) | (spec->has_window ? 4 : 0)
                     | (spec->is_grid ? 2 : 0) | (spec->walks_rows ? 1 : 0));
  add_word (key, spec->group);
  add_word (key, spec->items);
  add_text (key, spec->defines->str);
  add_bindings (key, spec->operands, spec->n_operands, TRUE);
  add_bindings (key, spec->targets, spec->n_targets, FALSE);
  add_word (key, spec->n_formulas | spec->n_operators << 8 | spec->n_helpers << 16);
  for (guint k = 0; k < spec->n_formulas; k++)
    {
      add_text (key, spec->formulas[k].text);
      add_element (key, spec->formulas[k].value);
      add_word (key, spec->formulas[k].key);
    }
  for (guint k = 0; k < spec->n_operators; k++)
    {
      const ClwrapOp *op = spec->operators[k].op;

      add_word (key, op->builtin << 1 | (op->commutes ? 1 : 0));
      add_text (key, op->expression);
      add_text (key, op->identity);
      add_element (key, spec->operators[k].value);
    }
  for (guint k = 0; k < spec->n_helpers; k++)
    add_text (key, spec->helpers[k]);
  return key;
}

gboolean
clwrap_spec_has (const ClwrapProgramSpec *spec, gboolean (*test) (ClwrapType type))
{
  for (guint k = 0; k < spec->n_operands; k++)
    if (clwrap_element_has (spec->operands[k].element, test))
      return TRUE;
  for (guint k = 0; k < spec->n_targets; k++)
    if (clwrap_element_has (spec->targets[k].element, test))
      return TRUE;
  return FALSE;
}

GPtrArray *
clwrap_spec_list_descriptions (const ClwrapProgramSpec *spec)
{
  GPtrArray *descriptions = g_ptr_array_new ();

  for (guint k = 0; k < spec->n_operands; k++)
    clwrap_declaration_collect (descriptions, spec->operands[k].element.description);
  for (guint k = 0; k < spec->n_targets; k++)
    clwrap_declaration_collect (descriptions, spec->targets[k].element.description);
  return descriptions;
}

gboolean
clwrap_spec_has_callers_text (const ClwrapProgramSpec *spec)
{
  for (guint k = 0; k < spec->n_operators; k++)
    if (spec->operators[k].op->builtin == 0)
      return TRUE;
  return spec->n_formulas > 0 && spec->formulas[0].role != NULL;
}

gboolean
clwrap_spec_mentions (const ClwrapProgramSpec *spec, const char *text)
{
  gboolean found = FALSE;

  for (guint k = 0; k < spec->n_formulas; k++)
    found = found || strstr (spec->formulas[k].text, text) != NULL;
  for (guint k = 0; k < spec->n_helpers; k++)
    found = found || strstr (spec->helpers[k], text) != NULL;
  for (guint k = 0; k < spec->n_operators; k++)
    {
      const ClwrapOp *op = spec->operators[k].op;

      found =
          found
          || (op->builtin == 0
              && (strstr (op->expression, text) != NULL || strstr (op->identity, text) != NULL));
    }
  return found;
}
