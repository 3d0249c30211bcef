/* Other vendors' hardware, as the layer plays it. */
#include "model/model.h"
#include "support/proof.h"

static const char source[] = "kernel void increment (global int *x) { x[get_global_id (0)]++; }\n"
                             "kernel __attribute__ ((reqd_work_group_size (512, 1, 1))) void\n"
                             "wide (global int *x) { x[get_global_id (0)] = get_local_id (0); }\n";

static GError *error;

static ClwrapKernel *
build (ClwrapContext *context, const char *text, const char *name)
{
  g_autoptr (ClwrapProgram) program = NULL;
  ClwrapKernel *kernel;

  assert_ok (program = clwrap_program_new_from_source (context, "test.cl", text, NULL, &error));
  assert_ok (kernel = clwrap_kernel_new (program, name, &error));
  return kernel;
}

/* The host writes the array, a kernel changes it, and the host reads it. */
static void
go_there_and_back (ClwrapContext *context, ClwrapArray *array)
{
  g_autoptr (ClwrapKernel) kernel = build (context, source, "increment");
  gsize length = clwrap_array_get_length (array);
  g_autofree int *values = g_new (int, length);

  for (gsize i = 0; i < length; i++)
    values[i] = (int) i;
  assert_ok (clwrap_array_write (array, 0, length, values, &error));
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (3), &error, array));
  assert_ok (clwrap_array_read (array, 0, length, values, &error));
  for (gsize i = 0; i < length; i++)
    if (values[i] != (int) i + (i < 3))
      g_error ("element %zu is %d", i, values[i]);
}

static guint64
bytes_copied (void)
{
  return layer_count (LAYER_BYTES_TO_DEVICE) + layer_count (LAYER_BYTES_TO_HOST);
}

static void
test_intel_shares_any_size (void)
{
  static const gsize lengths[] = { 3, 16, 1001, 40001, 600001 };
  _Alignas(4096) static int wrapped[1024];
  g_autoptr (ClwrapContext) context = NULL;

  if (!proof_play (LAYER_INTEL_INTEGRATED))
    return;
  context = support_context ();
  clwrap_context_set_zero_copy (context, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_autoptr (ClwrapArray) array = NULL;

      assert_ok (array = clwrap_array_new (context, CLWRAP_INT, lengths[i], &error));
      go_there_and_back (context, array);
    }
  g_assert_cmpuint (bytes_copied (), ==, 0);

  /* The caller's memory cannot be rounded up, so the library makes the copies, and counts them. */
  for (gsize length = 1024; length >= 1023; length--)
    {
      g_autoptr (ClwrapArray) array = NULL;

      assert_ok (array =
                     clwrap_array_wrap (context, CLWRAP_INT, length, wrapped, NULL, NULL, &error));
      go_there_and_back (context, array);
      g_assert_cmpuint (bytes_copied (), ==, length == 1024 ? 0 : 2 * length * sizeof (int));
    }
  g_assert_cmpuint (layer_count (LAYER_BYTES_BY_MAPS), ==, 0);
}

/* Large enough to be staged. */
#define LARGE ((gsize) 2 << 20)

static void
test_arc_stages_on_the_host (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) array = NULL;

  if (!proof_play (LAYER_INTEL_ARC))
    return;
  context = support_context ();
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, LARGE, &error));
  go_there_and_back (context, array);
  g_assert_cmpuint (layer_count_calls ("clEnqueueMapBuffer"), >, 0);
  g_assert_cmpuint (layer_count (LAYER_DEVICE_MEMORY), ==, LARGE * sizeof (int));
}

static void
test_copies_host_pointers (gconstpointer role)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) array = NULL;

  if (!proof_play (GPOINTER_TO_UINT (role)))
    return;
  context = support_context ();
  clwrap_context_set_zero_copy (context, TRUE);
  g_assert_false (clwrap_device_has (clwrap_context_get_device (context), "shared-memory"));
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, LARGE, &error));
  go_there_and_back (context, array);
  g_assert_cmpuint (bytes_copied (), ==, 2 * LARGE * sizeof (int));
  g_assert_cmpuint (layer_count_calls ("clEnqueueMapBuffer"), ==, 0);
}

static void
test_intel_log (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) clean = NULL;
  g_autoptr (ClwrapProgram) broken = NULL;

  if (!proof_play (LAYER_INTEL_CPU))
    return;
  context = support_context ();
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_OFF);
  clean = build (context, source, "increment");
  g_assert_cmpstr (clwrap_program_get_log (clwrap_kernel_get_program (clean)), ==, "");

  broken =
      clwrap_program_new_from_source (context, "bad.cl", "constant int x = Done;", NULL, &error);
  g_assert_nonnull (error);
  g_assert_null (strstr (error->message, "Compilation started"));
  assert_fails (broken, CLWRAP_ERROR_BUILD, "*bad.cl:1:*Done*");
}

static void
test_amd_runs_a_required_group (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) wide = NULL;
  g_autoptr (ClwrapKernel) plain = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapRange range = clwrap_range_1d (512);

  if (!proof_play (LAYER_AMD))
    return;
  context = support_context ();
  wide = build (context, source, "wide");
  plain = build (context, source, "increment");
  g_assert_cmpuint (clwrap_kernel_get_max_group_size (wide), ==, 512);
  g_assert_cmpuint (clwrap_kernel_get_max_group_size (plain), ==, 256);
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, 512, &error));
  assert_ok (clwrap_kernel_run (wide, range, &error, array));
  assert_ok (proof_expect_counting (array, 0, 1, &error));
  assert_fails (
      clwrap_kernel_run (plain, clwrap_range_with_local (range, 512, 1, 1), &error, array),
      CLWRAP_ERROR_RANGE, "*512 items is past the device's limit of 256");
  clwrap_context_set_max_group_size (context, 256);
  assert_fails (clwrap_kernel_run (wide, range, &error, array), CLWRAP_ERROR_RANGE,
                "*the context's cap of 256");
}

/* Kernels still run, and the types behind their typedefs are still checked. */
static void
test_no_int64 (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;

  if (!proof_play (LAYER_NO_INT64 | LAYER_NO_FP64))
    return;
  context = support_context ();
  assert_fails (clwrap_device_select ("has=int64", &error), CLWRAP_ERROR_NO_DEVICE, "*int64*");
  kernel = build (context, "typedef int cell; kernel void k (global cell *x) { *x = 7; }", "k");
  g_assert_cmpuint (clwrap_kernel_get_param_type (kernel, 0), ==, CLWRAP_INT);
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, 1, &error));
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, array));
  assert_ok (proof_expect_counting (array, 7, 0, &error));
  assert_fails (clwrap_map (context, array, "i", &error), CLWRAP_ERROR_UNSUPPORTED,
                "map: * lacks 64-bit integers*");
}

static void
test_other_byte_order (void)
{
  if (!proof_play (LAYER_OTHER_BYTE_ORDER))
    return;
  assert_fails (clwrap_context_new (NULL, &error), CLWRAP_ERROR_UNSUPPORTED,
                "* has another byte order than the host*");
  proof_assert_no_handles ();
}

static void
test_32_bit_addresses (void)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapRange past = clwrap_range_with_offset (clwrap_range_1d (8), G_MAXUINT32 - 4, 0, 0);

  if (!proof_play (LAYER_32_BIT_ADDRESSES))
    return;
  context = support_context ();
  kernel = build (context, source, "increment");
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, 1, &error));
  assert_fails (clwrap_kernel_run (kernel, clwrap_range_1d ((gsize) -1), &error, array),
                CLWRAP_ERROR_RANGE, "*more than the device can number");
  assert_fails (clwrap_kernel_run (kernel, past, &error, array), CLWRAP_ERROR_RANGE,
                "*more than the device can number");
}

/* Bin k gets k + 1 values, around its middle. */
static void
check_histogram (ClwrapContext *context, double lower, double upper, gsize bins)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (float));
  g_autoptr (ClwrapArray) in = NULL;
  g_autoptr (ClwrapArray) counts = NULL;

  for (gsize bin = 0; bin < bins; bin++)
    for (gsize k = 0; k <= bin; k++)
      {
        float value =
            (float) (lower
                     + (upper - lower) * ((double) bin + 0.3 + 0.01 * (double) k) / (double) bins);

        g_array_append_val (values, value);
      }
  assert_ok (in = clwrap_array_new_copy (context, CLWRAP_FLOAT, values->len, values->data, &error));
  assert_ok (counts = clwrap_array_new (context, CLWRAP_INT, bins, &error));
  assert_ok (clwrap_histogram (context, in, counts, lower, upper, &error));
  assert_ok (proof_expect_counting (counts, 1, 1, &error));
}

/* In the first range the bins for each unit are a subnormal number, and in the second their width.
 */
static void
test_no_subnormals (void)
{
  g_autoptr (ClwrapContext) context = NULL;

  if (!proof_play (LAYER_NO_SUBNORMALS | LAYER_NO_FP64))
    return;
  context = support_context ();
  check_histogram (context, -1.5e38, 1.7e38, 3);
  check_histogram (context, 1e-37, 2e-37, 20);
}

static void
test_only_four_channels (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (World) world = NULL;

  if (support_lacks (context, "images"))
    return;
  proof_play (LAYER_ONLY_FOUR_CHANNELS);
  assert_fails (clwrap_image_new_2d (context, CLWRAP_FLOAT, 4, 4, CLWRAP_IMAGE_DEFAULT, &error),
                CLWRAP_ERROR_UNSUPPORTED, "* lacks this format of 2-D images of float");
  world = world_new (WORLD_ZERO_COPY);
  for (guint32 seed = 1; seed <= proof_rounds (20); seed++)
    world_run (world, seed, 40, (Fault){ FAULT_NONE, 0 });
  proof_play (0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/vendors/intel/shares-any-size", test_intel_shares_any_size);
  g_test_add_func ("/vendors/intel/arc-stages-on-the-host", test_arc_stages_on_the_host);
  g_test_add_func ("/vendors/intel/log-has-no-stages", test_intel_log);
  g_test_add_data_func ("/vendors/mali/copies-are-counted", GUINT_TO_POINTER (LAYER_MALI),
                        test_copies_host_pointers);
  g_test_add_data_func ("/vendors/clvk/copies-are-counted", GUINT_TO_POINTER (LAYER_CLVK),
                        test_copies_host_pointers);
  g_test_add_func ("/vendors/amd/runs-a-required-group", test_amd_runs_a_required_group);
  g_test_add_func ("/vendors/no-int64", test_no_int64);
  g_test_add_func ("/vendors/other-byte-order", test_other_byte_order);
  g_test_add_func ("/vendors/32-bit-addresses", test_32_bit_addresses);
  g_test_add_func ("/vendors/no-subnormals", test_no_subnormals);
  g_test_add_func ("/vendors/only-four-channels", test_only_four_channels);
  return support_run ();
}
