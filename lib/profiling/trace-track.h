/* The tracks of a trace, and where each slice goes on them.  Viewers drop a slice that overlaps
 * another in part, and an arrow that points back in time.  The caller locks. */
#pragma once

#include "profiling/record.h"

/* Nanoseconds.  Viewers read times as doubles, and may be wrong by one.  So neighbours are kept
 * this far apart, and an arrow's ends lie this far inside their slices. */
#define CLWRAP_SLICE_MARGIN G_GUINT64_CONSTANT (2)

typedef struct
{
  guint pid, tid;
  char name[24];
  gboolean is_named; /* the file has its name */
  guint64 end;       /* of its latest slice, for a context's track */
} ClwrapTraceTrack;

typedef struct
{
  GHashTable *by_tid;
  ClwrapTraceTrack *recent;
} ClwrapTraceTracks;

typedef struct
{
  ClwrapTraceTrack *track;
  guint64 start, end;
} ClwrapSlice;

void clwrap_trace_tracks_init (ClwrapTraceTracks *tracks);
void clwrap_trace_tracks_clear (ClwrapTraceTracks *tracks);

/* Threads are numbered from 1.  Number 0 has the track for what concerns the trace itself. */
ClwrapTraceTrack *clwrap_trace_tracks_get_thread (ClwrapTraceTracks *tracks, guint thread);

/* A thread's slices nest as they are.  A command's slice comes after its call and after its track's
 * other slices, and has room for the end of an arrow. */
ClwrapSlice clwrap_trace_tracks_place (ClwrapTraceTracks *tracks, const ClwrapRecord *record);
