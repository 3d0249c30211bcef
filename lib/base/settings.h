/* The CLWRAP_ environment variables.  An empty variable counts as unset, and a set-user-ID process
 * ignores them all. */
#pragma once

#include <clwrap/context.h>

typedef struct
{
  ClwrapCacheMode mode;
  char *dir; /* absolute, or NULL if the user has no cache directory */
  guint64 max_size;
} ClwrapCacheSettings;

typedef struct
{
  gboolean zero_copy;
  ClwrapDebugFlags debug;
  ClwrapCacheSettings cache;
} ClwrapSettings;

/* Fails with a message that names the variable.  On success the caller clears settings->cache. */
gboolean clwrap_settings_read (ClwrapSettings *settings, GError **error);

/* The value of a variable, or NULL. */
const char *clwrap_settings_getenv (const char *name);

/* Reads a variable that is on or off.  Leaves *value alone if it is unset. */
gboolean clwrap_settings_read_switch (const char *name, gboolean *value, GError **error);

/* Reads a variable that names a file.  *path is NULL if it is unset.  A word such as "off" is
 * refused, since it is hardly meant as a name. */
gboolean clwrap_settings_read_path (const char *name, char **path, GError **error);

/* A copy of path, with the home directory in place of a leading "~". */
char *clwrap_expand_home (const char *path);

/* Parses "4096", "500M" or "1.5 GiB".  K, M, G and T are powers of 1024; KB and its kin, of 1000.
 */
gboolean clwrap_parse_size (const char *text, guint64 *bytes);

/* dir made absolute, or the default cache directory for NULL. */
char *clwrap_settings_resolve_cache_dir (const char *dir);

void clwrap_cache_settings_clear (ClwrapCacheSettings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapCacheSettings, clwrap_cache_settings_clear)
