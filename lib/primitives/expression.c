/* Checks an expression's operands, and writes the parameters and macros through which a kernel
 * passes them.  It launches nothing but copies. */
#include "primitives/expression.h"

#include "memory-object/array.h"

static const char *const position_names[] = { "a", "b", "c", "d", "e", "f", "g", "h" };

typedef struct
{
  ClwrapJob *job;
  const ClwrapExpression *expression;
  gboolean wide;    /* some array is of 64-bit elements */
  gboolean doubles; /* some array is of double */
  gboolean aliased;
  const char *names[CLWRAP_MAX_OPERANDS + 1];
  gsize n_names;
  GString *undefines;
  GString *params;
  GString *list;
} Binder;

static ClwrapArray *
array_of (const ClwrapArg *arg)
{
  return arg->tag == CLWRAP_ARG_ARRAY ? (ClwrapArray *) arg->value.pointer : NULL;
}

static gboolean
has_elements (const ClwrapArg *arg)
{
  return array_of (arg) != NULL || arg->tag == CLWRAP_ARG_HOST;
}

static gsize
length_of (const ClwrapArg *arg)
{
  return array_of (arg) != NULL ? clwrap_array_get_length (array_of (arg)) : (gsize) arg->count;
}

/* The operand's own type, or 0 for a bare number, whose type depends on the other operands. */
static ClwrapType
stated_type (const ClwrapArg *arg)
{
  if (array_of (arg) != NULL)
    return clwrap_type_of (array_of (arg));
  return arg->tag == CLWRAP_ARG_HOST || arg->tag == CLWRAP_ARG_VALUE
             ? clwrap_number_type (arg->type)
             : 0;
}

static ClwrapType
type_of (const Binder *binder, const ClwrapArg *arg)
{
  switch (arg->tag)
    {
    case CLWRAP_ARG_CHAR:
    case CLWRAP_ARG_SIGNED:
      return binder->wide || arg->value.i != (gint32) arg->value.i ? CLWRAP_LONG : CLWRAP_INT;
    case CLWRAP_ARG_UNSIGNED:
      return binder->wide || arg->value.u > G_MAXUINT32 ? CLWRAP_ULONG : CLWRAP_UINT;
    case CLWRAP_ARG_REAL:
      return binder->doubles ? CLWRAP_DOUBLE : CLWRAP_FLOAT;
    default:
      return stated_type (arg);
    }
}

ClwrapType
clwrap_operands_common_type (const ClwrapArg *args, gsize n_args)
{
  ClwrapType common = CLWRAP_LONG;

  for (gsize k = 0; k < n_args; k++)
    {
      ClwrapType type = args[k].tag == CLWRAP_ARG_REAL ? CLWRAP_FLOAT : stated_type (&args[k]);

      if (type == CLWRAP_DOUBLE || (type == CLWRAP_FLOAT && common != CLWRAP_DOUBLE)
          || (type == CLWRAP_ULONG && common == CLWRAP_LONG))
        common = type;
    }
  return common;
}

gboolean
clwrap_expression_measure (ClwrapExpression *expression)
{
  gboolean found = FALSE;

  for (gsize k = 0; k < expression->n_args && (!found || expression->length == 1); k++)
    if (has_elements (&expression->args[k]))
      {
        ClwrapArray *array = array_of (&expression->args[k]);

        found = TRUE;
        expression->length = length_of (&expression->args[k]);
        expression->cols = array != NULL ? clwrap_array_get_cols (array) : expression->length;
      }
  return found;
}

static gboolean
claim_name (Binder *binder, const char *name, GError **error)
{
  static const char *const reserved[] = { "i", "row", "col", NULL };
  static const char *const window[] = { "at", "at2", NULL };
  const char *problem = NULL;

  if (name[0] == '\0' || g_ascii_isdigit (name[0])
      || name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] != '\0')
    problem = "is not an identifier";
  else if (g_strv_contains (reserved, name) || g_str_has_prefix (name, "clwrap_")
           || (binder->expression->has_window && g_strv_contains (window, name)))
    problem = "is reserved";
  for (gsize k = 0; k < binder->n_names; k++)
    if (g_str_equal (binder->names[k], name))
      problem = "is used twice";
  if (problem != NULL)
    {
      g_autofree char *shown = g_utf8_make_valid (name, -1);

      return clwrap_job_fail (binder->job, error, CLWRAP_ERROR_ARGUMENT, "the operand name '%s' %s",
                              shown, problem);
    }
  binder->names[binder->n_names++] = name;
  return TRUE;
}

static gboolean
protect_from_outputs (Binder *binder, ClwrapArg *arg, gboolean is_x, GError **error)
{
  const ClwrapExpression *expression = binder->expression;
  gboolean in_place = expression->in_place && !(is_x && expression->has_window);
  ClwrapArray *array = array_of (arg);

  if ((array = clwrap_job_input (binder->job, array, expression->out[0], in_place, error)) == NULL
      || (array = clwrap_job_input (binder->job, array, expression->out[1], FALSE, error)) == NULL)
    return FALSE;
  binder->aliased |= expression->out[0] != NULL
                     && clwrap_array_overlap (array, expression->out[0]) == CLWRAP_OVERLAP_SAME;
  *arg = clwrap_arg_array (array);
  return TRUE;
}

static gboolean
add_operand (Binder *binder, const char *name, ClwrapArg arg, gboolean is_x, GError **error)
{
  ClwrapJob *job = binder->job;
  gsize length = binder->expression->length;
  ClwrapType type = type_of (binder, &arg);
  const char *kind = "number";
  char entry[64];

  if (!claim_name (binder, name, error))
    return FALSE;
  if (type == 0 || (arg.access != 0 && arg.access != CLWRAP_READ))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_ARGUMENT,
                            "'%s' is neither a number nor an array to be read", name);
  if (!clwrap_job_check_number (job, is_x ? "in" : name, type, error))
    return FALSE;
  if (has_elements (&arg))
    {
      if (length_of (&arg) != length && length_of (&arg) != 1)
        return clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE,
                                "'%s' has length %zu, but needs %zu, or 1", name, length_of (&arg),
                                length);
      kind = length_of (&arg) == length ? "array" : "single";
    }
  if (array_of (&arg) != NULL && !protect_from_outputs (binder, &arg, is_x, error))
    return FALSE;

  /* The kernels' own macros must not get in the way of the caller's names. */
  g_string_append (g_string_append (binder->undefines, "\n#undef "), name);
  g_string_append (g_string_append (binder->params, ", "), clwrap_type_get_name (type));
  g_string_append (g_string_append (binder->params, " "), name);
  g_snprintf (entry, sizeof entry, " %s (%s, %zu)", kind, clwrap_type_get_name (type),
              job->n_operands - 1);
  g_string_append (binder->list, entry);
  arg.name.bits = 0;
  job->operands[job->n_operands++] = arg;
  return TRUE;
}

static void
note_operand_type (Binder *binder, ClwrapType type)
{
  binder->wide |= CLWRAP_TYPE_SIZE (type) == 8;
  binder->doubles |= type == CLWRAP_DOUBLE;
}

static gboolean
add_operands (Binder *binder, GError **error)
{
  const ClwrapExpression *expression = binder->expression;
  ClwrapJob *job = binder->job;
  gsize position = 0;

  if (expression->n_args > CLWRAP_MAX_OPERANDS)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_LIMIT,
                            "%zu operands are more than the %d allowed", expression->n_args,
                            CLWRAP_MAX_OPERANDS);
  note_operand_type (binder, expression->result);
  for (gsize k = 0; k < expression->n_args; k++)
    note_operand_type (binder, stated_type (&expression->args[k]));
  job->operands[job->n_operands++] = clwrap_arg_unsigned (expression->cols);
  if (expression->x != NULL)
    {
      note_operand_type (binder, clwrap_type_of (expression->x));
      if (!add_operand (binder, "x", clwrap_arg_array (expression->x), TRUE, error))
        return FALSE;
      clwrap_job_define_type (job, "IN", clwrap_type_of (expression->x));
    }
  for (gsize k = 0; k < expression->n_args; k++)
    {
      const ClwrapArg *arg = &expression->args[k];
      const char *name = arg->name.text;

      if (arg->position != 0 || (name == NULL && position == G_N_ELEMENTS (position_names)))
        return clwrap_job_fail (job, error, CLWRAP_ERROR_ARGUMENT,
                                "operand %zu needs a name from clwrap_named()", k);
      if (!add_operand (binder, name != NULL ? name : position_names[position++], *arg, FALSE,
                        error))
        return FALSE;
    }
  return TRUE;
}

gboolean
clwrap_job_set_expression (ClwrapJob *job, const ClwrapExpression *expression, gboolean *aliased,
                           GError **error)
{
  const char *result = expression->result != 0 ? clwrap_type_get_name (expression->result) : "bool";
  g_autoptr (GString) undefines = g_string_sized_new (128);
  g_autoptr (GString) params = g_string_sized_new (128);
  g_autoptr (GString) list = g_string_sized_new (128);
  Binder binder = { job, expression, .undefines = undefines, .params = params, .list = list };

  if (!add_operands (&binder, error))
    return FALSE;
  clwrap_job_define (job, "RESULT", result);
  clwrap_job_define (job, "OPERANDS(array, single, number)", list->str);
  job->signature = g_strconcat (
      undefines->str, "\n", result, " clwrap_expression (ulong i, ulong row, ulong col",
      params->str, expression->has_window ? ", ClwrapWindow clwrap_window)" : ")", NULL);
  job->spec.snippets[job->spec.n_snippets++] =
      (ClwrapSnippet){ expression->role, job->signature, expression->text };
  if (aliased != NULL)
    *aliased = binder.aliased;
  return TRUE;
}
