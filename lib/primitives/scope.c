/* Finds what the names in the caller's text stand for.  It reads helpers only as far as the names
 * and types of their declarations. */
#include "primitives/scope.h"

#include "primitives/literal.h"
#include "primitives/snippet.h"

GHashTable *
clwrap_names_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* A name that is declared in two ways, as in the branches of an #if, has no known type. */
static void
declare (GHashTable *names, const char *name, ClwrapNameKind kind, ClwrapElement element)
{
  ClwrapName *known = g_hash_table_lookup (names, name);

  if (known == NULL)
    g_hash_table_insert (names, g_strdup (name),
                         g_memdup2 (&(ClwrapName){ kind, element, 0 }, sizeof (ClwrapName)));
  else if (known->kind != kind || known->element.type != element.type
           || known->element.description != element.description)
    known->element = (ClwrapElement){ 0 };
}

/* `unsigned` alone has left uint in *element, and `signed` int. */
static void
read_basic_type (ClwrapType type, ClwrapElement *element, gboolean *is_known)
{
  ClwrapType earlier = element->type;

  if (clwrap_type_is_half (type)
      || (earlier != 0 && type != CLWRAP_INT && CLWRAP_TYPE_SIZE (earlier) != 4))
    *is_known = FALSE;
  else if (earlier == 0)
    element->type = type;
  else if (type != CLWRAP_INT)
    element->type = clwrap_type_with_kind (type, CLWRAP_TYPE_KIND (earlier));
}

gboolean
clwrap_scope_read_type_word (const ClwrapScope *scope, const char *word, ClwrapElement *element,
                             gboolean *is_known)
{
  static const char *const qualifiers[] = { "const",   "volatile",  "static",
                                            "inline",  "constant",  "__constant",
                                            "private", "__private", NULL };
  static const char *const others[] = { "void",      "size_t",   "ptrdiff_t", "intptr_t",
                                        "uintptr_t", "struct",   "union",     "enum",
                                        "global",    "__global", NULL };
  const ClwrapName *declared = g_hash_table_lookup (scope->declared, word);
  ClwrapType type = clwrap_type_from_name (word);

  if (declared != NULL)
    {
      if (declared->kind != CLWRAP_NAME_TYPE)
        return FALSE;
      *element = declared->element;
      *is_known = *is_known && element->type != 0;
    }
  else if (type != 0)
    read_basic_type (type, element, is_known);
  else if (g_str_equal (word, "unsigned") || g_str_equal (word, "signed"))
    element->type =
        clwrap_type_with_kind (element->type != 0 ? element->type : CLWRAP_INT,
                               *word == 'u' ? CLWRAP_KIND_UNSIGNED : CLWRAP_KIND_SIGNED);
  else if (g_str_equal (word, "bool"))
    element->type = CLWRAP_BOOL;
  else if (scope->has_precision_mode && g_str_equal (word, "real"))
    element->type = scope->real;
  else if (scope->has_precision_mode && g_str_equal (word, "element"))
    element->type =
        scope->has_complex ? clwrap_scope_complex_type (scope) : CLWRAP_VECTOR (scope->real, 2);
  else if (g_strv_contains (others, word))
    *is_known = FALSE;
  else
    return g_strv_contains (qualifiers, word);
  return TRUE;
}

/* What has been read of a declaration outside any function. */
typedef struct
{
  ClwrapElement element;
  gboolean is_known;
  gboolean is_typedef;
  gboolean is_enum; /* so the braces that follow hold its constants */
  gboolean in_initializer;
} Declaration;

/* Reads the rest of a line.  Returns the type of its one number if it has only signs and brackets
 * besides, and otherwise 0. */
static ClwrapType
read_macro_body (const ClwrapScope *scope, ClwrapLexer *lexer)
{
  g_autofree char *literal = NULL;
  gboolean is_number = TRUE;

  for (ClwrapToken token; clwrap_lexer_next_on_line (lexer, &token);)
    if (token.kind == CLWRAP_TOKEN_NUMBER && !token.escaped && literal == NULL)
      literal = g_strndup (token.start, (gsize) (token.end - token.start));
    else if (token.punctuator[0] == '\0' || strchr ("()+-", token.punctuator[0]) == NULL)
      is_number = FALSE;
  return is_number && literal != NULL ? clwrap_literal_type (scope->spec, literal) : 0;
}

static void
read_directive (const ClwrapScope *scope, ClwrapLexer *lexer, GHashTable *names, GString *word)
{
  ClwrapToken token;

  if (!clwrap_lexer_next_on_line (lexer, &token))
    return;
  if (!clwrap_token_is (&token, "define"))
    clwrap_lexer_skip_line (lexer);
  else if (clwrap_lexer_next_on_line (lexer, &token))
    declare (names, clwrap_token_get_name (&token, word), CLWRAP_NAME_MACRO,
             (ClwrapElement){ read_macro_body (scope, lexer), NULL });
}

/* Reads a function's parameters from after the opening bracket.  Pointers do not count. */
static guint64
find_complex_params (const ClwrapScope *scope, ClwrapLexer lexer)
{
  g_autoptr (GString) word = g_string_new (NULL);
  ClwrapElement element = { 0 };
  gboolean is_known = TRUE;
  guint64 found = 0, bit = 1;
  guint depth = 1;

  for (ClwrapToken token; depth > 0 && clwrap_snippet_next_token (&lexer, &token);)
    {
      char c = token.punctuator[0];

      depth += (guint) ((c == '(') - (c == ')'));
      if (depth == 0 || (depth == 1 && c == ','))
        {
          found |= is_known && clwrap_type_is_complex (element.type) ? bit : 0;
          bit <<= 1;
          element = (ClwrapElement){ 0 };
          is_known = TRUE;
        }
      else if (c == '*' || c == '[')
        is_known = FALSE;
      else if (token.kind == CLWRAP_TOKEN_IDENTIFIER && element.type == 0)
        clwrap_scope_read_type_word (scope, clwrap_token_get_name (&token, word), &element,
                                     &is_known);
    }
  return found;
}

/* `next` is the first character of the punctuator that follows the word, if one does, and `ahead`
 * is just after that. */
static void
read_word (const ClwrapScope *scope, Declaration *declaration, const char *word, char next,
           ClwrapLexer ahead, GHashTable *names)
{
  ClwrapElement unknown = { 0 };
  ClwrapElement element = declaration->is_known ? declaration->element : unknown;
  ClwrapNameKind kind = declaration->is_typedef ? CLWRAP_NAME_TYPE
                        : next == '('           ? CLWRAP_NAME_FUNCTION
                                                : CLWRAP_NAME_VALUE;

  if (g_str_has_prefix (word, "__attribute"))
    return;
  if (g_str_equal (word, "typedef"))
    declaration->is_typedef = TRUE;
  else if (next != '\0' && strchr ("(;,=[", next) != NULL)
    declare (names, word, kind, next == '[' ? unknown : element);
  else if (!clwrap_scope_read_type_word (scope, word, &declaration->element,
                                         &declaration->is_known))
    declaration->is_known = FALSE;
  if (kind == CLWRAP_NAME_FUNCTION && g_hash_table_contains (names, word))
    ((ClwrapName *) g_hash_table_lookup (names, word))->complex_params =
        find_complex_params (scope, ahead);
  declaration->is_enum = next != '(' && (declaration->is_enum || g_str_equal (word, "enum"));
}

void
clwrap_scope_find_declarations (const ClwrapScope *scope, const char *source, GHashTable *names)
{
  g_autofree char *text = clwrap_snippet_normalize (source);
  g_autoptr (GString) word = g_string_new (NULL);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);
  Declaration declaration = { .is_known = TRUE };
  gboolean starts_item = FALSE; /* of a list in braces */
  guint depth = 0;

  for (ClwrapToken token, next; clwrap_snippet_next_token (&lexer, &token);)
    {
      char c = token.punctuator[0];
      ClwrapLexer ahead = lexer;

      if (token.kind == CLWRAP_TOKEN_DIRECTIVE)
        {
          read_directive (scope, &lexer, names, word);
          continue;
        }
      if (starts_item && depth == 1 && declaration.is_enum && !declaration.in_initializer
          && token.kind == CLWRAP_TOKEN_IDENTIFIER)
        declare (names, clwrap_token_get_name (&token, word), CLWRAP_NAME_VALUE,
                 clwrap_element_of_type (CLWRAP_INT));
      starts_item = c == '{' || c == ',';
      if (c == '(' || c == '[' || c == '{')
        depth++;
      else if (c == ')' || c == ']' || c == '}')
        depth -= depth > 0;
      if (depth > 0)
        continue;
      if (c == ';' || (c == '}' && !declaration.is_typedef && !declaration.in_initializer))
        declaration = (Declaration){ .is_known = TRUE };
      else if (c == '=' || c == ',')
        declaration.in_initializer = c == '=';
      else if (c == '*')
        declaration.is_known = FALSE;
      else if (token.kind == CLWRAP_TOKEN_IDENTIFIER && !declaration.in_initializer
               && clwrap_snippet_next_token (&ahead, &next))
        read_word (scope, &declaration, clwrap_token_get_name (&token, word), next.punctuator[0],
                   ahead, names);
    }
}

static gboolean
is_float_pair (ClwrapType type)
{
  return clwrap_type_is_float (type) && CLWRAP_TYPE_LANES (type) == 2;
}

ClwrapScope *
clwrap_scope_new (const ClwrapProgramSpec *spec)
{
  ClwrapScope *scope = g_new0 (ClwrapScope, 1);

  scope->spec = spec;
  scope->descriptions = clwrap_spec_list_descriptions (spec);
  scope->declared = clwrap_names_new ();
  scope->has_vectors = clwrap_spec_has (spec, clwrap_type_is_vector);
  scope->has_complex = clwrap_spec_has (spec, clwrap_type_is_complex);
  scope->has_precision_mode =
      scope->has_complex
      || (clwrap_spec_has (spec, is_float_pair) && clwrap_spec_mentions (spec, "element_"));
  scope->real = clwrap_spec_has (spec, clwrap_type_needs_fp64) ? CLWRAP_DOUBLE : CLWRAP_FLOAT;
  for (guint k = 0; k < scope->descriptions->len; k++)
    {
      const ClwrapDescription *description = scope->descriptions->pdata[k];

      declare (scope->declared, description->name, CLWRAP_NAME_TYPE,
               (ClwrapElement){ description->type, description });
    }
  for (guint k = 0; k < spec->n_helpers; k++)
    clwrap_scope_find_declarations (scope, spec->helpers[k], scope->declared);
  return scope;
}

void
clwrap_scope_free (ClwrapScope *scope)
{
  g_ptr_array_unref (scope->descriptions);
  g_hash_table_unref (scope->declared);
  g_free (scope);
}
