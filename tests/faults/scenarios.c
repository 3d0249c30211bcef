/* Scenarios for contexts, programs, launches and large transfers.  The model's sequences cover the
 * rest of the arrays. */
#include <clwrap/interop.h>

#include "faults/sweep.h"

#define N 256

static gboolean
count (ClwrapContext *context, ClwrapArray *array, int first, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  Line line = { first, 1, 0 };

  TRY (kernel = sweep_kernel (context, "count", error));
  TRY (clwrap_kernel_run (kernel, clwrap_range_1d (clwrap_array_get_length (array)), error,
                          clwrap_overwrite (array), clwrap_value (line)));
  return TRUE;
}

static gboolean
make_contexts (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapContext) other = NULL;
  g_autoptr (ClwrapContext) sibling = NULL;
  g_autoptr (ClwrapContext) adopted = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  const int seven = 7;

  TRY (other = clwrap_context_new_for_device (clwrap_context_get_device (context), error));
  TRY (sibling = clwrap_context_new_sibling (other, error));
  TRY (adopted = clwrap_context_adopt (clwrap_context_get_cl_queue (sibling), error));
  TRY (array = clwrap_array_new (other, CLWRAP_INT, N, error));
  TRY (clwrap_array_fill (array, adopted, &seven, error));
  TRY (clwrap_context_finish (adopted, error));
  return sweep_expect (array, 7, 0, error);
}

const Scenario platform_scenarios[] = {
  { "contexts", make_contexts, 0 },
  { 0 },
};

#define TWICE "typedef int number; kernel void twice (global number *x) { *x *= 2; }"

static gboolean
run_twice (ClwrapContext *context, ClwrapProgram *program, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;

  TRY (kernel = clwrap_kernel_new (program, "twice", error));
  /* A fault must not leave a launch less well checked, now or through the cache. */
  g_assert_cmpuint (clwrap_kernel_get_param_type (kernel, 0), ==, CLWRAP_INT);
  g_assert_cmpstr (clwrap_kernel_get_param_name (kernel, 0), ==, "x");
  TRY (array = clwrap_array_new_copy (context, CLWRAP_INT, 1, (int[]){ 21 }, error));
  TRY (clwrap_kernel_run (kernel, clwrap_range_1d (1), error, array));
  return sweep_expect (array, 42, 0, error);
}

static gboolean
build_and_run (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapProgram) program = NULL;

  TRY (program = clwrap_program_new_from_source (context, "twice", TWICE, NULL, error));
  return run_twice (context, program, error);
}

static gboolean
link_and_run (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) unit = NULL;
  g_autoptr (ClwrapProgram) program = NULL;

  clwrap_build_options_set_transient (options, TRUE);
  clwrap_build_options_set_linkable (options, TRUE);
  TRY (unit = clwrap_program_new_from_source (context, "twice", TWICE, options, error));
  clwrap_build_options_set_linkable (options, FALSE);
  TRY (program = clwrap_program_link (context, "linked", &unit, 1, options, error));
  return run_twice (context, program, error);
}

/* Whatever the first context stored, the second must be able to live with. */
static gboolean
build_cold (ClwrapContext *context, GError **error)
{
  g_autofree char *dir = support_make_dir ();
  g_autoptr (ClwrapContext) later = NULL;
  gboolean succeeded;

  clwrap_context_set_cache_dir (context, dir);
  if (!build_and_run (context, error))
    return FALSE;
  layer_suspend_faults (TRUE);
  later = support_context ();
  clwrap_context_set_cache_dir (later, dir);
  succeeded = build_and_run (later, error);
  g_clear_pointer (&later, clwrap_context_unref);
  layer_suspend_faults (FALSE);
  return succeeded;
}

static gboolean
build_badly (ClwrapContext *context, GError **error)
{
  while (clwrap_program_new_from_source (context, "bad", "#error on purpose", NULL, error) == NULL
         && sweep_should_retry (error))
    ;
  g_assert_error (*error, CLWRAP_ERROR, CLWRAP_ERROR_BUILD);
  g_clear_error (error);
  return TRUE;
}

const Scenario program_scenarios[] = {
  { "cold", build_cold, SCENARIO_FRESH | SCENARIO_SLOW },
  { "cached", build_and_run, SCENARIO_FRESH },
  { "linked", link_and_run, SCENARIO_SLOW | SCENARIO_SLOW_TO_SIMULATE },
  { "with-a-mistake", build_badly, 0 },
  { 0 },
};

static gboolean
launch_with_host_memory (ClwrapContext *context, GError **error)
{
  _Alignas(4096) int x[N], y[N];
  g_autoptr (ClwrapKernel) counter = NULL;
  g_autoptr (ClwrapKernel) adder = NULL;
  g_autoptr (ClwrapKernel) bound = NULL;
  ClwrapRange range = clwrap_range_with_local (clwrap_range_1d (N), 1, 1, 1);
  Line line = { 3, 2, 0 };

  for (int i = 0; i < N; i++)
    x[i] = i;
  TRY (counter = sweep_kernel (context, "count", error));
  TRY (adder = sweep_kernel (context, "add", error));
  TRY (bound = clwrap_kernel_bind (adder, error, clwrap_named ("amount", 10),
                                   clwrap_named ("scratch", clwrap_local (CLWRAP_INT, 1))));
  TRY (clwrap_kernel_run (counter, range, error, clwrap_host_out (y, N), clwrap_value (line)));
  TRY (clwrap_kernel_run (bound, range, error, clwrap_host_inout (x, N), clwrap_host_in (y, N)));
  for (int i = 0; i < N; i++)
    g_assert_cmpint (x[i], ==, 13 + 3 * i);
  return TRUE;
}

/* The library splits a launch of a prime size in two, and remembers a launch that is repeated. */
static gboolean
launch_repeatedly (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) array = NULL;

  TRY (kernel = sweep_kernel (context, "increment", error));
  TRY (array = clwrap_array_new (context, CLWRAP_INT, 4099, error));
  for (int i = 0; i < 3; i++)
    TRY (clwrap_kernel_run (kernel, clwrap_range_for (array), error, array));
  return sweep_expect (array, 3, 0, error);
}

static gboolean
launch_with_debugging (ClwrapContext *context, GError **error)
{
  clwrap_context_set_debug (context, CLWRAP_DEBUG_CHECK);
  return launch_repeatedly (context, error);
}

static gboolean
launch_with_an_image (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapImage) image = NULL;
  g_autoptr (ClwrapSampler) sampler = NULL;
  g_autoptr (ClwrapArray) pixels = NULL;
  g_autoptr (ClwrapArray) seen = NULL;

  TRY (kernel = sweep_kernel (context, "look", error));
  TRY (image = clwrap_image_new_2d (context, CLWRAP_VECTOR (CLWRAP_UCHAR, 4), 16, N / 16,
                                    CLWRAP_IMAGE_DEFAULT, error));
  TRY (sampler = clwrap_sampler_new (CLWRAP_ADDRESS_CLAMP_TO_EDGE, CLWRAP_SAMPLER_DEFAULT, error));
  TRY (seen = clwrap_array_new (context, CLWRAP_INT, N, error));
  TRY (pixels = clwrap_array_reinterpret (clwrap_image_get_pixels (image), CLWRAP_INT, error));
  if (!count (context, pixels, 5, error))
    return FALSE;
  TRY (clwrap_kernel_run (kernel, clwrap_range_1d (N), error, image, sampler, seen));
  return sweep_expect (seen, 5, 1, error);
}

const Scenario launch_scenarios[] = {
  { "host-memory", launch_with_host_memory, SCENARIO_BOTH_MODES },
  { "repeated", launch_repeatedly, SCENARIO_BOTH_MODES },
  { "check-mode", launch_with_debugging, SCENARIO_BOTH_MODES },
  { "image", launch_with_an_image, SCENARIO_FRESH | SCENARIO_IMAGES },
  { 0 },
};

static gboolean
fill_with_a_struct (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) lines = NULL;
  g_autoptr (ClwrapArray) numbers = NULL;
  const Line line = { 9, 9, 9 };

  TRY (lines = clwrap_array_new (context, CLWRAP_STRUCT (Line), 21, error));
  TRY (clwrap_array_fill (lines, context, &line, error));
  TRY (numbers = clwrap_array_reinterpret (lines, CLWRAP_INT, error));
  return sweep_expect (numbers, 9, 0, error);
}

/* The caller's own calls are out of the faults' reach, though they may follow a failed command. */
static cl_event
fill_on_queue (cl_command_queue queue, ClwrapLoan *loan, int value)
{
  cl_event event;

  layer_suspend_faults (TRUE);
  g_assert_cmpint (clEnqueueFillBuffer (queue, clwrap_loan_get_buffer (loan), &value, sizeof value,
                                        clwrap_loan_get_offset (loan) * sizeof value,
                                        N * sizeof value, 0, NULL, &event),
                   ==, CL_SUCCESS);
  clFlush (queue);
  layer_suspend_faults (FALSE);
  return event;
}

static gboolean
lend_to_another_queue (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapContext) sibling = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapLoan *loan;
  cl_event event;

  TRY (sibling = clwrap_context_new_sibling (context, error));
  TRY (array = clwrap_array_new (context, CLWRAP_INT, N, error));
  TRY (loan = clwrap_array_borrow (array, context, CLWRAP_OVERWRITE, error));
  if (!clwrap_context_finish (context, error))
    {
      clwrap_loan_return (loan, NULL);
      return FALSE;
    }
  event = fill_on_queue (clwrap_context_get_cl_queue (sibling), loan, 4);
  clwrap_loan_return (loan, event);
  clReleaseEvent (event);
  return sweep_expect (array, 4, 0, error);
}

static gboolean
adopt_a_buffer (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  cl_mem buffer;

  layer_suspend_faults (TRUE);
  buffer =
      clCreateBuffer (clwrap_context_get_cl_context (context), 0, N * sizeof (int), NULL, NULL);
  layer_suspend_faults (FALSE);
  while ((array = clwrap_array_adopt (context, CLWRAP_INT, N, buffer, error)) == NULL
         && sweep_should_retry (error))
    ;
  clReleaseMemObject (buffer);
  return array != NULL && count (context, array, 1, error) && sweep_expect (array, 1, 1, error);
}

static gboolean
travel (ClwrapContext *context, gsize length, int trips, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  g_autofree int *values = g_new (int, length);

  for (gsize i = 0; i < length; i++)
    values[i] = (int) i;
  TRY (array = clwrap_array_new_copy (context, CLWRAP_INT, length, values, error));
  for (int trip = 0; trip < trips; trip++)
    {
      TRY (clwrap_array_fetch (array, context, CLWRAP_FETCH_DEFAULT, error));
      TRY (clwrap_array_mark_changed (array, context, error));
      TRY (clwrap_array_fetch (array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, error));
      TRY (clwrap_array_mark_changed (array, CLWRAP_HOST, error));
    }
  TRY (clwrap_array_fetch (array, context, CLWRAP_FETCH_MOVE, error));
  return sweep_expect (array, 0, 1, error);
}

static gboolean
travel_in_chunks (ClwrapContext *context, GError **error)
{
  return travel (context, (8 << 20) / sizeof (int), 0, error);
}

static gboolean
travel_until_pinned (ClwrapContext *context, GError **error)
{
  return travel (context, (1 << 20) / sizeof (int), 3, error);
}

/* Three faces that meet at a corner, each packed on the device for its launch. */
static gboolean
launch_on_faces (ClwrapContext *context, GError **error)
{
  enum
  {
    SIDE = 6,
    ROW_PITCH = 7,
    PLANE_PITCH = 45
  };
  int data[SIDE * PLANE_PITCH] = { 0 }, values[SIDE * SIDE * SIDE];
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) grid = NULL;

  TRY (kernel = sweep_kernel (context, "increment", error));
  TRY (grid = clwrap_array_wrap_3d (context, CLWRAP_INT, SIDE, SIDE, SIDE, PLANE_PITCH, ROW_PITCH,
                                    data, NULL, NULL, error));
  for (guint axis = 0; axis < 3; axis++)
    {
      g_autoptr (ClwrapArray) face = clwrap_array_view_3d (
          grid, 0, 0, 0, axis == 0 ? 1 : SIDE, axis == 1 ? 1 : SIDE, axis == 2 ? 1 : SIDE, NULL);

      TRY (clwrap_kernel_run (kernel, clwrap_range_1d (clwrap_array_get_length (face)), error,
                              face));
    }
  TRY (clwrap_array_read (grid, 0, G_N_ELEMENTS (values), values, error));
  for (int i = 0; i < SIDE * SIDE * SIDE; i++)
    g_assert_cmpint (values[i], ==, (i < SIDE * SIDE) + (i / SIDE % SIDE == 0) + (i % SIDE == 0));
  return TRUE;
}

static gboolean
launch_on_a_field (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapArray) lines = NULL;
  g_autoptr (ClwrapArray) steps = NULL;
  g_autoptr (ClwrapArray) firsts = NULL;

  TRY (lines = clwrap_array_new (context, CLWRAP_STRUCT (Line), N, error));
  TRY (clwrap_array_fill (lines, CLWRAP_HOST, &(Line){ 9, 9, 9 }, error));
  TRY (steps = clwrap_array_view_field (lines, offsetof (Line, step), CLWRAP_INT, error));
  TRY (firsts = clwrap_array_view_field (lines, offsetof (Line, first), CLWRAP_INT, error));
  return count (context, steps, 2, error) && sweep_expect (steps, 2, 1, error)
         && sweep_expect (firsts, 9, 0, error);
}

static gboolean
watch_fence (ClwrapFence *fence, GError **error)
{
  GPollFD watched = { .events = G_IO_IN };

  TRY ((watched.fd = clwrap_fence_get_fd (fence, error)) >= 0);
  g_assert_cmpint (g_poll (&watched, 1, 120000), ==, 1);
  g_assert_true (clwrap_fence_is_done (fence));
  TRY (clwrap_fence_wait (fence, error));
  return TRUE;
}

static gboolean
stream_a_frame (ClwrapContext *context, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapArray) frame = NULL;
  g_autoptr (ClwrapFence) uploaded = NULL;
  g_autoptr (ClwrapFence) computed = NULL;
  g_autoptr (ClwrapFence) downloaded = NULL;

  TRY (kernel = sweep_kernel (context, "increment", error));
  TRY (frame = clwrap_array_new (context, CLWRAP_INT, N, error));
  TRY (clwrap_array_fill (frame, CLWRAP_HOST, &(int){ 6 }, error));
  TRY (uploaded = clwrap_array_start_fetch (frame, context, error));
  TRY (clwrap_kernel_run (kernel, clwrap_range_for (frame), error, frame));
  TRY (computed = clwrap_fence_new (context, error));
  TRY (downloaded = clwrap_array_start_fetch (frame, CLWRAP_HOST, error));
  return watch_fence (downloaded, error) && watch_fence (computed, error)
         && watch_fence (uploaded, error) && sweep_expect (frame, 7, 0, error);
}

const Scenario memory_scenarios[] = {
  { "faces", launch_on_faces, SCENARIO_BOTH_MODES },
  { "field", launch_on_a_field, SCENARIO_BOTH_MODES },
  { "fences", stream_a_frame, SCENARIO_BOTH_MODES },
  { "struct-fill", fill_with_a_struct, SCENARIO_BOTH_MODES },
  { "loan-with-an-event", lend_to_another_queue, SCENARIO_BOTH_MODES },
  { "adopted-buffer", adopt_a_buffer, 0 },
  { "staging", travel_in_chunks, SCENARIO_FRESH | SCENARIO_SLOW },
  { "pinning", travel_until_pinned, SCENARIO_FRESH | SCENARIO_SLOW_TO_SIMULATE },
  { 0 },
};
