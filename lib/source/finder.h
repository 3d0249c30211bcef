/* Finds the files of one build, and reads each once.  A finder belongs to one thread. */
#pragma once

#include "source/build-options.h"
#include "source/source-file.h"

/* A file as one build knows it. */
typedef struct
{
  ClwrapSourceFile *file;
  char *path;        /* as it was first found; not always UTF-8 */
  char *dir;         /* where its quoted includes are looked for first */
  gboolean is_file;  /* else path and dir are among the headers in memory */
  guint number;      /* the same for inputs that are one file to #pragma once */
  GHashTable *found; /* what its includes have come to */
} ClwrapInput;

typedef struct
{
  ClwrapBuildOptions *options;
  ClwrapDialect dialect;
  GPtrArray *inputs; /* ClwrapInput, in the order of their first use */
  ClwrapWords words; /* of all of them */
  GHashTable *by_place;
  GHashTable *numbers;
  gboolean keeps_paths; /* the caller may set this, to get an input for each path of a file */
} ClwrapFinder;

/* The search order has places: the headers in memory, each include directory, and the current
 * directory.  A search from CLWRAP_FIRST_PLACE also looks beside the including file. */
#define CLWRAP_FIRST_PLACE 0

/* As in clang, a header that lies beside the including file is in that file's place. */
#define CLWRAP_INCLUDERS_PLACE G_MAXUINT

typedef struct
{
  ClwrapInput *input;
  guint next_place; /* where an #include_next in it starts */
} ClwrapFound;

/* No other thread may change options. */
ClwrapFinder *clwrap_finder_new (ClwrapBuildOptions *options, ClwrapDialect dialect);
void clwrap_finder_free (ClwrapFinder *finder);

/* Lends the input for a source of the program.  With NULL text, name is a path. */
ClwrapInput *clwrap_finder_add (ClwrapFinder *finder, const char *name, const char *text,
                                GError **error);

/* Finds and reads a header, which is spelt with its quotes or angle brackets.  The input is lent.
 * It is NULL on failure, with CLWRAP_ERROR_NOT_FOUND if nothing has that name. */
ClwrapFound clwrap_finder_find (ClwrapFinder *finder, ClwrapInput *from, const char *header,
                                guint place, GError **error);

/* The absolute path of the file that such a search finds, or NULL.  It reads nothing. */
char *clwrap_finder_locate (ClwrapFinder *finder, ClwrapInput *from, const char *header);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapFinder, clwrap_finder_free)
