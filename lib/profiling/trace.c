/* Formatting records as Chrome trace events: slices, the names of tracks, and arrows. */
#include "profiling/trace.h"

#include "profiling/trace-file.h"
#include "profiling/trace-track.h"

#define HEAD                                                                                 \
  "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clwrapTraceVersion\":1},\"traceEvents\":[\n" \
  "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":0,\"args\":{\"name\":\"host\"}}"

#define BUFFER_SIZE (64 << 10)
/* A record with its call and its track's names has five texts.  Each byte can become six. */
#define RECORD_ROOM (5 * 6 * CLWRAP_MAX_LABEL_LENGTH + 2048)

/* What a process that is killed can lose, in nanoseconds. */
#define FLUSH_INTERVAL 100000000

/* A call and its arrow cost several times what a launch's slice does.  So launches get one in each
 * interval of nanoseconds, and can save up a burst of them. */
#define ARROW_INTERVAL G_GUINT64_CONSTANT (100000)
#define ARROW_BURST 32

struct _ClwrapTrace
{
  ClwrapTraceFile *file;
  ClwrapTraceTracks tracks;
  guint64 origin, flushed;
  guint64 latest, latest_written; /* the last end of a slice, and of one that is in the file */
  guint64 n_arrows;
  guint64 arrows_spent; /* the end of the last interval whose arrow a launch has taken */

  ClwrapRecord last; /* the previous record; only its label is still valid */
  const ClwrapTraceTrack *last_track;
  char last_label[CLWRAP_MAX_LABEL_LENGTH + 1];
  const char *description; /* the text of `last` in the buffer, or NULL */
  gsize description_size;

  char *next;
  char buffer[BUFFER_SIZE + RECORD_ROOM + CLWRAP_TRACE_TAIL_ROOM];
};

/* These write at out, and return the end.  printf() would cost as much as a launch. */

#define put(out, literal) ((char *) mempcpy (out, "" literal, sizeof (literal) - 1))

static char *
put_number (char *out, guint64 number)
{
  char *end = out + 1;

  for (guint64 rest = number; rest >= 10; rest /= 10)
    end++;
  for (char *p = end; p > out; number /= 10)
    *--p = (char) ('0' + number % 10);
  return end;
}

static char *
put_microseconds (char *out, guint64 nanoseconds)
{
  char *point = put_number (out, nanoseconds / 1000);

  out = put_number (point, 1000 + nanoseconds % 1000);
  *point = '.';
  return out;
}

static char *
put_escaped (char *out, const char *text)
{
  for (const char *end = text + clwrap_label_length (text); text < end;)
    {
      guchar c = (guchar) *text;
      gsize length = 1;

      if (c == '"' || c == '\\')
        {
          *out++ = '\\';
          *out++ = (char) c;
        }
      else if (c < ' ')
        out += g_snprintf (out, sizeof "\\u0000", "\\u%04x", c);
      else if (c < 0x80)
        *out++ = (char) c;
      else if (g_utf8_get_char_validated (text, end - text) > 0x10ffff)
        out = put (out, "\\ufffd");
      else
        out = mempcpy (out, text, length = (gsize) g_utf8_skip[c]);
      text += length;
    }
  return out;
}

static char *
put_sizes (char *out, const gsize *sizes, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      *out++ = i == 0 ? '[' : ',';
      out = put_number (out, sizes[i]);
    }
  return put (out, "],");
}

static char *
put_ids (char *out, const ClwrapTraceTrack *track)
{
  out = put_number (put (out, "\"pid\":"), track->pid);
  return put_number (put (out, ",\"tid\":"), track->tid);
}

/* Ends an event with the track's ids, and its name as the argument. */
static char *
put_track (char *out, const ClwrapTraceTrack *track)
{
  out = stpcpy (put (put_ids (out, track), ",\"args\":{\"name\":\""), track->name);
  return put (out, "\"}}");
}

/* device is NULL for a track of the host. */
static char *
put_names (char *out, ClwrapTraceTrack *track, const char *device)
{
  if (track->is_named)
    return out;
  track->is_named = TRUE;
  if (device != NULL)
    {
      out = put_ids (put (out, ",\n{\"ph\":\"M\",\"name\":\"process_name\","), track);
      out = put_number (put (out, ",\"args\":{\"name\":\"context "), track->pid - 1);
      out = put_escaped (put (out, ": "), device);
      out = put (out, "\"}}");
    }
  return put_track (put (out, ",\n{\"ph\":\"M\",\"name\":\"thread_name\","), track);
}

static char *
put_arguments (char *out, const ClwrapRecord *record)
{
  static const char *const outcomes[] = {
    [CLWRAP_OUTCOME_UNTIMED] = "\"state\":\"not timed\",",
    [CLWRAP_OUTCOME_FAILED] = "\"state\":\"failed\",",
    [CLWRAP_OUTCOME_UNFINISHED] = "\"state\":\"unfinished\",",
  };
  static const char *const notes[] = {
    [CLWRAP_REPEAT_NONE] = "\"note\":\"",
    [CLWRAP_REPEAT_ROUND_TRIP] = "\"round trip\":\"",
    [CLWRAP_REPEAT_HOST_ARGUMENT] = "\"host memory\":\"",
  };

  out = put (out, ",\"args\":{");
  if (record->dimensions > 0)
    out = put_sizes (put (out, "\"global\":"), record->global, record->dimensions);
  if (record->local[0] > 0)
    out = put_sizes (put (out, "\"local\":"), record->local, record->dimensions);
  if (record->bytes > 0)
    {
      out = put_number (put (out, "\"bytes\":"), record->bytes);
      *out++ = ',';
    }
  if (record->note != NULL)
    {
      out = put_escaped (stpcpy (out, notes[record->repeat]), record->note);
      out = put (out, "\",");
    }
  if (record->context == 0 && record->device != NULL)
    {
      out = put_escaped (put (out, "\"device\":\""), record->device);
      out = put (out, "\",");
    }
  if (record->outcome != CLWRAP_OUTCOME_TIMED)
    out = stpcpy (out, outcomes[record->outcome]);
  if (out[-1] == ',')
    out--;
  return put (out, "}");
}

/* A slice's text up to its arguments. */
static char *
put_opening (char *out, const ClwrapTraceTrack *track, const char *name, const char *category)
{
  out = put_escaped (put (out, ",\n{\"ph\":\"X\",\"name\":\""), name);
  out = stpcpy (put (out, "\",\"cat\":\""), category);
  return put_ids (put (out, "\","), track);
}

static char *
put_times (const ClwrapTrace *trace, char *out, guint64 start, guint64 end)
{
  out = put_microseconds (put (out, ",\"ts\":"), start - trace->origin);
  out = put_microseconds (put (out, ",\"dur\":"), end - start);
  return put (out, "}");
}

/* A slice of the host's that stands for a moment. */
static char *
put_mark (const ClwrapTrace *trace, char *out, ClwrapTraceTrack *track, const char *name,
          const char *category, guint64 time)
{
  out = put (put_opening (put_names (out, track, NULL), track, name, category), ",\"args\":{}");
  return put_times (trace, out, time, time + 2 * CLWRAP_SLICE_MARGIN);
}

/* One end of an arrow, which binds to the slice that starts at this time.  It repeats its track's
 * name: in version 1 of the format, an event that is not a slice can be taken for a name. */
static char *
put_arrow_end (const ClwrapTrace *trace, char *out, const char *phase,
               const ClwrapTraceTrack *track, guint64 start)
{
  out = stpcpy (put (out, ",\n{\"ph\":"), phase);
  out = put_number (put (out, ",\"name\":\"call\",\"cat\":\"call\",\"id\":"), trace->n_arrows);
  out = put_microseconds (put (out, ",\"ts\":"), start + CLWRAP_SLICE_MARGIN - trace->origin);
  return put_track (put (out, ","), track);
}

/* The moment of the call that queued a command, and an arrow from there to its slice. */
static char *
put_call (ClwrapTrace *trace, char *out, const ClwrapRecord *record, const ClwrapSlice *slice)
{
  ClwrapTraceTrack *caller = clwrap_trace_tracks_get_thread (&trace->tracks, record->thread);

  trace->n_arrows++;
  out = put_mark (trace, out, caller, record->label, "call", record->called);
  out = put_arrow_end (trace, out, "\"s\"", caller, record->called);
  return put_arrow_end (trace, out, "\"f\",\"bp\":\"e\"", slice->track, slice->start);
}

static gboolean
take_arrow (ClwrapTrace *trace, const ClwrapRecord *record)
{
  guint64 spent = MAX (trace->arrows_spent, record->called) + ARROW_INTERVAL;

  if (record->kind != CLWRAP_ACTIVITY_LAUNCH)
    return TRUE;
  if (spent > record->called + ARROW_BURST * ARROW_INTERVAL)
    return FALSE;
  trace->arrows_spent = spent;
  return TRUE;
}

static gboolean
repeats_last_record (const ClwrapTrace *trace, const ClwrapRecord *record,
                     const ClwrapTraceTrack *track)
{
  const ClwrapRecord *last = &trace->last;

  return track == trace->last_track && record->context != 0 && record->note == NULL
         && last->note == NULL && record->kind == last->kind && record->outcome == last->outcome
         && record->bytes == last->bytes && record->dimensions == last->dimensions
         && memcmp (record->global, last->global, sizeof last->global) == 0
         && memcmp (record->local, last->local, sizeof last->local) == 0
         && g_str_equal (record->label, last->label);
}

/* All of a slice but its times.  Most repeat the one before, which is still in the buffer. */
static char *
put_description (ClwrapTrace *trace, char *out, const ClwrapRecord *record,
                 const ClwrapTraceTrack *track)
{
  if (trace->description != NULL && repeats_last_record (trace, record, track))
    return mempcpy (out, trace->description, trace->description_size);
  trace->description = out;
  trace->last = *record;
  trace->last_track = track;
  g_strlcpy (trace->last_label, record->label, sizeof trace->last_label);
  trace->last.label = trace->last_label;
  out = put_opening (out, track, record->label, clwrap_activity_kind_name (record->kind));
  out = put_arguments (out, record);
  trace->description_size = (gsize) (out - trace->description);
  return out;
}

void
clwrap_trace_add (ClwrapTrace *trace, const ClwrapRecord *record)
{
  ClwrapSlice slice = clwrap_trace_tracks_place (&trace->tracks, record);
  gboolean is_command = record->context != 0;
  char *out = put_names (trace->next, slice.track, is_command ? record->device : NULL);

  out =
      put_times (trace, put_description (trace, out, record, slice.track), slice.start, slice.end);
  if (is_command && take_arrow (trace, record))
    out = put_call (trace, out, record, &slice);
  trace->next = out;
  trace->latest = MAX (trace->latest, slice.end);

  if (trace->next - trace->buffer >= BUFFER_SIZE || slice.end > trace->flushed + FLUSH_INTERVAL)
    {
      trace->flushed = MAX (trace->flushed, slice.end);
      clwrap_trace_flush (trace);
    }
}

/* The trace of CLWRAP_TRACE has no caller to tell, so the file itself says that it is cut short. */
static void
add_notice (ClwrapTrace *trace, int failure)
{
  char name[128], *end;

  g_snprintf (name, sizeof name, "the trace is cut short here: %s", g_strerror (failure));
  end = put_mark (trace, trace->buffer, clwrap_trace_tracks_get_thread (&trace->tracks, 0), name,
                  "error", trace->latest_written);
  clwrap_trace_file_add_notice (trace->file, trace->buffer, (gsize) (end - trace->buffer));
}

void
clwrap_trace_flush (ClwrapTrace *trace)
{
  int failure =
      clwrap_trace_file_append (trace->file, trace->buffer, (gsize) (trace->next - trace->buffer));

  if (failure != 0)
    add_notice (trace, failure);
  trace->latest_written = trace->latest;
  trace->next = trace->buffer;
  trace->description = NULL;
}

ClwrapTrace *
clwrap_trace_open (const char *path, guint64 origin, GError **error)
{
  ClwrapTraceFile *file = clwrap_trace_file_open (path, HEAD, error);
  ClwrapTrace *trace;

  if (file == NULL)
    return NULL;
  trace = g_new0 (ClwrapTrace, 1);
  trace->file = file;
  clwrap_trace_tracks_init (&trace->tracks);
  trace->origin = trace->flushed = trace->latest = trace->latest_written = origin;
  trace->next = trace->buffer;
  return trace;
}

gboolean
clwrap_trace_close (ClwrapTrace *trace, GError **error)
{
  gboolean whole;

  clwrap_trace_flush (trace);
  whole = clwrap_trace_file_close (trace->file, error);
  clwrap_trace_tracks_clear (&trace->tracks);
  g_free (trace);
  return whole;
}
