#include "source/macros.h"

#include "source/text.h"

/* Bytes of macro text read for one directive and for one program, and the depth of macro calls in
 * arguments.  Past these the answer is "maybe". */
#define DIRECTIVE_BUDGET (1 << 16)
#define TOTAL_BUDGET (1 << 24)
#define MAX_DEPTH 32

typedef struct
{
  ClwrapTruth defined;
  const char *tail; /* what follows the name in its definition; NULL if only the compiler knows */
  guint scope;
} Macro;

struct _ClwrapMacros
{
  GHashTable *table;
  GByteArray *open_scopes;
  GPtrArray *assumptions;
  gboolean cautious;
  gssize budget;
};

static Macro *
set (ClwrapMacros *macros, const char *text, Macro value)
{
  Macro *macro = g_memdup2 (&value, sizeof value);

  g_hash_table_insert (macros->table, g_strndup (text, clwrap_identifier_length (text)), macro);
  return macro;
}

ClwrapMacros *
clwrap_macros_new (gboolean cautious)
{
  ClwrapMacros *macros = g_new0 (ClwrapMacros, 1);

  macros->table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  macros->open_scopes = g_byte_array_new ();
  macros->assumptions = g_ptr_array_new_with_free_func (g_free);
  macros->cautious = cautious;
  macros->budget = TOTAL_BUDGET;
  clwrap_macros_open_scope (macros);
  /* Headers that are shared with the host test this one. */
  set (macros, "__OPENCL_VERSION__", (Macro){ .defined = cautious ? CLWRAP_MAYBE : CLWRAP_YES });
  return macros;
}

void
clwrap_macros_free (ClwrapMacros *macros)
{
  g_hash_table_unref (macros->table);
  g_byte_array_unref (macros->open_scopes);
  g_ptr_array_unref (macros->assumptions);
  g_free (macros);
}

guint
clwrap_macros_open_scope (ClwrapMacros *macros)
{
  return g_byte_array_append (macros->open_scopes, &(guint8){ TRUE }, 1)->len - 1;
}

void
clwrap_macros_close_scope (ClwrapMacros *macros, guint scope)
{
  macros->open_scopes->data[scope] = FALSE;
}

void
clwrap_macros_define (ClwrapMacros *macros, const char *text, guint scope)
{
  set (macros, text, (Macro){ CLWRAP_YES, text + clwrap_identifier_length (text), scope });
}

void
clwrap_macros_undefine (ClwrapMacros *macros, const char *text, guint scope)
{
  set (macros, text, (Macro){ CLWRAP_NO, NULL, scope });
}

void
clwrap_macros_forget (ClwrapMacros *macros, const char *text)
{
  set (macros, text, (Macro){ .defined = CLWRAP_MAYBE });
}

void
clwrap_macros_forget_all (ClwrapMacros *macros)
{
  g_hash_table_remove_all (macros->table);
  macros->cautious = TRUE;
}

GPtrArray *
clwrap_macros_get_assumptions (ClwrapMacros *macros)
{
  return macros->assumptions;
}

/* Built-in functions are macros in some drivers, so lower case counts too. */
static gboolean
looks_predefined (const char *name)
{
  static const char *const patterns[] = {
    "CL_*",      "CLK_*",    "FLT_*",     "DBL_*",    "HALF_*",    "M_*",       "FP_*",
    "POCL_*",    "LLVM_*",   "CLANG_*",   "ATOMIC_*", "*CHAR_M??", "*SHRT_M??", "*INT_M??",
    "*LONG_M??", "CHAR_BIT", "HUGE_VAL*", "MAXFLOAT", "INFINITY",  "NAN",       "NULL",
  };

  /* GLib's patterns need UTF-8. */
  if (!g_ascii_isupper (name[0]) || !g_str_is_ascii (name))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if ((patterns[i][0] == '*' || patterns[i][0] == name[0])
        && g_pattern_match_simple (patterns[i], name))
      return TRUE;
  return FALSE;
}

/* Returns NULL if nothing is known. */
static const Macro *
look_up (ClwrapMacros *macros, const char *name, gboolean users_own)
{
  const Macro *macro = g_hash_table_lookup (macros->table, name);

  if (macro != NULL)
    return macro->defined != CLWRAP_MAYBE && macros->open_scopes->data[macro->scope] ? macro : NULL;
  if (macros->cautious || *name == '\0' || g_str_equal (name, "defined")
      || (!users_own && looks_predefined (name)))
    return NULL;
  g_ptr_array_add (macros->assumptions, g_strdup (name));
  return set (macros, name, (Macro){ .defined = CLWRAP_NO });
}

ClwrapTruth
clwrap_macros_is_defined (ClwrapMacros *macros, const char *text, gboolean guard)
{
  g_autofree char *name = g_strndup (text, clwrap_identifier_length (text));
  const Macro *macro = look_up (macros, name, guard);

  return macro != NULL ? macro->defined : CLWRAP_MAYBE;
}

typedef struct
{
  const char *text;   /* NULL in the mark that follows a macro's replacement */
  const Macro *macro; /* of that mark */
  gboolean spaced;    /* a space comes before it */
  gboolean spent;     /* met inside its own replacement, so never to be expanded */
} Token;

typedef struct
{
  ClwrapMacros *macros;
  GStringChunk *strings;
  GHashTable *active; /* the macros being replaced */
  gboolean condition;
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

static GArray *
tokenize (Expansion *expansion, const char *text)
{
  GArray *tokens;

  if (!spend (expansion, strnlen (text, DIRECTIVE_BUDGET) + 1))
    return NULL;
  tokens = tokens_new ();
  for (const char *start; *(start = clwrap_skip_space (text)) != '\0';)
    {
      gsize length = clwrap_token_length (start);
      Token token = { .text =
                          g_string_chunk_insert_len (expansion->strings, start, (gssize) length),
                      .spaced = start != text };

      g_array_append_val (tokens, token);
      text = start + length;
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
      g_hash_table_remove (expansion->active, top->macro);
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
pop_if (Expansion *expansion, GArray *stack, const char *text)
{
  const Token *top = peek (expansion, stack);
  Token token;

  return top != NULL && g_str_equal (top->text, text) && pop (expansion, stack, &token);
}

/* Reads the arguments of a call, after its parenthesis, into a table by parameter name.  Removes
 * the parameter list from body. */
static gboolean
bind_arguments (Expansion *expansion, GArray *stack, GArray *body, GHashTable *arguments)
{
  if (body->len >= 2 && g_str_equal (TOKEN (body, 1)->text, ")"))
    return g_array_remove_range (body, 0, 2) != NULL && pop_if (expansion, stack, ")");
  for (guint i = 1; i + 1 < body->len && clwrap_identifier_length (TOKEN (body, i)->text) > 0;
       i += 2)
    {
      GArray *argument = tokens_new ();
      guint depth = 0;
      Token token;

      g_hash_table_insert (arguments, (gpointer) TOKEN (body, i)->text, argument);
      for (;;)
        {
          if (!pop (expansion, stack, &token))
            return FALSE;
          if (depth == 0 && (*token.text == ',' || *token.text == ')'))
            break;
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

      *last = (Token){ .text = g_string_chunk_insert (expansion->strings, joined),
                       .spaced = last->spaced };
      if (!spend (expansion, strlen (joined)))
        return FALSE;
    }
  if (first < piece->len)
    g_array_append_vals (result, TOKEN (piece, first), piece->len - first);
  return TRUE;
}

static gboolean
substitute (Expansion *expansion, GArray *body, GHashTable *arguments, GArray *result, guint depth)
{
  guint operand_start = 0; /* where the left operand of a ## would begin in result */
  gboolean paste = FALSE;

  for (guint i = 0; i < body->len; i++)
    {
      const Token *token = TOKEN (body, i);
      const char *next = i + 1 < body->len ? TOKEN (body, i + 1)->text : "";
      GArray *argument = g_hash_table_lookup (arguments, token->text);
      g_autoptr (GArray) piece = tokens_new ();

      if (g_str_equal (token->text, "##"))
        {
          paste = TRUE;
          continue;
        }
      if (g_str_equal (token->text, "#") && g_hash_table_contains (arguments, next))
        {
          g_autofree char *text = spell (g_hash_table_lookup (arguments, next), FALSE);
          g_autofree char *literal = g_strdup_printf ("\"%s\"", text);

          if (strchr (text, '"') != NULL)
            return FALSE;
          g_array_append_vals (
              piece, &(Token){ .text = g_string_chunk_insert (expansion->strings, literal) }, 1);
          i++;
        }
      else if (argument == NULL)
        g_array_append_vals (piece, token, 1);
      else if (paste || g_str_equal (next, "##"))
        g_array_append_vals (piece, argument->data, argument->len);
      else if (!expand (expansion, argument, piece, depth + 1))
        return FALSE;

      if (piece->len > 0)
        TOKEN (piece, 0)->spaced = token->spaced;
      if (!paste)
        operand_start = result->len;
      if (!append_piece (expansion, result, piece, paste && result->len > operand_start))
        return FALSE;
      paste = FALSE;
    }
  return TRUE;
}

static gboolean
replace (Expansion *expansion, const Macro *macro, const Token *name, GArray *stack, guint depth)
{
  g_autoptr (GHashTable) arguments =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GArray) body = tokenize (expansion, macro->tail);
  g_autoptr (GArray) result = tokens_new ();

  if (body == NULL || (*macro->tail == '(' && !bind_arguments (expansion, stack, body, arguments))
      || !substitute (expansion, body, arguments, result, depth))
    return FALSE;
  if (result->len > 0)
    TOKEN (result, 0)->spaced = name->spaced;
  g_hash_table_add (expansion->active, (gpointer) macro);
  g_array_append_vals (stack, &(Token){ .macro = macro }, 1);
  push (stack, result);
  return TRUE;
}

static gboolean
answer_defined (Expansion *expansion, GArray *stack, Token *token)
{
  gboolean parenthesis = pop_if (expansion, stack, "(");
  ClwrapTruth truth;

  if (!pop (expansion, stack, token) || (parenthesis && !pop_if (expansion, stack, ")")))
    return FALSE;
  truth = clwrap_macros_is_defined (expansion->macros, token->text, FALSE);
  token->text = truth == CLWRAP_YES ? "1" : "0";
  return truth != CLWRAP_MAYBE;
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
      if (expansion->condition && g_str_equal (token.text, "defined"))
        {
          if (!answer_defined (expansion, stack, &token))
            return FALSE;
        }
      else if (!token.spent && clwrap_identifier_length (token.text) > 0)
        {
          /* The words of a path may be anything but the compiler's reserved names. */
          const Macro *macro =
              look_up (expansion->macros, token.text,
                       !expansion->condition && !g_str_has_prefix (token.text, "__"));

          if (macro == NULL || (macro->defined == CLWRAP_YES && macro->tail == NULL))
            return FALSE;
          token.spent = g_hash_table_contains (expansion->active, macro);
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
clwrap_macros_expand (ClwrapMacros *macros, const char *text, gboolean condition)
{
  g_autoptr (GStringChunk) strings = g_string_chunk_new (256);
  g_autoptr (GHashTable) active = g_hash_table_new (NULL, NULL);
  Expansion expansion = { macros, strings, active, condition, DIRECTIVE_BUDGET };
  g_autoptr (GArray) input = macros->budget > 0 ? tokenize (&expansion, text) : NULL;
  g_autoptr (GArray) output = tokens_new ();
  gboolean known = input != NULL && expand (&expansion, input, output, 0);

  macros->budget -= DIRECTIVE_BUDGET - expansion.budget;
  return known ? spell (output, condition) : NULL;
}
