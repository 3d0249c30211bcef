/* Reading and checking the CLWRAP_ environment variables. */
#include "base/settings.h"

#include <stdlib.h>
#include <sys/auxv.h>

#include "base/error.h"

#define DEFAULT_CACHE_SIZE (G_GUINT64_CONSTANT (1) << 30)

typedef struct
{
  const char *word;
  guint value;
} Word;

static const Word switch_words[] = {
  { "1", TRUE },    { "on", TRUE },  { "yes", TRUE },    { "true", TRUE }, { "0", FALSE },
  { "off", FALSE }, { "no", FALSE }, { "false", FALSE }, { NULL, 0 },
};

static const Word read_only_words[] = {
  { "read-only", 0 }, { "readonly", 0 }, { "read_only", 0 }, { NULL, 0 }
};

static const Word debug_words[] = {
  { "launches", CLWRAP_DEBUG_LAUNCHES }, { "transfers", CLWRAP_DEBUG_TRANSFERS },
  { "cache", CLWRAP_DEBUG_CACHE },       { "sync", CLWRAP_DEBUG_SYNC },
  { "check", CLWRAP_DEBUG_CHECK },       { NULL, 0 },
};

static const Word *
find_word (const Word *words, const char *text)
{
  g_autofree char *word = g_strstrip (g_strdup (text));

  for (; words->word != NULL; words++)
    if (g_ascii_strcasecmp (words->word, word) == 0)
      return words;
  return NULL;
}

static gboolean
refuse (const char *name, const char *value, const char *expected, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (value, -1);

  return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s: '%s' is not %s", name, text, expected);
}

const char *
clwrap_settings_getenv (const char *name)
{
  const char *value = secure_getenv (name);

  return value != NULL && value[strspn (value, " \t\r\n")] != '\0' ? value : NULL;
}

gboolean
clwrap_settings_read_switch (const char *name, gboolean *value, GError **error)
{
  const char *text = clwrap_settings_getenv (name);
  const Word *word;

  if (text == NULL)
    return TRUE;
  if ((word = find_word (switch_words, text)) == NULL)
    return refuse (name, text, "0 or 1", error);
  *value = (gboolean) word->value;
  return TRUE;
}

static gboolean
read_cache_mode (ClwrapCacheMode *mode, GError **error)
{
  const char *text = clwrap_settings_getenv ("CLWRAP_CACHE");
  const Word *word;

  if (text == NULL)
    return TRUE;
  if ((word = find_word (switch_words, text)) != NULL)
    *mode = word->value ? CLWRAP_CACHE_ON : CLWRAP_CACHE_OFF;
  else if (find_word (read_only_words, text) != NULL)
    *mode = CLWRAP_CACHE_READ_ONLY;
  else
    return refuse ("CLWRAP_CACHE", text, "on, off or read-only", error);
  return TRUE;
}

static gboolean
read_debug (ClwrapDebugFlags *flags, GError **error)
{
  const char *text = clwrap_settings_getenv ("CLWRAP_DEBUG");
  g_auto (GStrv) items = g_strsplit_set (text != NULL ? text : "", ",:; \t\r\n", -1);

  for (char **item = items; *item != NULL; item++)
    {
      const Word *word = find_word (debug_words, *item);

      if (word != NULL)
        *flags |= word->value;
      else if (**item != '\0')
        return refuse ("CLWRAP_DEBUG", *item, "launches, transfers, cache, sync or check", error);
    }
  return TRUE;
}

gboolean
clwrap_parse_size (const char *text, guint64 *bytes)
{
  static const char prefixes[] = "kmgt";
  g_autofree char *lower = g_strstrip (g_ascii_strdown (text, -1));
  char *unit;
  double value = g_ascii_strtod (lower, &unit);
  const char *prefix;

  if (unit == lower || strspn (lower, "0123456789.") != (gsize) (unit - lower))
    return FALSE;
  g_strchug (unit);
  prefix = *unit != '\0' ? strchr (prefixes, *unit) : NULL;
  if (prefix != NULL)
    {
      gboolean decimal = g_str_equal (unit + 1, "b");

      if (!decimal && unit[1] != '\0' && !g_str_equal (unit + 1, "i")
          && !g_str_equal (unit + 1, "ib"))
        return FALSE;
      for (const char *p = prefixes; p <= prefix; p++)
        value *= decimal ? 1000 : 1024;
    }
  /* A fraction of a byte is more likely a thousands separator than what was meant. */
  else if (strchr (lower, '.') != NULL || (*unit != '\0' && !g_str_equal (unit, "b")))
    return FALSE;
  if (value >= 0x1p63)
    return FALSE;
  *bytes = (guint64) value;
  return TRUE;
}

char *
clwrap_expand_home (const char *path)
{
  return g_str_equal (path, "~") || g_str_has_prefix (path, "~/")
             ? g_build_filename (g_get_home_dir (), path + 1, NULL)
             : g_strdup (path);
}

gboolean
clwrap_settings_read_path (const char *name, char **path, GError **error)
{
  const char *text = clwrap_settings_getenv (name);
  g_autofree char *trimmed = text != NULL ? g_strchomp (g_strdup (text)) : NULL;

  if (text != NULL && find_word (switch_words, text) != NULL)
    return refuse (name, trimmed, "a path; put ./ before it if it is meant as one", error);
  *path = text != NULL ? clwrap_expand_home (trimmed) : NULL;
  return TRUE;
}

char *
clwrap_settings_resolve_cache_dir (const char *dir)
{
  g_autofree char *expanded = dir != NULL ? clwrap_expand_home (dir) : NULL;
  const char *base;

  if (dir != NULL)
    return g_canonicalize_filename (expanded, NULL);
  if (g_path_is_absolute (base = g_get_user_cache_dir ()))
    return g_build_filename (base, "clwrap", NULL);
  /* GLib passes on a relative XDG_CACHE_HOME, which its specification says to ignore. */
  base = g_get_home_dir ();
  return g_path_is_absolute (base) ? g_build_filename (base, ".cache", "clwrap", NULL) : NULL;
}

gboolean
clwrap_settings_read (ClwrapSettings *settings, GError **error)
{
  const char *size = clwrap_settings_getenv ("CLWRAP_CACHE_MAX_SIZE");
  g_autofree char *dir = NULL;

  *settings = (ClwrapSettings){ .zero_copy = TRUE, .cache.max_size = DEFAULT_CACHE_SIZE };
  if (size != NULL && !clwrap_parse_size (size, &settings->cache.max_size))
    return refuse ("CLWRAP_CACHE_MAX_SIZE", size, "a size such as 500M or 1.5GiB", error);
  if (!clwrap_settings_read_switch ("CLWRAP_ZERO_COPY", &settings->zero_copy, error)
      || !read_cache_mode (&settings->cache.mode, error) || !read_debug (&settings->debug, error)
      || !clwrap_settings_read_path ("CLWRAP_CACHE_DIR", &dir, error))
    return FALSE;

  /* A privileged process must not run binaries from a directory that its caller can write. */
  if (getauxval (AT_SECURE) != 0)
    settings->cache.mode = CLWRAP_CACHE_OFF;
  else
    settings->cache.dir = clwrap_settings_resolve_cache_dir (dir);
  return TRUE;
}

void
clwrap_cache_settings_clear (ClwrapCacheSettings *settings)
{
  g_clear_pointer (&settings->dir, g_free);
}
