/* The inside of a candidate.  Only the thread that runs the search changes one, so it has no lock.
 * */
#pragma once

#include "tuning/space.h"

/* A g_atomic_rc_box. */
struct _ClwrapCandidate
{
  ClwrapSpace *space;
  guint32 point;
  ClwrapProgram *program;
  double seconds, default_seconds;
  GError *error;
  gboolean from_file;
  GPtrArray *tried; /* of a search's result; or NULL */
};

/* A candidate that has only its values so far. */
ClwrapCandidate *clwrap_candidate_new (ClwrapSpace *space, guint32 point);

/* A candidate with the same values, times and error, and no program. */
ClwrapCandidate *clwrap_candidate_copy_outcome (const ClwrapCandidate *candidate);

/* A copy of options, with the candidate's defines after them. */
ClwrapBuildOptions *clwrap_candidate_make_options (const ClwrapCandidate *candidate,
                                                   ClwrapBuildOptions *options);

/* The product of the values that have the role, or 0 if none has.  It stops at G_MAXUINT64. */
guint64 clwrap_candidate_size_for (const ClwrapCandidate *candidate, ClwrapRoleFlags role);
