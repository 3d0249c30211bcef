/* A compiler's log, in the user's terms. */
#pragma once

#include "source/joined-text.h"

/* Rewrites a log to name the user's files and lines, as FILE:LINE:COLUMN: KIND: TEXT. */
char *clwrap_map_log (const ClwrapJoinedText *joined, const char *log);
