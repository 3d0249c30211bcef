#include "support/proof.h"

#define CHANGES_PROPERTIES                                                           \
  (LAYER_NO_FP64 | LAYER_NO_IMAGES | LAYER_GROUPS_OF_ONE | LAYER_LITTLE_LOCAL_MEMORY \
   | LAYER_NEW_DRIVER_VERSION | LAYER_REVERSED_PLATFORMS | LAYER_OWN_MEMORY)

gboolean
proof_play (LayerRoles roles)
{
  if ((roles & CHANGES_PROPERTIES) && !g_test_subprocess ())
    {
      g_setenv ("CLWRAP_TEST_THOROUGH", g_test_thorough () ? "1" : "0", TRUE);
      g_test_trap_subprocess (NULL, 0,
                              G_TEST_SUBPROCESS_INHERIT_STDIN | G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return FALSE;
    }
  layer_play (roles);
  return TRUE;
}

gboolean
proof_is_simulated (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapDevice) device = NULL;

  assert_ok (device = clwrap_device_select (NULL, &error));
  return g_str_equal (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME), "Oclgrind");
}

guint
proof_rounds (guint usual)
{
  /* GTest does not pass the mode on to a subprocess. */
  gboolean thorough = g_test_thorough () || g_strcmp0 (g_getenv ("CLWRAP_TEST_THOROUGH"), "1") == 0;

  return MAX (usual * (thorough ? 20 : 1) / (proof_is_simulated () ? 40 : 1), 1);
}

guint
proof_stride (guint usual)
{
  return g_test_thorough () ? 1 : usual * (proof_is_simulated () ? 7 : 1);
}

void
proof_assert_no_handles (void)
{
  g_autofree char *handles = layer_describe_handles ();

  g_assert_cmpstr (handles, ==, "");
}
