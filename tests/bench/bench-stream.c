/* The pipeline of the streaming example, beside one written by hand on three queues and pinned
 * memory. Zero-copy is off.  The host touches only two pixels of a frame, so the transfers set the
 * pace. */
#include "../../doc/examples/pipeline.h"
#include "bench/measure.h"

#define N_PIXELS ((gsize) 1920 * 1080)
#define BYTES (N_PIXELS * sizeof (guint32))

enum
{
  IN,
  OUT
};

typedef struct
{
  cl_mem device[2], pinned[2];
  guint32 *host[2];
  cl_event downloaded;
} RawSlot;

typedef struct
{
  Sides *sides;
  guint n_frames;
  Pipeline *pipeline;
  cl_kernel raw_kernel;
  cl_command_queue uploads, downloads;
  RawSlot slots[PIPELINE_DEPTH];
} Stream;

static void
produce (guint32 *pixels, guint frame, G_GNUC_UNUSED gpointer data)
{
  pixels[0] = pixels[N_PIXELS - 1] = frame;
}

static void
consume (guint32 *pixels, guint frame, G_GNUC_UNUSED gpointer data)
{
  NEED (pixels[0] == frame + 1 && pixels[N_PIXELS - 1] == frame + 1);
}

static void
raw_send (Stream *stream, RawSlot *slot, guint frame)
{
  cl_command_queue launches = stream->sides->raw_queue;
  const gsize items = N_PIXELS;
  cl_event uploaded, computed;

  produce (slot->host[IN], frame, NULL);
  NEED_CL (clEnqueueWriteBuffer (stream->uploads, slot->device[IN], CL_FALSE, 0, BYTES,
                                 slot->host[IN], 0, NULL, &uploaded));
  NEED_CL (clFlush (stream->uploads));
  NEED_CL (clSetKernelArg (stream->raw_kernel, 0, sizeof (cl_mem), &slot->device[IN])
           | clSetKernelArg (stream->raw_kernel, 1, sizeof (cl_mem), &slot->device[OUT]));
  NEED_CL (clEnqueueNDRangeKernel (launches, stream->raw_kernel, 1, NULL, &items, NULL, 1,
                                   &uploaded, &computed));
  NEED_CL (clFlush (launches));
  NEED_CL (clEnqueueReadBuffer (stream->downloads, slot->device[OUT], CL_FALSE, 0, BYTES,
                                slot->host[OUT], 1, &computed, &slot->downloaded));
  NEED_CL (clFlush (stream->downloads));
  clReleaseEvent (uploaded);
  clReleaseEvent (computed);
}

static double
raw_frames (gpointer data)
{
  Stream *stream = data;
  double start = seconds_now ();

  for (guint frame = 0; frame < stream->n_frames + PIPELINE_DEPTH; frame++)
    {
      RawSlot *slot = &stream->slots[frame % PIPELINE_DEPTH];

      if (frame >= PIPELINE_DEPTH)
        {
          NEED_CL (clWaitForEvents (1, &slot->downloaded));
          clReleaseEvent (slot->downloaded);
          consume (slot->host[OUT], frame - PIPELINE_DEPTH, NULL);
        }
      if (frame < stream->n_frames)
        raw_send (stream, slot, frame);
    }
  return (seconds_now () - start) / stream->n_frames;
}

static double
clwrap_frames (gpointer data)
{
  Stream *stream = data;
  double start = seconds_now ();

  NEED (pipeline_run (stream->pipeline, stream->n_frames, produce, consume, NULL, &error));
  return (seconds_now () - start) / stream->n_frames;
}

static void
raw_open (Stream *stream)
{
  Sides *sides = stream->sides;
  cl_device_id id = clwrap_device_get_cl_device (clwrap_context_get_device (sides->context));

  NEED (stream->raw_kernel = clCreateKernel (sides->raw_program, "successor", NULL));
  NEED (stream->uploads = clCreateCommandQueue (sides->raw_context, id, 0, NULL));
  NEED (stream->downloads = clCreateCommandQueue (sides->raw_context, id, 0, NULL));
  for (RawSlot *slot = stream->slots; slot < stream->slots + PIPELINE_DEPTH; slot++)
    for (int side = IN; side <= OUT; side++)
      {
        slot->device[side] = raw_buffer (sides, 0, BYTES);
        slot->pinned[side] = raw_buffer (sides, CL_MEM_ALLOC_HOST_PTR, BYTES);
        NEED (slot->host[side] =
                  clEnqueueMapBuffer (sides->raw_queue, slot->pinned[side], CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL));
        memset (slot->host[side], 0, BYTES);
      }
}

static void
raw_close (Stream *stream)
{
  for (RawSlot *slot = stream->slots; slot < stream->slots + PIPELINE_DEPTH; slot++)
    for (int side = IN; side <= OUT; side++)
      {
        NEED_CL (clEnqueueUnmapMemObject (stream->sides->raw_queue, slot->pinned[side],
                                          slot->host[side], 0, NULL, NULL));
        NEED_CL (clFinish (stream->sides->raw_queue));
        clReleaseMemObject (slot->pinned[side]);
        clReleaseMemObject (slot->device[side]);
      }
  clReleaseCommandQueue (stream->uploads);
  clReleaseCommandQueue (stream->downloads);
  clReleaseKernel (stream->raw_kernel);
}

int
main (void)
{
  Sides sides = sides_open ("Streaming");
  ClwrapDeviceType type = clwrap_device_get_device_type (clwrap_context_get_device (sides.context));
  Stream stream = { .sides = &sides, .n_frames = type == CLWRAP_DEVICE_TYPE_CPU ? 100 : 500 };
  ClwrapKernel *kernel;
  double times[2];

  clwrap_context_set_zero_copy (sides.context, FALSE);
  NEED (kernel = clwrap_kernel_new (sides.program, "successor", &error));
  NEED (stream.pipeline = pipeline_new (kernel, N_PIXELS, &error));
  raw_open (&stream);
  race ((Contender[]){ raw_frames, clwrap_frames }, 2, 11, &stream, times);
  g_print ("  1920 x 1080 frames a second: by hand %.0f, the example %.0f (%.2f of that)\n",
           1 / times[0], 1 / times[1], times[0] / times[1]);
  raw_close (&stream);
  pipeline_free (stream.pipeline);
  clwrap_kernel_unref (kernel);
  sides_close (&sides);
  return 0;
}
