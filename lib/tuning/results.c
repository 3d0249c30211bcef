/* Reads and rewrites a tuning file, as a GKeyFile.  The only lock is the file's own. */
#include "tuning/results.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "program-cache/file.h"

#define HEADER "clwrap tuning"

/* A writer needs milliseconds.  One that keeps a file for this long has stopped. */
#define LOCK_PATIENCE (3 * G_TIME_SPAN_SECOND)
#define LOCK_INTERVAL (2 * G_TIME_SPAN_MILLISECOND)

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const keys[CLWRAP_N_RESULT_FIELDS] = {
  [CLWRAP_RESULT_NAME] = "Name",           [CLWRAP_RESULT_SOURCE] = "Source",
  [CLWRAP_RESULT_SPACE] = "Space",         [CLWRAP_RESULT_DEVICE] = "Device",
  [CLWRAP_RESULT_DRIVER] = "Driver",       [CLWRAP_RESULT_SIZE_CLASS] = "SizeClass",
  [CLWRAP_RESULT_VALUES] = "Values",       [CLWRAP_RESULT_SIZE] = "Size",
  [CLWRAP_RESULT_SECONDS] = "Seconds",     [CLWRAP_RESULT_DEFAULT_SECONDS] = "DefaultSeconds",
  [CLWRAP_RESULT_PROGRAM] = "Program",     [CLWRAP_RESULT_SEARCH] = "Search",
  [CLWRAP_RESULT_TOLERANCE] = "Tolerance",
};

void
clwrap_result_clear (ClwrapResult *result)
{
  for (int i = 0; i < CLWRAP_N_RESULT_FIELDS; i++)
    g_clear_pointer (&result->fields[i], g_free);
}

double
clwrap_result_get_seconds (const ClwrapResult *result, ClwrapResultField field)
{
  char *end = NULL;
  double seconds = result->fields[field] != NULL ? g_ascii_strtod (result->fields[field], &end) : 0;

  return seconds > 0 && isfinite (seconds) && end != NULL && *end == '\0' ? seconds : 0;
}

void
clwrap_result_set_seconds (ClwrapResult *result, ClwrapResultField field, double seconds)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_free (result->fields[field]);
  result->fields[field] =
      seconds > 0 ? g_strdup (g_ascii_formatd (digits, sizeof digits, "%.6g", seconds)) : NULL;
}

char *
clwrap_results_default_path (const ClwrapCacheSettings *settings)
{
  return settings->dir != NULL ? g_build_filename (settings->dir, "tuning.ini", NULL) : NULL;
}

static gboolean
check_version (GKeyFile *file, GError **error)
{
  g_autofree char *text = g_key_file_get_value (file, HEADER, "Version", NULL);
  guint64 version;

  if (text == NULL
      || !g_ascii_string_to_unsigned (g_strstrip (text), 10, 1, G_MAXUINT, &version, NULL))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "it has no [" HEADER "] with a Version");
  return version <= CLWRAP_RESULTS_VERSION
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                         "it is of version %s, and this release reads version %d", text,
                         CLWRAP_RESULTS_VERSION);
}

/* Files that were joined have a mark where each began. */
static char *
remove_byte_order_marks (const char *text, gsize size)
{
  g_autoptr (GRegex) mark = g_regex_new (
      "^" BYTE_ORDER_MARK, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);

  return g_regex_replace_literal (mark, text, (gssize) size, 0, "", 0, NULL);
}

/* Loads bytes into file and checks its version.  An empty file is valid, and has no results. */
static gboolean
parse (GKeyFile *file, GBytes *bytes, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gsize size = bytes != NULL ? g_bytes_get_size (bytes) : 0;
  const char *data = size > 0 ? g_bytes_get_data (bytes, NULL) : "";
  g_autofree char *text = NULL;

  if (memchr (data, '\0', size) != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "it must be UTF-8 text");
  text = remove_byte_order_marks (data, size);
  if (*g_strchug (text) == '\0')
    {
      g_key_file_set_integer (file, HEADER, "Version", CLWRAP_RESULTS_VERSION);
      return TRUE;
    }
  if (!g_key_file_load_from_data (file, text, strlen (text),
                                  G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS,
                                  &failure))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s", failure->message);
  return check_version (file, error);
}

/* Groups with none of a result's keys are the user's, or a later release's. */
static gboolean
is_result (GKeyFile *file, const char *group)
{
  g_auto (GStrv) names = g_key_file_get_keys (file, group, NULL, NULL);

  for (char **name = names; *name != NULL && !g_str_equal (group, HEADER); name++)
    for (int i = 0; i < CLWRAP_N_RESULT_FIELDS; i++)
      if (g_ascii_strcasecmp (*name, keys[i]) == 0)
        return TRUE;
  return FALSE;
}

static gboolean
read_group (GKeyFile *file, const char *group, ClwrapResult *result, GError **error)
{
  g_auto (GStrv) names = g_key_file_get_keys (file, group, NULL, NULL);
  g_autofree char *shown = g_utf8_make_valid (group, -1);

  for (int i = 0; i < CLWRAP_N_RESULT_FIELDS; i++)
    {
      g_autoptr (GError) failure = NULL;
      char **name = names;

      while (*name != NULL && g_ascii_strcasecmp (*name, keys[i]) != 0)
        name++;
      if (*name == NULL && i <= CLWRAP_RESULT_VALUES && i != CLWRAP_RESULT_DRIVER)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "[%s] has no %s", shown, keys[i]);
      if (*name != NULL)
        result->fields[i] = g_key_file_get_string (file, group, *name, &failure);
      if (failure != NULL)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "[%s]: %s", shown, failure->message);
      if (result->fields[i] != NULL)
        g_strstrip (result->fields[i]);
    }
  return TRUE;
}

/* Returns the results in the order of their groups. */
static GArray *
load (GKeyFile *file, const char *path, GError **error)
{
  g_autoptr (GArray) results = g_array_new (FALSE, TRUE, sizeof (ClwrapResult));
  g_autofree char *shown = g_utf8_make_valid (path, -1);
  g_autoptr (GBytes) bytes = NULL;
  g_auto (GStrv) groups = NULL;
  gboolean good;

  g_array_set_clear_func (results, (GDestroyNotify) clwrap_result_clear);
  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (bytes = clwrap_file_read (path, CLWRAP_MAX_RESULTS_SIZE, NULL, error)) == NULL)
    return NULL;
  good = parse (file, bytes, error);
  groups = g_key_file_get_groups (file, NULL);
  for (char **group = groups; good && *group != NULL; group++)
    if (is_result (file, *group))
      {
        g_array_set_size (results, results->len + 1);
        good = read_group (file, *group, &g_array_index (results, ClwrapResult, results->len - 1),
                           error);
      }
  if (good)
    return g_steal_pointer (&results);
  g_prefix_error (error, "the tuning file %s: ", shown);
  return NULL;
}

GArray *
clwrap_results_read (const char *path, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  return load (file, path, error);
}

static gboolean
matches (const ClwrapResult *result, const ClwrapResult *wanted, const char *driver)
{
  for (int i = 0; i <= CLWRAP_RESULT_SIZE_CLASS; i++)
    if ((i != CLWRAP_RESULT_SOURCE || wanted->fields[i] != NULL)
        && g_strcmp0 (result->fields[i], i == CLWRAP_RESULT_DRIVER ? driver : wanted->fields[i])
               != 0)
      return FALSE;
  return TRUE;
}

const ClwrapResult *
clwrap_results_find (GArray *results, const ClwrapResult *wanted)
{
  const ClwrapResult *for_any_driver = NULL;

  for (guint i = 0; i < results->len; i++)
    {
      const ClwrapResult *result = &g_array_index (results, ClwrapResult, i);

      if (matches (result, wanted, wanted->fields[CLWRAP_RESULT_DRIVER]))
        return result;
      if (for_any_driver == NULL && matches (result, wanted, NULL))
        for_any_driver = result;
    }
  return for_any_driver;
}

/* Opens the file for writing, and makes it if need be.  Returns -1 on failure. */
static int
open_file (const char *path, struct stat *info, GError **error)
{
  int fd;

  if (stat (path, info) == 0 && !S_ISREG (info->st_mode))
    {
      clwrap_file_fail (error, "write", path, "it is not a regular file");
      return -1;
    }
  fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (fd >= 0 && fstat (fd, info) == 0)
    return fd;
  clwrap_file_fail (error, "write", path, NULL);
  if (fd >= 0)
    close (fd);
  return -1;
}

static gboolean
wait_for_lock (int fd, const char *path, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + LOCK_PATIENCE;
  g_autofree char *shown = g_utf8_make_valid (path, -1);

  while (flock (fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno != EWOULDBLOCK && errno != EINTR)
        return clwrap_file_fail (error, "write", path, NULL);
      if (g_get_monotonic_time () > deadline)
        return clwrap_fail (error, CLWRAP_ERROR_BUSY,
                            "cannot write %s: another process keeps it locked", shown);
      g_usleep (LOCK_INTERVAL);
    }
  return TRUE;
}

/* Returns a descriptor that holds the lock, or -1.  The writer before may have replaced the file,
 * and the wait then starts again. */
static int
lock_file (const char *path, struct stat *info, GError **error)
{
  for (int fd; (fd = open_file (path, info, error)) >= 0;)
    {
      gboolean locked = wait_for_lock (fd, path, error);
      struct stat named;

      if (locked && stat (path, &named) == 0 && named.st_dev == info->st_dev
          && named.st_ino == info->st_ino)
        return fd;
      close (fd);
      if (!locked)
        break;
    }
  return -1;
}

gboolean
clwrap_results_prepare (const char *path, GError **error)
{
  g_autofree char *dir = g_path_get_dirname (path);
  struct stat info;
  int fd;

  if (g_mkdir_with_parents (dir, 0700) != 0 || faccessat (AT_FDCWD, dir, W_OK, AT_EACCESS) != 0)
    return clwrap_file_fail (error, "write", path, NULL);
  if ((fd = open_file (path, &info, error)) >= 0)
    close (fd);
  return fd >= 0;
}

/* A new group's name.  It is a digest of what the result is for, so that files can be joined end to
 * end. */
static char *
name_group (GKeyFile *file, const ClwrapResult *result)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  GString *name = g_string_new (NULL);

  for (int i = 0; i <= CLWRAP_RESULT_SIZE_CLASS; i++)
    g_checksum_update (checksum, (const guchar *) result->fields[i],
                       (gssize) strlen (result->fields[i]) + 1);
  g_string_printf (name, "result %.12s", g_checksum_get_string (checksum));
  while (g_key_file_has_group (file, name->str))
    g_string_append_c (name, '+');
  return g_string_free (name, FALSE);
}

/* The group that has a result for the same thing, or a new name. */
static char *
choose_group (GKeyFile *file, GArray *results, const ClwrapResult *result)
{
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);
  guint index = 0;

  for (char **group = groups; *group != NULL; group++)
    if (is_result (file, *group)
        && matches (&g_array_index (results, ClwrapResult, index++), result,
                    result->fields[CLWRAP_RESULT_DRIVER]))
      return g_strdup (*group);
  return name_group (file, result);
}

static void
set_group (GKeyFile *file, const char *group, const ClwrapResult *result)
{
  g_auto (GStrv) names = g_key_file_get_keys (file, group, NULL, NULL);

  for (int i = 0; i < CLWRAP_N_RESULT_FIELDS; i++)
    {
      for (char **name = names; name != NULL && *name != NULL; name++)
        if (g_ascii_strcasecmp (*name, keys[i]) == 0
            && (result->fields[i] == NULL || !g_str_equal (*name, keys[i])))
          g_key_file_remove_key (file, group, *name, NULL);
      if (result->fields[i] != NULL)
        g_key_file_set_string (file, group, keys[i], result->fields[i]);
    }
}

static gboolean
write_locked (const char *path, const ClwrapResult *result, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GArray) results = load (file, path, error);
  g_autofree char *group = NULL;
  g_autofree char *text = NULL;
  gsize size;

  if (results == NULL)
    return FALSE;
  group = choose_group (file, results, result);
  set_group (file, group, result);
  text = g_key_file_to_data (file, &size, NULL);
  return size <= CLWRAP_MAX_RESULTS_SIZE
             ? clwrap_file_replace (path, text, size, 0666, error)
             : clwrap_file_fail (error, "write", path, g_strerror (EFBIG));
}

gboolean
clwrap_results_write (const char *path, const ClwrapResult *result, GError **error)
{
  struct stat info;
  int fd = lock_file (path, &info, error);
  gboolean written = fd >= 0 && write_locked (path, result, error);

  if (fd >= 0)
    close (fd);
  return written;
}

gboolean
clwrap_results_remove (const char *path, GError **error)
{
  g_autofree char *target = realpath (path, NULL); /* not just a link to it */
  gboolean removed;
  struct stat info;
  int fd;

  if (target == NULL)
    return TRUE;
  if ((fd = lock_file (path, &info, error)) < 0)
    return FALSE;
  removed = unlink (target) == 0 || clwrap_file_fail (error, "remove", path, NULL);
  close (fd);
  return removed;
}

/* No writer is at work while this has the lock. */
gboolean
clwrap_results_remove_leftovers (const char *path, guint *n_removed, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *target = g_path_get_basename (path);
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);
  gboolean removed = TRUE;
  struct stat info;
  int fd = -1;

  *n_removed = 0;
  for (const char *name; removed && dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (clwrap_file_is_temporary_for (name, target))
      {
        g_autofree char *leftover = g_build_filename (parent, name, NULL);

        if (fd < 0 && (fd = lock_file (path, &info, error)) < 0)
          return FALSE;
        if (unlink (leftover) == 0)
          ++*n_removed;
        else
          removed = errno == ENOENT || clwrap_file_fail (error, "remove", leftover, NULL);
      }
  if (fd >= 0)
    close (fd);
  return removed;
}
