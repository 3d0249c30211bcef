/* Views of a sequence's arrays: ranges, rectangles, boxes, other shapes and fields. */
#include "model/sequence.h"

const View *
pick_view (Sequence *sequence)
{
  const View *view = &sequence->views[pick (sequence, N_VIEWS)];

  if (view->array == NULL)
    view = &sequence->views[pick (sequence, N_SUBJECTS)];
  TELL (sequence, " v%td", view - sequence->views);
  return view;
}

/* A part of 0 to total that is sometimes empty, and often starts at a multiple of step. */
static void
pick_part (Sequence *sequence, gsize total, gsize step, gsize *start, gsize *length)
{
  *start = total > 0 ? pick (sequence, total) : 0;
  if (pick (sequence, 2) == 0)
    *start -= *start % step;
  *length = total == 0 || pick (sequence, 50) == 0 ? 0 : 1 + pick (sequence, total - *start);
}

static ClwrapArray *
view_rectangle (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize row, col = 0;

  pick_part (sequence, parent->patch.rows, 4, &row, &patch->rows);
  if (pick (sequence, 3) > 0)
    pick_part (sequence, parent->patch.cols, ALIGNED, &col, &patch->cols);
  patch->start += row * patch->pitch + col;
  return clwrap_array_view_2d (parent->array, row, col, patch->rows, patch->cols, &sequence->error);
}

static ClwrapArray *
view_box (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize plane, planes, row, col = 0, per_plane = parent->patch.rows_per_plane;

  pick_part (sequence, parent->patch.rows / per_plane, 1, &plane, &planes);
  pick_part (sequence, per_plane, 4, &row, &patch->rows_per_plane);
  if (pick (sequence, 3) > 0)
    pick_part (sequence, parent->patch.cols, ALIGNED, &col, &patch->cols);
  patch->rows = planes * patch->rows_per_plane;
  patch->start += plane * patch->plane_pitch + row * patch->pitch + col;
  return clwrap_array_view_3d (parent->array, plane, row, col, planes, patch->rows_per_plane,
                               patch->cols, &sequence->error);
}

static ClwrapArray *
view_range (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize offset, length;

  pick_part (sequence, patch_length (patch), ALIGNED, &offset, &length);
  *patch = (Patch){ patch->ledger, patch->start + offset, 1, length, length, 0, 0 };
  return clwrap_array_view (parent->array, offset, length, &sequence->error);
}

/* Small ones are as likely as large ones. */
static gsize
pick_divisor (Sequence *sequence, gsize number)
{
  gsize divisor =
      1
      + pick (sequence, 1 + (number - 1) / ((gsize) 1 << pick (sequence, g_bit_storage (number))));

  while (number % divisor != 0)
    divisor++;
  return divisor;
}

/* Its views then have other pitches than those of the parent's other views. */
static ClwrapArray *
view_reshaped (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize cols = pick_divisor (sequence, patch_length (patch)), rows = patch_length (patch) / cols;
  gsize per_plane = pick (sequence, 2) == 0 ? pick_divisor (sequence, rows) : 0;

  *patch = (Patch){ patch->ledger, patch->start, rows, cols, cols, per_plane, per_plane * cols };
  return per_plane > 0 ? clwrap_array_reshape_3d (parent->array, rows / per_plane, per_plane, cols,
                                                  &sequence->error)
                       : clwrap_array_reshape (parent->array, rows, cols, &sequence->error);
}

/* Takes the first elements for structs of a few numbers. */
static ClwrapArray *
view_field (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize n_fields = 1 + pick (sequence, MIN (patch_length (patch), 7));
  gsize field = pick (sequence, n_fields), length = patch_length (patch) / n_fields;
  g_autoptr (ClwrapArray) flat = clwrap_array_view (parent->array, 0, length * n_fields, NULL);
  g_autoptr (ClwrapArray) structs = clwrap_array_reinterpret (
      flat, CLWRAP_TYPE (CLWRAP_KIND_STRUCT, 1, n_fields * sizeof (guint32)), NULL);

  *patch = (Patch){ patch->ledger, patch->start + field, length, 1, n_fields, 0, 0 };
  return clwrap_array_view_field (structs, field * sizeof (guint32), CLWRAP_UINT, &sequence->error);
}

static gboolean
is_contiguous (const View *view)
{
  gsize length = patch_length (&view->patch);

  return length > 0 && !view->subject->has_gaps
         && patch_cell (&view->patch, length - 1) == patch_cell (&view->patch, 0) + length - 1;
}

void
step_view (Sequence *sequence)
{
  View *slot = &sequence->views[N_SUBJECTS + pick (sequence, N_VIEWS - N_SUBJECTS)];
  gsize kind = pick (sequence, 15);
  const View *parent;
  View view;

  TELL (sequence, "v%td = view of", slot - sequence->views);
  parent = pick_view (sequence);
  view = *parent;
  view.read_only = parent->read_only || kind == 0;
  if (kind == 0)
    view.array = clwrap_array_view_read_only (parent->array);
  else if (kind > 7 || !is_contiguous (parent))
    view.array =
        (view.patch.rows_per_plane > 0 ? view_box : view_rectangle) (sequence, parent, &view.patch);
  else
    view.array = (kind == 1  ? view_field
                  : kind < 5 ? view_reshaped
                             : view_range) (sequence, parent, &view.patch);
  TELL (sequence, ": array %td from %zu, %zu x %zu, pitch %zu, planes of %zu rows %zu apart%s",
        view.subject - sequence->subjects, view.patch.start, view.patch.rows, view.patch.cols,
        view.patch.pitch, view.patch.rows_per_plane, view.patch.plane_pitch,
        view.read_only ? ", read-only" : "");
  judge (sequence, view.array != NULL, (Errors){ 0 });
  g_clear_pointer (&slot->array, clwrap_array_unref);
  *slot = view;
}
