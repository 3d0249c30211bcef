/* Searches, with the autotuner, for the shapes in lib/primitives/shapes.c on the device at hand.
 *
 *   tune-primitives [--portable] [-n LENGTH] TASK:GROUP:ITEMS:WAVES:EXTRA...
 *
 * Each field is a list such as 128,256, or is empty for the default.  The first combination gives
 * the results that the others must match. */
#include <cstdio>

#include <stdexcept>

#include "library.h"

extern "C"
{
#include "primitives/program-table.h"
}

using std::size_t;
using std::string;

namespace
{

/* By Task. */
const ClwrapPrimitive primitives[] = {
  CLWRAP_PRIMITIVE_MAP,       CLWRAP_PRIMITIVE_MAP,       CLWRAP_PRIMITIVE_MAP,
  CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_REDUCE,
  CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_SCAN,      CLWRAP_PRIMITIVE_SELECT,
  CLWRAP_PRIMITIVE_HISTOGRAM, CLWRAP_PRIMITIVE_HISTOGRAM, CLWRAP_PRIMITIVE_GATHER,
  CLWRAP_PRIMITIVE_SCATTER,   CLWRAP_PRIMITIVE_TRANSPOSE, CLWRAP_PRIMITIVE_STENCIL,
  CLWRAP_PRIMITIVE_SORT_KEYS, CLWRAP_PRIMITIVE_SORT_KEYS, CLWRAP_PRIMITIVE_SORT_PAIRS,
};

const struct
{
  const char *name;
  gsize ClwrapShape::*field;
} parameters[] = { { "group", &ClwrapShape::group },
                   { "items", &ClwrapShape::items },
                   { "waves", &ClwrapShape::waves },
                   { "extra", &ClwrapShape::extra } };

struct Search
{
  Task task;
  Library &library;
  ClwrapShape &shape;
};

std::vector<gint64>
parse_list (const char *text, gsize usual)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  g_autoptr (GError) error = nullptr;
  std::vector<gint64> numbers;

  for (char **word = words; *word != nullptr; word++)
    {
      g_ascii_string_to_signed (*word, 10, 0, G_MAXINT32, &numbers.emplace_back (), &error);
      require (error);
    }
  return numbers.empty () ? std::vector{ gint64 (usual) } : numbers;
}

gboolean
start_candidate (ClwrapCandidate *candidate, gpointer data, GError **error)
{
  Search &search = *static_cast<Search *> (data);

  for (const auto &[name, field] : parameters)
    search.shape.*field = gsize (clwrap_candidate_get (candidate, name));
  try
    {
      search.library.start (search.task);
      return TRUE;
    }
  catch (const std::exception &failure)
    {
      g_set_error_literal (error, CLWRAP_ERROR, CLWRAP_ERROR_INVALID, failure.what ());
      return FALSE;
    }
}

gboolean
print_candidate (ClwrapCandidate *candidate, ClwrapCandidate *, guint, guint, gpointer)
{
  g_autofree char *values = clwrap_candidate_format (candidate);

  if (const GError *error = clwrap_candidate_get_error (candidate))
    std::printf ("  %s: %s\n", values, error->message);
  else
    std::printf ("  %s: %.4g ms\n", values, 1000 * clwrap_candidate_get_seconds (candidate));
  std::fflush (stdout);
  return TRUE;
}

void
tune (ClwrapContext *context, const char *space, Library &library, ClwrapShape *shapes)
{
  g_auto (GStrv) fields = g_strsplit (space, ":", -1);
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, "primitives", "", nullptr);
  g_autoptr (ClwrapCandidate) best = nullptr;
  g_autoptr (GError) error = nullptr;

  if (g_strv_length (fields) != 1 + std::size (parameters))
    throw std::runtime_error (string (space) + " is not TASK:GROUP:ITEMS:WAVES:EXTRA");

  Task task = task_named (fields[0]);
  Search search = { task, library, shapes[primitives[size_t (task)]] };
  const ClwrapShape usual = search.shape;
  std::vector<ClwrapArg> results = library.results (task);

  for (size_t k = 0; k < std::size (parameters); k++)
    {
      std::vector<gint64> values = parse_list (fields[k + 1], usual.*parameters[k].field);

      clwrap_tuner_add_list (tuner, parameters[k].name, CLWRAP_ROLE_NONE, values.data (),
                             values.size (), values[0]);
    }
  clwrap_tuner_set_strategy (tuner, CLWRAP_STRATEGY_EXHAUSTIVE, 0);
  clwrap_tuner_set_search_mode (tuner, CLWRAP_SEARCH_ALWAYS);
  clwrap_tuner_set_repeats (tuner, 2, 9);
  clwrap_tuner_set_progress (tuner, print_candidate, nullptr);
  std::printf ("%s\n", fields[0]);
  library.spoil ();
  if (is_sort (task))
    library.unsort (task);
  best = clwrap_tuner_tune_funcv (tuner, fields[0], start_candidate, &search, results.data (),
                                  results.size (), &error);
  search.shape = usual;
  require (error);
  std::printf ("best");
  print_candidate (best, best, 0, 0, nullptr);
}

void
run (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("TASK:GROUP:ITEMS:WAVES:EXTRA...");
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapContext) context = nullptr;
  gboolean portable = FALSE;
  int length = 1 << 24;
  const GOptionEntry options[] = {
    { "length", 'n', 0, G_OPTION_ARG_INT, &length, "The number of elements", "N" },
    { "portable", 'p', 0, G_OPTION_ARG_NONE, &portable, "Tune the portable path", nullptr },
    {},
  };

  g_option_context_add_main_entries (parser, options, nullptr);
  if (g_option_context_parse (parser, &argc, &argv, &error))
    context = clwrap_context_new (nullptr, &error);
  require (error);
  if (length < 1)
    throw std::runtime_error ("the length must be positive");

  Workload work (static_cast<size_t> (length));
  Library library (work, context, portable);
  ClwrapShelf *shelf = clwrap_shelf_of (context);
  ClwrapShape *shapes = shelf->shapes[portable ? CLWRAP_PATH_PORTABLE : shelf->native];

  for (int k = 1; k < argc; k++)
    tune (context, argv[k], library, shapes);
}

} // namespace

int
main (int argc, char **argv)
{
  return run_program (run, argc, argv);
}
