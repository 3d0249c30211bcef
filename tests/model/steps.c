/* The steps of a sequence.  Each makes one call, judges it and brings the model up to date. */
#include <poll.h>

#include "layer/layer.h"
#include "model/sequence.h"

static const Station the_host = { .context = CLWRAP_HOST, .place = HOST };

static const Station *
pick_station (Sequence *sequence, gboolean or_host)
{
  gsize index = pick (sequence, N_CONTEXTS + (or_host ? 1 : 0));

  TELL (sequence, index < N_CONTEXTS ? " on %zu" : " on the host", index);
  return index < N_CONTEXTS ? &sequence->world->stations[index] : &the_host;
}

static ClwrapAccess
pick_access (Sequence *sequence)
{
  ClwrapAccess access = (ClwrapAccess) (1 + pick (sequence, 3));

  TELL (sequence, " with access %d", access);
  return access;
}

/* Adds the errors of using a view in a place.  Call it after the call, which may meet a failure. */
static void
expect (Sequence *sequence, Errors *errors, const View *view, Places place, ClwrapAccess access)
{
  gboolean writes = access != CLWRAP_READ;

  if (writes && view->read_only)
    errors_add (errors, CLWRAP_ERROR_INVALID, YES);
  if (access != CLWRAP_OVERWRITE)
    errors_add (errors, CLWRAP_ERROR_DATA_LOST,
                patch_is_lost (&view->patch, sequence_had_failure (sequence)));
  if (sequence->mapping != NULL && place != HOST && (writes || sequence->mapping_writes)
      && patch_overlap (&view->patch, &sequence->mapped.patch) > 0)
    errors_add (errors, CLWRAP_ERROR_BUSY, YES);
}

/* For calls of which the documentation only says that a mapping can be in the way. */
static void
allow_busy (const Sequence *sequence, Errors *errors, const View *view)
{
  if (sequence->mapped.subject == view->subject)
    errors_add (errors, CLWRAP_ERROR_BUSY, PERHAPS);
}

static gboolean
judge_use (Sequence *sequence, gboolean succeeded, const View *view, Places place,
           ClwrapAccess access)
{
  Errors errors = { 0 };

  expect (sequence, &errors, view, place, access);
  return judge (sequence, succeeded, errors);
}

/* While the host writes to one part of shared memory, a device works on a copy of any other. */
static void
bring (Sequence *sequence, const View *view, Places place, gboolean done)
{
  Ledger *ledger = view->patch.ledger;

  if (sequence->mapping_writes && sequence->mapped.subject == view->subject && ledger->sharing != 0)
    FOR_CELLS (cell, i, &view->patch)
      if (!cell->zero)
        cell->sure &= (Places) ~ledger->sharing | HOST;
  patch_fetch (&view->patch, place, done, &sequence->allowance);
}

static void
write_counting (const Patch *patch, Places place, guint32 first, guint32 stride)
{
  FOR_CELLS (cell, i, patch)
    cell_write (patch->ledger, cell, place, first + stride * (guint32) i);
}

/* A fill or copy of several commands cannot take back the first when a later one is refused. */
static void
doubt_if_interrupted (const Sequence *sequence, const View *view)
{
  if (sequence->interrupted)
    FOR_CELLS (cell, i, &view->patch)
      cell->doubtful = TRUE;
}

void
read_view (Sequence *sequence, const View *view)
{
  g_autofree guint32 *values = g_new (guint32, patch_length (&view->patch));
  gboolean done =
      clwrap_array_read (view->array, 0, patch_length (&view->patch), values, &sequence->error);

  bring (sequence, view, HOST, judge_use (sequence, done, view, HOST, CLWRAP_READ));
  if (done)
    check_values (sequence, &view->patch, values, view->patch.cols,
                  view->patch.rows_per_plane * view->patch.cols);
}

static void
step_read (Sequence *sequence)
{
  TELL (sequence, "read");
  read_view (sequence, pick_view (sequence));
}

static gboolean
write_range (Sequence *sequence, const View *view, gsize offset, gsize length)
{
  g_autofree guint32 *values = g_new (guint32, length);
  guint32 salt = g_rand_int (sequence->random);

  for (gsize i = 0; i < length; i++)
    values[i] = salt + (guint32) i;
  if (!judge_use (sequence,
                  clwrap_array_write (view->array, offset, length, values, &sequence->error), view,
                  HOST, CLWRAP_OVERWRITE))
    return FALSE;
  for (gsize i = 0; i < length; i++)
    cell_write (view->patch.ledger, patch_cell (&view->patch, offset + i), HOST, values[i]);
  return TRUE;
}

static void
step_write (Sequence *sequence)
{
  const View *view = (TELL (sequence, "write"), pick_view (sequence));
  gsize total = patch_length (&view->patch), offset = pick (sequence, total + 1);
  gsize length = pick (sequence, total - offset + 1);

  TELL (sequence, " %zu from %zu", length, offset);
  write_range (sequence, view, offset, length);
}

static void
step_scatter (Sequence *sequence)
{
  const View *view = (TELL (sequence, "scatter over"), pick_view (sequence));
  gsize total = patch_length (&view->patch);

  view->patch.ledger->scattered = TRUE;
  for (guint i = 0; total > 0 && i < 200; i++)
    if (!write_range (sequence, view, pick (sequence, total), 1))
      return;
}

static void
write_through_mapping (Sequence *sequence)
{
  const Patch *patch = &sequence->mapped.patch;
  guint32 *data = clwrap_mapping_get_data (sequence->mapping);
  gsize pitch = clwrap_mapping_get_pitch (sequence->mapping);
  gsize plane_pitch = clwrap_mapping_get_plane_pitch (sequence->mapping);

  write_counting (patch, HOST, g_rand_int (sequence->random), 1);
  FOR_CELLS (cell, i, patch)
    data[patch_offset (patch, i, pitch, plane_pitch)] = cell->value;
}

static void
check_mapping (Sequence *sequence)
{
  check_values (sequence, &sequence->mapped.patch, clwrap_mapping_get_data (sequence->mapping),
                clwrap_mapping_get_pitch (sequence->mapping),
                clwrap_mapping_get_plane_pitch (sequence->mapping));
}

void
end_mapping (Sequence *sequence)
{
  if (sequence->mapping == NULL)
    return;
  TELL (sequence, "unmap; ");
  check_mapping (sequence);
  if (sequence->mapping_writes)
    write_through_mapping (sequence);
  g_clear_pointer (&sequence->mapping, clwrap_mapping_unref);
  sequence->mapped = (View){ 0 };
  sequence->mapping_writes = FALSE;
}

static void
step_map (Sequence *sequence)
{
  const View *view = (end_mapping (sequence), TELL (sequence, "map"), pick_view (sequence));
  ClwrapAccess access = pick_access (sequence);
  ClwrapMapping *mapping = clwrap_array_map (view->array, access, &sequence->error);
  gboolean done = judge_use (sequence, mapping != NULL, view, HOST, access);

  if (access != CLWRAP_OVERWRITE)
    bring (sequence, view, HOST, done);
  if (!done)
    return;
  sequence->mapping = mapping;
  sequence->mapped = *view;
  sequence->mapping_writes = access != CLWRAP_READ;
  if (access != CLWRAP_OVERWRITE)
    check_mapping (sequence);
  if (access != CLWRAP_READ)
    write_through_mapping (sequence);
  if (pick (sequence, 3) > 0)
    end_mapping (sequence);
}

/* One local size, since some drivers compile for each. */
static ClwrapRange
range_over (const View *view, ClwrapKernel *kernel)
{
  return clwrap_range_rounded_up (
      clwrap_range_with_local (clwrap_range_1d (patch_length (&view->patch)),
                               MIN (16, clwrap_kernel_get_max_group_size (kernel)), 1, 1));
}

/* A kernel takes a read-only view as input, so these kernels, which write, must not get one. */
static const View *
pick_output (Sequence *sequence)
{
  const View *view = pick_view (sequence);

  return view->read_only || patch_length (&view->patch) == 0
             ? &sequence->views[view->subject - sequence->subjects]
             : view;
}

static gboolean
pick_image (Sequence *sequence, const View *view)
{
  gboolean as_image =
      view < sequence->views + N_SUBJECTS && view->subject->image != NULL && pick (sequence, 4) > 0;

  TELL (sequence, "%s", as_image ? " as an image" : "");
  return as_image;
}

static void
step_overwrite (Sequence *sequence)
{
  const View *view = (TELL (sequence, "launch to overwrite"), pick_output (sequence));
  gboolean as_image = pick_image (sequence, view);
  const Station *station = pick_station (sequence, FALSE);
  ClwrapKernel *kernel = as_image ? station->paint : station->set;
  guint32 salt = g_rand_int (sequence->random);
  gboolean done = clwrap_kernel_run (kernel, range_over (view, kernel), &sequence->error,
                                     as_image ? clwrap_overwrite (view->subject->image)
                                              : clwrap_overwrite (view->array),
                                     patch_length (&view->patch), salt);

  if (judge_use (sequence, done, view, station->place, CLWRAP_OVERWRITE))
    write_counting (&view->patch, station->place, salt, 1);
}

/* Whether two views overlap in part, which no call allows if it writes one of them. */
static Answer
clash (const View *a, const View *b)
{
  gsize shared = patch_overlap (&a->patch, &b->patch);

  return shared == 0 || (shared == patch_length (&a->patch) && shared == patch_length (&b->patch))
             ? NO
             : YES;
}

static void
step_blend (Sequence *sequence)
{
  const View *x = (TELL (sequence, "launch to change"), pick_output (sequence));
  const View *y = (TELL (sequence, " by"), pick_view (sequence));
  gboolean as_image = x->subject != y->subject && pick_image (sequence, y);
  const Station *station = pick_station (sequence, FALSE);
  ClwrapKernel *kernel = as_image ? station->sample : station->blend;
  gsize m = patch_length (&y->patch);
  guint32 salt = g_rand_int (sequence->random);
  Errors errors = { 0 };
  gboolean done;

  if (m == 0)
    return;
  done = clwrap_kernel_run (
      kernel, range_over (x, kernel), &sequence->error, x->array, patch_length (&x->patch),
      as_image ? clwrap_arg (y->subject->image) : clwrap_arg (y->array), m, salt);
  errors_add (&errors, CLWRAP_ERROR_ARGUMENT, clash (x, y));
  expect (sequence, &errors, x, station->place, CLWRAP_READ_WRITE);
  expect (sequence, &errors, y, station->place, CLWRAP_READ);
  judge (sequence, done, errors);
  bring (sequence, x, station->place, done);
  bring (sequence, y, station->place, done);
  if (done)
    FOR_CELLS (cell, i, &x->patch)
      cell_write (x->patch.ledger, cell, station->place,
                  cell->value * 3 + patch_cell (&y->patch, i % m)->value + salt);
}

/* Whether the first elements are part of a row, whole rows of a plane, or whole planes. */
static gboolean
starts_with_a_box (const Patch *patch, gsize length)
{
  gsize plane = patch->rows_per_plane * patch->cols;

  return length % MIN (patch->cols, length) == 0
         && (plane == 0 || length % MIN (plane, length) == 0);
}

/* Makes part a view of the first elements. */
static void
shorten (Sequence *sequence, const View *view, gsize length, View *part)
{
  gsize cols = MIN (view->patch.cols, length);

  *part = *view;
  part->patch.rows = length / cols;
  part->patch.cols = cols;
  part->array = clwrap_array_view_2d (view->array, 0, 0, part->patch.rows, cols, &sequence->error);
  judge (sequence, part->array != NULL, (Errors){ 0 });
}

static void
copy_view (Sequence *sequence, const View *to, const View *from)
{
  const Station *station = pick_station (sequence, TRUE);
  gboolean done =
      clwrap_array_copy_from (to->array, station->context, from->array, &sequence->error);
  Errors errors = { 0 };

  errors_add (&errors, CLWRAP_ERROR_INVALID, clash (to, from));
  expect (sequence, &errors, to, station->place, CLWRAP_OVERWRITE);
  expect (sequence, &errors, from, station->place, CLWRAP_READ);
  allow_busy (sequence, &errors, to);
  allow_busy (sequence, &errors, from);
  bring (sequence, from, station->place, judge (sequence, done, errors));
  doubt_if_interrupted (sequence, to);
  if (done)
    FOR_CELLS (cell, i, &to->patch)
      cell_write (to->patch.ledger, cell, station->place, patch_cell (&from->patch, i)->value);
}

static void
step_copy (Sequence *sequence)
{
  const View *to = (TELL (sequence, "copy to"), pick_view (sequence));
  const View *from = (TELL (sequence, " from"), pick_view (sequence));
  gsize length = MIN (patch_length (&to->patch), patch_length (&from->patch));
  View parts[2];

  if (to == from || length == 0)
    return;
  while (!starts_with_a_box (&to->patch, length) || !starts_with_a_box (&from->patch, length))
    length--;
  TELL (sequence, ", %zu elements", length);
  shorten (sequence, to, length, &parts[0]);
  shorten (sequence, from, length, &parts[1]);
  if (patch_overlap (&parts[0].patch, &parts[1].patch) < length)
    copy_view (sequence, &parts[0], &parts[1]);
  clwrap_array_unref (parts[0].array);
  clwrap_array_unref (parts[1].array);
}

static void
step_fill (Sequence *sequence)
{
  const View *view = (TELL (sequence, "fill"), pick_view (sequence));
  const Station *station = pick_station (sequence, TRUE);
  guint32 value = pick (sequence, 3) == 0 ? 0 : g_rand_int (sequence->random) | 1;
  gboolean done = clwrap_array_fill (view->array, station->context, &value, &sequence->error);
  Errors errors = { 0 };

  TELL (sequence, " with %u", value);
  expect (sequence, &errors, view, station->place, CLWRAP_OVERWRITE);
  allow_busy (sequence, &errors, view);
  judge (sequence, done, errors);
  doubt_if_interrupted (sequence, view);
  if (done && value != 0)
    write_counting (&view->patch, station->place, value, 0);
  else if (done)
    FOR_CELLS (cell, i, &view->patch)
      cell_clear (cell);
}

static void
step_fetch (Sequence *sequence)
{
  const View *view = (TELL (sequence, "fetch"), pick_view (sequence));
  const Station *station = pick_station (sequence, TRUE);
  ClwrapFetchFlags flags = (ClwrapFetchFlags) pick (sequence, 4);
  gboolean done = clwrap_array_fetch (view->array, station->context, flags, &sequence->error);
  Errors errors = { 0 };

  TELL (sequence, " with flags %d", flags);
  expect (sequence, &errors, view, station->place, CLWRAP_READ);
  allow_busy (sequence, &errors, view);
  bring (sequence, view, station->place, judge (sequence, done, errors));
  if (done && (flags & CLWRAP_FETCH_MOVE))
    patch_drop (&view->patch, EVERYWHERE ^ station->place);
}

static void
step_drop (Sequence *sequence)
{
  const View *view = (TELL (sequence, "drop"), pick_view (sequence));
  const Station *station = pick_station (sequence, TRUE);
  ClwrapDropFlags flags = pick (sequence, 6) == 0 ? CLWRAP_DROP_DISCARD : CLWRAP_DROP_DEFAULT;
  gboolean done = clwrap_array_drop (view->array, station->context, flags, &sequence->error);
  Errors errors = { 0 };

  TELL (sequence, " with flags %d", flags);
  if (flags == CLWRAP_DROP_DEFAULT)
    errors_add (&errors, CLWRAP_ERROR_INVALID, patch_is_only_in (&view->patch, station->place));
  else if (view->read_only)
    errors_add (&errors, CLWRAP_ERROR_INVALID, YES);
  allow_busy (sequence, &errors, view);
  if (!judge (sequence, done, errors))
    return;
  FOR_CELLS (cell, i, &view->patch)
    if (flags == CLWRAP_DROP_DISCARD && (cell->maybe & station->place)
        && !(cell->sure & (Places) ~station->place))
      cell->doubtful = TRUE;
  patch_drop (&view->patch, station->place);
}

static void
step_allocate (Sequence *sequence)
{
  const View *view = (TELL (sequence, "allocate"), pick_view (sequence));
  const Station *station = pick_station (sequence, TRUE);

  judge (sequence, clwrap_array_allocate (view->array, station->context, &sequence->error),
         (Errors){ 0 });
}

static void
step_ask (Sequence *sequence)
{
  const View *view = (TELL (sequence, "ask about"), pick_view (sequence));
  const Station *station = pick_station (sequence, TRUE);
  Answer expected = patch_is_current (&view->patch, station->place);
  gboolean current = clwrap_array_is_current (view->array, station->context);

  if (expected == (current ? NO : YES) && !sequence_had_failure (sequence))
    sequence_fail (sequence, "the view should %sbe current", current ? "not " : "");
}

/* The caller changes wrapped memory directly, as the documentation allows. */
static void
step_change_wrapped (Sequence *sequence)
{
  const View *view = (TELL (sequence, "change the memory of"), pick_output (sequence));
  Subject *subject = view->subject;
  gboolean done;

  if (subject->wrapped == NULL || sequence->mapped.subject == subject
      || sequence->fault.kind != FAULT_NONE)
    return;
  done = clwrap_array_fetch (view->array, CLWRAP_HOST, CLWRAP_FETCH_DEFAULT, &sequence->error);
  bring (sequence, view, HOST, judge_use (sequence, done, view, HOST, CLWRAP_READ));
  if (!done)
    return;
  FOR_CELLS (cell, i, &view->patch)
    {
      cell_write (&subject->ledger, cell, HOST, cell->value + 1);
      ++*subject_find_wrapped (subject, cell);
    }
  judge (sequence, clwrap_array_mark_changed (view->array, CLWRAP_HOST, &sequence->error),
         (Errors){ 0 });
}

/* Waits in one of the three ways, and returns whether the work ended well. */
static gboolean
wait_for_fence (Sequence *sequence, ClwrapFence *fence)
{
  gsize way = pick (sequence, 3);
  struct pollfd watched = { .fd = -1, .events = POLLIN };

  TELL (sequence, ", waiting in way %zu", way);
  if (way == 0)
    {
      watched.fd = clwrap_fence_get_fd (fence, &sequence->error);
      if (judge (sequence, watched.fd >= 0, (Errors){ 0 }) && poll (&watched, 1, 120000) != 1)
        sequence_fail (sequence, "the descriptor never became readable");
      if (watched.fd >= 0 && !clwrap_fence_is_done (fence))
        sequence_fail (sequence, "the descriptor is readable, but the fence is not done");
    }
  while (way == 1 && !clwrap_fence_is_done (fence))
    g_usleep (20);
  return judge (sequence, clwrap_fence_wait (fence, &sequence->error), (Errors){ 0 });
}

static void
step_fence (Sequence *sequence)
{
  const Station *station = (TELL (sequence, "fence"), pick_station (sequence, FALSE));
  g_autoptr (ClwrapFence) fence = clwrap_fence_new (station->context, &sequence->error);

  if (judge (sequence, fence != NULL, (Errors){ 0 }))
    wait_for_fence (sequence, fence);
}

/* Wrapped memory shows whether the elements have really arrived when the fence says so. */
static void
step_start_fetch (Sequence *sequence)
{
  const View *view = (TELL (sequence, "start to fetch"), pick_view (sequence));
  const Station *station = pick (sequence, 2) == 0 ? &the_host : pick_station (sequence, FALSE);
  g_autoptr (ClwrapFence) fence =
      clwrap_array_start_fetch (view->array, station->context, &sequence->error);
  Errors errors = { 0 };

  expect (sequence, &errors, view, station->place, CLWRAP_READ);
  allow_busy (sequence, &errors, view);
  bring (sequence, view, station->place, judge (sequence, fence != NULL, errors));
  if (fence == NULL || pick (sequence, 4) == 0 || !wait_for_fence (sequence, fence)
      || station != &the_host || view->subject->wrapped == NULL)
    return;
  FOR_CELLS (cell, i, &view->patch)
    if (*subject_find_wrapped (view->subject, cell) != cell->value)
      sequence_fail (sequence, "element %zu has not arrived", i);
}

static void
enqueue_fill (cl_command_queue queue, ClwrapLoan *loan, gsize length, guint32 value,
              cl_event *event)
{
  layer_suspend_faults (TRUE);
  g_assert_cmpint (clEnqueueFillBuffer (queue, clwrap_loan_get_buffer (loan), &value, sizeof value,
                                        clwrap_loan_get_offset (loan) * sizeof value,
                                        length * sizeof value, 0, NULL, event),
                   ==, CL_SUCCESS);
  if (event != NULL)
    clFlush (queue);
  layer_suspend_faults (FALSE);
}

/* Returns the event to end the loan with, or NULL. */
static cl_event
fill_borrowed (Sequence *sequence, const Station *station, ClwrapLoan *loan, gsize length,
               guint32 value)
{
  g_autoptr (ClwrapFence) fence = NULL;
  cl_event event;

  if (station->own_queue == NULL)
    {
      enqueue_fill (clwrap_context_get_cl_queue (station->context), loan, length, value, NULL);
      return NULL;
    }
  layer_suspend_faults (TRUE);
  fence = clwrap_fence_new (station->context, NULL);
  judge (sequence, clwrap_fence_wait (fence, &sequence->error), (Errors){ 0 });
  enqueue_fill (station->own_queue, loan, length, value, &event);
  return event;
}

/* Under a tight budget, this evicts all that it can. */
static void
press_for_room (Sequence *sequence, const Station *station)
{
  g_autoptr (ClwrapArray) other =
      clwrap_array_new (station->context, CLWRAP_UINT, sequence->largest, NULL);

  TELL (sequence, ", and allocate meanwhile");
  judge (sequence, clwrap_array_allocate (other, station->context, &sequence->error),
         (Errors){ 0 });
}

/* Raw OpenCL sets the first element of a borrowed view, or overwrites them all.  Two threads' loans
 * of one buffer are not ordered, so nothing is written to a common array. */
static void
step_borrow (Sequence *sequence)
{
  const View *view = (TELL (sequence, "borrow"), pick_output (sequence));
  const Station *station = pick_station (sequence, FALSE);
  gboolean overwrites = !view->subject->is_common && pick (sequence, 2) == 0;
  ClwrapAccess access = overwrites ? CLWRAP_OVERWRITE : CLWRAP_READ_WRITE;
  gsize length = overwrites ? patch_length (&view->patch) : !view->subject->is_common;
  guint32 value = g_rand_int (sequence->random);
  ClwrapLoan *loan = clwrap_array_borrow (view->array, station->context, access, &sequence->error);
  cl_event event = NULL;
  Errors errors = { 0 };

  TELL (sequence, " with access %d", access);
  expect (sequence, &errors, view, station->place, access);
  allow_busy (sequence, &errors, view);
  judge (sequence, loan != NULL, errors);
  if (!overwrites)
    bring (sequence, view, station->place, loan != NULL);
  if (loan == NULL)
    return;
  if (length > 0)
    event = fill_borrowed (sequence, station, loan, length, value);
  FOR_CELLS (cell, i, &view->patch)
    cell_write (view->patch.ledger, cell, station->place, i < length ? value : cell->value);
  if (pick (sequence, 2) == 0)
    press_for_room (sequence, station);
  clwrap_loan_return (loan, event);
  g_clear_pointer (&event, clReleaseEvent);
}

void
step_finish (Sequence *sequence)
{
  TELL (sequence, "finish all");
  for (guint i = 0; i < N_CONTEXTS; i++)
    judge (sequence, clwrap_context_finish (sequence->world->stations[i].context, &sequence->error),
           (Errors){ 0 });
  for (guint i = 0; i < N_SUBJECTS && layer_count (LAYER_FAULTS) == 0; i++)
    {
      Patch whole = ledger_whole (&sequence->subjects[i].ledger);

      FOR_CELLS (cell, j, &whole)
        cell->in_flight = FALSE;
    }
}

Step
pick_step (Sequence *sequence)
{
  static const struct
  {
    Step step;
    gsize weight;
  } steps[] = {
    { step_view, 20 },  { step_read, 7 },     { step_write, 6 },       { step_scatter, 1 },
    { step_map, 7 },    { end_mapping, 2 },   { step_blend, 17 },      { step_overwrite, 6 },
    { step_copy, 6 },   { step_fill, 4 },     { step_fetch, 4 },       { step_drop, 4 },
    { step_ask, 3 },    { step_allocate, 1 }, { step_borrow, 4 },      { step_change_wrapped, 2 },
    { step_finish, 1 }, { step_replace, 1 },  { step_start_fetch, 3 }, { step_fence, 1 },
  };
  gsize choice = pick (sequence, 100), i = 0;

  while (choice >= steps[i].weight)
    choice -= steps[i++].weight;
  return steps[i].step;
}
