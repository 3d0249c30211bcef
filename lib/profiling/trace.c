/* Formatting records as Chrome trace events, and writing them to the file. */
#include "profiling/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define HEAD                                                                                 \
  "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clwrapTraceVersion\":1},\"traceEvents\":[\n" \
  "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":0,\"args\":{\"name\":\"host\"}}"
#define TAIL "\n]}\n"

#define BUFFER_SIZE (64 << 10)
/* A record with its track's names has four texts, in which each byte can become six. */
#define RECORD_ROOM (4 * 6 * CLWRAP_MAX_LABEL_LENGTH + 1024)

/* What a process that is killed can lose, in nanoseconds. */
#define FLUSH_INTERVAL 100000000

#define KNOWN_TRACKS 256

typedef struct
{
  guint id;
  guint64 end; /* of its latest slice */
} Track;

struct _ClwrapTrace
{
  char *path;
  int fd;
  pid_t owner;
  int failure;   /* an errno; nothing is written after one */
  off_t written; /* up to the tail */
  guint64 origin, flushed;
  Track tracks[KNOWN_TRACKS]; /* by id; if two share an entry, their names are written again */
  ClwrapRecord last;          /* the previous record; only its label is still valid */
  char last_label[CLWRAP_MAX_LABEL_LENGTH + 1];
  const char *description; /* the text of `last` in the buffer, or NULL */
  gsize description_size;
  char *next;
  char buffer[BUFFER_SIZE + RECORD_ROOM];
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

/* Viewers want a thread's id to be unique among all processes. */
static guint
track_id (const ClwrapRecord *record)
{
  guint stride = CLWRAP_N_TRACKS + 1;

  return record->context == 0 ? (record->track + 1000) * stride + CLWRAP_N_TRACKS
                              : (record->context + 1000) * stride + record->track;
}

static char *
put_ids (char *out, const ClwrapRecord *record)
{
  out = put_number (put (out, "\"pid\":"), record->context + 1);
  return put_number (put (out, ",\"tid\":"), track_id (record));
}

static char *
put_names (char *out, const ClwrapRecord *record)
{
  static const char *const tracks[CLWRAP_N_TRACKS] = { "queue", "uploads", "downloads" };

  if (record->context != 0)
    {
      out = put_ids (put (out, ",\n{\"ph\":\"M\",\"name\":\"process_name\","), record);
      out = put_number (put (out, ",\"args\":{\"name\":\"context "), record->context);
      out = put_escaped (put (out, ": "), record->device);
      out = put (out, "\"}}");
    }
  out = put_ids (put (out, ",\n{\"ph\":\"M\",\"name\":\"thread_name\","), record);
  out = put (out, ",\"args\":{\"name\":\"");
  out = record->context != 0 ? stpcpy (out, tracks[record->track])
                             : put_number (put (out, "thread "), record->track);
  return put (out, "\"}}");
}

static char *
put_arguments (char *out, const ClwrapRecord *record)
{
  static const char *const outcomes[] = {
    [CLWRAP_OUTCOME_UNTIMED] = "\"state\":\"not timed\",",
    [CLWRAP_OUTCOME_FAILED] = "\"state\":\"failed\",",
    [CLWRAP_OUTCOME_UNFINISHED] = "\"state\":\"unfinished\",",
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
      out = put_escaped (put (out, "\"note\":\""), record->note);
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

static gboolean
repeats_last_record (const ClwrapTrace *trace, const ClwrapRecord *record)
{
  const ClwrapRecord *last = &trace->last;

  return trace->description != NULL && record->context != 0 && record->note == NULL
         && last->note == NULL && record->context == last->context && record->track == last->track
         && record->kind == last->kind && record->outcome == last->outcome
         && record->bytes == last->bytes && record->dimensions == last->dimensions
         && memcmp (record->global, last->global, sizeof last->global) == 0
         && memcmp (record->local, last->local, sizeof last->local) == 0
         && g_str_equal (record->label, last->label);
}

/* All of a slice but its times.  Most repeat the one before, which is still in the buffer. */
static char *
put_description (ClwrapTrace *trace, char *out, const ClwrapRecord *record)
{
  if (repeats_last_record (trace, record))
    return mempcpy (out, trace->description, trace->description_size);
  trace->description = out;
  trace->last = *record;
  g_strlcpy (trace->last_label, record->label, sizeof trace->last_label);
  trace->last.label = trace->last_label;
  out = put_escaped (put (out, ",\n{\"ph\":\"X\",\"name\":\""), record->label);
  out = stpcpy (put (out, "\",\"cat\":\""), clwrap_activity_kind_name (record->kind));
  out = put_arguments (put_ids (put (out, "\","), record), record);
  trace->description_size = (gsize) (out - trace->description);
  return out;
}

void
clwrap_trace_add (ClwrapTrace *trace, const ClwrapRecord *record)
{
  guint id = track_id (record);
  Track *track = &trace->tracks[id % KNOWN_TRACKS];
  guint64 start = MAX (record->start, trace->origin), end = MAX (record->end, start);
  char *out = trace->next;

  if (track->id != id)
    {
      *track = (Track){ id, 0 };
      out = put_names (out, record);
    }
  /* Matching the clocks can make neighbours overlap a little, and viewers drop slices that do. */
  if (record->context != 0 && start < track->end && end > track->end)
    start = track->end;
  track->end = MAX (track->end, end);

  out = put_description (trace, out, record);
  out = put_microseconds (put (out, ",\"ts\":"), start - trace->origin);
  out = put_microseconds (put (out, ",\"dur\":"), end - start);
  trace->next = put (out, "}");

  if (trace->next - trace->buffer >= BUFFER_SIZE || end > trace->flushed + FLUSH_INTERVAL)
    {
      trace->flushed = MAX (trace->flushed, end);
      clwrap_trace_flush (trace);
    }
}

/* Returns 0 or an errno. */
static int
write_at (int fd, const char *data, gsize size, off_t offset)
{
  struct rlimit limit;

  /* Writing past this limit raises a signal that ends the process. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && (guint64) offset + size > limit.rlim_cur)
    return EFBIG;
  for (gsize done = 0; done < size;)
    {
      gssize count = pwrite (fd, data + done, size - done, offset + (off_t) done);

      if (count > 0)
        done += (gsize) count;
      else if (count == 0 || errno != EINTR)
        return count == 0 ? ENOSPC : errno;
    }
  return 0;
}

void
clwrap_trace_flush (ClwrapTrace *trace)
{
  gsize size = (gsize) (trace->next - trace->buffer);

  memcpy (trace->next, TAIL, strlen (TAIL));
  trace->next = trace->buffer;
  trace->description = NULL;
  /* A forked child has the same file, and a copy of the buffer. */
  if (size == 0 || trace->failure != 0 || trace->owner != getpid ())
    return;
  trace->failure = write_at (trace->fd, trace->buffer, size + strlen (TAIL), trace->written);
  if (trace->failure == 0)
    trace->written += (off_t) size;
  else if (trace->written > 0 && ftruncate (trace->fd, trace->written + (off_t) strlen (TAIL)) == 0)
    write_at (trace->fd, TAIL, strlen (TAIL), trace->written);
}

static gboolean
refuse (const char *path, ClwrapError code, const char *reason, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);

  return clwrap_fail (error, code, "cannot write the trace %s: %s", name, reason);
}

static gboolean
open_and_lock_file (ClwrapTrace *trace, GError **error)
{
  struct stat info;

  if (stat (trace->path, &info) == 0 && !S_ISREG (info.st_mode))
    return refuse (trace->path, CLWRAP_ERROR_FILE, "it is not a regular file", error);
  trace->fd = open (trace->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (trace->fd >= 0 && flock (trace->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return refuse (trace->path, CLWRAP_ERROR_BUSY, "another profile is writing to it", error);
  /* ext4 flushes a file that was truncated as soon as it is closed, even if it was empty. */
  if (trace->fd < 0 || (lseek (trace->fd, 0, SEEK_END) != 0 && ftruncate (trace->fd, 0) != 0))
    return refuse (trace->path, CLWRAP_ERROR_FILE, g_strerror (errno), error);
  trace->next = put (trace->buffer, HEAD);
  clwrap_trace_flush (trace);
  return trace->failure == 0
         || refuse (trace->path, CLWRAP_ERROR_FILE, g_strerror (trace->failure), error);
}

ClwrapTrace *
clwrap_trace_open (const char *path, guint64 origin, GError **error)
{
  ClwrapTrace *trace = g_new0 (ClwrapTrace, 1);

  trace->path = g_strdup (path);
  trace->fd = -1;
  trace->owner = getpid ();
  trace->origin = trace->flushed = origin;
  trace->next = trace->buffer;
  if (open_and_lock_file (trace, error))
    return trace;
  clwrap_trace_close (trace, NULL);
  return NULL;
}

gboolean
clwrap_trace_close (ClwrapTrace *trace, GError **error)
{
  gboolean whole;

  clwrap_trace_flush (trace);
  if (trace->fd >= 0 && close (trace->fd) != 0 && trace->failure == 0)
    trace->failure = errno;
  whole = trace->failure == 0
          || refuse (trace->path, CLWRAP_ERROR_FILE, g_strerror (trace->failure), error);
  g_free (trace->path);
  g_free (trace);
  return whole;
}
