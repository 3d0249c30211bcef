/* The table of macros: their definitions, the scopes that those hold in, and what is assumed of
 * names that the source has not defined.  It sees only text. */
#include "source/macros.h"

#include "source/lexer.h"

/* No definition holds in this scope. */
#define CLOSED_SCOPE 1

typedef struct
{
  ClwrapMacro macro;
  guint scope;
  guint presumed_scope; /* the same, or for a guard one around it */
  gboolean assumed;     /* the source has not mentioned it in a #define or #undef */
} Entry;

struct _ClwrapMacros
{
  GHashTable *table;
  GByteArray *open_scopes;
  GPtrArray *assumptions;
  ClwrapTrust trust;
  gboolean strict;
  gboolean has_presumed;
  gboolean forgot_all;
};

static Entry *
insert (ClwrapMacros *macros, char *name, Entry value)
{
  Entry *entry = g_memdup2 (&value, sizeof value);

  g_hash_table_insert (macros->table, name, entry);
  return entry;
}

static void
forget_all (ClwrapMacros *macros)
{
  g_hash_table_remove_all (macros->table);
  macros->trust = CLWRAP_TRUST_NOTHING;
  macros->forgot_all = TRUE;
}

/* Whether a stray character follows the name at text.  Some compilers take it for part of that. */
static gboolean
has_unclear_name (const char *text)
{
  const char *end = text + clwrap_identifier_length (text);

  return *end == '\\' || (guchar) *end >= 0x80;
}

static void
set (ClwrapMacros *macros, const char *text, Entry value)
{
  if (has_unclear_name (text))
    forget_all (macros);
  else
    insert (macros, clwrap_identifier_dup (text), value);
}

ClwrapMacros *
clwrap_macros_new (ClwrapTrust trust, gboolean strict)
{
  ClwrapMacros *macros = g_new0 (ClwrapMacros, 1);

  macros->table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  macros->open_scopes = g_byte_array_append (g_byte_array_new (), (guint8[]){ TRUE, FALSE }, 2);
  macros->assumptions = g_ptr_array_new_with_free_func (g_free);
  macros->trust = trust;
  macros->strict = strict;
  /* Headers that are shared with the host test this one. */
  if (trust != CLWRAP_TRUST_NOTHING)
    set (macros, "__OPENCL_VERSION__", (Entry){ .macro.defined = CLWRAP_YES });
  return macros;
}

void
clwrap_macros_free (ClwrapMacros *macros)
{
  g_hash_table_unref (macros->table);
  g_byte_array_unref (macros->open_scopes);
  g_ptr_array_unref (macros->assumptions);
  g_free (macros);
}

guint
clwrap_macros_open_scope (ClwrapMacros *macros)
{
  return g_byte_array_append (macros->open_scopes, &(guint8){ TRUE }, 1)->len - 1;
}

void
clwrap_macros_close_scope (ClwrapMacros *macros, guint scope)
{
  macros->open_scopes->data[scope] = FALSE;
}

static void
define (ClwrapMacros *macros, const char *text, guint scope, guint presumed_scope)
{
  set (macros, text,
       (Entry){
           { CLWRAP_YES, text + clwrap_identifier_length (text) }, scope, presumed_scope, FALSE });
}

void
clwrap_macros_define (ClwrapMacros *macros, const char *text, guint scope)
{
  define (macros, text, scope, scope);
}

void
clwrap_macros_define_guard (ClwrapMacros *macros, const char *text, guint scope, guint outer)
{
  /* A header that only gives a setting its default looks like a guarded one. */
  define (macros, text, macros->trust == CLWRAP_TRUST_GUARDS ? CLOSED_SCOPE : scope, outer);
}

void
clwrap_macros_undefine (ClwrapMacros *macros, const char *text, guint scope)
{
  set (macros, text, (Entry){ { CLWRAP_NO, NULL }, scope, scope, FALSE });
}

void
clwrap_macros_forget (ClwrapMacros *macros, const char *text)
{
  if (clwrap_identifier_length (text) == 0)
    forget_all (macros);
  else
    clwrap_macros_undefine (macros, text, CLOSED_SCOPE);
}

GPtrArray *
clwrap_macros_get_assumptions (ClwrapMacros *macros)
{
  return macros->assumptions;
}

gboolean
clwrap_macros_has_presumed (ClwrapMacros *macros)
{
  return macros->has_presumed;
}

/* Built-in functions are macros in some drivers, so lower case counts too. */
static gboolean
looks_predefined (const char *name)
{
  static const char *const patterns[] = {
    "CL_*",      "CLK_*",    "FLT_*",     "DBL_*",    "HALF_*",    "M_*",       "FP_*",
    "POCL_*",    "LLVM_*",   "CLANG_*",   "ATOMIC_*", "*CHAR_M??", "*SHRT_M??", "*INT_M??",
    "*LONG_M??", "CHAR_BIT", "HUGE_VAL*", "MAXFLOAT", "INFINITY",  "NAN",       "NULL",
  };

  /* GLib's patterns need UTF-8. */
  if (!g_ascii_isupper (name[0]) || !g_str_is_ascii (name))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if ((patterns[i][0] == '*' || patterns[i][0] == name[0])
        && g_pattern_match_simple (patterns[i], name))
      return TRUE;
  return FALSE;
}

static gboolean
may_assume (const ClwrapMacros *macros, const char *name, ClwrapMacroUse use)
{
  if (macros->trust == CLWRAP_TRUST_NOTHING || *name == '\0' || g_str_equal (name, "defined"))
    return FALSE;
  /* The words of a path may be anything but the compiler's reserved names. */
  if (use == CLWRAP_IN_GUARD || (use == CLWRAP_IN_PATH && !g_str_has_prefix (name, "__")))
    return TRUE;
  return macros->trust == CLWRAP_TRUST_NAMES && !looks_predefined (name);
}

const ClwrapMacro *
clwrap_macros_look_up (ClwrapMacros *macros, const char *name, ClwrapMacroUse use)
{
  static const ClwrapMacro no_macro = { CLWRAP_NO, NULL };
  const Entry *entry = g_hash_table_lookup (macros->table, name);

  if (use == CLWRAP_IN_CODE && (entry == NULL || entry->assumed))
    return macros->forgot_all ? NULL : &no_macro;
  if (entry == NULL)
    {
      if (!may_assume (macros, name, use))
        return NULL;
      g_ptr_array_add (macros->assumptions, g_strdup (name));
      entry = insert (macros, g_strdup (name), (Entry){ .macro = no_macro, .assumed = TRUE });
    }
  else if (entry->assumed && macros->trust == CLWRAP_TRUST_GUARDS && use == CLWRAP_IN_CONDITION)
    return NULL;
  if (macros->open_scopes->data[entry->scope])
    return &entry->macro;
  if (!macros->open_scopes->data[entry->presumed_scope]
      || (macros->strict && use != CLWRAP_IN_GUARD))
    return NULL;
  macros->has_presumed |= use != CLWRAP_IN_GUARD;
  return &entry->macro;
}

ClwrapTruth
clwrap_macros_is_defined (ClwrapMacros *macros, const char *text, ClwrapMacroUse use)
{
  g_autofree char *name = clwrap_identifier_dup (text);
  const ClwrapMacro *macro =
      has_unclear_name (text) ? NULL : clwrap_macros_look_up (macros, name, use);

  return macro != NULL ? macro->defined : CLWRAP_MAYBE;
}
