/* What the macro finds in a C struct, and which descriptions are refused. */
#include <complex.h>
#include <stdbool.h>

#include "base/description.h"
#include "support/support.h"

/* After the library's header, which must not matter. */
#include <CL/cl_platform.h>

typedef enum
{
  RED,
  GREEN
} Colour;

typedef struct
{
  float x, y;
} Point;

struct Everything
{
  char letter;
  bool alive;
  cl_half level;
  Colour colour;
  cl_float3 position;
  const double weights[3];
  gint16 matrix[2][5];
  float complex phase;
  Point corners[2], unknown;
  cl_uchar4 pixel;
};

static void
test_the_macro_finds_each_type (void)
{
  g_autoptr (GError) error = NULL;
  const ClwrapDescription *point = clwrap_describe (Point, &error, x, y);
  const ClwrapDescription *all =
      clwrap_describe (struct Everything, &error, pixel, letter, alive, (level, CLWRAP_HALF),
                       colour, (position, CLWRAP_VECTOR (CLWRAP_FLOAT, 3)), weights, matrix, phase,
                       (corners, point), unknown);
  g_autoptr (GString) found = g_string_new (NULL);

  g_assert_no_error (error);
  g_assert_cmpstr (all->name, ==, "Everything");
  g_assert_cmpuint (all->type, ==, CLWRAP_STRUCT (struct Everything));
  for (const ClwrapField *field = all->fields; field < all->fields + all->n_fields; field++)
    g_string_append_printf (found, "%s %s %zu %zu; ",
                            clwrap_element_get_name (field->type, field->description), field->name,
                            field->lengths[0], field->lengths[1]);
  g_assert_cmpstr (found->str, ==,
                   "char letter 0 0; bool alive 0 0; half level 0 0; enum colour 0 0; "
                   "float3 position 0 0; double weights 3 0; short matrix 2 5; "
                   "float complex phase 0 0; Point corners 2 0; 8-byte struct unknown 0 0; "
                   "uchar4 pixel 0 0; ");
  g_assert_cmpuint (all->fields[7].offset, ==, offsetof (struct Everything, phase));
  g_assert_true (point == clwrap_describe (Point, &error, y, x));
  g_assert_true (point != clwrap_describe (Point, &error, x));
}

static void
test_the_old_macro_is_unchanged (void)
{
  g_assert_cmpuint (CLWRAP_TYPE_AT ((cl_float4 *) NULL), ==, clwrap_type_struct (16));
  g_assert_cmpuint (CLWRAP_TYPE_AT ((bool *) NULL), ==, clwrap_type_struct (1));
  g_assert_cmpuint (CLWRAP_TYPE_AT ((Colour *) NULL), ==, CLWRAP_UINT);
  g_assert_cmpuint (CLWRAP_ELEMENT_AT ((const guint *) NULL), ==, CLWRAP_UINT);
  g_assert_cmpuint (CLWRAP_ELEMENT_AT ((const double complex *) NULL), ==, CLWRAP_COMPLEX_DOUBLE);
}

static void
test_bad_descriptions_are_refused (void)
{
  static const struct
  {
    ClwrapField second;
    const char *pattern;
  } cases[] = {
    { { "a b", 4, 4, { 0 }, CLWRAP_INT, NULL }, "S.a b is not named by an identifier" },
    { { "a", 4, 4, { 0 }, CLWRAP_INT, NULL }, "S.a is described twice" },
    { { "b", 4, 4, { 0 }, 0, NULL }, "S.b has no valid type" },
    { { "b", 4, 4, { 2 }, CLWRAP_INT, NULL }, "S.b has another size than*" },
    { { "b", 4, 0, { G_MAXSIZE / 2 + 1, 2 }, CLWRAP_INT, NULL }, "S.b has another size than*" },
    { { "b", 6, 4, { 0 }, CLWRAP_INT, NULL }, "S.b does not lie within the struct" },
    { { "b", G_MAXSIZE, 4, { 0 }, CLWRAP_INT, NULL }, "S.b does not lie within the struct" },
    { { "b", 2, 4, { 0 }, CLWRAP_INT, NULL }, "S.b overlaps S.a; *union" },
  };
  g_autoptr (GError) error = NULL;
  ClwrapField fields[2] = { { "a", 0, 4, { 0 }, CLWRAP_INT, NULL } };
  const ClwrapDescription *point = clwrap_describe (Point, &error, x, y);

  for (gsize k = 0; k < G_N_ELEMENTS (cases); k++)
    {
      fields[1] = cases[k].second;
      assert_fails (clwrap_describev ("S", 8, fields, 2, &error), CLWRAP_ERROR_INVALID,
                    cases[k].pattern);
    }
  assert_fails (clwrap_describev ("S<int>", 8, fields, 1, &error), CLWRAP_ERROR_INVALID,
                "*'S<int>' does not end in an identifier*");
  assert_fails (clwrap_describev ("S", 0, fields, 1, &error), CLWRAP_ERROR_INVALID,
                "S has 0 bytes*");
  assert_fails (clwrap_describev ("S", 8, NULL, 0, &error), CLWRAP_ERROR_INVALID, "no field of S*");
  assert_fails (clwrap_describe (struct Everything, &error, (phase, point)), CLWRAP_ERROR_INVALID,
                "Everything.phase is not a struct of the size*");
}

static void
test_nesting_is_limited (void)
{
  g_autoptr (GError) error = NULL;
  ClwrapField field = { "inner", 0, 1, { 0 }, clwrap_type_struct (1), NULL };

  for (int depth = 0; depth < CLWRAP_MAX_FIELDS; depth++)
    assert_ok (field.description = clwrap_describev ("Doll", 1, &field, 1, &error));
  assert_fails (clwrap_describev ("Doll", 1, &field, 1, &error), CLWRAP_ERROR_LIMIT,
                "Doll and the structs in it have more than the 256 fields allowed");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/description/the-macro-finds-each-type", test_the_macro_finds_each_type);
  g_test_add_func ("/description/the-old-macro-is-unchanged", test_the_old_macro_is_unchanged);
  g_test_add_func ("/description/bad-descriptions-are-refused", test_bad_descriptions_are_refused);
  g_test_add_func ("/description/nesting-is-limited", test_nesting_is_limited);
  return support_run ();
}
