/* Sorts in two passes, each of which takes every element to the device and back once.
 *
 * The first sorts each piece into a "run", in temporary arrays on the host.  In the second, the
 * host copies to each piece of the caller's arrays the elements that belong there, a stretch from
 * each run, and the device sorts them.  The stretches are in the order of their runs, so the whole
 * is stable. */
#include "primitives/cut-sort.h"

#include <clwrap/placement.h>

#include "launch/schedule.h"
#include "memory-object/array.h"
#include "primitives/cut-job.h"
#include "primitives/run-merge.h"

#define MAX_MOVED 2

typedef struct
{
  ClwrapWork work; /* first, so that work is its sort */
  const ClwrapSortCall *call;
  ClwrapSortFunc sort_whole;
  ClwrapExtents shape;
  ClwrapDimension along;
  gsize slice; /* in elements */

  /* For each array that is moved, the keys first. */
  ClwrapWorkArray moved[MAX_MOVED];
  ClwrapArray *runs[MAX_MOVED];
  ClwrapMapping *mappings[MAX_MOVED]; /* of the runs, in the second pass */

  ClwrapSortedRuns sorted_runs;
  gsize *taken; /* for each run: the index of its first element that no piece has had */
} CutSort;

/* The `data` of a piece: for each moved array, the caller's view and the one that is sorted. */
typedef struct
{
  ClwrapArray *callers[MAX_MOVED], *sorted[MAX_MOVED];
} SortPiece;

static void
cut_sort_clear (CutSort *sort)
{
  for (guint k = 0; k < MAX_MOVED; k++)
    {
      g_clear_pointer (&sort->mappings[k], clwrap_mapping_unref);
      g_clear_pointer (&sort->runs[k], clwrap_array_unref);
    }
  g_free (sort->taken);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CutSort, cut_sort_clear)

/* Where the keys lie in an element of the first moved array. */
static gsize
key_offset (const CutSort *sort)
{
  return sort->call->keys->box.offset - sort->moved[0].request.array->box.offset;
}

static gboolean
open_run (ClwrapWork *work, ClwrapWorkPiece *piece, G_GNUC_UNUSED GError **error)
{
  const CutSort *sort = (CutSort *) work;
  SortPiece *own = piece->data = g_new0 (SortPiece, 1);

  for (guint k = 0; k < work->n_arrays; k++)
    {
      own->callers[k] = clwrap_work_piece_cut (piece, sort->moved[k].request.array, sort->shape,
                                               sort->along, CLWRAP_READ);
      own->sorted[k] =
          clwrap_work_piece_cut (piece, sort->runs[k], sort->shape, sort->along, CLWRAP_OVERWRITE);
    }
  return TRUE;
}

static gboolean
open_result (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error)
{
  CutSort *sort = (CutSort *) work;
  SortPiece *own = piece->data = g_new0 (SortPiece, 1);
  gsize n_runs = sort->sorted_runs.n_runs;
  g_autofree gsize *to = g_new (gsize, n_runs);

  clwrap_sorted_runs_split (&sort->sorted_runs, sort->taken,
                            (piece->end - piece->begin) * sort->slice, to);
  for (guint k = 0; k < work->n_arrays; k++)
    {
      ClwrapArray *array = sort->moved[k].request.array;
      const guchar *elements = clwrap_mapping_get_data (sort->mappings[k]);

      for (gsize r = 0, at = piece->begin * sort->slice; r < n_runs;
           at += to[r] - sort->taken[r], r++)
        {
          if (to[r] == sort->taken[r])
            continue;
          if (!clwrap_array_write (array, at, to[r] - sort->taken[r],
                                   elements + sort->taken[r] * CLWRAP_TYPE_SIZE (array->type),
                                   error))
            return FALSE;
          work->has_begun = TRUE;
        }
      own->sorted[k] =
          clwrap_work_piece_cut (piece, array, sort->shape, sort->along, CLWRAP_READ_WRITE);
    }
  memcpy (sort->taken, to, n_runs * sizeof *to);
  return TRUE;
}

static gboolean
sort_piece (ClwrapWork *work, ClwrapWorkPiece *piece, G_GNUC_UNUSED gboolean only_checks,
            GError **error)
{
  const CutSort *sort = (CutSort *) work;
  const SortPiece *own = piece->data;
  ClwrapSortCall call = *sort->call;
  g_autoptr (ClwrapArray) field = NULL;

  for (guint k = 0; k < work->n_arrays; k++)
    if (own->callers[k] != NULL
        && !clwrap_array_copy_from (own->sorted[k], piece->context, own->callers[k], error))
      {
        g_prefix_error (error, "%s: argument '%s': ", work->name, sort->moved[k].request.param);
        return FALSE;
      }
  call.sorted.length = clwrap_array_get_length (own->sorted[0]);
  if (call.sorted.values != NULL)
    call.sorted.values = own->sorted[work->n_arrays - 1];
  if (call.sorted.keys != NULL)
    call.keys = call.sorted.keys = own->sorted[0];
  else if ((field = clwrap_array_view_field (own->sorted[0], key_offset (sort), call.keys->type,
                                             error)))
    call.keys = field;
  else
    return FALSE;
  return sort->sort_whole (&call, error);
}

static gboolean
make_runs (CutSort *sort, GError **error)
{
  ClwrapWork *work = &sort->work;

  for (guint k = 0; k < work->n_arrays; k++)
    if (!(sort->runs[k] =
              clwrap_array_new_like (work->context, sort->moved[k].request.array, error)))
      {
        g_prefix_error (error, "%s: it needs a second copy of '%s' on the host: ", work->name,
                        sort->moved[k].request.param);
        return FALSE;
      }
  work->open = open_run;
  return clwrap_work_run (work, error);
}

static gboolean
merge_runs (CutSort *sort, GError **error)
{
  ClwrapWork *work = &sort->work;

  for (guint k = 0; k < work->n_arrays; k++)
    {
      if (!(sort->mappings[k] = clwrap_array_map (sort->runs[k], CLWRAP_READ, error)))
        {
          g_prefix_error (error, "%s: ", work->name);
          return FALSE;
        }
    }
  sort->sorted_runs = (ClwrapSortedRuns){
    .keys = (const guchar *) clwrap_mapping_get_data (sort->mappings[0]) + key_offset (sort),
    .key_stride = CLWRAP_TYPE_SIZE (sort->runs[0]->type),
    .numbers = sort->call->numbers,
    .order = sort->call->order,
    .length = sort->call->sorted.length,
    .run_length = work->sections[0].step * sort->slice,
    .n_runs = work->n_pieces,
  };
  sort->taken = g_new (gsize, work->n_pieces);
  for (gsize r = 0; r < work->n_pieces; r++)
    sort->taken[r] = r * sort->sorted_runs.run_length;
  work->open = open_result;
  return clwrap_work_run (work, error);
}

/* Returns why the arrays cannot be cut, or NULL. */
static char *
cut (CutSort *sort)
{
  const ClwrapSortCall *call = sort->call;
  ClwrapArray *const arrays[MAX_MOVED] = { call->sorted.keys, call->sorted.values };
  ClwrapWork *work = &sort->work;
  g_autoptr (GError) refusal = NULL;
  gsize element_size = 0;

  sort->shape = clwrap_shape_for_sequences (arrays[arrays[0] == NULL], arrays[arrays[1] != NULL]);
  while (*clwrap_extents_along (&sort->shape, sort->along) == 1)
    sort->along++;
  work->length = *clwrap_extents_along (&sort->shape, sort->along);
  sort->slice = call->sorted.length / work->length;
  for (guint k = 0; k < MAX_MOVED; k++)
    {
      if (arrays[k] == NULL)
        continue;
      if (!clwrap_array_can_be_cut (arrays[k], sort->shape, sort->along))
        return g_strdup ("the keys and the values are views of different shapes");
      sort->moved[work->n_arrays++] = (ClwrapWorkArray){
        .request = { .array = arrays[k],
                     .access = CLWRAP_READ_WRITE,
                     .param = k == 0 ? "keys" : "values" },
        .n_slices = work->length,
      };
      element_size += CLWRAP_TYPE_SIZE (arrays[k]->type);
    }
  work->whole_scratch = (guint64) call->sorted.length * call->scratch;
  work->scratch = sort->slice * (element_size + call->scratch);
  if (clwrap_work_cut (work, &refusal) && !clwrap_work_is_whole (work))
    {
      /* An array in shared memory is counted too.  The second pass may have to copy its views, and
       * would find no room only when it has overwritten them. */
      work->must_stream = TRUE;
      clwrap_work_cut (work, &refusal);
    }
  return refusal != NULL ? g_strdup (refusal->message) : NULL;
}

static gboolean
sort_in_pieces (CutSort *sort, GError **error)
{
  g_autoptr (ClwrapPieceClaims) claims = clwrap_work_claim (&sort->work);

  return make_runs (sort, error) && merge_runs (sort, error);
}

static gboolean
cut_and_sort (const ClwrapSortCall *call, ClwrapSortFunc sort_whole, GError **error)
{
  g_auto (CutSort) sort = { .work = { .context = call->context,
                                      .name = call->name,
                                      .granule = 1,
                                      .arrays = sort.moved,
                                      .may_stream = TRUE,
                                      .wants_large_pieces = TRUE,
                                      .run = sort_piece },
                            .call = call,
                            .sort_whole = sort_whole };
  g_autofree char *obstacle = cut (&sort);
  g_autoptr (GError) failure = NULL;

  if (obstacle != NULL)
    return sort_whole (call, error) || clwrap_work_explain_refusal (obstacle, error);
  if (clwrap_work_is_whole (&sort.work) && sort_whole (call, &failure))
    return TRUE;
  if (failure != NULL && !clwrap_work_cut_again (&sort.work, failure))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  return sort_in_pieces (&sort, error);
}

gboolean
clwrap_cut_sort_run (const ClwrapSortCall *call, ClwrapSortFunc sort_whole, GError **error)
{
  /* The scratch is at least as large as the arrays. */
  return call->sorted.length < 2
                 || clwrap_work_surely_fits (call->context,
                                             2 * (guint64) call->sorted.length * call->scratch)
             ? sort_whole (call, error)
             : cut_and_sort (call, sort_whole, error);
}
