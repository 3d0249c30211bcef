/* The clwrap command, as a user runs it. */
#include <sys/wait.h>
#include <unistd.h>

#include "layer/layer.h"
#include "support/programs.h"

/* The one that was built beside this test, or else the installed one. */
static char *
find_command (void)
{
  g_autofree char *self = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *beside = g_canonicalize_filename (
      strstr (self, "/.libs/") != NULL ? "../../../../tools/clwrap" : "../../../tools/clwrap",
      self);

  return g_file_test (beside, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer (&beside)
                                                         : g_strdup ("clwrap");
}

/* Runs a shell's command line in dir, where $clwrap is the command and the cache is ./cache. */
static void
expect (const char *dir, const char *line, int status, const char *out_pattern,
        const char *err_pattern)
{
  g_autofree char *command = find_command ();
  g_auto (GStrv) environment =
      g_environ_setenv (g_environ_setenv (g_get_environ (), "CLWRAP_CACHE_DIR", "cache", TRUE),
                        "clwrap", command, TRUE);
  g_autoptr (GError) error = NULL;
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int wait_status;

  g_test_message ("%s", line);
  assert_ok (g_spawn_sync (dir, (char *[]){ "/bin/sh", "-c", (char *) line, NULL }, environment,
                           G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &wait_status, &error));
  assert_matches (err, err_pattern);
  assert_matches (out, out_pattern);
  g_assert_true (WIFEXITED (wait_status));
  g_assert_cmpint (WEXITSTATUS (wait_status), ==, status);
}

static void
test_help_and_usage (void)
{
  static const char *const misuses[] = { "",
                                         "frobnicate",
                                         "--frobnicate",
                                         "build",
                                         "build --frobnicate k.cl",
                                         "build k.cl -I",
                                         "build -D 1x k.cl",
                                         "build --device colour=red k.cl",
                                         "cache",
                                         "cache empty",
                                         "cache list clear",
                                         "embed -o k.c",
                                         "embed k.cl",
                                         "embed -o k.c --name 1x k.cl",
                                         "embed -o k.c --depfile k.c k.cl",
                                         "devices cpu gpu",
                                         "devices index=x",
                                         "selftest cpu gpu",
                                         "selftest index=x" };
  g_autofree char *dir = support_make_dir ();

  expect (dir, "\"$clwrap\" --help", 0, "Usage:*devices*build*embed*cache*", "");
  expect (dir, "\"$clwrap\" build --help", 0, "Usage:*clwrap build*--options=FLAGS*", "");
  expect (dir, "\"$clwrap\" --version", 0, "clwrap " PACKAGE_VERSION "\n", "");
  expect (dir, "\"$clwrap\" --version >/dev/full", 1, "", "clwrap: cannot write*");
  for (gsize i = 0; i < G_N_ELEMENTS (misuses); i++)
    {
      g_autofree char *line = g_strconcat ("\"$clwrap\" ", misuses[i], NULL);

      expect (dir, line, 2, "", "*clwrap*: *\nTry 'clwrap*--help'.\n");
    }
}

static void
test_devices (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autofree char *dir = support_make_dir ();
  g_autofree char *row = g_strdup_printf (
      "*%s*", clwrap_device_get_text (clwrap_context_get_device (context), CLWRAP_DEVICE_NAME));

  expect (dir, "\"$clwrap\" devices", 0, "INDEX  TYPE*NAME*MEMORY*iB*", "*");
  expect (dir, "\"$clwrap\" devices | grep '^[*] [0-9]'", 0, row, "*");
  expect (dir, "\"$clwrap\" devices name=abacus", 1, "", row);
}

static void
test_build_goes_on_after_a_failure (void)
{
  g_autofree char *dir = support_make_dir ();

  g_free (support_write_file (dir, "bad.cl", "\nkernel void k (global int *x) { *x = oops; }", -1));
  g_free (support_write_file (
      dir, "é.cl", "#include <a.h>\nkernel void k (global TYPE *x) { *x = A + B; }", -1));
  g_free (support_write_file (dir, "my headers/a.h", "#define A 1", -1));
#define BUILD \
  "LC_ALL=C \"$clwrap\" build -I'my headers' -D 'TYPE=unsigned int' --options '-DB=2 -w' "
  expect (dir, BUILD "bad.cl absent.cl é.cl", 1,
          "bad.cl: failed\nabsent.cl: failed\né.cl: 1 kernel, built and stored\n  k (global uint "
          "*x)\n3 files, 1 kernel, 0 from the cache, 2 failed\n",
          "*bad.cl:2:38: error: *oops*\nclwrap: cannot read absent.cl: *");
  expect (dir, BUILD "é.cl", 0, "é.cl: 1 kernel, cache hit\n  k (global uint *x)\n", "*");
  expect (dir, "CLWRAP_CACHE=off " BUILD "é.cl", 0, "é.cl: 1 kernel, built, not stored\n*",
          "*the cache is off\n");
  expect (dir, "\"$clwrap\" cache list", 0, "KEY*\n* é.cl *", "");
}

#define EMBED "\"$clwrap\" embed "

/* Prints the paths that out.c supplies. */
#define LIST_PATHS " && grep add_file out.c | cut -d '\"' -f 2 | LC_ALL=C sort | tr '\\n' ,"

static void
test_embed_takes_every_branch (void)
{
  static const char *const files[][2] = {
    { "my é/k.cl", "#ifdef WIDE\n#include \"wide.h\"\n#else\n#include <stdint.h>\n#include <t.h>\n"
                   "#endif\n#if __has_include (\"flag.h\")\n#endif\n#include <run-time.h>" },
    { "my é/wide.h", "#ifdef cl_khr_fp64\n#define N \"one.h\"\n#else\n#define N \"two.h\"\n#endif\n"
                     "#include N" },
    { "my é/a/t.h", "#include_next <t.h>" },
    { "my é/b/t.h", "\xef\xbb\xbf\r\n" },
    { "my é/flag.h", "" },
    { "my é/one.h", "1" },
    { "my é/two.h", "2" },
    { "my é/unused.h", "" },
    { "pasted.cl", "#define S_(x) #x\n#define S(x) S_(x)\n#include S (__VENDOR__.h)" },
  };
  g_autofree char *dir = support_make_dir ();

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    g_free (support_write_file (dir, files[i][0], files[i][1], -1));
  expect (dir,
          "LC_ALL=C " EMBED "-o out.c --depfile out.d -C 'my é' '-Imy é/a' -I \"$PWD/my é/b\" "
          "--supplied run-time.h 'my é/k.cl'" LIST_PATHS,
          0, "a/t.h,b/t.h,flag.h,k.cl,one.h,two.h,wide.h,", "");
  expect (dir, "cat out.c", 0,
          "*\n  239,187,191,13,10,0,\n*\nadd_out (*include_dir (options, \"b\")*", "");
  expect (dir, "cat out.d", 0, "out.c: \\\n my\\ é/k.cl \\\n*\nmy\\ é/k.cl:\n*my\\ é/two.h:\n*",
          "");
  expect (dir, EMBED "-o out.c --name mine pasted.cl && grep -c mine out.c", 0, "2\n",
          "pasted.cl:3: warning: only the compiler knows which header*\n");
  expect (dir, EMBED "-qo out.c pasted.cl 'my é/one.h'" LIST_PATHS, 0, "my é/one.h,pasted.cl,", "");
  g_free (support_write_file (dir, "dice.cl", "#include <clwrap/random.cl>", -1));
  expect (dir, EMBED "-o out.c dice.cl" LIST_PATHS, 0, "dice.cl,", "");
}

static void
test_embed_refuses_and_changes_nothing (void)
{
  g_autofree char *dir = support_make_dir ();

  g_free (support_write_file (dir, "k.cl", "\n#include \"absent.h\"", -1));
  g_free (support_write_file (dir, "data.cl", "#embed \"k.cl\"", -1));
  g_free (support_write_file (dir, "a=b.cl", "fine", -1));
  expect (dir, EMBED "-o out.c k.cl", 1, "", "*k.cl:2: error: 'absent.h' file not found\n");
  expect (dir, EMBED "-o out.c none.cl", 1, "", "*cannot read none.cl: *");
  expect (dir, EMBED "-o out.c data.cl", 1, "", "*data.cl:1: *cannot be embedded\n");
  expect (dir, EMBED "-o out.c -C nowhere k.cl", 1, "", "*cannot enter nowhere: *");
  expect (dir, EMBED "-o out.c --depfile out.d a=b.cl", 1, "", "*cannot hold the path 'a=b.cl'*");
  expect (dir, EMBED "-o ./a=b.cl a=b.cl", 1, "", "*one of the files to embed\n");
  expect (dir, EMBED "-o . a=b.cl", 1, "", "*not a regular file\n");
  expect (dir, "cat a=b.cl && ls", 0, "finea=b.cl\ndata.cl\nk.cl\n", "");
}

static void
test_cache_upkeep (void)
{
  g_autofree char *dir = support_make_dir ();
  g_auto (ClwrapCacheSettings)
      cache = { CLWRAP_CACHE_ON, g_build_filename (dir, "cache", NULL), 1 << 20 };
  g_autoptr (GError) error = NULL;

  expect (dir, "\"$clwrap\" cache stats", 0, "Directory: */cache\n*Entries:    0\n*of 1.0 GiB\n",
          "");
  expect (dir, "\"$clwrap\" cache clear", 0, "Removed 0 entries*", "");
  for (guint i = 0; i < 4; i++)
    {
      g_autofree char *key = g_strdup_printf ("%x%063x", i, 0);
      g_autofree char *path = clwrap_store_get_path (&cache, CLWRAP_STORE_PROGRAM, key);

      assert_ok (clwrap_store_write (&cache, CLWRAP_STORE_PROGRAM, key,
                                     &(ClwrapEntry){ .label = "k\033\302\233.cl\nAbacus" },
                                     &error));
      if (i == 3)
        g_assert_no_errno (truncate (path, 110));
    }
  expect (dir, "\"$clwrap\" cache list", 0,
          "KEY*\n300000000000*(bad entry)*\n200000000000*k\\x1b\\x9b.cl*Abacus\n*", "");
  expect (dir, "\"$clwrap\" cache verify", 1,
          "3000*.program: it is cut short\n3 good entries, 1 bad\n", "");
  expect (dir, "CLWRAP_CACHE=read-only \"$clwrap\" cache clear", 1, "", "*read-only\n");
  expect (dir, "CLWRAP_CACHE_MAX_SIZE=lots \"$clwrap\" cache prune", 1, "",
          "*CLWRAP_CACHE_MAX_SIZE*");
  expect (dir, "CLWRAP_CACHE_MAX_SIZE=8K \"$clwrap\" cache prune", 0,
          "*Removed 1 bad entry\nRemoved 1 entry*", "");
  expect (dir, "\"$clwrap\" cache verify", 0, "2 good entries, 0 bad\n", "");
  expect (dir, "\"$clwrap\" cache clear", 0, "Removed 2 entries*", "");
  g_assert_cmpuint (support_count_files (cache.dir, CLWRAP_STORE_PROGRAM), ==, 0);
}

static void
test_tuning (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *committed = support_data_path ("tuning/version-1.ini");
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  expect (dir, "\"$clwrap\" tuning list", 0,
          "NAME  PROGRAM  SIZE CLASS  ms  GAIN  VALUES  DEVICE  DRIVER\n", "");
  expect (dir, "\"$clwrap\" tuning clear", 0, "Removed 0 results\n", "");
  expect (dir, "\"$clwrap\" tuning", 2, "", "*give list or clear*");
  expect (dir, "\"$clwrap\" tuning list none.ini", 1, "", "*no file none.ini*");

  assert_ok (g_file_get_contents (committed, &text, NULL, &error));
  g_free (support_write_file (dir, "cache/tuning.ini", text, -1));
  g_free (support_write_file (dir, "my é.ini", text, -1));
  expect (dir, "\"$clwrap\" cache clear && \"$clwrap\" tuning list", 0,
          "*\ntwelve  tuned.cl  64  *0.2500  4.00  steps=3  *A Device  A Platform 1.0\n"
          "twelve * 2.00  steps=4 *\nupdate  -  *64 64 * -  * -  FLAW=1 group=1  A Device  "
          "-\ntwelve * steps=2 *\n",
          "");
  expect (dir,
          "cd cache && touch tuning.ini.A1B2C3 tuning.ini.backup && cd .. && \"$clwrap\" cache "
          "prune && ls cache/t* && rm cache/*.backup",
          0, "*Removed 1 temporary file*\ncache/tuning.ini\ncache/tuning.ini.backup\n", "");
  expect (dir, "CLWRAP_CACHE=read-only \"$clwrap\" tuning clear", 1, "", "*read-only*");
  expect (dir, "ln -s 'my é.ini' link && \"$clwrap\" tuning clear link && ls", 0,
          "Removed 4 results\ncache\nlink\n", "");

  g_free (support_write_file (dir, "cache/tuning.ini", "notes", -1));
  expect (dir, "\"$clwrap\" tuning list", 1, "", "*tuning file *tuning.ini: *notes*");
  expect (dir, "\"$clwrap\" tuning clear cache/tuning.ini", 1, "", "*tuning file*");
  expect (dir, "\"$clwrap\" tuning clear && ls cache", 0, "Removed a file that could not be read\n",
          "");
}

static void
test_a_program_finds_what_was_tuned (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *cache = g_build_filename (dir, "cache", NULL);
  g_autofree char *path = support_write_file (
      dir, "k.cl", "kernel void k (global int *x) { x[get_global_id (0)] += TILE > 0; }", -1);
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, path, NULL, NULL);
  g_autoptr (ClwrapArray) x = clwrap_array_new (context, CLWRAP_INT, 64, NULL);
  g_autoptr (ClwrapCandidate) best = NULL;
  g_autoptr (GError) error = NULL;

  expect (
      dir, "\"$clwrap\" tune k.cl k --range 64 x=zeros:64 -DTILE=2,1 --local TILE", 0,
      "*(tuner, \"TILE\", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_LOCAL_X, (gint64[]){ 2, 1 }, 2, 2);\n",
      "");
  clwrap_context_set_cache_dir (context, cache);
  clwrap_tuner_add_list (tuner, "TILE", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_LOCAL_X,
                         (gint64[]){ 2, 1 }, 2, 2);
  clwrap_tuner_set_search_mode (tuner, CLWRAP_SEARCH_NEVER);
  assert_ok (best = clwrap_tuner_tune (tuner, "k", clwrap_range_1d (64), &error, x));
  g_assert_true (clwrap_candidate_is_from_file (best));
}

/* It leaves no file behind, in the cache or elsewhere. */
static void
test_selftest_passes (void)
{
  g_autofree char *dir = support_make_dir ();

  expect (
      dir,
      "mkdir tmp && TMPDIR=$PWD/tmp \"$clwrap\" selftest --quick && rmdir tmp && ! test -e cache",
      0,
      "clwrap * " PACKAGE_VERSION
      ", *\nDriver version *\nQuirks *\nVariables *CLWRAP_CACHE_DIR=cache*"
      "\nlaunches * ok, up to 3001 elements\n*\ncache * ok, *\nsort * ok, * passed, 0 failed, *",
      "*");
  expect (dir, "\"$clwrap\" selftest name=none-such", 1, "", "*matches no device*");
}

/* Where kernels do nothing, no check can pass. */
static void
test_selftest_fails (void)
{
  g_autofree char *dir = support_make_dir ();

  expect (dir, "TEST_LAYER_PLAYS=idle-kernels,amd,no-images \"$clwrap\" selftest --quick", 1,
          "*\nQuirks *RUNS_LARGER_REQUIRED_GROUPS*\nimages * skipped: the device lacks images\n*"
          "\nscan * FAILED, wrong with 3001 elements: element *\n\n0 passed, *",
          "*");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/command/help-and-usage", test_help_and_usage);
  g_test_add_func ("/command/devices", test_devices);
  g_test_add_func ("/command/build-goes-on-after-a-failure", test_build_goes_on_after_a_failure);
  g_test_add_func ("/command/embed-takes-every-branch", test_embed_takes_every_branch);
  g_test_add_func ("/command/embed-refuses-and-changes-nothing",
                   test_embed_refuses_and_changes_nothing);
  g_test_add_func ("/command/cache-upkeep", test_cache_upkeep);
  g_test_add_func ("/command/tuning", test_tuning);
  g_test_add_func ("/command/a-program-finds-what-was-tuned", test_a_program_finds_what_was_tuned);
  g_test_add_func ("/command/selftest-passes", test_selftest_passes);
  g_test_add_func ("/command/selftest-fails", test_selftest_fails);
  return support_run ();
}
