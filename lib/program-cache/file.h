/* Reading and replacing a file safely, whatever its path turns out to name. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Unlike g_file_get_contents(), never waits for a FIFO or reads a device, and refuses a file larger
 * than limit unread, with CLWRAP_ERROR_LIMIT.  info may be NULL. */
GBytes *clwrap_file_read (const char *path, gsize limit, struct stat *info, GError **error);

/* Makes or replaces a regular file, whole or not at all.  A symbolic link stays a link.  mode is
 * for a new file: one that exists keeps its mode and, if this user may give it that, its group. */
gboolean clwrap_file_replace (const char *path, const char *contents, gsize size, mode_t mode,
                              GError **error);

/* Tells whether name is that of a temporary file which was to replace the file `target`. */
gboolean clwrap_file_is_temporary_for (const char *name, const char *target);

/* Fails with CLWRAP_ERROR_FILE and "cannot VERB PATH: REASON".  NULL is the reason in errno. */
gboolean clwrap_file_fail (GError **error, const char *verb, const char *path, const char *reason);
