/* What is known of the macros while the directives are read.
 *
 * The compiler predefines macros that the library cannot list, so an answer may be "maybe".  What
 * is learnt in a branch that may not be taken belongs to a scope, and is forgotten with it. */
#pragma once

#include <glib.h>

#include "source/condition.h"

/* Which names are assumed not to be predefined. */
typedef enum
{
  CLWRAP_TRUST_NAMES,  /* all that look like the user's own, and those of the next */
  CLWRAP_TRUST_GUARDS, /* include guards, and the words in a header's name */
  CLWRAP_TRUST_NOTHING,
} ClwrapTrust;

typedef struct
{
  ClwrapTruth defined;
  const char *tail; /* what follows the name in its definition; NULL if only the compiler knows */
} ClwrapMacro;

/* What a name is looked up for. */
typedef enum
{
  CLWRAP_IN_CONDITION,
  CLWRAP_IN_GUARD,
  CLWRAP_IN_PATH,
  CLWRAP_IN_CODE, /* any name that the source has not defined is taken for no macro */
} ClwrapMacroUse;

typedef struct _ClwrapMacros ClwrapMacros;

/* With strict, see clwrap_macros_define_guard(). */
ClwrapMacros *clwrap_macros_new (ClwrapTrust trust, gboolean strict);
void clwrap_macros_free (ClwrapMacros *macros);

/* Scope 0 is always open. */
guint clwrap_macros_open_scope (ClwrapMacros *macros);
void clwrap_macros_close_scope (ClwrapMacros *macros, guint scope);

/* In the rest, text is clean and starts with the macro's name.  That of a definition must outlive
 * macros. */
void clwrap_macros_define (ClwrapMacros *macros, const char *text, guint scope);
void clwrap_macros_undefine (ClwrapMacros *macros, const char *text, guint scope);

/* Defines an include guard, and presumes that it stays defined until `outer`, a scope around
 * `scope`, closes.  If macros is strict, the presumption serves only CLWRAP_IN_GUARD. */
void clwrap_macros_define_guard (ClwrapMacros *macros, const char *text, guint scope, guint outer);

/* Makes one macro unknown, or all of them if text does not start with a name. */
void clwrap_macros_forget (ClwrapMacros *macros, const char *text);

/* Lends what is known of a name, as clwrap_token_get_name() spells it, or returns NULL. */
const ClwrapMacro *clwrap_macros_look_up (ClwrapMacros *macros, const char *name,
                                          ClwrapMacroUse use);

ClwrapTruth clwrap_macros_is_defined (ClwrapMacros *macros, const char *text, ClwrapMacroUse use);

/* Lends the names that were assumed not to be predefined, in the order of their first use. */
GPtrArray *clwrap_macros_get_assumptions (ClwrapMacros *macros);

/* Whether a presumption about a guard has served anything but CLWRAP_IN_GUARD. */
gboolean clwrap_macros_has_presumed (ClwrapMacros *macros);
