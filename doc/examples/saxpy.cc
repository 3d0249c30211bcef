#include <clwrap.hpp>
#include <iostream>

int
main ()
{
  clwrap::Context context;
  clwrap::Kernel saxpy (clwrap::Program::from_file (context, "saxpy.cl"), "saxpy");
  std::vector<float> x = { 1, 2, 3, 4 }, y = { 10, 20, 30, 40 };

  saxpy (y.size (), 2, x, y);
  std::cout << y[0] << ' ' << y[1] << ' ' << y[2] << ' ' << y[3] << '\n';
}
