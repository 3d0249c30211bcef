/* Many threads on the same contexts, kernels, arrays and caches.  `make check-tsan` runs this under
 * ThreadSanitizer. */
#include "support/proof.h"

#define N_THREADS 8
#define N_CONTEXTS 3
#define SLICE 256 /* aligned for every device */

typedef struct
{
  ClwrapContext *contexts[N_CONTEXTS];
  ClwrapKernel *count[N_CONTEXTS], *add[N_CONTEXTS], *increment[N_CONTEXTS];
  ClwrapArray *slices; /* each thread has a part, of which every other one is misaligned */
  ClwrapArray *table;  /* all threads read it */
  ClwrapArray *total;  /* all threads change it */
  gint increments;
  guint rounds;
  guint32 seed;
} Shared;

typedef struct
{
  Shared *shared;
  guint index;
  GRand *random;
  ClwrapArray *slice;
  int first, step; /* what the slice holds */
} Worker;

static ClwrapRange
slice_range (void)
{
  return clwrap_range_with_local (clwrap_range_1d (SLICE), 1, 1, 1);
}

static guint
any_context (Worker *worker)
{
  return g_rand_int (worker->random) % N_CONTEXTS;
}

static gboolean
overwrite_slice (Worker *worker, GError **error)
{
  Line line = { worker->first = (int) worker->index,
                worker->step = g_rand_int_range (worker->random, 0, 9), 0 };

  return clwrap_kernel_run (worker->shared->count[any_context (worker)], slice_range (), error,
                            clwrap_overwrite (worker->slice), clwrap_value (line));
}

static gboolean
add_table (Worker *worker, GError **error)
{
  worker->first += (int) worker->index;
  worker->step++;
  return clwrap_kernel_run (worker->shared->add[any_context (worker)], slice_range (), error,
                            worker->slice, worker->shared->table, worker->index,
                            clwrap_local (CLWRAP_INT, 1));
}

static gboolean
change_through_mapping (Worker *worker, GError **error)
{
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (worker->slice, CLWRAP_READ_WRITE, error);

  if (mapping == NULL)
    return FALSE;
  g_thread_yield ();
  for (int i = 0; i < SLICE; i++)
    ((int *) clwrap_mapping_get_data (mapping))[i]--;
  worker->first--;
  return TRUE;
}

static gboolean
check_slice (Worker *worker, GError **error)
{
  return proof_expect_counting (worker->slice, worker->first, worker->step, error);
}

static gboolean
increment_total (Worker *worker, GError **error)
{
  g_atomic_int_inc (&worker->shared->increments);
  return clwrap_kernel_run (worker->shared->increment[any_context (worker)], slice_range (), error,
                            worker->shared->total);
}

static gboolean
go_through_a_temporary (Worker *worker, GError **error)
{
  ClwrapContext *context = worker->shared->contexts[any_context (worker)];
  g_autoptr (ClwrapArray) temporary = clwrap_array_new (context, CLWRAP_INT, SLICE, error);

  worker->first++;
  return temporary != NULL && clwrap_array_copy_from (temporary, context, worker->slice, error)
         && clwrap_kernel_run (worker->shared->increment[any_context (worker)], slice_range (),
                               error, temporary)
         && clwrap_array_copy_from (worker->slice, context, temporary, error);
}

static gboolean
move_things (Worker *worker, GError **error)
{
  ClwrapContext *const *contexts = worker->shared->contexts;

  return clwrap_array_fetch (worker->shared->table, contexts[any_context (worker)],
                             CLWRAP_FETCH_MOVE, error)
         && clwrap_array_fetch (worker->slice, contexts[any_context (worker)], CLWRAP_FETCH_ASYNC,
                                error);
}

static gboolean
use_a_new_sibling (Worker *worker, GError **error)
{
  g_autoptr (ClwrapContext) sibling =
      clwrap_context_new_sibling (worker->shared->contexts[any_context (worker)], error);

  worker->step = 0;
  worker->first = 1 + (int) worker->index;
  return sibling != NULL && clwrap_array_fill (worker->slice, sibling, &worker->first, error)
         && clwrap_context_finish (sibling, error);
}

static gboolean
use_a_new_kernel (Worker *worker, GError **error)
{
  g_autoptr (ClwrapKernel) kernel =
      proof_kernel (worker->shared->contexts[any_context (worker)], "increment", error);
  g_autoptr (ClwrapKernel) bound =
      kernel != NULL ? clwrap_kernel_bind (kernel, error, worker->slice) : NULL;

  worker->first++;
  return bound != NULL && clwrap_kernel_run (bound, slice_range (), error);
}

static gboolean
sum_slice (Worker *worker, GError **error)
{
  int sum;

  /* The two siblings, which share what the primitive builds. */
  if (!clwrap_reduce_to_host (worker->shared->contexts[any_context (worker) & 2], worker->slice,
                              &sum, CLWRAP_OP_SUM, error))
    return FALSE;
  g_assert_cmpint (sum, ==, worker->first * SLICE + worker->step * (SLICE * (SLICE - 1) / 2));
  return TRUE;
}

static gboolean
profile_a_launch (Worker *worker, GError **error)
{
  g_autoptr (ClwrapProfile) profile = clwrap_profile_start (NULL, error);

  if (profile == NULL || !increment_total (worker, error) || !clwrap_profile_stop (profile, error))
    return FALSE;
  g_assert_cmpfloat (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "increment",
                                                   CLWRAP_STATISTIC_COUNT),
                     >=, 1);
  return TRUE;
}

/* The profile comes last, since every launch takes another path while one runs. */
static gpointer
work_on_arrays (gpointer data)
{
  static gboolean (*const actions[]) (Worker *, GError **) = {
    overwrite_slice, add_table,        add_table,   change_through_mapping, check_slice,
    increment_total, increment_total,  move_things, use_a_new_sibling,      go_through_a_temporary,
    sum_slice,       use_a_new_kernel,
  };
  Worker *worker = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (worker->shared->seed + worker->index);
  g_autoptr (ClwrapArray) slice = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (slice =
                 clwrap_array_view (worker->shared->slices,
                                    worker->index * 2 * SLICE + worker->index % 2, SLICE, &error));
  worker->slice = slice;
  worker->random = random;
  for (guint round = 0; round < worker->shared->rounds; round++)
    assert_ok (actions[g_rand_int (random) % G_N_ELEMENTS (actions)](worker, &error));
  assert_ok (profile_a_launch (worker, &error));
  assert_ok (check_slice (worker, &error));
  return NULL;
}

static void
run_workers (Shared *shared, GThreadFunc function)
{
  Worker workers[N_THREADS];
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    {
      workers[i] = (Worker){ .shared = shared, .index = i };
      threads[i] = g_thread_new ("worker", function, &workers[i]);
    }
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
}

typedef enum
{
  WITH_COPIES,
  WITH_ZERO_COPY,
  WITH_EVICTIONS,
} Mode;

static void
open_contexts (Shared *shared, Mode mode)
{
  g_autoptr (GError) error = NULL;

  shared->contexts[0] = support_context ();
  shared->contexts[1] = support_context ();
  assert_ok (shared->contexts[2] = clwrap_context_new_sibling (shared->contexts[0], &error));
  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      ClwrapContext *context = shared->contexts[i];

      clwrap_context_set_zero_copy (context, mode == WITH_ZERO_COPY);
      if (mode == WITH_EVICTIONS)
        clwrap_context_set_memory_budget (context, 6 * SLICE * sizeof (int));
      assert_ok (shared->count[i] = proof_kernel (context, "count", &error));
      assert_ok (shared->add[i] = proof_kernel (context, "add", &error));
      assert_ok (shared->increment[i] = proof_kernel (context, "increment", &error));
    }
}

static void
test_arrays (gconstpointer mode)
{
  Shared shared = { .rounds = proof_rounds (400), .seed = (guint32) g_test_rand_int () };
  g_autoptr (GError) error = NULL;
  Line line = { 0, 1, 0 };

  if (support_lacks_threads ())
    return;
  open_contexts (&shared, GPOINTER_TO_UINT (mode));
  assert_ok (shared.slices =
                 clwrap_array_new (shared.contexts[0], CLWRAP_INT, N_THREADS * 2 * SLICE, &error));
  assert_ok (shared.table = clwrap_array_new (shared.contexts[1], CLWRAP_INT, SLICE, &error));
  assert_ok (shared.total = clwrap_array_new (shared.contexts[2], CLWRAP_INT, SLICE, &error));
  assert_ok (clwrap_kernel_run (shared.count[1], slice_range (), &error, shared.table,
                                clwrap_value (line)));

  run_workers (&shared, work_on_arrays);

  assert_ok (proof_expect_counting (shared.table, 0, 1, &error));
  assert_ok (proof_expect_counting (shared.total, shared.increments, 0, &error));
  if (GPOINTER_TO_UINT (mode) == WITH_EVICTIONS)
    g_assert_cmpuint (clwrap_context_get_counter (shared.contexts[1], CLWRAP_COUNTER_EVICTIONS), >,
                      0);
  clwrap_array_unref (shared.slices);
  clwrap_array_unref (shared.table);
  clwrap_array_unref (shared.total);
  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      clwrap_kernel_unref (shared.count[i]);
      clwrap_kernel_unref (shared.add[i]);
      clwrap_kernel_unref (shared.increment[i]);
      clwrap_context_unref (shared.contexts[i]);
    }
}

/* The layer gets a process of its own: its lock would hide races from the sanitizer. */
static void
test_order (gconstpointer mode)
{
  if (support_lacks_threads () || !proof_in_subprocess ())
    return;
  layer_play (LAYER_STRICT_ORDER);
  test_arrays (mode);
}

/* Half of the threads share a context, and the others make their own.  All share the disk. */
static gpointer
build_programs (gpointer data)
{
  Worker *worker = data;

  for (int round = 0; round < 4; round++)
    {
      g_autoptr (ClwrapContext) context = worker->index % 2 == 0
                                              ? clwrap_context_ref (worker->shared->contexts[0])
                                              : support_context ();
      g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
      g_autoptr (ClwrapProgram) program = NULL;
      g_autoptr (ClwrapKernel) kernel = NULL;
      g_autoptr (GError) error = NULL;
      int wanted = (round + (int) worker->index / 2) % 2, got = 0;

      clwrap_build_options_define_int (options, "VALUE", wanted + 40);
      assert_ok (
          program = clwrap_program_new_from_source (
              context, NULL, "kernel void put (global int *x) { *x = VALUE; }", options, &error));
      assert_ok (kernel = clwrap_kernel_new (program, "put", &error));
      assert_ok (
          clwrap_kernel_run (kernel, clwrap_range_1d (1), &error, clwrap_host_out (&got, 1)));
      g_assert_cmpint (got, ==, wanted + 40);
      assert_ok (clwrap_program_store (program, &error));
    }
  return NULL;
}

static void
test_programs (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  Shared shared = { .contexts = { context } };

  if (!support_lacks_threads ())
    run_workers (&shared, build_programs);
}

/* The threads store two results in one file, and each must find what it or another has stored. */
static gpointer
tune (gpointer data)
{
  Worker *worker = data;
  g_autoptr (ClwrapTuner) tuner = proof_tuner (worker->shared->contexts[worker->index / 2 % 2]);
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (array = clwrap_array_new (worker->shared->contexts[0], CLWRAP_INT,
                                       (gsize) SLICE << worker->index % 2, &error));
  for (int round = 0; round < 2; round++)
    {
      g_autoptr (ClwrapCandidate) best = NULL;

      assert_ok (
          best = clwrap_tuner_tune (tuner, "increment", clwrap_range_for (array), &error, array));
      g_assert_true (round == 0 || clwrap_candidate_is_from_file (best));
    }
  assert_ok (proof_expect_counting (array, 0, 0, &error));
  return NULL;
}

static void
test_tuner (void)
{
  g_autoptr (ClwrapContext) first = support_context ();
  g_autoptr (ClwrapContext) second = support_context ();
  Shared shared = { .contexts = { first, second } };

  if (!support_lacks_threads ())
    run_workers (&shared, tune);
}

static gpointer
open_a_context (G_GNUC_UNUSED gpointer worker)
{
  clwrap_context_unref (support_context ());
  return NULL;
}

/* This comes first, so that the threads race to start the drivers. */
static void
test_first_use (void)
{
  run_workers (NULL, open_a_context);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  if (g_test_subprocess ())
    layer_install ();
  g_test_add_func ("/threads/first-use", test_first_use);
  g_test_add_func ("/threads/programs", test_programs);
  g_test_add_func ("/threads/tuner", test_tuner);
  g_test_add_data_func ("/threads/arrays/copies", GUINT_TO_POINTER (WITH_COPIES), test_arrays);
  g_test_add_data_func ("/threads/arrays/zero-copy", GUINT_TO_POINTER (WITH_ZERO_COPY),
                        test_arrays);
  g_test_add_data_func ("/threads/arrays/evictions", GUINT_TO_POINTER (WITH_EVICTIONS),
                        test_arrays);
  g_test_add_data_func ("/threads/order/copies", GUINT_TO_POINTER (WITH_COPIES), test_order);
  g_test_add_data_func ("/threads/order/zero-copy", GUINT_TO_POINTER (WITH_ZERO_COPY), test_order);
  g_test_add_data_func ("/threads/order/evictions", GUINT_TO_POINTER (WITH_EVICTIONS), test_order);
  return support_run ();
}
