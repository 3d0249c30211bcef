/* Tuning files.  A reader takes no lock, since a writer renames the whole file into place; writers
 * take turns through flock().  Nothing here needs a device. */
#pragma once

#include "base/settings.h"

#define CLWRAP_RESULTS_VERSION 1
#define CLWRAP_MAX_RESULTS_SIZE ((gsize) 16 << 20)

/* The keys of one result, in the order of the file. */
typedef enum
{
  /* These say what it is a result for. */
  CLWRAP_RESULT_NAME,
  CLWRAP_RESULT_SOURCE,
  CLWRAP_RESULT_SPACE,
  CLWRAP_RESULT_DEVICE,
  CLWRAP_RESULT_DRIVER, /* a result without it fits any driver */
  CLWRAP_RESULT_SIZE_CLASS,

  CLWRAP_RESULT_VALUES,
  CLWRAP_RESULT_SIZE,      /* at which it was checked and timed */
  CLWRAP_RESULT_TOLERANCE, /* within which it was right; without it, any */
  CLWRAP_RESULT_SECONDS,
  CLWRAP_RESULT_DEFAULT_SECONDS,
  CLWRAP_RESULT_PROGRAM,
  CLWRAP_RESULT_SEARCH,
  CLWRAP_N_RESULT_FIELDS
} ClwrapResultField;

/* Each is owned, and NULL if the file does not have it. */
typedef struct
{
  char *fields[CLWRAP_N_RESULT_FIELDS];
} ClwrapResult;

void clwrap_result_clear (ClwrapResult *result);

/* The time in a field, or 0 if it holds none. */
double clwrap_result_get_seconds (const ClwrapResult *result, ClwrapResultField field);
void clwrap_result_set_seconds (ClwrapResult *result, ClwrapResultField field, double seconds);

/* The file in the cache directory, or NULL if there is no such directory. */
char *clwrap_results_default_path (const ClwrapCacheSettings *settings);

/* An array of ClwrapResult.  A missing file has none. */
GArray *clwrap_results_read (const char *path, GError **error);

/* Lends the result that is for the same thing as wanted, or returns NULL.  If wanted has no source,
 * any fits. */
const ClwrapResult *clwrap_results_find (GArray *results, const ClwrapResult *wanted);

/* Makes the file, and its directory, if need be; and fails if a result could not be written. */
gboolean clwrap_results_prepare (const char *path, GError **error);

/* Adds a result, or replaces the one for the same thing.  The rest stays, with its comments.
 * This and the next fail with CLWRAP_ERROR_BUSY if another writer keeps the file locked. */
gboolean clwrap_results_write (const char *path, const ClwrapResult *result, GError **error);

/* Removes the file, whatever it holds. */
gboolean clwrap_results_remove (const char *path, GError **error);

/* Removes the temporary files that writers have left beside it, when they were killed. */
gboolean clwrap_results_remove_leftovers (const char *path, guint *n_removed, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapResult, clwrap_result_clear)
