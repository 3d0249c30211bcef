/* Opening, locking and extending the file of a trace.  Its tail is blanks, which a notice can
 * replace, and the closing brackets.  Each write begins where the last one's tail did. */
#include "profiling/trace-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

struct _ClwrapTraceFile
{
  char *path;
  int fd;
  pid_t owner;
  int failure;   /* an errno */
  off_t written; /* up to the tail */
};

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

static void
put_tail (char *out)
{
  static const char brackets[] = { '\n', ']', '}', '\n' };

  memset (out, ' ', CLWRAP_TRACE_NOTICE_ROOM);
  memcpy (out + CLWRAP_TRACE_NOTICE_ROOM, brackets, sizeof brackets);
}

int
clwrap_trace_file_append (ClwrapTraceFile *file, char *data, gsize size)
{
  /* A forked child has the same file, and a copy of the data. */
  if (size == 0 || file->failure != 0 || file->owner != getpid ())
    return 0;
  put_tail (data + size);
  file->failure = write_at (file->fd, data, size + CLWRAP_TRACE_TAIL_ROOM, file->written);
  if (file->failure == 0)
    file->written += (off_t) size;
  return file->failure;
}

void
clwrap_trace_file_add_notice (ClwrapTraceFile *file, const char *notice, gsize size)
{
  char tail[CLWRAP_TRACE_TAIL_ROOM];

  g_assert (size <= CLWRAP_TRACE_NOTICE_ROOM);
  put_tail (tail);
  memcpy (tail, notice, size);
  if (ftruncate (file->fd, file->written + CLWRAP_TRACE_TAIL_ROOM) == 0)
    write_at (file->fd, tail, sizeof tail, file->written);
}

static gboolean
refuse (const char *path, ClwrapError code, const char *reason, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);

  return clwrap_fail (error, code, "cannot write the trace %s: %s", name, reason);
}

static gboolean
open_and_lock (ClwrapTraceFile *file, const char *head, GError **error)
{
  g_autofree char *data = g_strdup_printf ("%s%*s", head, CLWRAP_TRACE_TAIL_ROOM, "");
  struct stat info;

  if (stat (file->path, &info) == 0 && !S_ISREG (info.st_mode))
    return refuse (file->path, CLWRAP_ERROR_FILE, "it is not a regular file", error);
  file->fd = open (file->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (file->fd >= 0 && flock (file->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return refuse (file->path, CLWRAP_ERROR_BUSY, "another profile is writing to it", error);
  /* ext4 flushes a file that was truncated as soon as it is closed, even if it was empty. */
  if (file->fd < 0 || (lseek (file->fd, 0, SEEK_END) != 0 && ftruncate (file->fd, 0) != 0))
    return refuse (file->path, CLWRAP_ERROR_FILE, g_strerror (errno), error);
  return clwrap_trace_file_append (file, data, strlen (head)) == 0
         || refuse (file->path, CLWRAP_ERROR_FILE, g_strerror (file->failure), error);
}

ClwrapTraceFile *
clwrap_trace_file_open (const char *path, const char *head, GError **error)
{
  ClwrapTraceFile *file = g_new (ClwrapTraceFile, 1);

  *file = (ClwrapTraceFile){ .path = g_strdup (path), .fd = -1, .owner = getpid () };
  if (open_and_lock (file, head, error))
    return file;
  clwrap_trace_file_close (file, NULL);
  return NULL;
}

gboolean
clwrap_trace_file_close (ClwrapTraceFile *file, GError **error)
{
  gboolean whole;

  if (file->fd >= 0 && close (file->fd) != 0 && file->failure == 0)
    file->failure = errno;
  whole = file->failure == 0
          || refuse (file->path, CLWRAP_ERROR_FILE, g_strerror (file->failure), error);
  g_free (file->path);
  g_free (file);
  return whole;
}
