/* What the first use of a primitive builds and stores, as the driver sees it. */
#include "layer/layer.h"
#include "support/support.h"

#define LONG_LENGTH (1 << 20)

static ClwrapContext *
context_with_cache (const char *dir)
{
  ClwrapContext *context = support_context ();

  clwrap_context_set_cache_dir (context, dir);
  return context;
}

static guint64
counter (ClwrapContext *context, ClwrapCounter which)
{
  return clwrap_context_get_counter (context, which);
}

static void
sum_ones (ClwrapContext *context, gsize n)
{
  g_autoptr (GError) error = NULL;
  g_autofree guint8 *ones = memset (g_malloc (n), 1, n);
  g_autoptr (ClwrapArray) in = clwrap_array_new_copy (context, CLWRAP_UCHAR, n, ones, &error);
  guint32 sum = 0;

  assert_ok (clwrap_reduce_to_host (context, in, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpuint (sum, ==, n);
}

/* Two rows take a second launch to combine their parts, if they are long. */
static void
test_only_launched_kernels (void)
{
  for (guint64 launches = 1; launches <= 2; launches++)
    {
      g_autofree char *dir = support_make_dir ();
      g_autoptr (GError) error = NULL;
      g_autoptr (ClwrapContext) context = context_with_cache (dir);
      gsize cols = launches == 1 ? 3 : support_is_simulated () ? 1 << 16 : LONG_LENGTH;
      g_autoptr (ClwrapArray) in = clwrap_array_new_2d (context, CLWRAP_UCHAR, 2, cols, NULL);
      g_autoptr (ClwrapArray) out = clwrap_array_new (context, CLWRAP_UINT, 2, NULL);

      layer_reset ();
      assert_ok (clwrap_reduce_axis (context, in, out, CLWRAP_OP_SUM, CLWRAP_EACH_ROW, &error));
      g_assert_cmpuint (counter (context, CLWRAP_COUNTER_LAUNCHES), ==, launches);
      /* A build makes each of its kernels once for its signature, and once to launch it. */
      g_assert_cmpuint (layer_count_calls ("clCreateKernel"), ==,
                        2 * launches * counter (context, CLWRAP_COUNTER_CACHE_MISSES));
    }
}

static void
test_warm_without_release (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autoptr (ClwrapContext) first = context_with_cache (dir);
  g_autoptr (ClwrapContext) second = context_with_cache (dir);

  sum_ones (first, 5);
  layer_reset ();
  sum_ones (second, 5);
  g_assert_cmpuint (counter (second, CLWRAP_COUNTER_CACHE_HITS), >, 0);
  g_assert_cmpuint (layer_count_calls ("clCreateProgramWithSource"), ==, 0);
}

/* The library's own kernels may be built without most of these declarations. */
static void
test_any_builtin_in_callers_text (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapOp) op = clwrap_op_new ("add_sat (a, b)", "0", CLWRAP_OP_ORDERED);
  g_autoptr (ClwrapArray) in =
      clwrap_array_new_copy (context, CLWRAP_UCHAR, 2, (guint8[]){ 200, 100 }, &error);
  guint8 result = 0;

  assert_ok (clwrap_reduce_to_host (context, in, &result, op, &error));
  g_assert_cmpuint (result, ==, 255);
  assert_ok (
      clwrap_map_reduce_to_host (context, &result, CLWRAP_OP_SUM, "popcount (a)", &error, in));
  g_assert_cmpuint (result, ==, 6);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/program-table/only-the-launched-kernels-are-built",
                   test_only_launched_kernels);
  g_test_add_func ("/program-table/the-next-run-is-warm-without-a-release",
                   test_warm_without_release);
  g_test_add_func ("/program-table/a-callers-text-may-call-any-builtin",
                   test_any_builtin_in_callers_text);
  return support_run ();
}
