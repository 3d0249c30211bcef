/* The C++ interface: handles, exceptions, arrays, calls and the tuner's callbacks. */
#include <clwrap.hpp>

#include <complex>
#include <numeric>

#include "layer/layer.h"
#include "support/support.h"

using clwrap::Array;
using clwrap::Candidate;
using Floats = std::vector<float>;

#define assert_throws(statement, expected, pattern) \
  check_throws (                                    \
      __LINE__, [&] { statement; }, expected, pattern)

template <typename Body>
static void
check_throws (int line, const Body &body, ClwrapError code, const char *pattern)
{
  GError *error = nullptr;

  try
    {
      body ();
    }
  catch (const clwrap::Error &thrown)
    {
      error = g_error_new_literal (thrown.domain (), thrown.code (), thrown.what ());
    }
  support_check_error (__FILE__, line, error == nullptr, &error, code, pattern);
}

static clwrap::Program
load_program (const clwrap::Context &context)
{
  g_autofree char *path = support_data_path ("kernels/arguments.cl");

  return clwrap::Program::from_file (context, path);
}

static void
test_handles ()
{
  guint64 before = layer_count (LAYER_LIVE_HANDLES);

  {
    Array<float> kept;

    {
      clwrap::Context context;
      Array<float> first (context, { 1, 2 }), second = first, &same = second;

      second = same;
      kept = std::move (first);
      /* NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move) */
      assert_throws (first.size (), CLWRAP_ERROR_INVALID, "the handle is empty*");
      second.fill (3);
      clwrap::call (clwrap_fence_wait, clwrap::adopt (clwrap::call (clwrap_fence_new, context)));
      g_assert_true (clwrap::share (clwrap_array_get_context (kept)) == context.get ());
    }
    g_assert_true (kept.read () == Floats ({ 3, 3 }));
    g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), >, before);
  }
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, before);
}

static void
test_errors ()
{
  clwrap::Context context;
  clwrap::Program program = load_program (context);
  clwrap::Kernel saxpy (program, "saxpy");
  Array<float> x (context, 4);
  std::vector<int> ints (4);

  assert_throws (clwrap::Context ("no such device"), CLWRAP_ERROR_NO_DEVICE, "*no such device*");
  assert_throws (clwrap::Program::from_source (context, "bad.cl", "nonsense"), CLWRAP_ERROR_BUILD,
                 "*bad.cl*");
  assert_throws (clwrap::Kernel (program, "daxpy"), CLWRAP_ERROR_NOT_FOUND, "*daxpy*");
  assert_throws (saxpy (4, 2, ints, x), CLWRAP_ERROR_ARGUMENT, "*argument 1*host memory of int");
  assert_throws (saxpy (4), CLWRAP_ERROR_ARGUMENT, "saxpy*");
  assert_throws (saxpy (4, 2, x, Array<float> ()), CLWRAP_ERROR_ARGUMENT, "*argument 2*");
  assert_throws (saxpy.bind (2, Floats (4)), CLWRAP_ERROR_ARGUMENT, "*argument 1*");
  assert_throws (clwrap::Kernel () (4), CLWRAP_ERROR_INVALID, "the handle is empty*");
  assert_throws (x.write (Floats (5)), CLWRAP_ERROR_RANGE, "*");
  assert_throws (Array<int> (clwrap::share (x.get ())), CLWRAP_ERROR_INVALID,
                 "the array holds float, not int");
}

static void
test_arrays ()
{
  clwrap::Context context;
  Array<int> grid (context, 2, 3, 4);
  Array<std::complex<float>> numbers (context, { { 1, 2 } });

  {
    clwrap::Mapping<int> all = grid.map_overwrite ();

    std::iota (all.begin (), all.end (), 0);
  }
  g_assert_true (grid.view (5, 2).read () == std::vector<int> ({ 5, 6 }));
  g_assert_true (grid.view (1, 1, 2, 1).read () == std::vector<int> ({ 5, 9 }));
  {
    clwrap::Mapping<const int> box = grid.view (0, 1, 2, 2, 2, 2).map_read ();

    g_assert_cmpuint (box.size (), ==, 8);
    g_assert_cmpint (box[7], ==, 23);
    g_assert_cmpint (box (2, 1), ==, 19);
    g_assert_cmpint (box (0, 1, 0), ==, 10);
    assert_throws (box.begin (), CLWRAP_ERROR_RANGE, "*lie apart*");
  }
  grid.map ()[0] = 7;
  grid.write ({ 8, 9 }, 1);
  g_assert_true (grid.view (0, 4).read () == std::vector<int> ({ 7, 8, 9, 3 }));
  g_assert_cmpuint (grid.rows (), ==, 6);
  g_assert_cmpuint (grid.cols (), ==, 4);
  g_assert_cmpuint (clwrap_array_get_element_type (numbers), ==, CLWRAP_COMPLEX_FLOAT);
  g_assert_cmpfloat (numbers.read ()[0].imag (), ==, 2);
  g_assert_cmpuint (Array<int> (context, { 4 }).size (), ==, 1);
  g_assert_true (Array<float> (context, Floats ()).read ().empty ());
}

static void
test_arrays_of_bool ()
{
  using Bools = std::vector<bool>;
  Array<bool> flags (clwrap::Context (), Bools{ true, false, false });

  flags.write (Bools{ true }, 2);
  g_assert_true (flags.read () == Bools ({ true, false, true }));
  g_assert_true (flags.map_read ()[2]);
}

/* A caller's own functions, which argument-dependent lookup must not bring into the headers. */
namespace callers
{
struct Pair
{
  float first, second;
};

ClwrapArg arg (const Pair &pair) = delete;
template <typename Function, typename... Args>
void call (Function function, Args &&...args) = delete;
}

static void
test_names_in_other_namespaces ()
{
  clwrap::Context context;
  const char *source = "kernel void keep (float2 z, global float2 *out) { *out = z; }";
  clwrap::Kernel keep (clwrap::Program::from_source (context, "keep.cl", source), "keep");
  Array<std::complex<float>> number (context, 1);
  Array<callers::Pair> pair (context, 1);
  const std::complex<float> z (1, 2);

  keep (1, z, number);
  g_assert_true (number.read ()[0] == z);
  keep.bind (clwrap::named ("z", z * z)) (1, number);
  g_assert_true (number.read ()[0] == z * z);
  pair.fill ({ 1, 2 });
  keep.bind (callers::Pair{ 3, 4 }) (1, pair);
  g_assert_cmpfloat (pair.read ()[0].second, ==, 4);
}

static void
test_vectors_are_host_memory ()
{
  clwrap::Context context;
  clwrap::Kernel saxpy (load_program (context), "saxpy");
  Floats x = { 1, 2, 3, 4 }, y = { 10, 20, 30, 40 }, none;
  const Floats &fixed = y;

  clwrap_context_set_zero_copy (context, FALSE);
  saxpy (4, 2, x, y);
  g_assert_true (y == Floats ({ 12, 24, 36, 48 }));
  /* x is for a const parameter, and did not come back. */
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST), ==, 16);
  saxpy (4, 2, x, fixed);
  saxpy (4, 2, x, clwrap::in (y));
  g_assert_true (y == Floats ({ 12, 24, 36, 48 }));
  saxpy (4, 3, Floats (4, 1), clwrap::out (y));
  g_assert_true (y == Floats (4, 3));
  saxpy (4, clwrap::named ("y", y), clwrap::named ("x", x), clwrap::named ("a", 1));
  g_assert_true (y == Floats ({ 4, 5, 6, 7 }));
  saxpy (0, 2, none, none);
}

static void
test_other_arguments ()
{
  struct Node
  {
    int id;
    float weight;
    int next;
  };
  clwrap::Context context;
  clwrap::Program program = load_program (context);
  auto profile = clwrap::adopt (clwrap::call (clwrap_profile_start, nullptr));
  Array<float> x (context, { 1, 2 }), y (context, 2);
  Array<Node> nodes (context, 2);
  std::vector<int> out (2);
  std::vector<unsigned char> byte (1);

  {
    clwrap::Region region ("calls");

    clwrap::Kernel (program, "saxpy").bind (0.5, x).with_label ("halve") (clwrap_range_for (y), y);
    clwrap::Kernel (program, "link") ({ 2, 1 }, nodes, Node{ 3, 0, 4 });
  }
  g_assert_true (y.read () == Floats ({ 0.5, 1 }));
  g_assert_cmpint (nodes.read ()[1].next, ==, 7);
  g_assert_cmpfloat (clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, "halve",
                                                   CLWRAP_STATISTIC_COUNT)
                         + clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_REGION, "calls",
                                                         CLWRAP_STATISTIC_COUNT),
                     ==, 2);
  clwrap::Kernel (program, "lookup") (clwrap_range_with_local (clwrap_range_1d (2), 2, 1, 1),
                                      std::vector<int>{ 5, 6 }, clwrap::local<int> (2), out);
  g_assert_true (out == std::vector<int> ({ 6, 5 }));
  clwrap::Kernel (program, "first_byte") (1, nullptr, byte);
  g_assert_cmpint (byte[0], ==, 77);
  clwrap::Kernel (program, "store") (1, 9, clwrap::out (y.view (0, 1)));
  clwrap::call ([&] (GError **error) { return clwrap_map (context, x, "2 * a", error, y); });
  g_assert_true (x.read () == Floats ({ 18, 2 }));
}

/* Not a std::exception, to show that anything can be thrown. */
struct Surprise
{
  int where;
};

enum
{
  IN_RUN,
  IN_DEFAULT_CONSTRAINT,
  IN_LATER_CONSTRAINT,
  IN_REFERENCE,
  IN_PROGRESS,
  NOWHERE
};

static clwrap::Tuner
make_tuner (const clwrap::Context &context, const char *file)
{
  g_autofree char *path = support_data_path ("tuning/tuned.cl");
  clwrap::Tuner tuner (context, path);

  clwrap_tuner_add_range (tuner, "N", CLWRAP_ROLE_NONE, 0, 2, 1, 0);
  clwrap_tuner_set_strategy (tuner, CLWRAP_STRATEGY_EXHAUSTIVE, 0);
  clwrap_tuner_set_repeats (tuner, 0, 1);
  clwrap_tuner_set_file (tuner, file);
  return tuner;
}

static void
test_callbacks_that_throw ()
{
  g_autofree char *dir = support_make_dir ();
  const std::string file = std::string (dir) + "/tuning.ini";
  clwrap::Context context;
  clwrap::Tuner tuner = make_tuner (context, file.c_str ());
  Array<float> y (context, { 1, 2 });
  int where = IN_RUN;
  auto pass = [&] (int here) {
    if (here == where)
      throw Surprise{ here };
    return true;
  };
  auto run = [&] (const Candidate &candidate) {
    clwrap::Kernel (candidate.program (), "add") (candidate.apply (2), y, 10);
    pass (IN_RUN);
  };

  tuner.set_constraint ([&] (const Candidate &candidate) {
    return pass (candidate.value ("N") == 0 ? IN_DEFAULT_CONSTRAINT : IN_LATER_CONSTRAINT);
  });
  tuner.set_reference ([&] (const std::vector<clwrap::Handle<ClwrapArray>> &outputs) {
    Array<float> (outputs[0]).write ({ 11, 12 });
    pass (IN_REFERENCE);
  });
  tuner.set_progress (
      [&] (const Candidate &, const Candidate &, guint, guint) { return pass (IN_PROGRESS); });
  for (; where < NOWHERE; where++)
    {
      int caught = NOWHERE;

      try
        {
          tuner.tune_func ("add", run, y);
        }
      catch (const Surprise &surprise)
        {
          caught = surprise.where;
        }
      g_assert_cmpint (caught, ==, where);
      g_assert_true (y.read () == Floats ({ 1, 2 }));
    }
  where = IN_LATER_CONSTRAINT;
  try
    {
      tuner.tune ("add", 2, y, 10);
    }
  catch (const Surprise &)
    {
      where = NOWHERE;
    }
  g_assert_cmpint (where, ==, NOWHERE);
  g_assert_false (clwrap_candidate_is_from_file (tuner.tune ("add", 2, y, 10)));

  /* Those searches stored nothing, and left no cancellation for this one. */
  g_assert_false (clwrap_candidate_is_from_file (tuner.tune_func ("add", run, y)));
  g_assert_true (clwrap_candidate_is_from_file (tuner.tune_func ("add", run, y)));
}

static void
test_errors_drop_candidates ()
{
  g_autofree char *dir = support_make_dir ();
  const std::string file = std::string (dir) + "/tuning.ini";
  clwrap::Context context;
  clwrap::Tuner tuner = make_tuner (context, file.c_str ());
  Array<float> y (context, 2);
  guint dropped = 0;
  auto run = [&] (const Candidate &candidate) {
    clwrap::Kernel add (candidate.program (), "add");

    candidate.value ("N") == 0 ? add (2, y, 10) : add (2, y);
  };

  tuner.set_progress ([&] (const Candidate &latest, const Candidate &, guint, guint) {
    if (g_error_matches (clwrap_candidate_get_error (latest), CLWRAP_ERROR, CLWRAP_ERROR_ARGUMENT))
      dropped++;
    return true;
  });
  g_assert_cmpint (tuner.tune_func ("add", run, y).value ("N"), ==, 0);
  g_assert_cmpuint (dropped, ==, 2);
}

static void
test_tuner_outlives_its_callbacks ()
{
  g_autofree char *dir = support_make_dir ();
  const std::string file = std::string (dir) + "/tuning.ini";
  clwrap::Context context;
  Array<float> y (context, 2);
  clwrap::Handle<ClwrapTuner> plain;
  auto search = [&] (GError **error) {
    return clwrap_tuner_tune (plain, "add", clwrap_range_1d (2), error, y, 10);
  };

  {
    clwrap::Tuner tuner = make_tuner (context, file.c_str ());

    plain = clwrap::share (tuner.get ());
    tuner.set_reference (
        [] (const std::vector<clwrap::Handle<ClwrapArray>> &) { throw Surprise{ 0 }; });
    assert_throws (clwrap::call (search), CLWRAP_ERROR_CANCELLED, "*a callback threw*");
  }
  g_assert_cmpfloat (clwrap_candidate_get_seconds (clwrap::adopt (clwrap::call (search))), >, 0);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/hpp/handles-own", test_handles);
  g_test_add_func ("/hpp/errors-are-thrown", test_errors);
  g_test_add_func ("/hpp/arrays-views-and-mappings", test_arrays);
  g_test_add_func ("/hpp/arrays-of-bool", test_arrays_of_bool);
  g_test_add_func ("/hpp/names-in-other-namespaces", test_names_in_other_namespaces);
  g_test_add_func ("/hpp/vectors-are-host-memory", test_vectors_are_host_memory);
  g_test_add_func ("/hpp/other-arguments", test_other_arguments);
  g_test_add_func ("/hpp/tuner/callbacks-that-throw", test_callbacks_that_throw);
  g_test_add_func ("/hpp/tuner/errors-drop-candidates", test_errors_drop_candidates);
  g_test_add_func ("/hpp/tuner/outlives-its-callbacks", test_tuner_outlives_its_callbacks);
  return support_run ();
}
