/* The clwrap command. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"

static const struct
{
  const char *name;
  int (*run) (int argc, char **argv);
  const char *summary;
} commands[] = {
  { "devices", command_devices, "List the OpenCL devices, and mark the default" },
  { "build", command_build, "Build kernel files into the cache, and show their signatures" },
  { "run", command_run, "Run a kernel on numbers and .npy files, and check or time it" },
  { "tune", command_tune, "Find a kernel's fastest macros and local size, and store them" },
  { "embed", command_embed, "Turn kernel files and their headers into a C file" },
  { "cache", command_cache, "Show, check or trim the kernel cache" },
  { "tuning", command_tuning, "List or remove the autotuner's stored results" },
  { "selftest", command_selftest, "Check the library on a device, and print a report" },
};

int
command_usage_error (const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  fprintf (stderr, "%s: %s\nTry '%s --help'.\n", g_get_prgname (), message, g_get_prgname ());
  return STATUS_USAGE;
}

int
command_fail (const GError *error)
{
  g_autofree char *message = escape_text (error->message, "\n\t");

  fflush (stdout);
  fprintf (stderr, "clwrap: %s\n", message);
  return STATUS_FAILED;
}

gboolean
is_same_file (const char *path, const char *other)
{
  struct stat first, second;

  return stat (path, &first) == 0 && stat (other, &second) == 0 && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

/* The cursor goes back to the start of the line, so that a driver's own output is not run on. */
void
command_show_progress (const char *text)
{
  g_autofree char *escaped = escape_text (text != NULL ? text : "", "");

  if (isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0)
    fprintf (
        stderr, "\033[K%.*s%s",
        (int) (g_utf8_offset_to_pointer (escaped, MIN (g_utf8_strlen (escaped, -1), 78)) - escaped),
        escaped, text != NULL ? "\r" : "");
}

/* Whether word is an option that takes the next word as its value. */
static gboolean
takes_value (const GOptionEntry *entries, const char *word)
{
  for (const GOptionEntry *entry = entries; entry != NULL && entry->long_name != NULL; entry++)
    if (entry->arg != G_OPTION_ARG_NONE && word[0] == '-' && word[1] != '\0'
        && (word[1] == '-' ? g_str_equal (word + 2, entry->long_name)
                           : word[1] == entry->short_name && word[2] == '\0'))
      return TRUE;
  return FALSE;
}

/* Compilers take -Idir and -DNAME as one word, and GLib's parser does not. */
static GStrv
split_joined_options (const GOptionEntry *entries, int argc, char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  gboolean is_value = FALSE, ended = FALSE;

  for (int i = 0; i < argc; i++)
    {
      const char *word = argv[i];

      if (!is_value && !ended && (g_str_has_prefix (word, "-I") || g_str_has_prefix (word, "-D"))
          && word[2] != '\0')
        g_strv_builder_add_many (words, word[1] == 'I' ? "-I" : "-D", word + 2, NULL);
      else
        g_strv_builder_add (words, word);
      ended |= !is_value && g_str_equal (word, "--");
      is_value = !is_value && takes_value (entries, word);
    }
  return g_strv_builder_end (words);
}

gboolean
command_parse (int argc, char **argv, const char *synopsis, const char *summary,
               const GOptionEntry *entries, gpointer data, GStrv *operands)
{
  const GOptionEntry rest[] = { { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands,
                                  NULL, NULL },
                                G_OPTION_ENTRY_NULL };
  g_autoptr (GOptionContext) context = g_option_context_new (synopsis);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, data, NULL);
  g_auto (GStrv) words = split_joined_options (entries, argc, argv);
  /* The parser takes words out of this. */
  g_autofree char **parsed = g_memdup2 (words, (g_strv_length (words) + 1) * sizeof *words);
  g_autoptr (GError) error = NULL;

  argc = (int) g_strv_length (words);
  if (entries != NULL)
    g_option_group_add_entries (group, entries);
  g_option_group_add_entries (group, rest);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  if (!g_option_context_parse (context, &argc, &parsed, &error))
    {
      command_usage_error ("%s", error->message);
      return FALSE;
    }
  if (*operands == NULL)
    *operands = g_new0 (char *, 1);
  return TRUE;
}

static int
print_help (void)
{
  printf ("Usage:\n  clwrap COMMAND [ARGUMENT...]\n\nCommands:\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    printf ("  %-10s %s\n", commands[i].name, commands[i].summary);
  printf ("\nOptions:\n  -h, --help Show this text; after a command, show that command's\n  "
          "--version  Show the version\n");
  return STATUS_OK;
}

static int
dispatch (int argc, char **argv)
{
  if (argc < 2)
    return command_usage_error ("a command is needed");
  if (g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h")
      || g_str_equal (argv[1], "help"))
    return print_help ();
  if (g_str_equal (argv[1], "--version"))
    {
      printf ("clwrap %s\n", PACKAGE_VERSION);
      return STATUS_OK;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i].name))
      {
        g_autofree char *name = g_strconcat ("clwrap ", argv[1], NULL);

        g_set_prgname (name);
        return commands[i].run (argc - 1, argv + 1);
      }
  return command_usage_error ("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command", argv[1]);
}

/* GLib would turn what the locale lacks into question marks. */
static void
print_plainly (const char *text)
{
  fputs (text, stdout);
}

int
main (int argc, char **argv)
{
  int status;

  setlocale (LC_CTYPE, "");
  g_set_prgname ("clwrap");
  g_set_print_handler (print_plainly);
  status = dispatch (argc, argv);
  if (fflush (stdout) == 0 && !ferror (stdout))
    return status;
  fprintf (stderr, "clwrap: cannot write the output: %s\n", g_strerror (errno));
  return STATUS_FAILED;
}
