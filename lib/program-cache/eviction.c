/* Lists and removes the cache's own files, and no others.  It takes no lock.
 *
 * Listing the directory at each write would make filling it quadratic.  So writers keep a ledger: a
 * file that grows by one byte for each block that they write.  Appending needs no lock, and the
 * ledger's length is an upper bound on the cache's size.  The directory is listed only when that
 * bound passes the cap, or after a day, and then pruned well below the cap. */
#include "program-cache/eviction.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "program-cache/file.h"

#define BLOCK 4096
#define LEDGER_MAGIC "clwrapL1"
#define LIST_INTERVAL G_TIME_SPAN_DAY
#define LONGEST_WRITE (10 * G_TIME_SPAN_MINUTE)

typedef struct
{
  char magic[8];
  gint64 listed; /* microseconds since 1970, little-endian */
} LedgerHeader;

guint64
clwrap_store_rounded_size (guint64 size)
{
  return (size + BLOCK - 1) / BLOCK * BLOCK;
}

static void
file_clear (gpointer data)
{
  g_free (((ClwrapStoreFile *) data)->name);
}

static gint
compare_use (gconstpointer a, gconstpointer b)
{
  const ClwrapStoreFile *x = a, *y = b;

  return x->used != y->used ? (x->used < y->used ? -1 : 1) : strcmp (x->name, y->name);
}

GArray *
clwrap_store_list (const ClwrapCacheSettings *settings, GError **error)
{
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (ClwrapStoreFile));
  g_autofree char *path = clwrap_store_get_dir (settings);
  DIR *dir = opendir (path);

  if (dir == NULL)
    return errno == ENOENT || clwrap_file_fail (error, "list", path, NULL)
               ? g_steal_pointer (&files)
               : NULL;
  g_array_set_clear_func (files, file_clear);
  for (const struct dirent *item; (item = readdir (dir)) != NULL;)
    {
      int kind = clwrap_store_kind_of (item->d_name);
      struct stat info;

      if (kind >= 0 && fstatat (dirfd (dir), item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0
          && S_ISREG (info.st_mode))
        {
          gint64 seconds = CLAMP ((gint64) info.st_mtim.tv_sec, 0, G_MAXINT64 / 1000000000 - 1);
          ClwrapStoreFile file = { g_strdup (item->d_name), (ClwrapStoreKind) kind,
                                   (guint64) info.st_size,
                                   seconds * 1000000000 + info.st_mtim.tv_nsec };

          g_array_append_val (files, file);
        }
    }
  closedir (dir);
  g_array_sort (files, compare_use);
  return g_steal_pointer (&files);
}

/* Returns -1 if something else has the ledger's name. */
static int
open_ledger (const ClwrapCacheSettings *settings)
{
  g_autofree char *dir = clwrap_store_get_dir (settings);
  g_autofree char *path = g_build_filename (dir, "clwrap-ledger", NULL);
  int fd = open (path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  struct stat info;

  if (fd < 0 || (fstat (fd, &info) == 0 && S_ISREG (info.st_mode)))
    return fd;
  close (fd);
  return -1;
}

/* Appends to the ledger.  Returns its new length, or G_MAXUINT64 on failure. */
static guint64
append (int ledger, gconstpointer data, gsize size)
{
  struct rlimit limit;
  struct stat info;

  /* Writing past the limit raises a signal that ends the process. */
  if (fstat (ledger, &info) != 0 || getrlimit (RLIMIT_FSIZE, &limit) != 0
      || (guint64) info.st_size + size > limit.rlim_cur
      || write (ledger, data, size) != (gssize) size || fstat (ledger, &info) != 0)
    return G_MAXUINT64;
  return (guint64) info.st_size;
}

static guint64
add_to_ledger (int ledger, guint64 size)
{
  gsize blocks = (gsize) (clwrap_store_rounded_size (size) / BLOCK);
  g_autofree char *zeros = g_try_malloc0 (blocks + 1);

  return zeros != NULL ? append (ledger, zeros, blocks) : G_MAXUINT64;
}

static gboolean
remove_file (const char *dir, const ClwrapStoreFile *file, ClwrapPruned *pruned, GError **error)
{
  g_autofree char *path = g_build_filename (dir, file->name, NULL);

  if (unlink (path) != 0)
    return errno == ENOENT || clwrap_file_fail (error, "remove", path, NULL);
  pruned->programs += file->kind == CLWRAP_STORE_PROGRAM;
  pruned->bytes += file->size;
  return TRUE;
}

static gboolean
prune_files (const ClwrapCacheSettings *settings, guint64 target, const char *keep, guint64 *total,
             ClwrapPruned *pruned, GError **error)
{
  g_autoptr (GArray) files = clwrap_store_list (settings, error);
  g_autofree char *dir = clwrap_store_get_dir (settings);
  gint64 now = g_get_real_time ();
  gboolean ok = TRUE;

  if (files == NULL)
    return FALSE;
  for (guint i = 0; i < files->len; i++)
    *total += clwrap_store_rounded_size (g_array_index (files, ClwrapStoreFile, i).size);

  /* Abandoned temporary files go first, so that no entry is evicted to make room for them. */
  for (int temporaries = TRUE; temporaries >= FALSE; temporaries--)
    for (guint i = 0; i < files->len; i++)
      {
        const ClwrapStoreFile *file = &g_array_index (files, ClwrapStoreFile, i);
        gboolean due = temporaries ? now - file->used / 1000 > LONGEST_WRITE : *total > target;

        if ((file->kind == CLWRAP_STORE_TEMPORARY) != temporaries || !(due || target == 0)
            || g_strcmp0 (file->name, keep) == 0)
          continue;
        if (remove_file (dir, file, pruned, ok ? error : NULL))
          *total -= clwrap_store_rounded_size (file->size);
        else
          ok = FALSE;
      }
  return ok;
}

gboolean
clwrap_store_prune (const ClwrapCacheSettings *settings, guint64 target, const char *keep,
                    ClwrapPruned *pruned, GError **error)
{
  LedgerHeader header = { .listed = GINT64_TO_LE (g_get_real_time ()) };
  int ledger = open_ledger (settings);
  guint64 total = 0;
  gboolean ok;

  /* The ledger starts again before the listing, so that a file written meanwhile is counted twice
   * rather than not at all. */
  memcpy (header.magic, LEDGER_MAGIC, sizeof header.magic);
  if (ledger >= 0 && ftruncate (ledger, 0) == 0)
    append (ledger, &header, sizeof header);
  *pruned = (ClwrapPruned){ 0 };
  ok = prune_files (settings, target, keep, &total, pruned, error);
  if (ledger >= 0)
    {
      add_to_ledger (ledger, total);
      close (ledger);
    }
  return ok;
}

static gboolean
is_pruning_due (int ledger, guint64 size, guint64 max_size)
{
  guint64 length = add_to_ledger (ledger, size);
  gint64 now = g_get_real_time ();
  LedgerHeader header;

  return pread (ledger, &header, sizeof header, 0) != sizeof header
         || memcmp (header.magic, LEDGER_MAGIC, sizeof header.magic) != 0
         || GINT64_FROM_LE (header.listed) < now - LIST_INTERVAL
         || GINT64_FROM_LE (header.listed) > now + LIST_INTERVAL
         || length - sizeof header > max_size / BLOCK;
}

void
clwrap_store_account (const ClwrapCacheSettings *settings, guint64 size, const char *name)
{
  int ledger = open_ledger (settings);
  gboolean due = ledger < 0 || is_pruning_due (ledger, size, settings->max_size);
  ClwrapPruned pruned;

  if (ledger >= 0)
    close (ledger);
  if (due)
    clwrap_store_prune (settings, settings->max_size - settings->max_size / 8, name, &pruned, NULL);
}
