/* The macros for calls, as C++ sees them. */
#include <CL/cl_platform.h>
#include <complex>
#include <vector>

#include "support/kernels.h"

static void
test_every_kind_of_argument ()
{
  Rig *rig = rig_get ("arguments.cl", TRUE);
  g_autoptr (ClwrapArray) y = new_array (rig->context, CLWRAP_FLOAT, 4);
  g_autoptr (ClwrapKernel) bound = nullptr;
  g_autoptr (GError) error = nullptr;
  const std::vector<float> x = { 1, 2, 3, 4 };
  cl_float4 step = { { 10, 20, 30, 40 } };
  float out[4] = { 0 };
  unsigned char byte = 0;
  int calls = 0;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "saxpy"), clwrap_range_for (y), &error, ++calls,
                                clwrap_host_in (x.data (), x.size ()), clwrap_inout (y)));
  assert_ok (bound =
                 clwrap_kernel_bind (rig_kernel (rig, "quads"), &error,
                                     clwrap_named ("step", clwrap_value (step)), clwrap_at (0, y)));
  assert_ok (clwrap_kernel_run (bound, clwrap_range_1d (1), &error));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "saxpy"), clwrap_range_for (y), &error, 0.5, y,
                                clwrap_host_out (out, 4)));
  g_assert_cmpfloat (out[3], ==, 22);
  g_assert_cmpint (calls, ==, 1);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "first_byte"), clwrap_range_1d (1), &error,
                                nullptr, clwrap_host_out (&byte, 1)));
  g_assert_cmpint (byte, ==, 77);
}

static void
test_wrong_calls_are_refused ()
{
  ClwrapKernel *saxpy = rig_kernel (rig_get ("arguments.cl", TRUE), "saxpy");
  g_autoptr (GError) error = nullptr;
  std::vector<int> ints (4);

  assert_fails (clwrap_kernel_run (saxpy, clwrap_range_1d (4), &error, true,
                                   clwrap_host_in (ints.data (), 4), nullptr),
                CLWRAP_ERROR_ARGUMENT, "*argument 1*host memory of int");
  assert_fails (clwrap_kernel_run (saxpy, clwrap_range_1d (4), &error, 1, ints.data (), nullptr),
                CLWRAP_ERROR_ARGUMENT, "*a bare pointer*");
}

static void
test_enums_are_numbers ()
{
  enum class Shade : unsigned char
  {
    none,
    dark = 77
  };
  Rig *rig = rig_get ("arguments.cl", TRUE);
  g_autoptr (GError) error = nullptr;
  Shade shade = Shade::none;
  float out = 0;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "first_byte"), clwrap_range_1d (1), &error,
                                nullptr, clwrap_host_out (&shade, 1)));
  g_assert_true (shade == Shade::dark);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "store"), clwrap_range_1d (1), &error, shade,
                                clwrap_host_out (&out, 1)));
  g_assert_cmpfloat (out, ==, 77);
}

namespace scene
{
enum Shade
{
  LIGHT
};

struct Point
{
  float x, y;
};

struct Shape
{
  Point corners[2];
  std::complex<float> phase;
  cl_int4 bits;
  cl_float3 normal;
  short matrix[2][3];
  Shade shade;
  bool hidden;
};
}

static void
test_structs_are_described ()
{
  g_autoptr (GError) error = nullptr;
  const ClwrapDescription *shape = clwrap_describe (
      scene::Shape, &error, (corners, clwrap_describe (scene::Point, &error, x, y)), phase, bits,
      (normal, CLWRAP_VECTOR (CLWRAP_FLOAT, 3)), matrix, shade, hidden);

  g_assert_no_error (error);
  assert_matches (
      clwrap_description_get_declaration (shape),
      "*float y;*} Point;*Point corners[2];*float2 phase; /* float complex */*int4 bits;"
      "*float3 normal;*short matrix[2][3];*uint shade;*uchar hidden; /* bool */*} Shape;*");
  g_assert_cmpuint (CLWRAP_ELEMENT_AT (static_cast<scene::Shade *> (nullptr)), ==, CLWRAP_ENUM);
  g_assert_cmpuint (clwrap_arg (2.0f).type, ==, CLWRAP_FLOAT);
}

static void
test_flags_combine ()
{
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapSampler) sampler = nullptr;

  assert_ok (sampler = clwrap_sampler_new (
                 CLWRAP_ADDRESS_REPEAT, CLWRAP_SAMPLER_LINEAR | CLWRAP_SAMPLER_NORMALIZED, &error));
  g_assert_cmpint (CLWRAP_DEBUG_LAUNCHES | CLWRAP_DEBUG_CACHE | CLWRAP_DEBUG_SYNC, ==, 13);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/cxx/every-kind-of-argument", test_every_kind_of_argument);
  g_test_add_func ("/cxx/wrong-calls-are-refused", test_wrong_calls_are_refused);
  g_test_add_func ("/cxx/enums-are-numbers", test_enums_are_numbers);
  g_test_add_func ("/cxx/structs-are-described", test_structs_are_described);
  g_test_add_func ("/cxx/flags-combine", test_flags_combine);
  return rig_run_tests ();
}
