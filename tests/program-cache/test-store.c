/* Reading and writing the cache directory.  Nothing here needs a device. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program-cache/entries.h"

static void
test_directory_is_private_and_tagged (void)
{
  g_autofree char *parent = support_make_dir ();
  g_auto (ClwrapCacheSettings)
      cache = { CLWRAP_CACHE_ON, g_build_filename (parent, "new", "é中", NULL), 1 << 20 };
  g_autofree char *dir = clwrap_store_get_dir (&cache);
  g_autofree char *tag_path = g_build_filename (cache.dir, "CACHEDIR.TAG", NULL);
  g_autofree char *path = path_of (&cache, 1);
  g_autofree char *tag = NULL;
  g_autoptr (GError) error = NULL;
  struct stat info;

  assert_fails (get_entry (&cache, 1, &error), CLWRAP_ERROR_NOT_FOUND, "*");
  assert_ok (put_entry (&cache, 1, 100, 7, &error));
  assert_ok (get_entry (&cache, 1, &error));
  assert_ok (g_file_get_contents (tag_path, &tag, NULL, &error));
  assert_matches (tag, "Signature: 8a477f597d28d172789f06886806bc55\n*");
  g_assert_no_errno (stat (cache.dir, &info));
  g_assert_cmpuint (info.st_mode & 0777, ==, 0700);

  g_assert_no_errno (chmod (path, 0660));
  assert_fails (get_entry (&cache, 1, &error), CLWRAP_ERROR_FILE,
                "cannot trust *.program: other users*");
  assert_ok (put_entry (&cache, 1, 100, 7, &error));
  assert_ok (get_entry (&cache, 1, &error));
  g_assert_no_errno (chmod (dir, 0777));
  assert_fails (get_entry (&cache, 1, &error), CLWRAP_ERROR_FILE,
                "cannot trust */programs: other users*");
  assert_fails (put_entry (&cache, 2, 100, 7, &error), CLWRAP_ERROR_FILE, "cannot trust*");
}

static void
test_trouble_is_an_error (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (1 << 20);
  g_autofree char *fifo = path_of (&cache, 2);
  g_autofree char *ledger = g_build_filename (cache.dir, "programs", "clwrap-ledger", NULL);
  g_autoptr (GError) error = NULL;
  struct rlimit limit;
  gboolean written;

  assert_ok (put_entry (&cache, 1, 100, 0, &error));
  g_assert_no_errno (mkfifo (fifo, 0600));
  assert_fails (get_entry (&cache, 2, &error), CLWRAP_ERROR_FILE, "*not a regular file");
  g_assert_no_errno (unlink (ledger));
  g_assert_no_errno (mkfifo (ledger, 0600));
  assert_ok (put_entry (&cache, 2, 100, 0, &error));
  assert_ok (get_entry (&cache, 2, &error));

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 1000, limit.rlim_max }));
  written = put_entry (&cache, 3, 2000, 0, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
  assert_fails (written, CLWRAP_ERROR_FILE, "cannot write*");

  cache.mode = CLWRAP_CACHE_READ_ONLY;
  assert_fails (put_entry (&cache, 3, 100, 0, &error), CLWRAP_ERROR_UNSUPPORTED, "*read-only");
  assert_ok (get_entry (&cache, 1, &error));
}

#define N_CONTESTED 4

static G_NORETURN void
write_until_killed (const ClwrapCacheSettings *cache, guint32 seed, int ready)
{
  GRand *rand = g_rand_new_with_seed (seed);

  close (ready);
  for (;;)
    put_entry (cache, g_rand_int (rand) % N_CONTESTED, (gsize) g_rand_int_range (rand, 1, 300000),
               (guint8) g_rand_int (rand), NULL);
}

/* The cap is small, so that the writer is also killed while it evicts. */
static void
test_killed_writer_leaves_no_bad_entry (void)
{
  g_auto (ClwrapCacheSettings) cache = fresh_cache (600000);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GError) error = NULL;
  guint found = 0;

  assert_ok (put_entry (&cache, 0, 100, 0, &error));
  for (guint32 round = 0; round < 200; round++)
    {
      int ready[2];
      pid_t pid;

      g_assert_no_errno (pipe (ready));
      g_assert_no_errno (pid = fork ());
      if (pid == 0)
        write_until_killed (&cache, round, ready[1]);
      close (ready[1]);
      g_assert_cmpint (read (ready[0], &(char){ 0 }, 1), ==, 0);
      close (ready[0]);
      g_usleep ((gulong) g_rand_int_range (rand, 0, 8000));
      kill (pid, SIGKILL);
      g_assert_cmpint (support_wait (pid), ==, SIGKILL);

      for (guint i = 0; i < N_CONTESTED; i++)
        if (get_entry (&cache, i, &error))
          found++;
        else
          assert_fails (FALSE, CLWRAP_ERROR_NOT_FOUND, "*");
    }
  g_assert_cmpuint (found, >, 0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/store/directory-is-private-and-tagged", test_directory_is_private_and_tagged);
  g_test_add_func ("/store/trouble-is-an-error", test_trouble_is_an_error);
  g_test_add_func ("/store/killed-writer-leaves-no-bad-entry",
                   test_killed_writer_leaves_no_bad_entry);
  return support_run ();
}
