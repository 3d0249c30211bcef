/* What is left when a piece of a call fails. */
#include <clwrap/interop.h>

#include "layer/layer.h"
#include "support/teams.h"

#define LENGTH 1024

static gboolean
add_one (Rig *rig, ClwrapRange range, ClwrapArray *array, GError **error)
{
  return clwrap_kernel_run (rig_kernel (rig, "add"), range, error, clwrap_follows (array), 1);
}

static char *
name_device (const char *start, guint member)
{
  g_autofree char *name = g_strdup (clwrap_device_get_text (
      clwrap_context_get_device (team_member (member)), CLWRAP_DEVICE_NAME));

  return g_strconcat (start, name, "*", NULL);
}

static void
test_refused_member (void)
{
  g_autoptr (Rig) rig = rig_new (team_new (2, FALSE), "teams.cl");
  g_autoptr (ClwrapArray) all = new_iota (rig->context, LENGTH + 1, 0);
  g_autoptr (ClwrapArray) array = new_view (all, 0, LENGTH);
  g_autofree char *first = name_device ("on member 0, ", 0),
                  *second = name_device ("on member 1, ", 1);
  g_autoptr (GError) error = NULL;
  int value;

  layer_refuse_calls ("clEnqueueNDRangeKernel", 0, LAYER_ALWAYS, CL_INVALID_OPERATION);
  assert_fails (add_one (rig, clwrap_range_for (array), array, &error), CLWRAP_ERROR_DRIVER, first);
  layer_call_off ();
  check_series (all, 0, 1);

  layer_refuse_calls ("clEnqueueNDRangeKernel", 1, LAYER_ALWAYS, CL_INVALID_OPERATION);
  assert_fails (add_one (rig, clwrap_range_for (array), array, &error), CLWRAP_ERROR_DRIVER,
                second);
  layer_call_off ();
  assert_fails (clwrap_array_read (array, 0, 1, &value, &error), CLWRAP_ERROR_DATA_LOST, "*");
  assert_fails (clwrap_array_read (array, LENGTH - 1, 1, &value, &error), CLWRAP_ERROR_DATA_LOST,
                "*");
  g_assert_cmpint (read_int (all, LENGTH), ==, LENGTH);
}

static void
test_member_fails_on_its_device (void)
{
  g_autoptr (Rig) rig = rig_new (team_new (2, FALSE), "teams.cl");
  g_autoptr (ClwrapArray) array = new_iota (rig->context, LENGTH, 0);
  g_autofree char *named = name_device ("*failed on the device ", 1);
  g_autoptr (GError) error = NULL;
  int value;

  layer_fail_command ("clEnqueueNDRangeKernel", 1);
  assert_ok (add_one (rig, clwrap_range_for (array), array, &error));
  assert_fails (clwrap_context_finish (rig->context, &error), CLWRAP_ERROR_DRIVER, named);
  assert_fails (clwrap_array_read (array, LENGTH - 1, 1, &value, &error), CLWRAP_ERROR_DATA_LOST,
                "*");
  g_assert_cmpint (read_int (array, 0), ==, 1);
}

/* The driver itself refuses whatever would pass the budget. */
static void
test_stream (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "teams.cl");
  g_autoptr (ClwrapArray) array = new_iota (rig->context, LENGTH, 0);
  ClwrapRange range = clwrap_range_in_pieces (clwrap_range_for (array));
  g_autoptr (GError) error = NULL;
  int value;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  clwrap_context_set_memory_budget (rig->context, 1024);
  layer_limit_memory (layer_count (LAYER_DEVICE_MEMORY) + 1024);
  layer_reset ();
  assert_ok (add_one (rig, range, array, &error));
  g_assert_cmpuint (layer_count_calls ("clCreateBuffer"), ==, 3);
  layer_limit_memory (0);
  check_series (array, 1, 1);

  layer_fail_command ("clEnqueueNDRangeKernel", 8);
  assert_fails (add_one (rig, range, array, &error), CLWRAP_ERROR_DRIVER,
                "add: *failed on the device*");
  assert_fails (clwrap_array_read (array, 0, 1, &value, &error), CLWRAP_ERROR_DATA_LOST, "*");
  assert_fails (clwrap_array_read (array, LENGTH - 1, 1, &value, &error), CLWRAP_ERROR_DATA_LOST,
                "*");
}

/* The budget promises more than the driver has. */
static void
test_stream_when_the_driver_runs_out (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "teams.cl");
  g_autoptr (ClwrapArray) array = new_iota (rig->context, LENGTH, 0);
  g_autoptr (GError) error = NULL;

  clwrap_context_set_zero_copy (rig->context, FALSE);
  clwrap_context_set_memory_budget (rig->context, LENGTH * sizeof (int));
  layer_limit_memory (layer_count (LAYER_DEVICE_MEMORY) + LENGTH * sizeof (int) - 1);
  assert_ok (add_one (rig, clwrap_range_in_pieces (clwrap_range_for (array)), array, &error));
  assert_ok (clwrap_map (rig->context, array, "2 * a", &error, array));
  layer_limit_memory (0);
  check_series (array, 2, 2);
}

#define CALLS 60

typedef struct
{
  Rig *rig;
  ClwrapArray *array;
} Shared;

static gpointer
add_by_launches (gpointer data)
{
  const Shared *shared = data;
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < CALLS; i++)
    assert_ok (add_one (shared->rig, clwrap_range_in_pieces (clwrap_range_for (shared->array)),
                        shared->array, &error));
  return NULL;
}

static gpointer
add_by_maps (gpointer data)
{
  const Shared *shared = data;
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < CALLS; i++)
    assert_ok (clwrap_map (shared->rig->context, shared->array, "a + 1", &error, shared->array));
  return NULL;
}

/* No read may see some pieces of a call without the others. */
static void
test_calls_take_effect_whole (gconstpointer budget)
{
  Shared shared;
  GThread *threads[2];
  int seen = 0;

  if (support_lacks_threads ())
    return;
  shared.rig = rig_new (team_new (2, FALSE), "teams.cl");
  shared.array = new_array (shared.rig->context, CLWRAP_INT, LENGTH);
  clwrap_context_set_memory_budget (shared.rig->context, GPOINTER_TO_UINT (budget));
  rig_kernel (shared.rig, "add");
  threads[0] = g_thread_new ("launches", add_by_launches, &shared);
  threads[1] = g_thread_new ("maps", add_by_maps, &shared);
  for (; seen < 2 * CALLS; g_usleep (100))
    {
      g_autofree int *values = read_all (shared.array);

      seen = values[0];
      for (gsize i = 0; i < LENGTH; i++)
        g_assert_cmpint (values[i], ==, seen);
    }
  g_thread_join (threads[0]);
  g_thread_join (threads[1]);
  clwrap_array_unref (shared.array);
  rig_free (shared.rig);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/schedule/refused-member", test_refused_member);
  g_test_add_func ("/schedule/member-fails-on-its-device", test_member_fails_on_its_device);
  g_test_add_func ("/schedule/stream", test_stream);
  g_test_add_func ("/schedule/stream-when-the-driver-runs-out",
                   test_stream_when_the_driver_runs_out);
  g_test_add_data_func ("/schedule/calls-take-effect-whole/shared", NULL,
                        test_calls_take_effect_whole);
  g_test_add_data_func ("/schedule/calls-take-effect-whole/streamed", GUINT_TO_POINTER (2048),
                        test_calls_take_effect_whole);
  return teams_run_tests ();
}
