/* Streams frames through a kernel from a GLib main loop.  While the kernel works on one frame, the
 * next is uploaded and the one before is downloaded. */
#pragma once

#include <clwrap.h>

/* How many frames are on their way at once: one for each stage. */
#define PIPELINE_DEPTH 3

typedef struct _Pipeline Pipeline;

/* Fills in a frame that is about to be sent, or takes one that has come back. */
typedef void (*FrameFunc) (guint32 *pixels, guint frame, gpointer data);

/* The kernel takes the frame's pixels, and then as many for its result. */
Pipeline *pipeline_new (ClwrapKernel *kernel, gsize n_pixels, GError **error);
void pipeline_free (Pipeline *pipeline);

/* Runs the default main context until that many frames have come back, in order. */
gboolean pipeline_run (Pipeline *pipeline, guint n_frames, FrameFunc produce, FrameFunc consume,
                       gpointer data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pipeline, pipeline_free)
