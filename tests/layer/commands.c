/* Commands and their events: the bytes that they move, and failures on the device. */
#include "layer/internal.h"

typedef struct
{
  guchar *data;
  size_t offset, size;
  gboolean for_writing;
  gboolean failed;
} Window;

#define WAITS cl_uint n_waits, const cl_event *waits, cl_event *event
#define PASS n_waits, waits, event
#define COMMAND(name, ...)                                                                 \
  (Command)                                                                                \
  {                                                                                        \
    .function = #name, .queue = queue, .n_waits = n_waits, .waits = waits, .event = event, \
    __VA_ARGS__                                                                            \
  }

/* The body of a wrapper.  A marker takes the place of a command that fails. */
#define ENQUEUE(name, arguments, ...)                                                    \
  Command command = COMMAND (name, __VA_ARGS__);                                         \
  cl_int status = begin (&command);                                                      \
                                                                                         \
  if (status != CL_SUCCESS)                                                              \
    return status;                                                                       \
  return end (&command, command.failed ? below.clEnqueueMarkerWithWaitList (queue, PASS) \
                                       : below.name arguments)

static gboolean
has_failed (gconstpointer handle)
{
  const Handle *known = handle_find (handle);

  return known != NULL && known->failed;
}

static gboolean
any_has_failed (cl_uint n_events, const cl_event *events)
{
  for (cl_uint i = 0; i < n_events; i++)
    if (has_failed (events[i]))
      return TRUE;
  return FALSE;
}

static void
set_failed (cl_command_queue queue, gboolean failed)
{
  Handle *known = handle_find (queue);

  if (known != NULL)
    known->failed = failed;
}

static gboolean
allocate_all (const Command *command)
{
  const Handle *kernel = handle_find (command->kernel);

  for (guint i = 0; kernel != NULL && kernel->arguments != NULL && i < kernel->arguments->len; i++)
    if (!memory_allocate (g_array_index (kernel->arguments, Argument, i).memory))
      return FALSE;
  return memory_allocate (command->reads) && memory_allocate (command->writes);
}

static cl_int
decide_outcome (Command *command)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  if (!allocate_all (command))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  command->failed = command_is_doomed (command->function) || has_failed (command->queue)
                    || any_has_failed (command->n_waits, command->waits);
  if (!command->failed)
    return CL_SUCCESS;
  set_failed (command->queue, TRUE);
  return command->blocking ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

static cl_int
begin (Command *command)
{
  cl_int status = enter (command->function);

  if (status != CL_SUCCESS)
    return status;
  hold_if_wanted (command);
  return decide_outcome (command);
}

static cl_int
end (const Command *command, cl_int status)
{
  if (status != CL_SUCCESS)
    return status;
  if (command->event != NULL)
    handle_add (*command->event, (Handle){ .kind = KIND_EVENT, .failed = command->failed });
  g_mutex_lock (&state_lock);
  counts[LAYER_COMMANDS]++;
  counts[command->way] += command->bytes;
  order_note_command (command);
  g_mutex_unlock (&state_lock);
  return CL_SUCCESS;
}

static guint64
volume (const size_t *region)
{
  return region[0] * region[1] * region[2];
}

static guint64
image_bytes (cl_mem image, const size_t *region)
{
  size_t pixel = 0;

  below.clGetImageInfo (image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
  return pixel * volume (region);
}

static cl_int
read_buffer (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
             void *host, WAITS)
{
  ENQUEUE (clEnqueueReadBuffer, (queue, buffer, blocking, offset, size, host, PASS),
           .reads = buffer, .blocking = blocking, .way = LAYER_BYTES_TO_HOST, .bytes = size);
}

static cl_int
write_buffer (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
              const void *host, WAITS)
{
  ENQUEUE (clEnqueueWriteBuffer, (queue, buffer, blocking, offset, size, host, PASS),
           .writes = buffer, .blocking = blocking, .way = LAYER_BYTES_TO_DEVICE, .bytes = size);
}

static gboolean
refuses_pitch (size_t host_pitch, const size_t *region, guint64 bytes)
{
  return plays (LAYER_REMOTE) && region[1] > 1 && host_pitch * region[1] * region[2] > bytes;
}

static cl_int
read_rectangle (cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                const size_t *host_origin, const size_t *region, size_t pitch, size_t slice,
                size_t host_pitch, size_t host_slice, void *host, WAITS)
{
  if (refuses_pitch (host_pitch, region, volume (region)))
    return CL_INVALID_VALUE;
  ENQUEUE (clEnqueueReadBufferRect,
           (queue, buffer, blocking, origin, host_origin, region, pitch, slice, host_pitch,
            host_slice, host, PASS),
           .reads = buffer, .blocking = blocking, .way = LAYER_BYTES_TO_HOST,
           .bytes = volume (region));
}

static cl_int
write_rectangle (cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                 const size_t *host_origin, const size_t *region, size_t pitch, size_t slice,
                 size_t host_pitch, size_t host_slice, const void *host, WAITS)
{
  if (refuses_pitch (host_pitch, region, volume (region)))
    return CL_INVALID_VALUE;
  ENQUEUE (clEnqueueWriteBufferRect,
           (queue, buffer, blocking, origin, host_origin, region, pitch, slice, host_pitch,
            host_slice, host, PASS),
           .writes = buffer, .blocking = blocking, .way = LAYER_BYTES_TO_DEVICE,
           .bytes = volume (region));
}

static cl_int
read_image (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
            const size_t *region, size_t pitch, size_t slice, void *host, WAITS)
{
  if (refuses_pitch (pitch, region, image_bytes (image, region)))
    return CL_INVALID_VALUE;
  ENQUEUE (clEnqueueReadImage, (queue, image, blocking, origin, region, pitch, slice, host, PASS),
           .reads = image, .blocking = blocking, .way = LAYER_BYTES_TO_HOST,
           .bytes = image_bytes (image, region));
}

static cl_int
write_image (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
             const size_t *region, size_t pitch, size_t slice, const void *host, WAITS)
{
  if (refuses_pitch (pitch, region, image_bytes (image, region)))
    return CL_INVALID_VALUE;
  ENQUEUE (clEnqueueWriteImage, (queue, image, blocking, origin, region, pitch, slice, host, PASS),
           .writes = image, .blocking = blocking, .way = LAYER_BYTES_TO_DEVICE,
           .bytes = image_bytes (image, region));
}

static cl_int
copy_buffer (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
             size_t size, WAITS)
{
  ENQUEUE (clEnqueueCopyBuffer, (queue, from, to, from_offset, to_offset, size, PASS),
           .reads = from, .writes = to, .way = LAYER_BYTES_ON_DEVICE, .bytes = size);
}

static cl_int
copy_rectangle (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                const size_t *to_origin, const size_t *region, size_t from_pitch, size_t from_slice,
                size_t to_pitch, size_t to_slice, WAITS)
{
  ENQUEUE (clEnqueueCopyBufferRect,
           (queue, from, to, from_origin, to_origin, region, from_pitch, from_slice, to_pitch,
            to_slice, PASS),
           .reads = from, .writes = to, .way = LAYER_BYTES_ON_DEVICE, .bytes = volume (region));
}

static cl_int
copy_image (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
            const size_t *to_origin, const size_t *region, WAITS)
{
  ENQUEUE (clEnqueueCopyImage, (queue, from, to, from_origin, to_origin, region, PASS),
           .reads = from, .writes = to, .way = LAYER_BYTES_ON_DEVICE,
           .bytes = image_bytes (from, region));
}

static cl_int
copy_image_to_buffer (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin,
                      const size_t *region, size_t offset, WAITS)
{
  ENQUEUE (clEnqueueCopyImageToBuffer, (queue, from, to, origin, region, offset, PASS),
           .reads = from, .writes = to, .way = LAYER_BYTES_ON_DEVICE,
           .bytes = image_bytes (from, region));
}

static cl_int
copy_buffer_to_image (cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                      const size_t *origin, const size_t *region, WAITS)
{
  ENQUEUE (clEnqueueCopyBufferToImage, (queue, from, to, offset, origin, region, PASS),
           .reads = from, .writes = to, .way = LAYER_BYTES_ON_DEVICE,
           .bytes = image_bytes (to, region));
}

static cl_int
fill_buffer (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
             size_t offset, size_t size, WAITS)
{
  ENQUEUE (clEnqueueFillBuffer, (queue, buffer, pattern, pattern_size, offset, size, PASS),
           .writes = buffer);
}

static cl_int
fill_image (cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
            const size_t *region, WAITS)
{
  ENQUEUE (clEnqueueFillImage, (queue, image, color, origin, region, PASS), .writes = image);
}

static cl_int
run_kernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
            const size_t *global, const size_t *local, WAITS)
{
  ENQUEUE (clEnqueueNDRangeKernel, (queue, kernel, dimensions, offset, global, local, PASS),
           .kernel = kernel);
}

static cl_int
launch (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
        const size_t *global, const size_t *local, WAITS)
{
  cl_int status = roles_check_launch (kernel, dimensions, &local);

  save_launch (kernel);
  if (plays (LAYER_IDLE_KERNELS))
    return clEnqueueMarkerWithWaitList (queue, PASS);
  return status != CL_SUCCESS ? status
                              : run_kernel (queue, kernel, dimensions, offset, global, local, PASS);
}

static cl_int
migrate (cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags,
         WAITS)
{
  ENQUEUE (clEnqueueMigrateMemObjects, (queue, count, objects, flags, PASS), .reads = objects[0]);
}

static cl_int
marker (cl_command_queue queue, WAITS)
{
  Command command = COMMAND (clEnqueueMarkerWithWaitList, .bytes = 0);
  cl_int status = begin (&command);

  return status != CL_SUCCESS ? status
                              : end (&command, below.clEnqueueMarkerWithWaitList (queue, PASS));
}

static cl_int
barrier (cl_command_queue queue, WAITS)
{
  ENQUEUE (clEnqueueBarrierWithWaitList, (queue, PASS), .bytes = 0);
}

/* The host memory that a buffer is a copy of, or NULL. */
static guchar *
cached_memory (cl_mem buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  const Handle *known = handle_find (buffer);

  return known != NULL ? known->host : NULL;
}

static void
open_window (cl_mem buffer, Window window)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  Handle *known = handle_find (buffer);

  if (known->windows == NULL)
    known->windows = g_array_new (FALSE, FALSE, sizeof (Window));
  /* The specification forbids an overlap.  Intel's driver also refuses windows that only touch. */
  for (guint i = 0; i < known->windows->len; i++)
    {
      const Window *other = &g_array_index (known->windows, Window, i);

      if ((window.for_writing || other->for_writing) && window.offset <= other->offset + other->size
          && other->offset <= window.offset + window.size)
        g_error ("two mappings of a buffer meet, and one is for writing");
    }
  g_array_append_val (known->windows, window);
}

static Window
close_window (cl_mem buffer, gconstpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  GArray *windows = handle_find (buffer)->windows;

  for (guint i = windows != NULL ? windows->len : 0; i-- > 0;)
    {
      Window window = g_array_index (windows, Window, i);

      if (window.data == data)
        {
          g_array_remove_index (windows, i);
          return window;
        }
    }
  g_error ("%p is not mapped", data);
}

/* A map or unmap that fails is still made, so that the driver's books stay balanced. */
static void *
map_buffer (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
            size_t offset, size_t size, WAITS, cl_int *status_out)
{
  Command command = COMMAND (clEnqueueMapBuffer, .reads = buffer,
                             .writes = flags != CL_MAP_READ ? buffer : NULL, .blocking = blocking);
  cl_int status = begin (&command);
  guchar *data = cached_memory (buffer);

  if (refuses (status, status_out))
    return NULL;
  if (data == NULL)
    data = below.clEnqueueMapBuffer (queue, buffer, blocking, flags, offset, size, PASS, &status);
  else
    {
      data += offset;
      command.way = LAYER_BYTES_BY_MAPS;
      command.bytes = flags != CL_MAP_WRITE_INVALIDATE_REGION ? size : 0;
      status = command.failed || flags == CL_MAP_WRITE_INVALIDATE_REGION
                   ? below.clEnqueueMarkerWithWaitList (queue, PASS)
                   : below.clEnqueueReadBuffer (queue, buffer, blocking, offset, size, data, PASS);
    }
  if (refuses (end (&command, status), status_out))
    return NULL;
  open_window (buffer, (Window){ data, offset, size, flags != CL_MAP_READ, command.failed });
  return data;
}

static cl_int
unmap (cl_command_queue queue, cl_mem buffer, void *data, WAITS)
{
  Command command = COMMAND (clEnqueueUnmapMemObject, .writes = buffer);
  cl_int status = begin (&command);
  Window window;

  if (status != CL_SUCCESS)
    return status;
  window = close_window (buffer, data);
  if (cached_memory (buffer) == NULL)
    return end (&command, below.clEnqueueUnmapMemObject (queue, buffer, data, PASS));
  if (command.failed || window.failed || !window.for_writing)
    return end (&command, below.clEnqueueMarkerWithWaitList (queue, PASS));
  command.way = LAYER_BYTES_BY_MAPS;
  command.bytes = window.size;
  return end (&command, below.clEnqueueWriteBuffer (queue, buffer, CL_FALSE, window.offset,
                                                    window.size, data, PASS));
}

static cl_int
flush (cl_command_queue queue)
{
  ENTER (clFlush);
  return below.clFlush (queue);
}

static cl_int
finish (cl_command_queue queue)
{
  ENTER (clFinish);
  g_mutex_lock (&state_lock);
  set_failed (queue, FALSE);
  g_mutex_unlock (&state_lock);
  return below.clFinish (queue);
}

static gboolean
shows_failure (cl_uint n_events, const cl_event *events)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  return any_has_failed (n_events, events);
}

static cl_int
wait_for_events (cl_uint n_events, const cl_event *events)
{
  cl_int status;

  ENTER (clWaitForEvents);
  status = below.clWaitForEvents (n_events, events);
  if (status == CL_SUCCESS)
    order_note_ended (n_events, events);
  return status == CL_SUCCESS && shows_failure (n_events, events)
             ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
             : status;
}

static cl_int
get_event_info (cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
  cl_int status;

  ENTER (clGetEventInfo);
  status = below.clGetEventInfo (event, name, room, value, size);
  if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || value == NULL
      || *(cl_int *) value != CL_COMPLETE)
    return status;
  order_note_ended (1, &event);
  if (shows_failure (1, &event))
    *(cl_int *) value = CL_OUT_OF_RESOURCES;
  return status;
}

static cl_int
set_event_callback (cl_event event, cl_int state,
                    void (CL_CALLBACK *callback) (cl_event, cl_int, void *), void *data)
{
  ENTER (clSetEventCallback);
  if (plays (LAYER_FAULTY_CALLBACKS))
    g_error ("a callback can deadlock this driver");
  return below.clSetEventCallback (event, state, callback, data);
}

static void
disturb_time (cl_event event, cl_profiling_info name, cl_ulong *time)
{
  cl_ulong start = 0;
  guint32 noise;

  below.clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  noise = (guint32) (start * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
  if (start > 20000 && (name == CL_PROFILING_COMMAND_START || name == CL_PROFILING_COMMAND_END))
    *time = *time - noise % 20000 + (name == CL_PROFILING_COMMAND_END ? noise % 3001 : 0);
}

static cl_int
get_profiling_info (cl_event event, cl_profiling_info name, size_t room, void *value, size_t *size)
{
  cl_int result;

  ENTER (clGetEventProfilingInfo);
  if (shows_failure (1, &event))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  result = below.clGetEventProfilingInfo (event, name, room, value, size);
  if (result == CL_SUCCESS && value != NULL && plays (LAYER_UNSTEADY_CLOCK))
    disturb_time (event, name, value);
  return result;
}

void
commands_hook (cl_icd_dispatch *table)
{
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueReadBufferRect = read_rectangle;
  table->clEnqueueWriteBufferRect = write_rectangle;
  table->clEnqueueReadImage = read_image;
  table->clEnqueueWriteImage = write_image;
  table->clEnqueueMigrateMemObjects = migrate;
  table->clEnqueueCopyBuffer = copy_buffer;
  table->clEnqueueCopyBufferRect = copy_rectangle;
  table->clEnqueueCopyImage = copy_image;
  table->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
  table->clEnqueueCopyBufferToImage = copy_buffer_to_image;
  table->clEnqueueFillBuffer = fill_buffer;
  table->clEnqueueFillImage = fill_image;
  table->clEnqueueNDRangeKernel = launch;
  table->clEnqueueMarkerWithWaitList = marker;
  table->clEnqueueBarrierWithWaitList = barrier;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueUnmapMemObject = unmap;
  table->clFlush = flush;
  table->clFinish = finish;
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_event_info;
  table->clSetEventCallback = set_event_callback;
  table->clGetEventProfilingInfo = get_profiling_info;
}
