/* Matches a command line to a kernel's parameters, launches the kernel, and deals with its outputs.
 */
#include "invocation.h"

#include <math.h>
#include <stdio.h>

#include "launch/function.h"
#include "outputs.h"

#define SYNOPSIS "FILE KERNEL --range N[,N[,N]] NAME=VALUE..."

#define VALUES_HELP                                                               \
  "A VALUE is a number, a .npy file, zeros:SHAPE, random:SHAPE or local:COUNT.\n" \
  "A shape is in NumPy's order, such as 3,4 for 3 rows; a range has x first.\n"   \
  "With a file and a kernel, --help lists the kernel's parameters."

static gboolean
parse (Invocation *invocation, int argc, char **argv, const char *summary, const GOptionEntry *own)
{
  const GOptionEntry shared[] = {
    { "range", 'r', 0, G_OPTION_ARG_FILENAME, &invocation->range_text,
      "Run this many work-items along x, y and z", "N[,N[,N]]" },
    { "round-up", 0, 0, G_OPTION_ARG_NONE, &invocation->rounds_up,
      "Round the range up to whole work-groups", NULL },
    { "save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->saves,
      "Write an array to a file afterwards", "NAME=OUT.npy" },
    { "expect", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->expectations,
      "Fail unless an array then holds these values", "NAME=FILE.npy" },
    { "rtol", 0, 0, G_OPTION_ARG_DOUBLE, &invocation->tolerance.relative,
      "Accept this relative error; by default 1e-4", "X" },
    { "atol", 0, 0, G_OPTION_ARG_DOUBLE, &invocation->tolerance.absolute,
      "Accept this absolute error too; by default 0", "X" },
    { "check", 0, 0, G_OPTION_ARG_NONE, &invocation->checks,
      "Look for writes outside the arrays, and to inputs", NULL },
    { "seed", 0, 0, G_OPTION_ARG_INT, &invocation->seed, "Seed the random numbers; by default 0",
      "N" },
  };
  g_autoptr (GArray) entries = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));
  g_autofree char *text = g_strconcat (summary, "\n\n" VALUES_HELP, NULL);

  g_array_append_vals (entries, shared, G_N_ELEMENTS (shared));
  for (; own->long_name != NULL; own++)
    g_array_append_vals (entries, own, 1);
  invocation->tolerance.relative = 1e-4;
  g_clear_pointer (&invocation->operands, g_strfreev);
  return build_settings_parse (&invocation->settings, argc, argv, SYNOPSIS, text,
                               (gpointer) entries->data, &invocation->operands);
}

/* Returns the number of words that are not --help, which it copies to rest. */
static int
remove_help (int argc, char **argv, char **rest)
{
  int count = 0;

  for (int i = 0; i < argc; i++)
    if (!g_str_equal (argv[i], "--help") && !g_str_equal (argv[i], "-h"))
      rest[count++] = argv[i];
  return count;
}

/* Moves the file and the kernel's name to the front.  FALSE if there are not just these two besides
 * the values.  A file's name may have an = in it too. */
static gboolean
order_operands (GStrv operands)
{
  guint found = 0;

  for (guint i = 0; operands[i] != NULL; i++)
    {
      char *word = operands[i];

      if (strchr (word, '=') != NULL && (found > 0 || !g_file_test (word, G_FILE_TEST_EXISTS)))
        continue;
      memmove (operands + found + 1, operands + found, (i - found) * sizeof *operands);
      operands[found++] = word;
    }
  return found >= 2;
}

int
invocation_parse (Invocation *invocation, int argc, char **argv, const char *summary,
                  const GOptionEntry *entries)
{
  g_autofree char **words = g_new0 (char *, (gsize) argc + 1);
  int n_words = remove_help (argc, argv, words);
  gsize sizes[3] = { 0 };
  guint dimensions = 0;

  invocation->wants_help = n_words < argc;
  if (!parse (invocation, n_words, words, summary, entries))
    return STATUS_USAGE;
  if (!order_operands (invocation->operands))
    {
      /* The parser prints the help, and exits. */
      if (invocation->wants_help)
        parse (invocation, 2, (char *[]){ argv[0], "--help", NULL }, summary, entries);
      return command_usage_error ("a file and a kernel's name are needed");
    }
  if (!invocation->wants_help
      && (invocation->range_text == NULL
          || (dimensions = parse_sizes (invocation->range_text, sizes)) == 0))
    return command_usage_error ("--range needs one to three sizes, such as 1000 or 640,480");
  if (!(invocation->tolerance.absolute >= 0 && invocation->tolerance.relative >= 0))
    return command_usage_error ("a tolerance cannot be negative");
  if (invocation->repeats < 0)
    return command_usage_error ("--repeat cannot be negative");
  invocation->range = dimensions == 3   ? clwrap_range_3d (sizes[0], sizes[1], sizes[2])
                      : dimensions == 2 ? clwrap_range_2d (sizes[0], sizes[1])
                                        : clwrap_range_1d (sizes[0]);
  if (invocation->rounds_up)
    invocation->range = clwrap_range_rounded_up (invocation->range);
  return build_settings_open_context (&invocation->settings);
}

ClwrapKernel *
invocation_build (const Invocation *invocation, ClwrapBuildOptions *options, GError **error)
{
  g_autoptr (ClwrapProgram) program = clwrap_program_new_from_file (
      invocation->settings.context, invocation->operands[0], options, error);

  return program != NULL ? clwrap_kernel_new (program, invocation->operands[1], error) : NULL;
}

int
invocation_list_parameters (ClwrapKernel *kernel)
{
  const ClwrapSignature *signature = kernel->closure->function->signature;
  g_auto (Table) table = table_new ("lll");

  printf ("%s\n\n", signature->text);
  table_add_heading (&table, (const char *const[]){ "NAME", "TYPE", "VALUE" });
  for (const ClwrapParam *param = signature->params;
       param < signature->params + signature->n_params; param++)
    {
      table_add (&table, "%s", param->name);
      table_add (&table, "%s", param->type != 0 ? clwrap_type_get_name (param->type) : "-");
      table_add (&table, "%s", value_describe_forms (param));
    }
  table_print (&table);
  return STATUS_OK;
}

/* Finds the parameter of a NAME=TEXT, and lends the text. */
static Value *
find_value (const Invocation *invocation, const char *word, const char **text, GError **error)
{
  const char *equals = strchr (word, '=');
  g_autofree char *name = g_strstrip (g_strndup (word, strcspn (word, "=")));

  for (guint i = 0; equals != NULL && i < invocation->n_values; i++)
    if (g_str_equal (invocation->values[i].param->name, name))
      {
        *text = equals + 1;
        return &invocation->values[i];
      }
  fail_usage (error, equals != NULL ? "there is no parameter '%s'" : "'%s' is not NAME=VALUE",
              name);
  return NULL;
}

/* Every name is checked before any file is read. */
static gboolean
make_values (Invocation *invocation, GError **error)
{
  g_autofree const char **texts = g_new0 (const char *, invocation->n_values + 1);
  const char *text;

  for (char **word = invocation->operands + 2; *word != NULL; word++)
    {
      const Value *value = find_value (invocation, *word, &text, error);

      if (value == NULL)
        return FALSE;
      if (texts[value - invocation->values] != NULL)
        return fail_usage (error, "'%s' is given twice", value->param->name);
      texts[value - invocation->values] = text;
    }
  for (guint i = 0; i < invocation->n_values; i++)
    if (texts[i] == NULL)
      return fail_usage (error, "the parameter '%s' needs %s", invocation->values[i].param->name,
                         value_describe_forms (invocation->values[i].param));
  for (guint i = 0; i < invocation->n_values; i++)
    {
      Value *value = &invocation->values[i];

      if (!value_make (value, &invocation->settings, texts[i],
                       (guint32) invocation->seed * invocation->n_values + i, error))
        {
          g_prefix_error (error, "'%s': ", value->param->declaration);
          return FALSE;
        }
      invocation->args[i] = value->arg;
    }
  return TRUE;
}

static gboolean
add_files (Invocation *invocation, GStrv words, gboolean are_expected, GError **error)
{
  for (; words != NULL && *words != NULL; words++)
    {
      NamedFile file = { 0 };

      if ((file.value = find_value (invocation, *words, &file.path, error)) == NULL)
        return FALSE;
      if (file.value->array == NULL || *file.path == '\0')
        return fail_usage (error, "%s takes an array's name and a file, not '%s'",
                           are_expected ? "--expect" : "--save", *words);
      if (!are_expected && is_same_file (file.path, invocation->operands[0]))
        return fail_usage (error, "--save %s would replace the kernel's source", *words);
      if (are_expected
          && (file.expected = output_load_expected (file.value->param->name, file.value->array,
                                                    file.path, error))
                 == NULL)
        return FALSE;
      g_array_append_val (invocation->files, file);
    }
  return TRUE;
}

static void
named_file_clear (gpointer file)
{
  g_clear_pointer (&((NamedFile *) file)->expected, clwrap_array_unref);
}

int
invocation_bind (Invocation *invocation, ClwrapKernel *kernel)
{
  const ClwrapSignature *signature = kernel->closure->function->signature;
  g_autoptr (GError) error = NULL;

  invocation->n_values = signature->n_params;
  invocation->values = g_new0 (Value, signature->n_params + 1);
  invocation->args = g_new0 (ClwrapArg, signature->n_params + 1);
  invocation->files = g_array_new (FALSE, FALSE, sizeof (NamedFile));
  g_array_set_clear_func (invocation->files, named_file_clear);
  for (guint i = 0; i < signature->n_params; i++)
    invocation->values[i].param = &signature->params[i];
  if (make_values (invocation, &error) && add_files (invocation, invocation->saves, FALSE, &error)
      && add_files (invocation, invocation->expectations, TRUE, &error))
    return STATUS_OK;
  return error->domain == G_OPTION_ERROR
             ? command_usage_error ("%s\nThe kernel is %s", error->message, signature->text)
             : command_fail (error);
}

static gboolean
launch (const Invocation *invocation, ClwrapKernel *kernel, ClwrapRange range, GError **error)
{
  ClwrapContext *context = invocation->settings.context;
  ClwrapDebugFlags usual = context->debug;
  gboolean ran;

  clwrap_context_set_debug (context, usual | (invocation->checks ? CLWRAP_DEBUG_CHECK : 0));
  ran = clwrap_kernel_runv (kernel, range, invocation->args, invocation->n_values, error)
        && clwrap_context_finish (context, error);
  clwrap_context_set_debug (context, usual);
  return ran;
}

int
invocation_run (const Invocation *invocation, ClwrapKernel *kernel, ClwrapRange range,
                gboolean summarizes)
{
  g_autoptr (GError) error = NULL;
  int status = STATUS_OK;

  if (!launch (invocation, kernel, range, &error))
    return command_fail (error);
  for (const Value *value = invocation->values; value < invocation->values + invocation->n_values;
       value++)
    if (summarizes && value_is_output (value)
        && !output_print_summary (value->param->name, value->array, &error))
      return command_fail (error);
  for (guint i = 0; i < invocation->files->len; i++)
    {
      const NamedFile *file = &g_array_index (invocation->files, NamedFile, i);
      gboolean agrees = TRUE;

      if (!(file->expected != NULL
                ? output_compare (file->value->param->name, file->value->array, file->expected,
                                  invocation->tolerance, &agrees, &error)
                : clwrap_array_save (file->value->array, file->path, &error)))
        return command_fail (error);
      status = agrees ? status : STATUS_FAILED;
    }
  return status;
}

void
invocation_clear (Invocation *invocation)
{
  g_clear_pointer (&invocation->files, g_array_unref);
  for (guint i = 0; i < invocation->n_values; i++)
    value_clear (&invocation->values[i]);
  g_free (invocation->values);
  g_free (invocation->args);
  g_strfreev (invocation->operands);
  g_strfreev (invocation->saves);
  g_strfreev (invocation->expectations);
  g_free (invocation->range_text);
  g_free (invocation->local_text);
  build_settings_clear (&invocation->settings);
}
