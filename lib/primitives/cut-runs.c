/* Streams a reduction or a scan by key.  Each piece but the first is copied behind the last key and
 * the last result of the one before, so a run that crosses the cut goes on as any other does.  A
 * piece that is refused half-way may be run again, so it changes those two last. */
#include "primitives/cut-runs.h"

#include <clwrap/placement.h>

#include "memory-object/array.h"
#include "primitives/cut-running.h"
#include "primitives/map.h"
#include "primitives/op.h"

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its stream */
  ClwrapRunsCall call;
  ClwrapRunsFunc run;
  ClwrapElement value; /* that the operator works in */
  ClwrapArray *last_key, *last_value;
  gsize n_runs;
} Stream;

/* What a piece of a reduction keeps in its `targets`, until that is collected. */
enum
{
  RUN_KEYS,
  RUN_VALUES,
  RUN_COUNT
};

/* The elements of a piece's copies that come from the piece before. */
static gsize
lead_of (const ClwrapWorkPiece *piece)
{
  return piece->begin > 0 ? 1 : 0;
}

static const char *
consider (ClwrapCutJob *cut)
{
  const Stream *stream = (const Stream *) cut;
  gsize size = 2 * CLWRAP_TYPE_SIZE (stream->call.keys->type);

  if (stream->call.out != NULL)
    {
      if (clwrap_op_is_arg (stream->call.op))
        return "an arg-min or arg-max cannot go on from one piece to the next";
      size += 2 * CLWRAP_TYPE_SIZE (stream->value.type) + CLWRAP_TYPE_SIZE (stream->call.out->type);
    }
  cut->work.scratch = clwrap_cut_job_slice_length (cut) * size;
  cut->work.fixed_scratch = 2 * size + sizeof (guint64);
  return NULL;
}

/* Fills `keys` with the last key so far and then the piece's, and `last_key` with their last. */
static gboolean
copy_keys (const Stream *stream, ClwrapWorkPiece *piece, ClwrapArray *keys, ClwrapArray *last_key,
           GError **error)
{
  const ClwrapJobPiece *own = piece->data;
  gsize lead = lead_of (piece), length = clwrap_array_get_length (keys);
  g_autoptr (ClwrapArray) first = clwrap_array_view (keys, 0, lead, NULL);
  g_autoptr (ClwrapArray) rest = clwrap_array_view (keys, lead, length - lead, NULL);
  g_autoptr (ClwrapArray) last = clwrap_array_view (keys, length - 1, 1, NULL);

  return (lead == 0 || clwrap_array_copy_from (first, piece->context, stream->last_key, error))
         && clwrap_array_copy_from (rest, piece->context,
                                    (ClwrapArray *) own->operands[0].arg.value.pointer, error)
         && clwrap_array_copy_from (last_key, piece->context, last, error);
}

/* Fills `values` with the result so far, and then the piece's values. */
static gboolean
copy_values (const Stream *stream, ClwrapWorkPiece *piece, ClwrapArray *values, GError **error)
{
  const ClwrapJobPiece *own = piece->data;
  const char *name = stream->cut.job->name;
  gsize lead = lead_of (piece), length = clwrap_array_get_length (values);
  g_autoptr (ClwrapArray) first = clwrap_array_view (values, 0, lead, NULL);
  g_autoptr (ClwrapArray) rest = clwrap_array_view (values, lead, length - lead, NULL);

  return clwrap_array_allocate (values, piece->context, error)
         && (lead == 0 || clwrap_array_copy_from (first, piece->context, stream->last_value, error))
         && (stream->call.values != NULL
                 ? clwrap_convert_as (name, piece->context,
                                      (ClwrapArray *) own->operands[1].arg.value.pointer, rest,
                                      error)
                 : clwrap_iota_as (name, piece->context, rest, 1, 0, error));
}

static gboolean
scan_copies (const Stream *stream, ClwrapWorkPiece *piece, ClwrapRunsCall call,
             ClwrapArray *last_value, GError **error)
{
  const char *name = stream->cut.job->name;
  gsize lead = lead_of (piece), length = clwrap_array_get_length (call.out);
  g_autoptr (ClwrapArray) rest = clwrap_array_view (call.out, lead, length - lead, NULL);
  g_autoptr (ClwrapArray) last = clwrap_array_view (call.out, length - 1, 1, NULL);

  /* The next piece needs the inclusive result, whatever the caller does. */
  if (!stream->run (name, piece->context, &call, error)
      || !clwrap_array_copy_from (last_value, piece->context, last, error))
    return FALSE;
  call.exclusive = stream->call.exclusive;
  return (!call.exclusive || stream->run (name, piece->context, &call, error))
         && clwrap_convert_as (name, piece->context, rest,
                               ((ClwrapJobPiece *) piece->data)->targets[0], error);
}

static gboolean
reduce_copies (const Stream *stream, ClwrapWorkPiece *piece, ClwrapRunsCall call,
               ClwrapArray *last_value, GError **error)
{
  ClwrapArray **kept = ((ClwrapJobPiece *) piece->data)->targets;
  const char *name = stream->cut.job->name;
  gsize length = clwrap_array_get_length (call.keys);
  g_autoptr (ClwrapArray) keys = NULL;
  g_autoptr (ClwrapArray) values = NULL;
  g_autoptr (ClwrapArray) count = NULL;

  if ((stream->call.out_keys != NULL
       && !(call.out_keys = keys =
                clwrap_new_temporary_like (piece->context, call.keys, length, error)))
      || !(call.count = count = clwrap_array_new (piece->context, CLWRAP_ULONG, 1, error))
      || !stream->run (name, piece->context, &call, error))
    return FALSE;
  if (stream->call.out != NULL
      && !(clwrap_map (piece->context, last_value, "a[b - 1]", error, call.out, count)
           && (values = clwrap_new_temporary_like (piece->context, stream->call.out, length, error))
           && clwrap_convert_as (name, piece->context, call.out, values, error)))
    return FALSE;
  kept[RUN_KEYS] = clwrap_work_piece_keep (piece, g_steal_pointer (&keys));
  kept[RUN_VALUES] = clwrap_work_piece_keep (piece, g_steal_pointer (&values));
  kept[RUN_COUNT] = clwrap_work_piece_keep (piece, g_steal_pointer (&count));
  return TRUE;
}

static gboolean
run_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED gboolean only_checks,
           GError **error)
{
  Stream *stream = (Stream *) cut;
  gsize length = lead_of (piece) + clwrap_extents_count (((ClwrapJobPiece *) piece->data)->shape);
  g_autoptr (ClwrapArray) keys = NULL;
  g_autoptr (ClwrapArray) last_key = NULL;
  g_autoptr (ClwrapArray) values = NULL;
  g_autoptr (ClwrapArray) results = NULL;
  g_autoptr (ClwrapArray) last_value = NULL;

  if (!(keys = clwrap_new_temporary_like (piece->context, stream->call.keys, length, error))
      || !(last_key = clwrap_new_temporary_like (piece->context, keys, 1, error))
      || !copy_keys (stream, piece, keys, last_key, error))
    return FALSE;
  if (stream->call.out != NULL
      && !((values = clwrap_new_temporary_elements (piece->context, stream->value, length, error))
           && (results = clwrap_new_temporary_like (piece->context, values, length, error))
           && (last_value = clwrap_new_temporary_like (piece->context, values, 1, error))
           && copy_values (stream, piece, values, error)))
    return FALSE;
  if (!(stream->call.kind == CLWRAP_RUNS_SCAN ? scan_copies : reduce_copies) (
          stream, piece,
          (ClwrapRunsCall){ stream->call.kind, keys, values, results, .op = stream->call.op },
          last_value, error))
    return FALSE;
  g_clear_pointer (&stream->last_key, clwrap_array_unref);
  g_clear_pointer (&stream->last_value, clwrap_array_unref);
  stream->last_key = g_steal_pointer (&last_key);
  stream->last_value = g_steal_pointer (&last_value);
  return TRUE;
}

/* The piece's first run is the last that was collected: its key stays, and its value is replaced.
 */
static gboolean
collect_runs (ClwrapCutJob *cut, ClwrapWorkPiece *piece, GError **error)
{
  Stream *stream = (Stream *) cut;
  ClwrapArray *const *kept = ((const ClwrapJobPiece *) piece->data)->targets;
  gsize lead = lead_of (piece);
  guint64 count;

  if (!clwrap_array_read (kept[RUN_COUNT], 0, 1, &count, error)
      || (kept[RUN_KEYS] != NULL
          && !clwrap_cut_job_append (cut, stream->call.out_keys, stream->n_runs, kept[RUN_KEYS],
                                     lead, (gsize) count - lead, error))
      || (kept[RUN_VALUES] != NULL
          && !clwrap_cut_job_append (cut, stream->call.out, stream->n_runs - lead, kept[RUN_VALUES],
                                     0, (gsize) count, error)))
    return FALSE;
  stream->n_runs += (gsize) count - lead;
  return TRUE;
}

static gboolean
end_runs (ClwrapCutJob *cut, GError **error)
{
  const Stream *stream = (const Stream *) cut;

  return clwrap_store_count (stream->call.count, stream->n_runs, error);
}

static gboolean
run_whole (ClwrapJob *job, G_GNUC_UNUSED ClwrapExtents shape, gconstpointer data, GError **error)
{
  const Stream *stream = data;

  return stream->run (job->name, job->context, &stream->call, error);
}

static ClwrapExtents
choose_shape (const ClwrapRunsCall *call)
{
  const ClwrapArray *other = call->values != NULL ? call->values : call->keys;

  if (call->kind == CLWRAP_RUNS_SCAN && !clwrap_array_has_gaps (other))
    other = call->out;
  return clwrap_shape_for_sequences (call->keys, other);
}

gboolean
clwrap_cut_runs_run (const ClwrapJob *job, const ClwrapRunsCall *call, ClwrapRunsFunc run,
                     GError **error)
{
  static const ClwrapCutKind scan = { .keeps_order = TRUE, .consider = consider, .run = run_piece };
  static const ClwrapCutKind reduction = { .keeps_order = TRUE,
                                           .appends_to_targets = TRUE,
                                           .consider = consider,
                                           .run = run_piece,
                                           .collect = collect_runs,
                                           .end = end_runs };
  gboolean scans = call->kind == CLWRAP_RUNS_SCAN, succeeded;
  ClwrapJob outline = { .context = job->context, .name = job->name, .primitive = job->primitive };
  Stream stream = { .cut = { .kind = scans ? &scan : &reduction,
                             .job = &outline,
                             .places = { .shape = choose_shape (call),
                                         .writes_places = scans,
                                         .others = { call->out_keys, call->count } },
                             .body = run_whole,
                             .body_data = &stream },
                    .call = *call,
                    .run = run,
                    .value = job->spec.formulas[0].value };

  stream.call.may_stream = FALSE;
  clwrap_outline_add_input (&outline, call->out != NULL ? "keys" : "in", call->keys);
  if (call->values != NULL)
    clwrap_outline_add_input (&outline, "values", call->values);
  if (call->out != NULL)
    {
      outline.spec.targets[outline.spec.n_targets++] = job->spec.targets[0];
      outline.targets[0].array = call->out;
      clwrap_job_label (&outline, call->out_keys, "out_keys");
    }
  succeeded = clwrap_cut_job_run (&stream.cut, error);
  g_clear_pointer (&stream.last_key, clwrap_array_unref);
  g_clear_pointer (&stream.last_value, clwrap_array_unref);
  return succeeded;
}
