/* Reading an expression, so that it means what it would in C; see primitives/rewrite.h. */
#pragma once

#include "primitives/rewrite.h"

/* The names that one text sees, beyond those of its scope. */
typedef struct
{
  const ClwrapBinding *operands;
  guint n_operands;
  gboolean has_place;    /* i, row and their kin, and a stencil's at() */
  ClwrapElement working; /* what T is; its type is 0 if there is none */
} ClwrapLocals;

/* Parses the text and adds its edits, or notes a mistake.  If it is beyond this parser, it is left
 * as it is where that is safe, and its type is not known. */
ClwrapTerm clwrap_parse (ClwrapRewrite *rewrite, const ClwrapLocals *locals);
