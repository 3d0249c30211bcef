/* Reads a number's type from its digits and its suffix. */
#include "primitives/literal.h"

ClwrapType
clwrap_literal_type (const ClwrapProgramSpec *spec, const char *literal)
{
  static const char *const suffixes[] = { "", "u", "l", "ul", "lu", NULL };
  g_autofree char *text = g_ascii_strdown (literal, -1);
  gboolean is_hexadecimal = g_str_has_prefix (text, "0x"), is_decimal = *text != '0';
  char last = text[strlen (text) - 1], *suffix;
  guint64 value;

  if (strpbrk (text, is_hexadecimal ? "p" : ".e") != NULL)
    return last == 'f' ? CLWRAP_FLOAT : g_ascii_isalpha (last) ? 0 : clwrap_widest_float (spec);
  value = g_str_has_prefix (text, "0b") ? g_ascii_strtoull (text + 2, &suffix, 2)
                                        : g_ascii_strtoull (text, &suffix, 0);
  if (!g_strv_contains (suffixes, suffix))
    return 0;
  if (strchr (suffix, 'u') != NULL)
    return strchr (suffix, 'l') == NULL && value <= G_MAXUINT32 ? CLWRAP_UINT : CLWRAP_ULONG;
  if (*suffix == '\0' && value <= (is_decimal ? G_MAXINT32 : G_MAXUINT32))
    return value <= G_MAXINT32 ? CLWRAP_INT : CLWRAP_UINT;
  return value <= G_MAXINT64 ? CLWRAP_LONG : is_decimal ? 0 : CLWRAP_ULONG;
}

gboolean
clwrap_literal_shorten_suffix (char *literal)
{
  char *first = strpbrk (literal, "lL");

  if (first == NULL || first[1] != *first)
    return FALSE;
  memmove (first, first + 1, strlen (first));
  return TRUE;
}
