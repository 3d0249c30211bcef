/* The threads of a large copy.  Nothing here needs a device. */
#include <sched.h>

#include "memory-object/parallel.h"
#include "support/support.h"

static void
test_one_worker_for_each_usable_core (void)
{
  const gsize huge = (gsize) 1 << 30;
  cpu_set_t all, one;

  g_assert_no_errno (sched_getaffinity (0, sizeof all, &all));
  g_assert_cmpint ((int) clwrap_parallel_count (huge), ==,
                   MIN (CPU_COUNT (&all), CLWRAP_MAX_WORKERS));
  CPU_ZERO (&one);
  CPU_SET ((gsize) sched_getcpu (), &one);
  g_assert_no_errno (sched_setaffinity (0, sizeof one, &one));
  g_assert_cmpuint (clwrap_parallel_count (huge), ==, 1);
  g_assert_no_errno (sched_setaffinity (0, sizeof all, &all));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/parallel/one-worker-for-each-usable-core",
                   test_one_worker_for_each_usable_core);
  return support_run ();
}
