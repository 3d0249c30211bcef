/* What is known of the macros while the directives are read.
 *
 * The compiler predefines macros that the library cannot list, so an answer may be "maybe".  What
 * is learnt in a branch that may not be taken belongs to a scope, and is forgotten with it. */
#pragma once

#include <glib.h>

typedef enum
{
  CLWRAP_NO,
  CLWRAP_YES,
  CLWRAP_MAYBE,
} ClwrapTruth;

typedef struct _ClwrapMacros ClwrapMacros;

/* Unless cautious, a name that looks like the user's own is assumed not to be predefined. */
ClwrapMacros *clwrap_macros_new (gboolean cautious);
void clwrap_macros_free (ClwrapMacros *macros);

/* Scope 0 is always open. */
guint clwrap_macros_open_scope (ClwrapMacros *macros);
void clwrap_macros_close_scope (ClwrapMacros *macros, guint scope);

/* text starts with the macro's name.  That of a definition must outlive macros. */
void clwrap_macros_define (ClwrapMacros *macros, const char *text, guint scope);
void clwrap_macros_undefine (ClwrapMacros *macros, const char *text, guint scope);
void clwrap_macros_forget (ClwrapMacros *macros, const char *text);

/* After text that the library has not seen. */
void clwrap_macros_forget_all (ClwrapMacros *macros);

/* An include guard is taken for the user's own name, however it looks. */
ClwrapTruth clwrap_macros_is_defined (ClwrapMacros *macros, const char *text, gboolean guard);

/* Expands the operand of #if or of #include.  Returns NULL if the result cannot be known. */
char *clwrap_macros_expand (ClwrapMacros *macros, const char *text, gboolean condition);

/* Lends the names that were assumed not to be predefined, in the order of their first use. */
GPtrArray *clwrap_macros_get_assumptions (ClwrapMacros *macros);

/* The value of an expanded condition. */
ClwrapTruth clwrap_condition_evaluate (const char *text);
