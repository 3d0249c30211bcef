/* Arrays as text. */
#include <math.h>

#include "support/kernels.h"

static ClwrapContext *context;

static void
check_text (ClwrapArray *array, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  assert_ok (text = clwrap_array_format (array, &error));
  g_assert_cmpstr (text, ==, expected);
}

static void
check_elements (ClwrapType type, gsize length, gconstpointer data, const char *expected)
{
  g_autoptr (ClwrapArray) array = clwrap_array_new_copy (context, type, length, data, NULL);

  check_text (array, expected);
}

static void
test_elements (void)
{
  support_use_decimal_comma ();
  check_elements (CLWRAP_INT, 0, NULL, "[]");
  check_elements (CLWRAP_FLOAT, 6, (float[]){ 0.1f, 100, -0.0f, 1e20f, NAN, -INFINITY },
                  "[  0.1   100    -0 1e+20   nan  -inf]");
  check_elements (CLWRAP_DOUBLE, 1, (double[]){ 1 / 3.0 }, "[0.3333333333333333]");
  check_elements (CLWRAP_HALF, 2, (guint16[]){ 0x3c00, 0x2e66 }, "[  1 0.1]");
  check_elements (CLWRAP_LONG, 1, (gint64[]){ G_MININT64 }, "[-9223372036854775808]");
  check_elements (CLWRAP_CHAR, 2, (gint8[]){ -1, 65 }, "[-1 65]");
  check_elements (CLWRAP_BOOL, 2, (guint8[]){ 1, 0 }, "[ true false]");
  check_elements (CLWRAP_COMPLEX_FLOAT, 2, (float[]){ 1, 2, 3, -4 }, "[1+2j 3-4j]");
  check_elements (CLWRAP_VECTOR (CLWRAP_INT, 3), 1, (int[]){ 1, 2, 3, 9 }, "[(1, 2, 3)]");
  check_elements (clwrap_type_struct (3), 1, "\1\2\xff", "[{0102ff}]");
}

static void
test_axes_and_line_width (void)
{
  g_autoptr (ClwrapArray) flat = new_iota (context, 30, 0);
  g_autoptr (ClwrapArray) part = new_view (flat, 0, 12);
  g_autoptr (ClwrapArray) grid = clwrap_array_reshape_3d (part, 2, 2, 3, NULL);

  check_text (flat, "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
                    " 24 25 26 27 28 29]");
  check_text (grid, "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]");
}

static void
test_the_middle_is_not_fetched (void)
{
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) matrix = clwrap_array_new_2d (rig->context, CLWRAP_INT, 20, 100, NULL);

  rig_launch (rig, "iota", matrix, 0);
  check_text (matrix, "[[   0    1    2 ...   97   98   99]\n"
                      " [ 100  101  102 ...  197  198  199]\n"
                      " [ 200  201  202 ...  297  298  299]\n"
                      " ...\n"
                      " [1700 1701 1702 ... 1797 1798 1799]\n"
                      " [1800 1801 1802 ... 1897 1898 1899]\n"
                      " [1900 1901 1902 ... 1997 1998 1999]]");
  assert_moved (rig->context, 0, 36 * sizeof (int));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  context = rig_get ("arrays.cl", FALSE)->context;
  g_test_add_func ("/format/elements", test_elements);
  g_test_add_func ("/format/axes-and-line-width", test_axes_and_line_width);
  g_test_add_func ("/format/the-middle-is-not-fetched", test_the_middle_is_not_fetched);
  return rig_run_tests ();
}
