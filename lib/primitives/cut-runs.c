/* Streams a reduction or a scan by key.  Each piece but the first is copied behind the last key and
 * the last result of the one before, so a run that crosses the cut goes on as any other does.  A
 * piece that is refused half-way may be run again, so it changes what it hands on last. */
#include "primitives/cut-runs.h"

#include <clwrap/placement.h>

#include "memory-object/array.h"
#include "primitives/cut-running.h"
#include "primitives/map.h"
#include "primitives/op.h"
#include "primitives/running-sum.h"

/* What a piece hands on to the next: one element each, or NULL where the call has none. */
typedef struct
{
  ClwrapArray *key, *value;
  ClwrapArray *base; /* for a float sum, whose remainder is then `value` */
} Last;

static void
last_clear (Last *last)
{
  g_clear_pointer (&last->key, clwrap_array_unref);
  g_clear_pointer (&last->value, clwrap_array_unref);
  g_clear_pointer (&last->base, clwrap_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Last, last_clear)

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its stream */
  ClwrapRunsCall call;
  ClwrapRunsFunc run;
  ClwrapElement value; /* that the operator works in */
  Last last;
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
      if (clwrap_is_float_sum (stream->call.op, stream->value))
        size += CLWRAP_TYPE_SIZE (stream->value.type);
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

  return (lead == 0 || clwrap_array_copy_from (first, piece->context, stream->last.key, error))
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
         && (lead == 0 || clwrap_array_copy_from (first, piece->context, stream->last.value, error))
         && (stream->call.values != NULL
                 ? clwrap_convert_as (name, piece->context,
                                      (ClwrapArray *) own->operands[1].arg.value.pointer, rest,
                                      error)
                 : clwrap_iota_as (name, piece->context, rest, 1, 0, error));
}

/* Sets the one element of `last` to the result of the piece's last run, which is call->out's. */
static gboolean
take_last_result (ClwrapContext *context, const ClwrapRunsCall *call, ClwrapArray *last,
                  GError **error)
{
  g_autoptr (ClwrapArray) end = NULL;

  if (call->kind == CLWRAP_RUNS_REDUCE)
    return clwrap_map (context, last, "a[b - 1]", error, call->out, call->count);
  end = clwrap_array_view (call->out, clwrap_array_get_length (call->out) - 1, 1, NULL);
  return clwrap_array_copy_from (last, context, end, error);
}

/* Adds a float sum's base to the results of the first run, and moves next->base on.  The same call
 * on the base and zeros tells which results those are.  It spoils call.values. */
static gboolean
add_base (const Stream *stream, const ClwrapWorkPiece *piece, ClwrapRunsCall call, Last *next,
          GError **error)
{
  const char *name = stream->cut.job->name;
  ClwrapContext *context = piece->context;
  ClwrapArray *results = call.out;
  g_autoptr (ClwrapArray) bases = NULL;

  if (next->base == NULL || lead_of (piece) == 0)
    return TRUE;
  call.out = bases =
      clwrap_new_temporary_like (context, results, clwrap_array_get_length (results), error);
  call.out_keys = NULL;
  call.exclusive = FALSE;
  return bases != NULL && clwrap_map (context, call.values, "a[i]", error, stream->last.base)
         && stream->run (name, context, &call, error)
         && take_last_result (context, &call, next->base, error)
         && clwrap_running_sum_advance (name, context, next->base, next->value, next->base, error)
         && clwrap_running_sum_add_base (name, context, bases, results, results, error);
}

static gboolean
scan_copies (const Stream *stream, ClwrapWorkPiece *piece, ClwrapRunsCall call, Last *next,
             GError **error)
{
  const char *name = stream->cut.job->name;
  gsize lead = lead_of (piece), length = clwrap_array_get_length (call.out);
  g_autoptr (ClwrapArray) rest = clwrap_array_view (call.out, lead, length - lead, NULL);

  /* The next piece needs the inclusive result, whatever the caller does. */
  if (!stream->run (name, piece->context, &call, error)
      || !take_last_result (piece->context, &call, next->value, error))
    return FALSE;
  call.exclusive = stream->call.exclusive;
  return (!call.exclusive || stream->run (name, piece->context, &call, error))
         && add_base (stream, piece, call, next, error)
         && clwrap_convert_as (name, piece->context, rest,
                               ((ClwrapJobPiece *) piece->data)->targets[0], error);
}

static gboolean
reduce_copies (const Stream *stream, ClwrapWorkPiece *piece, ClwrapRunsCall call, Last *next,
               GError **error)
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
      && !(take_last_result (piece->context, &call, next->value, error)
           && add_base (stream, piece, call, next, error)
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
  g_autoptr (ClwrapArray) values = NULL;
  g_autoptr (ClwrapArray) results = NULL;
  g_auto (Last) next = { 0 };

  if (!(keys = clwrap_new_temporary_like (piece->context, stream->call.keys, length, error))
      || !(next.key = clwrap_new_temporary_like (piece->context, keys, 1, error))
      || !copy_keys (stream, piece, keys, next.key, error))
    return FALSE;
  if (stream->call.out != NULL
      && !((values = clwrap_new_temporary_elements (piece->context, stream->value, length, error))
           && (results = clwrap_new_temporary_like (piece->context, values, length, error))
           && (next.value = clwrap_new_temporary_like (piece->context, values, 1, error))
           && (!clwrap_is_float_sum (stream->call.op, stream->value)
               || (next.base = clwrap_new_temporary_like (piece->context, values, 1, error)))
           && copy_values (stream, piece, values, error)))
    return FALSE;
  if (!(stream->call.kind == CLWRAP_RUNS_SCAN ? scan_copies : reduce_copies) (
          stream, piece,
          (ClwrapRunsCall){ stream->call.kind, keys, values, results, .op = stream->call.op },
          &next, error))
    return FALSE;
  last_clear (&stream->last);
  stream->last = next;
  next = (Last){ 0 };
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
  last_clear (&stream.last);
  return succeeded;
}
