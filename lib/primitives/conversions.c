/* Gives each operator of an expression its type.  Scalars mean the same in C and OpenCL C, and are
 * left alone.  A vector's lanes are converted as scalars would be, and complex numbers get C's
 * arithmetic. */
#include "primitives/conversions.h"

ClwrapType
clwrap_promoted_type (ClwrapType type)
{
  return !clwrap_type_is_float (type) && CLWRAP_TYPE_SIZE (type) < 4 ? CLWRAP_INT : type;
}

ClwrapType
clwrap_common_type (ClwrapType a, ClwrapType b)
{
  a = clwrap_promoted_type (a);
  b = clwrap_promoted_type (b);
  if (clwrap_type_is_float (a) != clwrap_type_is_float (b))
    return clwrap_type_is_float (a) ? a : b;
  if (CLWRAP_TYPE_SIZE (a) != CLWRAP_TYPE_SIZE (b))
    return CLWRAP_TYPE_SIZE (a) > CLWRAP_TYPE_SIZE (b) ? a : b;
  return clwrap_type_is_signed (a) ? b : a;
}

ClwrapType
clwrap_truth_type (ClwrapType type)
{
  return clwrap_type_is_vector (type) ? clwrap_type_with_kind (type, CLWRAP_KIND_SIGNED)
                                      : CLWRAP_INT;
}

ClwrapType
clwrap_term_arithmetic_type (const ClwrapTerm *term)
{
  return term->dimensions > 0 || clwrap_type_is_struct (term->element.type) ? 0
                                                                            : term->element.type;
}

static const char *
name_in_opencl (ClwrapType type)
{
  return clwrap_element_value_name (clwrap_element_of_type (type));
}

/* Makes a scalar of a term that is complex, which is true unless it is zero. */
static void
convert_complex_to_truth (ClwrapRewrite *rewrite, ClwrapTerm *term)
{
  g_autofree char *closing =
      g_strdup_printf (") != (%s) (0))", name_in_opencl (term->element.type));

  clwrap_rewrite_wrap (rewrite, term, closing, "any ((");
  term->element.type = CLWRAP_INT;
}

void
clwrap_convert (ClwrapRewrite *rewrite, ClwrapTerm *term, ClwrapType type)
{
  ClwrapType from = term->element.type;
  const char *name = name_in_opencl (type), *lane = name_in_opencl (clwrap_type_lane (type));

  if (from == type)
    return;
  if (clwrap_type_is_complex (from) && type == CLWRAP_BOOL)
    convert_complex_to_truth (rewrite, term);
  else if (clwrap_type_is_real (type))
    clwrap_rewrite_wrap (rewrite, term, clwrap_type_is_complex (from) ? ").x)" : "))", "((%s) (",
                         name);
  else if (clwrap_type_is_real (from))
    clwrap_rewrite_wrap (rewrite, term, clwrap_type_is_complex (type) ? "), 0))" : ")))",
                         "((%s) ((%s) (", name, lane);
  else if (CLWRAP_TYPE_LANES (from) == 3 && CLWRAP_TYPE_LANES (type) == 4)
    clwrap_rewrite_wrap (rewrite, term, "), 0))", "((%s) (convert_%s3 (", name, lane);
  else if (clwrap_type_lane (from) != clwrap_type_lane (type))
    clwrap_rewrite_wrap (rewrite, term, ")", " convert_%s (", name);
  term->element.type = type;
}

static void
refuse_unknown (ClwrapRewrite *rewrite, const ClwrapTerm *term)
{
  clwrap_rewrite_refuse (rewrite, term->first,
                         "it is not plain whether this is real or complex; check its names, or "
                         "give it a cast such as (real) or (element)");
}

void
clwrap_convert_for_assignment (ClwrapRewrite *rewrite, ClwrapTerm *term, ClwrapElement element,
                               const char *what)
{
  ClwrapElement value = clwrap_element_as_value (element);

  if (term->element.type == 0 || term->dimensions > 0)
    {
      if (clwrap_type_is_complex (element.type))
        refuse_unknown (rewrite, term);
    }
  else if (!clwrap_element_converts (term->element, value))
    clwrap_rewrite_refuse (rewrite, term->first, "it gives %s, but %s %s",
                           clwrap_element_name (term->element), what,
                           clwrap_element_name (element));
  else if (!clwrap_type_is_real (term->element.type) || !clwrap_type_is_real (value.type))
    clwrap_convert (rewrite, term, value.type);
}

static ClwrapTerm
span (guint first, guint last, ClwrapType type)
{
  return (ClwrapTerm){ first, last, { type, NULL }, 0 };
}

static gboolean
is_one_of (const char *symbol, const char *list)
{
  g_autofree char *spaced = g_strconcat (" ", symbol, " ", NULL);

  return strstr (list, spaced) != NULL;
}

ClwrapTerm
clwrap_apply_unary (ClwrapRewrite *rewrite, guint piece, ClwrapTerm operand)
{
  char symbol = clwrap_rewrite_piece (rewrite, piece)->token.punctuator[0];
  ClwrapType type = clwrap_term_arithmetic_type (&operand);

  if (type == 0 || symbol == '*' || symbol == '&')
    return span (piece, operand.last, 0);
  if (clwrap_type_is_complex (type))
    {
      if (symbol == '!')
        convert_complex_to_truth (rewrite, &operand);
      return span (piece, operand.last, operand.element.type);
    }
  if (symbol == '!')
    return span (piece, operand.last, clwrap_truth_type (type));
  if (clwrap_type_is_real (type))
    return span (piece, operand.last, clwrap_promoted_type (type));
  if (rewrite->scope->has_vectors)
    clwrap_convert (
        rewrite, &operand,
        CLWRAP_VECTOR (clwrap_promoted_type (clwrap_type_lane (type)), CLWRAP_TYPE_LANES (type)));
  return span (piece, operand.last, operand.element.type);
}

/* Whether a term can stand beside a complex one.  A vector of two counts as complex there. */
static gboolean
check_beside_complex (ClwrapRewrite *rewrite, const ClwrapTerm *term)
{
  ClwrapType type = clwrap_term_arithmetic_type (term);

  if (term->element.type == 0)
    refuse_unknown (rewrite, term);
  else if (type == 0 || CLWRAP_TYPE_LANES (type) > 2)
    clwrap_rewrite_refuse (rewrite, term->first, "%s does not go with a complex number",
                           clwrap_element_name (term->element));
  return rewrite->mistake == NULL;
}

static ClwrapTerm
apply_complex_binary (ClwrapRewrite *rewrite, ClwrapTerm left, guint piece, ClwrapTerm right)
{
  const char *symbol = clwrap_rewrite_piece (rewrite, piece)->token.punctuator;
  ClwrapType complex = clwrap_scope_complex_type (rewrite->scope), real = rewrite->scope->real;
  gboolean multiplies = g_str_equal (symbol, "*"), divides = g_str_equal (symbol, "/");
  ClwrapTerm whole = span (left.first, right.last, complex);

  if (is_one_of (symbol, " && || "))
    {
      if (clwrap_type_is_complex (left.element.type))
        convert_complex_to_truth (rewrite, &left);
      if (clwrap_type_is_complex (right.element.type))
        convert_complex_to_truth (rewrite, &right);
      return span (left.first, right.last, CLWRAP_INT);
    }
  if (!is_one_of (symbol, " + - * / == != "))
    clwrap_rewrite_refuse (rewrite, piece, "complex numbers have no operator %s", symbol);
  if (!check_beside_complex (rewrite, &left) || !check_beside_complex (rewrite, &right))
    return whole;

  /* A real factor or divisor scales both parts. */
  clwrap_convert (rewrite, &left,
                  multiplies && clwrap_type_is_real (left.element.type) ? real : complex);
  clwrap_convert (rewrite, &right,
                  (multiplies || divides) && clwrap_type_is_real (right.element.type) ? real
                                                                                      : complex);
  if ((multiplies || divides) && left.element.type == right.element.type)
    {
      clwrap_rewrite_replace (rewrite, piece, ",");
      clwrap_rewrite_wrap (rewrite, &whole, ")", " element_%s (", multiplies ? "mul" : "div");
    }
  else if (is_one_of (symbol, " == != "))
    {
      clwrap_rewrite_wrap (rewrite, &whole, ")", " %s (", *symbol == '=' ? "all" : "any");
      whole.element.type = CLWRAP_INT;
    }
  return whole;
}

/* The vector in which two terms meet, or 0 if their lanes differ.  Without `promotes`, equal types
 * stay as they are. */
static ClwrapType
common_vector (ClwrapType a, ClwrapType b, gboolean promotes)
{
  guint lanes = MAX (CLWRAP_TYPE_LANES (a), CLWRAP_TYPE_LANES (b));
  ClwrapType lane = clwrap_type_lane (a), other = clwrap_type_lane (b);

  if (clwrap_type_is_vector (a) && clwrap_type_is_vector (b)
      && CLWRAP_TYPE_LANES (a) != CLWRAP_TYPE_LANES (b))
    return 0;
  return clwrap_type_with_lanes (
      lane == other && !promotes && lane != CLWRAP_BOOL ? lane : clwrap_common_type (lane, other),
      lanes);
}

/* Vectors that the text itself makes from scalars keep OpenCL C's rules, as in release 1.0. */
static ClwrapType
convert_vectors (ClwrapRewrite *rewrite, ClwrapTerm *left, const char *symbol, ClwrapTerm *right)
{
  ClwrapType a = left->element.type, b = right->element.type;
  ClwrapType type = common_vector (a, b, is_one_of (symbol, " + - * / % "));

  if (!rewrite->scope->has_vectors)
    return clwrap_type_is_vector (a) ? a : b;
  if (type == 0)
    return 0;
  if (is_one_of (symbol, " << >> "))
    type = CLWRAP_VECTOR (clwrap_promoted_type (clwrap_type_lane (a)), CLWRAP_TYPE_LANES (type));
  clwrap_convert (rewrite, left, type);
  clwrap_convert (rewrite, right, type);
  return type;
}

ClwrapTerm
clwrap_apply_binary (ClwrapRewrite *rewrite, ClwrapTerm left, guint piece, ClwrapTerm right)
{
  const char *symbol = clwrap_rewrite_piece (rewrite, piece)->token.punctuator;
  ClwrapType a = clwrap_term_arithmetic_type (&left), b = clwrap_term_arithmetic_type (&right),
             type;

  if (clwrap_type_is_complex (a) || clwrap_type_is_complex (b))
    return apply_complex_binary (rewrite, left, piece, right);
  if (a == 0 || b == 0)
    type = 0;
  else if (clwrap_type_is_vector (a) || clwrap_type_is_vector (b))
    type = convert_vectors (rewrite, &left, symbol, &right);
  else
    type = is_one_of (symbol, " << >> ") ? clwrap_promoted_type (a) : clwrap_common_type (a, b);
  if (type != 0 && is_one_of (symbol, " < > <= >= == != && || "))
    type = clwrap_truth_type (type);
  return span (left.first, right.last, type);
}

/* OpenCL C takes no floating condition, and of a vector's lanes only the top bits. */
static void
convert_condition (ClwrapRewrite *rewrite, ClwrapTerm *condition, ClwrapType result)
{
  ClwrapType type = clwrap_term_arithmetic_type (condition);

  if (clwrap_type_is_complex (type))
    convert_complex_to_truth (rewrite, condition);
  else if (clwrap_type_is_real (type) && clwrap_type_is_float (type))
    clwrap_rewrite_wrap (rewrite, condition, ") != 0)", "((");
  else if (clwrap_type_is_vector (type) && rewrite->scope->has_vectors)
    {
      g_autofree char *closing = g_strdup_printf (") != (%s) (0))", name_in_opencl (type));

      clwrap_rewrite_wrap (rewrite, condition, closing, "((");
      condition->element.type = clwrap_truth_type (type);
      if (CLWRAP_TYPE_LANES (result) == CLWRAP_TYPE_LANES (type))
        clwrap_convert (rewrite, condition, clwrap_truth_type (result));
    }
}

/* The type of both branches, or 0. */
static ClwrapType
convert_branches (ClwrapRewrite *rewrite, ClwrapType condition, ClwrapTerm *yes, ClwrapTerm *no)
{
  ClwrapType a = clwrap_term_arithmetic_type (yes), b = clwrap_term_arithmetic_type (no), type;

  if (clwrap_type_is_complex (a) || clwrap_type_is_complex (b))
    type = check_beside_complex (rewrite, yes) && check_beside_complex (rewrite, no)
               ? clwrap_scope_complex_type (rewrite->scope)
               : 0;
  else if (a == 0 || b == 0 || condition == 0)
    return 0;
  else if (!clwrap_type_is_vector (condition) && clwrap_type_is_real (a) && clwrap_type_is_real (b))
    return clwrap_common_type (a, b);
  else if (!rewrite->scope->has_vectors)
    return clwrap_type_is_vector (a) ? a : clwrap_type_is_vector (b) ? b : 0;
  else if ((type = common_vector (a, b, FALSE)) != 0 && !clwrap_type_is_vector (type))
    type = CLWRAP_VECTOR (type, CLWRAP_TYPE_LANES (condition));
  if (type != 0)
    {
      clwrap_convert (rewrite, yes, type);
      clwrap_convert (rewrite, no, type);
    }
  return type;
}

ClwrapTerm
clwrap_apply_conditional (ClwrapRewrite *rewrite, ClwrapTerm condition, ClwrapTerm yes,
                          ClwrapTerm no)
{
  ClwrapTerm whole =
      span (condition.first, no.last,
            convert_branches (rewrite, clwrap_term_arithmetic_type (&condition), &yes, &no));

  convert_condition (rewrite, &condition, whole.element.type);
  if (clwrap_type_is_struct (yes.element.type) && yes.dimensions == 0)
    whole.element = yes.element;
  return whole;
}
