/* The processor time of a whole process that sorts and sums 2^20 floats and releases everything:
 * first with every cache empty, and then again.  Each measurement is a new process of this program.
 */
#include <clwrap.h>
#include <sys/resource.h>

#include "support/support.h"

#define LENGTH (1 << 20)
#define ROUNDS 5

static int
sort_and_sum (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) array = NULL;
  g_autofree float *values = g_new (float, LENGTH);
  float sum = 0;

  for (guint i = 0; i < LENGTH; i++)
    values[i] = (float) (i * 2654435761u >> 22);
  assert_ok ((context = clwrap_context_new (NULL, &error))
             && (array = clwrap_array_new_copy (context, CLWRAP_FLOAT, LENGTH, values, &error))
             && clwrap_sort (context, array, NULL, CLWRAP_ASCENDING, &error)
             && clwrap_reduce_to_host (context, array, &sum, CLWRAP_OP_SUM, &error));
  g_assert_cmpfloat_with_epsilon (sum / LENGTH, 511.5, 0.1);
  return 0;
}

static double
children_milliseconds (void)
{
  struct rusage usage;

  getrusage (RUSAGE_CHILDREN, &usage);
  return (double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3
         + (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static double
run_child (void)
{
  g_autoptr (GError) error = NULL;
  double before = children_milliseconds ();
  int status;

  assert_ok (g_spawn_sync (NULL, (char *[]){ "/proc/self/exe", "--child", NULL }, NULL,
                           G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, &error)
             && g_spawn_check_wait_status (status, &error));
  return children_milliseconds () - before;
}

static void
measure_first_use (void)
{
  static const char *const caches[] = { "CLWRAP_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH" };

  g_unsetenv ("POCL_DEVICES");
  for (guint round = 0; round < ROUNDS; round++)
    {
      for (gsize i = 0; i < G_N_ELEMENTS (caches); i++)
        {
          g_autofree char *dir = support_make_dir ();

          g_setenv (caches[i], dir, TRUE);
        }
      g_print ("cold %6.0f ms", run_child ());
      g_print ("   warm %6.0f ms\n", run_child ());
    }
}

int
main (int argc, char **argv)
{
  if (argc == 2 && g_str_equal (argv[1], "--child"))
    return sort_and_sum ();
  support_init (&argc, &argv);
  g_test_add_func ("/first-use", measure_first_use);
  return support_run ();
}
