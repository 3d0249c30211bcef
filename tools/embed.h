/* What the parts of `clwrap embed` share. */
#pragma once

#include "source/build-options.h"

typedef struct
{
  char *path; /* as a build will look for it */
  GBytes *contents;
  guint first; /* the index of the first path to the same file, which may be its own */
} EmbeddedFile;

/* Reads the sources, and every header that some branch of theirs includes or asks about, into an
 * array of EmbeddedFile.  Adds a line to warnings for each place that may name yet another. */
GArray *embed_collect_files (const char *const *sources, ClwrapBuildOptions *options,
                             GString *warnings, GError **error);

/* The C file, whose one function adds the files and the include directories to build options. */
GString *embed_format_code (const char *function, GArray *files, const GPtrArray *include_dirs);

/* The rule that makes target depend on the files, whose relative paths start at root.  root may be
 * NULL. */
GString *embed_format_rule (const char *target, GArray *files, const char *root, GError **error);
