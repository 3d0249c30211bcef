/* clwrap embed: reads the command line, and writes the results. */
#include "embed.h"

#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "program-cache/file.h"

typedef struct
{
  char *output, *depfile, *function, *root;
  GStrv sources, include_dirs, supplied;
  gboolean quiet;
} Request;

static void
request_clear (Request *request)
{
  g_free (request->output);
  g_free (request->depfile);
  g_free (request->function);
  g_free (request->root);
  g_strfreev (request->sources);
  g_strfreev (request->include_dirs);
  g_strfreev (request->supplied);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

#define IDENTIFIER_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

static char *
name_function_after (const char *output)
{
  g_autofree char *stem = g_path_get_basename (output);
  char *dot = strrchr (stem, '.');

  if (dot != NULL)
    *dot = '\0';
  return g_strconcat ("add_", g_strcanon (stem, IDENTIFIER_CHARACTERS, '_'), NULL);
}

static gboolean
is_identifier (const char *name)
{
  return *name != '\0' && !g_ascii_isdigit (*name)
         && name[strspn (name, IDENTIFIER_CHARACTERS)] == '\0';
}

/* Rewrites paths to start at root, or to be absolute if they lie outside it. */
static void
rebase (GStrv paths, const char *root)
{
  g_autofree char *base = g_canonicalize_filename (root, NULL);
  g_autofree char *prefix = g_build_filename (base, "/", NULL);

  for (char **path = paths; path != NULL && *path != NULL; path++)
    {
      g_autofree char *absolute = g_canonicalize_filename (*path, NULL);

      g_free (*path);
      *path = g_strdup (g_str_equal (absolute, base)          ? "."
                        : g_str_has_prefix (absolute, prefix) ? absolute + strlen (prefix)
                                                              : absolute);
    }
}

static ClwrapBuildOptions *
make_options (const Request *request)
{
  ClwrapBuildOptions *options = clwrap_build_options_new ();

  /* Without the directories, a build could not tell two spellings of one from two. */
  for (char **dir = request->include_dirs; dir != NULL && *dir != NULL; dir++)
    {
      g_autofree char *simple = clwrap_path_simplify (*dir);

      clwrap_build_options_add_include_dir (options, simple);
    }
  for (char **name = request->supplied; name != NULL && *name != NULL; name++)
    clwrap_build_options_add_header (options, *name, "");
  return options;
}

/* The file at path is replaced whole, so it must be neither a device nor one of the sources. */
static gboolean
check_output (const char *path, GArray *files, GError **error)
{
  struct stat output;

  if (path == NULL || stat (path, &output) != 0)
    return TRUE;
  if (!S_ISREG (output.st_mode))
    return clwrap_file_fail (error, "write", path, "it is not a regular file");
  for (guint i = 0; i < files->len; i++)
    if (is_same_file (g_array_index (files, EmbeddedFile, i).path, path))
      return clwrap_file_fail (error, "write", path, "it is one of the files to embed");
  return TRUE;
}

static gboolean
write_text (const char *path, const GString *text, GError **error)
{
  return g_file_set_contents (path, text->str, (gssize) text->len, error);
}

static gboolean
embed (Request *request, GError **error)
{
  g_autofree char *here = g_get_current_dir ();
  g_autofree char *output = g_path_is_absolute (request->output)
                                ? g_strdup (request->output)
                                : g_build_filename (here, request->output, NULL);
  g_autofree char *depfile = request->depfile == NULL || g_path_is_absolute (request->depfile)
                                 ? g_strdup (request->depfile)
                                 : g_build_filename (here, request->depfile, NULL);
  g_autoptr (GString) warnings = g_string_new (NULL);
  g_autoptr (ClwrapBuildOptions) options = NULL;
  g_autoptr (GArray) files = NULL;
  g_autoptr (GString) rule = NULL;
  g_autoptr (GString) code = NULL;

  /* From the root, the search meets the very paths that it will meet in the program. */
  if (request->root != NULL)
    {
      rebase (request->sources, request->root);
      rebase (request->include_dirs, request->root);
      if (chdir (request->root) != 0)
        return clwrap_file_fail (error, "enter", request->root, NULL);
    }
  options = make_options (request);
  files = embed_collect_files ((const char *const *) request->sources, options, warnings, error);
  if (files == NULL || !check_output (output, files, error) || !check_output (depfile, files, error)
      || (depfile != NULL
          && (rule = embed_format_rule (request->output, files, request->root, error)) == NULL))
    return FALSE;
  if (!request->quiet)
    fputs (warnings->str, stderr);
  code = embed_format_code (request->function, files, options->include_dirs);
  return (depfile == NULL || write_text (depfile, rule, error)) && write_text (output, code, error);
}

int
command_embed (int argc, char **argv)
{
  g_auto (Request) request = { 0 };
  g_autoptr (GError) error = NULL;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, "Write this C file", "OUT.c" },
    { "depfile", 0, 0, G_OPTION_ARG_FILENAME, &request.depfile,
      "Write a rule for Make or Ninja, with the files that were read", "FILE" },
    { "name", 0, 0, G_OPTION_ARG_FILENAME, &request.function,
      "Name the function this, and not add_OUT", "FUNCTION" },
    { "root", 'C', 0, G_OPTION_ARG_FILENAME, &request.root,
      "Name the files by their paths from DIR", "DIR" },
    { "include-dir", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.include_dirs,
      "Look for headers in DIR", "DIR" },
    { "supplied", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.supplied,
      "Leave out a header that the program supplies when it runs", "HEADER" },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &request.quiet,
      "Do not warn of headers that may be missing", NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!command_parse (argc, argv, "-o OUT.c FILE...",
                      "Writes a C file that holds the kernel files and the headers that they "
                      "include.\nIts one function adds them to a program's build options.",
                      entries, NULL, &request.sources))
    return STATUS_USAGE;
  if (request.sources[0] == NULL)
    return command_usage_error ("a file to embed is needed");
  if (request.output == NULL)
    return command_usage_error ("-o is needed, with the C file to write");
  if (g_strcmp0 (request.depfile, request.output) == 0)
    return command_usage_error ("--depfile and -o need different files");
  if (request.function == NULL)
    request.function = name_function_after (request.output);
  if (!is_identifier (request.function))
    return command_usage_error ("--name needs a C identifier");
  return embed (&request, &error) ? STATUS_OK : command_fail (error);
}
