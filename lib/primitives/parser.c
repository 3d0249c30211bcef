/* A recursive-descent parser for C's expressions.  It resolves names, members and subscripts, and
 * leaves the operators to conversions.c and the built-in functions to builtins.c. */
#include "primitives/parser.h"

#include "primitives/builtins.h"
#include "primitives/conversions.h"
#include "primitives/literal.h"

/* Compilers take 256 levels of brackets. */
#define MAX_DEPTH 600

typedef struct
{
  ClwrapRewrite *rewrite;
  const ClwrapLocals *locals;
  guint next; /* piece */
  guint depth;
  GString *word;

  /* Once it is lost, it sees only the end of the text. */
  gboolean is_lost;
  guint lost_at;
} Parser;

static ClwrapTerm parse_conditional (Parser *parser);
static ClwrapTerm parse_unary (Parser *parser);

static const ClwrapToken *
peek (const Parser *parser, guint ahead)
{
  return &clwrap_rewrite_piece (parser->rewrite, parser->is_lost ? G_MAXUINT : parser->next + ahead)
              ->token;
}

static gboolean
sees (const Parser *parser, guint ahead, const char *punctuator)
{
  return g_str_equal (peek (parser, ahead)->punctuator, punctuator);
}

static gboolean
take (Parser *parser, const char *punctuator)
{
  if (!sees (parser, 0, punctuator))
    return FALSE;
  parser->next++;
  return TRUE;
}

static void
give_up (Parser *parser)
{
  if (!parser->is_lost)
    parser->lost_at = parser->next;
  parser->is_lost = TRUE;
}

static void
expect (Parser *parser, const char *punctuator)
{
  if (!take (parser, punctuator))
    give_up (parser);
}

/* Lends the identifier that lies ahead until the next call, or returns NULL. */
static const char *
peek_word (Parser *parser, guint ahead)
{
  const ClwrapToken *token = peek (parser, ahead);

  return token->kind == CLWRAP_TOKEN_IDENTIFIER ? clwrap_token_get_name (token, parser->word)
                                                : NULL;
}

/* The term from a piece to the last one that has been read. */
static ClwrapTerm
term_since (const Parser *parser, guint first, ClwrapElement element)
{
  return (ClwrapTerm){ first, MAX (parser->next, first + 1) - 1, element, 0 };
}

static ClwrapTerm
typed_since (const Parser *parser, guint first, ClwrapType type)
{
  return term_since (parser, first, (ClwrapElement){ type, NULL });
}

static const ClwrapBinding *
find_operand (const Parser *parser, const char *name)
{
  for (guint k = 0; k < parser->locals->n_operands; k++)
    if (g_str_equal (parser->locals->operands[k].name, name))
      return &parser->locals->operands[k];
  return NULL;
}

/* Reads what follows an opening bracket if that is a type and the closing bracket. */
static gboolean
take_type (Parser *parser, ClwrapElement *element)
{
  gboolean is_known = TRUE, is_long = FALSE;
  guint start = parser->next;

  *element = (ClwrapElement){ 0 };
  for (const char *word;
       (word = peek_word (parser, 0)) != NULL && find_operand (parser, word) == NULL;
       parser->next++)
    if (parser->locals->working.type != 0 && g_str_equal (word, "T")
        && !g_hash_table_contains (parser->rewrite->scope->declared, word))
      *element = parser->locals->working;
    else if (is_long && g_str_equal (word, "long")) /* see clwrap_literal_shorten_suffix() */
      clwrap_rewrite_replace (parser->rewrite, parser->next, " ");
    else if (clwrap_scope_read_type_word (parser->rewrite->scope, word, element, &is_known))
      is_long = is_long || g_str_equal (word, "long");
    else
      break;
  if (parser->next == start)
    return FALSE;
  while (take (parser, "*"))
    is_known = FALSE;
  expect (parser, ")");
  if (!is_known)
    *element = (ClwrapElement){ 0 };
  return TRUE;
}

/* Reads the rest of a list in round brackets. */
static GArray *
parse_arguments (Parser *parser)
{
  GArray *args = g_array_new (FALSE, FALSE, sizeof (ClwrapTerm));

  if (take (parser, ")"))
    return args;
  do
    {
      ClwrapTerm arg = parse_conditional (parser);

      g_array_append_val (args, arg);
    }
  while (take (parser, ","));
  expect (parser, ")");
  return args;
}

/* OpenCL C would make both parts of a complex parameter from a real argument, and a macro's
 * operators would work on each part by itself. */
static void
pass_to_helper (ClwrapRewrite *rewrite, const ClwrapName *helper, GArray *args)
{
  guint64 complex_params = helper->complex_params;

  for (guint k = 0; k < args->len; k++, complex_params >>= 1)
    {
      ClwrapTerm *arg = &g_array_index (args, ClwrapTerm, k);

      if (helper->kind == CLWRAP_NAME_MACRO && clwrap_type_is_complex (arg->element.type))
        clwrap_rewrite_refuse (
            rewrite, arg->first,
            "a macro cannot take a complex number; write a function of 'element'");
      else if (complex_params & 1)
        clwrap_convert_for_assignment (
            rewrite, arg, clwrap_element_of_type (clwrap_scope_complex_type (rewrite->scope)),
            "the function takes");
    }
}

static ClwrapTerm
parse_call (Parser *parser, const char *name, guint first)
{
  const ClwrapProgramSpec *spec = parser->rewrite->scope->spec;
  const ClwrapName *declared = g_hash_table_lookup (parser->rewrite->scope->declared, name);
  g_autoptr (GArray) args = parse_arguments (parser);
  ClwrapTerm call = typed_since (parser, first, 0);

  if (parser->is_lost || find_operand (parser, name) != NULL)
    return call;
  if (declared != NULL)
    {
      pass_to_helper (parser->rewrite, declared, args);
      call.element = declared->element;
    }
  else if (spec->has_window && parser->locals->has_place
           && (g_str_equal (name, "at") || g_str_equal (name, "at2") || g_str_equal (name, "at3")))
    call.element = clwrap_element_as_value (spec->operands[0].element);
  else
    call.element.type = clwrap_builtin_call (parser->rewrite, name, &call,
                                             (ClwrapTerm *) (gpointer) args->data, args->len);
  return call;
}

/* table[j][k] becomes a call to kernels/table.cl. */
static ClwrapTerm
parse_lookup (Parser *parser, const ClwrapBinding *table, guint first)
{
  ClwrapRewrite *rewrite = parser->rewrite;
  guint number = (guint) (table - parser->locals->operands), count = 0;

  for (; count < table->table_dimensions && take (parser, "["); count++)
    {
      ClwrapTerm index;

      clwrap_rewrite_replace (rewrite, parser->next - 1, ",");
      index = parse_conditional (parser);
      if (index.element.type != 0 && index.element.type != CLWRAP_BOOL
          && (!clwrap_type_is_integer (index.element.type)
              || clwrap_type_is_vector (index.element.type)))
        clwrap_rewrite_refuse (rewrite, index.first, "an index into '%s' is %s, not an integer",
                               table->name, clwrap_element_name (index.element));
      clwrap_rewrite_replace (rewrite, parser->next, " ");
      expect (parser, "]");
    }
  if (count > 1 && count < table->table_dimensions)
    clwrap_rewrite_refuse (rewrite, first, "'%s' takes one index or %u", table->name,
                           table->table_dimensions);
  clwrap_rewrite_replace (rewrite, first, "clwrap_index%u_%u (clwrap_table_%u", count, number,
                          number);
  clwrap_rewrite_replace (rewrite, parser->next - 1, ")");
  return term_since (parser, first, clwrap_element_as_value (table->element));
}

static ClwrapType
coordinate_type (const char *name)
{
  static const char *const coordinates[] = { "i", "plane", "row", "col", NULL };

  if (g_strv_contains (coordinates, name))
    return CLWRAP_ULONG;
  return *name == 's' && g_strv_contains (coordinates, name + 1) ? CLWRAP_LONG : 0;
}

static ClwrapTerm
parse_name (Parser *parser)
{
  const ClwrapScope *scope = parser->rewrite->scope;
  g_autofree char *name = g_strdup (peek_word (parser, 0));
  const ClwrapBinding *operand = find_operand (parser, name);
  const ClwrapName *declared = g_hash_table_lookup (scope->declared, name);
  guint first = parser->next++;

  if (take (parser, "("))
    return parse_call (parser, name, first);
  if (operand != NULL && operand->table_dimensions > 0 && sees (parser, 0, "["))
    return parse_lookup (parser, operand, first);
  if (operand != NULL)
    {
      if (parser->locals->has_place && clwrap_binding_is_by_pointer (scope->spec, operand))
        clwrap_rewrite_replace (parser->rewrite, first, "(*%s)", name);
      return term_since (parser, first, clwrap_element_as_value (operand->element));
    }
  if (declared != NULL)
    return declared->kind == CLWRAP_NAME_VALUE || declared->kind == CLWRAP_NAME_MACRO
               ? term_since (parser, first, declared->element)
               : typed_since (parser, first, 0);
  if (parser->locals->has_place && coordinate_type (name) != 0)
    return typed_since (parser, first, coordinate_type (name));
  if (scope->has_complex && g_str_equal (name, "I"))
    {
      clwrap_rewrite_replace (parser->rewrite, first, "element_make (0, 1)");
      return typed_since (parser, first, clwrap_scope_complex_type (scope));
    }
  return typed_since (parser, first, clwrap_builtin_constant (scope, name));
}

/* Whether plain OpenCL C would compile for these elements, and give other numbers. */
static gboolean
depends_on_rewriting (const ClwrapScope *scope)
{
  for (guint k = 0; k < scope->descriptions->len; k++)
    if (clwrap_description_has (scope->descriptions->pdata[k], clwrap_type_is_half))
      return TRUE;
  return scope->has_complex;
}

/* Statements in braces are left as they are. */
static void
skip_statements (Parser *parser)
{
  if (depends_on_rewriting (parser->rewrite->scope))
    clwrap_rewrite_refuse (parser->rewrite, parser->next,
                           "statements cannot be used beside complex numbers or fields of half; "
                           "write a helper function");
  for (guint depth = 0; peek (parser, 0)->kind != CLWRAP_TOKEN_END;)
    {
      depth += (guint) (sees (parser, 0, "{") - sees (parser, 0, "}"));
      parser->next++;
      if (depth == 0)
        break;
    }
}

static ClwrapTerm
parse_primary (Parser *parser)
{
  const ClwrapToken *token = peek (parser, 0);
  guint first = parser->next;
  ClwrapTerm term = { 0 };

  if (token->kind == CLWRAP_TOKEN_IDENTIFIER)
    return parse_name (parser);
  if ((token->kind == CLWRAP_TOKEN_NUMBER || token->kind == CLWRAP_TOKEN_LITERAL)
      && !token->escaped)
    {
      g_autofree char *literal = g_strndup (token->start, (gsize) (token->end - token->start));

      parser->next++;
      if (token->kind == CLWRAP_TOKEN_LITERAL)
        return typed_since (parser, first, *literal == '\'' ? CLWRAP_INT : 0);
      if (clwrap_literal_shorten_suffix (literal))
        clwrap_rewrite_replace (parser->rewrite, first, "%s", literal);
      return typed_since (parser, first,
                          clwrap_literal_type (parser->rewrite->scope->spec, literal));
    }
  expect (parser, "(");
  if (sees (parser, 0, "{"))
    skip_statements (parser);
  else
    do
      term = parse_conditional (parser);
    while (take (parser, ","));
  expect (parser, ")");
  term.first = first;
  term.last = parser->next - 1;
  return term;
}

/* A field of half is stored as its bits. */
static void
load_field (Parser *parser, ClwrapTerm *term)
{
  if (term->dimensions > 0 || !clwrap_type_is_half (term->element.type))
    return;
  clwrap_rewrite_wrap (parser->rewrite, term, ")", " %s (", clwrap_element_loader (term->element));
  term->element = clwrap_element_as_value (term->element);
}

/* A field that is an undescribed struct is declared as bytes, so its type is 0. */
static ClwrapElement
element_of_field (const ClwrapField *field)
{
  if (clwrap_type_is_struct (field->type) && field->description == NULL)
    return (ClwrapElement){ 0 };
  return (ClwrapElement){ clwrap_number_type (field->type), field->description };
}

static guint
dimensions_of_field (const ClwrapField *field)
{
  return (guint) (field->lengths[0] > 0) + (guint) (field->lengths[1] > 0);
}

static ClwrapType
swizzle_type (ClwrapType vector, const char *name)
{
  static const char *const halves[] = { "lo", "hi", "even", "odd", NULL };
  guint lanes = g_strv_contains (halves, name)
                    ? (CLWRAP_TYPE_LANES (clwrap_type_as_opencl (vector)) + 1) / 2
                    : (guint) strlen (name) - (g_ascii_tolower (*name) == 's');
  ClwrapType type = clwrap_type_with_lanes (clwrap_type_lane (vector), MIN (lanes, 31));

  return lanes > 0 && clwrap_type_is_valid (type) ? type : 0;
}

static ClwrapTerm
parse_member (Parser *parser, ClwrapTerm whole)
{
  const ClwrapDescription *description = whole.element.description;
  const char *name = peek_word (parser, 0);
  ClwrapType type = clwrap_term_arithmetic_type (&whole);
  const ClwrapField *field;
  ClwrapTerm member;

  if (name == NULL)
    {
      give_up (parser);
      return whole;
    }
  parser->next++;
  member = typed_since (parser, whole.first, 0);
  if (type != 0 && !clwrap_type_is_real (type))
    member.element.type = swizzle_type (type, name);
  else if (!clwrap_type_is_struct (whole.element.type) || whole.dimensions > 0)
    return member;
  else if (description == NULL)
    clwrap_rewrite_refuse (parser->rewrite, member.last,
                           "the %s has no fields until it is described; see clwrap_describe()",
                           clwrap_element_name (whole.element));
  else if ((field = clwrap_description_find_field (description, name, strlen (name))) == NULL)
    clwrap_rewrite_refuse (parser->rewrite, member.last, "no field '%s' of %s is described", name,
                           description->name);
  else
    {
      member.element = element_of_field (field);
      member.dimensions = dimensions_of_field (field);
      load_field (parser, &member);
    }
  return member;
}

static ClwrapTerm
parse_subscript (Parser *parser, ClwrapTerm whole)
{
  ClwrapTerm item;

  parse_conditional (parser);
  expect (parser, "]");
  if (whole.dimensions == 0)
    return typed_since (
        parser, whole.first,
        clwrap_type_is_vector (whole.element.type) ? clwrap_type_lane (whole.element.type) : 0);
  item = term_since (parser, whole.first, whole.element);
  item.dimensions = whole.dimensions - 1;
  load_field (parser, &item);
  return item;
}

static ClwrapTerm
parse_postfix (Parser *parser, ClwrapTerm term)
{
  for (;;)
    if (take (parser, "."))
      term = parse_member (parser, term);
    else if (take (parser, "["))
      term = parse_subscript (parser, term);
    else
      return term;
}

static void parse_initializer (Parser *parser, ClwrapElement element, guint dimensions);

/* Reads what initializes a field, or an item of one. */
static void
parse_initial_value (Parser *parser, ClwrapElement element, guint dimensions)
{
  ClwrapTerm value;

  if (sees (parser, 0, "{"))
    {
      parse_initializer (parser, element, dimensions);
      return;
    }
  value = parse_conditional (parser);
  if (element.type == 0 || parser->is_lost)
    return;
  if (dimensions > 0)
    clwrap_rewrite_refuse (parser->rewrite, value.first, "a field that is an array needs braces");
  clwrap_convert_for_assignment (parser->rewrite, &value, element, "the field is of");
  clwrap_rewrite_wrap (parser->rewrite, &value, ")", " %s (", clwrap_element_storer (element));
}

/* Reads up to the value of a struct's next field, and names the field if the text does not, since
 * the declaration may have padding.  Returns the field, or NULL. */
static const ClwrapField *
parse_designator (Parser *parser, const ClwrapDescription *description, const ClwrapField *previous)
{
  const ClwrapField *field = previous != NULL ? previous + 1 : description->fields;
  const char *name = sees (parser, 0, ".") ? peek_word (parser, 1) : NULL;

  if (name == NULL)
    return field < description->fields + description->n_fields ? field : NULL;
  field = clwrap_description_find_field (description, name, strlen (name));
  parser->next += 2;
  expect (parser, "=");
  return field;
}

/* Reads a list in braces.  Each value is converted to its field's type. */
static void
parse_initializer (Parser *parser, ClwrapElement element, guint dimensions)
{
  const ClwrapDescription *description = dimensions == 0 ? element.description : NULL;
  const ClwrapField *field = NULL;

  if (++parser->depth > MAX_DEPTH || (dimensions == 0 && clwrap_type_is_half (element.type)))
    give_up (parser);
  expect (parser, "{");
  while (!parser->is_lost && !sees (parser, 0, "}"))
    {
      guint first = parser->next;
      gboolean is_named = sees (parser, 0, ".");

      if (description == NULL)
        parse_initial_value (parser, dimensions > 0 ? element : (ClwrapElement){ 0 },
                             dimensions - (dimensions > 0));
      else if ((field = parse_designator (parser, description, field)) == NULL)
        clwrap_rewrite_refuse (parser->rewrite, first, "no such field of %s is described",
                               description->name);
      else
        parse_initial_value (parser, element_of_field (field), dimensions_of_field (field));
      if (field != NULL && !is_named)
        clwrap_rewrite_wrap (parser->rewrite, &(ClwrapTerm){ .first = first, .last = first }, "",
                             ".%s = ", field->name);
      if (!take (parser, ","))
        break;
    }
  expect (parser, "}");
  parser->depth--;
}

/* Whether the round bracket ahead holds several values, or has a member or a subscript after it. */
static gboolean
sees_list (const Parser *parser)
{
  guint depth = 0;

  for (guint k = 0; sees (parser, 0, "(") && peek (parser, k)->kind != CLWRAP_TOKEN_END; k++)
    {
      char c = peek (parser, k)->punctuator[0];

      depth += (guint) ((c == '(' || c == '{') - (c == ')' || c == '}'));
      if (depth == 0 || (depth == 1 && c == ','))
        return depth == 1 || sees (parser, k + 1, ".") || sees (parser, k + 1, "[");
    }
  return FALSE;
}

static ClwrapTerm
parse_vector (Parser *parser, guint first, ClwrapType type)
{
  g_autoptr (GArray) parts = NULL;
  ClwrapTerm vector;

  expect (parser, "(");
  parts = parse_arguments (parser);
  for (guint k = 0; k < parts->len; k++)
    {
      ClwrapTerm *part = &g_array_index (parts, ClwrapTerm, k);
      ClwrapType own = clwrap_term_arithmetic_type (part);

      if (clwrap_type_is_vector (own))
        clwrap_convert (parser->rewrite, part,
                        CLWRAP_VECTOR (clwrap_type_lane (type), CLWRAP_TYPE_LANES (own)));
    }
  vector = typed_since (parser, first, type);

  /* Compilers differ on what a member after the list belongs to. */
  if (sees (parser, 0, ".") || sees (parser, 0, "["))
    clwrap_rewrite_wrap (parser->rewrite, &vector, ")", "(");
  return parse_postfix (parser, vector);
}

/* Reads what follows a type in brackets. */
static ClwrapTerm
parse_cast (Parser *parser, guint first, ClwrapElement element)
{
  gboolean has_lanes = CLWRAP_TYPE_LANES (clwrap_type_as_opencl (element.type)) > 1;
  ClwrapTerm operand;
  ClwrapType from;

  if (sees (parser, 0, "{"))
    {
      parse_initializer (parser, element, 0);
      return parse_postfix (parser, term_since (parser, first, element));
    }
  if (has_lanes && sees_list (parser))
    return parse_vector (parser, first, element.type);
  operand = parse_unary (parser);
  from = clwrap_term_arithmetic_type (&operand);
  if (from != 0 && element.type != 0 && (has_lanes || !clwrap_type_is_real (from))
      && clwrap_element_converts (operand.element, element))
    clwrap_convert (parser->rewrite, &operand, element.type);
  return term_since (parser, first, element);
}

static ClwrapTerm
parse_prefixed (Parser *parser)
{
  const char *symbol = peek (parser, 0)->punctuator, *word = peek_word (parser, 0);
  guint first = parser->next;
  ClwrapElement element;

  if (symbol[0] != '\0' && symbol[1] == '\0' && strchr ("+-~!*&", *symbol) != NULL)
    {
      parser->next++;
      return clwrap_apply_unary (parser->rewrite, first, parse_unary (parser));
    }
  if (word != NULL && g_str_equal (word, "sizeof"))
    {
      parser->next++;
      if (!take (parser, "(") || !take_type (parser, &element))
        {
          parser->next = first + 1;
          parse_unary (parser);
        }
      return typed_since (parser, first, CLWRAP_ULONG);
    }
  if (take (parser, "(") && take_type (parser, &element))
    return parse_cast (parser, first, element);
  parser->next = first;
  return parse_postfix (parser, parse_primary (parser));
}

/* Every recursion goes through this. */
static ClwrapTerm
descend (Parser *parser, ClwrapTerm (*parse) (Parser *parser))
{
  ClwrapTerm term = typed_since (parser, parser->next, 0);

  if (++parser->depth > MAX_DEPTH)
    give_up (parser);
  if (!parser->is_lost)
    term = parse (parser);
  parser->depth--;
  return term;
}

static ClwrapTerm
parse_unary (Parser *parser)
{
  return descend (parser, parse_prefixed);
}

/* How tightly the operator ahead binds, or 0 if there is none. */
static guint
peek_precedence (const Parser *parser)
{
  static const char *const levels[][5] = {
    { "||" },
    { "&&" },
    { "|" },
    { "^" },
    { "&" },
    { "==", "!=" },
    { "<", ">", "<=", ">=" },
    { "<<", ">>" },
    { "+", "-" },
    { "*", "/", "%" },
  };

  for (guint level = 0; level < G_N_ELEMENTS (levels); level++)
    if (g_strv_contains (levels[level], peek (parser, 0)->punctuator))
      return level + 1;
  return 0;
}

static ClwrapTerm
parse_binary (Parser *parser, guint least)
{
  ClwrapTerm left = parse_unary (parser);

  for (guint precedence; (precedence = peek_precedence (parser)) >= least;)
    {
      guint piece = parser->next++;

      left =
          clwrap_apply_binary (parser->rewrite, left, piece, parse_binary (parser, precedence + 1));
    }
  return left;
}

static ClwrapTerm
parse_choice (Parser *parser)
{
  ClwrapTerm condition = parse_binary (parser, 1), yes;

  if (!take (parser, "?"))
    return condition;
  yes = parse_conditional (parser);
  expect (parser, ":");
  return clwrap_apply_conditional (parser->rewrite, condition, yes, parse_conditional (parser));
}

static ClwrapTerm
parse_conditional (Parser *parser)
{
  return descend (parser, parse_choice);
}

static gboolean
has_table (const ClwrapLocals *locals)
{
  for (guint k = 0; k < locals->n_operands; k++)
    if (locals->operands[k].table_dimensions > 0)
      return TRUE;
  return FALSE;
}

ClwrapTerm
clwrap_parse (ClwrapRewrite *rewrite, const ClwrapLocals *locals)
{
  g_autoptr (GString) word = g_string_new (NULL);
  Parser parser = { .rewrite = rewrite, .locals = locals, .word = word };
  ClwrapTerm term = parse_conditional (&parser);

  if (peek (&parser, 0)->kind != CLWRAP_TOKEN_END)
    give_up (&parser);
  if (!parser.is_lost || (rewrite->mistake != NULL && rewrite->mistake_piece < parser.lost_at))
    return term;
  clwrap_rewrite_undo (rewrite);
  if (depends_on_rewriting (rewrite->scope) || rewrite->scope->has_vectors || has_table (locals))
    clwrap_rewrite_refuse (rewrite, parser.lost_at,
                           "this is not how an expression goes on, or it is nested too deeply");
  return (ClwrapTerm){ .last = MAX (rewrite->pieces->len, 2) - 2 };
}
