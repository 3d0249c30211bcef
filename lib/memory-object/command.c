#include "memory-object/command.h"

/* One side of a piece, as OpenCL wants it described. */
typedef struct
{
  const ClwrapImageShape *image; /* NULL unless it is one */
  cl_mem memory;                 /* NULL for the host */
  guchar *host;
  gsize size, offset, pitch;
  gsize origin[3];
} Side;

static Side
side_of (ClwrapCopy *copy, gboolean on_device, gsize offset, gsize pitch)
{
  Side side = { .size = copy->block->size,
                .offset = offset,
                .pitch = pitch,
                .origin = { offset % pitch, offset / pitch, 0 } };

  if (clwrap_copy_is_host (copy) && !on_device)
    side.host = copy->block->host + offset;
  else
    side.memory = copy->block->whole.memory;
  if (clwrap_copy_is_image (copy))
    {
      gsize row = offset / copy->layout.pitch;

      side.image = copy->storage->image;
      side.origin[0] = offset % copy->layout.pitch / side.image->pixel;
      side.origin[1] = row % side.image->size[1];
      side.origin[2] = row / side.image->size[1];
    }
  return side;
}

/* How many of the rows one command can take on this side. */
static gsize
rows_at_once (const Side *side, const Side *other, gsize width, gsize rows)
{
  if (side->image != NULL)
    return side->pitch == side->image->size[0] * side->image->pixel
               ? MIN (rows, side->image->size[1] - side->origin[1])
               : 1;
  if (side->memory == NULL)
    return rows;
  /* Copies to and from images have no pitch for the buffer. */
  if (other->image != NULL)
    return side->pitch == width ? rows : 1;
  /* Some drivers refuse a row that starts in one line of the pitch and ends in the next, and
   * NVIDIA's refuses a last line that the buffer does not hold whole. */
  if (side->origin[0] + width > side->pitch)
    return 1;
  return CLAMP (side->size / side->pitch - side->origin[1], 1, rows);
}

static cl_int
enqueue_with_image (cl_command_queue queue, const Side *from, const Side *to, gsize width,
                    gsize rows, cl_event *event)
{
  gsize size[3] = { width / (from->image != NULL ? from : to)->image->pixel, rows, 1 };

  if (from->memory == NULL)
    return clEnqueueWriteImage (queue, to->memory, CL_FALSE, to->origin, size, from->pitch, 0,
                                from->host, 0, NULL, event);
  if (to->memory == NULL)
    return clEnqueueReadImage (queue, from->memory, CL_FALSE, from->origin, size, to->pitch, 0,
                               to->host, 0, NULL, event);
  if (to->image != NULL)
    return clEnqueueCopyBufferToImage (queue, from->memory, to->memory, from->offset, to->origin,
                                       size, 0, NULL, event);
  return clEnqueueCopyImageToBuffer (queue, from->memory, to->memory, from->origin, size,
                                     to->offset, 0, NULL, event);
}

static cl_int
enqueue_range (cl_command_queue queue, const Side *from, const Side *to, gsize bytes,
               cl_event *event)
{
  if (from->memory == NULL)
    return clEnqueueWriteBuffer (queue, to->memory, CL_FALSE, to->offset, bytes, from->host, 0,
                                 NULL, event);
  if (to->memory == NULL)
    return clEnqueueReadBuffer (queue, from->memory, CL_FALSE, from->offset, bytes, to->host, 0,
                                NULL, event);
  return clEnqueueCopyBuffer (queue, from->memory, to->memory, from->offset, to->offset, bytes, 0,
                              NULL, event);
}

static cl_int
enqueue_rectangle (cl_command_queue queue, const Side *from, const Side *to, gsize width,
                   gsize rows, cl_event *event)
{
  static const gsize corner[3];
  gsize size[3] = { width, rows, 1 };

  if (from->memory == NULL)
    return clEnqueueWriteBufferRect (queue, to->memory, CL_FALSE, to->origin, corner, size,
                                     to->pitch, 0, from->pitch, 0, from->host, 0, NULL, event);
  if (to->memory == NULL)
    return clEnqueueReadBufferRect (queue, from->memory, CL_FALSE, from->origin, corner, size,
                                    from->pitch, 0, to->pitch, 0, to->host, 0, NULL, event);
  return clEnqueueCopyBufferRect (queue, from->memory, to->memory, from->origin, to->origin, size,
                                  from->pitch, 0, to->pitch, 0, 0, NULL, event);
}

static cl_event *
begin (ClwrapCommands *commands, cl_event *event)
{
  *event = NULL;
  g_mutex_lock (&commands->queue->lock);
  return commands->events ? event : NULL;
}

static void
end (ClwrapCommands *commands, cl_int status, cl_event event)
{
  commands->status = status;
  if (status == CL_SUCCESS)
    commands->serial =
        clwrap_queue_issue (commands->queue, event, commands->done,
                            commands->done != NULL ? commands->done_data (commands->data) : NULL);
  g_mutex_unlock (&commands->queue->lock);
}

void
clwrap_commands_copy (ClwrapCommands *commands, ClwrapCopy *from, ClwrapCopy *to,
                      gboolean on_device, const ClwrapPiece *piece)
{
  for (gsize row = 0, rows; commands->status == CL_SUCCESS && row < piece->rows; row += rows)
    {
      Side a = side_of (from, on_device, piece->offset[0] + row * piece->pitch[0], piece->pitch[0]);
      Side b = side_of (to, on_device, piece->offset[1] + row * piece->pitch[1], piece->pitch[1]);
      gboolean with_image = a.image != NULL || b.image != NULL;
      cl_event event, *event_out = begin (commands, &event);
      cl_command_queue queue = commands->queue->handle;
      cl_int status;

      rows = piece->rows - row;
      if (with_image || a.pitch != piece->width || b.pitch != piece->width)
        rows = rows_at_once (&b, &a, piece->width, rows_at_once (&a, &b, piece->width, rows));
      if (commands->no_host_pitch && (a.memory == NULL ? a : b).pitch != piece->width)
        rows = 1;
      if (with_image)
        status = enqueue_with_image (queue, &a, &b, piece->width, rows, event_out);
      else if (rows == 1 || (a.pitch == piece->width && b.pitch == piece->width))
        status = enqueue_range (queue, &a, &b, piece->width * rows, event_out);
      else
        status = enqueue_rectangle (queue, &a, &b, piece->width, rows, event_out);
      end (commands, status, event);
    }
}

void
clwrap_commands_zero (ClwrapCommands *commands, ClwrapCopy *to, const ClwrapPiece *piece)
{
  static const cl_uint4 zeros;

  for (gsize row = 0, rows; commands->status == CL_SUCCESS && row < piece->rows; row += rows)
    {
      Side side = side_of (to, TRUE, piece->offset[1] + row * piece->pitch[1], piece->pitch[1]);
      cl_event event, *event_out = begin (commands, &event);
      cl_command_queue queue = commands->queue->handle;
      cl_int status;

      if (side.image != NULL)
        {
          gsize size[3] = { piece->width / side.image->pixel,
                            rows_at_once (&side, &side, piece->width, piece->rows - row), 1 };

          rows = size[1];
          status = clEnqueueFillImage (queue, side.memory, &zeros, side.origin, size, 0, NULL,
                                       event_out);
        }
      else
        {
          gsize bytes, pattern;

          rows = side.pitch == piece->width ? piece->rows : 1;
          bytes = piece->width * rows;
          pattern = (side.offset | bytes) % 4 == 0 ? 4 : 1;
          status = clEnqueueFillBuffer (queue, side.memory, &zeros, pattern, side.offset, bytes, 0,
                                        NULL, event_out);
        }
      end (commands, status, event);
    }
}
