/* Finds the maps over vectors that treat each lane by itself, and turns them into maps over
 * scalars. A CPU's compiler vectorizes a loop over scalars, but takes vectors one at a time. */
#include "primitives/lanes.h"

#include "primitives/builtins.h"
#include "primitives/snippet.h"

/* A comparison is left out, since it gives -1 in a vector's lanes. */
#define OPERATORS " + - * / % ~ << >> ( ) "

/* These keep the width of a vector's lanes, but promote a scalar. */
#define NARROW_OPERATORS " & | ^ "

typedef struct
{
  const ClwrapProgramSpec *spec;
  guint lanes;
  GString *text;  /* for scalars */
  GString *open;  /* for each open bracket, ',' if it is a function's */
  gboolean calls; /* the last token was a function's name */
  gboolean has_narrow_operator;
  gboolean has_function_of_width;
} Reading;

static gboolean
has_lanes (const ClwrapBinding *binding, guint lanes)
{
  return CLWRAP_TYPE_LANES (binding->element.type) == lanes
         && binding->passing == CLWRAP_PASS_PACKED && binding->walk == CLWRAP_WALK_SEQUENCE
         && binding->table_dimensions == 0;
}

/* Appends a name such as uchar4 or convert_uchar4_sat without its number of lanes. */
static gboolean
add_without_lanes (Reading *reading, const char *name)
{
  gsize start = g_str_has_prefix (name, "convert_") ? strlen ("convert_") : 0,
        end = start + strcspn (name + start, "_");
  g_autofree char *word = g_strndup (name + start, end - start);
  ClwrapType type = clwrap_type_from_name (word);

  if (CLWRAP_TYPE_LANES (type) != reading->lanes || (start == 0 && name[end] != '\0'))
    return FALSE;
  g_string_append_printf (reading->text, "%.*s%s%s", (int) start, name,
                          clwrap_type_get_name (clwrap_type_scalar (type)), name + end);
  return TRUE;
}

static gboolean
add_name (Reading *reading, const char *name)
{
  gboolean is_operand = FALSE, depends_on_width = FALSE;

  for (guint k = 0; k < reading->spec->n_operands; k++)
    is_operand = is_operand || g_str_equal (reading->spec->operands[k].name, name);
  reading->calls = !is_operand && clwrap_builtin_is_by_lane (name, &depends_on_width);
  reading->has_function_of_width |= depends_on_width;
  if (!is_operand && !reading->calls)
    return add_without_lanes (reading, name);
  g_string_append (reading->text, name);
  return TRUE;
}

static gboolean
add_punctuator (Reading *reading, const char *symbol)
{
  g_autofree char *spaced = g_strconcat (" ", symbol, " ", NULL);
  GString *open = reading->open;
  gboolean is_narrow = strstr (NARROW_OPERATORS, spaced) != NULL;

  g_string_append (reading->text, symbol);
  reading->has_narrow_operator |= is_narrow;
  if (*symbol == '(')
    g_string_append_c (open, reading->calls ? ',' : ' ');
  else if (*symbol == ')' && g_string_truncate (open, open->len - 1)->len == 0)
    return FALSE;
  reading->calls = FALSE;
  return *symbol == ',' ? open->str[open->len - 1] == ','
                        : is_narrow || strstr (OPERATORS, spaced) != NULL;
}

/* The text for scalars, or NULL if it has anything that could mix lanes or mean something else. */
static char *
write_for_scalars (const ClwrapProgramSpec *spec, const char *original, guint lanes)
{
  g_autofree char *source = clwrap_snippet_normalize (original);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) open = g_string_new (" ");
  g_autoptr (GString) name = g_string_new (NULL);
  ClwrapLexer lexer = clwrap_lexer_new (source, CLWRAP_DIALECT_C);
  Reading reading = { .spec = spec, .lanes = lanes, .text = text, .open = open };
  const char *copied = source;

  for (ClwrapToken token; clwrap_snippet_next_token (&lexer, &token); copied = token.end)
    {
      g_string_append_len (text, copied, token.start - copied);
      if (token.kind == CLWRAP_TOKEN_NUMBER)
        g_string_append_len (text, token.start, token.end - token.start);
      else if (token.kind == CLWRAP_TOKEN_IDENTIFIER
                   ? !add_name (&reading, clwrap_token_get_name (&token, name))
                   : token.kind != CLWRAP_TOKEN_PUNCTUATOR
                         || !add_punctuator (&reading, token.punctuator))
        return NULL;
    }
  return reading.has_narrow_operator && reading.has_function_of_width ? NULL : g_strdup (text->str);
}

static gboolean
arrays_have_lanes (const ClwrapProgramSpec *spec, guint lanes)
{
  for (const ClwrapBinding *operand = spec->operands; operand < spec->operands + spec->n_operands;
       operand++)
    if (!has_lanes (operand, lanes)
        && !(clwrap_type_is_real (operand->element.type) && operand->walk == 0
             && operand->table_dimensions == 0))
      return FALSE;
  for (guint k = 0; k < spec->n_targets; k++)
    if (!has_lanes (&spec->targets[k], lanes))
      return FALSE;
  return TRUE;
}

gsize
clwrap_job_separate_lanes (ClwrapJob *job, GPtrArray *texts)
{
  ClwrapProgramSpec *spec = &job->spec;
  guint lanes = CLWRAP_TYPE_LANES (spec->targets[0].element.type);

  /* Three lanes have padding, on which an expression could divide by zero. */
  if (lanes == 1 || lanes == 3 || spec->n_helpers > 0 || !arrays_have_lanes (spec, lanes))
    return 1;
  for (guint k = 0; k < spec->n_formulas; k++)
    {
      g_ptr_array_add (texts, write_for_scalars (spec, spec->formulas[k].text, lanes));
      if (texts->pdata[k] == NULL)
        return 1;
    }
  for (guint k = 0; k < spec->n_operands; k++)
    spec->operands[k].element.type = clwrap_type_scalar (spec->operands[k].element.type);
  for (guint k = 0; k < spec->n_formulas; k++)
    {
      spec->formulas[k].text = texts->pdata[k];
      spec->formulas[k].value.type = clwrap_type_scalar (spec->formulas[k].value.type);
      spec->targets[k].element.type = clwrap_type_scalar (spec->targets[k].element.type);
    }
  return lanes;
}
