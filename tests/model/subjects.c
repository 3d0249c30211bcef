/* Making and releasing the arrays of a sequence, and views of them. */
#include "layer/layer.h"
#include "model/sequence.h"

/* What lies around wrapped elements, and must stay there. */
#define PADDING 0xdeadbeef

static gsize
count_planes (const Ledger *ledger)
{
  return ledger->rows_per_plane > 0 ? ledger->rows / ledger->rows_per_plane : 1;
}

static gsize
allocation_length (const Subject *subject)
{
  return count_planes (&subject->ledger) * subject->wrapped_plane_pitch + 1;
}

guint32 *
subject_find_wrapped (Subject *subject, const Cell *cell)
{
  Patch whole = ledger_whole (&subject->ledger);

  return subject->wrapped
         + patch_offset (&whole, (gsize) (cell - subject->ledger.cells), subject->wrapped_pitch,
                         subject->wrapped_plane_pitch);
}

static ClwrapArray *
reshape_as (Sequence *sequence, ClwrapArray *flat, const Ledger *ledger)
{
  if (flat == NULL)
    return NULL;
  return ledger->rows_per_plane > 0
             ? clwrap_array_reshape_3d (flat, count_planes (ledger), ledger->rows_per_plane,
                                        ledger->cols, &sequence->error)
             : clwrap_array_reshape (flat, ledger->rows, ledger->cols, &sequence->error);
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
  const Ledger *ledger = &subject->ledger;

  return ledger->rows_per_plane > 0
             ? clwrap_array_new_3d (subject->home->context, CLWRAP_UINT, count_planes (ledger),
                                    ledger->rows_per_plane, ledger->cols, &sequence->error)
             : clwrap_array_new_2d (subject->home->context, CLWRAP_UINT, ledger->rows, ledger->cols,
                                    &sequence->error);
}

static ClwrapArray *
make_image (Sequence *sequence, Subject *subject)
{
  subject->ledger.rows_per_plane = 0;
  subject->image = clwrap_image_new_2d (subject->home->context, CLWRAP_VECTOR (CLWRAP_UCHAR, 4),
                                        subject->ledger.cols, subject->ledger.rows,
                                        CLWRAP_IMAGE_DEFAULT, &sequence->error);
  return subject->image != NULL ? clwrap_array_reinterpret (
             clwrap_image_get_pixels (subject->image), CLWRAP_UINT, &sequence->error)
                                : NULL;
}

static ClwrapArray *
make_copy (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  g_autofree guint32 *values = random_values (sequence, ledger, HOST);
  g_autoptr (ClwrapArray) flat = clwrap_array_new_copy (
      subject->home->context, CLWRAP_UINT, ledger->rows * ledger->cols, values, &sequence->error);

  return reshape_as (sequence, flat, ledger);
}

/* The memory is aligned or not, and its rows and planes are packed or not. */
static ClwrapArray *
make_wrapped (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  g_autofree guint32 *values = random_values (sequence, ledger, HOST);
  gsize planes = count_planes (ledger), rows = ledger->rows / planes;

  subject->wrapped_pitch = ledger->cols + (pick (sequence, 3) == 0 ? 3 : 0);
  subject->wrapped_plane_pitch =
      rows * subject->wrapped_pitch + (planes > 1 && pick (sequence, 2) == 0 ? 5 : 0);
  subject->has_gaps = subject->wrapped_plane_pitch != rows * ledger->cols;
  subject->allocation = g_aligned_alloc (allocation_length (subject), sizeof (guint32), 4096);
  subject->wrapped = subject->allocation + (pick (sequence, 3) == 0);
  for (gsize i = 0; i < allocation_length (subject); i++)
    subject->allocation[i] = PADDING;
  for (gsize row = 0; row < ledger->rows; row++)
    memcpy (subject_find_wrapped (subject, &ledger->cells[row * ledger->cols]),
            values + row * ledger->cols, ledger->cols * sizeof *values);
  TELL (sequence, " at +%td, pitches %zu and %zu", subject->wrapped - subject->allocation,
        subject->wrapped_pitch, subject->wrapped_plane_pitch);
  if (ledger->rows_per_plane > 0)
    return clwrap_array_wrap_3d (subject->home->context, CLWRAP_UINT, planes, rows, ledger->cols,
                                 subject->wrapped_plane_pitch, subject->wrapped_pitch,
                                 subject->wrapped, NULL, NULL, &sequence->error);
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
  return reshape_as (sequence, flat, ledger);
}

/* An earlier subject of this thread may have had the same elements. */
static ClwrapArray *
clear_common_part (Subject *subject, ClwrapArray *part)
{
  subject->is_common = TRUE;
  while (!clwrap_array_fill (part, CLWRAP_HOST, &(guint32){ 0 }, NULL))
    g_thread_yield ();
  return part;
}

static ClwrapArray *
make_common_columns (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;

  ledger->rows = MIN (ledger->rows, COMMON_ROWS);
  ledger->rows_per_plane = 0;
  subject->has_gaps = TRUE;
  return clear_common_part (subject, clwrap_array_view_2d (sequence->common->matrix, 0,
                                                           (gsize) sequence->thread * COMMON_COLS,
                                                           ledger->rows, ledger->cols, NULL));
}

static ClwrapArray *
make_common_range (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;
  g_autoptr (ClwrapArray) flat =
      clwrap_array_view (sequence->common->line, (gsize) sequence->thread * LARGEST_SMALL_ARRAY,
                         ledger->rows * ledger->cols, NULL);

  return clear_common_part (subject, reshape_as (sequence, flat, ledger));
}

void
subject_make (Sequence *sequence, guint index)
{
  typedef struct
  {
    const char *name;
    ClwrapArray *(*make) (Sequence *, Subject *);
  } Kind;
  static const Kind kinds[] = {
    { "zeros", make_zeros },     { "copy", make_copy },   { "wrapped", make_wrapped },
    { "adopted", make_adopted }, { "image", make_image },
  };
  static const Kind common_kinds[] = {
    { "common columns", make_common_columns },
    { "common range", make_common_range },
  };
  static const gsize widths[] = { 7, 32, 37, ALIGNED, 2 * ALIGNED };
  World *world = sequence->world;
  Subject *subject = &sequence->subjects[index];
  Ledger *ledger = &subject->ledger;
  gboolean is_common = sequence->common != NULL && index < G_N_ELEMENTS (common_kinds);
  const Kind *kind = is_common ? &common_kinds[index]
                               : &kinds[pick (sequence, G_N_ELEMENTS (kinds) - !world->images)];
  gsize cols =
      widths[pick (sequence, G_N_ELEMENTS (widths))] * (world->flags & WORLD_LARGE ? 32 : 1);
  gsize rows = sequence->largest / cols, rows_per_plane = 0;
  Patch whole;

  rows -= pick (sequence, (rows + 1) / 2);
  if (pick (sequence, 3) == 0)
    {
      rows_per_plane = 1 + pick (sequence, (rows + 1) / 2);
      rows -= rows % rows_per_plane;
    }
  *subject = (Subject){
    .ledger = { g_new (Cell, rows * cols), rows, cols, world->sharing, FALSE, rows_per_plane },
    .home = &world->stations[pick (sequence, N_CONTEXTS)],
  };
  whole = ledger_whole (ledger);
  FOR_CELLS (cell, i, &whole)
    cell_clear (cell);
  TELL (sequence, "\narray %u: %s, %zu x %zu in planes of %zu rows, on %td", index, kind->name,
        rows, cols, rows_per_plane, subject->home - world->stations);
  subject->array = kind->make (sequence, subject);
  judge (sequence, subject->array != NULL, (Errors){ 0 });
  sequence->views[index] =
      (View){ clwrap_array_ref (subject->array), subject, ledger_whole (ledger), FALSE };
}

/* A release cannot report what was lost, so only the rest is compared. */
static void
check_survivors (Sequence *sequence, Ledger *ledger, const guint32 *values, gsize pitch,
                 gsize plane_pitch)
{
  gboolean after_failure = sequence_had_failure (sequence);
  Patch whole = ledger_whole (ledger);

  FOR_CELLS (cell, i, &whole)
    {
      Patch one = { ledger, i, 1, 1, 1, 0, 0 };

      if (patch_is_lost (&one, after_failure) == NO
          && values[patch_offset (&whole, i, pitch, plane_pitch)] != cell->value)
        sequence_fail (sequence, "element %zu of the caller's memory is stale", i);
    }
}

static void
check_wrapped (Sequence *sequence, Subject *subject)
{
  Ledger *ledger = &subject->ledger;

  check_survivors (sequence, ledger, subject->wrapped, subject->wrapped_pitch,
                   subject->wrapped_plane_pitch);
  for (gsize i = 0; i < ledger->rows * ledger->cols; i++)
    *subject_find_wrapped (subject, &ledger->cells[i]) = PADDING;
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
  check_survivors (sequence, &subject->ledger, values, subject->ledger.cols,
                   subject->ledger.rows_per_plane * subject->ledger.cols);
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
