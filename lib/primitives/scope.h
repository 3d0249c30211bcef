/* What the names in the caller's text stand for: operands, types, and what helpers declare. */
#pragma once

#include "primitives/spec.h"

typedef enum
{
  CLWRAP_NAME_VALUE,
  CLWRAP_NAME_TYPE,
  CLWRAP_NAME_FUNCTION,
  CLWRAP_NAME_MACRO,
} ClwrapNameKind;

typedef struct
{
  ClwrapNameKind kind;
  ClwrapElement element;  /* of a function's result; its type is 0 if it is not known */
  guint64 complex_params; /* of a function: bit k is set if parameter k is a complex number */
} ClwrapName;

typedef struct
{
  const ClwrapProgramSpec *spec;
  GPtrArray *descriptions; /* from clwrap_spec_list_descriptions() */
  GHashTable *declared;    /* ClwrapName by name: the described structs, and what helpers declare */
  gboolean has_vectors;    /* among the operands and outputs */
  gboolean has_complex;
  gboolean has_precision_mode; /* element_mul() and its kin are declared */
  ClwrapType real;             /* of that mode */
} ClwrapScope;

ClwrapScope *clwrap_scope_new (const ClwrapProgramSpec *spec);
void clwrap_scope_free (ClwrapScope *scope);

/* The mode's `element`. */
static inline ClwrapType
clwrap_scope_complex_type (const ClwrapScope *scope)
{
  return scope->real == CLWRAP_DOUBLE ? CLWRAP_COMPLEX_DOUBLE : CLWRAP_COMPLEX_FLOAT;
}

/* Whether a word can be part of a type's name.  If so, changes *element, which starts as zeros, as
 * the word does.  *is_known starts as TRUE, and is cleared if the type is not one that is followed.
 */
gboolean clwrap_scope_read_type_word (const ClwrapScope *scope, const char *word,
                                      ClwrapElement *element, gboolean *is_known);

/* Adds what a source declares outside its functions to a table of ClwrapName. */
void clwrap_scope_find_declarations (const ClwrapScope *scope, const char *source,
                                     GHashTable *names);

GHashTable *clwrap_names_new (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapScope, clwrap_scope_free)
