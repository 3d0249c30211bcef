/* Replaces macros as a preprocessor does.  It gives up on what it does not model: unknown macros,
 * variable arguments, and quotes inside a # operand.  It sees only text. */
#include "source/expansion.h"

#include "source/lexer.h"

/* Bytes of macro text read for one expansion, and the depth of macro calls in arguments. */
#define MAX_COST (1 << 16)
#define MAX_DEPTH 32

typedef struct
{
  const char *text;   /* as it is spelt; NULL in the mark that follows a macro's replacement */
  const char *name;   /* of an identifier or of the mark's macro, or NULL */
  char punctuator[4]; /* as in ClwrapToken */
  gboolean spaced;    /* a space comes before it */
  gboolean spent;     /* met inside its own replacement, so never to be expanded */
} Token;

typedef struct
{
  ClwrapMacros *macros;
  GStringChunk *strings;
  GHashTable *active; /* the names of the macros being replaced */
  ClwrapMacroUse use;
  gssize budget;
} Expansion;

#define TOKEN(tokens, index) (&g_array_index (tokens, Token, index))

static GArray *
tokens_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Token));
}

static gboolean
spend (Expansion *expansion, gsize cost)
{
  return (expansion->budget -= (gssize) cost) >= 0;
}

static gboolean
is (const Token *token, const char *punctuator)
{
  return strcmp (token->punctuator, punctuator) == 0;
}

/* The token that starts at text. */
static Token
read_token (Expansion *expansion, const char *text)
{
  ClwrapToken read = clwrap_token_at (text);
  Token token = { .text = g_string_chunk_insert_len (expansion->strings, text, read.end - text) };

  memcpy (token.punctuator, read.punctuator, sizeof token.punctuator);
  if (read.kind == CLWRAP_TOKEN_IDENTIFIER)
    {
      g_autofree char *name = read.escaped ? clwrap_identifier_dup (text) : NULL;

      token.name = name != NULL ? g_string_chunk_insert (expansion->strings, name) : token.text;
    }
  return token;
}

static GArray *
tokenize (Expansion *expansion, const char *text)
{
  GArray *tokens;

  if (!spend (expansion, strnlen (text, MAX_COST) + 1))
    return NULL;
  tokens = tokens_new ();
  for (const char *start; *(start = clwrap_skip_space (text)) != '\0';)
    {
      Token token = read_token (expansion, start);

      token.spaced = start != text;
      g_array_append_val (tokens, token);
      text = start + strlen (token.text);
    }
  return tokens;
}

static char *
spell (GArray *tokens, gboolean always_spaced)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < tokens->len; i++)
    {
      if (i > 0 && (always_spaced || TOKEN (tokens, i)->spaced))
        g_string_append_c (text, ' ');
      g_string_append (text, TOKEN (tokens, i)->text);
    }
  return g_string_free (text, FALSE);
}

/* The tokens still to be read are a stack, so that a replacement can be put in front of them. */
static void
push (GArray *stack, GArray *tokens)
{
  for (guint i = tokens->len; i-- > 0;)
    g_array_append_vals (stack, TOKEN (tokens, i), 1);
}

static const Token *
peek (Expansion *expansion, GArray *stack)
{
  for (; stack->len > 0; g_array_set_size (stack, stack->len - 1))
    {
      const Token *top = TOKEN (stack, stack->len - 1);

      if (top->text != NULL)
        return top;
      g_hash_table_remove (expansion->active, top->name);
    }
  return NULL;
}

static gboolean
pop (Expansion *expansion, GArray *stack, Token *token)
{
  const Token *top = peek (expansion, stack);

  if (top == NULL)
    return FALSE;
  *token = *top;
  g_array_set_size (stack, stack->len - 1);
  return TRUE;
}

static gboolean
pop_if (Expansion *expansion, GArray *stack, const char *punctuator)
{
  const Token *top = peek (expansion, stack);
  Token token;

  return top != NULL && is (top, punctuator) && pop (expansion, stack, &token);
}

static gboolean
is_being_replaced (const Expansion *expansion, const Token *token)
{
  return token->name != NULL && g_hash_table_contains (expansion->active, token->name);
}

/* Reads the arguments of a call, after its parenthesis, into a table by parameter name.  Removes
 * the parameter list from body. */
static gboolean
bind_arguments (Expansion *expansion, GArray *stack, GArray *body, GHashTable *arguments)
{
  if (body->len >= 2 && is (TOKEN (body, 1), ")"))
    return g_array_remove_range (body, 0, 2) != NULL && pop_if (expansion, stack, ")");
  for (guint i = 1; i + 1 < body->len && TOKEN (body, i)->name != NULL; i += 2)
    {
      GArray *argument = tokens_new ();
      guint depth = 0;
      Token token;

      g_hash_table_insert (arguments, (gpointer) TOKEN (body, i)->name, argument);
      for (;;)
        {
          if (!pop (expansion, stack, &token))
            return FALSE;
          if (depth == 0 && (*token.text == ',' || *token.text == ')'))
            break;
          token.spent |= is_being_replaced (expansion, &token);
          depth += *token.text == '(';
          depth -= *token.text == ')';
          g_array_append_val (argument, token);
        }
      /* This refuses a wrong number of arguments, and a variable one. */
      if (!g_str_equal (token.text, TOKEN (body, i + 1)->text))
        return FALSE;
      if (*token.text == ')')
        return g_array_remove_range (body, 0, i + 2) != NULL;
    }
  return FALSE;
}

static gboolean expand (Expansion *expansion, GArray *input, GArray *output, guint depth);

/* Appends piece to result, joining the tokens where they meet if asked to. */
static gboolean
append_piece (Expansion *expansion, GArray *result, GArray *piece, gboolean paste)
{
  guint first = 0;

  for (guint i = 0; i < piece->len; i++)
    if (!spend (expansion, strlen (TOKEN (piece, i)->text)))
      return FALSE;
  if (paste && piece->len > 0)
    {
      Token *last = TOKEN (result, result->len - 1);
      g_autofree char *joined = g_strconcat (last->text, TOKEN (piece, first++)->text, NULL);
      gboolean spaced = last->spaced;

      *last = read_token (expansion, joined);
      last->spaced = spaced;
      if (!g_str_equal (last->text, joined) || !spend (expansion, strlen (joined)))
        return FALSE;
    }
  if (first < piece->len)
    g_array_append_vals (result, TOKEN (piece, first), piece->len - first);
  return TRUE;
}

static GArray *
argument_for (GHashTable *arguments, const Token *token)
{
  return token->name != NULL ? g_hash_table_lookup (arguments, token->name) : NULL;
}

static gboolean
stringify (Expansion *expansion, GArray *argument, GArray *piece)
{
  g_autofree char *text = spell (argument, FALSE);
  g_autofree char *literal = g_strdup_printf ("\"%s\"", text);
  Token token = read_token (expansion, literal);

  g_array_append_val (piece, token);
  return strpbrk (text, "\"\\") == NULL;
}

/* Fills result with a macro's body and its arguments.  *space_after tells of a space before an
 * empty argument at the end, which the token after the macro gets. */
static gboolean
substitute (Expansion *expansion, GArray *body, GHashTable *arguments, GArray *result,
            gboolean *space_after, guint depth)
{
  static const Token none = { 0 };
  guint operand_start = 0; /* where the left operand of a ## would begin in result */
  gboolean paste = FALSE;

  for (guint i = 0; i < body->len; i++)
    {
      const Token *token = TOKEN (body, i), *next = i + 1 < body->len ? token + 1 : &none;
      GArray *argument = argument_for (arguments, token);
      g_autoptr (GArray) piece = tokens_new ();

      if (is (token, "##"))
        {
          paste = TRUE;
          continue;
        }
      *space_after |= i > 0 && !paste && token->spaced;
      if (is (token, "#") && argument_for (arguments, next) != NULL)
        {
          if (!stringify (expansion, argument_for (arguments, TOKEN (body, ++i)), piece))
            return FALSE;
        }
      else if (argument == NULL)
        g_array_append_vals (piece, token, 1);
      else if (paste || is (next, "##"))
        g_array_append_vals (piece, argument->data, argument->len);
      else if (!expand (expansion, argument, piece, depth + 1))
        return FALSE;

      if (piece->len > 0)
        {
          TOKEN (piece, 0)->spaced = *space_after;
          *space_after = FALSE;
        }
      if (!paste)
        operand_start = result->len;
      if (!append_piece (expansion, result, piece, paste && result->len > operand_start))
        return FALSE;
      paste = FALSE;
    }
  return TRUE;
}

static gboolean
replace (Expansion *expansion, const ClwrapMacro *macro, const Token *name, GArray *stack,
         guint depth)
{
  g_autoptr (GHashTable) arguments =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GArray) body = tokenize (expansion, macro->tail);
  g_autoptr (GArray) result = tokens_new ();
  gboolean space_after = name->spaced;
  guint next;

  if (body == NULL || (*macro->tail == '(' && !bind_arguments (expansion, stack, body, arguments))
      || !substitute (expansion, body, arguments, result, &space_after, depth))
    return FALSE;
  for (next = stack->len; next > 0 && TOKEN (stack, next - 1)->text == NULL;)
    next--;
  if (next > 0)
    TOKEN (stack, next - 1)->spaced |= space_after;
  g_hash_table_add (expansion->active, (gpointer) name->name);
  g_array_append_vals (stack, &(Token){ .name = name->name }, 1);
  push (stack, result);
  return TRUE;
}

static gboolean
answer_defined (Expansion *expansion, GArray *stack, Token *token, guint depth)
{
  gboolean parenthesis = pop_if (expansion, stack, "(");
  ClwrapTruth truth;

  if (!pop (expansion, stack, token) || (parenthesis && !pop_if (expansion, stack, ")")))
    return FALSE;
  truth = clwrap_macros_is_defined (expansion->macros, token->text, CLWRAP_IN_CONDITION);
  *token = (Token){ .text = truth == CLWRAP_YES ? "1" : "0" };
  /* In a macro's argument, the operand is replaced before `defined` sees it. */
  return truth == CLWRAP_NO || (truth == CLWRAP_YES && depth == 0);
}

static gboolean
expand (Expansion *expansion, GArray *input, GArray *output, guint depth)
{
  g_autoptr (GArray) stack = tokens_new ();
  Token token;

  if (depth > MAX_DEPTH || !spend (expansion, input->len))
    return FALSE;
  push (stack, input);
  while (pop (expansion, stack, &token))
    {
      if (expansion->use == CLWRAP_IN_CONDITION && g_strcmp0 (token.name, "defined") == 0)
        {
          if (!answer_defined (expansion, stack, &token, depth))
            return FALSE;
        }
      else if (!token.spent && token.name != NULL)
        {
          const ClwrapMacro *macro =
              clwrap_macros_look_up (expansion->macros, token.name, expansion->use);

          if (macro == NULL || (macro->defined == CLWRAP_YES && macro->tail == NULL))
            return FALSE;
          token.spent = is_being_replaced (expansion, &token);
          if (macro->defined == CLWRAP_YES && !token.spent
              && (*macro->tail != '(' || pop_if (expansion, stack, "(")))
            {
              if (!replace (expansion, macro, &token, stack, depth))
                return FALSE;
              continue;
            }
        }
      g_array_append_val (output, token);
    }
  return TRUE;
}

char *
clwrap_expand (ClwrapMacros *macros, const char *text, ClwrapMacroUse use, gssize *budget)
{
  g_autoptr (GStringChunk) strings = g_string_chunk_new (256);
  g_autoptr (GHashTable) active = g_hash_table_new (g_str_hash, g_str_equal);
  Expansion expansion = { macros, strings, active, use, MAX_COST };
  g_autoptr (GArray) input = *budget > 0 ? tokenize (&expansion, text) : NULL;
  g_autoptr (GArray) output = tokens_new ();
  gboolean known = input != NULL && expand (&expansion, input, output, 0);

  *budget -= MAX_COST - expansion.budget;
  return known ? spell (output, use != CLWRAP_IN_PATH) : NULL;
}
