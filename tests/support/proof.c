#include "support/proof.h"

#define CHANGES_PROPERTIES                                                                 \
  (LAYER_NO_FP64 | LAYER_NO_IMAGES | LAYER_GROUPS_OF_ONE | LAYER_LITTLE_LOCAL_MEMORY       \
   | LAYER_NEW_DRIVER_VERSION | LAYER_REVERSED_PLATFORMS | LAYER_OWN_MEMORY | LAYER_REMOTE \
   | LAYER_OLD_GPU | LAYER_FAULTY_CALLBACKS | LAYER_NO_INT64 | LAYER_OTHER_BYTE_ORDER      \
   | LAYER_32_BIT_ADDRESSES | LAYER_INTEL_CPU | LAYER_INTEL_INTEGRATED | LAYER_INTEL_ARC   \
   | LAYER_MALI | LAYER_CLVK | LAYER_AMD | LAYER_ABACUS)

gboolean
proof_in_subprocess (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_setenv ("CLWRAP_TEST_THOROUGH", g_test_thorough () ? "1" : "0", TRUE);
  g_test_trap_subprocess (NULL, 0,
                          G_TEST_SUBPROCESS_INHERIT_STDIN | G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

gboolean
proof_play (LayerRoles roles)
{
  if ((roles & CHANGES_PROPERTIES) && !proof_in_subprocess ())
    return FALSE;
  layer_play (roles);
  return TRUE;
}

guint
proof_rounds (guint usual)
{
  /* GTest does not pass the mode on to a subprocess. */
  gboolean thorough = g_test_thorough () || g_strcmp0 (g_getenv ("CLWRAP_TEST_THOROUGH"), "1") == 0;

  return MAX (usual * (thorough ? 20 : 1) / (support_is_simulated () ? 40 : 1), 1);
}

guint
proof_stride (guint usual)
{
  return g_test_thorough () ? 1 : usual * (support_is_simulated () ? 7 : 1);
}

gboolean
proof_lacks_holding (void)
{
  if (!support_is_simulated ())
    return FALSE;
  g_test_skip ("the device runs its commands inside clFlush(), so nothing overlaps");
  return TRUE;
}

void
proof_assert_no_handles (void)
{
  g_autofree char *handles = layer_describe_handles ();

  g_assert_cmpstr (handles, ==, "");
}

ClwrapKernel *
proof_kernel (ClwrapContext *context, const char *name, GError **error)
{
  g_autofree char *path = support_data_path ("support/proof.cl");
  g_autoptr (ClwrapProgram) program = clwrap_program_new_from_file (context, path, NULL, error);

  return program != NULL ? clwrap_kernel_new (program, name, error) : NULL;
}

ClwrapTuner *
proof_tuner (ClwrapContext *context)
{
  g_autofree char *path = support_data_path ("support/proof.cl");
  ClwrapTuner *tuner = clwrap_tuner_new (context, path, NULL, NULL);

  clwrap_tuner_add_powers_of_two (tuner, "GROUP", CLWRAP_ROLE_LOCAL_X, 1, 2, 1);
  clwrap_tuner_set_repeats (tuner, 0, 1);
  return tuner;
}

gboolean
proof_expect_counting (ClwrapArray *array, int first, int step, GError **error)
{
  gsize length = clwrap_array_get_length (array);
  g_autofree int *values = g_new (int, length);

  if (!clwrap_array_read (array, 0, length, values, error))
    return FALSE;
  for (gsize i = 0; i < length; i++)
    if (values[i] != first + (int) i * step)
      g_error ("element %zu is %d, not %d", i, values[i], first + (int) i * step);
  return TRUE;
}
