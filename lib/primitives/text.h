/* Appending to the texts that every call of a primitive writes. */
#pragma once

#include <glib.h>
#include <string.h>

/* As g_string_append_len(), which before GLib 2.76 takes ten times as long over a few bytes. */
static inline void
clwrap_text_append (GString *text, gconstpointer bytes, gsize length)
{
  if (G_UNLIKELY (text->allocated_len - text->len <= length))
    {
      g_string_append_len (text, bytes, (gssize) length);
      return;
    }
  memcpy (text->str + text->len, bytes, length);
  text->len += length;
  text->str[text->len] = '\0';
}
