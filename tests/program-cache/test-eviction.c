/* What leaves the cache, and when.  Nothing here needs a device. */
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program-cache/entries.h"

static void
set_age (const char *path, gint64 seconds)
{
  struct timespec then = { .tv_sec = (time_t) (g_get_real_time () / G_USEC_PER_SEC - seconds) };

  g_assert_no_errno (utimensat (AT_FDCWD, path, (struct timespec[]){ then, then }, 0));
}

static void
test_only_own_files_are_removed (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (2 * BLOCK);
  g_autofree char *almost = g_strdup_printf ("programs/%064x.program.backup", 1);
  const char *const names[] = { "thesis.tex", "programs/mine.program", almost };
  g_autofree char *thesis = support_write_file (cache.dir, names[0], "text", -1);
  g_autofree char *top_tag = g_build_filename (cache.dir, "CACHEDIR.TAG", NULL);
  g_autofree char *inner_tag = g_build_filename (cache.dir, "programs", "CACHEDIR.TAG", NULL);
  g_autofree char *link = path_of (&cache, 99);
  g_autoptr (GError) error = NULL;
  ClwrapPruned pruned;

  assert_ok (put_entry (&cache, 0, 100, 0, &error));
  g_assert_false (g_file_test (top_tag, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (inner_tag, G_FILE_TEST_EXISTS));
  for (gsize i = 1; i < G_N_ELEMENTS (names); i++)
    g_free (support_write_file (cache.dir, names[i], "text", -1));
  g_assert_no_errno (symlink (thesis, link));
  for (guint i = 1; i < 9; i++)
    assert_ok (put_entry (&cache, i, 100, 0, &error));
  assert_ok (clwrap_store_prune (&cache, 0, NULL, &pruned, &error));

  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 0);
  g_assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_build_filename (cache.dir, names[i], NULL);

      g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
    }
}

static void
test_least_recently_used_goes_first (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (8 * BLOCK);
  g_autofree char *oldest = key_of (0);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 8; i++)
    {
      g_autofree char *path = path_of (&cache, i);

      assert_ok (put_entry (&cache, i, 100, 0, &error));
      set_age (path, 100 - i);
    }
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 8);
  g_assert_true (clwrap_store_touch (&cache, oldest));
  assert_ok (put_entry (&cache, 8, 100, 0, &error));
  for (guint i = 0; i <= 8; i++)
    g_assert_cmpint (get_entry (&cache, i, NULL), ==, i != 1 && i != 2);

  assert_fails (put_entry (&cache, 9, 8 * BLOCK, 0, &error), CLWRAP_ERROR_LIMIT, "*does not fit*");
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 7);
  assert_ok (put_entry (&cache, 9, 7 * BLOCK, 0, &error));
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 1);
  assert_ok (get_entry (&cache, 9, &error));
}

static void
test_leftovers_are_swept (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (1 << 20);
  g_autofree char *dead_name = g_strdup_printf ("programs/%064x.program.A1B2C3", 1);
  g_autofree char *live_name = g_strdup_printf ("programs/%064x.seen.D4E5F6", 2);
  g_autofree char *dead = support_write_file (cache.dir, dead_name, "half", -1);
  g_autofree char *live = support_write_file (cache.dir, live_name, "half", -1);
  g_autoptr (GError) error = NULL;

  set_age (dead, 3600);
  assert_ok (put_entry (&cache, 3, 100, 0, &error));
  g_assert_false (g_file_test (dead, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (live, G_FILE_TEST_EXISTS));
}

/* How often the watched directory itself has been opened since the last call. */
static guint
count_listings (int watcher)
{
  _Alignas(struct inotify_event) char buffer[4096];
  guint count = 0;

  for (gssize size; (size = read (watcher, buffer, sizeof buffer)) > 0;)
    for (const char *p = buffer; p < buffer + size;)
      {
        const struct inotify_event *event = (gconstpointer) p;

        count += event->len == 0;
        p += sizeof *event + event->len;
      }
  return count;
}

static void
test_filling_rarely_lists (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (800 * BLOCK);
  g_autofree char *dir = clwrap_store_get_dir (&cache);
  g_autoptr (GError) error = NULL;
  int watcher = inotify_init1 (IN_NONBLOCK);
  guint listings = 0;

  assert_ok (put_entry (&cache, 0, 100, 0, &error));
  g_assert_no_errno (inotify_add_watch (watcher, dir, IN_OPEN));
  for (guint i = 1; i < 1600; i++)
    {
      assert_ok (put_entry (&cache, i, 100, 0, &error));
      assert_ok (get_entry (&cache, i, &error));
      listings += count_listings (watcher);
      if (i < 800)
        g_assert_cmpuint (listings, ==, 0);
    }
  /* Each listing makes room for an eighth of the cap. */
  g_assert_cmpuint (listings, ==, 8);
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), <=, 800);
  close (watcher);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/eviction/only-own-files-are-removed", test_only_own_files_are_removed);
  g_test_add_func ("/eviction/least-recently-used-goes-first", test_least_recently_used_goes_first);
  g_test_add_func ("/eviction/leftovers-are-swept", test_leftovers_are_swept);
  g_test_add_func ("/eviction/filling-rarely-lists", test_filling_rarely_lists);
  return support_run ();
}
