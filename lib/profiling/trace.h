/* A Chrome trace that is written as it grows.  The file is whole JSON after every write, so it
 * opens however the process ends.  The caller locks. */
#pragma once

#include "profiling/record.h"

typedef struct _ClwrapTrace ClwrapTrace;

/* Times in the file count from origin.  Fails with CLWRAP_ERROR_BUSY, and leaves the file alone, if
 * another trace has it. */
ClwrapTrace *clwrap_trace_open (const char *path, guint64 origin, GError **error);

void clwrap_trace_add (ClwrapTrace *trace, const ClwrapRecord *record);
void clwrap_trace_flush (ClwrapTrace *trace);

/* Frees the trace.  Fails if any write has. */
gboolean clwrap_trace_close (ClwrapTrace *trace, GError **error);
