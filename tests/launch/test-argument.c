/* The functions under the macros, called as another language's binding calls them. */
#include "support/kernels.h"

#define LENGTH 10

static void
test_arguments_by_name_index_and_access (void)
{
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) from = new_iota (rig->context, LENGTH, 5);
  g_autoptr (ClwrapArray) to = new_iota (rig->context, LENGTH, 100);
  g_autoptr (GError) error = NULL;
  ClwrapArg input = clwrap_arg_with_access (clwrap_arg_array (from), CLWRAP_READ);
  ClwrapArg output = clwrap_arg_with_access (clwrap_arg_array (to), CLWRAP_OVERWRITE);
  ClwrapArg args[] = { clwrap_arg_with_name (output, "to"), clwrap_arg_with_index (input, 0) };

  count_from_now (rig->context);
  assert_ok (clwrap_kernel_runv (rig_kernel (rig, "copy_without_const"), clwrap_range_1d (LENGTH),
                                 args, G_N_ELEMENTS (args), &error));
  check_series (to, 5, 1);
  check_series (from, 5, 1);
  assert_moved (rig->context, LENGTH * sizeof (int), LENGTH * sizeof (int));
}

static void
test_only_a_null_pointer_is_launched (void)
{
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (GError) error = NULL;
  int total = 7;
  ClwrapArg args[] = { clwrap_arg_pointer (NULL), clwrap_arg_signed (0),
                       clwrap_arg_host (CLWRAP_INT, &total, 1, CLWRAP_READ_WRITE) };

  assert_ok (clwrap_kernel_runv (rig_kernel (rig, "sum"), clwrap_range_1d (1), args, 3, &error));
  g_assert_cmpint (total, ==, 7);
  args[0] = clwrap_arg_pointer (&total);
  g_assert_false (
      clwrap_kernel_runv (rig_kernel (rig, "sum"), clwrap_range_1d (1), args, 3, &error));
  g_assert_error (error, clwrap_error_quark (), CLWRAP_ERROR_ARGUMENT);
}

static void
test_bit_fields_are_numbers (void)
{
  struct
  {
    signed int small : 3;
    unsigned int flags : 31;
    _Bool truth : 1;
    __extension__ long long wide : 40;
  } fields = { -2, 0x7fffffff, 1, -(1LL << 38) };
  const ClwrapArg args[] = { clwrap_arg (fields.small++), clwrap_arg (fields.flags),
                             clwrap_arg (fields.truth), clwrap_arg (fields.wide) };
  const gint64 values[] = { -2, 0x7fffffff, 1, -(1LL << 38) };

  g_assert_cmpint (fields.small, ==, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (args); i++)
    {
      g_assert_true (args[i].tag == CLWRAP_ARG_SIGNED || args[i].tag == CLWRAP_ARG_UNSIGNED);
      g_assert_cmpint (args[i].value.i, ==, values[i]);
    }
  g_assert_cmpuint (args[0].type, ==, CLWRAP_INT);
  g_assert_cmpuint (args[3].type, ==, CLWRAP_LONG);
  g_assert_cmpuint (clwrap_arg (&fields).tag, ==, CLWRAP_ARG_POINTER);
}

/* A binding's wrapper takes a reference of its own, which may outlive the first. */
static void
test_second_references (void)
{
  static const float pixels[] = { 1, 2, 3, 4, 5, 6, 7, 8 };
  ClwrapType float4 = clwrap_type_from_name ("float4");
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (Rig) rig = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapDevice *device;
  ClwrapSampler *sampler;
  ClwrapImage *image;
  float pixel[4] = { 0 };

  assert_ok (device = clwrap_device_select (NULL, &error));
  g_assert_true (clwrap_device_ref (device) == device);
  clwrap_device_unref (device);
  assert_ok (context = clwrap_context_new_for_device (device, &error));
  clwrap_device_unref (device);
  if (support_lacks (context, "images"))
    return;

  rig = rig_new (clwrap_context_ref (context), "images.cl");
  assert_ok (image = clwrap_image_new_2d (context, float4, 2, 1, CLWRAP_IMAGE_DEFAULT, &error));
  assert_ok (clwrap_array_write (clwrap_image_get_pixels (image), 0, 2, pixels, &error));
  assert_ok (sampler = clwrap_sampler_new (CLWRAP_ADDRESS_BORDER, CLWRAP_SAMPLER_DEFAULT, &error));
  ClwrapArg args[] = { clwrap_arg_image (clwrap_image_ref (image)),
                       clwrap_arg_sampler (clwrap_sampler_ref (sampler)), clwrap_arg_real (1.5),
                       clwrap_arg_real (0.5),
                       clwrap_arg_host (float4, pixel, 1, CLWRAP_OVERWRITE) };
  clwrap_image_unref (image);
  clwrap_sampler_unref (sampler);
  assert_ok (clwrap_kernel_runv (rig_kernel (rig, "sample"), clwrap_range_1d (1), args, 5, &error));
  assert_bytes (pixel, pixels + 4, sizeof pixel);
  clwrap_image_unref (image);
  clwrap_sampler_unref (sampler);
}

static void
test_reductions (void)
{
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  ClwrapOp *sum = clwrap_op_get_builtin (CLWRAP_BUILTIN_SUM);
  ClwrapOp *bits = clwrap_op_new ("a | b", "0", CLWRAP_OP_COMMUTATIVE);
  g_autoptr (ClwrapArray) x = new_iota (context, LENGTH, 1);
  g_autoptr (ClwrapArray) out = new_array (context, CLWRAP_INT, 1);
  g_autoptr (GError) error = NULL;
  ClwrapArg args[] = { clwrap_arg_array (x), clwrap_arg_signed (2) };
  int result = 0;

  assert_ok (clwrap_reduce_read (context, x, CLWRAP_INT, &result, bits, &error));
  g_assert_cmpint (result, ==, 15);
  clwrap_op_unref (bits);
  clwrap_op_unref (sum); /* built in, so it lasts */
  assert_ok (clwrap_dot_read (context, x, x, CLWRAP_INT, &result, &error));
  g_assert_cmpint (result, ==, 385);
  assert_ok (clwrap_map_reduce_readv (context, CLWRAP_INT, &result, sum, "a * b", args, 2, &error));
  g_assert_cmpint (result, ==, 110);
  assert_ok (clwrap_map_reducev (context, out, sum, "a * b", args, 2, &error));
  g_assert_cmpint (read_int (out, 0), ==, 110);
}

static void
test_select_and_stencil (void)
{
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  g_autoptr (ClwrapArray) x = new_iota (context, LENGTH, 1);
  g_autoptr (ClwrapArray) out = new_array (context, CLWRAP_INT, LENGTH);
  g_autoptr (ClwrapArray) chosen = new_view (out, 0, 3);
  g_autoptr (ClwrapArray) count = new_array (context, CLWRAP_INT, 1);
  g_autoptr (GError) error = NULL;
  ClwrapArg three = clwrap_arg_signed (3);

  assert_ok (clwrap_selectv (context, x, out, count, "x % a == 0", &three, 1, &error));
  g_assert_cmpint (read_int (count, 0), ==, 3);
  check_series (chosen, 3, 3);
  assert_ok (clwrap_stencilv (context, x, out, CLWRAP_EDGE_CONSTANT, clwrap_arg_signed (LENGTH + 1),
                              "at (1)", NULL, 0, &error));
  check_series (out, 2, 1);
}

static void
test_tuning (void)
{
  static const char source[] = "kernel void fill (global int *x) { x[get_global_id (0)] = 3; }";
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, "fill.cl", source, NULL);
  g_autoptr (ClwrapArray) x = new_iota (context, LENGTH, 1);
  g_autoptr (ClwrapCandidate) best = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapArg output = clwrap_arg_with_access (clwrap_arg_array (x), CLWRAP_OVERWRITE);

  clwrap_tuner_add_range (tuner, "GROUP", CLWRAP_ROLE_LOCAL_X, 2, 2, 1, 2);
  assert_ok (best =
                 clwrap_tuner_tunev (tuner, "fill", clwrap_range_1d (LENGTH), &output, 1, &error));
  g_assert_cmpuint (clwrap_candidate_apply (best, clwrap_range_1d (LENGTH)).local[0], ==, 2);
  check_series (x, 1, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/bindings/arguments-by-name-index-and-access",
                   test_arguments_by_name_index_and_access);
  g_test_add_func ("/bindings/only-a-null-pointer-is-launched",
                   test_only_a_null_pointer_is_launched);
  g_test_add_func ("/bindings/bit-fields-are-numbers", test_bit_fields_are_numbers);
  g_test_add_func ("/bindings/second-references", test_second_references);
  g_test_add_func ("/bindings/reductions", test_reductions);
  g_test_add_func ("/bindings/select-and-stencil", test_select_and_stencil);
  g_test_add_func ("/bindings/tuning", test_tuning);
  return rig_run_tests ();
}
