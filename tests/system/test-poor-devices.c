/* Devices and drivers that can do less than PoCL, as the layer plays them. */
#include <clwrap/interop.h>

#include "model/model.h"
#include "support/proof.h"

#define MIB ((gsize) 1 << 20)

static const char increment_source[] =
    "kernel void increment (global int *x) { x[get_global_id (0)]++; }";

static ClwrapKernel *
build (ClwrapContext *context, const char *source)
{
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapKernel *kernel;

  assert_ok (program = clwrap_program_new_from_source (context, "test", source, NULL, &error));
  assert_ok (kernel =
                 clwrap_kernel_new (program, clwrap_program_get_kernel_names (program)[0], &error));
  return kernel;
}

static ClwrapArray *
new_counting (ClwrapContext *context, gsize length, int first, int step)
{
  g_autofree int *values = g_new (int, length);
  g_autoptr (GError) error = NULL;
  ClwrapArray *array;

  for (gsize i = 0; i < length; i++)
    values[i] = first + (int) i * step;
  assert_ok (array = clwrap_array_new_copy (context, CLWRAP_INT, length, values, &error));
  return array;
}

static void
assert_counting (ClwrapArray *array, int first, int step)
{
  g_autoptr (GError) error = NULL;

  assert_ok (proof_expect_counting (array, first, step, &error));
}

static void
increment (ClwrapKernel *kernel, ClwrapArray *array)
{
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (kernel, clwrap_range_for (array), &error, array));
}

static void
test_no_fp64 (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) floats = NULL;
  g_autoptr (ClwrapArray) doubles = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) counts = NULL;
  int counted[4];
  float sum;

  if (!proof_play (LAYER_NO_FP64))
    return;
  context = support_context ();
  assert_fails (clwrap_device_select ("has=fp64", &error), CLWRAP_ERROR_NO_DEVICE, "*fp64*");
  assert_ok (floats = clwrap_array_new (context, CLWRAP_FLOAT, 4, &error));
  assert_ok (clwrap_map (context, floats, "i * a", &error, 0.5));
  assert_ok (clwrap_reduce_to_host (context, floats, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpfloat (sum, ==, 3);

  /* Each value is a bin's edge, which must be worked out without doubles. */
  assert_ok (clwrap_array_write (floats, 0, 4, (float[]){ 0.3f, 0.7f, 1.1f, 1.5f }, &error));
  assert_ok (counts = clwrap_array_new (context, CLWRAP_INT, 4, &error));
  assert_ok (clwrap_histogram (context, floats, counts, 0.3, 1.9, &error));
  assert_ok (clwrap_array_read (counts, 0, 4, counted, &error));
  assert_bytes (counted, ((int[]){ 1, 1, 1, 1 }), sizeof counted);
  assert_ok (doubles = clwrap_array_new (context, CLWRAP_DOUBLE, 4, &error));
  assert_fails (clwrap_map (context, doubles, "i * a", &error, 0.5), CLWRAP_ERROR_UNSUPPORTED,
                "*fp64*");
}

static void
test_no_images (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (GError) error = NULL;

  if (!proof_play (LAYER_NO_IMAGES))
    return;
  context = support_context ();
  assert_fails (clwrap_image_new_2d (context, CLWRAP_FLOAT, 4, 4, CLWRAP_IMAGE_DEFAULT, &error),
                CLWRAP_ERROR_UNSUPPORTED, "*images*");
  assert_fails (clwrap_image_new_3d (context, CLWRAP_FLOAT, 4, 4, 4, CLWRAP_IMAGE_DEFAULT, &error),
                CLWRAP_ERROR_UNSUPPORTED, "*images*");
}

static void
test_groups_of_one (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;
  int sum;

  if (!proof_play (LAYER_GROUPS_OF_ONE))
    return;
  context = support_context ();
  kernel = build (context, increment_source);
  array = new_counting (context, 100, 0, 1);
  assert_fails (clwrap_kernel_run (kernel, clwrap_range_with_local (clwrap_range_1d (100), 2, 1, 1),
                                   &error, array),
                CLWRAP_ERROR_RANGE, "*2*1*");
  increment (kernel, array);
  assert_ok (clwrap_reduce_to_host (context, array, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpint (sum, ==, 5050);
}

/* PoCL 6 says 0 of every kernel, so neither the library nor the role can know. */
static gboolean
reports_local_memory (ClwrapDevice *device, ClwrapKernel *kernel)
{
  cl_kernel handle = clwrap_kernel_get_cl_kernel (kernel);
  cl_ulong bytes = 0;

  g_assert_cmpint (clGetKernelWorkGroupInfo (handle, clwrap_device_get_cl_device (device),
                                             CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL),
                   ==, CL_SUCCESS);
  return bytes > 0;
}

static void
test_little_local_memory (void)
{
  const gsize room = LAYER_LOCAL_MEMORY / sizeof (int);
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) given = NULL;
  g_autoptr (ClwrapKernel) fixed = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapRange one = clwrap_range_1d (1);

  if (!proof_play (LAYER_LITTLE_LOCAL_MEMORY))
    return;
  context = support_context ();
  array = new_counting (context, 1, 1, 0);
  given = build (context, "kernel void k (global int *x, local int *s) { s[*x] = 2; *x = s[1]; }");
  fixed =
      build (context,
             "kernel void k (global int *x) { volatile local int s[512]; s[*x] = 2; *x = s[1]; }");
  assert_fails (clwrap_kernel_run (given, one, &error, array, clwrap_local (CLWRAP_INT, room + 1)),
                CLWRAP_ERROR_ARGUMENT, "*local memory*1024*");
  if (reports_local_memory (clwrap_context_get_device (context), fixed))
    assert_fails (clwrap_kernel_run (fixed, one, &error, array), CLWRAP_ERROR_UNSUPPORTED,
                  "*local memory*1024*");
  assert_ok (clwrap_kernel_run (given, one, &error, array, clwrap_local (CLWRAP_INT, room / 2)));
  assert_counting (array, 2, 0);
}

static void
check_primitives (ClwrapContext *context)
{
  const int n = 3000;
  g_autoptr (ClwrapArray) array = new_counting (context, (gsize) n, 1, 0);
  g_autoptr (ClwrapArray) counts = new_counting (context, 300, 0, 0);
  g_autoptr (ClwrapArray) tall = NULL;
  g_autoptr (ClwrapArray) wide = NULL;
  g_autoptr (GError) error = NULL;
  int value;

  assert_ok (clwrap_scan (context, array, array, CLWRAP_OP_SUM, CLWRAP_SCAN_EXCLUSIVE, &error));
  assert_counting (array, 0, 1);
  assert_ok (clwrap_sort (context, array, NULL, CLWRAP_DESCENDING, &error));
  assert_counting (array, n - 1, -1);
  assert_ok (clwrap_reduce_to_host (context, array, &value, CLWRAP_OP_SUM, &error));
  g_assert_cmpint (value, ==, n * (n - 1) / 2);
  assert_ok (clwrap_histogram (context, array, counts, 0, n, &error));
  assert_counting (counts, 10, 0);
  assert_ok (tall = clwrap_array_reshape (array, 100, 30, &error));
  assert_ok (wide = clwrap_array_new_2d (context, CLWRAP_INT, 30, 100, &error));
  assert_ok (clwrap_transpose (context, tall, wide, &error));
  assert_ok (clwrap_array_read (wide, 7 * 100 + 91, 1, &value, &error));
  g_assert_cmpint (value, ==, n - 1 - (91 * 30 + 7));
}

/* Rusticl reports twice what a kernel declares, and the smallest sort then seems not to fit. */
static gboolean
doubles_local_memory (void)
{
  g_autoptr (ClwrapContext) context = support_context ();

  return g_str_equal (
      clwrap_device_get_text (clwrap_context_get_device (context), CLWRAP_DEVICE_PLATFORM_NAME),
      "rusticl");
}

/* On a CPU, the portable kernels are the ones that use work-groups and local memory. */
static void
test_primitives (gconstpointer roles)
{
  g_autoptr (ClwrapContext) context = NULL;

  if (!g_test_subprocess () && (GPOINTER_TO_UINT (roles) & LAYER_LITTLE_LOCAL_MEMORY)
      && doubles_local_memory ())
    {
      g_test_skip ("the driver lacks true figures for a kernel's local memory");
      return;
    }
  if (!proof_play (GPOINTER_TO_UINT (roles)))
    return;
  context = support_context ();
  clwrap_context_set_portable (context, TRUE);
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  check_primitives (context);
}

static void
test_model_on_the_poorest (void)
{
  g_autoptr (World) world = NULL;

  if (!proof_play (LAYER_NO_FP64 | LAYER_NO_IMAGES | LAYER_GROUPS_OF_ONE | LAYER_LITTLE_LOCAL_MEMORY
                   | LAYER_NO_BINARIES | LAYER_OWN_MEMORY | LAYER_LATE_ALLOCATION))
    return;
  world = world_new (WORLD_ZERO_COPY | WORLD_SIBLING);
  for (guint32 seed = 1; seed <= proof_rounds (50); seed++)
    world_run (world, seed, 40, (Fault){ FAULT_NONE, 0 });
}

static void
test_model_on_a_remote_device (void)
{
  g_autoptr (ClwrapDevice) device = NULL;
  g_autoptr (World) world = NULL;
  g_autoptr (GError) error = NULL;

  if (!proof_play (LAYER_REMOTE))
    return;
  assert_ok (device = clwrap_device_select (NULL, &error));
  g_assert_false (clwrap_device_has (device, "shared-memory"));
  world = world_new (WORLD_ZERO_COPY | WORLD_SIBLING);
  for (guint32 seed = 1; seed <= proof_rounds (100); seed++)
    world_run (world, seed, 40, (Fault){ FAULT_NONE, 0 });
}

static void
test_adopting_on_a_remote_device (void)
{
  int values[] = { 5, 6, 7 };
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;
  cl_mem buffer;

  if (!proof_play (LAYER_REMOTE))
    return;
  context = support_context ();
  buffer = clCreateBuffer (clwrap_context_get_cl_context (context), CL_MEM_COPY_HOST_PTR,
                           sizeof values, values, NULL);
  layer_refuse_calls ("clEnqueueMigrateMemObjects", 0, 1, CL_OUT_OF_HOST_MEMORY);
  assert_fails (clwrap_array_adopt (context, CLWRAP_INT, 3, buffer, &error), CLWRAP_ERROR_NO_MEMORY,
                "*cannot send the buffer*");
  assert_ok (array = clwrap_array_adopt (context, CLWRAP_INT, 3, buffer, &error));
  assert_counting (array, 5, 1);
  clReleaseMemObject (buffer);
}

/* Builds and runs a kernel in a new context, and tells whether it came from the cache. */
static gboolean
comes_from_cache (const char *dir)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapArray) array = new_counting (context, 4, 0, 1);
  g_autoptr (ClwrapArray) floats = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;

  clwrap_context_set_cache_dir (context, dir);
  kernel = build (context, increment_source);
  increment (kernel, array);
  assert_counting (array, 1, 1);
  assert_ok (floats = clwrap_array_new (context, CLWRAP_FLOAT, 4, &error));
  assert_fails (clwrap_kernel_run (kernel, clwrap_range_1d (4), &error, floats),
                CLWRAP_ERROR_ARGUMENT, "*'global int *x'*float*");
  return clwrap_program_is_from_cache (clwrap_kernel_get_program (kernel));
}

static void
test_no_arg_info_from_binaries (void)
{
  g_autofree char *dir = support_make_dir ();

  proof_play (LAYER_NO_ARG_INFO_FROM_BINARIES);
  g_assert_false (comes_from_cache (dir));
  g_assert_true (comes_from_cache (dir));
}

static void
test_no_binaries (void)
{
  g_autofree char *stored = support_make_dir (), *empty = support_make_dir ();
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;

  proof_play (0);
  g_assert_false (comes_from_cache (stored));
  proof_play (LAYER_NO_BINARIES);
  g_assert_false (comes_from_cache (stored));
  clwrap_context_set_cache_dir (context, empty);
  kernel = build (context, increment_source);
  assert_fails (clwrap_program_store (clwrap_kernel_get_program (kernel), &error),
                CLWRAP_ERROR_UNSUPPORTED, "*no binary*");
}

/* The parent has the old driver, and the subprocess the new one. */
static void
test_new_driver_version (void)
{
  g_autofree char *dir = g_build_filename (g_getenv ("CLWRAP_CACHE_DIR"), "versions", NULL);

  if (g_test_subprocess ())
    proof_play (LAYER_NEW_DRIVER_VERSION);
  else
    proof_play (0);
  g_assert_false (comes_from_cache (dir));
  g_assert_true (comes_from_cache (dir));
  if (!g_test_subprocess ())
    proof_play (LAYER_NEW_DRIVER_VERSION);
}

static char *
describe_devices (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) devices = NULL;
  GString *text = g_string_new (NULL);

  assert_ok (devices = clwrap_device_list (NULL, &error));
  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (text, "%s: %s; ",
                            clwrap_device_get_text (devices->pdata[i], CLWRAP_DEVICE_PLATFORM_NAME),
                            clwrap_device_get_text (devices->pdata[i], CLWRAP_DEVICE_NAME));
  return g_string_free (text, FALSE);
}

static guint
count_platforms_with_devices (void)
{
  cl_platform_id platforms[16];
  cl_uint n_platforms = 0, n_devices;
  guint count = 0;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &n_platforms);
  for (cl_uint i = 0; i < MIN (n_platforms, G_N_ELEMENTS (platforms)); i++)
    count += clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &n_devices) == CL_SUCCESS;
  return count;
}

static void
test_platform_order (void)
{
  g_autofree char *listed = NULL;

  if (count_platforms_with_devices () < 2)
    {
      g_test_skip ("the machine lacks a second platform with a device");
      return;
    }
  layer_play (g_test_subprocess () ? LAYER_REVERSED_PLATFORMS : 0);
  listed = describe_devices ();
  if (!g_test_subprocess ())
    g_setenv ("CLWRAP_TEST_DEVICES", listed, TRUE);
  if (proof_in_subprocess ())
    g_assert_cmpstr (listed, ==, g_getenv ("CLWRAP_TEST_DEVICES"));
}

/* The library is not told of the limit, and meets it as it would on a GPU that others use too. */
typedef struct
{
  ClwrapContext *context;
  ClwrapKernel *kernel;
} Small;

static void
small_set_up (Small *small, gconstpointer roles)
{
  proof_play (GPOINTER_TO_UINT (roles));
  small->context = support_context ();
  small->kernel = build (small->context, increment_source);
  clwrap_context_set_zero_copy (small->context, FALSE);
}

static void
small_tear_down (Small *small, G_GNUC_UNUSED gconstpointer roles)
{
  layer_limit_memory (0);
  layer_call_off ();
  clwrap_kernel_unref (small->kernel);
  clwrap_context_unref (small->context);
  proof_assert_no_handles ();
}

static void
test_pool_gives_way (Small *small, G_GNUC_UNUSED gconstpointer roles)
{
  layer_limit_memory (64 * MIB);
  clwrap_context_set_pool_limit (small->context, 64 * MIB);
  for (gsize size = 40 * MIB; size <= 50 * MIB; size += 10 * MIB)
    {
      g_autoptr (ClwrapArray) array = NULL;
      g_autoptr (GError) error = NULL;
      int first;

      assert_ok (array =
                     clwrap_array_new (small->context, CLWRAP_INT, size / sizeof (int), &error));
      assert_ok (clwrap_kernel_run (small->kernel, clwrap_range_1d (1024), &error, array));
      assert_ok (clwrap_array_read (array, 0, 1, &first, &error));
      g_assert_cmpint (first, ==, 1);
      g_assert_cmpuint (layer_count (LAYER_DEVICE_MEMORY), >=, size);
    }
}

static void
test_four_times_the_memory (Small *small, G_GNUC_UNUSED gconstpointer roles)
{
  const gsize length = 1024;
  ClwrapArray *arrays[16];

  layer_limit_memory (sizeof (int) * length * G_N_ELEMENTS (arrays) / 4);
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    arrays[i] = new_counting (small->context, length, (int) i, 1);
  for (gsize i = 0; i < 3 * G_N_ELEMENTS (arrays); i++)
    increment (small->kernel, arrays[i % G_N_ELEMENTS (arrays)]);
  g_assert_cmpuint (clwrap_context_get_counter (small->context, CLWRAP_COUNTER_EVICTIONS), >, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    {
      assert_counting (arrays[i], (int) i + 3, 1);
      clwrap_array_unref (arrays[i]);
    }
}

static void
test_no_room_at_launch (Small *small, G_GNUC_UNUSED gconstpointer roles)
{
  g_autoptr (ClwrapArray) array = new_counting (small->context, 1024, 5, 1);
  g_autoptr (GError) error = NULL;

  layer_limit_memory (4095);
  assert_fails (clwrap_kernel_run (small->kernel, clwrap_range_for (array), &error, array),
                CLWRAP_ERROR_NO_MEMORY, "*CL_MEM_OBJECT_ALLOCATION_FAILURE*4096 bytes*");
  assert_counting (array, 5, 1);

  layer_limit_memory (0);
  layer_refuse_calls ("clEnqueueNDRangeKernel", 0, LAYER_ALWAYS, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  assert_fails (clwrap_kernel_run (small->kernel, clwrap_range_for (array), &error, array),
                CLWRAP_ERROR_NO_MEMORY, "*CL_MEM_OBJECT_ALLOCATION_FAILURE*");
  assert_counting (array, 5, 1);

  layer_call_off ();
  increment (small->kernel, array);
  assert_counting (array, 6, 1);
}

/* The host's write reaches such a driver's copy only through the unmap. */
static void
test_failed_unmap (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapArray) array = new_counting (context, 1024, 0, 1);
  g_autoptr (ClwrapArray) copy = new_counting (context, 1024, 0, 0);
  g_autoptr (GError) error = NULL;
  const int seven = 7;

  if (support_lacks (context, "shared-memory"))
    return;
  proof_play (LAYER_CACHED_HOST_MEMORY);
  clwrap_context_set_zero_copy (context, TRUE);
  assert_ok (clwrap_array_copy_from (copy, context, array, &error));
  assert_ok (clwrap_array_fill (array, CLWRAP_HOST, &seven, &error));
  layer_fail_command ("clEnqueueUnmapMemObject", 0);
  assert_ok (clwrap_array_copy_from (copy, context, array, &error));
  assert_fails (clwrap_context_finish (context, &error), CLWRAP_ERROR_DRIVER,
                "*failed on the device*");
  assert_counting (array, 7, 0);
  assert_ok (clwrap_array_copy_from (copy, context, array, &error));
  assert_counting (copy, 7, 0);
}

static void
add_with_little_memory (const char *name, void (*test) (Small *, gconstpointer))
{
  g_autofree char *early = g_strconcat ("/poor/little-memory/", name, NULL);
  g_autofree char *late = g_strconcat ("/poor/little-memory-taken-late/", name, NULL);

  g_test_add (early, Small, NULL, small_set_up, test, small_tear_down);
  g_test_add (late, Small, GUINT_TO_POINTER (LAYER_LATE_ALLOCATION), small_set_up, test,
              small_tear_down);
}

static void
test_old_gpu (void)
{
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (GError) error = NULL;

  if (!proof_play (LAYER_OLD_GPU))
    return;
  assert_ok (devices = clwrap_device_list (NULL, &error));
  assert_fails (clwrap_context_new_for_device (devices->pdata[devices->len - 1], &error),
                CLWRAP_ERROR_UNSUPPORTED, "* has OpenCL 1.1 Old, and clwrap needs OpenCL 1.2");
  proof_assert_no_handles ();
}

/* A launch on another part ends the mapping that the fetch made, before the change is marked. */
static void
test_change_beside_a_launch (void)
{
  _Alignas(4096) int values[1024] = { 0 };
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) low = NULL;
  g_autoptr (ClwrapArray) high = NULL;
  g_autoptr (GError) error = NULL;

  if (support_lacks (context, "shared-memory"))
    return;
  proof_play (LAYER_CACHED_HOST_MEMORY);
  clwrap_context_set_zero_copy (context, TRUE);
  kernel = build (context, increment_source);
  assert_ok (array = clwrap_array_wrap (context, CLWRAP_INT, 1024, values, NULL, NULL, &error));
  assert_ok (low = clwrap_array_view (array, 0, 512, &error));
  assert_ok (high = clwrap_array_view (array, 512, 512, &error));
  increment (kernel, array);
  assert_ok (clwrap_array_fetch (low, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &error));
  increment (kernel, high);
  assert_ok (clwrap_context_finish (context, &error));
  for (int i = 0; i < 512; i++)
    values[i] = i;
  assert_ok (clwrap_array_mark_changed (low, CLWRAP_HOST, &error));
  increment (kernel, array);
  assert_counting (low, 1, 1);
  assert_counting (high, 3, 0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/poor/no-fp64", test_no_fp64);
  g_test_add_func ("/poor/no-images", test_no_images);
  g_test_add_func ("/poor/groups-of-one", test_groups_of_one);
  g_test_add_func ("/poor/little-local-memory", test_little_local_memory);
  if (g_test_thorough () || g_test_subprocess ())
    g_test_add_data_func ("/poor/primitives/groups-of-one", GUINT_TO_POINTER (LAYER_GROUPS_OF_ONE),
                          test_primitives);
  g_test_add_data_func ("/poor/primitives/little-local-memory",
                        GUINT_TO_POINTER (LAYER_LITTLE_LOCAL_MEMORY | LAYER_NO_FP64),
                        test_primitives);
  g_test_add_func ("/poor/model-on-the-poorest", test_model_on_the_poorest);
  g_test_add_func ("/poor/model-on-a-remote-device", test_model_on_a_remote_device);
  g_test_add_func ("/poor/adopting-on-a-remote-device", test_adopting_on_a_remote_device);
  g_test_add_func ("/poor/no-arg-info-from-binaries", test_no_arg_info_from_binaries);
  g_test_add_func ("/poor/no-binaries", test_no_binaries);
  g_test_add_func ("/poor/new-driver-version", test_new_driver_version);
  g_test_add_func ("/poor/platform-order", test_platform_order);
  g_test_add_func ("/poor/failed-unmap", test_failed_unmap);
  g_test_add_func ("/poor/change-beside-a-launch", test_change_beside_a_launch);
  g_test_add_func ("/poor/old-gpu", test_old_gpu);
  add_with_little_memory ("pool-gives-way", test_pool_gives_way);
  add_with_little_memory ("four-times-the-memory", test_four_times_the_memory);
  add_with_little_memory ("no-room-at-launch", test_no_room_at_launch);
  return support_run ();
}
