/* Devices, selectors and contexts. */
#include "support/support.h"

static guint
count_matches (const char *selector)
{
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (devices = clwrap_device_list (selector, &error));
  return devices->len;
}

static void
test_properties (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  ClwrapDevice *device = clwrap_context_get_device (context);

  for (ClwrapDeviceText text = CLWRAP_DEVICE_NAME; text <= CLWRAP_DEVICE_PLATFORM_VERSION; text++)
    g_assert_cmpstr (clwrap_device_get_text (device, text), >, "");
  for (ClwrapDeviceNumber number = CLWRAP_DEVICE_MAX_GROUP_SIZE;
       number <= CLWRAP_DEVICE_ADDRESS_BITS; number++)
    g_assert_cmpuint (clwrap_device_get_number (device, number), >, 0);
  assert_matches (clwrap_device_get_text (device, CLWRAP_DEVICE_VERSION), "OpenCL *");
  g_assert_cmpuint (clwrap_device_get_number (device, CLWRAP_DEVICE_COMPUTE_UNITS), >, 0);
  g_assert_null (clwrap_device_get_text (device, 999));
  g_assert_cmpuint (clwrap_device_get_number (device, 999), ==, 0);
  g_assert_true (clwrap_device_has (device, "CL_KHR_byte_addressable_store"));
  g_assert_false (clwrap_device_has (device, "cl_khr_byte"));
}

static void
test_selectors (void)
{
  g_autoptr (GPtrArray) all = clwrap_device_list (NULL, NULL);
  ClwrapDevice *first = all->pdata[0];
  g_autofree char *shouted =
      g_ascii_strup (clwrap_device_get_text (first, CLWRAP_DEVICE_PLATFORM_NAME), -1);
  g_autofree char *last = g_strdup_printf (" Index = %u ,", all->len - 1);
  g_autoptr (ClwrapDevice) selected = NULL;
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (GError) error = NULL;
  guint with_fp64 = 0;

  for (guint i = 0; i < all->len; i++)
    with_fp64 += clwrap_device_has (all->pdata[i], "fp64") ? 1 : 0;
  g_assert_cmpuint (count_matches ("cpu") + count_matches ("GPU") + count_matches ("Accelerator"),
                    ==, all->len);
  g_assert_cmpuint (count_matches ("cpu,gpu"), ==, 0);
  g_assert_cmpuint (count_matches ("has=FP64"), ==, with_fp64);
  g_assert_cmpuint (count_matches (shouted), >, 0);
  assert_ok (selected = clwrap_device_select (last, &error));
  g_assert_true (selected == all->pdata[all->len - 1]);
  assert_ok (context = clwrap_context_new_for_device (selected, &error));
  g_assert_true (clwrap_context_get_device (context) == selected);
}

static void
test_bad_selectors (void)
{
  g_autoptr (ClwrapDevice) any = clwrap_device_select ("", NULL);
  g_autofree char *listing = g_strdup_printf ("*'abacus' matches no device*%s*",
                                              clwrap_device_get_text (any, CLWRAP_DEVICE_NAME));
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_context_new ("abacus", &error), CLWRAP_ERROR_NO_DEVICE, listing);
  assert_fails (clwrap_context_new ("index=99", &error), CLWRAP_ERROR_NO_DEVICE, "*");
  assert_fails (clwrap_context_new ("index=-1", &error), CLWRAP_ERROR_INVALID,
                "*index takes a number*");
  assert_fails (clwrap_context_new ("colour=red", &error), CLWRAP_ERROR_INVALID,
                "*unknown key 'colour'*");
  assert_fails (clwrap_context_new ("has=", &error), CLWRAP_ERROR_INVALID, "*needs a value*");
}

static void
assert_selects (const char *selector, ClwrapDevice *expected)
{
  g_autoptr (ClwrapDevice) device = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (device = clwrap_device_select (selector, &error));
  g_assert_true (device == expected);
  g_assert_cmpuint (count_matches (selector), ==, 1);
}

static void
test_local_rank (void)
{
  /* Each takes precedence over those before it, which stay set. */
  static const char *const names[] = { "SLURM_LOCALID", "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID",
                                       "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK" };
  static const char *const bad_ranks[] = { "-1", "1.0", "one", "99999999999", "\xff" };
  g_autoptr (GPtrArray) all = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_unsetenv (names[i]);
  assert_ok (all = clwrap_device_list (NULL, &error));
  assert_selects ("index=local-rank", all->pdata[0]);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *pattern = g_strdup_printf ("*%s must be a number*", names[i]);

      for (gsize j = 0; j < G_N_ELEMENTS (bad_ranks); j++)
        {
          g_setenv (names[i], bad_ranks[j], TRUE);
          assert_fails (clwrap_device_list ("index=local-rank", &error), CLWRAP_ERROR_INVALID,
                        pattern);
          assert_selects ("index=0", all->pdata[0]);
        }
      for (guint rank = 0; rank <= 2 * all->len + 1; rank++)
        {
          g_autofree char *text = g_strdup_printf (" %u\r\n", rank);

          g_setenv (names[i], text, TRUE);
          assert_selects (" Index = Local-Rank ", all->pdata[rank % all->len]);
        }
    }
  g_setenv ("OMPI_COMM_WORLD_LOCAL_RANK", "", TRUE);
  assert_selects ("index=local-rank", all->pdata[1 % all->len]);

  /* The rank counts among the matches of the other terms, wherever they stand. */
  for (guint i = 0; i < all->len; i++)
    {
      const char *name = clwrap_device_get_text (all->pdata[i], CLWRAP_DEVICE_PLATFORM_NAME);
      g_autofree char *selector = g_strconcat ("index=local-rank,platform=", name, NULL);
      g_autoptr (GPtrArray) matches = clwrap_device_list (strchr (selector, ','), NULL);

      g_setenv ("OMPI_COMM_WORLD_LOCAL_RANK", "5", TRUE);
      assert_selects (selector, matches->pdata[5 % matches->len]);
    }
  assert_fails (clwrap_context_new ("index=local-rank,abacus", &error), CLWRAP_ERROR_NO_DEVICE,
                "*matches no device*");
  assert_fails (clwrap_context_new ("index=local-rank,index=0", &error), CLWRAP_ERROR_INVALID,
                "*given twice*");
  assert_fails (clwrap_context_new ("index=rank", &error), CLWRAP_ERROR_INVALID,
                "*or local-rank, not 'rank'*");
}

static void
test_variables_are_named (void)
{
  static const char *const names[] = { "CLWRAP_DEVICE", "CLWRAP_ZERO_COPY", "CLWRAP_DEBUG",
                                       "CLWRAP_CACHE", "CLWRAP_CACHE_MAX_SIZE" };
  g_autoptr (GError) error = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *pattern = g_strdup_printf ("*%s*", names[i]);

      g_setenv (names[i], "so=what", TRUE);
      assert_fails (clwrap_context_new (NULL, &error), CLWRAP_ERROR_INVALID, pattern);
      g_unsetenv (names[i]);
    }
}

static void
test_no_driver_names_a_package (void)
{
  g_autofree char *empty = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }
  empty = support_make_dir ();
  g_setenv ("OCL_ICD_VENDORS", empty, TRUE);
  g_assert_cmpuint (count_matches (NULL), ==, 0);
  assert_fails (clwrap_context_new (NULL, &error), CLWRAP_ERROR_NO_DEVICE,
                "*install*pocl-opencl-icd*");
}

static void
test_a_sibling_inherits_the_caps (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapContext) sibling = NULL;
  g_autoptr (GError) error = NULL;
  gsize limit = clwrap_context_get_max_group_size (context);

  g_assert_cmpuint (clwrap_context_get_max_group_count (context), ==, G_MAXSIZE);
  clwrap_context_set_max_group_size (context, 1);
  clwrap_context_set_max_group_count (context, 7);
  assert_ok (sibling = clwrap_context_new_sibling (context, &error));
  clwrap_context_set_max_group_size (context, limit + 1);
  g_assert_cmpuint (clwrap_context_get_max_group_size (context), ==, limit);
  g_assert_cmpuint (clwrap_context_get_max_group_size (sibling), ==, 1);
  g_assert_cmpuint (clwrap_context_get_max_group_count (sibling), ==, 7);
  assert_ok (clwrap_context_finish (sibling, &error));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/platform/properties", test_properties);
  g_test_add_func ("/platform/selectors", test_selectors);
  g_test_add_func ("/platform/bad-selectors", test_bad_selectors);
  g_test_add_func ("/platform/local-rank", test_local_rank);
  g_test_add_func ("/platform/variables-are-named", test_variables_are_named);
  g_test_add_func ("/platform/no-driver-names-a-package", test_no_driver_names_a_package);
  g_test_add_func ("/platform/a-sibling-inherits-the-caps", test_a_sibling_inherits_the_caps);
  return support_run ();
}
