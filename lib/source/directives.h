/* The directives of one file that bear on what is included, in the order of its text. */
#pragma once

#include "source/words.h"

typedef enum
{
  CLWRAP_DIRECTIVE_IF,
  CLWRAP_DIRECTIVE_IFDEF,
  CLWRAP_DIRECTIVE_IFNDEF,
  CLWRAP_DIRECTIVE_ELIF,
  CLWRAP_DIRECTIVE_ELIFDEF, /* and elifndef, which only some compilers know */
  CLWRAP_DIRECTIVE_ELSE,
  CLWRAP_DIRECTIVE_ENDIF,
  CLWRAP_DIRECTIVE_INCLUDE,
  CLWRAP_DIRECTIVE_INCLUDE_NEXT,
  CLWRAP_DIRECTIVE_IMPORT,
  CLWRAP_DIRECTIVE_EMBED,
  CLWRAP_DIRECTIVE_DEPENDENCY, /* #pragma GCC dependency */
  CLWRAP_DIRECTIVE_DEFINE,
  CLWRAP_DIRECTIVE_UNDEF,
  CLWRAP_DIRECTIVE_LINE,
  CLWRAP_DIRECTIVE_ONCE,
  CLWRAP_DIRECTIVE_POP_MACRO,
  CLWRAP_DIRECTIVE_ERROR,   /* listed only if it is ambiguous */
  CLWRAP_DIRECTIVE_WARNING, /* or #pragma mark; likewise */
} ClwrapDirectiveKind;

static inline gboolean
clwrap_directive_opens (ClwrapDirectiveKind kind)
{
  return kind <= CLWRAP_DIRECTIVE_IFNDEF;
}

static inline gboolean
clwrap_directive_is_conditional (ClwrapDirectiveKind kind)
{
  return kind <= CLWRAP_DIRECTIVE_ENDIF;
}

typedef struct
{
  ClwrapDirectiveKind kind;
  guint start, end;      /* offsets in the text */
  guint line, next_line; /* its first line, and the one after its last */
  const char *operand;   /* what follows the keyword, as clean text */
  /* It would end elsewhere in a skipped branch, since a message or a header name holds the start of
   * a comment. */
  gboolean ambiguous;
} ClwrapDirective;

/* Whether both stand at one place in a file.  Either may be NULL. */
static inline gboolean
clwrap_directive_is_same (const ClwrapDirective *directive, const ClwrapDirective *other)
{
  return directive != NULL && other != NULL && directive->start == other->start;
}

typedef struct
{
  GArray *items; /* of ClwrapDirective */
  GStringChunk *strings;
  gboolean has_ambiguous;

  /* If the conditionals or comments do not close, why.  The list then stops at the offset `end`. */
  const char *fault;
  guint fault_line;
  guint end;

  const ClwrapDirective *wrapper; /* a conditional with one branch, which holds the whole text */
  ClwrapWords words;
  const char *changing; /* the first CLWRAP_WORD_TIME or CLWRAP_WORD_READS, for a message */
  guint changing_line;
} ClwrapDirectives;

ClwrapDirectives *clwrap_directives_scan (const char *text, ClwrapDialect dialect);

/* Scans again from an ambiguous directive inside `depth` conditionals, as the compiler does if it
 * is skipping the innermost branch. */
ClwrapDirectives *clwrap_directives_scan_skipping (const char *text, ClwrapDialect dialect,
                                                   const ClwrapDirective *from, guint depth);

/* The directive that ends the branch which the one at index is in, or NULL.  Sets *ambiguous if one
 * after index and before that is. */
const ClwrapDirective *clwrap_directives_find_branch_end (const ClwrapDirectives *list, guint index,
                                                          gboolean *ambiguous);

void clwrap_directives_free (ClwrapDirectives *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapDirectives, clwrap_directives_free)
