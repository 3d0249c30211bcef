/* The limit on work in flight, and flushing. */
#include <clwrap/interop.h>

#include "support/kernels.h"
#include "support/proof.h"

#define N 16
#define MAX_IN_FLIGHT 16384

typedef void (*Task) (Rig *rig, ClwrapArray *a, ClwrapArray *b, int value);

static void
launch (Rig *rig, ClwrapArray *a, G_GNUC_UNUSED ClwrapArray *b, int value)
{
  rig_launch (rig, "iota", a, value);
}

static void
fill (Rig *rig, ClwrapArray *a, G_GNUC_UNUSED ClwrapArray *b, int value)
{
  g_assert_true (clwrap_array_fill (a, rig->context, &value, NULL));
}

static void
copy (Rig *rig, ClwrapArray *a, ClwrapArray *b, G_GNUC_UNUSED int value)
{
  g_assert_true (clwrap_array_copy_from (b, rig->context, a, NULL));
}

static void
upload (Rig *rig, ClwrapArray *a, G_GNUC_UNUSED ClwrapArray *b, int value)
{
  g_assert_true (clwrap_array_write (a, 0, 1, &value, NULL));
  g_assert_true (clwrap_array_fetch (a, rig->context, CLWRAP_FETCH_ASYNC, NULL));
}

typedef struct
{
  Task task;
  const char *function;
  gboolean lends_queue;
  Rig *rig;
  ClwrapArray *a, *b;
  gint is_over;
} Loop;

#define LOOP_LENGTH (MAX_IN_FLIGHT + 1000)

static gpointer
run_loop (gpointer data)
{
  Loop *loop = data;

  for (int i = 1; i <= LOOP_LENGTH; i++)
    loop->task (loop->rig, loop->a, loop->b, i);
  g_atomic_int_set (&loop->is_over, TRUE);
  return NULL;
}

/* The first command is held, so the loop gets as far as the limit lets it, and then waits. */
static void
test_limit (gconstpointer data)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (GError) error = NULL;
  Loop loop = *(const Loop *) data;
  GThread *thread;

  if (proof_lacks_holding ())
    return;
  clwrap_context_set_zero_copy (rig->context, FALSE);
  loop.rig = rig;
  loop.a = new_array (rig->context, CLWRAP_INT, N);
  loop.b = new_array (rig->context, CLWRAP_INT, N);
  loop.task (rig, loop.a, loop.b, -1);
  assert_ok (clwrap_context_finish (rig->context, &error));
  if (loop.lends_queue)
    clwrap_context_get_cl_queue (rig->context);

  layer_reset ();
  layer_hold_command (loop.function);
  thread = g_thread_new ("loop", run_loop, &loop);
  while (!g_atomic_int_get (&loop.is_over) && layer_count_calls ("clWaitForEvents") == 0)
    g_usleep (1000);
  if (loop.lends_queue)
    g_assert_cmpuint (layer_count_calls (loop.function), ==, LOOP_LENGTH);
  else
    g_assert_cmpuint (layer_count_calls (loop.function), <=, MAX_IN_FLIGHT);
  g_assert_cmpuint (layer_count_calls (loop.function), >, MAX_IN_FLIGHT / 4);
  layer_release_command ();
  g_thread_join (thread);
  g_assert_cmpint (read_int (loop.a, 0), ==, loop.task == copy ? 0 : LOOP_LENGTH);
  clwrap_array_unref (loop.a);
  clwrap_array_unref (loop.b);
}

static guint64
count_flushes (Task task, Rig *rig, ClwrapArray *a, ClwrapArray *b)
{
  task (rig, a, b, 1);
  layer_reset ();
  task (rig, a, b, 2);
  return layer_count_calls ("clFlush");
}

/* PoCL's own devices start without a flush, so the layer plays one that does not. */
static void
test_work_is_flushed (void)
{
  static const Task tasks[] = { launch, fill, copy, upload };
  g_autoptr (Rig) rig = NULL;
  g_autoptr (ClwrapArray) a = NULL;
  g_autoptr (ClwrapArray) b = NULL;

  if (!proof_play (LAYER_REMOTE))
    return;
  rig = rig_new (support_context (), "arrays.cl");
  a = new_array (rig->context, CLWRAP_INT, N);
  b = new_array (rig->context, CLWRAP_INT, N);
  for (gsize i = 0; i < G_N_ELEMENTS (tasks); i++)
    g_assert_cmpuint (count_flushes (tasks[i], rig, a, b), >=, 1);
  clwrap_context_get_cl_queue (rig->context);
  g_assert_cmpuint (count_flushes (launch, rig, a, b), ==, 0);
}

int
main (int argc, char **argv)
{
  static const Loop launches = { .task = launch, .function = "clEnqueueNDRangeKernel" };
  static const Loop fills = { .task = fill, .function = "clEnqueueFillBuffer" };
  static const Loop copies = { .task = copy, .function = "clEnqueueCopyBuffer" };
  static const Loop uploads = { .task = upload, .function = "clEnqueueWriteBuffer" };
  static const Loop lent = { .task = fill, .function = "clEnqueueFillBuffer", .lends_queue = TRUE };

  support_init (&argc, &argv);
  layer_install ();
  g_test_add_data_func ("/submit/limit/launches", &launches, test_limit);
  g_test_add_data_func ("/submit/limit/fills", &fills, test_limit);
  g_test_add_data_func ("/submit/limit/copies", &copies, test_limit);
  g_test_add_data_func ("/submit/limit/uploads", &uploads, test_limit);
  g_test_add_data_func ("/submit/limit/none-on-a-lent-queue", &lent, test_limit);
  g_test_add_func ("/submit/work-is-flushed", test_work_is_flushed);
  return rig_run_tests ();
}
