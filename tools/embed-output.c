/* The text of the two files that `clwrap embed` writes.  It touches no file. */
#include "base/error.h"
#include "embed.h"
#include "source/lexer.h"

#define BYTES_PER_LINE 20

/* Numbers, since C promises only short strings and would change some of their bytes.  The last one
 * is there because an array cannot be empty. */
static void
append_array (GString *code, guint index, GBytes *contents)
{
  gsize size;
  const guchar *data = g_bytes_get_data (contents, &size);

  g_string_append_printf (code, "static const unsigned char clwrap_file_%u[] = {", index);
  for (gsize i = 0; i <= size; i++)
    {
      char number[sizeof "\n  255,"];

      g_snprintf (number, sizeof number, "%s%u,", i % BYTES_PER_LINE == 0 ? "\n  " : "",
                  i < size ? data[i] : 0u);
      g_string_append (code, number);
    }
  g_string_append (code, "\n};\n\n");
}

static void
append_additions (GString *code, GArray *files, guint first)
{
  g_string_append_printf (
      code, "  contents = g_bytes_new_static (clwrap_file_%u, sizeof clwrap_file_%u - 1);\n", first,
      first);
  for (guint i = first; i < files->len; i++)
    if (g_array_index (files, EmbeddedFile, i).first == first)
      {
        g_autofree char *path = clwrap_quote (g_array_index (files, EmbeddedFile, i).path);

        g_string_append_printf (code, "  clwrap_build_options_add_file (options, %s, contents);\n",
                                path);
      }
  g_string_append (code, "  g_bytes_unref (contents);\n");
}

GString *
embed_format_code (const char *function, GArray *files, const GPtrArray *include_dirs)
{
  GString *code = g_string_new ("/* Written by `clwrap embed`.  Edit the kernel files instead. */\n"
                                "#include <clwrap.h>\n\n");

  for (guint i = 0; i < files->len; i++)
    if (g_array_index (files, EmbeddedFile, i).first == i)
      append_array (code, i, g_array_index (files, EmbeddedFile, i).contents);
  g_string_append_printf (code,
                          "G_BEGIN_DECLS\nvoid %s (ClwrapBuildOptions *options);\nG_END_DECLS\n\n"
                          "void\n%s (ClwrapBuildOptions *options)\n{\n  GBytes *contents;\n\n",
                          function, function);
  for (guint i = 0; i < files->len; i++)
    if (g_array_index (files, EmbeddedFile, i).first == i)
      append_additions (code, files, i);
  for (guint i = 0; i < include_dirs->len; i++)
    {
      g_autofree char *dir = clwrap_quote (include_dirs->pdata[i]);

      g_string_append_printf (code, "  clwrap_build_options_add_include_dir (options, %s);\n", dir);
    }
  return g_string_append (code, "}\n");
}

/* Make and Ninja agree on no way to write the characters that this refuses. */
static gboolean
append_path (GString *rule, const char *path, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (path, -1);

  if (strpbrk (path, "\n\r\t\\;|=%*?<>\"`^") != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "a dependency file cannot hold the path '%s'; rename the file", shown);
  for (const char *p = path; *p != '\0'; p++)
    {
      if (strchr (" #:$", *p) != NULL)
        g_string_append_c (rule, *p == '$' ? '$' : '\\');
      g_string_append_c (rule, *p);
    }
  return TRUE;
}

GString *
embed_format_rule (const char *target, GArray *files, const char *root, GError **error)
{
  g_autoptr (GString) rule = g_string_new (NULL);
  /* With a rule of its own, a header can be deleted without stopping Make. */
  g_autoptr (GString) empty_rules = g_string_new ("\n");

  if (!append_path (rule, target, error))
    return NULL;
  g_string_append_c (rule, ':');
  for (guint i = 0; i < files->len; i++)
    {
      const char *name = g_array_index (files, EmbeddedFile, i).path;
      g_autofree char *path = root == NULL || g_path_is_absolute (name)
                                  ? g_strdup (name)
                                  : g_build_filename (root, name, NULL);

      if (!append_path (g_string_append (rule, " \\\n "), path, error)
          || !append_path (empty_rules, path, error))
        return NULL;
      g_string_append (empty_rules, ":\n");
    }
  return g_string_append (g_steal_pointer (&rule), empty_rules->str);
}
