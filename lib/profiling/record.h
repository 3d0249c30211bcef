/* One thing that happened, as the summary and the trace take it. */
#pragma once

#include <clwrap/profile.h>

#define CLWRAP_N_ACTIVITY_KINDS (CLWRAP_ACTIVITY_WAIT + 1)

/* Longer labels and notes are cut, in bytes. */
#define CLWRAP_MAX_LABEL_LENGTH 255

typedef enum
{
  CLWRAP_OUTCOME_TIMED,
  CLWRAP_OUTCOME_UNTIMED, /* the driver gave no times */
  CLWRAP_OUTCOME_FAILED,
  CLWRAP_OUTCOME_UNFINISHED, /* when the profile or the process ended */
} ClwrapOutcome;

/* For each kind in a summary.  Any more labels share one row. */
#define CLWRAP_MAX_LABELS 1024

/* Why a transfer may be avoidable.  The record's note then names the data. */
typedef enum
{
  CLWRAP_REPEAT_NONE,
  CLWRAP_REPEAT_ROUND_TRIP,    /* the same bytes have just gone the other way */
  CLWRAP_REPEAT_HOST_ARGUMENT, /* a launch was given plain memory, of which no copy is kept */
} ClwrapRepeat;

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
  guint thread;       /* the number of the host thread that asked for it */
  ClwrapRepeat repeat;
  guint64 called; /* when it was asked for; all times are on the clock of clwrap_now() */
  guint64 start, end;
  guint64 bytes;
  guint dimensions;
  gsize global[3];
  gsize local[3]; /* zeros if the driver chose */
} ClwrapRecord;

/* "launch", "to device" and so on. */
const char *clwrap_activity_kind_name (ClwrapActivityKind kind);

/* How many bytes of text are kept.  A character is never split. */
gsize clwrap_label_length (const char *text);

/* Appends a label so that it cannot break a line or steer a terminal. */
void clwrap_append_label (GString *text, const char *label);

/* Appends a number with a decimal point, whatever the locale. */
void clwrap_append_number (GString *text, const char *format, double number);
