/* Finds the files of one build, and reads each once. */
#pragma once

#include "source/build-options.h"
#include "source/source-file.h"

typedef struct
{
  ClwrapSourceFile *file;
  char *dir;         /* where its quoted includes are looked for first */
  gboolean on_disk;  /* else dir is among the headers in memory */
  char *once;        /* the macro that stands for its #pragma once */
  GHashTable *found; /* what its includes have come to */
} ClwrapInput;

typedef struct
{
  ClwrapBuildOptions *options;
  GPtrArray *inputs; /* ClwrapInput, in the order of their first use */
  GHashTable *by_place;
  GHashTable *once_numbers;
} ClwrapFinder;

/* No other thread may change options. */
ClwrapFinder *clwrap_finder_new (ClwrapBuildOptions *options);
void clwrap_finder_free (ClwrapFinder *finder);

/* These lend their result.  With NULL text, name is a path. */
ClwrapInput *clwrap_finder_add (ClwrapFinder *finder, const char *name, const char *text,
                                GError **error);

/* header is spelt with its quotes or angle brackets.  Fails with CLWRAP_ERROR_NOT_FOUND if nothing
 * has that name. */
ClwrapInput *clwrap_finder_find (ClwrapFinder *finder, ClwrapInput *from, const char *header,
                                 GError **error);
