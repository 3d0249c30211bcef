/* Runs clang, and reads its output.  That has no comments, splices or trigraphs left, and the
 * spaces between its tokens do not count. */
#include "source/reference.h"

#include "support/support.h"

static gboolean
is_in_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || (guchar) c >= 0x80;
}

static gsize
token_length (const char *p)
{
  gsize length = 1;

  if (is_in_word (*p))
    while (is_in_word (p[length]))
      length++;
  else if (*p == '"' || *p == '\'')
    {
      while (p[length] != *p && p[length] != '\0')
        length += p[length] == '\\' && p[length + 1] != '\0' ? 2 : 1;
      length += p[length] != '\0';
    }
  else if (g_str_has_prefix (p, "<%") || g_str_has_prefix (p, "%>"))
    length = 2;
  return length;
}

/* One file has several spellings, of which clang gives whichever it met first. */
static char *
resolve_path (const char *literal, gsize length)
{
  g_autofree char *path = g_strndup (literal + 1, length - 2);

  return g_canonicalize_filename (path, NULL);
}

static void
read_line (Reference *reference, const char *line)
{
  const char *quote = strchr (line, '"');

  line += strspn (line, " ");
  if (g_str_has_prefix (line, "# ") && quote != NULL)
    g_hash_table_add (reference->entered, resolve_path (quote, token_length (quote)));
  if (g_str_has_prefix (line, "# ") || g_str_has_prefix (line, "#pragma clang diagnostic"))
    return;
  for (gsize length; *(line += strspn (line, " \t")) != '\0'; line += length)
    {
      gboolean is_path =
          (length = token_length (line)) > 4 && strncmp (line + length - 3, ".h\"", 3) == 0;

      g_ptr_array_add (reference->tokens,
                       is_path ? resolve_path (line, length) : g_strndup (line, length));
    }
}

Reference *
reference_run (const char *path, const char *const *flags)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  Reference *reference = g_new0 (Reference, 1);
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;
  g_auto (GStrv) argv = NULL;
  g_auto (GStrv) lines = NULL;
  int status;

  g_strv_builder_add_many (builder, "clang", "-cc1", "-E", "-x", "cl", "-cl-std=CL1.2", "-w",
                           "-nostdsysteminc", "-nobuiltininc", path, NULL);
  g_strv_builder_addv (builder, (const char **) flags);
  argv = g_strv_builder_end (builder);
  assert_ok (g_spawn_sync (NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                           NULL, NULL, &output, &reference->log, &status, &error));
  reference->entered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (!g_spawn_check_wait_status (status, NULL))
    return reference;
  reference->tokens = g_ptr_array_new_with_free_func (g_free);
  lines = g_strsplit (output, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    read_line (reference, *line);
  return reference;
}

void
reference_free (Reference *reference)
{
  g_clear_pointer (&reference->tokens, g_ptr_array_unref);
  g_hash_table_unref (reference->entered);
  g_free (reference->log);
  g_free (reference);
}

static const char *
token_at (const Reference *reference, guint index)
{
  return index < reference->tokens->len ? reference->tokens->pdata[index] : "";
}

char *
reference_compare (const Reference *actual, const Reference *expected)
{
  if (actual->tokens == NULL)
    return g_strconcat ("it does not compile: ", actual->log, NULL);
  for (guint i = 0; i < MAX (actual->tokens->len, expected->tokens->len); i++)
    if (!g_str_equal (token_at (actual, i), token_at (expected, i)))
      return g_strdup_printf ("token %u, after '%s %s', is '%s' and not '%s'", i,
                              token_at (actual, i - 2), token_at (actual, i - 1),
                              token_at (actual, i), token_at (expected, i));
  return NULL;
}

/* Adds the words in the bodies of the functions that are in `reached` already. */
static void
follow_calls (const Reference *reference, GHashTable *reached)
{
  const char *function = "";
  guint braces = 0;

  for (guint i = 0; i < reference->tokens->len; i++)
    {
      const char *token = token_at (reference, i);

      if (g_str_equal (token, "{") || g_str_equal (token, "<%"))
        braces++;
      else if (g_str_equal (token, "}") || g_str_equal (token, "%>"))
        braces--;
      else if (braces == 0 && is_in_word (*token) && *token_at (reference, i + 1) == '(')
        function = token;
      else if (braces > 0 && g_hash_table_contains (reached, function))
        g_hash_table_add (reached, (gpointer) token);
    }
}

gboolean
reference_reaches_query (const Reference *reference, const char *function)
{
  static const char *const queries[] = { "get_global_size", "get_local_id", "get_group_id",
                                         "get_num_groups", "barrier" };
  g_autoptr (GHashTable) reached = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_add (reached, (gpointer) function);
  for (guint size = 0; size != g_hash_table_size (reached);)
    {
      size = g_hash_table_size (reached);
      follow_calls (reference, reached);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++)
    if (g_hash_table_contains (reached, queries[i]))
      return TRUE;
  return FALSE;
}
