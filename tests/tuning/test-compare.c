/* Comparing a candidate's output with the reference.  Nothing here needs a device. */
#include <math.h>

#include "support/support.h"
#include "tuning/compare.h"

static void
expect_difference (ClwrapType type, gconstpointer actual, gconstpointer expected, gsize length,
                   const char *difference)
{
  g_autofree char *found =
      clwrap_compare (type, actual, expected, length, (ClwrapTolerance){ 0.25, 0.01 });

  g_assert_cmpstr (found, ==, difference);
}

static void
test_comparison (void)
{
  expect_difference (CLWRAP_FLOAT, (float[]){ 101.25f, NAN, INFINITY, -0.0f },
                     (float[]){ 100, -NAN, INFINITY, 0 }, 4, NULL);
  expect_difference (CLWRAP_FLOAT, (float[]){ 0, 101.5f }, (float[]){ 0, 100 }, 2,
                     "element 1 is 101.5, not 100");
  expect_difference (CLWRAP_DOUBLE, (double[]){ NAN }, (double[]){ 1 }, 1,
                     "element 0 is nan, not 1");
  expect_difference (CLWRAP_DOUBLE, (double[]){ 1 }, (double[]){ INFINITY }, 1,
                     "element 0 is 1, not inf");
  expect_difference (CLWRAP_HALF, (guint16[]){ 0x3c01, 0x0001, 0xc000 },
                     (guint16[]){ 0x3c00, 0, 0x3800 }, 3, "element 2 is -2, not 0.5");
  expect_difference (CLWRAP_SHORT, (gint16[]){ -1000 }, (gint16[]){ -1001 }, 1,
                     "element 0 is -1000, not -1001");
  expect_difference (
      CLWRAP_VECTOR (CLWRAP_UINT, 3), (guint32[]){ 1, 2, 3, 4, 5, G_MAXUINT32, 7, 8 },
      (guint32[]){ 1, 2, 3, 0, 5, 6, 7, 8 }, 2, "lane 1 of element 1 is 4294967295, not 6");
  expect_difference (clwrap_type_struct (3), "abcdef", "abcdeg", 2, "element 1 differs");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/compare/comparison", test_comparison);
  return support_run ();
}
