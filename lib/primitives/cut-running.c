/* Streams a scan, a selection or a histogram.  A piece that is refused half-way may be run again,
 * so it changes the running result last. */
#include "primitives/cut-running.h"

#include <clwrap/placement.h>

#include "launch/number.h"
#include "memory-object/array.h"
#include "primitives/map.h"
#include "primitives/running-sum.h"

typedef struct
{
  ClwrapCutJob cut;    /* first, so that a job is its stream */
  ClwrapArray *so_far; /* a scan's last result, or a histogram's counts */
  ClwrapArray *base;   /* for a float sum, whose remainder is then so_far */
  gsize n_selected;
} Stream;

ClwrapArray *
clwrap_new_temporary_elements (ClwrapContext *context, ClwrapElement element, gsize length,
                               GError **error)
{
  ClwrapArray *array = clwrap_array_new_temporary (context, element.type, length, error);

  if (array != NULL)
    array->description = element.description;
  return array;
}

ClwrapArray *
clwrap_new_temporary_like (ClwrapContext *context, ClwrapArray *model, gsize length, GError **error)
{
  ClwrapElement element = { model->type, clwrap_array_get_description (model) };

  return clwrap_new_temporary_elements (context, element, length, error);
}

static gboolean
copy_elements (const ClwrapJob *job, ClwrapArray *to, ClwrapArray *from, GError **error)
{
  return clwrap_convert_as (job->name, job->context, from, to, error);
}

static const char *
consider_scan (ClwrapCutJob *cut)
{
  gsize size = CLWRAP_TYPE_SIZE (cut->job->spec.formulas[0].value.type);

  cut->work.scratch = clwrap_cut_job_slice_length (cut) * size;
  cut->work.fixed_scratch = 5 * size;
  return NULL;
}

/* Writes a piece's results, of which `total` is the last, and moves a float sum's base on. */
static gboolean
store_scan (Stream *stream, ClwrapArray *results, ClwrapArray *total, ClwrapArray *out,
            GError **error)
{
  const ClwrapJob *job = stream->cut.job;
  const ClwrapOperator *combiner = job->spec.operators;
  g_autoptr (ClwrapArray) next_base = NULL;

  if (!clwrap_is_float_sum (combiner->op, combiner->value))
    return copy_elements (job, out, results, error);
  if ((stream->base == NULL
       && !(stream->base = clwrap_new_temporary_like (job->context, total, 1, error)))
      || !(next_base = clwrap_new_temporary_like (job->context, total, 1, error))
      || !clwrap_running_sum_advance (job->name, job->context, stream->base, total, next_base,
                                      error)
      || !clwrap_running_sum_add_base (job->name, job->context, stream->base, results, out, error))
    return FALSE;
  clwrap_array_unref (stream->base);
  stream->base = g_steal_pointer (&next_base);
  return TRUE;
}

/* The piece is scanned in a temporary array, behind the result so far.  The first piece has the
 * identity there, which an exclusive scan of anything gives. */
static gboolean
scan_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED gboolean only_checks,
            GError **error)
{
  Stream *stream = (Stream *) cut;
  const ClwrapJob *job = cut->job;
  const ClwrapJobPiece *own = piece->data;
  const ClwrapOperator *combiner = job->spec.operators;
  gboolean is_exclusive = *(const ClwrapScanKind *) cut->body_data == CLWRAP_SCAN_EXCLUSIVE;
  gsize n = clwrap_extents_count (own->shape);
  g_autoptr (ClwrapArray) all =
      clwrap_new_temporary_elements (job->context, combiner->value, n + 1, error);
  g_autoptr (ClwrapArray) total =
      all != NULL ? clwrap_new_temporary_elements (job->context, combiner->value, 1, error) : NULL;
  g_autoptr (ClwrapArray) first = NULL;
  g_autoptr (ClwrapArray) last = NULL;
  g_autoptr (ClwrapArray) leading = NULL;
  g_autoptr (ClwrapArray) trailing = NULL;

  if (total == NULL)
    return FALSE;
  first = clwrap_array_view (all, 0, 1, NULL);
  last = clwrap_array_view (all, n, 1, NULL);
  leading = clwrap_array_view (all, 0, n, NULL);
  trailing = clwrap_array_view (all, 1, n, NULL);
  if ((stream->so_far == NULL
       && !clwrap_scan (job->context, total, total, combiner->op, CLWRAP_SCAN_EXCLUSIVE, error))
      || !clwrap_array_allocate (all, job->context, error)
      || !copy_elements (job, first, stream->so_far != NULL ? stream->so_far : total, error)
      || !copy_elements (job, trailing, (ClwrapArray *) own->operands[0].arg.value.pointer, error)
      || !clwrap_scan (job->context, all, all, combiner->op, CLWRAP_SCAN_INCLUSIVE, error)
      || !copy_elements (job, total, last, error)
      || !store_scan (stream, is_exclusive ? leading : trailing, total, own->targets[0], error))
    return FALSE;
  g_clear_pointer (&stream->so_far, clwrap_array_unref);
  stream->so_far = g_steal_pointer (&total);
  return TRUE;
}

static gboolean
run (Stream *stream, GError **error)
{
  gboolean succeeded = clwrap_cut_job_run (&stream->cut, error);

  g_clear_pointer (&stream->so_far, clwrap_array_unref);
  g_clear_pointer (&stream->base, clwrap_array_unref);
  return succeeded;
}

gboolean
clwrap_cut_scan_run (ClwrapJob *job, const ClwrapScanKind *kind, ClwrapJobBody body, GError **error)
{
  static const ClwrapCutKind scan = { .keeps_order = TRUE,
                                      .consider = consider_scan,
                                      .run = scan_piece };
  ClwrapExtents shape =
      clwrap_shape_for_sequences (job->operands[0].arg.value.pointer, job->targets[0].array);

  return run (&(Stream){ .cut = { .kind = &scan,
                                  .job = job,
                                  .places = { .shape = shape, .writes_places = TRUE },
                                  .body = body,
                                  .body_data = kind } },
              error);
}

static const char *
consider_select (ClwrapCutJob *cut)
{
  cut->work.scratch =
      clwrap_cut_job_slice_length (cut) * CLWRAP_TYPE_SIZE (cut->places.others[0]->type);
  cut->work.fixed_scratch = sizeof (guint64);
  return NULL;
}

/* The piece's targets are its own selection and count. */
static gboolean
select_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  ClwrapJobPiece *own = piece->data;
  ClwrapElement element = clwrap_element_of (cut->places.others[0]);
  g_autoptr (ClwrapArray) chosen = clwrap_new_temporary_elements (
      piece->context, element, clwrap_extents_count (own->shape), error);
  g_autoptr (ClwrapArray) count =
      chosen != NULL ? clwrap_array_new (piece->context, CLWRAP_ULONG, 1, error) : NULL;
  g_auto (ClwrapJob) job = { 0 };

  if (count == NULL || !clwrap_cut_job_start_piece (cut, piece, only_checks, &job, error)
      || !cut->body (&job, own->shape, &(ClwrapPlaces){ .others = { chosen, count } }, error))
    return FALSE;
  own->targets[0] = clwrap_work_piece_keep (piece, g_steal_pointer (&chosen));
  own->targets[1] = clwrap_work_piece_keep (piece, g_steal_pointer (&count));
  return TRUE;
}

gboolean
clwrap_cut_job_append (ClwrapCutJob *cut, ClwrapArray *out, gsize at, ClwrapArray *source,
                       gsize first, gsize count, GError **error)
{
  gsize length = clwrap_array_get_length (out), kept = MIN (count, length - MIN (at, length));
  g_autoptr (ClwrapArray) view = clwrap_array_view (source, first, kept, NULL);
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (view, CLWRAP_READ, error);

  if (mapping == NULL
      || !clwrap_array_write (out, MIN (at, length), kept, clwrap_mapping_get_data (mapping),
                              error))
    return FALSE;
  cut->work.has_begun |= kept > 0;
  return TRUE;
}

gboolean
clwrap_store_count (ClwrapArray *count, gsize value, GError **error)
{
  ClwrapArg total = clwrap_arg_unsigned (value);
  ClwrapNumber number;

  clwrap_number_convert (&total, clwrap_type_of (count), &number);
  return clwrap_array_restore (count, &number, error);
}

/* Only the host knows where a piece's selection goes, so it appends it. */
static gboolean
collect_selection (ClwrapCutJob *cut, ClwrapWorkPiece *piece, GError **error)
{
  Stream *stream = (Stream *) cut;
  const ClwrapJobPiece *own = piece->data;
  guint64 count;

  if (!clwrap_array_read (own->targets[1], 0, 1, &count, error)
      || !clwrap_cut_job_append (cut, cut->places.others[0], stream->n_selected, own->targets[0], 0,
                                 (gsize) count, error))
    return FALSE;
  stream->n_selected += (gsize) count;
  return TRUE;
}

static gboolean
end_selection (ClwrapCutJob *cut, GError **error)
{
  return clwrap_store_count (cut->places.others[1], ((Stream *) cut)->n_selected, error);
}

gboolean
clwrap_cut_select_run (ClwrapJob *job, const ClwrapPlaces *places, ClwrapJobBody body,
                       GError **error)
{
  static const ClwrapCutKind select = { .keeps_order = TRUE,
                                        .consider = consider_select,
                                        .run = select_piece,
                                        .collect = collect_selection,
                                        .end = end_selection };

  return run (&(Stream){ .cut = { .kind = &select,
                                  .job = job,
                                  .places = *places,
                                  .body = body,
                                  .body_data = places } },
              error);
}

static gsize
count_bins (const ClwrapCutJob *cut)
{
  return clwrap_array_get_length (cut->job->targets[0].array);
}

static const char *
consider_histogram (ClwrapCutJob *cut)
{
  cut->work.fixed_scratch = 2 * count_bins (cut) * sizeof (guint64);
  return NULL;
}

static gboolean
begin_histogram (ClwrapCutJob *cut, GError **error)
{
  Stream *stream = (Stream *) cut;

  stream->so_far =
      clwrap_array_new_temporary (cut->job->context, CLWRAP_ULONG, count_bins (cut), error);
  return stream->so_far != NULL;
}

static gboolean
count_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  ClwrapArray *so_far = ((Stream *) cut)->so_far;
  g_autoptr (ClwrapArray) counts = clwrap_array_new_like (piece->context, so_far, error);
  g_auto (ClwrapJob) job = { 0 };

  if (counts == NULL || !clwrap_cut_job_start_piece (cut, piece, only_checks, &job, error))
    return FALSE;
  job.targets[0].array = counts;
  job.spec.targets[0].element = clwrap_element_of (counts);
  return cut->body (&job, ((ClwrapJobPiece *) piece->data)->shape, cut->body_data, error)
         && clwrap_map (piece->context, so_far, "a + b", error, so_far, counts);
}

static gboolean
end_histogram (ClwrapCutJob *cut, GError **error)
{
  return copy_elements (cut->job, cut->job->targets[0].array, ((Stream *) cut)->so_far, error);
}

gboolean
clwrap_cut_histogram_run (ClwrapJob *job, const ClwrapPlaces *places, ClwrapJobBody body,
                          gconstpointer data, GError **error)
{
  static const ClwrapCutKind histogram = { .consider = consider_histogram,
                                           .begin = begin_histogram,
                                           .run = count_piece,
                                           .end = end_histogram };

  return run (&(Stream){ .cut = { .kind = &histogram,
                                  .job = job,
                                  .places = *places,
                                  .body = body,
                                  .body_data = data } },
              error);
}
