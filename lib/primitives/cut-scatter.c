/* Streams a scatter with an operator.  Each piece is combined into a new copy of the totals so far,
 * so one that is refused half-way can be run again.  The caller's output is written last. */
#include "primitives/cut-scatter.h"

#include <clwrap/placement.h>

#include "memory-object/array.h"
#include "primitives/cut-running.h"
#include "primitives/map.h"
#include "primitives/running-sum.h"

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its stream */
  ClwrapScatterCall call;
  ClwrapScatterFunc run;
  ClwrapElement value; /* that the operator works in */
  ClwrapArray *so_far;
  ClwrapArray *base; /* for a float sum, whose remainders are then so_far */
} Stream;

/* A piece may sort copies of its values and indices, which takes as much room again. */
static const char *
consider (ClwrapCutJob *cut)
{
  const Stream *stream = (const Stream *) cut;
  const ClwrapScatterCall *call = &stream->call;
  gsize n_copies = clwrap_is_float_sum (call->op, stream->value) ? 3 : 2;
  gsize value_size = call->in != NULL ? CLWRAP_TYPE_SIZE (call->in->type) : 0;

  cut->work.scratch =
      clwrap_cut_job_slice_length (cut) * 2 * (value_size + CLWRAP_TYPE_SIZE (call->indices->type));
  cut->work.fixed_scratch =
      n_copies * clwrap_array_get_length (call->out) * CLWRAP_TYPE_SIZE (stream->value.type);
  return NULL;
}

/* Totals are like the caller's output, except that halves are kept as floats. */
static gboolean
copy_totals (const Stream *stream, ClwrapArray *to, ClwrapArray *from, GError **error)
{
  const ClwrapJob *job = stream->cut.job;

  if (to->type != from->type)
    return clwrap_convert_as (job->name, job->context, from, to, error);
  if (clwrap_array_copy_from (to, job->context, from, error))
    return TRUE;
  g_prefix_error (error, "%s: argument 'out': ", job->name);
  return FALSE;
}

/* With no `start`, they are zeros. */
static ClwrapArray *
new_totals (const Stream *stream, ClwrapArray *start, GError **error)
{
  const ClwrapJob *job = stream->cut.job;
  ClwrapArray *out = stream->call.out;
  gsize length = clwrap_array_get_length (out);
  g_autoptr (ClwrapArray) totals =
      clwrap_type_is_half (out->type)
          ? clwrap_new_temporary_elements (job->context, stream->value, length, error)
          : clwrap_new_temporary_like (job->context, out, length, error);

  if (totals == NULL)
    g_prefix_error (error, "%s: argument 'out': ", job->name);
  return totals != NULL && (start == NULL || copy_totals (stream, totals, start, error))
             ? g_steal_pointer (&totals)
             : NULL;
}

static gboolean
run_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED gboolean only_checks,
           GError **error)
{
  Stream *stream = (Stream *) cut;
  const ClwrapOperand *operands = ((const ClwrapJobPiece *) piece->data)->operands;
  ClwrapScatterCall call = stream->call;
  gboolean has_base = clwrap_is_float_sum (call.op, stream->value);
  g_autoptr (ClwrapArray) totals = NULL;

  if ((has_base && stream->base == NULL && !(stream->base = new_totals (stream, call.out, error)))
      || !(totals = new_totals (
               stream, has_base || stream->so_far != NULL ? stream->so_far : call.out, error)))
    return FALSE;
  call.indices = (ClwrapArray *) operands[0].arg.value.pointer;
  call.in = call.in != NULL ? (ClwrapArray *) operands[1].arg.value.pointer : NULL;
  call.out = totals;
  if (!stream->run (piece->context, &call, error)
      || (has_base
          && !clwrap_running_sum_advance (cut->job->name, piece->context, stream->base, totals,
                                          stream->base, error)))
    return FALSE;
  g_clear_pointer (&stream->so_far, clwrap_array_unref);
  stream->so_far = g_steal_pointer (&totals);
  return TRUE;
}

static gboolean
end (ClwrapCutJob *cut, GError **error)
{
  const Stream *stream = (const Stream *) cut;

  return copy_totals (stream, stream->call.out,
                      stream->base != NULL ? stream->base : stream->so_far, error);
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
                    .run = run,
                    .value = job->spec.formulas[0].value };
  gboolean succeeded;

  stream.call.may_stream = FALSE;
  clwrap_outline_add_input (&outline, "indices", call->indices);
  if (call->in != NULL)
    clwrap_outline_add_input (&outline, "in", call->in);
  succeeded = clwrap_cut_job_run (&stream.cut, error);
  g_clear_pointer (&stream.so_far, clwrap_array_unref);
  g_clear_pointer (&stream.base, clwrap_array_unref);
  return succeeded;
}
