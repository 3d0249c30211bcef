/* The inside of build options.  The functions that change them take the lock themselves. */
#pragma once

#include <clwrap/precision.h>

#include "base/lock.h"

/* The fields may be read without the lock in a copy that no other thread knows. */
struct _ClwrapBuildOptions
{
  ClwrapLock lock;
  GString *prelude; /* the defines, as OpenCL C */
  GString *flags;   /* for the driver, each followed by a space */
  GPtrArray *include_dirs;
  GHashTable *headers; /* canonical name -> GRefString */
  GHashTable *files;   /* clwrap_path_simplify() of a path -> GBytes */
  char *problem;       /* the first thing that made no sense */
  GHashTable *doubles; /* the names of the type parameters that need fp64 */
  ClwrapPrecision precision;
  gboolean transient;
  gboolean linkable;
  gboolean store_at_once; /* for the primitives; see lib/program/caching.c */
};

/* Makes the build fail with CLWRAP_ERROR_INVALID. */
void clwrap_build_options_note_problem (ClwrapBuildOptions *options, const char *subject,
                                        const char *problem);

/* Adds whole lines of OpenCL C, which come before the sources and in order with the defines. */
void clwrap_build_options_add_prelude (ClwrapBuildOptions *options, const char *code);

/* Lends the header supplied from memory, or returns NULL.  No other thread may know options. */
const char *clwrap_build_options_find_header (ClwrapBuildOptions *options, const char *name);

/* A reference to the file supplied from memory, or NULL.  options may be NULL. */
GBytes *clwrap_build_options_dup_file (ClwrapBuildOptions *options, const char *path);

/* path without . and doubled slashes, and with .. only at its start.  It looks at no file. */
char *clwrap_path_simplify (const char *path);
