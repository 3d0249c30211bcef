/* One thing that happened, as the summary and the trace take it. */
#pragma once

#include <clwrap/profile.h>

#define CLWRAP_N_ACTIVITY_KINDS (CLWRAP_ACTIVITY_REGION + 1)

/* Longer labels and notes are cut, in bytes. */
#define CLWRAP_MAX_LABEL_LENGTH 255

typedef enum
{
  CLWRAP_OUTCOME_TIMED,
  CLWRAP_OUTCOME_UNTIMED, /* the driver gave no times */
  CLWRAP_OUTCOME_FAILED,
  CLWRAP_OUTCOME_UNFINISHED, /* when the profile or the process ended */
} ClwrapOutcome;

/* The rows that a context has in a trace. */
typedef enum
{
  CLWRAP_TRACK_QUEUE,
  CLWRAP_TRACK_UPLOADS,
  CLWRAP_TRACK_DOWNLOADS,
  CLWRAP_N_TRACKS
} ClwrapTrack;

typedef struct
{
  ClwrapActivityKind kind;
  ClwrapOutcome outcome;
  const char *label;  /* any bytes, up to the limit */
  const char *note;   /* or NULL */
  const char *device; /* its name, or NULL */
  guint context;      /* from 1; 0 is the host */
  guint track;        /* a ClwrapTrack, or the number of a host thread */
  guint64 start, end; /* on the clock of clwrap_now() */
  guint64 bytes;
  guint dimensions;
  gsize global[3];
  gsize local[3]; /* zeros if the driver chose */
} ClwrapRecord;

/* "launch", "to device" and so on. */
const char *clwrap_activity_kind_name (ClwrapActivityKind kind);

/* How many bytes of text are kept.  A character is never split. */
gsize clwrap_label_length (const char *text);
