/* One source or header: its text as a clean file would have it, and the directives in it. */
#pragma once

#include <glib.h>

/* On one file, and on a program with all that it includes. */
#define CLWRAP_MAX_SOURCE_SIZE ((gsize) 64 << 20)

typedef enum
{
  CLWRAP_DIRECTIVE_IF,
  CLWRAP_DIRECTIVE_IFDEF,
  CLWRAP_DIRECTIVE_IFNDEF,
  CLWRAP_DIRECTIVE_ELIF,
  CLWRAP_DIRECTIVE_ELIFDEF, /* and elifndef, which only some compilers know */
  CLWRAP_DIRECTIVE_ELSE,
  CLWRAP_DIRECTIVE_ENDIF,
  CLWRAP_DIRECTIVE_DEFINE,
  CLWRAP_DIRECTIVE_UNDEF,
  CLWRAP_DIRECTIVE_INCLUDE,
  CLWRAP_DIRECTIVE_OTHER_INCLUDE, /* include_next and its kin, which are left to the driver */
  CLWRAP_DIRECTIVE_LINE,
  CLWRAP_DIRECTIVE_ONCE,
  CLWRAP_DIRECTIVE_POP_MACRO,
} ClwrapDirectiveKind;

typedef struct
{
  ClwrapDirectiveKind kind;
  guint start, end;      /* offsets in the text */
  guint line, next_line; /* its first line, and the one after its last */
  const char *operand;   /* what follows the keyword, without comments */
} ClwrapDirective;

typedef struct
{
  char *name; /* as the user would write it */
  char *text; /* no byte-order mark; every line ends in LF */
  gsize length;
  GArray *directives; /* those that bear on what is included; the conditionals are balanced */
  GStringChunk *strings;
  const ClwrapDirective *guard; /* an #ifndef around the whole file, followed by its #define */
  gboolean once;                /* it has #pragma once */
  gboolean uses_own_name;       /* it has __FILE__ */
  const char *unknown; /* something in it whose result can change while the text does not */
  guint unknown_line;
} ClwrapSourceFile;

ClwrapSourceFile *clwrap_source_file_new (const char *name, const char *data, gsize length,
                                          GError **error);

/* Refuses anything but a regular file, without waiting for it. */
ClwrapSourceFile *clwrap_source_file_read (const char *path, GError **error);

void clwrap_source_file_free (ClwrapSourceFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSourceFile, clwrap_source_file_free)
