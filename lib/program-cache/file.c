/* Reads and replaces files whose kind and size are not known beforehand. */
#include "program-cache/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

gboolean
clwrap_file_fail (GError **error, const char *verb, const char *path, const char *reason)
{
  const char *why = reason != NULL ? reason : g_strerror (errno);
  g_autofree char *name = g_utf8_make_valid (path, -1);

  return clwrap_fail (error, CLWRAP_ERROR_FILE, "cannot %s %s: %s", verb, name, why);
}

static GBytes *
read_all (int fd, const char *path, gsize size, GError **error)
{
  g_autofree char *data = g_try_malloc (size + 1);
  gsize done = 0;

  while (data != NULL && done < size)
    {
      gssize count = read (fd, data + done, size - done);

      if (count == 0)
        break;
      if (count > 0)
        done += (gsize) count;
      else if (errno != EINTR)
        {
          clwrap_file_fail (error, "read", path, NULL);
          return NULL;
        }
    }
  if (data != NULL)
    return g_bytes_new_take (g_steal_pointer (&data), done);
  clwrap_set_error (error, CLWRAP_ERROR_NO_MEMORY, "no room for a file of %zu bytes", size);
  return NULL;
}

static gboolean
check_file (const char *path, int status, const struct stat *info, gsize limit, GError **error)
{
  g_autofree char *name = NULL;

  if (status != 0)
    return clwrap_file_fail (error, "read", path, NULL);
  if (!S_ISREG (info->st_mode))
    return clwrap_file_fail (error, "read", path,
                             S_ISDIR (info->st_mode) ? "it is a directory"
                                                     : "it is not a regular file");
  if ((guint64) info->st_size <= limit)
    return TRUE;
  name = g_utf8_make_valid (path, -1);
  return clwrap_fail (error, CLWRAP_ERROR_LIMIT, "%s is larger than the limit of %zu MiB", name,
                      limit >> 20);
}

GBytes *
clwrap_file_read (const char *path, gsize limit, struct stat *info, GError **error)
{
  struct stat own_info = { 0 };
  GBytes *bytes = NULL;
  int fd;

  /* Opening a device can set it going, so look first; and look again at what was opened. */
  info = info != NULL ? info : &own_info;
  if (!check_file (path, stat (path, info), info, limit, error))
    return NULL;
  fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (check_file (path, fd >= 0 ? fstat (fd, info) : -1, info, limit, error))
    bytes = read_all (fd, path, (gsize) info->st_size, error);
  if (fd >= 0)
    close (fd);
  return bytes;
}

gboolean
clwrap_file_replace (const char *path, const char *contents, gsize size, mode_t mode,
                     GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  g_autoptr (GError) failure = NULL;
  struct rlimit limit;
  struct stat info;
  gboolean existed = stat (path, &info) == 0;

  if (existed && !S_ISREG (info.st_mode))
    return clwrap_file_fail (error, "write", path, "it is not a regular file");
  /* Writing past the process's limit raises a signal that ends it. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    return clwrap_file_fail (error, "write", path, g_strerror (EFBIG));
  if (existed)
    mode = info.st_mode & 0777;
  if (!g_file_set_contents_full (target != NULL ? target : path, contents, (gssize) size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 (int) mode, &failure))
    return clwrap_file_fail (error, "write", path, failure->message);
  /* Before 2.84.2, GLib takes the umask off the mode.  The group's bits are only for that group. */
  if (existed && chown (path, (uid_t) -1, info.st_gid) == 0)
    chmod (path, mode);
  return TRUE;
}

/* As g_file_set_contents() names the file that it will rename. */
gboolean
clwrap_file_is_temporary_for (const char *name, const char *target)
{
  if (!g_str_has_prefix (name, target))
    return FALSE;
  name += strlen (target);
  return *name == '.' && strlen (name) == 7 && strspn (name + 1, G_CSET_A_2_Z G_CSET_DIGITS) == 6;
}
