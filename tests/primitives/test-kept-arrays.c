/* What a repeated call of a primitive asks of the driver, and what its context keeps for it. */
#include "layer/layer.h"
#include "platform/context.h"
#include "support/support.h"

/* More than an array of zeros has room for. */
#define CALLS 300

/* On the portable path, a sum of so many takes several work-groups. */
#define N 600

typedef struct
{
  ClwrapContext *context;
  ClwrapArray *in, *out, *one;
} Fixture;

static void
set_up (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  guint32 numbers[N];

  for (guint32 i = 0; i < N; i++)
    numbers[i] = N - i;
  f->context = support_context ();
  clwrap_context_set_portable (f->context, TRUE);
  clwrap_context_set_max_group_size (f->context, 8);
  clwrap_context_set_zero_copy (f->context, FALSE);
  f->in = clwrap_array_new_copy (f->context, CLWRAP_UINT, N, numbers, NULL);
  f->out = clwrap_array_new (f->context, CLWRAP_UINT, N, NULL);
  f->one = clwrap_array_new (f->context, CLWRAP_UINT, 1, NULL);
}

static void
tear_down (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *handles = NULL;

  clwrap_context_unref (f->context);
  clwrap_array_unref (f->in);
  clwrap_array_unref (f->out);
  clwrap_array_unref (f->one);
  g_assert_cmpstr (handles = layer_describe_handles (), ==, "");
}

static void
check_sum (Fixture *f)
{
  g_autoptr (GError) error = NULL;
  guint32 sum = 0;

  assert_ok (clwrap_reduce_to_host (f->context, f->in, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpuint (sum, ==, N * (N + 1) / 2);
}

/* What counts as short goes by the work-group's size: the fixture's 8, or 1 on PoCL 6. */
static void
test_one_command (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  gsize group = f->context->device->quirks & CLWRAP_QUIRK_MISCOMPILES_WORK_GROUPS ? 1 : 8;
  g_autoptr (ClwrapArray) in = clwrap_array_view (f->in, 0, N * group / 8, NULL);
  g_autoptr (ClwrapArray) out = clwrap_array_view (f->out, 0, N * group / 8, NULL);
  g_autoptr (ClwrapArray) few = clwrap_array_view (f->out, 0, 100 * group / 8, NULL);

  for (int call = 0; call < 4; call++)
    {
      for (int again = FALSE; again <= TRUE; again++)
        {
          layer_reset ();
          assert_ok (call == 0   ? clwrap_reduce (f->context, in, f->one, CLWRAP_OP_SUM, &error)
                     : call == 1 ? clwrap_scan (f->context, in, out, CLWRAP_OP_SUM,
                                                CLWRAP_SCAN_INCLUSIVE, &error)
                     : call == 2 ? clwrap_select (f->context, in, out, f->one, "x % 2", &error)
                                 : clwrap_sort (f->context, few, NULL, CLWRAP_ASCENDING, &error));
        }
      g_assert_cmpuint (layer_count_calls ("clEnqueueNDRangeKernel"), ==, 1);
      g_assert_cmpuint (layer_count (LAYER_COMMANDS), ==, 1);
    }
}

/* A launch and a read for each call, and for all of them one fill and the pinning of the result. */
static void
test_many_sums (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  check_sum (f);
  layer_reset ();
  for (int k = 0; k < CALLS; k++)
    check_sum (f);
  g_assert_cmpuint (layer_count_calls ("clEnqueueNDRangeKernel"), ==, CALLS);
  g_assert_cmpuint (layer_count_calls ("clEnqueueFillBuffer"), ==, 1);
  g_assert_cmpuint (layer_count_calls ("clEnqueueMapBuffer"), ==, 1);
  g_assert_cmpuint (layer_count_calls ("clCreateBuffer"), <=, 2);
}

static void
test_failed_fill (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  guint32 sum;

  assert_ok (clwrap_array_fetch (f->in, f->context, CLWRAP_FETCH_DEFAULT, &error));
  layer_fail_command ("clEnqueueFillBuffer", 0);
  g_assert_false (clwrap_reduce_to_host (f->context, f->in, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpuint (layer_count (LAYER_FAULTS), >, 0);
  clwrap_context_finish (f->context, NULL);
  check_sum (f);
}

static void
test_budget (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  check_sum (f);
  clwrap_context_set_memory_budget (f->context, 4 * N + 1024);
  clwrap_context_set_pool_limit (f->context, 0);
  check_sum (f);
  g_assert_cmpuint (clwrap_context_get_memory_used (f->context), <=, 4 * N + 1024);
}

static void
expect_reduction (Fixture *f, ClwrapArray *in, ClwrapOp *op, guint32 expected)
{
  g_autoptr (GError) error = NULL;
  guint32 result;

  for (int again = FALSE; again <= TRUE; again++)
    {
      assert_ok (clwrap_array_fill (f->one, f->context, &(guint32){ 12345 }, &error)
                 && clwrap_reduce (f->context, in, f->one, op, &error)
                 && clwrap_array_read (f->one, 0, 1, &result, &error));
      g_assert_cmpuint (result, ==, expected);
    }
}

/* Each call is like the one before in all but one thing. */
static void
test_repeats (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) two = clwrap_array_view (f->in, 0, 2, NULL);
  g_autoptr (ClwrapArray) three = clwrap_array_view (f->in, 0, 3, NULL);
  g_autoptr (ClwrapArray) later = clwrap_array_view (f->in, 1, 3, NULL);
  g_autoptr (ClwrapArray) other =
      clwrap_array_new_copy (f->context, CLWRAP_UINT, 3, (guint32[]){ 8, G_MAXUINT32, 7 }, NULL);
  g_autoptr (ClwrapArray) with_sign = clwrap_array_reinterpret (other, CLWRAP_INT, NULL);
  g_autoptr (ClwrapMapping) mapping = NULL;

  expect_reduction (f, two, CLWRAP_OP_SUM, 2 * N - 1);
  expect_reduction (f, three, CLWRAP_OP_SUM, 3 * N - 3);
  expect_reduction (f, later, CLWRAP_OP_SUM, 3 * N - 6);
  expect_reduction (f, other, CLWRAP_OP_SUM, 14);
  expect_reduction (f, other, CLWRAP_OP_ARG_MIN, 2);
  expect_reduction (f, with_sign, CLWRAP_OP_ARG_MIN, 1);
  for (guint32 turn = 0; turn < 4; turn++)
    {
      assert_ok (clwrap_sort (f->context, other, NULL,
                              turn % 2 == 0 ? CLWRAP_ASCENDING : CLWRAP_DESCENDING, &error));
      expect_reduction (f, other, CLWRAP_OP_ARG_MIN, turn % 2 * 2);
    }
  assert_ok (mapping = clwrap_array_map (other, CLWRAP_READ_WRITE, &error));
  g_assert_false (clwrap_reduce (f->context, other, f->one, CLWRAP_OP_SUM, &error));
  assert_matches (error->message, "reduce: argument 'in'*mapp*");
}

static gpointer
sum_often (gpointer f)
{
  for (int k = 0; k < CALLS; k++)
    check_sum (f);
  return NULL;
}

static void
test_threads (Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
  GThread *threads[3];

  if (support_lacks_threads ())
    return;
  for (gsize k = 0; k < G_N_ELEMENTS (threads); k++)
    threads[k] = g_thread_new (NULL, sum_often, f);
  for (gsize k = 0; k < G_N_ELEMENTS (threads); k++)
    g_thread_join (threads[k]);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
#define ADD(name, test) g_test_add ("/kept-arrays/" name, Fixture, NULL, set_up, test, tear_down)
  ADD ("a-short-sum-scan-selection-or-sort-is-one-command", test_one_command);
  ADD ("one-fill-serves-many-sums", test_many_sums);
  ADD ("nothing-is-kept-past-a-failure", test_failed_fill);
  ADD ("a-budget-is-all-for-the-caller", test_budget);
  ADD ("a-call-is-repeated-only-if-it-is-alike", test_repeats);
  ADD ("threads-have-their-own", test_threads);
  return support_run ();
}
