/* The way back to the portable kernels, when a device's own do not build or launch. */
#include "layer/layer.h"
#include "platform/context.h"
#include "primitives/shapes.h"
#include "support/support.h"

#define REASON "*: used the portable kernels, since the faster ones fail: "

/* More than one work-group sorts by itself. */
#define N 5000

static guint64
launches (ClwrapContext *context)
{
  return clwrap_context_get_counter (context, CLWRAP_COUNTER_LAUNCHES);
}

static ClwrapArray *
counting_down (ClwrapContext *context)
{
  guint8 numbers[N];

  for (gsize i = 0; i < N; i++)
    numbers[i] = (guint8) (249 - i % 250);
  return clwrap_array_new_copy (context, CLWRAP_UCHAR, N, numbers, NULL);
}

static void
check_sort (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) keys = counting_down (context);
  guint8 got[N];

  assert_ok (clwrap_sort (context, keys, NULL, CLWRAP_ASCENDING, &error));
  assert_ok (clwrap_array_read (keys, 0, N, got, &error));
  for (gsize i = 0; i < N; i++)
    g_assert_cmpuint (got[i], ==, i / (N / 250));
}

/* In place, so that a launch too many would show. */
static void
check_scan (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) numbers = counting_down (context);
  guint8 got[N], sum = 0;

  assert_ok (clwrap_scan (context, numbers, numbers, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  assert_ok (clwrap_array_read (numbers, 0, N, got, &error));
  for (gsize i = 0; i < N; i++)
    g_assert_cmpuint (got[i], ==, sum += (guint8) (249 - i % 250));
}

static void
check_select (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) numbers = counting_down (context);
  g_autoptr (ClwrapArray) count = clwrap_array_new (context, CLWRAP_INT, 1, NULL);
  guint8 got[N / 125];
  gint32 found;

  assert_ok (clwrap_select (context, numbers, numbers, count, "x < 2", &error));
  assert_ok (clwrap_array_read (count, 0, 1, &found, &error));
  g_assert_cmpint (found, ==, sizeof got);
  assert_ok (clwrap_array_read (numbers, 0, sizeof got, got, &error));
  for (gsize i = 0; i < sizeof got; i++)
    g_assert_cmpuint (got[i], ==, 1 - i % 2);
}

/* Both calls log the reason, and the second builds nothing. */
static void
check_twice (ClwrapContext *context, void (*check) (ClwrapContext *), const char *pattern)
{
  clwrap_context_set_debug (context, CLWRAP_DEBUG_LAUNCHES);
  for (int again = FALSE; again <= TRUE; again++)
    {
      g_autofree char *log = NULL;

      if (again)
        layer_reset ();
      support_log_begin ();
      check (context);
      assert_matches (log = support_log_end (), pattern);
    }
  g_assert_cmpuint (layer_count_calls ("clBuildProgram"), ==, 0);
}

/* A context chooses its path at its first setting, for which the device passes as NVIDIA's. */
static ClwrapContext *
context_on_nvidia_path (void)
{
  ClwrapContext *context = support_context ();
  ClwrapDevice *device = context->device;
  ClwrapDeviceType type = device->type;
  char *platform = device->text[CLWRAP_DEVICE_PLATFORM_NAME];
  guint64 local_memory = device->number[CLWRAP_DEVICE_LOCAL_MEMORY];

  device->type = CLWRAP_DEVICE_TYPE_GPU;
  device->text[CLWRAP_DEVICE_PLATFORM_NAME] = (char *) "NVIDIA CUDA";
  device->number[CLWRAP_DEVICE_LOCAL_MEMORY] = 48 << 10;
  clwrap_context_set_portable (context, FALSE);
  device->type = type;
  device->text[CLWRAP_DEVICE_PLATFORM_NAME] = platform;
  device->number[CLWRAP_DEVICE_LOCAL_MEMORY] = local_memory;
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  return context;
}

/* The layer refuses the builds, since PoCL leaves out inline PTX and runs the rest.  On NVIDIA's
 * driver a build that fails is tried twice. */
static void
test_failing_build (void)
{
  void (*const checks[]) (ClwrapContext *) = { check_sort, check_scan, check_select };
  g_autoptr (ClwrapContext) context = context_on_nvidia_path ();
  guint64 tries = context->device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS ? 2 : 1;

  for (gsize k = 0; k < G_N_ELEMENTS (checks); k++)
    {
      layer_refuse_calls ("clBuildProgram", 0, tries, CL_BUILD_PROGRAM_FAILURE);
      check_twice (context, checks[k], REASON "*");
    }
}

static void
test_refused_launch (void)
{
  g_autoptr (ClwrapContext) context = support_context ();

  if (clwrap_path_for (context->device) == CLWRAP_PATH_PORTABLE)
    {
      g_test_skip ("the device has only the portable path");
      return;
    }
  layer_refuse_calls ("clEnqueueNDRangeKernel", 0, 1, CL_INVALID_WORK_GROUP_SIZE);
  check_twice (context, check_scan, "*scan" REASON "*CL_INVALID_WORK_GROUP_SIZE*");
}

static void
test_failing_sub_groups (void)
{
  g_autoptr (ClwrapContext) context = support_context ();

  if (!clwrap_device_has (context->device, "cl_intel_subgroups")
      && support_lacks (context, "cl_khr_subgroups"))
    return;
  if (context->device->quirks & CLWRAP_QUIRK_MISCOMPILES_WORK_GROUPS)
    {
      g_test_skip ("the driver miscompiles work-groups at random, so the primitives use none");
      return;
    }
  clwrap_context_set_portable (context, TRUE);
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  layer_refuse_calls ("clBuildProgram", 0, 1, CL_BUILD_PROGRAM_FAILURE);
  check_twice (context, check_scan, "*scan" REASON "*");
}

static void
test_miscompiled_groups_are_avoided (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  ClwrapDevice *device = context->device;
  const ClwrapQuirks quirks = device->quirks;
  const ClwrapDeviceType type = device->type;
  g_autofree char *log = NULL;

  clwrap_context_set_portable (context, TRUE);
  clwrap_context_set_debug (context, CLWRAP_DEBUG_LAUNCHES);
  device->quirks |= CLWRAP_QUIRK_MISCOMPILES_WORK_GROUPS;
  device->type = CLWRAP_DEVICE_TYPE_CPU;
  support_log_begin ();
  check_scan (context);
  assert_matches (log = support_log_end (), "*scan (* in groups of 1\n*");
  device->quirks = quirks;
  device->type = type;
}

static void
test_other_failures (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapArray) numbers = counting_down (context);
  g_autoptr (ClwrapArray) count = clwrap_array_new (context, CLWRAP_INT, 1, NULL);
  guint64 before;

  check_scan (context);
  before = launches (context);
  layer_reset ();
  layer_refuse_calls ("clEnqueueNDRangeKernel", 0, 1, CL_INVALID_WORK_GROUP_SIZE);
  assert_fails (
      clwrap_scan (context, numbers, numbers, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error),
      CLWRAP_ERROR_DRIVER, "scan: *CL_INVALID_WORK_GROUP_SIZE*");
  g_assert_cmpuint (launches (context), ==, before);
  g_assert_cmpuint (layer_count_calls ("clBuildProgram"), ==, 0);
  assert_fails (clwrap_select (context, numbers, numbers, count, "oops", &error),
                CLWRAP_ERROR_BUILD, "select: the predicate 'oops' does not compile*");
  /* With that quirk, any build that fails is repeated without a flag. */
  g_assert_cmpuint (layer_count_calls ("clBuildProgram"), ==,
                    context->device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS ? 2 : 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/fallback/kernels-that-do-not-build", test_failing_build);
  g_test_add_func ("/fallback/a-first-launch-that-is-refused", test_refused_launch);
  g_test_add_func ("/fallback/sub-groups-that-do-not-build", test_failing_sub_groups);
  g_test_add_func ("/fallback/miscompiled-groups-are-avoided", test_miscompiled_groups_are_avoided);
  g_test_add_func ("/fallback/a-kernel-that-has-run-and-a-callers-mistake-get-no-second-try",
                   test_other_failures);
  return support_run ();
}
