/* The names of kinds of activity, and the cutting and printing of labels. */
#include "profiling/record.h"

const char *
clwrap_activity_kind_name (ClwrapActivityKind kind)
{
  static const char *const names[CLWRAP_N_ACTIVITY_KINDS] = {
    [CLWRAP_ACTIVITY_LAUNCH] = "launch",
    [CLWRAP_ACTIVITY_TO_DEVICE] = "to device",
    [CLWRAP_ACTIVITY_TO_HOST] = "to host",
    [CLWRAP_ACTIVITY_STAGING] = "staging",
    [CLWRAP_ACTIVITY_BUILD] = "build",
    [CLWRAP_ACTIVITY_CACHE_HIT] = "cache hit",
    [CLWRAP_ACTIVITY_CACHE_STORE] = "cache store",
    [CLWRAP_ACTIVITY_REGION] = "region",
    [CLWRAP_ACTIVITY_FILL] = "fill",
    [CLWRAP_ACTIVITY_COPY] = "copy",
    [CLWRAP_ACTIVITY_WAIT] = "wait",
  };

  return names[kind];
}

gsize
clwrap_label_length (const char *text)
{
  gsize length = strnlen (text, CLWRAP_MAX_LABEL_LENGTH);

  for (int i = 0; i < 3 && length > 0 && ((guchar) text[length] & 0xc0) == 0x80; i++)
    length--;
  return length;
}

void
clwrap_append_label (GString *text, const char *label)
{
  g_autofree char *valid = g_utf8_make_valid (label, -1);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    g_string_append_unichar (text,
                             g_unichar_iscntrl (g_utf8_get_char (p)) ? '?' : g_utf8_get_char (p));
}

void
clwrap_append_number (GString *text, const char *format, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (text, g_ascii_formatd (digits, sizeof digits, format, number));
}
