/* The layer itself, through raw OpenCL: the other tests are only as good as its counts. */
#include <CL/cl.h>

#include "layer/layer.h"
#include "support/support.h"

#define SIZE 256

typedef struct
{
  cl_context context;
  cl_command_queue queue;
  cl_mem buffer;
  guchar data[SIZE];
} Raw;

#define assert_cl(call) g_assert_cmpint (call, ==, CL_SUCCESS)

static void
set_up (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  cl_platform_id platforms[16];
  cl_device_id device = NULL;
  cl_uint count;

  assert_cl (clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &count));
  for (cl_uint i = 0; i < count && device == NULL; i++)
    clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  raw->context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  raw->queue = clCreateCommandQueue (raw->context, device, 0, NULL);
  raw->buffer = clCreateBuffer (raw->context, CL_MEM_COPY_HOST_PTR, SIZE, raw->data, NULL);
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 3);
  layer_reset ();
}

static void
tear_down (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  layer_play (0);
  layer_limit_memory (0);
  assert_cl (clFinish (raw->queue));
  clReleaseMemObject (raw->buffer);
  clReleaseCommandQueue (raw->queue);
  clReleaseContext (raw->context);
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);
  g_assert_cmpuint (layer_count (LAYER_DEVICE_MEMORY), ==, 0);
}

static cl_int
upload (Raw *raw, cl_mem buffer, cl_event *event)
{
  return clEnqueueWriteBuffer (raw->queue, buffer, CL_FALSE, 0, SIZE, raw->data, 0, NULL, event);
}

static void
test_counts (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  const size_t corner[3] = { 0 }, region[3] = { 8, 3, 1 };
  g_autofree char *handles = NULL;
  cl_event event;

  assert_cl (upload (raw, raw->buffer, &event));
  assert_cl (clEnqueueReadBufferRect (raw->queue, raw->buffer, CL_TRUE, corner, corner, region, 16,
                                      0, 0, 0, raw->data, 0, NULL, NULL));
  g_assert_cmpuint (layer_count (LAYER_BYTES_TO_DEVICE), ==, SIZE);
  g_assert_cmpuint (layer_count (LAYER_BYTES_TO_HOST), ==, 24);
  g_assert_cmpuint (layer_count (LAYER_COMMANDS), ==, 2);
  g_assert_cmpuint (layer_count (LAYER_EVENTS), ==, 1);
  g_assert_cmpuint (layer_count_calls ("clEnqueueWriteBuffer"), ==, 1);
  handles = layer_describe_handles ();
  g_assert_cmpstr (handles, ==, "1 context, 1 queue, 1 memory, 1 event");
  clReleaseEvent (event);
}

static void
test_refuses (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  layer_refuse_calls ("clFlush", 1, 1, CL_OUT_OF_RESOURCES);
  assert_cl (clFinish (raw->queue));
  assert_cl (clFlush (raw->queue));
  g_assert_cmpint (clFlush (raw->queue), ==, CL_OUT_OF_RESOURCES);
  assert_cl (clFlush (raw->queue));
  g_assert_cmpuint (layer_count (LAYER_FAULTS), ==, 1);
  g_assert_cmpstr (layer_last_fault (), ==, "clFlush");
}

static void
test_fails_on_the_device (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  cl_event behind;
  cl_int state;

  raw->data[0] = 7;
  layer_fail_command (NULL, 0);
  assert_cl (upload (raw, raw->buffer, NULL));
  assert_cl (clEnqueueMarkerWithWaitList (raw->queue, 0, NULL, &behind));
  g_assert_cmpint (clWaitForEvents (1, &behind), ==, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  assert_cl (
      clGetEventInfo (behind, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  g_assert_cmpint (state, <, 0);
  clReleaseEvent (behind);

  assert_cl (clFinish (raw->queue));
  assert_cl (
      clEnqueueReadBuffer (raw->queue, raw->buffer, CL_TRUE, 0, 1, raw->data, 0, NULL, NULL));
  g_assert_cmpint (raw->data[0], ==, 0);
}

static void
test_limits_memory (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  cl_int status;
  cl_mem late;

  layer_limit_memory (2 * SIZE - 1);
  g_assert_null (clCreateBuffer (raw->context, 0, SIZE, NULL, &status));
  g_assert_cmpint (status, ==, CL_MEM_OBJECT_ALLOCATION_FAILURE);

  layer_play (LAYER_LATE_ALLOCATION);
  g_assert_nonnull (late = clCreateBuffer (raw->context, 0, SIZE, NULL, NULL));
  g_assert_cmpint (upload (raw, late, NULL), ==, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  layer_limit_memory (2 * SIZE);
  assert_cl (upload (raw, late, NULL));
  clReleaseMemObject (late);
}

static void
test_caches_host_memory (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  guchar host[SIZE] = { 1 };
  cl_mem buffer;

  layer_play (LAYER_CACHED_HOST_MEMORY);
  buffer = clCreateBuffer (raw->context, CL_MEM_USE_HOST_PTR, SIZE, host, NULL);
  raw->data[0] = 2;
  assert_cl (upload (raw, buffer, NULL));
  assert_cl (clFinish (raw->queue));
  g_assert_cmpint (host[0], ==, 1);

  g_assert_true (
      clEnqueueMapBuffer (raw->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, NULL)
      == host);
  g_assert_cmpint (host[0]++, ==, 2);
  assert_cl (clEnqueueUnmapMemObject (raw->queue, buffer, host, 0, NULL, NULL));
  assert_cl (clEnqueueReadBuffer (raw->queue, buffer, CL_TRUE, 0, 1, raw->data, 0, NULL, NULL));
  g_assert_cmpint (raw->data[0], ==, 3);
  clReleaseMemObject (buffer);
}

/* Each of the orderly ways passes, and then clFinish() alone does not. */
static void
test_strict_order (Raw *raw, G_GNUC_UNUSED gconstpointer unused)
{
  Raw other = *raw;
  cl_device_id device;
  cl_event events[2];

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
      g_test_trap_assert_stderr ("*clEnqueueReadBuffer may overtake a write*");
      return;
    }
  layer_play (LAYER_STRICT_ORDER);
  assert_cl (
      clGetContextInfo (raw->context, CL_CONTEXT_DEVICES, sizeof (cl_device_id), &device, NULL));
  other.queue = clCreateCommandQueue (raw->context, device, 0, NULL);
  assert_cl (upload (raw, raw->buffer, &events[0]));
  assert_cl (clFlush (raw->queue));
  assert_cl (clEnqueueBarrierWithWaitList (other.queue, 1, &events[0], NULL));
  assert_cl (upload (&other, raw->buffer, &events[1]));
  assert_cl (clWaitForEvents (1, &events[1]));
  assert_cl (upload (raw, raw->buffer, NULL));
  assert_cl (clFinish (raw->queue));
  clEnqueueReadBuffer (other.queue, raw->buffer, CL_TRUE, 0, 1, raw->data, 0, NULL, NULL);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add ("/layer/counts", Raw, NULL, set_up, test_counts, tear_down);
  g_test_add ("/layer/refuses", Raw, NULL, set_up, test_refuses, tear_down);
  g_test_add ("/layer/fails-on-the-device", Raw, NULL, set_up, test_fails_on_the_device, tear_down);
  g_test_add ("/layer/limits-memory", Raw, NULL, set_up, test_limits_memory, tear_down);
  g_test_add ("/layer/caches-host-memory", Raw, NULL, set_up, test_caches_host_memory, tear_down);
  g_test_add ("/layer/strict-order", Raw, NULL, set_up, test_strict_order, tear_down);
  return support_run ();
}
