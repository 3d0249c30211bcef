/* One launch as a command line describes it, which clwrap run and clwrap tune share. */
#pragma once

#include "tuning/compare.h"
#include "values.h"

/* An array that --save or --expect names. */
typedef struct
{
  Value *value;
  const char *path;
  ClwrapArray *expected; /* NULL for --save */
} NamedFile;

/* A zeroed struct is ready for invocation_parse(). */
typedef struct
{
  BuildSettings settings;
  GStrv operands; /* the file, the kernel's name, and each NAME=VALUE */
  gboolean wants_help;
  char *range_text, *local_text;
  gboolean rounds_up, checks;
  GStrv saves, expectations;
  ClwrapTolerance tolerance;
  int repeats, seed;
  ClwrapRange range; /* with no local size */

  /* From invocation_bind(). */
  guint n_values;
  Value *values; /* in the order of the parameters */
  ClwrapArg *args;
  GArray *files; /* of NamedFile */
} Invocation;

/* Those of these that return an int return the status to exit with, and have then said why if that
 * is not STATUS_OK. */

/* Parses the command line, and opens the device.  entries are the command's own options. */
int invocation_parse (Invocation *invocation, int argc, char **argv, const char *summary,
                      const GOptionEntry *entries);

/* Builds the file with these options, and looks the kernel up. */
ClwrapKernel *invocation_build (const Invocation *invocation, ClwrapBuildOptions *options,
                                GError **error);

/* For --help after a kernel's name. */
int invocation_list_parameters (ClwrapKernel *kernel);

/* Makes every argument, and loads the expected values.  The kernel must outlive the invocation's
 * use. */
int invocation_bind (Invocation *invocation, ClwrapKernel *kernel);

/* Launches once, and then saves and compares.  With `summarizes`, it prints each output. */
int invocation_run (const Invocation *invocation, ClwrapKernel *kernel, ClwrapRange range,
                    gboolean summarizes);

/* Whether the kernel may write the value's array. */
static inline gboolean
value_is_output (const Value *value)
{
  return value->array != NULL && value->param->writes;
}

void invocation_clear (Invocation *invocation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Invocation, invocation_clear)
