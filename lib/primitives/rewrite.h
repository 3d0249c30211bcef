/* An expression's tokens, with the text that is put around them or in their place.
 *
 * OpenCL C refuses much that C converts, and has no complex numbers.  So an expression is parsed,
 * the type of each part is worked out, and conversions and calls are added.  A part whose type is
 * not known is left to the compiler. */
#pragma once

#include "primitives/scope.h"
#include "source/lexer.h"

typedef struct
{
  ClwrapToken token;
  GString *before, *after; /* or NULL */
  char *replacement;       /* or NULL */
} ClwrapRewritePiece;

/* A part of the expression. */
typedef struct
{
  guint first, last;     /* pieces */
  ClwrapElement element; /* its type is 0 if it is not known */
  guint dimensions;      /* of an array field of such elements, that are yet to be indexed */
} ClwrapTerm;

typedef struct
{
  const ClwrapScope *scope;
  char *text;     /* normalized */
  GArray *pieces; /* the last is the end of the text */

  /* The first thing that is wrong, or NULL. */
  char *mistake;
  guint mistake_piece;
} ClwrapRewrite;

/* The new text, and where the caller's tokens are in it. */
typedef struct
{
  char *original; /* normalized */
  char *text;
  GArray *moves; /* pairs of gsize: a token's offsets in text, with what is before it, and in
                    original */
} ClwrapRewritten;

ClwrapRewrite *clwrap_rewrite_new (const ClwrapScope *scope, const char *text);
void clwrap_rewrite_free (ClwrapRewrite *rewrite);

static inline ClwrapRewritePiece *
clwrap_rewrite_piece (const ClwrapRewrite *rewrite, guint index)
{
  return &g_array_index (rewrite->pieces, ClwrapRewritePiece,
                         MIN (index, rewrite->pieces->len - 1));
}

/* Puts text around a term, outside what has been put there so far.  Only `before` is a format. */
void clwrap_rewrite_wrap (ClwrapRewrite *rewrite, const ClwrapTerm *term, const char *after,
                          const char *before, ...) G_GNUC_PRINTF (4, 5);

void clwrap_rewrite_replace (ClwrapRewrite *rewrite, guint piece, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Notes a mistake, unless there is an earlier one. */
void clwrap_rewrite_refuse (ClwrapRewrite *rewrite, guint piece, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Takes back everything that has been added or noted. */
void clwrap_rewrite_undo (ClwrapRewrite *rewrite);

ClwrapRewritten *clwrap_rewrite_finish (const ClwrapRewrite *rewrite);
void clwrap_rewritten_free (ClwrapRewritten *rewritten);

/* The column in the original for one in the new text.  Lines stay as they are.  All count from 1.
 */
guint clwrap_rewritten_find_column (const ClwrapRewritten *rewritten, guint line, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapRewrite, clwrap_rewrite_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapRewritten, clwrap_rewritten_free)
