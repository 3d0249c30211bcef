/* Every primitive against plain C, on the device's own path and on the portable one.  `-m thorough`
 * runs every operation on every type and pattern, and lengths above 2^31. */
#include "primitives/samples.h"

int
main (int argc, char **argv)
{
  int status;

  support_init (&argc, &argv);
  samples_start ();
  add_elementwise_tests ();
  add_folding_tests ();
  add_counting_tests ();
  add_limit_tests ();
  status = support_run ();
  samples_end ();
  return status;
}
