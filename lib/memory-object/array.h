/* Making arrays, for the library's own use. */
#pragma once

#include "memory-object/view.h"

/* A one-dimensional array over a storage in which everything is lost. */
ClwrapArray *clwrap_array_new_blank (ClwrapContext *context, ClwrapType type, gsize length,
                                     GError **error);

/* As clwrap_array_new(), for an array that is read at once or never.  No launch on it gets a
 * marker. */
ClwrapArray *clwrap_array_new_temporary (ClwrapContext *context, ClwrapType type, gsize length,
                                         GError **error);

/* Zeros, with the type, description and shape of model. */
ClwrapArray *clwrap_array_new_like (ClwrapContext *context, ClwrapArray *model, GError **error);

/* Wraps memory for one launch.  With CLWRAP_OVERWRITE it reads as zeros.  The release leaves the
 * memory alone; clwrap_array_fetch_result() brings results.  With isolated, no device shares it. */
ClwrapArray *clwrap_array_wrap_argument (ClwrapContext *context, ClwrapType type, gsize length,
                                         gpointer data, ClwrapAccess access, gboolean isolated,
                                         GError **error);

/* Fetches to the host what a launch has written.  That cannot be taken back, so a refusal is
 * retried.
 */
gboolean clwrap_array_fetch_result (ClwrapArray *array, GError **error);

/* Writes all the elements, whatever has failed before.  A refusal is retried. */
gboolean clwrap_array_restore (ClwrapArray *array, gconstpointer in, GError **error);

/* What every access starts with: no fork, a known access, and no write to a read-only view. */
gboolean clwrap_array_check_access (ClwrapArray *array, ClwrapAccess access, GError **error);
