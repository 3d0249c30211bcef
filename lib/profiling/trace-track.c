/* Numbering and naming tracks, and moving commands' slices so that they never overlap. */
#include "profiling/trace-track.h"

/* Transfers in one direction can run at the same time, on several queues or threads.  They get up
 * to this many tracks. */
#define MAX_LANES 4

/* Viewers want a thread's id to be unique among all processes.  Each context has this many, less
 * one for the host thread with the same number. */
#define TID_STRIDE (CLWRAP_N_TRACKS * MAX_LANES + 1)
#define FIRST_TID 4000

void
clwrap_trace_tracks_init (ClwrapTraceTracks *tracks)
{
  *tracks = (ClwrapTraceTracks){ .by_tid = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
}

void
clwrap_trace_tracks_clear (ClwrapTraceTracks *tracks)
{
  g_hash_table_unref (tracks->by_tid);
}

/* A number that is not 0 follows the name. */
static ClwrapTraceTrack *
get_track (ClwrapTraceTracks *tracks, guint pid, guint tid, const char *name, guint number)
{
  ClwrapTraceTrack *track = tracks->recent;

  if (track != NULL && track->tid == tid)
    return track;
  if ((track = g_hash_table_lookup (tracks->by_tid, GUINT_TO_POINTER (tid))) == NULL)
    {
      track = g_new (ClwrapTraceTrack, 1);
      *track = (ClwrapTraceTrack){ .pid = pid, .tid = tid };
      if (number != 0)
        g_snprintf (track->name, sizeof track->name, "%s %u", name, number);
      else
        g_strlcpy (track->name, name, sizeof track->name);
      g_hash_table_insert (tracks->by_tid, GUINT_TO_POINTER (tid), track);
    }
  return tracks->recent = track;
}

ClwrapTraceTrack *
clwrap_trace_tracks_get_thread (ClwrapTraceTracks *tracks, guint thread)
{
  return get_track (tracks, 1, FIRST_TID + (thread + 1) * TID_STRIDE - 1,
                    thread != 0 ? "thread" : "clwrap", thread);
}

static ClwrapTraceTrack *
get_lane (ClwrapTraceTracks *tracks, const ClwrapRecord *record, guint lane)
{
  static const char *const names[CLWRAP_N_TRACKS] = { "queue", "uploads", "downloads" };

  return get_track (tracks, record->context + 1,
                    FIRST_TID + record->context * TID_STRIDE + record->track * MAX_LANES + lane,
                    names[record->track], lane > 0 ? lane + 1 : 0);
}

ClwrapSlice
clwrap_trace_tracks_place (ClwrapTraceTracks *tracks, const ClwrapRecord *record)
{
  guint n_lanes = record->track == CLWRAP_TRACK_QUEUE ? 1 : MAX_LANES;
  guint64 duration = record->end - record->start;
  ClwrapSlice slice;

  if (record->context == 0)
    return (ClwrapSlice){ clwrap_trace_tracks_get_thread (tracks, record->thread), record->start,
                          record->end };

  /* The matching of the clocks errs on the early side. */
  slice.start = MAX (record->start, record->called + 2 * CLWRAP_SLICE_MARGIN);
  slice.end = slice.start + duration;
  slice.track = get_lane (tracks, record, 0);
  for (guint lane = 1; lane < n_lanes && slice.track->end > slice.start + duration / 16; lane++)
    slice.track = get_lane (tracks, record, lane);

  /* Moving the end too would delay all later slices of a device whose times always overlap. */
  slice.start = MAX (slice.start, slice.track->end + CLWRAP_SLICE_MARGIN);
  slice.track->end = slice.end = MAX (slice.end, slice.start + 2 * CLWRAP_SLICE_MARGIN);
  return slice;
}
