/* Streams a scatter with an operator.  Each piece is combined into a new copy of the totals so far,
 * so one that is refused half-way can be run again.  The caller's output is written last. */
#include "primitives/cut-scatter.h"

#include <clwrap/placement.h>

#include "memory-object/array.h"
#include "primitives/cut-running.h"

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its stream */
  ClwrapScatterCall call;
  ClwrapScatterFunc run;
  ClwrapArray *so_far;
} Stream;

/* A piece may sort copies of its values and indices, which takes as much room again. */
static const char *
consider (ClwrapCutJob *cut)
{
  const ClwrapScatterCall *call = &((const Stream *) cut)->call;
  gsize value_size = call->in != NULL ? CLWRAP_TYPE_SIZE (call->in->type) : 0;

  cut->work.scratch =
      clwrap_cut_job_slice_length (cut) * 2 * (value_size + CLWRAP_TYPE_SIZE (call->indices->type));
  cut->work.fixed_scratch = 2 * clwrap_box_size (&call->out->box);
  return NULL;
}

static gboolean
run_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED gboolean only_checks,
           GError **error)
{
  Stream *stream = (Stream *) cut;
  const ClwrapOperand *operands = ((const ClwrapJobPiece *) piece->data)->operands;
  ClwrapScatterCall call = stream->call;
  g_autoptr (ClwrapArray) totals = clwrap_new_temporary_like (
      piece->context, call.out, clwrap_array_get_length (call.out), error);

  if (totals == NULL
      || !clwrap_array_copy_from (totals, piece->context,
                                  stream->so_far != NULL ? stream->so_far : call.out, error))
    {
      g_prefix_error (error, "%s: argument 'out': ", cut->job->name);
      return FALSE;
    }
  call.indices = (ClwrapArray *) operands[0].arg.value.pointer;
  call.in = call.in != NULL ? (ClwrapArray *) operands[1].arg.value.pointer : NULL;
  call.out = totals;
  if (!stream->run (piece->context, &call, error))
    return FALSE;
  g_clear_pointer (&stream->so_far, clwrap_array_unref);
  stream->so_far = g_steal_pointer (&totals);
  return TRUE;
}

static gboolean
end (ClwrapCutJob *cut, GError **error)
{
  const Stream *stream = (const Stream *) cut;

  if (clwrap_array_copy_from (stream->call.out, cut->job->context, stream->so_far, error))
    return TRUE;
  g_prefix_error (error, "%s: argument 'out': ", cut->job->name);
  return FALSE;
}

static gboolean
run_whole (ClwrapJob *job, G_GNUC_UNUSED ClwrapExtents shape, gconstpointer data, GError **error)
{
  const Stream *stream = data;

  return stream->run (job->context, &stream->call, error);
}

gboolean
clwrap_cut_scatter_run (const ClwrapJob *job, const ClwrapScatterCall *call, ClwrapScatterFunc run,
                        GError **error)
{
  static const ClwrapCutKind kind = {
    .keeps_order = TRUE, .consider = consider, .run = run_piece, .end = end
  };
  ClwrapJob outline = { .context = job->context, .name = job->name, .primitive = job->primitive };
  ClwrapExtents shape =
      clwrap_shape_for_sequences (call->indices, call->in != NULL ? call->in : call->indices);
  Stream stream = { .cut = { .kind = &kind,
                             .job = &outline,
                             .places = { .shape = shape, .others = { call->out } },
                             .body = run_whole,
                             .body_data = &stream },
                    .call = *call,
                    .run = run };
  gboolean succeeded;

  stream.call.may_stream = FALSE;
  clwrap_outline_add_input (&outline, "indices", call->indices);
  if (call->in != NULL)
    clwrap_outline_add_input (&outline, "in", call->in);
  succeeded = clwrap_cut_job_run (&stream.cut, error);
  g_clear_pointer (&stream.so_far, clwrap_array_unref);
  return succeeded;
}
