#include "faults/sweep.h"

#include <signal.h>

static Fault current;
static gboolean retried;

guint64
sweep_tally (guint64 more)
{
  static guint64 total;

  return total += more;
}

gboolean
sweep_should_retry (GError **error)
{
  g_assert_nonnull (*error);
  if (current.kind == FAULT_NONE || current.kind == FAULT_ON_DEVICE || retried
      || layer_count (LAYER_FAULTS) == 0)
    return FALSE;
  if (!g_error_matches (*error, CLWRAP_ERROR,
                        current.kind == FAULT_REFUSAL ? CLWRAP_ERROR_DRIVER
                                                      : CLWRAP_ERROR_NO_MEMORY))
    return FALSE;
  retried = TRUE;
  g_clear_error (error);
  return TRUE;
}

ClwrapKernel *
sweep_kernel (ClwrapContext *context, const char *name, GError **error)
{
  g_autofree char *path = support_data_path ("support/proof.cl");
  g_autoptr (ClwrapProgram) program = NULL;

  layer_suspend_faults (TRUE);
  program = clwrap_program_new_from_file (context, path, NULL, error);
  layer_suspend_faults (FALSE);
  return program != NULL ? clwrap_kernel_new (program, name, error) : NULL;
}

gboolean
sweep_expect (ClwrapArray *array, int first, int step, GError **error)
{
  TRY (proof_expect_counting (array, first, step, error));
  return TRUE;
}

/* Any assertion can end the process, so the fault is named on the way out. */
static void
name_the_fault (G_GNUC_UNUSED int signal_number)
{
  g_printerr ("The fault was of kind %d, after %" G_GUINT64_FORMAT ", in %s.\n", current.kind,
              current.skip, layer_last_fault () != NULL ? layer_last_fault () : "nothing");
}

static void
run_unharmed (const Scenario *scenario, ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;

  assert_ok (scenario->run (context, &error));
  assert_ok (clwrap_context_finish (context, &error));
}

/* Returns whether the scenario got as far as the fault. */
static gboolean
run_harmed (const Scenario *scenario, ClwrapContext *context, Fault fault)
{
  g_autoptr (GError) error = NULL;
  gboolean succeeded;

  current = fault;
  retried = FALSE;
  fault_arm (fault);
  succeeded = scenario->run (context, &error);
  layer_call_off ();
  g_assert_cmpint (succeeded, ==, error == NULL);
  if (fault.kind != FAULT_ON_DEVICE || layer_count (LAYER_FAULTS) == 0)
    g_assert_no_error (error);
  else if (error != NULL && !g_error_matches (error, CLWRAP_ERROR, CLWRAP_ERROR_DATA_LOST))
    g_assert_error (error, CLWRAP_ERROR, CLWRAP_ERROR_DRIVER);

  /* The failure may be still to report.  After that it works as before. */
  if (fault.kind == FAULT_ON_DEVICE)
    {
      g_clear_error (&error);
      if (!clwrap_context_finish (context, &error))
        g_assert_error (error, CLWRAP_ERROR, CLWRAP_ERROR_DRIVER);
      run_unharmed (scenario, context);
    }
  return layer_count (LAYER_FAULTS) > 0;
}

static ClwrapContext *
new_context (const Scenario *scenario, gboolean zero_copy)
{
  ClwrapContext *context = support_context ();

  clwrap_context_set_zero_copy (context, zero_copy);
  clwrap_context_set_portable (context, !zero_copy);
  /* Only a new context has any use for the disk, and storing a binary takes PoCL long. */
  if (!(scenario->flags & SCENARIO_FRESH))
    clwrap_context_set_cache_mode (context, CLWRAP_CACHE_READ_ONLY);
  return context;
}

static guint64
sweep_mode (const Scenario *scenario, gboolean zero_copy)
{
  gboolean is_slower = (scenario->flags & SCENARIO_SLOW_TO_SIMULATE) && support_is_simulated ();
  guint stride = proof_stride ((scenario->flags & SCENARIO_SLOW ? 5U : 1U) * (is_slower ? 5U : 1U));
  ClwrapContext *context = new_context (scenario, zero_copy);
  guint64 faults = 0;

  run_unharmed (scenario, context);
  for (FaultKind kind = FAULT_REFUSAL; kind <= FAULT_ON_DEVICE; kind++)
    for (guint64 skip = kind % stride;; skip += stride, faults++)
      {
        if (scenario->flags & SCENARIO_FRESH)
          {
            clwrap_context_unref (context);
            proof_assert_no_handles ();
            context = new_context (scenario, zero_copy);
          }
        if (!run_harmed (scenario, context, (Fault){ kind, skip }))
          break;
      }
  clwrap_context_unref (context);
  proof_assert_no_handles ();
  return faults;
}

static void
test_scenario (gconstpointer data)
{
  const Scenario *scenario = data;
  g_autoptr (ClwrapContext) context = NULL;
  struct sigaction action = { .sa_handler = name_the_fault, .sa_flags = (int) SA_RESETHAND };
  guint64 faults;

  context = support_context ();
  if ((scenario->flags & SCENARIO_IMAGES) && support_lacks (context, "images"))
    return;
  g_clear_pointer (&context, clwrap_context_unref);
  sigaction (SIGABRT, &action, NULL);
  sigaction (SIGTRAP, &action, NULL);
  faults = sweep_mode (scenario, FALSE);
  if (scenario->flags & SCENARIO_BOTH_MODES)
    faults += sweep_mode (scenario, TRUE);
  g_test_message ("%" G_GUINT64_FORMAT " faults", faults);
  g_assert_cmpuint (faults, >, 0);
  sweep_tally (faults);
}

void
sweep_add (const char *unit, const Scenario *scenarios)
{
  for (; scenarios->name != NULL; scenarios++)
    {
      g_autofree char *path = g_strdup_printf ("/faults/%s/%s", unit, scenarios->name);

      g_test_add_data_func (path, scenarios, test_scenario);
    }
}
