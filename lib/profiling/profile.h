/* What a new context needs of profiles. */
#pragma once

#include "profiling/recorder.h"

/* Starts the trace that CLWRAP_TRACE asks for, unless that has been done. */
gboolean clwrap_profile_start_from_environment (GError **error);
