/* Reading a file safely, whatever its path turns out to name. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Unlike g_file_get_contents(), never waits for a FIFO or reads a device, and refuses a file larger
 * than limit unread, with CLWRAP_ERROR_LIMIT.  info may be NULL. */
GBytes *clwrap_file_read (const char *path, gsize limit, struct stat *info, GError **error);

/* Fails with CLWRAP_ERROR_FILE and "cannot VERB PATH: REASON".  NULL is the reason in errno. */
gboolean clwrap_file_fail (GError **error, const char *verb, const char *path, const char *reason);
