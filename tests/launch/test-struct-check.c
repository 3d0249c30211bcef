/* Described structs against a kernel's own, and what else an argument knows of its elements. */
#include <CL/cl_platform.h>
#include <complex.h>
#include <math.h>
#include <stdbool.h>

#include "support/kernels.h"

#define ONE clwrap_range_1d (1)

typedef struct
{
  float x, y, z;
} Vector;

typedef struct
{
  Vector pos;
  float mass;
  gint32 tags[4];
} Particle;

/* Its phase and its pixel lie where OpenCL C would not put them. */
typedef struct
{
  bool alive;
  float weight;
  gint32 undescribed;
  float complex phase;
  Vector corners[2];
  gint16 matrix[2][3];
  char letter;
} Awkward;

static const char source[] =
    "typedef struct { float x, y, z; } V;\n"
    "typedef struct { V pos; float mass; int tags[4]; } Same;\n"
    "typedef global Same *Pointer;\n"
    "struct Padded { float3 pos; float mass; int tags[3]; };\n"
    "typedef struct { struct { float x, z, y; } pos; float mass; int tags[4]; } Swapped;\n"
    "typedef struct { V pos; int mass; int tags[4]; } Retyped;\n"
    "typedef struct { V pos; float weight; int tags[4]; } Renamed;\n"
    "typedef struct { V pos; float mass; int tags[3], more; } Shorter;\n"
    "kernel void same (Pointer p, Same q, local Same *r) { p->mass += q.pos.y + q.tags[3]; }\n"
    "kernel void others (global struct Padded *a, constant Swapped *b, global const Retyped *c,\n"
    "                    Renamed d, global Shorter *e, global void *f) {}\n"
    "kernel void plain (global uchar *flags, global int *colours, global float *parts,\n"
    "                   global int4 *bits, global float3 *points, uint u, int i, float f)\n"
    "{ if (flags) { *flags = 1; *colours += 1; parts[1] = 5; bits->w = 0; } }\n";

static ClwrapContext *context;
static ClwrapProgram *program;

static const ClwrapDescription *
describe_particle (void)
{
  return clwrap_describe (Particle, NULL, (pos, clwrap_describe (Vector, NULL, x, y, z)), mass,
                          tags);
}

static ClwrapKernel *
kernel_in (ClwrapProgram *owner, const char *name)
{
  g_autoptr (GError) error = NULL;
  ClwrapKernel *kernel;

  assert_ok (kernel = clwrap_kernel_new (owner, name, &error));
  return kernel;
}

static ClwrapArray *
new_particles (ClwrapContext *owner)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *array = new_array (owner, CLWRAP_STRUCT (Particle), 2);

  assert_ok (clwrap_array_set_description (array, describe_particle (), &error));
  return array;
}

static void
test_a_struct_that_agrees_runs (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) same = kernel_in (program, "same");
  g_autoptr (ClwrapArray) array = new_particles (context);
  const ClwrapDescription *described = describe_particle ();
  Particle one = { { 1, 2, 3 }, 4, { 5, 6, 7, 8 } }, host = one;
  ClwrapArg scratch = clwrap_described (described, clwrap_local (CLWRAP_STRUCT (Particle), 1));

  assert_ok (clwrap_kernel_run (same, ONE, &error,
                                clwrap_described (described, clwrap_host_inout (&host, 1)),
                                clwrap_described (described, clwrap_value (one)), scratch));
  g_assert_cmpfloat (host.mass, ==, 14);
  assert_ok (clwrap_kernel_run (same, ONE, &error, array, clwrap_value (one), scratch));
  assert_ok (clwrap_array_read (array, 0, 1, &host, &error));
  g_assert_cmpfloat (host.mass, ==, 10);
  assert_fails (
      clwrap_kernel_bind (same, &error, clwrap_described (described, clwrap_value (one.pos))),
      CLWRAP_ERROR_ARGUMENT, "*was given a description, but its elements are not*");
}

static void
test_the_error_names_the_field (void)
{
  static const char *const cases[][2] = {
    { "b", "*'constant Swapped *b': Particle.pos.y is at byte 4 on the host and 8 on the device" },
    { "c", "*Particle.mass is float on the host and int on the device" },
    { "e", "*Particle.tags has 16 bytes on the host and 12 on the device" },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) others = kernel_in (program, "others");
  g_autoptr (ClwrapArray) array = new_particles (context);
  g_autoptr (ClwrapArray) view = new_view (array, 1, 1);
  g_autoptr (ClwrapArray) bare = new_array (context, CLWRAP_STRUCT (Particle), 1);
  g_autoptr (ClwrapKernel) bound = NULL;
  Particle one = { 0 };

  for (gsize k = 0; k < G_N_ELEMENTS (cases); k++)
    assert_fails (clwrap_kernel_bind (others, &error, clwrap_named (cases[k][0], view)),
                  CLWRAP_ERROR_ARGUMENT, cases[k][1]);
  assert_fails (
      clwrap_kernel_bind (others, &error,
                          clwrap_described (clwrap_describe (Particle, NULL, mass), bare)),
      CLWRAP_ERROR_ARGUMENT, "*Particle.mass is at byte 12 on the host and 16 on the device");
  assert_fails (
      clwrap_kernel_run (others, ONE, &error, bare, bare, bare,
                         clwrap_described (describe_particle (), clwrap_value (one)), bare, bare),
      CLWRAP_ERROR_ARGUMENT, "*Particle.mass is on the host, but not in the kernel's struct");
  assert_ok (bound =
                 clwrap_kernel_bind (others, &error, bare, bare, bare, clwrap_named ("f", array)));
}

/* The launch has nothing but arrays of the right size, and so could take the short cut. */
static void
test_a_linked_kernel_is_checked (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapArray) array = new_particles (context);
  g_autoptr (ClwrapProgram) unit = NULL;
  g_autoptr (ClwrapProgram) linked = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;

  clwrap_build_options_set_linkable (options, TRUE);
  assert_ok (unit = clwrap_program_new_from_source (
                 context, "unit.cl",
                 "typedef struct { float mass; struct { float x, y, z; } pos; int tags[4]; } P;\n"
                 "kernel void heavy (global P *p) { p->mass = 1; }",
                 options, &error));
  assert_ok (linked = clwrap_program_link (context, "linked", &unit, 1, NULL, &error));
  g_clear_pointer (&unit, clwrap_program_unref);
  kernel = kernel_in (linked, "heavy");
  assert_fails (clwrap_kernel_run (kernel, ONE, &error, array), CLWRAP_ERROR_ARGUMENT,
                "*Particle.pos is at byte 0 on the host and 4 on the device");
}

static void
test_the_declaration_has_the_layout (void)
{
  g_autoptr (GError) error = NULL;
  const ClwrapDescription *awkward =
      clwrap_describe (Awkward, &error, alive, weight, phase,
                       (corners, clwrap_describe (Vector, NULL, x, y, z)), matrix, letter);
  g_autofree char *text = g_strconcat (
      clwrap_description_get_declaration (describe_particle ()),
      clwrap_description_get_declaration (awkward),
      "kernel void fill (global Awkward *a, global const Particle *p) { a++; a->alive = 1;\n"
      "  a->phase = (float2) (2, 3); a->corners[1] = p->pos; a->matrix[1][2] = 4; a->letter = 5; }",
      NULL);
  g_autoptr (ClwrapProgram) declared = NULL;
  g_autoptr (ClwrapKernel) fill = NULL;
  Particle particle = { .pos.z = 6 };
  Awkward two[2];

  assert_ok (declared = clwrap_program_new_from_source (context, "fill.cl", text, NULL, &error));
  fill = kernel_in (declared, "fill");
  assert_ok (clwrap_kernel_run (fill, ONE, &error,
                                clwrap_described (awkward, clwrap_host_out (two, 2)),
                                clwrap_host_in (&particle, 1)));
  g_assert_true (two[1].alive && two[1].phase == 2 + 3 * I && two[1].corners[1].z == 6
                 && two[1].matrix[1][2] == 4 && two[1].letter == 5 && !two[0].alive);
}

static void
test_views_keep_the_description (void)
{
  g_autoptr (GError) error = NULL;
  const ClwrapDescription *vector = clwrap_describe (Vector, NULL, x, y, z);
  g_autoptr (ClwrapArray) array = new_particles (context);
  g_autoptr (ClwrapArray) positions =
      clwrap_array_view_field (array, 0, CLWRAP_STRUCT (Vector), NULL);
  g_autoptr (ClwrapArray) across = clwrap_array_view_field (array, 4, CLWRAP_STRUCT (Vector), NULL);
  g_autoptr (ClwrapArray) floats = clwrap_array_reinterpret (array, CLWRAP_FLOAT, NULL);

  g_assert_true (clwrap_array_get_description (positions) == vector);
  g_assert_null (clwrap_array_get_description (across));
  g_assert_null (clwrap_array_get_description (floats));
  assert_ok (clwrap_array_set_description (array, describe_particle (), &error));
  assert_fails (clwrap_array_set_description (array, vector, &error), CLWRAP_ERROR_INVALID,
                "Vector is a 12-byte struct, but the array is of 32-byte struct");
}

static void
test_descriptions_must_agree (void)
{
  typedef struct
  {
    float x, z, y;
  } Swapped;
  typedef struct
  {
    Vector pos;
    gint32 mass, tags[4];
  } Retyped;
  typedef Particle Body;
  g_autoptr (GError) error = NULL;
  const ClwrapDescription *vector = clwrap_describe (Vector, NULL, x, y, z);
  const ClwrapDescription *body = clwrap_describe (Body, NULL, (pos, vector), mass);
  const ClwrapDescription *retyped = clwrap_describe (Retyped, NULL, (pos, vector), mass, tags);
  g_autoptr (ClwrapArray) array = new_particles (context);
  g_autoptr (ClwrapArray) positions =
      clwrap_array_view_field (array, 0, CLWRAP_STRUCT (Vector), NULL);
  g_autoptr (ClwrapArray) bodies =
      clwrap_array_new (context, CLWRAP_STRUCT (Body), clwrap_array_get_length (array), NULL);
  g_autoptr (ClwrapArray) others =
      clwrap_array_new (context, CLWRAP_STRUCT (Retyped), clwrap_array_get_length (array), NULL);

  assert_ok (clwrap_array_set_description (bodies, describe_particle (), &error));
  assert_ok (clwrap_array_set_description (bodies, body, &error));
  g_assert_true (clwrap_array_get_description (bodies) == body);
  assert_ok (clwrap_array_copy_from (bodies, CLWRAP_HOST, array, &error));
  assert_fails (
      clwrap_array_set_description (positions, clwrap_describe (Swapped, NULL, x, z, y), &error),
      CLWRAP_ERROR_INVALID,
      "*described as Vector, which does not have Swapped.z as float at byte 4");
  assert_fails (clwrap_array_set_description (array, retyped, &error), CLWRAP_ERROR_INVALID,
                "*does not have Retyped.mass as int at byte 12");
  assert_ok (clwrap_array_set_description (others, retyped, &error));
  assert_fails (clwrap_array_copy_from (others, CLWRAP_HOST, array, &error), CLWRAP_ERROR_INVALID,
                "cannot copy Particle into Retyped, since they differ in the field 'mass'");
}

static void
test_views_match_the_fields (void)
{
  static const struct
  {
    gsize offset;
    ClwrapType type;
    const char *refusal;
  } cases[] = {
    { 4, CLWRAP_FLOAT, NULL },
    { 0, CLWRAP_VECTOR (CLWRAP_FLOAT, 4), NULL },
    { 16, CLWRAP_VECTOR (CLWRAP_UINT, 4), NULL },
    { 0, CLWRAP_VECTOR (CLWRAP_FLOAT, 3),
      "a float3 takes bytes 0 to 15 of Particle*'mass' of float" },
    { 12, CLWRAP_INT, "*'mass' of float" },
    { 0, CLWRAP_DOUBLE, "*'x' of float" },
    { 1, CLWRAP_FLOAT, "*'x' of float" },
    { 12, CLWRAP_VECTOR (CLWRAP_FLOAT, 2), "*'tags' of int" },
  };
  g_autoptr (ClwrapArray) array = new_particles (context);

  for (gsize k = 0; k < G_N_ELEMENTS (cases); k++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (ClwrapArray) view =
          clwrap_array_view_field (array, cases[k].offset, cases[k].type, &error);

      if (cases[k].refusal == NULL)
        assert_ok (view != NULL);
      else
        assert_fails (view != NULL, CLWRAP_ERROR_INVALID, cases[k].refusal);
    }
}

static void
test_memory_of_c_types (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) plain = kernel_in (program, "plain");
  enum
  {
    RED,
    GREEN
  } colour = RED;
  float complex phase = 1;
  cl_float4 quad = { { 1, 2, 3, 4 } };
  bool flag = false;
  guint number = 0;

  for (int checked = FALSE; checked <= TRUE; checked++)
    {
      gboolean ran;

      clwrap_context_set_debug (context, checked ? CLWRAP_DEBUG_CHECK : 0);
      ran = clwrap_kernel_run (plain, ONE, &error, clwrap_host_out (&flag, 1),
                               clwrap_host_inout (&colour, 1), clwrap_host_inout (&phase, 1),
                               clwrap_host_inout (&quad, 1), NULL, 0, 0, 0);
      if (checked)
        assert_fails (ran, CLWRAP_ERROR_CHECK, "*bits': the kernel takes float4 as int4; if that*");
      else
        assert_ok (ran);
    }
  clwrap_context_set_debug (context, 0);
  g_assert_true (flag && colour == GREEN && phase == 1 + 5 * I && quad.s[3] == 0);
  assert_fails (clwrap_kernel_run (plain, ONE, &error, NULL, clwrap_host_in (&number, 1)),
                CLWRAP_ERROR_ARGUMENT, "*colours' was given host memory of uint");
}

/* OpenCL C 1.2 lacks the type, so the kernel declares one of that name. */
static void
test_the_checking_mode_knows_atomic_types (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) floats = new_array (context, CLWRAP_FLOAT, 1);
  g_autoptr (ClwrapArray) ints = new_array (context, CLWRAP_INT, 1);
  g_autoptr (ClwrapProgram) counting = NULL;
  g_autoptr (ClwrapKernel) count = NULL;

  assert_ok (counting = clwrap_program_new_from_source (
                 context, "count.cl",
                 "#if __OPENCL_C_VERSION__ < 200\ntypedef struct { int n; } atomic_int;\n#endif\n"
                 "kernel void count (global atomic_int *n) {}",
                 NULL, &error));
  count = kernel_in (counting, "count");
  assert_ok (clwrap_kernel_run (count, ONE, &error, floats));
  clwrap_context_set_debug (context, CLWRAP_DEBUG_CHECK);
  assert_ok (clwrap_kernel_run (count, ONE, &error, ints));
  assert_fails (clwrap_kernel_run (count, ONE, &error, floats), CLWRAP_ERROR_CHECK,
                "*the kernel takes float as atomic_int;*");
  clwrap_context_set_debug (context, 0);
}

static void
test_errors_say_what_to_write (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) plain = kernel_in (program, "plain");
  const Vector points[4] = { 0 };
  const struct
  {
    ClwrapArg arg;
    const char *pattern;
  } cases[] = {
    { clwrap_named ("u", ~0),
      "*needs the cast (guint32) to keep its bits: *-1, which does not fit uint" },
    { clwrap_named ("i", 0x9e3779b9), "*needs the cast (gint32) to keep its bits: *" },
    { clwrap_named ("f", exp (-200.)), "*needs the cast (float) to round it to zero: *" },
    { clwrap_named ("f", 16777217), "*needs the cast (float) to round it: *" },
    { clwrap_named ("i", G_MAXINT64), "*'int i' was given the number*" },
    { clwrap_named ("points", clwrap_host_in (points, 4)),
      "*takes the room of 4*clwrap_map()*(float3) (a[3 * i]*" },
    { clwrap_named ("points", clwrap_host_in (&points->x, 3)),
      "*takes the room of 4*clwrap_map()*" },
  };

  for (gsize k = 0; k < G_N_ELEMENTS (cases); k++)
    assert_fails (clwrap_kernel_bindv (plain, &cases[k].arg, 1, &error), CLWRAP_ERROR_ARGUMENT,
                  cases[k].pattern);
  assert_fails (clwrap_image_new_2d (context, clwrap_type_struct (3), 2, 2, 0, &error),
                CLWRAP_ERROR_INVALID,
                "three channels must be padded to four, as with clwrap_map()*");
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  int status;

  support_init (&argc, &argv);
  context = support_context ();
  assert_ok (program =
                 clwrap_program_new_from_source (context, "structs.cl", source, NULL, &error));
  g_test_add_func ("/struct-check/a-struct-that-agrees-runs", test_a_struct_that_agrees_runs);
  g_test_add_func ("/struct-check/the-error-names-the-field", test_the_error_names_the_field);
  g_test_add_func ("/struct-check/a-linked-kernel-is-checked", test_a_linked_kernel_is_checked);
  g_test_add_func ("/struct-check/the-declaration-has-the-layout",
                   test_the_declaration_has_the_layout);
  g_test_add_func ("/struct-check/views-keep-the-description", test_views_keep_the_description);
  g_test_add_func ("/struct-check/descriptions-must-agree", test_descriptions_must_agree);
  g_test_add_func ("/struct-check/views-match-the-fields", test_views_match_the_fields);
  g_test_add_func ("/struct-check/memory-of-c-types", test_memory_of_c_types);
  g_test_add_func ("/struct-check/the-checking-mode-knows-atomic-types",
                   test_the_checking_mode_knows_atomic_types);
  g_test_add_func ("/struct-check/errors-say-what-to-write", test_errors_say_what_to_write);
  status = support_run ();
  clwrap_program_unref (program);
  clwrap_context_unref (context);
  return status;
}
