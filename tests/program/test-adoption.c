/* Programs that the caller has built with OpenCL's own calls. */
#include <clwrap/interop.h>

#include "layer/layer.h"
#include "program/compiler.h"
#include "support/programs.h"

static cl_program
create (ClwrapContext *context, const char *text)
{
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (clwrap_context_get_cl_context (context), 1, &text, NULL, &status);

  g_assert_cmpint (status, ==, CL_SUCCESS);
  return program;
}

static ClwrapProgram *
adopt_built (ClwrapContext *context, const char *text, const char *flags)
{
  g_auto (cl_program) raw = create (context, text);
  g_autoptr (GError) error = NULL;
  ClwrapProgram *program;

  g_assert_cmpint (clBuildProgram (raw, 0, NULL, flags, NULL, NULL), ==, CL_SUCCESS);
  assert_ok (program = clwrap_program_adopt (context, raw, &error));
  g_assert_true (clwrap_program_get_cl_program (program) == raw);
  return program;
}

static void
test_kernels_are_checked (void)
{
  static const char *const flags[] = { "-DT=int", "-DT=int -cl-kernel-arg-info" };

  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      g_autoptr (ClwrapContext) context = support_context ();
      g_autoptr (ClwrapProgram) program = adopt_built (
          context, "typedef T number; kernel void value (global number *out) { *out = 9; }",
          flags[i]);
      g_autoptr (ClwrapKernel) kernel = NULL;
      g_autoptr (GError) error = NULL;
      float wrong = 0;

      g_assert_cmpint (support_run_value (program), ==, 9);
      assert_ok (kernel = clwrap_kernel_new (program, "value", &error));
      assert_fails (
          clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, clwrap_host_inout (&wrong, 1)),
          CLWRAP_ERROR_ARGUMENT, "value (<cl_program>): *global number *out*");
      assert_fails (clwrap_program_store (program, &error), CLWRAP_ERROR_UNSUPPORTED,
                    "*it was built outside the library");
    }
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);
}

static void
test_compiled_object_is_a_part (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_auto (cl_program) raw = create (context, "int f (void) { return 8; }");
  g_autoptr (ClwrapProgram) theirs = NULL;
  g_autoptr (ClwrapProgram) ours = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (clCompileProgram (raw, 0, NULL, "", 0, NULL, NULL, NULL, NULL), ==, CL_SUCCESS);
  clwrap_build_options_set_linkable (options, TRUE);
  assert_ok (theirs = clwrap_program_adopt (context, raw, &error));
  assert_ok (
      ours = clwrap_program_new_from_source (
          context, NULL, "int f (void);\n#define VALUE f ()\n" VALUE_KERNEL, options, &error));
  assert_ok (program = clwrap_program_link (context, NULL, (ClwrapProgram *[]){ ours, theirs }, 2,
                                            NULL, &error));
  g_assert_cmpint (support_run_value (program), ==, 8);
  assert_fails (clwrap_program_store (program, &error), CLWRAP_ERROR_UNSUPPORTED,
                "*<cl_program> is not cached*");
}

static void
test_unfit_programs_are_refused (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapContext) stranger = support_context ();
  g_auto (cl_program) unbuilt = create (context, "kernel void k (int n) {}");
  g_auto (cl_program) failed = create (context, "#error on purpose");
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_program_adopt (stranger, unbuilt, &error), CLWRAP_ERROR_INVALID,
                "the program belongs to another cl_context");
  assert_fails (clwrap_program_adopt (context, unbuilt, &error), CLWRAP_ERROR_INVALID,
                "the program has not been built for *");
  g_assert_cmpint (clBuildProgram (failed, 0, NULL, "", NULL, NULL), !=, CL_SUCCESS);
  assert_fails (clwrap_program_adopt (context, failed, &error), CLWRAP_ERROR_INVALID,
                "the program has not been built for *");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/adoption/kernels-are-checked", test_kernels_are_checked);
  g_test_add_func ("/adoption/a-compiled-object-is-a-part", test_compiled_object_is_a_part);
  g_test_add_func ("/adoption/unfit-programs-are-refused", test_unfit_programs_are_refused);
  return support_run ();
}
