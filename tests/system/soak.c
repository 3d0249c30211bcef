/* A long, mixed workload that must not grow.  `make soak` runs it for ten minutes.
 *
 * Usage: soak [SECONDS] */
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/model.h"
#include "support/proof.h"

#define N_PERIODS 10
#define N 4096

/* PoCL keeps about 800 bytes of each binary that it loads, so a period has only this many starts.
 */
#define N_STARTS 50

typedef enum
{
  HEAP,
  RESIDENT,
  HANDLES,
  FILES,
  THREADS,
  N_GAUGES
} Gauge;

/* The slack covers what the pools and the allocator keep, which varies with the last arrays. */
static const struct
{
  const char *name;
  gint64 slack;
} gauges[N_GAUGES] = {
  { "heap KiB", 1024 }, { "resident KiB", 16384 }, { "handles", 64 },
  { "files", 0 },       { "threads", 0 },
};

static gint64
count_entries (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gint64 count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

static void
measure (gint64 *values)
{
  struct mallinfo2 heap = mallinfo2 ();
  g_autofree char *pages = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  values[HEAP] = (gint64) (heap.uordblks + heap.hblkhd) / 1024;
  values[RESIDENT] =
      g_ascii_strtoll (strchr (pages, ' '), NULL, 10) * sysconf (_SC_PAGESIZE) / 1024;
  values[HANDLES] = (gint64) layer_count (LAYER_LIVE_HANDLES);
  values[FILES] = count_entries ("/proc/self/fd");
  values[THREADS] = count_entries ("/proc/self/task");
}

static gboolean
use_primitives (ClwrapContext *context, ClwrapArray *array, GError **error)
{
  return clwrap_map (context, array, "a - i", error, N - 1)
         && clwrap_sort (context, array, NULL, CLWRAP_ASCENDING, error)
         && proof_expect_counting (array, 0, 1, error);
}

static gboolean
launch_many (ClwrapContext *context, ClwrapArray *array, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = proof_kernel (context, "increment", error);

  for (int i = 0; kernel != NULL && i < 200; i++)
    if (!clwrap_kernel_run (kernel, clwrap_range_for (array), error, array))
      return FALSE;
  return kernel != NULL && proof_expect_counting (array, 200, 1, error);
}

/* What a program does at start-up: a new context, a profile, a cached program and a stored result.
 */
static gboolean
start_afresh (ClwrapArray *array, GError **error)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapTuner) tuner = proof_tuner (context);
  g_autoptr (ClwrapProfile) profile = NULL;
  g_autoptr (ClwrapCandidate) best = NULL;

  return (profile = clwrap_profile_start (NULL, error))
         && (best = clwrap_tuner_tune (tuner, "increment", clwrap_range_for (array), error, array))
         && clwrap_candidate_get_error (best) == NULL && launch_many (context, array, error)
         && clwrap_profile_stop (profile, error);
}

static void
work (World *const *worlds, ClwrapContext *context, guint32 round, gboolean starts)
{
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;

  world_run (worlds[round % 2], round, 40,
             (Fault){ round % 5 == 0 ? FAULT_REFUSAL : FAULT_NONE, round % 97 });
  assert_ok (array = clwrap_array_new (context, CLWRAP_INT, N, &error));
  assert_ok (use_primitives (context, array, &error));
  assert_ok (starts ? start_afresh (array, &error) : launch_many (context, array, &error));
}

static void
test_soak (gconstpointer seconds)
{
  g_autoptr (ClwrapContext) context = support_context ();
  World *worlds[] = { world_new (WORLD_SIBLING), world_new (WORLD_SIBLING | WORLD_ZERO_COPY) };
  gint64 least[N_PERIODS][N_GAUGES];
  guint32 round = 0;

  /* The least value in a period is the one that a leak must raise. */
  for (int period = 0; period < N_PERIODS; period++)
    {
      gint64 end = g_get_monotonic_time () + *(const gint64 *) seconds * G_USEC_PER_SEC / N_PERIODS;
      g_autoptr (GString) line = g_string_new (NULL);

      for (guint32 first = round; round == first || g_get_monotonic_time () < end; round++)
        {
          gint64 now[N_GAUGES];

          work (worlds, context, round, round % 50 == 0 && round - first < 50 * N_STARTS);
          measure (now);
          for (Gauge i = 0; i < N_GAUGES; i++)
            least[period][i] = round == first ? now[i] : MIN (least[period][i], now[i]);
        }
      for (Gauge i = 0; i < N_GAUGES; i++)
        g_string_append_printf (line, ", %" G_GINT64_FORMAT " %s", least[period][i],
                                gauges[i].name);
      g_test_message ("%u rounds%s", round, line->str);
    }

  /* The first two periods compile the kernels and fill the pools. */
  for (Gauge i = 0; i < N_GAUGES; i++)
    if (least[N_PERIODS - 1][i] > least[2][i] + gauges[i].slack)
      g_test_fail_printf ("%s grew from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, gauges[i].name,
                          least[2][i], least[N_PERIODS - 1][i]);
  world_free (worlds[0]);
  world_free (worlds[1]);
  g_clear_pointer (&context, clwrap_context_unref);
  proof_assert_no_handles ();
}

int
main (int argc, char **argv)
{
  gint64 seconds = 600;

  support_init (&argc, &argv);
  if (argc > 2
      || (argc == 2 && !g_ascii_string_to_signed (argv[1], 10, 1, G_MAXINT, &seconds, NULL)))
    {
      g_printerr ("Usage: soak [SECONDS]\n");
      return 2;
    }
  layer_install ();
  g_test_add_data_func ("/soak/nothing-grows", &seconds, test_soak);
  return support_run ();
}
