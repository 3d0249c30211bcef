/* Parses the options of a build, and opens its device. */
#include "build-settings.h"

#include "source/build-options.h"

static gboolean
take_include_dir (G_GNUC_UNUSED const char *name, const char *value, gpointer settings,
                  G_GNUC_UNUSED GError **error)
{
  clwrap_build_options_add_include_dir (((BuildSettings *) settings)->options, value);
  return TRUE;
}

static gboolean
take_flags (G_GNUC_UNUSED const char *name, const char *value, gpointer settings,
            G_GNUC_UNUSED GError **error)
{
  clwrap_build_options_add_flags (((BuildSettings *) settings)->options, value);
  return TRUE;
}

static gboolean
take_define (G_GNUC_UNUSED const char *name, const char *value, gpointer data,
             G_GNUC_UNUSED GError **error)
{
  BuildSettings *settings = data;
  g_autofree char *quoted = g_shell_quote (value);
  g_autofree char *flag = g_strconcat ("-D ", quoted, NULL);

  /* A comma before any bracket or quote makes a list. */
  if (settings->tuned_defines != NULL
      && g_regex_match_simple ("^\\w+=[^[({'\"]*,", value, G_REGEX_RAW, 0))
    g_ptr_array_add (settings->tuned_defines, g_strdup (value));
  else
    clwrap_build_options_add_flags (settings->options, flag);
  return TRUE;
}

static gboolean
take_precision (G_GNUC_UNUSED const char *name, const char *value, gpointer data, GError **error)
{
  BuildSettings *settings = data;

  if ((settings->precision = clwrap_precision_from_name (value)) == CLWRAP_PRECISION_NONE)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "--precision takes float, double, complex-float or complex-double, not '%s'",
                   value);
      return FALSE;
    }
  clwrap_build_options_set_precision (settings->options, settings->precision);
  return TRUE;
}

gboolean
build_settings_parse (BuildSettings *settings, int argc, char **argv, const char *synopsis,
                      const char *summary, const GOptionEntry *entries, GStrv *operands)
{
  const GOptionEntry shared[] = {
    { "include-dir", 'I', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_include_dir,
      "Look for headers in DIR", "DIR" },
    { "define", 'D', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_define,
      settings->tuned_defines != NULL ? "Define a macro, or with NAME=N,N,... tune it"
                                      : "Define a macro; VALUE is 1 if left out",
      "NAME[=VALUE]" },
    { "options", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_flags,
      "Pass these flags to the compiler", "FLAGS" },
    { "precision", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_precision,
      "Use float, double, complex-float or complex-double", "MODE" },
    { "device", 'd', 0, G_OPTION_ARG_FILENAME, &settings->selector,
      "Use this device, not the default", "SELECTOR" },
  };
  g_autoptr (GArray) all = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));

  for (; entries != NULL && entries->long_name != NULL; entries++)
    g_array_append_vals (all, entries, 1);
  g_array_append_vals (all, shared, G_N_ELEMENTS (shared));
  settings->options = clwrap_build_options_new ();
  if (!command_parse (argc, argv, synopsis, summary, (gpointer) all->data, settings, operands))
    return FALSE;
  if (settings->options->problem != NULL)
    command_usage_error ("%s", settings->options->problem);
  return settings->options->problem == NULL;
}

int
build_settings_open_context (BuildSettings *settings)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) matches = clwrap_device_list (settings->selector, &error);

  if (matches == NULL && error->code == CLWRAP_ERROR_INVALID)
    return command_usage_error ("%s", error->message);
  if (matches == NULL
      || (settings->context = clwrap_context_new (settings->selector, &error)) == NULL)
    return command_fail (error);
  return STATUS_OK;
}

void
build_settings_clear (BuildSettings *settings)
{
  g_clear_pointer (&settings->options, clwrap_build_options_unref);
  g_clear_pointer (&settings->context, clwrap_context_unref);
  g_clear_pointer (&settings->tuned_defines, g_ptr_array_unref);
  g_free (settings->selector);
}
