/* A program's sources, headers and defines, joined into the one text that the driver is given.
 *
 * The driver then has nothing to look for, so whatever it builds follows from this text.  Where the
 * library leaves a header out because it believes that the compiler would, it leaves an #error that
 * fires if the belief is wrong.  The text is then made again, cautiously. */
#pragma once

#include "source/finder.h"

#define CLWRAP_MAX_INCLUDE_DEPTH 200
#define CLWRAP_MAX_INCLUDES 100000

/* In the message of such an #error. */
#define CLWRAP_MISJUDGED "clwrap_misjudged_a_macro"

/* In #line, a file goes by this and its index in names, so that the text is the same wherever the
 * files lie. */
#define CLWRAP_FILE_ALIAS "clwrap-file-"

/* From this line of the text on, lines come from one file. */
typedef struct
{
  guint text_line;
  guint name; /* an index in names */
  guint file_line;
} ClwrapSpan;

typedef struct
{
  char *name; /* of the last source */
  GString *text;
  GBytes *module; /* SPIR-V, in place of the text; or NULL */
  GString *flags; /* for the driver */
  char *digest;   /* SHA-256 of the flags, and the text or the module, in hexadecimal */
  char *unknown;  /* why the result may change though the digest does not, or NULL */
  gboolean cautious;
  gboolean real_names;  /* #line gives paths after all, because they can change the result */
  ClwrapFinder *finder; /* every file that was read */
  GPtrArray *names;
  GArray *spans;     /* in the order of the text */
  GArray *open_dirs; /* descriptors that the flags name */
} ClwrapSource;

/* The arguments are those of clwrap_program_new_from_sources().  Needs no device. */
ClwrapSource *clwrap_source_new (const char *const *names, const char *const *texts, gsize count,
                                 ClwrapBuildOptions *options, gboolean cautious, GError **error);

/* Those of clwrap_program_new_from_spirv(). */
ClwrapSource *clwrap_source_new_module (const char *name, GBytes *module,
                                        ClwrapBuildOptions *options, GError **error);

void clwrap_source_free (ClwrapSource *source);

/* Rewrites a compiler's log to name the user's files and lines, as FILE:LINE:COLUMN: KIND: TEXT. */
char *clwrap_source_map_log (const ClwrapSource *source, const char *log);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSource, clwrap_source_free)
