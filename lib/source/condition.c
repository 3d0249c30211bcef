/* The arithmetic of #if.  Whatever compilers could see differently gives "maybe": overflow,
 * character constants, and negative values beside unsigned ones. */
#include "source/condition.h"

#include "source/lexer.h"

#define MAX_DEPTH 64

typedef struct
{
  const char *p;
  guint depth;
  gboolean doubt;
  gboolean met_unsigned;
  gboolean met_negative;
} Parser;

typedef enum
{
  OR,
  AND,
  BIT_OR,
  BIT_XOR,
  BIT_AND,
  EQ,
  NE,
  LT,
  GT,
  LE,
  GE,
  SHL,
  SHR,
  ADD,
  SUB,
  MUL,
  DIV,
  MOD,
  N_OPERATORS
} Operator;

static const struct
{
  const char *text;
  guint precedence;
} operators[N_OPERATORS] = {
  [OR] = { "||", 1 },     [AND] = { "&&", 2 }, [BIT_OR] = { "|", 3 }, [BIT_XOR] = { "^", 4 },
  [BIT_AND] = { "&", 5 }, [EQ] = { "==", 6 },  [NE] = { "!=", 6 },    [LT] = { "<", 7 },
  [GT] = { ">", 7 },      [LE] = { "<=", 7 },  [GE] = { ">=", 7 },    [SHL] = { "<<", 8 },
  [SHR] = { ">>", 8 },    [ADD] = { "+", 9 },  [SUB] = { "-", 9 },    [MUL] = { "*", 10 },
  [DIV] = { "/", 10 },    [MOD] = { "%", 10 },
};

static gboolean
take (Parser *parser, const char *token)
{
  gsize length = strlen (token);

  if (parser->doubt || strncmp (parser->p, token, length) != 0
      || clwrap_token_length (parser->p) != length)
    return FALSE;
  parser->p = clwrap_skip_space (parser->p + length);
  return TRUE;
}

static gint64
give_up (Parser *parser)
{
  parser->doubt = TRUE;
  return 0;
}

static gint64
apply (Parser *parser, Operator op, gint64 a, gint64 b)
{
  gint64 result = 0;

  switch (op)
    {
    case OR:
      return a || b;
    case AND:
      return a && b;
    case BIT_OR:
      return a | b;
    case BIT_XOR:
      return a ^ b;
    case BIT_AND:
      return a & b;
    case EQ:
      return a == b;
    case NE:
      return a != b;
    case LT:
      return a < b;
    case GT:
      return a > b;
    case LE:
      return a <= b;
    case GE:
      return a >= b;
    case SHL:
      return b < 0 || b > 62 || __builtin_mul_overflow (a, (gint64) 1 << b, &result)
                 ? give_up (parser)
                 : result;
    case SHR:
      return a < 0 || b < 0 || b > 62 ? give_up (parser) : a >> b;
    case ADD:
      return __builtin_add_overflow (a, b, &result) ? give_up (parser) : result;
    case SUB:
      return __builtin_sub_overflow (a, b, &result) ? give_up (parser) : result;
    case MUL:
      return __builtin_mul_overflow (a, b, &result) ? give_up (parser) : result;
    default:
      return b == 0 || a == G_MININT64 ? give_up (parser) : op == DIV ? a / b : a % b;
    }
}

static gint64
read_word (Parser *parser)
{
  const char *start = parser->p, *end = start + clwrap_token_length (start);
  char *suffix;
  guint64 value;

  parser->p = clwrap_skip_space (end);
  /* No macro, or it would have been replaced.  Whether `true` is 1 depends on the compiler. */
  if (clwrap_identifier_length (start) > 0)
    return clwrap_skip_word (start, "true") != NULL ? give_up (parser) : 0;
  if (!g_ascii_isdigit (*start))
    return give_up (parser);
  value = g_ascii_strtoull (start, &suffix, 0);
  parser->met_unsigned |= strspn (suffix, "lL") != strspn (suffix, "uUlL");
  return value > G_MAXINT64 || suffix + strspn (suffix, "uUlL") != end ? give_up (parser)
                                                                       : (gint64) value;
}

static gint64 read_conditional (Parser *parser);

static gint64
read_operand (Parser *parser)
{
  gint64 value;

  if (++parser->depth > MAX_DEPTH)
    value = give_up (parser);
  else if (take (parser, "!"))
    value = !read_operand (parser);
  else if (take (parser, "~"))
    value = ~read_operand (parser);
  else if (take (parser, "-"))
    value = apply (parser, SUB, 0, read_operand (parser));
  else if (take (parser, "+"))
    value = read_operand (parser);
  else if (take (parser, "("))
    {
      value = read_conditional (parser);
      parser->doubt |= !take (parser, ")");
    }
  else
    value = read_word (parser);
  parser->depth--;
  parser->met_negative |= value < 0;
  return value;
}

static gint64
read_binary (Parser *parser, guint precedence)
{
  gint64 value = read_operand (parser);

  for (guint op = 0; op < N_OPERATORS;)
    if (operators[op].precedence >= precedence && take (parser, operators[op].text))
      {
        value = apply (parser, (Operator) op, value,
                       read_binary (parser, operators[op].precedence + 1));
        parser->met_negative |= value < 0;
        op = 0;
      }
    else
      op++;
  return value;
}

static gint64
read_conditional (Parser *parser)
{
  gint64 value = read_binary (parser, 1), yes, no;

  if (!take (parser, "?"))
    return value;
  parser->depth++;
  yes = read_conditional (parser);
  no = take (parser, ":") ? read_conditional (parser) : give_up (parser);
  parser->depth--;
  return value ? yes : no;
}

ClwrapTruth
clwrap_condition_evaluate (const char *text)
{
  Parser parser = { .p = clwrap_skip_space (text) };
  gint64 value = read_conditional (&parser);

  if (parser.doubt || *parser.p != '\0' || (parser.met_unsigned && parser.met_negative))
    return CLWRAP_MAYBE;
  return value != 0 ? CLWRAP_YES : CLWRAP_NO;
}
