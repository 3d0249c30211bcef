/* The Python literals that a .npy header is made of.  Nothing is evaluated. */
#pragma once

#include <glib.h>

#define CLWRAP_MAX_LITERAL_DEPTH 64

typedef enum
{
  CLWRAP_LITERAL_STRING,
  CLWRAP_LITERAL_INTEGER, /* not negative */
  CLWRAP_LITERAL_BOOL,
  CLWRAP_LITERAL_TUPLE,
  CLWRAP_LITERAL_LIST,
  CLWRAP_LITERAL_DICT, /* its items are keys and values in turn */
} ClwrapLiteralKind;

typedef struct
{
  ClwrapLiteralKind kind;
  char *text; /* a string as it is written, without its quotes */
  guint64 number;
  GPtrArray *items; /* of ClwrapLiteral */
} ClwrapLiteral;

/* Returns NULL unless the text is one literal, nested no deeper than the limit. */
ClwrapLiteral *clwrap_literal_parse (const char *text);
void clwrap_literal_free (ClwrapLiteral *literal);

/* Lends the value under a key of a dictionary, or returns NULL. */
const ClwrapLiteral *clwrap_literal_find (const ClwrapLiteral *dictionary, const char *key);

static inline const ClwrapLiteral *
clwrap_literal_item (const ClwrapLiteral *literal, guint index)
{
  return literal->items->pdata[index];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapLiteral, clwrap_literal_free)
