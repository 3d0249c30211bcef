/* The pipeline of stream.c.  No call here waits for the device: the main loop does, on a fence. */
#include "pipeline.h"

#include <glib-unix.h>

/* The arrays of one frame that is on its way. */
typedef struct
{
  ClwrapArray *in, *out;
  ClwrapFence *fence;
} Slot;

struct _Pipeline
{
  ClwrapKernel *kernel;
  ClwrapContext *context;
  Slot slots[PIPELINE_DEPTH];

  /* The run that is in progress. */
  guint n_frames, n_sent, n_received;
  FrameFunc produce, consume;
  gpointer data;
  GError *error;
};

Pipeline *
pipeline_new (ClwrapKernel *kernel, gsize n_pixels, GError **error)
{
  g_autoptr (Pipeline) pipeline = g_new0 (Pipeline, 1);
  ClwrapContext *context = clwrap_program_get_context (clwrap_kernel_get_program (kernel));

  pipeline->kernel = clwrap_kernel_ref (kernel);
  pipeline->context = context;
  for (Slot *slot = pipeline->slots; slot < pipeline->slots + PIPELINE_DEPTH; slot++)
    if ((slot->in = clwrap_array_new (context, CLWRAP_UINT, n_pixels, error)) == NULL
        || (slot->out = clwrap_array_new (context, CLWRAP_UINT, n_pixels, error)) == NULL)
      return NULL;
  return g_steal_pointer (&pipeline);
}

void
pipeline_free (Pipeline *pipeline)
{
  for (Slot *slot = pipeline->slots; slot < pipeline->slots + PIPELINE_DEPTH; slot++)
    {
      g_clear_pointer (&slot->in, clwrap_array_unref);
      g_clear_pointer (&slot->out, clwrap_array_unref);
      g_clear_pointer (&slot->fence, clwrap_fence_unref);
    }
  clwrap_kernel_unref (pipeline->kernel);
  g_free (pipeline);
}

static gboolean
visit (Pipeline *pipeline, ClwrapArray *array, ClwrapAccess access, FrameFunc func, guint frame)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (array, access, &pipeline->error);

  if (mapping != NULL)
    func (clwrap_mapping_get_data (mapping), frame, pipeline->data);
  return mapping != NULL;
}

static gboolean
send_frame (Pipeline *pipeline)
{
  guint frame = pipeline->n_sent++;
  Slot *slot = &pipeline->slots[frame % PIPELINE_DEPTH];
  GError **error = &pipeline->error;

  g_clear_pointer (&slot->fence, clwrap_fence_unref);
  return visit (pipeline, slot->in, CLWRAP_OVERWRITE, pipeline->produce, frame)
         && clwrap_array_fetch (slot->in, pipeline->context, CLWRAP_FETCH_ASYNC, error)
         && clwrap_kernel_run (pipeline->kernel, clwrap_range_for (slot->in), error, slot->in,
                               clwrap_overwrite (slot->out))
         && (slot->fence = clwrap_array_start_fetch (slot->out, CLWRAP_HOST, error)) != NULL;
}

static gboolean on_frame_ready (int fd, GIOCondition condition, gpointer data);

/* Fills the free slots, and has the main loop watch the oldest frame. */
static void
keep_going (Pipeline *pipeline)
{
  Slot *oldest = &pipeline->slots[pipeline->n_received % PIPELINE_DEPTH];
  int fd;

  while (pipeline->n_sent < MIN (pipeline->n_frames, pipeline->n_received + PIPELINE_DEPTH))
    if (!send_frame (pipeline))
      return;
  if (pipeline->n_received < pipeline->n_frames
      && (fd = clwrap_fence_get_fd (oldest->fence, &pipeline->error)) >= 0)
    g_unix_fd_add (fd, G_IO_IN, on_frame_ready, pipeline);
}

static gboolean
on_frame_ready (G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
  Pipeline *pipeline = data;
  guint frame = pipeline->n_received++;
  Slot *slot = &pipeline->slots[frame % PIPELINE_DEPTH];

  /* The fence is done, so the wait only tells whether the work has succeeded. */
  if (clwrap_fence_wait (slot->fence, &pipeline->error)
      && visit (pipeline, slot->out, CLWRAP_READ, pipeline->consume, frame))
    keep_going (pipeline);
  return G_SOURCE_REMOVE;
}

gboolean
pipeline_run (Pipeline *pipeline, guint n_frames, FrameFunc produce, FrameFunc consume,
              gpointer data, GError **error)
{
  pipeline->n_frames = n_frames;
  pipeline->n_sent = pipeline->n_received = 0;
  pipeline->produce = produce;
  pipeline->consume = consume;
  pipeline->data = data;
  keep_going (pipeline);
  while (pipeline->error == NULL && pipeline->n_received < n_frames)
    g_main_context_iteration (NULL, TRUE);
  if (pipeline->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&pipeline->error));
  return FALSE;
}
