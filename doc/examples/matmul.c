/* Tunes a tiled matrix product, and then uses the winner.  A second run finds the result stored.
 *
 * Run it beside matmul.cl; `matmul --help` lists the options. */
#include <clwrap.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

static int size = 1024, evaluations = 100, seed;
static gboolean again;
static char *strategy_name, *record_path;

static const GOptionEntry entries[] = {
  { "size", 'n', 0, G_OPTION_ARG_INT, &size, "Rows and columns, up to 16384 (1024)", "N" },
  { "evaluations", 'e', 0, G_OPTION_ARG_INT, &evaluations, "Candidates to try; 0 is all (100)",
    "N" },
  { "strategy", 0, 0, G_OPTION_ARG_STRING, &strategy_name, "evolution, exhaustive or random",
    "NAME" },
  { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Seed of the search (0)", "N" },
  { "again", 0, 0, G_OPTION_ARG_NONE, &again, "Search even if a result is stored", NULL },
  { "record", 0, 0, G_OPTION_ARG_FILENAME, &record_path, "Search, and write every time to FILE",
    "FILE" },
  G_OPTION_ENTRY_NULL
};

/* What every OpenCL device has room for: 256 work-items and 32 KiB of local memory. */
static gboolean
fits (ClwrapCandidate *candidate, G_GNUC_UNUSED gpointer data)
{
  gint64 x = clwrap_candidate_get (candidate, "GROUP_X"),
         y = clwrap_candidate_get (candidate, "GROUP_Y");
  gint64 edges =
      x * clwrap_candidate_get (candidate, "PER_X") + y * clwrap_candidate_get (candidate, "PER_Y");

  return x * y <= 256
         && edges * clwrap_candidate_get (candidate, "DEPTH") * (gint64) sizeof (float) <= 32768;
}

static gboolean
show_progress (ClwrapCandidate *latest, ClwrapCandidate *best, guint done, guint total,
               gpointer record)
{
  g_autofree char *values = clwrap_candidate_format (latest);
  const GError *reason = clwrap_candidate_get_error (latest);
  double milliseconds = clwrap_candidate_get_seconds (latest) * 1e3;

  if (reason != NULL)
    g_print ("%4u/%u  %s  dropped: %s\n", done, total, values, reason->message);
  else
    g_print ("%4u/%u  %s  %.3f ms%s\n", done, total, values, milliseconds,
             latest == best ? "  best so far" : "");
  if (record != NULL)
    fprintf (record, "%s\t%.5g\n", values, reason != NULL ? INFINITY : milliseconds);
  return TRUE;
}

static ClwrapTuner *
make_tuner (ClwrapContext *context, ClwrapStrategy strategy, FILE *record)
{
  ClwrapTuner *tuner = clwrap_tuner_new (context, "matmul.cl", NULL, NULL);

  /* The defaults make the textbook's kernel: 16 by 16 work-items, with one element each. */
  clwrap_tuner_add_powers_of_two (tuner, "GROUP_X", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_LOCAL_X, 8, 32,
                                  16);
  clwrap_tuner_add_powers_of_two (tuner, "GROUP_Y", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_LOCAL_Y, 4, 16,
                                  16);
  clwrap_tuner_add_powers_of_two (tuner, "PER_X", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_PER_ITEM_X, 1, 8,
                                  1);
  clwrap_tuner_add_powers_of_two (tuner, "PER_Y", CLWRAP_ROLE_DEFINE | CLWRAP_ROLE_PER_ITEM_Y, 1, 8,
                                  1);
  clwrap_tuner_add_powers_of_two (tuner, "DEPTH", CLWRAP_ROLE_DEFINE, 8, 32, 16);
  clwrap_tuner_add_boolean (tuner, "ADJACENT", CLWRAP_ROLE_DEFINE, FALSE);
  clwrap_tuner_set_constraint (tuner, fits, NULL);

  clwrap_tuner_set_strategy (tuner, strategy, (guint32) seed);
  clwrap_tuner_set_budget (tuner, (guint) evaluations, 0);
  clwrap_tuner_set_progress (tuner, show_progress, record);
  if (again || record != NULL)
    clwrap_tuner_set_search_mode (tuner, CLWRAP_SEARCH_ALWAYS);
  return tuner;
}

/* Compares the first row, the last and some between with plain C. */
static int
count_wrong (const float *a, const float *b, const float *c, gsize n)
{
  int wrong = 0;

  for (gsize sample = 0; sample <= 16; sample++)
    for (gsize row = sample * (n - 1) / 16, column = 0; column < n; column++)
      {
        double sum = 0;

        for (gsize k = 0; k < n; k++)
          sum += (double) a[row * n + k] * b[k * n + column];
        wrong += !(fabs (c[row * n + column] - sum) <= 1e-4 * sum);
      }
  return wrong;
}

static gboolean
multiply (const float *a, const float *b, float *c, gsize n, ClwrapStrategy strategy, FILE *record,
          GError **error)
{
  ClwrapRange range = clwrap_range_rounded_up (clwrap_range_2d (n, n));
  g_autoptr (ClwrapContext) context = clwrap_context_new (NULL, error);
  g_autoptr (ClwrapTuner) tuner = context != NULL ? make_tuner (context, strategy, record) : NULL;
  g_autoptr (ClwrapCandidate) best = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autofree char *values = NULL;

  if (tuner == NULL
      || !(best = clwrap_tuner_tune (tuner, "matmul", range, error, n, clwrap_host_in (a, n * n),
                                     clwrap_host_in (b, n * n), clwrap_host_out (c, n * n))))
    return FALSE;
  values = clwrap_candidate_format (best);
  g_print ("%s on %s:\n%s\n%.3f ms, %.2f times as fast as the default.\n",
           clwrap_candidate_is_from_file (best) ? "Stored" : "Found",
           clwrap_device_get_text (clwrap_context_get_device (context), CLWRAP_DEVICE_NAME), values,
           clwrap_candidate_get_seconds (best) * 1e3, clwrap_candidate_get_gain (best));

  return (kernel = clwrap_kernel_new (clwrap_candidate_get_program (best), "matmul", error))
         && clwrap_kernel_run (kernel, clwrap_candidate_apply (best, range), error, n,
                               clwrap_host_in (a, n * n), clwrap_host_in (b, n * n),
                               clwrap_host_out (c, n * n));
}

static int
run (gsize n, ClwrapStrategy strategy, FILE *record)
{
  g_autofree float *a = g_new (float, 3 * n * n);
  float *b = a + n * n, *c = b + n * n;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GError) error = NULL;
  int wrong;

  for (gsize i = 0; i < 2 * n * n; i++)
    a[i] = (float) g_rand_double (random);
  if (!multiply (a, b, c, n, strategy, record, &error))
    {
      g_printerr ("matmul: %s\n", error->message);
      return 1;
    }
  wrong = count_wrong (a, b, c, n);
  g_print ("%d of the sampled elements differ from plain C.\n", wrong);
  return wrong > 0;
}

static gboolean
parse_strategy (ClwrapStrategy *strategy)
{
  static const char *const names[] = { [CLWRAP_STRATEGY_EVOLUTION] = "evolution",
                                       [CLWRAP_STRATEGY_EXHAUSTIVE] = "exhaustive",
                                       [CLWRAP_STRATEGY_RANDOM] = "random" };

  for (*strategy = 0; *strategy < G_N_ELEMENTS (names); ++*strategy)
    if (strategy_name == NULL || g_ascii_strcasecmp (strategy_name, names[*strategy]) == 0)
      return TRUE;
  return FALSE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  ClwrapStrategy strategy;
  FILE *record = NULL;
  int status;

  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error) || argc > 1 || size < 1
      || size > 16384 || evaluations < 0 || !parse_strategy (&strategy))
    {
      g_printerr ("matmul: %s; try --help\n",
                  error != NULL ? error->message : "an argument is out of range");
      return 2;
    }
  if (record_path != NULL && (record = fopen (record_path, "w")) == NULL)
    {
      g_printerr ("matmul: cannot write %s: %s\n", record_path, g_strerror (errno));
      return 1;
    }
  status = run ((gsize) size, strategy, record);
  return (record != NULL && fclose (record) != 0) || status;
}
