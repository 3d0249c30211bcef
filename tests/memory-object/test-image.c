/* Images and samplers. */
#include "support/kernels.h"

#define WIDTH 37
#define HEIGHT 21
#define FLOAT4 CLWRAP_VECTOR (CLWRAP_FLOAT, 4)

/* NULL if the test is skipped. */
static Rig *
rig_for (gboolean zero_copy)
{
  g_autoptr (ClwrapContext) context = support_context ();

  return support_lacks (context, "images") ? NULL : rig_get ("images.cl", zero_copy);
}

/* Channel c of pixel i is 4 * i + c. */
static ClwrapImage *
new_ramp (ClwrapContext *context, gsize width, gsize height, gsize depth)
{
  gsize count = width * height * depth;
  g_autofree float *values = g_new (float, 4 * count);
  g_autoptr (GError) error = NULL;
  ClwrapImage *image;

  for (gsize i = 0; i < 4 * count; i++)
    values[i] = (float) i;
  assert_ok (image = depth == 1
                         ? clwrap_image_new_2d (context, FLOAT4, width, height, 0, &error)
                         : clwrap_image_new_3d (context, FLOAT4, width, height, depth, 0, &error));
  assert_ok (clwrap_array_write (clwrap_image_get_pixels (image), 0, count, values, &error));
  return image;
}

static void
test_a_pipeline_stays_on_the_device (gboolean zero_copy)
{
  static const float rows[] = { 0, 0, 1, 0, 0.5f, 0.5f, 0, 0, 1, 0, 0, 0 };
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapImage) a = NULL;
  g_autoptr (ClwrapImage) b = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree float *out = NULL;
  ClwrapRange range;

  if (rig == NULL)
    return;
  a = new_ramp (rig->context, WIDTH, HEIGHT, 1);
  assert_ok (
      b = clwrap_image_new_2d (rig->context, FLOAT4, WIDTH, HEIGHT, CLWRAP_IMAGE_DEFAULT, &error));
  range = clwrap_range_rounded_up (clwrap_range_for_image (a));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "expose"), range, &error, a, clwrap_overwrite (b),
                                WIDTH, HEIGHT, 1, 2));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "mix_channels"), range, &error, b, a, WIDTH,
                                HEIGHT, clwrap_host_in (rows, 12)));
  out = read_all (clwrap_image_get_pixels (a));
  for (int i = 0; i < 4 * WIDTH * HEIGHT; i += 4)
    {
      g_assert_cmpfloat (out[i], ==, 2 * (i + 1));
      g_assert_cmpfloat (out[i + 1], ==, 2 * i - 1);
      g_assert_cmpfloat (out[i + 2], ==, 2 * (i - 1));
      g_assert_cmpfloat (out[i + 3], ==, 2 * (i + 2));
    }
  if (!zero_copy)
    assert_moved (rig->context, WIDTH * HEIGHT * 16 + sizeof rows, WIDTH * HEIGHT * 16);
}

static void
sample (Rig *rig, ClwrapImage *image, ClwrapAddressMode mode, ClwrapSamplerFlags flags, float x,
        float y, float pixel[4])
{
  g_autoptr (ClwrapSampler) sampler = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (sampler = clwrap_sampler_new (mode, flags, &error));
  assert_ok (kernel = clwrap_kernel_bind (rig_kernel (rig, "sample"), &error, image, sampler));
  g_clear_pointer (&sampler, clwrap_sampler_unref);
  assert_ok (
      clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, x, y, clwrap_host_out (pixel, 4)));
}

static void
test_samplers (void)
{
  static const struct
  {
    ClwrapAddressMode mode;
    ClwrapSamplerFlags flags;
    float x, green;
  } cases[] = {
    { CLWRAP_ADDRESS_CLAMP_TO_EDGE, CLWRAP_SAMPLER_DEFAULT, 9, 13 },
    { CLWRAP_ADDRESS_BORDER, CLWRAP_SAMPLER_DEFAULT, 9, 0 },
    { CLWRAP_ADDRESS_NONE, CLWRAP_SAMPLER_DEFAULT, 2.5f, 9 },
    { CLWRAP_ADDRESS_CLAMP_TO_EDGE, CLWRAP_SAMPLER_LINEAR, 2, 7 },
    { CLWRAP_ADDRESS_REPEAT, CLWRAP_SAMPLER_NORMALIZED, 1.375f, 5 },
    { CLWRAP_ADDRESS_MIRROR, CLWRAP_SAMPLER_NORMALIZED, 1.375f, 9 },
  };
  Rig *rig = rig_for (TRUE);
  g_autoptr (ClwrapImage) image = rig != NULL ? new_ramp (rig->context, 4, 1, 1) : NULL;
  float pixel[4] = { 0 };

  for (gsize i = 0; rig != NULL && i < G_N_ELEMENTS (cases); i++)
    {
      sample (rig, image, cases[i].mode, cases[i].flags, cases[i].x, 0.5f, pixel);
      g_assert_cmpfloat_with_epsilon (pixel[1], cases[i].green, 0.05);
    }
}

static void
test_normalized_bytes_and_zeros (void)
{
  Rig *rig = rig_for (TRUE);
  g_autoptr (ClwrapImage) image = NULL;
  g_autoptr (GError) error = NULL;
  const guchar blue[] = { 255, 0, 51, 0 };
  float pixel[4] = { 0 };

  if (rig == NULL)
    return;
  assert_ok (image = clwrap_image_new_2d (rig->context, CLWRAP_VECTOR (CLWRAP_UCHAR, 4), 3, 3,
                                          CLWRAP_IMAGE_NORMALIZED | CLWRAP_IMAGE_BGRA, &error));
  assert_ok (clwrap_array_write (clwrap_image_get_pixels (image), 4, 1, blue, &error));
  sample (rig, image, CLWRAP_ADDRESS_NONE, 0, 1.5f, 1.5f, pixel);
  g_assert_cmpfloat_with_epsilon (pixel[0], 0.2, 1e-6);
  g_assert_cmpfloat_with_epsilon (pixel[2], 1, 1e-6);
  sample (rig, image, CLWRAP_ADDRESS_NONE, 0, 2.5f, 2.5f, pixel);
  g_assert_cmpfloat (pixel[2], ==, 0);
}

static void
test_volumes_and_partial_changes (gboolean zero_copy)
{
  Rig *rig = rig_for (zero_copy);
  g_autoptr (ClwrapImage) volume = NULL;
  g_autoptr (ClwrapArray) across_slices = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapArray *pixels;
  float sums[4][5][4] = { 0 };

  if (rig == NULL)
    return;
  pixels = clwrap_image_get_pixels (volume = new_ramp (rig->context, 5, 4, 3));
  g_assert_cmpuint (clwrap_image_get_size (volume, 2), ==, 3);
  assert_ok (clwrap_array_fetch (pixels, rig->context, CLWRAP_FETCH_DEFAULT, &error));
  assert_moved (rig->context, 60 * 16, 0);
  /* The last row of one slice and the first of the next. */
  across_slices = new_rectangle (pixels, 3, 1, 2, 2);
  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "negate"), clwrap_range_1d (4), &error, across_slices));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "sum_slices"), clwrap_range_2d (5, 4), &error,
                                volume, clwrap_host_out (sums[0][0], 80)));
  g_assert_cmpfloat (sums[0][0][0], ==, 0 + 80 + 160);
  g_assert_cmpfloat (sums[0][1][0], ==, 4 - 84 + 164);
  g_assert_cmpfloat (sums[3][2][1], ==, -69 + 149 + 229);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_BYTES_TO_DEVICE), ==, 0);
}

static void
test_wrong_images_are_refused (void)
{
  Rig *rig = rig_for (TRUE);
  g_autoptr (ClwrapImage) flat = NULL;
  g_autoptr (ClwrapImage) volume = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapRange one = clwrap_range_2d (1, 1);
  ClwrapKernel *expose;

  if (rig == NULL)
    return;
  flat = new_ramp (rig->context, 2, 2, 1);
  volume = new_ramp (rig->context, 2, 2, 2);
  expose = rig_kernel (rig, "expose");
  assert_fails (clwrap_kernel_run (expose, one, &error, volume, flat, 1, 1, 0, 1),
                CLWRAP_ERROR_ARGUMENT, "*argument 0 '*image2d_t in' was given a 3-D image");
  assert_fails (clwrap_kernel_run (expose, one, &error, flat, flat, 1, 1, 0, 1),
                CLWRAP_ERROR_ARGUMENT, "*overlaps*");
  assert_fails (clwrap_kernel_run (expose, one, &error, clwrap_image_get_pixels (flat)),
                CLWRAP_ERROR_ARGUMENT, "*an array of float4");
  assert_fails (clwrap_kernel_run (expose, one, &error, clwrap_overwrite (flat)),
                CLWRAP_ERROR_ARGUMENT, "*cannot write*");
  assert_fails (clwrap_kernel_run (expose, one, &error, flat, clwrap_in (flat)),
                CLWRAP_ERROR_ARGUMENT, "*cannot read*");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "negate"), one, &error, flat),
                CLWRAP_ERROR_ARGUMENT, "*clwrap_image_get_pixels()");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "sample"), one, &error, flat, 0),
                CLWRAP_ERROR_ARGUMENT, "*'sampler_t sampler' was given the number 0");
  assert_fails (clwrap_image_new_2d (rig->context, CLWRAP_DOUBLE, 1, 1, 0, &error),
                CLWRAP_ERROR_INVALID, "*no image format*double");
  assert_fails (clwrap_image_new_2d (rig->context, FLOAT4, 1, 1, CLWRAP_IMAGE_NORMALIZED, &error),
                CLWRAP_ERROR_INVALID, "*no normalized image format*");
  assert_fails (clwrap_image_new_2d (rig->context, FLOAT4, 1 << 30, 1, 0, &error),
                CLWRAP_ERROR_UNSUPPORTED, "*width is 1073741824*");
  assert_fails (clwrap_sampler_new (CLWRAP_ADDRESS_REPEAT, 0, &error), CLWRAP_ERROR_INVALID,
                "*NORMALIZED");
  assert_fails (clwrap_sampler_new (9, 0, &error), CLWRAP_ERROR_INVALID, "*makes no sampler");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  rig_add_both_ways ("/image/a-pipeline-stays-on-the-device", test_a_pipeline_stays_on_the_device);
  rig_add_both_ways ("/image/volumes-and-partial-changes", test_volumes_and_partial_changes);
  g_test_add_func ("/image/samplers", test_samplers);
  g_test_add_func ("/image/normalized-bytes-and-zeros", test_normalized_bytes_and_zeros);
  g_test_add_func ("/image/wrong-images-are-refused", test_wrong_images_are_refused);
  return rig_run_tests ();
}
