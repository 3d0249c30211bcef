/* One source or header: its text as a clean file would have it, and the directives in it. */
#pragma once

#include "source/directives.h"

/* On one file, and on a program with all that it includes. */
#define CLWRAP_MAX_SOURCE_SIZE ((gsize) 64 << 20)

typedef struct
{
  char *name; /* as the user would write it, in UTF-8 */
  char *text; /* as clwrap_source_normalize() leaves it */
  gsize length;
  ClwrapDirectives *directives; /* with a fault only if they are ambiguous */
  ClwrapWords words;
  const ClwrapDirective *guard; /* an #ifndef around the whole file, or NULL */
  const ClwrapDirective *guard_definition;
  gboolean once; /* it has #pragma once */
} ClwrapSourceFile;

/* data as text that every compiler reads alike: no byte-order mark, every line ended by LF, plain
 * spaces in code, and no trigraph that decides where a directive, a literal or a line ends.  Sets
 * *had_trigraphs, which may be NULL, if it replaced some. */
char *clwrap_source_normalize (const char *data, gsize length, ClwrapDialect dialect,
                               gboolean *had_trigraphs);

/* Refuses data that is not text, or whose comments or conditionals do not close. */
ClwrapSourceFile *clwrap_source_file_new (const char *name, const char *data, gsize length,
                                          ClwrapDialect dialect, GError **error);

void clwrap_source_file_free (ClwrapSourceFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSourceFile, clwrap_source_file_free)
