/* Finds which kernels can tell one launch from two.  It sees only text, and expands no macro.
 *
 * A kernel sees the grid if a word that asks about it can be reached from the kernel, through the
 * names of functions and macros.  Every branch of every conditional counts.  A declaration at the
 * top level that is not plainly one function could define anything, so every kernel is taken to
 * reach it.  If macros or conditionals hide where declarations end, every kernel is taken to reach
 * the whole text. */
#include "source/call-graph.h"

/* A node has the marks of all that it uses. */
typedef enum
{
  SEES_GRID = 1 << 0,
  PASTES = 1 << 1,
  ASKS_X = 1 << 2,          /* get_global_id (0) */
  TELLS_ROWS = 1 << 3,      /* any other id, or an effect that shows how often it ran */
  ENDS_STATEMENTS = 1 << 4, /* a macro that may expand to braces or a semicolon */
  IS_STATIC = 1 << 5,       /* the word `static`, or a macro that may expand to it */
} Mark;

/* A name, or a declaration at the top level. */
typedef struct
{
  GPtrArray *users; /* the nodes whose text mentions it */
  guint marks;
  gboolean macro;
  gboolean pastes; /* in its own text */
  guint n_prototypes;
  gboolean function; /* it has a body */
} Node;

typedef struct
{
  gsize depth;    /* of brackets, where it opened */
  gboolean split; /* a declaration was under way at one of its directives */
} Conditional;

/* The declaration at the top level that is being read.  Its head is all but what is in braces. */
typedef struct
{
  Node *node;   /* NULL between two */
  Node *name;   /* before its parameter list */
  gboolean odd; /* it is not plainly one function */
  gboolean head_has_macro, head_has_conditional;
  gboolean is_typedef, is_constant, is_global, has_initializer;
  guint n_tokens;
} Declaration;

struct _ClwrapCallGraph
{
  GPtrArray *nodes;
  GHashTable *by_name;
  GString *word;
  Node *anywhere;   /* uses what every kernel may reach */
  Node *everything; /* uses every declaration */
  gboolean unclear; /* where declarations end is not known */
  gboolean has_odd_body;
  gboolean has_variables;
  gboolean marks_spread;
};

/* One reading of a text. */
typedef struct
{
  ClwrapCallGraph *graph;
  ClwrapLexer lexer;
  GString *closers; /* of the open brackets */
  GArray *conditionals;
  guint n_split;
  Declaration declaration;
  Node *previous;        /* the last token, if it was a name */
  gsize attribute_depth; /* of the parenthesis of an __attribute__ that is open, or 0 */
} Reader;

static void
node_free (gpointer data)
{
  g_ptr_array_unref (((Node *) data)->users);
  g_free (data);
}

static Node *
node_new (ClwrapCallGraph *graph)
{
  Node *node = g_new0 (Node, 1);

  node->users = g_ptr_array_new ();
  g_ptr_array_add (graph->nodes, node);
  return node;
}

static gboolean
is_grid_word (const char *word)
{
  static const char *const harmless[] = {
    "get_global_id",      "__kernel",
    "__global",           "__constant",
    "__private",          "__attribute__",
    "__read_only",        "__write_only",
    "__read_write",       "__restrict",
    "__restrict__",       "__inline",
    "__inline__",         "__const",
    "__FILE__",           "__LINE__",
    "__func__",           "__VA_ARGS__",
    "__OPENCL_VERSION__", "__OPENCL_C_VERSION__",
    "__typeof__",         NULL,
  };
  static const char *const words[] = { "local",   "asm",         "extern",           "alias",
                                       "weakref", "kernel_exec", "redefine_extname", NULL };
  /* Reserved names lead to the compiler's own built-ins, which can ask anything. */
  static const char *const prefixes[] = { "__",         "_Z",
                                          "_cl_",       "get_global_",
                                          "get_local_", "get_num_groups",
                                          "get_group_", "get_enqueued_",
                                          "async_",     "intel_" };
  static const char *const parts[] = { "barrier", "sub_group", "work_group", "wait_group" };

  if (g_strv_contains (harmless, word))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (word, prefixes[i]))
      return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (strstr (word, parts[i]) != NULL)
      return TRUE;
  return g_strv_contains (words, word);
}

/* Of the words that see the grid: those that tell nothing beyond the work-item's own work-group. */
static gboolean
is_group_word (const char *word)
{
  static const char *const words[] = { "local",
                                       "__local",
                                       "barrier",
                                       "get_local_id",
                                       "get_local_size",
                                       "get_local_linear_id",
                                       "get_enqueued_local_size",
                                       "get_num_sub_groups",
                                       "get_enqueued_num_sub_groups",
                                       "get_max_sub_group_size",
                                       "reqd_work_group_size",
                                       "intel_reqd_sub_group_size",
                                       "wait_group_events",
                                       NULL };
  static const char *const prefixes[] = { "work_group_", "sub_group_", "get_sub_group_",
                                          "intel_sub_group_", "async_work_group_" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (word, prefixes[i]))
      return TRUE;
  return g_strv_contains (words, word);
}

/* Of the others: those whose answer is about one axis.  Each use of one has a node of its own, such
 * as "get_group_id (1)", or "get_group_id ()" if the axis is not a plain number. */
static gboolean
is_axis_query (const char *word)
{
  static const char *const words[] = { "get_global_size", "get_global_offset", "get_group_id",
                                       "get_num_groups", NULL };

  return g_strv_contains (words, word);
}

static Node *
node_of_word (ClwrapCallGraph *graph, const char *word)
{
  Node *node = g_hash_table_lookup (graph->by_name, word);

  if (node == NULL)
    {
      node = node_new (graph);
      node->marks = is_grid_word (word) ? SEES_GRID : g_str_equal (word, "static") ? IS_STATIC : 0;
      g_hash_table_insert (graph->by_name, g_strdup (word), node);
    }
  return node;
}

/* Leaves the name in graph->word. */
static Node *
node_named (ClwrapCallGraph *graph, const ClwrapToken *token)
{
  return node_of_word (graph, clwrap_token_get_name (token, graph->word));
}

static void
use (Node *user, Node *used)
{
  if (used->users->len == 0 || used->users->pdata[used->users->len - 1] != user)
    g_ptr_array_add (used->users, user);
}

/* The digit in a following "(0)", "(1)" or "(2)", or an empty text. */
static const char *
read_axis (ClwrapLexer lexer)
{
  static const char *const axes[] = { "0", "1", "2" };
  ClwrapToken open, number, close;

  if (clwrap_lexer_next_on_line (&lexer, &open) && clwrap_token_is (&open, "(")
      && clwrap_lexer_next_on_line (&lexer, &number) && clwrap_lexer_next_on_line (&lexer, &close)
      && clwrap_token_is (&close, ")"))
    for (gsize i = 0; i < G_N_ELEMENTS (axes); i++)
      if (clwrap_token_is (&number, axes[i]))
        return axes[i];
  return "";
}

/* These two pragmas give a function another's name, and so can make any call a query. */
static gboolean
renames_functions (const ClwrapToken *literal)
{
  gssize length = literal->end - literal->start;

  return g_strstr_len (literal->start, length, "redefine_extname") != NULL
         || g_strstr_len (literal->start, length, "\"weak ") != NULL;
}

static void
note_renaming (ClwrapCallGraph *graph)
{
  use (graph->anywhere, node_of_word (graph, "redefine_extname"));
}

/* Notes that user has the token that has just been read.  Returns its node if it is a name. */
static Node *
use_token (Reader *reader, Node *user, const ClwrapToken *token)
{
  ClwrapCallGraph *graph = reader->graph;
  Node *node;

  if (token->kind == CLWRAP_TOKEN_LITERAL && renames_functions (token))
    note_renaming (graph);
  if (token->kind != CLWRAP_TOKEN_IDENTIFIER)
    return NULL;
  use (user, node = node_named (graph, token));
  if (g_str_equal (graph->word->str, "get_global_id"))
    user->marks |= *read_axis (reader->lexer) == '0' ? ASKS_X : TELLS_ROWS;
  else if (is_axis_query (graph->word->str))
    {
      g_autofree char *query =
          g_strdup_printf ("%s (%s)", graph->word->str, read_axis (reader->lexer));

      use (user, node_of_word (graph, query));
    }
  else if (g_str_has_prefix (graph->word->str, "atom_")
           || g_str_has_prefix (graph->word->str, "atomic_")
           || strstr (graph->word->str, "_pipe") != NULL || g_str_equal (graph->word->str, "printf")
           || g_str_equal (graph->word->str, "enqueue_kernel"))
    user->marks |= TELLS_ROWS;
  return node;
}

/* Gives a mark to every node that can reach one that has it.  With macros_only, it stops at the
 * nodes that are not macros. */
static void
spread (ClwrapCallGraph *graph, Mark mark, gboolean macros_only)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  for (guint i = 0; i < graph->nodes->len; i++)
    if (((Node *) graph->nodes->pdata[i])->marks & mark)
      g_ptr_array_add (queue, graph->nodes->pdata[i]);
  for (guint i = 0; i < queue->len; i++)
    {
      GPtrArray *users = ((Node *) queue->pdata[i])->users;

      for (guint j = 0; j < users->len; j++)
        {
          Node *user = users->pdata[j];

          if (!(user->marks & mark) && (user->macro || !macros_only))
            {
              user->marks |= mark;
              g_ptr_array_add (queue, user);
            }
        }
    }
}

/* The one character that a token of punctuation stands for, or 0. */
static char
punctuation (const ClwrapToken *token)
{
  return (char) (token->punctuator[1] == '\0' ? token->punctuator[0] : 0);
}

/* Returns FALSE if c closes a bracket that is not the last one opened above floor. */
static gboolean
track_bracket (GString *closers, char c, gsize floor)
{
  if (c == '(' || c == '{')
    g_string_append_c (closers, c == '(' ? ')' : '}');
  else if (c == ')' || c == '}')
    {
      if (closers->len <= floor || closers->str[closers->len - 1] != c)
        return FALSE;
      g_string_truncate (closers, closers->len - 1);
    }
  return TRUE;
}

/* Reads the rest of a #define. */
static void
read_macro (Reader *reader)
{
  g_autoptr (GString) closers = g_string_new (NULL);
  ClwrapToken token;
  Node *macro;

  if (!clwrap_lexer_next_on_line (&reader->lexer, &token))
    return;
  macro = node_named (reader->graph, &token);
  macro->macro = TRUE;
  while (clwrap_lexer_next_on_line (&reader->lexer, &token))
    {
      char c = punctuation (&token);

      use_token (reader, macro, &token);
      macro->pastes |= clwrap_token_is (&token, "##");
      if (clwrap_token_is (&token, "##"))
        macro->marks |= PASTES | ENDS_STATEMENTS;
      else if (c == '{' || c == ';')
        macro->marks |= ENDS_STATEMENTS;
      reader->graph->unclear |= !track_bracket (closers, c, 0);
    }
  reader->graph->unclear |= closers->len > 0;
}

static void
read_macros (Reader *reader)
{
  ClwrapToken token;

  while (clwrap_lexer_next (&reader->lexer, &token) != CLWRAP_TOKEN_END)
    if (token.kind == CLWRAP_TOKEN_DIRECTIVE && clwrap_lexer_next_on_line (&reader->lexer, &token)
        && clwrap_token_is (&token, "define"))
      read_macro (reader);
}

static Conditional *
innermost (Reader *reader)
{
  return &g_array_index (reader->conditionals, Conditional, reader->conditionals->len - 1);
}

static gboolean
is_in_head (const Reader *reader)
{
  return reader->closers->str[0] != '}';
}

static void
read_conditional (Reader *reader, const char *keyword)
{
  gboolean ends = g_str_equal (keyword, "endif");

  if (g_str_equal (keyword, "if") || g_str_equal (keyword, "ifdef")
      || g_str_equal (keyword, "ifndef"))
    g_array_append_vals (reader->conditionals, &(Conditional){ .depth = reader->closers->len }, 1);
  else if (reader->conditionals->len == 1 || (!ends && !g_str_has_prefix (keyword, "el")))
    return;
  reader->graph->unclear |= innermost (reader)->depth != reader->closers->len;
  reader->declaration.head_has_conditional |=
      reader->declaration.node != NULL && is_in_head (reader);
  if (ends)
    {
      reader->n_split -= (guint) innermost (reader)->split;
      g_array_set_size (reader->conditionals, reader->conditionals->len - 1);
    }
  else if (reader->declaration.node != NULL && !innermost (reader)->split)
    {
      innermost (reader)->split = TRUE;
      reader->n_split++;
    }
  /* The name before a parenthesis may now be one of several. */
  reader->previous = NULL;
}

static void
read_directive (Reader *reader)
{
  ClwrapToken token;

  if (!clwrap_lexer_next_on_line (&reader->lexer, &token))
    return;
  if (token.kind == CLWRAP_TOKEN_IDENTIFIER)
    read_conditional (reader, clwrap_token_get_name (&token, reader->graph->word));
  if (clwrap_token_is (&token, "pragma"))
    {
      if (!clwrap_lexer_next_on_line (&reader->lexer, &token))
        return;
      if (clwrap_token_is (&token, "weak") || clwrap_token_is (&token, "redefine_extname"))
        note_renaming (reader->graph);
    }
  clwrap_lexer_skip_line (&reader->lexer);
}

/* A declaration also ends with the brace that closes a struct or an initializer. */
static void
end_declaration (Reader *reader, gboolean by_brace)
{
  ClwrapCallGraph *graph = reader->graph;
  const Declaration *read = &reader->declaration;
  gboolean plain = read->name != NULL && !read->odd && !read->is_typedef && !read->has_initializer
                   && !(read->head_has_macro && read->head_has_conditional);

  use (plain ? read->name : graph->anywhere, read->node);
  if (plain && by_brace)
    read->name->function = TRUE;
  else if (plain)
    read->name->n_prototypes++;
  else if (!read->is_typedef && (read->has_initializer || (!by_brace && read->n_tokens > 1)))
    graph->has_variables |= !read->is_constant || read->is_global;
  graph->has_odd_body |= !plain && (read->odd || read->head_has_macro);
  graph->unclear |= reader->n_split > 0;
  reader->declaration = (Declaration){ .is_typedef = by_brace && read->is_typedef };
}

/* A function has one parenthesis outside its attributes and its body, and its name comes before. */
static void
read_parenthesis (Reader *reader)
{
  if (reader->previous != NULL
      && reader->previous == g_hash_table_lookup (reader->graph->by_name, "__attribute__"))
    reader->attribute_depth = reader->closers->len + 1;
  else if (reader->declaration.name != NULL || reader->previous == NULL || reader->previous->macro)
    reader->declaration.odd = TRUE;
  else
    reader->declaration.name = reader->previous;
}

static void
read_head_word (Reader *reader, const Node *node, const char *word)
{
  Declaration *declaration = &reader->declaration;

  word += g_str_has_prefix (word, "__") ? 2 : 0;
  declaration->odd |= (node->marks & ENDS_STATEMENTS) != 0;
  declaration->head_has_macro |= node->macro;
  declaration->is_typedef |= g_str_equal (word, "typedef");
  declaration->is_constant |= g_str_equal (word, "constant") || g_str_equal (word, "sampler_t");
  declaration->is_global |= g_str_equal (word, "global");
  reader->graph->has_variables |= (node->marks & ENDS_STATEMENTS) != 0;
}

static void
read_token (Reader *reader, const ClwrapToken *token)
{
  ClwrapCallGraph *graph = reader->graph;
  Declaration *declaration = &reader->declaration;
  char c = punctuation (token);
  Node *word;

  if (declaration->node == NULL)
    use (graph->everything, declaration->node = node_new (graph));
  declaration->n_tokens++;
  word = use_token (reader, declaration->node, token);
  if (word != NULL && is_in_head (reader))
    read_head_word (reader, word, graph->word->str);
  else if (word != NULL)
    graph->has_variables |= (word->marks & IS_STATIC) != 0;
  declaration->odd |= c == ',' && reader->closers->len == 0;
  declaration->has_initializer |= c == '=' && reader->closers->len == 0;
  if (c == '(' && is_in_head (reader) && reader->attribute_depth == 0)
    read_parenthesis (reader);
  graph->unclear |= !track_bracket (reader->closers, c, innermost (reader)->depth);
  if (reader->closers->len < reader->attribute_depth)
    reader->attribute_depth = 0;
  if (reader->closers->len == 0 && (c == ';' || c == '}'))
    end_declaration (reader, c == '}');
  reader->previous = word;
}

static void
read_code (Reader *reader)
{
  ClwrapToken token;

  while (clwrap_lexer_next (&reader->lexer, &token) != CLWRAP_TOKEN_END)
    if (token.kind == CLWRAP_TOKEN_DIRECTIVE)
      read_directive (reader);
    else if (token.kind != CLWRAP_TOKEN_NEWLINE)
      read_token (reader, &token);
  if (reader->declaration.node != NULL)
    end_declaration (reader, FALSE);
}

ClwrapCallGraph *
clwrap_call_graph_new (void)
{
  ClwrapCallGraph *graph = g_new0 (ClwrapCallGraph, 1);

  graph->nodes = g_ptr_array_new_with_free_func (node_free);
  graph->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  graph->word = g_string_new (NULL);
  graph->anywhere = node_new (graph);
  graph->everything = node_new (graph);
  return graph;
}

void
clwrap_call_graph_free (ClwrapCallGraph *graph)
{
  g_ptr_array_unref (graph->nodes);
  g_hash_table_unref (graph->by_name);
  g_string_free (graph->word, TRUE);
  g_free (graph);
}

void
clwrap_call_graph_add (ClwrapCallGraph *graph, const char *text, ClwrapDialect dialect)
{
  g_autoptr (GString) closers = g_string_new (NULL);
  g_autoptr (GArray) conditionals = g_array_new (FALSE, TRUE, sizeof (Conditional));
  /* A joined text ends each comment that a message opens, so this way of reading it is right for
   * every branch. */
  const ClwrapLexer start = { .p = text, .dialect = dialect, .skipping = TRUE };
  Reader reader = { graph, start, closers, g_array_set_size (conditionals, 1), .n_split = 0 };

  /* Operators, constructors and templates are called without being named. */
  graph->unclear |= dialect == CLWRAP_DIALECT_CXX;
  graph->marks_spread = FALSE;
  read_macros (&reader);
  spread (graph, ENDS_STATEMENTS, TRUE);
  spread (graph, IS_STATIC, TRUE);
  reader.lexer = start;
  read_code (&reader);
}

void
clwrap_call_graph_examine (ClwrapCallGraph *graph, ClwrapSignature *signature)
{
  const Node *node = g_hash_table_lookup (graph->by_name, signature->name);
  gboolean plain = !graph->unclear && node != NULL && node->function;
  guint own, marks;

  for (guint mark = SEES_GRID; !graph->marks_spread && mark <= TELLS_ROWS; mark <<= 1)
    spread (graph, mark, FALSE);
  graph->marks_spread = TRUE;
  own = plain ? node->marks : 0;
  marks = (plain ? own : graph->everything->marks) | graph->anywhere->marks;
  signature->sees_grid = (marks & (SEES_GRID | PASTES)) != 0;
  signature->grid_reason = own & SEES_GRID ? CLWRAP_GRID_QUERY
                           : own & PASTES  ? CLWRAP_GRID_PASTING
                                           : CLWRAP_GRID_UNCLEAR;
  signature->only_x = !signature->sees_grid && (marks & (ASKS_X | TELLS_ROWS)) == ASKS_X;
  signature->has_variables = graph->has_variables || graph->unclear;
}

static gboolean
prevents_cut (const char *word, const Node *node, guint axis)
{
  const char *parenthesis = strchr (word, '(');

  if (parenthesis != NULL)
    return parenthesis[1] == ')' || parenthesis[1] == (char) ('0' + axis);
  return node->pastes || (is_grid_word (word) && !is_group_word (word) && !is_axis_query (word));
}

/* Whether root, or every kernel, uses the node.  It skips the nodes in `seen`, and adds to them. */
static gboolean
is_used_by (ClwrapCallGraph *graph, Node *node, const Node *root, GHashTable *seen)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, node);
  for (guint i = 0; i < queue->len; i++)
    {
      node = queue->pdata[i];
      if (node == root || node == graph->anywhere)
        return TRUE;
      if (g_hash_table_add (seen, node))
        g_ptr_array_extend (queue, node->users, NULL, NULL);
    }
  return FALSE;
}

static ClwrapRangeQuery *
range_query_new (gboolean sees_groups, const char *obstacle)
{
  ClwrapRangeQuery *query = g_malloc (sizeof *query + strlen (obstacle) + 1);

  query->sees_groups = sees_groups;
  memcpy (query->obstacle, obstacle, strlen (obstacle) + 1);
  return query;
}

ClwrapRangeQuery *
clwrap_call_graph_find_range_query (ClwrapCallGraph *graph, const char *kernel, guint axis)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GList) words = NULL;
  gboolean sees_groups = FALSE;
  const Node *root;

  if (graph == NULL)
    return range_query_new (TRUE, "the library does not know all of its source");
  root = g_hash_table_lookup (graph->by_name, kernel);
  if (graph->unclear || root == NULL || !root->function)
    root = graph->everything;
  words = g_list_sort (g_hash_table_get_keys (graph->by_name), (GCompareFunc) strcmp);
  for (const GList *link = words; link != NULL; link = link->next)
    {
      Node *node = g_hash_table_lookup (graph->by_name, link->data);
      g_autofree char *obstacle = NULL;

      if (!prevents_cut (link->data, node, axis) || !is_used_by (graph, node, root, seen))
        continue;
      obstacle = g_strdup_printf (
          "%s uses %s%s",
          root == graph->everything ? "macros or conditionals hide what it calls, and its program"
                                    : "it",
          (const char *) link->data,
          node->pastes ? ", a macro with ## that could spell any query" : "");
      return range_query_new (TRUE, obstacle);
    }
  g_hash_table_remove_all (seen);
  for (const GList *link = words; link != NULL && !sees_groups; link = link->next)
    sees_groups =
        is_group_word (link->data)
        && is_used_by (graph, g_hash_table_lookup (graph->by_name, link->data), root, seen);
  return range_query_new (sees_groups, "");
}

ClwrapTruth
clwrap_call_graph_defines (ClwrapCallGraph *graph, const char *function)
{
  const Node *node = g_hash_table_lookup (graph->by_name, function);

  if (node != NULL && node->function)
    return CLWRAP_YES;
  return graph->unclear || graph->has_odd_body ? CLWRAP_MAYBE : CLWRAP_NO;
}

char *
clwrap_call_graph_list_undefined (ClwrapCallGraph *graph)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (graph->by_name), (GCompareFunc) strcmp);
  GString *list = g_string_new (NULL);

  for (const GList *link = names; link != NULL; link = link->next)
    {
      const Node *node = g_hash_table_lookup (graph->by_name, link->data);

      if (node->n_prototypes > 0 && !node->function && node->users->len > node->n_prototypes)
        g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", (char *) link->data);
    }
  return g_string_free (list, list->len == 0);
}
