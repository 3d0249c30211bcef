/* Running a sequence, and judging each step's outcome and traffic. */
#include "model/sequence.h"

#include "layer/layer.h"

void
sequence_fail (Sequence *sequence, const char *format, ...)
{
  const char *struck = layer_last_fault ();
  va_list arguments;

  va_start (arguments, format);
  g_printerr ("%s\n", sequence->story->str);
  g_error ("seed %u, fault %d after %" G_GUINT64_FORMAT " (%s): %s", sequence->seed,
           sequence->fault.kind, sequence->fault.skip, struck != NULL ? struck : "not met",
           g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

gsize
pick (Sequence *sequence, gsize limit)
{
  return g_rand_int (sequence->random) % limit;
}

void
fault_arm (Fault fault)
{
  layer_reset ();
  if (fault.kind == FAULT_ON_DEVICE)
    layer_fail_command (NULL, fault.skip);
  else if (fault.kind != FAULT_NONE)
    layer_refuse_calls (NULL, fault.skip, 1,
                        fault.kind == FAULT_REFUSAL ? CL_INVALID_OPERATION : CL_OUT_OF_HOST_MEMORY);
}

gboolean
sequence_had_failure (const Sequence *sequence)
{
  return sequence->fault.kind == FAULT_ON_DEVICE && layer_count (LAYER_FAULTS) > 0;
}

void
errors_add (Errors *errors, ClwrapError code, Answer answer)
{
  errors->must |= (guint) (answer == YES) << code;
  errors->may |= (guint) (answer != NO) << code;
}

static void
note_evictions (Sequence *sequence)
{
  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      const Station *station = &sequence->world->stations[i];
      guint64 now = clwrap_context_get_counter (station->context, CLWRAP_COUNTER_EVICTIONS);

      for (guint j = 0; now > sequence->evictions[i] && j < N_SUBJECTS; j++)
        ledger_evict (&sequence->subjects[j].ledger, station->place, &sequence->allowance);
      sequence->tally.evictions += now - sequence->evictions[i];
      sequence->evictions[i] = now;
    }
}

/* A refusal shows in the call that met it.  A failure on the device shows at some later wait. */
static gboolean
is_from_the_fault (const Sequence *sequence, const GError *error)
{
  if (sequence->fault.kind == FAULT_ON_DEVICE)
    return sequence_had_failure (sequence) && error->code == CLWRAP_ERROR_DRIVER;
  return layer_count (LAYER_FAULTS) > sequence->faults_before
         && error->code
                == (sequence->fault.kind == FAULT_REFUSAL ? CLWRAP_ERROR_DRIVER
                                                          : CLWRAP_ERROR_NO_MEMORY);
}

gboolean
judge (Sequence *sequence, gboolean succeeded, Errors errors)
{
  g_autoptr (GError) error = g_steal_pointer (&sequence->error);

  note_evictions (sequence);
  /* Another thread's mapping or loan may be in the way. */
  if (sequence->common != NULL)
    errors_add (&errors, CLWRAP_ERROR_BUSY, PERHAPS);
  if (succeeded != (error == NULL))
    sequence_fail (sequence, "the result and the GError disagree");
  if (succeeded && errors.must != 0)
    sequence_fail (sequence, "the call should have given error %d",
                   g_bit_nth_lsf (errors.must, -1));
  if (succeeded)
    return TRUE;

  TELL (sequence, " -> %s", error->message);
  if (error->domain == CLWRAP_ERROR && (errors.may & 1u << error->code))
    sequence->tally.refusals++;
  else if (is_from_the_fault (sequence, error))
    sequence->interrupted = TRUE;
  else
    sequence_fail (sequence, "error %d was not expected", error->code);
  return FALSE;
}

void
check_values (Sequence *sequence, const Patch *patch, const guint32 *values, gsize pitch,
              gsize plane_pitch)
{
  FOR_CELLS (cell, i, patch)
    {
      guint32 value = values[patch_offset (patch, i, pitch, plane_pitch)];

      if (value != cell->value)
        sequence_fail (sequence, "element %zu is %u, not %u", i, value, cell->value);
      cell->doubtful = cell->in_flight = FALSE;
    }
}

static Allowance
crossed_in_layer (void)
{
  return (Allowance){ layer_count (LAYER_BYTES_TO_DEVICE), layer_count (LAYER_BYTES_TO_HOST) };
}

static Allowance
crossed_by_counters (const World *world)
{
  Allowance sum = { 0 };

  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      ClwrapContext *context = world->stations[i].context;

      sum.up += clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE);
      sum.down += clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST);
    }
  return sum;
}

static void
check_traffic (Sequence *sequence, const char *way, guint64 moved, guint64 counted, guint64 stale)
{
  if (moved > stale || moved != counted)
    sequence_fail (sequence,
                   "%" G_GUINT64_FORMAT " bytes went %s, the counters say %" G_GUINT64_FORMAT
                   " and %" G_GUINT64_FORMAT " were stale",
                   moved, way, counted, stale);
  sequence->tally.moved += moved;
  sequence->tally.stale += stale;
}

/* After a fault, or beside threads that cause evictions, it is not known where anything is. */
static void
blur_ledgers (Sequence *sequence)
{
  for (guint i = 0; i < N_SUBJECTS; i++)
    ledger_blur (&sequence->subjects[i].ledger);
}

static void
take (Sequence *sequence, Step step)
{
  Allowance layer = crossed_in_layer (), counters = crossed_by_counters (sequence->world);
  Allowance layer_after, counters_after;

  sequence->allowance = (Allowance){ 0 };
  sequence->faults_before = layer_count (LAYER_FAULTS);
  sequence->interrupted = FALSE;
  sequence->tally.steps++;
  TELL (sequence, "\n");
  step (sequence);

  if (layer_count (LAYER_FAULTS) > 0 && sequence->faults_before == 0)
    TELL (sequence, " [the fault struck %s]", layer_last_fault ());
  if (layer_count (LAYER_FAULTS) > 0 || sequence->common != NULL)
    {
      blur_ledgers (sequence);
      return;
    }
  layer_after = crossed_in_layer ();
  counters_after = crossed_by_counters (sequence->world);
  check_traffic (sequence, "up", layer_after.up - layer.up, counters_after.up - counters.up,
                 sequence->allowance.up);
  check_traffic (sequence, "down", layer_after.down - layer.down - sequence->own_reads,
                 counters_after.down - counters.down, sequence->allowance.down);
  sequence->own_reads = 0;
}

/* Half of the steps that a fault interrupts are tried again, and the rest must have done nothing.
 */
static void
take_random_step (Sequence *sequence)
{
  Step step = pick_step (sequence);
  g_autoptr (GRand) before =
      sequence->fault.kind != FAULT_NONE ? g_rand_copy (sequence->random) : NULL;

  take (sequence, step);
  if (sequence->interrupted && sequence->fault.skip % 2 == 0)
    {
      g_rand_free (sequence->random);
      sequence->random = g_steal_pointer (&before);
      take (sequence, step);
    }
}

static void
set_budgets (World *world, gsize elements)
{
  for (guint i = 0; i < N_CONTEXTS; i++)
    clwrap_context_set_memory_budget (world->stations[i].context, elements * sizeof (guint32));
}

static void
read_all (Sequence *sequence)
{
  for (guint i = 0; i < N_SUBJECTS; i++)
    read_view (sequence, &sequence->views[i]);
}

static void
release_all (Sequence *sequence)
{
  for (guint i = 0; i < N_SUBJECTS; i++)
    subject_release (sequence, i);
}

static void
take_until_it_works (Sequence *sequence, Step step)
{
  for (guint tries = 0; tries == 0 || sequence->interrupted; tries++)
    {
      if (tries > 2 * N_CONTEXTS)
        sequence_fail (sequence, "one fault keeps giving errors");
      take (sequence, step);
    }
}

static Sequence
sequence_begin (World *world, guint32 seed)
{
  Sequence sequence = {
    .world = world,
    .seed = seed,
    .random = g_rand_new_with_seed (seed),
    .story = g_string_new (NULL),
  };

  for (guint i = 0; i < N_CONTEXTS; i++)
    sequence.evictions[i] =
        clwrap_context_get_counter (world->stations[i].context, CLWRAP_COUNTER_EVICTIONS);
  return sequence;
}

static void
sequence_end (Sequence *sequence)
{
  Tally *total = &sequence->world->tally;

  total->steps += sequence->tally.steps;
  total->refusals += sequence->tally.refusals;
  total->evictions += sequence->tally.evictions;
  total->moved += sequence->tally.moved;
  total->stale += sequence->tally.stale;
  g_rand_free (sequence->random);
  g_string_free (sequence->story, TRUE);
}

static void
sequence_run (Sequence *sequence)
{
  for (guint i = 0; i < N_SUBJECTS; i++)
    subject_make (sequence, i);
  if (sequence->common != NULL)
    blur_ledgers (sequence);

  fault_arm (sequence->fault);
  for (guint i = 0; i < sequence->n_steps; i++)
    take_random_step (sequence);
  take (sequence, end_mapping);
  if (sequence->fault.kind != FAULT_NONE || pick (sequence, 2) == 0)
    take_until_it_works (sequence, read_all);
  take (sequence, release_all);
  layer_call_off ();
  take_until_it_works (sequence, step_finish);
}

gboolean
world_run (World *world, guint32 seed, guint n_steps, Fault fault)
{
  Sequence sequence = sequence_begin (world, seed);

  layer_reset ();
  sequence.n_steps = n_steps;
  sequence.fault = fault;
  sequence.largest =
      world->flags & WORLD_LARGE ? LARGE_ARRAY : (gsize) LARGEST_SMALL_ARRAY >> pick (&sequence, 4);
  /* A tight budget has room for the two arguments of any launch, and no more. */
  set_budgets (world, pick (&sequence, 3) == 0 ? 2 * sequence.largest : 0);
  sequence_run (&sequence);
  sequence_end (&sequence);
  return layer_count (LAYER_FAULTS) > 0;
}

static gpointer
run_in_thread (gpointer sequence)
{
  sequence_run (sequence);
  return NULL;
}

void
world_run_threads (World *world, guint32 seed, guint n_steps)
{
  ClwrapContext *home = world->stations[seed % N_CONTEXTS].context;
  g_autoptr (ClwrapArray) matrix =
      clwrap_array_new_2d (home, CLWRAP_UINT, COMMON_ROWS, (gsize) N_THREADS * COMMON_COLS, NULL);
  g_autoptr (ClwrapArray) line =
      clwrap_array_new (home, CLWRAP_UINT, (gsize) N_THREADS * LARGEST_SMALL_ARRAY, NULL);
  const Common common = { matrix, line };
  Sequence sequences[N_THREADS];
  GThread *threads[N_THREADS];

  /* A tight budget has room for a loan of each thread, one of them of all of `line`, and a launch.
   */
  set_budgets (world, seed % 2 == 0 ? (gsize) (2 * N_THREADS + 2) * LARGEST_SMALL_ARRAY : 0);
  for (guint i = 0; i < N_THREADS; i++)
    {
      sequences[i] = sequence_begin (world, seed * N_THREADS + i);
      sequences[i].seed = seed;
      sequences[i].n_steps = n_steps;
      sequences[i].largest = LARGEST_SMALL_ARRAY;
      sequences[i].common = &common;
      sequences[i].thread = i;
      threads[i] = g_thread_new ("sequence", run_in_thread, &sequences[i]);
    }
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
  for (guint i = 0; i < N_THREADS; i++)
    sequence_end (&sequences[i]);
}
