/** @file
 * The configurations that a tuner tries and returns. */
#pragma once

#include <clwrap/program.h>
#include <clwrap/range.h>

G_BEGIN_DECLS

/** @defgroup candidate Candidates
 * @ingroup tuning
 * A candidate learns its program and then its time while it is tried.  One that a tuner has
 * returned, or has passed to a #ClwrapProgressFunc, never changes.
 * @{ */

/** A value for each of a tuner's parameters, and what came of them. */
typedef struct _ClwrapCandidate ClwrapCandidate;

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapCandidate *clwrap_candidate_ref (ClwrapCandidate *candidate);

/** Gives up a reference.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_candidate_unref (ClwrapCandidate *candidate);

/** Returns the value of the parameter @p name, which the tuner must have.
 * @threadsafe @nofail */
CLWRAP_API gint64 clwrap_candidate_get (ClwrapCandidate *candidate, const char *name);

/** Returns all the values, as in `TILE=16 UNROLL=1`.
 * @owned For `g_free()`.
 * @threadsafe @nofail */
CLWRAP_API char *clwrap_candidate_format (ClwrapCandidate *candidate);

/** Returns the program, built with the candidate's defines.  It is NULL in a constraint, and if the
 * build failed.
 * @lent @threadsafe @nofail */
CLWRAP_API ClwrapProgram *clwrap_candidate_get_program (ClwrapCandidate *candidate);

/** Returns @p range with the local sizes and the work per item that the parameters' roles give.
 * @threadsafe @nofail */
CLWRAP_API ClwrapRange clwrap_candidate_apply (ClwrapCandidate *candidate, ClwrapRange range);

/** Returns the median time of one run, or 0 if the candidate was dropped or never timed.
 * @threadsafe @nofail */
CLWRAP_API double clwrap_candidate_get_seconds (ClwrapCandidate *candidate);

/** Returns the default candidate's time divided by this one's, or 0 if either has none.
 * @threadsafe @nofail */
CLWRAP_API double clwrap_candidate_get_gain (ClwrapCandidate *candidate);

/** Returns why the candidate was dropped, or NULL.
 * @lent @threadsafe @nofail */
CLWRAP_API const GError *clwrap_candidate_get_error (ClwrapCandidate *candidate);

/** Tells whether the candidate, with its time, was read from a tuning file.
 * @threadsafe @nofail */
CLWRAP_API gboolean clwrap_candidate_is_from_file (ClwrapCandidate *candidate);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapCandidate, clwrap_candidate_unref)

G_END_DECLS
