/* A kernel sees the grid if a telling word can be reached from it, through the names of functions
 * and macros.  Every branch of every conditional counts.  A piece of the top level that is not
 * plainly one function could define anything, so every kernel is taken to reach it; and if macros
 * or conditionals blur where the pieces end, every kernel is taken to reach the whole text. */
#include "source/call-graph.h"

#include "source/text.h"

typedef enum
{
  SEES = 1 << 0,
  SHAPES = 1 << 1,     /* a macro that may expand to braces or a semicolon */
  ASKS_X = 1 << 2,     /* get_global_id (0) */
  TELLS_ROWS = 1 << 3, /* any other id, or an effect that shows how often it ran */
} Mark;

/* A name, or a piece of the top level. */
typedef struct
{
  GPtrArray *users; /* the nodes whose text mentions it */
  guint marks;
  gboolean macro;
  gboolean function;
} Node;

typedef struct
{
  gsize depth;    /* of brackets, where it opened */
  gboolean split; /* a piece of the top level was under way at one of its directives */
} Conditional;

typedef struct
{
  GPtrArray *nodes;
  GHashTable *by_name;
  GString *word;
  Node *anywhere; /* uses what every kernel may reach */
  Node *text;     /* uses every piece */
  gboolean blurred;

  GString *closers; /* of the open brackets */
  GArray *conditionals;
  guint n_split;

  Node *piece;           /* NULL between two */
  Node *previous;        /* the last token, if it was a name */
  Node *name;            /* before the piece's parameter list */
  gboolean odd;          /* the piece is not plainly one function */
  gsize attribute_depth; /* of the parenthesis of an __attribute__ that is open, or 0 */
} Graph;

static void
node_free (gpointer data)
{
  g_ptr_array_unref (((Node *) data)->users);
  g_free (data);
}

static Node *
node_new (Graph *graph)
{
  Node *node = g_new0 (Node, 1);

  node->users = g_ptr_array_new ();
  g_ptr_array_add (graph->nodes, node);
  return node;
}

static gboolean
is_telling (const char *word)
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
  static const char *const words[] = { "local",   "asm",         "extern", "alias",
                                       "weakref", "kernel_exec", NULL };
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

static Node *
node_named (Graph *graph, const char *text, gsize length)
{
  const char *word =
      g_string_append_len (g_string_truncate (graph->word, 0), text, (gssize) length)->str;
  Node *node = g_hash_table_lookup (graph->by_name, word);

  if (node == NULL)
    {
      node = node_new (graph);
      node->marks = is_telling (word) ? SEES : 0;
      g_hash_table_insert (graph->by_name, g_strdup (word), node);
    }
  return node;
}

static void
use (Node *user, Node *used)
{
  if (used->users->len == 0 || used->users->pdata[used->users->len - 1] != user)
    g_ptr_array_add (used->users, user);
}

/* Notes that user has the name at text, which goes on to the end of its line. */
static Node *
use_name (Graph *graph, Node *user, const char *text, gsize length)
{
  Node *node = node_named (graph, text, length);
  const char *word = graph->word->str, *rest = text + length;

  use (user, node);
  if (g_str_equal (word, "get_global_id"))
    {
      const char *wanted = "(0)";

      for (; *wanted != '\0' && *(rest = clwrap_skip_space (rest)) == *wanted; wanted++)
        rest++;
      user->marks |= *wanted == '\0' ? ASKS_X : TELLS_ROWS;
    }
  else if (g_str_has_prefix (word, "atom_") || g_str_has_prefix (word, "atomic_")
           || strstr (word, "_pipe") != NULL || g_str_equal (word, "printf")
           || g_str_equal (word, "enqueue_kernel"))
    user->marks |= TELLS_ROWS;
  return node;
}

static void
spread (Graph *graph, Mark mark)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  for (guint i = 0; i < graph->nodes->len; i++)
    if (((Node *) graph->nodes->pdata[i])->marks & mark)
      g_ptr_array_add (queue, graph->nodes->pdata[i]);
  for (guint i = 0; i < queue->len; i++)
    {
      GPtrArray *users = ((Node *) queue->pdata[i])->users;

      for (guint j = 0; j < users->len; j++)
        if (!(((Node *) users->pdata[j])->marks & mark))
          {
            ((Node *) users->pdata[j])->marks |= mark;
            g_ptr_array_add (queue, users->pdata[j]);
          }
    }
}

/* The one character that a token of punctuation stands for, or 0. */
static char
punctuation (const char *token, gsize length)
{
  if (length == 2)
    return (char) (strncmp (token, "<%", 2) == 0 ? '{' : strncmp (token, "%>", 2) == 0 ? '}' : 0);
  return (char) (length == 1 ? *token : 0);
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

static void
read_macro (Graph *graph, const char *text)
{
  g_autoptr (GString) closers = g_string_new (NULL);
  gsize length = clwrap_identifier_length (text);
  Node *macro = node_named (graph, text, length);

  macro->macro = TRUE;
  while (*(text = clwrap_skip_space (text + length)) != '\0')
    {
      char c = punctuation (text, length = clwrap_token_length (text));

      if (clwrap_identifier_length (text) > 0)
        use_name (graph, macro, text, length);
      else if (strncmp (text, "##", 2) == 0 || strncmp (text, "%:", 2) == 0)
        macro->marks |= SEES | SHAPES; /* pasting can spell any name */
      else if (c == '{' || c == ';')
        macro->marks |= SHAPES;
      graph->blurred |= !track_bracket (closers, c, 0);
    }
  graph->blurred |= closers->len > 0;
}

static Conditional *
innermost (Graph *graph)
{
  return &g_array_index (graph->conditionals, Conditional, graph->conditionals->len - 1);
}

static void
read_conditional (Graph *graph, const char *directive)
{
  gboolean ends = clwrap_skip_word (directive, "endif") != NULL;

  if (g_str_has_prefix (directive, "if"))
    g_array_append_vals (graph->conditionals, &(Conditional){ .depth = graph->closers->len }, 1);
  else if (graph->conditionals->len == 1 || (!ends && !g_str_has_prefix (directive, "el")))
    return;
  graph->blurred |= innermost (graph)->depth != graph->closers->len;
  if (ends)
    {
      graph->n_split -= (guint) innermost (graph)->split;
      g_array_set_size (graph->conditionals, graph->conditionals->len - 1);
    }
  else if (graph->piece != NULL && !innermost (graph)->split)
    {
      innermost (graph)->split = TRUE;
      graph->n_split++;
    }
  /* The name before a parenthesis may now be one of several. */
  graph->previous = NULL;
}

static void
end_piece (Graph *graph, gboolean has_body)
{
  gboolean plain = !graph->odd && graph->name != NULL;

  use (plain ? graph->name : graph->anywhere, graph->piece);
  if (plain && has_body)
    graph->name->function = TRUE;
  graph->blurred |= graph->n_split > 0;
  graph->piece = graph->name = NULL;
  graph->odd = FALSE;
}

/* A function has one parenthesis outside its attributes and its body, and its name comes before. */
static void
read_parenthesis (Graph *graph)
{
  if (graph->previous != NULL
      && graph->previous == g_hash_table_lookup (graph->by_name, "__attribute__"))
    graph->attribute_depth = graph->closers->len + 1;
  else if (graph->name != NULL || graph->previous == NULL || graph->previous->macro)
    graph->odd = TRUE;
  else
    graph->name = graph->previous;
}

static void
read_token (Graph *graph, const char *token, gsize length)
{
  Node *word = NULL;
  gboolean in_head = graph->closers->str[0] != '}';
  char c = punctuation (token, length);

  if (graph->piece == NULL)
    use (graph->text, graph->piece = node_new (graph));
  if (clwrap_identifier_length (token) > 0)
    word = use_name (graph, graph->piece, token, length);
  if (in_head
      && ((word != NULL && (word->marks & SHAPES)) || (c == ',' && graph->closers->len == 0)))
    graph->odd = TRUE;
  if (in_head && c == '(' && graph->attribute_depth == 0)
    read_parenthesis (graph);
  graph->blurred |= !track_bracket (graph->closers, c, innermost (graph)->depth);
  if (graph->closers->len < graph->attribute_depth)
    graph->attribute_depth = 0;
  if (graph->closers->len == 0 && (c == ';' || c == '}'))
    end_piece (graph, c == '}');
  graph->previous = word;
}

static void
read_macros (Graph *graph, const char *text)
{
  g_auto (ClwrapLines) lines = clwrap_lines_of (text);

  while (clwrap_lines_next (&lines))
    {
      const char *directive = clwrap_directive_of (lines.clean->str);
      const char *definition = directive != NULL ? clwrap_skip_word (directive, "define") : NULL;

      if (definition != NULL)
        read_macro (graph, definition);
    }
}

static void
read_code (Graph *graph, const char *text)
{
  g_auto (ClwrapLines) lines = clwrap_lines_of (text);

  while (clwrap_lines_next (&lines))
    {
      const char *p = lines.clean->str, *directive = clwrap_directive_of (p);

      if (directive != NULL)
        read_conditional (graph, directive);
      else
        for (gsize length; *(p = clwrap_skip_space (p)) != '\0'; p += length)
          read_token (graph, p, length = clwrap_token_length (p));
    }
  if (graph->piece != NULL)
    use (graph->anywhere, graph->piece);
}

void
clwrap_grid_analyse (const char *text, GPtrArray *signatures)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func (node_free);
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) word = g_string_new (NULL);
  g_autoptr (GString) closers = g_string_new (NULL);
  g_autoptr (GArray) conditionals = g_array_new (FALSE, TRUE, sizeof (Conditional));
  Graph graph = { .nodes = nodes,
                  .by_name = by_name,
                  .word = word,
                  .closers = closers,
                  .conditionals = conditionals };

  graph.anywhere = node_new (&graph);
  graph.text = node_new (&graph);
  g_array_set_size (conditionals, 1);
  read_macros (&graph, text);
  spread (&graph, SHAPES);
  read_code (&graph, text);
  spread (&graph, SEES);
  spread (&graph, ASKS_X);
  spread (&graph, TELLS_ROWS);

  for (guint i = 0; i < signatures->len; i++)
    {
      ClwrapSignature *signature = signatures->pdata[i];
      const Node *node = g_hash_table_lookup (by_name, signature->name);
      guint marks;

      if (graph.blurred || node == NULL || !node->function)
        node = graph.text;
      marks = node->marks | graph.anywhere->marks;
      signature->sees_grid = (marks & SEES) != 0;
      signature->only_x = (marks & (SEES | ASKS_X | TELLS_ROWS)) == ASKS_X;
    }
}
