/* Knows the types of OpenCL C's built-in functions and constants.  The functions are
 * overloaded and refuse arguments of mixed types, so those are converted. */
#include "primitives/builtins.h"

#include "primitives/conversions.h"
#include "primitives/literal.h"

/* What a function takes. */
typedef enum
{
  TAKES_FLOATS,  /* integers alone become double */
  TAKES_SINGLES, /* float and nothing else */
  TAKES_FLOAT_THEN_INT,
  TAKES_NUMBERS,
  TAKES_WORDS, /* integers of 32 bits and nothing else */
  TAKES_FIRST_TYPE,
  TAKES_CHOICE, /* two numbers, and a condition */
} Takes;

/* What it gives. */
typedef enum
{
  GIVES_SAME,
  GIVES_LANE,
  GIVES_INT,
  GIVES_TRUTH,
  GIVES_UNSIGNED,
} Gives;

/* Each name has a space on either side. */
static const struct
{
  Takes takes;
  Gives gives;
  const char *names;
} functions[] = {
  { TAKES_FLOATS, GIVES_SAME,
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos "
    "cosh cospi cross degrees erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod "
    "hypot lgamma log log10 log1p log2 logb mad maxmag minmag mix nextafter normalize pow powr "
    "radians remainder rint round rsqrt sign sin sinh sinpi smoothstep sqrt step tan tanh tanpi "
    "tgamma trunc " },
  { TAKES_FLOATS, GIVES_LANE, " distance dot length " },
  { TAKES_FLOATS, GIVES_INT, " ilogb " },
  { TAKES_FLOATS, GIVES_TRUTH,
    " isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan "
    "isnormal isnotequal isordered isunordered signbit " },
  { TAKES_SINGLES, GIVES_SAME, " fast_normalize " },
  { TAKES_SINGLES, GIVES_LANE, " fast_distance fast_length " },
  { TAKES_FLOAT_THEN_INT, GIVES_SAME, " ldexp pown rootn " },
  { TAKES_NUMBERS, GIVES_SAME,
    " add_sat bitselect clamp clz hadd mad_hi mad_sat max min mul_hi popcount rhadd "
    "sub_sat " },
  { TAKES_NUMBERS, GIVES_UNSIGNED, " abs_diff " },
  { TAKES_WORDS, GIVES_SAME, " mad24 mul24 " },
  { TAKES_FIRST_TYPE, GIVES_SAME, " rotate " },
  { TAKES_CHOICE, GIVES_SAME, " select " },
};

/* The precision modes' functions, and C's names for some of them. */
static const struct
{
  const char *name;
  const char *c_name;
  gboolean takes_reals;
  gboolean gives_real;
} complex_functions[] = {
  { "element_make", "CMPLX", TRUE, FALSE }, { "element_real", "creal", FALSE, TRUE },
  { "element_imag", "cimag", FALSE, TRUE }, { "element_abs", "cabs", FALSE, TRUE },
  { "element_arg", "carg", FALSE, TRUE },   { "element_norm", NULL, FALSE, TRUE },
  { "element_mul", NULL, FALSE, FALSE },    { "element_div", NULL, FALSE, FALSE },
  { "element_conj", "conj", FALSE, FALSE }, { "element_sqrt", "csqrt", FALSE, FALSE },
  { "element_exp", "cexp", FALSE, FALSE },  { "element_log", "clog", FALSE, FALSE },
};

/* The functions of lib/source/random.cl that take a seed and an index, less their prefix. */
static const struct
{
  const char *name;
  ClwrapType type;
} random_functions[] = {
  { "random_uchar", CLWRAP_UCHAR },
  { "random_ushort", CLWRAP_USHORT },
  { "random_uint", CLWRAP_UINT },
  { "random_ulong", CLWRAP_ULONG },
  { "random_uint4", CLWRAP_VECTOR (CLWRAP_UINT, 4) },
  { "random_uniform", CLWRAP_FLOAT },
  { "random_normal", CLWRAP_FLOAT },
  { "random_uniform_double", CLWRAP_DOUBLE },
  { "random_normal_double", CLWRAP_DOUBLE },
};

static const struct
{
  ClwrapType type;
  const char *names;
} constants[] = {
  { CLWRAP_INT, " true false CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX "
                "SHRT_MIN USHRT_MAX INT_MAX INT_MIN " },
  { CLWRAP_UINT, " UINT_MAX " },
  { CLWRAP_LONG, " LONG_MAX LONG_MIN " },
  { CLWRAP_ULONG, " ULONG_MAX " },
  { CLWRAP_FLOAT, " FLT_EPSILON FLT_MAX FLT_MIN HUGE_VALF INFINITY MAXFLOAT NAN " },
  { CLWRAP_DOUBLE, " DBL_EPSILON DBL_MAX DBL_MIN HUGE_VAL " },
};

static gboolean
is_listed (const char *list, const char *name, gsize length)
{
  g_autofree char *spaced = g_strdup_printf (" %.*s ", (int) length, name);

  return strstr (list, spaced) != NULL;
}

gboolean
clwrap_builtin_is_by_lane (const char *name, gboolean *depends_on_width)
{
  gsize length = strlen (name);

  for (gsize k = 0; k < G_N_ELEMENTS (functions) && !is_listed (" cross normalize ", name, length);
       k++)
    if ((functions[k].takes == TAKES_FLOATS || functions[k].takes == TAKES_NUMBERS)
        && functions[k].gives == GIVES_SAME && is_listed (functions[k].names, name, length))
      {
        *depends_on_width = functions[k].takes == TAKES_NUMBERS;
        return TRUE;
      }
  return FALSE;
}

ClwrapType
clwrap_builtin_constant (const ClwrapScope *scope, const char *name)
{
  for (gsize k = 0; k < G_N_ELEMENTS (constants); k++)
    if (is_listed (constants[k].names, name, strlen (name)))
      return constants[k].type;
  if (g_str_has_prefix (name, "M_") && !g_str_has_suffix (name, "_H"))
    return g_str_has_suffix (name, "_F") ? CLWRAP_FLOAT : clwrap_widest_float (scope->spec);
  return 0;
}

/* The type in which the arguments meet, or 0 if one is no real number or vector, or their lanes
 * differ.  Arguments of one type stay as they are. */
static ClwrapType
common_type_of (const ClwrapRewrite *rewrite, const ClwrapTerm *args, guint n_args)
{
  ClwrapType lane = 0, vector = 0;

  for (guint k = 0; k < n_args; k++)
    {
      ClwrapType type = clwrap_term_arithmetic_type (&args[k]), own = clwrap_type_lane (type);

      if (type == 0 || clwrap_type_is_complex (type)
          || (vector != 0 && clwrap_type_is_vector (type)
              && CLWRAP_TYPE_LANES (type) != CLWRAP_TYPE_LANES (vector)))
        return 0;
      vector = clwrap_type_is_vector (type) ? type : vector;
      lane = (lane == 0 || lane == own) && own != CLWRAP_BOOL
                 ? own
                 : clwrap_common_type (lane != 0 ? lane : own, own);
    }

  /* Vectors that the text itself makes from scalars keep OpenCL C's rules, as in release 1.0. */
  if (vector != 0 && !rewrite->scope->has_vectors)
    return vector;
  return clwrap_type_with_lanes (lane, CLWRAP_TYPE_LANES (vector));
}

/* Unsigned if an argument has that very type, whatever a wider one beside it has. */
static ClwrapType
choose_word_type (const ClwrapTerm *args, guint n_args)
{
  for (guint k = 0; k < n_args; k++)
    if (clwrap_type_lane (args[k].element.type) == CLWRAP_UINT)
      return CLWRAP_UINT;
  return CLWRAP_INT;
}

/* select() of vectors looks at the top bit of lanes that are as wide as its values'. */
static void
convert_to_mask (ClwrapRewrite *rewrite, ClwrapTerm *condition, ClwrapType values)
{
  ClwrapType own = condition->element.type, truth = clwrap_truth_type (own);
  g_autofree char *closing = g_strdup_printf (") < (%s) (0))", clwrap_type_get_name (truth));

  if (clwrap_type_is_vector (own) && CLWRAP_TYPE_SIZE (own) == CLWRAP_TYPE_SIZE (values))
    return;
  if (rewrite->scope->has_vectors)
    {
      if (clwrap_type_is_vector (own))
        clwrap_rewrite_wrap (rewrite, condition, closing, "(as_%s (", clwrap_type_get_name (truth));
      else
        clwrap_rewrite_wrap (rewrite, condition, ") != 0 ? -1 : 0)", "((");
      condition->element.type = truth;
    }
  clwrap_convert (rewrite, condition, clwrap_truth_type (values));
}

/* `lane` is the type that a C name such as sqrtf asks for, or 0. */
static ClwrapType
convert_arguments (ClwrapRewrite *rewrite, Takes takes, ClwrapType lane, ClwrapTerm *args,
                   guint n_args)
{
  guint n_deciding = takes == TAKES_FLOAT_THEN_INT || takes == TAKES_FIRST_TYPE ? 1
                     : takes == TAKES_CHOICE                                    ? 2
                                                                                : n_args;
  ClwrapType type = common_type_of (rewrite, args, MIN (n_deciding, n_args));
  guint lanes = CLWRAP_TYPE_LANES (common_type_of (rewrite, args, n_args));

  if (lanes == 0)
    return 0;
  if (takes == TAKES_SINGLES)
    lane = CLWRAP_FLOAT;
  else if (takes == TAKES_WORDS)
    lane = choose_word_type (args, n_args);
  else if (lane == 0 && (takes == TAKES_FLOATS || takes == TAKES_FLOAT_THEN_INT)
           && !clwrap_type_is_float (type))
    lane = clwrap_widest_float (rewrite->scope->spec);
  type = clwrap_type_with_lanes (lane != 0 ? lane : clwrap_type_lane (type), lanes);
  for (guint k = 0; k < n_args; k++)
    {
      if (k >= n_deciding && takes == TAKES_FLOAT_THEN_INT)
        clwrap_convert (rewrite, &args[k], clwrap_type_with_lanes (CLWRAP_INT, lanes));
      else if (k < n_deciding || takes != TAKES_CHOICE)
        clwrap_convert (rewrite, &args[k], type);
      else if (lanes == 1)
        clwrap_rewrite_wrap (
            rewrite, &args[k], ") != 0)", "(%s) ((",
            clwrap_type_get_name (clwrap_type_with_kind (type, CLWRAP_KIND_SIGNED)));
      else
        convert_to_mask (rewrite, &args[k], type);
    }
  return type;
}

static ClwrapType
result_type (Gives gives, ClwrapType type)
{
  switch (type != 0 ? gives : GIVES_SAME)
    {
    case GIVES_LANE:
      return clwrap_type_lane (type);
    case GIVES_INT:
      return clwrap_type_with_lanes (CLWRAP_INT, CLWRAP_TYPE_LANES (type));
    case GIVES_TRUTH:
      return clwrap_truth_type (type);
    case GIVES_UNSIGNED:
      return clwrap_type_with_kind (type, CLWRAP_KIND_UNSIGNED);
    default:
      return type;
    }
}

static gboolean
has_minus (const ClwrapRewrite *rewrite, const ClwrapTerm *term)
{
  for (guint k = term->first; k <= term->last; k++)
    if (g_str_equal (clwrap_rewrite_piece (rewrite, k)->token.punctuator, "-"))
      return TRUE;
  return FALSE;
}

/* OpenCL C's abs() gives an unsigned type, which would make `abs (a) - 1` huge.  Where it is the
 * whole text it stays so, since only then is the magnitude of the least integer right.  It also
 * takes unsigned types, whereas C's makes an unsigned difference signed. */
static ClwrapType
call_abs (ClwrapRewrite *rewrite, const ClwrapTerm *call, ClwrapTerm *arg)
{
  ClwrapType type = common_type_of (rewrite, arg, 1);
  gboolean is_whole_text = call->first == 0 && call->last + 2 >= rewrite->pieces->len;
  gboolean follows_c = rewrite->scope->has_vectors || clwrap_type_is_real (type);
  ClwrapTerm whole = *call;

  /* With no helpers, release 1.0 ran such a text. */
  if (type == 0 && !is_whole_text && rewrite->scope->spec->n_helpers > 0)
    clwrap_rewrite_refuse (
        rewrite, arg->first,
        "abs() needs to know this type; check its names, or give it a cast such as (int)");
  if (type == 0)
    return 0;
  if (clwrap_type_is_float (type))
    clwrap_rewrite_refuse (rewrite, call->first, "abs() is for integers; write fabs()");
  else if (follows_c && CLWRAP_TYPE_SIZE (clwrap_type_lane (type)) >= sizeof (gint32)
           && has_minus (rewrite, arg))
    type = clwrap_type_with_kind (type, CLWRAP_KIND_SIGNED);
  clwrap_convert (rewrite, arg, type);
  whole.element.type = clwrap_type_with_kind (type, CLWRAP_KIND_UNSIGNED);
  if (clwrap_type_is_signed (type) && !is_whole_text && follows_c)
    clwrap_convert (rewrite, &whole,
                    clwrap_type_with_lanes (clwrap_promoted_type (clwrap_type_lane (type)),
                                            CLWRAP_TYPE_LANES (type)));
  return whole.element.type;
}

/* A C name may end in the f of its float version. */
static gboolean
is_c_name (const char *name, const char *c_name)
{
  return c_name != NULL && g_str_has_prefix (name, c_name)
         && (name[strlen (c_name)] == '\0'
             || g_ascii_strcasecmp (name + strlen (c_name), "f") == 0);
}

static ClwrapType
call_complex (ClwrapRewrite *rewrite, gsize index, guint piece, ClwrapTerm *args, guint n_args)
{
  const ClwrapScope *scope = rewrite->scope;
  ClwrapType complex = clwrap_scope_complex_type (scope);

  clwrap_rewrite_replace (rewrite, piece, "%s", complex_functions[index].name);
  for (guint k = 0; k < n_args; k++)
    clwrap_convert_for_assignment (
        rewrite, &args[k],
        clwrap_element_of_type (complex_functions[index].takes_reals ? scope->real : complex),
        "the function takes");
  if (complex_functions[index].gives_real)
    return scope->real;
  return scope->has_complex ? complex : clwrap_type_as_opencl (complex);
}

static ClwrapType
call_random (ClwrapRewrite *rewrite, gsize index, guint piece, const ClwrapTerm *args, guint n_args)
{
  const char *name = random_functions[index].name;
  gboolean takes_integers = n_args == 2;

  for (guint k = 0; k < n_args; k++)
    takes_integers = takes_integers && !clwrap_type_is_float (args[k].element.type);
  if (!takes_integers)
    clwrap_rewrite_refuse (rewrite, piece, "%s() takes two integers, a seed and an index", name);
  if (random_functions[index].type == CLWRAP_DOUBLE && !rewrite->scope->spec->has_fp64)
    clwrap_rewrite_refuse (rewrite, piece, "%s() needs fp64, which the device lacks", name);
  clwrap_rewrite_replace (rewrite, piece, "clwrap_%s", name);
  return random_functions[index].type;
}

/* The type in a name such as convert_uchar4_sat or as_float, or 0. */
static ClwrapType
named_type (const char *name)
{
  g_auto (GStrv) words = g_strsplit (name, "_", 3);
  ClwrapType type =
      words[1] != NULL && (g_str_equal (words[0], "convert") || g_str_equal (words[0], "as"))
          ? clwrap_type_from_name (words[1])
          : 0;

  return clwrap_type_is_half (type) ? 0 : type;
}

static gboolean
has_complex_argument (const ClwrapTerm *args, guint n_args)
{
  for (guint k = 0; k < n_args; k++)
    if (clwrap_type_is_complex (args[k].element.type))
      return TRUE;
  return FALSE;
}

ClwrapType
clwrap_builtin_call (ClwrapRewrite *rewrite, const char *name, const ClwrapTerm *call,
                     ClwrapTerm *args, guint n_args)
{
  gsize length = strlen (name);

  for (gsize k = 0; rewrite->scope->has_precision_mode && k < G_N_ELEMENTS (complex_functions); k++)
    if (g_str_equal (name, complex_functions[k].name)
        || is_c_name (name, complex_functions[k].c_name))
      return call_complex (rewrite, k, call->first, args, n_args);
  for (gsize k = 0; k < G_N_ELEMENTS (random_functions); k++)
    if (g_str_equal (name + (g_str_has_prefix (name, "clwrap_") ? strlen ("clwrap_") : 0),
                     random_functions[k].name))
      return call_random (rewrite, k, call->first, args, n_args);
  if (named_type (name) != 0)
    return named_type (name);
  if (has_complex_argument (args, n_args))
    clwrap_rewrite_refuse (
        rewrite, call->first,
        "%s() takes no complex number; see element_abs(), element_sqrt() and their kin", name);
  if (n_args == 1 && is_listed (" abs labs llabs ", name, length))
    {
      clwrap_rewrite_replace (rewrite, call->first, "abs");
      if (*name == 'l' && clwrap_type_is_real (clwrap_term_arithmetic_type (args)))
        clwrap_convert (rewrite, args, CLWRAP_LONG);
      return call_abs (rewrite, call, args);
    }
  if (is_listed (" any all ", name, length))
    return CLWRAP_INT;
  if (g_str_has_prefix (name, "native_") || g_str_has_prefix (name, "half_"))
    return convert_arguments (rewrite, TAKES_SINGLES, 0, args, n_args);
  for (gsize k = 0; k < G_N_ELEMENTS (functions); k++)
    {
      Takes takes = functions[k].takes;
      gboolean is_single = (takes == TAKES_FLOATS || takes == TAKES_FLOAT_THEN_INT)
                           && name[length - 1] == 'f'
                           && is_listed (functions[k].names, name, length - 1);

      if (is_single)
        clwrap_rewrite_replace (rewrite, call->first, "%.*s", (int) length - 1, name);
      if (is_single || is_listed (functions[k].names, name, length))
        return result_type (
            functions[k].gives,
            convert_arguments (rewrite, takes, is_single ? CLWRAP_FLOAT : 0, args, n_args));
    }
  return 0;
}
