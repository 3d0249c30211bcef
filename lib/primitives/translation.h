/* The functions that the caller's expressions and operators become. */
#pragma once

#include "primitives/rewrite.h"

/* One text, as a function. */
typedef struct
{
  const char *role; /* what messages call it; NULL if the library wrote it */
  const char *text; /* as it was given */
  char *name;       /* of its source, as in "expression:1:5" */
  char *opening;    /* everything before its text */
  char *closing;
  ClwrapRewritten *rewritten;
} ClwrapTranslation;

/* An array of ClwrapTranslation: the operators', and then the formulas'.  Fails with
 * CLWRAP_ERROR_BUILD. */
GPtrArray *clwrap_translate (const ClwrapScope *scope, GError **error);

/* The type of a formula's value before it is converted, or 0 if that is not known. */
ClwrapType clwrap_formula_find_type (const ClwrapProgramSpec *spec, guint index);
