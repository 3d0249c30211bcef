/* Reads and writes entries in the cache directory, and checks who else could.  It takes no lock. */
#include "program-cache/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "program-cache/eviction.h"
#include "program-cache/file.h"

#define TAG_TEXT                                  \
  "Signature: 8a477f597d28d172789f06886806bc55\n" \
  "# clwrap keeps compiled kernels here.  They are made again if they are removed.\n"

const char *
clwrap_store_why_unusable (const ClwrapCacheSettings *settings, gboolean writing)
{
  if (settings->mode == CLWRAP_CACHE_OFF)
    return "the cache is off";
  if (settings->dir == NULL)
    return "there is no cache directory; set HOME or CLWRAP_CACHE_DIR";
  return writing && settings->mode != CLWRAP_CACHE_ON ? "the cache is read-only" : NULL;
}

/* Refuses a file or a directory that others can change: a binary is code that this process runs. */
static gboolean
check_private (const char *path, const struct stat *info, GError **error)
{
  if (info->st_uid != geteuid () && info->st_uid != 0)
    return clwrap_file_fail (error, "trust", path, "it belongs to another user");
  if (info->st_mode & (S_IWGRP | S_IWOTH))
    return clwrap_file_fail (error, "trust", path, "other users can write to it");
  return TRUE;
}

gboolean
clwrap_store_read (const ClwrapCacheSettings *settings, ClwrapStoreKind kind, const char *key,
                   ClwrapEntry *entry, GError **error)
{
  g_autofree char *dir = clwrap_store_get_dir (settings);
  g_autofree char *path = clwrap_store_get_path (settings, kind, key);
  g_autoptr (GBytes) bytes = NULL;
  struct stat info;

  if (stat (dir, &info) == 0 && !check_private (dir, &info, error))
    return FALSE;
  if (lstat (path, &info) != 0 && errno == ENOENT)
    return clwrap_fail (error, CLWRAP_ERROR_NOT_FOUND, "there is no entry");
  return (bytes = clwrap_file_read (path, CLWRAP_CACHE_MAX_ENTRY_SIZE, &info, error)) != NULL
         && check_private (path, &info, error) && clwrap_entry_decode (bytes, key, entry, error);
}

gboolean
clwrap_store_touch (const ClwrapCacheSettings *settings, const char *key)
{
  g_autofree char *path = clwrap_store_get_path (settings, CLWRAP_STORE_PROGRAM, key);

  return (settings->mode == CLWRAP_CACHE_ON
          && utimensat (AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) == 0)
         || access (path, F_OK) == 0;
}

static gboolean
write_file (const char *path, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (GError) failure = NULL;
  struct rlimit limit;

  /* Writing past this limit raises a signal that ends the process. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    return clwrap_file_fail (error, "write", path, g_strerror (EFBIG));
  return g_file_set_contents_full (
             path, data, (gssize) size,
             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, &failure)
         || clwrap_fail (error, CLWRAP_ERROR_FILE, "%s", failure->message);
}

/* The tag makes backups skip a directory, so it never goes into one that holds the user's files. */
static void
write_tag (const char *top, const char *dir)
{
  g_autoptr (GDir) listing = g_dir_open (top, 0, NULL);
  g_autofree char *path = NULL;
  const char *name = NULL;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL
         && g_str_equal (name, "programs"))
    continue;
  path = g_build_filename (listing != NULL && name == NULL ? top : dir, "CACHEDIR.TAG", NULL);
  write_file (path, TAG_TEXT, strlen (TAG_TEXT), NULL);
}

gboolean
clwrap_store_prepare (const ClwrapCacheSettings *settings, GError **error)
{
  const char *unusable = clwrap_store_why_unusable (settings, TRUE);
  g_autofree char *dir = NULL;
  struct stat info;

  if (unusable != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s", unusable);
  dir = clwrap_store_get_dir (settings);
  if (stat (dir, &info) != 0)
    {
      if (g_mkdir_with_parents (settings->dir, 0700) != 0)
        return clwrap_file_fail (error, "make", settings->dir, NULL);
      if (mkdir (dir, 0700) == 0)
        write_tag (settings->dir, dir);
      else if (errno != EEXIST)
        return clwrap_file_fail (error, "make", dir, NULL);
    }
  if (stat (dir, &info) != 0 || faccessat (AT_FDCWD, dir, W_OK | X_OK, AT_EACCESS) != 0)
    return clwrap_file_fail (error, "write to", dir, NULL);
  return check_private (dir, &info, error);
}

gboolean
clwrap_store_write (const ClwrapCacheSettings *settings, ClwrapStoreKind kind, const char *key,
                    const ClwrapEntry *entry, GError **error)
{
  g_autoptr (GBytes) bytes = clwrap_entry_encode (entry, key);
  g_autofree char *path = NULL;
  gsize size = g_bytes_get_size (bytes);
  struct stat info;
  gboolean written;

  if (!clwrap_store_prepare (settings, error))
    return FALSE;
  if (size > CLWRAP_CACHE_MAX_ENTRY_SIZE || clwrap_store_rounded_size (size) > settings->max_size)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "an entry of %zu bytes does not fit in a cache of %" G_GUINT64_FORMAT, size,
                        MIN (settings->max_size, CLWRAP_CACHE_MAX_ENTRY_SIZE));
  path = clwrap_store_get_path (settings, kind, key);
  /* Replacing a file waits for the disk, and a note is not worth that.  From 2.84.2 on GLib also
   * keeps the old file's mode, which may be why that was not trusted. */
  if (kind != CLWRAP_STORE_PROGRAM
      || (stat (path, &info) == 0 && !check_private (path, &info, NULL)))
    clwrap_store_remove (settings, kind, key);
  written = write_file (path, g_bytes_get_data (bytes, NULL), size, error);
  clwrap_store_account (settings, written ? size : 0, strrchr (path, '/') + 1);
  return written;
}

void
clwrap_store_remove (const ClwrapCacheSettings *settings, ClwrapStoreKind kind, const char *key)
{
  g_autofree char *path = clwrap_store_get_path (settings, kind, key);

  if (settings->mode == CLWRAP_CACHE_ON)
    unlink (path);
}
