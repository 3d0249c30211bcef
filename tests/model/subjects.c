/* Making and releasing the arrays of a sequence, and views of them. */
#include "layer/layer.h"
#include "model/sequence.h"

/* What lies around wrapped elements, and must stay there. */
#define PADDING 0xdeadbeef

/* In elements: a multiple of every device's alignment for sub-buffers. */
#define ALIGNED 128

static gsize
allocation_length (const Subject *subject)
{
  return subject->ledger.rows * subject->wrapped_pitch + 1;
}

static guint32 *
random_values (Sequence *sequence, Ledger *ledger, Places place)
{
  Patch whole = ledger_whole (ledger);
  guint32 *values = g_new (guint32, patch_length (&whole));
  guint32 salt = g_rand_int (sequence->random);

  FOR_CELLS (cell, i, &whole)
    {
      values[i] = salt + (guint32) i;
      cell_write (ledger, cell, place, values[i]);
    }
  return values;
}

static ClwrapArray *
make_zeros (Sequence *sequence, Subject *subject)
{
  return clwrap_array_new_2d (subject->home->context, CLWRAP_UINT, subject->ledger.rows,
                              subject->ledger.cols, &sequence->error);
}

static ClwrapArray *
make_image (Sequence *sequence, Subject *subject)
{
  subject->image =
      clwrap_image_new_2d (subject->home->context, CLWRAP_UINT, subject->ledger.cols,
                           subject->ledger.rows, CLWRAP_IMAGE_DEFAULT, &sequence->error);
  return subject->image != NULL ? clwrap_array_ref (clwrap_image_get_pixels (subject->image))
                                : NULL;
}

static ClwrapArray *
make_copy (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  g_autofree guint32 *values = random_values (sequence, ledger, HOST);
  g_autoptr (ClwrapArray) flat = clwrap_array_new_copy (
      subject->home->context, CLWRAP_UINT, ledger->rows * ledger->cols, values, &sequence->error);

  return flat != NULL ? clwrap_array_reshape (flat, ledger->rows, ledger->cols, &sequence->error)
                      : NULL;
}

/* The memory is aligned or not, and its rows are packed or not. */
static ClwrapArray *
make_wrapped (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  g_autofree guint32 *values = random_values (sequence, ledger, HOST);

  subject->wrapped_pitch = ledger->cols + (pick (sequence, 3) == 0 ? 3 : 0);
  subject->allocation = g_aligned_alloc (allocation_length (subject), sizeof (guint32), 4096);
  subject->wrapped = subject->allocation + (pick (sequence, 3) == 0);
  for (gsize i = 0; i < allocation_length (subject); i++)
    subject->allocation[i] = PADDING;
  for (gsize row = 0; row < ledger->rows; row++)
    memcpy (subject->wrapped + row * subject->wrapped_pitch, values + row * ledger->cols,
            ledger->cols * sizeof *values);
  TELL (sequence, " at +%td, pitch %zu", subject->wrapped - subject->allocation,
        subject->wrapped_pitch);
  return clwrap_array_wrap_2d (subject->home->context, CLWRAP_UINT, ledger->rows, ledger->cols,
                               subject->wrapped_pitch, subject->wrapped, NULL, NULL,
                               &sequence->error);
}

static ClwrapArray *
make_adopted (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  ClwrapContext *context = subject->home->context;
  gsize length = ledger->rows * ledger->cols;
  g_autofree guint32 *values = random_values (sequence, ledger, subject->home->place);
  g_autoptr (ClwrapArray) flat = NULL;

  subject->adopted = clCreateBuffer (clwrap_context_get_cl_context (context), CL_MEM_COPY_HOST_PTR,
                                     length * sizeof *values, values, NULL);
  flat = clwrap_array_adopt (context, CLWRAP_UINT, length, subject->adopted, &sequence->error);
  return flat != NULL ? clwrap_array_reshape (flat, ledger->rows, ledger->cols, &sequence->error)
                      : NULL;
}

void
subject_make (Sequence *sequence, guint index)
{
  static const struct
  {
    const char *name;
    ClwrapArray *(*make) (Sequence *, Subject *);
  } kinds[] = {
    { "zeros", make_zeros },     { "copy", make_copy },   { "wrapped", make_wrapped },
    { "adopted", make_adopted }, { "image", make_image },
  };
  static const gsize widths[] = { 7, 32, 37, ALIGNED, 2 * ALIGNED };
  World *world = sequence->world;
  Subject *subject = &sequence->subjects[index];
  Ledger *ledger = &subject->ledger;
  gsize kind = pick (sequence, G_N_ELEMENTS (kinds) - !world->images);
  gsize cols =
      widths[pick (sequence, G_N_ELEMENTS (widths))] * (world->flags & WORLD_LARGE ? 32 : 1);
  gsize rows = sequence->largest / cols;
  Patch whole;

  rows -= pick (sequence, (rows + 1) / 2);
  *subject = (Subject){
    .ledger = { g_new (Cell, rows * cols), rows, cols, world->sharing, FALSE },
    .home = &world->stations[pick (sequence, N_CONTEXTS)],
  };
  whole = ledger_whole (ledger);
  FOR_CELLS (cell, i, &whole)
    cell_clear (cell);
  TELL (sequence, "\narray %u: %s, %zu x %zu, on %td", index, kinds[kind].name, rows, cols,
        subject->home - world->stations);
  subject->array = kinds[kind].make (sequence, subject);
  judge (sequence, subject->array != NULL, (Errors){ 0 });
  sequence->views[index] = (View){ clwrap_array_ref (subject->array), subject, whole, FALSE };
}

/* A release cannot report what was lost, so only the rest is compared. */
static void
check_survivors (Sequence *sequence, Ledger *ledger, const guint32 *values, gsize pitch)
{
  gboolean after_failure = sequence_had_failure (sequence);
  Patch whole = ledger_whole (ledger);

  FOR_CELLS (cell, i, &whole)
    {
      Patch one = { ledger, i, 1, 1, 1 };

      if (patch_is_lost (&one, after_failure) == NO
          && values[i / ledger->cols * pitch + i % ledger->cols] != cell->value)
        sequence_fail (sequence, "element %zu of the caller's memory is stale", i);
    }
}

static void
check_wrapped (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;

  check_survivors (sequence, ledger, subject->wrapped, subject->wrapped_pitch);
  for (gsize row = 0; row < ledger->rows; row++)
    for (gsize col = 0; col < ledger->cols; col++)
      subject->wrapped[row * subject->wrapped_pitch + col] = PADDING;
  for (gsize i = 0; i < allocation_length (subject); i++)
    if (subject->allocation[i] != PADDING)
      sequence_fail (sequence, "the padding at %zu was written", i);
  g_aligned_free (subject->allocation);
}

/* Through a queue of its own, on which no earlier failure lingers. */
static void
check_adopted (Sequence *sequence, Subject *subject)
{
  ClwrapContext *context = subject->home->context;
  gsize bytes = subject->ledger.rows * subject->ledger.cols * sizeof (guint32);
  g_autofree guint32 *values = g_malloc (bytes);
  cl_command_queue queue;

  layer_suspend_faults (TRUE);
  queue = clCreateCommandQueue (clwrap_context_get_cl_context (context),
                                clwrap_device_get_cl_device (clwrap_context_get_device (context)),
                                0, NULL);
  g_assert_cmpint (
      clEnqueueReadBuffer (queue, subject->adopted, CL_TRUE, 0, bytes, values, 0, NULL, NULL), ==,
      CL_SUCCESS);
  clReleaseCommandQueue (queue);
  clReleaseMemObject (subject->adopted);
  layer_suspend_faults (FALSE);
  sequence->own_reads += bytes;
  check_survivors (sequence, &subject->ledger, values, subject->ledger.cols);
}

void
subject_release (Sequence *sequence, guint index)
{
  Subject *subject = &sequence->subjects[index];
  Patch whole = ledger_whole (&subject->ledger);

  TELL (sequence, "release %u; ", index);
  if (sequence->mapped.subject == subject)
    end_mapping (sequence);
  g_clear_pointer (&subject->image, clwrap_image_unref);
  clwrap_array_unref (subject->array);
  for (View *view = sequence->views; view < sequence->views + N_VIEWS; view++)
    if (view->subject == subject)
      {
        clwrap_array_unref (view->array);
        *view = (View){ 0 };
      }

  if (subject->wrapped != NULL)
    {
      patch_fetch (&whole, HOST, TRUE, &sequence->allowance);
      check_wrapped (sequence, subject);
    }
  if (subject->adopted != NULL)
    {
      patch_fetch (&whole, subject->home->place, TRUE, &sequence->allowance);
      check_adopted (sequence, subject);
    }
  g_free (subject->ledger.cells);
  *subject = (Subject){ 0 };
}

void
step_replace (Sequence *sequence)
{
  guint index = (guint) pick (sequence, N_SUBJECTS);

  subject_release (sequence, index);
  layer_suspend_faults (TRUE);
  subject_make (sequence, index);
  layer_suspend_faults (FALSE);
}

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
view_range (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize offset, length;

  pick_part (sequence, patch_length (patch), ALIGNED, &offset, &length);
  *patch = (Patch){ patch->ledger, patch->start + offset, 1, length, length };
  return clwrap_array_view (parent->array, offset, length, &sequence->error);
}

static ClwrapArray *
view_reshaped (Sequence *sequence, const View *parent, Patch *patch)
{
  gsize length = patch_length (patch), cols = 1 + pick (sequence, length);

  while (length % cols != 0)
    cols++;
  *patch = (Patch){ patch->ledger, patch->start, length / cols, cols, cols };
  return clwrap_array_reshape (parent->array, patch->rows, cols, &sequence->error);
}

static gboolean
is_contiguous (const View *view)
{
  const Subject *subject = view->subject;

  return patch_length (&view->patch) > 0
         && (subject->wrapped == NULL || subject->wrapped_pitch == subject->ledger.cols)
         && (view->patch.rows == 1 || view->patch.pitch == view->patch.cols);
}

void
step_view (Sequence *sequence)
{
  View *slot = &sequence->views[N_SUBJECTS + pick (sequence, N_VIEWS - N_SUBJECTS)];
  gsize kind = pick (sequence, 12);
  const View *parent;
  View view;

  TELL (sequence, "v%td = view of", slot - sequence->views);
  parent = pick_view (sequence);
  view = *parent;
  view.read_only = parent->read_only || kind == 0;
  view.array = kind == 0 ? clwrap_array_view_read_only (parent->array)
               : kind > 6 || !is_contiguous (parent)
                   ? view_rectangle (sequence, parent, &view.patch)
               : kind == 1 ? view_reshaped (sequence, parent, &view.patch)
                           : view_range (sequence, parent, &view.patch);
  TELL (sequence, ": array %td from %zu, %zu x %zu, pitch %zu%s", view.subject - sequence->subjects,
        view.patch.start, view.patch.rows, view.patch.cols, view.patch.pitch,
        view.read_only ? ", read-only" : "");
  judge (sequence, view.array != NULL, (Errors){ 0 });
  g_clear_pointer (&slot->array, clwrap_array_unref);
  *slot = view;
}
