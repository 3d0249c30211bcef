/* The parts of the C++ interface, as the manual shows them. */
#include <clwrap.hpp>
#include <iostream>
#include <numeric>

int
main ()
{
  clwrap::Context context;
  clwrap::Program program = clwrap::Program::from_file (context, "saxpy.cl");

  clwrap::Array<float> x (context, { 1, 2, 3, 4 }), y (context, x.size ());
  {
    clwrap::Mapping<float> elements = y.map_overwrite ();

    std::iota (elements.begin (), elements.end (), 10.0F);
  }
  std::vector<float> middle = y.view (1, 2).read ();

  clwrap::Kernel saxpy (program, "saxpy"), add_twice = saxpy.bind (2);
  saxpy (y.size (), 0.5, x, y);
  add_twice (middle.size (), x, middle);

  auto profile = clwrap::adopt (clwrap::call (clwrap_profile_start, nullptr));
  {
    clwrap::Region region ("square and sort");

    clwrap::call ([&] (GError **error) { return clwrap_map (context, y, "a * a", error, y); });
    clwrap::call (clwrap_sort, context, y, nullptr, CLWRAP_DESCENDING);
  }
  clwrap::call (clwrap_profile_stop, profile);

  clwrap::Tuner tuner (context, "saxpy.cl");
  clwrap_tuner_add_powers_of_two (tuner, "GROUP", CLWRAP_ROLE_LOCAL_X, 1, 64, 1);
  tuner.set_constraint ([] (const clwrap::Candidate &each) { return each.value ("GROUP") <= 2; });
  clwrap::Candidate best = tuner.tune ("saxpy", y.size (), 2, x, y);

  std::cout << middle[0] << ' ' << y.read ()[0] << " in groups of " << best.value ("GROUP") << '\n';
}
