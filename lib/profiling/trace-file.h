/* The file of a trace.  It is whole JSON after every write, and always has room for a last event
 * that says why it is cut short.  The caller locks. */
#pragma once

#include <glib.h>

/* The size of that event at most. */
#define CLWRAP_TRACE_NOTICE_ROOM 1024

/* What clwrap_trace_file_append() needs after the data, for the end of the file. */
#define CLWRAP_TRACE_TAIL_ROOM (CLWRAP_TRACE_NOTICE_ROOM + 4)

typedef struct _ClwrapTraceFile ClwrapTraceFile;

/* head opens an object and, in it, an array.  Fails with CLWRAP_ERROR_BUSY, and leaves the file
 * alone, if another trace has it. */
ClwrapTraceFile *clwrap_trace_file_open (const char *path, const char *head, GError **error);

/* Adds to the array.  Returns an errno for the first write that fails, and else 0.  Nothing is
 * added after that one. */
int clwrap_trace_file_append (ClwrapTraceFile *file, char *data, gsize size);

/* After a failure, adds this much to the array without making the file longer. */
void clwrap_trace_file_add_notice (ClwrapTraceFile *file, const char *notice, gsize size);

/* Frees the file.  Fails if any write has. */
gboolean clwrap_trace_file_close (ClwrapTraceFile *file, GError **error);
