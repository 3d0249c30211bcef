/* Element types, error messages and the environment. */
#include "base/error.h"
#include "base/settings.h"
#include "base/type.h"
#include "support/support.h"

static void
test_type_names_round_trip (void)
{
  static const char *const scalars[] = { "char", "uchar", "short", "ushort", "int",   "uint",
                                         "long", "ulong", "half",  "float",  "double" };
  static const char *const lanes[] = { "", "2", "3", "4", "8", "16" };

  for (gsize s = 0; s < G_N_ELEMENTS (scalars); s++)
    for (gsize l = 0; l < G_N_ELEMENTS (lanes); l++)
      {
        g_autofree char *name = g_strconcat (scalars[s], lanes[l], NULL);

        g_assert_cmpstr (clwrap_type_get_name (clwrap_type_from_name (name)), ==, name);
      }
  g_assert_cmpuint (clwrap_type_from_name ("float5"), ==, 0);
  g_assert_cmpuint (clwrap_type_from_name ("float04"), ==, 0);
  g_assert_cmpuint (clwrap_type_from_name ("integer"), ==, 0);
}

static void
test_type_sizes (void)
{
  typedef struct
  {
    float position[3];
  } Point;

  g_assert_cmpuint (clwrap_type_get_size (CLWRAP_VECTOR (CLWRAP_FLOAT, 3)), ==, 16);
  g_assert_cmpuint (clwrap_type_get_size (CLWRAP_VECTOR (CLWRAP_DOUBLE, 16)), ==, 128);
  g_assert_cmpuint (CLWRAP_STRUCT (Point), ==, clwrap_type_struct (12));
  g_assert_cmpstr (clwrap_type_get_name (CLWRAP_STRUCT (Point)), ==, "12-byte struct");
  g_assert_false (clwrap_type_is_valid (0));
  g_assert_false (clwrap_type_is_valid (CLWRAP_VECTOR (CLWRAP_FLOAT, 5)));
  g_assert_false (clwrap_type_is_valid (CLWRAP_VECTOR (CLWRAP_STRUCT (Point), 2)));
  g_assert_false (clwrap_type_is_valid (clwrap_type_struct (CLWRAP_TYPE_MAX_SIZE + 5)));
}

static void
test_errors_name_the_status (void)
{
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_fail_cl (&error, CL_INVALID_KERNEL, "oops"), CLWRAP_ERROR_DRIVER,
                "oops: CL_INVALID_KERNEL");
  assert_fails (clwrap_fail_cl (&error, CL_MEM_OBJECT_ALLOCATION_FAILURE, "oops"),
                CLWRAP_ERROR_NO_MEMORY, "*CL_MEM_OBJECT_ALLOCATION_FAILURE");
  assert_fails (clwrap_fail_cl (&error, -9999, "oops"), CLWRAP_ERROR_DRIVER, "*-9999");
}

static void
test_sizes_as_people_type_them (void)
{
  static const struct
  {
    const char *text;
    guint64 bytes;
  } good[] = {
    { "0", 0 },
    { "4096", 4096 },
    { " 12 b\r", 12 },
    { "2k", 2048 },
    { "500M", 500u << 20 },
    { "1.5 GiB", 3u << 29 },
    { "2GB", 2000000000 },
    { "1Gi", 1u << 30 },
  };
  static const char *const bad[] = { "",     "M",   "-1",        "1,5G",   "1.000",       "1e3",
                                     "0x10", "inf", "5 parsecs", "1.2.3M", "99999999999T" };
  guint64 bytes;

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (clwrap_parse_size (good[i].text, &bytes));
      g_assert_cmpuint (bytes, ==, good[i].bytes);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (clwrap_parse_size (bad[i], &bytes));
}

static void
test_variables_ignore_case_and_spaces (void)
{
  g_autoptr (GError) error = NULL;
  ClwrapSettings settings;

  g_setenv ("CLWRAP_CACHE", " Read-Only\r", TRUE);
  g_setenv ("CLWRAP_DEBUG", "Launches, CACHE,", TRUE);
  g_setenv ("CLWRAP_ZERO_COPY", "OFF", TRUE);
  g_setenv ("CLWRAP_CACHE_MAX_SIZE", "", TRUE);
  assert_ok (clwrap_settings_read (&settings, &error));
  g_assert_cmpint (settings.cache.mode, ==, CLWRAP_CACHE_READ_ONLY);
  g_assert_cmpint (settings.debug, ==, CLWRAP_DEBUG_LAUNCHES | CLWRAP_DEBUG_CACHE);
  g_assert_false (settings.zero_copy);
  g_assert_cmpuint (settings.cache.max_size, ==, 1u << 30);
  clwrap_cache_settings_clear (&settings.cache);
}

static void
test_a_bad_variable_is_named (void)
{
  static const char *const names[] = { "CLWRAP_CACHE", "CLWRAP_DEBUG", "CLWRAP_ZERO_COPY",
                                       "CLWRAP_CACHE_MAX_SIZE" };
  g_autoptr (GError) error = NULL;
  ClwrapSettings settings;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *pattern = g_strconcat (names[i], ": 'perhaps' is not *", NULL);

      g_setenv (names[i], "perhaps", TRUE);
      assert_fails (clwrap_settings_read (&settings, &error), CLWRAP_ERROR_INVALID, pattern);
      g_unsetenv (names[i]);
    }
}

static void
test_paths_as_people_type_them (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  g_setenv ("CLWRAP_TRACE", "~\r", TRUE);
  assert_ok (clwrap_settings_read_path ("CLWRAP_TRACE", &path, &error));
  g_assert_cmpstr (path, ==, g_get_home_dir ());
  g_setenv ("CLWRAP_TRACE", "Off", TRUE);
  assert_fails (clwrap_settings_read_path ("CLWRAP_TRACE", &path, &error), CLWRAP_ERROR_INVALID,
                "CLWRAP_TRACE: 'Off' is not a path*");
  g_unsetenv ("CLWRAP_TRACE");
}

/* In a subprocess, since GLib reads the variables once. */
static void
test_relative_cache_home_is_ignored (void)
{
  g_autofree char *dir = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }
  g_setenv ("XDG_CACHE_HOME", "cache", TRUE);
  g_setenv ("HOME", "/home/someone", TRUE);
  dir = clwrap_settings_resolve_cache_dir (NULL);
  g_assert_cmpstr (dir, ==, "/home/someone/.cache/clwrap");
}

static void
test_version (void)
{
  g_autofree char *text = g_strdup_printf ("%d.%d.%d", CLWRAP_VERSION_MAJOR, CLWRAP_VERSION_MINOR,
                                           CLWRAP_VERSION_MICRO);

  g_assert_cmpstr (clwrap_get_version_string (), ==, text);
  g_assert_cmpuint (clwrap_get_version (), ==, CLWRAP_VERSION);
  g_assert_false (CLWRAP_CHECK_VERSION (CLWRAP_VERSION_MAJOR, CLWRAP_VERSION_MINOR + 1, 0));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/type/names-round-trip", test_type_names_round_trip);
  g_test_add_func ("/type/sizes", test_type_sizes);
  g_test_add_func ("/error/names-the-status", test_errors_name_the_status);
  g_test_add_func ("/settings/sizes-as-people-type-them", test_sizes_as_people_type_them);
  g_test_add_func ("/settings/ignore-case-and-spaces", test_variables_ignore_case_and_spaces);
  g_test_add_func ("/settings/a-bad-variable-is-named", test_a_bad_variable_is_named);
  g_test_add_func ("/settings/paths-as-people-type-them", test_paths_as_people_type_them);
  g_test_add_func ("/settings/relative-cache-home-is-ignored", test_relative_cache_home_is_ignored);
  g_test_add_func ("/version", test_version);
  return support_run ();
}
