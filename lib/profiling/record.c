/* The names of kinds of activity, and the cutting of long labels. */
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
