/* The cache's keys, entries and directory.  Nothing here needs a device. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/build.h"
#include "support/programs.h"

#define BLOCK 4096

static ClwrapCacheSettings
fresh_cache (guint64 max_size)
{
  return (ClwrapCacheSettings){ CLWRAP_CACHE_ON, support_make_dir (), max_size };
}

static char *
key_of (guint number)
{
  return g_strdup_printf ("%064x", number);
}

static char *
path_of (const ClwrapCacheSettings *cache, guint number)
{
  g_autofree char *key = key_of (number);

  return clwrap_store_get_path (cache, CLWRAP_STORE_PROGRAM, key);
}

/* Every byte of the binary is fill, and so is the one byte of the details. */
static gboolean
put (const ClwrapCacheSettings *cache, guint number, gsize size, guint8 fill, GError **error)
{
  g_autofree char *key = key_of (number);
  g_auto (ClwrapEntry) entry = { 0, NULL, g_bytes_new (&fill, 1),
                                 g_bytes_new_take (memset (g_malloc (size), fill, size), size) };

  return clwrap_store_write (cache, CLWRAP_STORE_PROGRAM, key, &entry, error);
}

static gboolean
get (const ClwrapCacheSettings *cache, guint number, GError **error)
{
  g_autofree char *key = key_of (number);
  g_auto (ClwrapEntry) entry = { 0 };
  const guint8 *binary;
  gsize size;

  if (!clwrap_store_read (cache, CLWRAP_STORE_PROGRAM, key, &entry, error))
    return FALSE;
  binary = g_bytes_get_data (entry.binary, &size);
  g_assert_cmpuint (*(const guint8 *) g_bytes_get_data (entry.details, NULL), ==, binary[0]);
  g_assert_cmpint (memcmp (binary, binary + 1, size - 1), ==, 0);
  return TRUE;
}

static void
set_age (const char *path, gint64 seconds)
{
  struct timespec then = { .tv_sec = (time_t) (g_get_real_time () / G_USEC_PER_SEC - seconds) };

  g_assert_no_errno (utimensat (AT_FDCWD, path, (struct timespec[]){ then, then }, 0));
}

static GVariant *
fields (const char *text)
{
  return g_variant_parse (G_VARIANT_TYPE (CLWRAP_CACHE_FIELDS), text, NULL, NULL, NULL);
}

static void
test_fields_cannot_run_together (void)
{
  static const char *const lists[] = {
    "[]", "[('', '')]", "[('ab', 'c')]", "[('a', 'bc')]", "[('abc', '')]", "[('a', 'b'), ('c', '')]"
  };
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (lists); i++)
    {
      g_autoptr (GVariant) list = fields (lists[i / 2]);

      g_assert_cmpint (g_hash_table_add (keys, clwrap_cache_key_new (list)), ==, i % 2 == 0);
    }
}

static void
test_changes_are_named (void)
{
  g_autoptr (GVariant) before =
      fields ("[('a.h', '#1'), ('b.h', '#2'), ('c.h', '#3'), ('driver', '1.0')]");
  g_autoptr (GVariant) now =
      fields ("[('a.h', '#1'), ('b.h', '#9'), ('d.h', '#4'), ('driver', '1.1')]");
  g_autofree char *changes = clwrap_cache_explain (before, now);

  g_assert_cmpstr (
      changes, ==,
      "b.h changed; d.h is new; driver changed from '1.0' to '1.1'; c.h is no longer used");
  g_assert_null (clwrap_cache_explain (now, now));
}

static void
assert_refused (const guint8 *data, gsize size, const char *key, const char *pattern)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autoptr (GError) error = NULL;
  ClwrapEntry entry = { 0 };

  assert_fails (clwrap_entry_decode (bytes, key, &entry, &error), CLWRAP_ERROR_INVALID, pattern);
}

static void
test_any_damage_is_noticed (void)
{
  g_auto (ClwrapEntry) entry = { CLWRAP_ENTRY_EARLY, g_strdup ("é.cl"), g_bytes_new ("details", 7),
                                 g_bytes_new ("bin\0ary", 7) };
  g_auto (ClwrapEntry) copy = { 0 };
  g_autofree char *key = key_of (1);
  g_autofree char *other_key = key_of (2);
  g_autoptr (GBytes) bytes = clwrap_entry_encode (&entry, key);
  g_autoptr (GError) error = NULL;
  gsize size = g_bytes_get_size (bytes);
  g_autofree guint8 *data = memcpy (g_malloc0 (size + 1), g_bytes_get_data (bytes, NULL), size);

  assert_ok (clwrap_entry_decode (bytes, key, &copy, &error));
  g_assert_cmpuint (copy.flags, ==, CLWRAP_ENTRY_EARLY);
  g_assert_cmpstr (copy.label, ==, "é.cl");
  g_assert_true (g_bytes_equal (copy.details, entry.details)
                 && g_bytes_equal (copy.binary, entry.binary));

  assert_refused (data, size, other_key, "*another key");
  assert_refused (data, size + 1, key, "*too long");
  for (gsize length = 0; length < size; length++)
    assert_refused (data, length, key, length == 0 ? "*empty" : "*cut short");
  for (gsize bit = 0; bit < 8 * size; bit++)
    {
      data[bit / 8] ^= (guint8) (1 << bit % 8);
      assert_refused (data, size, key, bit / 32 == 2 ? "*another format" : "*");
      data[bit / 8] ^= (guint8) (1 << bit % 8);
    }
}

static void
test_a_later_format_is_no_damage (void)
{
  g_autofree char *key = g_strnfill (CLWRAP_CACHE_KEY_LENGTH, 'a');
  g_autoptr (GBytes) bytes = clwrap_entry_encode (&(ClwrapEntry){ .flags = 1 << 30 }, key);
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_entry_decode (bytes, key, &entry, &error), CLWRAP_ERROR_UNSUPPORTED,
                "a later release made it");
}

/* Every release must read this file, and write it the same.  Its binary is a word, not code. */
static void
test_format_1_is_read (void)
{
  static const char key[] = "0c173be6a3af713d1b476c0e700dd806d2de708825a92e89e3d56b6c27ad8aa0";
  g_auto (ClwrapCacheSettings) cache = fresh_cache (1 << 20);
  g_autofree char *path = support_data_path ("program/format-1.program");
  g_autofree char *name = g_strdup_printf ("programs/%s.program", key);
  g_autoptr (GVariant) list = fields ("[('the source', '#1'), ('the device', 'Abacus')]");
  g_autofree char *made_key = clwrap_cache_key_new (list);
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GVariant) details = NULL;
  g_autoptr (GVariant) packed = NULL;
  g_autoptr (GPtrArray) signatures = NULL;
  g_autoptr (GBytes) binary = g_bytes_new_static ("binary", 6);
  g_autoptr (GBytes) again = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *bytes = NULL;
  const ClwrapSignature *saxpy;
  const char *log;
  gsize size;

  g_assert_cmpstr (made_key, ==, key);
  assert_ok (g_file_get_contents (path, &bytes, &size, &error));
  g_free (support_write_file (cache.dir, name, bytes, (gssize) size));
  assert_ok (clwrap_store_read (&cache, CLWRAP_STORE_PROGRAM, key, &entry, &error));
  g_assert_cmpuint (entry.flags, ==, CLWRAP_ENTRY_EARLY);
  g_assert_cmpstr (entry.label, ==, "saxpy.cl\nAbacus");
  g_assert_true (g_bytes_equal (entry.binary, binary));
  again = clwrap_entry_encode (&entry, key);
  g_assert_cmpuint (g_bytes_get_size (again), ==, size);
  g_assert_cmpint (memcmp (g_bytes_get_data (again, NULL), bytes, size), ==, 0);

  details = clwrap_entry_get_details (&entry, CLWRAP_BUILD_DETAILS);
  g_variant_get (details, "(&s@*)", &log, &packed);
  g_assert_cmpstr (log, ==, "a warning");
  signatures = clwrap_signatures_unpack (packed, "saxpy.cl");
  g_assert_cmpuint (signatures->len, ==, 1);
  saxpy = signatures->pdata[0];
  g_assert_cmpstr (saxpy->text, ==, "saxpy (float a, global const float *x, global float *y)");
  g_assert_false (saxpy->sees_grid);
  for (guint i = 0; i < 3; i++)
    {
      g_assert_cmpint (saxpy->params[i].kind, ==,
                       i == 0 ? CLWRAP_PARAM_VALUE : CLWRAP_PARAM_GLOBAL);
      g_assert_cmphex (saxpy->params[i].type, ==, CLWRAP_FLOAT);
      g_assert_true (saxpy->params[i].reads && !saxpy->params[i].either_sign);
      g_assert_cmpint (saxpy->params[i].writes, ==, i == 2);
    }
}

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

  assert_fails (get (&cache, 1, &error), CLWRAP_ERROR_NOT_FOUND, "*");
  assert_ok (put (&cache, 1, 100, 7, &error));
  assert_ok (get (&cache, 1, &error));
  assert_ok (g_file_get_contents (tag_path, &tag, NULL, &error));
  assert_matches (tag, "Signature: 8a477f597d28d172789f06886806bc55\n*");
  g_assert_no_errno (stat (cache.dir, &info));
  g_assert_cmpuint (info.st_mode & 0777, ==, 0700);

  g_assert_no_errno (chmod (path, 0660));
  assert_fails (get (&cache, 1, &error), CLWRAP_ERROR_FILE, "cannot trust *.program: other users*");
  g_assert_no_errno (chmod (dir, 0777));
  assert_fails (get (&cache, 1, &error), CLWRAP_ERROR_FILE,
                "cannot trust */programs: other users*");
  assert_fails (put (&cache, 2, 100, 7, &error), CLWRAP_ERROR_FILE, "cannot trust*");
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

  assert_ok (put (&cache, 0, 100, 0, &error));
  g_assert_false (g_file_test (top_tag, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (inner_tag, G_FILE_TEST_EXISTS));
  for (gsize i = 1; i < G_N_ELEMENTS (names); i++)
    g_free (support_write_file (cache.dir, names[i], "text", -1));
  g_assert_no_errno (symlink (thesis, link));
  for (guint i = 1; i < 9; i++)
    assert_ok (put (&cache, i, 100, 0, &error));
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

      assert_ok (put (&cache, i, 100, 0, &error));
      set_age (path, 100 - i);
    }
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 8);
  g_assert_true (clwrap_store_touch (&cache, oldest));
  assert_ok (put (&cache, 8, 100, 0, &error));
  for (guint i = 0; i <= 8; i++)
    g_assert_cmpint (get (&cache, i, NULL), ==, i != 1 && i != 2);

  assert_fails (put (&cache, 9, 8 * BLOCK, 0, &error), CLWRAP_ERROR_LIMIT, "*does not fit*");
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 7);
  assert_ok (put (&cache, 9, 7 * BLOCK, 0, &error));
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 1);
  assert_ok (get (&cache, 9, &error));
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
  assert_ok (put (&cache, 3, 100, 0, &error));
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

  assert_ok (put (&cache, 0, 100, 0, &error));
  g_assert_no_errno (inotify_add_watch (watcher, dir, IN_OPEN));
  for (guint i = 1; i < 1600; i++)
    {
      assert_ok (put (&cache, i, 100, 0, &error));
      assert_ok (get (&cache, i, &error));
      listings += count_listings (watcher);
      if (i < 800)
        g_assert_cmpuint (listings, ==, 0);
    }
  /* Each listing makes room for an eighth of the cap. */
  g_assert_cmpuint (listings, ==, 8);
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), <=, 800);
  close (watcher);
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

  assert_ok (put (&cache, 1, 100, 0, &error));
  g_assert_no_errno (mkfifo (fifo, 0600));
  assert_fails (get (&cache, 2, &error), CLWRAP_ERROR_FILE, "*not a regular file");
  g_assert_no_errno (unlink (ledger));
  g_assert_no_errno (mkfifo (ledger, 0600));
  assert_ok (put (&cache, 2, 100, 0, &error));
  assert_ok (get (&cache, 2, &error));

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 1000, limit.rlim_max }));
  written = put (&cache, 3, 2000, 0, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
  assert_fails (written, CLWRAP_ERROR_FILE, "cannot write*");

  cache.mode = CLWRAP_CACHE_READ_ONLY;
  assert_fails (put (&cache, 3, 100, 0, &error), CLWRAP_ERROR_UNSUPPORTED, "*read-only");
  assert_ok (get (&cache, 1, &error));
}

#define N_CONTESTED 4

static G_NORETURN void
write_until_killed (const ClwrapCacheSettings *cache, guint32 seed, int ready)
{
  GRand *rand = g_rand_new_with_seed (seed);

  close (ready);
  for (;;)
    put (cache, g_rand_int (rand) % N_CONTESTED, (gsize) g_rand_int_range (rand, 1, 300000),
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

  assert_ok (put (&cache, 0, 100, 0, &error));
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
        if (get (&cache, i, &error))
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
  g_test_add_func ("/key/fields-cannot-run-together", test_fields_cannot_run_together);
  g_test_add_func ("/key/changes-are-named", test_changes_are_named);
  g_test_add_func ("/entry/any-damage-is-noticed", test_any_damage_is_noticed);
  g_test_add_func ("/entry/a-later-format-is-no-damage", test_a_later_format_is_no_damage);
  g_test_add_func ("/entry/format-1-is-read", test_format_1_is_read);
  g_test_add_func ("/store/directory-is-private-and-tagged", test_directory_is_private_and_tagged);
  g_test_add_func ("/store/only-own-files-are-removed", test_only_own_files_are_removed);
  g_test_add_func ("/store/least-recently-used-goes-first", test_least_recently_used_goes_first);
  g_test_add_func ("/store/leftovers-are-swept", test_leftovers_are_swept);
  g_test_add_func ("/store/filling-rarely-lists", test_filling_rarely_lists);
  g_test_add_func ("/store/trouble-is-an-error", test_trouble_is_an_error);
  g_test_add_func ("/store/killed-writer-leaves-no-bad-entry",
                   test_killed_writer_leaves_no_bad_entry);
  return support_run ();
}
