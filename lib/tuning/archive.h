/* Where one workload's result is looked for, and where it goes. */
#pragma once

#include "tuning/candidate.h"
#include "tuning/workload.h"
#include "tuning/results.h"
#include "tuning/source-digest.h"

typedef struct
{
  const ClwrapTunerSettings *settings;
  ClwrapSourceDigest source;
  ClwrapResult result; /* the fields that identify it; the others are set when it is stored */
  char *cache_path;    /* the file in the cache directory, if that may be read */
  gboolean cache_writable;
  gboolean shipped; /* the caller's file exists, and cannot be written */
} ClwrapArchive;

/* Reads the source, to learn its digest.  Clear the archive also after a failure. */
gboolean clwrap_archive_open (ClwrapArchive *archive, const ClwrapTunerSettings *settings,
                              const ClwrapWorkload *workload, GError **error);

/* Looks for a stored result.  *stored is NULL if there is none.  *checked tells if it was found
 * right at this very size and tolerance.  Trouble with the cache directory's file is only logged.
 */
gboolean clwrap_archive_find (ClwrapArchive *archive, ClwrapCandidate **stored, gboolean *checked,
                              GError **error);

/* Checks, before a search, that a file which the caller has named can be written. */
gboolean clwrap_archive_prepare (ClwrapArchive *archive, GError **error);

/* Stores the winner.  Fails only for a file that the caller has named, or a source that changed. */
gboolean clwrap_archive_store (ClwrapArchive *archive, ClwrapCandidate *best, guint evaluations,
                               guint n_valid, GError **error);

/* Logs a line under CLWRAP_DEBUG=cache. */
void clwrap_archive_log (const ClwrapArchive *archive, const char *what, const char *detail);

void clwrap_archive_clear (ClwrapArchive *archive);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapArchive, clwrap_archive_clear)
